//! Sweep and prune on one axis: sort on x, then test 16 candidates at a time.

use wide::f32x16;

use crate::bench::{Bench, Pair};
use crate::workloads::Aabb;

const LANES: usize = 16;
/// Boxes at infinity after the last one, which end every sweep and fill its last vector.
const PADDING: usize = 2 * LANES;

pub fn run(bench: &Bench) {
    let mut sweep = Sweep::default();
    bench.pairs_into("SAP f32x16", |boxes, pairs| {
        sweep.sort(boxes);
        sweep.find_pairs(pairs);
    });
}

/// Boxes in order of their minimum x.
#[derive(Default)]
struct Sweep {
    /// The sort key in the high half, and the box's index in the low half.
    order: Vec<u64>,
    /// The fields of [`Aabb::to_array`].
    columns: [Vec<f32>; 6],
}

impl Sweep {
    fn sort(&mut self, boxes: &[Aabb]) {
        let entry = |(aabb, index): (&Aabb, u64)| (u64::from(sort_key(aabb.min.x)) << 32) | index;
        self.order.clear();
        self.order.extend(boxes.iter().zip(0..).map(entry));
        self.order.sort_unstable();

        self.columns.iter_mut().for_each(Vec::clear);
        for &entry in &self.order {
            let fields = boxes[entry as u32 as usize].to_array();
            for (column, field) in self.columns.iter_mut().zip(fields) {
                column.push(field);
            }
        }
        for column in &mut self.columns {
            column.extend([f32::INFINITY; PADDING]);
        }
    }

    fn find_pairs(&self, pairs: &mut Vec<Pair>) {
        let count = self.order.len();
        // Slices of one known length let the compiler share their bounds checks.
        let columns = self.columns.each_ref().map(|column| &column[..count + PADDING]);
        let [min_x, min_y, min_z, max_x, max_y, max_z] = columns;

        for current in 0..count {
            let [_, low_y, low_z, high_x, high_y, high_z] =
                columns.map(|column| f32x16::splat(column[current]));
            let mut first = current + 1;
            while min_x[first] <= max_x[current] {
                let load = |column: &[f32]| {
                    let lanes = column[first..first + LANES].try_into();
                    f32x16::from_array(lanes.expect("the slice has LANES items"))
                };
                // The sign bit is set where the boxes are apart on any side.
                let apart = (high_x - load(min_x))
                    | (high_y - load(min_y))
                    | (high_z - load(min_z))
                    | (load(max_y) - low_y)
                    | (load(max_z) - low_z);
                let mut overlapping = !apart.to_bitmask() as u16;
                while overlapping != 0 {
                    let other = first + overlapping.trailing_zeros() as usize;
                    pairs.push([self.order[current] as u32, self.order[other] as u32]);
                    overlapping &= overlapping - 1;
                }
                first += LANES;
            }
        }
    }
}

/// An integer that sorts as `value` does.
fn sort_key(value: f32) -> u32 {
    let all_if_negative = (value.to_bits().cast_signed() >> 31).cast_unsigned();
    value.to_bits() ^ (all_if_negative | (1 << 31))
}
