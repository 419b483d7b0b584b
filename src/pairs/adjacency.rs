//! Each object's pairs, so that a mover's can be found without a look at the others.

use bytemuck::{Pod, Zeroable};

use super::changed::Changed;
use crate::output::{Ids, List, Pairs};
use crate::scene::IdMap;

/// Doubly linked lists through a list of pairs. *End* `2 * i + side` is `pairs[i][side]`, and is on
/// the list of that object.
///
/// Only the first pairs may be linked, and the rest are searched. Linking millions takes many times
/// as long as a search, so it is spread over several updates. How far it has come shows in no
/// result.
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
    /// Leaves every pair unlinked.
    pub fn forget(&mut self) {
        self.links.reset();
    }

    fn linked(&self) -> usize {
        self.links.len() / 2
    }

    /// Links up to `count` more of `pairs`. `objects` is about how many ids there are.
    pub fn link_more(&mut self, count: usize, pairs: &[[u32; 2]], objects: usize) {
        if self.links.is_empty() {
            if self.heads.len() > 0 {
                self.heads.clear();
            }
            self.heads.expect(objects.min(4 * pairs.len()));
        }
        for (index, &pair) in pairs.iter().enumerate().skip(self.linked()).take(count) {
            crate::counts::count!(linked += 1);
            self.links.extend(&[Link::zeroed(); 2]);
            self.link(index, pair);
        }
    }

    /// Makes no room in advance for more than so many pairs.
    pub fn set_ceiling(&mut self, pairs: usize) {
        self.links.set_ceiling(2 * pairs);
    }

    /// Appends the index of each of `pairs` that has a `changed` object.
    pub fn list(&self, changed: &Changed, pairs: &[[u32; 2]], out: &mut Ids) {
        for &id in changed.ids.iter().filter(|_| !self.links.is_empty()) {
            let next =
                |&end: &u32| Some(self.links[end as usize].next).filter(|&next| next != NONE);
            for end in core::iter::successors(self.heads.get(id), next) {
                if changed.speaks_for(id, pairs.as_flattened()[end as usize ^ 1]) {
                    out.push(end / 2);
                }
            }
        }
        changed.scan(pairs, self.linked(), out);
    }

    pub fn add(&mut self, pair: [u32; 2], pairs: &mut Pairs) {
        if self.linked() == pairs.len() && !pairs.is_empty() {
            self.links.extend(&[Link::zeroed(); 2]);
            self.link(pairs.len(), pair);
        }
        pairs.push(pair);
    }

    /// Removes the pair at `index`. The last one takes its place.
    pub fn remove(&mut self, index: usize, pairs: &mut Pairs) {
        let last = pairs.len() - 1;
        self.unlink(index, pairs[index]);
        if index != last {
            self.unlink(last, pairs[last]);
            pairs[index] = pairs[last];
            if index < self.linked() {
                self.link(index, pairs[index]);
            }
        }
        pairs.truncate(last);
        self.links.truncate(2 * last);
    }

    /// Puts both ends of the pair at `index` at the front of their lists.
    #[inline]
    fn link(&mut self, index: usize, pair: [u32; 2]) {
        for (id, end) in pair.into_iter().zip(2 * index as u32..) {
            let next = self.heads.get(id).unwrap_or(NONE);
            self.links[end as usize].previous = NONE;
            self.connect(id, end, next);
            self.heads.set(id, end);
        }
    }

    fn unlink(&mut self, index: usize, pair: [u32; 2]) {
        for (id, end) in pair.into_iter().zip(2 * index..self.links.len()) {
            let Link { previous, next } = self.links[end];
            self.connect(id, previous, next);
        }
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
