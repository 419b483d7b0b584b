//! Queries that return entities.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use cullet::{
    Cast, Hit, Hits, Ids, Manifold, Manifolds, OnTriangle, Queries, Scene, Shape, Stride,
    SurfaceHit,
};

use crate::describe::Bounded;
use crate::filter::Filter;
use crate::layers;
use crate::searched::Searched;
use crate::sync::{Asker, Index};
use crate::triangles::DRAWN;
use crate::walker::{Bodies, Walker};

/// Rays, sweeps, overlaps, nearest neighbours, contacts and characters among the entities that
/// match `F`. It needs [`CulletPlugin`](crate::CulletPlugin).
///
/// An entity with a `Mesh3d` is its triangles, which are met from both sides and have no inside. It
/// is not found while its asset is missing or has no triangles. Morph targets and vertex shaders
/// move nothing.
///
/// Any other entity is its bounds. So is a mesh that is skinned or has
/// [`BoundsOnly`](crate::BoundsOnly), and one whose positions cannot be read, because of their
/// format or because they left the main world before any system had this parameter. A result then
/// names no triangle.
///
/// An entity's bounds are its `Aabb` as an oriented box, or else its `Sphere`, which Bevy takes to
/// be in world space. A mesh that Bevy gives no `Aabb` because of `NoFrustumCulling` has the box of
/// its vertices. The reach of a light, a light probe or a decal is no bounds, even after that is
/// removed, and nor is the box that a removed `Mesh3d` leaves behind.
///
/// Shapes and layers are those of the last `VisibilitySystems::CheckVisibility`, so a system in
/// `Update` sees the frame before, as it does in `GlobalTransform`. An entity that has since been
/// despawned or disabled, or has neither bounds nor a mesh any more, is never returned. Hidden
/// entities are.
///
/// It borrows no component beyond what `F` does, and no asset, so a system can also change what it
/// finds. For that, once any system has this parameter, the plugin builds the meshes and copies
/// what moves in every frame. The first query of a frame then indexes it.
#[derive(SystemParam)]
pub struct SpatialQuery<'w, 's, F: QueryFilter + 'static = ()> {
    index: Res<'w, Index>,
    matching: Query<'w, 's, (), (F, Bounded)>,
    bodies: Res<'w, Bodies>,
    ids: Local<'s, Ids>,
    hits: Local<'s, Hits>,
    surfaces: Local<'s, Vec<SurfaceHit>>,
    manifolds: Local<'s, Manifolds>,
    _asker: Local<'s, Asker>,
}

/// An entity that a ray or a sweep met, or that is near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntityHit {
    /// The entity.
    pub entity: Entity,
    /// The `t` of the first contact, or the distance from the point.
    pub t: f32,
}

/// An [`EntityHit`], with the place on the entity's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntitySurface {
    /// The entity.
    pub entity: Entity,
    /// The `t` of the first contact, or the distance from the point.
    pub t: f32,
    /// In world space.
    pub point: Vec3,
    /// Of unit length, in world space, on the side that was met. It takes no notice of the
    /// vertices' normals.
    pub normal: Vec3,
    /// The triangle of its mesh, or `None` if its bounds were met. The corners of triangle `n` are
    /// at `3 * n` in a list of indices, and at `n` in a strip, where every other one has its first
    /// two swapped.
    pub triangle: Option<OnTriangle>,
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

    /// [`cast`](Self::cast), with the point, the normal and the triangle.
    pub fn cast_surface(&self, cast: &impl Cast, filter: Filter) -> Option<EntitySurface> {
        let hit = self.with_query(filter, |query| query.cast_surface(cast))?;
        Some(resolve_surface(&self.index, hit))
    }

    /// [`cast_all`](Self::cast_all), with the points, the normals and the triangles.
    pub fn cast_surface_all<'a, C: Cast>(
        &'a mut self,
        cast: &C,
        filter: Filter,
    ) -> impl ExactSizeIterator<Item = EntitySurface> + use<'a, C, F> {
        let (index, hits) = (&*self.index, &mut *self.surfaces);
        search(index, &self.matching, filter, |query| query.sorted().cast_surface_all(cast, hits));
        hits.iter().map(move |&hit| resolve_surface(index, hit))
    }

    /// The entities that overlap a point or a shape, in no set order.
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

    /// The closest point of the entity nearest to `point`, if that is no farther than `within`.
    pub fn nearest_surface(
        &self,
        point: impl Into<[f32; 3]>,
        within: f32,
        filter: Filter,
    ) -> Option<EntitySurface> {
        let hit = self.with_query(filter, |query| query.nearest_surface(point.into(), within))?;
        Some(resolve_surface(&self.index, hit))
    }

    /// Where `shape` touches each entity that is within `margin` of it. Normals point at the shape.
    /// A mesh has a manifold for each way that it faces there, deepest first.
    pub fn contacts<'a, S: Into<Shape>>(
        &'a mut self,
        shape: S,
        margin: f32,
        filter: Filter,
    ) -> impl ExactSizeIterator<Item = (Entity, &'a Manifold)> + use<'a, S, F> {
        let (index, found) = (&*self.index, &mut *self.manifolds);
        search(index, &self.matching, filter, |query| query.contacts(shape, margin, found));
        found.iter().map(move |manifold| (index.roster.owner(manifold.ids[1]), manifold))
    }

    /// Moves the `walker` of `entity` by as much of `wanted` as it can, gravity included, as
    /// [`Controller::step`](cullet::Controller::step) does. Copy its
    /// [`position`](Walker::position) to its `Transform` afterwards. [`entity`](Self::entity) leads
    /// from the id of a touch to what was touched.
    pub fn step(
        &mut self,
        entity: Entity,
        walker: &mut Walker,
        wanted: impl Into<[f32; 3]>,
        filter: Filter,
    ) -> Stride {
        let (index, bodies, contacts) = (&*self.index, &*self.bodies, &mut *self.manifolds);
        let Walker { controller, character, ground } = walker;
        let ground_of = |it: &cullet::Character| it.ground().and_then(|it| owner(index, it.id));
        if ground.is_some() && ground_of(character).is_some_and(|now| Some(now) != *ground) {
            character.teleport(character.position());
        }
        let is_other = |id| !bodies.is_part(entity, index.roster.owner(id));
        let stride = search(index, &self.matching, filter, |query| {
            controller.step(&query.filter(&is_other), character, wanted.into(), contacts)
        });
        *ground = ground_of(character);
        stride
    }

    /// Calls `verb` with the [scene](Self::scene), narrowed by `F` and `filter`, for batches, front
    /// faces and cut-outs. It is not for culling, which takes no options for triangles.
    pub fn with_query<R>(&self, filter: Filter, verb: impl FnOnce(cullet::Query) -> R) -> R {
        search(&self.index, &self.matching, filter, verb)
    }

    /// The scene itself, for pairs and views of your own. An
    /// object's id is its entity's index, and [`entity`](Self::entity) leads back. In its layer
    /// masks the highest bit stands for layer 63 and all above it.
    pub fn scene(&self) -> &Scene {
        searched(&self.index).scene()
    }

    /// The entity under an id of the [scene](Self::scene), if it still exists and matches `F`.
    pub fn entity(&self, id: u32) -> Option<Entity> {
        owner(&self.index, id).filter(|&entity| self.matching.contains(entity))
    }
}

fn searched(index: &Index) -> &Searched {
    index.searched.as_ref().expect("the parameter's `Asker` has made it")
}

fn owner(index: &Index, id: u32) -> Option<Entity> {
    searched(index).scene().contains(id).then(|| index.roster.owner(id))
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
    let mut query = searched(index).scene().query().filter(&accepts);
    if searched(index).has_gaps {
        query = query.triangle_layers(DRAWN);
    }
    verb(filter.layers.map_or(query, |wanted| query.layers(layers::mask(wanted))))
}

fn resolve(index: &Index, hit: Hit) -> EntityHit {
    EntityHit { entity: index.roster.owner(hit.id), t: hit.t }
}

fn resolve_surface(index: &Index, hit: SurfaceHit) -> EntitySurface {
    let SurfaceHit { id, t, point, normal, triangle, .. } = hit;
    let entity = index.roster.owner(id);
    EntitySurface { entity, t, point: point.into(), normal: normal.into(), triangle }
}
