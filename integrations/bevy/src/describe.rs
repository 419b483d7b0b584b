//! An entity's components as a shape and its properties.

use bevy_camera::primitives::{Aabb, Sphere};
use bevy_camera::visibility::{
    InheritedVisibility, NoCpuCulling, NoFrustumCulling, RenderLayers, VisibilityRange,
};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec3A;
use bevy_transform::components::GlobalTransform;
use cullet::{Obb, Properties, Shape};

use crate::layers;

/// The entities that belong in the scene.
pub(crate) type Bounded = (With<GlobalTransform>, Or<(With<Aabb>, With<Sphere>)>);

/// All that the scene takes from an entity.
#[derive(QueryData)]
pub(crate) struct Source {
    transform: &'static GlobalTransform,
    aabb: Option<&'static Aabb>,
    sphere: Option<&'static Sphere>,
    inherited: Option<&'static InheritedVisibility>,
    layers: Option<&'static RenderLayers>,
    range: Option<&'static VisibilityRange>,
    no_frustum_culling: Has<NoFrustumCulling>,
    no_cpu_culling: Has<NoCpuCulling>,
}

impl SourceItem<'_, '_> {
    /// As in Bevy, a box takes precedence over a sphere.
    pub fn shape(&self) -> Option<Shape> {
        let sphere = |sphere: &Sphere| cullet::Sphere::new(sphere.center, sphere.radius).into();
        self.aabb.map(|aabb| placed(aabb, self.transform)).or_else(|| self.sphere.map(sphere))
    }

    pub fn layers(&self) -> &RenderLayers {
        self.layers.unwrap_or_default()
    }

    pub fn properties(&self) -> Properties {
        let shown = self.inherited.is_some_and(|inherited| inherited.get());
        let properties = Properties::new()
            .with_layers(layers::mask(self.layers()))
            .with_hidden(!shown || self.no_cpu_culling)
            .with_never_culled(self.no_frustum_culling);
        match self.range.map(|range| self.widened(range)) {
            Some([from, to]) => properties.with_range(from, to),
            None => properties,
        }
    }

    /// Distances to the centre of the bounds that cover `range`, which Bevy usually measures to the
    /// entity's origin. This only spares work: Bevy's table has the last word.
    fn widened(&self, range: &VisibilityRange) -> [f32; 2] {
        /// Several times the relative rounding error of both sides' centres and distances.
        const SLACK: f32 = 1e-5;

        let affine = self.transform.affine();
        let (offset, reach) = match (self.aabb, self.sphere) {
            (Some(aabb), _) => (
                if range.use_aabb { Vec3A::ZERO } else { affine.matrix3 * aabb.center },
                affine.matrix3.abs() * (aabb.center.abs() + aabb.half_extents),
            ),
            (None, Some(sphere)) => {
                (sphere.center - affine.translation, sphere.center.abs() + sphere.radius)
            }
            (None, None) => (Vec3A::ZERO, Vec3A::ZERO),
        };
        let margin = offset.length() + SLACK * (reach + affine.translation.abs()).element_sum();
        [
            range.start_margin.start * (1.0 - SLACK) - margin,
            range.end_margin.end * (1.0 + SLACK) + margin,
        ]
    }
}

#[inline]
pub(crate) fn placed(aabb: &Aabb, transform: &GlobalTransform) -> Shape {
    let local = cullet::Aabb::from_center_half_size(aabb.center, aabb.half_extents);
    Obb::from_local(local, &transform.affine().to_cols_array()).into()
}

/// Whether the shape is valid and finite. Bevy keeps whatever makes a NaN in its test, as others
/// may, while cullet drops invalid shapes and is exact about infinite ones.
#[inline]
pub(crate) fn is_regular(shape: &Shape) -> bool {
    match shape {
        Shape::Obb(obb) => {
            let size = Vec3A::from(obb.local.max) - Vec3A::from(obb.local.min);
            size.is_finite() && obb.is_valid()
        }
        Shape::Sphere(sphere) => sphere.radius.is_finite() && sphere.is_valid(),
        _ => false,
    }
}
