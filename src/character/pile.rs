//! Bounding the work of a crowd whose members stand inside each other.
//!
//! Each query that is made in a pile has to pass over all of the pile's objects in the world. So
//! only a few members in each place move in one step, and fewer still block others.

use alloc::vec::Vec;

use glam::DVec3;

use super::Character;
use super::crowd::ControllerOf;
use crate::Shape;

/// A member is buried if it overlaps so many that are on top in its cell.
const COVER: usize = 2;

/// So many of the buried in one block of cells move in a step.
const MOST_WADING: usize = 32;

/// How deep in a pile a member is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Depth {
    /// Others notice it. So it is with every member that is in no pile.
    Top,
    /// It wades through the others, and they pass through it.
    Buried,
    /// They pass through it, and it stays where it is.
    Waiting,
}

/// A member, in the order of its place on a grid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// On each axis, the side of a cell and the number of a block of four.
    block: [(u32, i64); 3],
    /// Within the block.
    cell: [u8; 3],
    /// Those that stand come first, so that none is buried by those that pass through it.
    is_wading: bool,
    id: u32,
    index: usize,
}

/// Working memory.
#[derive(Default)]
pub(super) struct Piles {
    entries: Vec<Entry>,
    /// The ids and shapes of those on top in one cell.
    tops: Vec<(u32, Shape)>,
}

impl Piles {
    /// Sorts the `members`, each an index and an id, into cells that are at most half as large as
    /// their bounds.
    pub fn sort(
        &mut self,
        members: impl Iterator<Item = (usize, u32)>,
        characters: &[Character],
        controller_of: ControllerOf,
    ) {
        let entry = |(index, id): (usize, u32)| {
            let size = controller_of(index).shape_at(DVec3::ZERO).bounds().size();
            let cell = [0, 1, 2].map(|k| {
                // A power of two, so that characters of nearly one size share their cells.
                let side = f32::from_bits((size[k] / 2.0).to_bits() & f32::INFINITY.to_bits());
                let place = characters[index].position[k] / f64::from(side);
                (side.to_bits(), libm::floor(place) as i64)
            });
            let block = cell.map(|(side, number)| (side, number >> 2));
            Entry {
                block,
                cell: cell.map(|(_, number)| number as u8 & 3),
                is_wading: characters[index].is_wading,
                id,
                index,
            }
        };
        self.entries.clear();
        self.entries.extend(members.map(entry));
        self.entries.sort_unstable();
    }

    /// Calls `found` with the index and the depth of each sorted member that is not on top.
    pub fn bury(
        &mut self,
        characters: &[Character],
        controller_of: ControllerOf,
        mut found: impl FnMut(usize, Depth),
    ) {
        for block in self.entries.chunk_by(|a, b| a.block == b.block) {
            let mut buried = 0;
            for cell in block.chunk_by(|a, b| a.cell == b.cell).filter(|it| it.len() > COVER) {
                for &Entry { id, index, .. } in cell {
                    let shape = controller_of(index).shape_of(&characters[index]);
                    let mut over =
                        self.tops.iter().filter(|it| it.0 != id && it.1.overlaps(&shape));
                    if over.nth(COVER - 1).is_none() {
                        self.tops.push((id, shape));
                        continue;
                    }
                    buried += 1;
                    found(
                        index,
                        if buried <= MOST_WADING { Depth::Buried } else { Depth::Waiting },
                    );
                }
                self.tops.clear();
            }
        }
    }
}
