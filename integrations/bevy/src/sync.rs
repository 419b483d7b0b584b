//! Taking in a frame's changes.

use bevy_asset::Assets;
use bevy_camera::Camera;
use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_mesh::Mesh;
use cullet::Scene;

use crate::changes::{Stale, Writes};
use crate::describe::{Source, SourceItem, is_regular};
use crate::mesh_bounds;
use crate::meshes::Meshes;
use crate::motion::{Motion, Role};
use crate::movers::Share;
use crate::occlusion::CpuOcclusionCulling;
use crate::roster::{Roster, Traits};
use crate::searched::Searched;
use crate::triangles::Form;
use crate::walker::Bodies;

/// The world as it was at the last update.
#[derive(Resource, Default)]
pub(crate) struct Index {
    pub roster: Roster,
    pub motion: Motion,
    /// For culling: what is neither a mover nor loose.
    pub still: Scene,
    /// A ball around each of those that casts a lamp's shadow. Bevy's test of a lamp's reach passes
    /// boxes that are well outside it, and only their balls are sure to touch it.
    pub balls: Scene,
    /// For picking, if it is in use: the entities with a box that are neither in `still` nor
    /// found among the movers in the tables.
    pub strays: Option<EntityIndexSet>,
    /// For occlusion culling, while it is in use: all that has bounds.
    occluding: Option<Searched>,
    /// For queries, once a system can ask them: all that has bounds or triangles.
    pub searched: Option<Searched>,
}

impl Index {
    /// The scene of a camera that has made sure of one.
    pub fn occluding_scene(&self) -> &Scene {
        self.occluding.as_ref().expect("it is made before it is asked").scene()
    }

    /// Whether some scene needs a copy of the movers.
    pub fn is_searched(&self) -> bool {
        self.occluding.is_some() || self.searched.is_some()
    }

    /// Hands those scenes that copy.
    pub fn leave(&self, shares: &mut [Share]) {
        let mut scenes = self.occluding.iter().chain(&self.searched);
        let Some(first) = scenes.next() else { return };
        if let Some(second) = scenes.next() {
            let mut copies: Vec<_> = shares.iter().map(|share| share.copy.clone()).collect();
            second.leave(copies.iter_mut());
        }
        first.leave(shares.iter_mut().map(|share| &mut share.copy));
    }

    #[cfg(feature = "picking")]
    pub fn start_listing_strays(&mut self) {
        let is_found = |id| self.still.contains(id) || self.motion.has(id, Role::BOXED);
        let is_stray = |entity: &Entity| !is_found(entity.index_u32());
        self.strays = Some(self.roster.entities().filter(is_stray).collect());
    }
}

/// Making one tells the plugin that some system asks queries.
pub(crate) struct Asker;

impl FromWorld for Asker {
    fn from_world(world: &mut World) -> Self {
        // An observer is initialised at once, which may be before the plugin is added.
        if world.get_resource_or_init::<Index>().searched.is_none() {
            world.init_resource::<Meshes>();
            world.init_resource::<Bodies>();
            world.run_system_once(mesh_bounds::update).expect("it needs no resource");
            world.run_system_once(start_searching).expect("its resources have been made");
        }
        Self
    }
}

fn start_searching(
    mut index: ResMut<Index>,
    mut meshes: ResMut<Meshes>,
    assets: Option<Res<Assets<Mesh>>>,
    sources: Query<Source>,
) {
    for (id, mesh) in assets.iter().flat_map(|assets| assets.iter()) {
        meshes.rescue(id, mesh);
    }
    let Index { roster, searched, .. } = &mut *index;
    let entities: Vec<_> = roster.entities().collect();
    build_meshes(&entities, &sources, &mut meshes, assets.as_deref());
    let mut editor = searched.insert(Searched::default()).edit();
    for entity in entities {
        if let Ok(source) = sources.get(entity) {
            editor.enter(entity.index_u32(), &source, source.form(&meshes));
        }
    }
}

/// Notes the assets that `entities` have now, and builds them all at once.
fn build_meshes(
    entities: &[Entity],
    sources: &Query<Source>,
    meshes: &mut Meshes,
    assets: Option<&Assets<Mesh>>,
) {
    let mut wanted = Vec::new();
    for &entity in entities {
        let id = sources.get(entity).ok().as_ref().and_then(SourceItem::asset);
        meshes.assign(entity, id);
        wanted.extend(id);
    }
    assets.inspect(|assets| meshes.build(wanted.into_iter(), assets));
}

pub(crate) fn sync(
    mut index: ResMut<Index>,
    mut stale: ResMut<Stale>,
    mut meshes: ResMut<Meshes>,
    assets: Option<Res<Assets<Mesh>>>,
    writes: Writes,
    sources: Query<Source>,
    occluding_cameras: Query<(), (With<Camera>, With<CpuOcclusionCulling>)>,
) {
    let (Index { roster, motion, still, balls, strays, occluding, searched }, stale) =
        (&mut *index, &mut stale.0);
    if occluding_cameras.is_empty() {
        *occluding = None;
    } else if occluding.is_none() {
        let mut editor = occluding.insert(Searched::default()).edit();
        for entity in roster.entities() {
            if let Ok(source) = sources.get(entity) {
                editor.enter(entity.index_u32(), &source, &Form::Bounds);
            }
        }
    }
    occluding.iter_mut().chain(searched.iter_mut()).for_each(Searched::start_frame);

    motion.next_frame(|id| stale.push(roster.owner(id)));
    writes.for_each_other(|entities| stale.extend(entities));
    if searched.is_some() {
        writes.for_each_remeshed(|entities| stale.extend(entities));
    }
    let is_searched = occluding.is_some() || searched.is_some();
    let spared = if is_searched { Role::PLAIN } else { Role::MOVER };
    writes.for_each_moved(|entities| motion.note_moves(entities, spared, stale));

    let (mut still, mut balls) = (still.edit(), balls.edit());
    let [mut occluding, mut searched] = [occluding, searched]
        .map(|it| it.as_mut().filter(|_| !stale.is_empty()).map(Searched::edit));
    stale.sort_unstable_by_key(|entity| (entity.index_u32(), *entity));
    stale.dedup();
    if searched.is_some() {
        build_meshes(stale, &sources, &mut meshes, assets.as_deref());
    }
    let are_dense = writes.are_dense();
    for entity in stale.drain(..) {
        let id = entity.index_u32();
        let Ok(source) = sources.get(entity) else {
            strays.iter_mut().for_each(|strays| _ = strays.swap_remove(&entity));
            if roster.remove(entity) {
                motion.forget(id);
                still.remove(id);
                balls.remove(id);
                occluding.iter_mut().chain(&mut searched).for_each(|it| it.remove(id));
            }
            continue;
        };
        if roster.get(entity).is_none() {
            motion.forget(id);
        }
        let shape = source.shape();
        let mut traits = source.traits(shape.as_ref());
        // Only boxes are copied for a search.
        let is_boxed = traits.contains(Traits::BOXED);
        let may_move = is_boxed || !is_searched && shape.as_ref().is_none_or(is_regular);
        let is_mover = motion.settle(id, traits, may_move && are_dense);
        if is_mover && !is_boxed {
            traits |= Traits::LOOSE;
        }
        roster.insert(entity, source.layers(), source.classes(), traits);
        let shape = shape.filter(|_| !is_mover && !traits.contains(Traits::LOOSE));
        match strays {
            Some(strays) if shape.is_none() && source.has_box() && !(is_mover && is_boxed) => {
                _ = strays.insert(entity)
            }
            Some(strays) => _ = strays.swap_remove(&entity),
            None => {}
        }
        match &shape {
            Some(shape) => still.set_with(id, shape, source.properties(shape)),
            None => _ = still.remove(id),
        }
        match shape.filter(|_| traits.contains(Traits::FOR_LAMPS) && cfg!(feature = "shadows")) {
            Some(_) => balls.set(id, source.ball()),
            None => _ = balls.remove(id),
        }
        occluding.iter_mut().for_each(|it| it.enter(id, &source, &Form::Bounds));
        searched.iter_mut().for_each(|it| it.enter(id, &source, source.form(&meshes)));
    }
}

#[cfg(test)]
mod tests {
    use bevy_app::App;
    use bevy_camera::primitives::{Aabb, Sphere};
    use bevy_camera::visibility::{
        InheritedVisibility, NoCpuCulling, NoFrustumCulling, ViewVisibility,
    };
    use bevy_transform::components::GlobalTransform;

    use super::*;
    use crate::CulletPlugin;

    #[test]
    fn whatever_is_written_in_every_frame_stays_out_of_the_tree_until_it_rests() {
        let mut app = App::new();
        app.add_plugins(CulletPlugin);
        let shown =
            (GlobalTransform::IDENTITY, InheritedVisibility::VISIBLE, ViewVisibility::HIDDEN);
        let world = app.world_mut();
        world.spawn((shown, Aabb::default()));
        world.spawn((shown, Sphere::default()));
        world.spawn((shown, Aabb::default(), NoFrustumCulling));
        world.spawn((shown, Aabb::default(), NoCpuCulling));
        let counts = |app: &App| {
            let Index { still, motion, .. } = app.world().resource();
            [still.len(), motion.count(Role::MOVER), motion.count(Role::FOR_CAMERAS)]
        };
        for _ in 0..3 {
            let world = app.world_mut();
            world
                .query::<&mut GlobalTransform>()
                .iter_mut(world)
                .for_each(|mut it| it.set_changed());
            app.update();
        }
        assert_eq!(counts(&app), [0, 4, 1]);
        (0..128).for_each(|_| app.update());
        assert_eq!(counts(&app), [2, 0, 0]);
    }
}
