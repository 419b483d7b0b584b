//! What the kernels find, and how a lane of it becomes a manifold.

use bytemuck::{Pod, Zeroable};

use super::vector::Vector;
use crate::shape::{Contact, Manifold};
use crate::simd::{LANES, Lanes, Register, RegisterMask, Simd};

/// A contact in each lane.
#[derive(Clone, Copy)]
pub(super) struct Point<S: Simd> {
    pub at: Vector<S>,
    pub gap: Register<S>,
    /// The first shape's label times [`FIRST`], plus the second's.
    pub id: Register<S>,
}

impl<S: Simd> Point<S> {
    /// `self` where `mask` holds, and otherwise `other`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pick(self, mask: RegisterMask<S>, other: Self) -> Self {
        Self {
            at: self.at.pick(mask, other.at),
            gap: mask.select(self.gap, other.gap),
            id: mask.select(self.id, other.id),
        }
    }
}

/// Labels are those of the convex core, but that an edge's has [`EDGE`] for its top bit. Two then fit a
/// float.
pub(super) const FIRST: f32 = 4096.0;
pub(super) const EDGE: f32 = 2048.0;

/// What a kernel found in a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Touches {
    normal: [Lanes; 3],
    /// Position, depth and id. Those past a lane's count are zero.
    points: [[Lanes; 5]; 4],
    counts: Lanes,
}

/// How a register's pairs lie, as bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// Those that are clearly beyond the margin.
    pub missed: u32,
    /// Those that have a manifold, and those that are clearly within the margin.
    pub solved: u32,
    pub sure: u32,
}

impl Touches {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn write<S: Simd>(
        &mut self,
        first: usize,
        normal: Vector<S>,
        points: &[Point<S>],
        count: Register<S>,
        margin: f32,
    ) {
        for k in 0..3 {
            (normal.0[k] + 0.0).write(&mut self.normal[k].0, first);
        }
        count.write(&mut self.counts.0, first);
        for (index, (Point { at, gap, id }, out)) in points.iter().zip(&mut self.points).enumerate()
        {
            let values = [at.0[0], at.0[1], at.0[2], -gap.min(margin), *id];
            for (value, out) in values.into_iter().zip(out) {
                count.gt(index as f32).select(value + 0.0, 0.0).write(&mut out.0, first);
            }
        }
    }

    /// The manifold in a lane, which has up to `N` points.
    #[inline(always)]
    pub fn manifold<const N: usize>(&self, lane: usize) -> Manifold {
        let lane = lane % LANES;
        let mut manifold = Manifold::new(self.normal.each_ref().map(|it| it.0[lane]));
        manifold.len = if N == 1 { 1 } else { self.counts.0[lane] as u8 as u32 };
        for (contact, fields) in manifold.contacts[..N].iter_mut().zip(&self.points) {
            let [x, y, z, depth, id] = fields.each_ref().map(|it| it.0[lane]);
            let id = if N == 1 { 0 } else { id as u32 };
            let id = id & 0x7ff | (id & 0x7f_f800) << 4 | (id & 0x80_0000) << 8;
            *contact = Contact { point: [x, y, z], depth, id };
        }
        manifold
    }
}
