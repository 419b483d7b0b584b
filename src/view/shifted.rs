//! Telling whether a view has only gone along with a shift of the origin.
//!
//! The caller makes it anew in the new coordinates, so it is the old one only up to rounding.

use glam::{DMat4, DVec3, Mat4};

use super::View;
use crate::shape::Frustum;
use crate::shape::float::{ROUNDING, magnitude, wide};

/// Whether two numbers differ by no more than a few roundings of them and of other `terms`.
fn is_close(a: f64, b: f64, terms: f64) -> bool {
    a == b || (a - b).abs() <= 4.0 * f64::from(ROUNDING) * (a.abs().min(b.abs()) + terms)
}

impl View {
    /// Whether `other` has this volume, moved by `offset`.
    pub(super) fn is_shifted_to(&self, other: &Self, offset: DVec3) -> bool {
        let spheres = match (&self.sphere, &other.sphere) {
            (Some(was), Some(now)) => {
                let (goal, center) = (wide(was.center) + offset, wide(now.center));
                was.radius == now.radius
                    && (0..3).all(|k| is_close(goal[k], center[k], offset[k].abs()))
            }
            (was, now) => was.is_none() && now.is_none(),
        };
        let matrices = match (&self.matrix, &other.matrix) {
            (Some(was), Some(now)) => {
                let [was, now] = [was, now].map(|it| Mat4::from_cols_array(it).as_dmat4());
                let goal = was * DMat4::from_translation(-offset);
                let terms = was.abs() * offset.abs().extend(1.0);
                (0..16).map(|index| (index / 4, index % 4)).all(|(column, row)| {
                    let terms = if column == 3 { terms[row] } else { 0.0 };
                    is_close(goal.col(column)[row], now.col(column)[row], terms)
                })
            }
            (was, now) => was.is_none() && now.is_none(),
        };
        spheres && matrices && has_planes_of(&self.frustum, &other.frustum, offset)
    }
}

fn has_planes_of(was: &Frustum, now: &Frustum, offset: DVec3) -> bool {
    let [old, new] = [was, now].map(Frustum::wide_planes);
    let eye = now.lens.map_or(DVec3::ZERO, |lens| lens.origin);
    // A perspective matrix holds its far plane as the small difference of two rows.
    let depths = now.near().zip(now.far()).filter(|_| now.lens.is_some_and(|it| !it.is_parallel));
    let far_play = depths.map_or(1.0, |(near, far)| {
        let [near, far] = [near, far].map(|it| (it.normal.dot(eye) - it.distance).abs());
        (far / near).clamp(1.0, 1e4)
    });
    old.len() == new.len()
        && old.iter().zip(new).all(|(old, new)| {
            let play = if Some(*new) == now.far() { far_play } else { 1.0 };
            let terms = play * (magnitude(offset) + magnitude(eye));
            (0..3).all(|k| is_close(old.normal[k], new.normal[k], 1.0))
                && is_close(old.distance + new.normal.dot(offset), new.distance, terms)
        })
}
