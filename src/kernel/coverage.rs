//! An occlusion screen: one bit for each pixel, set if all of the pixel is covered.
//!
//! A word is 32 pixels of a row, and a *strip* is a column of words, so a block is 16 rows.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::simd::{Floats, Ints, LANES, Simd};

pub(crate) const WIDTH: usize = 512;
pub(crate) const HEIGHT: usize = 288;

const WORD: usize = 32;
const STRIPS: usize = WIDTH / WORD;

/// Some pixels: the first and the last in x, and the same in y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Patch {
    pub x: [u16; 2],
    pub y: [u16; 2],
}

impl Patch {
    #[inline(always)]
    pub(super) fn from_words([x, y]: [u32; 2]) -> Self {
        Self { x: [x as u16, (x >> 16) as u16], y: [y as u16, (y >> 16) as u16] }
    }

    /// How many pixels the last is after the first, in x and in y.
    #[inline(always)]
    pub fn spans(&self) -> [u16; 2] {
        [self.x[1] - self.x[0], self.y[1] - self.y[0]]
    }

    #[inline(always)]
    fn strips(&self) -> core::ops::Range<usize> {
        usize::from(self.x[0]) / WORD..usize::from(self.x[1]) / WORD + 1
    }

    /// Its pixels in a word of one of its strips.
    #[inline(always)]
    fn word(&self, strip: usize) -> u32 {
        let first = usize::from(self.x[0]).saturating_sub(strip * WORD);
        let after = (strip * WORD + WORD - 1).saturating_sub(self.x[1].into());
        u32::MAX << first & u32::MAX >> after
    }
}

/// One side of an outline, as a limit on the pixels of each row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Edge {
    slope: f32,
    start: f32,
    /// Infinity if pixels lie to its right, and minus infinity if to its left.
    side: f32,
}

impl Edge {
    /// The pixels in all of which `line · (x, y, 1)` is at least zero. A greater constant never gives
    /// fewer.
    #[inline(always)]
    pub fn new(line: DVec3) -> Self {
        /// Covers the roundings of `f32`, and making a level line slope.
        const MARGIN: f64 = 1.0 / (1 << 19) as f64;
        let [a, b, c] = line.to_array();
        let [across, up] = [a.abs(), b.abs()];
        let margin = MARGIN * (across * WIDTH as f64 + up * HEIGHT as f64);
        let least = c + (0.5 * ((a - across) + (b - up)) - margin);
        let inverse = -1.0 / (across + (1e-10 * up + 1e-200)).copysign(a);
        let side = f32::INFINITY.copysign(a as f32);
        Self { slope: (b * inverse) as f32, start: (least * inverse) as f32, side }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Coverage {
    /// Each has room for a block that starts in its last row.
    strips: [[u32; HEIGHT + LANES]; STRIPS],
}

impl Coverage {
    #[inline(always)]
    fn block(&self, strip: usize, row: usize) -> &[u32; LANES] {
        self.strips[strip % STRIPS][row.min(HEIGHT)..].first_chunk().expect("room is kept")
    }

    /// The rows from `row` on in which some pixel of `patch` is open in this strip, as bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn open_rows<S: Simd>(&self, simd: S, patch: &Patch, strip: usize, row: usize) -> u32 {
        let (word, rows) = (patch.word(strip), usize::from(patch.y[1]) + 1 - row);
        !(Ints::load(simd, self.block(strip, row)) & word).eq(word).bits()
            & ((1 << rows.min(LANES)) - 1)
    }

    /// A pixel of `patch` that is not covered.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn open_pixel<S: Simd>(&self, simd: S, patch: &Patch) -> Option<[usize; 2]> {
        for strip in patch.strips() {
            for row in (patch.y[0].into()..usize::from(patch.y[1]) + 1).step_by(LANES) {
                let rows = self.open_rows(simd, patch, strip, row);
                if rows != 0 {
                    let lane = rows.ilog2() as usize;
                    let open = !self.block(strip, row)[lane % LANES] & patch.word(strip);
                    return Some([strip * WORD + open.trailing_zeros() as usize, row + lane]);
                }
            }
        }
        None
    }

    /// The least patch around the pixels of `patch` that are not covered, of which there is one.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn open_part<S: Simd>(&self, simd: S, patch: &Patch) -> Patch {
        let (mut x, mut y) = ([usize::MAX, 0], [usize::MAX, 0]);
        let widen = |range: &mut [usize; 2], first: usize, bits: u32| {
            range[0] = range[0].min(first + bits.trailing_zeros() as usize);
            range[1] = range[1].max(first + bits.ilog2() as usize);
        };
        for strip in patch.strips() {
            for row in (patch.y[0].into()..usize::from(patch.y[1]) + 1).step_by(LANES) {
                let rows = self.open_rows(simd, patch, strip, row);
                if rows != 0 {
                    let words = &self.block(strip, row)[..=rows.ilog2() as usize];
                    let open = words.iter().fold(0, |open, word| open | !word);
                    widen(&mut x, strip * WORD, open & patch.word(strip));
                    widen(&mut y, row, rows);
                }
            }
        }
        Patch { x: x.map(|x| x as u16), y: y.map(|y| y as u16) }
    }

    /// Covers the pixels that are inside all `edges`. Those outside `patch` may be left out.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn draw<S: Simd>(&mut self, simd: S, edges: &[Edge], patch: &Patch) {
        const END: f32 = WIDTH as f32;
        for row in (patch.y[0].into()..usize::from(patch.y[1]) + 1).step_by(LANES) {
            let rows = Floats::lanes(simd) + row as f32;
            let (mut first, mut last) = (rows.filled(0.0), rows.filled(END - 1.0));
            for edge in edges {
                let x = rows * edge.slope + edge.start;
                (first, last) = (first.max(x.min(edge.side)), last.min(x.max(edge.side)));
            }
            let is_drawn = first.le(last);
            if !is_drawn.any() {
                continue;
            }
            // Truncating from the far end rounds up.
            let (first, end) = (is_drawn.select(first, END), is_drawn.select(last + 1.0, 0.0));
            let start = Ints::splat(simd, WIDTH as u32) - (first.filled(END) - first).truncated();
            let mut strips = patch.strips();
            if strips.len() > 2 {
                strips = first.least() as usize / WORD..(end.greatest() as usize).div_ceil(WORD);
            }
            let end = end.truncated();
            for strip in strips {
                let left = (strip * WORD) as u32;
                let inside = (start - left).bits_from() & !(end - left).bits_from();
                let block =
                    self.strips[strip % STRIPS][row..].first_chunk_mut().expect("room is kept");
                *block = (Ints::load(simd, block) | inside).to_array();
            }
        }
    }
}
