//! The nearest large occluders, kept as exact outlines.
//!
//! A pixel on the seam between two walls is covered by neither. Whether the two cover it together
//! is found by cutting their outlines out of it, and seeing if anything is left.

use alloc::vec::Vec;
use core::ops::Range;

use glam::{DVec2, DVec3, DVec4};

use super::outline::{Crossing, Outline};
use super::pixels::{CELL, cells, corners, holds, pixel_at, value};
use crate::counts::count;
use crate::kernel::{HEIGHT, Patch, WIDTH};
use crate::shape::float::SLACK;

/// Some of the large occluders, as bits.
type Set = u128;

/// The pixels that an occluder must span to count as large. The last places are kept for larger
/// ones.
const fn least_span(count: usize) -> u16 {
    match count {
        0..96 => 8,
        96..128 => 64,
        128.. => u16::MAX,
    }
}

#[derive(Clone)]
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

/// A side, moved out by its rounding, so that what abuts has no gap.
fn widened(side: &DVec3) -> DVec3 {
    side.with_z(side.z + SLACK * (side.x.abs() + side.y.abs()) * WIDTH as f64)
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
        let (Outline { sides, fronts, .. }, bit) = (&mut self.outlines, 1 << self.members.len());
        let starts = (sides.len(), fronts.len());
        sides.extend(outline.sides.iter().map(widened));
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

    /// Those whose patch meets `patch`, each with its bit.
    #[inline(always)]
    fn meeting(&self, patch: &Patch) -> impl Iterator<Item = (Set, &Member)> {
        let any = |sets: &[Set]| sets.iter().fold(0, |all, set| all | set);
        let mut rest = any(&self.columns[cells(patch.x)]) & any(&self.rows[cells(patch.y)]);
        let next = move || {
            let (member, bit) =
                (self.members.get(rest.trailing_zeros() as usize)?, rest & rest.wrapping_neg());
            rest ^= bit;
            Some((bit, member))
        };
        core::iter::from_fn(next).filter(|(_, member)| member.patch.meets(patch))
    }

    /// Whether any may meet `patch`.
    #[inline(always)]
    pub fn are_near(&self, patch: &Patch) -> bool {
        let at = |end: usize| self.columns[usize::from(patch.x[end]) / CELL % (WIDTH / CELL)];
        let rows =
            self.rows[usize::from(patch.y[0]) / CELL] | self.rows[usize::from(patch.y[1]) / CELL];
        let [across, up] = patch.spans();
        ((at(0) | at(1)) & rows != 0) | (usize::from(across.max(up)) > CELL)
    }

    /// Whether they have stopped the lines of sight through all four corners of `patch`.
    #[inline]
    pub fn stop(&self, patch: &Patch, progress: f64) -> bool {
        let ([low, _, high, _], mut stopped) = (corners(patch), 0);
        let (x, y) =
            (DVec4::new(low.x, high.x, low.x, high.x), DVec4::new(low.y, low.y, high.y, high.y));
        let inside = |line: DVec3| (x * line.x + y * line.y + line.z).cmpge(DVec4::ZERO).bitmask();
        self.meeting(patch).any(|(_, member)| {
            let (sides, fronts) = self.outline(member);
            let mut lines =
                fronts.iter().map(|front| front.by(progress)).chain(sides.iter().copied());
            let keep = |bits: u32, line| Some(bits & inside(line)).filter(|&bits| bits != 0);
            stopped |= lines.try_fold(0xf ^ stopped, keep).unwrap_or(0);
            stopped == 0xf
        })
    }

    /// Whether one has stopped the line of sight through `point`. If so, `lines` are those around
    /// all that it has stopped.
    pub fn stop_at(&self, point: DVec2, progress: f64, lines: &mut Vec<DVec3>) -> bool {
        self.meeting(&pixel_at(point)).any(|(_, member)| {
            let (sides, fronts) = self.outline(member);
            lines.clear();
            lines
                .extend(fronts.iter().map(|front| front.by(progress)).chain(sides.iter().copied()));
            lines.iter().all(|&line| holds(line, point))
        })
    }

    /// A line, on the inner side of which one of them has stopped all of `patch`, and that is
    /// within a few pixels of that one's horizon. Pixels there are so deep that they are never
    /// covered whole.
    #[inline]
    pub fn footing(&mut self, patch: &Patch, shell: u32, progress: f64) -> Option<DVec3> {
        const PIXELS: f64 = 4.0;
        let is_near_horizon = |front: &&Crossing| {
            (front.rate * progress).abs() < PIXELS * (front.line.x.abs() + front.line.y.abs())
        };
        let (member, line) = self
            .meeting(patch)
            .filter(|(_, member)| member.far > shell)
            .find_map(|(_, member)| {
                let line = self.outline(member).1.iter().find(is_near_horizon)?.by(progress);
                let inside = corners(patch).map(|corner| value(line, corner) >= 0.0);
                (inside.contains(&true) && inside.contains(&false))
                    .then_some((member.clone(), line))
            })?;
        self.pieces.clear();
        self.pieces.extend(corners(patch));
        let piece = self.cut(0..4, line, true);
        let ((sides, fronts), piece) = (self.outline(&member), &self.pieces[piece]);
        let others = fronts.iter().map(|front| front.by(progress)).filter(|&other| other != line);
        let holds = |line| piece.iter().all(|&corner| value(line, corner) >= 0.0);
        sides.iter().copied().chain(others).all(holds).then_some(line)
    }

    /// Whether together they have stopped every line of sight through `patch`.
    pub fn cover(&mut self, patch: &Patch, progress: f64) -> bool {
        self.pieces.clear();
        self.pieces.extend(corners(patch));
        let set = self.meeting(patch).map(|(bit, _)| bit).sum();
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
