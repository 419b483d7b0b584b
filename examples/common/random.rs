//! Seeded random numbers that are the same on every machine.

/// A 64-bit linear congruential generator, with the constants of Knuth's MMIX.
pub struct Random(pub u64);

impl Random {
    /// Uniform from `low` to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        // Only the high bits have a long period.
        let unit = (self.0 >> 40) as f32 / (1 << 24) as f32;
        low + (high - low) * unit
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }
}
