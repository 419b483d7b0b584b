//! Box3D's routines for each kind of pair.

use std::ptr::{self, NonNull};

use box3d_sys as b3;
use glam::Vec3;

use super::{CAPACITY, CONTENDER, from_b3, to_b3, to_point};
use crate::bench::{Bench, Group, Solid};
use crate::contenders::answers::{Gap, Hit, Manifolds, Point};
use crate::workloads::contacts::{
    BOX_HALF_EXTENTS, CAPSULE_HALF_AXIS, CAPSULE_RADIUS, Cloud, ContactPair, MARGIN, Pose,
    SPHERE_RADIUS,
};

/// A hull that Box3D has built, and the points that it was built from.
struct Hull {
    data: NonNull<b3::b3HullData>,
    points: Vec<b3::b3Vec3>,
}

impl Hull {
    fn new(cloud: Cloud) -> Self {
        let points = cloud.map(to_b3).to_vec();
        let len = points.len() as i32;
        // SAFETY: `points` holds `len` points.
        let data = unsafe { b3::b3CreateHull(points.as_ptr(), len, len) };
        Self { data: NonNull::new(data).expect("a cloud should enclose a volume"), points }
    }

    fn proxy(&self) -> b3::b3ShapeProxy {
        let count = self.points.len() as i32;
        b3::b3ShapeProxy { points: self.points.as_ptr(), count, radius: 0.0 }
    }
}

impl Drop for Hull {
    fn drop(&mut self) {
        // SAFETY: `data` came from `b3CreateHull`, and nothing else frees it.
        unsafe { b3::b3DestroyHull(self.data.as_ptr()) }
    }
}

pub fn run(bench: &Bench) {
    if !bench.wants(Group::Contacts) {
        return;
    }
    let contacts = bench.scene.contacts();
    let pairs = &contacts.pairs;
    let poses: Vec<_> = pairs.iter().map(|pair| pair.poses).collect();
    let hulls = contacts.clouds.map(Hull::new);
    let sides: Vec<_> = pairs.iter().map(|pair| pair.hulls.map(|index| &hulls[index])).collect();

    // Box3D's own margin equals ours, but its spheres go without. Growing each by half of it
    // changes neither the normal nor the point, which lies midway between the surfaces.
    let sphere = b3::b3Sphere { center: to_b3(Vec3::ZERO), radius: SPHERE_RADIUS + MARGIN / 2.0 };
    manifolds(bench, Solid::Sphere, &poses, MARGIN, |_, relative, manifold| {
        // SAFETY: the manifold has room for `CAPACITY` points.
        unsafe { b3::b3CollideSpheres(manifold, CAPACITY, &sphere, &sphere, relative) }
    });

    let end = Vec3::Y * CAPSULE_HALF_AXIS;
    let capsule =
        b3::b3Capsule { center1: to_b3(-end), center2: to_b3(end), radius: CAPSULE_RADIUS };
    manifolds(bench, Solid::Capsule, &poses, 0.0, |_, relative, manifold| {
        // SAFETY: the manifold has room for `CAPACITY` points.
        unsafe { b3::b3CollideCapsules(manifold, CAPACITY, &capsule, &capsule, relative) }
    });

    let Vec3 { x, y, z } = BOX_HALF_EXTENTS;
    // SAFETY: it takes and returns plain values.
    let cuboid = unsafe { b3::b3MakeBoxHull(x, y, z) };
    manifolds(bench, Solid::Box, &poses, 0.0, |_, relative, manifold| {
        let hull = ptr::from_ref(&cuboid).cast();
        let mut cache = b3::b3SATCache::default();
        // SAFETY: the manifold has room for `CAPACITY` points. A box starts with its hull's
        // header, and `hull` also covers the arrays that follow that.
        unsafe { b3::b3CollideHulls(manifold, CAPACITY, hull, hull, relative, &mut cache) }
    });

    manifolds(bench, Solid::Hull, &poses, 0.0, |index, relative, manifold| {
        let [a, b] = sides[index].map(|hull| hull.data.as_ptr());
        let mut cache = b3::b3SATCache::default();
        // SAFETY: the manifold has room for `CAPACITY` points, and both hulls are alive.
        unsafe { b3::b3CollideHulls(manifold, CAPACITY, a, b, relative, &mut cache) }
    });
    distances(bench, &poses, &sides);
    sweeps(bench, pairs, &sides);
}

/// `collide` takes a pair's index, its second pose in the frame of its first, and an empty
/// manifold with room for `CAPACITY` points. Its shapes are too large by `growth` between them.
fn manifolds(
    bench: &Bench,
    solid: Solid,
    poses: &[[Pose; 2]],
    growth: f32,
    collide: impl Fn(usize, b3::b3Transform, &mut b3::b3LocalManifold),
) {
    let mut points = [b3::b3LocalManifoldPoint::default(); CAPACITY as usize];
    let mut manifold = b3::b3LocalManifold::default();
    let collide_all = |out: &mut Manifolds| {
        out.clear();
        for (index, [a, b]) in poses.iter().enumerate() {
            manifold.points = points.as_mut_ptr();
            manifold.pointCount = 0;
            collide(index, relative(a, b), &mut manifold);
            if manifold.pointCount == 0 {
                continue;
            }
            let place = |point: &b3::b3LocalManifoldPoint| Point {
                position: to_world(a, point.point),
                depth: -point.separation - growth,
                ..to_point(point)
            };
            let found = points[..manifold.pointCount as usize].iter().map(place);
            out.push(index as u32, a.rotation * from_b3(manifold.normal), found);
        }
    };
    bench.manifolds(solid, CONTENDER, collide_all, Manifolds::depths);
}

fn distances(bench: &Bench, poses: &[[Pose; 2]], sides: &[[&Hull; 2]]) {
    let measure = |out: &mut Vec<Gap>| {
        out.clear();
        for (([a, b], [hull_a, hull_b]), pair) in poses.iter().zip(sides).zip(0..) {
            let input = b3::b3DistanceInput {
                proxyA: hull_a.proxy(),
                proxyB: hull_b.proxy(),
                transform: relative(a, b),
                useRadii: false,
            };
            let mut cache = b3::b3SimplexCache::default();
            // SAFETY: the proxies' points are alive, and the list of simplexes may be null.
            let gap = unsafe { b3::b3ShapeDistance(&input, &mut cache, ptr::null_mut(), 0) };
            if gap.distance > 0.0 {
                let points = [to_world(a, gap.pointA), to_world(a, gap.pointB)];
                out.push(Gap { pair, distance: gap.distance, points });
            }
        }
    };
    bench.distances(CONTENDER, measure, |gaps| gaps.iter().map(|gap| gap.distance).collect());
}

fn sweeps(bench: &Bench, pairs: &[ContactPair], sides: &[[&Hull; 2]]) {
    let to_sweep = |pair: &ContactPair| {
        let [a, b] = pair.poses;
        (a, Pose { position: pair.sweep_start, ..b }, pair.sweep_delta)
    };
    let sweeps: Vec<_> = pairs.iter().map(to_sweep).collect();
    let sweep = |out: &mut Vec<Hit>| {
        out.clear();
        for (((a, b, delta), [hull_a, hull_b]), pair) in sweeps.iter().zip(sides).zip(0..) {
            let input = b3::b3ShapeCastPairInput {
                proxyA: hull_a.proxy(),
                proxyB: hull_b.proxy(),
                transform: relative(a, b),
                translationB: to_b3(a.rotation.conjugate() * *delta),
                maxFraction: 1.0,
                canEncroach: false,
            };
            // SAFETY: the proxies' points are alive.
            let hit = unsafe { b3::b3ShapeCast(&input) };
            if hit.hit {
                let (point, normal) = (to_world(a, hit.point), a.rotation * from_b3(hit.normal));
                out.push(Hit { pair, t: hit.fraction, point, normal });
            }
        }
    };
    bench.sweeps(CONTENDER, sweep, |hits| hits.iter().map(|hit| hit.t).collect());
}

/// `b` in the frame of `a`. Box3D's own function for this is inline, so the bindings lack it.
#[inline(always)]
fn relative(a: &Pose, b: &Pose) -> b3::b3Transform {
    let inverse = a.rotation.conjugate();
    let rotation = inverse * b.rotation;
    b3::b3Transform {
        p: to_b3(inverse * (b.position - a.position)),
        q: b3::b3Quat { v: to_b3(rotation.xyz()), s: rotation.w },
    }
}

#[inline(always)]
fn to_world(pose: &Pose, point: b3::b3Vec3) -> Vec3 {
    pose.rotation * from_b3(point) + pose.position
}
