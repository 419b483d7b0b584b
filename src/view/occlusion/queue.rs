//! Things that wait for their shell.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

/// How many shells have a list of their own at one time.
const WINDOW: usize = 1024;

const NONE: u32 = u32::MAX;

/// Shells are taken in ascending order, and nothing is put in one that has been passed. Within a
/// shell the last in is the first out.
pub(super) struct Queue<T> {
    /// Each with the one before it in its shell.
    items: Vec<(T, u32)>,
    /// The first shell of the window, and the last item in each.
    base: u32,
    heads: [u32; WINDOW],
    /// The heads that are in use, as bits.
    used: [u64; WINDOW / 64],
    /// Likewise, the words of those that are not zero.
    words: u32,
    /// The shells and the items beyond the window.
    later: BinaryHeap<Reverse<(u32, u32)>>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        let later = BinaryHeap::new();
        Self { items: Vec::new(), base: 0, heads: [NONE; WINDOW], used: [0; _], words: 0, later }
    }
}

impl<T: Copy> Queue<T> {
    pub fn clear(&mut self) {
        self.items.clear();
        self.later.clear();
        (self.base, self.heads, self.used, self.words) = (0, [NONE; WINDOW], [0; _], 0);
    }

    /// How much memory it has used since it was cleared.
    pub fn bytes_used(&self) -> usize {
        size_of_val(&*self.items)
    }

    #[inline(always)]
    pub fn push(&mut self, shell: u32, item: T) {
        let index = self.items.len() as u32;
        let before = match shell.saturating_sub(self.base) as usize {
            place @ ..WINDOW => self.link(place, index),
            WINDOW.. => self.put_off(shell, index),
        };
        self.items.push((item, before));
    }

    #[inline(always)]
    fn link(&mut self, place: usize, index: u32) -> u32 {
        self.used[place / 64] |= 1 << (place % 64);
        self.words |= 1 << (place / 64);
        core::mem::replace(&mut self.heads[place], index)
    }

    #[cold]
    fn put_off(&mut self, shell: u32, index: u32) -> u32 {
        self.later.push(Reverse((shell, index)));
        NONE
    }

    /// The first shell that has something. Nothing may then be put before it.
    #[inline]
    pub fn first(&mut self) -> Option<u32> {
        Some(self.first_place(u32::MAX)? as u32 + self.base)
    }

    #[inline(always)]
    fn first_place(&mut self, last: u32) -> Option<usize> {
        if self.words == 0 {
            self.move_window(last);
        }
        let word = self.words.trailing_zeros() as usize;
        Some(word * 64 + self.used.get(word)?.trailing_zeros() as usize)
    }

    /// Empties the first shell that has something, if that is no later than `last`.
    #[inline(always)]
    pub fn take(&mut self, last: u32) -> Option<impl Iterator<Item = T>> {
        let place =
            self.first_place(last).filter(|&place| self.base + place as u32 <= last)? % WINDOW;
        self.used[place / 64] ^= 1 << (place % 64);
        self.words ^= u32::from(self.used[place / 64] == 0) << (place / 64);
        let (mut next, items) = (core::mem::replace(&mut self.heads[place], NONE), &self.items);
        Some(core::iter::from_fn(move || {
            let &(item, before) = items.get(next as usize)?;
            next = before;
            Some(item)
        }))
    }

    fn move_window(&mut self, last: u32) {
        let Some(&Reverse((first, _))) = self.later.peek().filter(|next| next.0.0 <= last) else {
            return;
        };
        self.base = first;
        while let Some(&Reverse((shell, index))) = self.later.peek()
            && let place @ ..WINDOW = (shell - first) as usize
        {
            self.items[index as usize].1 = self.link(place, index);
            self.later.pop();
        }
    }
}
