//! Whether outlines of any size and number cover some pixels together.
//!
//! It asks for an outline around the middle of a piece of the screen, cuts that out, and goes on
//! with what is left. So it needs no list of them, and it does not matter how they meet. The answer
//! is that of their union, whichever it is given.

use alloc::boxed::Box;
use alloc::vec::Vec;

use glam::{DVec2, DVec3};

use super::pixels::{corners, value};
use crate::counts::count;
use crate::kernel::{Coverage, Patch};

#[derive(Default)]
pub(super) struct Carver {
    /// The pixels that were found covered. Which were asked about depends on the tree, so they are
    /// kept apart from those that were drawn, which decide what else is.
    found: Option<Box<Coverage>>,
    pieces: Pieces,
}

/// A stack of convex polygons.
#[derive(Default)]
struct Pieces {
    corners: Vec<DVec2>,
    starts: Vec<usize>,
    /// The one that is being cut, and room for its next form.
    piece: [Vec<DVec2>; 2],
    /// The outline that it is cut with.
    lines: Vec<DVec3>,
}

impl Carver {
    pub fn clear(&mut self) {
        self.found.iter_mut().for_each(|found| bytemuck::write_zeroes(&mut **found));
    }

    /// Whether each pixel of `patch` is `drawn`, or covered by outlines. `find` says whether one
    /// [holds](super::pixels::holds) a point, and gives its lines. It gives up after cutting out
    /// `effort` of them.
    pub fn covers(
        &mut self,
        drawn: &Coverage,
        patch: &Patch,
        mut effort: usize,
        mut find: impl FnMut(DVec2, &mut Vec<DVec3>) -> bool,
    ) -> bool {
        let (found, pieces) =
            (self.found.get_or_insert_with(bytemuck::zeroed_box), &mut self.pieces);
        // Most of what shows does so at one of these.
        let Patch { x: [left, right], y: [low, high] } = *patch;
        let middle = [(left + right) / 2, (low + high) / 2];
        [[left, high], [right, high], [right, low], [left, low], middle].into_iter().all(|pixel| {
            drawn.has(pixel)
                || found.has(pixel)
                || find(DVec2::from(pixel.map(f64::from)) + 0.5, &mut pieces.lines)
        }) && found.fill(drawn, patch, |open| pieces.carve(open, &mut effort, &mut find))
    }
}

impl Pieces {
    /// Whether nothing is left of `patch`.
    fn carve(
        &mut self,
        patch: &Patch,
        effort: &mut usize,
        find: &mut impl FnMut(DVec2, &mut Vec<DVec3>) -> bool,
    ) -> bool {
        self.corners.clear();
        self.corners.extend(corners(patch));
        self.starts.clear();
        self.starts.push(0);
        while let Some(start) = self.starts.pop() {
            let piece = &mut self.piece[0];
            piece.clear();
            piece.extend(self.corners.drain(start..));
            let middle = piece.iter().sum::<DVec2>() / piece.len() as f64;
            if *effort == 0 || !find(middle, &mut self.lines) {
                return false;
            }
            count!(scalar += 1);
            *effort -= 1;
            (0..self.lines.len()).for_each(|index| self.cut(self.lines[index]));
        }
        true
    }

    /// Moves what of the piece is outside `line` to the stack.
    #[inline(always)]
    fn cut(&mut self, line: DVec3) {
        let [piece, inside] = &mut self.piece;
        if piece.iter().all(|&corner| value(line, corner) >= 0.0) {
            return;
        }
        self.starts.push(self.corners.len());
        inside.clear();
        let mut from = piece[piece.len() - 1];
        let mut here = value(line, from);
        for &to in &*piece {
            let there = value(line, to);
            if (here >= 0.0) != (there >= 0.0) {
                let crossing = from + (to - from) * (here / (here - there));
                inside.push(crossing);
                self.corners.push(crossing);
            }
            if there >= 0.0 {
                inside.push(to)
            } else {
                self.corners.push(to)
            }
            (from, here) = (to, there);
        }
        core::mem::swap(piece, inside);
    }
}
