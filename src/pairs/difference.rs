//! What began and what ended between two lists of pairs.

use alloc::vec::Vec;

use crate::output::Pairs;
use crate::scene::hash;
use crate::simd::set_bits;

/// Working memory. A comparison touches only as much of it as its own lists need.
#[derive(Default)]
pub(super) struct Difference {
    /// A hash table of the old pairs, half full. An entry is one more than an index, under as many
    /// bits of the hash as there is room for, or zero.
    table: Vec<u32>,
    /// Bits: the old pairs that last.
    lasting: Vec<u64>,
}

impl Difference {
    /// Appends to `began` the pairs that are only in `new`. Tells `ended` the index of each that is
    /// only among the `count` pairs of `old`, in ascending order.
    #[inline]
    pub fn list(
        &mut self,
        (old, count): (impl Fn(usize) -> [u32; 2], usize),
        new: &[[u32; 2]],
        began: &mut Pairs,
        mut ended: impl FnMut(usize),
    ) {
        let Self { table, lasting } = self;
        let size = 2 * count + 1;
        zeroes(table, size);
        zeroes(lasting, count.div_ceil(64));
        let same = (0..count).zip(new).take_while(|&(index, &new)| old(index) == new).count();
        let (old, count, new) = (|index| old(same + index), count - same, &new[same..]);

        let index_bits = (count as u32 + 1).next_power_of_two() - 1;
        let home = |[a, b]: [u32; 2]| {
            let hash = hash(u64::from(a) << 32 | u64::from(b));
            ((((hash >> 32) * size as u64) >> 32) as usize, hash as u32 & !index_bits)
        };
        let next = |place: usize| if place + 1 == size { 0 } else { place + 1 };
        for (pair, number) in (0..count).map(old).zip(1..) {
            let (mut place, tag) = home(pair);
            while table[place] != 0 {
                place = next(place);
            }
            table[place] = tag | number;
        }
        let find = |pair| {
            let (place, tag) = home(pair);
            let places = core::iter::successors(Some(place), |&place| Some(next(place)));
            let entries = places.map(|place| table[place]).take_while(|&entry| entry != 0);
            let alike = entries.filter(|entry| entry & !index_bits == tag);
            alike.map(|entry| (entry & index_bits) as usize - 1).find(|&index| old(index) == pair)
        };

        // The tree changes slowly, so a pair usually follows the one that it followed before.
        let mut expected = 0;
        for &pair in new {
            match (expected < count && old(expected) == pair)
                .then_some(expected)
                .or_else(|| find(pair))
            {
                Some(index) => {
                    lasting[index / 64] |= 1 << (index % 64);
                    expected = index + 1;
                }
                None => began.push(pair),
            }
        }
        let gone = lasting
            .iter()
            .zip((0..).step_by(64))
            .flat_map(|(word, first)| set_bits(!word).map(move |bit| first + bit));
        gone.take_while(|&index| index < count).for_each(|index| ended(same + index));
    }
}

/// Makes `list` that many zeroes. It grows with an eighth to spare, where doubling would add half
/// to the stated size of a pair.
fn zeroes<T: Copy + Default>(list: &mut Vec<T>, len: usize) {
    list.clear();
    if len > list.capacity() {
        *list = Vec::with_capacity(len + len / 8);
    }
    list.resize(len, T::default());
}
