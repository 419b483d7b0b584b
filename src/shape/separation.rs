//! Two boxes on their separating axes, at rest or with one of them moving.
//!
//! The boxes are apart if they are apart along the cross product of some two edges. That holds with
//! shear too, and needs no unit vectors, so the edges are used as they were given.

use glam::DVec3;

use super::Shape;
use super::axis::Axis;
use super::float::{SLACK, magnitude, term};
use super::frame::Frame;

/// Pairs of edges: 0 to 2 are the fixed box's, 3 to 5 the mover's, and 6 to 8 the world's axes.
/// Faces come first, since they part most boxes.
#[rustfmt::skip]
pub(super) const PAIRS: [[usize; 2]; 36] = [
    [1, 2], [2, 0], [0, 1],
    [4, 5], [5, 3], [3, 4], [0, 3], [0, 4], [0, 5], [1, 3], [1, 4], [1, 5], [2, 3], [2, 4], [2, 5],
    [7, 8], [8, 6], [6, 7], [0, 6], [0, 7], [0, 8], [1, 6], [1, 7], [1, 8], [2, 6], [2, 7], [2, 8],
    [3, 6], [3, 7], [3, 8], [4, 6], [4, 7], [4, 8], [5, 6], [5, 7], [5, 8],
];

/// A box that moves by `velocity`, which may be zero, and one that is fixed. Both are valid.
pub(super) struct Separation<'a> {
    mover: &'a Frame,
    fixed: &'a Frame,
    pub velocity: DVec3,
    /// The [doubt](Frame::doubt) of both boxes where they may touch, and how fast it grows.
    doubt: [DVec3; 2],
}

/// The boxes along one axis.
pub(super) struct Window {
    pub axis: Axis,
    /// Along the axis's normal, and against it.
    pub gaps: [Gap; 2],
    /// Whether the axis is a normal of the fixed box.
    pub is_face: bool,
    /// Whether neither box has any thickness along the axis.
    pub is_flat: bool,
}

/// At `t` the mover is `width + t * rate` beyond the fixed box, in multiples of the normal's
/// length, give or take `slack + t * doubt`.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub width: f64,
    pub rate: f64,
    pub slack: f64,
    pub doubt: f64,
}

impl<'a> Separation<'a> {
    #[inline]
    pub fn new(mover: &'a Frame, fixed: &'a Frame, velocity: DVec3) -> Self {
        let (own, other) = (mover.doubt_near(fixed, velocity), fixed.doubt_near(mover, velocity));
        Self { mover, fixed, velocity, doubt: [own[0] + other[0], own[1] + other[1]] }
    }

    /// Every axis that can part the boxes, with the gaps less `margin`.
    ///
    /// The edges of one square box are always among those that are paired, or else the world's
    /// axes. So there are enough axes for boxes that are flat or a mere line, and at a sharp corner
    /// a slack on each axis reaches no more than √3 times as far.
    #[inline(always)]
    pub fn windows(&self, margin: f64) -> impl Iterator<Item = Window> {
        let (mover, fixed) = (self.mover, self.fixed);
        let count = match (fixed.is_square, mover.is_square) {
            (true, _) if mover.is_point() || mover.columns == fixed.columns => 3,
            (false, false) => PAIRS.len(),
            _ => 15,
        };
        let edges = [fixed.columns, mover.columns, DVec3::AXES];
        let axes = PAIRS[..count].iter().map(move |&pair| {
            let [a, b] = pair.map(|edge| edges.as_flattened()[edge]);
            (pair, Axis::new(a, b))
        });
        axes.filter(|(_, axis)| axis.normal != DVec3::ZERO)
            .map(move |(pair, axis)| self.window(pair, axis, margin))
    }

    #[inline(always)]
    fn window(&self, pair: [usize; 2], axis: Axis, margin: f64) -> Window {
        let shift = axis.normal * (self.mover.origin - self.fixed.origin);
        let margin = if margin > 0.0 { margin * axis.normal.length() } else { 0.0 };
        let (rate, error) = axis.dot(self.velocity);
        let mut gaps = [1.0, -1.0].map(|sign| Gap {
            width: sign * shift.element_sum() - margin,
            rate: sign * rate,
            slack: SLACK * (magnitude(shift) + margin) + axis.normal.abs().dot(self.doubt[0]),
            doubt: error + axis.normal.abs().dot(self.doubt[1]),
        });
        let mut is_flat = true;
        for (first, frame, sign) in [(0, self.fixed, -1.0), (3, self.mover, 1.0)] {
            for k in 0..3 {
                if pair.contains(&(first + k)) {
                    continue;
                }
                let (scale, error) = axis.dot(frame.columns[k] * sign);
                // Each gap takes the end that narrows it, and the rounding of that end alone.
                let (low, high) = (frame.min[k], frame.max[k]);
                let ends = if scale > 0.0 { [low, -high] } else { [high, -low] };
                for (gap, end) in gaps.iter_mut().zip(ends) {
                    gap.width += term(scale, end);
                    gap.slack += term(error, end.abs());
                }
                is_flat &= scale == 0.0 || low == high;
            }
        }
        Window { axis, gaps, is_face: pair[0] < 3 && pair[1] < 3, is_flat }
    }

    /// Whether no axis has the boxes more than `margin` apart at the start.
    pub fn is_within(&self, margin: f64) -> bool {
        self.windows(margin).all(|window| window.gaps.iter().all(|gap| gap.width <= gap.slack))
    }

    /// The first time up to `t_max` at which no axis has the boxes more than `margin` apart.
    pub fn first_contact(&self, margin: f64, t_max: f64) -> Option<f64> {
        let (mut t, mut enter, mut exit) = (0f64, 0f64, t_max * (1.0 + SLACK));
        for window in self.windows(margin) {
            for Gap { width, rate, slack, doubt } in window.gaps {
                if width > slack {
                    if rate >= 0.0 {
                        return None;
                    }
                    enter = enter.max((width - slack) / (doubt - rate));
                    t = t.max(width / -rate);
                } else if rate > doubt {
                    exit = exit.min((slack - width) / (rate - doubt));
                }
            }
            if enter > exit {
                return None;
            }
        }
        Some(t.min(exit))
    }

    /// When the mover enters and leaves, on the whole line of its motion and with no slack.
    pub fn span(&self) -> [f64; 2] {
        let [mut entry, mut exit] = [f64::NEG_INFINITY, f64::INFINITY];
        for Gap { width, rate, .. } in self.windows(0.0).flat_map(|window| window.gaps) {
            if rate < 0.0 {
                entry = entry.max(width / -rate);
            } else if rate > 0.0 {
                exit = exit.min(width / -rate);
            }
        }
        [entry, exit]
    }
}

/// Whether two valid shapes are boxes, and no axis has them more than `margin` apart.
pub(super) fn boxes_within([a, b]: [&Shape; 2], margin: f64) -> bool {
    let frames = Frame::of(a).zip(Frame::of(b));
    frames.is_some_and(|(a, b)| Separation::new(&a, &b, DVec3::ZERO).is_within(margin))
}
