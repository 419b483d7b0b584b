//! What is known of each entity, by its index. That is also its id in a scene.

use core::any::TypeId;

use bevy_camera::visibility::RenderLayers;
use bevy_ecs::entity::{EntityGeneration, EntityHashMap, EntityIndex, EntityIndexSet};
use bevy_ecs::prelude::*;

use crate::layers::{self, HIGH};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub(crate) struct Traits: u8 {
        /// It is shown, and has the components that Bevy asks for in each case.
        const FOR_CAMERAS = 1;
        const FOR_SUNS = 1 << 1;
        const FOR_LAMPS = 1 << 2;
        const RANGED = 1 << 3;
        /// No scene decides whether it is seen: it gets Bevy's own test.
        const LOOSE = 1 << 4;
        /// That test passes it wherever it is.
        const EVERYWHERE = 1 << 5;
        /// Its shape is its `Aabb`, and is valid and finite.
        const BOXED = 1 << 6;
        /// A move changes nothing of its object but the shape.
        const PLAIN = 1 << 7;
    }
}

/// It is small, because listing what is seen mostly waits for these.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    pub layers: u64,
    /// Of the entity with this index. The world cannot say, for it may have reused the index since.
    generation: EntityGeneration,
    /// Its place in [`Roster::class_sets`].
    pub classes: u16,
    pub traits: Traits,
    is_used: bool,
}

impl Record {
    pub const UNUSED: Self = Self {
        layers: 0,
        generation: EntityGeneration::FIRST,
        classes: 0,
        traits: Traits::empty(),
        is_used: false,
    };

    /// The entity, given the `id` under which this is.
    #[inline]
    pub fn entity(&self, id: u32) -> Entity {
        let index = EntityIndex::from_raw_u32(id).expect("an id is an entity's index");
        Entity::from_index_and_generation(index, self.generation)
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
    /// The [loose](Traits::LOOSE) entities that cameras may see, and those that lights may.
    pub loose: [EntityIndexSet; 2],
}

impl Roster {
    /// The owner of an id that a scene returned.
    pub fn owner(&self, id: u32) -> Entity {
        self.records[id as usize].entity(id)
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        (0..)
            .zip(&self.records)
            .filter(|(_, record)| record.is_used)
            .map(|(id, record)| record.entity(id))
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&Record> {
        self.records
            .get(entity.index_u32() as usize)
            .filter(|record| record.is_used && record.generation == entity.generation())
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
        self.records.resize(self.records.len().max(index + 1), Record::UNUSED);
        self.remove(self.owner(entity.index_u32()));
        let (mask, classes) = (layers::mask(layers), self.class_set(classes));
        self.records[index] = Record {
            layers: mask,
            generation: entity.generation(),
            classes,
            traits,
            is_used: true,
        };
        if mask & HIGH != 0 {
            self.high_layers.insert(entity, layers.clone());
        }
        for (loose, audience) in self.loose.iter_mut().zip([Traits::FOR_CAMERAS, Traits::FOR_SUNS])
        {
            loose.extend(traits.contains(Traits::LOOSE | audience).then_some(entity));
        }
    }

    /// Returns whether `entity` owned its id, which a later entity may have taken over.
    pub fn remove(&mut self, entity: Entity) -> bool {
        if self.get(entity).is_none() {
            return false;
        }
        self.records[entity.index_u32() as usize] = Record::UNUSED;
        self.high_layers.remove(&entity);
        self.loose.iter_mut().for_each(|loose| _ = loose.swap_remove(&entity));
        true
    }

    fn class_set(&mut self, classes: &[TypeId]) -> u16 {
        let is_it = |set: &Vec<usize>| set.iter().map(|&place| &self.classes[place]).eq(classes);
        if let Some(place) = self.class_sets.iter().position(is_it) {
            return place as u16;
        }
        let mut place_of = |class: &TypeId| {
            self.classes.iter().position(|known| known == class).unwrap_or_else(|| {
                self.classes.push(*class);
                self.classes.len() - 1
            })
        };
        self.class_sets.push(classes.iter().map(&mut place_of).collect());
        u16::try_from(self.class_sets.len() - 1).expect("there are at most 65,536 lists of classes")
    }
}
