//! The part of the run with meshes and height fields, alone and among other shapes.

use alloc::vec::Vec;

use cullet::{HeightField, Hull, Mesh, Obb, Ray, Scene, Shape, Sweep, Velocity};
use cullet::{Properties, View, Visibility};
use glam::{Affine3A, Vec3};

use super::Setup;
use super::digest::{Digest, Order};
use super::narrow::{ask, shape};
use super::probes::Probes;
use super::world::{Kind, World};

const LEN: usize = 24;

/// An octahedron with uneven corners.
fn gem(world: &mut World) -> Mesh {
    let corner =
        |index: usize| Vec3::AXES[index / 2] * [1.0, -1.0][index % 2] + world.vector() * 0.25;
    let faces =
        [[0u16, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]];
    Mesh::new(&Vec::from_iter((0..6).map(corner)), &faces).unwrap()
}

pub fn verbs(setup: Setup, world: &mut World, digest: &mut Digest) {
    let vertices = Vec::from_iter((0..150).map(|index| world.place(index / 7) + world.vector()));
    let triangles = Vec::from_iter((0..148u32).map(|first| [first, first + 1, first + 2]));
    let (strip, gem) = (Mesh::new(&vertices, &triangles).unwrap(), gem(world));
    let heights = Vec::from_iter((0..11 * 6).map(|_| world.unit().max(0.5)));
    let mut field = HeightField::new([11, 6], [0.7, 1.0], &heights).unwrap();
    field.set_holes([3, 1], [2, 1], true).unwrap();

    let hulls = [Hull::new((0..9).map(|_| world.direction())).unwrap()];
    let object = |index: usize| -> Shape {
        let place = world.place(index);
        match index % 3 {
            0 if index == 0 => field.placed(&Obb::around(world, place).transform).into(),
            0 => gem.placed(&Obb::around(world, place).transform).into(),
            _ => shape(world, &hulls, place),
        }
    };
    let scene: Scene = (0..).zip((0..LEN).map(object)).collect();
    let velocity = |index| {
        let straight = Velocity::new(world.direction() * 2.0);
        if index == 4 {
            straight.with_spin(world.direction(), world.place(index))
        } else {
            straight
        }
    };
    let velocities: Vec<_> = (0..LEN).map(velocity).collect();

    let centers = Vec::from_iter((0..8).map(|index| world.place(3 * index)));
    let samples = Vec::from_iter((0..8).map(|x| Vec3::new(x as f32 * 0.7, 0.5, 2.0)));
    for (query, order, targets) in [
        (setup.query(&strip), Order::Promised, &vertices[..8]),
        (setup.query(&field), Order::Promised, &samples),
        (setup.query(&scene), Order::OfTree, &centers),
    ] {
        let (mut probes, eye) = (Probes::default(), world.direction() * 9.0);
        // Sixteen close neighbours go as a packet.
        let close = |step| Ray::new(eye, targets[1] - eye + Vec3::Z * (step as f32 / 512.0));
        probes.rays.extend((0..16).map(close));
        for &target in targets {
            // The first passes through a corner.
            let ray = |step| Ray::new(eye, target - eye + Vec3::X * (step as f32 / 16.0));
            probes.rays.extend((0..4).map(ray));
            let way = world.direction() * 2.0;
            let sweep = Sweep::new(shape(world, &hulls, target - way), way * 2.0);
            probes.sweeps.push(if world.one_in(2) { sweep.sliding() } else { sweep });
            probes.shapes.push(shape(world, &hulls, target));
            probes.points.push(target + way);
        }
        probes.pairs.extend((0..12).map(|id| [id, id + 1 + id % 3]));
        probes.ask(query, order, digest);
        ask(query, order, &probes, &velocities, digest);
    }
    let depths = Vec::from_iter((0..8).map(|_| gem.signed_distance(world.vector() * 0.6).unwrap()));
    digest.list(&depths, Order::Promised);
    hidden(setup, world, &gem, digest);
}

/// What a few large gems hide of a cloud of points.
fn hidden(setup: Setup, world: &mut World, gem: &Mesh, digest: &mut Digest) {
    let mut scene: Scene = (0..300).map(|id| (id, world.vector() * 20.0)).collect();
    for id in 300..304 {
        let place = Affine3A::from_translation(world.direction() * 7.0);
        let shape = gem.placed(&(place * Affine3A::from_scale(Vec3::splat(5.0))).to_cols_array());
        scene.edit().set_with(id, shape, Properties::new().with_occludes(true));
    }
    let views = View::point_light([0.0; 3], 40.0).unwrap().map(|it| it.with_occlusion().unwrap());
    let mut visibility = Visibility::new();
    setup.query(&scene).cull_views(&views, &mut visibility);
    visibility.views().iter().for_each(|seen| digest.list(seen.ids(), Order::OfTree));
    assert!(visibility.views().iter().map(|seen| seen.ids().len()).sum::<usize>() < 280);
}
