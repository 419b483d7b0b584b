//! Counts heap bytes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

thread_local! {
    /// Bytes allocated less bytes freed. One count for each thread keeps the pools from contending.
    static BALANCE: Cell<usize> = const { Cell::new(0) };
}

/// The heap bytes held by the value that `build` makes on this thread.
pub fn held_by<T>(build: impl FnOnce() -> T) -> usize {
    let before = BALANCE.get();
    let _value = black_box(build());
    BALANCE.get().wrapping_sub(before)
}

fn record(allocated: usize, freed: usize) {
    BALANCE.set(BALANCE.get().wrapping_add(allocated).wrapping_sub(freed));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged, and `record` neither allocates nor panics, since
// its thread local is constant-initialised and has no destructor.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size(), 0);
        // SAFETY: the caller upholds the same contract for this method.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        record(0, layout.size());
        // SAFETY: the caller got `pointer` from this allocator, and so from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(size, layout.size());
        // SAFETY: as for `dealloc`, and the caller vouches for `size`.
        unsafe { System.realloc(pointer, layout, size) }
    }
}
