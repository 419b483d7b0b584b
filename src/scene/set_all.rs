//! Asking for a new shape for every object.
//!
//! Objects are asked about where they lie. A shape that would send one elsewhere, so that it might
//! be met twice, is set afterwards.

use alloc::vec::Vec;

use super::kinds::{Shelf, Shelved, with_rows};
use super::movers::Row;
use super::{Properties, Scene, Tree};
use crate::bvh::Slot;
use crate::shape::Shape;
use crate::simd::LANES;
use crate::threads::Threads;

/// The outcome of asking about some objects.
#[derive(Clone, Default)]
struct Answers {
    /// How many movers have changed.
    changed: usize,
    /// The ids and shapes that have yet to be set.
    later: Vec<(u32, Shape)>,
}

impl Answers {
    #[inline(always)]
    fn ask_movers<T: Shelved>(
        &mut self,
        rows: &mut [Row<T>],
        now: u32,
        mut shape_of: impl FnMut(u32) -> Option<Shape>,
    ) {
        let mut changed = 0;
        for row in rows {
            if !row.is_gap()
                && let Some(shape) = shape_of(row.id)
            {
                match T::taken(shape) {
                    Ok(shape) => changed += usize::from(row.set(&shape, now)),
                    Err(shape) => self.later.push((row.id, shape)),
                }
            }
        }
        self.changed += changed;
    }
}

/// The new shape of the still object at `slot`, if it has one.
#[inline(always)]
fn ask_still(
    tree: &Tree,
    slot: Slot,
    shape_of: impl FnOnce(u32) -> Option<Shape>,
) -> Option<Shape> {
    shape_of(tree.item(slot)).filter(|shape| !tree.shape(slot).is_identical(shape))
}

impl Scene {
    #[inline]
    pub(super) fn set_all(&mut self, mut shape_of: impl FnMut(u32) -> Option<Shape>) {
        let (mut answers, now) = (Answers::default(), self.clock);
        self.record_the_unrecorded();
        self.progress.is_unrecorded = true;
        for shelf in Shelf::ALL {
            with_rows!(&mut self.movers.rows, shelf, rows => answers.ask_movers(&mut rows.rows, now, &mut shape_of));
        }
        // A leaf is asked about before it is changed, so that the waits for memory overlap.
        let mut moves = [const { (Slot(0), Shape::NONE) }; LANES];
        for node in 0..self.still_tree().map_or(0, Tree::node_count) {
            let (tree, mut len) = (self.still_tree().expect("it has nodes"), 0);
            for slot in (0..tree.objects_in(node as u32)).map(|lane| Slot::new(node as u32, lane)) {
                if let Some(shape) = ask_still(tree, slot, &mut shape_of) {
                    (moves[len], len) = ((slot, shape), len + 1);
                }
            }
            self.move_or_put_off(&moves[..len], &mut answers);
        }
        self.finish_all(answers);
    }

    /// [`set_all`](Self::set_all), with the same result.
    pub(super) fn set_all_shared(
        &mut self,
        shape_of: impl Fn(u32) -> Option<Shape> + Sync,
        threads: Threads,
    ) {
        const NANOSECONDS_AN_OBJECT: usize = 4;
        /// Bounds the memory for the new shapes of still objects.
        const NODES_A_ROUND: usize = 1 << 14;
        let parts = threads.parts(self.len() * NANOSECONDS_AN_OBJECT);
        if parts == 1 {
            return self.set_all(shape_of);
        }
        let (mut answers, now) = (Answers::default(), self.clock);
        self.record_the_unrecorded();
        self.progress.is_unrecorded = true;
        for shelf in Shelf::ALL {
            let mut shares = alloc::vec![Answers::default(); parts];
            with_rows!(&mut self.movers.rows, shelf, rows => {
                let size = rows.rows.len().div_ceil(parts).max(1024);
                threads.each_part(rows.rows.chunks_mut(size).zip(&mut shares), |_, (rows, share)| {
                    share.ask_movers(rows, now, &shape_of)
                });
            });
            for mut share in shares {
                answers.changed += share.changed;
                answers.later.append(&mut share.later);
            }
        }
        let nodes = self.still_tree().map_or(0, Tree::node_count);
        for first in (0..nodes).step_by(NODES_A_ROUND) {
            let (tree, mut shares) =
                (self.still_tree().expect("it has nodes"), alloc::vec![Vec::new(); parts]);
            threads.each_part(&mut shares, |part, share| {
                let nodes = part.of(NODES_A_ROUND.min(nodes - first));
                let slots = tree.slots_in(first + nodes.start..first + nodes.end);
                share.extend(
                    slots.filter_map(|slot| Some((slot, ask_still(tree, slot, &shape_of)?))),
                );
            });
            shares.iter().for_each(|moves| self.move_or_put_off(moves, &mut answers));
        }
        self.finish_all(answers);
    }

    fn move_or_put_off(&mut self, moves: &[(Slot, Shape)], answers: &mut Answers) {
        if moves.is_empty() {
            return;
        }
        let mut moving = self.moving_still();
        for (slot, shape) in moves {
            let tree = &moving.still.tree;
            if tree.aabb(*slot).is_valid() == shape.is_valid() {
                moving.reshape(*slot, shape);
            } else {
                answers.later.push((tree.item(*slot), shape.clone()));
            }
        }
    }

    /// Records the movers that changed, and sets what was put off.
    fn finish_all(&mut self, Answers { changed, later }: Answers) {
        if changed > self.len() / 4 {
            self.changes.record_all();
        } else if changed > 0 {
            for shelf in Shelf::ALL {
                with_rows!(&self.movers.rows, shelf, rows => {
                    let moved = rows.rows.iter().filter(|row| row.moved == self.clock);
                    moved.for_each(|row| self.changes.record(row.id));
                });
            }
        }
        self.movers.is_edited |= changed > 0;
        self.progress.is_unrecorded = false;
        later.iter().for_each(|(id, shape)| _ = self.set(*id, shape, &Properties::new()));
    }
}
