//! Getting out of things, putting the skin back on, and telling the ground.

use glam::DVec3;

use super::super::world::{Near, Nears, deepest};
use super::{Gait, Planes, ROUNDS, Touch, Walk, World, narrow, wide};

impl Walk<'_> {
    /// Puts its skin back on, and returns what it then stands on. If it is climbing and has come up
    /// against a step, it is lifted instead.
    pub(super) fn settle(&mut self, gait: Gait) -> Option<Touch> {
        let (all, mut ground) = (&mut Nears::new(), None);
        for round in 0..ROUNDS {
            self.is_dropping = self.world.feel(self.position, 2.0 * self.skin, self.contacts, all);
            let hidden = &take_hidden(all, self.grain);
            self.jam = deepest(all.iter().filter(|it| self.world.is_replaced(it.touch.id)));
            self.stride.crushed = deepest(&*all) as f32;
            let mut is_any_pressed = false;
            let (mut planes, felt_at) = (self.planes(), wide(narrow(self.position)));
            for near in &*all {
                self.stride.note(near.touch);
                let is_pressed = (0.0..self.skin - self.grain).contains(&near.gap);
                if gait == Gait::Climbing && is_pressed && self.climb(near) {
                    return None;
                }
                is_any_pressed |= is_pressed && !self.world.controller.is_ground(near.normal);
                planes.add(near.normal, felt_at, near.gap);
            }
            ground = self.ground_among(all, &planes);
            let sink =
                ground.map_or(0.0, |_| planes.room_below(self.position).min(1.4 * self.skin));
            // One of them may be the other wall of a corner.
            for near in hidden
                .iter()
                .filter(|it| it.normal.dot(self.up).abs() < self.world.controller.flatness)
            {
                planes.add(near.normal, felt_at, near.gap);
            }
            // A sweep does not notice a wall whose skin it only enters. Backing straight out of
            // that would overshoot a wide corner from side to side, so it takes aim again.
            let rest = self
                .target
                .take()
                .filter(|_| is_any_pressed)
                .map_or(DVec3::ZERO, |it| it - self.position);
            let rest = if ground.is_some() { self.level(rest) } else { rest };
            let goal =
                planes.goal([self.start, self.position, self.position + rest - self.up * sink]);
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
                self.stride.crushed = (f64::from(self.stride.crushed) - push).max(0.0) as f32;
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

/// Takes out the surfaces that the shape cannot reach from where it is, for they lie in or behind a
/// nearer one. The corner of a tile in a wall would otherwise pass for ground.
fn take_hidden(all: &mut Nears, grain: f64) -> Nears {
    let hides = |front: &Near, near: &Near| {
        (0.0..near.gap - grain).contains(&front.gap)
            && front.normal.dot(near.normal) < 0.999
            && (near.middle - front.middle).dot(front.normal) <= 2.0 * grain + front.gap / 8.0
    };
    let mut hidden = Nears::new();
    for index in (0..all.len()).rev() {
        if all.iter().any(|front| hides(front, &all[index])) {
            hidden.push(all.remove(index));
        }
    }
    hidden
}
