//! An entity's components as a shape and its properties.

use core::any::TypeId;

use bevy_asset::AssetId;
use bevy_camera::primitives::{Aabb, Sphere};
use bevy_camera::visibility::{
    InheritedVisibility, NoAutoAabb, NoCpuCulling, NoFrustumCulling, RenderLayers, ViewVisibility,
    VisibilityClass, VisibilityRange,
};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec3A;
use bevy_mesh::skinning::SkinnedMesh;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_transform::components::GlobalTransform;
use cullet::{Edit, Obb, Properties, Shape};

use crate::layers;
use crate::lighting::{self, Lighting};
use crate::mesh_bounds::MeshBounds;
use crate::meshes::{BoundsOnly, Meshes};
use crate::occlusion::Occluder;
use crate::roster::Traits;
use crate::triangles::Form;

/// Several times the relative rounding error of a centre or a distance, in Bevy or here.
pub(crate) const SLACK: f32 = 1e-5;

/// The entities that may have a shape.
pub(crate) type Bounded =
    (With<GlobalTransform>, Or<(With<Aabb>, With<Sphere>, With<MeshBounds>, With<Mesh3d>)>);

/// The components of a [`Source`] whose coming matters, and would not be noticed otherwise.
pub(crate) type Markers = (
    GlobalTransform,
    Aabb,
    Sphere,
    ViewVisibility,
    NoFrustumCulling,
    NoCpuCulling,
    Mesh3d,
    (SkinnedMesh, BoundsOnly, NoAutoAabb),
    lighting::Markers,
);

/// The others.
pub(crate) type Valued =
    (MeshBounds, InheritedVisibility, RenderLayers, VisibilityRange, VisibilityClass, Occluder);

/// All that the plugin takes from an entity.
#[derive(QueryData)]
pub(crate) struct Source {
    transform: Option<&'static GlobalTransform>,
    aabb: Option<&'static Aabb>,
    sphere: Option<&'static Sphere>,
    mesh_bounds: Option<&'static MeshBounds>,
    inherited: Option<&'static InheritedVisibility>,
    layers: Option<&'static RenderLayers>,
    range: Option<&'static VisibilityRange>,
    classes: Option<&'static VisibilityClass>,
    occluder: Option<&'static Occluder>,
    has_view_visibility: Has<ViewVisibility>,
    mesh: Option<&'static Mesh3d>,
    is_skinned: Has<SkinnedMesh>,
    bounds_only: Has<BoundsOnly>,
    no_auto_aabb: Has<NoAutoAabb>,
    no_frustum_culling: Has<NoFrustumCulling>,
    no_cpu_culling: Has<NoCpuCulling>,
    lighting: lighting::Marks,
}

impl SourceItem<'_, '_> {
    /// The box and the sphere that stand for something solid.
    fn solid_bounds(&self) -> (Option<&Aabb>, Option<&Sphere>) {
        let Lighting { sphere_is_reach, box_is_reach, .. } = lighting::read(&self.lighting);
        (
            self.aabb.filter(|_| self.mesh.is_some() || !box_is_reach),
            self.sphere.filter(|_| !sphere_is_reach),
        )
    }

    /// As in Bevy, a box takes precedence over a sphere.
    pub fn shape(&self) -> Option<Shape> {
        let transform = self.transform?;
        match self.solid_bounds() {
            (Some(aabb), _) => Some(placed(aabb, transform).into()),
            (None, Some(sphere)) => Some(cullet::Sphere::new(sphere.center, sphere.radius).into()),
            (None, None) => Some(placed(&self.mesh_bounds?.0, transform).into()),
        }
    }

    /// The asset whose triangles queries want. Those of a skinned mesh are not where it is drawn.
    pub fn asset(&self) -> Option<AssetId<Mesh>> {
        self.mesh.filter(|_| !self.is_skinned && !self.bounds_only).map(|mesh| mesh.id())
    }

    /// What stands for it in a query, once its asset is built.
    pub fn form<'a>(&self, meshes: &'a Meshes) -> &'a Form {
        match self.asset() {
            Some(id) => meshes.form(id),
            None if self.has_lost_mesh() => &Form::Nothing,
            None => &Form::Bounds,
        }
    }

    /// Bevy leaves the box and the class of a removed mesh on its entity.
    fn has_lost_mesh(&self) -> bool {
        let is_of_mesh = |class: &TypeId| *class == TypeId::of::<Mesh3d>();
        let had_mesh = !self.classes().is_empty() && self.classes().iter().all(is_of_mesh);
        let is_meant = self.no_auto_aabb || self.bounds_only;
        self.mesh.is_none() && had_mesh && self.aabb.is_some() && !is_meant
    }

    /// A ball that touches the reach of every lamp that may see it.
    pub fn ball(&self) -> cullet::Sphere {
        let ball = self.aabb.zip(self.transform).map(ball_around).filter(cullet::Sphere::is_valid);
        ball.unwrap_or(cullet::Sphere::new([0.0; 3], f32::INFINITY))
    }

    pub fn has_box(&self) -> bool {
        self.aabb.is_some()
    }

    pub fn layers(&self) -> &RenderLayers {
        self.layers.unwrap_or_default()
    }

    pub fn classes(&self) -> &[TypeId] {
        self.classes.map_or(&[], |classes| classes)
    }

    fn is_shown(&self) -> bool {
        self.inherited.is_some_and(|inherited| inherited.get()) && !self.no_cpu_culling
    }

    fn casts_shadow(&self) -> bool {
        self.mesh.is_some() && !lighting::read(&self.lighting).is_shadowless
    }

    /// Whether a scene that holds `shape` sees it where Bevy does.
    fn is_told_by(&self, shape: &Shape) -> bool {
        let (aabb, sphere) = self.solid_bounds();
        // Lights take no notice of a sphere.
        let is_round = self.aabb.is_none() && sphere.is_some() && !self.casts_shadow();
        (aabb.is_some() || is_round || self.no_frustum_culling) && is_regular(shape)
    }

    pub fn traits(&self, shape: Option<&Shape>) -> Traits {
        let is_told = shape.is_some_and(|shape| self.is_told_by(shape));
        let is_boxed = is_told && self.solid_bounds().0.is_some();
        // A light shines on what can be seen even when its own mesh is hidden.
        let Lighting { sphere_is_reach, box_is_reach, .. } = lighting::read(&self.lighting);
        let is_light = sphere_is_reach || box_is_reach;
        let is_caster = self.is_shown() && self.casts_shadow();
        let traits = [
            (
                Traits::FOR_CAMERAS,
                self.is_shown() && self.transform.is_some() && self.has_view_visibility,
            ),
            (Traits::FOR_SUNS, is_caster),
            (Traits::FOR_LAMPS, is_caster && self.has_view_visibility),
            (Traits::RANGED, self.range.is_some()),
            (Traits::LOOSE, !is_told || is_light || self.no_frustum_culling || self.no_cpu_culling),
            (
                Traits::EVERYWHERE,
                self.no_frustum_culling || self.aabb.is_none() && self.sphere.is_none(),
            ),
            (Traits::BOXED, is_boxed),
            (
                Traits::PLAIN,
                is_boxed && self.range.is_none() && self.occluder.is_none_or(Occluder::is_bounds),
            ),
        ];
        traits.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect()
    }

    pub fn properties(&self, shape: &Shape) -> Properties {
        let properties = Properties::new()
            .with_layers(layers::mask(self.layers()))
            .with_hidden(!self.is_shown() || !self.is_told_by(shape))
            .with_never_culled(self.no_frustum_culling)
            .with_casts_shadow(!lighting::read(&self.lighting).is_shadowless);
        match self
            .range
            .zip(self.transform)
            .map(|(range, transform)| self.widened(range, transform))
        {
            Some([from, to]) => properties.with_range(from, to),
            None => properties,
        }
    }

    /// Puts it into a scene that queries or occlusion culling search, or takes it out.
    pub fn enter(&self, id: u32, form: &Form, edit: &mut Edit) {
        let bounds = self.shape();
        let shape = self.transform.and_then(|transform| match form {
            Form::Bounds => bounds.clone(),
            Form::Triangles(it) => Some(it.mesh.placed(&transform.affine().to_cols_array()).into()),
            Form::Nothing => None,
        });
        let Some((shape, transform)) = shape.zip(self.transform) else {
            edit.remove(id);
            return;
        };
        // While it fades in or out it can be seen through.
        let occluder = self.occluder.filter(|_| self.range.is_none_or(VisibilityRange::is_abrupt));
        let mut properties = self.properties(bounds.as_ref().unwrap_or(&shape));
        if let (Some(_), Shape::Mesh(_), Some(bounds)) = (self.range, &shape, &bounds) {
            properties = properties.with_anchor(bounds.bounds().center());
        }
        edit.set_with(
            id,
            shape,
            properties.with_occludes(occluder.is_some_and(Occluder::is_bounds)),
        );
        match occluder.and_then(|occluder| occluder.placed(transform)) {
            Some(occluder) => edit.set_occluder(id, occluder),
            None => edit.remove_occluder(id),
        };
    }

    /// Distances to the centre of the bounds that cover `range`, which Bevy usually measures to the
    /// entity's origin. This only spares work: Bevy's table has the last word.
    fn widened(&self, range: &VisibilityRange, transform: &GlobalTransform) -> [f32; 2] {
        let (affine, (aabb, sphere)) = (transform.affine(), self.solid_bounds());
        let of_box = |aabb: &Aabb, is_centred: bool| {
            (
                if is_centred { Vec3A::ZERO } else { affine.matrix3 * aabb.center },
                affine.matrix3.abs() * (aabb.center.abs() + aabb.half_extents),
            )
        };
        let (offset, reach) = match (aabb, sphere, self.mesh_bounds) {
            (Some(aabb), ..) => of_box(aabb, range.use_aabb),
            // Bevy measures to a box that is not the shape.
            _ if self.aabb.is_some() => (Vec3A::ZERO, Vec3A::INFINITY),
            (None, Some(sphere), _) => {
                (sphere.center - affine.translation, sphere.center.abs() + sphere.radius)
            }
            (None, None, bounds) => {
                bounds.map(|bounds| of_box(&bounds.0, false)).unwrap_or_default()
            }
        };
        let margin = offset.length() + SLACK * (reach + affine.translation.abs()).element_sum();
        [
            range.start_margin.start * (1.0 - SLACK) - margin,
            range.end_margin.end * (1.0 + SLACK) + margin,
        ]
    }
}

#[inline]
pub(crate) fn placed(aabb: &Aabb, transform: &GlobalTransform) -> Obb {
    let local = cullet::Aabb::from_center_half_size(aabb.center, aabb.half_extents);
    Obb::from_local(local, &transform.affine().to_cols_array())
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

/// A ball around a box. A lamp's test of its reach passes no box whose ball is out of it.
#[inline(always)]
pub(crate) fn ball_around((aabb, transform): (&Aabb, &GlobalTransform)) -> cullet::Sphere {
    let affine = transform.affine();
    let half = affine.matrix3.abs()
        * (aabb.half_extents + (aabb.half_extents + aabb.center.abs()) * SLACK);
    let radius = (half + affine.translation.abs() * SLACK).length();
    cullet::Sphere::new(affine.transform_point3a(aabb.center), radius)
}
