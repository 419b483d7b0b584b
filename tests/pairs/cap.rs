//! An allocator that refuses a thread more than its share.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use crate::common::CountingAllocator;

pub struct CappingAllocator;

thread_local! {
    /// The bytes that this thread may still take, if it is capped.
    static ROOM: Cell<Option<usize>> = const { Cell::new(None) };
}

// SAFETY: a call either fails with null or goes unchanged to `CountingAllocator`.
unsafe impl GlobalAlloc for CappingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(room) = ROOM.get() {
            let Some(rest) = room.checked_sub(layout.size()) else { return std::ptr::null_mut() };
            ROOM.set(Some(rest));
        }
        // SAFETY: the caller guarantees a layout that is not empty.
        unsafe { CountingAllocator.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        ROOM.set(ROOM.get().map(|room| room + layout.size()));
        // SAFETY: the caller guarantees that `alloc` gave `block` for `layout`.
        unsafe { CountingAllocator.dealloc(block, layout) }
    }
}

/// Runs `work`, and aborts the process if it holds over `bytes` more at once on this thread.
pub fn capped<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    ROOM.set(Some(bytes));
    let result = work();
    ROOM.set(None);
    result
}

#[test]
fn the_cap_refuses_what_passes_it() {
    let reserve = |bytes| std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(bytes).is_ok();
    assert_eq!(capped(1000, || [reserve(900), reserve(900), reserve(1001)]), [true, true, false]);
}
