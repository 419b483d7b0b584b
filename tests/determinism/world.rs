//! Seeded shapes.

use bytemuck::Pod;
use cullet::{Aabb, Capsule, Element, Obb, Shape, Sphere};
use glam::Vec3;

use super::digest::{GOLDEN, mix};

/// A source of random numbers and of shapes about a unit across.
pub struct World(u64);

impl World {
    pub fn new() -> Self {
        Self(1)
    }

    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(GOLDEN);
        mix(self.0) as u32
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.bits() as usize % end
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, values: &[T]) -> T {
        values[self.below(values.len())].clone()
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    /// Components from -1 up to 1.
    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }

    /// Often along an axis or a plane, with zeros of either sign.
    pub fn direction(&mut self) -> Vec3 {
        let mut direction = self.vector();
        for _ in 0..self.pick(&[0, 0, 0, 1, 2]) {
            direction[self.below(3)] = self.pick(&[0.0, -0.0, 1e-40]);
        }
        direction
    }

    /// A shape of any kind.
    pub fn shape(&mut self, center: Vec3) -> Shape {
        match self.below(3) {
            0 => Sphere::around(self, center).into(),
            1 => Aabb::around(self, center).into(),
            _ => Obb::around(self, center).into(),
        }
    }

    /// `value` with one float replaced by one that makes it invalid or extreme.
    pub fn spoil<T: Pod>(&mut self, mut value: T) -> T {
        let floats: &mut [f32] = bytemuck::cast_slice_mut(core::slice::from_mut(&mut value));
        let magnitude = self.pick(&[f32::NAN, f32::NAN, f32::INFINITY, f32::MAX, 1e20, 1e-42, 0.0]);
        floats[self.below(floats.len())] = self.pick(&[magnitude, -magnitude]);
        value
    }

    /// An invalid or extreme shape of any kind.
    pub fn spoilt_shape(&mut self, center: Vec3) -> Shape {
        let (sphere, aabb) = (Sphere::around(self, center), Aabb::around(self, center));
        let obb = Obb::around(self, center);
        let shapes = [self.spoil(sphere).into(), self.spoil(aabb).into(), self.spoil(obb).into()];
        self.pick(&shapes)
    }

    /// A place for the object with this index. Places fill bricks of 4 × 4 × 4 cells, so objects
    /// with close indices are close in space. A quarter are on the lattice, which makes ties.
    pub fn place(&mut self, index: usize) -> Vec3 {
        let brick = index / 64;
        let cell = |within: usize, brick: usize| (within % 4 + 4 * brick) as f32;
        let x = cell(index, brick % 4 + 4 * (brick / 256 % 4));
        let y = cell(index / 4, brick / 4 % 4 + 4 * (brick / 1024));
        let corner = Vec3::new(x, y, cell(index / 16, brick / 16 % 16)) * 2.0 - 8.0;
        if self.one_in(4) { corner } else { corner + self.vector() }
    }

    /// Often 1, at which neighbours on the lattice touch exactly, and sometimes 0.
    pub fn reach(&mut self) -> f32 {
        match self.below(16) {
            0 => 0.0,
            1..5 => 1.0,
            _ => self.unit() * 1.3,
        }
    }

    fn half_size(&mut self) -> Vec3 {
        Vec3::new(self.reach(), self.reach(), self.reach())
    }
}

/// A kind of shape that a flat store holds.
pub trait Kind: Element + Pod + Into<Shape> {
    /// A valid one that holds `center`.
    fn around(world: &mut World, center: Vec3) -> Self;
}

impl Kind for Sphere {
    fn around(world: &mut World, center: Vec3) -> Self {
        Self::new(center, world.reach())
    }
}

impl Kind for Aabb {
    fn around(world: &mut World, center: Vec3) -> Self {
        let half = world.half_size();
        Self::new(center - half, center + half)
    }
}

impl Kind for Capsule {
    fn around(world: &mut World, center: Vec3) -> Self {
        let half = world.direction() * world.reach();
        Self::new(center - half, center + half, world.reach())
    }
}

impl Kind for Obb {
    fn around(world: &mut World, center: Vec3) -> Self {
        if world.one_in(4) {
            // Sheared, and mirrored half the time.
            let columns = [world.direction(), world.direction(), world.direction(), center];
            let transform = bytemuck::cast(columns.map(<[f32; 3]>::from));
            return Self::from_local(Aabb::around(world, Vec3::ZERO), &transform);
        }
        // The small turns give parallel and nearly parallel edges.
        let turn = world.direction() * world.pick(&[0.0, 1e-6, 1.0, 3.0]);
        Self::new(center, world.half_size(), turn.extend(1.0))
    }
}
