//! The manifolds of a block of pairs, one pair to a lane.
//!
//! These numbers are the result, so every operation is one that all levels round alike, and a
//! single pair goes through the same code. A kernel works relative to one of its shapes. It leaves
//! to the convex core whatever it has no good answer for, and asks the scalar test about a pair at
//! the margin.

mod boxes;
mod class;
mod clip;
mod rounds;
mod solid;
mod touches;
mod vector;

use core::borrow::Borrow;

use bytemuck::Zeroable;

pub(crate) use self::class::Class;
use self::class::Side;
use self::touches::{Outcome, Touches};
use super::cores::side_by_side;
use crate::counts::count;
use crate::mesh::MeshPair;
use crate::shape::{Contact, Manifold, Shape, Task};
use crate::simd::{LANES, Register, Simd, SimdLevel, dispatch, set_bits};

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
    pub const RUN: usize = 2 * LANES;

    #[inline]
    pub fn takes(margin: f32) -> bool {
        (0.0..=f32::MAX).contains(&margin)
    }

    #[inline]
    pub fn new(level: SimdLevel, margin: f32) -> Self {
        Self { level, margin, touches: Touches::zeroed() }
    }

    pub fn margin(&self) -> f32 {
        self.margin
    }

    /// Calls `found` with each lane of `count` that has a manifold, in order. `shapes` is asked
    /// only about a lane that the kernel does not settle.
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

    /// Puts the manifold of each of up to [`RUN`](Self::RUN) `pairs` of any convex kinds in its
    /// place in `out`. Returns those that have one, as bits.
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
    /// How this shape touches `other`, if they are [within](Self::is_within) `margin` of each
    /// other. The normal points at this one. A margin above zero gives contacts across a gap, so
    /// that a solver can stop a body before it arrives.
    ///
    /// `None` if a shape is invalid, or the margin is negative or not finite. For many pairs,
    /// [`contacts_of`](crate::Queries::contacts_of) is much faster, and gives the same bits.
    ///
    /// A shape can touch a mesh in several ways at once. This is the deepest, and
    /// [`contacts`](crate::Queries::contacts) lists them all. Two meshes have none.
    pub fn contact(&self, other: impl Into<Shape>, margin: f32) -> Option<Manifold> {
        contact([self, &other.into()], margin)
    }
}

fn contact(pair: [&Shape; 2], margin: f32) -> Option<Manifold> {
    if pair.iter().any(|shape| shape.is_mesh()) {
        let (meshes, mut deepest) =
            (MeshPair::new(pair).filter(|_| Collider::takes(margin))?, None);
        meshes.contacts(margin, &mut |manifold| deepest = deepest.or(Some(manifold)));
        return deepest;
    }
    let mut out = [Manifold::zeroed()];
    let mut collider = Collider::takes(margin).then(|| Collider::new(SimdLevel::best(), margin))?;
    (collider.mixed(&[Some(pair)], &mut out) == 1).then_some(out[0])
}
