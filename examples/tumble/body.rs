//! Rigid bodies, and the shapes that the library sees of them.

use cullet::{Capsule, Cylinder, Hull, Obb, Shape, Sphere};
use glam::{Affine3A, Mat3, Quat, Vec3};

/// In kilograms per cubic metre.
const DENSITY: f32 = 1000.0;

/// A shape about the origin. Capsules and cylinders stand along y.
pub enum Form {
    Sphere { radius: f32 },
    Box { half_size: Vec3 },
    Capsule { half_height: f32, radius: f32 },
    Cylinder { half_height: f32, radius: f32 },
    Hull(Hull),
}

impl Form {
    fn placed(&self, position: Vec3, rotation: Quat) -> Shape {
        let up = rotation * Vec3::Y;
        match *self {
            Self::Sphere { radius } => Sphere::new(position, radius).into(),
            Self::Box { half_size } => Obb::new(position, half_size, rotation).into(),
            Self::Capsule { half_height, radius } => {
                let half = up * half_height;
                Capsule::new(position - half, position + half, radius).into()
            }
            Self::Cylinder { half_height, radius } => {
                Cylinder::new(position, up, half_height, radius).into()
            }
            Self::Hull(ref hull) => {
                let transform = Affine3A::from_rotation_translation(rotation, position);
                hull.placed(&transform.to_cols_array()).into()
            }
        }
    }
}

pub struct Body {
    pub form: Form,
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    /// The axis that it turns about, times radians per second.
    pub spin: Vec3,
    /// Of its bounds, before it is turned.
    size: Vec3,
}

impl Body {
    /// A body at rest.
    pub fn new(form: Form, position: Vec3, rotation: Quat) -> Self {
        let bounds = form.placed(Vec3::ZERO, Quat::IDENTITY).bounds();
        let size = Vec3::from(bounds.max) - Vec3::from(bounds.min);
        Self { form, position, rotation, velocity: Vec3::ZERO, spin: Vec3::ZERO, size }
    }

    pub fn shape(&self) -> Shape {
        self.form.placed(self.position, self.rotation)
    }

    /// For brevity, every body has the mass and the inertia of the box around it.
    pub fn mass(&self) -> f32 {
        DENSITY * self.size.element_product()
    }

    /// About the world's axes.
    pub fn inverse_inertia(&self) -> Mat3 {
        let squares = self.size * self.size;
        let moments = (squares.element_sum() - squares) * self.mass() / 12.0;
        let axes = Mat3::from_quat(self.rotation);
        axes * Mat3::from_diagonal(moments.recip()) * axes.transpose()
    }

    /// No point of the body moves faster.
    pub fn speed(&self) -> f32 {
        self.velocity.length() + self.spin.length() * self.size.length() / 2.0
    }
}
