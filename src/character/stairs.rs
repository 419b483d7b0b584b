//! Telling a step from a wall or a cliff.
//!
//! The normal of a contact cannot: a round foot meets the nose of a low step at any angle. So rays
//! look at what lies beyond the contact. The answer is then the same at any speed and for any
//! shape.

use glam::DVec3;

use super::wide;
use super::world::{Near, World};

/// Something that is too steep to walk on, but low enough to get onto.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// How high the feet must go.
    pub height: f64,
    /// The normal of its top, unless it has none at the contact, like a pipe or a sloping kerb.
    pub tread: Option<DVec3>,
    /// Level, of unit length, and into it.
    pub inwards: DVec3,
}

impl Step {
    /// The one that a character has met, if it stands on something at the height `base`.
    pub fn at(world: &World, near: &Near, base: f64, skin: f64) -> Option<Self> {
        let (controller, point) = (world.controller, wide(near.touch.point));
        let (up, limit) = (controller.up, base + controller.step + skin / 4.0);
        let room = limit - point.dot(up);
        if controller.step == 0.0 || room < 0.0 || near.normal.dot(up) < -0.5 {
            return None;
        }
        let inwards = (-near.normal).reject_from_normalized(up).try_normalize()?;

        // A step that is just as deep as it must be should not pass or fail by rounding.
        let tread = controller.tread - skin / 2.0;
        // A slope that is steeper than the limit all along comes up through this ray.
        let (above, ahead) =
            (point + up * room, ((room + skin) * controller.run + skin).max(tread));
        let blocked = world.ray(above - inwards * skin, inwards * (ahead + skin));
        if blocked.is_some_and(|(t, _)| t * (ahead + skin) < 3.0 * skin) {
            return None;
        }
        let below = room + skin / controller.run + skin;
        let top = world.ray(above + inwards * skin, up * -below);
        let onto_tread = top
            .filter(|(t, top)| *t > 0.0 && controller.is_ground(top.normal))
            .and_then(|(t, top)| {
                let (height, along) =
                    (limit - t * below, inwards.reject_from_normalized(top.normal));
                let over = above + up * (height - limit + skin) + inwards * skin;
                let is_deep = world
                    .ray(over, along * (tread - skin).max(0.0))
                    .is_none_or(|(_, it)| controller.is_ground(it.normal));
                is_deep.then_some(Self {
                    height: height.max(point.dot(up)),
                    tread: Some(top.normal),
                    inwards,
                })
            });
        onto_tread.or(blocked.is_none().then_some(Self { height: limit, tread: None, inwards }))
    }
}
