//! Shapes, and the exact primitive tests that contenders without their own share.
//!
//! `cpp/shim.h` mirrors the layouts of `Aabb`, `Sphere` and `Ray`.

use std::fmt;

use glam::{Vec3A, Vec4};

/// The kind of object that a row is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Box,
    Sphere,
    Points,
    Mesh,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Box => "box",
            Self::Sphere => "sphere",
            Self::Points => "points",
            Self::Mesh => "mesh",
        })
    }
}

/// The left, right, top, bottom, near and far planes: an inward unit normal, and an offset in `w`.
pub type Frustum = [Vec4; 6];

/// A ray with a unit direction. It never starts inside an object, where libraries disagree.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ray {
    pub origin: Vec3A,
    pub direction: Vec3A,
    pub reciprocal: Vec3A,
}

impl Ray {
    pub fn new(origin: Vec3A, direction: Vec3A) -> Self {
        Self { origin, direction, reciprocal: direction.recip() }
    }
}

/// What contenders that are generic over boxes and spheres need of them.
pub trait Shape: Copy {
    const KIND: Kind;

    fn bounds(&self) -> Aabb;

    /// The distance at which `ray` enters, or infinity for a miss.
    fn entry_distance(&self, ray: &Ray) -> f32;

    /// Whether any part lies on the side of `plane` that its normal points to.
    fn reaches_inside(&self, plane: Vec4) -> bool;

    /// Whether no plane has the whole shape behind it. Stops at the first that has.
    #[inline(always)]
    fn is_visible(&self, frustum: &Frustum) -> bool {
        frustum.iter().all(|&plane| self.reaches_inside(plane))
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub fn around(center: Vec3A, half_extents: Vec3A) -> Self {
        Self { min: center - half_extents, max: center + half_extents }
    }

    /// The bounds of one or more boxes.
    pub fn enclosing(boxes: impl Iterator<Item = Self>) -> Self {
        let union = |a: Self, b: Self| Self { min: a.min.min(b.min), max: a.max.max(b.max) };
        boxes.reduce(union).expect("a scene has an object")
    }

    pub fn center(&self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    pub fn half_extents(&self) -> Vec3A {
        (self.max - self.min) * 0.5
    }

    /// Touching counts.
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// The minimum corner, then the maximum.
    pub fn to_array(self) -> [f32; 6] {
        let Self { min, max } = self;
        [min.x, min.y, min.z, max.x, max.y, max.z]
    }
}

impl Shape for Aabb {
    const KIND: Kind = Kind::Box;

    fn bounds(&self) -> Aabb {
        *self
    }

    #[inline(always)]
    fn entry_distance(&self, ray: &Ray) -> f32 {
        let to_min = (self.min - ray.origin) * ray.reciprocal;
        let to_max = (self.max - ray.origin) * ray.reciprocal;
        let entry = to_min.min(to_max).max(Vec3A::ZERO).max_element();
        let exit = to_min.max(to_max).min_element();
        if entry <= exit { entry } else { f32::INFINITY }
    }

    #[inline(always)]
    fn reaches_inside(&self, plane: Vec4) -> bool {
        let normal = Vec3A::from_vec4(plane);
        let innermost = Vec3A::select(normal.cmpgt(Vec3A::ZERO), self.max, self.min);
        normal.dot(innermost) + plane.w > 0.0
    }
}

/// A sphere, stored as its centre and then its radius.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Sphere(Vec4);

impl Sphere {
    pub fn new(center: Vec3A, radius: f32) -> Self {
        Self(center.extend(radius))
    }

    pub fn center(&self) -> Vec3A {
        Vec3A::from_vec4(self.0)
    }

    pub fn radius(&self) -> f32 {
        self.0.w
    }

    /// The centre, then the radius.
    pub fn to_array(self) -> [f32; 4] {
        self.0.to_array()
    }
}

impl Shape for Sphere {
    const KIND: Kind = Kind::Sphere;

    fn bounds(&self) -> Aabb {
        Aabb::around(self.center(), Vec3A::splat(self.radius()))
    }

    #[inline(always)]
    fn entry_distance(&self, ray: &Ray) -> f32 {
        let to_center = self.center() - ray.origin;
        let along = to_center.dot(ray.direction);
        let across = to_center - along * ray.direction;
        let half_chord_squared = self.radius() * self.radius() - across.length_squared();
        if half_chord_squared >= 0.0 && along >= 0.0 {
            along - half_chord_squared.sqrt()
        } else {
            f32::INFINITY
        }
    }

    #[inline(always)]
    fn reaches_inside(&self, plane: Vec4) -> bool {
        Vec3A::from_vec4(plane).dot(self.center()) + plane.w + self.radius() > 0.0
    }
}
