//! Objects that keep moving. Their answers must be those of a still scene, so only order is pinned.

use alloc::vec::Vec;

use cullet::{Aabb, Ids, PairFinder, PairOptions, Queries, Scene, Shape};

use super::Setup;
use super::digest::{Digest, Hash, Order};
use super::world::World;

pub fn order(setup: Setup, world: &mut World) -> Hash {
    const LEN: usize = 3000;
    let mut objects: Vec<(u32, Shape)> = Vec::new();
    for index in 0..LEN {
        let place = world.place(index);
        // Only still ones may hold a NaN, for arithmetic on one differs between processors.
        let shape = if index % 90 == 0 { world.spoilt_shape(place) } else { world.shape(place) };
        objects.push((index as u32, shape));
    }
    let (mut scene, mut order): (Scene, _) = (objects.iter().cloned().collect(), Hash::default());
    let (mut finder, mut ids) = (PairFinder::new(), Ids::new());
    let mut ask = |scene: &Scene| {
        let mut digest = Digest::default();
        setup.query(scene).overlap(Aabb::new([-1e6; 3], [1e6; 3]), &mut ids);
        digest.list(&ids, Order::OfTree);
        let options = PairOptions::new().simd(setup.level);
        digest.list(finder.find(scene, &options).unwrap(), Order::OfTree);
        digest
    };
    for frame in 1..=24 {
        // Two in three drift with a wind, and a few of those jump.
        let wind = world.vector() * 0.5;
        for (_, shape) in objects.iter_mut().filter(|(id, _)| id % 3 != 0) {
            let way = world.vector() * if world.one_in(300) { 20.0 } else { 0.1 };
            *shape = shape.translated(wind + way);
        }
        setup.edit(&mut scene).extend(objects.iter().filter(|(id, _)| id % 3 != 0).cloned());
        if frame % 6 == 0 {
            let (moving, still) = (ask(&scene), ask(&objects.iter().cloned().collect()));
            assert!(moving.answers.0 == still.answers.0, "movers change an answer");
            order.add(moving.order.0);
        }
    }
    order
}
