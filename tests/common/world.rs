//! Seeded shapes and motions.

use std::array::from_fn;

use cullet::{Aabb, DepthRange, Frustum, Obb, Plane, Ray, Shape, Sphere, Sweep, Velocity};
use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat3, Mat4, Vec3};

use super::meshes::with_transform;
use super::{Probe, Rng, grazing, position};

pub const EVERYWHERE: Aabb = Aabb { min: [f32::NEG_INFINITY; 3], max: [f32::INFINITY; 3] };

/// A variant of [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Sphere,
    Aabb,
    Obb,
    Capsule,
    Triangle,
    Hull,
    Cylinder,
    /// A mesh or a height field.
    Mesh,
}

impl Form {
    /// Those with formulas of their own. Only they can be infinite.
    pub const BASIC: [Self; 3] = [Self::Sphere, Self::Aabb, Self::Obb];

    /// Those that go through the convex core.
    pub const CONVEX: [Self; 4] = [Self::Capsule, Self::Triangle, Self::Hull, Self::Cylinder];

    /// All solids.
    pub const ALL: [Self; 7] = [
        Self::Sphere,
        Self::Aabb,
        Self::Obb,
        Self::Capsule,
        Self::Triangle,
        Self::Hull,
        Self::Cylinder,
    ];

    pub const WITH_MESHES: [Self; 8] = {
        let [a, b, c, d, e, f, g] = Self::ALL;
        [a, b, c, d, e, f, g, Self::Mesh]
    };

    pub fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Sphere(_) => Self::Sphere,
            Shape::Aabb(_) => Self::Aabb,
            Shape::Obb(_) => Self::Obb,
            Shape::Capsule(_) => Self::Capsule,
            Shape::Triangle(_) => Self::Triangle,
            Shape::Hull(_) => Self::Hull,
            Shape::Cylinder(_) => Self::Cylinder,
            Shape::Mesh(_) => Self::Mesh,
            _ => unreachable!("a new kind of shape"),
        }
    }
}

/// A source of shapes and queries in the cube that reaches `scale` from `center`.
#[derive(Clone)]
pub struct World {
    pub rng: Rng,
    pub center: Vec3,
    pub scale: f32,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), center: Vec3::ZERO, scale: 100.0 }
    }

    /// At a scale from 1e-6 to 1e9, and up to 1e5 times that from the origin.
    pub fn varied(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let scale = rng.pick(&[1e-6, 1e-3, 1.0, 1.0, 1e2, 1e4, 1e6, 1e9]);
        let center = rng.vector() * scale * rng.pick(&[0.0, 0.0, 10.0, 1e3, 1e5]);
        Self { rng, center, scale }
    }

    /// At a scale where squares underflow or overflow.
    pub fn extreme(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let scale = rng.pick(&[1e-42, 1e-37, 1e-30, 1e-21, 1e-18, 1e16, 2e19, 1e30, 1e37, 1e38]);
        Self { rng, center: Vec3::ZERO, scale }
    }

    /// Some coordinates lie on a grid, so that exact ties and contacts occur.
    pub fn point(&mut self) -> Vec3 {
        let offset = self.rng.vector();
        let offset = if self.rng.one_in(4) { (offset * 4.0).round() / 4.0 } else { offset };
        self.center + offset * self.scale
    }

    /// A radius or a half size. It may be zero.
    pub fn length(&mut self) -> f32 {
        self.scale
            * match self.rng.below(10) {
                0 => 0.0,
                1 => 0.25,
                2 => self.rng.range(0.0, 1e-4),
                _ => self.rng.range(0.0, 0.2),
            }
    }

    pub fn half_size(&mut self) -> Vec3 {
        from_fn(|_| self.length()).into()
    }

    pub fn sphere(&mut self) -> Sphere {
        Sphere::new(self.point(), self.length())
    }

    pub fn aabb(&mut self) -> Aabb {
        let (center, half) = (self.point(), self.half_size());
        Aabb::new(center - half, center + half)
    }

    /// A box with right angles: rotated, and sometimes off-centre, scaled or mirrored.
    pub fn obb(&mut self) -> Obb {
        let (center, half, rotation) = (self.point(), self.half_size(), self.rng.rotation());
        let mut obb = Obb::new(center, half, rotation);
        if self.rng.one_in(2) {
            for k in 0..3 {
                let stretch = self.rng.pick(&[1.0, -1.0, 0.3, -7.0, 100.0]);
                let shift = half[k] * self.rng.range(-1.0, 1.0);
                obb.transform[3 * k..][..3].iter_mut().for_each(|v| *v *= stretch);
                obb.local.min[k] = (shift - half[k]) / stretch.abs();
                obb.local.max[k] = (shift + half[k]) / stretch.abs();
            }
        }
        obb
    }

    /// A box with right angles that goes on very far, or without end, on some of its sides.
    pub fn stretched(&mut self) -> Obb {
        let mut obb = Obb::new(self.point(), self.half_size(), self.rng.rotation());
        let far = self.scale * self.rng.pick(&[1e4, 1e6, 1e9, 1e14, 1e25, f32::INFINITY]);
        let thin = self.rng.below(3);
        for k in (0..3).filter(|&k| k != thin) {
            match self.rng.below(6) {
                0 => {}
                1 => obb.local.max[k] = far,
                _ => (obb.local.min[k], obb.local.max[k]) = (-far, far),
            }
        }
        obb
    }

    /// A box under any matrix, sometimes a singular one.
    pub fn sheared(&mut self) -> Obb {
        let [x, y, z] = from_fn(|_| self.rng.vector());
        let z = self.rng.pick(&[z, z, z, x, x + y, Vec3::ZERO]);
        let transform = Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), self.point());
        Obb::from_local(Aabb::new(-self.half_size(), self.half_size()), &transform.to_cols_array())
    }

    /// A valid, finite shape.
    pub fn shape(&mut self, form: Form) -> Shape {
        match form {
            Form::Sphere => self.sphere().into(),
            Form::Aabb => self.aabb().into(),
            Form::Obb if self.rng.one_in(4) => self.sheared().into(),
            Form::Obb => self.obb().into(),
            Form::Capsule => self.capsule().into(),
            Form::Triangle => self.triangle().into(),
            Form::Hull => self.hull().into(),
            Form::Cylinder => self.cylinder().into(),
            Form::Mesh => self.mesh().into(),
        }
    }

    pub fn any_shape(&mut self) -> Shape {
        let form = self.rng.pick(&Form::ALL);
        self.shape(form)
    }

    pub fn basic_shape(&mut self) -> Shape {
        let form = self.rng.pick(&Form::BASIC);
        self.shape(form)
    }

    /// A valid shape that is infinite on some side, or as large as its kind can be.
    pub fn unbounded(&mut self, form: Form) -> Shape {
        let mut shape = self.shape(form);
        match &mut shape {
            Shape::Sphere(sphere) => sphere.radius = f32::INFINITY,
            Shape::Aabb(local) | Shape::Obb(Obb { local, .. }) => {
                for _ in 0..1 + self.rng.below(6) {
                    match self.rng.below(6) {
                        k @ 0..3 => local.min[k] = f32::NEG_INFINITY,
                        k => local.max[k - 3] = f32::INFINITY,
                    }
                }
            }
            Shape::Capsule(capsule) if self.rng.one_in(2) => capsule.radius = f32::MAX,
            Shape::Capsule(capsule) => capsule.a[self.rng.below(3)] = f32::MIN,
            Shape::Triangle(triangle) => triangle.corners[0][self.rng.below(3)] = f32::MAX,
            Shape::Hull(placed) => {
                let mut transform = *placed.transform();
                transform[self.rng.below(9)] = f32::MAX;
                *placed = placed.hull().placed(&transform);
            }
            Shape::Cylinder(cylinder) if self.rng.one_in(2) => cylinder.radius = f32::MAX,
            Shape::Cylinder(cylinder) => cylinder.half_height = f32::MAX,
            Shape::Mesh(placed) => {
                let mut transform = *placed.transform();
                transform[self.rng.below(9)] = f32::MAX;
                *placed = with_transform(placed, &transform);
            }
            _ => unreachable!("a new kind of shape"),
        }
        shape
    }

    /// A shape that is infinite, or holds arbitrary bits and so is often invalid.
    pub fn nasty(&mut self, form: Form) -> Shape {
        match self.shape(form) {
            _ if self.rng.one_in(4) => self.unbounded(form),
            Shape::Sphere(sphere) => self.rng.spoil(sphere).into(),
            Shape::Aabb(aabb) => self.rng.spoil(aabb).into(),
            Shape::Obb(obb) => self.rng.spoil(obb).into(),
            Shape::Capsule(capsule) => self.rng.spoil(capsule).into(),
            Shape::Triangle(triangle) => self.rng.spoil(triangle).into(),
            Shape::Hull(placed) => self.spoilt_hull(&placed).into(),
            Shape::Cylinder(cylinder) => self.rng.spoil(cylinder).into(),
            Shape::Mesh(placed) => {
                with_transform(&placed, &self.rng.spoil(*placed.transform())).into()
            }
            _ => unreachable!("a new kind of shape"),
        }
    }

    /// About as long as the world, often with zeros of either sign, and sometimes all zero.
    pub fn delta(&mut self) -> Vec3 {
        let component = |_| match self.rng.below(10) {
            0 => 0.0,
            1 => -0.0,
            2 => self.rng.range(-1e-6, 1e-6),
            _ => self.rng.range(-1.0, 1.0),
        };
        Vec3::from(from_fn(component)) * self.scale
    }

    pub fn ray(&mut self) -> Ray {
        let ray = Ray::from_delta(self.point(), self.delta());
        match self.rng.below(12) {
            0 => ray.with_t_max(0.0),
            1..4 => ray,
            4..6 => ray.normalized().unwrap_or(ray),
            _ => ray.with_t_max(f32::INFINITY),
        }
    }

    pub fn sweep(&mut self) -> Sweep {
        let sweep = match self.rng.below(8) {
            0..3 => Sweep::sphere(self.sphere(), self.delta()),
            3..6 => Sweep::aabb(self.aabb(), self.delta()),
            _ => Sweep::new(self.any_shape(), self.delta()),
        };
        let sweep = sweep.with_t_max(self.rng.pick(&[1.0, 1.0, 0.3, f32::INFINITY]));
        if self.rng.one_in(3) { sweep.sliding() } else { sweep }
    }

    /// How near counts as a contact.
    pub fn margin(&mut self) -> f32 {
        self.scale * self.rng.pick(&[0.0, 0.0, 1e-6, 0.02, 0.2])
    }

    /// A quarter of them spin, and a few hold arbitrary bits.
    pub fn velocity(&mut self) -> Velocity {
        let straight = Velocity::new(self.delta());
        match self.rng.below(16) {
            0 => {
                let [linear, angular, pivot] =
                    [self.delta(), self.rng.vector(), self.point()].map(|v| v.to_array());
                let [linear, angular, pivot] = self.rng.spoil([linear, angular, pivot]);
                Velocity { linear, angular, pivot }
            }
            1..4 => straight
                .with_spin(self.rng.vector() * self.rng.pick(&[1e-4, 0.3, 2.0]), self.point()),
            4..7 => Velocity::default(),
            _ => straight,
        }
    }

    /// A camera in the world, for [`DepthRange::ZeroToOne`].
    pub fn view_projection(&mut self) -> [f32; 16] {
        let (near, far) = (self.scale * 0.01, self.scale * self.rng.range(0.5, 3.0));
        let (fov, side) = (self.rng.range(0.5, 2.0), self.scale * 0.5);
        let projection = match self.rng.below(4) {
            0 => directx::orthographic(-side, side, -side, side, near, far),
            1 => directx::perspective_infinite_reverse(fov, 1.5, near),
            _ => directx::perspective(fov, 1.5, near, far),
        };
        let (rotation, eye) = (self.rng.rotation(), self.point().lerp(self.center, 0.5));
        (projection * Mat4::from_quat(rotation) * Mat4::from_translation(-eye)).to_cols_array()
    }

    /// `count` planes that face the world's centre. Some are upright.
    pub fn planes(&mut self, count: usize) -> Vec<Plane> {
        let plane = |_| {
            let normal = self.rng.rotation() * Vec3::X;
            let point = self.center - normal * (self.scale * self.rng.range(0.2, 1.0));
            Plane::from_point_normal(point, normal).expect("the world is finite")
        };
        (0..count).map(plane).collect()
    }

    pub fn frustum(&mut self) -> Frustum {
        match Frustum::from_view_projection(&self.view_projection(), DepthRange::ZeroToOne) {
            Ok(frustum) if self.rng.one_in(2) => frustum,
            _ => {
                let count = self.rng.pick(&[1, 1, 3, 7, 32]);
                Frustum::from_planes(&self.planes(count)).expect("the planes are valid")
            }
        }
    }

    /// `count` valid objects, of which about half are within a few steps of touching a probe.
    pub fn objects(&mut self, form: Form, count: usize, probes: &[Probe]) -> Vec<Shape> {
        let object = |_| {
            let probe = probes.get(self.rng.below(2 * probes.len().max(1)));
            probe.and_then(|probe| grazing(self, form, probe)).unwrap_or_else(|| self.shape(form))
        };
        (0..count).map(object).collect()
    }
}

/// Puts neighbours in space next to each other, by median splits.
pub fn sort_spatially(shapes: &mut [Shape]) {
    fn split(shapes: &mut [Shape], axis: usize) {
        if shapes.len() > 16 {
            let middle = shapes.len() / 2;
            let key = |shape: &Shape| position(shape)[axis];
            shapes.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
            let (low, high) = shapes.split_at_mut(middle);
            split(low, (axis + 1) % 3);
            split(high, (axis + 1) % 3);
        }
    }
    split(shapes, 0);
}
