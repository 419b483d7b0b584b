//! Holding a broadphase's events to its pairs.

use std::collections::BTreeSet;

use cullet::{Broadphase, PairOptions, Scene};

pub type Pair = [u32; 2];

pub fn sorted(pairs: &[Pair]) -> Vec<Pair> {
    let mut pairs = pairs.to_vec();
    pairs.sort_unstable();
    pairs
}

/// Panics unless `found` is `expected`, which is sorted, in some order.
#[track_caller]
pub fn assert_pairs(found: &[Pair], expected: &[Pair], context: &str) {
    let found = sorted(found);
    if found != expected {
        let lacks = |a: &[Pair], b: &[Pair]| -> Vec<Pair> {
            b.iter().copied().filter(|pair| a.binary_search(pair).is_err()).take(8).collect()
        };
        let (missing, extra) = (lacks(&found, expected), lacks(expected, &found));
        let counts = (found.len(), expected.len());
        panic!("{context}: {counts:?} found and expected, missing {missing:?}, extra {extra:?}");
    }
}

/// A broadphase, and the pairs that its events alone lead to.
#[derive(Clone, Default)]
pub struct Replay {
    pub broadphase: Broadphase,
    known: BTreeSet<Pair>,
}

impl Replay {
    /// Updates, and returns the pairs that began and ended, sorted.
    #[track_caller]
    pub fn update(&mut self, scene: &Scene, options: &PairOptions) -> [Vec<Pair>; 2] {
        self.broadphase.update(scene, options).unwrap();
        let events = self.broadphase.events();
        for &pair in events.began {
            assert!(self.known.insert(pair), "{pair:?} began again");
        }
        let (began, ended) = (sorted(events.began), sorted(events.ended));
        for pair in &ended {
            assert!(began.binary_search(pair).is_err(), "{pair:?} both began and ended");
            assert!(self.known.remove(pair), "{pair:?} ended without having begun");
        }
        assert_pairs(events.pairs, &Vec::from_iter(self.known.iter().copied()), "the replay");
        [began, ended]
    }

    /// Updates without a look at the events.
    pub fn update_blindly(&mut self, scene: &Scene, options: &PairOptions) {
        self.broadphase.update(scene, options).unwrap();
        self.known = self.broadphase.pairs().iter().copied().collect();
    }
}
