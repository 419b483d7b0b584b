//! The narrow phase.

use std::ffi::c_void;

use cullet::{Aabb, Manifold, Manifolds, Pairs, Queries, Velocity};
use cullet_c::*;

use crate::calls::*;
use crate::level::*;
use crate::surfaces::{miss, surface};
use crate::world::*;

/// Pairs of every two kinds, near and far, and one with an absent id.
fn candidates(level: &Level) -> Vec<[u32; 2]> {
    let mut pairs = cullet::reference::pairs((0..).zip(&level.shapes), 3.0);
    pairs.push([4, 999]);
    pairs
}

#[track_caller]
fn assert_same_manifolds(found: &[CulletManifold], expected: &[Manifold]) {
    assert_eq!(found.len(), expected.len());
    for (found, it) in found.iter().zip(expected) {
        let (used, spare) = found.contacts.split_at(found.count as usize);
        assert_eq!((found.ids, found.normal), (it.ids, it.normal));
        assert_eq!(found.triangle, it.triangle().unwrap_or(CULLET_NO_TRIANGLE));
        let contacts = it.points().iter().map(|it| CulletContact {
            point: it.point,
            depth: it.depth,
            id: it.id,
        });
        assert!(contacts.eq(used.iter().copied()) && spare.iter().all(|it| it.depth == 0.0));
    }
}

#[test]
fn pairs_are_filtered_measured_and_given_manifolds() {
    let level = Level::new();
    let (pairs, c, rust) = (candidates(&level), level.query(), &level.world.rust);
    let (mut kept, mut manifolds, mut closest) = (Pairs::new(), Manifolds::new(), Vec::new());
    rust.filter_pairs(&pairs, &mut kept);
    rust.contacts_of(&pairs, 0.5, &mut manifolds);
    rust.closest_of(&pairs, &mut closest);
    assert!(kept.len() < pairs.len() - 9 && manifolds.iter().any(|it| it.triangle().is_some()));
    let closest =
        closest.iter().map(|it| it.map_or((-1.0, [[0.0; 3]; 2]), |it| (it.distance, it.points)));
    let (given, count) = (field(&pairs), pairs.len());
    // SAFETY: there are `count` pairs, and the helpers give the room.
    unsafe {
        same(&listed(|out| cullet_filter_pairs(&c, given, count, out)), &kept, 20);
        assert_same_manifolds(
            &listed(|out| cullet_contacts_of(&c, given, count, 0.5, out)),
            &manifolds,
        );
        let found: Vec<CulletClosest> =
            array(count, |out| cullet_closest_of(&c, given, count, out));
        assert!(found.iter().map(|it| (it.distance, [it.a, it.b])).eq(closest));
        for margin in [-1.0, f32::NAN, f32::INFINITY] {
            refused(
                CULLET_ERROR_INVALID,
                "margin",
                cullet_contacts_of(&c, given, count, margin, &mut no_room()),
            );
            refuses(CULLET_ERROR_INVALID, "margin", |ends| {
                cullet_contacts(&c, &level.mixed(), 1, margin, &mut no_room(), ends)
            });
        }
    }
}

#[test]
fn shapes_get_their_contacts_with_a_scene_or_a_mesh() {
    let (level, capsules, mut manifolds) = (Level::new(), each(150, capsule), Manifolds::new());
    let contacts = |query: CulletQuery, given: CulletShapes, count| -> Vec<Vec<CulletManifold>> {
        // SAFETY: the test has `count` shapes, and the helper gives the room.
        lists(count, |out, ends| unsafe { cullet_contacts(&query, &given, count, 0.25, out, ends) })
    };
    let query = CulletQuery { flags: CULLET_PARALLEL | CULLET_SORTED, ..level.query() };
    let found = contacts(query, in_threes(CULLET_CAPSULES, &capsules), 150);
    assert!(found.concat().len() > 100);
    for (found, &capsule) in found.iter().zip(&capsules) {
        level.world.rust.query().sorted().contacts(capsule, 0.25, &mut manifolds);
        assert_same_manifolds(found, &manifolds);
    }

    let (inside, alone) = (
        [cullet::Sphere::new([0.5, 1.0, 1.5], 2.0)],
        CulletQuery { geometry: &level.geometries.c[1], ..blank() },
    );
    level.geometries.mesh.contacts(inside[0], 0.25, &mut manifolds);
    assert!(!manifolds.is_sorted_by_key(|it| it.ids));
    assert_same_manifolds(&contacts(alone, interleaved(CULLET_SPHERES, &inside), 1)[0], &manifolds);
    manifolds.sort_by_key(|it| it.ids);
    let sorted = CulletQuery { flags: CULLET_SORTED, ..alone };
    assert_same_manifolds(
        &contacts(sorted, interleaved(CULLET_SPHERES, &inside), 1)[0],
        &manifolds,
    );
}

fn velocity(id: u32) -> Velocity {
    Velocity::new(at(id + 7).map(|it| it / 8.0))
        .with_spin([0.0, 0.1 * (id % 2) as f32, 0.0], at(id))
}

fn c_velocity(id: u32) -> CulletVelocity {
    let Velocity { linear, angular, pivot } = velocity(id);
    CulletVelocity { linear, angular, pivot }
}

#[test]
fn moving_shapes_have_bounds_and_impacts() {
    unsafe extern "C" fn velocity_of(all: *mut c_void, id: u32, velocity: *mut CulletVelocity) {
        // SAFETY: the test passes a velocity for each object, and the library a place for one.
        unsafe { *velocity = *all.cast::<CulletVelocity>().add(id as usize) };
    }
    let (level, velocities, mut impacts) = (Level::new(), each(OBJECTS, c_velocity), Vec::new());
    let (pairs, given) = (candidates(&level), level.mixed());
    level.world.rust.impacts_of(&pairs, velocity, &mut impacts);
    let impacts = pairs.iter().zip(impacts);
    let expected: Vec<_> = impacts
        .map(|(ids, it)| {
            it.map_or(miss(), |it| surface(ids[1], it.t, [it.point, it.normal], it.triangle))
        })
        .collect();
    assert!(expected.iter().filter(|it| it.t > 0.0).count() > 3 && expected.contains(&miss()));
    let query = CulletQuery { user: velocities.as_ptr().cast_mut().cast(), ..level.query() };
    // SAFETY: the fields have as many values as the calls say, and the helpers give the room.
    unsafe {
        let find = |of, out| cullet_impacts_of(&query, field(&pairs), pairs.len(), of, out);
        same(&array(pairs.len(), |out| find(Some(velocity_of), out)), &expected, 20);
        refuses(CULLET_ERROR_NULL, "velocity_of", |out| find(None, out));
        let bounds =
            |velocities| array::<Aabb, _>(18, |out| cullet_bounds(&given, velocities, 18, out));
        same(
            &bounds(field(&velocities)),
            &each(18, |id| velocity(id).bounds(&level.shapes[id as usize])),
            18,
        );
        same(
            &bounds(shapes(0, &[]).fields[0]),
            &each(18, |id| level.shapes[id as usize].bounds()),
            18,
        );
    }
}
