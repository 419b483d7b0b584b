//! Answers that a tree can get wrong although every test of one shape is right.

use cullet::{Aabb, DepthRange, Frustum, Hit, Hits, Ids, Plane, Queries, Ray, Scene, Shape};
use cullet::{Sphere, Sweep};
use glam::Vec3;
use glam::camera::rh::proj::directx::perspective;

use crate::common::{Form, Probe, World, edge, numbered, placed, position};
use crate::cube;
use crate::model::check_scene;

/// `shapes` under their indices, and a thousand others that lie above them, out of the way.
fn among_others(shapes: &[Shape]) -> Scene {
    let mut world = World { center: Vec3::Y * 300.0, ..World::new(1) };
    let others = (0..1000).map(|_| cube(world.point(), 2.0));
    (0..).zip(shapes.iter().cloned().chain(others)).collect()
}

fn first(scene: &Scene, ray: Ray) -> Option<(u32, f32)> {
    let mut hits = Vec::new();
    scene.cast_each(&[ray; 17], &mut hits);
    assert_eq!(hits, [scene.cast(&ray); 17]);
    hits[0].map(|Hit { id, t }| (id, t))
}

#[test]
fn the_first_shape_wins_and_not_the_first_box() {
    let ray = Ray::new([-20.0, 0.0, 0.0], Vec3::X);
    let small = Sphere::new([-8.0, 0.0, 0.0], 0.5);
    for offset in [8.0, 9.0] {
        // The ray enters the large sphere's box first, and then meets it late or misses it.
        let large = Sphere::new([0.0, offset, offset - 3.0], 10.0).into();
        let scene = among_others(&[large, small.into()]);
        assert_eq!(first(&scene, ray), Some((1, 11.5)));
        assert_eq!(first(&scene, Ray { origin: [-9.0, 0.0, 0.0], ..ray }), Some((1, 0.5)));
    }
}

#[test]
fn a_tie_between_leaves_goes_to_the_lowest_id() {
    let mut rng = World::new(2).rng;
    let mut wall = |_| Aabb::new(-rng.vector().abs().with_x(0.0) * 50.0, rng.vector().abs() * 50.0);
    let mut scene = among_others(&(0..300).map(|index| wall(index).into()).collect::<Vec<_>>());
    for id in 0..300 {
        assert_eq!(first(&scene, Ray::new([-5.0, 0.0, 0.0], Vec3::X)), Some((id, 5.0)));
        assert_eq!(first(&scene, Ray::new([0.0; 3], Vec3::NEG_ONE)), Some((id, 0.0)));
        scene.edit().remove(id);
    }
}

#[test]
fn the_tree_drops_no_grazing_ray_from_far_away() {
    for (seed, center) in (0..).zip([Vec3::ZERO, Vec3::splat(1e5)]) {
        let mut world = World { center, scale: 10.0, ..World::new(seed) };
        let spread = |index: usize| {
            let shape = world.shape(Form::ALL[index % 7]);
            placed(shape, center + world.rng.vector() * 300.0)
        };
        let objects = numbered(&(0..1000).map(spread).collect::<Vec<_>>());
        let mut probes = Vec::new();
        for (_, shape) in &objects[..300] {
            // It passes a face of the bounds, which is where a sphere touches them.
            let (axis, at) = (world.rng.below(3), position(shape));
            let mut way = world.rng.vector();
            way[axis] *= world.rng.pick(&[0.0, 1e-4, 1.0]);
            let ray = |height: f32| {
                let mut origin = at - way * 1e4;
                origin[axis] += height;
                Ray::new(origin, way)
            };
            let heights = edge(0.0, 100.0, |height| ray(height).hit(shape).is_some());
            probes.extend(heights.into_iter().flatten().map(|height| Probe::Ray(ray(height))));
        }
        assert!(probes.len() > 300);
        check_scene(&objects.iter().cloned().collect(), &objects, &probes);
    }
}

#[test]
fn neighbours_on_a_grid_with_ties_and_duplicates_are_exact() {
    const LEN: usize = 500;
    let cell = |index: usize| [index % 6, index / 6 % 6, index / 36 % 6].map(|k| k as f32);
    let shape = |index: usize| match index % 5 {
        0 => Sphere::new(cell(index), 1.5).into(),
        1 => cube(cell(index), 1.0),
        _ => cell(index).into(),
    };
    let objects = numbered(&(0..LEN).map(shape).collect::<Vec<_>>());
    let mut grown = Scene::new();
    objects.iter().for_each(|(id, shape)| grown.edit().set(*id, shape));
    let (mut hits, mut ids) = (Hits::new(), Ids::new());
    for scene in [objects.iter().cloned().collect(), grown] {
        for point in [[2.0; 3], [2.5; 3], [-7.0, 2.5, 0.1]] {
            for count in [0, 1, 16, 33, LEN, LEN + 1, usize::MAX] {
                let within = f32::INFINITY;
                check_scene(
                    &scene,
                    &objects,
                    &[Probe::Nearest { from: point.into(), count, within }],
                );
                scene.nearest(point, count, within, &mut hits);
                assert_eq!(hits.len(), count.min(LEN));
                for hit in hits.first().into_iter().chain(hits.last()) {
                    scene.overlap(Sphere::new(point, hit.t), &mut ids);
                    assert!(ids.contains(&hit.id));
                }
            }
        }
    }
}

#[test]
fn a_sweep_from_contact_hits_at_once_unless_it_slides() {
    let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let scene = among_others(&[floor.into()]);
    for height in [1.0, 0.5] {
        let center = Vec3::Y * height;
        for delta in [Vec3::Y, Vec3::X, Vec3::NEG_Y, Vec3::ZERO] {
            let ball = Sweep::sphere(Sphere::new(center, 1.0), delta);
            for sweep in [ball, Sweep::aabb(Aabb::from_center_half_size(center, [1.0; 3]), delta)] {
                assert_eq!(scene.cast(&sweep), Some(Hit { id: 0, t: 0.0 }));
                assert_eq!(scene.cast_any(&sweep.sliding()), delta == Vec3::NEG_Y, "{sweep:?}");
            }
        }
    }
}

#[test]
fn a_sweep_has_round_corners_and_passes_no_wall() {
    let time = |shape, sweep: Sweep| among_others(&[shape]).cast(&sweep).map(|hit| hit.t);
    let ball = |y, z| Sweep::sphere(Sphere::new([-5.0, y, z], 1.0), Vec3::X).with_t_max(99.0);
    assert_eq!(time(cube([0.0; 3], 1.0), ball(1.8, 1.8)), None);
    assert!((time(cube([0.0; 3], 1.0), ball(1.6, 0.0)).unwrap() - 3.2).abs() < 1e-5);

    let block = |x| Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]);
    let sweep = Sweep::aabb(block(10.0), Vec3::X).with_t_max(99.0);
    assert_eq!(time(block(20.0).into(), sweep), Some(9.0));
    let wall = Aabb::new([3.0, -9.0, -9.0], [3.0, 9.0, 9.0]);
    assert_eq!(
        time(wall.into(), Sweep::aabb(block(0.0), Vec3::X * 1_048_576.0)),
        Some(2.0 / 1_048_576.0)
    );
}

#[test]
fn a_distant_object_is_kept_under_an_explicit_far_plane() {
    let matrix = perspective(0.5, 1.0, 0.05, 1e6);
    let far = Plane::from_point_normal(Vec3::NEG_Z * 1e6, Vec3::Z).unwrap();
    let frustum = Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne).unwrap();
    let frustum = frustum.with_far(far).unwrap();
    let off_the_corner = Aabb::new([2.7e5, -1e7, -1e7], [1e7, 1e7, -9e5]);
    let [near, far] = [6e5, 1.1e6].map(|depth| cube(Vec3::NEG_Z * depth, 10.0));
    let mut ids = Ids::new();
    among_others(&[near, far, off_the_corner.into()]).cull(&frustum, &mut ids);
    assert!(ids.contains(&0) && !ids.contains(&1));
    assert_eq!(ids.contains(&2), frustum.keeps(off_the_corner));
}
