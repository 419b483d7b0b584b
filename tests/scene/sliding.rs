//! Sliding over the seams between tiles, and into what a hook finds.

use cullet::{Aabb, Hit, Hits, Obb, Obbs, Queries, Ray, Rect, Scene, Shape, Sphere, Sweep};
use glam::{Quat, Vec3, vec3};

use crate::common::{Order, Probe, Rng, check, numbered, stepped};

/// The normal of the first hit, on which a scene and the reference agree.
#[track_caller]
fn first_normal(tiles: &[Shape], sweep: &Sweep) -> Option<Vec3> {
    let scene: Scene = numbered(tiles).into_iter().collect();
    let hit = scene.cast(sweep);
    assert_eq!(hit, cullet::reference::cast(numbered(tiles), sweep));
    hit.map(|hit| sweep.normal(&tiles[hit.id as usize]).unwrap().into())
}

#[test]
fn a_box_on_a_seam_meets_the_floor_or_the_wall_that_the_tiles_make() {
    for (flip, way) in [false, true].into_iter().flat_map(|flip| [(flip, -0.25), (flip, 0.25)]) {
        let point = |x: f32, y: f32| if flip { [y, x] } else { [x, y] };
        let tile = |x: u32| Rect::new(point(x as f32, -1.0), point(x as f32 + 1.0, 0.0)).into();
        let mut tiles: Vec<Shape> = (0..9).map(tile).collect();
        let ([x, y], [dx, dy]) = (point(0.0, 1.0), point(way, -0.5));
        let step =
            Sweep::aabb(Rect::new(point(1.0, 0.0), point(2.0, 2.0)), [dx, dy, 0.0]).sliding();
        for _ in 0..2 {
            assert_eq!(first_normal(&tiles, &step), Some(vec3(x, y, 0.0)), "{step:?}");
            tiles.reverse();
        }
    }
}

#[test]
fn the_corner_of_a_lone_tile_stops_a_box_that_heads_into_it() {
    let scene: Scene = [(4, Rect::new([0.0, -1.0], [1.0, 0.0]))].into_iter().collect();
    let cast =
        |x, y| scene.cast(&Sweep::aabb(Rect::new([1.0, 0.0], [2.0; 2]), [x, y, 0.0]).sliding());
    assert_eq!([cast(-0.25, -0.5), cast(-0.5, -0.25)], [Some(Hit { id: 4, t: 0.0 }); 2]);
    assert_eq!([cast(0.0, -0.5), cast(-0.5, 0.0), cast(0.25, -0.5)], [None; 3]);
}

#[test]
fn of_two_faces_the_lower_id_wins_and_an_earlier_edge_beats_a_later_face() {
    let tile = |x: f32, top: f32| Shape::from(Aabb::new([x, -1.0, -9.0], [x + 1.0, top, 9.0]));
    let first = |tiles: [Shape; 2], x: f32| {
        let step = Sweep::aabb(Aabb::new([x, 0.0, 0.0], [x + 1.0, 2.0, 1.0]), [-0.25, -0.5, 0.0]);
        numbered(&tiles).into_iter().collect::<Scene>().cast(&step.sliding()).unwrap().id
    };
    assert_eq!(first([tile(1.0, 0.0), tile(0.0, 0.0)], 0.5), 0);
    assert_eq!(first([tile(0.0, 0.0), tile(1.0, 0.0)], 0.5), 0);
    assert_eq!(first([tile(1.0, -0.001), tile(0.0, 0.0)], 1.0), 1);
}

/// Tiles in any order make a surface that faces any way, at any scale. The mover is on a seam or on
/// a crossing of seams, give or take a float, and presses on the surface at any angle.
#[test]
fn no_seam_is_a_wall_in_any_direction_at_any_size() {
    let mut rng = Rng::new(1);
    for round in 0..6000 {
        let scale = rng.pick(&[1e-4, 1.0, 1.0, 1e5]);
        let (is_oriented, is_ball) = (rng.one_in(2), rng.one_in(3));
        let quarter = |rng: &mut Rng| rng.pick(&[-1.0, 0.0, 1.0]);
        let turn = match is_oriented && rng.one_in(2) {
            true => rng.rotation(),
            false => rng.pick(&[
                Quat::IDENTITY,
                Quat::from_rotation_x(std::f32::consts::FRAC_PI_2),
                Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2),
                Quat::from_rotation_x(std::f32::consts::PI),
            ]),
        };
        let exact = |v: Vec3| if is_oriented { v } else { v.round() };
        let [east, up, north] = Vec3::AXES.map(|axis| exact(turn * axis));
        let origin = rng.vector() * scale * rng.pick(&[0.0, 10.0, 1e3]);
        let place = |x: f32, y: f32, z: f32| origin + (east * x + up * y + north * z) * scale;
        let tile = |index: usize| -> Shape {
            let (x, z) = ((index % 4) as f32 - 2.0, (index / 4) as f32 - 2.0);
            match is_oriented {
                true => Obb::new(place(x + 0.5, -0.5, z + 0.5), [0.5 * scale; 3], turn).into(),
                false => Aabb::from_points([place(x, -1.0, z), place(x + 1.0, 0.0, z + 1.0)])
                    .unwrap()
                    .into(),
            }
        };
        let mut tiles: Vec<_> = (0..16).map(tile).collect();
        (1..16).for_each(|index| tiles.swap(index, rng.below(index + 1)));

        let slant = rng.pick(&[0.01, 0.5, 3.0]);
        let aside = east * quarter(&mut rng) * slant + north * rng.range(-1.0, 1.0) * slant;
        let delta = (aside - up) * scale * 0.1;
        let foot = place(0.0, 0.0, rng.pick(&[0.0, 0.4])) - delta * rng.pick(&[0.0, 0.0, 0.5]);
        let foot = Vec3::from(foot.to_array().map(|v| stepped(v, rng.pick(&[0, 0, -1, 1]))));
        let size = scale * rng.range(0.1, 0.6);
        let sweep = match is_ball {
            true => Sweep::sphere(Sphere::new(foot + up * size, size), delta),
            false => {
                // Its lowest corner is the foot, and it lies on either side of the seam.
                let side = up.map(|v| if v.abs() < 1e-6 { 0.0 } else { v });
                let side = Vec3::select(side.cmpeq(Vec3::ZERO), rng.vector(), side).signum();
                Sweep::aabb(Aabb::from_points([foot, foot + side * size]).unwrap(), delta)
            }
        };
        let sweep = sweep.sliding();
        let normal = first_normal(&tiles, &sweep);
        // Between oriented tiles there are cracks of a float, in which a ball sits.
        let allowed = if is_ball { 3e-3 } else { 1e-5 };
        let is_surface = normal.is_some_and(|normal| normal.abs_diff_eq(up, allowed));
        assert!(is_surface, "round {round}: {normal:?} and not {up} for {sweep:?}");

        if round % 100 == 0 {
            let (objects, probes) = (numbered(&tiles), [Probe::Sweep(sweep)]);
            let scene: Scene = objects.iter().cloned().collect();
            check(scene.query(), &objects, &probes, Order::Unspecified);
        }
    }
}

/// So many tiles that threads share the search, with the face and the edge in different parts.
#[test]
fn a_face_beats_an_edge_in_a_flat_store_on_any_thread() {
    let tile = |x: f32| Obb::new([x + 0.5, -0.5, 0.0], [0.5; 3], Quat::IDENTITY);
    let far = (1..80_000).map(|index| tile(index as f32 + 9.0));
    let tiles: Obbs = [tile(0.0)].into_iter().chain(far).chain([tile(1.0)]).collect();
    let step = Sweep::aabb(Aabb::new([1.0, 0.0, 0.0], [2.0; 3]), [-0.25, -0.5, 0.0]).sliding();
    assert_eq!(tiles.cast(&step), Some(Hit { id: 80_000, t: 0.0 }));
    #[cfg(feature = "parallel")]
    assert_eq!(
        crate::common::pool(2).install(|| tiles.query().parallel().cast(&step)),
        tiles.cast(&step)
    );
}

#[test]
fn a_sliding_sweep_offers_its_hook_whatever_that_would_hit() {
    let (mut rng, mut hits, mut stopped) = (Rng::new(2), Hits::new(), 0);
    let rocks: Vec<_> = (0..60).map(|_| Sphere::new(rng.vector() * 20.0, 5.0)).collect();
    let scene: Scene = (0..).zip(rocks.iter().map(Sphere::bounds)).collect();
    for _ in 0..2000 {
        let (start, delta) = (rng.vector() * 20.0, rng.vector() * 6.0);
        let walk = match rng.one_in(2) {
            true => Sweep::sphere(Sphere::new(start, 0.5), delta).sliding(),
            false => Sweep::aabb(Aabb::from_center_half_size(start, [0.5; 3]), delta).sliding(),
        };
        let hook = |id: u32, _: &Ray| walk.hit(rocks[id as usize]);
        let (query, rocks) = (scene.query().refine(&hook).sorted(), (0..).zip(rocks.clone()));
        let mut expected = cullet::reference::cast_all(rocks, &walk);
        expected.sort_by(|a, b| a.t.total_cmp(&b.t));
        query.cast_all(&walk, &mut hits);
        assert_eq!(*hits, expected);
        assert_eq!(
            (query.cast(&walk), query.cast_any(&walk)),
            (hits.first().copied(), !hits.is_empty())
        );
        stopped += hits.len();
    }
    assert!(stopped > 500);
}
