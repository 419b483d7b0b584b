//! The occluders that stand in for objects.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;

use super::IdMap;
use crate::shape::{Aabb, Occluder, Shape, Solid};

/// One cache line.
#[derive(Clone)]
#[repr(align(64))]
struct Attached {
    id: u32,
    hosted: Hosted,
}

/// The shape that an object had when it was given an occluder, and that occluder.
#[derive(Clone)]
pub(crate) enum Hosted {
    Boxes { host: Aabb, occluder: Aabb },
    Other(Box<(Shape, Occluder)>),
}

impl Hosted {
    fn new(host: Shape, occluder: Occluder) -> Self {
        if let (&Shape::Aabb(host), &Solid::Shape(Shape::Aabb(occluder))) = (&host, &occluder.0) {
            return Self::Boxes { host, occluder };
        }
        Self::Other(Box::new((host, occluder)))
    }

    #[inline(always)]
    pub fn get(&self) -> Cow<'_, (Shape, Occluder)> {
        match self {
            &Self::Boxes { host, occluder } => Cow::Owned((host.into(), occluder.into())),
            Self::Other(hosted) => Cow::Borrowed(hosted),
        }
    }
}

/// They go by id, so it is nothing to them where an object lies or how often it moves.
#[derive(Clone, Default)]
pub(crate) struct Occluders {
    places: IdMap,
    all: Vec<Attached>,
}

impl Occluders {
    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&Hosted> {
        self.places.get(id).map(|place| &self.all[place as usize].hosted)
    }

    pub(super) fn set(&mut self, id: u32, host: Shape, occluder: Occluder) {
        let Some(place) = self.places.get(id) else {
            self.places.set(id, self.all.len() as u32);
            return self.all.push(Attached { id, hosted: Hosted::new(host, occluder) });
        };
        match &mut self.all[place as usize].hosted {
            Hosted::Other(hosted) => **hosted = (host, occluder),
            hosted @ Hosted::Boxes { .. } => *hosted = Hosted::new(host, occluder),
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
