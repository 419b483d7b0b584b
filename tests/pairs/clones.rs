//! Rolling back, and handing clones to other threads.

use cullet::{Broadphase, PairOptions, Scene, Sphere};

use crate::common::World;
use crate::model::{Change, Mix, commit};
use crate::replay::{Pair, Replay, assert_pairs};
use crate::rules::Rules;
use crate::stage::Stage;

/// Updates, and returns the pairs and the events in their order.
fn step(scene: &Scene, broadphase: &mut Broadphase) -> [Vec<Pair>; 3] {
    broadphase.update(scene, &PairOptions::new()).unwrap();
    let events = broadphase.events();
    [events.pairs, events.began, events.ended].map(<[Pair]>::to_vec)
}

#[test]
fn a_clone_of_a_row_replays_in_the_same_order() {
    let ball = |x: f32| Sphere::new([x, 0.0, 0.0], 0.6);
    let scene: Scene = (0..8).map(|id| (id, ball(id as f32))).collect();
    let mut broadphase = Broadphase::new();
    step(&scene, &mut broadphase);
    let [saved, original] = [(scene.clone(), broadphase.clone()), (scene, broadphase)].map(
        |(mut scene, mut broadphase)| {
            scene.edit().set(0, ball(5.5));
            step(&scene, &mut broadphase)
        },
    );
    assert_eq!(saved, original);
}

#[test]
fn clones_made_at_any_frame_go_on_exactly_as_the_original() {
    for seed in 0..4 {
        let mut stage = Stage::new(World::new(seed), Mix::CROWD, 400);
        let frames: Vec<Vec<Change>> = (0..40)
            .map(|frame| match frame % 4 {
                0 => stage.model.frame(),
                _ => stage.model.small_changes(frame),
            })
            .collect();
        // Some frames have no update, so a clone may be made with edits that are yet to be read.
        let play = |(scene, broadphase): &mut (Scene, Broadphase), frame: usize| {
            commit(scene.edit(), &frames[frame]);
            let order: Vec<_> = scene.iter().map(|object| object.0).collect();
            (order, (frame % 5 != 2).then(|| step(scene, broadphase)))
        };
        let (mut original, mut saves) = ((stage.scene, Broadphase::new()), Vec::new());
        let mut save_and_play = |frame| {
            saves.push(original.clone());
            play(&mut original, frame)
        };
        let unbroken: Vec<_> = (0..frames.len()).map(&mut save_and_play).collect();
        for (start, mut save) in saves.into_iter().enumerate() {
            for (frame, expected) in unbroken.iter().enumerate().skip(start).take(12) {
                assert!(play(&mut save, frame) == *expected, "frame {frame}, from {start}");
                if frame % 3 == 0 {
                    save = save.clone();
                }
                if frame % 7 == 0 {
                    save.1.shrink_to_fit();
                }
            }
        }
    }
}

#[test]
fn a_broadphase_that_is_handed_a_clone_each_frame_goes_as_on_the_original() {
    let mut stage = Stage::new(World::new(5), Mix::CROWD, 400);
    let (mut direct, mut handed) = (Broadphase::new(), Broadphase::new());
    for _ in 0..20 {
        stage.stir(5);
        assert!(step(&stage.scene.clone(), &mut handed) == step(&stage.scene, &mut direct));
    }
}

#[test]
fn a_broadphase_that_is_not_rolled_back_reports_the_true_difference() {
    let (mut stage, mut replay) = (Stage::new(World::new(6), Mix::CROWD, 300), Replay::default());
    let mut saves = vec![stage.clone()];
    for frame in 0..120 {
        // The same number of other edits brings a branch to the same position.
        if frame % 3 == 2 {
            let world = World::new(frame);
            stage = saves[saves.len().saturating_sub(1 + frame as usize % 4)].clone();
            stage.model.world = world;
        }
        stage.stir(frame as usize % 5);
        saves.push(stage.clone());
        replay.update(&stage.scene, &PairOptions::new());
        assert_pairs(replay.broadphase.pairs(), &Rules::default().pairs(&stage.model), "");
    }
}
