//! Narrowing one query.

use core::fmt;

use bevy_camera::visibility::RenderLayers;
use bevy_ecs::prelude::*;

/// Narrows one query. An entity that it rejects hides nothing behind it.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Filter<'a> {
    pub(crate) layers: Option<&'a RenderLayers>,
    pub(crate) predicates: [Option<&'a (dyn Fn(Entity) -> bool + Sync)>; 4],
}

impl<'a> Filter<'a> {
    /// Accepts every entity, on any layer or none.
    pub const ALL: Self = Self { layers: None, predicates: [None; 4] };

    /// Accepts only entities on one of `layers`. One without `RenderLayers` is on layer 0.
    pub fn with_layers(self, layers: &'a RenderLayers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Accepts only entities for which `predicate` holds, and any earlier one.
    ///
    /// # Panics
    ///
    /// If there are four predicates already.
    #[track_caller]
    pub fn with_predicate(mut self, predicate: &'a (dyn Fn(Entity) -> bool + Sync)) -> Self {
        let free = self.predicates.iter_mut().find(|place| place.is_none());
        *free.expect("more than 4 predicates: join some of them in one closure") = Some(predicate);
        self
    }
}

impl fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Filter").field("layers", &self.layers).finish_non_exhaustive()
    }
}
