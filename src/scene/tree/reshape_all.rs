//! Giving every object a new shape, a leaf at a time.

use super::{Node, Place, Slot, Tree};
use crate::kernel::{Bounds, EMPTY_BOUNDS, differing, lane_aabb, set_lane_aabb, valid};
use crate::scene::changes::Changes;
use crate::shape::{Aabb, Kind, Shape};
use crate::simd::{LANES, SimdLevel, dispatch, set_bits};

/// The new shapes of one leaf.
struct Fresh {
    /// Not yet set in the lanes of `not_boxes`.
    bounds: Bounds,
    /// Set in the lanes of `not_boxes`.
    shapes: [Shape; LANES],
    not_boxes: u32,
    /// The lanes that keep their shapes.
    kept: u32,
}

impl Fresh {
    const EMPTY: Self = Self {
        bounds: EMPTY_BOUNDS,
        shapes: [Shape::Aabb(Aabb::EMPTY); LANES],
        not_boxes: 0,
        kept: 0,
    };

    /// This loop does little else, so that the caller's cache misses overlap.
    #[inline(always)]
    fn gather(&mut self, leaf: &Node, len: usize, mut shape_of: impl FnMut(u32) -> Option<Shape>) {
        (self.bounds, self.not_boxes, self.kept) = (EMPTY_BOUNDS, 0, 0);
        for (lane, &id) in leaf.items.iter().enumerate().take(len) {
            match shape_of(id) {
                Some(Shape::Aabb(aabb)) => set_lane_aabb(&mut self.bounds, lane, &aabb),
                Some(shape) => {
                    (self.shapes[lane], self.not_boxes) = (shape, self.not_boxes | 1 << lane)
                }
                None => {
                    set_lane_aabb(&mut self.bounds, lane, &lane_aabb(&leaf.bounds, lane));
                    self.kept |= 1 << lane;
                }
            }
        }
    }

    /// The lanes whose boxes differ from those of `node`, and the lanes that are valid.
    fn compare(&self, node: &Node) -> (u32, u32) {
        dispatch!(SimdLevel::best(), simd => {
            let moved = differing(simd, &node.bounds, &self.bounds);
            (moved, valid(simd, Kind::Aabb, self.bounds.as_slice(), 0))
        })
    }
}

/// An object that changed shelves at once would be met twice, and would push others about. So such
/// objects stay in their lanes until this is dropped, which it is even if the caller panics.
struct Pass<'a> {
    tree: &'a mut Tree,
    changes: &'a mut Changes,
    misplaced: bool,
}

impl Pass<'_> {
    fn apply(&mut self, leaf: u32, fresh: &mut Fresh) {
        for lane in set_bits(fresh.not_boxes).map(|lane| lane % LANES) {
            set_lane_aabb(&mut fresh.bounds, lane, &fresh.shapes[lane].leaf_box());
        }
        let tree = &mut *self.tree;
        let (marks, lanes, mut changed) = (tree.extras.marks(leaf), tree.lanes(leaf), 0);
        let were_not_boxes = u32::from(marks.spheres | marks.obbs) & lanes & !fresh.kept;
        for lane in set_bits(fresh.not_boxes | were_not_boxes) {
            let is_box = fresh.not_boxes >> lane & 1 == 0;
            let shape = if is_box { &Shape::Aabb(Aabb::EMPTY) } else { &fresh.shapes[lane] };
            changed |= u32::from(tree.extras.set_shape(Slot::new(leaf, lane), shape)) << lane;
        }
        let (moved, valid) = fresh.compare(tree.node(leaf));
        tree.nodes[leaf as usize].bounds = fresh.bounds;
        self.misplaced |= valid != if tree.link(leaf).place == Place::Invalid { 0 } else { lanes };
        self.note(leaf, moved, changed);
    }

    #[inline]
    fn note(&mut self, leaf: u32, moved: u32, changed: u32) {
        if moved != 0 {
            self.tree.mark_dirty(leaf);
        }
        self.changes.record_lanes(&self.tree.node(leaf).items, moved | changed);
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        // Leaves that the threads reshaped before a panic.
        #[cfg(feature = "parallel")]
        while let Some(moved) = self.tree.reshaped.pop() {
            if let Some(moved) = moved {
                self.note(self.tree.reshaped.len() as u32, moved.into(), 0);
            }
        }
        if self.misplaced {
            self.tree.sort_out();
        }
    }
}

impl Tree {
    /// [`reshape`](Self::reshape)s every object that is given a shape, and records those that
    /// changed.
    #[inline]
    pub fn reshape_all(
        &mut self,
        mut shape_of: impl FnMut(u32) -> Option<Shape>,
        changes: &mut Changes,
    ) {
        let mut pass = Pass { tree: self, changes, misplaced: false };
        // A leaf is applied once the next has been gathered. At once, it would wait for its stores.
        let [mut fresh, mut before] = [&mut { Fresh::EMPTY }, &mut { Fresh::EMPTY }];
        let mut waiting = None;
        for leaf in 0..pass.tree.nodes.len() as u32 {
            if pass.tree.height(leaf) == 0 {
                pass.tree.prefetch(leaf + 2);
                pass.tree.extras.prefetch_shapes(leaf);
                fresh.gather(pass.tree.node(leaf), pass.tree.len(leaf), &mut shape_of);
                waiting.replace(leaf).inspect(|&leaf| pass.apply(leaf, before));
                (fresh, before) = (before, fresh);
            }
        }
        waiting.inspect(|&leaf| pass.apply(leaf, before));
    }

    /// [`reshape_all`](Self::reshape_all), with the same result. Threads take the leaves that hold
    /// only valid boxes before and after, and the rest follow on this one.
    #[cfg(feature = "parallel")]
    pub fn reshape_all_shared(
        &mut self,
        shape_of: impl Fn(u32) -> Option<Shape> + Sync,
        changes: &mut Changes,
    ) {
        use crate::query::threads::{for_each_part, part_count};

        const NANOSECONDS_AN_OBJECT: usize = 8;
        let parts = part_count(true, self.slots.len() * NANOSECONDS_AN_OBJECT);
        if parts == 1 || self.extras.has_shapes() {
            return self.reshape_all(shape_of, changes);
        }
        let (mut pass, mut fresh) = (Pass { tree: self, changes, misplaced: false }, Fresh::EMPTY);
        let Tree { nodes, links, reshaped, .. } = &mut *pass.tree;
        reshaped.resize(nodes.len(), None);
        let size = nodes.len().div_ceil(parts);
        let chunks = nodes.chunks_mut(size).zip(links.chunks(size)).zip(reshaped.chunks_mut(size));
        for_each_part(chunks, |_, ((nodes, links), reshaped)| {
            let mut fresh = Fresh::EMPTY;
            for ((node, link), reshaped) in nodes.iter_mut().zip(links).zip(reshaped) {
                if link.height == 0 && link.place != Place::Invalid {
                    fresh.gather(node, link.lanes.trailing_ones() as usize, &shape_of);
                    let (moved, valid) = fresh.compare(node);
                    if fresh.not_boxes == 0 && valid == link.lanes.into() {
                        (node.bounds, *reshaped) = (fresh.bounds, Some(moved as u16));
                    }
                }
            }
        });
        for leaf in 0..pass.tree.nodes.len() as u32 {
            match pass.tree.reshaped[leaf as usize].take() {
                Some(moved) => pass.note(leaf, moved.into(), 0),
                None if pass.tree.height(leaf) == 0 => {
                    fresh.gather(pass.tree.node(leaf), pass.tree.len(leaf), &shape_of);
                    pass.apply(leaf, &mut fresh);
                }
                None => {}
            }
        }
    }

    /// Moves objects that have become invalid to their shelf, and mended ones off it.
    #[cold]
    fn sort_out(&mut self) {
        for leaf in 0..self.nodes.len() as u32 {
            let mut lane = 0;
            while self.height(leaf) == 0 && lane < self.len(leaf) {
                let slot = Slot::new(leaf, lane);
                if self.aabb(slot).is_valid() == self.is_valid(slot) {
                    lane += 1;
                } else {
                    self.change_shelves(slot, &self.shape(slot));
                }
            }
        }
    }
}
