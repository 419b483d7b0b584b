//! Capsules and the other convex shapes cost what they come near, and not what their bounds hold.

use glam::{Vec3, vec3};

use super::common::{Form, Rng};
use super::{Home, REACH, counted, holds, listed, scattered, scene};
use crate::{Broadphase, Capsule, Cylinder, Lists, Manifolds, PairFinder, PairOptions};
use crate::{Queries, Shape, Sphere, Sweep, Triangle};

const LEN: usize = 40_000;

/// Thin shapes from one corner of the world to the other.
fn rods(seed: u64) -> [Shape; 3] {
    let mut rng = Rng::new(seed);
    let [a, b] = [-0.9, 0.9].map(|end| vec3(1.0, -1.0, 1.0) * end * REACH + rng.vector() * 10.0);

    [
        Capsule::new(a, b, 0.2).into(),
        Cylinder::new(a.midpoint(b), b - a, a.distance(b) / 2.0, 0.2).into(),
        Triangle::new(a, b, b + Vec3::X * 0.2).into(),
    ]
}

#[test]
fn a_long_slanted_query_costs_what_it_crosses() {
    let scene = scene(&scattered(Form::Aabb, LEN));

    for rod in &rods(0) {
        let (single, found) = listed(|ids| scene.overlap(rod, ids));
        let batch = counted(|| scene.overlap_each(&[rod], &mut Lists::new()));
        let contacts = counted(|| scene.contacts(rod, 0.1, &mut Manifolds::new()));
        for counts in [single, batch, contacts] {
            holds!(found > 3 && counts.visits <= 450 && counts.scalar <= 200, rod, found, counts);
        }
    }
}

#[test]
fn a_few_long_slanted_objects_add_few_exact_tests_to_a_search_for_pairs() {
    let (cubes, options) = (scene(&scattered(Form::Aabb, LEN)), PairOptions::new());
    let mut followed = Broadphase::new();
    let twin = counted(|| followed.update(&cubes, &options).unwrap());
    for kind in 0..3 {
        let (mut scene, mut broadphase) = (cubes.clone(), followed.clone());
        // The bounds of each hold most of the cubes.
        scene
            .edit()
            .extend((0..20).map(|index| (LEN as u32 + index, rods(index.into())[kind].clone())));
        let whole = counted(|| _ = PairFinder::new().find(&scene, &options).unwrap());
        let few = counted(|| broadphase.update(&scene, &options).unwrap());
        for counts in [whole, few] {
            holds!(counts.visits <= 2 * twin.visits, kind, counts, twin);
            holds!(
                counts.lanes <= twin.lanes + 60_000 && counts.scalar <= 4000,
                kind,
                counts,
                twin
            );
        }
    }
}

#[test]
fn a_small_query_tests_only_the_convex_objects_near_it() {
    for form in Form::CONVEX {
        let (shapes, ball) = (scattered(form, 8000), Sphere::new([3.0, -7.0, 11.0], 20.0));
        let player = Capsule::new([5.0; 3], [5.0, 9.0, 5.0], 2.0);
        let homes = if form == Form::Capsule { &Home::ALL[..] } else { &[Home::Scene] };
        let check = |query: crate::Query| {
            let (counts, found) = listed(|ids| query.overlap(ball, ids));
            holds!(found > 10 && counts.scalar <= 3 * found, form, query, found, counts);
            let (counts, found) = listed(|hits| query.nearest(player, 99, 15.0, hits));
            holds!(found > 5 && counts.scalar <= 5 * found, form, query, found, counts);
            let (counts, found) =
                listed(|hits| query.cast_all(&Sweep::new(player, [80.0; 3]), hits));
            holds!(found > 2 && counts.scalar <= 8 * found, form, query, found, counts);
        };
        for home in homes {
            match home {
                Home::Scene => super::on_each_level(&scene(&shapes), check),
                _ => home.ask(form, &shapes, check),
            }
        }
    }
}
