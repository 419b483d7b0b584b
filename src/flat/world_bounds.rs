//! From oriented boxes to their world bounds.

use core::ops::Range;

use super::tiles::pieces;
use super::{Aabbs, Columns, TILE, WORD};
use crate::kernel::{self, EMPTY_BOUNDS};
use crate::shape::{Kind, Obb};
use crate::simd::{LANES, Mask, Simd, SimdLevel, dispatch};

impl Aabbs {
    /// Replaces all objects with the world [bounds](Obb::bounds) of `obbs`, in their order and
    /// numbered from zero. An invalid one gives [`Aabb::EMPTY`](crate::Aabb::EMPTY).
    ///
    /// ```
    /// use cullet::{Aabbs, Obb, Obbs};
    ///
    /// let plank = Obb::new_2d([0.0, 0.0], [4.0, 0.5], 0.8);
    /// let planks: Obbs = [plank].into_iter().collect();
    /// let mut bounds = Aabbs::new();
    /// bounds.refill_bounds(&planks);
    /// assert_eq!(bounds.get(0), Some(plank.bounds()));
    /// ```
    pub fn refill_bounds<'a>(&mut self, obbs: impl Into<Columns<'a, Obb>>) {
        self.bound(&obbs.into(), SimdLevel::best());
    }

    fn bound(&mut self, obbs: &Columns<Obb>, level: SimdLevel) {
        self.clear();
        if obbs.len() > self.capacity() {
            self.set_capacity(obbs.len());
        }
        self.len = obbs.len();
        for ids in pieces(0..self.len, TILE) {
            let source = obbs.ids.start + ids.start..obbs.ids.start + ids.end;
            obbs.padded(
                |obbs| dispatch!(level, simd => self.write_bounds(simd, obbs, source, ids.start)),
            );
            self.fit_tile(ids.start / TILE);
        }
    }

    /// Writes the bounds of the objects in `source` from the index `target` on.
    #[inline(always)]
    fn write_bounds<S: Simd>(
        &mut self,
        simd: S,
        obbs: &Columns<Obb>,
        source: Range<usize>,
        mut target: usize,
    ) {
        for ids in pieces(source, WORD) {
            let window = obbs.window(ids.clone());
            let valid = window.valid(simd);
            let mut world = [[[0.0; LANES]; WORD / LANES]; 6];
            for block in 0..WORD / LANES {
                let valid = Mask::from_bits(simd, u32::from((valid >> (LANES * block)) as u16));
                let boxes = kernel::bounds(simd, Kind::Obb, window.blocks(), block);
                for (field, world) in world.iter_mut().enumerate() {
                    world[block] = valid.select(boxes[field], EMPTY_BOUNDS[field].0[0]).to_array();
                }
            }
            for (column, world) in self.fields.iter_mut().zip(&world) {
                let column: &mut [f32] = bytemuck::cast_slice_mut(column);
                column[target..][..ids.len()].copy_from_slice(
                    &world.as_flattened()[ids.start - window.first..][..ids.len()],
                );
            }
            target += ids.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Aabb, Obbs};

    #[test]
    fn every_level_gives_the_scalar_bounds() {
        let values = [0.0, -0.0, 0.3, -7.1, 1e-42, 3e38, 1e9, -0.9, f32::INFINITY, 2.5, f32::NAN];
        let obb = |seed: usize| {
            // Four in five draw only finite values.
            let choices = if seed.is_multiple_of(5) { values.len() } else { 8 };
            let value = |field: usize| values[(seed * (field + 3) + seed / 7 * field) % choices];
            let corners = [0, 3].map(|first| [first, first + 1, first + 2].map(value));
            let local = Aabb::from_points(corners).unwrap_or(Aabb::new(corners[0], corners[1]));
            Obb::from_local(local, &core::array::from_fn(|field| value(field + 6)))
        };
        let obbs: Obbs = (0..700).map(obb).collect();
        assert!(obbs.iter().filter(Obb::is_valid).count() > 500);
        for level in SimdLevel::available() {
            let mut bounds = Aabbs::new();
            bounds.bound(&obbs.columns(), level);
            let bits = bytemuck::cast::<Aabb, [u32; 6]>;
            assert!(
                bounds.iter().map(bits).eq(obbs.iter().map(|obb| bits(obb.bounds()))),
                "{level}"
            );
        }
    }
}
