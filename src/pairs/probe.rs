//! A few objects against a tree.

use core::ops::{ControlFlow, Range};

use super::join::ExactShapes;
use super::{PairOptions, Quota, Sink};
use crate::Error;
use crate::output::Pairs;
use crate::query::threads::part_count;
use crate::query::{DEFAULT_LAYERS, append};
use crate::scene::tree::{Slot, Tree};
use crate::scene::walk::boxes::Frontier;
use crate::shape::{Aabb, Shape};
use crate::simd::{LANES, dispatch, set_bits};

/// An object whose partners are wanted.
#[derive(Clone, Copy)]
pub(super) struct Seeker {
    pub shape: Shape,
    pub bounds: Aabb,
    pub layers: u64,
    pub is_static: bool,
}

impl Seeker {
    pub const ABSENT: Self =
        Self { shape: Shape::Aabb(Aabb::EMPTY), bounds: Aabb::EMPTY, layers: 0, is_static: false };
}

pub(super) struct Probe<'a, F, P> {
    pub tree: &'a Tree,
    pub shapes: ExactShapes<'a>,
    pub options: &'a PairOptions<'a>,
    /// The seeker with an index.
    pub seeker: F,
    /// What to report of a seeker's index and the slot of a partner, if anything.
    pub report: P,
}

impl<F, P> Probe<'_, F, P>
where
    F: Fn(usize) -> Seeker + Sync,
    P: Fn(usize, Slot) -> Option<[u32; 2]> + Sync,
{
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
                partners[lane] = tree.extras.has_layers().then_some(wanted);
                if batch[lane].bounds.is_valid()
                    && (partners[lane].is_some() || wanted & DEFAULT_LAYERS != 0)
                {
                    boxes[lane] = batch[lane].bounds.reach(rules.distance);
                }
            }
            let mut found = |lane: usize, leaf, lanes: u32| {
                let slots = set_bits(lanes).map(|lane| Slot::new(leaf, lane));
                for slot in slots.filter(|&slot| self.touches(&batch[lane].shape, slot)) {
                    if let Some(pair) = (self.report)(start + lane, slot) {
                        (pairs[len], len) = (pair, len + 1);
                    }
                }
                if len + LANES > pairs.len() {
                    sink(&pairs[..core::mem::take(&mut len)])?;
                }
                ControlFlow::Continue(())
            };
            dispatch!(self.options.level, simd => frontier.probe(
                simd,
                tree,
                &boxes,
                #[inline(always)]
                |lane, node| {
                    tree.extras.pairable(simd, node, partners[lane], batch[lane].is_static)
                },
                &mut found,
            ))?;
        }
        sink(&pairs[..len])
    }

    /// Overwrites `out` with the reports of `count` seekers, unless there are more than `limit`.
    pub fn collect(&self, count: usize, limit: usize, out: &mut Pairs) -> Result<(), Error> {
        const NANOSECONDS_A_SEEKER: usize = 200;
        let quota = Quota::new(limit, out);
        append(
            part_count(self.options.parallel, count.saturating_mul(NANOSECONDS_A_SEEKER)),
            out,
            |part, out| {
                let _ = self.visit(part.of(count), &mut |pairs| quota.store(pairs, out));
            },
        );
        quota.check()
    }

    /// Whether `shape` pairs with the object at `slot`, whose box it reaches.
    #[inline(always)]
    fn touches(&self, shape: &Shape, slot: Slot) -> bool {
        let distance = self.options.rules.distance;
        match (self.shapes, shape) {
            (None, Shape::Aabb(_)) if distance == 0.0 => true,
            (None, _) => shape.is_within(self.tree.aabb(slot), distance),
            (Some(shapes), _) => shape.is_within(shapes(slot), distance),
        }
    }
}
