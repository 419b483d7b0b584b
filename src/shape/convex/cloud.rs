//! The farthest of many points.
//!
//! Heights in `f32` rule out all but one as a rule, and `f64` decides between the rest. So the
//! answer does not depend on how the heights were rounded.

use alloc::vec::Vec;
use core::array::from_fn;
use core::hint::select_unpredictable;

use glam::{DVec3, Vec4};

use super::Real;
use crate::shape::float::{ROUNDING, max, narrow};

/// The points that are looked through at once.
const GROUP: usize = 16;

/// The x, y and z of some points in `f32`, padded with the cloud's first.
#[repr(align(64))]
pub(crate) struct Group(pub [[f32; GROUP]; 3]);

impl Group {
    /// The points that are within `doubt` of the greatest height along `direction`, as bits. `top`
    /// is the greatest so far.
    #[inline(always)]
    pub(super) fn contenders(&self, [x, y, z]: [f32; 3], doubt: f32, top: &mut f32) -> u32 {
        let field = |k: usize, quad: usize| Vec4::from_slice(&self.0[k][4 * quad..]);
        let height = |quad: usize| field(0, quad) * x + field(1, quad) * y + field(2, quad) * z;
        let heights = [height(0), height(1), height(2), height(3)];
        *top = max(heights[0].max(heights[1]).max(heights[2].max(heights[3])).max_element(), *top);
        let low =
            |quad: usize| heights[quad].cmplt(Vec4::splat(*top - doubt)).bitmask() << (4 * quad);
        !(low(0) | low(1) | low(2) | low(3))
    }
}

/// Points in the cube from -1 to 1. There is at least one.
pub(crate) struct Cloud {
    points: Vec<DVec3>,
    groups: Vec<Group>,
    /// Those of the last group that are no padding, as bits.
    last: u32,
}

impl Cloud {
    pub fn new(points: Vec<DVec3>) -> Self {
        let rough = |index: usize| narrow(*points.get(index).unwrap_or(&points[0]));
        let group = |first: usize| Group(from_fn(|k| from_fn(|lane| rough(first + lane)[k])));
        let groups = (0..points.len()).step_by(GROUP).map(group).collect();
        Self { groups, last: 0xffff >> (points.len().wrapping_neg() % GROUP), points }
    }

    #[inline(always)]
    pub fn point(&self, index: usize) -> &DVec3 {
        &self.points[index]
    }

    /// The first of the points that lie farthest along `direction`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn farthest<F: Real>(&self, like: F, direction: DVec3) -> usize {
        let rough @ [x, y, z] = [direction.x as f32, direction.y as f32, direction.z as f32];
        // Doubling overflows before a height can, and then nothing is ruled out.
        let doubt = (x.abs() + y.abs() + z.abs()) * 2.0 * (6.0 * ROUNDING) + f32::MIN_POSITIVE;
        let (mut best, mut most, mut top) = (0, f64::NEG_INFINITY, f32::NEG_INFINITY);
        for (index, group) in self.groups.iter().enumerate() {
            let members = if index + 1 == self.groups.len() { self.last } else { 0xffff };
            let mut rest = like.contenders(group, rough, doubt, &mut top) & members;
            if self.groups.len() == 1 && rest.is_power_of_two() {
                return rest.trailing_zeros() as usize;
            }
            while rest != 0 {
                let index = index * GROUP + rest.trailing_zeros() as usize;
                let height = self.points[index].dot(direction);
                (best, most) =
                    (select_unpredictable(height > most, index, best), max(height, most));
                rest &= rest - 1;
            }
        }
        best
    }
}
