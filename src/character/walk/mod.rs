//! One step of one character: flying and walking in turn.

mod ride;
mod settle;
mod slide;
mod wade;

use glam::DVec3;

use super::planes::Planes;
use super::pose::Pose;
use super::world::World;
use super::{Character, Stride, Touch, narrow, wide};
use crate::Manifolds;

/// The most sweeps in one slide, and the most pushes out of an overlap.
const ROUNDS: usize = 8;

/// A long walk is cut into at most this many paces, so that it follows the ground.
const MOST_PACES: f64 = 32.0;

/// How often a step can change between flying and walking.
const PHASES: usize = 4;

/// A motion counts as going towards or away from a surface from this sine of their angle on.
const GLANCING: f64 = 1e-4;

/// What a slide does about ground and steps.
#[derive(Clone, Copy, PartialEq)]
enum Gait {
    /// It ends where it lands.
    Flying,
    Climbing,
    /// Every surface is only a plane.
    Plain,
}

pub(super) struct Walk<'a> {
    world: World<'a>,
    contacts: &'a mut Manifolds,
    stride: &'a mut Stride,
    up: DVec3,
    /// The gap between two floats where it is, and the skin there.
    grain: f64,
    skin: f64,
    wanted: DVec3,
    /// Where the present pace or flight began.
    start: DVec3,
    position: DVec3,
    /// Where its last slide was heading, until it has settled.
    target: Option<DVec3>,
    /// The object that it stood on.
    ground_id: Option<u32>,
    /// While it walks, the height that steps are measured from.
    base: Option<f64>,
    /// Into the step that it has been lifted for.
    lean: Option<DVec3>,
    is_dropping: bool,
    /// How deep it has been left in another of its batch.
    jam: f64,
}

impl<'a> Walk<'a> {
    fn new(
        world: World<'a>,
        character: &Character,
        wanted: DVec3,
        contacts: &'a mut Manifolds,
        stride: &'a mut Stride,
    ) -> Self {
        let (controller, position) = (world.controller, character.position);
        let mut walk = Self {
            world: World {
                is_rising: wanted.dot(controller.up) > GLANCING * wanted.length(),
                ..world
            },
            contacts,
            stride,
            up: controller.up,
            grain: 0.0,
            skin: 0.0,
            wanted,
            start: position,
            position,
            ground_id: character.ground.map(|it| it.id),
            base: None,
            lean: None,
            target: None,
            is_dropping: false,
            jam: 0.0,
        };
        walk.begin();
        walk
    }

    /// Begins a pace or a flight from where it is.
    fn begin(&mut self) {
        let controller = self.world.controller;
        self.target = None;
        self.grain =
            f64::from(f32::EPSILON) * (self.position.abs().max_element() + controller.size);
        (self.skin, self.start, self.lean) =
            (controller.skin.max(8.0 * self.grain), self.position, None);
    }

    /// Moves a `character` that has ridden.
    pub fn step(
        world: World<'a>,
        character: &mut Character,
        wanted: DVec3,
        contacts: &'a mut Manifolds,
        stride: &'a mut Stride,
    ) {
        let is_sound = |point: DVec3| point.as_vec3().is_finite();
        if !is_sound(character.position) {
            return;
        }
        let wanted = if is_sound(character.position + wanted) { wanted } else { DVec3::ZERO };
        let mut walk = Walk::new(world, character, wanted, contacts, stride);
        let (ground, wade) = walk.make_room(character);
        let ground = walk.travel(ground);
        let is_barred = wade.is_some_and(|way| walk.is_barred(character.position, way));
        let (is_wading, detours) =
            (wade.is_some(), character.detours.wrapping_add(is_barred.into()));
        let (position, is_dropping) = (walk.position, walk.is_dropping);
        stride.moved = narrow(position - character.position);
        let pose = match ground {
            Some(ground) if character.ground.is_some_and(|it| it.id == ground.id) => character.pose,
            Some(ground) => world.pose_of(ground.id),
            None => Pose::Unknown,
        };
        *character =
            Character { position, ground, pose, is_dropping, is_wading, detours, ..*character };
    }

    fn planes(&self) -> Planes<'a> {
        Planes::new(self.world.controller, self.skin)
    }

    fn level(&self, way: DVec3) -> DVec3 {
        way.reject_from_normalized(self.up)
    }

    fn feet(&self) -> f64 {
        (self.position + self.world.controller.feet).dot(self.up)
    }

    /// Whether it jumps off a surface.
    fn leaves(&self, normal: DVec3) -> bool {
        self.wanted.dot(normal).min(self.wanted.dot(self.up)) > GLANCING * self.wanted.length()
    }

    fn can_stand_on(&self, normal: DVec3) -> bool {
        self.world.controller.is_ground(normal) && !self.leaves(normal)
    }

    /// Flies and walks in turn, and returns the ground that it ends on.
    fn travel(&mut self, ground: Option<Touch>) -> Option<Touch> {
        let (mut ground, mut rest) =
            (ground.filter(|it| !self.leaves(wide(it.normal))), self.wanted);
        for _ in 0..PHASES {
            if let Some(ground) = ground.take() {
                let end = self.walk(ground, &mut rest);
                if end.is_some() || rest == DVec3::ZERO {
                    return end;
                }
            }
            self.begin();
            self.base = None;
            let Some((landing, goal)) =
                self.slide(self.position + rest, &mut self.planes(), Gait::Flying)
            else {
                break;
            };
            (ground, rest) = (Some(landing), goal - self.position);
        }
        self.settle(Gait::Plain)
    }

    /// Goes the level part of `rest` for as long as there is ground, and leaves in it what is then
    /// left to fly.
    fn walk(&mut self, mut ground: Touch, rest: &mut DVec3) -> Option<Touch> {
        let (level, fall) = (self.level(*rest), self.up * rest.dot(self.up).min(0.0));
        let paces =
            libm::ceil(2.0 * level.length() / self.world.controller.width).clamp(1.0, MOST_PACES);
        for left in (0..paces as u32).rev() {
            *rest = level * (f64::from(left) / paces) + fall;
            let gait = if level == DVec3::ZERO { Gait::Plain } else { Gait::Climbing };
            ground = self.pace(&ground, level / paces, gait)?;
        }
        Some(ground)
    }

    /// Goes a level `way` from some `ground`, and then down onto what is there.
    fn pace(&mut self, ground: &Touch, way: DVec3, gait: Gait) -> Option<Touch> {
        self.begin();
        let (from, touches, snap) =
            (self.position, self.stride.touches().len(), self.world.controller.snap);
        self.base = Some(wide(ground.point).dot(self.up).max(self.feet() - self.skin));
        let (normal, mut planes) = (wide(ground.normal).normalize(), self.planes());
        planes.add(normal, from, self.skin);
        // Uphill the plane lifts it, by as much as it gets ahead.
        let fall = if snap > 0.0 { (way.dot(normal) / normal.dot(self.up)).max(0.0) } else { 0.0 };
        self.slide(from + way - self.up * fall, &mut planes, gait);
        if self.lean.is_none()
            && let Some(ground) = self.settle(gait)
        {
            return Some(ground);
        }

        let (aloft, was_lifted) = (self.position, self.lean.is_some());
        let aloft_touches = self.stride.touches().len();
        let has_landed = self.descend(
            (aloft - from).dot(self.up).max(0.0) + snap,
            if snap > 0.0 { way } else { DVec3::ZERO },
        );
        if (has_landed || was_lifted)
            && let Some(ground) = self.settle(Gait::Plain)
        {
            return Some(ground);
        }
        if !was_lifted {
            // What is below is too steep to snap to.
            self.stride.truncate(aloft_touches);
            self.position = aloft;
        } else if has_landed && (self.position - from).dot(self.up) > self.skin {
            // It would have gained height on a cliff.
            self.stride.truncate(touches);
            self.position = from;
            return self.pace(ground, way, Gait::Plain);
        }
        None
    }
}
