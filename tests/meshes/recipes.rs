//! Worked cases of the kinds that other libraries have got wrong.

use cullet::{Cast, Error, HeightField, Hits, Manifolds, Mesh, Queries, Query, Ray, Scene, Shape};
use cullet::{Sphere, Sweep};
use glam::{Affine3A, Quat, Vec3};

use crate::soup::{Soup, field, scaling, shift};
use crate::{INFINITY, is_near, scene_of};

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

/// Runs `check` on a mesh or a field alone, and as the object of a scene.
fn both<T: Queries>(surface: &T, check: impl Fn(Query))
where
    for<'a> &'a T: Into<Shape>,
{
    check(surface.query());
    check(scene_of(surface).query());
}

fn time(query: Query, cast: &impl Cast) -> Option<f32> {
    query.cast(cast).map(|hit| hit.t)
}

#[track_caller]
fn assert_hit(query: Query, cast: &impl Cast, t: f32, normal: impl Into<Vec3>) {
    let hit = query.cast_surface(cast).expect("it hits");
    assert!((hit.t - t).abs() <= 1e-6 * t && is_near(hit.normal, normal, 1e-6), "{hit:?}");
}

fn ball(center: [f32; 3], radius: f32, delta: [f32; 3]) -> Sweep {
    Sweep::sphere(Sphere::new(center, radius), delta)
}

fn wedge() -> Mesh {
    Soup::of([[[0.0; 3], [4.0, 0.0, 0.0], [0.0, 0.0, 4.0]]]).mesh()
}

#[test]
fn no_ray_leaks_out_of_a_turned_cube() {
    let turn = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
    let turned = Soup::cube().map(|it| turn * it);
    let check = |query: Query| {
        for (a, b) in turned.corners().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]) {
            for target in (0..1000).map(|step| a.lerp(b, step as f32 / 1000.0)) {
                let origin = Vec3::new(0.1, 0.2, 0.3);
                let t = time(query, &Ray::new(origin, target - origin));
                assert!(t.is_some_and(|t| (t - 1.0).abs() < 1e-6), "{target} at {t:?}");
            }
        }
    };
    both(&turned.mesh(), check);
    check(scene_of(Soup::cube().mesh().placed(&Affine3A::from_quat(turn).to_cols_array())).query());
}

#[test]
fn no_epsilon_depends_on_the_size_of_a_triangle() {
    for s in (-6..=6).map(|power| 10f32.powi(power)) {
        both(&Soup::of([[Vec3::ZERO, Vec3::X * s, Vec3::Y * s]]).mesh(), |query| {
            let from = |v| time(query, &Ray::new([v, v, 2.0], Vec3::NEG_Z));
            assert_eq!([from(s / 4.0), from(s)], [Some(2.0), None], "at {s}");
        });
    }
}

#[test]
fn a_degenerate_triangle_is_a_segment_or_a_point() {
    for xs in [[0.0, 1.0, 4.0], [2.0; 3]] {
        both(&Soup::of([xs.map(|x| Vec3::X * x)]).mesh(), |query| {
            let hit = query.nearest_surface([2.0, 3.0, 4.0], INFINITY).unwrap();
            assert_eq!((hit.t, hit.point, hit.normal), (5.0, [2.0, 0.0, 0.0], [0.0, 0.6, 0.8]));
            let weights = Vec3::from(hit.triangle.unwrap().weights);
            assert!((weights.dot(xs.into()) - 2.0).abs() < 1e-6, "{hit:?}");
            let touches = |radius| query.overlap_any(Sphere::new([2.0, 3.0, 4.0], radius));
            assert!(!touches(4.9) && touches(5.0));
        });
    }
}

#[test]
fn a_floor_of_quads_has_no_ghost_edges() {
    both(&Soup::grid([10, 6], |x, z| Vec3::new(x as f32, 0.0, z as f32)).mesh(), |query| {
        let mut found = Manifolds::new();
        query.contacts(Sphere::new([0.5, 0.49, 0.95], 0.5), 0.0, &mut found);
        assert!(found.len() == 1 && found[0].normal == [0.0, 1.0, 0.0], "{found:?}");
        assert!((found[0].depth() - 0.01).abs() < 1e-6, "{found:?}");
        assert_eq!(time(query, &ball([0.5; 3], 0.5, [7.0, 0.0, 3.0]).sliding()), None);
    });
}

#[test]
fn a_mirrored_instance_keeps_its_front() {
    let scene = scene_of(Soup::of([Vec3::AXES]).mesh().placed(&scaling([-2.0, 1.0, 1.0])));
    let ray = Ray::new([-0.5, 5.0, 0.25], DOWN);
    assert_hit(scene.query().front_faces(), &ray, 4.5, Vec3::new(-1.0, 2.0, 2.0) / 3.0);
    let on = scene.cast_surface(&ray).unwrap().triangle.unwrap();
    assert!(on.is_front && on.weights == [0.25, 0.5, 0.25], "{on:?}");
}

#[test]
fn an_uneven_scale_leaves_a_sphere_round() {
    let check = |query: Query| {
        let hit = query.nearest_surface([1.5, 2.5, 2.25], INFINITY).unwrap();
        assert_eq!((hit.t, hit.point), (3.0, [0.5, 0.5, 0.25]));
        let sweep = ball([1.5, 2.5, 2.25], 1.5, [-1.0, -2.0, -2.0]);
        assert_hit(query, &sweep, 0.5, Vec3::new(1.0, 2.0, 2.0) / 3.0);
    };
    check(scene_of(Soup::of([Vec3::AXES]).mesh().placed(&scaling([2.0, 1.0, 1.0]))).query());
    both(&Soup::of([[Vec3::X * 2.0, Vec3::Y, Vec3::Z]]).mesh(), check);
}

#[test]
fn a_sweep_meets_an_edge() {
    both(&wedge(), |query| {
        assert_hit(query, &ball([2.0, 3.0, -0.3], 0.5, [0.0, -4.0, 0.0]), 0.65, [0.0, 0.8, -0.6]);
        assert_hit(query, &ball([2.0, 0.0, -3.0], 0.5, [0.0, 0.0, 5.0]), 0.5, Vec3::NEG_Z);
    });
}

#[test]
fn a_sweep_that_overlaps_and_moves_along_hits_at_once() {
    both(&wedge(), |query| {
        assert_hit(query, &ball([1.0, 0.25, 1.0], 0.5, [5.0, 0.0, 0.0]), 0.0, Vec3::Y)
    });
}

#[test]
fn an_edge_is_crossed_once() {
    let cube = Soup::cube().mesh();
    let rays = [Ray::new([-3.0, 0.0, 0.0], Vec3::X), Ray::new([-3.0, -1.0, 0.0], [1.0, 1.0, 0.0])];
    both(&cube, |query| {
        let times = rays.map(|ray| {
            let mut hits = Hits::new();
            query.crossings().cast_all(&ray, &mut hits);
            Vec::from_iter(hits.iter().map(|hit| hit.t))
        });
        assert_eq!(times, [&[2.0, 4.0][..], &[2.0]]);
    });
    assert_eq!(rays.map(|ray| cube.contains(ray.origin)), [Ok(false); 2]);
}

#[test]
fn rays_hit_the_lines_of_a_grid() {
    both(&field([4, 3], [2.0; 2], |x, z| x as f32 + z as f32 / 2.0), |query| {
        let places = [(0.0, 0.0), (2.0, 1.0), (6.0, 4.0), (6.001, 4.0)];
        let times = places.map(|(x, z)| time(query, &Ray::new([x, 9.0, z], DOWN)));
        assert_eq!(times, [Some(9.0), Some(7.75), Some(5.0), None]);
    });
}

#[test]
fn the_last_row_is_there_and_nothing_beyond() {
    both(&field([19, 35], [1.0; 2], |_, _| 0.0), |query| {
        assert_eq!(time(query, &Ray::new([0.5, 1.0, 0.5], [17.0, -1.0, 33.0])), Some(1.0));
        assert!(query.overlap_any(Sphere::new([18.0, 0.4, 34.0], 0.5)));
        assert!(!query.overlap_any(Sphere::new([18.6, 0.0, 34.0], 0.5)));
    });
}

#[test]
fn all_queries_share_the_diagonal_of_a_cell() {
    for (heights, middle) in [([0.0, 2.0, 2.0, 0.0], 2.0), ([2.0, 0.0, 0.0, 2.0], 0.0)] {
        both(&HeightField::new([2, 2], [1.0; 2], &heights).unwrap(), |query| {
            assert_eq!(time(query, &Ray::new([0.5, 9.0, 0.5], DOWN)), Some(9.0 - middle));
            assert_eq!(
                time(query, &ball([0.5, 4.0, 0.5], 0.0, [0.0, -4.0, 0.0])),
                Some(1.0 - middle / 4.0)
            );
            assert!(query.overlap_any([0.5, middle, 0.5]) && !query.overlap_any([0.5, 1.0, 0.5]));
            assert_eq!(query.nearest_surface([0.5, middle, 0.5], 1.0).unwrap().t, 0.0);
        });
    }
}

#[test]
fn a_hole_lets_through_what_fits() {
    let mut ground = field([6, 4], [1.0; 2], |_, _| 0.0);
    ground.set_holes([2, 1], [1, 1], true).unwrap();
    both(&ground, |query| {
        let (from, delta) = ([2.5, 2.0, 1.5], [0.0, -4.0, 0.0]);
        assert_eq!(time(query, &Ray::from_delta(from, delta)), None);
        assert_eq!(
            [0.4, 0.625].map(|radius| time(query, &ball(from, radius, delta))),
            [None, Some(0.40625)]
        );
    });
}

#[test]
fn chunks_meet_without_a_seam() {
    let chunk = field([17, 17], [1.0; 2], |_, _| 0.0);
    let chunks = [(0, chunk.placed(&shift([0.0; 3]))), (1, chunk.placed(&shift([16.0, 0.0, 0.0])))];
    for loaded in [&chunks[..], &chunks[..1], &chunks[1..]] {
        let scene: Scene = loaded.iter().cloned().collect();
        assert_eq!(
            time(scene.query(), &ball([14.0, 0.5, 3.0], 0.5, [4.0, 0.0, 0.0]).sliding()),
            None
        );
        assert_eq!(time(scene.query(), &Ray::new([16.0, 5.0, 3.0], DOWN)), Some(5.0));
    }
}

#[test]
fn an_empty_chunk_replaces_the_old_one_and_a_broken_one_is_refused() {
    let (mut scene, ray) = (scene_of(&wedge()), Ray::new([1.0; 3], DOWN));
    assert!(scene.cast_any(&ray));
    let empty = Soup::default().mesh();
    scene.edit().set(7, &empty);
    assert!(empty.is_empty() && !empty.cast_any(&ray) && !scene.cast_any(&ray));
    assert_eq!(scene.nearest_surface([0.0; 3], INFINITY), None);

    let error = Mesh::new(&Vec3::AXES, &[[0u16, 1, 2], [0, 3, 1]]).unwrap_err();
    assert!(matches!(error, Error::NoSuchVertex { triangle: 1, index: 3, vertices: 3, .. }));
}
