//! One block of pairs.

use core::borrow::Borrow;

use bytemuck::Zeroable;

use super::oriented::{Oriented, obb_pairs};
use super::{Verdict, transpose};
use crate::counts::count;
use crate::shape::{Form, Obb, Shape};
use crate::simd::{LANES, Lanes, SimdLevel, dispatch};

/// Which of up to 16 pairs are within `distance` of each other, as bits. `None` is no pair.
/// `pair` may be asked twice about a lane.
#[inline]
pub(crate) fn touching<T: Borrow<Shape>>(
    level: SimdLevel,
    count: usize,
    distance: f32,
    pair: impl Fn(usize) -> Option<[T; 2]>,
) -> u32 {
    let (mut sides, mut packed, mut hits) = (None, 0, 0);
    for lane in 0..count.min(LANES) {
        let Some([a, b]) = pair(lane) else { continue };
        let (a, b) = (a.borrow(), b.borrow());
        let Some(boxes) = as_oriented(a, b) else {
            hits |= u32::from(a.is_near(b, distance)) << lane;
            continue;
        };
        let sides = sides.get_or_insert_with(<[[Lanes; 18]; 2]>::zeroed);
        for (side, obb) in sides.iter_mut().zip(&boxes) {
            for (field, &value) in side.iter_mut().zip(bytemuck::cast_ref::<_, [f32; 18]>(obb)) {
                field.0[lane] = value;
            }
        }
        packed |= 1 << lane;
    }
    let Some(sides) = &sides else { return hits };
    let decide = |lane| {
        count!(scalar += 1);
        pair(lane).is_some_and(|[a, b]| a.borrow().is_near(b.borrow(), distance))
    };
    hits | test(level, sides, distance).settle(packed, decide) as u32
}

/// Those of a block of `obbs` that are clearly more than `distance` from `one`, as bits.
#[inline(never)]
pub(crate) fn obbs_apart(level: SimdLevel, one: &Obb, obbs: &[Obb; LANES], distance: f32) -> u32 {
    let mut fields = <[Lanes; 18]>::zeroed();
    transpose(&mut fields, LANES, |lane| &obbs[lane]);
    dispatch!(level, simd => {
        obb_pairs(&Oriented::splat(simd, one), &Oriented::load(simd, fields.as_slice(), 0), distance)[1]
    })
}

/// The pair as two oriented boxes, if it takes the 15 separating axes.
#[inline(always)]
fn as_oriented(a: &Shape, b: &Shape) -> Option<[Obb; 2]> {
    use Form as F;
    match (a.form(), b.form()) {
        (F::Obb(&a), F::Obb(&b)) => Some([a, b]),
        (F::Obb(&a), F::Aabb(&b)) | (F::Aabb(&b), F::Obb(&a)) => Some([a, b.into()]),
        (F::Aabb(_), F::Aabb(_))
        | (F::Sphere(_) | F::Convex(_) | F::Mesh(_), _)
        | (_, F::Sphere(_) | F::Convex(_) | F::Mesh(_)) => None,
    }
}

#[inline(never)]
fn test(level: SimdLevel, [a, b]: &[[Lanes; 18]; 2], distance: f32) -> Verdict {
    let [hit, missed] = dispatch!(level, simd => {
        let (a, b) = (Oriented::load(simd, a.as_slice(), 0), Oriented::load(simd, b.as_slice(), 0));
        obb_pairs(&a, &b, distance)
    });
    let mut verdict = Verdict::default();
    verdict.add(0, hit, missed);
    verdict
}
