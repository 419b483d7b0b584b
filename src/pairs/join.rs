//! The pairs in one tree, or between two.

use core::ops::ControlFlow;

use super::{PairOptions, Quota, Sink, ordered};
use crate::bvh::walk::join::{Join, Meeting, RUN, Run};
use crate::bvh::{Slot, size};
use crate::kernel::{Blocks, Bounds, apart, passed_by, touching};
use crate::output::Pairs;
use crate::query::DEFAULT_LAYERS;
use crate::scene::{Leaf, Objects, Scene, Tree};
use crate::simd::{LANES, Simd, dispatch, set_bits};

/// The joins that together find each of a scene's pairs once.
pub(super) fn joins(scene: &Scene) -> impl Iterator<Item = [&Tree; 2]> {
    let trees = scene.trees();
    trees
        .clone()
        .enumerate()
        .flat_map(move |(index, a)| trees.clone().skip(index).map(move |b| [a, b]))
}

/// Which lanes may pair, as far as boxes and properties tell.
struct Pairing<'a> {
    options: &'a PairOptions<'a>,
    /// Whether the boxes can be tested as they are. An infinite box would meet unused lanes.
    is_plain: bool,
    has_traits: bool,
    has_layers: bool,
    has_slanted: bool,
}

impl Meeting<Objects> for Pairing<'_> {
    #[inline(always)]
    fn lanes<S: Simd>(
        &self,
        simd: S,
        (tree, node): (&Tree, u32),
        (other, slot): (&Tree, Slot),
    ) -> u32 {
        let (boxes, rules) =
            (tree.node(node).bounds.as_slice().fields(simd, 0), &self.options.rules);
        let mut lanes = if self.is_plain {
            apart(&boxes, &other.aabb(slot)).bits() ^ 0xffff
        } else {
            !apart(&boxes, &other.aabb(slot).reach(rules.distance)).bits() & tree.lanes(node)
        };
        if self.has_traits {
            let partners = self.has_layers.then(|| rules.partners(other.cargo.traits.layers(slot)));
            lanes &= tree.cargo.traits.pairable(
                simd,
                node,
                partners,
                other.cargo.traits.is_static(slot),
            );
        }
        if self.has_slanted && lanes.count_ones() > FEW {
            let small = tree.aabb(Slot::new(node, lanes.trailing_zeros() as usize));
            if size(&other.aabb(slot)) > DWARFS * size(&small) {
                lanes = self.reached(&tree.node(node).bounds, lanes, size(&small), (other, slot));
            }
            if lanes.count_ones() > 2 * FEW && other.height(slot.node()) == 0 {
                lanes &= !Leaf::new(tree, node).apart(
                    self.options.level,
                    &other.shape(slot),
                    rules.distance,
                );
            }
        }
        lanes
    }
}

/// So few lanes are not worth a second look.
pub(super) const FEW: u32 = 4;

/// A box dwarfs those that it is this many times the size of.
const DWARFS: f32 = 16.0;

impl Pairing<'_> {
    /// Those `lanes` of some `small` boxes that the objects in or below a slot may reach. The
    /// bounds of a long, slanted object cover many boxes that it passes by.
    #[inline(never)]
    fn reached(&self, boxes: &Bounds, lanes: u32, small: f32, (tree, slot): (&Tree, Slot)) -> u32 {
        let (level, distance) = (self.options.level, self.options.rules.distance);
        if tree.height(slot.node()) == 0 {
            return lanes & !passed_by(level, &tree.shape(slot), distance, boxes);
        }
        let mut reached = 0;
        dispatch!(level, simd => for slot in tree.entries(tree.item(slot)) {
            let aabb = tree.aabb(slot);
            let missed = apart(&boxes.as_slice().fields(simd, 0), &aabb.reach(distance)).bits();
            let met = lanes & !reached & !missed;
            let is_doubted = met != 0 && size(&aabb) > DWARFS * small;
            reached |= if is_doubted { self.reached(boxes, met, small, (tree, slot)) } else { met };
        });
        reached
    }
}

type TreeJoin<'a> = Join<'a, Objects, Pairing<'a>>;

pub(super) struct PairJoin<'a> {
    /// `None` if the layers rule out every pair.
    join: Option<TreeJoin<'a>>,
    options: &'a PairOptions<'a>,
    /// Whether the trees are of two containers, so that a pair is in their order.
    is_between: bool,
}

impl<'a> PairJoin<'a> {
    /// The trees may be the same. Unless it `is_between` two containers, a pair has the lower id
    /// first.
    pub fn new(trees: [&'a Tree; 2], is_between: bool, options: &'a PairOptions) -> Self {
        let any = |test: fn(&Tree) -> bool| trees.into_iter().any(test);
        let is_endless = any(|tree| !tree.bounds().size().iter().all(|side| side.is_finite()));
        let (has_traits, has_layers) =
            (any(|it| it.cargo.traits.has_any()), any(|it| it.cargo.traits.has_layers()));
        let pairing = Pairing {
            options,
            is_plain: !is_endless && options.rules.distance == 0.0,
            has_traits,
            has_layers,
            has_slanted: any(|tree| tree.cargo.shapes.has_slanted()),
        };
        let may_pair = has_layers || options.rules.partners(DEFAULT_LAYERS) & DEFAULT_LAYERS != 0;
        let is_within = !is_between && core::ptr::eq(trees[0], trees[1]);
        let join = may_pair.then(|| Join::new(trees, is_within, options.level, pairing));
        Self { join, options, is_between }
    }

    /// Hands every pair to `sink`.
    pub fn visit(&self, sink: Sink) -> ControlFlow<()> {
        let Some(join) = &self.join else { return ControlFlow::Continue(()) };
        join.start(0, &mut |run| self.judge(join, run, sink))
    }

    /// Appends every pair to `out`, in the order of [`visit`](Self::visit). `tasks` is working
    /// memory.
    pub fn collect(&self, quota: &Quota, tasks: &mut Pairs, out: &mut Pairs) {
        const NANOSECONDS_AN_OBJECT: usize = 40;
        let (Some(join), threads) = (&self.join, self.options.threads) else { return };
        let parts = threads.parts(join.trees[0].object_count() * NANOSECONDS_AN_OBJECT);
        let Some(top @ 2..) = join.top().filter(|_| parts > 1) else {
            let _ = self.visit(&mut |pairs| quota.store(pairs, out));
            return;
        };
        // Threads share the entries in the children of the lower root.
        tasks.reset();
        let _ = join.start(top - 1, &mut |run| {
            run.entries().for_each(|[a, b]| tasks.push([a.0, b.0]));
            ControlFlow::Continue(())
        });
        out.append_parts(threads, parts, |part, out| {
            let _ = tasks[part.of(tasks.len())].iter().try_for_each(|&entry| {
                join.resume(entry, top - 1, &mut |run| {
                    self.judge(join, run, &mut |pairs| quota.store(pairs, out))
                })
            });
        });
    }

    /// Turns entries in leaves into pairs of ids, and hands on those that truly are pairs.
    fn judge(&self, join: &TreeJoin, run: &Run, sink: Sink) -> ControlFlow<()> {
        let ([first, second], options, count) = (join.trees, self.options, run.entries().len());
        let mut pairs = [[0; 2]; RUN + LANES];
        let ids = pairs.iter_mut().zip(run.entries().map(|[a, b]| [first.item(a), second.item(b)]));
        match (self.is_between, join.is_swapped) {
            (false, _) => ids.for_each(|(pair, [a, b])| *pair = ordered(a, b)),
            (true, false) => ids.for_each(|(pair, ids)| *pair = ids),
            (true, true) => ids.for_each(|(pair, [a, b])| *pair = [b, a]),
        }
        let has_exact = first.cargo.shapes.has_exact() || second.cargo.shapes.has_exact();
        let boxes_decide = !has_exact && options.rules.distance == 0.0;
        if boxes_decide && options.filters.is_empty() {
            return sink(&pairs[..count]);
        }
        let mut len = 0;
        for start in (0..count).step_by(LANES) {
            let shapes = |lane| {
                let [a, b] = run.get(start + lane).map(Slot);
                Some([first.shape(a), second.shape(b)])
            };
            let (count, distance) = (LANES.min(count - start), options.rules.distance);
            let lanes = if boxes_decide {
                (1 << count) - 1
            } else {
                touching(options.level, count, distance, shapes)
            };
            for lane in set_bits(lanes) {
                pairs[len] = pairs[start + lane];
                len += usize::from(options.accepts(pairs[len]));
            }
        }
        sink(&pairs[..len])
    }
}
