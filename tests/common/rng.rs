//! Seeded random numbers.

use std::array::from_fn;

use glam::{Quat, Vec3, Vec4};

/// SplitMix64.
#[derive(Clone)]
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.bits() % end as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.below(values.len())]
    }

    pub fn shuffle<T>(&mut self, values: &mut [T]) {
        for last in 1..values.len() {
            values.swap(last, self.below(last + 1));
        }
    }

    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        let unit = (self.bits() >> 11) as f64 / (1u64 << 53) as f64;
        (f64::from(low) + (f64::from(high) - f64::from(low)) * unit) as f32
    }

    /// Components between -1 and 1.
    pub fn vector(&mut self) -> Vec3 {
        from_fn(|_| self.range(-1.0, 1.0)).into()
    }

    /// Often none, a quarter turn or a very small turn, which give parallel edges.
    pub fn rotation(&mut self) -> Quat {
        let q = match self.below(8) {
            0 => Vec4::W,
            1 => from_fn(|_| self.pick(&[0.0, 1.0, -1.0])).into(),
            2 => (self.vector() * self.pick(&[1e-7, 1e-6, 1e-4])).extend(1.0),
            3 => Vec4::new(0.0, self.range(-2.0, 2.0), 0.0, 1.0),
            _ => self.vector().extend(self.range(-1.0, 1.0)),
        };
        let length = q.to_array().iter().map(|v| v * v).sum::<f32>().sqrt();
        if length > 0.0 { Quat::from_vec4(q / length) } else { Quat::IDENTITY }
    }

    /// Any bit pattern, with the troublesome ones often.
    pub fn any_float(&mut self) -> f32 {
        if self.one_in(2) {
            return f32::from_bits(self.bits() as u32);
        }
        let small = [0.0, 0.0, 1e-45, 1e-40, f32::MIN_POSITIVE, 1e-30, 1e-20, 1.0, 1.0, 2.0];
        let large = [1e15, 2e19, 1e30, 2e38, f32::MAX, f32::INFINITY, f32::INFINITY, f32::NAN];
        let value = if self.one_in(2) { self.pick(&small) } else { self.pick(&large) };
        if self.one_in(2) { value } else { -value }
    }

    pub fn any_floats<const N: usize>(&mut self) -> [f32; N] {
        from_fn(|_| self.any_float())
    }

    /// `value` with one, a few or all of its floats replaced by [any](Self::any_float).
    pub fn spoil<T: bytemuck::Pod>(&mut self, mut value: T) -> T {
        let floats: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut value));
        for _ in 0..self.pick(&[1, 1, 2, 4, 2 * floats.len()]) {
            floats[self.below(floats.len())] = self.any_float();
        }
        value
    }
}
