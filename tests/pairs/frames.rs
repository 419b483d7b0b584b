//! A broadphase over many frames, against the naive double loop.

use cullet::{Aabb, Error, PairFinder, PairOptions, Properties, Scene, Sphere, reference};

use crate::common::{Form, World};
use crate::replay::{Pair, Replay, assert_pairs};
use crate::stage::{Cast, Stage};

/// Options in a form that the double loop can follow.
#[derive(Clone, Default)]
struct Rules {
    distance: f32,
    /// Two masks, and whether they then meet. Later entries win.
    meetings: Vec<(u64, u64, bool)>,
    /// Chooses the pairs that the predicate refuses, if there is one.
    salt: Option<u32>,
}

impl Rules {
    fn random(world: &mut World) -> Self {
        let (rng, masks) = (&mut world.rng, [1, 2, 4, 6, 1 << 40, 1 << 63, !1, u64::MAX]);
        let meeting = |_| (rng.pick(&masks), rng.pick(&masks), rng.one_in(3));
        let mut meetings: Vec<_> = (0..4).map(meeting).collect();
        meetings.truncate(rng.pick(&[0, 1, 2, 4]));
        let distance = world.scale * rng.pick(&[0.0, 0.0, 1e-7, 0.02, 0.25]);
        Self { distance, meetings, salt: rng.one_in(2).then(|| rng.below(100) as u32) }
    }

    /// It is not symmetric, so it shows in which order it gets the ids.
    fn accepts(&self, a: u32, b: u32) -> bool {
        self.salt.is_none_or(|salt| !(a % 7 + 2 * (b % 11) + salt).is_multiple_of(5))
    }

    fn with_options(&self, work: impl FnOnce(&PairOptions)) {
        let mut options = PairOptions::new().within(self.distance);
        for &(a, b, meet) in &self.meetings {
            options = if meet { options.unite(a, b) } else { options.separate(a, b) };
        }
        let predicate = |a, b| self.accepts(a, b);
        work(&if self.salt.is_some() { options.filter(&predicate) } else { options });
    }

    fn layers_meet(&self, a: u64, b: u64) -> bool {
        let layers = |mask: u64| (0..64).map(|layer| 1 << layer).filter(move |bit| mask & bit != 0);
        let meet = |a: u64, b: u64| {
            let names = |x: u64, y: u64| x & a != 0 && y & b != 0;
            let last = self.meetings.iter().rfind(|&&(x, y, _)| names(x, y) || names(y, x));
            last.is_none_or(|meeting| meeting.2)
        };
        layers(a).any(|a| layers(b).any(|b| meet(a, b)))
    }

    fn pairs(&self, stage: &Stage) -> Vec<Pair> {
        let shapes = stage.objects.iter().map(|(&id, object)| (id, object.0));
        let mut pairs = reference::pairs(shapes, self.distance);
        pairs.retain(|&[a, b]| {
            let [first, second] = [a, b].map(|id| stage.objects[&id].1);
            !(first.is_static && second.is_static)
                && self.accepts(a, b)
                && self.layers_meet(first.layers, second.layers)
        });
        pairs
    }
}

/// Follows `stage` with one broadphase every frame, and another now and then.
fn follow(mut stage: Stage, frames: usize, name: &str) {
    let (mut eager, mut lazy, mut finder) = <(Replay, Replay, PairFinder)>::default();
    let mut rules = Rules::default();
    for frame in 0..frames {
        stage.play();
        if stage.world.rng.one_in(8) {
            let before = std::mem::replace(&mut rules, Rules::random(&mut stage.world));
            // Other changes to the options are noticed without help.
            if before.salt.is_some() && rules.salt.is_some() {
                eager.broadphase.refresh();
                lazy.broadphase.refresh();
            }
            rules.with_options(|options| drop(lazy.update(&stage.scene, options)));
        }
        let (expected, context) = (rules.pairs(&stage), format!("{name}, frame {frame}"));
        rules.with_options(|options| {
            match stage.world.rng.one_in(6) {
                true => eager.update_blindly(&stage.scene, options),
                false => drop(eager.update(&stage.scene, options)),
            }
            assert_pairs(eager.broadphase.pairs(), &expected, &context);
            assert_pairs(finder.find(&stage.scene, options).unwrap(), &expected, &context);
            if stage.world.rng.one_in(3) {
                lazy.update(&stage.scene, options);
                assert_pairs(lazy.broadphase.pairs(), &expected, &context);
            }
        });
    }
}

#[test]
fn plain_boxes_follow_the_double_loop() {
    for seed in 0..3 {
        follow(Stage::new(World::varied(seed), Cast::BOXES, 450), 50, &format!("seed {seed}"));
    }
}

#[test]
fn layered_and_static_boxes_under_sparse_ids_follow_the_double_loop() {
    let cast = Cast { dressed: true, nasty: true, id_step: 7_000_003, ..Cast::BOXES };
    for seed in 10..13 {
        follow(Stage::new(World::varied(seed), cast, 450), 50, &format!("seed {seed}"));
    }
}

#[test]
fn mixed_invalid_and_infinite_shapes_follow_the_double_loop() {
    for seed in 20..25 {
        follow(Stage::new(World::varied(seed), Cast::MIXED, 320), 40, &format!("seed {seed}"));
    }
}

#[test]
fn tiny_scenes_and_extreme_scales_follow_the_double_loop() {
    for seed in 0..40 {
        let count = [0, 1, 2, 7, 15, 16, 17, 60][seed as usize % 8];
        let world = if seed % 3 == 0 { World::new(seed) } else { World::extreme(seed) };
        follow(Stage::new(world, Cast::MIXED, count), 30, &format!("seed {seed}"));
    }
}

#[test]
fn a_scene_may_gain_shapes_and_properties_while_it_is_followed() {
    let (mut stage, mut replay) = (Stage::new(World::new(1), Cast::BOXES, 300), Replay::default());
    let spheres = Cast { forms: &[Form::Sphere], ..Cast::BOXES };
    for cast in [Cast::BOXES, spheres, Cast { dressed: true, ..spheres }, Cast::BOXES] {
        stage.cast = cast;
        for _ in 0..6 {
            stage.stir(3);
            replay.update(&stage.scene, &PairOptions::new());
            assert_pairs(replay.broadphase.pairs(), &Rules::default().pairs(&stage), "");
        }
    }
}

#[test]
fn events_lead_from_one_scene_to_another() {
    let mut stages = [1, 2].map(|seed| Stage::new(World::new(seed), Cast::MIXED, 200));
    let (mut replay, options) = (Replay::default(), PairOptions::new());
    for turn in [0, 0, 1, 0, 1, 1, 1, 0] {
        stages.iter_mut().for_each(|stage| stage.stir(4));
        replay.update(&stages[turn].scene, &options);
        assert_pairs(replay.broadphase.pairs(), &Rules::default().pairs(&stages[turn]), "");
        replay = replay.clone();
    }
    replay.update(&Scene::new(), &options);
    assert!(replay.broadphase.pairs().is_empty());
}

fn cube(x: f32) -> Aabb {
    Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0])
}

/// `count` cubes that touch nothing, ten apart.
fn row(count: u32) -> Scene {
    (0..count).map(|id| (id, cube(10.0 * id as f32))).collect()
}

#[test]
fn a_pair_begins_and_ends_in_the_update_after_the_change() {
    let nothing: [Vec<Pair>; 2] = Default::default();
    let (began, ended) = ([vec![[0, 1]], vec![]], [vec![], vec![[0, 1]]]);
    // Alone the two are joined afresh, and among others they are followed.
    for count in [2, 1000] {
        let (mut scene, mut replay) = (row(count), Replay::default());
        let mut update = |scene: &Scene| replay.update(scene, &PairOptions::new().separate(1, 2));
        assert_eq!(update(&scene), nothing);
        scene.edit().set(1, cube(1.0));
        assert_eq!(update(&scene), began);
        assert_eq!(update(&scene), nothing);
        scene.edit().set(1, cube(1f32.next_up()));
        assert_eq!(update(&scene), ended);
        scene.edit().set(1, cube(0.0));
        assert_eq!(update(&scene), began);

        let plain = Properties::new();
        scene.edit().set_properties(0, plain.with_static(true));
        assert_eq!(update(&scene), nothing);
        for parting in [plain.with_layers(2), plain.with_layers(0), plain.with_static(true)] {
            scene.edit().set_properties(1, parting);
            assert_eq!(update(&scene), ended);
            scene.edit().set_properties(1, plain.with_hidden(true));
            assert_eq!(update(&scene), began);
        }

        scene.edit().remove(1);
        scene.edit().set(1, Sphere::new([1.5, 1.5, 0.5], 0.75));
        assert_eq!(update(&scene), nothing, "a pair is its two ids");
        scene.edit().set(1, Sphere::new([1.5, 1.5, 0.5], 0.7));
        assert_eq!(update(&scene), ended, "only the bounds overlap");
        scene.edit().set(1, cube(0.5));
        assert_eq!(update(&scene), began);
        scene.edit().set(1, cube(f32::NAN));
        assert_eq!(update(&scene), ended);
        scene.edit().set(1, cube(0.5));
        scene.edit().remove(1);
        assert_eq!(update(&scene), nothing);
        scene.edit().set(1, cube(0.5));
        assert_eq!(update(&scene), began);
        scene.edit().remove(0);
        assert_eq!(update(&scene), ended);
    }
}

#[test]
fn a_predicate_is_asked_again_after_a_refresh() {
    let (mut scene, mut replay) = (row(100), Replay::default());
    scene.edit().set(1, cube(0.5));
    let [yes, no] = [true, false].map(|answer| move |_, _| answer);
    assert_eq!(replay.update(&scene, &PairOptions::new().filter(&yes))[0], [[0, 1]]);
    replay.broadphase.refresh();
    assert_eq!(replay.update(&scene, &PairOptions::new().filter(&no))[1], [[0, 1]]);
    assert_eq!(replay.update(&scene, &PairOptions::new())[0], [[0, 1]]);
}

#[test]
fn a_failed_update_keeps_the_pairs_and_the_next_reports_all_that_changed() {
    let (mut stage, mut replay) = (Stage::new(World::new(5), Cast::MIXED, 300), Replay::default());
    for frame in 0..30 {
        stage.play();
        let (before, expected) =
            (replay.broadphase.pairs().to_vec(), Rules::default().pairs(&stage));
        let exact = PairOptions::new().limit(expected.len());
        if frame % 3 != 0 {
            let bad =
                if frame % 3 == 1 { exact.limit(expected.len() - 1) } else { exact.within(-1.0) };
            let error = replay.broadphase.update(&stage.scene, &bad).unwrap_err();
            assert_eq!(matches!(error, Error::TooMany { what: "pairs", .. }), frame % 3 == 1);
            let events = replay.broadphase.events();
            assert!(events.began.is_empty() && events.ended.is_empty() && events.pairs == before);
        }
        replay.update(&stage.scene, &exact);
        assert_pairs(replay.broadphase.pairs(), &expected, &format!("frame {frame}"));
    }
}
