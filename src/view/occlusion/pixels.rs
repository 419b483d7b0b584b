//! Cells, points and lines on the screen, in pixels.

use core::ops::Range;

use glam::{DVec2, DVec3};

use crate::kernel::{HEIGHT, Patch, WIDTH};
use crate::shape::float::SLACK;

/// The side of the squares of pixels by which occluders are looked up.
pub(super) const CELL: usize = 16;

/// The cells that hold the pixels from `first` to `last` on one axis.
pub(super) fn cells([first, last]: [u16; 2]) -> Range<usize> {
    usize::from(first) / CELL..usize::from(last) / CELL + 1
}

#[inline(always)]
pub(super) fn corners(patch: &Patch) -> [DVec2; 4] {
    let [left, right, low, high] =
        [patch.x[0], patch.x[1] + 1, patch.y[0], patch.y[1] + 1].map(f64::from);
    [[left, low], [right, low], [right, high], [left, high]].map(DVec2::from)
}

/// Negative if the point is outside `line`.
#[inline(always)]
pub(super) fn value(line: DVec3, at: DVec2) -> f64 {
    line.x * at.x + line.y * at.y + line.z
}

/// Whether `point` is inside `line` by more than rounding. What has been cut off along the line
/// never is, so no piece is given the same outline twice.
#[inline(always)]
pub(super) fn holds(line: DVec3, point: DVec2) -> bool {
    value(line, point) >= SLACK / 4.0 * WIDTH as f64 * (line.x.abs() + line.y.abs())
}

#[inline(always)]
pub(super) fn pixel_at(point: DVec2) -> Patch {
    let [x, y] = [(point.x as u16).min(WIDTH as u16 - 1), (point.y as u16).min(HEIGHT as u16 - 1)];
    Patch { x: [x; 2], y: [y; 2] }
}
