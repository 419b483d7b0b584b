//! Culling a whole tile, a few planes to a pass.
//!
//! Six planes do not fit the sixteen registers of AVX2, and three do. So each pass is one short
//! loop that keeps its planes in registers, and the margins wait in the first-level cache.

use super::{Cull, Mirrored, Prepared, SCALE, slack};
use crate::kernel::tile::Column;
use crate::kernel::{Blocks, Scope, TILE, Tile, TileRoom};
use crate::shape::Kind;
use crate::simd::{Floats, LANES, Register, Simd, set_bits};

impl Cull<'_> {
    /// Spheres or boxes. Returns `false` if any lies within the slack of the surface.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn plain_tile<S: Simd>(
        &self,
        simd: S,
        kind: Kind,
        tile: Tile,
        scope: Scope,
        TileRoom { hits, columns: [margins, ..] }: &mut TileRoom,
    ) -> bool {
        let mut doubt = Floats::splat(simd, scope.slack);
        if !scope.slack.is_finite() {
            doubt = doubt.filled(0.0);
            for block in 0..Tile::COUNT {
                doubt = doubt.max_magnitude(slack(simd, kind, tile, block));
            }
        }
        let doubt = doubt + self.least_distances(simd, kind, tile, scope.planes, margins);

        let mut closest = doubt.filled(f32::INFINITY);
        let radius_scale = SCALE * self.outwards();
        for (block, hits) in hits.iter_mut().enumerate() {
            let mut margin = margins.block(simd, block);
            if kind == Kind::Sphere {
                margin = tile.load(simd, 3, block).mul_add(radius_scale, margin);
            }
            (closest, *hits) = (closest.min_magnitude(margin.abs()), margin.unsigned().bytes());
        }
        closest.gt(doubt).bits() == (1 << LANES) - 1
    }

    /// The least signed distance from `planes` of each box's farthest corner, or of each centre in
    /// the first three columns. For a box behind several planes it is any negative one. Returns
    /// what is to be added to the slack.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn least_distances<S: Simd>(
        &self,
        simd: S,
        kind: Kind,
        tile: Tile,
        planes: u32,
        out: &mut Column,
    ) -> f32 {
        let pays = |mirrored: &&Mirrored| {
            kind != Kind::Aabb && (mirrored.planes & planes).count_ones() > 3
        };
        let mirrored = self.mirrored.as_ref().filter(pays);
        let planes = planes & !mirrored.map_or(0, |mirrored| mirrored.planes);
        let (count, mut indices) = (planes.count_ones(), set_bits(planes));
        let mut next = || self.plane(indices.next().unwrap_or(0));
        if let Some(mirrored) = mirrored {
            mirrored.distances(simd, [tile.column(0), tile.column(1), tile.column(2)], &mut out.0);
            for _ in 0..count {
                self.pass(simd, kind, tile, [next()], false, out);
            }
            return mirrored.doubt;
        }
        match count % 3 {
            _ if count == 0 => out.0.fill(f32::INFINITY),
            1 => self.pass(simd, kind, tile, [next()], true, out),
            2 => self.pass(simd, kind, tile, [next(), next()], true, out),
            _ => self.pass(simd, kind, tile, [next(), next(), next()], true, out),
        }
        for _ in 1..count.div_ceil(3) {
            self.pass(simd, kind, tile, [next(), next(), next()], false, out);
        }
        0.0
    }

    /// Lowers `out` to the distances from `planes`, or overwrites it if this pass is the `first`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pass<S: Simd, const N: usize>(
        &self,
        simd: S,
        kind: Kind,
        tile: Tile,
        planes: [&Prepared; N],
        first: bool,
        Column(out): &mut Column,
    ) {
        let mut points = [[tile.column(0), tile.column(1), tile.column(2)]; N];
        if kind == Kind::Aabb {
            for (point, plane) in points.iter_mut().zip(planes) {
                let [x, y, z] = plane.corner(self.inside);
                *point = [tile.column(x), tile.column(y), tile.column(z)];
            }
        }
        for index in (0..TILE).step_by(Register::<S>::LEN) {
            let mut least = Register::read(simd, out, index);
            for (place, (plane, point)) in planes.iter().zip(points).enumerate() {
                let distance = plane.row.distance(read_point(simd, point, index));
                least = match kind {
                    _ if first && place == 0 => distance,
                    Kind::Aabb => least.min_magnitude(distance),
                    _ => least.min(distance),
                };
            }
            least.write(out, index);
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
