//! What is known of each entity, by its index. That is also its id in a scene.

use core::any::TypeId;

use bevy_camera::visibility::RenderLayers;
use bevy_ecs::entity::{EntityHashMap, EntityIndexSet};
use bevy_ecs::prelude::*;

use crate::layers::{self, HIGH};

#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    /// Whether it is shown, and has the components that Bevy asks for in each case.
    pub is_for_cameras: bool,
    pub is_for_suns: bool,
    pub is_for_lamps: bool,
    pub has_range: bool,
    /// No scene decides whether it is seen: it gets Bevy's own test.
    pub is_loose: bool,
    /// That test passes it wherever it is.
    pub is_everywhere: bool,
    /// Its box alone decides where it is seen.
    pub may_leave_tree: bool,
    /// A move changes nothing of its object but the shape.
    pub is_plain: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Record {
    /// The world cannot say, for it may have reused the index since. The placeholder is nobody.
    pub entity: Entity,
    pub layers: u64,
    /// Its place in [`Roster::class_sets`].
    pub classes: u32,
    pub traits: Traits,
}

impl Default for Record {
    fn default() -> Self {
        Self { entity: Entity::PLACEHOLDER, layers: 0, classes: 0, traits: Traits::default() }
    }
}

#[derive(Default)]
pub(crate) struct Roster {
    pub records: Vec<Record>,
    /// The layers of each entity whose mask has [`HIGH`].
    high_layers: EntityHashMap<RenderLayers>,
    /// Every visibility class that has been met, and the lists of them, by their places here.
    pub classes: Vec<TypeId>,
    pub class_sets: Vec<Vec<usize>>,
    /// The [loose](Traits::is_loose) entities that cameras may see, and those that lights may.
    pub loose: [EntityIndexSet; 2],
}

impl Roster {
    /// The owner of an id that a scene returned.
    pub fn owner(&self, id: u32) -> Entity {
        self.records[id as usize].entity
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&Record> {
        self.records.get(entity.index_u32() as usize).filter(|record| record.entity == entity)
    }

    /// Whether an entity whose mask meets that of `wanted` really is on one of those layers.
    pub fn confirms(&self, entity: Entity, wanted: &RenderLayers) -> bool {
        self.high_layers.get(&entity).is_none_or(|layers| layers.intersects(wanted))
    }

    pub fn insert(
        &mut self,
        entity: Entity,
        layers: &RenderLayers,
        classes: &[TypeId],
        traits: Traits,
    ) {
        let index = entity.index_u32() as usize;
        self.records.resize(self.records.len().max(index + 1), Record::default());
        self.remove(self.records[index].entity);
        let (mask, classes) = (layers::mask(layers), self.class_set(classes));
        self.records[index] = Record { entity, layers: mask, classes, traits };
        if mask & HIGH != 0 {
            self.high_layers.insert(entity, layers.clone());
        }
        for (loose, is_for_them) in
            self.loose.iter_mut().zip([traits.is_for_cameras, traits.is_for_suns])
        {
            loose.extend((traits.is_loose && is_for_them).then_some(entity));
        }
    }

    /// Returns whether `entity` owned its id, which a later entity may have taken over.
    pub fn remove(&mut self, entity: Entity) -> bool {
        if self.get(entity).is_none() {
            return false;
        }
        self.records[entity.index_u32() as usize] = Record::default();
        self.high_layers.remove(&entity);
        self.loose.iter_mut().for_each(|loose| _ = loose.swap_remove(&entity));
        true
    }

    fn class_set(&mut self, classes: &[TypeId]) -> u32 {
        let is_it = |set: &Vec<usize>| set.iter().map(|&place| &self.classes[place]).eq(classes);
        if let Some(place) = self.class_sets.iter().position(is_it) {
            return place as u32;
        }
        let mut place_of = |class: &TypeId| {
            self.classes.iter().position(|known| known == class).unwrap_or_else(|| {
                self.classes.push(*class);
                self.classes.len() - 1
            })
        };
        self.class_sets.push(classes.iter().map(&mut place_of).collect());
        self.class_sets.len() as u32 - 1
    }
}
