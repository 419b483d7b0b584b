//! Any convex solid against eight boxes or triangles, at rest or moving.
//!
//! A triangle is ruled out only by an axis along which the two are apart. That holds however the
//! axis was found, so the search for a good one needs no care.

use glam::{DMat3, DVec3, Vec3A};

use super::frame::{DOUBT, Frame, Points, along, between, cross, dot};
use super::{Batch, Lone, Probe, RayProbe, Visit, interleaved, walk};
use crate::mesh::node::{Axis, Boxes, Leaf, Link};
use crate::mesh::tree::Tree;
use crate::mesh::{Geometry, Surface};
use crate::shape::float::{ROUNDING, magnitude, narrow, three, wide};
use crate::shape::{Body, Round};
use crate::simd::{Octet, OctetMask, Simd, SimdLevel, dispatch};

/// For a shape that moves, and was prepared as a [round](SolidProbe::set_round) one.
pub(in crate::mesh) type SweepProbe = SolidProbe<false>;

/// At rest its values are distances, and its floors their squares. In motion they are times. Unless
/// it is for `ANY` solid, what it leaves out is known when it is compiled.
#[derive(Clone, Copy, Default)]
pub(in crate::mesh) struct SolidProbe<const ANY: bool = true> {
    /// Along the world's axes, and along the solid's own if it is large and slanted.
    frame: Frame,
    slanted: Option<Frame>,
    /// The solid lies within `radius` of the box that these half edges span. The longest is the
    /// first.
    edges: [[f32; 3]; 3],
    radius: f32,
    /// How many of them are not zero.
    rank: usize,
    /// Its greatest component is one, which is `rate` of the caller's.
    velocity: [f32; 3],
    moves: bool,
    rate: f64,
    /// Whether all floors are zero, so that the order of a walk does not depend on how a level
    /// rounds.
    is_unordered: bool,
    /// If not, everything passes.
    is_sound: bool,
}

impl SolidProbe {
    /// For the times at which a `body` arrives at some `velocity`, and otherwise for distances from
    /// it.
    #[inline]
    pub fn new(surface: &Surface, body: &Body, velocity: Option<DVec3>) -> Self {
        let (mut probe, way) = (Self::default(), velocity.map(narrow));
        let round = body.as_round().filter(|_| surface.transform.is_none());
        if round.is_some_and(|round| probe.set_round(surface.geometry, round, way)) {
            return probe;
        }
        probe = Self::of_any(surface, body, velocity.unwrap_or_default());
        Self { rate: if velocity.is_some() { probe.rate } else { 1.0 }, ..probe }
    }

    #[inline(never)]
    fn of_any(surface: &Surface, body: &Body, velocity: DVec3) -> Self {
        let (origin, rate) = (body.center, velocity.abs().max_element());
        let velocity = if rate > 0.0 { velocity * rate.recip() } else { velocity };
        let bounds = body.bounds();
        let bounds = [wide(bounds.min) - origin, wide(bounds.max) - origin];
        let frame = Frame::new(surface, (origin, None), bounds, velocity);
        let (edges, radius) = body.span();
        let slanted = slant(surface, edges).map(|turn| {
            let rows = turn.transpose();
            let reach = |sign: f64| {
                let end = |axis: DVec3| body.reach(axis * sign) - axis.dot(origin) * sign;
                DVec3::new(end(rows.x_axis), end(rows.y_axis), end(rows.z_axis)) * sign
            };
            let slack = f64::from(DOUBT) * magnitude(edges[0]);
            Frame::new(
                surface,
                (origin, Some(turn)),
                [reach(-1.0) - slack, reach(1.0) + slack],
                turn * velocity,
            )
        });
        let size = magnitude(edges[0].abs() + edges[1].abs() + edges[2].abs()) + radius;
        Self {
            is_sound: frame.is_sound() && slanted.as_ref().is_none_or(Frame::is_sound),
            edges: three(|k| narrow(edges[k])),
            radius: (radius + 2.0 * f64::from(DOUBT) * size) as f32 + frame.pad,
            rank: edges.iter().filter(|&&edge| edge != DVec3::ZERO).count(),
            velocity: narrow(velocity),
            moves: rate > 0.0,
            is_unordered: false,
            rate,
            frame,
            slanted,
        }
    }

    /// The same, for a search that never tightens its limit.
    pub fn unordered(self) -> Self {
        Self { is_unordered: true, ..self }
    }
}

impl<const ANY: bool> SolidProbe<ANY> {
    /// Prepares it in few steps for a round shape that is at rest or moves, where there is no
    /// transform. Returns `false` unless that is valid and near the mesh, and its size and speed
    /// are ordinary.
    #[inline(always)]
    pub fn set_round(
        &mut self,
        geometry: &Geometry,
        (ends, radius): Round,
        velocity: Option<[f32; 3]>,
    ) -> bool {
        let ([a, b], ground) = ([Vec3A::from(ends[0]), Vec3A::from(ends[1])], &geometry.ground);
        let (center, spine, way) =
            (a * 0.5 + b * 0.5, b * 0.5 - a * 0.5, Vec3A::from(velocity.unwrap_or([1.0; 3])));
        let (length, rate) = (spine.abs().max_element(), way.abs().max_element());
        let rounding = center.abs().max_element() * (4.0 * ROUNDING) + ground.slack;
        self.radius = radius + (3.0 * length + radius) * (2.0 * DOUBT) + rounding;
        let unit = way * rate.recip();
        (self.frame, self.slanted) = (Frame::plain(center, spine.abs() + self.radius, unit), None);
        (self.edges[0], self.rank) = (spine.into(), usize::from(length > 0.0));
        (self.velocity, self.moves) = (unit.into(), velocity.is_some());
        (self.rate, self.is_sound) = (rate.into(), true);
        let [least, most] = RayProbe::RANGE;
        (ground.is_near(a) & ground.is_near(b) & way.abs().cmplt(Vec3A::splat(most))).all()
            & (0.0..most).contains(&radius)
            & (rate >= least)
            & (length < ground.long)
    }

    #[inline(always)]
    fn velocity(&self) -> Option<[f32; 3]> {
        (!ANY || self.moves).then_some(self.velocity)
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        if ANY { self.rank.min(3) } else { 1 }
    }

    /// The least and the greatest offset of each triangle along an `axis` of any length, widened by
    /// the solid. Also returns the axis that they are measured along, which is at most of unit
    /// length.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn shadow<S: Simd>(
        &self,
        corners: &[Points<S>; 3],
        axis: Points<S>,
        radius: Octet<S>,
    ) -> ([Octet<S>; 2], Points<S>) {
        let scale = radius.filled(1.0) / (dot(&axis, &axis) + 1e-30).sqrt();
        let (unit, mut reach) = ([axis[0] * scale, axis[1] * scale, axis[2] * scale], radius);
        for &edge in &self.edges[..self.rank()] {
            reach = reach + along(&unit, edge).abs();
        }
        let [a, b, c] = [dot(&unit, &corners[0]), dot(&unit, &corners[1]), dot(&unit, &corners[2])];
        ([a.min(b).min(c) - reach, a.max(b).max(c) + reach], unit)
    }

    /// The shortest way from the solid's longest edge, laid through its middle, to an edge of each
    /// triangle.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn nearest_edge<S: Simd>(&self, corners: &[Points<S>; 3], sides: &[Points<S>; 3]) -> Points<S> {
        let spine = self.edges[0];
        let per_length = (spine[0] * spine[0] + spine[1] * spine[1] + spine[2] * spine[2]).recip();
        let (mut best, mut least) = (corners[0], corners[0][0].filled(f32::INFINITY));
        for (&(mut way), side) in corners.iter().zip(sides) {
            let (length, start) = (dot(side, side), dot(&way, side));
            let mut share = -start / length;
            if self.rank() > 0 {
                let (slant, height) = (along(side, spine), along(&way, spine));
                let lean = slant * per_length;
                let first = ((height * lean - start) / (length - slant * lean)).max(0.0).min(1.0);
                let on_spine = (height * per_length + first * lean).max(-1.0).min(1.0);
                share = (on_spine * slant - start) / length;
                for k in 0..3 {
                    way[k] = on_spine.mul_add(-spine[k], way[k]);
                }
            }
            let share = share.max(0.0).min(1.0);
            for k in 0..3 {
                way[k] = share.mul_add(side[k], way[k]);
            }
            let is_nearer = dot(&way, &way).lt(least);
            least = dot(&way, &way).min(least);
            for k in 0..3 {
                best[k] = is_nearer.select(way[k], best[k]);
            }
        }
        best
    }
}

/// The turn to the axes of a solid with these half `edges`, if it spans many triangles.
#[inline]
fn slant(surface: &Surface, edges: [DVec3; 3]) -> Option<DMat3> {
    let size = wide(surface.geometry.bounds.size());
    let size = surface.placement().map_or(size, |placement| placement.matrix3.abs() * size);
    if magnitude(edges[0]) < surface.geometry.ground.long_share * magnitude(size) {
        return None;
    }
    let x = edges[0].try_normalize()?;
    let z = x.cross(edges[1]).try_normalize().filter(|z| z.dot(x).abs() < 1e-9);
    let z = z.unwrap_or_else(|| x.any_orthonormal_vector());
    Some(DMat3::from_cols(x, z.cross(x), z).transpose())
}

impl SweepProbe {
    /// Visits every triangle that each sweep of a `batch` may meet.
    #[inline(never)]
    pub fn walk_all(surface: &Surface, batch: &mut dyn Batch<Self>) {
        dispatch!(surface.level, simd => interleaved::run(simd, surface.geometry.tree(), batch));
    }
}

impl interleaved::Walker for SweepProbe {}

impl Lone for SolidProbe {
    #[inline(never)]
    fn walk_under(
        &self,
        level: SimdLevel,
        top: (Tree, Link),
        limit: &mut f32,
        visit: Visit,
    ) -> bool {
        dispatch!(level, simd => walk(simd, top, self, limit, visit))
    }
}

impl<const ANY: bool> Probe for SolidProbe<ANY> {
    #[inline(always)]
    fn floor_limit(&self, value: f32) -> f32 {
        // A sweep that does not move has a rate of zero, and `max` drops the NaN of an endless one.
        let value = (((f64::from(value) + 1.5e-45) * self.rate) as f32 * (1.0 + DOUBT)).max(0.0);
        (if self.velocity().is_some() { value.min(f32::MAX / 2.0) } else { value * value }) + 1e-36
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn boxes<S: Simd>(&self, simd: S, bounds: &Boxes, limit: f32) -> (Octet<S>, OctetMask<S>) {
        let zero = Octet::every(simd, 0.0);
        let mut local = [[zero; 3]; 2];
        for row in 0..6 {
            local[row / 3][row % 3] = Octet::of(simd, &bounds[row]);
        }
        let (mut times, used) = ([zero, zero.filled(limit)], local[0][1].le(local[1][1]));
        if ANY && !self.is_sound {
            return (zero, used);
        }
        let (mut frame, mut next) = (&self.frame, self.slanted.as_ref().filter(|_| ANY));
        loop {
            let boxes = frame.boxes(local, ANY);
            match self.velocity() {
                Some(_) => frame.narrow(&boxes, &mut times),
                None => times[0] = frame.gaps_squared(&boxes).max(times[0]),
            }
            let Some(other) = next.take() else { break };
            frame = other;
        }
        (
            if ANY && self.is_unordered { zero } else { times[0] },
            used & times[0].le(times[1] * (1.0 + DOUBT)),
        )
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn triangles<S: Simd>(&self, simd: S, leaf: &Leaf, limit: f32) -> (Octet<S>, u32) {
        let zero = Octet::every(simd, 0.0);
        if ANY && !self.is_sound {
            return (zero, leaf.lanes);
        }
        let (mut corners, mut times) = ([[zero; 3]; 3], [zero, zero.filled(limit)]);
        for (number, corner) in corners.iter_mut().enumerate() {
            let local = [
                leaf.row(simd, number, Axis::X),
                leaf.row(simd, number, Axis::Y),
                leaf.row(simd, number, Axis::Z),
            ];
            *corner = self.frame.points(local, ANY);
        }
        let ([a, b, c], mut boxes, mut sides, mut size) = (corners, [[zero; 3]; 2], corners, zero);
        for k in 0..3 {
            (boxes[0][k], boxes[1][k]) = (a[k].min(b[k]).min(c[k]), a[k].max(b[k]).max(c[k]));
            (sides[0][k], sides[1][k], sides[2][k]) = (b[k] - a[k], c[k] - b[k], a[k] - c[k]);
            size = size + boxes[1][k].max(-boxes[0][k]);
        }
        match self.velocity() {
            Some(_) => self.frame.narrow(&boxes, &mut times),

            None => times[0] = self.frame.gaps_squared(&boxes),
        }
        let (mut axis, radius) = (cross(&sides[0], &sides[1]), size.mul_add(DOUBT, self.radius));
        // The plane's normal comes first. In motion the second axis is taken where the mover has
        // got to.
        for step in 0..2 {
            if times[0].le(times[1] * (1.0 + DOUBT)).bits() & leaf.lanes == 0 {
                return (zero, 0);
            } else if step > 0 {
                let mut moved = corners;
                if let Some(velocity) = self.velocity() {
                    for (corner, k) in (0..9).map(|index| (index / 3, index % 3)) {
                        moved[corner][k] = times[0].mul_add(-velocity[k], corners[corner][k]);
                    }
                }
                axis = self.nearest_edge(&moved, &sides);
            }
            let ([low, high], unit) = self.shadow(&corners, axis, radius);
            if let Some(velocity) = self.velocity() {
                let inverse = zero.filled(1.0) / along(&unit, velocity);
                between([low * inverse, high * inverse], &mut times);
            } else {
                let gap = low.max(-high).max(0.0);
                times[0] = (gap * gap).max(times[0]);
            }
        }
        (
            if ANY && self.is_unordered { zero } else { times[0] },
            times[0].le(times[1] * (1.0 + DOUBT)).bits() & leaf.lanes,
        )
    }
}
