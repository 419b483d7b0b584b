//! Culling oriented boxes.

use bytemuck::Zeroable;

use super::{Cull, SCALE, SLACK, largest};
use crate::counts::count;
use crate::kernel::{
    Blocks, Region, TILE, Tile, TileBits, TileRoom, UNDERFLOW, Verdict, dot, magnitude,
};
use crate::shape::{Kind, Obb};
use crate::simd::{LANES, Lanes, Register, Simd, expand_tile, set_bits};

impl Cull<'_> {
    /// Each edge adds its half length along a plane's normal to the distance of the centre.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn oriented<S: Simd, B: Blocks>(&self, simd: S, objects: B, planes: u32) -> Verdict {
        count!(oriented += B::COUNT * LANES);
        let mut verdict = Verdict::default();
        for index in (0..B::COUNT * LANES).step_by(Register::<S>::LEN) {
            let Placed { center, edges, slack, .. } = Placed::new(simd, objects, index);
            let mut margin = slack.filled(f32::INFINITY);
            for plane in set_bits(planes).map(|index| self.plane(index)) {
                let [x, y, z] = plane.row.normal;
                let normal = [slack.filled(x), slack.filled(y), slack.filled(z)];
                let along = [dot(edges[0], normal), dot(edges[1], normal), dot(edges[2], normal)];
                margin = margin
                    .min(magnitude(along).mul_add(self.outwards(), plane.row.distance(center)));
            }
            let (hit, missed) = (margin.gt(slack), margin.lt(-slack));
            verdict.hit |= u64::from(hit.bits()) << index;
            verdict.unsure |= u64::from((!(hit | missed)).bits()) << index;
        }
        verdict
    }

    /// Few boxes come near the surface, and their centres settle the others. Those few are packed
    /// into blocks of their own for the full test.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn oriented_tile<S: Simd>(
        &self,
        simd: S,
        tile: Tile,
        planes: u32,
        room: &mut TileRoom,
    ) {
        let mut columns = [tile.column(0); 18];
        for (field, column) in columns.iter_mut().enumerate() {
            *column = tile.column(field);
        }
        let TileRoom { hits, columns: [x, y, z, slacks, reaches, spare, margins] } = room;
        for first in (0..TILE).step_by(Register::<S>::LEN) {
            let Placed { center, slack, reach, .. } = Placed::new(simd, columns.as_slice(), first);
            center[0].write(&mut x.0, first);
            center[1].write(&mut y.0, first);
            center[2].write(&mut z.0, first);
            slack.write(&mut slacks.0, first);
            reach.write(&mut reaches.0, first);
        }
        let centers = Tile { columns: &[&x.0, &y.0, &z.0], first: 0 };
        let doubt = self.least_distances(simd, Kind::Sphere, centers, planes, spare, margins);

        let (over, under) = if self.inside { (&reaches, &slacks) } else { (&slacks, &reaches) };
        let mut open = TileBits::default();
        for (block, (hits, open)) in hits.iter_mut().zip(&mut open).enumerate() {
            let margin = margins.block(simd, block);
            let hit = (margin - doubt).gt(over.block(simd, block));
            let missed = (margin + doubt).lt(-under.block(simd, block));
            (*hits, *open) = (hit.bytes(), (!(hit | missed)).bytes());
        }
        let mut near = [0; TILE + LANES];
        let count = expand_tile(simd, &open, 0, &mut near);

        let mut packed = [Lanes::zeroed(); 18];
        for near in near[..count].chunks(LANES) {
            for (lane, &index) in near.iter().enumerate() {
                for (field, column) in packed.iter_mut().zip(columns) {
                    field.0[lane % LANES] = column[index as usize % TILE];
                }
            }
            let verdict = self.oriented(simd, packed.as_slice(), planes);
            let decide = |lane| self.decide(&lane_obb(&packed, lane).into());
            let matches = verdict.settle((1 << near.len()) - 1, decide);
            for (lane, index) in near.iter().map(|&index| index as usize % TILE).enumerate() {
                hits.as_flattened_mut()[index / 8] |= ((matches >> lane & 1) as u8) << (index % 8);
            }
        }
    }
}

fn lane_obb(block: &[Lanes; 18], lane: usize) -> Obb {
    bytemuck::cast(block.each_ref().map(|field| field.0[lane]))
}

/// Where one register of oriented boxes stands.
pub(super) struct Placed<S: Simd> {
    pub center: [Register<S>; 3],
    /// From the centre to the middles of three faces.
    pub edges: [[Register<S>; 3]; 3],
    pub slack: Register<S>,
    /// No point's distance from a plane is farther than this from the centre's, slack included.
    reach: Register<S>,
}

impl<S: Simd> Placed<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(simd: S, objects: impl Blocks, first: usize) -> Self {
        let mut center = objects.vector(simd, 15, first);
        let (mut edges, mut size, mut radius) =
            ([center; 3], largest(center), Register::all(simd, 0.0));
        let (low, high) = (objects.vector(simd, 0, first), objects.vector(simd, 3, first));
        for j in 0..3 {
            let (axis, half) = (objects.vector(simd, 6 + 3 * j, first), (high[j] - low[j]) * 0.5);
            let (middle, scale) = (low[j] + half, magnitude(axis));
            for k in 0..3 {
                (center[k], edges[j][k]) = (axis[k].mul_add(middle, center[k]), axis[k] * half);
            }
            radius = scale.mul_add(half, radius);
            // The addend covers the underflow of `half`.
            size = scale.mul_add(middle.abs() + f32::MIN_POSITIVE, size);
        }
        // Doubling overflows, and so makes the lane unsure, before the centre can.
        let size = size + radius;
        let slack = (size + size).mul_add(SLACK / 2.0, UNDERFLOW);
        Self { center, edges, slack, reach: radius.mul_add(SCALE, slack) }
    }
}
