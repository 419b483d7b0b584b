//! Building and refitting trees.

use std::hint::black_box;

use super::{Bench, Check, Group, Row, Samples, timed};
use crate::workloads::Kind;

impl Bench<'_> {
    /// Times `build` and then `search`, which makes one query, and returns the last result. The
    /// count is the heap bytes kept per object.
    ///
    /// Several groups have builds, so the caller checks [`Self::wants`].
    pub fn build<T, R>(
        &self,
        kind: Kind,
        contender: &str,
        build: impl FnMut() -> T,
        search: impl Fn(&T) -> R,
    ) -> T {
        self.build_metered(kind, contender, heap_bytes, build, search)
    }

    /// [`Self::build`] for a contender with its own allocator, which `bytes_in_use` reads.
    pub fn build_metered<T, R>(
        &self,
        kind: Kind,
        contender: &str,
        bytes_in_use: fn() -> f64,
        mut build: impl FnMut() -> T,
        search: impl Fn(&T) -> R,
    ) -> T {
        let mut samples = Samples::default();
        loop {
            let bytes_before = bytes_in_use();
            let (seconds, built) = timed(|| {
                let built = build();
                black_box(search(&built));
                built
            });
            if !self.scene.has(kind) {
                return built;
            }
            let bytes_per_object = (bytes_in_use() - bytes_before) / self.scene.len() as f64;
            samples.push(seconds);
            if samples.are_enough() {
                self.report(Row {
                    workload: &format!("build-{kind}"),
                    contender,
                    calls: 1,
                    items: self.scene.len(),
                    samples,
                    check: Check { count: bytes_per_object.round() as u64, sum: 0.0 },
                });
                return built;
            }
        }
    }

    /// Times `refit`, which sets every object's bounds, brings the tree up to date and casts one ray.
    pub fn refit<R>(&self, kind: Kind, contender: &str, mut refit: impl FnMut() -> R) {
        if self.wants(Group::Rays) && self.scene.has(kind) {
            // A large scene gets only three samples, which would all be of the first frames.
            (0..4).for_each(|_| _ = black_box(refit()));
            let workload = format!("refit-{kind}");
            self.measure(&workload, contender, 1, self.scene.len(), || {
                black_box(refit());
                Check::default()
            });
        }
    }
}

/// The bytes that glibc's `malloc` has handed out.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn heap_bytes() -> f64 {
    /// `struct mallinfo2`.
    #[repr(C)]
    struct MallocInfo([usize; 10]);
    const HBLKHD: usize = 4;
    const UORDBLKS: usize = 7;

    // SAFETY: glibc's `mallinfo2` has no preconditions and returns ten `size_t` fields.
    unsafe extern "C" {
        safe fn mallinfo2() -> MallocInfo;
    }

    let MallocInfo(fields) = mallinfo2();
    (fields[HBLKHD] + fields[UORDBLKS]) as f64
}

/// Other allocators are not metered.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn heap_bytes() -> f64 {
    0.0
}
