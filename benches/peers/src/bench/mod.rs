//! The drivers, which decide what each timing includes.
//!
//! A contender is a closure handed to a method of [`Bench`]. Most drivers come in two forms. The
//! general one lets the contender own its output or answer a whole batch. The other wraps it, for
//! contenders that fill a buffer or answer one query at a time.

mod build;
mod character;
mod check;
mod contacts;
mod lists;
mod meshes;
mod occlusion;
mod pairs;
mod proximity;
mod rays;
mod report;
mod timing;
mod views;
mod worlds;

pub use check::Check;
pub use contacts::Solid;
pub use lists::SPARE_SLOTS;
pub use pairs::Pair;
pub use rays::{RayBatch, RayQuery};
pub use report::print_header;
pub use views::Frame;
pub use worlds::{Rollback, TICKS};

use crate::workloads::Scene;
use report::Row;
use timing::{Samples, timed};

/// A family of workloads that the command line can select.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Cull,
    Flat,
    Rays,
    Pairs,
    Frames,
    Overlap,
    Knn,
    Views,
    Occlusion,
    Contacts,
    Meshes,
    Character,
    Worlds,
}

impl Group {
    pub const NAMED: &[(&str, Self)] = &[
        ("cull", Self::Cull),
        ("flat", Self::Flat),
        ("rays", Self::Rays),
        ("pairs", Self::Pairs),
        ("frames", Self::Frames),
        ("overlap", Self::Overlap),
        ("knn", Self::Knn),
        ("views", Self::Views),
        ("occlusion", Self::Occlusion),
        ("contacts", Self::Contacts),
        ("meshes", Self::Meshes),
        ("character", Self::Character),
        ("worlds", Self::Worlds),
    ];
}

/// One scene, and the groups to measure on it.
pub struct Bench<'a> {
    pub scene: &'a Scene,
    groups: &'a [Group],
}

impl<'a> Bench<'a> {
    pub fn new(scene: &'a Scene, groups: &'a [Group]) -> Self {
        Self { scene, groups }
    }

    /// Whether `group` was asked for and suits the scene.
    ///
    /// The query drivers check this themselves. Contenders ask in order to skip their set-up.
    pub fn wants(&self, group: Group) -> bool {
        let suits_scene = match group {
            _ if self.scene.surface.is_some() => matches!(group, Group::Meshes | Group::Character),
            Group::Meshes | Group::Character => false,
            Group::Flat | Group::Contacts => self.scene.len() <= 10_000,
            _ => self.scene.len() > 1_000,
        };
        suits_scene && self.groups.contains(&group)
    }

    /// Prints a row for `run`, which makes `calls` calls that each cover `items` items.
    ///
    /// An untimed first run warms the caches and supplies the row's check.
    #[inline(never)]
    pub fn measure(
        &self,
        workload: &str,
        contender: &str,
        calls: usize,
        items: usize,
        mut run: impl FnMut() -> Check,
    ) {
        let check = run();
        let mut samples = Samples::default();
        while !samples.are_enough() {
            samples.push(timed(&mut run).0);
        }
        self.report(Row { workload, contender, calls, items, samples, check });
    }
}
