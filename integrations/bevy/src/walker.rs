//! Characters as entities.

use std::collections::HashSet;

use bevy_app::{App, PostUpdate};
use bevy_camera::visibility::VisibilitySystems;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use cullet::{Character, Controller};

/// A character that [`SpatialQuery::step`](crate::SpatialQuery::step) moves.
///
/// It passes through its own entity and that entity's descendants. To roll back, assign an older
/// clone.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Walker {
    /// Its shape and its settings, which may change at any step.
    pub controller: Controller,
    /// Its state, in world space.
    pub character: Character,
    /// The character knows only an index, which Bevy may give to another entity.
    pub(crate) ground: Option<Entity>,
}

impl Walker {
    /// One whose shape has its origin at `position`.
    pub fn new(controller: Controller, position: Vec3) -> Self {
        Self { controller, character: Character::new(position.to_array()), ground: None }
    }

    /// Where its shape has its origin.
    pub fn position(&self) -> Vec3 {
        self.character.position().into()
    }

    /// The entity that it stands on.
    pub fn ground(&self) -> Option<Entity> {
        self.ground.filter(|_| self.character.is_grounded())
    }
}

/// Each walker with each of its descendants. A query may not borrow the hierarchy to find them.
#[derive(Resource, Default)]
pub(crate) struct Bodies(HashSet<[Entity; 2]>);

impl Bodies {
    pub fn is_part(&self, walker: Entity, entity: Entity) -> bool {
        entity == walker || self.0.contains(&[walker, entity])
    }

    fn add(&mut self, walker: Entity, children: &Query<&Children>) {
        self.0.extend(children.iter_descendants(walker).map(|part| [walker, part]));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Bodies>()
        .add_observer(add_body)
        .add_systems(PostUpdate, list_bodies.in_set(VisibilitySystems::CheckVisibility));
}

/// It may step before the frame ends, and its meshes may be in the scene already.
fn add_body(event: On<Add<Walker>>, children: Query<&Children>, mut bodies: ResMut<Bodies>) {
    bodies.add(event.entity, &children);
}

fn list_bodies(
    walkers: Query<Entity, With<Walker>>,
    children: Query<&Children>,
    mut bodies: ResMut<Bodies>,
) {
    bodies.0.clear();
    walkers.iter().for_each(|walker| bodies.add(walker, &children));
}
