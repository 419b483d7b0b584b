//! A seeded game of every kind of edit, which can be played again from any frame.

use std::collections::{BTreeMap, BTreeSet};

use cullet::{
    Broadphase, Hits, Ids, PairOptions, Queries, Scene, Shape, Sphere, View, Visibility, reference,
};
use glam::Vec3;

use super::{Pair, sorted};
use crate::common::{World, placed, position};
use crate::model::{Change, Mix, Model};

enum Step {
    Change(Change),
    Attach(u32, Box<Scene>, Vec3),
    Detach(u32),
    Occluder(u32, Shape),
}

/// One commit, and perhaps a shift.
pub struct Frame {
    steps: Vec<Step>,
    shift: Option<Vec3>,
    views: [View; 3],
    probe: Sphere,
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

fn apply(scene: &mut Scene, frame: &Frame) {
    let mut edit = scene.edit();
    for step in &frame.steps {
        match step {
            Step::Change(change) => change.apply(&mut edit),
            Step::Attach(key, chunk, offset) => edit.attach(*key, chunk, *offset).unwrap(),
            Step::Detach(key) => _ = edit.detach(*key),
            Step::Occluder(id, shape) => _ = edit.set_occluder(*id, shape.clone()),
        }
    }
    edit.commit();
    frame.shift.inspect(|&offset| scene.shift(offset).unwrap());
}

/// Writes the frames, and holds the scene that they make to a model.
struct Author {
    model: Model,
    scene: Scene,
    chunks: BTreeMap<u32, BTreeSet<u32>>,
    next_id: u32,
}

pub fn frames(seed: u64, size: usize, count: usize) -> Vec<Frame> {
    let model = Model::new(World::varied(seed), Mix::numbered(seed), size);
    let mut author =
        Author { model, scene: Scene::new(), chunks: BTreeMap::new(), next_id: 1 << 20 };
    (0..count).map(|number| author.frame(number)).collect()
}

impl Author {
    fn frame(&mut self, number: usize) -> Frame {
        let mut steps = Vec::new();
        if number == 0 {
            steps.extend(self.model.fill().into_iter().map(Step::Change));
        }
        // Some keep moving for a while, then rest for long enough to retire.
        let movers = self.model.shapes_where(|id, _| id % 29 == (number / 40) as u32);
        let way = self.model.world.delta() * 0.01;
        let moved = movers.iter().map(|(id, shape)| (*id, placed(shape, position(shape) + way)));
        steps.push(self.change(Change::Extend(moved.collect())));
        for _ in 0..self.model.world.rng.pick(&[0, 1, 3, 12]) {
            steps.push(self.step());
        }
        let shift = self.model.world.rng.one_in(12).then(|| self.model.world.delta());
        let (probe, frustum) = (self.model.world.sphere(), self.model.world.frustum());
        let still = Sphere::new(self.model.world.center, self.model.world.scale * 0.7);
        let views = [
            View::frustum(frustum).with_history().with_origin(probe.center),
            View::sphere(still).with_history(),
            View::sphere(still).with_origin(probe.center).with_levels().with_casters_only(true),
        ];
        let frame = Frame { steps, shift: None, views, probe };
        apply(&mut self.scene, &frame);
        self.model.check_contents(&self.scene);
        assert_eq!(
            sorted(&Vec::from_iter(self.scene.chunks())),
            Vec::from_iter(self.chunks.keys().copied())
        );
        if let Some(offset) = shift {
            self.scene.shift(offset).unwrap();
            self.follow_shift(offset);
        }
        if number % 40 == 39 {
            self.model.check_queries(&self.scene, 1);
            let mut broadphase = Broadphase::new();
            broadphase.update(&self.scene, &PairOptions::new()).unwrap();
            let all = reference::pairs(self.model.shapes(), 0.0);
            assert!(broadphase.pairs().iter().all(|pair| all.binary_search(pair).is_ok()));
        }
        Frame { shift, ..frame }
    }

    /// Checks that all has moved by `offset` but for rounding, and takes over the new numbers.
    fn follow_shift(&mut self, offset: Vec3) {
        let play =
            1e-6 * (self.model.world.center.abs().max_element() + 40.0 * self.model.world.scale);
        for (&id, (shape, properties)) in &mut self.model.objects {
            let (new, new_properties) =
                (self.scene.get(id).unwrap(), self.scene.properties(id).unwrap());
            let is_near = |old: Vec3, new: Vec3| {
                let play = play + 1e-6 * old.abs().max_element();
                !(old.abs().max_element() < 1e30 && old.is_finite())
                    || (old + offset).abs_diff_eq(new, play)
            };
            assert_eq!(new.is_valid(), shape.is_valid());
            if new.is_valid() && !self.model.mix.nasty {
                assert!(is_near(position(shape), position(&new)), "{shape:?} became {new:?}");
            }
            let anchors = properties.anchor.zip(new_properties.anchor);
            assert!(anchors.is_none_or(|(old, new)| is_near(old.into(), new.into())));
            *shape = new;
            properties.anchor = new_properties.anchor;
        }
    }

    fn change(&mut self, change: Change) -> Step {
        let change = self.model.recorded(change);
        if matches!(change, Change::Clear) {
            self.chunks.clear();
        }
        let objects = &self.model.objects;
        self.chunks.values_mut().for_each(|ids| ids.retain(|id| objects.contains_key(id)));
        Step::Change(change)
    }

    fn step(&mut self) -> Step {
        let rng = &mut self.model.world.rng;
        let (kind, key) = (rng.below(60), rng.pick(&[0, 1, 2, u32::MAX]));
        let ids = Vec::from_iter(self.model.objects.keys().copied().chain([0]));
        let id = rng.pick(&ids);
        let change = match kind {
            0..3 => return self.attach(key),
            3 | 4 => {
                self.forget(key);
                return Step::Detach(key);
            }
            5..8 => return Step::Occluder(id, self.model.shape()),
            8 if rng.one_in(3) => self.model.large_change(),
            9..14 => Change::Remove(id),
            14..22 => Change::Set(id, self.model.shape()),
            _ => self.model.small_change(),
        };
        self.change(change)
    }

    fn forget(&mut self, key: u32) {
        self.chunks
            .remove(&key)
            .into_iter()
            .flatten()
            .for_each(|id| _ = self.model.objects.remove(&id));
    }

    fn attach(&mut self, key: u32) -> Step {
        self.forget(key);
        let World { rng, center, scale } = &mut self.model.world;
        let (size, seed) = (rng.pick(&[0, 2, 14, 60, 300, 900]), rng.bits());
        let world =
            World { center: *center, scale: *scale * rng.pick(&[1.0, 0.2]), ..World::new(seed) };
        let mix = Mix {
            ids: |index| index,
            ..if rng.one_in(4) { Mix::numbered(seed) } else { self.model.mix }
        };
        let mut part = Model::new(world, Mix { nasty: self.model.mix.nasty, ..mix }, size);
        part.fill();
        let first = self.next_id;
        self.next_id += 2 * size as u32 + 1;
        let objects = part.objects.iter().map(|(id, it)| (first + id, it.0.clone(), it.1));
        let (mut chunk, offset): (Scene, _) = (objects.clone().collect(), self.model.world.delta());
        if self.model.world.rng.one_in(3) {
            crate::model::set_moving(&mut chunk, |id| id % 3 == 0);
        }
        for (id, shape, mut properties) in objects {
            properties.anchor =
                properties.anchor.map(|anchor| (Vec3::from(anchor) + offset).into());
            let mut alone: Scene = [(id, shape.clone())].into_iter().collect();
            alone.shift(offset).unwrap();
            self.model.objects.insert(id, (alone.get(id).unwrap(), properties));
        }
        self.chunks.insert(key, part.objects.keys().map(|id| first + id).collect());
        Step::Attach(key, chunk.into(), offset)
    }
}
