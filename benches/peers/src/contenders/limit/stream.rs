//! The yardstick for a frame's views with no index: one pass over the engine's own arrays.
//!
//! A tile's bounding spheres stay in the first-level cache while every view tests them, and only
//! the objects on a view's surface get the box test. Raw AVX2. It assumes finite values and no
//! shear, and has no rounding bounds, layers or ranges.

use std::arch::x86_64::*;
use std::array::from_fn;

use glam::{Affine3A, Vec3A, Vec4};

use crate::bench::{Bench, Frame};
use crate::workloads::{Frustum, NEAR, Placed, VIEW_COUNT};

const TILE: usize = 256;

pub fn run(bench: &Bench) {
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        // SAFETY: the target features were just detected.
        let step = |engine: &mut Engine, frame: Frame| unsafe { engine.step(frame) };
        bench.views("limit stream", Engine::new, step, |engine| {
            engine.lists.iter().map(|list| &list.ids[..list.len]).collect()
        });
    }
}

#[derive(Clone)]
struct List {
    ids: Vec<u32>,
    len: usize,
}

impl List {
    fn new(most: usize) -> Self {
        Self { ids: vec![0; most + 8], len: 0 }
    }

    #[inline(always)]
    fn push_if(&mut self, id: u32, keep: bool) {
        self.ids[self.len] = id;
        self.len += keep as usize;
    }

    /// Appends `first + lane` for each lane of `mask`.
    #[inline]
    #[target_feature(enable = "avx2,fma,popcnt")]
    fn push_lanes(&mut self, first: usize, mask: i32) {
        let lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(LANES_OF[mask as usize & 255]));
        let ids = _mm256_add_epi32(lanes, _mm256_set1_epi32(first as i32));
        // SAFETY: the slice has eight elements.
        unsafe { _mm256_storeu_si256(self.ids[self.len..][..8].as_mut_ptr().cast(), ids) };
        self.len += mask.count_ones() as usize;
    }
}

/// For each mask, the numbers of its lanes, a byte each.
static LANES_OF: [i64; 256] = {
    let (mut table, mut mask) = ([0; 256], 0);
    while mask < 256 {
        let mut lane = 8;
        while lane > 0 {
            lane -= 1;
            if mask >> lane & 1 == 1 {
                table[mask] = table[mask] << 8 | lane;
            }
        }
        mask += 1;
    }
    table
};

struct Engine {
    half_extents: Vec<Vec3A>,
    lists: Vec<List>,
    unsure: List,
}

impl Engine {
    fn new(placed: &[Placed]) -> Self {
        assert!(!placed.is_empty());
        Self {
            half_extents: placed.iter().map(|placed| placed.half_extents).collect(),
            lists: vec![List::new(placed.len()); VIEW_COUNT],
            unsure: List::new(TILE),
        }
    }

    #[target_feature(enable = "avx2,fma,popcnt")]
    fn step(&mut self, Frame { transforms, views, .. }: Frame) {
        let Self { half_extents, lists, unsure } = self;
        lists.iter_mut().for_each(|list| list.len = 0);
        let frusta: [Frustum; 5] = from_fn(|view| match view {
            0 => views.camera,
            _ => from_fn(|plane| views.cascades[view - 1][plane + (plane == NEAR) as usize]),
        });
        let across = frusta.map(|frustum| across_lanes(&frustum));
        let diagonals =
            [[1., 1., 0.], [1., -1., 0.], [1., 0., 1.], [1., 0., -1.], [0., 1., 1.], [0., 1., -1.]];
        let cubes = views.lights.map(|light| {
            across_lanes(&diagonals.map(Vec3A::from).map(|n| n.extend(-n.dot(light.position))))
        });

        let mut spheres = [[_mm256_setzero_ps(); 4]; TILE / 8];
        for first in (0..transforms.len()).step_by(TILE) {
            let count = TILE.min(transforms.len() - first);
            let spheres = &mut spheres[..count.div_ceil(8)];
            for (at, sphere) in (first..).step_by(8).zip(spheres.iter_mut()) {
                *sphere = bounding_spheres(&transforms[at..], &half_extents[at..]);
            }

            for ((frustum, across), list) in frusta.iter().zip(&across).zip(&mut *lists) {
                unsure.len = 0;
                let planes = frustum.map(|plane| splat(plane));
                for (at, &[x, y, z, radius]) in (first..).step_by(8).zip(spheres.iter()) {
                    let mut least = dot(&planes[0], [x, y, z], planes[0][3]);
                    for plane in &planes[1..] {
                        least = _mm256_min_ps(least, dot(plane, [x, y, z], plane[3]));
                    }
                    let inside = at_least(least, radius);
                    let touching = at_least(_mm256_add_ps(least, radius), _mm256_setzero_ps());
                    list.push_lanes(at, inside);
                    unsure.push_lanes(at, touching & !inside);
                }
                for &id in &unsure.ids[..unsure.len] {
                    let [front, _] =
                        sides(across, &transforms[id as usize], half_extents[id as usize]);
                    list.push_if(id, front == 255);
                }
            }

            for ((light, cube), faces) in
                views.lights.iter().zip(&cubes).zip(lists[5..].chunks_mut(6))
            {
                unsure.len = 0;
                let [lx, ly, lz, range] = splat(light.position.extend(light.range));
                for (at, &[x, y, z, radius]) in (first..).step_by(8).zip(spheres.iter()) {
                    let gap = [_mm256_sub_ps(x, lx), _mm256_sub_ps(y, ly), _mm256_sub_ps(z, lz)];
                    let reach = _mm256_add_ps(range, radius);
                    let squared = dot(&gap, gap, _mm256_setzero_ps());
                    unsure.push_lanes(at, at_least(_mm256_mul_ps(reach, reach), squared));
                }
                for &id in &unsure.ids[..unsure.len] {
                    let (transform, half) = (&transforms[id as usize], half_extents[id as usize]);
                    let local =
                        transform.matrix3.transpose() * (light.position - transform.translation);
                    let gap = (local.abs() - half).max(Vec3A::ZERO);
                    let lit = gap.length_squared() <= light.range * light.range;
                    // Each face lies in front of or behind four of the six diagonal planes.
                    let [front, behind] = sides(cube, transform, half);
                    let reached = front | behind << 8;
                    for (face, needs) in
                        faces.iter_mut().zip([0x000f, 0x0f00, 0x0231, 0x3102, 0x2814, 0x1428])
                    {
                        face.push_if(id, lit & (reached & needs == needs));
                    }
                }
            }
        }
    }
}

/// Centres and radii of the first eight objects. Missing ones are NaN.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn bounding_spheres(transforms: &[Affine3A], half_extents: &[Vec3A]) -> [__m256; 4] {
    if transforms.len() < 8 {
        let padded: [_; 8] = from_fn(|i| transforms.get(i).copied().unwrap_or(Affine3A::NAN));
        let halves: [_; 8] = from_fn(|i| half_extents.get(i).copied().unwrap_or(Vec3A::NAN));
        return bounding_spheres(&padded, &halves);
    }
    let (transforms, half_extents) = (&transforms[..8], &half_extents[..8]);
    let pair =
        |i: usize, get: &dyn Fn(usize) -> Vec3A| _mm256_set_m128(get(i + 4).into(), get(i).into());
    let (mut centres, mut squares) = ([_mm256_setzero_ps(); 4], [_mm256_setzero_ps(); 4]);
    for i in 0..4 {
        let half = pair(i, &|i| half_extents[i]);
        let edges = [
            _mm256_mul_ps(
                pair(i, &|i| transforms[i].matrix3.x_axis),
                _mm256_permute_ps::<0x00>(half),
            ),
            _mm256_mul_ps(
                pair(i, &|i| transforms[i].matrix3.y_axis),
                _mm256_permute_ps::<0x55>(half),
            ),
            _mm256_mul_ps(
                pair(i, &|i| transforms[i].matrix3.z_axis),
                _mm256_permute_ps::<0xaa>(half),
            ),
        ];
        centres[i] = pair(i, &|i| transforms[i].translation);
        squares[i] = dot(&edges, edges, _mm256_setzero_ps());
    }
    let ([x, y, z], [a, b, c]) = (transpose(centres), transpose(squares));
    [x, y, z, _mm256_sqrt_ps(_mm256_add_ps(_mm256_add_ps(a, b), c))]
}

/// The planes, one a lane, that a box reaches the front of, and those that it reaches the back of.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn sides(planes: &[__m256; 4], transform: &Affine3A, half: Vec3A) -> [i32; 2] {
    let zero = _mm256_setzero_ps();
    let along = |v: &Vec3A, offset| {
        dot(planes, [_mm256_set1_ps(v.x), _mm256_set1_ps(v.y), _mm256_set1_ps(v.z)], offset)
    };
    let extent = |v| _mm256_andnot_ps(_mm256_set1_ps(-0.0), along(v, zero));
    let axes = &transform.matrix3;
    let extents = [extent(&axes.x_axis), extent(&axes.y_axis), extent(&axes.z_axis)];
    let radius = dot(&splat(half.extend(0.0)), extents, zero);
    let distance = along(&transform.translation, planes[3]);
    [at_least(_mm256_add_ps(distance, radius), zero), at_least(radius, distance)]
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn transpose([a, b, c, d]: [__m256; 4]) -> [__m256; 3] {
    let (low, low2) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
    let (high, high2) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
    [
        _mm256_shuffle_ps::<0x44>(low, low2),
        _mm256_shuffle_ps::<0xee>(low, low2),
        _mm256_shuffle_ps::<0x44>(high, high2),
    ]
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn across_lanes(planes: &Frustum) -> [__m256; 4] {
    from_fn(|field| {
        let [a, b, c, d, e, f] = planes.map(|plane| plane[field]);
        _mm256_setr_ps(a, b, c, d, e, f, f, f)
    })
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn splat(v: Vec4) -> [__m256; 4] {
    [_mm256_set1_ps(v.x), _mm256_set1_ps(v.y), _mm256_set1_ps(v.z), _mm256_set1_ps(v.w)]
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn dot(a: &[__m256], [x, y, z]: [__m256; 3], offset: __m256) -> __m256 {
    _mm256_fmadd_ps(a[2], z, _mm256_fmadd_ps(a[1], y, _mm256_fmadd_ps(a[0], x, offset)))
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn at_least(a: __m256, b: __m256) -> i32 {
    _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_GE_OQ>(a, b))
}
