//! The nearest large occluders, kept as exact outlines.
//!
//! A pixel on the seam between two walls is covered by neither. Whether the two cover it together is
//! found by cutting their outlines out of it, and seeing if anything is left.

use alloc::vec::Vec;
use core::ops::Range;

use glam::{DVec2, DVec3};

use super::outline::{Crossing, Outline};
use crate::counts::count;
use crate::kernel::{HEIGHT, Patch, WIDTH};
use crate::shape::float::SLACK;

/// Some of the large occluders, as bits.
type Set = u128;

/// The pixels that an occluder must span to count as large. The last places are kept for larger ones.
const fn least_span(count: usize) -> u16 {
    match count {
        0..96 => 8,
        96..128 => 64,
        128.. => u16::MAX,
    }
}

/// The side of the squares of pixels by which they are looked up.
const CELL: usize = 16;

pub(super) struct Member {
    pub patch: Patch,
    /// The shell that starts after it has ended.
    pub far: u32,
    sides: Range<usize>,
    fronts: Range<usize>,
}

#[derive(Default)]
pub(super) struct Large {
    pub members: Vec<Member>,
    outlines: Outline,
    /// Those whose patch meets each column of cells, and each row.
    columns: [Set; WIDTH / CELL],
    rows: [Set; HEIGHT / CELL],
    /// A stack of the polygons that are left.
    pieces: Vec<DVec2>,
}

fn cells([first, last]: [u16; 2]) -> Range<usize> {
    usize::from(first) / CELL..usize::from(last) / CELL + 1
}

/// The value of a line at a point. It is moved out by its rounding, so that what abuts has no gap.
#[inline(always)]
fn value(line: DVec3, at: DVec2) -> f64 {
    let slack = SLACK * (line.x.abs() + line.y.abs()) * WIDTH as f64;
    line.x * at.x + line.y * at.y + (line.z + slack)
}

impl Large {
    pub fn clear(&mut self) {
        self.members.clear();
        self.outlines.sides.clear();
        self.outlines.fronts.clear();
        (self.columns, self.rows) = Default::default();
    }

    #[inline(always)]
    pub fn has_room_for(&self, patch: &Patch) -> bool {
        let [across, up] = patch.spans();
        across.max(up) >= least_span(self.members.len())
    }

    pub fn add(&mut self, outline: &Outline, patch: Patch, far: u32) {
        let (Outline { sides, fronts }, bit) = (&mut self.outlines, 1 << self.members.len());
        let starts = (sides.len(), fronts.len());
        sides.extend(&outline.sides);
        fronts.extend(&outline.fronts);
        let (sides, fronts) = (starts.0..sides.len(), starts.1..fronts.len());
        self.members.push(Member { patch, far, sides, fronts });
        self.columns[cells(patch.x)].iter_mut().for_each(|set| *set |= bit);
        self.rows[cells(patch.y)].iter_mut().for_each(|set| *set |= bit);
    }

    #[inline(always)]
    pub fn outline(&self, member: &Member) -> (&[DVec3], &[Crossing]) {
        (&self.outlines.sides[member.sides.clone()], &self.outlines.fronts[member.fronts.clone()])
    }

    /// Whether one of them has stopped the line of sight through the middle of a pixel.
    #[inline]
    pub fn stop(&self, [x, y]: [usize; 2], progress: f64) -> bool {
        let mut set = self.columns[x / CELL] & self.rows[y / CELL];
        let at = DVec2::new(x as f64 + 0.5, y as f64 + 0.5);
        while set != 0 {
            let (sides, fronts) = self.outline(&self.members[set.trailing_zeros() as usize]);
            if sides.iter().all(|&side| value(side, at) >= 0.0)
                && fronts.iter().all(|front| value(front.by(progress), at) >= 0.0)
            {
                return true;
            }
            set &= set - 1;
        }
        false
    }

    /// Whether together they have stopped every line of sight through `patch`.
    pub fn cover(&mut self, patch: &Patch, progress: f64) -> bool {
        let meeting = |sets: &[Set]| sets.iter().fold(0, |all, set| all | set);
        let set = meeting(&self.columns[cells(patch.x)]) & meeting(&self.rows[cells(patch.y)]);
        let [[left, right], [low, high]] =
            [patch.x, patch.y].map(|[first, last]| [first, last + 1].map(f64::from));
        self.pieces.clear();
        self.pieces
            .extend([[left, low], [right, low], [right, high], [left, high]].map(DVec2::from));
        self.cover_piece(0..4, set, progress)
    }

    /// The same for a convex `piece` on the stack, and a `set` of them.
    fn cover_piece(&mut self, mut piece: Range<usize>, mut set: Set, progress: f64) -> bool {
        let (sides, fronts) = loop {
            let Some(member) = self.members.get(set.trailing_zeros() as usize) else {
                return false;
            };
            set &= set - 1;
            count!(scalar += 1);
            let (corners, (sides, fronts)) = (&self.pieces[piece.clone()], self.outline(member));
            let mut lines =
                sides.iter().copied().chain(fronts.iter().map(|front| front.by(progress)));
            if lines.all(|line| corners.iter().any(|&corner| value(line, corner) >= 0.0)) {
                break (member.sides.clone(), member.fronts.clone());
            }
        };
        for index in 0..sides.len() + fronts.len() {
            let line = match index.checked_sub(sides.len()) {
                None => self.outlines.sides[sides.start + index],
                Some(index) => self.outlines.fronts[fronts.start + index].by(progress),
            };
            if self.pieces[piece.clone()].iter().all(|&corner| value(line, corner) >= 0.0) {
                continue;
            }
            let outside = self.cut(piece.clone(), line, false);
            if !self.cover_piece(outside.clone(), set, progress) {
                return false;
            }
            self.pieces.truncate(outside.start);
            piece = self.cut(piece, line, true);
        }
        true
    }

    /// Pushes the part of `piece` that is `inside` a line, or outside it.
    fn cut(&mut self, piece: Range<usize>, line: DVec3, inside: bool) -> Range<usize> {
        let start = self.pieces.len();
        for index in piece.clone() {
            let next = if index + 1 < piece.end { index + 1 } else { piece.start };
            let (from, to) = (self.pieces[index], self.pieces[next]);
            let (here, there) = (value(line, from), value(line, to));
            if (here >= 0.0) == inside {
                self.pieces.push(from);
            }
            if (here >= 0.0) != (there >= 0.0) {
                self.pieces.push(from + (to - from) * (here / (here - there)));
            }
        }
        start..self.pieces.len()
    }
}
