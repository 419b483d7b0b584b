//! Culling a whole tile, a few planes to a pass.
//!
//! Six planes do not fit the sixteen registers of AVX2, and three do. So each pass is one short
//! loop that keeps its planes in registers, and the margins wait in the first-level cache.

use super::{Cull, Mirrored, Prepared, Row, SCALE, slack};
use crate::kernel::tile::Column;
use crate::kernel::{Blocks, Scope, TILE, Tile, TileBits, TileRoom};
use crate::shape::Kind;
use crate::simd::{Floats, LANES, Register, Simd, set_bits};

/// Where a pass leaves its distances.
pub(super) trait Then<S: Simd> {
    /// Takes those of the objects from `first` on.
    fn take(&mut self, simd: S, first: usize, distances: Register<S>);
}

impl<S: Simd> Then<S> for Column {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn take(&mut self, _: S, first: usize, distances: Register<S>) {
        distances.write(&mut self.0, first);
    }
}

/// Takes each margin's sign on trust, and notes how close to zero any came.
struct Signs<'a, S: Simd> {
    /// For spheres, the radii and how they count.
    radii: Option<(&'a [f32; TILE], f32)>,
    closest: Register<S>,
    hits: &'a mut TileBits,
}

impl<S: Simd> Then<S> for Signs<'_, S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn take(&mut self, simd: S, first: usize, mut margins: Register<S>) {
        if let Some((radii, scale)) = self.radii {
            margins = Register::read(simd, radii, first).mul_add(scale, margins);
        }
        self.closest = self.closest.min_magnitude(margins.abs());
        margins.unsigned().write(self.hits.as_flattened_mut(), first);
    }
}

impl Cull<'_> {
    /// Spheres or boxes. Returns `false` if any lies within the slack of the surface.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn plain_tile<S: Simd>(
        &self,
        simd: S,
        kind: Kind,
        tile: Tile,
        Scope { planes, slack: mut doubt }: Scope,
        TileRoom { hits, columns: [spare, ..] }: &mut TileRoom,
    ) -> bool {
        if !doubt.is_finite() {
            let mut most = Floats::splat(simd, 0.0);
            for block in 0..Tile::COUNT {
                most = most.max_magnitude(slack(simd, kind, tile, block));
            }
            if most.lt(f32::INFINITY).bits() != (1 << LANES) - 1 {
                return false;
            }
            doubt = most.greatest();
        }
        let radii = (kind == Kind::Sphere).then(|| (tile.column(3), SCALE * self.outwards()));
        let mut signs = Signs { radii, closest: Register::all(simd, f32::INFINITY), hits };
        doubt += self.least_distances(simd, kind, tile, planes, spare, &mut signs);
        !signs.closest.le(doubt).any()
    }

    /// Finds the least signed distance from `planes` of each box's farthest corner, or of each
    /// centre in the first three columns. For a box behind several planes it is any negative one.
    /// Returns what is to be added to the slack.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn least_distances<S: Simd>(
        &self,
        simd: S,
        kind: Kind,
        tile: Tile,
        planes: u32,
        so_far: &mut Column,
        then: &mut impl Then<S>,
    ) -> f32 {
        let pays = |mirrored: &&Mirrored| {
            kind != Kind::Aabb && (mirrored.planes & planes).count_ones() > 3
        };
        let mirrored = self.mirrored.as_ref().filter(pays);
        let planes = planes & !mirrored.map_or(0, |mirrored| mirrored.planes);
        let (mut left, mut indices) = (planes.count_ones(), set_bits(planes));
        // A pass that is short of planes repeats one, which changes nothing.
        let mut next = || self.plane(indices.next().unwrap_or(planes.trailing_zeros() as usize));

        let mut any_before = mirrored.is_some() && left == 1;
        if any_before {
            Pass::new(self, kind, tile, [next()]).run(simd, None, so_far);
            left = 0;
        }
        while left > if mirrored.is_some() { 0 } else { 3 } {
            let pass = Pass::new(self, kind, tile, [next(), next(), next()]);
            if any_before {
                pass.run(simd, Some(&{ *so_far }), so_far);
            } else {
                pass.run(simd, None, so_far);
            }
            (left, any_before) = (left.saturating_sub(3), true);
        }
        let before = any_before.then_some(&*so_far);
        match (mirrored, left, before) {
            (Some(mirrored), ..) => {
                mirrored.run(simd, [tile.column(0), tile.column(1), tile.column(2)], before, then);
                return mirrored.doubt;
            }
            (_, 0, _) => Pass::new(self, kind, tile, []).run(simd, None, then),
            (_, 1, _) => Pass::new(self, kind, tile, [next()]).run(simd, before, then),
            (_, _, None) => {
                Pass::new(self, kind, tile, [next(), next(), next()]).run(simd, None, then)
            }
            _ => {
                Pass::new(self, kind, tile, [next(), next(), next()]).run(simd, Some(so_far), then)
            }
        }
        0.0
    }
}

/// `N` planes, each with the columns of the point that it measures.
struct Pass<'a, const N: usize> {
    kind: Kind,
    planes: [&'a Prepared; N],
    points: [[&'a [f32; TILE]; 3]; N],
}

impl<'a, const N: usize> Pass<'a, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(cull: &Cull, kind: Kind, tile: Tile<'a>, planes: [&'a Prepared; N]) -> Self {
        let mut points = [[tile.column(0), tile.column(1), tile.column(2)]; N];
        if kind == Kind::Aabb {
            for (point, plane) in points.iter_mut().zip(planes) {
                let [x, y, z] = plane.corner(cull.inside);
                *point = [tile.column(x), tile.column(y), tile.column(z)];
            }
        }
        Self { kind, planes, points }
    }

    /// Hands on the least of these planes' distances and those `before`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn run<S: Simd>(&self, simd: S, before: Option<&Column>, then: &mut impl Then<S>) {
        let mut rows = [Row::default(); N];
        for (row, plane) in rows.iter_mut().zip(self.planes) {
            *row = plane.row;
        }
        for first in (0..TILE).step_by(Register::<S>::LEN) {
            let mut least = match before {
                Some(before) => Register::read(simd, &before.0, first),
                None => Register::all(simd, f32::INFINITY),
            };
            for (index, (row, point)) in rows.iter().zip(self.points).enumerate() {
                let distance = row.distance(read_point(simd, point, first));
                least = match self.kind {
                    _ if before.is_none() && index == 0 => distance,
                    Kind::Aabb => least.min_magnitude(distance),
                    Kind::Sphere | Kind::Obb | Kind::Capsule => least.min(distance),
                };
            }
            then.take(simd, first, least);
        }
    }
}

/// One register of points, from `first` on.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn read_point<S: Simd>(
    simd: S,
    [x, y, z]: [&[f32; TILE]; 3],
    first: usize,
) -> [Register<S>; 3] {
    [Register::read(simd, x, first), Register::read(simd, y, first), Register::read(simd, z, first)]
}
