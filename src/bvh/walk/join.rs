//! One tree against another, or against itself.
//!
//! An entry is two slots whose boxes meet, or one slot twice. Each level's entries come from those
//! above in two passes without branches: first the lanes of one child that reach the other child's
//! box, then the lanes of the other that each of those meets. Lists are short and are worked off
//! depth first, so memory is fixed, and the order does not depend on where they are cut.

use core::hint::select_unpredictable;
use core::ops::ControlFlow;

use super::count_visit;
use crate::bvh::{Bvh, Cargo, Slot};
use crate::simd::{LANES, Simd, SimdLevel, dispatch, expand_block, set_bits};

/// How many entries a pass makes before they are handed on.
pub(crate) const RUN: usize = 112;

/// Two columns of numbers.
pub(crate) struct Run {
    columns: [[u32; RUN + LANES]; 2],
    len: usize,
}

impl Run {
    const EMPTY: Self = Self { columns: [[0; RUN + LANES]; 2], len: 0 };

    /// Appends `(first, slot)` for the slots of `node` in `lanes`, at `len`, and returns the new
    /// length. Keeping that out of memory shortens the loops.
    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, len: usize, first: u32, node: u32, lanes: u32) -> usize {
        let [firsts, slots] = &mut self.columns;
        firsts[len..len + LANES].fill(first);
        len + expand_block(
            simd,
            lanes,
            Slot::new(node, 0).0,
            slots[len..].first_chunk_mut().expect("room is kept"),
        )
    }

    /// The entries: a slot in each of the join's trees.
    #[inline(always)]
    pub fn entries(&self) -> impl ExactSizeIterator<Item = [Slot; 2]> {
        let [firsts, seconds] = &self.columns;
        firsts.iter().zip(seconds).take(self.len).map(|(&a, &b)| [Slot(a), Slot(b)])
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> [u32; 2] {
        [self.columns[0][index], self.columns[1][index]]
    }
}

/// Which entries are wanted.
pub(crate) trait Meeting<C: Cargo> {
    /// The lanes of a node that may pair with something in or below a slot.
    fn lanes<S: Simd>(&self, simd: S, node: (&Bvh<C>, u32), slot: (&Bvh<C>, Slot)) -> u32;
}

pub(crate) struct Join<'a, C: Cargo, M> {
    /// The first is not the taller.
    pub trees: [&'a Bvh<C>; 2],
    /// Whether they were given the other way round.
    pub is_swapped: bool,
    /// Whether each two objects of one tree meet once, and none itself.
    is_within: bool,
    level: SimdLevel,
    meeting: M,
}

/// Takes the entries of the lowest level that is wanted.
pub(crate) type Entries<'a> = &'a mut dyn FnMut(&Run) -> ControlFlow<()>;

impl<'a, C: Cargo, M: Meeting<C>> Join<'a, C, M> {
    pub fn new([a, b]: [&'a Bvh<C>; 2], is_within: bool, level: SimdLevel, meeting: M) -> Self {
        let height = |tree: &Bvh<C>| tree.root().map(|(_, height)| height);
        let is_swapped = height(a) > height(b);
        let trees = if is_swapped { [b, a] } else { [a, b] };
        Self { trees, is_swapped, is_within, level, meeting }
    }

    /// The greatest height at which there are entries.
    pub fn top(&self) -> Option<usize> {
        self.trees[0].root().map(|(_, height)| height)
    }

    /// Hands on the entries in nodes of the height `last`, which is at most the [top](Self::top).
    pub fn start(&self, last: usize, entries: Entries) -> ControlFlow<()> {
        let [Some((root, top)), Some(other)] = self.trees.map(Bvh::root) else {
            return ControlFlow::Continue(());
        };
        let (mut reaching, mut met) = (Run::EMPTY, Run::EMPTY);
        for slot in self.trees[0].entries(root) {
            self.sink(slot, other, top, &mut |node| {
                (reaching.columns[0][reaching.len], reaching.columns[1][reaching.len]) =
                    (node, slot.0);
                reaching.len += 1;
                if reaching.len == RUN {
                    self.meet(&reaching, &mut met, top, last, entries)?;
                    reaching.len = 0;
                }
                ControlFlow::Continue(())
            })?;
        }
        self.meet(&reaching, &mut met, top, last, entries)?;
        self.flush(&mut met, top, last, entries)
    }

    /// Hands on the entries in leaves that come of one `entry` in nodes of `height`.
    pub fn resume(&self, entry: [u32; 2], height: usize, entries: Entries) -> ControlFlow<()> {
        let mut run = Run { len: 1, ..Run::EMPTY };
        [run.columns[0][0], run.columns[1][0]] = entry;
        self.flush(&mut run, height, 0, entries)
    }

    /// Goes down the taller tree alone, to the nodes of the height `goal` that `slot` may meet.
    fn sink(
        &self,
        slot: Slot,
        (node, height): (u32, usize),
        goal: usize,
        found: &mut dyn FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if height == goal {
            return found(node);
        }
        let lanes = dispatch!(self.level, simd => self.lanes_meeting(simd, 1, node, slot));
        set_bits(lanes).try_for_each(|lane| {
            self.sink(slot, (self.trees[1].node(node).items[lane], height - 1), goal, found)
        })
    }

    /// Works off entries in nodes of `height`, down to those in nodes of the height `last`.
    fn descend(&self, run: &Run, height: usize, last: usize, entries: Entries) -> ControlFlow<()> {
        let (mut reaching, mut met, mut next) = (Run::EMPTY, Run::EMPTY, 0);
        while next < run.len {
            (next, reaching.len) =
                dispatch!(self.level, simd => self.reach(simd, run, next, &mut reaching));
            self.meet(&reaching, &mut met, height - 1, last, entries)?;
        }
        self.flush(&mut met, height - 1, last, entries)
    }

    /// The first pass, over the entries from `next` on until `out` is full. Returns how far it came
    /// in each.
    #[inline(always)]
    fn reach<S: Simd>(&self, simd: S, run: &Run, mut next: usize, out: &mut Run) -> (usize, usize) {
        let mut len = 0;
        while next < run.len && len <= RUN {
            let [a, b] = run.get(next).map(Slot);
            let (node, other) = (self.trees[0].item(a), self.trees[1].item(b));
            self.trees[1].prefetch(other);
            len = out.push(simd, len, other, node, self.lanes_meeting(simd, 0, node, b));
            next += 1;
        }
        (next, len)
    }

    /// The second pass: tests each `(node, slot)` of `reaching`, both of `height`, and adds the
    /// entries to `met`.
    fn meet(
        &self,
        reaching: &Run,
        met: &mut Run,
        height: usize,
        last: usize,
        entries: Entries,
    ) -> ControlFlow<()> {
        // Within one node each two lanes meet once. A subtree meets itself, and an object does not.
        let later = u32::MAX << u32::from(height == 0);
        let is_one_tree = self.is_within;
        // Most tests meet nothing, so the rest are picked out before their lanes are listed.
        let (mut hits, mut next) = ([[0; 3]; (RUN + LANES).next_power_of_two()], 0);
        let count = dispatch!(self.level, simd => {
            let mut count = 0;
            for index in 0..reaching.len.min(RUN + LANES) {
                let [node, slot] = reaching.get(index);
                let (own, lane) = (is_one_tree & (Slot(slot).node() == node), Slot(slot).lane());
                let allowed = select_unpredictable(own, later << lane, u32::MAX);
                let lanes = self.lanes_meeting(simd, 1, node, Slot(slot)) & allowed;
                hits[count % hits.len()] = [slot, node, lanes];
                count += usize::from(lanes != 0);
            }
            count
        });
        while next < count {
            (next, met.len) = dispatch!(self.level, simd => {
                let (mut next, mut len) = (next, met.len);
                while next < count && len <= RUN {
                    let [slot, node, lanes] = hits[next % hits.len()];
                    (next, len) = (next + 1, met.push(simd, len, slot, node, lanes));
                }
                (next, len)
            });
            if met.len > RUN {
                self.flush(met, height, last, entries)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn flush(
        &self,
        met: &mut Run,
        height: usize,
        last: usize,
        entries: Entries,
    ) -> ControlFlow<()> {
        let flow =
            if height == last { entries(met) } else { self.descend(met, height, last, entries) };
        met.len = 0;
        flow
    }

    /// The lanes of `node`, in the tree on that `side`, that may pair with `slot` in the other.
    #[inline(always)]
    fn lanes_meeting<S: Simd>(&self, simd: S, side: usize, node: u32, slot: Slot) -> u32 {
        count_visit();
        self.meeting.lanes(simd, (self.trees[side], node), (self.trees[1 - side], slot))
    }
}
