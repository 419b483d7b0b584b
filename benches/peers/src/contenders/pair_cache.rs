//! Persistent pairs, for trees that report only the pairs of leaves that have changed.
//!
//! This stands in for the hash maps that Rapier and Avian keep their pairs in.

use crate::bench::Pair;
use crate::workloads::Aabb;

/// The pairs whose fattened boxes overlap.
pub struct PairCache {
    candidates: Vec<Pair>,
    changed: Vec<bool>,
    exact: Vec<Pair>,
}

impl PairCache {
    pub fn new(objects: usize, candidates: Vec<Pair>) -> Self {
        Self { candidates, changed: vec![false; objects], exact: Vec::new() }
    }

    /// Marks exactly `objects` as changed, and forgets their pairs.
    pub fn invalidate(&mut self, objects: &[u32]) {
        let changed = &mut self.changed;
        changed.fill(false);
        for &object in objects {
            changed[object as usize] = true;
        }
        self.candidates.retain(|&[a, b]| !(changed[a as usize] | changed[b as usize]));
    }

    pub fn has_changed(&self, object: u32) -> bool {
        self.changed[object as usize]
    }

    pub fn insert(&mut self, pair: Pair) {
        self.candidates.push(pair);
    }

    /// The cached pairs whose `boxes` really overlap, filtered without a branch.
    pub fn exact_pairs(&mut self, boxes: &[Aabb]) -> &[Pair] {
        self.exact.resize(self.candidates.len(), [0; 2]);
        let mut len = 0;
        for &[a, b] in &self.candidates {
            self.exact[len] = [a, b];
            len += usize::from(boxes[a as usize].overlaps(&boxes[b as usize]));
        }
        &self.exact[..len]
    }
}
