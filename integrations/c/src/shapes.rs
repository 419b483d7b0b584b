//! Shapes, gathered from the fields that an engine keeps them in.

use std::array::from_fn;

use cullet::{Aabb, Obb, Shape, Sphere};

use crate::field::{CulletField, Strided};
use crate::pointer::shared;
use crate::status::{Result, refuse};

/// Points. Fields: position `float[3]`.
pub const CULLET_POINTS: u32 = 1;
/// Spheres. Fields: centre `float[3]`, radius `float`.
pub const CULLET_SPHERES: u32 = 2;
/// Axis-aligned boxes. Fields: min `float[3]`, max `float[3]`.
pub const CULLET_AABBS: u32 = 3;
/// Axis-aligned boxes. Fields: centre `float[3]`, half size `float[3]`.
pub const CULLET_CENTERED_AABBS: u32 = 4;
/// Oriented boxes. Fields: centre `float[3]`, half size `float[3]`, and a quaternion `float[4]` in
/// the order x, y, z, w.
pub const CULLET_OBBS: u32 = 5;
/// Local boxes under affine transforms. Fields: min `float[3]`, max `float[3]`, and `float[12]`:
/// the x, y and z axes and the translation.
pub const CULLET_AFFINE_BOXES: u32 = 6;
/// Local boxes under matrices. Fields: min `float[3]`, max `float[3]`, and `float[16]` with the
/// translation in elements 12 to 14. Elements 3, 7, 11 and 15 are ignored.
pub const CULLET_MATRIX_BOXES: u32 = 7;

/// Shapes of one kind. The call says how many.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletShapes {
    /// `CULLET_POINTS`, `CULLET_SPHERES` or one of the kinds of box.
    pub kind: u32,
    /// The fields that the kind lists, in that order. The rest are ignored.
    pub fields: [CulletField; 3],
}

type Vectors = Strided<[f32; 3]>;

/// Shapes whose fields have been checked.
#[derive(Clone, Copy)]
pub(crate) enum Shapes {
    Points(Vectors),
    Spheres(Vectors, Strided<f32>),
    Aabbs(Vectors, Vectors),
    Centered(Vectors, Vectors),
    Obbs(Vectors, Vectors, Strided<[f32; 4]>),
    Affine(Vectors, Vectors, Strided<[f32; 12]>),
    Matrix(Vectors, Vectors, Strided<[f32; 16]>),
}

impl Shapes {
    /// # Safety
    ///
    /// `shapes` is null, or valid with fields as for [`CulletField::open`].
    pub(crate) unsafe fn open(shapes: *const CulletShapes, count: usize) -> Result<Self> {
        // SAFETY: this function's contract.
        unsafe {
            let CulletShapes { kind, fields: [a, b, c] } = *shared("shapes", shapes)?;
            let corners = || Result::Ok((a.open("min", count)?, b.open("max", count)?));
            let (center, half) = (|| a.open("centre", count), || b.open("half size", count));
            Ok(match kind {
                CULLET_POINTS => Self::Points(a.open("position", count)?),
                CULLET_SPHERES => Self::Spheres(center()?, b.open("radius", count)?),
                CULLET_AABBS => corners().map(|(min, max)| Self::Aabbs(min, max))?,
                CULLET_CENTERED_AABBS => Self::Centered(center()?, half()?),
                CULLET_OBBS => Self::Obbs(center()?, half()?, c.open("rotation", count)?),
                CULLET_AFFINE_BOXES => {
                    let (min, max) = corners()?;
                    Self::Affine(min, max, c.open("transform", count)?)
                }
                CULLET_MATRIX_BOXES => {
                    let (min, max) = corners()?;
                    Self::Matrix(min, max, c.open("matrix", count)?)
                }
                0 => refuse!(CULLET_ERROR_INVALID, "the kind of the shapes is not set"),
                _ => refuse!(CULLET_ERROR_UNSUPPORTED, "{kind} is no known kind of shape"),
            })
        }
    }

    /// Hands `visitor` a reader of the shapes' own type, so that its loop has no branch on the kind.
    #[inline]
    pub(crate) fn visit<V: Visitor>(self, visitor: V) -> V::Output {
        let local = |min: Vectors, max: Vectors, i| Aabb::new(min.get(i), max.get(i));
        match self {
            Self::Points(at) => visitor.aabbs(|i| local(at, at, i)),
            Self::Spheres(at, radius) => visitor.spheres(|i| Sphere::new(at.get(i), radius.get(i))),
            Self::Aabbs(min, max) => visitor.aabbs(|i| local(min, max, i)),
            Self::Centered(at, half) => {
                visitor.aabbs(|i| Aabb::from_center_half_size(at.get(i), half.get(i)))
            }
            Self::Obbs(at, half, turn) => {
                visitor.obbs(|i| Obb::new(at.get(i), half.get(i), turn.get(i)))
            }
            Self::Affine(min, max, transform) => {
                visitor.obbs(|i| Obb::from_local(local(min, max, i), &transform.get(i)))
            }
            Self::Matrix(min, max, matrix) => visitor.obbs(|i| {
                let matrix = matrix.get(i);
                Obb::from_local(local(min, max, i), &from_fn(|k| matrix[k / 3 * 4 + k % 3]))
            }),
        }
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Shape {
        self.visit(At(index))
    }
}

/// Takes shapes by index, in one of the three types that there are.
pub(crate) trait Visitor {
    type Output;

    fn spheres(self, get: impl Fn(usize) -> Sphere) -> Self::Output;
    fn aabbs(self, get: impl Fn(usize) -> Aabb) -> Self::Output;
    fn obbs(self, get: impl Fn(usize) -> Obb) -> Self::Output;
}

struct At(usize);

impl Visitor for At {
    type Output = Shape;

    fn spheres(self, get: impl Fn(usize) -> Sphere) -> Shape {
        get(self.0).into()
    }

    fn aabbs(self, get: impl Fn(usize) -> Aabb) -> Shape {
        get(self.0).into()
    }

    fn obbs(self, get: impl Fn(usize) -> Obb) -> Shape {
        get(self.0).into()
    }
}
