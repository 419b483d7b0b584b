//! The seeded run, for WebAssembly (`host.mjs`) and for a bare x86-64 machine (`boot.s`).
//!
//! Either host provides the functions in [`host`], calls [`run`] once, and has one thread.

#![no_std]

extern crate alloc;

#[path = "../../../tests/determinism/mod.rs"]
mod seeded;

use core::alloc::{GlobalAlloc, Layout};
use core::fmt::{self, Write};
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cullet::SimdLevel;

mod host {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Prints one byte.
        pub safe fn put(byte: u8);
        /// Stops the machine.
        pub safe fn halt() -> !;
    }
}

/// Prints the level and the hash, or panics if that is not the pinned one.
///
/// # Safety
///
/// The addresses from `heap` up to `heap_end` must be memory that nothing else uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn run(heap: usize, heap_end: usize) {
    HEAP.next.store(heap, Relaxed);
    HEAP.end.store(heap_end, Relaxed);
    let setup = seeded::Setup { level: SimdLevel::best(), parallel: false };
    seeded::check("serial", setup, |line| _ = writeln!(Console, "{line}"));
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    _ = writeln!(Console, "{info}");
    host::halt()
}

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| host::put(byte));
        Ok(())
    }
}

/// An allocator that never frees.
struct Bump {
    next: AtomicUsize,
    end: AtomicUsize,
}

#[global_allocator]
static HEAP: Bump = Bump { next: AtomicUsize::new(0), end: AtomicUsize::new(0) };

// SAFETY: Each block is aligned, and lies within the memory that the caller of `run` vouched for.
// Blocks are disjoint, because `next` only grows and there is one thread.
unsafe impl GlobalAlloc for Bump {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = self.next.load(Relaxed).next_multiple_of(layout.align());
        if layout.size() > self.end.load(Relaxed).saturating_sub(start) {
            return core::ptr::null_mut();
        }
        self.next.store(start + layout.size(), Relaxed);
        core::ptr::with_exposed_provenance_mut(start)
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}
