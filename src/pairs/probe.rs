//! A few objects against a tree.

use alloc::borrow::Cow;
use core::ops::{ControlFlow, Range};

use super::join::FEW;
use super::{PairOptions, Quota, Sink};
use crate::bvh::Slot;
use crate::bvh::walk::frontier::Frontier;
use crate::kernel::{passed_by, touching};
use crate::output::Pairs;
use crate::query::DEFAULT_LAYERS;
use crate::scene::Tree;
use crate::shape::{Aabb, Shape};
use crate::simd::{LANES, dispatch, set_bits};

/// An object whose partners are wanted.
#[derive(Clone)]
pub(super) struct Seeker {
    pub shape: Shape,
    pub bounds: Aabb,
    pub layers: u64,
    pub is_static: bool,
}

impl Seeker {
    pub const ABSENT: Self =
        Self { shape: Shape::NONE, bounds: Aabb::EMPTY, layers: 0, is_static: false };
}

pub(super) struct Probe<'a> {
    pub tree: &'a Tree,
    pub options: &'a PairOptions<'a>,
    /// The seeker with an index.
    pub seeker: &'a (dyn Fn(usize) -> Seeker + Sync),
    /// What to report of a seeker's index and the id of a partner, if anything.
    pub report: &'a (dyn Fn(usize, u32) -> Option<[u32; 2]> + Sync),
}

impl Probe<'_> {
    /// Hands `sink` the reports of each seeker in turn.
    pub fn visit(&self, seekers: Range<usize>, sink: Sink) -> ControlFlow<()> {
        let (tree, rules) = (self.tree, &self.options.rules);
        let (mut frontier, mut batch) = (Frontier::new(), [Seeker::ABSENT; LANES]);
        let (mut pairs, mut len) = ([[0; 2]; 256], 0);
        for start in seekers.clone().step_by(LANES) {
            let (mut boxes, mut partners) = ([Aabb::EMPTY; LANES], [None; LANES]);
            for (lane, index) in (start..seekers.end).take(LANES).enumerate() {
                batch[lane] = (self.seeker)(index);
                let wanted = rules.partners(batch[lane].layers);
                partners[lane] = tree.cargo.traits.has_layers().then_some(wanted);
                if batch[lane].bounds.is_valid()
                    && (partners[lane].is_some() || wanted & DEFAULT_LAYERS != 0)
                {
                    boxes[lane] = batch[lane].bounds.reach(rules.distance);
                }
            }
            // Candidates wait until a block of them can be tested.
            let (mut waiting, mut count) = ([(0, Slot(0)); 2 * LANES], 0);
            let mut report = |waiting: &[(usize, Slot)]| {
                for (lane, slot) in
                    set_bits(self.touching(&batch, waiting)).map(|index| waiting[index])
                {
                    if let Some(pair) = (self.report)(start + lane, tree.item(slot)) {
                        (pairs[len], len) = (pair, len + 1);
                    }
                }
                if len + LANES > pairs.len() {
                    sink(&pairs[..core::mem::take(&mut len)])?;
                }
                ControlFlow::Continue(())
            };
            let mut found = |lane: usize, leaf, mut lanes: u32| {
                if lanes.count_ones() > FEW {
                    let (level, boxes) = (self.options.level, &tree.node(leaf).bounds);
                    lanes &= !passed_by(level, &batch[lane].shape, rules.distance, boxes);
                }
                for slot in set_bits(lanes).map(|lane| Slot::new(leaf, lane)) {
                    (waiting[count], count) = ((lane, slot), count + 1);
                }
                if count >= LANES {
                    report(&waiting[..LANES])?;
                    waiting.copy_within(LANES.., 0);
                    count -= LANES;
                }
                ControlFlow::Continue(())
            };
            dispatch!(self.options.level, simd => frontier.probe(
                simd,
                tree,
                &boxes,
                #[inline(always)]
                |lane, node| {
                    tree.cargo.traits.pairable(simd, node, partners[lane], batch[lane].is_static)
                },
                &mut found,
            ))?;
            report(&waiting[..count])?;
        }
        sink(&pairs[..len])
    }

    /// Appends the reports of `count` seekers to `out`.
    pub fn collect(&self, count: usize, quota: &Quota, out: &mut Pairs) {
        const NANOSECONDS_A_SEEKER: usize = 200;
        let threads = self.options.threads;
        let parts = threads.parts(count.saturating_mul(NANOSECONDS_A_SEEKER));
        out.append_parts(threads, parts, |part, out| {
            let _ = self.visit(part.of(count), &mut |pairs| quota.store(pairs, out));
        });
    }

    /// Which of up to 16 candidates are pairs, as bits. Each is a seeker of the `batch`, and the
    /// slot of an object whose box it reaches.
    #[inline]
    fn touching(&self, batch: &[Seeker; LANES], candidates: &[(usize, Slot)]) -> u32 {
        let (tree, distance) = (self.tree, self.options.rules.distance);
        let is_box = |&(lane, _): &(usize, Slot)| matches!(batch[lane].shape, Shape::Aabb(_));
        if distance == 0.0 && !tree.cargo.shapes.has_exact() && candidates.iter().all(is_box) {
            return (1 << candidates.len()) - 1;
        }
        touching(self.options.level, candidates.len(), distance, |index| {
            let (lane, slot) = candidates[index];
            Some([Cow::Borrowed(&batch[lane].shape), tree.shape(slot)])
        })
    }
}
