//! Dividing boxes into compact groups, by the binned surface area heuristic (Wald, "On fast
//! Construction of SAH-based Bounding Volume Hierarchies", 2007).
//!
//! The tree's shape fixes the order of results, so it must be the same everywhere. This file uses
//! only exact lane-wise operations, and its own selection in place of the standard library's.

use alloc::vec::Vec;

use glam::Vec4;

use crate::shape::Aabb;
use crate::shape::float::{max, min};
use crate::simd::LANES;
use crate::threads::Threads;

/// Boxes are cut off here when they are compared, so that no cost overflows.
pub(super) const HORIZON: f32 = 2e15;

/// A split is chosen on about this many boxes.
const SAMPLE: usize = 96;

/// A box to be placed, and two numbers that say which it is.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Item {
    pub aabb: Aabb,
    pub id: u32,
    pub source: u32,
}

impl Default for Item {
    fn default() -> Self {
        Self { aabb: Aabb::EMPTY, id: 0, source: 0 }
    }
}

impl Item {
    /// Cuts the box off at the horizon, as dividing needs.
    #[inline(always)]
    pub fn new(aabb: &Aabb, id: u32, source: u32) -> Self {
        Self { aabb: within_horizon(aabb), id, source }
    }

    #[inline(always)]
    fn extent(&self) -> Extent {
        let ([x, y, z], [a, b, c]) = (self.aabb.min, self.aabb.max);
        Extent { min: Vec4::new(x, y, z, 0.0), max: Vec4::new(a, b, c, 0.0) }
    }

    /// Twice the centre on axes 0 to 2, and the sum of the sides on axis 3. Splitting on that
    /// parts a few large boxes from many small ones.
    #[inline(always)]
    fn key(&self, axis: usize) -> f32 {
        match axis {
            0..3 => self.aabb.min[axis] + self.aabb.max[axis],
            _ => {
                (self.aabb.max[0] - self.aabb.min[0])
                    + (self.aabb.max[1] - self.aabb.min[1])
                    + (self.aabb.max[2] - self.aabb.min[2])
            }
        }
    }

    #[inline(always)]
    fn keys(&self) -> Vec4 {
        let extent = self.extent();
        (extent.min + extent.max).with_w(self.key(3))
    }
}

#[inline(always)]
pub(super) fn within_horizon(aabb: &Aabb) -> Aabb {
    let clamp = |value| min(max(value, -HORIZON), HORIZON);
    Aabb { min: aabb.min.map(clamp), max: aabb.max.map(clamp) }
}

/// How likely a query is to meet a box with these sides: half its surface, and a little for its
/// length, so that boxes on a line can be told apart too. That little is held to a few times the
/// surface, or it would drown all differences between boxes of one enormous length.
#[inline(always)]
pub(super) fn size_of_sides<T>([x, y, z]: [T; 3], min: impl Fn(T, T) -> T) -> T
where
    T: Copy
        + core::ops::Add<Output = T>
        + core::ops::Mul<Output = T>
        + core::ops::Mul<f32, Output = T>,
{
    let (sum, girth) = (x + y + z, min(min(x + y, y + z), x + z));
    x * (y + z) + y * z + sum * min(sum * (1.0 / 32.0), girth + sum * 1e-18)
}

#[inline(always)]
pub(crate) fn size(aabb: &Aabb) -> f32 {
    size_of_sides(within_horizon(aabb).size(), min)
}

/// The size of the box around `items`.
pub(super) fn size_around(items: &[Item]) -> f32 {
    items.iter().fold(Extent::EMPTY, |all, item| all.union(item.extent())).size()
}

#[derive(Clone, Copy)]
struct Extent {
    min: Vec4,
    max: Vec4,
}

impl Extent {
    const EMPTY: Self = Self { min: Vec4::splat(8.0 * HORIZON), max: Vec4::splat(-8.0 * HORIZON) };

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    fn size(self) -> f32 {
        size_of_sides((self.max - self.min).truncate().to_array(), min)
    }
}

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
    const NANOSECONDS_AN_ITEM: usize = 100;
    let parts = threads.parts(items.len() * NANOSECONDS_AN_ITEM);
    let fair_share = (items.len() / parts).max(2048);
    let Some(whole) = Task::subtree(items, starts, height, room) else { return };
    if parts == 1 {
        return whole.finish();
    }
    // Each round halves what is still large, and the last one finishes the pieces.
    let mut tasks = alloc::vec![[Some(whole), None]];
    let is_large = |task: &Task| task.items.len() > 2 * fair_share;
    while tasks.len() < parts && tasks.iter().flatten().flatten().any(is_large) {
        tasks = tasks.into_iter().flatten().flatten().map(|task| [Some(task), None]).collect();
        threads.each_part(&mut tasks, |_, pair| {
            if let Some(task) = pair[0].take_if(|task| is_large(task)) {
                *pair = task.halve();
            }
        });
    }
    let tasks: Vec<_> = tasks.into_iter().flatten().flatten().collect();
    threads.each_part(tasks, |_, task| task.finish());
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

    fn halve(self) -> [Option<Self>; 2] {
        let Self { items, starts, height, budget, room } = self;
        let left = bisect::<16>(items, budget);
        let [first, second] = budget.share(left, items.len());
        let (items, starts) = (items.split_at_mut(left), starts.split_at_mut(left));
        [
            Self { items: items.0, starts: starts.0, height, budget: first, room }.unless_it_fits(),
            Self { items: items.1, starts: starts.1, height, budget: second, room }
                .unless_it_fits(),
        ]
    }

    fn finish(self) {
        self.halve().into_iter().flatten().for_each(Self::finish);
    }
}

/// Reorders `items` into two compact parts that the budget allows, and returns the first's length.
/// It tries the planes between that many bins.
pub(crate) fn bisect<const BINS: usize>(items: &mut [Item], budget: Budget) -> usize {
    let count = items.len();
    let (axis, threshold) = best_plane::<BINS>(items, budget);
    let left = match axis {
        0 => partition(items, |item| item.key(0) < threshold),
        1 => partition(items, |item| item.key(1) < threshold),
        2 => partition(items, |item| item.key(2) < threshold),
        _ => partition(items, |item| item.key(3) < threshold),
    };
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

/// The axis, and the key below which items go left.
fn best_plane<const BINS: usize>(items: &[Item], budget: Budget) -> (usize, f32) {
    // An odd step is less likely to fall in with the rows of a grid.
    let sample = items.iter().step_by((items.len() / SAMPLE) | 1);
    let keys = sample.clone().fold(Extent::EMPTY, |all, item| {
        let keys = item.keys();
        Extent { min: all.min.min(keys), max: all.max.max(keys) }
    });
    let spans = keys.max - keys.min;
    let scale = Vec4::splat(BINS as f32 - 0.01) / spans.max(Vec4::splat(1e-30));

    let (mut bins, mut counts) = ([[Extent::EMPTY; BINS]; 4], [[0u32; BINS]; 4]);
    for item in sample.clone() {
        // Adding 1.5 × 2²³ leaves a float's integer part, rounded, in its low bits.
        let places = (item.keys() - keys.min) * scale - 0.499 + (1 << 23) as f32 * 1.5;
        for (axis, place) in places.to_array().into_iter().enumerate() {
            let bin = place.to_bits() as usize % BINS;
            bins[axis][bin] = bins[axis][bin].union(item.extent());
            counts[axis][bin] += 1;
        }
    }

    let widest = spans.x.max(spans.y).max(spans.z);
    let (count, weight) = (items.len() as f32, items.len() as f32 / sample.len() as f32);
    let per_group = 1.0 / budget.room as f32;
    // Adding almost one and truncating rounds up, and is cheaper than dividing integers.
    let groups = |items: f32| (items * per_group + 0.9999) as i32;

    let mut best = (true, f32::INFINITY, 0, 0.0);
    // A short axis is not worth trying, unless the boxes differ so much that anything may win.
    let least_span = if spans.w > 0.5 * widest { 0.0 } else { 0.5 * widest };
    for axis in (0..4).filter(|&axis| spans[axis] > least_span) {
        let (mut after, mut extent) = ([0.0; BINS], Extent::EMPTY);
        for bin in (1..BINS).rev() {
            extent = extent.union(bins[axis][bin]);
            after[bin] = extent.size();
        }
        let (mut before, mut seen) = (Extent::EMPTY, 0);
        for bin in 1..BINS {
            (before, seen) = (before.union(bins[axis][bin - 1]), seen + counts[axis][bin - 1]);
            let left = seen as f32 * weight;
            // A side costs its size for each group that it will become.
            let (first, second) = (groups(left).max(1), groups(count - left).max(1));
            let cost = before.size() * first as f32 + after[bin] * second as f32;
            let breaks = (first + second) as usize > budget.groups;
            if (breaks, cost) < (best.0, best.1) {
                best = (breaks, cost, axis, keys.min[axis] + bin as f32 / scale[axis]);
            }
        }
    }
    (best.2, best.3)
}

/// Moves the items that `goes_left` accepts to the front, without a branch, and counts them.
#[inline(always)]
fn partition(items: &mut [Item], goes_left: impl Fn(&Item) -> bool) -> usize {
    let mut left = 0;
    for index in 0..items.len() {
        let goes = goes_left(&items[index]);
        items.swap(index, left.min(index));
        left += usize::from(goes);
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
