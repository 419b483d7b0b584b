//! Which contacts stop a sliding sweep, and which of them comes first.

use core::borrow::Borrow;

use glam::DVec3;

use super::cast::{Motion, Mover};
use super::float::{ROUNDING, max, min, wide};
use super::frame::Frame;
use super::touch::Touch;
use super::{Form, Shape};

/// The sine of the steepest angle to a surface that still counts as moving along it.
pub(super) const GLANCING: f64 = 1e-6;

/// How deep a sliding shape may sit in its floor, relative to its coordinates and its size.
pub(super) const PLAY: f64 = 4.0 * ROUNDING as f64;

/// A time that is `grace` after `t`, and at least the next.
#[inline]
pub(crate) fn delayed(t: f32, grace: f64) -> f32 {
    min(max((f64::from(t) + grace) as f32, max(t.next_up(), f32::MIN_POSITIVE)), f32::MAX)
}

impl Motion<'_> {
    /// Whether the contact at `t` stops a sliding mover.
    #[inline(never)]
    pub(super) fn runs_into(&self, shape: &Shape, t: f64) -> bool {
        if !self.has_formula(shape) {
            return self.sunk(shape, t).is_some();
        }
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

    /// The contact of two cores that touch at `t`, as it is once the mover has gone deeper than its
    /// play. `None` if it never does. By then the side of the next tile has turned into its top.
    pub(super) fn sunk(&self, shape: &Shape, t: f64) -> Option<Touch> {
        let (velocity, play) = (wide(self.path.direction), self.play(shape, t).length());
        let (grace, normal) = self.with_arrival(shape, t, |pair, approach| {
            pair.sink(approach, velocity, play, GLANCING)
        })?;
        Some(Touch { normal, grace: Some(grace) })
    }

    /// What a hit on `shape` at `t` is compared by, to find the first. That is `t`, or a moment
    /// later where a sliding mover meets an edge: on a seam between two tiles it must meet the face
    /// of one, and not the side of the other.
    #[inline]
    pub(crate) fn precedence<S: Borrow<Shape>>(&self, shape: impl FnOnce() -> S, t: f32) -> f32 {
        if self.slides { self.sliding_precedence(shape().borrow(), t) } else { t }
    }

    #[inline(never)]
    fn sliding_precedence(&self, shape: &Shape, t: f32) -> f32 {
        if self.involves_mesh(shape) {
            let entry = self.slabs.entry(&shape.bounds());
            return entry
                .and_then(|entry| self.mesh_hit(entry, shape))
                .map_or(t, |[_, later]| later);
        }
        self.touch(shape, self.exact_time(shape, t)).grace.map_or(t, |grace| delayed(t, grace))
    }

    /// How far rounding may have displaced the mover against `shape` at `t`, in each coordinate.
    pub(super) fn play(&self, shape: &Shape, t: f64) -> DVec3 {
        let velocity = wide(self.path.direction);
        let size = match self.mover {
            Mover::Ball { radius } => [radius; 3],
            Mover::Box(aabb) => aabb.size(),
            Mover::Other(mover) => mover.bounds().size(),
        };
        let turn = match shape.form() {
            // The separating axes of two boxes have the doubt of a rotation already.
            Form::Obb(obb) if self.mover.frame().is_none() => {
                let point = Frame::of_point(self.path.origin);
                let [doubt, growth] = Frame::of_obb(obb).doubt_near(&point, velocity);
                2.0 * (doubt + growth * t)
            }
            Form::Convex(convex) => convex.core().spread().min_element() * PLAY * DVec3::ONE,
            Form::Sphere(_) | Form::Aabb(_) | Form::Obb(_) | Form::Mesh(_) => DVec3::ZERO,
        };
        let size = wide(size.map(|side| if side.is_finite() { side } else { 0.0 }));
        (wide(self.path.origin).abs() + velocity.abs() * t + size) * PLAY + turn
    }
}
