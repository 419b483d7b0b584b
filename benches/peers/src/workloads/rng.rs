//! The seeded random numbers behind every workload.

use std::f32::consts::TAU;

use glam::{Quat, Vec3A};

/// The SplitMix64 generator.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// One of `items`, which must not be empty.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[(self.next_u64() % items.len() as u64) as usize]
    }

    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    /// Uniform in [-1, 1) on each axis.
    pub fn in_cube(&mut self) -> Vec3A {
        Vec3A::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }

    /// Standard normal on each axis, by the Box–Muller transform.
    pub fn gaussian(&mut self) -> Vec3A {
        let mut normal = || (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (TAU * self.unit()).cos();
        Vec3A::new(normal(), normal(), normal())
    }

    /// Uniform on the unit sphere.
    pub fn direction(&mut self) -> Vec3A {
        self.gaussian().normalize()
    }

    /// Uniform over all rotations.
    pub fn rotation(&mut self) -> Quat {
        Quat::from_vec4(self.gaussian().extend(self.gaussian().x).normalize())
    }
}
