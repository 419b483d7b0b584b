//! Taking in a frame's changes.

use bevy_camera::Camera;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use cullet::Scene;

use crate::changes::{Stale, Writes};
use crate::describe::{Source, SourceItem, is_regular};
use crate::mesh_bounds;
use crate::motion::{Motion, Role};
use crate::occlusion::CpuOcclusionCulling;
use crate::roster::{Roster, Traits};
use crate::searched::Searched;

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
    /// All that has a shape, unless neither queries nor occlusion culling are in use.
    pub searched: Option<Searched>,
    is_asked: bool,
}

impl Index {
    /// The scene, for a query or a camera that has made sure of one.
    pub fn scene(&self) -> &Scene {
        self.searched.as_ref().expect("it is made before it is asked").scene()
    }

    fn start_searching<'w, 's>(&mut self, source: impl Fn(Entity) -> Option<SourceItem<'w, 's>>) {
        if self.searched.is_none() {
            let mut edit = self.searched.insert(Searched::default()).edit();
            for entity in self.roster.entities() {
                source(entity).inspect(|source| source.enter(entity.index_u32(), &mut edit));
            }
        }
    }
}

/// Making one tells the plugin that some system asks queries.
pub(crate) struct Asker;

impl FromWorld for Asker {
    fn from_world(world: &mut World) -> Self {
        // An observer is initialised at once, which may be before the plugin is added.
        if !core::mem::replace(&mut world.get_resource_or_init::<Index>().is_asked, true) {
            world.run_system_once(mesh_bounds::update).expect("it needs no resource");
            let sources = world.query::<Source>();
            world.resource_scope(|world, mut index: Mut<Index>| {
                index.start_searching(|entity| sources.get_manual(world, entity).ok());
            });
        }
        Self
    }
}

pub(crate) fn sync(
    mut index: ResMut<Index>,
    mut stale: ResMut<Stale>,
    writes: Writes,
    sources: Query<Source>,
    occluding: Query<(), (With<Camera>, With<CpuOcclusionCulling>)>,
) {
    if !occluding.is_empty() {
        index.start_searching(|entity| sources.get(entity).ok());
    } else if !index.is_asked {
        index.searched = None;
    }
    let (Index { roster, motion, still, balls, searched, .. }, stale) = (&mut *index, &mut stale.0);
    searched.iter_mut().for_each(Searched::start_frame);

    motion.next_frame(|id| stale.push(roster.owner(id)));
    writes.for_each_other(|entities| stale.extend(entities));
    let is_searched = searched.is_some();
    let spared = if is_searched { Role::PLAIN } else { Role::MOVER };
    writes.for_each_moved(|entities| motion.note_moves(entities, spared, stale));

    let (mut still, mut balls) = (still.edit(), balls.edit());
    let mut searched = searched.as_mut().filter(|_| !stale.is_empty()).map(Searched::edit);
    stale.sort_unstable_by_key(|entity| (entity.index_u32(), *entity));
    stale.dedup();
    let are_dense = writes.are_dense();
    for entity in stale.drain(..) {
        let id = entity.index_u32();
        let Ok(source) = sources.get(entity) else {
            if roster.remove(entity) {
                motion.forget(id);
                still.remove(id);
                balls.remove(id);
                searched.iter_mut().for_each(|searched| _ = searched.remove(id));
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
        match &shape {
            Some(shape) => still.set_with(id, shape, source.properties(shape)),
            None => _ = still.remove(id),
        }
        match shape.filter(|_| traits.contains(Traits::FOR_LAMPS) && cfg!(feature = "shadows")) {
            Some(_) => balls.set(id, source.ball()),
            None => _ = balls.remove(id),
        }
        searched.iter_mut().for_each(|searched| source.enter(id, searched));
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
