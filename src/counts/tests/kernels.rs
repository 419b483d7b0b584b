//! Kernels leave few objects to the scalar tests.

use glam::{Quat, Vec3};

use super::common::{Form, Rng, placed, position};
use super::{Home, REACH, camera, counted, holds, listed, origins, scattered, stray_rays};
use crate::{Aabb, Classes, Lists, Obb, Queries, Query, Shape, Sphere, Sweep};

/// The last tile and the last block are not whole.
const LEN: usize = 8192 + 203;

fn everywhere(check: impl Fn(Form, Home, Query)) {
    for form in Form::BASIC {
        let shapes = scattered(form, LEN);
        Home::ALL.iter().for_each(|&home| home.ask(form, &shapes, |q| check(form, home, q)));
    }
}

#[test]
fn a_cull_is_sure_of_nearly_every_object() {
    let frustum = camera(1.2, 1.4 * REACH);
    everywhere(|form, home, query| {
        let mut classes = Classes::new();
        let counts = counted(|| query.cull(&frustum, &mut classes));
        let (kept, inside) = (classes.kept().count(), classes.inside().count());
        holds!(inside > 1000 && kept > inside + 100, form, kept, inside);
        holds!(counts.lanes >= kept && counts.scalar <= 8, form, home, query, counts);
    });
}

#[test]
fn an_overlap_with_a_sphere_or_a_box_is_sure_of_nearly_every_object() {
    let ball = Shape::from(Sphere::new([3.0, -7.0, 11.0], 0.7 * REACH));
    everywhere(|form, home, query| {
        let (counts, found) = listed(|ids| query.overlap(&ball, ids));
        holds!(found > 1000 && counts.lanes >= found, form, home, query, found, counts);
        holds!(counts.scalar <= 8, form, home, query, counts);

        // No kernel tests a box against oriented ones, beyond their bounds.
        let (counts, found) = listed(|ids| query.overlap(ball.bounds(), ids));
        let most = if form == Form::Obb { found + found / 10 } else { 8 };
        holds!(found > 1000 && counts.scalar <= most, form, home, query, found, counts);
    });
}

#[test]
fn an_overlap_with_an_oriented_box_tests_only_what_meets_its_bounds() {
    let obb = Obb::new([3.0, -7.0, 11.0], [0.3 * REACH; 3], Quat::from_rotation_y(0.3));
    everywhere(|form, home, query| {
        let near = listed(|ids| query.overlap(obb.bounds(), ids)).1;
        let (counts, found) = listed(|ids| query.overlap(obb, ids));
        holds!(found > 100 && counts.scalar <= near + near / 4, form, home, query, near, counts);
    });
}

#[test]
fn a_cast_tests_little_more_than_it_hits() {
    let rays = stray_rays(64);
    let balls = rays.iter().map(|r| Sweep::sphere(Sphere::new(r.origin, 2.0), r.direction));
    let cube = |center| Aabb::from_center_half_size(center, [2.0; 3]);
    let cubes = rays.iter().map(|ray| Sweep::aabb(cube(ray.origin), ray.direction));
    let sweeps: Vec<_> = balls.chain(cubes).map(|sweep| sweep.with_t_max(REACH)).collect();
    everywhere(|form, home, query| {
        let mut lists = Lists::new();
        let counts = counted(|| query.cast_all_each(&rays, &mut lists));
        let found = lists.as_flattened().len();
        // The slab test is a ray's whole answer for a box.
        let most = if form == Form::Aabb { 0 } else { 3 * found };
        holds!(found > 32 && counts.scalar <= most, form, home, query, found, counts);

        let counts = counted(|| query.cast_all_each(&sweeps, &mut lists));
        let found = lists.as_flattened().len();
        holds!(found > 128 && counts.scalar <= 3 * found, form, home, query, found, counts);
    });
}

#[test]
fn a_search_for_neighbours_measures_little_more_than_is_in_range() {
    let points = origins(&stray_rays(32));
    everywhere(|form, home, query| {
        let mut lists = Lists::new();
        let counts = counted(|| query.nearest_each(&points, LEN, 0.15 * REACH, &mut lists));
        let found = lists.as_flattened().len();
        holds!(found > 320 && counts.scalar <= 2 * found, form, home, query, found, counts);

        // The range shrinks as neighbours are found. A flat scan measures its first objects all.
        let counts = counted(|| query.nearest_each(&points, 4, f32::INFINITY, &mut lists));
        let each = if home == Home::Scene { 30 } else { 200 };
        holds!(counts.scalar <= each * points.len(), form, home, query, counts);
    });
}

#[test]
fn the_narrow_phase_is_sure_of_nearly_every_pair_of_oriented_boxes() {
    // Many edges are parallel, which must cause no doubt. Some nearly are, which does.
    let (mut shapes, mut rng) = (scattered(Form::Obb, 4096), Rng::new(3));
    for pair in shapes.chunks_mut(2) {
        let apart = rng.vector() * Vec3::from(pair[0].bounds().size());
        pair[1] = placed(&pair[1], position(&pair[0]) + apart);
    }
    let pairs: Vec<_> = (0..2048).map(|index| [2 * index, 2 * index + 1]).collect();
    for home in Home::FLAT {
        home.ask(Form::Obb, &shapes, |query| {
            let (counts, found) = listed(|out| query.filter_pairs(&pairs, out));
            holds!((400..1600).contains(&found), found);
            holds!(counts.lanes >= pairs.len() && counts.unsure <= 128, home, query, counts);
        });
    }
}
