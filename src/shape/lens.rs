//! The lines of sight of a camera or a light.

use glam::{DMat3, DVec3};

/// Maps an offset from the `origin` to a position on a screen from −1 to 1, and to a depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    /// The eye. If lines are parallel, a point on the middle one, at depth zero.
    pub origin: DVec3,
    /// Dotted with an offset, they give x, y and the depth. The last is of unit length.
    pub rows: [DVec3; 3],
    /// Otherwise x and y are divided by the depth.
    pub is_parallel: bool,
}

impl Lens {
    /// `None` unless the rows can be inverted.
    pub fn new(origin: DVec3, rows: [DVec3; 3], is_parallel: bool) -> Option<Self> {
        let lens = Self { origin, rows, is_parallel };
        let volume = DMat3::from_cols(rows[0], rows[1], rows[2]).determinant().abs();
        let is_upright = volume.is_finite() && volume > 1e-4 * rows[0].length() * rows[1].length();
        (origin.is_finite() && is_upright).then_some(lens)
    }

    /// For a light at `eye`, whose screen reaches `tangent` to each side of three unit `axes`.
    pub fn square(eye: DVec3, [right, up, ahead]: [DVec3; 3], tangent: f64) -> Option<Self> {
        let lens = || Self::new(eye, [right / tangent, up / tangent, ahead], false);
        (1e-9..1e3).contains(&tangent).then(lens).flatten()
    }

    /// The offsets for a step of one in x, in y and in depth.
    pub fn steps(&self) -> DMat3 {
        DMat3::from_cols(self.rows[0], self.rows[1], self.rows[2]).transpose().inverse()
    }

    /// The four corners of the screen at `depth`.
    pub fn corners(&self, depth: f64) -> [DVec3; 4] {
        let (steps, half) = (self.steps(), if self.is_parallel { 1.0 } else { depth });
        [[-half, -half], [half, -half], [-half, half], [half, half]]
            .map(|[x, y]| self.origin + steps * DVec3::new(x, y, depth))
    }
}
