//! Counting one thread's allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The system's allocator, with counts. A binary that calls [`usage`] makes it the global one.
pub struct CountingAllocator;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// Allocations and reallocations.
    pub calls: usize,
    /// Bytes allocated, less bytes freed.
    pub bytes: isize,
    /// The most that `bytes` has been.
    pub peak: isize,
}

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(Usage { calls: 0, bytes: 0, peak: 0 }) };
}

fn record(calls: usize, bytes: isize) {
    let before = USAGE.get();
    let bytes = before.bytes + bytes;
    USAGE.set(Usage { calls: before.calls + calls, bytes, peak: before.peak.max(bytes) });
}

// SAFETY: every call goes unchanged to `System`, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(1, layout.size() as isize);
        // SAFETY: the caller guarantees a layout that is not empty.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(0, -(layout.size() as isize));
        // SAFETY: the caller guarantees that `alloc`, and so `System`, gave `block` for `layout`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// What `work` allocates on this thread.
pub fn usage(work: impl FnOnce()) -> Usage {
    USAGE.take();
    drop(std::hint::black_box(Box::new(0u8)));
    assert_eq!(USAGE.take().calls, 1, "`CountingAllocator` is not the global allocator");
    work();
    USAGE.get()
}

/// The bytes that dropping `value` frees.
pub fn held_bytes<T>(value: T) -> usize {
    usage(|| drop(value)).bytes.unsigned_abs()
}
