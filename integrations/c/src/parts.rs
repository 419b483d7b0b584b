//! A batch of single queries that each give a list, shared among threads.

use bytemuck::Pod;
use cullet::Query;

use crate::output::{Output, Slots};
use crate::query::Search;
use crate::scratch::Batch;
use crate::status::Result;

/// Lists of `T`, in runs. Each run has working memory `W` of its own.
pub(crate) struct Parts<T, W>(Vec<Part<T, W>>);

struct Part<T, W> {
    items: Batch<T>,
    lengths: Batch<usize>,
    work: W,
}

impl<T, W> Default for Parts<T, W> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Pod + Send, W: Default + Send> Parts<T, W> {
    /// Replaces the lists with what `append` adds for each index below `count`.
    pub(crate) fn find(
        &mut self,
        search: &Search,
        count: usize,
        append: impl Fn(Query, usize, &mut W, &mut Vec<T>) + Sync,
    ) {
        // A run is long enough to be worth a thread, and there are at most 64.
        let size = if search.is_shared() { count.div_ceil(64).max(128) } else { count.max(1) };
        let (runs, new) = (count.div_ceil(size), || Part {
            items: Batch::default(),
            lengths: Batch::default(),
            work: W::default(),
        });
        self.0.resize_with(runs.max(self.0.len()), new);
        let (used, spare) = self.0.split_at_mut(runs);
        for part in spare {
            part.items.refill(|_| ());
            part.lengths.refill(|_| ());
        }
        search.query.share(used.iter_mut().enumerate(), |query, (run, part)| {
            let Part { items, lengths, work } = part;
            items.refill(|items| {
                lengths.gather((run * size..count).take(size).map(|index| {
                    let start = items.len();
                    append(query, index, work, items);
                    items.len() - start
                }));
            });
        });
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = T> {
        self.0.iter().flat_map(|part| part.items.values()).copied()
    }

    /// Writes the lists end to end, and where each one ends.
    pub(crate) fn write(&self, out: Output<T>, ends: Option<Slots<usize>>) -> Result {
        out.write_each(self.0.iter().map(|part| part.items.values().len()).sum(), self.items())?;
        if let Some(ends) = ends {
            ends.fill_ends(self.0.iter().flat_map(|part| part.lengths.values()).copied());
        }
        Ok(())
    }
}
