//! The nodes and leaves that a height field makes on demand, for a walk.

use super::{BAND, CORNERS, Grid, NO_HEIGHTS, PLACE_BITS, child, extent, hole_bit};
use crate::mesh::node::{Boxes, Leaf, Link, ROWS, Words};
use crate::shape::float::three;
use crate::simd::{EIGHT, Octet, Simd};

impl Grid {
    /// [`line`](Self::line), for eight numbers that are exact.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn lines<S: Simd>(&self, axis: usize, numbers: Octet<S>) -> [f32; EIGHT] {
        (numbers.min(self.cells[axis] as i32 as f32) * self.spacing[axis]).values()
    }

    /// Overwrites `bounds` with those of the node at `link`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn fill_boxes<S: Simd>(&self, simd: S, link: Link, bounds: &mut Boxes) {
        /// [`child`] of the first node, on the even levels and on the odd ones.
        const STEPS: [[[f32; EIGHT]; 2]; 2] = [
            [[0., 1., 0., 1., 0., 1., 0., 1.], [0., 0., 1., 1., 2., 2., 3., 3.]],
            [[0., 1., 2., 3., 0., 1., 2., 3.], [0., 0., 0., 0., 1., 1., 1., 1.]],
        ];
        let (level, place) = (link.0 >> PLACE_BITS, self.place(link));
        let (heights, first) = (self.heights(level, place), child(level, place, 0));
        for k in 0..2 {
            let size = (1 << extent(level - 1)[k]) as f32;
            let start =
                (Octet::of(simd, &STEPS[level as usize % 2][k]) + first[k] as i32 as f32) * size;
            (bounds[2 * k], bounds[2 * k + 3]) =
                (self.lines(k, start), self.lines(k, start + size));
        }
        // These are the operations of `Heights::range`.
        let (bottoms, tops) =
            (Octet::of_bytes(simd, heights.bottoms), Octet::of_bytes(simd, heights.tops));
        let (is_used, high) = (bottoms.le(tops), tops * heights.step + heights.lowest);
        bounds[1] = is_used.select(bottoms * heights.step + heights.lowest, NO_HEIGHTS[0]).values();
        bounds[4] = is_used.select(high.min(f32::MAX), NO_HEIGHTS[1]).values();
    }

    #[inline(always)]
    pub fn links(&self, link: Link) -> [Link; EIGHT] {
        let mut links = [link; EIGHT];
        for (lane, child) in links.iter_mut().enumerate() {
            *child = self.child(link, lane);
        }
        links
    }

    /// The leaf at `link`, which is written to `words`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn fill_leaf<'a, S: Simd>(&self, simd: S, link: Link, words: &'a mut Words) -> Leaf<'a> {
        let (place, [columns, rows]) = (self.place(link), self.cells);
        let (first, [x, z]) =
            ([2 * place[0], 2 * place[1]], [2 * place[0] as usize, 2 * place[1] as usize]);
        let (band, node) = self.node_of([x, z]);
        let (band, is_whole) = (&*self.bands[band], [x + 1 < columns, z + 1 < rows]);
        let step = |k: usize, steps: usize| steps.min(1 + usize::from(is_whole[k]));
        let heights = three(|j| {
            let row = &band.samples[(z % BAND + step(1, j)) * (columns + 1) + x..];
            three(|i| row[step(0, i)])
        });
        let (fields, indices) = words.split_at_mut((ROWS - 1) * EIGHT);
        for (corner, fields) in
            bytemuck::cast_slice_mut::<_, [[f32; EIGHT]; 3]>(fields).iter_mut().enumerate()
        {
            let at = |lane: usize, k: usize| (lane >> (k + 1) & 1) + CORNERS[lane % 2][corner][k];
            for k in 0..2 {
                let lines =
                    Octet::from_fn(simd, |lane| at(lane, k) as f32) + first[k] as i32 as f32;
                fields[2 * k] = self.lines(k, lines);
            }
            fields[1] = Octet::from_fn(simd, |lane| heights[at(lane, 1)][at(lane, 0)]).values();
        }
        for (lane, index) in indices.iter_mut().enumerate() {
            *index = (2 * ((z + lane / 4) * columns + x) + lane % 4) as u32;
        }
        let holes = band.holes.get(node).map_or(0, |holes| holes >> hole_bit([x, z]));
        let open = (holes & 1 | holes << 1 & 4 | holes << 2 & 16 | holes << 3 & 64) * 3;
        let inside = if is_whole[0] { 0xff } else { 0x33 } & if is_whole[1] { 0xff } else { 0x0f };
        Leaf { words, last: EIGHT as u32 - 1, lanes: inside & !open }
    }
}
