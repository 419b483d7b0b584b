//! The walk of every query through a mesh: nearest first, and pruned as hits come in.

mod frame;
mod ground;
mod interleaved;
mod packet;
mod point;
mod ray;
mod sheaf;
mod solid;
mod tube;

pub(super) use ground::Ground;
pub(super) use interleaved::Batch;
pub(super) use point::PointProbe;
pub(super) use ray::RayProbe;
pub(super) use solid::{SolidProbe, SweepProbe};

use super::Surface;
use super::node::{Boxes, Leaf, Link, Local};
use super::tree::Tree;
use crate::counts::count;
use crate::simd::{EIGHT, Octet, OctetMask, Simd, SimdLevel, set_bits};

/// The limit that ends a walk.
pub(crate) const DONE: f32 = -1.0;

/// Looks at a triangle, and returns the greatest value that is still wanted.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&Local) -> f32;

/// A query, prepared for one mesh. Its tests give a floor under the value of each lane, which has
/// no sign and is not NaN, and the lanes whose floor is within `limit`.
pub(super) trait Probe {
    /// The greatest floor under which a value of `value` or less can lie.
    fn floor_limit(&self, value: f32) -> f32;

    fn boxes<S: Simd>(&self, simd: S, boxes: &Boxes, limit: f32) -> (Octet<S>, OctetMask<S>);

    /// Above those lanes it may give the ones that are hit for certain.
    fn triangles<S: Simd>(&self, simd: S, leaf: &Leaf, limit: f32) -> (Octet<S>, u32);
}

/// A probe that also walks alone.
pub(super) trait Lone: Probe {
    /// [`walk`], on that level.
    fn walk_under(
        &self,
        level: SimdLevel,
        top: (Tree, Link),
        limit: &mut f32,
        visit: Visit,
    ) -> bool;

    /// Visits every triangle whose value may be `most` or less.
    #[inline(always)]
    fn walk(&self, surface: &Surface, most: f32, visit: Visit) {
        let tree = surface.geometry.tree();
        self.walk_under(surface.level, (tree, tree.root()), &mut self.floor_limit(most), visit);
    }
}

/// How many lanes can wait. A walk that needs more starts another.
const STACK: usize = 40;

/// Visits those `lanes` of a leaf whose `floors` stay within the `limit`, nearest first. Returns
/// whether the walk goes on.
#[inline(always)]
fn visit_lanes(
    leaf: &Leaf,
    (floors, mut lanes): (&[f32; EIGHT], u32),
    floor_limit: impl Fn(f32) -> f32,
    limit: &mut f32,
    mut visit: impl FnMut(&Local) -> f32,
) -> bool {
    while let Some(lane) = set_bits(lanes).min_by_key(|&lane| floors[lane % EIGHT].to_bits())
        && floors[lane % EIGHT] <= *limit
    {
        count!(scalar += 1);
        let most = visit(&leaf.triangle(lane));
        if most < 0.0 {
            return false;
        }
        (*limit, lanes) = (floor_limit(most), lanes ^ 1 << lane);
    }
    true
}

/// Visits every triangle under `link` whose floor is within the `limit`. Returns whether the walk
/// goes on.
#[cfg_attr(not(unoptimised), inline(always))]
fn walk<S: Simd>(
    simd: S,
    (tree, mut link): (Tree, Link),
    probe: &impl Lone,
    final_limit: &mut f32,
    visit: Visit,
) -> bool {
    let (mut limit, mut len) = (*final_limit, 0);
    // What it has yet to enter, as the bits of a floor above those of a link. The nearest is on
    // top.
    let (stack, room) = (&mut [0u64; STACK], &mut None);
    loop {
        if link.is_leaf() {
            count!(leaves += 1);
            let leaf = tree.leaf(simd, link, room);
            let (floors, lanes) = probe.triangles(simd, &leaf, limit);
            if !visit_lanes(
                &leaf,
                (&floors.values(), lanes),
                |most| probe.floor_limit(most),
                &mut limit,
                &mut *visit,
            ) {
                return false;
            }
        } else if len + EIGHT > STACK {
            *final_limit = limit;
            if !probe.walk_under(SimdLevel(simd.level()), (tree, link), final_limit, visit) {
                return false;
            }
            limit = *final_limit;
        } else {
            count!(lanes += EIGHT);
            let node = tree.node(simd, link, room);
            let (floors, lanes) = probe.boxes(simd, &node.bounds, limit);
            let lanes = lanes.bits();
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
                        tree.prefetch(Link(other as u32));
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
            let Some(top) = len.checked_sub(1) else {
                *final_limit = limit;
                return true;
            };
            len = top;
            if f32::from_bits((stack[top] >> 32) as u32) <= limit {
                break Link(stack[top] as u32);
            }
        };
    }
}
