//! Sixteen small queries at once, level by level.
//!
//! One small query meets a node or two on each level, and spends most of its time waiting: for the
//! node to arrive, and to learn which way to go. Here each level is a list of (node, query), and
//! one loop without branches turns it into the next, so those waits overlap.

use core::ops::ControlFlow;

use super::count_visit;
use crate::bvh::{Bvh, Cargo, LEVELS};
use crate::counts::count;
use crate::kernel::{Blocks, apart};
use crate::shape::Aabb;
use crate::shape::float::{max, min};
use crate::simd::{Ints, LANES, Simd, compress};

/// A list is worked off before the one above it goes on, so this bounds memory and not results.
const LIST: usize = 128;

/// How many leaves ahead their memory is asked for.
const AHEAD: usize = 6;

/// The lists. An entry is a node's number times 16, plus a query's.
pub(crate) struct Frontier([[u32; LIST + LANES]; LEVELS]);

impl Frontier {
    pub const fn new() -> Self {
        Self([[0; LIST + LANES]; LEVELS])
    }

    /// Calls `found` with a query's index, a leaf, and the lanes whose boxes meet that query, until
    /// it breaks. Calls come in the order of the queries, and for each in the order of lanes.
    /// `admits` gives the lanes of a node that a query may enter.
    ///
    /// There are at most 16 queries. An invalid one meets nothing.
    #[inline(always)]
    pub fn probe<S: Simd>(
        &mut self,
        simd: S,
        tree: &Bvh<impl Cargo>,
        queries: &[Aabb],
        admits: impl Fn(usize, u32) -> u32,
        mut found: impl FnMut(usize, u32, u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some((root, top)) = tree.root() else { return ControlFlow::Continue(()) };
        let mut boxes = [Aabb::EMPTY; LANES];
        let mut count = 0;
        for (index, query) in queries.iter().enumerate() {
            // A finite query meets the same objects, and not the empty box of an unused lane.
            let (low, high) =
                (query.min.map(|v| max(v, f32::MIN)), query.max.map(|v| min(v, f32::MAX)));
            boxes[index] = Aabb::new(low, high);
            self.0[top][count] = root * LANES as u32 + index as u32;
            count += usize::from(query.is_valid());
        }
        let mut waiting = [const { 0..0 }; LEVELS];
        waiting[top] = 0..count;
        let mut level = top;
        while level <= top {
            if level == 0 {
                let leaves = &self.0[0][core::mem::take(&mut waiting[0])];
                count!(rounds += !leaves.is_empty(), steps += leaves.len());
                for (index, &entry) in leaves.iter().enumerate() {
                    if let Some(ahead) = leaves.get(index + AHEAD) {
                        tree.prefetch(ahead / LANES as u32);
                    }
                    let (leaf, query) = (entry / LANES as u32, entry as usize % LANES);
                    found(
                        query,
                        leaf,
                        meets(simd, tree, leaf, &boxes[query]) & admits(query, leaf),
                    )?;
                }
            }
            if waiting[level].is_empty() {
                level += 1;
                continue;
            }
            let [below, list] = self.0.get_disjoint_mut([level - 1, level]).expect("two levels");
            let (mut next, end, mut count) =
                (waiting[level].start, waiting[level].end.min(list.len()), 0);
            while next < end && count <= LIST {
                let (node, query) = (list[next] / LANES as u32, list[next] % LANES as u32);
                let lanes =
                    meets(simd, tree, node, &boxes[query as usize]) & admits(query as usize, node);
                let entries = (Ints::load(simd, &tree.node(node).items) << LANES.ilog2()) + query;
                count += compress(
                    simd,
                    entries,
                    lanes,
                    below[count..].first_chunk_mut().expect("room is kept"),
                );
                next += 1;
            }
            count!(rounds += 1, steps += next - waiting[level].start);
            (waiting[level].start, waiting[level - 1]) = (next, 0..count);
            level -= 1;
        }
        ControlFlow::Continue(())
    }
}

#[inline(always)]
fn meets<S: Simd>(simd: S, tree: &Bvh<impl Cargo>, node: u32, query: &Aabb) -> u32 {
    count_visit();
    apart(&tree.node(node).bounds.as_slice().fields(simd, 0), query).bits() ^ 0xffff
}
