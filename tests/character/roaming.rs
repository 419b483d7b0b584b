//! Random walks through random clutter.

use cullet::{Queries, Ray, SimdLevel};
use glam::{Quat, Vec3};

use crate::common::Rng;
use crate::stage::{BODIES, Block, Body, SKIN, block, stages};

/// A closed room of sheets, with slabs, sheets and rods at all angles around a free middle.
fn room(rng: &mut Rng) -> Vec<Block> {
    let (low, high) = (Vec3::new(-7.0, 0.0, -7.0), Vec3::new(7.0, 6.0, 7.0));
    let side = |k: usize| {
        let pin = |mut corner: Vec3| {
            corner[k % 3] = [low, high][k / 3][k % 3];
            corner
        };
        block(pin(low), pin(high))
    };
    let piece = |_| {
        let half = Vec3::from([(); 3].map(|()| rng.pick(&[0.0, 0.05, 0.2, 0.6, 1.2])))
            .max(Vec3::new(0.05, 0.0, 0.05));
        let turn =
            if rng.one_in(2) { rng.rotation() } else { Quat::from_rotation_y(rng.range(0.0, 3.0)) };
        let place = Quat::from_rotation_y(rng.range(0.0, 6.3))
            * Vec3::new(rng.range(3.0, 7.0), rng.pick(&[0.0, 0.0, 0.2, 1.0, 2.5]), 0.0);
        block(-half, half).turned(turn).moved(place)
    };
    (0..50).map(piece).chain((0..6).map(side)).collect()
}

fn wish(rng: &mut Rng) -> Vec3 {
    let level = (rng.vector() * Vec3::new(1.0, 0.0, 1.0)) * rng.pick(&[0.005, 0.1, 0.1, 0.4, 3.0]);
    level + Vec3::Y * rng.pick(&[-0.3, -0.05, -0.05, -0.002, 0.15])
}

#[test]
fn it_touches_nothing_goes_no_farther_than_asked_and_can_always_move() {
    let seeds = std::env::var("CULLET_SEEDS").map_or(1, |it| it.parse().unwrap());
    for (seed, stage) in (0..).zip(stages(&BODIES).repeat(seeds)) {
        let rng = &mut Rng::new(seed);
        let mut play = stage.play(&room(rng), [0.0, 0.5, 0.0]).landed();
        for _ in 0..60 {
            let way = wish(rng);
            for _ in 0..12 {
                let (before, from) = (play.character, play.position());
                play.step(way);
                let (moved, gap) = (play.position() - from, play.gap());
                assert!(gap > 0.0, "{seed}: gap {gap} after {way} from {before:?}: {play:?}");
                assert!(
                    moved.with_y(0.0).length() <= 1.05 * way.length() + 8.0 * SKIN,
                    "{seed}: {moved} for {way}: {play:?}"
                );
                assert!(
                    play.position().abs().max_element() < 7.0 && play.position().y > 0.0,
                    "{seed}: {play:?}"
                );
            }
            let (saved, from) = (play.character, play.position());
            let is_free = (0..40).any(|_| {
                play.character = saved;
                play.step(rng.vector() * 0.2);
                play.position().distance(from) > 0.03
            });
            assert!(is_free, "{seed}: {play:?}");
            play.character = saved;
        }
    }
}

#[test]
fn left_alone_it_comes_to_rest_on_ground() {
    let seeds = std::env::var("CULLET_SEEDS").map_or(1, |it| it.parse().unwrap());
    for (seed, stage) in (0..).zip(stages(&BODIES).repeat(seeds)) {
        let rng = &mut Rng::new(seed);
        let mut play = stage.play(&room(rng), [0.0, 0.5, 0.0]).landed();
        for _ in 0..6 {
            play.repeat(6, wish(rng).with_y(0.0).normalize() * 0.8 + Vec3::Y * 0.4);
            let rest = play.repeat(150, [0.0, -0.2, 0.0]).position();
            assert!(play.character.is_grounded(), "{seed}: {play:?}");
            play.repeat(20, [0.0, -0.2, 0.0]).is_at(rest, SKIN / 4.0);
        }
    }
}

#[test]
fn it_leaves_an_overlap_without_passing_through_the_floor() {
    for (seed, stage) in (0..).zip(stages(&BODIES)) {
        let rng = &mut Rng::new(seed);
        let (level, mut freed) = (room(rng), 0);
        let mut play = stage.play(&level, Vec3::ZERO);
        for _ in 0..30 {
            play.character.teleport(stage.origin + stage.vector(rng.vector().with_y(0.0) * 6.0));
            (0..4).for_each(|_| _ = play.step([0.0, -0.05, 0.0]));
            freed += usize::from(play.gap() > 0.0);
            let down = Ray::new(
                stage.origin + stage.vector(play.position() + Vec3::Y * 0.1),
                stage.vector(Vec3::NEG_Y),
            );
            assert!(play.scene.cast_any(&down), "{seed}: {play:?}");
        }
        assert!(freed >= 18, "{seed}: {freed} {play:?}");
    }
}

#[test]
fn every_level_and_every_tree_gives_the_same_bits() {
    for stage in stages(&[Body::Capsule, Body::Hull]).into_iter().step_by(3) {
        let play = stage.play(&room(&mut Rng::new(1)), [0.0, 0.5, 0.0]).landed();
        let mut other = cullet::Scene::new();
        let objects: Vec<_> = play.scene.iter().collect();
        objects.into_iter().rev().for_each(|(id, shape)| other.edit().set(id, shape));
        let track = |query: cullet::Query| {
            let (rng, mut character, contacts) =
                (&mut Rng::new(2), play.character, &mut cullet::Manifolds::new());
            let step = |_| {
                play.controller.step(
                    &query,
                    &mut character,
                    stage.vector(wish(rng) * 3.0),
                    contacts,
                )
            };
            (0..200).map(step).collect::<Vec<_>>()
        };
        let wanted = track(play.scene.query());
        assert!(
            SimdLevel::available().all(|level| track(other.query().simd(level)) == wanted),
            "{stage:?}"
        );
    }
}
