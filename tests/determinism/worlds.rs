//! The part of the run in which a world is streamed, shifted, saved and loaded.

use alloc::vec::Vec;

use cullet::{Broadphase, HeightField, Hull, Mesh, PairOptions, Properties, Queries, Ray, Scene};
use glam::Vec3;

use super::Setup;
use super::digest::{Digest, Order};
use super::world::World;

/// It was saved on x86-64.
const SAVED: &[u8] = include_bytes!("../scene/worlds/v1/scene.cullet");

pub fn bytes(setup: Setup, world: &mut World, digest: &mut Digest) {
    let mut scene = Scene::from_bytes(&[&[0], SAVED].concat()[1..]).unwrap();
    let rain = |x: u8| Ray::new([4096.0 + f32::from(x), 9.0, 0.0], [0.0, -1.0, 0.0]);
    (0..12).for_each(|x| digest.hit(setup.query(&scene).cast(&rain(x))));

    let points = Vec::from_iter((0..30).map(|_| world.vector()));
    let triangles = Vec::from_iter((0..40).map(|_| [0; 3].map(|_| world.below(30) as u32)));
    let heights = Vec::from_iter(points.iter().map(|point| point.y));
    let mut chunk = Scene::new();
    let mut edit = chunk.edit();
    edit.set(300, &Hull::new(points.iter().copied()).unwrap());
    edit.set(301, &Mesh::new(&points, &triangles).unwrap());
    edit.set(302, &HeightField::new([5, 6], [0.3; 2], &heights).unwrap());
    for id in 303..1000 {
        let place = world.vector() * 30.0;
        let shape = if id % 50 == 0 { world.spoilt_shape(place) } else { world.shape(place) };
        edit.set_with(id, shape, Properties::new().with_anchor(place));
    }
    edit.commit();
    setup.edit(&mut scene).attach(1, &chunk, world.vector() * 100.0).unwrap();
    let mut broadphase = Broadphase::new();
    for _ in 0..4 {
        let moved = (900..949).map(|id| (id, world.shape(Vec3::ZERO)));
        setup.edit(&mut scene).extend(moved);
        scene.shift(world.vector() * 1e3).unwrap();
        broadphase.update(&scene, &PairOptions::new().simd(setup.level)).unwrap();
    }
    for bytes in [scene.to_bytes(), broadphase.to_bytes()] {
        let checksum = u32::from_le_bytes(*bytes.last_chunk().unwrap());
        digest.list(&[bytes.len() as u32, checksum], Order::Promised);
    }
}
