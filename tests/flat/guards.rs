//! Inputs that need a kernel's guards, and that random worlds do not draw. Scenes run the same
//! kernels, so they are checked too.

use cullet::{
    Aabb, Capsule, Frustum, Obb, Plane, Queries, Ray, Scene, Shape, Sphere, Sweep, Triangle,
};
use glam::Vec3;

use crate::common::{EVERYWHERE, Expected, Order, Probe, Stored, World};
use crate::common::{edge, numbered, placed, store};

fn check_both<T: Stored>(shapes: &[Shape], probes: &[Probe]) {
    let expected = Expected::new(&numbered(shapes), probes);
    expected.check(store::<T>(shapes).query(), Order::ById);
    expected.check(Scene::from_iter(numbered(shapes)).query(), Order::Unspecified);
}

/// Every probe hits `ball`.
fn check_hits(ball: Sphere, probes: &[Probe]) {
    assert!(probes.iter().all(|probe| probe.matches(&ball.into())), "{ball:?} {probes:?}");
    check_both::<Sphere>(&[ball.into()], probes);
}

#[test]
fn a_swept_box_whose_centre_rounds_to_one_side_hits_with_the_other() {
    let x = -1e8f32;
    for side in [x.next_down(), x.next_up()] {
        let sliver = Aabb::from_points([Vec3::X * x, Vec3::X * side]).unwrap();
        let sweep = Sweep::aabb(sliver, Vec3::Y);
        check_hits(Sphere::new([side, 1.0, 0.0], 0.5), &[Probe::Sweep(sweep)]);
    }
}

#[test]
fn a_swept_box_without_ends_does_not_hit_padding() {
    check_hits(Sphere::new(Vec3::ZERO, 1.0), &[Probe::Sweep(Sweep::aabb(EVERYWHERE, Vec3::ONE))]);
}

/// Floats are twice as far apart above 1 as below it, so the bounds have another centre.
#[test]
fn a_batch_of_rays_hits_a_sphere_whose_bounds_are_lopsided() {
    let y = 1f32.next_down();
    let ray = |way| Probe::Ray(Ray::new_2d([0.0, y.next_down()], [way, 0.0]));
    let rays: Vec<_> = [1.0, -1.0].into_iter().cycle().take(32).map(ray).collect();
    check_hits(Sphere::new([0.0, y, 0.0], 7e-8), &rays);
}

#[test]
fn an_inverted_oriented_box_inside_another_pairs_with_nothing() {
    for axis in Vec3::AXES {
        let half = Vec3::ONE - axis * 2.0;
        let boxes = [Aabb::new([-9.0; 3], [9.0; 3]), Aabb::new(-half, half)];
        let pairs = Probe::Pairs(vec![[0, 1], [1, 0]]);
        check_both::<Obb>(&boxes.map(|aabb| Obb::from(aabb).into()), &[pairs]);
    }
}

#[test]
fn a_packet_of_segments_along_a_face_agrees_with_the_reference() {
    let floor = Aabb::new([2.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    for (x, t_max) in [(1.0, 0.5), (1.0, 3.0), (3.0, -0.0)] {
        let segment = Ray::new([x, 0.0, 0.0], [1.0, 0.0, 1.0]).with_t_max(t_max);
        check_both::<Aabb>(&[floor.into()], &vec![Probe::Ray(segment); 16]);
    }
}

/// As with a mesh whose vertices are already in the world, and whose transform is small.
#[test]
fn boxes_far_from_their_own_origin_are_culled_as_the_reference_says() {
    for seed in 0..200 {
        let mut world = World { center: Vec3::splat(1e6), ..World::new(seed) };
        let (plane, local) = (world.planes(1)[0], world.aabb());
        let probe = Probe::Cull(Frustum::from_planes(&[plane]).unwrap().into());
        let shifted = |way: f32| placed(Obb::from(local), Vec3::from(plane.normal) * way);
        let ways = edge(1e3, -1e3, |way| probe.matches(&shifted(way))).unwrap();
        check_both::<Obb>(&ways.map(shifted), &[probe]);
    }
}

/// The convex core doubts a pair in proportion to the larger shape, and a tree must doubt as much.
#[test]
fn a_slanted_query_meets_a_far_larger_object_as_the_reference_says() {
    let rod = Capsule::new([0.0, -5.5e9, 2.2], [-1.9, -0.25, 1.5], 0.02);
    let spike = Triangle::new([-1.0, -2.0, f32::MAX], [0.0, -2.0, -0.5], [-1.0, -1.9, -0.5]);
    let shapes = [Shape::from(rod), spike.into()];
    let probes = shapes.clone().map(Probe::Overlap);
    let scene = Scene::from_iter(numbered(&shapes));
    Expected::new(&numbered(&shapes), &probes).check(scene.query(), Order::Unspecified);
}

/// Three roundings put the centre of its bounds at zero, in front of a plane that it is behind.
#[test]
fn a_box_whose_terms_cancel_is_not_judged_by_the_centre_of_its_bounds() {
    let (step, scale, far) = (f32::EPSILON, 1.0 + 7.0 / 16384.0, 1.0 + 1.0 / 2048.0);
    let point = [-0.49 * step, -0.49 * step, far];
    let transform = [1., 0., 0., 1., 0., 0., scale, 0., 0., -scale * far, 0., 0.];
    let speck = Obb::from_local(Aabb::new(point, point), &transform);
    let frustum = Frustum::from_planes(&[Plane::new(Vec3::X, -0.1 * step)]).unwrap();
    assert!(frustum.keeps(speck.bounds().center()) && !frustum.keeps(speck));
    check_both::<Obb>(&vec![speck.into(); 40], &[Probe::Cull(frustum.into())]);
}
