//! A step of a pile of characters costs in proportion to its size.

use core::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;

use super::common::Rng;
use super::{counted, holds};
use crate::{Aabb, Capsule, Character, Controller, Crowd, Queries, Scene};

/// The calls of the world's filter, and the lanes, in the first steps of `len` characters that
/// start within `reach` of one spot.
fn work(len: u32, reach: f32) -> [usize; 2] {
    let person = Controller::new(Capsule::new([0.0, 0.4, 0.0], [0.0, 1.4, 0.0], 0.4)).unwrap();
    let place = |id: u32| Rng::new(id.into()).vector().with_y(0.0) * reach + Vec3::Z;
    let mut people: Vec<_> = (1..=len).map(|id| Character::new(place(id)).with_id(id)).collect();
    let mut scene: Scene =
        [(0, Aabb::new([-99.0, -1.0, -99.0], [99.0, 0.0, 99.0]))].into_iter().collect();
    let (wanted, mut crowd) = (vec![Vec3::Y * -0.05; people.len()], Crowd::new());
    let calls = AtomicUsize::new(0);
    let filter = |_| {
        calls.fetch_add(1, Ordering::Relaxed);
        true
    };
    let counts = counted(|| {
        for _ in 0..3 {
            scene.edit().extend((1..).zip(people.iter().map(|it| person.shape_of(it))));
            crowd.step(&scene.query().filter(&filter), &mut people, &wanted, |_| &person);
        }
    });
    [calls.into_inner(), counts.lanes]
}

#[test]
fn four_times_the_pile_is_about_four_times_the_work() {
    for reach in [0.0, 0.4] {
        let (small, large) = (work(600, reach), work(2400, reach));
        holds!(large[0] <= 7 * small[0] && large[1] <= 7 * small[1], reach, small, large);
    }
}
