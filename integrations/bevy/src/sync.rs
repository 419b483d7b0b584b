//! Taking in a frame's changes.

use bevy_camera::Camera;
use bevy_ecs::prelude::*;
use cullet::Scene;

use crate::changes::{Stale, Writes};
use crate::describe::{Source, SourceItem};
use crate::movers::Motion;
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
        let sources = world.query::<Source>();
        world.try_resource_scope(|world, mut index: Mut<Index>| {
            index.is_asked = true;
            index.start_searching(|entity| sources.get_manual(world, entity).ok());
        });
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
    writes.for_each_other(|entity| stale.push(entity));
    let is_plain = |entity| roster.get(entity).is_some_and(|it| it.traits.contains(Traits::PLAIN));
    writes.for_each_moved(|entity| {
        if !motion.keeps_moving(entity.index_u32()) || searched.is_some() && !is_plain(entity) {
            stale.push(entity);
        }
    });

    let (mut still, mut balls) = (still.edit(), balls.edit());
    let mut searched = searched.as_mut().filter(|_| !stale.is_empty()).map(Searched::edit);
    stale.sort_unstable_by_key(|entity| (entity.index_u32(), *entity));
    stale.dedup();
    let are_dense = writes.are_dense();
    for entity in stale.drain(..) {
        let (id, source) = (entity.index_u32(), sources.get(entity).ok());
        let shape = source.as_ref().and_then(SourceItem::shape);
        let described = source.map(|source| (source.traits(shape.as_ref()), source));
        let Some((traits, source)) = described.filter(|(traits, _)| {
            shape.is_some() || traits.intersects(Traits::FOR_CAMERAS | Traits::FOR_SUNS)
        }) else {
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
        roster.insert(entity, source.layers(), source.classes(), traits);
        let has_moved = shape.is_some() && still.get(id).is_some_and(|old| Some(old) != shape);
        let is_mover =
            motion.settle(id, has_moved, traits.contains(Traits::MAY_LEAVE_TREE) && are_dense);
        let shape = shape.filter(|_| !is_mover && !traits.contains(Traits::LOOSE));
        match shape {
            Some(shape) => still.set_with(id, shape, source.properties(traits)),
            None => _ = still.remove(id),
        }
        match shape.filter(|_| traits.contains(Traits::FOR_LAMPS) && cfg!(feature = "shadows")) {
            Some(_) => balls.set(id, source.ball()),
            None => _ = balls.remove(id),
        }
        searched.iter_mut().for_each(|searched| source.enter(id, searched));
    }
}
