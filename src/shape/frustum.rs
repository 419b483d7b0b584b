//! Convex volumes bounded by planes, and culling against them.

use core::fmt;

use glam::DVec3;

use super::float::{ROUNDING, SLACK, magnitude, narrow, term, wide};
use super::{Form, Lens, Plane, Shape, transform};
use crate::error::{self, Error};

/// A convex volume: what lies on the positive side of up to [32](Self::MAX_PLANES) planes.
///
/// Culling tests plane by plane. It never drops a shape that touches the volume, and may keep one
/// that lies just off a corner.
///
/// ```
/// use cullet::{Containment, DepthRange, Frustum, Sphere};
/// use glam::camera::rh::proj::directx::perspective;
///
/// let projection = perspective(1.0, 16.0 / 9.0, 0.1, 100.0);
/// let frustum = Frustum::from_view_projection(projection.as_ref(), DepthRange::ZeroToOne)?;
/// let ball = |z| Sphere::new([0.0, 0.0, z], 1.0);
/// assert_eq!(frustum.classify(ball(-10.0)), Containment::Inside);
/// assert_eq!(frustum.classify(ball(-100.0)), Containment::Crossing);
/// assert!(!frustum.keeps(ball(-200.0)));
/// assert!(frustum.without_far().keeps(ball(-200.0)));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone)]
pub struct Frustum {
    /// The sides, then the near plane if there is one, then the far plane if there is one.
    planes: [WidePlane; Self::MAX_PLANES],
    sides: usize,
    has_near: bool,
    has_far: bool,
    /// Known if it came from a matrix or a light.
    pub(crate) lens: Option<Lens>,
}

/// How a shape lies relative to a [`Frustum`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Containment {
    /// Wholly behind some plane, or invalid.
    Outside,
    /// Neither outside nor inside. Rounding errs towards this.
    Crossing,
    /// Wholly in front of every plane.
    Inside,
}

/// A plane with a unit normal in `f64`, which holds a matrix's planes without loss.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WidePlane {
    pub normal: DVec3,
    pub distance: f64,
}

impl WidePlane {
    /// `None` if the normal is zero.
    pub fn new(normal: DVec3, distance: f64) -> Option<Self> {
        let scale = normal.length_recip();
        scale.is_finite().then(|| Self { normal: normal * scale, distance: distance * scale })
    }

    fn checked(plane: &Plane) -> Result<Self, Error> {
        let Plane { normal, distance } = Plane::try_new(plane.normal, plane.distance)?;
        Ok(Self::new(wide(normal), distance.into()).expect("a checked normal is not zero"))
    }

    fn flipped(&self) -> Self {
        Self { normal: -self.normal, distance: -self.distance }
    }

    /// Whether any of a valid shape may lie on the plane or in front of it.
    #[inline(always)]
    pub fn reaches(&self, shape: &Shape) -> bool {
        // The terms of the farthest point's signed distance. None is minus infinity.
        let (terms, rest) = match shape.form() {
            Form::Sphere(sphere) => (self.normal * wide(sphere.center), sphere.radius.into()),
            Form::Aabb(aabb) => {
                let farthest = |k: usize| {
                    let end = if self.normal[k] < 0.0 { aabb.min[k] } else { aabb.max[k] };
                    term(self.normal[k], end.into())
                };
                (DVec3::new(farthest(0), farthest(1), farthest(2)), 0.0)
            }
            Form::Obb(obb) => {
                let columns = transform::columns(&obb.transform);
                let farthest = |k: usize| {
                    // The matrix may be a rounded rotation: see `Frame::doubt`.
                    let parts = self.normal * columns[k];
                    let doubt = 2.0 * f64::from(ROUNDING) * magnitude(parts);
                    let reach = |end: f64| term(parts.element_sum() + doubt.copysign(end), end);
                    reach(obb.local.min[k].into()).max(reach(obb.local.max[k].into()))
                };
                (self.normal * columns[3], farthest(0) + farthest(1) + farthest(2))
            }
            Form::Mesh(placed) => {
                return self.reaches(&placed.bounds().into()) && placed.surface().reaches(self);
            }
            Form::Convex(convex) => {
                let core = convex.core();
                let rounding = SLACK * (core.terms + magnitude(core.spread()));
                (self.normal * core.support(self.normal), core.radius + rounding)
            }
        };
        let slack = SLACK * (magnitude(terms) + rest.abs() + self.distance.abs());
        terms.element_sum() + rest - self.distance >= -slack
    }
}

impl Frustum {
    /// The most planes that a frustum has, near and far included.
    pub const MAX_PLANES: usize = 32;

    const TOO_MANY: Error = Error::TooMany { what: "planes", limit: Self::MAX_PLANES };

    /// The volume on the positive side of all `planes`, such as a portal's. Their normals point
    /// inwards and need not be of unit length. With no planes it is all of space.
    ///
    /// None of them counts as the near or the far plane.
    ///
    /// # Errors
    ///
    /// If a plane is not finite or has a zero normal, or there are too many.
    pub fn from_planes(planes: &[Plane]) -> Result<Self, Error> {
        let mut frustum = Self::from_wide(&[], None, None);
        let slots = frustum.planes.get_mut(..planes.len()).ok_or(Self::TOO_MANY)?;
        for (slot, plane) in slots.iter_mut().zip(planes) {
            *slot = WidePlane::checked(plane)?;
        }
        frustum.sides = planes.len();
        Ok(frustum)
    }

    /// Takes no more than [`MAX_PLANES`](Self::MAX_PLANES) in all.
    pub(crate) fn from_wide(
        sides: &[WidePlane],
        near: Option<WidePlane>,
        far: Option<WidePlane>,
    ) -> Self {
        let mut planes = [WidePlane::default(); Self::MAX_PLANES];
        for (slot, plane) in planes.iter_mut().zip(sides.iter().chain(&near).chain(&far)) {
            *slot = *plane;
        }
        Self {
            planes,
            sides: sides.len(),
            has_near: near.is_some(),
            has_far: far.is_some(),
            lens: None,
        }
    }

    pub(crate) fn with_lens(self, lens: Option<Lens>) -> Self {
        Self { lens, ..self }
    }

    /// The same volume, moved by `offset`.
    ///
    /// An `f32` matrix puts a camera that is 30 km from the origin some millimetres off. Make the
    /// frustum from a matrix without the camera's position, and give that here, to keep it exact.
    ///
    /// # Errors
    ///
    /// If the offset is not finite.
    pub fn translated(&self, offset: impl Into<[f32; 3]>) -> Result<Self, Error> {
        let (mut moved, offset) = (self.clone(), offset.into());
        error::finite("offset", &offset)?;
        for plane in &mut moved.planes[..self.wide_planes().len()] {
            plane.distance += plane.normal.dot(wide(offset));
        }
        moved.lens.iter_mut().for_each(|lens| lens.origin += wide(offset));
        Ok(moved)
    }

    /// The same volume, open towards the eye and behind it: shadow casters need that.
    #[must_use]
    pub fn without_near(&self) -> Self {
        Self::from_wide(&self.planes[..self.sides], None, self.far()).with_lens(self.lens)
    }

    /// The same volume, without end.
    #[must_use]
    pub fn without_far(&self) -> Self {
        Self::from_wide(&self.planes[..self.sides], self.near(), None).with_lens(self.lens)
    }

    /// Replaces the near plane, or adds one. Its normal points into the volume.
    ///
    /// # Errors
    ///
    /// As [`from_planes`](Self::from_planes).
    pub fn with_near(&self, plane: Plane) -> Result<Self, Error> {
        self.with_ends(Some(WidePlane::checked(&plane)?), self.far())
    }

    /// Replaces the far plane, or adds one. Its normal points into the volume, so back at the eye.
    ///
    /// An `f32` matrix with near 0.05 and far 1e6 has its far plane near 4.2e5. This puts it back.
    ///
    /// ```
    /// use cullet::{Frustum, Plane};
    ///
    /// let (near, far) = (Plane::new([1.0, 0.0, 0.0], 1.0), Plane::new([-1.0, 0.0, 0.0], -9.0));
    /// let slab = Frustum::from_planes(&[])?.with_near(near)?.with_far(far)?;
    /// assert!(slab.keeps([9.0, 0.0, 0.0]) && !slab.keeps([9.5, 0.0, 0.0]));
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`from_planes`](Self::from_planes).
    pub fn with_far(&self, plane: Plane) -> Result<Self, Error> {
        self.with_ends(self.near(), Some(WidePlane::checked(&plane)?))
    }

    fn with_ends(&self, near: Option<WidePlane>, far: Option<WidePlane>) -> Result<Self, Error> {
        if self.sides + near.iter().chain(&far).count() > Self::MAX_PLANES {
            return Err(Self::TOO_MANY);
        }
        Ok(Self::from_wide(&self.planes[..self.sides], near, far).with_lens(self.lens))
    }

    pub(crate) fn near(&self) -> Option<WidePlane> {
        self.has_near.then(|| self.planes[self.sides])
    }

    pub(crate) fn far(&self) -> Option<WidePlane> {
        self.has_far.then(|| self.planes[self.sides + usize::from(self.has_near)])
    }

    /// The planes, normalised and rounded to `f32`: the sides, then near, then far. A matrix's
    /// sides are left, right, bottom and top. A missing near or far plane is left out.
    pub fn planes(&self) -> impl ExactSizeIterator<Item = Plane> {
        self.wide_planes().iter().map(|plane| Plane {
            normal: narrow(plane.normal),
            distance: plane.distance as f32 + 0.0,
        })
    }

    /// The eight corners of a frustum with six [planes](Self::planes) in opposite pairs, such as a
    /// matrix's. Bits 0, 1 and 2 of a corner's index say that it lies on the second plane of each
    /// pair: right, top and far. They are what [`View::cascade`](crate::View::cascade) takes.
    ///
    /// `None` if there are not six planes, as without a far plane, or if three of them that should
    /// meet in a corner do not.
    ///
    /// ```
    /// use cullet::{DepthRange, Frustum};
    ///
    /// let matrix = glam::Mat4::IDENTITY;
    /// let cube = Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne)?;
    /// let corners = cube.corners().unwrap();
    /// assert_eq!((corners[0], corners[5]), ([-1.0, -1.0, 0.0], [1.0, -1.0, 1.0]));
    /// assert_eq!(cube.without_far().corners(), None);
    /// # Ok::<(), cullet::Error>(())
    /// ```
    pub fn corners(&self) -> Option<[[f32; 3]; 8]> {
        let planes: &[WidePlane; 6] = self.wide_planes().try_into().ok()?;
        let corners = core::array::from_fn(|corner| {
            let [a, b, c] = [0, 1, 2].map(|pair| planes[2 * pair + (corner >> pair & 1)]);
            let across =
                [b.normal.cross(c.normal), c.normal.cross(a.normal), a.normal.cross(b.normal)];
            let sum = across[0] * a.distance + across[1] * b.distance + across[2] * c.distance;
            narrow(sum / a.normal.dot(across[0]))
        });
        Some(corners)
            .filter(|corners: &[[f32; 3]; 8]| corners.as_flattened().iter().all(|v| v.is_finite()))
    }

    #[inline]
    pub(crate) fn wide_planes(&self) -> &[WidePlane] {
        &self.planes[..self.sides + usize::from(self.has_near) + usize::from(self.has_far)]
    }

    /// Whether culling keeps `shape`: it is valid, and not wholly behind any plane.
    #[inline]
    pub fn keeps(&self, shape: impl Into<Shape>) -> bool {
        self.admits(&shape.into())
    }

    /// [`keeps`](Self::keeps).
    #[inline]
    pub(crate) fn admits(&self, shape: &Shape) -> bool {
        shape.is_valid() && self.wide_planes().iter().all(|plane| plane.reaches(shape))
    }

    /// Whether `shape` is outside the volume, crosses a plane, or is inside.
    #[inline]
    pub fn classify(&self, shape: impl Into<Shape>) -> Containment {
        self.containment(&shape.into())
    }

    /// [`classify`](Self::classify).
    #[inline]
    pub(crate) fn containment(&self, shape: &Shape) -> Containment {
        if !self.admits(shape) {
            Containment::Outside
        } else if self.wide_planes().iter().any(|plane| plane.flipped().reaches(shape)) {
            Containment::Crossing
        } else {
            Containment::Inside
        }
    }
}

/// Compares the planes.
impl PartialEq for Frustum {
    fn eq(&self, other: &Self) -> bool {
        (self.has_near, self.has_far) == (other.has_near, other.has_far)
            && self.wide_planes() == other.wide_planes()
    }
}

impl fmt::Debug for Frustum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Frustum ")?;
        f.debug_list().entries(self.planes()).finish()
    }
}
