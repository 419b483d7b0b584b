//! A seeded run through the whole library, and the hash of its results.
//!
//! `.ci/bare` builds this for WebAssembly and for a machine with no operating system, so it may
//! use only `core`, `alloc`, `bytemuck`, `glam` and the library. Its input must have the same bits
//! everywhere: draw it from [`World`], and keep to `+`, `-`, `*` and `/` on numbers that are not
//! NaN.

mod digest;
mod frames;
mod probes;
mod sections;
mod world;

use core::fmt;

use cullet::{Edit, Queries, Query, Scene, SimdLevel};

use digest::Digest;
use world::World;

/// It changes with the run, and with the shape of a scene's tree, which sets the order of results.
const PINNED: u64 = 0xbd63617c1e816b25;

/// Each starts from the same seed, so a change to one leaves the hashes of the others alone.
const SECTIONS: &[(&str, Section)] = &[
    ("spheres", sections::small_store::<cullet::Sphere>),
    ("boxes", sections::small_store::<cullet::Aabb>),
    ("oriented boxes", sections::small_store::<cullet::Obb>),
    ("many spheres", sections::large_store::<cullet::Sphere>),
    ("many boxes", sections::large_store::<cullet::Aabb>),
    ("many oriented boxes", sections::large_store::<cullet::Obb>),
    ("world bounds", sections::world_bounds),
    ("edited scene", sections::edited_scene),
    ("large scene", sections::large_scene),
    ("pairs", frames::pairs),
    ("views", frames::views),
];

type Section = fn(Setup, &mut World, &mut Digest);

/// The choices that must not change a result.
#[derive(Clone, Copy)]
pub struct Setup {
    pub level: SimdLevel,
    #[cfg_attr(not(feature = "parallel"), expect(dead_code))]
    pub parallel: bool,
}

impl Setup {
    fn query(self, container: &impl Queries) -> Query<'_> {
        let query = container.query().simd(self.level);
        #[cfg(feature = "parallel")]
        if self.parallel {
            return query.parallel();
        }
        query
    }

    fn edit(self, scene: &mut Scene) -> Edit<'_> {
        #[cfg(feature = "parallel")]
        if self.parallel {
            return scene.edit().parallel();
        }
        scene.edit()
    }
}

/// Does the run, and logs each section's hash, to compare between machines, and then the whole one
/// after `label`.
///
/// # Panics
///
/// If that is not the pinned one.
pub fn check(label: &str, setup: Setup, log: fn(fmt::Arguments)) {
    let mut whole = Digest::new();
    for (name, section) in SECTIONS {
        let mut digest = Digest::new();
        section(setup, &mut World::new(), &mut digest);
        log(format_args!("  {:016x} {name}", digest.finish()));
        whole.word(digest.finish());
    }
    let (level, hash) = (setup.level, whole.finish());
    assert!(
        hash == PINNED,
        "{level}, {label} gives {hash:#018x}, but PINNED in tests/determinism/mod.rs is {PINNED:#018x}"
    );
    log(format_args!("{level}, {label}: {hash:#018x}"));
}
