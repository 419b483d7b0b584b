//! Bringing each history to the index at which its view now is.

use alloc::vec::Vec;

use super::{Seen, View};

/// Working memory.
#[derive(Default)]
pub(super) struct Places {
    /// The keys of the last call and of this one, each with its index.
    old: Vec<(u64, usize)>,
    new: Vec<(u64, usize)>,
    /// For each old index, the new one.
    goals: Vec<Option<usize>>,
}

impl Places {
    /// Reorders `seen`, which is no shorter than `views`, and forgets the histories that none of
    /// them goes on with.
    pub fn follow_keys(&mut self, seen: &mut [Seen], views: &[View]) {
        let key_at = |index: usize| views.get(index).and_then(|view| view.key);
        if seen.iter().enumerate().all(|(index, seen)| seen.key == key_at(index)) {
            return;
        }
        let Self { old, new, goals } = self;
        sort_keys(seen.iter().map(|seen| seen.key), old);
        sort_keys(views.iter().map(|view| view.key), new);
        goals.clear();
        goals.extend((0..seen.len()).map(|index| {
            Some(index).filter(|_| seen[index].key.is_none() && key_at(index).is_none())
        }));
        // What is left of `new` is the keys without a history.
        let mut before = old.iter().peekable();
        new.retain(|&(key, index)| {
            while before.next_if(|was| was.0 < key).is_some() {}
            before.next_if(|was| was.0 == key).map(|was| goals[was.1] = Some(index)).is_none()
        });
        let vacated = old.iter().map(|was| was.1).filter(|&index| key_at(index).is_none());
        let mut free = new.iter().map(|new| new.1).chain(vacated);
        for (seen, goal) in seen.iter_mut().zip(&mut *goals).filter(|(_, goal)| goal.is_none()) {
            seen.forget_history();
            *goal = free.next();
        }
        for index in 0..seen.len() {
            while let Some(goal) = goals[index].filter(|&goal| goal != index) {
                seen.swap(index, goal);
                goals.swap(index, goal);
            }
            seen[index].key = key_at(index);
        }
    }
}

fn sort_keys(keys: impl Iterator<Item = Option<u64>>, out: &mut Vec<(u64, usize)>) {
    out.clear();
    out.extend(keys.enumerate().filter_map(|(index, key)| Some((key?, index))));
    out.sort_unstable();
}
