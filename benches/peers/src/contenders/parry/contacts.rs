//! parry's routines for each kind of pair, called without its dispatcher.

use glam::Vec3;
use parry3d::math::Pose;
use parry3d::query::gjk::{GJKResult, VoronoiSimplex};
use parry3d::query::{ContactManifold, ShapeCastOptions, TrackedContact, details};
use parry3d::shape::{Ball, Capsule, ConvexPolyhedron, Cuboid};

use crate::bench::{Bench, Solid};
use crate::contenders::answers::{Gap, Hit, Manifolds, Point};
use crate::workloads::contacts::{
    self, BOX_HALF_EXTENTS, CAPSULE_HALF_AXIS, CAPSULE_RADIUS, ContactPair, MARGIN, SPHERE_RADIUS,
};

const CONTENDER: &str = "parry";

pub fn run(bench: &Bench) {
    let contacts = bench.scene.contacts();
    let pairs = &contacts.pairs;
    let poses: Vec<_> = pairs.iter().map(|pair| pair.poses.map(to_pose)).collect();
    let hulls = contacts.clouds.map(|cloud| {
        ConvexPolyhedron::from_convex_hull(&cloud).expect("a cloud should enclose a volume")
    });
    let sides: Vec<_> = pairs.iter().map(|pair| pair.hulls.map(|index| &hulls[index])).collect();

    let ball = Ball::new(SPHERE_RADIUS);
    manifolds(bench, Solid::Sphere, &poses, |_, relative, manifold| {
        details::contact_manifold_ball_ball(relative, &ball, &ball, MARGIN, manifold);
    });
    let capsule = Capsule::new_y(CAPSULE_HALF_AXIS, CAPSULE_RADIUS);
    manifolds(bench, Solid::Capsule, &poses, |_, relative, manifold| {
        details::contact_manifold_capsule_capsule(relative, &capsule, &capsule, MARGIN, manifold);
    });
    let cuboid = Cuboid::new(BOX_HALF_EXTENTS);
    manifolds(bench, Solid::Box, &poses, |_, relative, manifold| {
        details::contact_manifold_cuboid_cuboid(relative, &cuboid, &cuboid, MARGIN, manifold);
    });
    manifolds(bench, Solid::Hull, &poses, |index, relative, manifold| {
        let [a, b] = sides[index];
        // The search starts from this normal, which would otherwise be the previous pair's.
        manifold.local_n1 = Vec3::ZERO;
        details::contact_manifold_pfm_pfm(relative, a, 0.0, None, b, 0.0, None, MARGIN, manifold);
    });
    distances(bench, &poses, &sides);
    sweeps(bench, pairs, &sides);
}

/// `collide` takes a pair's index, its second pose in the frame of its first, and no points.
fn manifolds(
    bench: &Bench,
    solid: Solid,
    poses: &[[Pose; 2]],
    collide: impl Fn(usize, &Pose, &mut ContactManifold<(), ()>),
) {
    let mut manifold = ContactManifold::new();
    let collide_all = |out: &mut Manifolds| {
        out.clear();
        for (index, [a, b]) in poses.iter().enumerate() {
            manifold.clear();
            collide(index, &a.inv_mul(b), &mut manifold);
            store(out, index as u32, a, &manifold, MARGIN);
        }
    };
    bench.manifolds(solid, CONTENDER, collide_all, Manifolds::depths);
}

/// Stores a manifold whose first shape stands at `pose`, unless it is empty.
#[inline(always)]
pub fn store(
    out: &mut Manifolds,
    pair: u32,
    pose: &Pose,
    manifold: &ContactManifold<(), ()>,
    margin: f32,
) {
    if manifold.points.is_empty() {
        return;
    }
    let to_point = |contact: &TrackedContact<()>| Point {
        position: pose.transform_point(contact.local_p1),
        depth: -contact.dist,
        id: u64::from(contact.fid1.0) << 32 | u64::from(contact.fid2.0),
    };
    // Clipping also leaves points that are far beyond the margin.
    let near = manifold.points.iter().filter(|contact| contact.dist <= margin);
    out.push(pair, pose.rotation * manifold.local_n1, near.map(to_point));
}

fn distances(bench: &Bench, poses: &[[Pose; 2]], sides: &[[&ConvexPolyhedron; 2]]) {
    let mut simplex = VoronoiSimplex::new();
    let measure = |out: &mut Vec<Gap>| {
        out.clear();
        for (([a, b], &[hull_a, hull_b]), pair) in poses.iter().zip(sides).zip(0..) {
            let relative = a.inv_mul(b);
            // By default the search starts from the hulls' far sides, which is slower.
            let result = details::closest_points_support_map_support_map_with_params(
                &relative,
                hull_a,
                hull_b,
                f32::MAX,
                &mut simplex,
                Some(relative.translation),
            );
            if let GJKResult::ClosestPoints(on_a, on_b, _) = result {
                let points = [a.transform_point(on_a), a.transform_point(on_b)];
                out.push(Gap { pair, distance: on_a.distance(on_b), points });
            }
        }
    };
    bench.distances(CONTENDER, measure, |gaps| gaps.iter().map(|gap| gap.distance).collect());
}

fn sweeps(bench: &Bench, pairs: &[ContactPair], sides: &[[&ConvexPolyhedron; 2]]) {
    let to_sweep = |pair: &ContactPair| {
        let [a, b] = pair.poses.map(to_pose);
        (a, Pose::from_parts(pair.sweep_start, b.rotation), pair.sweep_delta)
    };
    let sweeps: Vec<_> = pairs.iter().map(to_sweep).collect();
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let sweep = |out: &mut Vec<Hit>| {
        out.clear();
        for (((a, b, delta), &[hull_a, hull_b]), pair) in sweeps.iter().zip(sides).zip(0..) {
            let (relative, delta) = (a.inv_mul(b), a.inverse_transform_vector(*delta));
            let hit = details::cast_shapes_support_map_support_map(
                &relative, delta, hull_a, hull_b, options,
            );
            if let Some(hit) = hit {
                let (point, normal) = (a.transform_point(hit.witness1), a.rotation * hit.normal1);
                out.push(Hit { pair, t: hit.time_of_impact, point, normal });
            }
        }
    };
    bench.sweeps(CONTENDER, sweep, |hits| hits.iter().map(|hit| hit.t).collect());
}

pub fn to_pose(pose: contacts::Pose) -> Pose {
    Pose::from_parts(pose.position, pose.rotation)
}
