//! The part of the run in which a crowd walks over rough ground, boxes and a platform that turns.

use alloc::vec::Vec;

use cullet::{Aabb, Capsule, Character, Controller, Crowd, HeightField, Obb, Scene};
use glam::Vec3;

use super::Setup;
use super::digest::{Digest, Order};
use super::world::World;

/// Enough for two threads.
const LEN: u32 = 50;

pub fn steps(setup: Setup, world: &mut World, digest: &mut Digest) {
    let heights = Vec::from_iter((0..12 * 12).map(|_| world.unit()));
    let mut scene: Scene =
        [(LEN, &HeightField::new([12; 2], [1.5; 2], &heights).unwrap())].into_iter().collect();
    for id in LEN + 2..LEN + 20 {
        let center = Vec3::new(8.0, 0.5, 8.0) + world.vector() * Vec3::new(7.0, 0.3, 7.0);
        scene.edit().set(id, Aabb::from_center_half_size(center, Vec3::splat(0.4)));
    }
    let controllers = [
        Controller::new(Capsule::new([0.0, 0.4, 0.0], [0.0, 1.4, 0.0], 0.4))
            .and_then(|it| it.with_step(0.5)),
        Controller::new(Aabb::new([-0.3, 0.0, -0.3], [0.3, 1.5, 0.3]))
            .and_then(|it| it.with_slope(0.6)),
    ]
    .map(Result::unwrap);
    let controller_of = |index: usize| &controllers[usize::from(index.is_multiple_of(8))];
    let person = |id: u32| {
        Character::new([2.0 + (id % 8) as f32 * 1.2, 1.3, 2.0 + (id / 8) as f32 * 1.2]).with_id(id)
    };
    let (mut people, mut crowd) = (Vec::from_iter((0..LEN).map(person)), Crowd::new());
    for step in 0..5 {
        let skew = step as f32 / 16.0;
        let frame = [1.0, 0.0, skew, 0.0, 1.0, 0.0, -skew, 0.0, 1.0, 4.0, 1.0, 4.0];
        let mut edit = scene.edit();
        edit.set(LEN + 1, Obb::from_local(Aabb::new([-2.0, -0.2, -2.0], [2.0, 0.2, 2.0]), &frame));
        edit.extend(
            (0..LEN).zip(&people).map(|(id, it)| (id, controller_of(id as usize).shape_of(it))),
        );
        edit.commit();
        let wanted = Vec::from_iter((0..LEN).map(|_| world.vector() * 0.5 - Vec3::Y * 0.45));
        let strides = crowd.step(&setup.query(&scene), &mut people, &wanted, controller_of);
        for (stride, person) in strides.iter().zip(&people) {
            digest.list(&[person.position(), stride.carried, [stride.turned; 3]], Order::Promised);
            for touch in person.ground().iter().chain(stride.touches()) {
                digest.word(touch.id.into());
                digest.list(&[touch.point, touch.normal], Order::Promised);
            }
        }
    }
}
