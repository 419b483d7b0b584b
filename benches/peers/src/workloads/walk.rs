//! The crowd of the `character` group.

use std::f32::consts::TAU;

use glam::Vec3;

use super::rng::Rng;

/// Points on the floors of the levels that the published figures use, by their files' stems.
const SPAWNS: [(&str, [f32; 3]); 2] =
    [("dungeon", [0.0, 9.9982, -20.0]), ("zdm2", [-11.0, 2.0, -11.0])];

/// Characters that all start at one point, and ignore each other.
pub struct Walk {
    /// Of their feet, a skin above the floor.
    pub spawn: Vec3,
    /// For each stretch of [`Self::STRETCH`] steps, each one's level displacement in a step.
    pub ways: Vec<[Vec3; Self::CHARACTERS]>,
}

impl Walk {
    pub const CHARACTERS: usize = 200;
    pub const STEPS: usize = 300;
    pub const STRETCH: usize = 30;

    pub const HEIGHT: f32 = 1.8;
    pub const RADIUS: f32 = 0.4;
    pub const SKIN: f32 = 0.01;
    /// The highest step, which is also how far they snap down.
    pub const STEP: f32 = 0.6;
    pub const SLOPE: f32 = TAU / 8.0;

    /// The seconds of a step, and how much farther they fall in each.
    pub const TICK: f32 = 1.0 / 60.0;
    pub const GRAVITY: f32 = 9.81 * Self::TICK * Self::TICK;

    /// `None` unless the scene of that `name` has a spawn point.
    pub fn new(name: &str) -> Option<Self> {
        let (_, spawn) = SPAWNS.into_iter().find(|it| it.0 == name)?;
        let mut rng = Rng::new(11);
        let mut way = |_| {
            let (x, z) = (rng.unit() * TAU).sin_cos();
            Vec3::new(x, 0.0, z) * 0.08
        };
        let ways =
            (0..Self::STEPS / Self::STRETCH).map(|_| std::array::from_fn(&mut way)).collect();
        Some(Self { spawn: Vec3::from(spawn) + Vec3::Y * Self::SKIN, ways })
    }
}
