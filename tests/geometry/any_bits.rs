//! Arbitrary bit patterns into every scalar function: no panic, no hang and no NaN shape.

use bytemuck::{Pod, cast};
use cullet::{Aabb, Circle, Containment, DepthRange, Frustum, Line, Obb, Plane, Ray, Rect};
use cullet::{Shape, Sphere, Sweep};

use crate::common::{Form, Narrow, Rng, World};

/// Asserts that there is no NaN in any of `values`, which may be an `Option` or a `Result`.
#[track_caller]
fn no_nan<T: Pod + std::fmt::Debug>(values: impl IntoIterator<Item = T>) {
    for value in values {
        let floats: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&value));
        assert!(!floats.iter().any(|v| v.is_nan()), "{value:?}");
    }
}

/// Ordinary numbers, of which some or all are replaced.
fn floats<const N: usize>(rng: &mut Rng) -> [f32; N] {
    let odds = rng.pick(&[1, 3, 12]);
    std::array::from_fn(|_| if rng.one_in(odds) { rng.any_float() } else { rng.range(-1.0, 3.0) })
}

#[test]
fn constructors_give_a_valid_shape_or_none() {
    let rng = &mut Rng::new(1);
    for _ in 0..100_000 {
        let ([a, b, c], [p, q]) =
            ([(); 3].map(|()| floats::<3>(rng)), [(); 2].map(|()| floats::<2>(rng)));
        let ([r], rotation) = (floats(rng), floats::<4>(rng));
        let (affine, affine_2d) = (floats(rng), floats(rng));
        let (sphere, circle, aabb, rect) =
            (Sphere::new(a, r), Circle::new(p, r), Aabb::new(a, b), Rect::new(p, q));

        let checked = [
            Sphere::try_new(a, r).ok().map(Shape::from),
            Sphere::from_points([a, b, c]).map(Shape::from),
            sphere.transformed(&affine).map(Shape::from),
            Circle::from_points([p, q]).map(Shape::from),
            circle.transformed(&affine_2d).map(Shape::from),
            Aabb::try_new(a, b).ok().map(Shape::from),
            Aabb::from_points([a, b, c]).map(Shape::from),
            Rect::from_points([p, q]).map(Shape::from),
            Obb::try_new(a, b, rotation).ok().map(Shape::from),
        ];
        assert!(checked.iter().flatten().all(Shape::is_valid), "{checked:?}");
        assert_eq!(Circle::try_new(p, r).ok(), circle.is_valid().then_some(circle));
        assert_eq!(Rect::try_new(p, q).ok(), rect.is_valid().then_some(rect));

        let obbs = [Obb::new(a, b, rotation), Obb::new_2d(p, q, r)];
        no_nan(obbs);
        let boxes = [Aabb::from_center_half_size(a, b), aabb.transformed(&affine), sphere.bounds()];
        for aabb in boxes.into_iter().chain([aabb.grown_to(c), obbs[0].bounds()]) {
            assert!(aabb.is_valid() || aabb == Aabb::EMPTY, "{aabb:?}");
        }
        no_nan([Rect::from_center_half_size(p, q), rect.transformed(&affine_2d), circle.bounds()]);
        no_nan([rect.grown_to(q)]);
        no_nan(aabb.closest_point(c));
        no_nan(rect.closest_point(q));
        no_nan(aabb.is_valid().then(|| [aabb.center(), aabb.size()]));
        assert_eq!(rect.contains(q), rect.closest_point(q) == Some(q));
        assert_eq!(circle.contains(p), Sphere::from(circle).is_valid());
    }
}

#[test]
fn lines_and_planes_are_finite_or_refused() {
    let rng = &mut Rng::new(2);
    for _ in 0..100_000 {
        let ([a, b, c], [p, q]) =
            ([(); 3].map(|()| floats::<3>(rng)), [(); 2].map(|()| floats::<2>(rng)));
        let (plane, line): (Plane, Line) = (cast(floats::<4>(rng)), cast(floats::<3>(rng)));
        let lines = [
            Line::try_new(p, q[0]).ok(),
            Line::from_points(p, q).ok(),
            Line::from_point_direction(p, q).ok(),
            Line::from_slope_intercept(p[0], p[1]).ok(),
            line.normalized(),
        ];
        let planes = [
            Plane::try_new(a, p[0]).ok(),
            Plane::from_point_normal(a, b).ok(),
            Plane::from_points(a, b, c).ok(),
            Plane::from_polygon([a, b, c, floats(rng)]).ok(),
            plane.normalized(),
        ];
        for plane in planes.into_iter().chain(lines.map(|line| line.map(Plane::from))).flatten() {
            assert_eq!(Plane::try_new(plane.normal, plane.distance), Ok(plane));
        }
        no_nan(line.point_direction().map(|(point, direction)| [point, direction]));
        no_nan(line.slope_intercept().map(<[f32; 2]>::from));
        no_nan(line.side(p).map(|_| line.signed_distance(p)));
        no_nan(plane.side(a).map(|_| plane.signed_distance(a)));

        let ray: Ray = cast(floats::<7>(rng));
        assert!(plane.hit(&ray).is_none_or(|t| is_time(t, &ray)), "{plane:?} {ray:?}");
        assert!(ray.normalized().is_none_or(|unit| unit.is_valid()), "{ray:?}");
        no_nan(ray.end());
        no_nan(ray.distance(a));
    }
}

fn is_time(t: f32, path: &Ray) -> bool {
    path.is_valid() && t.is_finite() && t.is_sign_positive() && t <= path.t_max
}

fn is_unit(normal: [f32; 3]) -> bool {
    glam::Vec3::from(normal).is_normalized()
}

#[test]
fn tests_between_shapes_keep_their_promises() {
    for seed in 0..150_000 {
        let mut world = World { scale: 2.0, ..World::new(seed) };
        let [a, b] = &[(); 2].map(|()| {
            let form = world.rng.pick(&Form::ALL);
            if world.rng.one_in(4) { world.shape(form) } else { world.nasty(form) }
        });
        let rng = &mut world.rng;
        assert_eq!(a.overlaps(b), b.overlaps(a), "{a:?} {b:?}");
        assert_eq!(a.overlaps(a), a.is_valid(), "{a:?}");
        // What a tree tests before it looks at `b`.
        let coarse = if let Shape::Sphere(_) = a { a.clone() } else { a.bounds().into() };
        assert!(!a.overlaps(b) || coarse.overlaps(b.bounds()), "{a:?} {b:?}");

        let point = floats(rng);
        if let Some(distance) = a.distance(point) {
            assert!(
                distance.is_sign_positive() && a.overlaps(Sphere::new(point, distance)),
                "{a:?} {point:?}"
            );
            assert!(Shape::from(a.bounds()).distance(point) <= Some(distance), "{a:?} {point:?}");
        }

        let ray: Ray = cast(floats::<7>(rng));
        let (hit, span) = (ray.hit(a), ray.entry_exit(a));
        assert!(span.map_or(hit.is_none(), |[entry, exit]| entry <= exit), "{ray:?} {a:?}");
        let sweep = Sweep::new(b, ray.direction).with_t_max(ray.t_max);
        assert!(sweep.sliding().hit(a).is_none_or(|t| Some(t) == sweep.hit(a)));
        let casts = [
            (ray, hit, ray.normal(a), ray.hit(a.bounds())),
            (sweep.path(), sweep.hit(a), sweep.normal(a), Some(0.0)),
        ];
        for (path, hit, normal, bounds) in casts {
            let sound =
                |t| is_time(t, &path) && a.is_valid() && bounds.is_some_and(|entry| entry <= t);
            assert!(hit.is_none_or(sound), "{ray:?} {a:?} {b:?}");
            assert_eq!(normal.map(is_unit), hit.map(|_| true), "{ray:?} {a:?} {b:?}");
        }
    }
}

#[test]
fn the_narrow_phase_keeps_its_promises() {
    for seed in 0..20_000 {
        let mut world = World { scale: 2.0, ..World::new(seed) };
        let [a, b] = &[(); 2].map(|()| {
            let form = world.rng.pick(&Form::ALL);
            if world.rng.one_in(3) { world.shape(form) } else { world.nasty(form) }
        });
        let margin = if world.rng.one_in(4) { world.rng.any_float() } else { world.margin() };
        let [own, other] = [(); 2].map(|()| world.velocity());
        let (contact, closest) = (a.contact(b, margin), a.closest(b));
        let impacts = vec![a.impact(own, b, other), Sweep::new(a, own.linear).impact(b)];
        let narrow = Narrow { manifolds: Vec::from_iter(contact), closest: vec![closest], impacts };
        let about = || format!("{a:?} {b:?} within {margin:?} at {own:?} {other:?}: {narrow:?}");
        assert!(narrow.is_sound(), "{}", about());
        assert_eq!(contact.is_some(), a.is_within(b, margin), "{}", about());
        assert_eq!(closest.is_some(), a.is_valid() && b.is_valid(), "{}", about());
        assert_eq!(closest.map(|it| it.distance), b.distance(a), "{}", about());
    }
}

#[test]
fn matrices_give_a_sound_frustum_and_ray_or_an_error() {
    use DepthRange::{NegOneToOne, OneToNegOne, OneToZero, ZeroToOne};
    for seed in 0..50_000 {
        let mut world = World::varied(seed);
        let (matrix, form) = (world.view_projection(), world.rng.pick(&Form::ALL));
        let (shape, rng) = (&world.nasty(form), &mut world.rng);
        let (matrix, plane) = (rng.spoil(matrix), cast(floats::<4>(rng)));
        let depth = rng.pick(&[ZeroToOne, NegOneToOne, OneToZero, OneToNegOne]);
        let ray = Ray::from_screen(floats(rng), floats(rng), &matrix, depth);
        assert!(ray.iter().all(|ray| ray.is_valid() && is_unit(ray.direction)), "{matrix:?}");

        let Ok(frustum) = Frustum::from_view_projection(&matrix, depth) else { continue };
        let changed =
            [frustum.with_near(plane), frustum.with_far(plane), Frustum::from_planes(&[plane])];
        for frustum in changed.into_iter().flatten().chain([frustum]) {
            no_nan(frustum.planes());
            assert!(frustum.planes().all(|plane| is_unit(plane.normal)), "{matrix:?}");
            assert_eq!(frustum.keeps(shape), frustum.classify(shape) != Containment::Outside);
            assert!(shape.is_valid() || !frustum.keeps(shape));
        }
    }
}
