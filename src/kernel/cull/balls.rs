//! Many views against balls that stand in for objects of any kind.
//!
//! A ball is worked out once and tested by every view. It settles an object that is wholly outside,
//! or whose centre is inside. The few others are *open*, and left to the object's own kernel.

use bytemuck::{Pod, Zeroable};

use super::oriented::Placed;
use super::{Row, SCALE, SLACK, largest};
use crate::counts::count;
use crate::kernel::{self, Blocks, Bounds, DOUBT, EMPTY_BOUNDS, dot, magnitude, offset};
use crate::shape::{Aabb, Frustum, Kind, Sphere};
use crate::simd::{Floats, Ints, LANES, Lanes, Mask, Register, Simd, compress, set_bits};

/// Four blocks of balls: the centre, the radius, and how much of that the object may lack.
///
/// The radius is NaN for an object that nothing sees. It is infinite for one that everything sees,
/// and for one that no ball can stand in for, which also lacks all of it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Balls([[f32; Balls::LEN]; 5]);

const RADIUS: usize = 3;
const LACK: usize = 4;

/// The least doubt, whose square is still a normal number, and the greatest, below which no square
/// overflows.
const DOUBTS: [f32; 2] = [1e-18, 1e12];

impl Blocks for &Balls {
    const COUNT: usize = Balls::LEN / LANES;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn values(&self, field: usize) -> &[f32] {
        &self.0[field]
    }
}

impl Balls {
    pub const LEN: usize = 4 * LANES;

    /// Makes one `block` stand in for those `lanes` of `objects`. Without a `kind`, those are only the
    /// bounds of objects.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn set<S: Simd>(
        &mut self,
        simd: S,
        block: usize,
        kind: Option<Kind>,
        objects: &[Lanes],
        lanes: u32,
    ) {
        let (mut regular, is_bounds, kind) = (0, kind.is_none(), kind.unwrap_or(Kind::Aabb));
        for first in (0..LANES).step_by(Register::<S>::LEN) {
            let Ball { center, outer, inner, doubt, least_side } =
                Ball::new(simd, kind, objects, first);
            let at = block * LANES + first;
            for (k, coordinate) in center.into_iter().enumerate() {
                coordinate.write(&mut self.0[k], at);
            }
            (outer + doubt).write(&mut self.0[RADIUS], at);
            doubt
                .mul_add(2.0, if is_bounds { outer + outer } else { outer - inner })
                .write(&mut self.0[LACK], at);
            regular |= (doubt.lt(DOUBTS[1]) & least_side.ge(0.0)).bits() << first;
        }
        if regular & lanes != 0xffff {
            let valid = kernel::valid(simd, kind, objects, 0) & lanes;
            for lane in set_bits(regular & lanes ^ 0xffff) {
                let radius = if valid >> lane & 1 == 1 { f32::INFINITY } else { f32::NAN };
                self.replace(block * LANES + lane, radius, f32::INFINITY);
            }
        }
    }

    #[inline(always)]
    fn replace(&mut self, index: usize, radius: f32, lack: f32) {
        for (field, value) in self.0.iter_mut().zip([0.0, 0.0, 0.0, radius, lack]) {
            field[index % Self::LEN] = value;
        }
    }

    /// Makes an object one that nothing sees.
    #[inline(always)]
    pub fn hide(&mut self, index: usize) {
        self.replace(index, f32::NAN, 0.0);
    }

    /// Makes an object one that everything sees, unless nothing does.
    #[inline(always)]
    pub fn spare(&mut self, index: usize) {
        self.replace(index, self.0[RADIUS][index % Self::LEN] + f32::INFINITY, 0.0);
    }

    /// The box around them.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn enclose<S: Simd>(&self, simd: S) -> Aabb {
        let mut all: [_; 6] = EMPTY_BOUNDS.as_slice().fields(simd, 0);
        for block in 0..<&Self>::COUNT {
            let balls: [_; 4] = self.fields(simd, block);
            for k in 0..3 {
                all[k] = (balls[k] - balls[RADIUS]).min(all[k]);
                all[k + 3] = (balls[k] + balls[RADIUS]).max(all[k + 3]);
            }
        }
        kernel::enclose(&all)
    }

    /// The objects that may touch a valid `sphere`, as bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn near<S: Simd>(&self, simd: S, sphere: &Sphere) -> u64 {
        count!(lanes += Self::LEN);
        let mut near = [Mask::from_bits(simd, 0); 4];
        for (block, near) in near.iter_mut().enumerate() {
            let balls: [_; 4] = self.fields(simd, block);
            let (offset, reach) =
                (offset(&balls, sphere.center), balls[RADIUS] + sphere.radius * (1.0 + DOUBT));
            *near = dot(offset, offset).le(reach * reach);
        }
        if (near[0] | near[1] | near[2] | near[3]).any() { word(near) } else { 0 }
    }

    /// Copies those `lanes` of a `block` of `other` to the places from `at` on, which must leave
    /// room for a block. Those that may yet miss `sphere` become open, and all do without one.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn take<S: Simd>(
        &mut self,
        simd: S,
        at: usize,
        (other, block): (&Self, usize),
        lanes: u32,
        sphere: Option<&Sphere>,
    ) {
        let mut balls: [_; 5] = other.fields(simd, block);
        let mut is_sure = Mask::from_bits(simd, 0);
        if let Some(sphere) = sphere {
            let offset = offset(&balls, sphere.center);
            let reach = (balls[RADIUS] - balls[LACK] + sphere.radius * (1.0 - DOUBT)).max(0.0);
            is_sure = dot(offset, offset).lt((reach * reach).min(f32::MAX));
        }
        balls[LACK] = is_sure.select(balls[LACK], f32::INFINITY);
        for (field, values) in self.0.iter_mut().zip(balls) {
            let room =
                bytemuck::cast_slice_mut(field)[at..].first_chunk_mut().expect("room is kept");
            compress(simd, values.to_bits(), lanes, room);
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn word<S: Simd>([a, b, c, d]: [Mask<S>; 4]) -> u64 {
    u64::from(a.bits() | b.bits() << LANES) | u64::from(c.bits() | d.bits() << LANES) << (2 * LANES)
}

/// One register of objects, each of which holds its `inner` ball and lies in its `outer` one.
struct Ball<S: Simd> {
    center: [Register<S>; 3],
    outer: Register<S>,
    inner: Register<S>,
    /// Covers the roundings here, those of a test, and the reference's own slack.
    doubt: Register<S>,
    /// Negative if the object is inside out.
    least_side: Register<S>,
}

impl<S: Simd> Ball<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(simd: S, kind: Kind, objects: &[Lanes], first: usize) -> Self {
        let (low, zero) = (objects.vector(simd, 0, first), Register::all(simd, 0.0));
        let high = objects.vector(simd, 3, first);
        let [x, y, z] = [high[0] - low[0], high[1] - low[1], high[2] - low[2]];
        let (center, outer, inner, slack, least_side) = match kind {
            Kind::Sphere => {
                let radius = high[0];
                (low, radius, radius, (largest(low) + radius) * SLACK, radius)
            }
            Kind::Aabb => {
                let center =
                    [x.mul_add(0.5, low[0]), y.mul_add(0.5, low[1]), z.mul_add(0.5, low[2])];
                let (outer, least) = (dot([x, y, z], [x, y, z]).sqrt() * 0.5, x.min(y).min(z));
                (center, outer, least * 0.5, (largest(center) + outer) * SLACK, least)
            }
            Kind::Obb => {
                let Placed { center, edges: [a, b, c], slack, .. } =
                    Placed::new(simd, objects, first);
                let shear = magnitude([dot(a, b), dot(b, c), dot(c, a)]);
                let outer = shear.mul_add(2.0, dot(a, a) + dot(b, b) + dot(c, c)).sqrt();
                (center, outer, zero, slack, x.min(y).min(z))
            }
            Kind::Capsule => {
                let center =
                    [x.mul_add(0.5, low[0]), y.mul_add(0.5, low[1]), z.mul_add(0.5, low[2])];
                let radius = Register::read(simd, objects.values(6), first);
                let outer = dot([x, y, z], [x, y, z]).sqrt().mul_add(0.5, radius);
                (center, outer, radius, (largest(center) + outer) * SLACK, radius)
            }
        };
        Self { center, outer, inner, doubt: slack.mul_add(2.0 / SCALE, DOUBTS[0]), least_side }
    }
}

/// A frustum, prepared for balls.
#[derive(Clone, Default)]
pub(crate) struct Planes {
    rows: [Row; Frustum::MAX_PLANES],
    /// The planes, as bits.
    pub all: u32,
}

impl Planes {
    pub fn prepare(&mut self, frustum: &Frustum) {
        for (row, wide) in self.rows.iter_mut().zip(frustum.wide_planes()) {
            *row = Row::new(wide.normal, wide.distance);
        }
        self.all = ((1u64 << frustum.wide_planes().len()) - 1) as u32;
    }

    /// Which of 16 boxes around balls may be in view, and the planes that each may cross, as bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn split<S: Simd>(&self, simd: S, groups: &Bounds) -> (u32, [u32; LANES]) {
        let groups = groups.as_slice();
        let slack = super::slack(simd, Kind::Aabb, groups, 0);
        let (mut outside, mut crossed) = (Mask::from_bits(simd, 0), Ints::splat(simd, 0));
        for (index, row) in self.rows[..self.all.count_ones() as usize].iter().enumerate() {
            let corner =
                |nearest| [0, 1, 2].map(|k| k + 3 * usize::from((row.normal[k] < 0.0) == nearest));
            outside =
                outside | row.distance(super::point(simd, groups, corner(false), 0)).lt(-slack);
            let clear = row.distance(super::point(simd, groups, corner(true), 0)).gt(slack);
            crossed = crossed | ((!clear).to_ints() & (1 << index));
        }
        (outside.bits() ^ 0xffff, crossed.to_array())
    }

    /// The objects that may be in front of those `planes`, and the open ones among them, as bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn test<S: Simd>(&self, simd: S, balls: &Balls, planes: u32) -> [u64; 2] {
        count!(lanes += Balls::LEN);
        let mut margins = [Floats::splat(simd, f32::MAX / 2.0); 4];
        for index in set_bits(planes) {
            let row = &self.rows[index % Frustum::MAX_PLANES];
            // Naming the columns afresh stops the compiler from copying them to the stack first.
            let fields = core::hint::black_box(balls);
            for (block, margin) in margins.iter_mut().enumerate() {
                *margin = margin.min(row.distance(fields.fields(simd, block)));
            }
        }
        let [mut touched, mut sure] = [[Mask::from_bits(simd, 0); 4]; 2];
        for (block, margin) in margins.iter_mut().enumerate() {
            *margin = balls.load(simd, RADIUS, block).mul_add(SCALE, *margin);
            touched[block] = margin.ge(0.0);
        }
        if !(touched[0] | touched[1] | touched[2] | touched[3]).any() {
            return [0; 2];
        }
        for (block, margin) in margins.iter().enumerate() {
            sure[block] = margin.gt(balls.load(simd, LACK, block) * SCALE);
        }
        let touched = word(touched);
        [touched, touched & !word(sure)]
    }
}
