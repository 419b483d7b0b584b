//! Many characters in one call.

use cullet::{Character, Controller, Crowd, Jobs, Manifolds, Properties, Queries, Query, Scene};
use glam::{Quat, Vec3};

use crate::common::{Rng, held_bytes, usage};
use crate::stage::{BODIES, Body, SKIN, Stage, block, floor, ramp, stages};

const FIRST_ID: u32 = 100;

struct Square {
    stage: Stage,
    scene: Scene,
    controller: Controller,
    people: Vec<Character>,
    crowd: Crowd,
}

impl Square {
    /// People who are objects of the scene, on a floor.
    fn new(stage: Stage, places: impl IntoIterator<Item = Vec3>) -> Self {
        let person = |(id, place)| {
            Character::new(stage.origin + stage.vector(place + Vec3::Y * SKIN)).with_id(id)
        };
        let (people, scene) = (
            (FIRST_ID..).zip(places).map(person).collect(),
            [(0, stage.shape(floor()))].into_iter().collect(),
        );
        let mut square =
            Self { stage, scene, controller: stage.controller(), people, crowd: Crowd::new() };
        square.publish();
        square
    }

    fn publish(&mut self) {
        self.scene.edit().extend(
            self.people.iter().filter_map(|it| Some((it.id()?, self.controller.shape_of(it)))),
        );
    }

    fn step(&mut self, wish: impl FnMut(Vec3) -> Vec3) {
        let wanted: Vec<_> =
            self.places().into_iter().map(wish).map(|it| self.stage.vector(it)).collect();
        self.crowd.step(&self.scene, &mut self.people, &wanted, |_| &self.controller);
        self.publish();
    }

    fn places(&self) -> Vec<Vec3> {
        self.people
            .iter()
            .map(|it| self.stage.local_vector(Vec3::from(it.position()) - self.stage.origin))
            .collect()
    }

    fn overlaps(&self) -> usize {
        let overlaps = |it: &&Character| {
            self.scene
                .query()
                .filter(&|id| Some(id) != it.id())
                .overlap_any(self.controller.shape_of(it))
        };
        self.people.iter().filter(overlaps).count()
    }
}

fn grid(side: usize, spacing: f32) -> impl Iterator<Item = Vec3> {
    let along = move |index: usize| (index as f32 - (side - 1) as f32 / 2.0) * spacing;
    (0..side * side).map(move |index| Vec3::new(along(index % side), 0.0, along(index / side)))
}

#[test]
fn two_that_head_for_each_other_meet_in_the_middle() {
    for (stage, speed) in
        stages(&BODIES).into_iter().flat_map(|it| [0.03, 0.4, 3.0, 15.0].map(|speed| (it, speed)))
    {
        let mut square = Square::new(stage, [Vec3::X * -2.0, Vec3::X * 2.0]);
        for _ in 0..(1.5 / speed) as usize + 3 {
            square.step(|place| Vec3::new(-place.x.signum() * speed, -0.01, 0.0));
            assert_eq!(square.overlaps(), 0, "{speed} {stage:?}");
        }
        let places = square.places();
        let is_met = |(place, x): (&Vec3, f32)| (place.x - x).abs() < 0.02;
        // Hulls meet corner to corner, and slip aside.
        assert!(
            stage.body == Body::Hull || places.iter().zip([-0.505, 0.505]).all(is_met),
            "{speed} {places:?} {stage:?}"
        );
    }
}

#[test]
fn a_throng_that_presses_to_one_spot_never_overlaps() {
    for stage in stages(&BODIES).into_iter().step_by(3) {
        let (mut square, rng) = (Square::new(stage, grid(6, 1.6)), &mut Rng::new(1));
        for _ in 0..60 {
            square.step(|place| {
                (rng.vector() - place).with_y(0.0).normalize() * rng.pick(&[0.05, 0.1, 0.6])
                    - Vec3::Y * 0.05
            });
            assert_eq!(square.overlaps(), 0, "{stage:?}");
        }
        assert!(
            square.places().iter().all(|it| it.length() < 5.0 && it.y < 0.02),
            "{stage:?} {:?}",
            square.places()
        );
    }
}

#[test]
fn a_pile_comes_apart() {
    let piles = [(2, 0.0), (2, 0.05), (12, 0.0), (20, 0.05), (23, 0.0)];
    for (stage, (count, speed)) in
        stages(&BODIES).into_iter().step_by(3).flat_map(|it| piles.map(|pile| (it, pile)))
    {
        let mut square = Square::new(stage, vec![Vec3::ZERO; count]);
        let way = Vec3::new(speed, -0.05, 0.0);
        let is_apart = |_| {
            square.step(|_| way);
            square.overlaps() == 0
        };
        assert!((0..8 * count - 15).any(is_apart), "{stage:?} {:?}", square.places());
        assert!(
            square.places().iter().all(|it| it.y > 0.0 && it.length() < 19.0),
            "{stage:?} {:?}",
            square.places()
        );
    }
}

#[test]
fn a_pile_comes_apart_among_walls_and_on_a_slope() {
    let walls = |[x, z]: [f32; 2]| {
        vec![
            floor(),
            block([-9.0, -1.0, -19.0], [-0.52, 9.0, 19.0]),
            block([-19.0, -1.0, -9.0], [19.0, 9.0, 0.48]),
            block([x, -1.0, -19.0], [x + 1.0, 9.0, 19.0]),
            block([-19.0, -1.0, z], [19.0, 9.0, z + 1.0]),
        ]
    };
    // With how far apart they start, and their z. At zero, capsules may be those of a 2D game.
    let levels = [
        ("line", vec![floor()], 0.03, 1.0),
        ("slope", vec![ramp(30.0).moved(Vec3::Y * -0.4)], 0.0, 1.0),
        ("corner", walls([18.0, 18.0]), 0.0, 1.0),
        ("corridor", walls([18.0, 2.7]), 0.0, 1.0),
        ("room", walls([6.0, 7.0]), 0.0, 1.0),
        ("dead end", walls([18.0, 18.0])[..2].to_vec(), 0.0, 0.0),
    ];
    let rng = &mut Rng::new(6);
    for (name, blocks, spacing, z) in &levels {
        for stage in stages(&BODIES).into_iter().filter(|it| it.scale == 1.0).step_by(3) {
            let (count, push) = (2 + rng.below(12), rng.pick(&[0.0, -0.05, -0.5]));
            let places = (0..count).map(|index| Vec3::new(index as f32 * spacing, 0.0, *z));
            let mut square = Square::new(stage, places);
            square.scene.edit().extend((0..).zip(blocks.iter().map(|&it| stage.shape(it))));
            let is_apart = |_| {
                square.step(|_| Vec3::new(push, -0.05, 0.0));
                square.overlaps() == 0
            };
            assert!((0..200).any(is_apart), "{name} {push} {stage:?} {:?}", square.places());
            let is_2d = *z == 0.0 && stage.body == Body::Capsule && stage.origin == Vec3::ZERO;
            let is_upright = stage.turn == Quat::IDENTITY;
            assert!(!(is_2d && is_upright) || square.places().iter().all(|it| it.z == 0.0));
        }
    }
}

#[test]
fn one_that_is_pushed_out_of_another_goes_before_one_that_walks() {
    // Both ways would end in the gap, and a push cannot be cut short.
    let places = [1.4, 0.0, -0.7].map(|x| Vec3::X * x);
    for order in [[0, 1, 2], [1, 0, 2]] {
        let mut square = Square::new(stages(&[Body::Box])[0], order.map(|index| places[index]));
        square.step(|place| Vec3::new(if place.x > 1.0 { -0.3 } else { 0.0 }, -0.01, 0.0));
        let [walker, pushed] = [0, 1].map(|index| square.places()[order[index]].x);
        assert!(walker > 1.3 && pushed > 0.3 && square.overlaps() == 0, "{:?}", square.places());
    }
}

#[test]
fn riders_of_a_fast_platform_keep_their_places() {
    for stage in stages(&[Body::Capsule]) {
        let mut square = Square::new(stage, grid(3, 1.1));
        for count in 0..6 {
            let shift = Vec3::X * (0.75 * count as f32);
            square.scene.edit().set(0, stage.shape(floor().moved(shift)));
            square.step(|_| Vec3::Y * -0.01);
            let is_kept = |(now, start): (&Vec3, Vec3)| {
                now.abs_diff_eq(start + shift + Vec3::Y * SKIN, stage.slack(1e-3))
            };
            assert!(square.places().iter().zip(grid(3, 1.1)).all(is_kept), "{stage:?}");
        }
    }
}

#[test]
fn one_that_must_stay_in_a_wall_is_crushed_by_that_much() {
    let mut square = Square::new(stages(&[Body::Box])[0], [Vec3::X * -0.6, Vec3::X * 0.6]);
    let Square { scene, controller, people, crowd, stage } = &mut square;
    // Each wall is 0.15 into one of them, and there is room for only one to get out.
    scene.edit().set(1, stage.shape(block([-9.0, -1.0, -9.0], [-0.95, 9.0, 9.0])));
    scene.edit().set(2, stage.shape(block([0.95, -1.0, -9.0], [9.0, 9.0, 9.0])));
    let strides = crowd.step(scene, people, &[[0.0; 3]; 2], |_| controller);
    assert_eq!((strides[0].crushed, strides[1].moved), (0.0, [0.0; 3]));
    assert!((strides[1].crushed - 0.15).abs() < 1e-5, "{strides:?}");
}

#[test]
fn a_batch_may_be_reordered_and_cut_between_steps() {
    let mut square = Square::new(stages(&[Body::Capsule])[0], grid(3, 1.2));
    let rng = &mut Rng::new(5);
    let Square { scene, controller, people, crowd, .. } = &mut square;
    for len in [9, 9, 4, 7, 0, 9] {
        people.rotate_left(2);
        let wanted: Vec<_> = (0..len).map(|_| rng.vector().with_y(-0.1)).collect();
        let mut twins = people[..len].to_vec();
        Crowd::new().step(scene, &mut twins, &wanted, |_| controller);
        crowd.step(scene, &mut people[..len], &wanted, |_| controller);
        assert_eq!(people[..len], twins);
        scene.edit().extend(people.iter().map(|it| (it.id().unwrap(), controller.shape_of(it))));
    }
}

#[test]
fn only_those_that_the_query_finds_are_in_the_way() {
    let mut square = Square::new(stages(&[Body::Capsule])[0], [Vec3::X * -2.0, Vec3::X * 2.0]);
    let Square { scene, controller, people, crowd, .. } = &mut square;
    scene.edit().set_properties(FIRST_ID + 1, Properties::new().with_layers(2));
    let mut end = |query: Query, len: usize| {
        let mut people = people[..len].to_vec();
        crowd.step(&query, &mut people, &[[8.0, 0.0, 0.0], [0.0; 3]][..len], |_| controller);
        people[0].position()[0].round()
    };
    // A character that is not in the batch is an object like any other.
    assert_eq!(
        [end(scene.query(), 2), end(scene.query().layers(1), 2), end(scene.query(), 1)],
        [1.0, 6.0, 1.0]
    );
}

#[test]
fn those_without_ids_move_as_they_would_alone() {
    let mut square = Square::new(stages(&[Body::Capsule])[5], []);
    square.scene.edit().set(1, square.stage.shape(block([1.0, 0.0, -9.0], [2.0, 0.25, 9.0])));
    let Square { scene, controller, crowd, .. } = &mut square;
    let (mut people, rng): (Vec<_>, _) =
        (grid(11, 0.5).map(|it| Character::new(it + Vec3::Y)).collect(), &mut Rng::new(2));
    for _ in 0..20 {
        let (wanted, mut alone): (Vec<_>, _) =
            (people.iter().map(|_| rng.vector() - Vec3::Y * 0.8).collect(), people.clone());
        let step = |(it, &way)| controller.step(scene, it, way, &mut Manifolds::new());
        let strides: Vec<_> = alone.iter_mut().zip(&wanted).map(step).collect();
        assert!(
            crowd.step(scene, &mut people, &wanted, |_| controller) == strides && people == alone
        );
    }
}

#[test]
fn threads_and_a_crowds_past_change_nothing() {
    repeat_on_threads(1.2);
    repeat_on_threads(0.01);
}

fn repeat_on_threads(spacing: f32) {
    let (mut square, rng) =
        (Square::new(stages(&[Body::Capsule])[0], grid(15, spacing)), &mut Rng::new(3));
    let on_threads = |jobs: Jobs| {
        std::thread::scope(|scope| jobs.for_each(|job| drop(scope.spawn(|| job.run()))))
    };
    for _ in 0..12 {
        let wanted: Vec<_> =
            square.people.iter().map(|_| rng.vector().with_y(-0.1) * 0.5).collect();
        let Square { scene, controller, people, crowd, .. } = &mut square;
        let run = |query: Query, crowd: &mut Crowd| {
            let mut people = people.clone();
            (crowd.step(&query, &mut people, &wanted, |_| controller).to_vec(), people)
        };
        let serial = run(scene.query(), crowd);
        assert!(run(scene.query().scheduler(&on_threads), &mut Crowd::new()) == serial);
        #[cfg(feature = "parallel")]
        for threads in [2, 8] {
            assert!(
                crate::common::pool(threads)
                    .install(|| run(scene.query().parallel(), &mut Crowd::new()))
                    == serial
            );
        }
        square.people = serial.1;
        square.publish();
        assert!(spacing < 1.0 || square.overlaps() == 0);
    }
}

#[test]
fn a_warm_crowd_allocates_nothing_and_an_idle_one_gives_memory_back() {
    let Square { scene, controller, people, mut crowd, .. } =
        Square::new(stages(&[Body::Capsule])[0], grid(20, 1.2));
    let rng = &mut Rng::new(4);
    let wanted: Vec<_> = people.iter().map(|_| rng.vector().with_y(-0.1) * 0.2).collect();
    let mut copy = people.clone();
    let mut run = || {
        copy.copy_from_slice(&people);
        (0..8).for_each(|_| _ = crowd.step(&scene, &mut copy, &wanted, |_| &controller));
    };
    (0..2).for_each(|_| run());
    assert_eq!(usage(run).calls, 0);
    (0..300).for_each(|_| _ = crowd.step(&scene, &mut copy[..2], &wanted[..2], |_| &controller));
    let mut fresh = Crowd::new();
    (0..44).for_each(|_| _ = fresh.step(&scene, &mut copy[..2], &wanted[..2], |_| &controller));
    assert!(held_bytes(crowd) <= 2 * held_bytes(fresh));
}

#[test]
#[should_panic(expected = "one displacement for each")]
fn a_short_list_of_displacements_is_refused() {
    let Square { scene, controller, mut people, mut crowd, .. } =
        Square::new(stages(&BODIES)[0], grid(2, 2.0));
    crowd.step(&scene, &mut people, &[[0.0; 3]], |_| &controller);
}

#[test]
fn one_on_anothers_head_is_not_carried() {
    let mut square = Square::new(stages(&[Body::Box])[0], [Vec3::ZERO, Vec3::Y * 2.01]);
    (0..4).for_each(|_| {
        square.step(|place| if place.y < 1.0 { Vec3::X * 0.1 } else { Vec3::Y * -0.1 })
    });
    assert_eq!(
        (square.places()[1].x, square.people[1].ground().map(|it| it.id)),
        (0.0, Some(FIRST_ID))
    );
}
