//! Dividing boxes into compact groups, by halving them again and again.
//!
//! The tree's shape fixes the order of results, so it must be the same everywhere. The builder uses
//! only exact lane-wise operations, and its own selection in place of the standard library's.

use super::halving::Halving;
use super::item::Item;
use super::planes::best_plane;
use crate::simd::{LANES, SimdLevel, dispatch};
use crate::threads::Threads;

/// At most `groups` groups of at most `room` items.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub groups: usize,
    pub room: usize,
}

impl Budget {
    /// Leaves about an eighth of the room spare, which lets splits fall where the gaps are.
    fn for_items(count: usize, room: usize) -> Self {
        Self { groups: (count * 8).div_ceil(room * 7).min(LANES), room }
    }

    /// Whether `count` items can be parted into `left` and the rest.
    #[inline(always)]
    fn allows(self, left: usize, count: usize) -> bool {
        (1..count).contains(&left)
            && left.div_ceil(self.room) + (count - left).div_ceil(self.room) <= self.groups
    }

    fn share(self, left: usize, count: usize) -> [Self; 2] {
        let fair = (self.groups as u64 * left as u64 + count as u64 / 2) / count as u64;
        let groups = (fair as usize)
            .clamp(left.div_ceil(self.room), self.groups - (count - left).div_ceil(self.room));
        [groups, self.groups - groups].map(|groups| Self { groups, ..self })
    }
}

/// Orders `items` into a subtree of `height`, and notes in `starts` how many levels of nodes start
/// at each. `room` gives the most items under a node of some height.
pub(super) fn arrange(
    items: &mut [Item],
    starts: &mut [u8],
    height: usize,
    room: fn(usize) -> usize,
    threads: Threads,
) {
    if let Some(whole) = Task::subtree(items, starts, height, room) {
        whole.finish_on(threads);
    }
}

/// Items that are to be divided into nodes of `height`, and that do not fit one.
struct Task<'a> {
    items: &'a mut [Item],
    starts: &'a mut [u8],
    height: usize,
    budget: Budget,
    room: fn(usize) -> usize,
}

impl<'a> Task<'a> {
    /// Makes the items one node of `height`. Returns what is left to do inside it.
    fn subtree(
        items: &'a mut [Item],
        starts: &'a mut [u8],
        height: usize,
        room: fn(usize) -> usize,
    ) -> Option<Self> {
        starts[0] = starts[0].max(height as u8 + 1);
        let height = height.checked_sub(1)?;
        let budget = Budget::for_items(items.len(), room(height));
        Self { items, starts, height, budget, room }.unless_it_fits()
    }

    fn unless_it_fits(self) -> Option<Self> {
        if self.items.len() > self.budget.room {
            return Some(self);
        }
        Self::subtree(self.items, self.starts, self.height, self.room)
    }
}

impl Halving for Task<'_> {
    fn len(&self) -> usize {
        self.items.len()
    }

    fn halve(self) -> [Option<Self>; 2] {
        let Self { items, starts, height, budget, room } = self;
        let left = bisect(items, budget);
        let [first, second] = budget.share(left, items.len());
        let (items, starts) = (items.split_at_mut(left), starts.split_at_mut(left));
        [
            Self { items: items.0, starts: starts.0, height, budget: first, room }.unless_it_fits(),
            Self { items: items.1, starts: starts.1, height, budget: second, room }
                .unless_it_fits(),
        ]
    }
}

/// Reorders `items` into two compact parts that the budget allows, and returns the first's length.
#[inline(never)]
pub(crate) fn bisect(items: &mut [Item], budget: Budget) -> usize {
    let count = items.len();
    let (axis, left) = dispatch!(SimdLevel::best(), simd => {
        let (axis, threshold) = best_plane(simd, items, budget);
        let left = match axis {
            0..3 => partition(items, |item| item.key(axis) < threshold),
            _ => partition(items, |item| item.key(3) < threshold),
        };
        (axis, left)
    });
    if budget.allows(left, count) {
        return left;
    }
    // The sample misled, or no plane will do: move the cut to the nearest count that is allowed.
    let aim = if (1..count).contains(&left) { left } else { count / 2 };
    let nearest = |groups: usize| {
        let least = count.saturating_sub((budget.groups - groups) * budget.room).max(1);
        aim.clamp(least, (groups * budget.room).min(count - 1))
    };
    let cut = (1..budget.groups).map(nearest).min_by_key(|cut| cut.abs_diff(aim));
    let cut = cut.expect("items that overflow one group have a budget for two");
    if cut < left {
        select(&mut items[..left], cut, axis);
    } else {
        select(&mut items[left..], cut - left, axis);
    }
    cut
}

/// Moves the items that `goes_left` accepts to the front, without a branch, and counts them.
#[inline(always)]
fn partition(items: &mut [Item], goes_left: impl Fn(&Item) -> bool) -> usize {
    let mut left = 0;
    for index in 0..items.len() {
        let (item, place) = (items[index], left.min(index));
        left += usize::from(goes_left(&items[index]));
        items[index] = items[place];
        items[place] = item;
    }
    left
}

/// Moves the `count` items with the least keys to the front. Ties go by id.
fn select(mut items: &mut [Item], mut count: usize, axis: usize) {
    let rank = |item: &Item| {
        let bits = (item.key(axis) + 0.0).to_bits();
        let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        u64::from(ordered) << 32 | u64::from(item.id)
    };
    for _ in 0..64 {
        if count == 0 || count >= items.len() {
            return;
        }
        let [a, b, c] = [0, items.len() / 2, items.len() - 1].map(|index| rank(&items[index]));
        let median = a.min(b).max(a.max(b).min(c));
        // Of two items the pivot must be the greater, so that one goes left.
        let pivot = if items.len() == 2 { a.max(b) } else { median };
        let left = partition(items, |item| rank(item) < pivot);
        let (low, high) = items.split_at_mut(left);
        (items, count) = if count < left { (low, count) } else { (high, count - left) };
    }
    // The pivots were bad. Ranks are distinct, so any sort gives the same order.
    items.sort_unstable_by_key(rank);
}
