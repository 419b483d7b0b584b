//! The shadow views of a light whose rays are parallel.

use glam::{DMat3, DMat4, DVec3};

use super::View;
use super::lights::unit;
use crate::error::{self, Error};
use crate::shape::float::{ROUNDING, magnitude, narrow, wide};
use crate::shape::{Aabb, DepthRange, Frustum, Lens, WidePlane};

/// A box that is aligned with a light. One side of it is level, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lit {
    /// Right, up, and along the light.
    axes: [DVec3; 3],
    /// Its ends on each axis.
    low: DVec3,
    high: DVec3,
}

impl Lit {
    /// An empty one.
    pub fn new(direction: [f32; 3]) -> Result<Self, Error> {
        let ahead = unit(direction)?;
        let right = ahead.cross(DVec3::Y).normalize_or(DVec3::X);
        Ok(Self {
            axes: [right, right.cross(ahead), ahead],
            low: DVec3::INFINITY,
            high: DVec3::NEG_INFINITY,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.low.x > self.high.x
    }

    fn place(&self, point: DVec3) -> DVec3 {
        DVec3::from(self.axes.map(|axis| axis.dot(point)))
    }

    pub fn include(&mut self, point: DVec3) {
        (self.low, self.high) = (self.low.min(self.place(point)), self.high.max(self.place(point)));
    }

    /// Makes room for the rounding of a matrix, and returns how much. That goes in steps, so that
    /// it seldom changes.
    fn grow_for_rounding(&mut self) -> f64 {
        let play = step_above(
            16.0 * f64::from(ROUNDING) * magnitude(self.low.abs().max(self.high.abs())),
            0,
        );
        (self.low, self.high) = (self.low - play, self.high + play);
        play
    }

    /// The shadow view of the box, open towards the light.
    pub fn view(&self) -> View {
        let Self { axes: [right, up, ahead], low, high } = *self;
        let plane = |normal, distance| WidePlane { normal, distance };
        let sides =
            [plane(right, low.x), plane(-right, -high.x), plane(up, low.y), plane(-up, -high.y)];
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
        let origin = DMat3::from_cols(right, up, ahead) * middle;
        let lens = Lens::new(origin, [right / half.x, up / half.y, ahead], true);
        let frustum = Frustum::from_wide(&sides, None, Some(plane(-ahead, -high.z)));
        View::frustum(frustum.with_lens(lens)).with_casters_only(true)
    }

    fn matrix(&self, depth: DepthRange) -> [f32; 16] {
        let [near, far] = depth.ends();
        let start = DVec3::new(-1.0, -1.0, near);
        let scale = (DVec3::new(1.0, 1.0, far) - start) / (self.high - self.low);
        let [x, y, z] =
            [0, 1, 2].map(|k| (self.axes[k] * scale[k]).extend(start[k] - self.low[k] * scale[k]));
        DMat4::from_cols(x, y, z, glam::DVec4::W).transpose().as_mat4().to_cols_array()
    }
}

/// A light whose rays are parallel, and how its shadow maps are rendered.
///
/// ```
/// use cullet::{Aabb, DepthRange, Frustum, Reason, Scene, Sun};
/// use glam::camera::rh::proj::directx::perspective;
///
/// let cloud = Aabb::new([-1.0, 500.0, -6.0], [1.0, 501.0, -4.0]);
/// let scene: Scene = [(1, cloud)].into_iter().collect();
/// let matrix = perspective(1.0, 1.0, 0.1, 1000.0);
/// let camera = Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne)?;
///
/// let sun = Sun::new([0.0, -1.0, 0.0], scene.bounds(), DepthRange::ZeroToOne)?;
/// let sun = sun.with_resolution(2048);
/// let cascades: Vec<_> = sun.cascades(&camera, &[0.1, 10.0, 40.0, 160.0])?.collect();
/// assert_eq!((cascades.len(), scene.explain(1, &cascades[0].view)), (3, Reason::Kept));
/// let to_map = glam::Mat4::from_cols_array(&cascades[0].matrix);
/// let at = to_map.project_point3([0.0, 500.0, -5.0].into());
/// assert!(at.x.abs() < 1.0 && at.y.abs() < 1.0 && (0.0..1.0).contains(&at.z));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sun {
    /// Around the casters.
    lit: Lit,
    depth: DepthRange,
    resolution: Option<u32>,
    /// Where the grid of texels has its origin.
    shift: DVec3,
}

/// One shadow map of a [`Sun`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cascade {
    /// Sees what casts a shadow in the map. Its [origin](View::with_origin) is the camera's eye, or
    /// the middle of its near plane if it is orthographic. A new matrix counts as a
    /// [change](super::Seen::changed).
    pub view: View,
    /// From the world to the map's clip space, column by column, with x to the right and y up as
    /// seen along the light in a right-handed world.
    pub matrix: [f32; 16],
}

impl Sun {
    /// Light that travels along `direction`. The near plane of its matrices lies in front of
    /// `casters`, such as the [scene's bounds](crate::Scene::bounds). If those are empty or
    /// infinite, it lies in front of the camera's slice alone: then render with depth clamping.
    ///
    /// # Errors
    ///
    /// If the direction is zero or not finite.
    pub fn new(
        direction: impl Into<[f32; 3]>,
        casters: Aabb,
        depth: DepthRange,
    ) -> Result<Self, Error> {
        let mut lit = Lit::new(direction.into())?;
        let ends = [casters.min, casters.max];
        if casters.is_valid() && error::finite("bounds", ends.as_flattened()).is_ok() {
            (0..8)
                .for_each(|corner| lit.include(wide([0, 1, 2].map(|k| ends[corner >> k & 1][k]))));
            lit.grow_for_rounding();
        }
        Ok(Self { lit, depth, resolution: None, shift: DVec3::ZERO })
    }

    /// Keeps shadows from shimmering in square maps of so many texels a side, or 16 if that is
    /// less. A cascade then keeps its size as the camera turns, and moves by whole texels. Without
    /// this it fits its slice tightly.
    pub fn with_resolution(self, texels: u32) -> Self {
        Self { resolution: Some(texels.max(16)), ..self }
    }

    /// Keeps the texels in their places in a world whose origin moves, given its
    /// [total shift](crate::Scene::total_shift). One that is not finite counts as none.
    pub fn with_shift(self, total: [f64; 3]) -> Self {
        let shift = Some(DVec3::from(total)).filter(|it| magnitude(*it) < 1e100);
        Self { shift: shift.unwrap_or_default(), ..self }
    }

    /// A cascade for the slice of `camera` between each of `splits` and the next. They are
    /// distances along its axis: from the eye, or from the near plane if it is orthographic.
    ///
    /// # Errors
    ///
    /// Unless the camera was made [from a matrix](Frustum::from_view_projection), and there are two
    /// or more splits that are finite, not negative, and rising.
    pub fn cascades<'a>(
        &self,
        camera: &Frustum,
        splits: &'a [f32],
    ) -> Result<impl ExactSizeIterator<Item = Cascade> + use<'a>, Error> {
        let (sun, lens) =
            (*self, camera.lens.ok_or(Error::Degenerate("the camera is not from a matrix"))?);
        error::finite("split", splits)?;
        splits.iter().try_for_each(|&split| error::length("split", split))?;
        if splits.len() < 2 || !splits.is_sorted_by(|a, b| a < b) {
            return Err(Error::Degenerate("there are not two or more rising splits"));
        }
        Ok(splits.windows(2).map(move |ends| sun.cascade(&lens, [ends[0], ends[1]].map(f64::from))))
    }

    fn cascade(&self, lens: &Lens, depths: [f64; 2]) -> Cascade {
        let corners = depths.map(|depth| lens.corners(depth));
        let mut lit = Lit { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY, ..self.lit };
        corners.as_flattened().iter().for_each(|&corner| lit.include(corner));
        let play = lit.grow_for_rounding();
        if let Some(texels) = self.resolution.map(f64::from) {
            let (center, radius) = ball_around(&corners);
            // A matrix's rounding sways the radius a little as the camera turns.
            let texel = step_above(2.0 * (radius + play) / (texels - 2.0), 6);
            let corner = lit.place(self.shift) % texel;
            let center = ((lit.place(center) - corner) / texel).round() * texel + corner;
            (lit.low, lit.high) = (center - texel * texels / 2.0, center + texel * texels / 2.0);
        }
        // The near plane goes back in steps, so that casters that move seldom change the matrix.
        let step = lit.high.z - lit.low.z;
        lit.low.z -= libm::ceil(((lit.low.z - self.lit.low.z) / step).max(0.0)) * step;
        let matrix = lit.matrix(self.depth);
        Cascade {
            view: View { matrix: Some(matrix), ..lit.view() }.with_origin(narrow(lens.origin)),
            matrix,
        }
    }
}

/// A small ball around the near and the far corners of a slice, centred on its axis.
fn ball_around(corners: &[[DVec3; 4]; 2]) -> (DVec3, f64) {
    let [near, far] = corners.map(|corners| corners[0].midpoint(corners[3]));
    let [small, large] = corners.map(|corners| corners[0].distance_squared(corners[3]) / 4.0);
    let center =
        near.lerp(far, (0.5 + 0.5 * (large - small) / near.distance_squared(far)).min(1.0));
    (
        center,
        corners.as_flattened().iter().map(|corner| corner.distance(center)).fold(0.0, f64::max),
    )
}

/// The least number above `value` that has only so many `bits` after its first.
fn step_above(value: f64, bits: u32) -> f64 {
    let shift = f64::MANTISSA_DIGITS - 1 - bits;
    f64::from_bits(((value.to_bits() >> shift) + 1) << shift)
}
