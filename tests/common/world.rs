//! Seeded shapes and queries.

use std::array::from_fn;

use cullet::{Aabb, DepthRange, Frustum, Obb, Plane, Ray, Shape, Sphere, Sweep};
use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat3, Mat4, Vec3};

use super::{Probe, Rng, grazing, position};

pub const EVERYWHERE: Aabb = Aabb { min: [f32::NEG_INFINITY; 3], max: [f32::INFINITY; 3] };

/// A variant of [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Sphere,
    Aabb,
    Obb,
}

impl Form {
    pub const ALL: [Self; 3] = [Self::Sphere, Self::Aabb, Self::Obb];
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
        }
    }

    pub fn any_shape(&mut self) -> Shape {
        let form = self.rng.pick(&Form::ALL);
        self.shape(form)
    }

    /// A valid shape that is infinite on some side.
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
            shape => shape,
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
        let sweep = match self.rng.one_in(2) {
            true => Sweep::sphere(self.sphere(), self.delta()),
            false => Sweep::aabb(self.aabb(), self.delta()),
        };
        let sweep = sweep.with_t_max(self.rng.pick(&[1.0, 1.0, 0.3, f32::INFINITY]));
        if self.rng.one_in(3) { sweep.sliding() } else { sweep }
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

    /// `rounds` valid queries of each kind.
    pub fn probes(&mut self, rounds: usize) -> Vec<Probe> {
        let mut probes = Vec::new();
        for _ in 0..rounds {
            let reach = self.scale * self.rng.range(0.0, 1.0);
            probes.extend(Form::ALL.map(|form| Probe::Overlap(self.shape(form))));
            probes.extend([
                Probe::Overlap(self.point().into()),
                Probe::Overlap(Sphere::new(self.point(), reach).into()),
                Probe::Overlap(Aabb::from_center_half_size(self.point(), [reach; 3]).into()),
                Probe::Cull(self.frustum().into()),
                Probe::Ray(self.ray()),
                Probe::Sweep(self.sweep()),
                Probe::Nearest {
                    point: self.point().into(),
                    count: self.rng.pick(&[1, 5, 32, 33, 70, usize::MAX]),
                    within: self.rng.pick(&[reach, reach, 0.0, f32::INFINITY]),
                },
            ]);
        }
        probes
    }

    /// `rounds` queries of each kind that are infinite or hold arbitrary bits.
    pub fn nasty_probes(&mut self, rounds: usize) -> Vec<Probe> {
        let mut probes = Vec::new();
        for _ in 0..rounds {
            let (matrix, plane) = (self.view_projection(), self.planes(1)[0]);
            let frusta = [
                Frustum::from_view_projection(&self.rng.spoil(matrix), DepthRange::ZeroToOne),
                Frustum::from_planes(&[self.rng.spoil(plane)]),
            ];
            probes.extend(frusta.into_iter().flatten().map(|frustum| Probe::Cull(frustum.into())));
            probes.extend(Form::ALL.map(|form| Probe::Overlap(self.nasty(form))));

            let (ray, point) = (self.ray(), self.point().to_array());
            let (sphere, aabb, delta) = (self.sphere(), self.aabb(), self.delta().to_array());
            let ball = Sweep::sphere(self.rng.spoil(sphere), delta);
            let block = Sweep::aabb(self.rng.spoil(aabb), delta);
            let fast = Sweep::sphere(sphere, self.rng.spoil(delta));
            let odd = Sweep::aabb(aabb, self.rng.spoil(delta)).with_t_max(self.rng.any_float());
            let slide = |sweep: Sweep| if self.rng.one_in(3) { sweep.sliding() } else { sweep };
            probes.extend([ball, block, fast, odd].map(slide).map(Probe::Sweep));
            probes.extend([
                Probe::Ray(self.rng.spoil(ray)),
                Probe::Nearest { point: self.rng.spoil(point), count: 9, within: f32::INFINITY },
                Probe::Nearest { point, count: self.rng.below(3), within: self.rng.any_float() },
            ]);
        }
        probes
    }

    /// `count` valid objects, of which about half are within a few steps of touching a probe.
    pub fn objects(&mut self, form: Form, count: usize, probes: &[Probe]) -> Vec<Shape> {
        let object = |_| {
            let probe = probes.get(self.rng.below(2 * probes.len().max(1)));
            probe.and_then(|probe| grazing(self, form, probe)).unwrap_or_else(|| self.shape(form))
        };
        (0..count).map(object).collect()
    }

    /// Candidate pairs of `objects`: neighbours, random ones, repeats and absent ids.
    pub fn pairs(&mut self, objects: &[(u32, Shape)], count: usize) -> Probe {
        let pair = |_| {
            let first = self.rng.below(objects.len() + 1);
            let second = if self.rng.one_in(2) { first + 1 } else { self.rng.below(first + 1) };
            [first, second].map(|index| objects.get(index).map_or(u32::MAX - 7, |object| object.0))
        };
        Probe::Pairs((0..count).map(pair).collect())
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
