//! A scene under seeded edits, beside a plain map of what it should hold.

use std::collections::{BTreeMap, BTreeSet};

use cullet::{Properties, Scene, Shape};

use crate::common::{Form, World, placed, position};

/// What a stage's objects are like.
#[derive(Clone, Copy, Debug)]
pub struct Cast {
    pub forms: &'static [Form],
    /// Whether some are infinite or invalid.
    pub nasty: bool,
    /// Whether some have other than the default properties.
    pub dressed: bool,
    /// The step from one id to the next.
    pub id_step: u32,
}

impl Cast {
    pub const BOXES: Self = Self { forms: &[Form::Aabb], nasty: false, dressed: false, id_step: 1 };
    pub const MIXED: Self = Self { forms: &Form::ALL, nasty: true, dressed: true, id_step: 3 };
}

#[derive(Clone)]
pub struct Stage {
    pub world: World,
    pub cast: Cast,
    pub scene: Scene,
    pub objects: BTreeMap<u32, (Shape, Properties)>,
    /// The ids that edits have named. The test clears it.
    pub edited: BTreeSet<u32>,
    /// How many different ids there are.
    ids: usize,
}

impl Stage {
    pub fn new(world: World, cast: Cast, count: usize) -> Self {
        let (scene, objects, edited) = Default::default();
        let mut stage = Self { world, cast, scene, objects, edited, ids: count + count / 4 + 1 };
        let objects: Vec<_> = (0..count as u32)
            .map(|index| (index * cast.id_step, Some((stage.shape(), stage.properties()))))
            .collect();
        stage.commit(&objects);
        stage
    }

    fn shape(&mut self) -> Shape {
        let form = self.world.rng.pick(self.cast.forms);
        match self.cast.nasty && self.world.rng.one_in(25) {
            true => self.world.nasty(form),
            false => self.world.shape(form),
        }
    }

    fn properties(&mut self) -> Properties {
        let (rng, scale) = (&mut self.world.rng, self.world.scale);
        if !self.cast.dressed || rng.one_in(4) {
            return Properties::new();
        }
        let properties = Properties::new()
            .with_layers(rng.pick(&[1, 1, 2, 4, 3, 6, 1 << 40, 1 << 63, u64::MAX, 0]))
            .with_static(rng.one_in(2))
            .with_hidden(rng.one_in(8))
            .with_never_culled(rng.one_in(30));
        match rng.below(12) {
            0 => properties.with_range(rng.any_float(), rng.any_float()),
            1..3 => properties.with_range(0.0, scale),
            3..5 => properties.with_range(scale, f32::INFINITY),
            5 => properties.with_range(scale * rng.range(0.0, 1.0), scale * rng.range(0.5, 2.0)),
            _ => properties,
        }
    }

    fn nudged(&mut self, shape: Shape) -> Shape {
        placed(shape, position(&shape) + self.world.rng.vector() * (self.world.scale * 0.03))
    }

    /// Sets or removes each object in turn, in one commit.
    pub fn commit(&mut self, edits: &[(u32, Option<(Shape, Properties)>)]) {
        let mut edit = self.scene.edit();
        for &(id, object) in edits {
            self.edited.insert(id);
            if let Some((shape, properties)) = object {
                edit.set_with(id, shape, properties);
                self.objects.insert(id, (shape, properties));
            } else {
                assert_eq!(edit.remove(id), self.objects.remove(&id).is_some());
            }
        }
    }

    /// One commit of `count` changes: nudges, jumps, new properties, removals and reused ids.
    pub fn stir(&mut self, count: usize) {
        let mut edits = Vec::new();
        for _ in 0..count {
            let id = self.world.rng.below(self.ids) as u32 * self.cast.id_step;
            let fresh = (self.shape(), self.properties());
            let (shape, properties) = self.objects.get(&id).copied().unwrap_or(fresh);
            match self.world.rng.below(10) {
                0 => edits.push((id, None)),
                1 => edits.extend([(id, None), (id, Some(fresh))]),
                2 => edits.extend([(id, Some(fresh)), (id, None)]),
                3..5 => edits.push((id, Some((shape, fresh.1)))),
                5..7 => edits.push((id, Some((fresh.0, properties)))),
                _ => edits.push((id, Some((self.nudged(shape), properties)))),
            }
        }
        self.commit(&edits);
    }

    /// Nudges every object.
    pub fn shake(&mut self) {
        let mut objects = std::mem::take(&mut self.objects);
        objects.values_mut().for_each(|object| object.0 = self.nudged(object.0));
        self.scene.edit().set_all(|id| objects[&id].0);
        self.edited.extend(objects.keys());
        self.objects = objects;
    }

    /// The edits of one frame, of any size. Returns whether they were few.
    pub fn play(&mut self) -> bool {
        let kind = self.world.rng.below(24);
        match kind {
            0 => self.shake(),
            1 => self.stir(self.ids / 4),
            // More changes than the scene remembers, in commits that are each small.
            2 => (0..self.ids / 10).for_each(|_| self.stir(10)),
            3 => {
                self.scene.edit().clear();
                self.edited.extend(std::mem::take(&mut self.objects).keys());
                self.stir(2 * self.ids);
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
