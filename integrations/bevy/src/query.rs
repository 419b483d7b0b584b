//! Queries that return entities.

use core::fmt;

use bevy_camera::visibility::RenderLayers;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::SystemParam;
use cullet::{Cast, Hit, Hits, Ids, Queries, Scene, Shape};

use crate::describe::Bounded;
use crate::layers;
use crate::sync::{Asker, Index};

/// Rays, sweeps, overlaps and nearest neighbours among the bounds of the entities that match `F`.
/// It needs [`CulletPlugin`](crate::CulletPlugin).
///
/// An entity's bounds are its `Aabb` as an oriented box, or else its `Sphere`, which Bevy takes to be
/// in world space. A mesh that Bevy gives no `Aabb` because of `NoFrustumCulling` has the box of its
/// vertices. The reach of a light, a light probe or a decal is no bounds, even after that is removed.
///
/// Bounds and layers are those of the last `VisibilitySystems::CheckVisibility`, so a system in
/// `Update` sees the frame before, as it does in `GlobalTransform`. An entity that has since been
/// despawned or disabled, or has lost its bounds, is never returned. Hidden entities are.
///
/// It borrows no component beyond what `F` does, so a system can also change what it finds. For
/// that, once any system has this parameter, the plugin copies what moves in every frame. The
/// first query of a frame then indexes it.
#[derive(SystemParam)]
pub struct SpatialQuery<'w, 's, F: QueryFilter + 'static = ()> {
    index: Res<'w, Index>,
    matching: Query<'w, 's, (), (F, Bounded)>,
    ids: Local<'s, Ids>,
    hits: Local<'s, Hits>,
    _asker: Local<'s, Asker>,
}

/// An entity that a ray or a sweep met, or that is near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntityHit {
    /// The entity.
    pub entity: Entity,
    /// The `t` of the first contact with its bounds, or their distance from the point.
    pub t: f32,
}

/// Narrows one query. An entity that it rejects hides nothing behind it.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Filter<'a> {
    layers: Option<&'a RenderLayers>,
    predicates: [Option<&'a (dyn Fn(Entity) -> bool + Sync)>; 4],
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

impl<F: QueryFilter> SpatialQuery<'_, '_, F> {
    /// The first entity that a ray or a sweep touches. A tie goes to the lowest entity index.
    pub fn cast(&self, cast: &impl Cast, filter: Filter) -> Option<EntityHit> {
        let hit = search(&self.index, &self.matching, filter, |query| query.cast(cast))?;
        Some(resolve(&self.index, hit))
    }

    /// Whether a ray or a sweep touches any entity. It stops at the first that it finds.
    pub fn cast_any(&self, cast: &impl Cast, filter: Filter) -> bool {
        search(&self.index, &self.matching, filter, |query| query.cast_any(cast))
    }

    /// Every entity that a ray or a sweep touches, in the order of contact.
    pub fn cast_all<'a, C: Cast>(
        &'a mut self,
        cast: &C,
        filter: Filter,
    ) -> impl ExactSizeIterator<Item = EntityHit> + use<'a, C, F> {
        let (index, hits) = (&*self.index, &mut *self.hits);
        search(index, &self.matching, filter, |query| query.sorted().cast_all(cast, hits));
        hits.iter().map(move |&hit| resolve(index, hit))
    }

    /// The entities that overlap a point, a sphere, a box or an oriented box, in no set order.
    pub fn overlap<'a, S: Into<Shape>>(
        &'a mut self,
        shape: S,
        filter: Filter,
    ) -> impl ExactSizeIterator<Item = Entity> + use<'a, S, F> {
        let (index, ids) = (&*self.index, &mut *self.ids);
        search(index, &self.matching, filter, |query| query.overlap(shape, ids));
        ids.iter().map(move |&id| index.roster.owner(id))
    }

    /// The `count` entities nearest to `point`, nearest first, among those no farther than
    /// `within`, which may be infinite.
    pub fn nearest<'a, P: Into<[f32; 3]>>(
        &'a mut self,
        point: P,
        count: usize,
        within: f32,
        filter: Filter,
    ) -> impl ExactSizeIterator<Item = EntityHit> + use<'a, P, F> {
        let (index, hits) = (&*self.index, &mut *self.hits);
        search(index, &self.matching, filter, |query| query.nearest(point, count, within, hits));
        hits.iter().map(move |&hit| resolve(index, hit))
    }

    /// The scene itself, for batches, exact meshes, normals, pairs and views of your own. An
    /// object's id is its entity's index, and [`entity`](Self::entity) leads back. In its layer
    /// masks the highest bit stands for layer 63 and all above it.
    pub fn scene(&self) -> &Scene {
        self.index.scene()
    }

    /// The entity under an id of the [scene](Self::scene), if it still exists and matches `F`.
    pub fn entity(&self, id: u32) -> Option<Entity> {
        let owner = self.scene().contains(id).then(|| self.index.roster.owner(id));
        owner.filter(|&entity| self.matching.contains(entity))
    }
}

/// Calls `verb` with the scene, narrowed to the entities that pass `matching` and `filter`.
fn search<F: QueryFilter, R>(
    index: &Index,
    matching: &Query<(), F>,
    filter: Filter,
    verb: impl FnOnce(cullet::Query) -> R,
) -> R {
    let accepts = |id| {
        let entity = index.roster.owner(id);
        matching.contains(entity)
            && filter.layers.is_none_or(|layers| index.roster.confirms(entity, layers))
            && filter.predicates.iter().flatten().all(|predicate| predicate(entity))
    };
    let query = index.scene().query().filter(&accepts);
    verb(filter.layers.map_or(query, |wanted| query.layers(layers::mask(wanted))))
}

fn resolve(index: &Index, hit: Hit) -> EntityHit {
    EntityHit { entity: index.roster.owner(hit.id), t: hit.t }
}
