//! A seeded run through the whole library, and the hashes of its results.
//!
//! `.ci/bare` builds this for WebAssembly and for a machine with no operating system, so it may
//! use only `core`, `alloc`, `bytemuck`, `glam` and the library. Its input must have the same bits
//! everywhere: draw it from [`World`], and keep to `+`, `-`, `*` and `/` on numbers that are not
//! NaN. Nor may it depend on a tree: sort what a scene lists before using it, and draw no numbers
//! in a callback.

mod characters;
mod digest;
mod frames;
mod meshes;
mod movers;
mod narrow;
mod occlusion;
mod probes;
mod sections;
mod world;
mod worlds;

use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use cullet::{Edit, Queries, Query, Scene, SimdLevel};

use digest::Digest;
use world::World;

/// It changes with the run and with the scalar tests, and never with a tree or a kernel.
const ANSWERS: u64 = 0x378cfeda7d227986;

/// It also changes with the shape of a tree, which sets the order of unsorted results.
const ORDER: u64 = 0xd02c012b24132422;

/// It changes with the rules by which things are hidden and levels are chosen, and never with a
/// tree.
const OCCLUSION: u64 = 0xc73023e143dc1b0a;

/// It changes with the convex core, manifolds and impacts, and never with a tree or a level.
const NARROW: u64 = 0x255936d29828d3b5;

/// It changes with the tests of a mesh's triangles, and with a mesh's tree, which orders its
/// contacts.
const MESHES: u64 = 0xa0d39cda13641f9a;

/// It changes with the rules by which characters move, and with the contacts and sweeps that they
/// rest on.
const CHARACTERS: u64 = 0x7bb897662b371f0e;

/// It changes with all that is saved, and so with the shapes of trees too.
const BYTES: u64 = 0x5a3d1f597590bf6b;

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

/// Does the run, and logs each section's two hashes, to compare between machines. If the whole
/// run's are the pinned ones, it then logs that of the answers after `label`.
///
/// # Panics
///
/// If they are not.
pub fn check(label: &str, setup: Setup, log: fn(fmt::Arguments)) {
    let mut whole = Digest::default();
    log(format_args!("  {:16} {:16} section", "answers", "order"));
    for (name, section) in SECTIONS {
        let mut digest = Digest::default();
        section(setup, &mut World::new(), &mut digest);
        log(format_args!("  {:016x} {:016x} {name}", digest.answers.0, digest.order.0));
        whole.answers.add(digest.answers.0);
        whole.order.add(digest.order.0);
    }
    let movers = movers::order(setup, &mut World::new());
    log(format_args!("  {:16} {:016x} movers", "", movers.0));
    whole.order.add(movers.0);
    let (level, answers, order) = (setup.level, whole.answers.0, whole.order.0);
    assert!(
        answers == ANSWERS,
        "an answer has changed: {level}, {label} gives ANSWERS = {answers:#018x} and \
         ORDER = {order:#018x}, unlike tests/determinism/mod.rs"
    );
    let mut changed = Vec::from_iter((order != ORDER).then(|| format!("ORDER = {order:#018x}")));
    let pinned: [(&str, Section, u64); 5] = [
        ("OCCLUSION", occlusion::views, OCCLUSION),
        ("NARROW", narrow::verbs, NARROW),
        ("MESHES", meshes::verbs, MESHES),
        ("CHARACTERS", characters::steps, CHARACTERS),
        ("BYTES", worlds::bytes, BYTES),
    ];
    for (name, section, pin) in pinned {
        let mut digest = Digest::default();
        section(setup, &mut World::new(), &mut digest);
        let hash = digest.answers.0;
        changed.extend((hash != pin).then(|| format!("{name} = {hash:#018x}")));
    }
    assert!(
        changed.is_empty(),
        "{level}, {label} gives {changed:?}, unlike tests/determinism/mod.rs"
    );
    log(format_args!("{level}, {label}: {answers:#018x}"));
}
