//! A seeded game of every kind of edit, which can be played again from any frame.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use cullet::{
    Broadphase, Hits, Ids, Occluder, PairOptions, Queries, Scene, Sphere, View, Visibility,
};
use glam::Vec3;

use super::{Pair, reloaded};
use crate::common::{Form, World, placed, position};
use crate::model::{Change, Layout, Mix, Model, set_moving};
use crate::stage::Stage;

enum Step {
    Change(Change),
    Attach(u32, Box<Scene>, Vec3),
    Detach(u32),
    Occluder(u32, Option<Occluder>),
}

/// One commit, and perhaps a shift or a call of `shrink_to_fit`.
pub struct Frame {
    steps: Vec<Step>,
    shift: Option<Vec3>,
    shrinks: bool,
    views: [View; 3],
    probe: Sphere,
}

impl Frame {
    pub fn steps(&self) -> usize {
        self.steps.len()
    }

    /// Whether it may do more to the tree than mend it.
    pub fn is_large(&self) -> bool {
        let is_large = |step: &Step| match step {
            Step::Attach(..) | Step::Detach(_) => true,
            Step::Change(change) => matches!(change, Change::SetAll(_) | Change::RemoveEach(_)),
            Step::Occluder(..) => false,
        };
        self.shift.is_some() || self.shrinks || self.steps.iter().any(is_large)
    }
}

/// All that a game rolls back.
#[derive(Clone, Default)]
pub struct Game {
    pub scene: Scene,
    pub broadphase: Broadphase,
    pub visibility: Visibility,
}

/// What a frame shows, in the order in which it came.
pub struct Shown {
    pub pairs: [Vec<Pair>; 3],
    pub lists: Vec<Vec<u32>>,
    pub histories: Vec<(Vec<u32>, Vec<u32>, bool)>,
    bytes: Vec<u8>,
}

impl Shown {
    pub fn difference(&self, other: &Self) -> Option<String> {
        // The length and the checksum would only hide where it is.
        let byte = self.bytes.iter().zip(&other.bytes).skip(28).position(|(a, b)| a != b);
        let parts = [
            (byte.is_some(), format!("byte {byte:?} of the scene's body")),
            (self.pairs != other.pairs, "pairs".into()),
            (self.lists != other.lists, "lists".into()),
            (self.histories != other.histories, "histories".into()),
        ];
        parts.into_iter().find(|part| part.0).map(|part| part.1)
    }
}

impl Game {
    pub fn play(&mut self, frame: &Frame) -> Shown {
        let Self { scene, broadphase, visibility } = self;
        apply(scene, frame);
        broadphase.update(scene, &PairOptions::new()).unwrap();
        scene.cull_views(&frame.views, visibility);
        let (events, mut ids, mut hits) = (broadphase.events(), Ids::new(), Hits::new());
        scene.overlap(frame.probe, &mut ids);
        scene.nearest(frame.probe.center, 5, f32::INFINITY, &mut hits);
        let seen = visibility.views().iter();
        let mut lists: Vec<_> = seen.clone().map(|seen| seen.ids().to_vec()).collect();
        lists.extend([ids.to_vec(), hits.iter().map(|hit| hit.id).collect()]);
        let history =
            |it: &cullet::Seen| Some((it.entered()?.into(), it.left()?.into(), it.changed()?));
        Shown {
            pairs: [events.pairs, events.began, events.ended].map(Vec::from),
            lists,
            histories: seen.filter_map(history).collect(),
            bytes: scene.to_bytes(),
        }
    }
}

pub fn apply(scene: &mut Scene, frame: &Frame) {
    commit(scene, &frame.steps);
    frame.shift.inspect(|&offset| scene.shift(offset).unwrap());
    if frame.shrinks {
        scene.shrink_to_fit();
    }
}

fn commit(scene: &mut Scene, steps: &[Step]) {
    let mut edit = scene.edit();
    for step in steps {
        match step {
            Step::Change(change) => change.apply(&mut edit),
            Step::Attach(key, chunk, offset) => edit.attach(*key, chunk, *offset).unwrap(),
            Step::Detach(key) => _ = edit.detach(*key),
            Step::Occluder(id, Some(occluder)) => _ = edit.set_occluder(*id, occluder.clone()),
            Step::Occluder(id, None) => _ = edit.remove_occluder(*id),
        }
    }
}

/// Writes the frames, and holds the scene that they make to a model.
#[derive(Clone)]
pub struct Author {
    pub stage: Stage,
    pub occluders: BTreeMap<u32, Occluder>,
    chunks: BTreeMap<u32, BTreeSet<u32>>,
    next_id: u32,
    /// One object in so many keeps moving.
    stride: u32,
    has_upheaval: bool,
}

pub fn frames(seed: u64, size: usize, count: usize) -> Vec<Frame> {
    let mut author = Author::new(seed, size);
    (0..count).map(|number| author.frame(number)).collect()
}

impl Author {
    /// Six seeds in a row have every layout. Some worlds are tiny, and some far from the origin.
    pub fn new(seed: u64, size: usize) -> Self {
        let mut world = World::varied(seed);
        match seed % 7 {
            1 => (world.center, world.scale) = (Vec3::ZERO, 1e-11),
            4 => world.center = world.rng.vector() * world.scale * 1e5,
            _ => {}
        }
        let (mix, layout) = (Self::mix(world.rng.bits()), Layout::ALL[seed as usize % 6]);
        // Each mesh in a pile asks all others whether they cover it.
        let forms = if layout == Layout::Piled && size > 150 { &Form::BASIC } else { mix.forms };
        let stride = world.rng.pick(&[29, 29, 3]);
        let model = Model::new(world, Mix { layout, forms, ..mix }, size);
        Self {
            stage: Stage { model, scene: Scene::new() },
            occluders: BTreeMap::new(),
            chunks: BTreeMap::new(),
            next_id: 1 << 20,
            stride,
            has_upheaval: false,
        }
    }

    fn mix(seed: u64) -> Mix {
        let forms: &[_] = if seed.is_multiple_of(3) { &[Form::Aabb] } else { &Form::WITH_MESHES };
        Mix { forms, ..Mix::numbered(seed) }
    }

    /// Becomes as `other` is, with `clone_from` for the scene. What it draws next is new.
    pub fn restore(&mut self, other: &Self) {
        let (mut scene, rng) = (take(&mut self.stage.scene), self.stage.model.world.rng.clone());
        scene.clone_from(&other.stage.scene);
        *self = Self { has_upheaval: true, ..other.clone() };
        (self.stage.scene, self.stage.model.world.rng) = (scene, rng);
    }

    /// Whether more than shapes and properties may have changed since this was last asked.
    pub fn take_upheaval(&mut self) -> bool {
        take(&mut self.has_upheaval)
    }

    pub fn frame(&mut self, number: usize) -> Frame {
        let (mut steps, model) = (Vec::new(), &mut self.stage.model);
        if number == 0 {
            steps.extend(model.fill().into_iter().map(Step::Change));
        }
        // Some keep moving for a while, then rest for long enough to retire.
        let movers = model.shapes_where(|id, _| id % self.stride == (number / 40) as u32);
        let way = model.world.delta() * 0.01 * model.mix.layout.grain();
        let moved = movers.iter().map(|(id, shape)| (*id, placed(shape, position(shape) + way)));
        let count = model.world.rng.pick(&[0, 1, 3, 12, 12 + model.size / 30]);
        let wanted = model.size / 8;
        steps.push(self.change(Change::Extend(moved.collect())));
        steps.extend((0..count).map(|turn| self.step(turn < 12)));
        if self.stage.model.objects.len() < wanted && self.stage.model.world.rng.one_in(4) {
            steps.extend(self.stage.model.fill().into_iter().map(Step::Change));
        }
        commit(&mut self.stage.scene, &steps);
        self.check_contents();

        let world = &mut self.stage.model.world;
        let shift = match world.rng.below(36) {
            0 | 1 => Some(world.delta()),
            2 => Some(world.delta() * 300.0 - world.center),
            _ => None,
        };
        let shrinks = world.rng.one_in(100);
        let (probe, frustum) = (world.sphere(), world.frustum());
        let still = Sphere::new(world.center, world.scale * 0.7);
        let views = [
            View::frustum(frustum).with_history().with_origin(probe.center),
            View::sphere(still).with_history(),
            View::sphere(still).with_origin(probe.center).with_levels().with_casters_only(true),
        ];
        if let Some(offset) = shift {
            self.stage.scene.shift(offset).unwrap();
            self.follow_shift(offset);
        }
        if shrinks {
            self.stage.scene.shrink_to_fit();
        }
        Frame { steps, shift, shrinks, views, probe }
    }

    pub fn check_contents(&self) {
        let Stage { model, scene } = &self.stage;
        model.check_contents(scene);
        let chunk = |key| (key, BTreeSet::from_iter(scene.chunk(key)));
        assert_eq!(BTreeMap::from_iter(scene.chunks().map(chunk)), self.chunks);
        let occluders = model.objects.keys().filter_map(|&id| Some((id, scene.occluder(id)?)));
        assert_eq!(BTreeMap::from_iter(occluders), self.occluders);
    }

    /// Checks that all has moved by `offset` but for rounding, and takes over the new numbers.
    fn follow_shift(&mut self, offset: Vec3) {
        let Stage { model, scene } = &mut self.stage;
        let reach = model.world.center.abs().max_element() + offset.abs().max_element();
        let play = 1e-6 * (reach + 40.0 * model.world.scale);
        for (&id, (shape, properties)) in &mut model.objects {
            let (new, new_properties) = (scene.get(id).unwrap(), scene.properties(id).unwrap());
            let is_near = |old: Vec3, new: Vec3| {
                let play = play + 1e-6 * old.abs().max_element();
                !(old.abs().max_element() < 1e30 && old.is_finite())
                    || (old + offset).abs_diff_eq(new, play)
            };
            assert_eq!(new.is_valid(), shape.is_valid());
            if new.is_valid() && !model.mix.nasty {
                assert!(is_near(position(shape), position(&new)), "{shape:?} became {new:?}");
            }
            let anchors = properties.anchor.zip(new_properties.anchor);
            assert!(anchors.is_none_or(|(old, new)| is_near(old.into(), new.into())));
            *shape = new;
            properties.anchor = new_properties.anchor;
        }
        model.world.center += offset;
        self.has_upheaval = true;
    }

    fn change(&mut self, change: Change) -> Step {
        let change = self.stage.model.recorded(change);
        match &change {
            Change::Clear => (self.chunks, self.occluders) = Default::default(),
            Change::Remove(id) => self.disown(*id),
            Change::RemoveEach(ids) => ids.iter().for_each(|&id| self.disown(id)),
            _ => {}
        }
        Step::Change(change)
    }

    fn disown(&mut self, id: u32) {
        self.chunks.values_mut().for_each(|ids| _ = ids.remove(&id));
        self.occluders.remove(&id);
    }

    fn step(&mut self, may_be_large: bool) -> Step {
        let model = &mut self.stage.model;
        let rng = &mut model.world.rng;
        let kind = if may_be_large { rng.below(80) } else { 12 + rng.below(68) };
        let key = rng.pick(&[0, 1, 2, u32::MAX]);
        let id = model.objects.keys().nth(rng.below(model.objects.len() + 1)).map_or(0, |&id| id);
        let change = match kind {
            0 | 1 => return self.attach(key),
            2 | 3 => {
                self.forget(key);
                return Step::Detach(key);
            }
            4 => model.large_change(),
            5..8 => return self.occluder(id),
            8 => {
                let id = self.occluders.keys().next().map_or(id, |&id| id);
                self.occluders.remove(&id);
                return Step::Occluder(id, None);
            }
            9..17 => Change::Remove(id),
            17..28 => Change::Set(id, model.shape()),
            _ => model.small_change(),
        };
        self.change(change)
    }

    fn occluder(&mut self, id: u32) -> Step {
        let model = &mut self.stage.model;
        let occluder = Occluder::from(placed(model.world.any_shape(), model.world.point()));
        if model.objects.contains_key(&id) {
            self.occluders.insert(id, occluder.clone());
        }
        Step::Occluder(id, Some(occluder))
    }

    fn forget(&mut self, key: u32) {
        for id in self.chunks.remove(&key).into_iter().flatten() {
            self.stage.model.objects.remove(&id);
            self.occluders.remove(&id);
        }
    }

    fn attach(&mut self, key: u32) -> Step {
        self.forget(key);
        let model = &mut self.stage.model;
        let World { rng, center, scale } = &mut model.world;
        // From a thousand objects on, a chunk that lies apart keeps its tree.
        let size = rng.pick(&[0, 2, 14, 60, 300, 1200]).min(2 * model.size);
        let seed = rng.bits();
        let world =
            World { center: *center, scale: *scale * rng.pick(&[1.0, 0.2]), ..World::new(seed) };
        let mix = if rng.one_in(4) { Self::mix(seed) } else { model.mix };
        let mix = Mix { ids: |index| index, nasty: model.mix.nasty, ..mix };
        let mut part = Model::new(world, mix, size);
        part.fill();
        let first = self.next_id;
        self.next_id += 2 * size as u32 + 1;
        let objects = part.objects.iter().map(|(id, it)| (first + id, it.0.clone(), it.1));
        let mut chunk: Scene = objects.clone().collect();
        let offset = model.world.delta() * model.world.rng.pick(&[1.0, 6.0]);
        match model.world.rng.below(4) {
            0 => set_moving(&mut chunk, |id| id % 3 == 0),
            1 => chunk = reloaded(&chunk),
            _ => {}
        }
        for (id, shape, mut properties) in objects {
            if id % 50 == 0 {
                let occluder = Occluder::from(part.world.aabb());
                chunk.edit().set_occluder(id, occluder.clone());
                self.occluders.insert(id, occluder);
            }
            properties.anchor =
                properties.anchor.map(|anchor| (Vec3::from(anchor) + offset).into());
            let mut alone: Scene = [(id, shape.clone())].into_iter().collect();
            alone.shift(offset).unwrap();
            model.objects.insert(id, (alone.get(id).unwrap(), properties));
        }
        self.chunks.insert(key, part.objects.keys().map(|id| first + id).collect());
        Step::Attach(key, chunk.into(), offset)
    }
}
