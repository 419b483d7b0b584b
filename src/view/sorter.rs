//! Sorting a view's results.

use crate::output::Ids;

/// Fewer keys than this are sorted by comparing them.
const FEW: usize = 64;

/// The most bits in a digit.
const DIGIT: u32 = 11;

/// A radix sort on two digits of where each key lies between the least and the greatest, and a
/// comparison sort of what that leaves level. Digits grow with the number of keys, so few are left.
#[derive(Default)]
pub(super) struct Sorter {
    lists: [Ids; 4],
}

/// The first `len` slots of a list, whatever they hold.
fn slots(list: &mut Ids, len: usize) -> &mut [u32] {
    list.reset();
    list.spare_slice(len);
    list.advance(len);
    list
}

impl Sorter {
    /// The `ids` in ascending order, and the place that each had.
    pub fn by_id(&mut self, ids: &[u32]) -> [&[u32]; 2] {
        self.sort(ids, ids, |id| id as f32)
    }

    /// The same by their `distances`, which are the bits of finite floats without sign, and then by
    /// id.
    pub fn by_distance(&mut self, ids: &[u32], distances: &[u32]) -> [&[u32]; 2] {
        self.sort(ids, distances, f32::from_bits)
    }

    /// `value` must not fall as keys rise.
    fn sort(&mut self, ids: &[u32], keys: &[u32], value: impl Fn(u32) -> f32) -> [&[u32]; 2] {
        let [sorted, places, steps, counts] = &mut self.lists;
        let [sorted, places, steps] = [sorted, places, steps].map(|list| slots(list, ids.len()));
        let keys = &keys[..ids.len()];
        if !(FEW..1 << 31).contains(&ids.len()) {
            places.iter_mut().enumerate().for_each(|(index, place)| *place = index as u32);
            steps.fill(0);
        } else {
            let len = ids.len() as u32;
            let digit = (len.ilog2() / 2 + 4).min(DIGIT).min(len.leading_zeros());
            spread(keys, value, 2 * digit, steps);
            by_digits(steps, digit, slots(counts, 2 << DIGIT), sorted, places);
        }
        break_ties(ids, keys, steps, sorted, places);
        [sorted, places]
    }

    /// Puts `values`, one for each id, in the order of the last sort.
    pub fn apply(&mut self, values: &mut [u32]) {
        let [_, places, old, _] = &mut self.lists;
        old.reset();
        old.extend(values);
        values.iter_mut().zip(&**places).for_each(|(value, &place)| *value = old[place as usize]);
    }
}

/// Gives each key a step of so many `bits`, in proportion to its value.
fn spread(keys: &[u32], value: impl Fn(u32) -> f32, bits: u32, steps: &mut [u32]) {
    /// A float from here on is a whole number, which its low bits hold.
    const WHOLE: f32 = (1 << 23) as f32;
    let [least, most] =
        keys.iter().fold([u32::MAX, 0], |[a, b], &key| [a.min(key), b.max(key)]).map(&value);
    let scale = (((1 << bits) - 2) as f32 / (most - least)).min(f32::MAX);
    for (step, &key) in steps.iter_mut().zip(keys) {
        *step = ((value(key) - least) * scale + WHOLE).to_bits() & ((1 << bits) - 1);
    }
}

/// Fills `places` with those of `steps`, in the order of their two digits.
fn by_digits(
    steps: &[u32],
    digit: u32,
    counts: &mut [u32],
    halfway: &mut [u32],
    places: &mut [u32],
) {
    const MOST: usize = 1 << DIGIT;
    let [lows, highs] = counts.as_chunks_mut::<MOST>().0 else {
        unreachable!("there are two digits")
    };
    let (mask, place_bits) = ((1 << digit) - 1, u32::BITS - digit);
    lows[..=mask].fill(0);
    highs[..=mask].fill(0);
    for &step in steps {
        lows[step as usize & mask & (MOST - 1)] += 1;
        highs[(step >> digit) as usize % MOST] += 1;
    }
    let mut starts = [0; 2];
    for (low, high) in lows[..=mask].iter_mut().zip(&mut *highs) {
        (*low, *high, starts) = (starts[0], starts[1], [starts[0] + *low, starts[1] + *high]);
    }
    let take = |next: &mut u32| core::mem::replace(next, *next + 1) as usize;
    for (&step, place) in steps.iter().zip(0..) {
        halfway[take(&mut lows[step as usize & mask & (MOST - 1)])] =
            step >> digit << place_bits | place;
    }
    for &entry in &*halfway {
        places[take(&mut highs[(entry >> place_bits) as usize % MOST])] = entry << digit >> digit;
    }
}

/// Sorts each run of `places` that have one step by key and then by id, and fills `sorted` with the
/// ids in their order.
fn break_ties(ids: &[u32], keys: &[u32], steps: &[u32], sorted: &mut [u32], places: &mut [u32]) {
    let (mut done, mut last) = (0, None);
    while let Some(&place) = places.get(done) {
        let step = steps[place as usize];
        sorted[done] = ids[place as usize];
        done += 1;
        if last.replace(step) == Some(step) {
            let more = places[done..].iter().take_while(|&&place| steps[place as usize] == step);
            let run = done - 2..done + more.count();
            let rank = |&place: &u32| {
                u64::from(keys[place as usize]) << 32 | u64::from(ids[place as usize])
            };
            places[run.clone()].sort_unstable_by_key(rank);
            done = run.end;
            run.for_each(|index| sorted[index] = ids[places[index] as usize]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_as_a_comparison_does_however_the_keys_are_spread() {
        let mut sorter = Sorter::default();
        let spreads: [fn(u32) -> f32; 6] = [
            |id| id as f32,
            |_| 7.0,
            |id| (id % 50) as f32,
            |id| f32::from_bits(id % 1000),
            |id| f32::from_bits(id % f32::MAX.to_bits()),
            |id| if id % 99 == 0 { f32::MAX } else { (id % 4096) as f32 },
        ];
        for (len, spread) in
            [0, 1, 2, 63, 64, 1000, 70_000].into_iter().flat_map(|len| spreads.map(|it| (len, it)))
        {
            let ids: Vec<u32> =
                (0..len).map(|index: u32| index.wrapping_mul(0x9e37_79b9)).collect();
            let keys: Vec<u32> = ids.iter().map(|&id| spread(id).to_bits()).collect();
            let (mut expected, mut carried) = (ids.clone(), ids.clone());
            expected.sort_unstable();
            assert!(sorter.by_id(&ids)[0] == expected, "{len}");
            expected.sort_by_key(|&id| spread(id).to_bits());
            assert!(sorter.by_distance(&ids, &keys)[0] == expected, "{len}");
            sorter.apply(&mut carried);
            assert!(carried == expected, "{len}");
        }
    }
}
