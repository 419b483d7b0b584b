//! The scene, and what ties its ids to entities.

use bevy_camera::visibility::RenderLayers;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use cullet::Scene;

/// The world as it was at the last update. An object's id is its entity's index.
#[derive(Resource, Default)]
pub(crate) struct Index {
    pub scene: Scene,
    pub owners: Owners,
    /// The layers of each entity whose mask has [`HIGH`](crate::layers::HIGH).
    pub high_layers: EntityHashMap<RenderLayers>,
    /// Entities whose bounds are not [regular](crate::describe::is_regular). No view of the scene
    /// sees them: they get Bevy's own test.
    pub irregular: Vec<Entity>,
}

impl Index {
    /// Whether an entity whose mask meets that of `wanted` really is on one of those layers.
    pub fn confirms(&self, entity: Entity, wanted: &RenderLayers) -> bool {
        self.high_layers.get(&entity).is_none_or(|layers| layers.intersects(wanted))
    }
}

/// The entity under each id. The world cannot say, for it may have reused the index since.
#[derive(Default)]
pub(crate) struct Owners(Vec<Option<Entity>>);

impl Owners {
    pub fn get(&self, id: u32) -> Option<Entity> {
        *self.0.get(id as usize)?
    }

    /// The owner of an id that the scene returned.
    pub fn of(&self, id: u32) -> Entity {
        self.get(id).expect("every object in the scene has an owner")
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity.index_u32()) == Some(entity)
    }

    pub fn insert(&mut self, entity: Entity) {
        let index = entity.index_u32() as usize;
        self.0.resize(self.0.len().max(index + 1), None);
        self.0[index] = Some(entity);
    }

    /// Returns whether `entity` owned its id, which a later entity may have taken over.
    pub fn remove(&mut self, entity: Entity) -> bool {
        let owned = self.contains(entity);
        if owned {
            self.0[entity.index_u32() as usize] = None;
        }
        owned
    }
}
