//! Bringing the scene up to date, in one edit a frame.

use bevy_camera::primitives::Aabb;
use bevy_camera::visibility::VisibilityRange;
use bevy_ecs::prelude::*;
use bevy_transform::components::GlobalTransform;
use cullet::{Edit, Shape};

use crate::changes::{Stale, Writes};
use crate::describe::{Bounded, Source, is_regular, placed};
use crate::index::Index;
use crate::layers::HIGH;

type Mover = (Entity, &'static GlobalTransform, Option<&'static Aabb>, Has<VisibilityRange>);

/// A copy of every shape, so that a frame in which most things move can go through the scene in
/// the tree's order and not in the world's.
#[derive(Default)]
pub(crate) struct Shapes {
    by_id: Vec<Shape>,
    /// The ids whose shapes the scene has yet to get.
    moved: Vec<u32>,
}

impl Shapes {
    fn insert(&mut self, id: u32, shape: Shape) {
        let index = id as usize;
        self.by_id.resize(self.by_id.len().max(index + 1), cullet::Aabb::EMPTY.into());
        self.by_id[index] = shape;
    }

    fn flush(&mut self, edit: &mut Edit, objects: usize) {
        if self.moved.len() > objects / 2 {
            edit.set_all(|id| Some(self.by_id[id as usize]));
        } else {
            edit.extend(self.moved.iter().map(|&id| (id, self.by_id[id as usize])));
        }
        self.moved.clear();
    }
}

pub(crate) fn sync(
    mut index: ResMut<Index>,
    mut stale: ResMut<Stale>,
    mut shapes: Local<Shapes>,
    movers: Query<Mover, (Changed<GlobalTransform>, Bounded)>,
    writes: Writes,
    sources: Query<Source>,
) {
    let Index { scene, owners, high_layers, irregular } = &mut *index;
    let stale = &mut stale.0;
    writes.append_to(stale);
    // They are few, and reading them every frame spares a look-up for each entity that moves.
    stale.append(irregular);

    // The common change is a box that moves and keeps its properties.
    movers.iter().for_each(|(entity, transform, aabb, has_range)| {
        match aabb.map(|aabb| placed(aabb, transform)) {
            Some(shape) if !has_range && is_regular(&shape) && owners.contains(entity) => {
                shapes.by_id[entity.index_u32() as usize] = shape;
                shapes.moved.push(entity.index_u32());
            }
            _ => stale.push(entity),
        }
    });
    let objects = scene.len();
    let mut edit = scene.edit();
    shapes.flush(&mut edit, objects);

    stale.sort_unstable();
    stale.dedup();
    for entity in stale.drain(..) {
        let id = entity.index_u32();
        high_layers.remove(&entity);
        let source = sources.get(entity).ok();
        let Some((shape, source)) = source.and_then(|source| Some((source.shape()?, source)))
        else {
            if owners.remove(entity) {
                edit.remove(id);
            }
            continue;
        };
        let mut properties = source.properties();
        if properties.layers & HIGH != 0 {
            high_layers.insert(entity, source.layers().clone());
        }
        if !is_regular(&shape) {
            properties.hidden = true;
            irregular.push(entity);
        }
        owners.insert(entity);
        shapes.insert(id, shape);
        edit.set_with(id, shape, properties);
    }
}
