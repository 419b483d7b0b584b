//! The kinds of box, in a scene, in a store and as the shapes of a query.

use std::ptr::null_mut;

use cullet::{Aabb, Obb, Queries, Ray, Shape};
use cullet_c::*;

use crate::casts::{all_hits, casts};
use crate::world::*;

fn local(i: u32) -> Aabb {
    Aabb::new([-1.0, 0.5, -3.0], [2.0, 2.0 + (i % 3) as f32, 1.0])
}

/// Sheared, unevenly scaled, and mirrored for every other object.
fn transform(i: u32) -> [f32; 12] {
    let ([x, y, z], mirror) = (at(i), [1.0, -1.0][i as usize % 2]);
    [mirror, 0.5, -0.25, -0.75, 1.5, 0.125, 0.3, -0.6, 0.9, x, y, z]
}

fn each<T>(of: impl Fn(u32) -> T) -> Vec<T> {
    (0..COUNT).map(of).collect()
}

fn transformed<T>(kind: u32, locals: &[Aabb], transforms: &[T]) -> CulletShapes {
    let mut shapes = interleaved(kind, locals);
    shapes.fields[2] = field(transforms);
    shapes
}

/// The `t` of a ray shows a box's faces to the bit, where a list of ids would hide a small error.
fn assert_read_as(given: CulletShapes, shape: impl Fn(u32) -> Shape) {
    let (mut world, mut store, count) = (World::default(), CulletStore::default(), COUNT as usize);
    ok(world.edit_c(CulletChange { action: CULLET_CHANGE_SET, count, shapes: given, ..blank() }));
    // SAFETY: the handle is borrowed, and the test has `count` shapes.
    ok(unsafe { cullet_store_fill(&mut store, &given, count) });
    world.rust.edit().extend((0..COUNT).map(|id| (id, shape(id))));

    let (origins, directions) = (each(|i| at(i + 500)), each(|i| at(i + 900)));
    let rays = each(|i| Ray::new(origins[i as usize], directions[i as usize]));
    let expected = crate::casts::expected(world.rust.query(), &rays);
    assert!(expected.concat().len() > 50);
    let rays = casts(shapes(CULLET_POINTS, &[field(&origins)]), &directions);
    let in_store = CulletQuery { store: &store, flags: CULLET_SORTED, ..blank() };
    for query in [world.sorted_query(), in_store] {
        assert_eq!(all_hits(&query, &rays, count), expected);
    }

    let balls = World::of_balls();
    let expected = each(|i| collect(|ids| balls.rust.query().sorted().overlap(shape(i), ids)));
    let query = balls.sorted_query();
    // SAFETY: the scene is alive, and the test has `count` shapes.
    let found = read_ids(|ids| unsafe { cullet_overlap(&query, &given, count, ids, null_mut()) });
    assert!(found.len() > 50);
    assert_eq!(found, expected.concat());
}

#[test]
fn boxes_are_read_from_their_corners() {
    let boxes = each(|i| Obb::from_local(local(i), &transform(i)).bounds());
    assert_read_as(interleaved(CULLET_AABBS, &boxes), |i| boxes[i as usize].into());
}

#[test]
fn boxes_are_read_under_affine_transforms() {
    let (locals, transforms) = (each(local), each(transform));
    let given = transformed(CULLET_AFFINE_BOXES, &locals, &transforms);
    assert_read_as(given, |i| Obb::from_local(local(i), &transform(i)).into());
}

#[test]
fn boxes_are_read_under_matrices_whose_last_row_is_ignored() {
    let locals = each(local);
    let matrices = each(|i| {
        let t = transform(i);
        [0, 3, 6, 9].map(|column| [t[column], t[column + 1], t[column + 2], f32::NAN])
    });
    let given = transformed(CULLET_MATRIX_BOXES, &locals, &matrices);
    assert_read_as(given, |i| Obb::from_local(local(i), &transform(i)).into());
}

#[test]
fn a_box_with_swapped_corners_is_listed_as_invalid() {
    let locals = [local(0), Aabb::new([0.0, 1.0, 0.0], [1.0, 0.0, 1.0]), local(2)];
    let transforms = each(transform);
    for kind in [CULLET_AABBS, CULLET_AFFINE_BOXES] {
        let (mut world, shapes) = (World::default(), transformed(kind, &locals, &transforms));
        ok(world.edit_c(CulletChange { action: CULLET_CHANGE_SET, count: 3, shapes, ..blank() }));
        // SAFETY: the scene is alive.
        assert_eq!(read_ids(|ids| unsafe { cullet_invalid(&world.sorted_query(), ids) }), [1]);
    }
}

#[test]
fn affine_transforms_are_too_short_to_pass_for_matrices() {
    let (locals, transforms) = (each(local), each(transform));
    let shapes = transformed(CULLET_MATRIX_BOXES, &locals, &transforms);
    let change = CulletChange { action: CULLET_CHANGE_SET, count: 2, shapes, ..blank() };
    assert_eq!(World::default().edit_c(change), CULLET_ERROR_STRIDE);
}
