//! A camera with occlusion culling.

use cullet::{Aabb, DepthRange, Frustum, Properties, Scene, View, Visibility};
use glam::Vec3;
use glam::camera::rh::{proj::directx::perspective, view::look_to_mat4};

use super::{scene, to_aabb};
use crate::bench::Bench;
use crate::workloads::Outlook;

pub fn run(bench: &Bench) {
    if !bench.wants_occlusion() {
        return;
    }
    let boxes = || (0..).zip(bench.scene.boxes.iter().map(to_aabb));

    let mut sunk: Scene = boxes().collect();
    let mut edit = sunk.edit();
    for (id, mut aabb) in boxes() {
        aabb.min[1] -= Outlook::SUNK;
        edit.set_occluder(id, aabb);
    }
    edit.commit();
    measure(bench, scene::NAME, &sunk);

    let solid = Properties::new().with_occludes(true);
    let mut grounded: Scene = boxes().map(|(id, aabb)| (id, aabb, solid)).collect();
    let level = grounded.bounds().min[1];
    let ground = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, level, f32::INFINITY]);
    grounded.edit().set_with(bench.scene.len() as u32, ground, solid);
    measure(bench, "cullet scene on a ground", &grounded);
}

fn measure(bench: &Bench, name: &str, scene: &Scene) {
    let projection = perspective(Outlook::HEIGHT, Outlook::ASPECT, Outlook::NEAR, Outlook::FAR);
    bench.occlusion(name, &mut Visibility::new(), |visibility, outlook| {
        let matrix = projection * look_to_mat4(Vec3::ZERO, outlook.ahead.into(), Vec3::Y);
        let view = Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne)
            .and_then(|frustum| View::frustum(frustum.translated(outlook.eye)?).with_occlusion());
        scene.cull_views(&[view.expect("the workload's cameras are valid")], visibility);
        visibility.views()[0].ids()
    });
}
