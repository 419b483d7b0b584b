//! What a closed mesh holds.

use alloc::vec;
use alloc::vec::Vec;

use glam::DVec3;

use super::digest;
use super::geometry::{Geometry, Store};
use super::surface::{Party, Surface};
use super::walk::DONE;
use crate::error::{self, Error};
use crate::shape::Ray;
use crate::shape::float::{mix, wide};

/// How the crossings of a ray add up.
pub(super) struct Closure {
    /// The triangles that repeat an earlier one, as bits.
    repeats: Vec<u64>,
    /// Whether neighbours agree on their fronts. Then ways in and out are told apart, and parts may
    /// overlap.
    is_oriented: bool,
}

/// Which triangles with the same corners count as one.
#[derive(Clone, Copy)]
enum Repeats {
    /// As in a mesh that has both sides of every wall.
    EitherWay,
    /// As where solids abut.
    SameWay,
    /// As where solids overlap and share a wall.
    None,
}

impl Closure {
    fn new(geometry: &Geometry) -> Result<Self, Error> {
        const OPEN: Error = Error::Degenerate("the mesh is not closed");
        let Store::Soup(soup) = &geometry.store else { return Err(OPEN) };
        let corners = |index: usize| {
            let corners = soup.triangle(index as u32).expect("it is there").corners;
            corners.map(|corner| digest(0, &corner.to_array().map(f32::to_bits)))
        };
        let mut triangles: Vec<_> = (0..soup.len()).map(corners).collect();
        let kinds = [Repeats::EitherWay, Repeats::SameWay, Repeats::None];
        let closure =
            |triangles: &[_]| kinds.into_iter().find_map(|kind| Self::of_points(triangles, kind));
        // A triangle without area may close a T-junction, or be a stray one.
        closure(&triangles)
            .or_else(|| {
                let is_flat = |index: usize| {
                    soup.triangle(index as u32).is_some_and(|it| it.facet().area() == DVec3::ZERO)
                };
                (0..soup.len())
                    .filter(|&index| is_flat(index))
                    .for_each(|index| triangles[index] = [0; 3]);
                closure(&triangles)
            })
            .ok_or(OPEN)
    }

    /// For triangles whose corners are hashes. If the mesh is closed, the hashes of the edges
    /// cancel.
    fn of_points(triangles: &[[u64; 3]], kind: Repeats) -> Option<Self> {
        let edge = |from: u64, to: u64| mix(mix(from) ^ to);
        let edges = |[a, b, c]: [u64; 3]| [[a, b], [b, c], [c, a]].into_iter();
        let key = |(index, &[a, b, c]): (usize, &[u64; 3])| {
            let around = |corners| {
                edges(corners).fold(0u64, |all, [from, to]| all.wrapping_add(edge(from, to)))
            };
            match kind {
                Repeats::EitherWay => (around([a, b, c]).wrapping_add(around([c, b, a])), index),
                Repeats::SameWay => (around([a, b, c]), index),
                Repeats::None => (index as u64, index),
            }
        };
        let mut keys: Vec<_> = triangles.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        let (mut repeats, mut balance, mut parity) =
            (vec![0; triangles.len().div_ceil(64)], 0u64, 0);
        for same in keys.chunk_by(|a, b| a.0 == b.0) {
            same[1..].iter().for_each(|&(_, index)| repeats[index / 64] |= 1 << (index % 64));
            for [from, to] in edges(triangles[same[0].1]) {
                balance = balance.wrapping_add(edge(from, to)).wrapping_sub(edge(to, from));
                parity ^= edge(from, to) ^ edge(to, from);
            }
        }
        (parity == 0).then_some(Self { repeats, is_oriented: balance == 0 })
    }
}

/// A ray that passes too near an edge to count is replaced, up to this many times.
const TRIES: u64 = 32;

impl Surface<'_> {
    pub(super) fn contains(&self, point: [f32; 3]) -> Result<bool, Error> {
        let closure = self.geometry.closure.get(|it| *it = Some(Closure::new(self.geometry)));
        let closure =
            closure.as_ref().expect("it was worked out").as_ref().map_err(|&error| error)?;
        if !self.place_box(&self.geometry.bounds).contains(point) {
            return Ok(false);
        }
        let mut windings = 0i32;
        for attempt in 1..=TRIES {
            let ray =
                Ray::new(point, [0, 21, 42].map(|bits| (mix(attempt) >> bits) as i16 as f32 + 0.5));
            let (mut is_on, mut is_clean) = (false, true);
            windings = 0;
            self.ray_walk(&ray, f32::INFINITY, &mut |local| {
                let (facet, index) = (self.place(local), local.index as usize);
                if closure.repeats[index / 64] >> (index % 64) & 1 == 0
                    && let Some(piercing) = facet.pierce(point, wide(ray.direction), f64::INFINITY)
                {
                    (is_on, is_clean) = (piercing.t == 0.0, is_clean && piercing.is_clean);
                    windings += if facet.area().dot(wide(ray.direction)) > 0.0 { 1 } else { -1 };
                }
                if is_on { DONE } else { f32::INFINITY }
            });
            if is_on {
                return Ok(true);
            } else if is_clean {
                break;
            }
        }
        Ok(if closure.is_oriented { windings != 0 } else { windings % 2 != 0 })
    }

    pub(super) fn signed_distance(&self, point: [f32; 3]) -> Result<f32, Error> {
        error::finite("point", &point)?;
        let is_inside = self.contains(point)?;
        let nearest = self.nearest(&Party::new(&point.into()), f32::INFINITY);
        let (distance, _) = nearest.ok_or(Error::Degenerate("the mesh has no triangles"))?;
        Ok(if is_inside { 0.0 - distance } else { distance })
    }
}
