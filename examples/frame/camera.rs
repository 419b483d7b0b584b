//! A perspective camera, with Y up.

use cullet::{DepthRange, Error, Frustum, Ray};
use glam::dcamera::rh::{proj::directx::perspective, view::look_to_mat4};
use glam::{DVec3, Vec3};

const ASPECT: f32 = 16.0 / 9.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: Vec3,
    /// Of unit length, and not straight up or down.
    pub ahead: Vec3,
    /// In radians.
    pub height: f32,
    pub near: f32,
    pub far: f32,
}

impl Camera {
    /// The eye is kept out of the matrix, where it would be rounded.
    pub fn frustum(&self) -> Result<Frustum, Error> {
        let [height, aspect, near, far] = [self.height, ASPECT, self.near, self.far].map(f64::from);
        let matrix = perspective(height, aspect, near, far)
            * look_to_mat4(DVec3::ZERO, self.ahead.as_dvec3(), DVec3::Y);
        Frustum::from_view_projection(matrix.as_mat4().as_ref(), DepthRange::ZeroToOne)?
            .translated(self.eye)
    }

    /// From the middle of the screen to its right edge and to its top, at a depth of one.
    pub fn halves(&self) -> [Vec3; 2] {
        let (right, half) = (self.ahead.cross(Vec3::Y).normalize(), (self.height / 2.0).tan());
        [right * half * ASPECT, right.cross(self.ahead) * half]
    }

    /// The corners of the far plane, in order around it.
    pub fn far_corners(&self) -> [DVec3; 4] {
        let [right, up] = self.halves();
        let corner =
            |side: Vec3| self.eye.as_dvec3() + (self.ahead + side).as_dvec3() * f64::from(self.far);
        [-right - up, right - up, right + up, up - right].map(corner)
    }

    /// A ray through each pixel of a screen so many pixels high, by rows from the top. Its `t` is
    /// the depth.
    pub fn pixel_rays(&self, height: usize) -> Vec<Ray> {
        let ([right, up], width) = (self.halves(), height * 16 / 9);
        let ray = |pixel: usize| {
            let (x, y) = ((pixel % width) as f32 + 0.5, (height - pixel / width) as f32 - 0.5);
            let (x, y) = (2.0 * x / width as f32 - 1.0, 2.0 * y / height as f32 - 1.0);
            Ray::new(self.eye, self.ahead + right * x + up * y).with_t_max(self.far)
        };
        (0..width * height).map(ray).collect()
    }
}
