//! Long seeded games in lopsided worlds, with every query held to the reference along the way.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cullet::{
    Aabb, Broadphase, DepthRange, Frustum, PairFinder, Queries, Ray, Scene, Shape, Sphere, Sweep,
    View, Visibility, reference,
};
use glam::Vec3;

use super::game::{Author, apply};
use super::{reloaded, sorted};
use crate::common::{EVERYWHERE, Probe, World, position};
use crate::model::{Layout, Model};
use crate::replay::{Replay, assert_pairs};
use crate::rules::Rules;
use crate::spec::Spec;
use crate::stage::Stage;
use crate::watch::Watch;

/// Long enough for movers to come to rest, and to retire.
const FRAMES: usize = 130;

/// The most objects whose pairs are found by the double loop.
const PAIRED: usize = 250;

#[test]
fn every_query_is_the_references_after_any_edits() {
    let seeds = std::env::var("CULLET_SEEDS").map_or(1, |it| it.parse().unwrap());
    let mut tally = Tally::default();
    let fails = |&seed: &u64| {
        let size = [2500, 30, 300, 120, 800][seed as usize % 5];
        let play = || Sequence::new(Author::new(seed, size), &mut tally).run();
        catch_unwind(AssertUnwindSafe(play)).is_err()
    };
    let failed = Vec::from_iter((0..8 * seeds).filter(fails));
    println!("{tally:?}");
    assert!(failed.is_empty(), "the seeds {failed:?} fail");
    assert!(tally.probes > 2000 && tally.pairs > 2000 && tally.seen > 2000, "{tally:?}");
}

/// How much has been checked.
#[derive(Debug, Default)]
struct Tally {
    frames: usize,
    steps: usize,
    probes: usize,
    views: usize,
    seen: usize,
    pairs: usize,
}

/// A game, and all that follows its scene from frame to frame.
struct Sequence<'a> {
    author: Author,
    /// A clone from an earlier frame.
    past: Author,
    /// The scene that was last saved. It gets the same edits as the one that was loaded.
    original: Option<Scene>,
    rules: Rules,
    replay: Replay,
    finder: PairFinder,
    specs: Vec<Spec>,
    watch: Watch,
    visibility: Visibility,
    tally: &'a mut Tally,
}

impl<'a> Sequence<'a> {
    fn new(author: Author, tally: &'a mut Tally) -> Self {
        Self {
            past: author.clone(),
            original: None,
            rules: Rules::default(),
            replay: Replay::default(),
            finder: PairFinder::new(),
            specs: Vec::new(),
            watch: Watch::new(&author.stage),
            visibility: Visibility::new(),
            author,
            tally,
        }
    }

    fn run(&mut self) {
        for number in 0..FRAMES {
            let frame = self.author.frame(number);
            self.original.iter_mut().for_each(|scene| apply(scene, &frame));
            self.tally.frames += 1;
            self.tally.steps += frame.steps();
            let rng = &mut self.author.stage.model.world.rng;
            let (is_due, event) =
                (rng.one_in(if frame.is_large() { 3 } else { 30 }), rng.below(40));
            if number > 0 {
                self.interrupt(event);
            }
            let is_due = is_due || number == 0 || number + 1 == FRAMES;
            self.follow_pairs(is_due);
            if is_due {
                check_reach(&self.author.stage);
                self.check_queries();
                self.check_views();
                self.check_occlusion();
            }
        }
        self.check_original();
    }

    /// Clones, restores, saves or loads, for the first few kinds of `event`.
    fn interrupt(&mut self, event: usize) {
        match event {
            0..3 => {
                // Nothing that happened since has reached the clone.
                self.past.check_contents();
                check_reach(&self.past.stage);
                self.past.restore(&self.author);
            }
            3 if !self.past.stage.scene.is_empty() => {
                self.check_original();
                self.author.restore(&self.past);
            }
            4 => {
                self.check_original();
                let scene = &mut self.author.stage.scene;
                self.original = Some(std::mem::replace(scene, reloaded(scene)));
                let bytes = self.replay.broadphase.to_bytes();
                self.replay.broadphase = Broadphase::from_bytes(&bytes).unwrap();
            }
            _ => {}
        }
    }

    fn check_original(&mut self) {
        if let Some(original) = self.original.take() {
            assert!(original.to_bytes() == self.author.stage.scene.to_bytes(), "they have parted");
        }
    }

    fn check_queries(&mut self) {
        let Stage { model, scene } = &mut self.author.stage;
        let mut probes = model.probes(1);
        for round in 0..4 {
            let Some(target) = any_object(model) else { break };
            probes.extend(aimed_at(&target, &mut model.world, round == 0));
        }
        model.check_probes(scene, &probes);
        self.tally.probes += probes.len();
    }

    /// Events must lead from one frame's pairs to the next's. If a check `is_due`, those are held
    /// to a search from scratch, and among some neighbours to the double loop.
    fn follow_pairs(&mut self, is_due: bool) {
        let Stage { model, scene } = &mut self.author.stage;
        if is_due && model.world.rng.one_in(3) {
            self.rules = Rules::random(&mut model.world);
            self.rules.distance *= model.mix.layout.grain() * 0.1;
        }
        // Piles and infinite shapes have too many pairs to follow in a large scene.
        let is_piled = model.mix.layout == Layout::Piled;
        let most = if is_piled { 1 } else { 3 } * PAIRED;
        if scene.len() > most && (is_piled || model.mix.nasty || !is_due) {
            return;
        }
        self.rules.with_options(|options| {
            self.replay.update(scene, options);
            if is_due {
                let found = sorted(self.finder.find(&*scene, options).unwrap());
                assert_pairs(self.replay.broadphase.pairs(), &found, "the broadphase");
                let near = neighbourhood(model);
                let is_near = |pair: &[u32; 2]| pair.iter().all(|id| near.objects.contains_key(id));
                let among = Vec::from_iter(found.iter().copied().filter(is_near));
                assert_pairs(&among, &self.rules.pairs(&near), "the finder");
                self.tally.pairs += among.len();
            }
        });
    }

    fn check_views(&mut self) {
        let stage = &mut self.author.stage;
        let mut close = closer(&mut stage.model);
        self.specs.truncate(1);
        self.specs.extend([&mut stage.model.world, &mut close].map(Spec::random));
        self.specs.rotate_left(stage.model.world.rng.below(2));
        // The watch knows nothing of shifts and occluders, which have their say in `changed`.
        if self.author.take_upheaval() {
            self.watch = Watch::new(&self.author.stage);
        }
        self.tally.seen += self.watch.check(&self.author.stage, &self.specs);
        self.tally.views += self.specs.len();
    }

    fn check_occlusion(&mut self) {
        let Author { stage: Stage { model, scene }, occluders, .. } = &mut self.author;
        let camera =
            Frustum::from_view_projection(&closer(model).view_projection(), DepthRange::ZeroToOne);
        let Ok(view) = camera.and_then(|it| View::frustum(it).with_occlusion()) else { return };
        // The reference takes occluders as they lie now, so those that have moved are put back.
        let (mut scene, occluders): (_, &BTreeMap<_, _>) = (scene.clone(), occluders);
        let mut edit = scene.edit();
        occluders
            .iter()
            .for_each(|(&id, occluder)| assert!(edit.set_occluder(id, occluder.clone())));
        edit.commit();
        scene.cull_views(std::slice::from_ref(&view), &mut self.visibility);
        let objects = model.objects.iter().map(|(&id, object)| (id, &object.0, object.1));
        let occluder_of = |id| occluders.get(&id).cloned();
        let expected = reference::cull_view_with_occluders(objects, occluder_of, &view);
        assert_eq!(sorted(self.visibility.views()[0].ids()), expected, "{view:?}");
        self.tally.views += 1;
    }
}

/// Every object is found at its middle and at the ends of its bounds, if it is there. A box in the
/// tree that is too small would show, wherever it is.
fn check_reach(Stage { model, scene }: &Stage) {
    let mut all = Aabb::EMPTY;
    for (&id, (shape, _)) in model.objects.iter().filter(|object| object.1.0.is_valid()) {
        let (bounds, is_it) = (shape.bounds(), |other| other == id);
        for point in [bounds.min, bounds.max, position(shape).into()].map(Shape::from) {
            let is_found = scene.query().filter(&is_it).overlap_any(&point);
            assert_eq!(is_found, point.overlaps(shape), "{id} is {shape:?}, at {point:?}");
        }
        all.min = Vec3::from(all.min).min(bounds.min.into()).into();
        all.max = Vec3::from(all.max).max(bounds.max.into()).into();
    }
    assert_eq!((scene.bounds(), scene.overlap_any(EVERYWHERE)), (all, all.is_valid()));
}

/// One that lies in the world, if a few tries find one.
fn any_object(model: &mut Model) -> Option<Shape> {
    let Model { world, objects, .. } = model;
    let (center, reach) = (world.center, 1000.0 * world.scale);
    let is_within = |corner: [f32; 3]| Vec3::from(corner).abs_diff_eq(center, reach);
    let tries = (0..9).filter_map(|_| objects.values().nth(world.rng.below(objects.len().max(1))));
    let mut valid = tries.map(|object| &object.0).filter(|shape| shape.is_valid());
    valid.find(|shape| is_within(shape.bounds().min) && is_within(shape.bounds().max)).cloned()
}

/// The part of the world around some object. Most of a lopsided world is empty.
fn closer(model: &mut Model) -> World {
    let center = any_object(model).map_or(model.world.center, |it| it.bounds().center().into());
    let scale = model.world.scale * model.world.rng.pick(&[1.0, 0.1, model.mix.layout.grain()]);
    World { center, scale, ..World::new(model.world.rng.bits()) }
}

/// A model of the objects that are nearest to one of them.
fn neighbourhood(model: &mut Model) -> Model {
    let center = closer(model).center;
    let mut objects = Vec::from_iter(&model.objects);
    objects.sort_by_cached_key(|it| (position(&it.1.0) - center).abs().max_element().to_bits());
    let mut near = Model::new(model.world.clone(), model.mix, PAIRED);
    near.objects.extend(objects.into_iter().take(PAIRED).map(|(&id, it)| (id, it.clone())));
    near
}

/// Probes that graze the bounds of `target`, and others of its size around it. A `fan` of rays from
/// one eye is cast as packets.
fn aimed_at(target: &Shape, world: &mut World, fan: bool) -> Vec<Probe> {
    let (bounds, axis) = (target.bounds(), world.rng.below(3));
    let corner = Vec3::from([0, 1, 2].map(|k| world.rng.pick(&[bounds.min[k], bounds.max[k]])));
    let (center, size) = (bounds.center().into(), Vec3::from(bounds.size()).max_element());
    let scale = (2.0 * size).clamp(1e-3 * world.scale, world.scale);
    let mut close = World { center, scale, ..World::new(world.rng.bits()) };
    let (eye, along) = (world.point(), Vec3::AXES[axis] * world.scale);
    let ball = Sphere::new(eye, close.length());
    let mut probes = close.probes(1);
    probes.extend([
        Probe::Overlap(corner.into()),
        Probe::Ray(Ray::new(corner - along, along)),
        Probe::Ray(Ray::from_points(eye, corner)),
        Probe::Ray(Ray::new(corner, world.center - corner)),
        Probe::Sweep(Sweep::sphere(ball, corner - eye)),
        Probe::Sweep(Sweep::new(target, close.delta())),
        Probe::Nearest { from: corner.into(), count: 3, within: f32::INFINITY },
        Probe::Contacts { shape: close.any_shape(), margin: close.margin() },
    ]);
    let rays = (0..if fan { 48 } else { 0 }).map(|_| Ray::new(eye, close.point() - eye));
    probes.extend(rays.map(Probe::Ray));
    probes
}
