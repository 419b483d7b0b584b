//! The narrow phase: which candidate pairs truly overlap.

use bytemuck::Zeroable;

use super::{Columns, Element};
use crate::kernel::obb_pairs;
use crate::output::Pairs;
use crate::query::Options;
use crate::shape::Kind;
use crate::simd::{LANES, Lanes, dispatch, set_bits};

pub(super) fn filter_pairs<T: Element>(
    columns: &Columns<T>,
    pairs: &[[u32; 2]],
    options: &Options,
    out: &mut Pairs,
) {
    let wanted = |pair: &[u32; 2]| {
        pair.iter().all(|&id| columns.ids.contains(&(id as usize)) && options.accepts(id))
    };
    let overlap = |[a, b]: [u32; 2]| columns.at(a as usize).into().overlaps(columns.at(b as usize));
    if T::KIND != Kind::Obb {
        return pairs
            .iter()
            .filter(|pair| wanted(pair) && overlap(**pair))
            .for_each(|pair| out.push(*pair));
    }
    let mut sides = [[Lanes::zeroed(); 18]; 2];
    for pairs in pairs.chunks(LANES) {
        let mut lanes = 0;
        for (lane, pair) in pairs.iter().enumerate().filter(|(_, pair)| wanted(pair)) {
            lanes |= 1 << lane;
            for (side, &id) in sides.iter_mut().zip(pair) {
                for (field, column) in side.iter_mut().zip(columns.fields.as_ref()) {
                    field.0[lane] = column[id as usize];
                }
            }
        }
        let verdict = dispatch!(options.level, simd => obb_pairs(simd, &sides[0], &sides[1]));
        for lane in set_bits(verdict.settle(lanes, |lane| overlap(pairs[lane]))) {
            out.push(pairs[lane]);
        }
    }
}
