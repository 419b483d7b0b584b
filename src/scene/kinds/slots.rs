//! The shapes in a tree's leaves that are more than their boxes.

use crate::bvh::Slot;
use crate::scene::paged::{Paged, has, put};
use crate::scene::pool::{Loan, Pool};
use crate::shape::{Kind, Obb, Shape};
use crate::simd::{LANES, Lanes, prefetch};

/// The kinds in a leaf's lanes, as bits, and the blocks that it has been lent. Lanes that are not
/// in use hold anything.
#[derive(Clone, Copy, Default)]
pub(crate) struct Kinds {
    exact: u16,
    spheres: u16,
    obbs: u16,
    /// Of the oriented boxes, those that [hold their own origin](Obb::holds_origin).
    pub(super) hold_origin: u16,
    sphere_block: Loan,
    obb_block: Loan,
}

impl Kinds {
    /// The lanes that need a test of their own after that of their boxes.
    #[inline(always)]
    pub fn exact(&self) -> u32 {
        self.exact.into()
    }

    #[inline(always)]
    pub(super) fn of(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Sphere => self.spheres.into(),
            Kind::Aabb => (!self.exact).into(),
            Kind::Obb => self.obbs.into(),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Shapes {
    kinds: Paged<Kinds>,
    spheres: Pool<[Lanes; 4]>,
    /// Object by object: in a leaf their bounds settle most tests, and a move touches two cache
    /// lines where columns would touch eighteen.
    obbs: Pool<[Obb; LANES]>,
}

impl Shapes {
    /// Whether some object has been something else than a box.
    #[inline(always)]
    pub fn has_exact(&self) -> bool {
        !self.kinds.is_unused()
    }

    /// Whether some object has been of a kind that [`clear_misses`](super::Leaf::clear_misses) knows.
    #[inline(always)]
    pub fn has_round(&self) -> bool {
        !self.spheres.is_unused()
    }

    /// Whether some object has been of a kind that may fill next to nothing of its box.
    #[inline(always)]
    pub fn has_slanted(&self) -> bool {
        !self.obbs.is_unused()
    }

    #[inline(always)]
    pub fn kinds(&self, leaf: u32) -> Kinds {
        self.kinds.get(leaf).copied().unwrap_or_default()
    }

    /// The spheres of a leaf that has some.
    #[inline(always)]
    pub(super) fn spheres(&self, kinds: &Kinds) -> &[Lanes; 4] {
        self.spheres.block(kinds.sphere_block)
    }

    /// The oriented boxes of a leaf that has some.
    #[inline(always)]
    pub(super) fn obbs(&self, kinds: &Kinds) -> &[Obb; LANES] {
        self.obbs.block(kinds.obb_block)
    }

    /// The oriented box at a `slot` that has one.
    #[inline(always)]
    pub fn obb(&self, slot: Slot) -> &Obb {
        &self.obbs(&self.kinds(slot.node()))[slot.lane()]
    }

    /// The shape at `slot`, unless it is a box.
    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<Shape> {
        let (kinds, lane) = (self.kinds.get(slot.node())?, slot.lane());
        match Kind::ALL.into_iter().find(|&kind| has(kinds.of(kind) as u16, lane))? {
            Kind::Sphere => Some(Shape::Sphere(self.spheres.get(kinds.sphere_block, lane))),
            Kind::Aabb => None,
            Kind::Obb => Some(Shape::Obb(self.obbs.block(kinds.obb_block)[lane])),
        }
    }

    /// Starts loading the shape at `slot`, unless it is a box.
    #[inline(always)]
    pub fn prefetch(&self, slot: Slot) {
        let (kinds, lane) = (self.kinds(slot.node()), slot.lane());
        if has(kinds.spheres, lane) {
            prefetch(self.spheres(&kinds));
        } else if has(kinds.obbs, lane) {
            prefetch(&self.obbs.block(kinds.obb_block)[lane]);
        }
    }

    /// Of a box it keeps only that it is one.
    #[inline(always)]
    pub fn set(&mut self, slot: Slot, shape: &Shape) {
        let (kind, lane) = (shape.kind(), slot.lane());
        let Some(kinds) = self.kinds.get_mut(slot.node(), kind != Kind::Aabb) else { return };
        put(&mut kinds.exact, lane, kind != Kind::Aabb);
        put(&mut kinds.spheres, lane, kind == Kind::Sphere);
        put(&mut kinds.obbs, lane, kind == Kind::Obb);
        match shape {
            Shape::Sphere(sphere) => self.spheres.set(&mut kinds.sphere_block, lane, sphere),
            Shape::Aabb(_) => {}
            Shape::Obb(obb) => {
                put(&mut kinds.hold_origin, lane, obb.holds_origin());
                self.obbs.block_mut(&mut kinds.obb_block)[lane] = *obb;
            }
        }
    }

    /// Takes back what a leaf that is being freed was lent.
    pub fn release(&mut self, leaf: u32) {
        if let Some(kinds) = self.kinds.get_mut(leaf, false).map(core::mem::take) {
            self.spheres.release(kinds.sphere_block);
            self.obbs.release(kinds.obb_block);
        }
    }

    pub fn shrink_to_fit(&mut self) {
        let Self { kinds, spheres, obbs } = self;
        kinds.shrink_to_fit();
        spheres.shrink_to_fit();
        obbs.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        let Self { kinds, spheres, obbs } = self;
        kinds.clear();
        spheres.clear();
        obbs.clear();
    }
}
