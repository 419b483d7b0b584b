//! Occlusion culling. The eye is at the origin and looks along −z, unless a test says otherwise.

mod convex;
mod meshes;
mod occluders;
mod random;
mod recipes;
mod seams;

use cullet::{
    Aabb, DepthRange, Frustum, Occluder, Properties, Queries, Reason, Scene, Shape, SimdLevel,
    View, Visibility, reference,
};
use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec3};

const SOLID: Properties = Properties::new().with_occludes(true);

fn frustum(matrix: Mat4) -> Frustum {
    Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne).unwrap()
}

fn looking(matrix: Mat4) -> View {
    View::frustum(frustum(matrix)).with_occlusion().unwrap()
}

/// A square view of 90 degrees.
fn wide_angle() -> Mat4 {
    directx::perspective(90f32.to_radians(), 1.0, 0.1, 10_000.0)
}

fn camera() -> View {
    looking(wide_angle())
}

fn cube(center: impl Into<Vec3>) -> Aabb {
    Aabb::from_center_half_size(center.into(), [0.5; 3])
}

/// A flat square that faces the eye.
fn wall(half: f32, z: f32) -> Aabb {
    Aabb::new([-half, -half, z], [half, half, z])
}

/// The ids that `view` sees, ascending. Every level must list them in one order.
fn seen(scene: &Scene, view: &View) -> Vec<u32> {
    let list = |level| {
        let mut visibility = Visibility::new();
        scene.query().simd(level).cull_views(std::slice::from_ref(view), &mut visibility);
        visibility.views()[0].ids().to_vec()
    };
    let mut lists = SimdLevel::available().map(list);
    let mut ids = lists.next().unwrap();
    assert!(lists.all(|list| list == ids), "levels differ");
    ids.sort_unstable();
    ids
}

/// [`seen`], for a scene whose occluders have not moved. The reference must agree.
fn checked(scene: &Scene, view: &View) -> Vec<u32> {
    let objects = scene.iter().map(|(id, shape)| (id, shape, scene.properties(id).unwrap()));
    let mut expected = reference::cull_view_with_occluders(objects, |id| scene.occluder(id), view);
    expected.sort_unstable();
    assert_eq!(seen(scene, view), expected);
    expected
}

/// Whether `view` keeps `shape`, which is in its volume, behind `occluders`.
fn keeps(view: &View, occluders: &[impl Into<Occluder> + Clone], shape: impl Into<Shape>) -> bool {
    let mut scene: Scene = [(0, shape)].into_iter().collect();
    for (id, occluder) in (1..).zip(occluders.iter().cloned().map(Into::into)) {
        let mut edit = scene.edit();
        edit.set(id, occluder.bounds());
        edit.set_occluder(id, occluder);
    }
    let is_kept = checked(&scene, view).contains(&0);
    assert_eq!(scene.explain(0, view), if is_kept { Reason::Kept } else { Reason::Occluded });
    is_kept
}
