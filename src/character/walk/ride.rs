//! Going along with the ground.

use super::super::pose::turn_about;
use super::{Character, Gait, Stride, Touch, Walk, World, narrow, wide};
use crate::Manifolds;

impl<'a> Walk<'a> {
    /// Takes `character` along by as much as its ground has moved since its last step.
    pub fn ride(
        world: World<'a>,
        character: &mut Character,
        contacts: &'a mut Manifolds,
        stride: &'a mut Stride,
    ) {
        let doubt = f64::from(core::mem::take(&mut character.doubt));
        // Another of its batch is no platform, which could carry it into a third.
        let Some(ground) = character.ground.filter(|it| !world.is_replaced(it.id)) else { return };
        let pose = world.pose_of(ground.id);
        let Some(motion) = core::mem::replace(&mut character.pose, pose).motion_to(&pose) else {
            return;
        };
        let (from, feet) = (character.position, character.position + world.controller.feet);
        let way = motion.transform_point3(feet) - feet;
        // A shift rounds the ground and the pose in different ways, which is no motion. Nor is
        // the way to another object that has been given the ground's id.
        if way.abs().max_element() < 2.0 * doubt || way.length() > world.controller.carry {
            return;
        }

        // The platform is in its new place already, and so may the other riders be.
        let world = World { skipped: [character.id, Some(ground.id)], meets_crowd: false, ..world };
        let mut walk = Walk::new(world, character, way, contacts, stride);
        walk.slide(from + way, &mut walk.planes(), Gait::Plain);
        let carried = walk.position - from;
        let normal = motion.transform_vector3(wide(ground.normal)).normalize_or(walk.up);
        let normal = narrow(if world.controller.is_ground(normal) { normal } else { walk.up });
        character.ground =
            Some(Touch { point: narrow(wide(ground.point) + carried), normal, ..ground });
        character.position = walk.position;
        (stride.carried, stride.turned) =
            (narrow(carried), turn_about(&motion, world.controller.up) as f32);
    }
}
