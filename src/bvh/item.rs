//! A box as a builder sees it.

use bytemuck::{Pod, Zeroable};

use crate::shape::Aabb;
use crate::shape::float::{max, min};

/// Boxes are cut off here when they are compared, so that no cost overflows.
pub(super) const HORIZON: f32 = 2e15;

/// A box to be placed, and two numbers that say which it is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Item {
    pub aabb: Aabb,
    pub id: u32,
    pub source: u32,
}

impl Default for Item {
    fn default() -> Self {
        Self { aabb: Aabb::EMPTY, id: 0, source: 0 }
    }
}

impl Item {
    /// Cuts the box off at the horizon, as dividing needs.
    #[inline(always)]
    pub fn new(aabb: &Aabb, id: u32, source: u32) -> Self {
        Self { aabb: within_horizon(aabb), id, source }
    }

    /// Twice the centre on axes 0 to 2, and the sum of the sides on axis 3. Splitting on that
    /// parts a few large boxes from many small ones.
    #[inline(always)]
    pub(super) fn key(&self, axis: usize) -> f32 {
        match axis {
            0..3 => self.aabb.min[axis] + self.aabb.max[axis],
            _ => {
                (self.aabb.max[0] - self.aabb.min[0])
                    + (self.aabb.max[1] - self.aabb.min[1])
                    + (self.aabb.max[2] - self.aabb.min[2])
            }
        }
    }
}

#[inline(always)]
pub(super) fn within_horizon(aabb: &Aabb) -> Aabb {
    let clamp = |value| min(max(value, -HORIZON), HORIZON);
    Aabb { min: aabb.min.map(clamp), max: aabb.max.map(clamp) }
}

/// How likely a query is to meet a box with these sides: half its surface, and a little for its
/// length, so that boxes on a line can be told apart too. That little is held to a few times the
/// surface, or it would drown all differences between boxes of one enormous length.
#[inline(always)]
pub(super) fn size_of_sides<T>([x, y, z]: [T; 3], min: impl Fn(T, T) -> T) -> T
where
    T: Copy
        + core::ops::Add<Output = T>
        + core::ops::Mul<Output = T>
        + core::ops::Mul<f32, Output = T>,
{
    let (sum, girth) = (x + y + z, min(min(x + y, y + z), x + z));
    x * (y + z) + y * z + sum * min(sum * (1.0 / 32.0), girth + sum * 1e-18)
}

#[inline(always)]
pub(crate) fn size(aabb: &Aabb) -> f32 {
    size_of_sides(within_horizon(aabb).size(), min)
}

/// The size of the box around `items`.
pub(super) fn size_around(items: &[Item]) -> f32 {
    size(&items.iter().fold(Aabb::EMPTY, |all, item| all.union(&item.aabb)))
}
