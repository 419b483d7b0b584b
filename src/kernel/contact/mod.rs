//! The manifolds of a block of pairs, one pair to a lane.
//!
//! These numbers are the result, so every operation is one that all levels round alike, and a single
//! pair goes through the same code. A kernel works relative to one of its shapes. It leaves to the
//! convex core whatever it has no good answer for, and asks the scalar test about a pair at the margin.

mod boxes;
mod clip;
mod rounds;
mod solid;
mod vector;

use core::borrow::Borrow;

use bytemuck::{Pod, Zeroable};

use self::vector::Vector;
use super::cores::side_by_side;
use crate::counts::count;
use crate::shape::{Aabb, Capsule, Contact, Form, Kind, Manifold, Obb, Shape, Task};
use crate::simd::{LANES, Lanes, Register, RegisterMask, Simd, SimdLevel, dispatch, set_bits};

/// The fields of 16 shapes.
type Side = [Lanes; 18];

/// The pairs of kinds that have a kernel.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Spheres,
    Capsules,
    SphereAndBox,
    Boxes,
}

impl Class {
    const ALL: [Self; 4] = [Self::Spheres, Self::Capsules, Self::SphereAndBox, Self::Boxes];

    /// The kernel that takes two blocks of `kind` as they are.
    pub fn of_kind(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Sphere => Some(Self::Spheres),
            Kind::Capsule => Some(Self::Capsules),
            Kind::Obb => Some(Self::Boxes),
            Kind::Aabb => None,
        }
    }

    /// Also returns whether the kernel takes the two the other way round.
    #[inline]
    fn of([a, b]: [&Shape; 2]) -> Option<(Self, bool)> {
        let is_round = |shape: &Shape| matches!(shape, Shape::Sphere(_) | Shape::Capsule(_));
        match (a.form(), b.form()) {
            (Form::Sphere(_), Form::Sphere(_)) => Some((Self::Spheres, false)),
            (Form::Sphere(_), Form::Aabb(_) | Form::Obb(_)) => Some((Self::SphereAndBox, false)),
            (Form::Aabb(_) | Form::Obb(_), Form::Sphere(_)) => Some((Self::SphereAndBox, true)),
            (Form::Aabb(_) | Form::Obb(_), Form::Aabb(_) | Form::Obb(_)) => {
                Some((Self::Boxes, false))
            }
            (Form::Convex(_), _) | (_, Form::Convex(_)) => {
                (is_round(a) && is_round(b)).then_some((Self::Capsules, false))
            }
        }
    }

    /// Writes one shape of a pair of this class into a lane.
    #[inline]
    fn pack(self, shape: &Shape, other: &Shape, side: &mut Side, lane: usize) {
        fn put<T: Pod>(shape: &T, side: &mut Side, lane: usize) {
            let values: &[f32] = bytemuck::cast_slice(core::slice::from_ref(shape));
            side.iter_mut().zip(values).for_each(|(field, &value)| field.0[lane % LANES] = value);
        }
        match shape {
            Shape::Sphere(ball) if self == Self::Capsules => {
                put(&Capsule::new(ball.center, ball.center, ball.radius), side, lane)
            }
            Shape::Sphere(sphere) => put(sphere, side, lane),
            Shape::Capsule(capsule) => put(capsule, side, lane),
            Shape::Obb(obb) => put(obb, side, lane),
            Shape::Aabb(aabb) => put(&anchored(aabb, other), side, lane),
            _ => unreachable!("no class has such a shape"),
        }
    }
}

/// `aabb` as an oriented box whose origin is near `other`, so that subtracting comes first.
fn anchored(aabb: &Aabb, other: &Shape) -> Obb {
    let near = match other.form() {
        Form::Sphere(sphere) => sphere.center,
        Form::Obb(obb) => [obb.transform[9], obb.transform[10], obb.transform[11]],
        Form::Aabb(other) => [0, 1, 2].map(|k| {
            let (low, high) = (other.min[k].max(aabb.min[k]), other.max[k].min(aabb.max[k]));
            if low.is_finite() { low } else { high }
        }),
        Form::Convex(_) => [0.0; 3],
    };
    let origin = [0, 1, 2].map(|k| near[k].min(aabb.max[k]).max(aabb.min[k]));
    let relative = |end: [f32; 3]| [0, 1, 2].map(|k| end[k] - origin[k]);
    let mut obb = Obb::from(Aabb::new(relative(aabb.min), relative(aabb.max)));
    obb.transform[9..].copy_from_slice(&origin);
    // Rounding must not mend a box that is inside out.
    if aabb.is_valid() { obb } else { Aabb::EMPTY.into() }
}

/// A contact in each lane.
#[derive(Clone, Copy)]
struct Point<S: Simd> {
    at: Vector<S>,
    gap: Register<S>,
    /// The first shape's label times [`FIRST`], plus the second's.
    id: Register<S>,
}

impl<S: Simd> Point<S> {
    /// `self` where `mask` holds, and otherwise `other`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pick(self, mask: RegisterMask<S>, other: Self) -> Self {
        Self {
            at: self.at.pick(mask, other.at),
            gap: mask.select(self.gap, other.gap),
            id: mask.select(self.id, other.id),
        }
    }
}

/// Labels are those of the convex core, but that an edge's has [`EDGE`] for its top bit. Two then fit a
/// float.
const FIRST: f32 = 4096.0;
const EDGE: f32 = 2048.0;

/// What a kernel found in a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Touches {
    normal: [Lanes; 3],
    /// Position, depth and id. Those past a lane's count are zero.
    points: [[Lanes; 5]; 4],
    counts: Lanes,
}

/// How a register's pairs lie, as bits.
#[derive(Clone, Copy, Default)]
struct Outcome {
    /// Those that are clearly beyond the margin.
    missed: u32,
    /// Those that have a manifold, and those that are clearly within the margin.
    solved: u32,
    sure: u32,
}

impl Touches {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn write<S: Simd>(
        &mut self,
        first: usize,
        normal: Vector<S>,
        points: &[Point<S>],
        count: Register<S>,
        margin: f32,
    ) {
        for k in 0..3 {
            (normal.0[k] + 0.0).write(&mut self.normal[k].0, first);
        }
        count.write(&mut self.counts.0, first);
        for (index, (Point { at, gap, id }, out)) in points.iter().zip(&mut self.points).enumerate()
        {
            let values = [at.0[0], at.0[1], at.0[2], -gap.min(margin), *id];
            for (value, out) in values.into_iter().zip(out) {
                count.gt(index as f32).select(value + 0.0, 0.0).write(&mut out.0, first);
            }
        }
    }

    /// The manifold in a lane, which has up to `N` points.
    #[inline(always)]
    fn manifold<const N: usize>(&self, lane: usize) -> Manifold {
        let lane = lane % LANES;
        let mut manifold = Manifold::new(self.normal.each_ref().map(|it| it.0[lane]));
        manifold.len = if N == 1 { 1 } else { self.counts.0[lane] as u8 as u32 };
        for (contact, fields) in manifold.contacts[..N].iter_mut().zip(&self.points) {
            let [x, y, z, depth, id] = fields.each_ref().map(|it| it.0[lane]);
            let id = if N == 1 { 0 } else { id as u32 };
            let id = id & 0x7ff | (id & 0x7f_f800) << 4 | (id & 0x80_0000) << 8;
            *contact = Contact { point: [x, y, z], depth, id };
        }
        manifold
    }
}

#[inline(never)]
fn run(
    level: SimdLevel,
    class: Class,
    sides: [&Side; 2],
    count: usize,
    margin: f32,
    out: &mut Touches,
) -> Outcome {
    macro_rules! each_register {
        ($kernel:path) => {
            dispatch!(level, simd => {
                let mut all = Outcome::default();
                for first in (0..count.min(LANES)).step_by(register_len(simd)) {
                    let Outcome { missed, solved, sure } = $kernel(simd, sides, first, margin, out);
                    all.missed |= missed << first;
                    all.solved |= solved << first;
                    all.sure |= sure << first;
                }
                all
            })
        };
    }
    fn register_len<S: Simd>(_: S) -> usize {
        Register::<S>::LEN
    }
    count!(lanes += LANES);
    match class {
        Class::Spheres => each_register!(rounds::spheres),
        Class::Capsules => each_register!(rounds::capsules),
        Class::SphereAndBox => each_register!(boxes::sphere_and_box),
        Class::Boxes => each_register!(boxes::boxes),
    }
}

/// Finds manifolds within a margin that is finite and not negative.
pub(crate) struct Collider {
    level: SimdLevel,
    margin: f32,
    touches: Touches,
}

impl Collider {
    /// The most pairs that are sorted at once.
    pub const RUN: usize = 4 * LANES;

    #[inline]
    pub fn takes(margin: f32) -> bool {
        (0.0..=f32::MAX).contains(&margin)
    }

    #[inline]
    pub fn new(level: SimdLevel, margin: f32) -> Self {
        Self { level, margin, touches: Touches::zeroed() }
    }

    /// Calls `found` with each lane of `count` that has a manifold, in order. `shapes` is asked only
    /// about a lane that the kernel does not settle.
    #[inline(always)]
    pub fn block<T: Borrow<Shape>>(
        &mut self,
        (class, sides): (Class, [&Side; 2]),
        count: usize,
        shapes: impl Fn(usize) -> [T; 2],
        mut found: impl FnMut(usize, Manifold),
    ) {
        let Outcome { missed, solved, sure } =
            run(self.level, class, sides, count, self.margin, &mut self.touches);
        let (touches, lanes) = (&self.touches, !missed & ((1 << count) - 1));
        if lanes & !(solved & sure) != 0 {
            return self.settle((lanes, solved, sure), &shapes, &mut found);
        }
        match class {
            Class::Spheres | Class::SphereAndBox => {
                set_bits(lanes).for_each(|lane| found(lane, touches.manifold::<1>(lane)))
            }
            Class::Capsules => {
                set_bits(lanes).for_each(|lane| found(lane, touches.manifold::<2>(lane)))
            }
            Class::Boxes => {
                set_bits(lanes).for_each(|lane| found(lane, touches.manifold::<4>(lane)))
            }
        }
    }

    #[inline(never)]
    fn settle<T: Borrow<Shape>>(
        &self,
        (lanes, solved, sure): (u32, u32, u32),
        shapes: &dyn Fn(usize) -> [T; 2],
        found: &mut dyn FnMut(usize, Manifold),
    ) {
        for lane in set_bits(lanes) {
            let ask = |test: &dyn Fn(&Shape, &Shape) -> Option<Manifold>| {
                count!(scalar += 1);
                let [a, b] = shapes(lane);
                test(a.borrow(), b.borrow())
            };
            let mut own = self.touches.manifold::<4>(lane);
            own.contacts.iter_mut().skip(own.len as usize).for_each(|it| *it = Contact::zeroed());
            let manifold = match (solved >> lane & 1 == 1, sure >> lane & 1 == 1) {
                (true, true) => Some(own),
                (true, false) => ask(&|a, b| a.is_near(b, self.margin).then_some(own)),
                (false, _) => ask(&|a, b| {
                    let search = Manifold::search([a, b], self.margin)?;
                    Manifold::of_cores([a, b], self.margin, &search, &search.run())
                }),
            };
            manifold.into_iter().for_each(|manifold| found(lane, manifold));
        }
    }

    /// Puts the manifold of each of up to [`RUN`](Self::RUN) `pairs` of any kinds in its place in `out`.
    /// Returns those that have one, as bits.
    pub fn mixed(&mut self, pairs: &[Option<[&Shape; 2]>], out: &mut [Manifold]) -> u64 {
        let (mut members, mut others, mut swapped, mut found) =
            ([0u64; Class::ALL.len()], 0u64, 0u64, 0);
        for (index, pair) in pairs.iter().enumerate() {
            let Some([a, b]) = *pair else { continue };
            if let Some((class, is_swapped)) = Class::of([a, b]) {
                members[class as usize] |= 1 << index;
                swapped |= u64::from(is_swapped) << index;
            } else {
                others |= 1 << index;
            }
        }
        if others != 0 {
            found = self.cores(pairs, others, out);
        }
        let shapes = |index: usize| {
            let [a, b] = pairs[index].expect("it has a class");
            if swapped >> index & 1 == 1 { [b, a] } else { [a, b] }
        };
        for (class, mut rest) in
            Class::ALL.into_iter().zip(members).filter(|(_, members)| *members != 0)
        {
            let [first, second] = &mut <[Side; 2]>::zeroed();
            while rest != 0 {
                let (mut indices, mut count) = ([0; LANES], 0);
                for index in set_bits(rest).take(LANES) {
                    let [a, b] = shapes(index);
                    class.pack(a, b, first, count);
                    class.pack(b, a, second, count);
                    (indices[count], count, rest) = (index, count + 1, rest ^ 1 << index);
                }
                self.block(
                    (class, [first, second]),
                    count,
                    |lane| shapes(indices[lane]),
                    |lane, mut manifold| {
                        // A sphere has one point, whose id is zero either way.
                        if swapped >> indices[lane] & 1 == 1 {
                            manifold.normal = manifold.normal.map(|v| 0.0 - v);
                        }
                        (out[indices[lane]], found) = (manifold, found | 1 << indices[lane]);
                    },
                );
            }
        }
        found
    }

    /// [`mixed`](Self::mixed), for those `members` of `pairs` that have no kernel of their own.
    #[inline(never)]
    fn cores(&self, pairs: &[Option<[&Shape; 2]>], members: u64, out: &mut [Manifold]) -> u64 {
        let (margin, mut found) = (self.margin, 0);
        side_by_side(
            self.level,
            set_bits(members),
            |index| Manifold::search(pairs[index]?, margin),
            |index, searched| {
                if let Some((shapes, (search, bracket))) = pairs[index].zip(searched)
                    && let Some(manifold) = Manifold::of_cores(shapes, margin, search, bracket)
                {
                    (out[index], found) = (manifold, found | 1 << index);
                }
            },
        );
        found
    }
}

impl Shape {
    /// How this shape touches `other`, if they are [within](Self::is_within) `margin` of each other. The
    /// normal points at this one. A margin above zero gives contacts across a gap, so that a solver can
    /// stop a body before it arrives.
    ///
    /// `None` if a shape is invalid, or the margin is negative or not finite. For many pairs,
    /// [`contacts_of`](crate::Queries::contacts_of) is much faster, and gives the same bits.
    pub fn contact(&self, other: impl Into<Shape>, margin: f32) -> Option<Manifold> {
        contact([self, &other.into()], margin)
    }
}

fn contact(pair: [&Shape; 2], margin: f32) -> Option<Manifold> {
    let mut out = [Manifold::zeroed()];
    let mut collider = Collider::takes(margin).then(|| Collider::new(SimdLevel::best(), margin))?;
    (collider.mixed(&[Some(pair)], &mut out) == 1).then_some(out[0])
}
