//! The narrow phase, on a list of pairs. Pair `i` has the objects `2 i` and `2 i + 1`.

use cullet::{Capsule, Capsules, Closest, Hull, Impact, Manifold, Manifolds, Obb, Obbs};
use cullet::{PlacedHull, Queries, Scene, Sphere, Spheres, Velocity};
use glam::Vec3;

use crate::bench::{Bench, Group, Solid};
use crate::workloads::contacts::{
    BOX_HALF_EXTENTS, CAPSULE_HALF_AXIS, CAPSULE_RADIUS, ContactPair, Contacts, MARGIN, Pose,
    SPHERE_RADIUS,
};

const CONTENDER: &str = "cullet";

pub fn run(bench: &Bench) {
    if !bench.wants(Group::Contacts) {
        return;
    }
    let Contacts { clouds, pairs } = bench.scene.contacts();
    let ids: Vec<_> = (0..pairs.len() as u32).map(|pair| [2 * pair, 2 * pair + 1]).collect();
    let poses = || pairs.iter().flat_map(|pair| pair.poses);
    manifolds(bench, Solid::Sphere, &poses().map(to_sphere).collect::<Spheres>(), &ids);
    manifolds(bench, Solid::Capsule, &poses().map(to_capsule).collect::<Capsules>(), &ids);
    manifolds(bench, Solid::Box, &poses().map(to_box).collect::<Obbs>(), &ids);

    let hulls = clouds.map(|cloud| Hull::new(cloud).expect("a cloud is finite"));
    let scene_of = |poses: fn(&ContactPair) -> [Pose; 2]| -> Scene {
        let sides = |pair| [0, 1].map(|side| to_hull(&hulls, pair, side, poses(pair)[side]));
        (0..).zip(pairs.iter().flat_map(sides)).collect()
    };
    let scene = scene_of(|pair| pair.poses);
    manifolds(bench, Solid::Hull, &scene, &ids);
    bench.distances(
        CONTENDER,
        |out: &mut Vec<Option<Closest>>| scene.closest_of(&ids, out),
        |out| out.iter().flatten().map(|closest| closest.distance).collect(),
    );

    let scene =
        scene_of(|pair| [pair.poses[0], Pose { position: pair.sweep_start, ..pair.poses[1] }]);
    let velocity = |id: u32| match id % 2 {
        0 => Velocity::default(),
        _ => Velocity::new(pairs[id as usize / 2].sweep_delta),
    };
    bench.sweeps(
        CONTENDER,
        |out: &mut Vec<Option<Impact>>| scene.impacts_of(&ids, velocity, out),
        |out| out.iter().flatten().map(|impact| impact.t).collect(),
    );
}

fn manifolds(bench: &Bench, solid: Solid, objects: &impl Queries, ids: &[[u32; 2]]) {
    bench.manifolds(
        solid,
        CONTENDER,
        |out: &mut Manifolds| objects.contacts_of(ids, MARGIN, out),
        |out| out.iter().map(Manifold::depth).collect(),
    );
}

pub fn to_sphere(pose: Pose) -> Sphere {
    Sphere::new(pose.position, SPHERE_RADIUS)
}

pub fn to_capsule(Pose { position, rotation }: Pose) -> Capsule {
    let half = rotation * Vec3::Y * CAPSULE_HALF_AXIS;
    Capsule::new(position - half, position + half, CAPSULE_RADIUS)
}

pub fn to_box(pose: Pose) -> Obb {
    Obb::new(pose.position, BOX_HALF_EXTENTS, pose.rotation)
}

/// The hull of one `side` of a pair.
pub fn to_hull(hulls: &[Hull], pair: &ContactPair, side: usize, pose: Pose) -> PlacedHull {
    hulls[pair.hulls[side]].placed(&pose.to_affine().to_cols_array())
}
