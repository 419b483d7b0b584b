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

mod threads;

mod shapes;

mod record;

mod output;

mod geometry;

mod building;

mod frustum;

mod picking;

mod store;

mod properties;

mod change;

mod scene;

mod chunks;

mod scratch;

mod query;

mod parts;

mod objects;

mod regions;

mod casts;

mod surfaces;

mod contacts;

mod impacts;

mod controller;

mod character;

mod steps;

mod sun;

mod view;

mod visibility;

mod draws;

mod explain;

mod pair_options;

mod pairs;

mod finder;

mod copies;

mod saving;

pub use {
    building::*, casts::*, change::*, character::*, chunks::*, contacts::*, controller::*,
    copies::*, draws::*, explain::*, field::*, finder::*, flags::*, frustum::*, geometry::*,
    impacts::*, objects::*, output::*, pair_options::*, pairs::*, picking::*, properties::*,
    query::*, record::*, regions::*, saving::*, scene::*, scratch::*, shapes::*, status::*,
    steps::*, store::*, sun::*, surfaces::*, threads::*, view::*, visibility::*,
};

/// Grows with each release that adds to this header. Nothing is ever changed or taken away.
pub const CULLET_ABI_VERSION: u32 = 3;

/// The library's `CULLET_ABI_VERSION`. It serves any program whose own is no greater.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_abi_version() -> u32 {
    CULLET_ABI_VERSION
}
