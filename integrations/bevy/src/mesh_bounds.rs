//! Bounds for the meshes that Bevy gives none, because it never culls them. Only searches need
//! them.

use bevy_app::{App, PostUpdate};
use bevy_asset::prelude::AssetChanged;
use bevy_asset::{AsAssetId, Assets};
use bevy_camera::primitives::{Aabb, MeshAabb};
use bevy_camera::visibility::{NoAutoAabb, NoFrustumCulling, VisibilitySystems};
use bevy_ecs::prelude::*;
use bevy_mesh::{Mesh, Mesh2d, Mesh3d};

use crate::sync::Index;

/// It is not an `Aabb`, which would change how Bevy draws the mesh.
#[derive(Component)]
pub(crate) struct MeshBounds(pub Aabb);

pub(crate) fn plugin(app: &mut App) {
    let update = update.run_if(|index: Res<Index>| index.is_searched());
    app.add_systems(PostUpdate, update.in_set(VisibilitySystems::CalculateBounds));
}

type Unbounded = (With<NoFrustumCulling>, Without<Aabb>, Without<NoAutoAabb>);
type Outdated<M> = (Unbounded, Or<(Without<MeshBounds>, Changed<M>, AssetChanged<M>)>);
type Needless = (
    With<MeshBounds>,
    Or<(
        Without<NoFrustumCulling>,
        With<Aabb>,
        With<NoAutoAabb>,
        (Without<Mesh3d>, Without<Mesh2d>),
    )>,
);

pub(crate) fn update(
    mut commands: Commands,
    meshes: Option<Res<Assets<Mesh>>>,
    solid: Query<(Entity, &Mesh3d), Outdated<Mesh3d>>,
    flat: Query<(Entity, &Mesh2d), Outdated<Mesh2d>>,
    needless: Query<Entity, Needless>,
) {
    let solid = solid.iter().map(|(entity, mesh)| (entity, mesh.as_asset_id()));
    for (entity, mesh) in
        solid.chain(flat.iter().map(|(entity, mesh)| (entity, mesh.as_asset_id())))
    {
        if let Some(aabb) = meshes.as_ref().and_then(|meshes| meshes.get(mesh)?.get_aabb()) {
            commands.entity(entity).try_insert(MeshBounds(aabb));
        }
    }
    for entity in &needless {
        commands.entity(entity).try_remove::<MeshBounds>();
    }
}
