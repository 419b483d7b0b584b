//! A tree against itself.
//!
//! An entry is two slots whose boxes meet, or one slot twice. Each level's entries come from those
//! above in two passes without branches: first the lanes of one child that reach the other child's
//! box, then the lanes of the other that each of those meets. Lists are short and are worked off
//! depth first, so memory is fixed, and the order does not depend on where they are cut.

use core::hint::select_unpredictable;
use core::ops::ControlFlow;

use super::{PairOptions, Quota, Sink, ordered};
use crate::Error;
use crate::kernel::{Blocks, apart};
use crate::output::Pairs;
use crate::query::threads::part_count;
use crate::query::{DEFAULT_LAYERS, append};
use crate::scene::tree::{Slot, Tree};
use crate::scene::walk::count_visit;
use crate::shape::Shape;
use crate::simd::{LANES, Simd, dispatch, expand_block};

/// How many entries a pass makes before they are handed on.
const RUN: usize = 112;

/// Two columns of numbers.
struct Run {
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

    #[inline(always)]
    fn get(&self, index: usize) -> [u32; 2] {
        [self.columns[0][index], self.columns[1][index]]
    }
}

/// The exact shape of an object, where its box is not the whole truth.
pub(super) type ExactShapes<'a> = Option<&'a (dyn Fn(Slot) -> Shape + Sync)>;

pub(super) struct Join<'a> {
    tree: &'a Tree,
    shapes: ExactShapes<'a>,
    options: &'a PairOptions<'a>,
    /// Whether the boxes alone decide which lanes meet. An infinite box would meet unused lanes.
    plain: bool,
}

/// Takes the entries of the lowest level that is wanted.
type Entries<'a> = &'a mut dyn FnMut(&Run) -> ControlFlow<()>;

impl<'a> Join<'a> {
    pub fn new(tree: &'a Tree, shapes: ExactShapes<'a>, options: &'a PairOptions) -> Self {
        let finite = |slot| tree.aabb(slot).size().iter().all(|side| side.is_finite());
        let bounded = tree.root().is_none_or(|(root, _)| tree.entries(root).all(finite));
        Self {
            tree,
            shapes,
            options,
            plain: bounded && !tree.extras.has_properties() && options.rules.distance == 0.0,
        }
    }

    /// Hands every pair to `sink`, lower id first.
    pub fn visit(&self, sink: Sink) -> ControlFlow<()> {
        self.descend_from_root(0, &mut |run| self.judge(run, sink))
    }

    /// Overwrites `out` with every pair, in the order of [`visit`](Self::visit). `tasks` is working
    /// memory.
    pub fn collect(&self, objects: usize, tasks: &mut Pairs, out: &mut Pairs) -> Result<(), Error> {
        const NANOSECONDS_AN_OBJECT: usize = 40;
        let quota = Quota::new(self.options.limit, out);
        let parts = part_count(self.options.parallel, objects * NANOSECONDS_AN_OBJECT);
        match self.tree.root() {
            // Threads share the entries in the root's children, of which there are 32,896 at most.
            Some((_, top @ 2..)) if parts > 1 => {
                tasks.reset();
                let _ = self.descend_from_root(top - 1, &mut |run| {
                    (0..run.len).for_each(|index| tasks.push(run.get(index)));
                    ControlFlow::Continue(())
                });
                append(parts, out, |part, out| {
                    let _ = tasks[part.of(tasks.len())].iter().try_for_each(|&[a, b]| {
                        let mut run = Run { len: 1, ..Run::EMPTY };
                        (run.columns[0][0], run.columns[1][0]) = (a, b);
                        self.descend(&run, top - 1, 0, &mut |run| {
                            self.judge(run, &mut |pairs| quota.store(pairs, out))
                        })
                    });
                });
            }
            _ => _ = self.visit(&mut |pairs| quota.store(pairs, out)),
        }
        quota.check()
    }

    fn descend_from_root(&self, last: usize, entries: Entries) -> ControlFlow<()> {
        let (rules, extras) = (&self.options.rules, &self.tree.extras);
        let Some((root, top)) = self.tree.root() else { return ControlFlow::Continue(()) };
        if !extras.has_layers() && rules.partners(DEFAULT_LAYERS) & DEFAULT_LAYERS == 0 {
            return ControlFlow::Continue(());
        }
        let (mut reaching, mut met) = (Run::EMPTY, Run::EMPTY);
        let lanes = self.tree.lanes(root);
        reaching.len =
            dispatch!(self.options.level, simd => reaching.push(simd, 0, root, root, lanes));
        self.meet(&reaching, &mut met, top, last, entries)?;
        self.flush(&mut met, top, last, entries)
    }

    /// Works off entries in nodes of `height`, down to those in nodes of the height `last`.
    fn descend(&self, run: &Run, height: usize, last: usize, entries: Entries) -> ControlFlow<()> {
        let (mut reaching, mut met, mut next) = (Run::EMPTY, Run::EMPTY, 0);
        while next < run.len {
            (next, reaching.len) =
                dispatch!(self.options.level, simd => self.reach(simd, run, next, &mut reaching));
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
            let (node, other) = (self.tree.item(a), self.tree.item(b));
            self.tree.prefetch(other);
            len = out.push(simd, len, other, node, self.lanes_meeting(simd, node, b));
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
        // Most tests meet nothing, so the rest are picked out before their lanes are listed.
        let (mut hits, mut next) = ([[0; 3]; (RUN + LANES).next_power_of_two()], 0);
        let count = dispatch!(self.options.level, simd => {
            let mut count = 0;
            for index in 0..reaching.len.min(RUN + LANES) {
                let [node, slot] = reaching.get(index);
                let (own, lane) = (Slot(slot).node() == node, Slot(slot).lane());
                let allowed = select_unpredictable(own, later << lane, u32::MAX);
                let lanes = self.lanes_meeting(simd, node, Slot(slot)) & allowed;
                hits[count % hits.len()] = [slot, node, lanes];
                count += usize::from(lanes != 0);
            }
            count
        });
        while next < count {
            (next, met.len) = dispatch!(self.options.level, simd => {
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

    /// The lanes of `node` that may pair with something at `slot`.
    #[inline(always)]
    fn lanes_meeting<S: Simd>(&self, simd: S, node: u32, slot: Slot) -> u32 {
        count_visit();
        let (tree, rules) = (self.tree, &self.options.rules);
        let boxes = tree.node(node).bounds.as_slice().fields(simd, 0);
        if self.plain {
            return apart(&boxes, &tree.aabb(slot)).bits() ^ 0xffff;
        }
        let mut lanes =
            !apart(&boxes, &tree.aabb(slot).reach(rules.distance)).bits() & tree.lanes(node);
        if tree.extras.has_properties() {
            let partners =
                tree.extras.has_layers().then(|| rules.partners(tree.extras.layers(slot)));
            lanes &= tree.extras.pairable(simd, node, partners, tree.extras.is_static(slot));
        }
        lanes
    }

    /// Turns entries in leaves into pairs of ids, and hands on those that truly are pairs.
    fn judge(&self, run: &Run, sink: Sink) -> ControlFlow<()> {
        let (tree, options) = (self.tree, self.options);
        let mut pairs = [[0; 2]; RUN + LANES];
        let [firsts, seconds] = &run.columns;
        for ((pair, &a), &b) in pairs.iter_mut().zip(firsts).zip(seconds).take(run.len) {
            *pair = ordered(tree.item(Slot(a)), tree.item(Slot(b)));
        }
        let boxes_decide = self.shapes.is_none() && options.rules.distance == 0.0;
        if boxes_decide && options.filters.is_empty() {
            return sink(&pairs[..run.len]);
        }
        let shape =
            |slot| self.shapes.map_or_else(|| tree.aabb(slot).into(), |shapes| shapes(slot));
        let mut len = 0;
        for index in 0..run.len {
            let [a, b] = run.get(index).map(Slot);
            let touch =
                boxes_decide || Shape::is_within(&shape(a), shape(b), options.rules.distance);
            pairs[len] = pairs[index];
            len += usize::from(touch && options.accepts(pairs[len]));
        }
        sink(&pairs[..len])
    }
}
