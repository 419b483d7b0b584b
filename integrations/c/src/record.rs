//! One shape of any kind, as plain numbers.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use cullet::Shape;

use crate::geometry::Geometry;
use crate::shapes::*;
use crate::status::{Result, refuse};

/// One shape, as the library gives it and `CULLET_MIXED` takes it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletShape {
    /// `CULLET_SPHERES`, `CULLET_AABBS`, `CULLET_AFFINE_BOXES`, `CULLET_CAPSULES`,
    /// `CULLET_TRIANGLES`, `CULLET_CYLINDERS` or `CULLET_AFFINE_GEOMETRIES`. Zero if there is none.
    pub kind: u32,
    /// The floats of that kind's fields, end to end.
    pub numbers: [f32; 18],
}

impl CulletShape {
    fn new(kind: u32, value: &impl Pod) -> Self {
        let (mut numbers, given) = ([0.0; 18], cast_slice(bytes_of(value)));
        numbers[..given.len()].copy_from_slice(given);
        Self { kind, numbers }
    }

    pub(crate) fn of(shape: Option<Shape>) -> Self {
        match &shape {
            None => Self::zeroed(),
            Some(Shape::Sphere(it)) => Self::new(CULLET_SPHERES, it),
            Some(Shape::Aabb(it)) => Self::new(CULLET_AABBS, it),
            Some(Shape::Obb(it)) => Self::new(CULLET_AFFINE_BOXES, it),
            Some(Shape::Capsule(it)) => Self::new(CULLET_CAPSULES, it),
            Some(Shape::Triangle(it)) => Self::new(CULLET_TRIANGLES, it),
            Some(Shape::Cylinder(it)) => Self::new(CULLET_CYLINDERS, it),
            Some(Shape::Hull(it)) => Self::new(CULLET_AFFINE_GEOMETRIES, it.transform()),
            Some(Shape::Mesh(it)) => Self::new(CULLET_AFFINE_GEOMETRIES, it.transform()),
            Some(other) => unreachable!("{other:?} has no kind in the header"),
        }
    }

    fn read<T: Pod>(&self) -> T {
        pod_read_unaligned(&bytes_of(&self.numbers)[..size_of::<T>()])
    }

    /// `geometry` is called only for the kind that has one.
    pub(crate) fn open<'a>(&self, geometry: impl Fn() -> Result<&'a Geometry>) -> Result<Shape> {
        Ok(match self.kind {
            CULLET_SPHERES => Shape::Sphere(self.read()),
            CULLET_AABBS => Shape::Aabb(self.read()),
            CULLET_AFFINE_BOXES => Shape::Obb(self.read()),
            CULLET_CAPSULES => Shape::Capsule(self.read()),
            CULLET_TRIANGLES => Shape::Triangle(self.read()),
            CULLET_CYLINDERS => Shape::Cylinder(self.read()),
            CULLET_AFFINE_GEOMETRIES => geometry()?.placed(&self.read()),
            0 => refuse!(CULLET_ERROR_INVALID, "the kind of a shape is not set"),
            kind => refuse!(CULLET_ERROR_UNSUPPORTED, "a CulletShape cannot have the kind {kind}"),
        })
    }
}
