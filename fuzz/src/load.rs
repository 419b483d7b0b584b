//! Loads any bytes, as they are and with a right checksum, and uses whatever comes of them.
//!
//! `.ci/fuzz` makes a short run, under caps on memory and time. For a long one:
//!
//! ```text
//! cargo +nightly fuzz run load --sanitizer none fuzz/corpus/load tests/scene/worlds/v1 -- \
//!     -max_total_time=600 -malloc_limit_mb=16 -timeout=5
//! ```

#![no_main]

#[path = "../../tests/scene/worlds/untrusted.rs"]
mod untrusted;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sealed = bytes.to_vec();
    untrusted::reseal(&mut sealed);
    if !untrusted::try_loading(&sealed) {
        assert!(!untrusted::try_loading(bytes), "only a wrong checksum or length differs");
    }
});
