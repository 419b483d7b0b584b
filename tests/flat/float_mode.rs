//! Flush-to-zero on the calling thread, as engines and audio libraries set it.

use std::arch::asm;
use std::hint::black_box;

/// Runs `work` with subnormal results and operands counting as zero.
pub fn flushing<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(Control);
    impl Drop for Restore {
        fn drop(&mut self) {
            write(self.0);
        }
    }
    #[inline(never)]
    fn apart<R>(work: impl FnOnce() -> R) -> R {
        black_box(black_box(work)())
    }
    let before = Restore(read());
    write(before.0 | FLUSH);
    apart(work)
}

#[cfg(target_arch = "x86_64")]
type Control = u32;
#[cfg(target_arch = "aarch64")]
type Control = u64;

/// MXCSR's FTZ and DAZ, or FPCR's FZ, which does the work of both.
const FLUSH: Control = if cfg!(target_arch = "x86_64") { 1 << 15 | 1 << 6 } else { 1 << 24 };

fn read() -> Control {
    let mut control: Control = 0;
    // SAFETY: Every processor of the architecture has this register, and the instruction only
    // copies it to `control`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("stmxcsr [{}]", in(reg) &raw mut control, options(nostack));
        #[cfg(target_arch = "aarch64")]
        asm!("mrs {}, fpcr", inout(reg) control, options(nostack));
    }
    control
}

fn write(control: Control) {
    // SAFETY: `flushing` passes what it read, with at most the bits of `FLUSH` added, so no
    // reserved bit is set and no exception unmasked. Rust formally requires the default mode, and
    // leaving it is what is under test: the compiler may fold constants as if it still held.
    // `apart` keeps it from moving the work to the wrong side of this instruction.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("ldmxcsr [{}]", in(reg) &raw const control, options(nostack));
        #[cfg(target_arch = "aarch64")]
        asm!("msr fpcr, {}", in(reg) control, options(nostack));
    }
}
