//! Sorting a view's results.

use bytemuck::Pod;

use crate::output::{Ids, List};

/// A key, and the place that it came from.
type Entry = [u32; 2];

/// Fewer keys than this are sorted by comparing them.
const FEW: usize = 64;

/// The most bits in a digit.
const DIGIT: u32 = 11;

/// A radix sort by the two leading digits in which keys differ, and a comparison sort of what that
/// leaves level. Digits grow with the number of keys, so that few are left.
#[derive(Default)]
pub(super) struct Sorter {
    entries: [List<Entry>; 2],
    counts: List<[u32; 2]>,
    gathered: Ids,
}

/// The first `len` slots of a list, whatever they hold.
fn slots<T: Pod>(list: &mut List<T>, len: usize) -> &mut [T] {
    list.reset();
    list.spare_slice(len);
    list.advance(len);
    list
}

impl Sorter {
    /// Each of `keys` with its place, in ascending order. Equal ones go by their `ties`.
    pub fn sort(&mut self, keys: &[u32], ties: &[u32]) -> &[Entry] {
        let [sorted, halfway] = self.entries.each_mut().map(|list| slots(list, keys.len()));
        let rank = |&[key, place]: &Entry| u64::from(key) << 32 | u64::from(ties[place as usize]);
        if keys.len() < FEW {
            sorted
                .iter_mut()
                .zip(keys.iter().zip(0..))
                .for_each(|(entry, (&key, place))| *entry = [key, place]);
            sorted.sort_unstable_by_key(rank);
            return sorted;
        }
        let least = keys.iter().copied().fold(u32::MAX, u32::min);
        let bits = (keys.iter().copied().fold(0, u32::max) - least)
            .checked_ilog2()
            .map_or(0, |top| top + 1);
        let digit = (keys.len().ilog2() / 2 + 4).min(DIGIT);
        let (shift, mask) = (bits.saturating_sub(2 * digit), (1 << digit) - 1);
        let leading = |key: u32| ((key - least) >> shift) as usize;

        let counts: &mut [_; 1 << DIGIT] =
            slots(&mut self.counts, 1 << DIGIT).try_into().expect("it is that long");
        let low = |key| leading(key) & mask & ((1 << DIGIT) - 1);
        let high = |key| (leading(key) >> digit) & ((1 << DIGIT) - 1);
        counts[..=mask].fill([0; 2]);
        for &key in keys {
            counts[low(key)][0] += 1;
            counts[high(key)][1] += 1;
        }
        let mut starts = [0; 2];
        for count in &mut counts[..=mask] {
            (*count, starts) = (starts, [starts[0] + count[0], starts[1] + count[1]]);
        }
        for (&key, place) in keys.iter().zip(0..) {
            let next = &mut counts[low(key)][0];
            halfway[*next as usize] = [key, place];
            *next += 1;
        }
        for &entry in &*halfway {
            let next = &mut counts[high(entry[0])][1];
            sorted[*next as usize] = entry;
            *next += 1;
        }

        let mut rest = &mut *sorted;
        while let Some(start) =
            rest.windows(2).position(|two| leading(two[0][0]) == leading(two[1][0]))
        {
            let level = leading(rest[start][0]);
            let len = rest[start..].iter().take_while(|entry| leading(entry[0]) == level).count();
            let run;
            (run, rest) = rest[start..].split_at_mut(len);
            run.sort_unstable_by_key(rank);
        }
        sorted
    }

    /// Puts `values`, one for each key, in the order of the last sort.
    pub fn apply(&mut self, values: &mut [u32]) {
        self.gathered.reset();
        self.gathered.extend(values);
        let old = &*self.gathered;
        values
            .iter_mut()
            .zip(&*self.entries[0])
            .for_each(|(value, entry)| *value = old[entry[1] as usize]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_as_a_comparison_does_however_the_keys_are_spread() {
        let mut sorter = Sorter::default();
        let spreads: [fn(u32) -> u32; 5] = [
            |v| v,
            |_| 7,
            |v| v % 50,
            |v| v >> (v % 32),
            |v| if v % 99 == 0 { u32::MAX } else { v % 4096 },
        ];
        for (len, spread) in
            [0, 1, 63, 64, 1000, 70_000].into_iter().flat_map(|len| spreads.map(|it| (len, it)))
        {
            let mut ids: Vec<u32> =
                (0..len).map(|index: u32| index.wrapping_mul(0x9e37_79b9)).collect();
            let keys: Vec<u32> = ids.iter().copied().map(spread).collect();
            let mut expected = ids.clone();
            expected.sort_by_key(|&id| (spread(id), id));
            sorter.sort(&keys, &ids);
            sorter.apply(&mut ids);
            assert!(ids == expected, "{len}");
        }
    }
}
