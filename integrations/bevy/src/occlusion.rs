//! What hides things, and which cameras take notice.

use bevy_camera::Projection;
use bevy_camera::primitives::Aabb;
use bevy_ecs::prelude::*;
use bevy_math::{Mat4, Vec3};
use bevy_transform::components::GlobalTransform;
use cullet::{DepthRange, Frustum, View};

use crate::describe::placed;

/// Makes a camera leave out what is hidden behind [`Occluder`]s. Nothing that can be seen is lost,
/// what is hidden still casts its shadow, and lights are never left out.
///
/// It does nothing on a camera with `NoCpuCulling`, or whose projection cannot be inverted.
///
/// ```
/// use bevy_camera::{Camera3d, primitives::Aabb, visibility::Visibility};
/// use bevy_cullet::{CpuOcclusionCulling, Occluder};
/// use bevy_ecs::prelude::*;
/// use bevy_math::Vec3;
/// use bevy_transform::components::Transform;
///
/// fn set_up(mut commands: Commands) {
///     commands.spawn((Camera3d::default(), CpuOcclusionCulling));
///     let wall = Aabb::from_min_max(Vec3::new(-5.0, 0.0, 0.0), Vec3::new(5.0, 3.0, 0.2));
///     commands.spawn((wall, Occluder::BOUNDS, Transform::default(), Visibility::default()));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct CpuOcclusionCulling;

/// A part of an entity that cannot be seen through, in its own space. It hides what is behind it
/// from cameras with [`CpuOcclusionCulling`] that see the entity.
///
/// The entity needs bounds, as a mesh has. It hides nothing if its `VisibilityRange` fades.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Occluder(Part);

#[derive(Clone, Debug, Default, PartialEq)]
enum Part {
    #[default]
    Bounds,
    Cuboid(Aabb),
    Polygon(Vec<Vec3>),
}

impl Occluder {
    /// All of its bounds, for a mesh that fills them, such as a cuboid. It is the default.
    pub const BOUNDS: Self = Self(Part::Bounds);

    /// A box of any size.
    pub fn cuboid(aabb: Aabb) -> Self {
        Self(Part::Cuboid(aabb))
    }

    /// A flat, convex polygon.
    ///
    /// # Errors
    ///
    /// As [`cullet::Occluder::polygon`].
    pub fn polygon(corners: &[Vec3]) -> Result<Self, cullet::Error> {
        cullet::Occluder::polygon(corners.iter().copied())?;
        Ok(Self(Part::Polygon(corners.into())))
    }

    pub(crate) fn is_bounds(&self) -> bool {
        self.0 == Part::Bounds
    }

    /// Where it is in the world, unless it is the bounds or has been scaled to nothing.
    pub(crate) fn placed(&self, transform: &GlobalTransform) -> Option<cullet::Occluder> {
        match &self.0 {
            Part::Bounds => None,
            Part::Cuboid(aabb) => Some(placed(aabb, transform).into()),
            Part::Polygon(corners) => {
                cullet::Occluder::polygon(corners.iter().map(|&at| transform.transform_point(at)))
                    .ok()
            }
        }
    }
}

/// What a camera looks through, if it has a screen.
pub(crate) fn lens((projection, transform): (&Projection, &GlobalTransform)) -> Option<Frustum> {
    let matrix =
        projection.get_clip_from_view() * Mat4::from_mat3a(transform.affine().matrix3.inverse());
    let lens =
        Frustum::from_view_projection(&matrix.to_cols_array(), DepthRange::OneToZero).ok()?;
    lens.translated(transform.translation())
        .ok()
        .filter(|lens| View::frustum(lens.clone()).with_occlusion().is_ok())
}
