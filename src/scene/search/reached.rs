//! The leaves that a region's walk has reached, up to 256 at a time.
//!
//! Taken one by one, each would be a wait for memory and several branches that cannot be predicted.
//! Here each step is one long loop over a list, which asks for its memory well ahead.

use core::ops::Range;

use bytemuck::Zeroable;

use super::accepted;
use super::sieve::Sieve;
use crate::bvh::walk::count_visit;
use crate::bvh::walk::region::Visitor;
use crate::bvh::{Cargo, Slot};
use crate::kernel::{Cull, Region, Scope, Split};
use crate::output::Ids;
use crate::query::Block;
use crate::scene::Tree;
use crate::scene::kinds::{Kinds, Leaf};
use crate::simd::{Ints, LANES, Simd, compress, expand_block, prefetch, set_bits};

/// How many leaves ahead their memory is asked for.
const AHEAD: usize = 4;

/// A list of up to `N` blocks of numbers.
struct Picks<const N: usize> {
    values: [[u32; LANES]; N],
    len: usize,
}

impl<const N: usize> Picks<N> {
    const NONE: Self = Self { values: [[0; LANES]; N], len: 0 };

    /// Appends `first + i` for each set bit `i`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn push<S: Simd>(&mut self, simd: S, first: usize, bits: u32) {
        let room =
            self.values.as_flattened_mut()[self.len..].first_chunk_mut().expect("room is kept");
        self.len += expand_block(simd, bits, first as u32, room);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn places(&self) -> impl Iterator<Item = usize> {
        self.values.as_flattened()[..self.len].iter().map(|&place| place as usize % (N * LANES))
    }
}

/// What a listing appends.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Ids,
    /// Two numbers for each leaf: the leaf, and the lanes that match if they are in use, as bits.
    Leaves,
}

/// Appends the ids that a sieve lets through, taking the leaves of `N` parents at once.
pub(super) struct Listing<'a, R, const N: usize> {
    sieve: Sieve<'a, R>,
    takes_all: bool,
    form: Form,
    reached: Reached<N>,
    out: &'a mut Ids,
}

impl<'a, R: Region, const N: usize> Listing<'a, R, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(sieve: Sieve<'a, R>, form: Form, out: &'a mut Ids) -> Self {
        Self { takes_all: sieve.takes_all(), sieve, form, reached: Reached::new(), out }
    }
}

impl<S: Simd, R: Region, const N: usize> Visitor<S> for Listing<'_, R, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn split(&self, simd: S, node: u32, scope: Option<Scope>) -> Split {
        self.sieve.split(simd, node, scope)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn take_leaves(&mut self, simd: S, leaves: &[u32; LANES], split: &Split) {
        self.reached.push(simd, leaves, split);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn takes_whole(&mut self, parent: u32) -> bool {
        if self.takes_all {
            prefetch(&self.sieve.tree.node(parent).items);
            self.reached.push_whole(parent);
        }
        self.takes_all
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn catch_up(&mut self, simd: S, last: bool) {
        if last || self.reached.is_full() {
            self.reached.list(simd, &self.sieve, self.takes_all, self.form, self.out);
        }
    }
}

/// Each of up to `N` parents takes a block of *places* for its leaves. All of it is cleared for
/// every walk, so a query that meets few leaves takes a small `N`.
struct Reached<const N: usize> {
    /// By place.
    nodes: [[u32; LANES]; N],
    splits: [Split; N],
    /// By place, the objects that may yet match, as bits.
    lanes: [[u16; LANES]; N],
    parents: usize,
    /// Parents under which everything matches, each with the number of touched places before it.
    wholes: [(u32, u32); N],
    whole_count: usize,
    /// The places in use.
    touched: Picks<N>,
    /// Those whose leaves cross the surface: at up to one plane, and at more. Kept apart, the loop
    /// over the planes is predictable.
    crossing: [Picks<N>; 2],
    /// Oriented boxes that cross it, as a place times 16, plus a lane.
    obbs: Picks<N>,
}

impl<const N: usize> Reached<N> {
    const PLACES: usize = N * LANES;

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new() -> Self {
        Self {
            nodes: [[0; LANES]; N],
            splits: [Split::zeroed(); _],
            lanes: [[0; LANES]; N],
            parents: 0,
            wholes: [(0, 0); _],
            whole_count: 0,
            touched: Picks::NONE,
            crossing: [Picks::NONE; 2],
            obbs: Picks::NONE,
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn is_full(&self) -> bool {
        self.parents == N || self.whole_count == N
    }

    /// Takes in those of one parent's `leaves` that are touched.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn push<S: Simd>(&mut self, simd: S, leaves: &[u32; LANES], split: &Split) {
        let parent = self.parents;
        (self.nodes[parent], self.splits[parent]) = (*leaves, *split);
        self.lanes[parent] = [u16::MAX; LANES];
        self.touched.push(simd, parent * LANES, split.touched);
        let (crossing, simple) = (split.touched & !split.held, split.simple(simd));
        self.crossing[0].push(simd, parent * LANES, crossing & simple);
        self.crossing[1].push(simd, parent * LANES, crossing & !simple);
        self.parents += 1;
    }

    /// Takes in a parent of leaves, all of whose objects match.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn push_whole(&mut self, parent: u32) {
        self.wholes[self.whole_count] = (parent, self.touched.len as u32);
        self.whole_count += 1;
    }

    /// Appends the matches, and forgets the leaves.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        sieve: &Sieve<impl Region>,
        takes_all: bool,
        form: Form,
        out: &mut Ids,
    ) {
        let (tree, filters) = (sieve.tree, &sieve.options.filters);
        if !takes_all {
            for place in self.touched.places() {
                self.lanes.as_flattened_mut()[place] =
                    sieve.admitted(simd, self.nodes.as_flattened()[place]) as u16;
            }
        }
        for list in 0..2 {
            // Plain boxes get a loop of their own, with nothing to look up.
            if tree.cargo.is_bare() {
                if let Some(cull) = sieve.mere_cull() {
                    self.settle_clear(simd, tree, cull, list);
                }
                self.test(simd, sieve, list, true);
            } else {
                self.test(simd, sieve, list, false);
            }
        }
        if !filters.is_empty() {
            for place in self.touched.places() {
                self.lanes.as_flattened_mut()[place] = accepted(
                    tree,
                    self.nodes.as_flattened()[place],
                    self.lanes.as_flattened()[place].into(),
                    filters,
                ) as u16;
            }
        }
        let mut start = 0;
        for &(parent, end) in &self.wholes[..self.whole_count] {
            self.emit(simd, tree, start..end as usize, form, out);
            emit_whole(tree, parent, form, out);
            start = end as usize;
        }
        self.emit(simd, tree, start..self.touched.len, form, out);
        (self.parents, self.whole_count, self.touched.len) = (0, 0, 0);
    }

    /// Appends the matches in a `range` of the touched places.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn emit<S: Simd>(&self, simd: S, tree: &Tree, range: Range<usize>, form: Form, out: &mut Ids) {
        if form == Form::Leaves {
            for place in self.touched.values.as_flattened()[range]
                .iter()
                .map(|&place| place as usize % Self::PLACES)
            {
                *out.spare() =
                    [self.nodes.as_flattened()[place], self.lanes.as_flattened()[place].into()];
                out.advance(2);
            }
            return;
        }
        for places in self.touched.values.as_flattened()[range].chunks(LANES) {
            let (room, mut count) = (out.spare::<{ LANES * LANES + LANES }>(), 0);
            for place in places.iter().map(|&place| place as usize % Self::PLACES) {
                let leaf = self.nodes.as_flattened()[place];
                let (ids, lanes) = (Ints::load(simd, &tree.node(leaf).items), tree.lanes(leaf));
                let room =
                    room[count % (LANES * LANES)..].first_chunk_mut().expect("16 leaves fit");
                count +=
                    compress(simd, ids, lanes & u32::from(self.lanes.as_flattened()[place]), room);
            }
            out.advance(count);
        }
    }

    /// Takes those leaves off a `list` in which no box is near the surface, and drops their misses.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn settle_clear<S: Simd>(&mut self, simd: S, tree: &Tree, cull: &Cull, list: usize) {
        let (Picks { values, len }, nodes) = (&mut self.crossing[list], self.nodes.as_flattened());
        let places = values.as_flattened_mut();
        for index in 0..core::mem::take(len) {
            let place = places[index % Self::PLACES] as usize % Self::PLACES;
            let scope = self.splits[place / LANES].scope(place);
            count_visit();
            match cull.clear_hits(simd, &tree.node(nodes[place]).bounds, scope) {
                Some(hits) => self.lanes.as_flattened_mut()[place] &= hits as u16,
                None => (places[*len % Self::PLACES], *len) = (place as u32, *len + 1),
            }
        }
    }

    /// Drops the objects of the crossing leaves that miss.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd>(&mut self, simd: S, sieve: &Sieve<impl Region>, list: usize, plain: bool) {
        let tree = sieve.tree;
        let crossing = core::mem::take(&mut self.crossing[list].len);
        for index in 0..crossing {
            let (places, nodes) =
                (self.crossing[list].values.as_flattened(), self.nodes.as_flattened());
            let [place, ahead] = [index, (index + AHEAD).min(crossing - 1)]
                .map(|index| places[index % Self::PLACES] as usize % Self::PLACES);
            let mut leaf = Leaf { tree, node: nodes[place], kinds: Kinds::default() };
            prefetch(&tree.node(leaf.node).items);
            if !plain {
                Leaf::new(tree, nodes[ahead]).prefetch();
                leaf = Leaf::new(tree, leaf.node);
            }
            let lanes = u32::from(self.lanes.as_flattened()[place]) & tree.lanes(leaf.node);
            let tested = sieve.test(simd, &leaf, lanes, self.scope(place), plain);
            self.lanes.as_flattened_mut()[place] = tested.lanes as u16;
            if !plain && tree.cargo.shapes.has_slanted() {
                self.obbs.push(simd, place * LANES, tested.crossing);
                if self.obbs.len > Self::PLACES - LANES || index == crossing - 1 {
                    self.test_obbs(simd, sieve);
                }
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn scope(&self, place: usize) -> Scope {
        self.splits[place / LANES].scope(place)
    }

    /// Packs the oriented boxes into blocks, and drops those that miss.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn test_obbs<S: Simd>(&mut self, simd: S, sieve: &Sieve<impl Region>) {
        let count = core::mem::take(&mut self.obbs.len);
        let picks = &self.obbs.values.as_flattened()[..count];
        let place = |pick: u32| pick as usize / LANES % Self::PLACES;
        let obb = |pick: u32| {
            sieve
                .tree
                .cargo
                .shapes
                .obb(Slot::new(self.nodes.as_flattened()[place(pick)], pick as usize % LANES))
        };
        picks.iter().take(LANES).for_each(|&pick| prefetch(obb(pick)));
        let mut packed = Block::zeroed();
        for (block, some) in picks.chunks(LANES).enumerate() {
            let mut scope = Scope::UNKNOWN;
            for (lane, &pick) in some.iter().enumerate() {
                prefetch(obb(picks[((block + 1) * LANES + lane).min(count - 1)]));
                scope.planes |= self.splits[place(pick) / LANES].scope(place(pick)).planes;
            }
            packed.fill(some.len(), |lane| obb(some[lane]));
            let (lanes, decide) =
                ((1 << some.len()) - 1, |lane: usize| sieve.decide(&(*obb(some[lane])).into()));
            for lane in
                set_bits(lanes ^ sieve.test_obbs(simd, &packed.fields, scope).settle(lanes, decide))
            {
                self.lanes.as_flattened_mut()[place(some[lane])] ^=
                    1 << (some[lane] as usize % LANES);
            }
        }
    }
}

/// Appends every id under `parent`. A leaf's are packed at its front, so each leaf is one copy.
#[cfg_attr(not(unoptimised), inline(always))]
fn emit_whole(tree: &Tree, parent: u32, form: Form, out: &mut Ids) {
    let (room, mut count) = (out.spare::<{ LANES * LANES + LANES }>(), 0);
    for &leaf in &tree.node(parent).items[..tree.lanes(parent).count_ones() as usize] {
        let room = &mut room[count % (LANES * LANES)..];
        if form == Form::Leaves {
            (room[0], room[1], count) = (leaf, u32::MAX, count + 2);
        } else {
            room[..LANES].copy_from_slice(&tree.node(leaf).items);
            count += tree.lanes(leaf).count_ones() as usize;
        }
    }
    out.advance(count);
}
