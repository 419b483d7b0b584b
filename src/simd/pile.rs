//! A stack that takes eight lanes at a time, and gives them back nearest first, without a branch.

use core::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u32x8};

use super::{EIGHT, Octet, OctetMask};

/// The most lanes that wait, and the places below them, which hold keys that are never wanted.
const ROOM: usize = 64;

/// A key is a value's bits with the lane in place of the lowest three, inverted. So the least value
/// has the greatest key, and all are below zero.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Pile {
    keys: [i32; ROOM + EIGHT],
    /// What each was pushed with.
    owners: [u32; ROOM + EIGHT],
    len: usize,
}

const LANE_BITS: i32 = EIGHT as i32 - 1;

impl Pile {
    pub const EMPTY: Self = Self { keys: [i32::MIN; _], owners: [0; _], len: EIGHT };

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = EIGHT;
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == EIGHT
    }

    /// Whether it must not be pushed to or popped from.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len >= ROOM
    }

    /// Pushes those `lanes` of `values`, which have no sign and are not NaN.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn push<S: Simd>(&mut self, simd: S, values: Octet<S>, lanes: OctetMask<S>, owner: u32) {
        let numbers = i32x8::load_array(simd, from_fn(|lane| lane as i32));
        let keys = values.0.bitcast::<i32x8<S>>() & !LANE_BITS | numbers;
        let keys = !keys & lanes.0.to_vector().bitcast::<i32x8<S>>();
        // A bitonic sort. The lanes that are left out are zero, and go to the end.
        let keys = exchange::<S, 1>(exchange::<S, 3>(exchange::<S, 1>(keys)));
        let keys = exchange::<S, 1>(exchange::<S, 2>(exchange::<S, 7>(keys)));
        let top = self.len % ROOM;
        keys.store_slice(&mut self.keys[top..top + EIGHT]);
        u32x8::splat(simd, owner).store_slice(&mut self.owners[top..top + EIGHT]);
        self.len += lanes.bits().count_ones() as usize;
    }

    /// Drops up to eight lanes from the top, as far as the first whose value may be within `limit`,
    /// which has no sign. Returns whether there was such a one, and then its owner and its lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pop<S: Simd>(&mut self, simd: S, limit: f32) -> (bool, u32, usize) {
        let first = (self.len - EIGHT) % ROOM;
        let keys = i32x8::from_slice(simd, &self.keys[first..first + EIGHT]);
        let wanted = keys.simd_gt(!(limit.to_bits() as i32 | LANE_BITS) - 1).to_bitmask() as u32;
        let place = first + (wanted | 1).ilog2() as usize % EIGHT;
        self.len = place.max(EIGHT);
        (wanted != 0, self.owners[place], (!self.keys[place] & LANE_BITS) as usize)
    }
}

/// Orders each two lanes whose numbers differ by those bits.
#[cfg_attr(not(unoptimised), inline(always))]
fn exchange<S: Simd, const BITS: usize>(keys: i32x8<S>) -> i32x8<S> {
    let (simd, own) = (keys.token(), keys.to_array());
    let others = i32x8::load_array(simd, from_fn(|lane| own[lane ^ BITS]));
    let (low, high) = (keys.min(others).to_array(), keys.max(others).to_array());
    i32x8::load_array(simd, from_fn(|lane| if lane < lane ^ BITS { low[lane] } else { high[lane] }))
}
