//! What has been built of each mesh asset, and which entities use it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use bevy_app::{App, PostUpdate};
use bevy_asset::{AssetEvent, AssetEventSystems, AssetId, Assets, RenderAssetUsages};
use bevy_camera::visibility::VisibilitySystems;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_mesh::Mesh;
use bevy_tasks::Task;

use crate::changes::Stale;
use crate::sync::Index;
use crate::threads;
use crate::triangles::{Form, stripped};

/// Makes [`SpatialQuery`](crate::SpatialQuery) take an entity's bounds in place of its mesh.
///
/// It suits a trigger, whose inside counts, and a mesh that changes in every frame or is too fine
/// to be worth building. Picking takes no notice of it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct BoundsOnly;

type Id = AssetId<Mesh>;

#[derive(Resource, Default)]
pub(crate) struct Meshes {
    built: HashMap<Id, Form>,
    /// What was built of those that have changed since, which may still hold.
    outdated: HashMap<Id, Form>,
    /// The positions and indices of those that leave the main world, until they are built.
    copies: HashMap<Id, Mesh>,
    pending: HashMap<Id, Task<Form>>,
    /// The assets that were modified in the last frame.
    modified: HashSet<Id>,
    /// The entities whose triangles queries want, by asset, and the other way round.
    users: HashMap<Id, EntityHashSet>,
    used: EntityHashMap<Id>,
    pub is_picked: bool,
}

impl Meshes {
    /// Builds those of `ids` that are loaded and not yet built.
    pub fn build(&mut self, ids: impl Iterator<Item = Id>, assets: &Assets<Mesh>) {
        /// About what a vertex takes.
        const NANOSECONDS: usize = 100;

        let (mut jobs, mut vertices) = (Vec::new(), 0);
        for id in ids {
            if !self.built.contains_key(&id)
                && let Some(mesh) = assets.get(id)
            {
                self.built.insert(id, Form::Nothing);
                self.pending.remove(&id);
                let mesh = self.copies.remove(&id).map_or(Cow::Borrowed(mesh), Cow::Owned);
                vertices += mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_or(0, |it| it.len());
                jobs.push((id, mesh, self.outdated.remove(&id)));
            }
        }
        if jobs.is_empty() {
            return;
        }
        let mut done = vec![Vec::new(); threads::count_for(vertices * NANOSECONDS).min(jobs.len())];
        threads::share(&mut done, jobs.into_iter(), |done, (id, mesh, before)| {
            done.push((id, Form::of(&mesh, before, threads::schedule)));
        });
        self.built.extend(done.into_iter().flatten());
    }

    /// Copies what it takes to build `mesh`, if the renderer is about to take that away.
    pub fn rescue(&mut self, id: Id, mesh: &Mesh) {
        if mesh.asset_usage.contains(RenderAssetUsages::MAIN_WORLD) {
            self.copies.remove(&id);
        } else if mesh.try_attributes().is_ok() {
            self.copies.insert(id, stripped(mesh));
        }
    }

    /// Whether `mesh` is built. If not, that goes on in the background.
    #[cfg(feature = "picking")]
    pub fn is_ready(&mut self, id: Id, mesh: &Mesh) -> bool {
        use bevy_tasks::{AsyncComputeTaskPool, TaskPool, futures::check_ready};
        if self.built.contains_key(&id) {
            return true;
        }
        // One that keeps changing would be out of date before it was done.
        if self.modified.contains(&id) {
            return false;
        }
        let task = self.pending.entry(id).or_insert_with(|| {
            let (copy, before) = (stripped(mesh), self.outdated.remove(&id));
            let build = async move { Form::of(&copy, before, |_| {}) };
            AsyncComputeTaskPool::get_or_init(TaskPool::default).spawn(build)
        });
        let Some(form) = check_ready(task) else { return false };
        self.pending.remove(&id);
        self.built.insert(id, form);
        true
    }

    pub fn form(&self, id: Id) -> &Form {
        self.built.get(&id).unwrap_or(&Form::Nothing)
    }

    /// Has `entity` read afresh whenever that asset changes, and no other.
    pub fn assign(&mut self, entity: Entity, id: Option<Id>) {
        let before = match id {
            Some(id) => self.used.insert(entity, id),
            None => self.used.remove(&entity),
        };
        if before == id {
            return;
        }
        if let Some(before) = before
            && let Some(users) = self.users.get_mut(&before)
            && users.remove(&entity)
            && users.is_empty()
        {
            self.users.remove(&before);
        }
        if let Some(id) = id {
            self.users.entry(id).or_default().insert(entity);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    // It is outside `CheckVisibility`, which an app may pause for longer than events last.
    let follow = follow
        .run_if(resource_exists::<Messages<AssetEvent<Mesh>>>)
        .after(AssetEventSystems)
        .before(VisibilitySystems::CheckVisibility);
    app.init_resource::<Meshes>().add_systems(PostUpdate, follow);
}

fn follow(
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut meshes: ResMut<Meshes>,
    mut stale: ResMut<Stale>,
    assets: Res<Assets<Mesh>>,
    index: Res<Index>,
) {
    let is_asked = index.searched.is_some();
    if !is_asked && !meshes.is_picked {
        return events.clear();
    }
    meshes.modified.clear();
    let mut changed = HashSet::new();
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Unused { id } => _ = changed.insert(id),
            AssetEvent::Modified { id } => {
                changed.insert(id);
                meshes.modified.insert(id);
            }
            AssetEvent::Removed { id } => {
                changed.insert(id);
                meshes.built.remove(&id);
                meshes.outdated.remove(&id);
                meshes.copies.remove(&id);
            }
            AssetEvent::LoadedWithDependencies { .. } => {}
        }
    }
    for id in changed {
        meshes.pending.remove(&id);
        stale.0.extend(meshes.users.get(&id).into_iter().flatten());
        let before = meshes.built.remove(&id).or_else(|| meshes.outdated.remove(&id));
        let Some(mesh) = assets.get(id) else {
            meshes.copies.remove(&id);
            continue;
        };
        meshes.outdated.extend(before.map(|form| (id, form)));
        if is_asked {
            meshes.rescue(id, mesh);
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy_app::{TaskPoolPlugin, Update};
    use bevy_asset::{AssetPlugin, Handle};
    use bevy_camera::Camera;
    use bevy_mesh::{Mesh3d, MeshPlugin, PrimitiveTopology};

    use super::*;
    use crate::{CpuOcclusionCulling, CulletPlugin, SpatialQuery};

    /// One asset of each usage, on three entities each.
    fn app() -> (App, [Handle<Mesh>; 2], Vec<Entity>) {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), MeshPlugin))
            .add_plugins(CulletPlugin);
        let world = app.world_mut();
        let handles = [RenderAssetUsages::all(), RenderAssetUsages::RENDER_WORLD].map(|usage| {
            let corners = vec![[0.0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
            let mesh = Mesh::new(PrimitiveTopology::TriangleList, usage)
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners);
            world.resource_mut::<Assets<Mesh>>().add(mesh)
        });
        let entities = (0..6).map(|k| world.spawn(Mesh3d(handles[k % 2].clone())).id()).collect();
        (app, handles, entities)
    }

    fn counts(app: &mut App) -> [usize; 5] {
        (0..2).for_each(|_| app.update());
        let Meshes { built, outdated, copies, users, used, .. } = app.world().resource();
        [built.len(), outdated.len(), copies.len(), users.len(), used.len()]
    }

    #[test]
    fn an_app_that_only_culls_builds_nothing() {
        let (mut app, _handles, _) = app();
        app.world_mut().spawn((Camera::default(), CpuOcclusionCulling));
        assert_eq!(counts(&mut app), [0; 5]);
    }

    #[test]
    #[cfg(feature = "picking")]
    fn a_build_in_the_background_ends_and_gives_the_triangles() {
        let (app, [handle, _], _) = app();
        let mesh = app.world().resource::<Assets<Mesh>>().get(&handle).unwrap();
        let mut meshes = Meshes::default();
        while !meshes.is_ready(handle.id(), mesh) {
            std::thread::yield_now();
        }
        assert!(matches!(meshes.form(handle.id()), Form::Triangles(it) if it.mesh.len() == 1));
        assert!(meshes.pending.is_empty());
    }

    #[test]
    fn an_asset_is_built_once_and_goes_with_its_last_handle() {
        let (mut app, handles, entities) = app();
        app.add_systems(Update, |_: SpatialQuery| {});
        assert_eq!(counts(&mut app), [2, 0, 0, 2, 6]);
        entities.into_iter().for_each(|entity| _ = app.world_mut().despawn(entity));
        assert_eq!(counts(&mut app), [2, 0, 0, 0, 0]);
        app.world_mut().resource_mut::<Assets<Mesh>>().iter_mut().for_each(drop);
        assert_eq!(counts(&mut app), [0, 2, 1, 0, 0]);
        drop(handles);
        assert_eq!(counts(&mut app), [0; 5]);
    }
}
