//! A model together with its scene, for tests of what follows a scene from frame to frame.

#![allow(dead_code, reason = "pairs, views and the fuzzer each use a part of this module")]

use cullet::Scene;

use crate::common::World;
use crate::model::{Change, Mix, Model, set_moving};

#[derive(Clone)]
pub struct Stage {
    pub model: Model,
    pub scene: Scene,
}

impl Stage {
    /// It starts with `size` objects.
    pub fn new(world: World, mix: Mix, size: usize) -> Self {
        let mut model = Model::new(world, mix, size);
        Self { scene: model.worn_scene(0), model }
    }

    /// One commit of the changes that `next` gives. Each is made before the next is asked for.
    pub fn commit_with(&mut self, mut next: impl FnMut(&mut Model) -> Option<Change>) {
        let mut edit = self.scene.edit();
        while let Some(change) = next(&mut self.model) {
            let objects = &self.model.objects;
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

    /// The edits of one frame, of any size.
    pub fn play(&mut self) {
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
            4 => self.scene = self.scene.clone(),
            5 => {}
            6 | 7 => {
                let step = self.model.world.rng.pick(&[1, 3, 7, 11, 50]);
                set_moving(&mut self.scene, |id| id % step == 0);
            }
            8..11 => (0..4).for_each(|_| self.stir(5)),
            11..14 => self.stir(1),
            _ => self.stir(20),
        }
    }
}
