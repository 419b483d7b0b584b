//! Box3D's routines, called without a world.

mod contacts;
mod meshes;

use box3d_sys as b3;
use glam::Vec3;

use super::answers::Point;
use crate::bench::Bench;

const CONTENDER: &str = "box3d";

/// Room for a manifold's points. Box3D reduces them to four.
const CAPACITY: i32 = b3::B3_MAX_MANIFOLD_POINTS as i32;

pub fn run(bench: &Bench) {
    contacts::run(bench);
    meshes::run(bench);
}

/// In the manifold's own frame.
#[inline(always)]
fn to_point(point: &b3::b3LocalManifoldPoint) -> Point {
    let b3::b3FeaturePair { owner1, index1, owner2, index2 } = point.pair;
    Point {
        position: from_b3(point.point),
        depth: -point.separation,
        id: u32::from_le_bytes([owner1, index1, owner2, index2]).into(),
    }
}

fn to_b3(vector: impl Into<Vec3>) -> b3::b3Vec3 {
    let Vec3 { x, y, z } = vector.into();
    b3::b3Vec3 { x, y, z }
}

fn from_b3(b3::b3Vec3 { x, y, z }: b3::b3Vec3) -> Vec3 {
    Vec3 { x, y, z }
}
