//! Frustum culls on columns, with one plane test shared by scalars and vectors.
//!
//! An object is a centre followed by either a radius or three half extents. It is culled if its
//! distance to any plane has the sign bit set, so the distances are combined with a bitwise or.

use std::ops::{Add, BitOr};

use glam::Vec4;
use wide::f32x8;

use super::columns::{BLOCK, Columns};
use crate::bench::Bench;
use crate::workloads::{Frustum, Kind};

/// `K` is 4 for spheres and 6 for boxes.
pub fn run<const K: usize>(bench: &Bench, kind: Kind, columns: &Columns<K>) {
    bench.cull_into(kind, "autovec SoA", |&frustum, out| {
        columns.list_autovectorised(out, |fields| {
            let sign_bits = |plane| distance::<f32, K>(plane, &fields).to_bits();
            frustum.iter().fold(0, |signs, plane| signs | sign_bits(plane)) >> 31 == 0
        })
    });

    bench.cull_into(kind, "wide f32x8", |&frustum, out| {
        columns.list_by_mask(out, |block| {
            (0..BLOCK / 8).fold(0, |mask, vector| {
                let fields = block.map(|field| f32x8::from_array(field.lanes(8 * vector)));
                let visible = !combined_signs(&frustum, &fields).to_bitmask() as u8;
                mask | (u64::from(visible) << (8 * vector))
            })
        })
    });

    #[cfg(target_feature = "avx512f")]
    bench.cull_into(kind, "wide f32x16+compress", |&frustum, out| {
        let mut len = 0;
        for index in 0..columns.block_count() {
            let block = columns.block(index);
            for first in [0, 16, 32, 48] {
                let fields = block.map(|field| wide::f32x16::from_array(field.lanes(first)));
                let visible = !combined_signs(&frustum, &fields).to_bitmask() as u16;
                compress(visible, index * BLOCK + first, &mut out[len..len + 16]);
                len += visible.count_ones() as usize;
            }
        }
        len
    });
    #[cfg(not(target_feature = "avx512f"))]
    bench.skip(crate::bench::Group::Cull, "wide f32x16+compress", "AVX-512");
}

/// `f32`, or a vector of them.
trait Float: Copy + From<f32> + Add<Output = Self> {
    fn mul_add(self, factor: Self, addend: Self) -> Self;
}

macro_rules! impl_float {
    ($($float:ty),*) => {$(
        impl Float for $float {
            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                <$float>::mul_add(self, factor, addend)
            }
        }
    )*};
}
impl_float!(f32, f32x8, wide::f32x16);

/// The signed distance from `plane` to the object's innermost point.
#[inline(always)]
fn distance<F: Float, const K: usize>(plane: &Vec4, fields: &[F; K]) -> F {
    let (center, extent) = fields.split_at(3);
    let offset = match extent {
        &[radius] => radius + F::from(plane.w),
        half_extents => add_dot(F::from(plane.w), half_extents, plane.abs()),
    };
    add_dot(offset, center, *plane)
}

#[inline(always)]
fn add_dot<F: Float>(sum: F, vector: &[F], normal: Vec4) -> F {
    let sum = vector[2].mul_add(normal.z.into(), sum);
    let sum = vector[1].mul_add(normal.y.into(), sum);
    vector[0].mul_add(normal.x.into(), sum)
}

/// A vector whose sign bits are set for the objects that some plane culls.
#[inline(always)]
fn combined_signs<F, const K: usize>(frustum: &Frustum, fields: &[F; K]) -> F
where
    F: Float + BitOr<Output = F>,
{
    let combine = |signs, plane| signs | distance(plane, fields);
    frustum.iter().fold(F::from(0.0), combine)
}

/// Writes `first + lane` for each lane in `mask` to the front of `out`, and garbage after them.
#[cfg(target_feature = "avx512f")]
#[inline(always)]
fn compress(mask: u16, first: usize, out: &mut [u32]) {
    use std::arch::x86_64::*;

    assert!(out.len() >= 16);
    // SAFETY: AVX-512F is enabled at compile time, and the assertion leaves room for the store.
    unsafe {
        let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        let indices = _mm512_add_epi32(lanes, _mm512_set1_epi32(first as i32));
        let packed = _mm512_mask_compress_epi32(indices, mask, indices);
        _mm512_storeu_si512(out.as_mut_ptr().cast(), packed);
    }
}
