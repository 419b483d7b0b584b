//! A body as the solver sees it during one step.

use glam::{Mat3, Vec3};

use crate::body::Body;

/// An `arm` leads from the centre to a point of the body.
pub struct Motion {
    /// Where the step began.
    pub center: Vec3,
    /// Since then.
    pub moved: Vec3,
    pub turned: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
    inverse_mass: f32,
    inverse_inertia: Mat3,
}

impl Motion {
    /// No impulse moves it.
    pub const FIXED: Self = Self {
        center: Vec3::ZERO,
        moved: Vec3::ZERO,
        turned: Vec3::ZERO,
        velocity: Vec3::ZERO,
        spin: Vec3::ZERO,
        inverse_mass: 0.0,
        inverse_inertia: Mat3::ZERO,
    };

    pub fn of(body: &Body) -> Self {
        Self {
            center: body.position,
            velocity: body.velocity,
            spin: body.spin,
            inverse_mass: 1.0 / body.mass(),
            inverse_inertia: body.inverse_inertia(),
            ..Self::FIXED
        }
    }

    pub fn advance(&mut self, seconds: f32) {
        self.moved += self.velocity * seconds;
        self.turned += self.spin * seconds;
    }

    pub fn moved_at(&self, arm: Vec3) -> Vec3 {
        self.moved + self.turned.cross(arm)
    }

    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(arm)
    }

    /// Gives it a `linear` impulse at a point, and an `angular` one.
    pub fn apply(&mut self, arm: Vec3, linear: Vec3, angular: Vec3) {
        self.velocity += self.inverse_mass * linear;
        self.spin += self.inverse_inertia * (arm.cross(linear) + angular);
    }

    /// The speed along `way` that a point gains from a unit impulse that way.
    pub fn give(&self, arm: Vec3, way: Vec3) -> f32 {
        let lever = arm.cross(way);
        self.inverse_mass + lever.dot(self.inverse_inertia * lever)
    }

    /// No less than the spin that it gains from a unit angular impulse, about any axis.
    pub fn give_to_torque(&self) -> f32 {
        self.inverse_inertia.diagonal().element_sum()
    }
}
