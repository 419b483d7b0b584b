//! A model together with its scene, for tests of what follows a scene from frame to frame.

#![allow(dead_code, reason = "pairs, views and the fuzzer each use a part of this module")]

use std::collections::BTreeSet;

use cullet::Scene;

use crate::common::World;
use crate::model::{Change, Mix, Model};

#[derive(Clone)]
pub struct Stage {
    pub model: Model,
    pub scene: Scene,
    /// The ids that edits have named. Its reader clears it.
    pub edited: BTreeSet<u32>,
}

impl Stage {
    /// It starts with `size` objects.
    pub fn new(world: World, mix: Mix, size: usize) -> Self {
        let mut model = Model::new(world, mix, size);
        Self { scene: model.worn_scene(0), model, edited: BTreeSet::new() }
    }

    /// One commit of the changes that `next` gives. Each is made before the next is asked for.
    pub fn commit_with(&mut self, mut next: impl FnMut(&mut Model) -> Option<Change>) {
        let mut edit = self.scene.edit();
        while let Some(change) = next(&mut self.model) {
            let objects = &self.model.objects;
            match &change {
                &(Change::Set(id, _)
                | Change::SetWith(id, ..)
                | Change::SetProperties(id, _)
                | Change::Remove(id)) => _ = self.edited.insert(id),
                Change::Extend(added) => self.edited.extend(added.iter().map(|object| object.0)),
                Change::RemoveEach(ids) => self.edited.extend(ids),
                Change::SetAll(_) | Change::Clear => self.edited.extend(objects.keys()),
            }
            match change {
                Change::Remove(id) => assert_eq!(edit.remove(id), objects.contains_key(&id)),
                _ => change.apply(&mut edit),
            }
            self.model.recorded(change);
        }
    }

    pub fn commit(&mut self, changes: impl IntoIterator<Item = Change>) {
        let mut changes = changes.into_iter();
        self.commit_with(|_| changes.next());
    }

    /// One commit of `count` small changes.
    pub fn stir(&mut self, count: usize) {
        let mut turns = 0..count;
        self.commit_with(|model| turns.next().map(|_| model.small_change()));
    }

    /// The edits of one frame, of any size. Returns whether they were few.
    pub fn play(&mut self) -> bool {
        let (kind, size) = (self.model.world.rng.below(24), self.model.size + 1);
        match kind {
            0 => {
                let shaken = self.model.shaken(usize::MAX);
                self.commit([shaken]);
            }
            1 => self.stir(size / 2),
            // More changes than the scene remembers, in commits that are each small.
            2 => (0..size / 4).for_each(|_| self.stir(10)),
            3 => {
                self.commit([Change::Clear]);
                self.stir(4 * size);
            }
            // A copy has a history of its own.
            4 => self.scene = self.scene.clone(),
            5 => {}
            6..11 => (0..4).for_each(|_| self.stir(5)),
            11..14 => self.stir(1),
            _ => self.stir(20),
        }
        kind > 4
    }
}
