//! Two dimensions, and one-way platforms.

use cullet::{
    Capsule, Character, Circle, Controller, Hull, Manifolds, Obb, Properties, Rect, Scene,
};
use cullet::{Shape, Triangle};
use glam::Vec2;

use crate::common::Rng;

const ONE_WAY: u64 = 4;

struct Game {
    scene: Scene,
    controller: Controller,
    player: Character,
}

impl Game {
    /// Takes the same step many times, and returns where it ends.
    #[track_caller]
    fn repeat(&mut self, count: usize, wanted: [f32; 2]) -> Vec2 {
        for _ in 0..count {
            self.controller.step(&self.scene, &mut self.player, wanted, &mut Manifolds::new());
            assert_eq!(self.player.position()[2], 0.0, "{:?}", self.controller);
        }
        Vec2::from_slice(&self.player.position())
    }

    fn ground(&self) -> Option<u32> {
        self.player.ground().map(|it| it.id)
    }
}

/// A game for each body, which is 1 wide and stands at the origin.
fn games(solids: &[Shape], one_ways: &[Shape]) -> impl Iterator<Item = Game> + use<> {
    let mut scene: Scene = (0..).zip(solids).collect();
    for (id, shape) in (10..).zip(one_ways) {
        scene.edit().set_with(id, shape, Properties::new().with_layers(ONE_WAY));
    }
    let bodies: [Shape; 4] = [
        Capsule::new_2d([0.0, 0.5], [0.0, 1.5], 0.5).into(),
        Rect::new([-0.5, 0.0], [0.5, 2.0]).into(),
        Circle::new([0.0, 0.5], 0.5).into(),
        (&Hull::new([[-0.3, 0.0], [0.3, 0.0], [0.5, 0.4], [0.5, 2.0], [-0.5, 2.0], [-0.5, 0.4]])
            .unwrap())
            .into(),
    ];
    bodies.into_iter().map(move |body| {
        let controller =
            Controller::new(body).and_then(|it| it.with_step(0.3)).unwrap().with_one_way(ONE_WAY);
        let mut game =
            Game { scene: scene.clone(), controller, player: Character::new([0.0, 0.0]) };
        game.repeat(1, [0.0; 2]);
        game
    })
}

fn ground() -> Shape {
    Rect::new([-50.0, -1.0], [50.0, 0.0]).into()
}

#[track_caller]
fn assert_near(found: Vec2, wanted: [f32; 2]) {
    assert!(found.abs_diff_eq(wanted.into(), 2e-3), "{found} is not {wanted:?}");
}

#[test]
fn it_climbs_the_steps_and_slopes_of_every_flat_shape() {
    let level: [Shape; 6] = [
        ground(),
        Rect::new([1.0, 0.0], [30.0, 0.25]).into(),
        (&Hull::new([[2.5, 0.0], [2.5, 0.5], [30.0, 0.5], [30.0, 0.0]]).unwrap()).into(),
        Triangle::new_2d([4.0, 0.5], [4.0, 0.75], [6.0, 0.75]).into(),
        Capsule::new_2d([5.5, 0.75], [9.0, 3.0], 0.0).into(),
        Obb::new_2d([12.0, 2.5], [3.0, 0.5], 0.0).into(),
    ];
    for mut game in games(&level, &[]) {
        for _ in 0..240 {
            game.repeat(1, [0.05, -0.02]);
            assert!(game.player.is_grounded(), "{:?} {:?}", game.player, game.controller);
        }
        let end = game.repeat(0, [0.0; 2]);
        assert!(end.x > 11.8 && game.ground() == Some(5), "{end} {:?}", game.controller);
    }
}

#[test]
fn a_one_way_platform_stops_it_only_from_above() {
    let shelves: [Shape; 2] = [
        Rect::new([-3.0, 2.5], [3.0, 3.0]).into(),
        Capsule::new_2d([-3.0, 3.0], [3.0, 3.0], 0.0).into(),
    ];
    for mut game in shelves.iter().flat_map(|shelf| games(&[ground()], std::slice::from_ref(shelf)))
    {
        // A jump that leaves its feet more than a step short falls back.
        assert_near(game.repeat(26, [0.0, 0.1]), [0.0, 2.61]);
        assert_near(game.repeat(40, [0.0, -0.1]), [0.0, 0.01]);
        assert_near(game.repeat(1, [0.0, 9.0]), [0.0, 9.01]);
        assert_near(game.repeat(1, [0.0, -90.0]), [0.0, 3.01]);
        assert_near(game.repeat(20, [0.1, -0.1]), [2.0, 3.01]);
        assert_eq!(game.ground(), Some(10));

        game.player.drop_through();
        assert_near(game.repeat(10, [0.0, -0.002]), [2.0, 2.99]);
        assert_near(game.repeat(40, [0.0, -0.1]), [2.0, 0.01]);
        game.player.drop_through();
        assert_near(game.repeat(2, [0.0, -0.1]), [2.0, 0.01]);

        game.player.teleport([-5.0, 2.0]);
        assert_near(game.repeat(100, [0.1, 0.0]), [5.0, 2.0]);
    }
}

#[test]
fn it_drops_to_the_next_of_several_platforms_and_walks_up_a_one_way_ramp() {
    let shelf = |x: f32, y: f32| Shape::from(Rect::new([x - 3.0, y - 0.1], [x, y]));
    for mut game in games(&[ground()], &[shelf(0.0, 4.0), shelf(3.0, 4.0), shelf(1.0, 3.5)]) {
        game.player.teleport([0.0, 5.0]);
        assert_near(game.repeat(20, [0.0, -0.1]), [0.0, 4.01]);
        game.player.drop_through();
        assert_near(game.repeat(20, [0.0, -0.1]), [0.0, 3.51]);
    }
    for mut game in games(&[ground()], &[Capsule::new_2d([2.0, 0.0], [8.0, 3.0], 0.0).into()]) {
        assert!(game.repeat(60, [0.1, -0.05]).y > 2.0 && game.ground() == Some(10));
        game.player.teleport([10.0, 0.01]);
        assert_near(game.repeat(100, [-0.1, -0.05]), [0.0, 0.01]);
    }
}

#[test]
fn it_stays_in_the_plane_and_clear_of_any_clutter() {
    let rng = &mut Rng::new(1);
    for _ in 0..12 {
        let piece = |index: usize| -> Shape {
            let center =
                Vec2::new(rng.range(3.0, 20.0) * rng.pick(&[-1.0, 1.0]), rng.range(-0.5, 1.5));
            let mut near = || center + rng.vector().truncate();
            match index % 5 {
                0 => Circle::new(near(), 0.4).into(),
                1 => Obb::new_2d(near(), [0.7, 0.2], near().x).into(),
                2 => Triangle::new_2d(near(), near(), near()).into(),
                3 => Capsule::new_2d(near(), near(), 0.0).into(),
                _ => (&Hull::new([near(), near(), near(), near(), near()]).unwrap()).into(),
            }
        };
        let level: Vec<_> = (0..20).map(piece).chain([ground()]).collect();
        for mut game in games(&level, &[]) {
            for _ in 0..60 {
                let way = [rng.range(-0.3, 0.3), rng.pick(&[-0.2, -0.2, -0.01, 0.3])];
                for _ in 0..10 {
                    game.repeat(1, way);
                    let body = game.controller.shape_of(&game.player);
                    assert!(!level.iter().any(|it| body.overlaps(it)), "{body:?}");
                }
            }
        }
    }
}

#[test]
fn a_rising_one_way_platform_catches_it_and_it_can_start_right_on_one() {
    let lift = |top: f32| Shape::from(Rect::new([-3.0, top - 0.1], [3.0, top]));
    for (speed, start) in [0.0, 0.02, 0.08, 0.2]
        .into_iter()
        .flat_map(|speed| (0..9).map(move |k| (speed, k as f32 * 0.03)))
    {
        for mut game in games(&[], &[lift(0.0)]) {
            game.player.teleport([0.0, start]);
            for count in 1..=10 {
                game.scene.edit().set(10, lift(speed * count as f32));
                game.repeat(1, [0.0, -0.15]);
            }
            assert_near(game.repeat(0, [0.0; 2]), [0.0, 10.0 * speed + 0.01]);
        }
    }
}
