//! A mesh agrees with the same triangles as convex shapes, which go through other code.

use cullet::{
    Containment, Manifolds, Queries, Ray, Shape, Sphere, SurfaceHit, Sweep, Triangle, Velocity,
};
use glam::{Affine3A, DVec3, Quat, Vec3};

use crate::cases::{Case, KINDS, kind, lopsided, placement};
use crate::common::Narrow;
use crate::faults::Faults;
use crate::{INFINITY, U, is_near, scene_of};

fn cases(count: usize) -> impl Iterator<Item = Case> {
    Case::alone(count).chain(Case::placed(count + 1))
}

fn wide(v: [f32; 3]) -> DVec3 {
    Vec3::from(v).as_dvec3()
}

fn distance(a: impl Into<Shape>, b: impl Into<Shape>) -> f32 {
    a.into().distance(b).unwrap()
}

/// When a `shape` on its `path` has surely met a triangle: it does so from all corners of a box
/// around its start, which is larger than the `tolerance`.
fn surely_met(shape: &Shape, path: &Ray, triangle: Triangle, tolerance: f32) -> Option<f32> {
    (0..8).try_fold(0.0, |latest: f32, bits| {
        let offset = [0, 1, 2].map(|k| if bits >> k & 1 == 0 { -2.0 } else { 2.0 } * tolerance);
        let sweep = Sweep::new(shape.translated(offset), path.direction).with_t_max(path.t_max);
        Some(latest.max(sweep.hit(triangle)?))
    })
}

/// The weights give the point, and the side is that of the normal.
fn check_place(
    faults: &mut Faults,
    case: &Case,
    hit: &SurfaceHit,
    tolerance: f32,
    about: &dyn std::fmt::Debug,
) {
    let (on, normal) = (hit.triangle.unwrap(), wide(hit.normal));
    let ([a, b, c], weights) = (case.corners[on.index as usize], wide(on.weights));
    let is_sound = weights.min_element() >= 0.0 && (weights.element_sum() - 1.0).abs() < 1e-6;
    expect!(faults, is_sound && normal.is_normalized(), "bad weights or normal", case, about, hit);
    let off = (a + (b - a) * weights.y + (c - a) * weights.z).distance(wide(hit.point));
    expect!(
        faults,
        off <= tolerance.into(),
        "the weights miss the point",
        case,
        about,
        hit,
        [a, b, c],
        off,
        tolerance
    );
    let matrix = case.transform.as_daffine3().matrix3;
    let front = (b - a).cross(c - a) * matrix.determinant().signum();
    let size = (b - a).length_squared() + (c - a).length_squared();
    if matrix.determinant() != 0.0 && front.dot(normal).abs() > 1e-4 * size {
        expect!(
            faults,
            on.is_front == (front.dot(normal) > 0.0),
            "the wrong side",
            case,
            about,
            hit
        );
    }
}

/// A hit is on its triangle, and no triangle is surely met sooner.
fn check_cast(faults: &mut Faults, case: &Case, shape: &Shape, path: Ray, hit: Option<SurfaceHit>) {
    let (velocity, name) = (wide(path.direction), kind(shape));
    let way = |t: f32| (velocity.length() * f64::from(t)) as f32;
    let (t, sweep) =
        (hit.map_or(INFINITY, |it| it.t), Sweep::new(shape, path.direction).with_t_max(path.t_max));
    for (index, triangle) in case.indices().map(|index| (index, case.triangle(index))) {
        if let Some(own) = sweep.hit(triangle).filter(|&own| own < t) {
            let sure = surely_met(shape, &path, triangle, case.tolerance(index, shape, way(own)));
            expect!(
                faults,
                sure.is_none_or(|sure| t <= sure * (1.0 + 8.0 * U)),
                "a {name} is late",
                case,
                shape,
                path,
                triangle,
                own,
                hit
            );
        }
    }
    let Some(hit) = hit else { return };
    let index = hit.triangle.unwrap().index;
    let (moved, triangle) =
        (shape.translated((velocity * f64::from(t)).as_vec3()), case.triangle(index));
    let tolerance = case.tolerance(index, shape, way(t));
    let gap = distance(&moved, triangle);
    expect!(
        faults,
        t <= path.t_max && gap <= tolerance,
        "a {name} is early",
        case,
        shape,
        path,
        triangle,
        hit,
        gap,
        tolerance
    );
    check_place(faults, case, &hit, tolerance, &(shape, path));
    if t > 0.0 {
        let off = distance(&moved, hit.point);
        expect!(
            faults,
            off <= 2.0 * tolerance,
            "the point is off the {name}",
            case,
            shape,
            path,
            triangle,
            hit,
            off,
            tolerance
        );
        let slope = wide(hit.normal).dot(velocity.normalize());
        expect!(
            faults,
            slope <= 1e-3,
            "the normal faces away from a {name}",
            case,
            shape,
            path,
            triangle,
            hit,
            slope
        );
    }
}

#[test]
fn rays_hit_where_triangles_do_with_their_normals() {
    let faults = &mut Faults::default();
    for mut case in cases(40) {
        let scene = scene_of(case.placed.clone());
        let is_alone = case.transform == Affine3A::IDENTITY;
        for _ in 0..60 {
            let ray = case.ray();
            let hit =
                if is_alone { case.mesh.cast_surface(&ray) } else { scene.cast_surface(&ray) };
            check_cast(faults, &case, &ray.origin.into(), ray, hit);
            let Some(hit) = hit else { continue };
            let [a, b, c] = case.corners[hit.triangle.unwrap().index as usize];
            let area = (b - a).cross(c - a);
            if area.length() > 1e-6 * ((b - a).length_squared() + (c - a).length_squared()) {
                let slant = area.normalize().cross(wide(hit.normal)).length();
                expect!(faults, slant < 1e-4, "the normal is not the triangle's", case, ray, hit);
            }
        }
    }
}

#[test]
fn sweeps_hit_where_triangles_do() {
    let faults = &mut Faults::default();
    for mut case in cases(42) {
        let scene = scene_of(case.placed.clone());
        for _ in 0..30 {
            let (sweep, shape) = case.sweep();
            check_cast(faults, &case, &shape, sweep.path(), scene.cast_surface(&sweep));
        }
    }
}

#[test]
fn distances_and_closest_points_are_those_of_triangles() {
    let faults = &mut Faults::default();
    for mut case in cases(30) {
        let (scene, whole) = (scene_of(case.placed.clone()), Shape::from(case.placed.clone()));
        for _ in 0..16 {
            let shape = &case.shape();
            let (hit, name) = (scene.nearest_surface(shape, INFINITY).unwrap(), kind(shape));
            for (index, triangle) in case.indices().map(|index| (index, case.triangle(index))) {
                let (own, tolerance) =
                    (distance(shape, triangle), case.tolerance(index, shape, hit.t));
                expect!(
                    faults,
                    hit.t <= own + tolerance,
                    "a {name} is too far",
                    case,
                    shape,
                    triangle,
                    own,
                    hit
                );
            }
            let index = hit.triangle.unwrap().index;
            let (triangle, tolerance) = (case.triangle(index), case.tolerance(index, shape, hit.t));
            let own = distance(shape, triangle);
            expect!(
                faults,
                own <= hit.t + tolerance,
                "a {name} is too near",
                case,
                shape,
                triangle,
                own,
                hit
            );
            check_place(faults, &case, &hit, tolerance, shape);

            let (closest, back) = (shape.closest(&whole).unwrap(), whole.closest(shape).unwrap());
            let [mine, theirs] = closest.points;
            let is_same =
                (closest.distance, theirs, back.points) == (hit.t, hit.point, [theirs, mine]);
            expect!(faults, is_same, "closest differs", case, shape, hit, closest, back);
            let offs =
                [distance(shape, mine), (wide(mine).distance(wide(theirs)) as f32 - hit.t).abs()];
            expect!(
                faults,
                offs[0].max(offs[1]) <= 2.0 * tolerance,
                "a {name}'s closest point is off",
                case,
                shape,
                triangle,
                closest,
                offs,
                tolerance
            );
            if hit.t > 1e3 * tolerance {
                let towards = (wide(mine) - wide(theirs)).normalize().as_vec3();
                expect!(
                    faults,
                    is_near(towards, hit.normal, 1e-2),
                    "the normal misses a {name}",
                    case,
                    shape,
                    hit,
                    closest
                );
            }
            let touches = shape.overlaps(&whole);
            expect!(
                faults,
                if touches { hit.t <= tolerance } else { hit.t > 0.0 },
                "a {name}'s overlap and distance disagree",
                case,
                shape,
                triangle,
                hit,
                touches
            );
        }
    }
}

#[test]
fn there_is_a_manifold_exactly_when_a_shape_is_within_the_margin() {
    let (faults, mut found) = (&mut Faults::default(), Manifolds::new());
    for mut case in cases(44) {
        let (scene, whole) = (scene_of(case.placed.clone()), Shape::from(case.placed.clone()));
        for _ in 0..24 {
            let shape = &case.shape();
            let (gap, name, usual) = (distance(shape, &whole), kind(shape), case.world.margin());
            let margin = case.world.rng.pick(&[usual, usual, gap, gap * 1.5]);
            scene.contacts(shape, margin, &mut found);
            let is_within = shape.is_within(&whole, margin);
            expect!(
                faults,
                found.is_empty() != is_within,
                "a {name}'s manifolds disagree with is_within",
                case,
                shape,
                margin,
                gap,
                found
            );
            let single = shape.contact(&whole, margin).map(|it| (it.normal, it.points().to_vec()));
            let first = found.first().map(|it| (it.normal, it.points().to_vec()));
            expect!(
                faults,
                single == first,
                "contact is not the first manifold",
                case,
                shape,
                margin,
                single,
                found
            );
            let narrow = Narrow { manifolds: found.to_vec(), ..Narrow::default() };
            let is_sound = narrow.is_sound() && found.is_sorted_by(|a, b| a.depth() >= b.depth());
            expect!(faults, is_sound, "unsound manifolds of a {name}", case, shape, margin, found);

            let slop = wide(shape.bounds().size()).length() as f32 / 2048.0;
            let rounding = case
                .indices()
                .map(|index| case.tolerance(index, shape, margin))
                .fold(0.0, f32::max);
            let tolerance = 4.0 * slop + 2.0 * rounding;
            if let Some(first) = found.first().filter(|_| gap > tolerance) {
                let error = (first.depth() + gap).abs();
                expect!(
                    faults,
                    error <= tolerance + gap / 500.0,
                    "the depth of a {name} is not its gap",
                    case,
                    shape,
                    margin,
                    gap,
                    found
                );
            }
            for (manifold, point) in
                found.iter().flat_map(|it| it.points().iter().map(move |point| (it, point)))
            {
                let half = Vec3::from(manifold.normal) * point.depth / 2.0;
                let offs = [
                    distance(shape, Vec3::from(point.point) - half),
                    distance(&whole, Vec3::from(point.point) + half),
                ];
                let limit = 2.0 * tolerance + (point.depth.abs() + slop * 1024.0) / 32.0;
                expect!(
                    faults,
                    -point.depth <= margin + rounding,
                    "a point is beyond the margin",
                    case,
                    shape,
                    margin,
                    manifold
                );
                expect!(
                    faults,
                    offs[0].max(offs[1]) <= limit,
                    "a {name}'s contact point is off",
                    case,
                    shape,
                    margin,
                    manifold,
                    offs,
                    limit
                );
            }
        }
    }
}

#[test]
fn a_turning_impact_is_neither_early_nor_late() {
    let faults = &mut Faults::default();
    for mut case in cases(12) {
        let whole = Shape::from(case.placed.clone());
        for _ in 0..4 {
            let (pivot, world) = (case.focus(), &mut case.world);
            let (ball, spin) =
                (Sphere::new(world.point(), world.scale / 5.0), world.rng.vector() * 3.0);
            let (own, other) =
                (Velocity::new(world.delta()), Velocity::default().with_spin(spin, pivot));
            // The ball as the mesh sees it.
            let gap_at = |t: f32| {
                let offset = Vec3::from(ball.center) - pivot + Vec3::from(own.linear) * t;
                distance(pivot + Quat::from_scaled_axis(-spin * t) * offset, &whole) - ball.radius
            };
            let impact = Shape::from(ball).impact(own, &whole, other);
            let reach = wide(case.placed.bounds().size()).length() as f32 + 4.0 * case.world.scale;
            let (end, tolerance) =
                (impact.map_or(1.0, |it| it.t), 2e-5 * reach + 8.0 * U * pivot.length());
            let deepest = (0..=16).map(|step| gap_at(end * step as f32 / 16.0)).fold(0.0, f32::min);
            expect!(
                faults,
                end == 0.0 || deepest >= -tolerance,
                "it is late",
                case,
                ball,
                own,
                other,
                impact,
                deepest
            );
            expect!(
                faults,
                impact.is_none() || gap_at(end) <= tolerance,
                "it is early",
                case,
                ball,
                own,
                other,
                impact
            );
        }
    }
}

#[test]
fn two_meshes_meet_as_their_triangles_do() {
    let faults = &mut Faults::default();
    for (mut case, name) in cases(10).zip(KINDS.into_iter().cycle().skip(3)) {
        let (center, world) = (case.focus(), &mut case.world);
        let (at, size) = (center + world.delta() * 0.7, world.scale / 2.0);
        let how = world.rng.pick(&["unmoved", "turned", "mirrored", "sheared"]);
        let soup = lopsided(name, 9, &mut world.rng).map(|it| it * size);
        let transform = Affine3A { translation: at.into(), ..placement(how, 0.0, &mut world.rng) };
        let place =
            |it: Vec3| transform.as_daffine3().transform_point3(it.as_dvec3()).as_vec3().into();
        let pieces: Vec<Shape> =
            soup.corners().map(|it| Triangle { corners: it.map(place) }.into()).collect();
        let (other, delta) =
            (Shape::from(soup.mesh().placed(&transform.to_cols_array())), world.delta());
        let whole = Shape::from(case.placed.clone());
        let rounding = case.indices().map(|index| case.tolerance(index, &other, 4.0 * size));
        let tolerance = 2.0 * rounding.fold(0.0, f32::max);

        let (got, gap) = (
            distance(&whole, &other),
            pieces.iter().map(|it| distance(it, &whole)).fold(INFINITY, f32::min),
        );
        expect!(
            faults,
            (got - gap).abs() <= tolerance && got == distance(&other, &whole),
            "the distance differs",
            case,
            got,
            gap
        );
        let touches = [whole.overlaps(&other), other.overlaps(&whole)];
        expect!(
            faults,
            touches == [got == 0.0; 2] || got <= tolerance,
            "the overlap differs",
            case,
            got,
            touches
        );
        expect!(faults, whole.is_within(&other, got + tolerance), "is_within misses", case, got);
        let [mine, theirs] = whole.closest(&other).unwrap().points;
        let offs = [
            distance(mine, &whole),
            distance(theirs, &other),
            (distance(mine, theirs) - got).abs(),
        ];
        expect!(
            faults,
            offs.iter().all(|&off| off <= tolerance),
            "a closest point is off",
            case,
            offs,
            tolerance
        );

        // The mesh moves against the other, and against each triangle.
        let (sweep, path) = (Sweep::new(&other, delta), Ray::from_delta(at, delta));
        let singly =
            case.indices().filter_map(|index| sweep.hit(case.triangle(index))).reduce(f32::min);
        let impact = other.impact(Velocity::new(delta), &whole, Velocity::default()).map(|it| it.t);
        for t in [sweep.hit(&whole), singly, impact] {
            let gap = t.map_or(0.0, |t| distance(other.translated(delta * t), &whole));
            expect!(
                faults,
                gap <= 2.0 * tolerance,
                "a swept mesh is early",
                case,
                t,
                gap,
                tolerance
            );
            for (piece, index) in
                pieces.iter().flat_map(|it| case.indices().map(move |index| (it, index)))
            {
                let sure = surely_met(
                    piece,
                    &path.with_t_max(t.unwrap_or(1.0) * 0.9999),
                    case.triangle(index),
                    tolerance,
                );
                expect!(
                    faults,
                    sure.is_none() || t == Some(0.0),
                    "a swept mesh is late",
                    case,
                    t,
                    sure
                );
            }
        }
    }
}

#[test]
fn a_frustum_keeps_the_triangles_that_it_keeps_as_shapes() {
    let (faults, mut ids) = (&mut Faults::default(), Vec::new());
    for mut case in Case::alone(80) {
        for _ in 0..6 {
            case.focus();
            let frustum = case.world.frustum();
            let kept =
                Vec::from_iter(case.indices().filter(|&index| frustum.keeps(case.triangle(index))));
            case.mesh.cull(&frustum, &mut ids);
            expect!(faults, ids == kept, "cull differs", case, frustum, ids, kept);
            let class = frustum.classify(&case.mesh);
            let is_inside = |index| frustum.classify(case.triangle(index)) == Containment::Inside;
            expect!(
                faults,
                kept.is_empty() || frustum.keeps(&case.mesh),
                "a mesh in view is dropped",
                case,
                frustum
            );
            expect!(
                faults,
                class != Containment::Inside || case.indices().all(is_inside),
                "a crossing mesh is inside",
                case,
                frustum
            );
        }
    }
}
