//! The occluders that stand in for objects.

use alloc::vec::Vec;

use super::IdMap;
use crate::shape::{Occluder, Shape};

/// An occluder, where it was while its object had the shape `host`.
#[derive(Clone)]
pub(crate) struct Attached {
    id: u32,
    pub host: Shape,
    pub occluder: Occluder,
}

/// They go by id, so it is nothing to them where an object lies or how often it moves.
#[derive(Clone, Default)]
pub(crate) struct Occluders {
    places: IdMap,
    all: Vec<Attached>,
}

impl Occluders {
    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&Attached> {
        self.places.get(id).map(|place| &self.all[place as usize])
    }

    pub(super) fn set(&mut self, id: u32, host: Shape, occluder: Occluder) {
        let attached = Attached { id, host, occluder };
        if let Some(place) = self.places.get(id) {
            self.all[place as usize] = attached;
        } else {
            self.places.set(id, self.all.len() as u32);
            self.all.push(attached);
        }
    }

    /// Removes one that is there.
    pub(super) fn remove(&mut self, id: u32) {
        let place = self.places.remove(id).expect("it is there");
        self.all.swap_remove(place as usize);
        if let Some(moved) = self.all.get(place as usize) {
            self.places.set(moved.id, place);
        }
    }

    /// Removes all and keeps the memory.
    pub(super) fn clear(&mut self) {
        self.places.clear();
        self.all.clear();
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.places.shrink_to_fit();
        self.all.shrink_to_fit();
    }
}
