//! Grouping boxes into leaves in a hurry, along a Hilbert curve.
//!
//! That is several times quicker than a [build](super::build), and gives a tree that is somewhat
//! slower to search, most of all where sizes vary. It is the right trade for objects that will soon
//! have moved. A Morton curve is quicker still, but its jumps stretch nodes across the world, and
//! double the cost of a ray.

use alloc::vec::Vec;

use glam::Vec3A;

use super::hilbert::{self, BITS};
use super::item::Item;
use crate::kernel::TILE;
use crate::shape::Aabb;
use crate::shape::float::min;
use crate::simd::LANES;
use crate::threads::{MAX_PARTS, Threads};

/// A node ends at the coarsest cell boundary that leaves it at least this many entries.
const LEAST: usize = 9;

/// The boxes that are to share a leaf.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    /// The first `len` count. The others repeat the first.
    pub members: [u32; LANES],
    pub len: u8,
    /// No member has a lesser item.
    pub(super) least: u32,
    /// How coarse a cell boundary lies between this group and the one before.
    pub gap: u8,
    /// A member that has left this box is left out of the leaf.
    pub leash: Aabb,
    /// The box around the members when they were grouped, for one who follows where they go.
    pub home: Aabb,
}

impl Group {
    /// A group of one to sixteen members, without a leash.
    #[inline(always)]
    pub fn new(
        given: impl ExactSizeIterator<Item = u32>,
        gap: u8,
        item: impl Fn(u32) -> u32,
    ) -> Self {
        let (mut members, mut least, len) = ([0; LANES], u32::MAX, given.len());
        for (place, member) in members.iter_mut().zip(given) {
            (*place, least) = (member, least.min(item(member)));
        }
        let (first, leash) = (members[0], Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]));
        members[len..].fill(first);
        Self { members, len: len as u8, least, gap, leash, home: Aabb::EMPTY }
    }

    /// The most groups that so many boxes make.
    pub fn most(boxes: usize) -> usize {
        boxes.div_ceil(LEAST)
    }

    /// The lanes of the members, as bits.
    #[inline(always)]
    pub(super) fn lanes(&self) -> u32 {
        (1 << self.len) - 1
    }

    #[inline(always)]
    pub fn members(&self) -> &[u32] {
        &self.members[..usize::from(self.len).min(LANES)]
    }
}

/// Working memory.
#[derive(Default)]
pub(crate) struct Curve {
    /// The boxes that were last grouped.
    pub items: Vec<Item>,
    /// A place on the curve above an index into `items`.
    keys: Vec<u64>,
    spare: Vec<u64>,
    /// For each key, how coarse a cell boundary lies before it.
    gaps: Vec<u8>,
}

impl Curve {
    /// The memory that each box takes.
    pub const BYTES_A_BOX: usize = size_of::<Item>() + 2 * size_of::<u64>() + 1;

    /// Makes room for so many boxes.
    pub fn reserve(&mut self, len: usize) {
        self.items.reserve(len.saturating_sub(self.items.len()));
        self.gaps.reserve(len.saturating_sub(self.gaps.len()));
        for list in [&mut self.keys, &mut self.spare] {
            list.reserve(len.saturating_sub(list.len()));
        }
    }

    /// Appends groups of the valid boxes among `len`, whose members index [`items`](Self::items).
    /// `fill` is given a start, and writes the boxes from there on.
    pub fn group(
        &mut self,
        len: usize,
        threads: Threads,
        fill: &(dyn Fn(usize, &mut [Item]) + Sync),
        groups: &mut Vec<Group>,
    ) {
        self.sort(len, threads, fill);
        let keys = &self.keys;
        let gap = |index: usize| self.gaps[index];
        let mut start = 0;
        while start < keys.len() {
            let end = cut(start, keys.len(), gap);
            let members = keys[start..end].iter().map(|&key| key as u32);
            groups.push(Group::new(members, gap(start), |member| self.items[member as usize].id));
            start = end;
        }
    }

    fn sort(&mut self, len: usize, threads: Threads, fill: &(dyn Fn(usize, &mut [Item]) + Sync)) {
        let parts = threads.parts(len * 4);
        let size = len.div_ceil(parts).max(1);
        self.items.resize(len, Item::default());
        self.keys.resize(len, 0);
        self.spare.resize(len, 0);
        let mut extents = [(Extent::EMPTY, 0); MAX_PARTS];
        let chunks = self.items.chunks_mut(size).zip(&mut extents);
        threads.each_part(chunks, |part, (items, extent)| {
            // A few at a time, so that they are read back from the first-level cache.
            for (first, items) in (part.index * size..).step_by(TILE).zip(items.chunks_mut(TILE)) {
                fill(first, items);
                let valid = items.iter().filter(|item| item.aabb.is_valid());
                *extent = valid.fold(*extent, |(all, count), item| (all.with(item), count + 1));
            }
        });
        let (extent, valid) = extents
            .iter()
            .fold((Extent::EMPTY, 0), |all, part| (all.0.union(part.0), all.1 + part.1));
        if valid < len {
            self.items.retain(|item| item.aabb.is_valid());
            self.keys.truncate(valid);
        }
        let grid = Grid::new(extent);
        threads.each_part(
            self.keys.chunks_mut(size).zip(self.items.chunks(size)),
            |part, (keys, items)| {
                for ((key, item), index) in keys.iter_mut().zip(items).zip(part.index * size..) {
                    *key = grid.code(item) << 32 | index as u64;
                }
            },
        );
        sort(
            &mut self.keys,
            &mut self.spare[..valid],
            if parts > 1 { threads } else { Threads::One },
        );
        self.gaps.resize(valid, 0);
        self.gaps.iter_mut().take(1).for_each(|gap| *gap = u8::MAX);
        refine(&mut self.keys, &mut self.gaps, &mut self.spare, &self.items, 192);
    }
}

/// Where the node that begins at `start` ends, among `len` entries with a `gap` before each.
#[inline(always)]
pub(super) fn cut(start: usize, len: usize, gap: impl Fn(usize) -> u8) -> usize {
    if start + LANES >= len {
        return len;
    }
    let rank = |count: usize| usize::from(gap(start + count)) << 8 | count;
    start + ((LEAST..LANES + 1).map(rank).fold(0, usize::max) & 255)
}

/// A quarter of a valid box's centre, which cannot overflow.
#[inline(always)]
fn center(item: &Item) -> Vec3A {
    let finite = |corner| Vec3A::from_array(corner).max(Vec3A::MIN).min(Vec3A::MAX) * 0.125;
    finite(item.aabb.min) + finite(item.aabb.max)
}

/// The least and the greatest of some centres.
#[derive(Clone, Copy)]
struct Extent(Vec3A, Vec3A);

impl Extent {
    const EMPTY: Self = Self(Vec3A::INFINITY, Vec3A::NEG_INFINITY);

    #[inline(always)]
    fn union(self, Self(min, max): Self) -> Self {
        Self(self.0.min(min), self.1.max(max))
    }

    #[inline(always)]
    fn with(self, item: &Item) -> Self {
        self.union(Self(center(item), center(item)))
    }
}

/// Nearly cubic cells over some centres. They fill a power of two of cells on each axis, or the
/// curve would keep leaving them and coming back somewhere else.
struct Grid {
    origin: Vec3A,
    scale: Vec3A,
}

impl Grid {
    fn new(Extent(origin, end): Extent) -> Self {
        let sides = (end - origin).to_array().map(|side| side + 0.0);
        let longest = sides.into_iter().fold(0.0, f32::max);
        let scale = sides.map(|side| {
            let fits = |&bits: &u32| side * 1.4 >= longest / (1 << (BITS - bits)) as f32;
            let bits = (1..BITS + 1).rev().find(fits).unwrap_or(0);
            min(((1 << bits) - 1) as f32 / side, f32::MAX)
        });
        Self { origin, scale: Vec3A::from_array(scale) }
    }

    #[inline(always)]
    fn code(&self, item: &Item) -> u64 {
        // Adding 2²³ leaves a float's integer part, rounded, in its low bits.
        let cells = (center(item) - self.origin) * self.scale + (1 << 23) as f32;
        hilbert::place([0, 1, 2].map(|k| cells[k].to_bits())).into()
    }
}

/// Sorts keys whose indices ascend, by three digits of [`BITS`].
fn sort(keys: &mut [u64], spare: &mut [u64], threads: Threads) {
    if keys.len() < 512 {
        return keys.sort_unstable();
    }
    if !threads.is_one() {
        let middle = keys.len() / 2;
        spare.copy_from_slice(keys);
        let ((a, b), (room_a, room_b)) = (spare.split_at_mut(middle), keys.split_at_mut(middle));
        let halves = [(&mut *a, room_a), (&mut *b, room_b)];
        threads.each_part(halves, |_, (half, room)| sort(half, room, Threads::One));
        let (mut i, mut j) = (0, 0);
        for key in keys {
            let [x, y] = [a.get(i), b.get(j)].map(|key| key.copied().unwrap_or(u64::MAX));
            (*key, i, j) = (x.min(y), i + usize::from(x < y), j + usize::from(x >= y));
        }
        return;
    }
    let digit = |key: u64, pass: usize| (key >> (32 + BITS as usize * pass)) as usize % (1 << BITS);
    let mut places = [[0u32; 1 << BITS]; 3];
    for (&key, copy) in keys.iter().zip(spare.iter_mut()) {
        *copy = key;
        (0..3).for_each(|pass| places[pass][digit(key, pass)] += 1);
    }
    let (mut from, mut to) = (spare, keys);
    for (pass, places) in places.iter_mut().enumerate() {
        places.iter_mut().fold(0, |sum, place| sum + core::mem::replace(place, sum));
        for &key in &*from {
            let place = &mut places[digit(key, pass)];
            to[*place as usize] = key;
            *place += 1;
        }
        (from, to) = (to, from);
    }
}

/// Notes the `gaps` between sorted keys, on top of `coarseness`. Then orders each crowded cell on a
/// grid of its own, so that an outlier cannot leave everything else in one cell and in no order. A
/// grid is a thousand times finer than the last, which bounds the depth.
fn refine(keys: &mut [u64], gaps: &mut [u8], spare: &mut [u64], items: &[Item], coarseness: u8) {
    for (gap, pair) in gaps.iter_mut().skip(1).zip(keys.windows(2)) {
        *gap = coarseness + (32 - (((pair[0] ^ pair[1]) >> 32) as u32).leading_zeros()) as u8;
    }
    let (mut start, mut end) = (0, 0);
    while start + LANES < keys.len() {
        let code = keys[start] >> 32;
        if keys[start + LANES] >> 32 != code {
            start += LANES;
            continue;
        }
        let first =
            start - keys[end..start].iter().rev().take_while(|&key| key >> 32 == code).count();
        end = start + keys[start..].partition_point(|key| key >> 32 == code);
        let crowd = &mut keys[first..end];
        let item = |key: u64| &items[key as u32 as usize];
        let grid = Grid::new(crowd.iter().fold(Extent::EMPTY, |all, &key| all.with(item(key))));
        crowd
            .iter_mut()
            .for_each(|key| *key = grid.code(item(*key)) << 32 | u64::from(*key as u32));
        sort(crowd, &mut spare[..crowd.len()], Threads::One);
        if crowd[0] >> 32 != crowd[crowd.len() - 1] >> 32 {
            refine(crowd, &mut gaps[first..end], spare, items, coarseness.saturating_sub(32));
        }
        start = end;
    }
}
