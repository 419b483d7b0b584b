//! What began and what ended between two lists of pairs.

use alloc::vec::Vec;

use crate::output::Pairs;
use crate::scene::hash;
use crate::simd::{prefetch_in, set_bits};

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
    /// only in `old`, in ascending order.
    #[inline]
    pub fn list(
        &mut self,
        old: &[[u32; 2]],
        new: &[[u32; 2]],
        began: &mut Pairs,
        mut ended: impl FnMut(usize),
    ) {
        /// How many pairs ahead their place in the table is asked for.
        const AHEAD: usize = 16;
        let size = 2 * old.len() + 1;
        zeroes(&mut self.table, size);
        zeroes(&mut self.lasting, old.len().div_ceil(64));
        let (table, lasting) = (&mut self.table[..size], &mut self.lasting[..]);
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[same..], &new[same..]);

        let index_bits = (old.len() as u32 + 1).next_power_of_two() - 1;
        let home = |[a, b]: [u32; 2]| {
            let hash = hash(u64::from(a) << 32 | u64::from(b));
            ((((hash >> 32) * size as u64) >> 32) as usize, hash as u32 & !index_bits)
        };
        let next = |place: usize| if place + 1 == size { 0 } else { place + 1 };
        for (index, &pair) in old.iter().enumerate() {
            prefetch_in(table, home(old[(index + AHEAD).min(old.len() - 1)]).0);
            let (mut place, tag) = home(pair);
            while table[place] != 0 {
                place = next(place);
            }
            table[place] = tag | (index as u32 + 1);
        }

        // The tree changes slowly, so a pair usually follows the one that it followed before.
        let mut expected = 0;
        for (index, &pair) in new.iter().enumerate() {
            prefetch_in(table, home(new[(index + AHEAD).min(new.len() - 1)]).0);
            let mut found = (old.get(expected) == Some(&pair)).then_some(expected);
            let (mut place, tag) = home(pair);
            while found.is_none() && table[place] != 0 {
                let index = (table[place] & index_bits) as usize - 1;
                found = (table[place] & !index_bits == tag && old[index] == pair).then_some(index);
                place = next(place);
            }
            match found {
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
        gone.take_while(|&index| index < old.len()).for_each(|index| ended(same + index));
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
