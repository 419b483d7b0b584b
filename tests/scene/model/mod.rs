//! A scene's contents as a plain map, and seeded edits to both.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part of this module")]

mod change;
mod compare;
mod mix;

pub use change::{Change, commit, set_moving};
pub use compare::{check_scene, same_properties, shape_bits};
pub use mix::{Layout, Mix, sparse};

use std::collections::BTreeMap;

use cullet::{Levels, Properties, Queries, Scene, Shape};
use glam::Vec3;

use super::common::{self, Expected, Order, Probe, World, borrowed, placed, position};

#[derive(Clone)]
pub struct Model {
    pub world: World,
    pub mix: Mix,
    /// About how many objects the edits tend towards.
    pub size: usize,
    pub objects: BTreeMap<u32, (Shape, Properties)>,
    /// The id of the last small change.
    last: u32,
    /// How many places a sorted layout has given out.
    places: usize,
}

impl Model {
    /// It starts empty.
    pub fn new(world: World, mix: Mix, size: usize) -> Self {
        Self { world, mix, size, objects: BTreeMap::new(), last: 0, places: 0 }
    }

    /// A scene that has been filled, and then edited for `frames` commits. Some objects become
    /// movers.
    pub fn worn_scene(&mut self, frames: usize) -> Scene {
        let mut scene = Scene::new();
        commit(scene.edit(), &self.fill());
        for frame in 0..frames {
            if frame == frames / 2 {
                set_moving(&mut scene, |id| id % 5 < 2);
            }
            commit(scene.edit(), &self.small_changes(self.size / 10 + 1));
        }
        scene
    }

    /// Changes that bring the model up to its size. Like every list that it returns, they have been
    /// made to the model and are yet to be made to the scene.
    pub fn fill(&mut self) -> Vec<Change> {
        let mut changes = Vec::new();
        while self.objects.len() < self.size {
            let change = Change::SetWith(self.id(), self.shape(), self.properties());
            changes.push(self.recorded(change));
        }
        changes
    }

    /// `count` inserts, moves, teleports, changes of kind or of properties, and removals.
    pub fn small_changes(&mut self, count: usize) -> Vec<Change> {
        let change = |_| {
            let change = self.small_change();
            self.recorded(change)
        };
        (0..count).map(change).collect()
    }

    /// The changes of one commit: from none to most of the scene, by every kind of call.
    pub fn frame(&mut self) -> Vec<Change> {
        let mut changes = Vec::new();
        for _ in 0..self.world.rng.pick(&[1, 1, 2, 4]) {
            let count = self.world.rng.pick(&[0, 1, 3, 20, self.size / 20, self.size / 4]);
            changes.extend(self.small_changes(count));
            if self.world.rng.one_in(3) {
                let change = self.large_change();
                changes.push(self.recorded(change));
            }
        }
        changes
    }

    /// Changes, not yet recorded, that would give every object what it has now.
    pub fn snapshot(&self) -> Vec<Change> {
        self.objects
            .iter()
            .map(|(&id, object)| Change::SetWith(id, object.0.clone(), object.1))
            .collect()
    }

    /// Every id with its shape, in ascending order.
    pub fn shapes(&self) -> Vec<(u32, Shape)> {
        self.shapes_where(|_, _| true)
    }

    /// The objects that `admits` lets through, and the invalid ones: what [`Expected`] wants.
    pub fn shapes_where(&self, admits: impl Fn(u32, &Properties) -> bool) -> Vec<(u32, Shape)> {
        let kept = self.objects.iter().filter(|(id, o)| !o.0.is_valid() || admits(**id, &o.1));
        kept.map(|(&id, object)| (id, object.0.clone())).collect()
    }

    /// Panics unless `scene` holds exactly the model's objects.
    pub fn check_contents(&self, scene: &Scene) {
        assert_eq!((scene.len(), scene.is_empty()), (self.objects.len(), self.objects.is_empty()));
        let mut listed: Vec<_> = scene.iter().collect();
        listed.sort_by_key(|object| object.0);
        assert_eq!(listed.len(), self.objects.len());
        for ((listed_id, listed), (&id, (shape, properties))) in listed.iter().zip(&self.objects) {
            let same = |got: &Shape| got == shape || shape_bits(got) == shape_bits(shape);
            let got = scene.get(id);
            assert!(*listed_id == id && same(listed), "{listed_id} is listed in place of {id}");
            assert!(got.as_ref().is_some_and(same), "{id} is {got:?} and not {shape:?}");
            let got = scene.properties(id);
            let same = got.is_some_and(|got| same_properties(&got, properties));
            assert!(same, "{id} has {got:?} and not {properties:?}");
        }
    }

    /// [`check_probes`](Self::check_probes), on `rounds` new probes of each kind.
    pub fn check_queries(&mut self, scene: &Scene, rounds: usize) {
        let probes = self.probes(rounds);
        self.check_probes(scene, &probes);
    }

    pub fn probes(&mut self, rounds: usize) -> Vec<Probe> {
        let mut probes = self.world.probes(rounds);
        if self.mix.nasty {
            probes.extend(self.world.nasty_probes(1));
        }
        let mut pairs = self.world.pairs(&self.shapes(), 50);
        if let [_, Probe::Bodies(bodies)] = &mut pairs {
            // Of the meshes that may cover an edge, the reference knows those that are in a pair.
            let meshes = self.objects.iter().filter(|it| matches!(it.1.0, Shape::Mesh(_)));
            bodies.pairs.extend(meshes.map(|(&id, _)| [id, u32::MAX / 2]));
        }
        probes.extend(pairs);
        probes
    }

    /// Holds `scene` to the reference, now and then with layers or a predicate.
    pub fn check_probes(&mut self, scene: &Scene, probes: &[Probe]) {
        let layers = self.world.rng.one_in(2).then(|| self.layers());
        let divisor = self.world.rng.one_in(3).then(|| self.world.rng.pick(&[2, 7]));
        let accepts = |id: u32| divisor.is_none_or(|divisor| !id.is_multiple_of(divisor));
        let query = layers.map_or(scene.query(), |mask| scene.query().layers(mask));
        let query = if divisor.is_some() { query.filter(&accepts) } else { query };
        let objects = self.shapes_where(|id, properties| {
            accepts(id) && layers.is_none_or(|mask| mask & properties.layers != 0)
        });
        let expected = Expected::with_properties(&objects, |id| self.objects[&id].1, probes);
        expected.check(query, Order::Unspecified);
    }

    /// Makes `change` to the model, and hands it back.
    pub fn recorded(&mut self, change: Change) -> Change {
        let mut set = |id, shape: &Shape| {
            let properties = self.objects.get(&id).map_or(Properties::new(), |object| object.1);
            self.objects.insert(id, (shape.clone(), properties));
        };
        match &change {
            Change::Set(id, shape) => set(*id, shape),
            Change::SetAll(shapes) => shapes.iter().for_each(|(&id, shape)| set(id, shape)),
            Change::Extend(objects) => borrowed(objects).for_each(|(id, shape)| set(id, shape)),
            Change::SetWith(id, shape, new) => _ = self.objects.insert(*id, (shape.clone(), *new)),
            &Change::SetProperties(id, new) => _ = self.objects.entry(id).and_modify(|o| o.1 = new),
            Change::Remove(id) => _ = self.objects.remove(id),
            Change::RemoveEach(ids) => ids.iter().for_each(|id| _ = self.objects.remove(id)),
            Change::Clear => self.objects.clear(),
        }
        change
    }

    /// A change to one object, not yet [recorded](Self::recorded). It is often the last one again,
    /// which then comes and goes within a commit.
    pub fn small_change(&mut self) -> Change {
        let id = if self.world.rng.one_in(5) { self.last } else { self.id() };
        self.last = id;
        match (self.world.rng.below(8), self.objects.get(&id).map(|object| object.0.clone())) {
            (0 | 1, _) => Change::Remove(id),
            (2, _) => Change::SetProperties(id, self.properties()),
            (3, _) => Change::SetWith(id, self.shape(), self.properties()),
            (4, Some(old)) => Change::Set(id, old),
            (5 | 6, Some(old)) => Change::Set(id, self.nudged(old)),
            _ => Change::Set(id, self.shape()),
        }
    }

    /// A change to many objects, not yet recorded.
    pub fn large_change(&mut self) -> Change {
        let old = self.shapes();
        match self.world.rng.below(16) {
            0 => Change::Clear,
            1..4 => {
                // A whole region goes, and with it whole subtrees.
                let (axis, edge) = (self.world.rng.below(3), self.world.point());
                let beyond = old.iter().filter(|o| position(&o.1)[axis] > edge[axis]);
                Change::RemoveEach(beyond.map(|object| object.0).collect())
            }
            4..9 => {
                let count = self.size / self.world.rng.pick(&[1, 3, 10]);
                Change::Extend((0..count).map(|_| (self.id(), self.shape())).collect())
            }
            9..11 => {
                // A whole region moves as one.
                let (edge, shift) = (self.world.point().x, self.world.delta());
                let carried = |(id, shape): (u32, Shape)| match position(&shape) {
                    at if at.x > edge => (id, placed(shape, at + shift)),
                    _ => (id, shape),
                };
                Change::SetAll(old.into_iter().map(carried).collect())
            }
            _ => {
                let odds = self.world.rng.pick(&[1, 10, 1000]);
                self.shaken(odds)
            }
        }
    }

    /// A change, not yet recorded, that replaces one shape in `odds` and nudges most others.
    pub fn shaken(&mut self, odds: usize) -> Change {
        let old = self.shapes();
        let new = |(id, shape)| match self.world.rng.one_in(odds) {
            true => (id, self.shape()),
            false => (id, self.nudged(shape)),
        };
        Change::SetAll(old.into_iter().filter(|object| object.0 % 11 != 3).map(new).collect())
    }

    /// One of a fixed set, so that ids are often reused.
    fn id(&mut self) -> u32 {
        (self.mix.ids)(self.world.rng.below(self.size * 3 / 2 + 1) as u32)
    }

    pub fn shape(&mut self) -> Shape {
        let form = self.world.rng.pick(self.mix.forms);
        if self.mix.nasty && self.world.rng.one_in(12) {
            return self.world.nasty(form);
        }
        if self.mix.crowded {
            return self.world.shape(form);
        }
        // Most are small, or the tree would have nothing to prune.
        let (target, scale, layout) = (self.place(), self.world.scale, self.mix.layout);
        self.world.scale *= match layout {
            Layout::Giants if self.world.rng.one_in(self.size / 6 + 9) => 20.0,
            _ => layout.grain() * self.world.rng.pick(&[1.0, 0.1, 0.1, 0.1, 0.1, 0.01]),
        };
        let shape = self.world.shape(form);
        self.world.scale = scale;
        placed(shape, target)
    }

    fn place(&mut self) -> Vec3 {
        let point = self.world.point();
        let World { ref mut rng, center, scale } = self.world;
        let offset = point - center;
        match self.mix.layout {
            Layout::Even | Layout::Giants => point,
            Layout::Slanted => center + offset.x * Vec3::new(1.0, 0.7, -0.9) + offset * 1e-4,
            Layout::Flat => point.with_y(center.y),
            Layout::Sorted => {
                self.places += 1;
                center + Vec3::X * scale * (self.places as f32 / (self.size + 1) as f32 - 1.0)
            }
            Layout::Piled => center + offset * rng.pick(&[0.0, 0.01]),
        }
    }

    fn nudged(&mut self, shape: Shape) -> Shape {
        let step =
            self.world.delta() * self.world.rng.pick(&[0.001, 0.03]) * self.mix.layout.grain();
        placed(&shape, position(&shape) + step)
    }

    fn layers(&mut self) -> u64 {
        let any = 1 << self.world.rng.below(64);
        self.world.rng.pick(&[1, 1, 1, 2, 3, 4, 6, 1 << 32, 1 << 40, 1 << 63, any, 0, u64::MAX])
    }

    fn properties(&mut self) -> Properties {
        let mut properties = Properties::new();
        if self.mix.layers {
            properties.layers = self.layers();
        }
        if self.mix.flags {
            let (rng, scale) = (&mut self.world.rng, self.world.scale);
            // A crowd is for finding pairs. Elsewhere whole leaves should be static.
            properties.is_static = !rng.one_in(if self.mix.crowded { 2 } else { 8 });
            properties.hidden = rng.one_in(8);
            properties.never_culled = rng.one_in(32);
            properties.range = match rng.below(16) {
                0 if self.mix.nasty_ranges => rng.any_floats(),
                1 | 2 => [0.0, scale],
                3 | 4 => [scale, f32::INFINITY],
                5 | 6 => [rng.range(0.0, scale), rng.range(0.0, 2.0) * scale],
                _ => properties.range,
            };
            (properties.casts_shadow, properties.occludes) = (!rng.one_in(4), rng.one_in(4));
            let steps = (1..=rng.pick(&[1, 2, 4, 5, 8])).map(|step| step as f32);
            let (unit, kind) = (rng.range(0.1, 0.6), rng.below(6));
            properties.levels = match kind {
                0 => Levels::by_distance(&Vec::from_iter(steps.map(|step| step * unit * scale))),
                1 => Levels::by_size(&Vec::from_iter(steps.map(|step| unit / step))),
                _ => Ok(Levels::ONE),
            }
            .unwrap_or_default();
            properties.anchor = self.world.rng.one_in(4).then(|| self.world.point().into());
        }
        properties
    }
}
