//! The yardstick in AVX-512: 16 objects a step, with every plane held in registers.

use std::arch::x86_64::*;
use std::hint::black_box;

use super::{Columns, Kernels};
use crate::workloads::Frustum;

const LANES: usize = 16;

/// Proof that the CPU has AVX-512F and POPCNT.
pub struct Avx512(());

impl Kernels for Avx512 {
    const CONTENDER: &str = "limit flat";
    const NEEDS: &str = "AVX-512";

    fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("popcnt");
        found.then_some(Self(()))
    }

    fn cull_spheres(&self, spheres: &Columns<4>, frustum: &Frustum, out: &mut [u32]) -> usize {
        // SAFETY: `detect` found the target features.
        unsafe { cull_spheres(spheres, frustum, out) }
    }

    fn cull_boxes(&self, boxes: &Columns<6>, frustum: &Frustum, out: &mut [u32]) -> usize {
        // SAFETY: `detect` found the target features.
        unsafe { cull_boxes(boxes, frustum, out) }
    }

    fn read<const K: usize>(&self, columns: &Columns<K>) {
        // SAFETY: `detect` found the target features.
        unsafe { read(columns) }
    }
}

#[target_feature(enable = "avx512f,popcnt")]
fn cull_spheres(spheres: &Columns<4>, frustum: &Frustum, out: &mut [u32]) -> usize {
    let planes = splat(frustum);
    let starts = spheres.starts();
    list_visible(spheres, out, |first| {
        // SAFETY: `first` is a multiple of 16 below the length, so the vector lies in a block.
        let [x, y, z, radius] = starts.map(|start| unsafe { _mm512_load_ps(start.add(first)) });
        let mut least = _mm512_set1_ps(f32::MAX);
        for plane in &planes {
            least = _mm512_min_ps(least, distance(plane, [x, y, z]));
        }
        _mm512_add_ps(least, radius)
    })
}

/// Each plane picks its corner's columns once, outside the loop.
#[target_feature(enable = "avx512f,popcnt")]
fn cull_boxes(boxes: &Columns<6>, frustum: &Frustum, out: &mut [u32]) -> usize {
    let planes = splat(frustum);
    let corners = frustum.map(|plane| boxes.innermost_corner(plane));
    list_visible(boxes, out, |first| {
        let mut least = _mm512_set1_ps(f32::MAX);
        for (plane, starts) in planes.iter().zip(&corners) {
            // SAFETY: `first` is a multiple of 16 below the length, so the vector lies in a block.
            let corner = starts.map(|start| unsafe { _mm512_load_ps(start.add(first)) });
            least = _mm512_min_ps(least, distance(plane, corner));
        }
        least
    })
}

#[target_feature(enable = "avx512f")]
fn read<const K: usize>(columns: &Columns<K>) {
    let starts = columns.starts();
    let mut greatest = [_mm512_setzero_ps(); K];
    for vector in 0..columns.len().div_ceil(LANES) {
        for (greatest, start) in greatest.iter_mut().zip(starts) {
            // SAFETY: the vector is aligned and starts below the length, so it lies in a block.
            let values = unsafe { _mm512_load_ps(start.add(vector * LANES)) };
            *greatest = _mm512_max_ps(*greatest, values);
        }
    }
    black_box(greatest);
}

/// Lists the objects that are not behind any plane, and counts them.
///
/// `least_distance` gets the first index of each vector of objects. NaN counts as behind, and
/// `min` passes it on as long as it is the second operand.
#[inline]
#[target_feature(enable = "avx512f,popcnt")]
fn list_visible<const K: usize>(
    columns: &Columns<K>,
    out: &mut [u32],
    least_distance: impl Fn(usize) -> __m512,
) -> usize {
    columns.assert_room(out);
    let mut indices = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let mut len = 0;
    for vector in 0..columns.len().div_ceil(LANES) {
        let least = least_distance(vector * LANES);
        let visible = _mm512_cmp_ps_mask::<_CMP_GE_OQ>(least, _mm512_setzero_ps());
        let packed = _mm512_maskz_compress_epi32(visible, indices);
        // SAFETY: `len` is at most the number of objects before this vector, and `assert_room`
        // found a slot for each object up to its end.
        unsafe { _mm512_storeu_si512(out.as_mut_ptr().add(len).cast(), packed) };
        len += visible.count_ones() as usize;
        indices = _mm512_add_epi32(indices, _mm512_set1_epi32(LANES as i32));
    }
    len
}

#[inline]
#[target_feature(enable = "avx512f")]
fn splat(frustum: &Frustum) -> [[__m512; 4]; 6] {
    frustum.map(|plane| plane.to_array().map(|value| _mm512_set1_ps(value)))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn distance(plane: &[__m512; 4], [x, y, z]: [__m512; 3]) -> __m512 {
    let sum = _mm512_fmadd_ps(plane[2], z, plane[3]);
    let sum = _mm512_fmadd_ps(plane[1], y, sum);
    _mm512_fmadd_ps(plane[0], x, sum)
}
