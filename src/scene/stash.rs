//! What objects have besides their boxes, while a builder has them.

use alloc::vec::Vec;

use super::remainders::Remainder;
use super::{Objects, Properties};
use crate::bvh::{Slot, Stash};
use crate::shape::Shape;
use crate::simd::prefetch;

/// A list is empty if the tree does not use its table. They are read in no order, so that spares
/// many waits for memory.
#[derive(Default)]
pub(crate) struct Loads {
    shapes: Vec<Shape>,
    properties: Vec<Properties>,
    remainders: Vec<Remainder>,
}

impl Stash<Objects> for Loads {
    fn reset(&mut self, cargo: &Objects, count: usize) {
        fn reset<T>(list: &mut Vec<T>, is_used: bool, count: usize) {
            list.clear();
            list.reserve_exact(if is_used { count } else { 0 });
        }
        reset(&mut self.shapes, cargo.shapes.has_exact(), count);
        reset(&mut self.properties, cargo.traits.has_any(), count);
        reset(&mut self.remainders, cargo.remainders.has_any(), count);
    }

    #[inline(always)]
    fn push(&mut self, cargo: &Objects, slot: Slot) {
        if cargo.shapes.has_exact() {
            self.shapes.push(cargo.shape_or_box(slot));
        }
        if cargo.traits.has_any() {
            self.properties.push(cargo.traits.get(slot));
        }
        if cargo.remainders.has_any() {
            self.remainders.push(cargo.remainders.get(slot));
        }
    }

    #[inline(always)]
    fn prefetch(&self, number: usize) {
        self.shapes.get(number).inspect(|it| prefetch(*it));
        self.properties.get(number).inspect(|it| prefetch(*it));
        self.remainders.get(number).inspect(|it| prefetch(*it));
    }

    #[inline(always)]
    fn restore(&self, number: usize, cargo: &mut Objects, slot: Slot) {
        if let Some(shape) = self.shapes.get(number) {
            cargo.shapes.set(slot, shape);
        }
        if let Some(properties) = self.properties.get(number) {
            cargo.traits.set(slot, properties);
        }
        if let Some(remainder) = self.remainders.get(number) {
            cargo.remainders.set(slot, remainder);
        }
    }
}
