//! Going back to a clone, or to saved bytes.

use std::collections::BTreeSet;

use cullet::{
    Aabb, Broadphase, Hits, Ids, PairFinder, PairOptions, Properties, Queries, Ray, Scene, Shape,
    Sphere, View,
};
use glam::Vec3;

use super::game::{Game, frames};
use super::{events, reloaded, sorted};
use crate::common::{World, held_bytes, usage};
use crate::cube;

fn loaded(game: &Game) -> Game {
    let broadphase = Broadphase::from_bytes(&game.broadphase.to_bytes()).unwrap();
    Game { scene: reloaded(&game.scene), broadphase, visibility: game.visibility.clone() }
}

fn restore(game: &mut Game, saved: &Game) {
    game.scene.clone_from(&saved.scene);
    game.broadphase.clone_from(&saved.broadphase);
    game.visibility.clone_from(&saved.visibility);
}

#[test]
fn a_game_that_is_restored_or_loaded_goes_on_as_the_unbroken_one() {
    for seed in 0..18 {
        // The seeds that make a pile get the fewest objects.
        let frames = frames(seed, [120, 700, 250, 700, 40, 250][seed as usize % 6], 130);
        let mut unbroken = Game::default();
        let shown: Vec<_> = frames.iter().map(|frame| unbroken.play(frame)).collect();
        let (mut game, mut ring) = (Game::default(), vec![Game::default(); 8]);
        let (mut next, mut newest) = (0, 0);
        while let Some(frame) = frames.get(next) {
            restore(&mut ring[next % 8], &game);
            let difference = game.play(frame).difference(&shown[next]);
            assert_eq!(difference, None, "seed {seed}, frame {next}");
            next += 1;
            if next > newest {
                newest = next;
                match (next + seed as usize) % 11 {
                    0 => game = loaded(&game),
                    5 if next > 8 => {
                        next -= 1 + next % 7;
                        restore(&mut game, &ring[next % 8]);
                    }
                    8 => game = game.clone(),
                    _ => {}
                }
            }
        }
    }
}

#[test]
fn what_is_not_restored_with_its_scene_reports_the_true_difference() {
    for seed in [0, 13, 31] {
        let (frames, mut game) = (frames(seed, 300, 70), Game::default());
        frames[..10].iter().for_each(|frame| _ = game.play(frame));
        let saved = game.clone();
        for ahead in [1, 50, 2] {
            let mut before = None;
            frames[10..10 + ahead].iter().for_each(|frame| before = Some(game.play(frame)));
            // A broadphase that is loaded cannot know that this is another history.
            game = if ahead == 2 { loaded(&game) } else { game };
            game.scene.clone_from(&saved.scene);
            let (before, now) = (before.unwrap(), game.play(&frames[10]));
            let fresh = loaded(&saved).play(&frames[10]);
            assert_eq!(
                (&now.lists, sorted(&now.pairs[0])),
                (&fresh.lists, sorted(&fresh.pairs[0]))
            );
            assert_eq!(sorted(&now.pairs[1]), only_in(&now.pairs[0], &before.pairs[0]));
            assert_eq!(sorted(&now.pairs[2]), only_in(&before.pairs[0], &now.pairs[0]));
            for (view, (entered, left, _)) in now.histories.iter().enumerate() {
                assert_eq!(*entered, only_in(&now.lists[view], &before.lists[view]));
                assert_eq!(*left, only_in(&before.lists[view], &now.lists[view]));
            }
            game.scene.clone_from(&saved.scene);
        }
    }
}

fn only_in<T: Ord + Copy>(these: &[T], others: &[T]) -> Vec<T> {
    BTreeSet::from_iter(these).difference(&BTreeSet::from_iter(others)).map(|it| **it).collect()
}

#[test]
fn a_loaded_broadphase_is_not_misled_by_a_scene_with_as_many_changes() {
    let row = |gap: f32| -> Scene {
        (0..60).map(|id| (id, cube([id as f32 * gap, 0.0, 0.0], 0.6))).collect()
    };
    let mut broadphase = Broadphase::new();
    events(&mut broadphase, &row(1.0));
    let mut broadphase = Broadphase::from_bytes(&broadphase.to_bytes()).unwrap();
    assert_eq!(broadphase.events().began.len(), 59);
    assert_eq!(events(&mut broadphase, &reloaded(&row(2.0))).map(|pairs| pairs.len()), [0, 59]);
}

/// 2,000 boxes, of which a tenth move in each frame.
#[test]
fn upkeep_is_saved_at_any_frame() {
    let mut world = World::new(1);
    let mut places: Vec<_> = (0..2000).map(|_| world.rng.vector() * 12.0).collect();
    let mut scene: Scene = (0..).zip(places.iter().map(|&at| cube(at, 0.5))).collect();
    let mut step = |_| {
        let id = world.rng.below(2000);
        places[id] += world.rng.vector() * 0.7;
        (id as u32, cube(places[id], 0.5))
    };
    let moves: Vec<Vec<_>> = (0..300).map(|_| (0..200).map(&mut step).collect()).collect();
    let play = |scene: &mut Scene, broadphase: &mut Broadphase, moves: &Vec<(u32, Shape)>| {
        scene.edit().extend(moves.iter().cloned());
        broadphase.update(scene, &PairOptions::new()).unwrap();
        let (events, mut ids) = (broadphase.events(), Ids::new());
        scene.overlap(cube([0.0; 3], 6.0), &mut ids);
        ([events.pairs, events.began, events.ended].map(Vec::from), ids)
    };
    let (mut broadphase, mut saves, mut shown) = (Broadphase::new(), Vec::new(), Vec::new());
    for moves in &moves {
        saves.push((saves.len() <= 60).then(|| [scene.to_bytes(), broadphase.to_bytes()]));
        shown.push(play(&mut scene, &mut broadphase, moves));
    }
    for (first, [scene, broadphase]) in saves.iter().flatten().enumerate() {
        let mut scene = Scene::from_bytes(scene).unwrap();
        let mut broadphase = Broadphase::from_bytes(broadphase).unwrap();
        for frame in first..if first % 10 == 0 { 300 } else { first + 20 } {
            assert!(
                play(&mut scene, &mut broadphase, &moves[frame]) == shown[frame],
                "{first} {frame}"
            );
        }
    }
}

#[test]
fn events_are_those_of_the_frames_that_are_played_again() {
    let play = |game: &mut Game, frame: u32| {
        let x = if (5..8).contains(&frame) || frame == 20 { 1.0 } else { 9.0 + frame as f32 };
        game.scene.edit().extend([(1, cube([0.0; 3], 1.0)), (2, cube([x, 0.0, 0.0], 1.0))]);
        events(&mut game.broadphase, &game.scene).map(|pairs| pairs.len())
    };
    let mut game = Game::default();
    let saves: Vec<_> = (0..=12).map(|frame| (play(&mut game, frame), game.clone()).1).collect();
    for (saved, expected) in [(4, [1, 1]), (7, [0, 1]), (8, [0, 0])] {
        restore(&mut game, &saves[saved as usize]);
        let counts = (saved + 1..=12).map(|frame| play(&mut game, frame));
        assert_eq!(counts.fold([0; 2], |all, new| [all[0] + new[0], all[1] + new[1]]), expected);
        assert_eq!(play(&mut game, 20), [1, 0]);
    }
}

#[test]
fn objects_that_came_and_went_are_as_they_were() {
    let mut scene: Scene = [1, 2].map(|id| (id, cube([id as f32; 3], 0.1))).into_iter().collect();
    let (saved, ids) = (scene.clone(), |scene: &Scene| Vec::from_iter(scene.iter().map(|it| it.0)));
    let mut outcomes = Vec::new();
    for _ in 0..2 {
        scene.edit().remove(1);
        scene.edit().set(3, [0.0; 3]);
        outcomes.push(scene.to_bytes());
        scene.clone_from(&saved);
        assert_eq!(sorted(&ids(&scene)), [1, 2]);
    }
    assert_eq!(outcomes[0], outcomes[1]);
}

#[test]
fn peers_that_add_in_another_order_have_the_same_sorted_answers() {
    let mut world = World::new(2);
    let objects: Vec<_> = (0..500).map(|id| (id, world.any_shape())).collect();
    let (probe, ray) = (world.sphere(), world.ray());
    let ask = |scene: Scene| {
        let (mut ids, mut hits, scene) = (Ids::new(), Hits::new(), reloaded(&scene));
        scene.query().sorted().overlap(probe, &mut ids);
        scene.query().sorted().cast_all(&ray, &mut hits);
        (ids, hits, sorted(PairFinder::new().find(&scene, &PairOptions::new()).unwrap()))
    };
    let answers = ask(objects.iter().cloned().collect());
    assert!(!answers.2.is_empty() && answers == ask(objects.into_iter().rev().collect()));
}

/// A city, and a tick in it in which the same 2,000 objects move.
fn city(shape: fn(Vec3) -> Shape) -> (Scene, impl Fn(&mut Scene, usize)) {
    let place = |id: u32| Vec3::new((id % 300) as f32, 0.0, (id / 300) as f32) * 4.0;
    let tick = move |scene: &mut Scene, tick: usize| {
        let moved = |id| (id, shape(place(id) + Vec3::Y * (tick % 9 + 1) as f32 * 0.1));
        scene.edit().extend((0..90_000).step_by(45).map(moved));
    };
    let on = |id: u32| Properties::new().with_layers(1 << (id % 45).min(3));
    let mut scene = (0..90_000).map(|id| (id, shape(place(id)), on(id))).collect();
    (0..20).for_each(|number| tick(&mut scene, number));
    (scene, tick)
}

#[test]
fn sixteen_ticks_cost_what_changed_in_them() {
    let shapes: [fn(Vec3) -> Shape; 2] = [|at| cube(at, 1.0), |at| Sphere::new(at, 1.0).into()];
    for (shape, edits_still) in shapes.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let (mut scene, tick) = city(shape);
        let mut ring = Vec::new();
        for number in 0..16 {
            tick(&mut scene, number as usize);
            if edits_still {
                // A door opens, a crate breaks and another is dropped.
                let mut edit = scene.edit();
                edit.set_properties(1 + 4005 * number, Properties::new().with_hidden(true));
                edit.remove(2 + 4005 * number);
                edit.set(90_000 + number, shape(Vec3::splat(70.0 * number as f32).with_y(0.0)));
            }
            ring.push(scene.clone());
        }
        assert!(ring[0].cast(&Ray::new([8.0, 9.0, 4.0], [0.0, -1.0, 0.0])).is_some());
        let bytes = held_bytes(ring);
        assert!(bytes < 8_000_000, "{bytes} bytes, with edits of still objects: {edits_still}");
    }
}

#[test]
fn saving_restoring_and_playing_allocate_nothing_once_warm() {
    let (scene, tick) = city(|at| cube(at, 2.1));
    let views =
        [View::sphere(Sphere::new([0.0; 3], 99.0)).with_history().with_bits().with_levels()];
    let (mut game, mut ring) = (Game { scene, ..Game::default() }, vec![Game::default(); 4]);
    let options = PairOptions::new().separate(!1, !1);
    let mut round = || {
        for number in 0..9 {
            tick(&mut game.scene, number);
            game.broadphase.update(&game.scene, &options).unwrap();
            game.scene.cull_views(&views, &mut game.visibility);
            restore(&mut ring[number % 4], &game);
        }
        restore(&mut game, &ring[1]);
        assert!(game.scene.overlap_any(Aabb::new([0.0; 3], [1.0; 3])));
    };
    (0..4).for_each(|_| round());
    assert_eq!(usage(|| (0..3).for_each(|_| round())).calls, 0);
}

#[test]
fn a_clone_shares_a_scene_that_has_room_to_spare() {
    let mut scene = Scene::with_capacity(200_000);
    scene.edit().extend((0..20_000).map(|id| (id, cube([id as f32, 0.0, 0.0], 0.4))));
    assert!(usage(|| drop(scene.clone())).peak < 50_000);
}
