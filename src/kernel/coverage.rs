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
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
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
    pub fn meets(&self, other: &Self) -> bool {
        (self.x[0] <= other.x[1])
            & (other.x[0] <= self.x[1])
            & (self.y[0] <= other.y[1])
            & (other.y[0] <= self.y[1])
    }

    /// The pixels that could be wholly covered by something whose patch this is.
    #[inline(always)]
    pub fn interior(&self) -> Option<Self> {
        let inner = |[first, last]: [u16; 2], side: usize| {
            [
                first + u16::from(first > 0),
                last.saturating_sub(u16::from(usize::from(last) + 1 < side)),
            ]
        };
        let (x, y) = (inner(self.x, WIDTH), inner(self.y, HEIGHT));
        ((x[0] <= x[1]) & (y[0] <= y[1])).then_some(Self { x, y })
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
    /// The pixels in all of which `line · (x, y, 1)` is at least zero. A greater constant never
    /// gives fewer.
    #[inline(always)]
    pub fn new(line: DVec3) -> Self {
        /// Covers the roundings of `f32`, and making a level line slope.
        const MARGIN: f64 = 1.0 / (1 << 19) as f64;
        let [a, b, c] = line.to_array();
        let [across, up] = [a.abs(), b.abs()];
        let margin = MARGIN * (across * WIDTH as f64 + up * HEIGHT as f64);
        // The tiny terms let every pixel pass a line that is zero everywhere.
        let least = c + (0.5 * ((a - across) + (b - up)) - margin) + 1e-150;
        let inverse = -1.0 / (across + (1e-10 * up + 1e-250)).copysign(a);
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

    /// Whether all of `patch` is covered.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn covers<S: Simd>(&self, simd: S, patch: &Patch) -> bool {
        let ([across, up], strips) = (patch.spans().map(usize::from), patch.strips());
        if (across > WORD) | (up >= LANES) {
            return self.open_pixel(simd, patch).is_none();
        }
        // Most patches are small, and it is cheaper to read a strip twice than to guess.
        let (row, both) =
            (patch.y[0].into(), (u64::MAX >> (63 - across)) << (usize::from(patch.x[0]) % WORD));
        let open = !Ints::load(simd, self.block(strips.start, row)) & both as u32
            | !Ints::load(simd, self.block(strips.end - 1, row)) & (both >> WORD) as u32;
        open.eq(0).bits().trailing_ones() as usize > up
    }

    /// A pixel of `patch` that is not covered. It looks from the top, where the sky is.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn open_pixel<S: Simd>(&self, simd: S, patch: &Patch) -> Option<Patch> {
        let (low, mut end) = (usize::from(patch.y[0]), usize::from(patch.y[1]) + 1);
        while end > low {
            let row = end.saturating_sub(LANES).max(low);
            for strip in patch.strips() {
                let rows = self.open_rows(simd, patch, strip, row);
                if rows != 0 {
                    let lane = rows.ilog2() as usize;
                    let open = !self.block(strip, row)[lane % LANES] & patch.word(strip);
                    let x = strip * WORD + open.trailing_zeros() as usize;
                    return Some(Patch { x: [x as u16; 2], y: [(row + lane) as u16; 2] });
                }
            }
            end = row;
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

    /// Whether one pixel is covered.
    #[inline(always)]
    pub fn has(&self, pixel: [u16; 2]) -> bool {
        let [x, y] = pixel.map(usize::from);
        self.strips[x / WORD][y] >> (x % WORD) & 1 == 1
    }

    /// Cuts the pixels of `patch` that are covered neither here nor in `other` into rectangles, and
    /// covers them for as long as `accepts` does. Returns whether that was all.
    pub fn fill(
        &mut self,
        other: &Self,
        patch: &Patch,
        mut accepts: impl FnMut(&Patch) -> bool,
    ) -> bool {
        let low = usize::from(patch.y[0]);
        for strip in patch.strips() {
            let (own, other, word) =
                (&mut self.strips[strip], &other.strips[strip], patch.word(strip));
            for top in (low..=patch.y[1].into()).rev() {
                while let open @ 1.. = !(own[top] | other[top]) & word {
                    // The carry clears the lowest run of ones.
                    let run = open & !open.wrapping_add(1 << open.trailing_zeros());
                    let is_open = |&row: &usize| (own[row] | other[row]) & run == 0;
                    let bottom = top - (low..top).rev().take(WORD - 1).take_while(is_open).count();
                    let x = [run.trailing_zeros(), run.ilog2()]
                        .map(|x| (strip * WORD) as u16 + x as u16);
                    if !accepts(&Patch { x, y: [bottom as u16, top as u16] }) {
                        return false;
                    }
                    own[bottom..=top].iter_mut().for_each(|word| *word |= run);
                }
            }
        }
        true
    }

    /// Covers the pixels that are in `patch` and inside all `edges`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn draw<S: Simd>(&mut self, simd: S, edges: &[Edge], patch: &Patch) {
        const END: f32 = WIDTH as f32;
        for row in (patch.y[0].into()..usize::from(patch.y[1]) + 1).step_by(LANES) {
            let rows = Floats::lanes(simd) + row as f32;
            let (mut first, mut last) =
                (rows.filled(patch.x[0].into()), rows.filled(patch.x[1].into()));
            for edge in edges {
                let x = rows * edge.slope + edge.start;
                (first, last) = (first.max(x.min(edge.side)), last.min(x.max(edge.side)));
            }
            let is_drawn = first.le(last) & rows.le(f32::from(patch.y[1]));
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

#[cfg(test)]
mod tests {
    use alloc::boxed::Box;

    use super::*;
    use crate::counts::tests::common::Rng;
    use crate::simd::{SimdLevel, dispatch};

    fn random_patch(rng: &mut Rng, most: usize) -> Patch {
        let mut range = |side: usize| {
            let first = rng.below(side);
            [first, (first + rng.below(most)).min(side - 1)].map(|end| end as u16)
        };
        Patch { x: range(WIDTH), y: range(HEIGHT) }
    }

    fn pixels(patch: Patch) -> impl Iterator<Item = [u16; 2]> {
        (patch.x[0]..=patch.x[1]).flat_map(move |x| (patch.y[0]..=patch.y[1]).map(move |y| [x, y]))
    }

    #[test]
    fn it_covers_the_pixels_that_are_wholly_inside_and_finds_the_others() {
        let mut rng = Rng::new(1);
        for level in SimdLevel::available().flat_map(|level| [level; 40]) {
            let (patch, mut coverage): (_, Box<Coverage>) =
                (random_patch(&mut rng, 600), bytemuck::zeroed_box());
            let lines = [(); 3].map(|()| {
                let [a, b] = [(); 2].map(|()| {
                    f64::from(rng.pick(&[0.0, -0.0, 1e-9, 1.0, 1.0]) * rng.range(-1.0, 1.0))
                });
                let [x, y] = [patch.x, patch.y].map(|ends| f64::from(ends[0] + ends[1]) / 2.0);
                DVec3::new(a, b, 30.0 * (a.abs() + b.abs()) - a * x - b * y)
            });
            dispatch!(level, simd => coverage.draw(simd, &lines.map(Edge::new), &patch));
            let is_set = |pixel| coverage.has(pixel);
            for [x, y] in pixels(Patch { x: [0, WIDTH as u16 - 1], y: [0, HEIGHT as u16 - 1] }) {
                let middle = DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 1.0);
                let holds = |half: f64| {
                    patch.meets(&Patch { x: [x; 2], y: [y; 2] })
                        && lines
                            .iter()
                            .all(|line| line.dot(middle) >= half * (line.x.abs() + line.y.abs()))
                };
                assert!(
                    if is_set([x, y]) { holds(0.5) } else { !holds(0.502) },
                    "{lines:?} {x} {y}"
                );
            }
            for probe in (0..300).map(|step| random_patch(&mut rng, [3, 17, 40][step % 3])) {
                let open = || pixels(probe).filter(|&pixel| !is_set(pixel));
                let ends =
                    |k: usize| Some([open().map(|at| at[k]).min()?, open().map(|at| at[k]).max()?]);
                let (mut filled, mut count) = (Coverage::zeroed(), 0);
                assert!(filled.fill(&coverage, &probe, |open| {
                    count += pixels(*open).count();
                    true
                }));
                assert!(count == open().count() && open().all(|pixel| filled.has(pixel)));
                dispatch!(level, simd => {
                    assert_eq!(coverage.covers(simd, &probe), ends(0).is_none());
                    if let Some(pixel) = coverage.open_pixel(simd, &probe) {
                        assert!(open().any(|at| at == [pixel.x[0], pixel.y[0]]));
                        let Patch { x, y } = coverage.open_part(simd, &probe);
                        assert_eq!([Some(x), Some(y)], [ends(0), ends(1)]);
                    }
                });
            }
        }
    }
}
