//! The C interface of cullet.
//!
//! `include/cullet.h` is generated from the public items here, so their comments are written for C.
//! `src/preamble.h` holds the rules that all calls share.
//!
//! Every call first turns its pointers into checked values, and only then changes anything.

#![expect(clippy::missing_safety_doc, reason = "the header states one contract for all calls")]

mod status;

mod flags;

mod pointer;

mod handle;

mod field;

mod shapes;

mod output;

mod frustum;

mod store;

mod change;

mod scene;

mod scratch;

mod query;

mod regions;

mod casts;

mod view;

mod visibility;

mod pairs;

pub use {
    casts::*, change::*, field::*, flags::*, frustum::*, output::*, pairs::*, query::*, regions::*,
    scene::*, scratch::*, shapes::*, status::*, store::*, view::*, visibility::*,
};

/// Grows with each release that adds to this header. Nothing is ever changed or taken away.
pub const CULLET_ABI_VERSION: u32 = 2;

/// The library's `CULLET_ABI_VERSION`. It serves any program whose own is no greater.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_abi_version() -> u32 {
    CULLET_ABI_VERSION
}
