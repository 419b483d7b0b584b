//! A face while it is being clipped.

use glam::DVec3;

use super::Face;
use crate::shape::float::{max, min};

/// A feature of one shape, as half of a contact's id. Zero is its face.
pub(super) type Label = u16;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: DVec3,
    /// Of the reference face, and of the clipped one.
    pub labels: [Label; 2],
    /// The edge that leaves it: one of the clipped face's, unless it is a `side` of the reference.
    pub edge: Label,
    pub side: Option<u8>,
}

impl Corner {
    pub const fn new(point: DVec3, labels: [Label; 2], edge: Label) -> Self {
        Self { point, labels, edge, side: None }
    }
}

/// The most corners of one face within another.
pub(super) const MOST_CORNERS: usize = 2 * Face::MAX_CORNERS;

/// A convex polygon, or an edge.
pub(super) struct Polygon {
    /// Each clip goes from one to the other.
    buffers: [[Corner; MOST_CORNERS]; 2],
    current: usize,
    len: usize,
    is_closed: bool,
}

impl Polygon {
    pub const EMPTY: Self = Self {
        buffers: [[Corner::new(DVec3::ZERO, [0; 2], 0); _]; 2],
        current: 0,
        len: 0,
        is_closed: false,
    };

    /// Adds a corner, before any clip.
    #[inline]
    pub fn push(&mut self, corner: Corner) {
        self.buffers[0][self.len] = corner;
        self.len += 1;
        self.is_closed = self.len > 2;
    }

    #[inline]
    pub fn corners(&self) -> &[Corner] {
        &self.buffers[self.current % 2][..self.len]
    }

    /// Keeps the part where `inside` is not negative (Sutherland and Hodgman, 1974), and the
    /// corners that are out by no more than `slop`, so that those on the rim stay what they are.
    /// `labels` gives those of the corner where the edge from another crosses over. The cut becomes
    /// that `side`.
    #[inline]
    pub fn clip(
        &mut self,
        inside: impl Fn(DVec3) -> f64,
        slop: f64,
        labels: impl Fn(&Corner) -> [Label; 2],
        side: Option<u8>,
    ) {
        let (mut heights, mut is_cut) = ([0.0; MOST_CORNERS], false);
        for (height, corner) in heights.iter_mut().zip(self.corners()) {
            *height = inside(corner.point);
            is_cut |= *height < -slop;
        }
        if !is_cut {
            return;
        }
        let [first, second] = &mut self.buffers;
        let (old, new) = if self.current == 0 { (first, second) } else { (second, first) };
        let mut len = 0;
        for (index, from) in old[..self.len].iter().enumerate() {
            let next = if index + 1 == self.len { 0 } else { index + 1 };
            let (here, there) = (heights[index], heights[next % MOST_CORNERS]);
            // Rounding can bend a polygon so that it gains too many corners. They add nothing.
            new[len.min(MOST_CORNERS - 1)] = *from;
            len += usize::from(here >= -slop);
            if (here >= -slop) != (there >= -slop) && (self.is_closed || next > 0) {
                let point = from.point
                    + (old[next % MOST_CORNERS].point - from.point)
                        * min(max(here / (here - there), 0.0), 1.0);
                let side = if here >= -slop && self.is_closed { side } else { from.side };
                new[len.min(MOST_CORNERS - 1)] =
                    Corner { point, labels: labels(from), side, ..*from };
                len += 1;
            }
        }
        (self.current, self.len) = (1 - self.current, len.min(MOST_CORNERS - 1));
    }
}
