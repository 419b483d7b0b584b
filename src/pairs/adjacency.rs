//! Each object's pairs, so that a mover's can be found without a look at the others.

use bytemuck::{Pod, Zeroable};

use crate::output::{List, Pairs};
use crate::scene::IdMap;

/// Doubly linked lists through a list of pairs. *End* `2 * i + side` is `pairs[i][side]`, and is on
/// the list of that object.
#[derive(Default)]
pub(super) struct Adjacency {
    /// The first end of each object that has a pair.
    heads: IdMap,
    links: List<Link>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Link {
    previous: u32,
    next: u32,
}

const NONE: u32 = u32::MAX;

impl Adjacency {
    /// Links `pairs` afresh. `objects` is about how many ids there are.
    pub fn rebuild(&mut self, pairs: &[[u32; 2]], objects: usize) {
        self.heads.clear();
        self.heads.expect(objects);
        self.links.reset();
        pairs.as_flattened().iter().for_each(|&id| self.link(id));
    }

    /// Makes no room in advance for more than so many pairs.
    pub fn set_ceiling(&mut self, pairs: usize) {
        self.links.set_ceiling(2 * pairs);
    }

    /// Each pair of `id`, as its index and the other object.
    #[inline]
    pub fn pairs_of(&self, id: u32, pairs: &[[u32; 2]]) -> impl Iterator<Item = (usize, u32)> {
        let next = |&end: &u32| Some(self.links[end as usize].next).filter(|&next| next != NONE);
        core::iter::successors(self.heads.get(id), next)
            .map(|end| (end as usize / 2, pairs.as_flattened()[end as usize ^ 1]))
    }

    pub fn add(&mut self, pair: [u32; 2], pairs: &mut Pairs) {
        pairs.push(pair);
        pair.into_iter().for_each(|id| self.link(id));
    }

    /// Removes the pair at `index`. The last one takes its place.
    pub fn remove(&mut self, index: usize, pairs: &mut Pairs) {
        let last = pairs.len() - 1;
        for (side, id) in pairs[index].into_iter().enumerate() {
            let Link { previous, next } = self.links[2 * index + side];
            self.connect(id, previous, next);
        }
        if index != last {
            pairs[index] = pairs[last];
            for (side, id) in pairs[index].into_iter().enumerate() {
                let (end, Link { previous, next }) =
                    ((2 * index + side) as u32, self.links[2 * last + side]);
                self.connect(id, previous, end);
                self.connect(id, end, next);
            }
        }
        pairs.truncate(last);
        self.links.truncate(2 * last);
    }

    /// Puts the next end at the front of the list of `id`.
    #[inline]
    fn link(&mut self, id: u32) {
        let (end, next) = (self.links.len() as u32, self.heads.get(id).unwrap_or(NONE));
        self.links.push(Link { previous: NONE, next });
        self.connect(id, end, next);
        self.heads.set(id, end);
    }

    /// Makes `next` follow `previous` on the list of `id`. Either may be [`NONE`].
    #[inline]
    fn connect(&mut self, id: u32, previous: u32, next: u32) {
        match (previous, next) {
            (NONE, NONE) => _ = self.heads.remove(id),
            (NONE, _) => self.heads.set(id, next),
            _ => self.links[previous as usize].next = next,
        }
        if next != NONE {
            self.links[next as usize].previous = previous;
        }
    }
}
