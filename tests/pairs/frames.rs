//! A broadphase over many frames, against the naive double loop.

use cullet::{Aabb, Error, PairFinder, PairOptions, Properties, Scene, Sphere};

use crate::common::{Form, World};
use crate::model::{Mix, sparse};
use crate::replay::{Pair, Replay, assert_pairs};
use crate::rules::Rules;
use crate::stage::Stage;

/// Follows `stage` with one broadphase every frame, and another now and then.
fn follow(mut stage: Stage, frames: usize, name: &str) {
    let (mut eager, mut lazy, mut finder) = <(Replay, Replay, PairFinder)>::default();
    let mut rules = Rules::default();
    for frame in 0..frames {
        stage.play();
        if stage.model.world.rng.one_in(8) {
            rules = Rules::random(&mut stage.model.world);
            rules.with_options(|options| drop(lazy.update(&stage.scene, options)));
        }
        let (expected, context) = (rules.pairs(&stage.model), format!("{name}, frame {frame}"));
        rules.with_options(|options| {
            match stage.model.world.rng.one_in(6) {
                true => eager.update_blindly(&stage.scene, options),
                false => drop(eager.update(&stage.scene, options)),
            }
            assert_pairs(eager.broadphase.pairs(), &expected, &context);
            assert_pairs(finder.find(&stage.scene, options).unwrap(), &expected, &context);
            if stage.model.world.rng.one_in(3) {
                lazy.update(&stage.scene, options);
                assert_pairs(lazy.broadphase.pairs(), &expected, &context);
            }
        });
    }
}

#[test]
fn plain_boxes_follow_the_double_loop() {
    for seed in 0..3 {
        follow(
            Stage::new(World::varied(seed), Mix::CROWDED_BOXES, 450),
            50,
            &format!("seed {seed}"),
        );
    }
}

#[test]
fn layered_and_static_boxes_under_sparse_ids_follow_the_double_loop() {
    let mix = Mix { forms: &[Form::Aabb], ids: sparse, ..Mix::CROWD };
    for seed in 10..13 {
        follow(Stage::new(World::varied(seed), mix, 450), 50, &format!("seed {seed}"));
    }
}

#[test]
fn mixed_invalid_and_infinite_shapes_follow_the_double_loop() {
    for seed in 20..25 {
        follow(Stage::new(World::varied(seed), Mix::CROWD, 320), 40, &format!("seed {seed}"));
    }
}

#[test]
fn tiny_scenes_and_extreme_scales_follow_the_double_loop() {
    for seed in 0..40 {
        let count = [0, 1, 2, 7, 15, 16, 17, 60][seed as usize % 8];
        let world = if seed % 3 == 0 { World::new(seed) } else { World::extreme(seed) };
        follow(Stage::new(world, Mix::CROWD, count), 30, &format!("seed {seed}"));
    }
}

#[test]
fn a_scene_may_gain_shapes_and_properties_while_it_is_followed() {
    let (mut stage, mut replay) =
        (Stage::new(World::new(1), Mix::CROWDED_BOXES, 300), Replay::default());
    let spheres = Mix { forms: &[Form::Sphere], ..Mix::CROWDED_BOXES };
    let dressed = Mix { layers: true, flags: true, ..spheres };
    for mix in [Mix::CROWDED_BOXES, spheres, dressed, Mix::CROWDED_BOXES] {
        stage.model.mix = mix;
        for _ in 0..6 {
            stage.stir(5);
            replay.update(&stage.scene, &PairOptions::new());
            assert_pairs(replay.broadphase.pairs(), &Rules::default().pairs(&stage.model), "");
        }
    }
}

#[test]
fn events_lead_from_one_scene_to_another() {
    let mut stages = [1, 2].map(|seed| Stage::new(World::new(seed), Mix::CROWD, 200));
    let (mut replay, options) = (Replay::default(), PairOptions::new());
    for turn in [0, 0, 1, 0, 1, 1, 1, 0] {
        stages.iter_mut().for_each(|stage| stage.stir(4));
        replay.update(&stages[turn].scene, &options);
        assert_pairs(replay.broadphase.pairs(), &Rules::default().pairs(&stages[turn].model), "");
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
fn a_failed_update_keeps_the_pairs_and_the_next_reports_all_that_changed() {
    let (mut stage, mut replay) = (Stage::new(World::new(5), Mix::CROWD, 300), Replay::default());
    for frame in 0..30 {
        stage.play();
        let (before, expected) =
            (replay.broadphase.pairs().to_vec(), Rules::default().pairs(&stage.model));
        let exact = PairOptions::new().limit(expected.len());
        if frame % 3 != 0 {
            let bad = if frame % 3 == 1 {
                exact.limit(expected.len() - 1)
            } else {
                exact.contact_distance(-1.0)
            };
            let error = replay.broadphase.update(&stage.scene, &bad).unwrap_err();
            assert_eq!(matches!(error, Error::TooMany { what: "pairs", .. }), frame % 3 == 1);
            let events = replay.broadphase.events();
            assert!(events.began.is_empty() && events.ended.is_empty() && events.pairs == before);
        }
        replay.update(&stage.scene, &exact);
        assert_pairs(replay.broadphase.pairs(), &expected, &format!("frame {frame}"));
    }
}
