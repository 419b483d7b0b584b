//! A point or a moving ball against an oriented box, by its inside, faces, edges and corners.
//!
//! A feature fixes some of the box's three coordinates at an end, and leaves the others free. The
//! nearest point of the box is the nearest of the point's projections that fall within their
//! features. Nothing here needs right angles.

use core::array::from_fn;

use glam::DVec3;

use super::axis::Axis;
use super::float::{SLACK, magnitude, wide};
use super::frame::Frame;
use super::rounded::enter_ball;
use super::separation::Separation;

/// A projection counts only if it is this far within its feature, relative to the magnitudes. On a
/// sliver, rounding could otherwise carry it far past the tip. What is left out lies within the
/// slack of the feature's own border.
const MARGIN: f64 = SLACK / 16.0;

/// The nearest point of a box.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    /// From there to the point. Zero inside.
    pub offset: DVec3,
    /// How much shorter the way to the box that was meant may be.
    pub slack: f64,
    /// Whether it lies on an edge or a corner, and not straight under the point on a face.
    pub is_on_edge: bool,
}

impl Nearest {
    pub fn is_within(&self, radius: f64) -> bool {
        self.offset.length() <= radius * (1.0 + SLACK) + self.slack
    }
}

/// Projects on all the features that leave the same coordinates free.
struct Span {
    free: [bool; 3],
    /// The dot product with each gives a coordinate of the projection. Zero for a fixed one.
    duals: [DVec3; 3],
    /// The unit normal of the faces, if these are faces.
    normal: Option<DVec3>,
}

/// A point against one feature.
struct Projection {
    /// The box's own coordinates.
    local: DVec3,
    /// How far each must be from its ends.
    margin: DVec3,
    /// From the projection to the point.
    offset: DVec3,
}

impl Span {
    /// `None` if the free columns are not independent.
    fn new(frame: &Frame, free: [bool; 3]) -> Option<Self> {
        let (columns, mut duals, mut normal) = (frame.columns, [DVec3::ZERO; 3], None);
        let across = |k: usize| Axis::new(columns[(k + 1) % 3], columns[(k + 2) % 3]);
        let first = |is_free: bool| free.iter().position(|&other| other == is_free).unwrap_or(0);
        match free.iter().filter(|&&free| free).count() {
            0 => {}
            1 => duals[first(true)] = columns[first(true)] / columns[first(true)].length_squared(),
            2 => {
                let k = first(false);
                let (i, j, face) = ((k + 1) % 3, (k + 2) % 3, across(k).normal);
                let scaled = face / face.length_squared();
                (duals[i], duals[j]) = (columns[j].cross(scaled), scaled.cross(columns[i]));
                normal = Some(face / face.length());
            }
            _ => {
                let volume = match frame.is_square {
                    true => across(0).normal.dot(columns[0]),
                    false => across(0).exact_dot(columns[0]),
                };
                duals = from_fn(|k| across(k).normal * volume.recip());
            }
        }
        duals.iter().all(|dual| dual.is_finite()).then_some(Self { free, duals, normal })
    }

    /// Projects `vector`, which starts at a feature's own origin or is a velocity.
    #[inline]
    fn project(&self, frame: &Frame, vector: DVec3) -> Projection {
        let local = DVec3::from(self.duals.map(|dual| dual.dot(vector)));
        Projection {
            local,
            margin: DVec3::from(self.duals.map(magnitude)) * (MARGIN * magnitude(vector)),
            offset: match self.normal {
                Some(normal) => normal * normal.dot(vector),
                None if self.free == [true; 3] => DVec3::ZERO,
                None => vector - frame.to_world(local),
            },
        }
    }

    /// The fixed coordinates of each feature, with zero for the free ones.
    fn features(&self, frame: &Frame) -> impl Iterator<Item = DVec3> {
        let ends: [_; 3] = from_fn(|k| match (frame.min[k], frame.max[k]) {
            _ if self.free[k] => [Some(0.0), None],
            // A coordinate with no end at all can be fixed anywhere.
            (f64::NEG_INFINITY, f64::INFINITY) => [Some(0.0), None],
            (low, high) => [Some(low), Some(high).filter(|&high| high != low)],
        });
        (0..8).filter_map(move |choice: usize| {
            let end = |k: usize| ends[k][choice >> k & 1].filter(|end| end.is_finite());
            Some(DVec3::new(end(0)?, end(1)?, end(2)?))
        })
    }
}

impl Frame {
    /// Covers the rounding of an offset from the feature at `ends`, to a point at `shift` from the
    /// frame's origin.
    #[inline]
    fn rounding(&self, shift: DVec3, ends: DVec3) -> f64 {
        SLACK * (magnitude(shift) + ends.abs().dot(self.columns.map(magnitude).into()))
    }

    /// The [doubt](Self::doubt) at `local`, along `offset`.
    #[inline]
    fn doubt_along(&self, local: DVec3, offset: DVec3) -> f64 {
        self.doubt(local).dot(offset.normalize_or_zero().abs())
    }

    fn spans(&self) -> impl Iterator<Item = Span> {
        (0..8).filter_map(|choice: u8| Span::new(self, from_fn(|k| choice >> k & 1 == 1)))
    }

    /// The nearest point to a finite one.
    pub(super) fn nearest(&self, point: DVec3) -> Nearest {
        self.nearest_to_shift(point - self.origin)
    }

    fn nearest_to_shift(&self, shift: DVec3) -> Nearest {
        let (ends, free, Projection { local, offset, .. }) =
            self.guess(shift).unwrap_or_else(|| self.search(shift));
        let (rounding, length) = (self.rounding(shift, ends), offset.length());
        let leans_on = |&k: &usize| {
            !free[k] && offset.dot(self.columns[k]).abs() > 1e-6 * length * self.columns[k].length()
        };
        Nearest {
            offset: if length > rounding { offset } else { DVec3::ZERO },
            slack: rounding + self.doubt_along(ends + local, offset),
            is_on_edge: (0..3).filter(leans_on).count() > 1,
        }
    }

    /// The projection on one feature, if it falls within.
    #[inline]
    fn try_feature(&self, span: &Span, ends: DVec3, shift: DVec3) -> Option<Found> {
        let projection = span.project(self, shift - self.to_world(ends));
        let Projection { local, margin, .. } = projection;
        let within = |k| self.min[k] <= local[k] - margin[k] && local[k] + margin[k] <= self.max[k];
        (0..3).all(|k| !span.free[k] || within(k)).then_some((ends, span.free, projection))
    }

    /// With right angles, clamping each coordinate names the feature. It is the right one if the
    /// point lies outwards of every end that was fixed.
    fn guess(&self, shift: DVec3) -> Option<Found> {
        let columns = self.is_square.then_some(self.columns)?;
        let local = DVec3::from(columns.map(|column| column.dot(shift) / column.length_squared()));
        let free = from_fn(|k| self.min[k] < local[k] && local[k] < self.max[k]);
        let ends = DVec3::select(free.into(), DVec3::ZERO, local.clamp(self.min, self.max));
        let found = self.try_feature(&Span::new(self, free)?, ends, shift)?;
        let outwards = |k: usize| {
            let lean = found.2.offset.dot(columns[k]);
            free[k] || lean == 0.0 || ends[k] == if lean > 0.0 { self.max[k] } else { self.min[k] }
        };
        (0..3).all(outwards).then_some(found)
    }

    fn search(&self, shift: DVec3) -> Found {
        let mut best: Option<Found> = None;
        for span in self.spans() {
            for found in span.features(self).filter_map(|ends| self.try_feature(&span, ends, shift))
            {
                let length = |found: &Found| found.2.offset.length_squared();
                if best.as_ref().is_none_or(|best| length(&found) <= length(best)) {
                    best = Some(found);
                }
            }
        }
        best.expect("every box has a corner, or a point that stands for one")
    }

    /// The first `t` up to `t_max` at which `start + t * velocity` is within `radius` of the box.
    pub(super) fn enter(
        &self,
        start: [f32; 3],
        velocity: DVec3,
        radius: f64,
        t_max: f64,
    ) -> Option<f64> {
        let shift = wide(start) - self.origin;
        if radius > 0.0 && self.nearest_to_shift(shift).is_within(radius) {
            return Some(0.0);
        }
        // The box that is larger by the radius comes first. Most balls miss it, or meet a face.
        let point = Self::of_point(start);
        let from = Separation::new(&point, self, velocity).first_contact(radius, t_max)?;
        let way = SLACK * (magnitude(shift) + from * magnitude(velocity));
        let shift = shift + velocity * from;
        if radius == 0.0 || self.nearest_to_shift(shift).is_within(radius + way) {
            return Some(from);
        }
        let mut first: Option<f64> = None;
        for span in self.spans() {
            let step = span.project(self, velocity);
            for ends in span.features(self) {
                let at = span.project(self, shift - self.to_world(ends));
                let last = first.unwrap_or((t_max - from).max(0.0));
                let Some(times) = self.times_within(&span, &at, &step, last) else { continue };
                let slack = |t: f64| {
                    self.doubt_along(ends + at.local + step.local * t, at.offset + step.offset * t)
                        + self.rounding(shift.abs() + velocity.abs() * t, ends)
                        + way
                };
                first = enter_ball(at.offset, step.offset, radius, slack, times).or(first);
            }
        }
        first.map(|t| from + t)
    }

    /// The times up to `last` at which a projection that moves by `step` is within its feature.
    fn times_within(
        &self,
        span: &Span,
        at: &Projection,
        step: &Projection,
        last: f64,
    ) -> Option<[f64; 2]> {
        let [mut from, mut to] = [0.0, last];
        for k in (0..3).filter(|&k| span.free[k]) {
            for (sign, end) in [(1.0, self.max[k]), (-1.0, self.min[k])] {
                let room = sign * (end - at.local[k]) - at.margin[k];
                let rate = sign * step.local[k] + step.margin[k];
                match (room >= 0.0, rate) {
                    (true, rate) if rate > 0.0 => to = to.min(room / rate),
                    (true, _) => {}
                    (false, rate) if rate < 0.0 => from = from.max(room / rate),
                    (false, _) => return None,
                }
            }
        }
        (from <= to).then_some([from, to])
    }
}

/// A feature's fixed coordinates, which are free, and the projection on it.
type Found = (DVec3, [bool; 3], Projection);
