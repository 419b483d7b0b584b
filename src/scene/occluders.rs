//! The occluders that stand in for objects.

use alloc::borrow::Cow;
use alloc::boxed::Box;

use crate::shape::{Aabb, Occluder, Shape, Solid};

/// The shape that an object had when it was given an occluder, and that occluder.
#[derive(Clone)]
pub(crate) enum Hosted {
    Boxes { host: Aabb, occluder: Aabb },
    Other(Box<(Shape, Occluder)>),
}

impl Hosted {
    pub(super) fn new(host: Shape, occluder: Occluder) -> Self {
        if let (&Shape::Aabb(host), &Solid::Shape(Shape::Aabb(occluder))) = (&host, &occluder.0) {
            return Self::Boxes { host, occluder };
        }
        Self::Other(Box::new((host, occluder)))
    }

    /// Keeps the memory where it can.
    pub(super) fn set(&mut self, host: Shape, occluder: Occluder) {
        match self {
            Self::Other(hosted) => **hosted = (host, occluder),
            Self::Boxes { .. } => *self = Self::new(host, occluder),
        }
    }

    #[inline(always)]
    pub fn get(&self) -> Cow<'_, (Shape, Occluder)> {
        match self {
            &Self::Boxes { host, occluder } => Cow::Owned((host.into(), occluder.into())),
            Self::Other(hosted) => Cow::Borrowed(hosted),
        }
    }
}
