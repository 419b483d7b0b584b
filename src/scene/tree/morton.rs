//! Building a throwaway tree in a hurry, along a Morton curve.
//!
//! Such a tree is several times quicker to build and somewhat slower to search, which is the right
//! trade for one join. It is only read: it has no id lookup and no parent links.

use alloc::vec::Vec;

use glam::Vec3A;

use super::partition::Item;
use super::{EMPTY_NODE, Link, Place, Tree};
use crate::kernel::{TILE, set_lane_aabb};
use crate::query::threads::{for_each_part, join, part_count};
use crate::shape::float::min;
use crate::simd::{LANES, SimdLevel, dispatch, prefetch};

/// The bits of a cell on each axis, and of a radix sort's digit.
const BITS: u32 = 10;

/// A node ends at the coarsest cell boundary that leaves it at least this many entries.
const LEAST: usize = 11;

/// A throwaway tree and its working memory.
#[derive(Default)]
pub(crate) struct QuickTree {
    pub tree: Tree,
    items: Vec<Item>,
    /// A Morton code above an index into `items`.
    keys: Vec<u64>,
    spare: Vec<u64>,
    /// For each node of a level, where its entries end in the level below.
    ends: Vec<u32>,
    bytes_used: usize,
}

impl QuickTree {
    /// Builds over the valid boxes among `len`. `fill` is given a start, and writes the boxes and
    /// ids from there on.
    pub fn load(&mut self, len: usize, parallel: bool, fill: &(dyn Fn(usize, &mut [Item]) + Sync)) {
        let parts = part_count(parallel, len * 4);
        let size = len.div_ceil(parts).max(1);
        self.items.resize(len, Item::default());
        self.keys.resize(len, 0);
        self.spare.resize(len, 0);
        let mut extents = [(Extent::EMPTY, 0); crate::query::threads::MAX_PARTS];
        let chunks = self.items.chunks_mut(size).zip(&mut extents);
        for_each_part(chunks, |part, (items, extent)| {
            // A few at a time, so that they are read back from the first-level cache.
            for (first, items) in (part.index * size..).step_by(TILE).zip(items.chunks_mut(TILE)) {
                fill(first, items);
                let valid = items.iter().filter(|item| item.aabb().is_valid());
                *extent = valid.fold(*extent, |(all, count), item| (all.with(item), count + 1));
            }
        });
        let (extent, valid) = extents
            .iter()
            .fold((Extent::EMPTY, 0), |all, part| (all.0.union(part.0), all.1 + part.1));
        if valid < len {
            self.items.retain(|item| item.aabb().is_valid());
            self.keys.truncate(valid);
        }
        let grid = Grid::new(extent);
        for_each_part(
            self.keys.chunks_mut(size).zip(self.items.chunks(size)),
            |part, (keys, items)| {
                for ((key, item), index) in keys.iter_mut().zip(items).zip(part.index * size..) {
                    *key = grid.code(item) << 32 | index as u64;
                }
            },
        );
        sort(&mut self.keys, &mut self.spare[..valid], parts > 1);
        refine(&mut self.keys, &mut self.spare, &self.items);
        self.tree.clear_nodes();
        if valid > 0 {
            self.build(parallel);
        }
        let bytes_an_object = size_of::<Item>() + 2 * size_of::<u64>();
        self.bytes_used = len * bytes_an_object + self.tree.node_bytes()[0];
    }

    /// The memory that the last load needed, or zero if there has been none since the last call.
    pub fn take_bytes_used(&mut self) -> usize {
        core::mem::take(&mut self.bytes_used)
    }

    fn build(&mut self, parallel: bool) {
        let Self { tree, items, keys, spare, ends, .. } = self;
        // `spare` holds, for each entry of a level, how coarse a boundary lies before it.
        for (gap, pair) in spare[1..].iter_mut().zip(keys.windows(2)) {
            *gap = (pair[0] ^ pair[1]) >> 32;
        }
        let mut below = 0..keys.len();
        for height in 0.. {
            cut(&mut spare[..below.len()], ends);
            let level = tree.nodes.len()..tree.nodes.len() + ends.len();
            let entries = |node: usize| {
                node.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[node] as usize
            };
            tree.nodes.resize(level.end, EMPTY_NODE);
            let link = |node| Link {
                lanes: u16::MAX >> (LANES - entries(node).len()),
                ..Link::new(height, Place::Loose)
            };
            tree.links.extend((0..ends.len()).map(link));

            let (lower, nodes) = tree.nodes.split_at_mut(level.start);
            let size = nodes.len().div_ceil(part_count(parallel, below.len() * 8));
            for_each_part(nodes.chunks_mut(size), |part, nodes| {
                let nodes = nodes.iter_mut().zip(part.index * size..);
                dispatch!(SimdLevel::best(), simd => for (node, index) in nodes {
                    for (lane, entry) in entries(index).enumerate() {
                        let (item, aabb) = if height == 0 {
                            let ahead = keys[(entry + 2 * LANES).min(keys.len() - 1)];
                            prefetch(&items[ahead as u32 as usize]);
                            let item = &items[keys[entry] as u32 as usize];
                            (item.id, item.aabb())
                        } else {
                            let child = below.start + entry;
                            (child as u32, lower[child].enclose(simd))
                        };
                        node.items[lane % LANES] = item;
                        set_lane_aabb(&mut node.bounds, lane, &aabb);
                    }
                });
            });
            if level.len() == 1 {
                tree.root = Some(level.start as u32);
                return;
            }
            below = level;
        }
    }
}

/// Groups entries into nodes, and moves the gap before each node to the front of `gaps`.
fn cut(gaps: &mut [u64], ends: &mut Vec<u32>) {
    ends.clear();
    let mut start = 0;
    while start < gaps.len() {
        gaps[ends.len()] = gaps[start];
        start = match gaps.get(start + LEAST..=start + LANES) {
            Some(window) => {
                let ranks = window
                    .iter()
                    .zip(0..)
                    .map(|(gap, index)| (64 - gap.leading_zeros()) << 4 | index);
                start + LEAST + (ranks.fold(0, u32::max) & 15) as usize
            }
            None => gaps.len(),
        };
        ends.push(start as u32);
    }
}

/// A quarter of a valid box's centre, which cannot overflow.
#[inline(always)]
fn center(item: &Item) -> Vec3A {
    let finite = |corner| Vec3A::from_array(corner).max(Vec3A::MIN).min(Vec3A::MAX) * 0.125;
    finite(item.min) + finite(item.max)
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

/// Cubic cells over some centres.
struct Grid {
    origin: Vec3A,
    scale: f32,
}

impl Grid {
    fn new(Extent(origin, end): Extent) -> Self {
        let longest = (end - origin).to_array().into_iter().fold(0.0, f32::max) + 0.0;
        Self { origin, scale: min(((1 << BITS) - 1) as f32 / longest, f32::MAX) }
    }

    #[inline(always)]
    fn code(&self, item: &Item) -> u64 {
        static SPREAD: [u32; 1 << BITS] = {
            let (mut table, mut cell) = ([0; 1 << BITS], 1);
            while cell < table.len() {
                table[cell] = table[cell / 2] << 3 | cell as u32 & 1;
                cell += 1;
            }
            table
        };
        // Adding 2²³ leaves a float's integer part, rounded, in its low bits.
        let cells = (center(item) - self.origin) * self.scale + (1 << 23) as f32;
        let cell = |k: usize| cells[k].to_bits() as usize % SPREAD.len();
        u64::from(SPREAD[cell(0)] << 2 | SPREAD[cell(1)] << 1 | SPREAD[cell(2)])
    }
}

/// Sorts keys whose indices ascend.
fn sort(keys: &mut [u64], spare: &mut [u64], parallel: bool) {
    if keys.len() < 512 {
        return keys.sort_unstable();
    }
    if parallel {
        let middle = keys.len() / 2;
        spare.copy_from_slice(keys);
        let ((a, b), (room_a, room_b)) = (spare.split_at_mut(middle), keys.split_at_mut(middle));
        join(true, || sort(a, room_a, false), || sort(b, room_b, false));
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

/// Orders each crowded cell on a grid of its own, so that an outlier cannot leave everything else
/// in one cell and in no order. A grid is a thousand times finer than the last, which bounds the
/// depth.
fn refine(keys: &mut [u64], spare: &mut [u64], items: &[Item]) {
    let total = keys.len();
    let mut start = 0;
    while start + LANES < total {
        let code = keys[start] >> 32;
        if keys[start + LANES] >> 32 != code {
            start += LANES;
            continue;
        }
        let first = start - keys[..start].iter().rev().take_while(|&key| key >> 32 == code).count();
        start += keys[start..].partition_point(|key| key >> 32 == code);
        let crowd = &mut keys[first..start];
        let item = |key: u64| &items[key as u32 as usize];
        let grid = Grid::new(crowd.iter().fold(Extent::EMPTY, |all, &key| all.with(item(key))));
        crowd
            .iter_mut()
            .for_each(|key| *key = grid.code(item(*key)) << 32 | u64::from(*key as u32));
        sort(crowd, &mut spare[..crowd.len()], false);
        if crowd[0] >> 32 != crowd[crowd.len() - 1] >> 32 {
            refine(crowd, spare, items);
        }
        crowd.iter_mut().for_each(|key| *key = code << 32 | u64::from(*key as u32));
    }
}
