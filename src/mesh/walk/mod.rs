//! The walk of every query through a mesh: nearest first, and pruned as hits come in.

mod frame;
mod ray;
mod solid;

pub(super) use ray::RayProbe;
pub(super) use solid::SolidProbe;

use super::geometry::Geometry;
use super::node::{Leaf, Link, Local, Node};
use crate::counts::count;
use crate::simd::{EIGHT, Octet, Simd, set_bits};

/// The limit that ends a walk.
pub(crate) const DONE: f32 = -1.0;

/// Looks at a triangle, and returns the greatest value that is still wanted.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&Local) -> f32;

/// A query, prepared for one mesh. Its tests give a floor under the value of each lane, which has no
/// sign and is not NaN, and the lanes whose floor is within `limit`.
pub(super) trait Probe {
    /// The greatest floor under which a value of `value` or less can lie.
    fn floor_limit(&self, value: f32) -> f32;

    fn boxes<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> (Octet<S>, u32);

    /// It may pass lanes that are not in use.
    fn triangles<S: Simd>(&self, simd: S, leaf: &Leaf, limit: f32) -> (Octet<S>, u32);
}

/// A node leaves at most seven lanes waiting for every three halvings.
const STACK: usize = (super::build::DEPTH.div_ceil(3) + 1) * (EIGHT - 1);

/// What a walk has yet to enter, as the bits of a floor above those of a link. The nearest is on top.
pub(super) struct Stack([u64; STACK]);

impl Stack {
    pub const EMPTY: Self = Self([0; STACK]);
}

/// Visits every triangle whose value may be `most` or less.
#[cfg_attr(not(unoptimised), inline(always))]
fn walk<S: Simd>(
    simd: S,
    geometry: &Geometry,
    probe: &impl Probe,
    Stack(stack): &mut Stack,
    most: f32,
    visit: Visit,
) {
    let (mut link, mut limit, mut len) = (geometry.root(), probe.floor_limit(most), 0);
    let room = &mut None;
    loop {
        count!(lanes += EIGHT);
        if link.is_leaf() {
            let leaf = geometry.leaf(link, room);
            let (floors, lanes) = probe.triangles(simd, &leaf, limit);
            let (floors, mut lanes) = (floors.values(), lanes & leaf.lanes);
            while let Some(lane) =
                set_bits(lanes).min_by_key(|&lane| floors[lane % EIGHT].to_bits())
                && floors[lane % EIGHT] <= limit
            {
                count!(scalar += 1);
                let most = visit(&leaf.triangle(lane));
                if most < 0.0 {
                    return;
                }
                (limit, lanes) = (probe.floor_limit(most), lanes ^ 1 << lane);
            }
        } else {
            let node = geometry.node(link, room);
            let (floors, lanes) = probe.boxes(simd, node, limit);
            if lanes != 0 {
                let floors = floors.values();
                let entry = |lane: usize| {
                    u64::from(floors[lane % EIGHT].to_bits()) << 32
                        | u64::from(node.links[lane % EIGHT].0)
                };
                let (first, bottom) = (lanes.trailing_zeros() as usize, len);
                link = node.links[first % EIGHT];
                if lanes & (lanes - 1) != 0 {
                    let mut nearest = entry(first);
                    for lane in set_bits(lanes & (lanes - 1)) {
                        let mut other = entry(lane).max(nearest);
                        nearest = entry(lane).min(nearest);
                        for waiting in &mut stack[bottom..len] {
                            (*waiting, other) = (other.max(*waiting), other.min(*waiting));
                        }
                        (stack[len], len) = (other, len + 1);
                    }
                    link = Link(nearest as u32);
                }
                continue;
            }
        }
        link = loop {
            let Some(top) = len.checked_sub(1) else { return };
            len = top;
            if f32::from_bits((stack[top] >> 32) as u32) <= limit {
                break Link(stack[top] as u32);
            }
        };
    }
}
