//! Hashing results bit for bit, with what a tree decides kept apart from the answers.

use bytemuck::Pod;
use cullet::{Bits, Hit, Lists};

/// What sets the order of a list.
#[derive(Clone, Copy)]
pub enum Order {
    /// The contract does, so the order is part of the answer.
    Promised,
    /// The shape of a tree does.
    OfTree,
}

/// Unlike `core::hash`, it does not depend on the width of `usize`.
#[derive(Default)]
pub struct Digest {
    /// Everything that the contract fixes.
    pub answers: Hash,
    /// The lists that a tree orders, as they came.
    pub order: Hash,
}

impl Digest {
    pub fn word(&mut self, word: u64) {
        self.answers.add(word);
    }

    /// Ids, pairs, hits or shapes.
    pub fn list<T: Pod>(&mut self, items: &[T], order: Order) {
        self.word(items.len() as u64);
        let hashes = items.iter().map(Hash::of);
        match order {
            Order::Promised => hashes.for_each(|hash| self.word(hash)),
            // A sum forgets the order as sorting would, and needs no copy: the bare machine's
            // allocator never frees.
            Order::OfTree => {
                let sum = hashes.inspect(|&hash| self.order.add(hash)).fold(0, u64::wrapping_add);
                self.word(sum);
            }
        }
    }

    pub fn lists<T: Pod>(&mut self, lists: &Lists<T>, order: Order) {
        self.word(lists.len() as u64);
        lists.iter().for_each(|list| self.list(list, order));
    }

    /// How many empty words follow the last id is no part of the answer.
    pub fn bits(&mut self, bits: &Bits) {
        self.word(bits.count() as u64);
        bits.iter().for_each(|id| self.word(id.into()));
    }

    pub fn hit(&mut self, hit: Option<Hit>) {
        self.list(hit.as_slice(), Order::Promised);
    }
}

/// The hash of a sequence of words.
#[derive(Clone, Copy, Default)]
pub struct Hash(pub u64);

impl Hash {
    pub fn add(&mut self, word: u64) {
        self.0 = mix(self.0.wrapping_add(GOLDEN) ^ word);
    }

    fn of<T: Pod>(item: &T) -> u64 {
        let mut hash = Self::default();
        let words: &[u32] = bytemuck::cast_slice(core::slice::from_ref(item));
        words.iter().for_each(|&word| hash.add(word.into()));
        hash.0
    }
}

/// SplitMix64's step.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser. It is a bijection, so one changed word always changes the hash.
pub fn mix(z: u64) -> u64 {
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}
