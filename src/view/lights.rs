//! The views of lights.

use core::array::from_fn;
use core::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec3;

use super::View;
use super::cascades::Lit;
use crate::error::{self, Error};
use crate::shape::float::wide;
use crate::shape::{Frustum, Lens, Sphere, WidePlane};

/// The view of what `light` reaches in front of planes through its centre.
fn from_apex(light: Sphere, normals: &[DVec3], lens: Option<Lens>) -> View {
    let mut planes = [WidePlane::default(); 9];
    for (plane, &normal) in planes.iter_mut().zip(normals) {
        *plane = WidePlane::new(normal, normal.dot(wide(light.center))).expect("no normal is zero");
    }
    View::frustum(Frustum::from_wide(&planes[..normals.len()], None, None).with_lens(lens))
        .with_sphere(light)
        .with_casters_only(true)
}

fn reach(position: [f32; 3], range: f32) -> Result<Sphere, Error> {
    error::finite("position", &position)?;
    error::length("range", range)?;
    Ok(Sphere::new(position, range))
}

pub(super) fn unit(direction: [f32; 3]) -> Result<DVec3, Error> {
    error::finite("direction", &direction)?;
    wide(direction).try_normalize().ok_or(Error::Degenerate("the direction is zero"))
}

impl View {
    /// What a spot light reaches: an eight-sided pyramid around its cone, within its range.
    /// `half_angle` is from the axis to the cone's side, in radians. Past a right angle the view is
    /// the whole range.
    ///
    /// ```
    /// use cullet::{Reason, Scene, View};
    ///
    /// let scene: Scene = [(0, [1.0, 0.0, 0.0]), (1, [6.0, 4.0, 0.0])].into_iter().collect();
    /// let lamp = View::spot_light([0.0, 5.0, 0.0], [0.0, -1.0, 0.0], 0.5, 10.0)?;
    /// assert_eq!(scene.explain(0, &lamp), Reason::Kept);
    /// assert!(matches!(scene.explain(1, &lamp), Reason::Plane { .. }));
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the position or direction is not finite, the direction is zero, or the angle or range is
    /// negative or NaN.
    pub fn spot_light(
        position: impl Into<[f32; 3]>,
        direction: impl Into<[f32; 3]>,
        half_angle: f32,
        range: f32,
    ) -> Result<Self, Error> {
        let (light, axis) = (reach(position.into(), range)?, unit(direction.into())?);
        error::length("angle", half_angle)?;
        // A right angle in `f32` is a little more than one.
        if f64::from(half_angle) > FRAC_PI_2 {
            return Ok(Self::sphere(light).with_casters_only(true));
        }
        let ((right, up), (sin, cos)) =
            (axis.any_orthonormal_pair(), libm::sincos(half_angle.into()));
        // The last plane faces along the axis, and drops what lies just behind a narrow cone.
        let normals: [DVec3; 9] = from_fn(|side| {
            let (y, x) = libm::sincos(side as f64 * TAU / 8.0);
            if side < 8 { axis * sin - (right * x + up * y) * cos } else { axis }
        });
        Ok(from_apex(
            light,
            &normals,
            Lens::square(wide(light.center), [right, up, axis], sin / cos),
        ))
    }

    /// The six faces of a point light's cube map, in the order +x, −x, +y, −y, +z, −z. Each is
    /// also bounded by the light's range.
    ///
    /// # Errors
    ///
    /// If the position is not finite, or the range is negative or NaN.
    pub fn point_light(position: impl Into<[f32; 3]>, range: f32) -> Result<[Self; 6], Error> {
        let light = reach(position.into(), range)?;
        Ok(from_fn(|face| {
            let [ahead, a, b] = from_fn(|turn| DVec3::AXES[(face / 2 + turn) % 3]);
            let ahead = if face % 2 == 0 { ahead } else { -ahead };
            let lens = Lens::square(wide(light.center), [a, b, ahead], 1.0);
            from_apex(light, &[ahead + a, ahead - a, ahead + b, ahead - b, ahead], lens)
        }))
    }

    /// What can cast a shadow on `receivers`, such as the eight corners of a slice of the camera's
    /// frustum, when light travels along `direction`: a box around them that is open towards the
    /// light. One side of it is level, with y up.
    ///
    /// The box is aligned with the light, so give every corner, and not just two opposite ones.
    ///
    /// ```
    /// use cullet::{Reason, Scene, View};
    ///
    /// let scene: Scene = [(0, [-90.0, 90.0, 0.0]), (1, [0.0, 90.0, 0.0])].into_iter().collect();
    /// let lawn = [[-5.0, 0.0, -5.0], [5.0, 0.0, -5.0], [5.0, 0.0, 5.0], [-5.0, 0.0, 5.0]];
    /// let casters = View::cascade(lawn, [1.0, -1.0, 0.0])?;
    /// assert_eq!(scene.explain(0, &casters), Reason::Kept);
    /// assert_ne!(scene.explain(1, &casters), Reason::Kept);
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// An engine that has the cascade's matrix already can use [`Frustum::without_near`].
    ///
    /// # Errors
    ///
    /// If a point or the direction is not finite, there are no points, or the direction is zero.
    pub fn cascade(
        receivers: impl IntoIterator<Item = impl Into<[f32; 3]>>,
        direction: impl Into<[f32; 3]>,
    ) -> Result<Self, Error> {
        let mut lit = Lit::new(direction.into())?;
        for point in receivers.into_iter().map(Into::into) {
            error::finite("point", &point)?;
            lit.include(wide(point));
        }
        if lit.is_empty() {
            return Err(Error::Degenerate("there are no points"));
        }
        Ok(lit.view())
    }
}
