//! Shapes, gathered from the fields that an engine keeps them in.

use std::array::from_fn;

use cullet::{Aabb, Capsule, Cylinder, Obb, Shape, Sphere, Triangle};

use crate::field::{Address, CulletField, Strided};
use crate::geometry::{CulletGeometry, Geometry};
use crate::pointer::shared;
use crate::record::CulletShape;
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
/// The points near a segment. Fields: one end `float[3]`, the other `float[3]`, radius `float`.
pub const CULLET_CAPSULES: u32 = 8;
/// Triangles, which are met from both sides. Fields: three corners, each `float[3]`.
pub const CULLET_TRIANGLES: u32 = 9;
/// Cylinders. Fields: centre `float[3]`, axis `float[3]`, and `float[2]`: half height and radius.
pub const CULLET_CYLINDERS: u32 = 10;
/// Hulls, meshes and height fields under affine transforms. Fields: `const CulletGeometry *`, and
/// an optional `float[12]` as for `CULLET_AFFINE_BOXES`.
pub const CULLET_AFFINE_GEOMETRIES: u32 = 11;
/// The same under matrices. Fields: `const CulletGeometry *`, and `float[16]` as for
/// `CULLET_MATRIX_BOXES`.
pub const CULLET_MATRIX_GEOMETRIES: u32 = 12;
/// The same, turned and moved. Fields: `const CulletGeometry *`, position `float[3]`, and a
/// quaternion as for `CULLET_OBBS`.
pub const CULLET_POSED_GEOMETRIES: u32 = 13;
/// Shapes that each have their own kind. Fields: `CulletShape`, and `const CulletGeometry *`, which
/// is read only for those that need one, and is optional if none does.
pub const CULLET_MIXED: u32 = 14;

/// Shapes of one kind. The call says how many.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletShapes {
    /// One of the kinds from `CULLET_POINTS` to `CULLET_MIXED`.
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
    Capsules(Vectors, Vectors, Strided<f32>),
    Triangles([Vectors; 3]),
    Cylinders(Vectors, Vectors, Strided<[f32; 2]>),
    Placed(Geometries, Option<Strided<[f32; 12]>>),
    MatrixPlaced(Geometries, Strided<[f32; 16]>),
    Posed(Geometries, Vectors, Strided<[f32; 4]>),
    Mixed(Strided<CulletShape>, Geometries),
}

/// A field of handles, each of which is null or lives as long as the call, unless it is not read.
#[derive(Clone, Copy)]
pub(crate) struct Geometries(Option<Strided<Address>>);

impl Geometries {
    fn get(&self, index: usize) -> Result<&Geometry> {
        let pointer = self.0.map_or(std::ptr::null_mut(), |it| it.pointer(index));
        // SAFETY: the caller of `Shapes::open` vouched for the handles.
        unsafe { shared::<CulletGeometry>("a shape's geometry", pointer) }?.get()
    }

    fn placed(&self, index: usize, transform: &[f32; 12]) -> Shape {
        self.get(index).expect("`open` has checked it").placed(transform)
    }
}

static IDENTITY: [f32; 12] = [1., 0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0.];

fn affine(matrix: [f32; 16]) -> [f32; 12] {
    from_fn(|k| matrix[k / 3 * 4 + k % 3])
}

impl Shapes {
    /// # Safety
    ///
    /// `shapes` is null, or valid with fields as for [`CulletField::open`], and live handles.
    pub(crate) unsafe fn open(shapes: *const CulletShapes, count: usize) -> Result<Self> {
        // SAFETY: this function's contract.
        unsafe {
            let CulletShapes { kind, fields: [a, b, c] } = *shared("shapes", shapes)?;
            let corners = || Result::Ok((a.open("min", count)?, b.open("max", count)?));
            let (center, half) = (|| a.open("centre", count), || b.open("half size", count));
            let geometries = || {
                let handles = Geometries(Some(a.open("geometry", count)?));
                (0..count).try_for_each(|index| handles.get(index).map(drop)).map(|()| handles)
            };
            let corner = |field: CulletField| field.open("corner", count);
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
                CULLET_CAPSULES => {
                    let radius = c.open("radius", count)?;
                    Self::Capsules(a.open("end", count)?, b.open("end", count)?, radius)
                }
                CULLET_TRIANGLES => Self::Triangles([corner(a)?, corner(b)?, corner(c)?]),
                CULLET_CYLINDERS => {
                    Self::Cylinders(center()?, b.open("axis", count)?, c.open("sizes", count)?)
                }
                CULLET_AFFINE_GEOMETRIES => {
                    Self::Placed(geometries()?, b.open_optional("transform", count)?)
                }
                CULLET_MATRIX_GEOMETRIES => {
                    Self::MatrixPlaced(geometries()?, b.open("matrix", count)?)
                }
                CULLET_POSED_GEOMETRIES => {
                    let position = b.open("position", count)?;
                    Self::Posed(geometries()?, position, c.open("rotation", count)?)
                }
                CULLET_MIXED => {
                    let shapes = a.open::<CulletShape>("shape", count)?;
                    let handles = Geometries(b.open_optional("geometry", count)?);
                    (0..count).try_for_each(|i| shapes.get(i).open(|| handles.get(i)).map(drop))?;
                    Self::Mixed(shapes, handles)
                }
                0 => refuse!(CULLET_ERROR_INVALID, "the kind of the shapes is not set"),
                _ => refuse!(CULLET_ERROR_UNSUPPORTED, "{kind} is no known kind of shape"),
            })
        }
    }

    /// Hands `visitor` a reader of the shapes' own type, so that its loop has no branch on the
    /// kind.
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
            Self::Matrix(min, max, matrix) => {
                visitor.obbs(|i| Obb::from_local(local(min, max, i), &affine(matrix.get(i))))
            }
            Self::Capsules(a, b, radius) => {
                visitor.capsules(|i| Capsule::new(a.get(i), b.get(i), radius.get(i)))
            }
            Self::Triangles(corners) => {
                visitor.others(|i| Triangle { corners: corners.map(|it| it.get(i)) }.into())
            }
            Self::Cylinders(at, axis, sizes) => visitor.others(|i| {
                let [half_height, radius] = sizes.get(i);
                Cylinder::new(at.get(i), axis.get(i), half_height, radius).into()
            }),
            Self::Placed(handles, transform) => {
                visitor.others(|i| handles.placed(i, &transform.map_or(IDENTITY, |it| it.get(i))))
            }
            Self::MatrixPlaced(handles, matrix) => {
                visitor.others(|i| handles.placed(i, &affine(matrix.get(i))))
            }
            Self::Posed(handles, at, turn) => visitor.others(|i| {
                handles.placed(i, &Obb::new(at.get(i), [1.0; 3], turn.get(i)).transform)
            }),
            Self::Mixed(shapes, handles) => visitor
                .others(|i| shapes.get(i).open(|| handles.get(i)).expect("`open` has checked it")),
        }
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Shape {
        self.visit(At(index))
    }
}

/// Takes shapes by index, in one of the four types that a store can hold, or else as they come.
pub(crate) trait Visitor {
    type Output;

    fn spheres(self, get: impl Fn(usize) -> Sphere) -> Self::Output;
    fn aabbs(self, get: impl Fn(usize) -> Aabb) -> Self::Output;
    fn obbs(self, get: impl Fn(usize) -> Obb) -> Self::Output;
    fn capsules(self, get: impl Fn(usize) -> Capsule) -> Self::Output;
    fn others(self, get: impl Fn(usize) -> Shape) -> Self::Output;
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

    fn capsules(self, get: impl Fn(usize) -> Capsule) -> Shape {
        get(self.0).into()
    }

    fn others(self, get: impl Fn(usize) -> Shape) -> Shape {
        get(self.0)
    }

    fn obbs(self, get: impl Fn(usize) -> Obb) -> Shape {
        get(self.0).into()
    }
}
