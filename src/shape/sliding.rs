//! Which contacts stop a sliding sweep, and which of them comes first.

use glam::DVec3;

use super::Shape;
use super::cast::{Motion, Mover};
use super::float::{ROUNDING, max, min, wide};
use super::frame::Frame;

/// The sine of the steepest angle to a surface that still counts as moving along it.
pub(super) const GLANCING: f64 = 1e-6;

/// How deep a sliding shape may sit in its floor, relative to its coordinates and its size.
const PLAY: f64 = 4.0 * ROUNDING as f64;

impl Motion {
    /// Whether the contact at `t` stops a sliding mover.
    #[inline(never)]
    pub(super) fn runs_into(&self, shape: &Shape, t: f64) -> bool {
        let (normal, velocity) = (self.touch(shape, t).normal, wide(self.path.direction));
        if normal.dot(velocity) >= -GLANCING * velocity.length() {
            return false;
        }
        // A ball that rounding has left one step deep in its floor meets the next tile's edge at
        // the square root of that depth, which is no glancing angle. So it must go deeper, too.
        let across = normal.reject_from(velocity).normalize_or_zero();
        let round = self.is_round() || matches!(shape, Shape::Sphere(_));
        let shrink = || self.play(shape, t).dot(across.abs());
        !round || self.contact(shape, shrink(), f64::INFINITY).is_some()
    }

    /// What a hit on `shape` at `t` is compared by, to find the first. That is `t`, or a moment
    /// later where a sliding mover meets an edge: on a seam between two tiles it must meet the face
    /// of one, and not the side of the other.
    #[inline]
    pub(crate) fn precedence(&self, shape: impl FnOnce() -> Shape, t: f32) -> f32 {
        if self.slides { self.sliding_precedence(&shape(), t) } else { t }
    }

    #[inline(never)]
    fn sliding_precedence(&self, shape: &Shape, t: f32) -> f32 {
        self.touch(shape, self.exact_time(shape, t))
            .grace
            .map_or(t, |grace| min(max((f64::from(t) + grace) as f32, t.next_up()), f32::MAX))
    }

    /// How far rounding may have displaced the mover against `shape` at `t`, in each coordinate.
    pub(super) fn play(&self, shape: &Shape, t: f64) -> DVec3 {
        let velocity = wide(self.path.direction);
        let (size, turn) = match (self.mover, shape) {
            (Mover::Ball { radius }, Shape::Obb(obb)) => {
                let point = Frame::of_point(self.path.origin);
                let [doubt, growth] = Frame::of_obb(obb).doubt_near(&point, velocity);
                ([radius; 3], 2.0 * (doubt + growth * t))
            }
            (Mover::Ball { radius }, _) => ([radius; 3], DVec3::ZERO),
            // Its separating axes have the doubt of a rotation already.
            (Mover::Box(aabb), _) => (aabb.size(), DVec3::ZERO),
        };
        let size = wide(size.map(|side| if side.is_finite() { side } else { 0.0 }));
        (wide(self.path.origin).abs() + velocity.abs() * t + size) * PLAY + turn
    }
}
