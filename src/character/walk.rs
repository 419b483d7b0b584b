//! One step of one character.

use glam::DVec3;

use super::planes::Planes;
use super::pose::{Pose, turn_about};
use super::stairs::Step;
use super::world::{Near, Nears, World};
use super::{Character, Stride, Touch, narrow, wide};
use crate::{Manifolds, Queries};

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
            world,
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
            is_dropping: false,
            jam: 0.0,
        };
        walk.begin();
        walk
    }

    /// Begins a pace or a flight from where it is.
    fn begin(&mut self) {
        let controller = self.world.controller;
        self.grain =
            f64::from(f32::EPSILON) * (self.position.abs().max_element() + controller.size);
        (self.skin, self.start, self.lean) =
            (controller.skin.max(8.0 * self.grain), self.position, None);
    }

    /// Takes `character` along by as much as its ground has moved since its last step.
    pub fn ride(
        world: World<'a>,
        character: &mut Character,
        contacts: &'a mut Manifolds,
        stride: &'a mut Stride,
    ) {
        let Some(ground) = character.ground else { return };
        let pose = world.query.shape_of(ground.id).map_or(Pose::Unknown, |it| Pose::of(&it));
        let Some(motion) = core::mem::replace(&mut character.pose, pose).motion_to(&pose) else {
            return;
        };
        let (from, feet) = (character.position, character.position + world.controller.feet);
        let way = motion.transform_point3(feet) - feet;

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
        let ground = if world.overlaps_crowd(walk.position) {
            walk.make_room(character.id)
        } else {
            character.ground
        };
        let ground = walk.travel(ground);
        let (position, is_dropping) = (walk.position, walk.is_dropping);
        stride.moved = narrow(position - character.position);
        let pose = match ground {
            Some(ground) if character.ground.is_some_and(|it| it.id == ground.id) => character.pose,
            Some(ground) => {
                world.query.shape_of(ground.id).map_or(Pose::Unknown, |it| Pose::of(&it))
            }
            None => Pose::Unknown,
        };
        *character = Character { position, ground, pose, is_dropping, ..*character };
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
        self.begin();
        self.settle(Gait::Plain)
    }

    /// Gets out of others of its batch, and returns its ground. That comes before its move, after
    /// which two in one spot would each be ahead of the other.
    fn make_room(&mut self, id: Option<u32>) -> Option<Touch> {
        let ground = self.settle(Gait::Plain);
        if self.jam > self.skin {
            // In a pile the pushes cancel. So it wades through the others, each its own way.
            const GOLDEN_ANGLE: f64 = 2.399963229728653;
            let (sine, cosine) = libm::sincos(f64::from(id.unwrap_or(0)) * GOLDEN_ANGLE);
            let (x, y) = self.up.any_orthonormal_pair();
            let may_be_flat = self.position.z == 0.0 && self.up.z == 0.0;
            let way = if may_be_flat {
                self.up.cross(DVec3::Z) * sine.signum()
            } else {
                x * cosine + y * sine
            };
            self.wanted += way * self.jam.min(self.world.controller.width / 4.0);
            self.world.meets_crowd = false;
        }
        ground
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
        let rise = -way.dot(normal) / normal.dot(self.up);
        planes.add(normal, from, self.skin);
        self.slide(
            from + way + self.up * if snap > 0.0 { rise } else { rise.max(0.0) },
            &mut planes,
            gait,
        );
        if self.lean.is_none()
            && let Some(ground) = self.settle(gait)
        {
            return Some(ground);
        }

        let (aloft, was_lifted) = (self.position, self.lean.is_some());
        let (aloft_touches, has_landed) = (
            self.stride.touches().len(),
            self.descend((aloft - from).dot(self.up).max(0.0) + snap),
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

    /// Goes a `way` until it is a skin from something, and returns that with where it would have
    /// touched.
    fn advance(&mut self, way: DVec3) -> Option<(Near, DVec3)> {
        let from = self.position;
        let Some((t, near)) = self.world.sweep(from, way) else {
            self.position += way;
            return None;
        };
        let approach = -way.dot(near.normal);
        if approach * t > self.skin {
            self.position += way * (t - self.skin / approach);
        }
        self.stride.note(near.touch);
        Some((near, wide(narrow(from)) + way * t))
    }

    /// Heads for `target` along whatever it meets. If it lands, returns on what, and where it was
    /// heading.
    fn slide(
        &mut self,
        mut target: DVec3,
        planes: &mut Planes,
        gait: Gait,
    ) -> Option<(Touch, DVec3)> {
        for _ in 0..ROUNDS {
            let goal = planes.goal([self.start, self.position, target]);
            if goal == self.position {
                break;
            }
            let way = goal - self.position;
            let (near, touching) = self.advance(way)?;
            if gait == Gait::Flying && self.can_stand_on(near.normal) {
                return Some((near.touch, goal));
            } else if gait == Gait::Climbing && self.climb(&near) {
                target += self.up * (self.position - target).dot(self.up).max(0.0);
                planes.clear();
            } else {
                planes.add(near.normal, touching, 0.0);
            }
        }
        None
    }

    fn step_at(&self, near: &Near) -> Option<Step> {
        Step::at(&self.world, near, self.base?, self.skin)
    }

    /// Lifts it over what it has walked into, if that is a step. Returns whether it rose.
    fn climb(&mut self, near: &Near) -> bool {
        let way = self.level(self.wanted);
        if self.world.controller.is_ground(near.normal)
            || way.dot(near.normal) >= -GLANCING * way.length()
        {
            return false;
        }
        let (Some(step), feet) = (self.step_at(near), self.feet()) else { return false };
        let lift = step.height + self.skin - feet;
        if lift <= self.grain {
            return false;
        }
        self.advance(self.up * lift);
        if self.feet() <= feet + self.grain {
            return false;
        }
        if step.tread.is_some() {
            self.base = self.base.map(|base| base.max(step.height));
        }
        self.lean = Some(step.inwards);
        true
    }

    /// Goes down onto whatever is within `depth`, and returns whether anything is.
    fn descend(&mut self, depth: f64) -> bool {
        let length = depth + 2.0 * self.skin;
        let sweep = |shift: DVec3| self.world.sweep(self.position + shift, self.up * -length);
        // After a short way, only its skin is over the step. A shape that leans in by that much
        // finds it.
        let leaning = self.lean.and_then(|inwards| sweep(inwards * (1.25 * self.skin)));
        let leaning = leaning.filter(|&(t, _)| t > 0.0).map(|(t, _)| t * length - self.skin);
        let own = sweep(DVec3::ZERO).map(|(t, near)| {
            t * length
                - self.skin
                    / if leaning.is_some() { 1.0 } else { near.normal.dot(self.up).max(0.5) }
        });
        let Some(fall) = own.into_iter().chain(leaning).reduce(f64::min) else { return false };
        self.position -= self.up * fall.max(0.0);
        true
    }

    /// Puts its skin back on, and returns what it then stands on. If it is climbing and has come up
    /// against a step, it is lifted instead.
    fn settle(&mut self, gait: Gait) -> Option<Touch> {
        let (all, mut ground) = (&mut Nears::new(), None);
        for round in 0..ROUNDS {
            self.is_dropping = self.world.feel(self.position, 2.0 * self.skin, self.contacts, all);
            let is_jam = |it: &&Near| it.gap < 0.0 && self.world.is_replaced(it.touch.id);
            self.jam = all.iter().filter(is_jam).fold(0.0, |most, it| most.max(-it.gap));
            let (mut planes, felt_at) = (self.planes(), wide(narrow(self.position)));
            for near in &*all {
                self.stride.note(near.touch);
                let is_pressed = (0.0..self.skin - self.grain).contains(&near.gap);
                if gait == Gait::Climbing && is_pressed && self.climb(near) {
                    return None;
                }
                planes.add(near.normal, felt_at, near.gap);
            }
            ground = self.ground_among(all, &planes);
            let sink =
                ground.map_or(0.0, |_| planes.room_below(self.position).min(1.4 * self.skin));
            let goal = planes.goal([self.start, self.position, self.position - self.up * sink]);
            let push = goal.distance(self.position);
            if push <= 1.5 * self.skin
                && round + 1 < ROUNDS
                && let Some(side) = side_of_sheet(all)
            {
                self.position += side * (2.0 * self.grain);
                continue;
            } else if push <= 1.5 * self.skin {
                // Whatever it has not felt is farther than that. Less than a float is noise.
                self.position = if push < self.grain { self.position } else { goal };
                break;
            }
            let world = World { leaving: all, ..self.world };
            let mut pushed =
                Walk { world, start: goal, contacts: self.contacts, stride: self.stride, ..*self };
            pushed.slide(goal, &mut planes, Gait::Plain);
            (self.start, self.position) = (goal, pushed.position);
        }
        ground
    }

    fn ground_among(&self, all: &[Near], planes: &Planes) -> Option<Touch> {
        let rise = |near: &Near| near.normal.dot(self.up);
        // It stays with a platform for as long as it has a foot on it.
        let rank = |near: &Near| (Some(near.touch.id) == self.ground_id, rise(near));
        let best = |a: &'_ Near, b: &'_ Near| if rank(b) > rank(a) { *b } else { *a };
        let grounds = all.iter().filter(|it| self.can_stand_on(it.normal));
        if let Some(ground) = grounds.copied().reduce(|a, b| best(&a, &b)) {
            return Some(ground.touch);
        }
        let below = || all.iter().filter(|it| rise(it) > 1e-3);
        let on_step = |near: &Near| {
            let is_underfoot = wide(near.touch.point).dot(self.up) - self.feet()
                <= 2.0 * self.world.controller.step;
            let step = is_underfoot.then(|| self.step_at(near))??;
            Some(Touch { normal: narrow(step.tread.unwrap_or(self.up)), ..near.touch })
        };
        // Between two slopes that are each too steep it could otherwise never jump out.
        let in_crevice = || {
            let side = below().copied().reduce(|a, b| best(&a, &b))?;
            let normal = planes.reaction().filter(|&it| self.can_stand_on(it))?;
            Some(Touch { normal: narrow(normal), ..side.touch })
        };
        below().find_map(on_step).or_else(in_crevice)
    }
}

/// A side to take, if the shape's very middle is in a sheet that has triangles facing both ways.
fn side_of_sheet(all: &[Near]) -> Option<DVec3> {
    let has_twin = |near: &&Near| {
        let is_twin = |it: &Near| it.gap == near.gap && it.normal.dot(near.normal) < -0.9999;
        near.gap < 0.0 && near.touch.triangle.is_some() && all.iter().any(is_twin)
    };
    all.iter().find(has_twin).map(|it| it.normal)
}
