//! Getting out of other characters.

use glam::DVec3;

use super::{Character, Gait, Touch, Walk};

/// Its multiples spread evenly around a circle.
const GOLDEN_ANGLE: f64 = 2.399963229728653;

impl Walk<'_> {
    /// Gets out of others of its batch. That comes before its move, after which two in one spot
    /// would each be ahead of the other. Returns its ground, and its way if it has to wade.
    pub(super) fn make_room(&mut self, character: &Character) -> (Option<Touch>, Option<DVec3>) {
        // Of those that wade together only the first may stop.
        let goes_on = character.is_wading && self.world.overlaps_earlier_wader(self.position);
        if !(goes_on || self.world.overlaps_crowd(self.position)) {
            return (character.ground, None);
        }
        // One that has begun to wade goes on until it is free, or a push might take it back.
        if !character.is_wading {
            let touches = self.stride.touches().len();
            let ground = self.settle(Gait::Plain);
            if self.jam <= self.skin {
                return (ground, None);
            }
            // In a pile the pushes cancel. So it wades through the others, each its own way.
            self.position = character.position;
            self.stride.truncate(touches);
        }
        let way = self.heading(character) * (self.world.controller.width / 2.0);
        // What it wants may not hold it back.
        self.wanted += way * (1.0 - (self.wanted.dot(way) / way.length_squared()).min(0.0));
        self.world.meets_crowd = false;
        (character.ground, Some(way))
    }

    /// A level direction, which it keeps until that is [barred](Self::is_barred).
    fn heading(&self, &Character { id, detours, .. }: &Character) -> DVec3 {
        let turns = f64::from(id.unwrap_or(0)) + f64::from(detours);
        let (sine, cosine) = libm::sincos(turns * GOLDEN_ANGLE);
        let may_be_flat = self.position.z == 0.0 && self.up.z == 0.0;
        if may_be_flat {
            // Those that go the same way part by their speeds.
            self.up.cross(DVec3::Z) * (sine.signum() * (0.75 + 0.25 * cosine))
        } else {
            let (x, y) = self.up.any_orthonormal_pair();
            x * cosine + y * sine
        }
    }

    /// Whether it has fallen well short of the `way` that it was to wade `from` somewhere. Sliding
    /// along a wall does, since all that did so would have to find places in one row.
    pub(super) fn is_barred(&self, from: DVec3, way: DVec3) -> bool {
        (self.position - from).dot(way) < 0.75 * way.length_squared()
    }
}
