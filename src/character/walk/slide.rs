//! Sweeping the shape along what it meets, up onto steps and down to the ground.

use glam::DVec3;

use super::super::stairs::Step;
use super::super::world::Near;
use super::{GLANCING, Gait, Planes, ROUNDS, Touch, Walk, narrow, wide};

impl Walk<'_> {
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
    pub(super) fn slide(
        &mut self,
        mut target: DVec3,
        planes: &mut Planes,
        gait: Gait,
    ) -> Option<(Touch, DVec3)> {
        self.target = Some(target);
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

    pub(super) fn step_at(&self, near: &Near) -> Option<Step> {
        Step::at(&self.world, near, self.base?, self.skin)
    }

    /// Lifts it over what it has walked into, if that is a step. Returns whether it rose.
    pub(super) fn climb(&mut self, near: &Near) -> bool {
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

    /// Goes down onto whatever is within `depth`, and returns whether anything is. Ground may be
    /// lower by as much as it slopes over the `way` that was just gone.
    pub(super) fn descend(&mut self, depth: f64, way: DVec3) -> bool {
        let (controller, depth) = (self.world.controller, depth + 2.0 * self.skin);
        let length = depth + (way.length() / controller.run).min(controller.width);
        let is_near = |(t, near): &(f64, Near)| {
            let slope = controller
                .is_ground(near.normal)
                .then(|| way.dot(near.normal) / near.normal.dot(self.up));
            t * length <= depth + slope.unwrap_or(0.0).max(0.0)
        };
        self.target = None;
        let sweep = |shift: DVec3| {
            self.world.sweep(self.position + shift, self.up * -length).filter(is_near)
        };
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
}
