//! The yardstick in AVX2 and FMA.
//!
//! It departs from the AVX-512 loops in three ways:
//!
//! - Sixteen registers cannot hold the planes, so each plane is loaded once for several vectors.
//! - Distances are combined by or-ing their sign bits, since `min` competes for the FMA ports.
//! - There is no compress instruction, so a table gives the lanes of each mask.

use std::arch::asm;
use std::arch::x86_64::*;
use std::array::from_fn;
use std::hint::black_box;

use super::columns::BLOCK;
use super::{Columns, Kernels};
use crate::workloads::Frustum;

const LANES: usize = 8;

/// Proof that the CPU has AVX2, FMA and POPCNT.
pub struct Avx2(());

impl Kernels for Avx2 {
    const CONTENDER: &str = "limit flat avx2";
    const NEEDS: &str = "AVX2 and FMA";

    fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("popcnt");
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

/// Two vectors of spheres stay in registers while the planes pass by.
#[target_feature(enable = "avx2,fma,popcnt")]
fn cull_spheres(spheres: &Columns<4>, frustum: &Frustum, out: &mut [u32]) -> usize {
    const VECTORS: usize = 2;

    let planes = splat(frustum);
    // Once they have escaped, `finish_plane` keeps the planes in memory.
    let planes = black_box(&planes);
    let starts = spheres.starts();
    list_visible(spheres, out, |first| {
        let vectors: [_; VECTORS] = from_fn(|vector| {
            // SAFETY: `list_visible` passes the start of `VECTORS` aligned vectors in a block.
            starts.map(|start| unsafe { _mm256_load_ps(start.add(first + vector * LANES)) })
        });
        let mut signs = [_mm256_setzero_ps(); VECTORS];
        for plane in planes {
            let [normal @ .., offset] = *plane;
            for (signs, [center @ .., radius]) in signs.iter_mut().zip(vectors) {
                let distance = add_dot(_mm256_add_ps(offset, radius), normal, center);
                *signs = _mm256_or_ps(*signs, distance);
            }
            signs = finish_plane(signs);
        }
        signs
    })
}

/// Each plane stays in registers while a block of its own corners passes by.
#[target_feature(enable = "avx2,fma,popcnt")]
fn cull_boxes(boxes: &Columns<6>, frustum: &Frustum, out: &mut [u32]) -> usize {
    const VECTORS: usize = BLOCK / LANES;

    let planes = splat(frustum);
    let corners = frustum.map(|plane| boxes.innermost_corner(plane));
    list_visible(boxes, out, |first| {
        let mut signs = [_mm256_setzero_ps(); VECTORS];
        for (plane, starts) in planes.iter().zip(&corners) {
            let [normal @ .., offset] = *plane;
            for (vector, signs) in signs.iter_mut().enumerate() {
                let index = first + vector * LANES;
                // SAFETY: `list_visible` passes the start of `VECTORS` aligned vectors in a block.
                let corner = starts.map(|start| unsafe { _mm256_load_ps(start.add(index)) });
                *signs = _mm256_or_ps(*signs, add_dot(offset, normal, corner));
            }
        }
        signs
    })
}

#[target_feature(enable = "avx2")]
fn read<const K: usize>(columns: &Columns<K>) {
    let starts = columns.starts();
    let mut bits = [_mm256_setzero_ps(); K];
    for vector in 0..columns.len().div_ceil(LANES) {
        for (bits, start) in bits.iter_mut().zip(starts) {
            // SAFETY: the vector is aligned and starts below the length, so it lies in a block.
            let values = unsafe { _mm256_load_ps(start.add(vector * LANES)) };
            *bits = _mm256_or_ps(*bits, values);
        }
    }
    black_box(bits);
}

/// Lists the objects that are not behind any plane, and counts them.
///
/// `culled_signs` gets the first index of each run of `VECTORS` vectors, which lies within one
/// block. It sets the sign bits of the objects to leave out.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn list_visible<const K: usize, const VECTORS: usize>(
    columns: &Columns<K>,
    out: &mut [u32],
    culled_signs: impl Fn(usize) -> [__m256; VECTORS],
) -> usize {
    const { assert!(BLOCK.is_multiple_of(VECTORS * LANES)) };
    columns.assert_room(out);
    let mut first_index = _mm256_setzero_si256();
    let mut len = 0;
    for run in 0..columns.len().div_ceil(VECTORS * LANES) {
        for signs in culled_signs(run * VECTORS * LANES) {
            let culled = _mm256_movemask_ps(signs) as usize;
            // SAFETY: a table entry is one aligned vector. `len` is at most the number of objects
            // before this vector, and `assert_room` found a slot for each object up to its end.
            unsafe {
                let lanes = _mm256_load_si256(CLEAR_LANES[culled].0.as_ptr().cast());
                let indices = _mm256_add_epi32(first_index, lanes);
                _mm256_storeu_si256(out.as_mut_ptr().add(len).cast(), indices);
            }
            len += LANES - culled.count_ones() as usize;
            first_index = _mm256_add_epi32(first_index, _mm256_set1_epi32(LANES as i32));
        }
    }
    len
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct LaneList([u32; LANES]);

/// For each mask, the positions of its clear bits.
static CLEAR_LANES: [LaneList; 1 << LANES] = {
    let mut table = [LaneList([0; LANES]); 1 << LANES];
    let mut mask = 0;
    while mask < table.len() {
        let (mut clear, mut len) = (!mask as u8, 0);
        while clear != 0 {
            table[mask].0[len] = clear.trailing_zeros();
            clear &= clear - 1;
            len += 1;
        }
        mask += 1;
    }
    table
};

#[inline]
#[target_feature(enable = "avx2")]
fn splat(frustum: &Frustum) -> [[__m256; 4]; 6] {
    frustum.map(|plane| plane.to_array().map(|value| _mm256_set1_ps(value)))
}

/// Returns `signs`, and keeps the compiler from moving loads or their arithmetic across the call.
///
/// Left alone, it interleaves all six planes and spills the spheres from their registers.
#[inline]
#[target_feature(enable = "avx2")]
fn finish_plane(mut signs: [__m256; 2]) -> [__m256; 2] {
    // SAFETY: the assembly is only a comment.
    unsafe {
        asm!(
            "/* {0} {1} */",
            inout(ymm_reg) signs[0],
            inout(ymm_reg) signs[1],
            options(nostack, preserves_flags),
        );
    }
    signs
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn add_dot(sum: __m256, normal: [__m256; 3], point: [__m256; 3]) -> __m256 {
    let sum = _mm256_fmadd_ps(normal[2], point[2], sum);
    let sum = _mm256_fmadd_ps(normal[1], point[1], sum);
    _mm256_fmadd_ps(normal[0], point[0], sum)
}
