//! What one character wants: a heading, a speed, and now and then a jump.

use std::f32::consts::TAU;

use cullet::{Character, Stride};
use glam::Vec3;

use super::random::Random;

/// In metres and seconds.
pub const TICK: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 20.0;
const JUMP: f32 = 7.0;
const TERMINAL: f32 = 30.0;
const WALK: f32 = 4.0;
const SPRINT: f32 = 10.0;

pub struct Walker {
    random: Random,
    /// Anticlockwise from above, and towards +z at zero.
    heading: f32,
    speed: f32,
    rising: f32,
    /// How fast the ground has been taking it up.
    climbing: f32,
}

impl Walker {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        Self { heading: random.between(0.0, TAU), random, speed: WALK, rising: 0.0, climbing: 0.0 }
    }

    /// The displacement for the next step.
    pub fn wish(&mut self, character: &Character) -> Vec3 {
        if self.random.chance(1.0 / 60.0) {
            self.heading += self.random.between(-2.0, 2.0);
            self.speed = if self.random.chance(0.25) { SPRINT } else { WALK };
        }
        if character.is_grounded() {
            self.rising = if self.random.chance(1.0 / 150.0) { JUMP + self.climbing } else { 0.0 };
        }
        self.rising = (self.rising - GRAVITY * TICK).max(-TERMINAL);
        let (x, z) = self.heading.sin_cos();
        Vec3::new(x * self.speed, self.rising, z * self.speed) * TICK
    }

    /// Takes in what became of its wish.
    pub fn react(&mut self, stride: &Stride) {
        self.heading += stride.turned;
        // A step lifts it at once, which is no speed to jump with.
        self.climbing = (stride.moved[1] / TICK).clamp(0.0, self.speed);
        if stride.touches().iter().any(|touch| touch.normal[1] < -0.7) {
            self.rising = self.rising.min(0.0);
        }
    }
}
