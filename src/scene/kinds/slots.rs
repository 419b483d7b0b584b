//! The shapes in a tree's leaves that are more than their boxes.

use alloc::borrow::Cow;

use super::Shelf;
use crate::bvh::Slot;
use crate::scene::paged::{Paged, has, put};
use crate::scene::pool::{Blank, Loan, Pool};
use crate::shape::{Form, Obb, Shape};
use crate::simd::{LANES, Lanes, prefetch, set_bits};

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
    other_block: Loan,
}

impl Kinds {
    /// The lanes that need a test of their own after that of their boxes.
    #[inline(always)]
    pub fn exact(&self) -> u32 {
        self.exact.into()
    }

    /// The lanes whose tests have no formula.
    #[inline(always)]
    pub fn costly(&self) -> u32 {
        self.of(Shelf::Others)
    }

    #[inline(always)]
    pub(super) fn of(&self, shelf: Shelf) -> u32 {
        match shelf {
            Shelf::Spheres => self.spheres.into(),
            Shelf::Boxes => (!self.exact).into(),
            Shelf::Obbs => self.obbs.into(),
            Shelf::Others => (self.exact & !(self.spheres | self.obbs)).into(),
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
    others: Pool<Others>,
}

/// A lane that is not in use holds [`Shape::NONE`], so that it keeps no hull or mesh alive.
#[derive(Clone)]
struct Others([Shape; LANES]);

impl Blank for Others {
    fn blank() -> Self {
        Self([Shape::NONE; LANES])
    }
}

impl Shapes {
    /// Whether some object has been something else than a box.
    #[inline(always)]
    pub fn has_exact(&self) -> bool {
        !self.kinds.is_unused()
    }

    /// Whether some object has been of a kind that [`clear_misses`](super::Leaf::clear_misses)
    /// knows.
    #[inline(always)]
    pub fn has_round(&self) -> bool {
        !self.spheres.is_unused()
    }

    /// Whether some object has been of a kind that may fill next to nothing of its box.
    #[inline(always)]
    pub fn has_slanted(&self) -> bool {
        !(self.obbs.is_unused() & self.others.is_unused())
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
    pub fn get(&self, slot: Slot) -> Option<Cow<'_, Shape>> {
        let (kinds, lane) = (self.kinds.get(slot.node())?, slot.lane());
        match Shelf::ALL.into_iter().find(|&shelf| has(kinds.of(shelf) as u16, lane))? {
            Shelf::Spheres => {
                Some(Cow::Owned(Shape::Sphere(self.spheres.get(kinds.sphere_block, lane))))
            }
            Shelf::Boxes => None,
            Shelf::Obbs => Some(Cow::Owned(Shape::Obb(self.obbs.block(kinds.obb_block)[lane]))),
            Shelf::Others => Some(Cow::Borrowed(&self.others.block(kinds.other_block).0[lane])),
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
        } else if has(kinds.exact, lane) {
            prefetch(&self.others.block(kinds.other_block).0[lane]);
        }
    }

    /// Of a box it keeps only that it is one.
    #[inline(always)]
    pub fn set(&mut self, slot: Slot, shape: &Shape) {
        let (shelf, lane) = (Shelf::of(shape), slot.lane());
        let Some(kinds) = self.kinds.get_mut(slot.node(), shelf != Shelf::Boxes) else { return };
        if shelf == Shelf::Others || has(kinds.of(Shelf::Others) as u16, lane) {
            Self::set_other(self.others.block_mut(&mut kinds.other_block), lane, shape);
        }
        put(&mut kinds.exact, lane, shelf != Shelf::Boxes);
        put(&mut kinds.spheres, lane, shelf == Shelf::Spheres);
        put(&mut kinds.obbs, lane, shelf == Shelf::Obbs);
        match shape.form() {
            Form::Sphere(sphere) => self.spheres.set(&mut kinds.sphere_block, lane, sphere),
            Form::Aabb(_) | Form::Convex(_) | Form::Mesh(_) => {}
            Form::Obb(obb) => {
                put(&mut kinds.hold_origin, lane, obb.holds_origin());
                self.obbs.block_mut(&mut kinds.obb_block)[lane] = *obb;
            }
        }
    }

    #[inline(never)]
    fn set_other(Others(others): &mut Others, lane: usize, shape: &Shape) {
        others[lane] = if Shelf::of(shape) == Shelf::Others { shape.clone() } else { Shape::NONE };
    }

    /// Lets go of the shapes in the lanes of `leaf` from `first` on, which are no longer in use.
    #[inline(always)]
    pub fn vacate(&mut self, leaf: u32, first: usize) {
        if !self.others.is_unused() {
            for lane in set_bits(self.kinds(leaf).of(Shelf::Others) >> first << first) {
                self.set(Slot::new(leaf, lane), &Shape::NONE);
            }
        }
    }

    /// Takes back what a leaf that is being freed was lent.
    pub fn release(&mut self, leaf: u32) {
        self.vacate(leaf, 0);
        if let Some(kinds) = self.kinds.get_mut(leaf, false).map(core::mem::take) {
            self.spheres.release(kinds.sphere_block);
            self.obbs.release(kinds.obb_block);
            self.others.release(kinds.other_block);
        }
    }

    pub fn shrink_to_fit(&mut self) {
        let Self { kinds, spheres, obbs, others } = self;
        kinds.shrink_to_fit();
        spheres.shrink_to_fit();
        obbs.shrink_to_fit();
        others.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        let Self { kinds, spheres, obbs, others } = self;
        kinds.clear();
        spheres.clear();
        obbs.clear();
        others.clear();
    }
}
