//! Moving everything at once.

use alloc::vec::Vec;
use core::ops::{Add, Sub};

use bytemuck::Zeroable;

use super::remainders::{ANCHOR, EXACT, Remainder};
use super::{Objects, Properties, Scene};
use crate::bvh::{Node, Slot};
use crate::error::{self, Error};
use crate::kernel::{self, Blocks, set_lane_aabb};
use crate::shape::float::{max, two_sum};
use crate::shape::{Aabb, IntoPoint, Shape};
use crate::simd::{Floats, Lanes, Mask, Simd, SimdLevel, dispatch, set_bits};

impl Scene {
    /// Moves every object and anchor by `offset`, and occluders follow their objects. That is how a
    /// large world brings its origin to the player. It is an edit that rebuilds nothing.
    ///
    /// Coordinates are rounded to the nearest `f32`. Still objects remember what that left out, so
    /// shifts do not wear them down. Invalid shapes stay where they are.
    ///
    /// ```
    /// use cullet::{Scene, Sphere};
    ///
    /// let pebble = Sphere::new([0.001, 0.0, 0.0], 0.01);
    /// let mut scene: Scene = [(1, pebble)].into_iter().collect();
    /// scene.shift([65_536.0, 0.0, 0.0])?;
    /// assert_eq!(scene.get(1), Some(Sphere::new([65_536.0, 0.0, 0.0], 0.01).into()));
    /// scene.shift([-65_536.0, 0.0, 0.0])?;
    /// assert_eq!(scene.get(1), Some(pebble.into()));
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the offset is not finite, or above 10³⁰. The scene is then unchanged.
    pub fn shift<D>(&mut self, offset: impl IntoPoint<D>) -> Result<(), Error> {
        self.shift_by(Offset::new(offset.into_point())?);
        Ok(())
    }

    /// The sum of all [shifts](Self::shift): where the first origin now lies.
    pub fn total_shift(&self) -> [f64; 3] {
        self.total_shift
    }

    fn shift_by(&mut self, offset: Offset) {
        if self.editing {
            self.edit().commit();
        }
        if offset.0 == [0.0; 3] {
            return;
        }
        if self.still.is_some() {
            let tree = &mut self.still_mut().tree;
            tree.shift(offset.0, &mut |cargo, leaf, lanes| offset.move_leaf(cargo, leaf, lanes));
            for slot in tree.invalid_slots().collect::<Vec<_>>() {
                offset.move_anchor_at(&mut tree.cargo, slot);
            }
        }
        self.movers.shift(offset);
        (0..3).for_each(|k| self.total_shift[k] += f64::from(offset.0[k]));
        self.changes.record_all();
        self.edit().commit();
    }
}

/// How far to move things. It is small enough that no finite coordinate overflows.
#[derive(Clone, Copy)]
pub(super) struct Offset(pub [f32; 3]);

impl Offset {
    pub fn new(offset: [f32; 3]) -> Result<Self, Error> {
        error::finite("offset", &offset)?;
        let is_small = offset.iter().all(|part| part.abs() <= 1e30);
        let error = Error::OutOfRange { what: "offset", range: "at most 1e30 on each axis" };
        is_small.then_some(Self(offset)).ok_or(error)
    }

    /// A coordinate that is not finite stays. [`move_corner`](Self::move_corner) repeats these
    /// operations in this order.
    #[inline(always)]
    fn move_point(self, point: &mut [f32; 3], remainder: &mut [f32; 3]) {
        for k in (0..3).filter(|&k| self.0[k] != 0.0) {
            let [new, lost] = add_exactly([point[k], remainder[k]], self.0[k]);
            if lost.is_finite() {
                (point[k], remainder[k]) = (new, lost);
            }
        }
    }

    /// The shape and what is left out of it afterwards. It stays as valid or invalid as it was.
    #[inline]
    pub fn move_shape(self, shape: &Shape, remainder: &mut Remainder) -> Shape {
        if !shape.is_valid() {
            return shape.clone();
        }
        let mut moved = shape.moved(|number, point| self.move_point(point, &mut remainder[number]));
        if let Shape::Aabb(aabb) = &mut moved {
            (0..3).for_each(|k| aabb.max[k] = max(aabb.min[k], aabb.max[k]));
        }
        moved
    }

    #[inline]
    pub fn move_anchor(self, properties: &mut Properties, remainder: &mut Remainder) {
        if let Some(anchor) = &mut properties.anchor {
            self.move_point(anchor, &mut remainder[ANCHOR]);
        }
    }

    /// [`move_shape`](Self::move_shape) and [`move_anchor`](Self::move_anchor), for what remembers
    /// no remainder.
    pub fn move_object(self, shape: &Shape, mut properties: Properties) -> (Shape, Properties) {
        let mut remainder = EXACT;
        self.move_anchor(&mut properties, &mut remainder);
        (self.move_shape(shape, &mut remainder), properties)
    }

    fn move_anchor_at(self, cargo: &mut Objects, slot: Slot) {
        let (mut properties, mut remainder) = (cargo.traits.get(slot), cargo.remainders.get(slot));
        self.move_anchor(&mut properties, &mut remainder);
        cargo.traits.store(slot, &properties);
        cargo.remainders.set(slot, &remainder);
    }

    /// Moves the objects in some `lanes` of a leaf, and returns the box around them.
    pub fn move_leaf(
        self,
        cargo: &mut Objects,
        (leaf, node): (u32, &mut Node),
        lanes: u32,
    ) -> Aabb {
        let exact = lanes & cargo.shapes.kinds(leaf).exact();
        for slot in set_bits(exact).map(|lane| Slot::new(leaf, lane)) {
            let mut remainder = cargo.remainders.get(slot);
            let shape = cargo.shapes.get(slot).expect("it is more than a box");
            let shape = self.move_shape(&shape, &mut remainder);
            cargo.shapes.set(slot, &shape);
            cargo.remainders.set(slot, &remainder);
            set_lane_aabb(&mut node.bounds, slot.lane(), &shape.leaf_box());
        }
        let anchored = lanes & u32::from(cargo.traits.marks(leaf).anchored);
        set_bits(anchored).for_each(|lane| self.move_anchor_at(cargo, Slot::new(leaf, lane)));
        dispatch!(SimdLevel::best(), simd => {
            if exact != lanes {
                self.move_boxes(simd, cargo, (leaf, node), Mask::from_bits(simd, lanes & !exact));
            }
            kernel::enclose(&node.bounds.as_slice().fields(simd, 0))
        })
    }

    #[inline(always)]
    fn move_boxes<S: Simd>(
        self,
        simd: S,
        cargo: &mut Objects,
        (leaf, node): (u32, &mut Node),
        boxes: Mask<S>,
    ) {
        for corner in 0..2 {
            if let Some(remainders) = cargo.remainders.block_mut(leaf, corner, false) {
                self.move_corner(simd, (node, corner), remainders, boxes);
                continue;
            }
            let mut fresh = [Lanes::zeroed(); 3];
            self.move_corner(simd, (node, corner), &mut fresh, boxes);
            let is_inexact =
                fresh.iter().flat_map(|it| it.0).fold(false, |any, it| any | (it != 0.0));
            if let Some(remainders) = cargo.remainders.block_mut(leaf, corner, is_inexact) {
                *remainders = fresh;
            }
        }
    }

    /// The least corner of some `boxes` must go first.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn move_corner<S: Simd>(
        self,
        simd: S,
        (node, corner): (&mut Node, usize),
        remainders: &mut [Lanes; 3],
        boxes: Mask<S>,
    ) {
        for (k, remainders) in remainders.iter_mut().enumerate() {
            if self.0[k] == 0.0 {
                continue;
            }
            let old = Floats::load(simd, &node.bounds[3 * corner + k].0);
            let remainder = Floats::load(simd, &remainders.0);
            let [mut new, lost] = add_exactly([old, remainder], old.filled(self.0[k]));
            let moves = boxes & lost.abs().lt(f32::INFINITY);
            if corner == 1 {
                new = Floats::load(simd, &node.bounds[k].0).max(new);
            }
            node.bounds[3 * corner + k].0 = moves.select(new, old).to_array();
            remainders.0 = moves.select(lost, remainder).to_array();
        }
    }
}

/// Adds to a coordinate and its remainder (Joldes, Muller and Popescu, "Tight and Rigorous Error
/// Bounds for Basic Building Blocks of Double-Word Arithmetic", 2017). The new remainder is not
/// finite if the coordinate is not.
#[cfg_attr(not(unoptimised), inline(always))]
fn add_exactly<T: Copy + Add<Output = T> + Sub<Output = T>>(
    [value, rest]: [T; 2],
    step: T,
) -> [T; 2] {
    let [sum, lost] = two_sum(value, step);
    let (lost, new) = (lost + rest, sum + (lost + rest));
    [new, lost - (new - sum)]
}
