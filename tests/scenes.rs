//! Real scenes: every `.aabb`, `.sphere`, `.mesh` and `.heights` file in the folder that
//! `CULLET_SCENES` names.
//!
//! ```text
//! CULLET_SCENES=DIR cargo test --test scenes -- --ignored
//! ```

#[path = "scenes/characters.rs"]
mod characters;
mod common;
#[path = "scenes/meshes.rs"]
mod meshes;
#[path = "scenes/pairs.rs"]
mod pairs;
#[path = "scenes/worlds.rs"]
mod worlds;

use std::path::PathBuf;

use common::{Expected, Order, Probe};
use cullet::{
    Aabb, DepthRange, Element, Frustum, Obb, Queries, Ray, Scene, Shape, Sphere, Store, Sweep,
};
use glam::Vec3;
use glam::camera::rh::{proj::directx::perspective, view::look_to_mat4};

#[global_allocator]
static ALLOCATOR: common::CountingAllocator = common::CountingAllocator;

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CULLET_SCENES").expect("CULLET_SCENES names a folder"))
        .join(name)
}

fn read<T: bytemuck::Pod>(name: &str) -> Vec<T> {
    let bytes = std::fs::read(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    let floats: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    bytemuck::cast_slice(&floats).to_vec()
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn scenes_and_flat_stores_agree_with_the_reference() {
    let files = std::fs::read_dir(path("")).expect("CULLET_SCENES names a folder");
    let mut compared = 0;
    for name in files.map(|file| file.unwrap().file_name().to_string_lossy().into_owned()) {
        match name.rsplit_once('.') {
            Some((_, "aabb")) => compare(&read::<Aabb>(&name)),
            Some((_, "sphere")) => compare(&read::<Sphere>(&name)),
            _ => continue,
        }
        println!("{name} agrees");
        compared += 1;
    }
    assert!(compared > 0, "the folder has no .aabb or .sphere file");
}

fn compare<T: Element>(shapes: &[T]) {
    let objects: Vec<(u32, Shape)> = (0..).zip(shapes.iter().map(|&shape| shape.into())).collect();
    let probes = probes(&objects);
    let expected = Expected::new(&objects, &probes);
    expected.check(shapes.iter().copied().collect::<Store<T>>().query(), Order::ById);

    let mut scene: Scene = objects.iter().cloned().collect();
    expected.check(scene.query(), Order::Unspecified);

    // The same objects again, after a tenth of them have been elsewhere.
    let some = || objects.iter().cloned().step_by(10);
    scene.edit().extend(some().map(|(id, _)| (id, &objects[id as usize / 2].1)));
    scene.edit().extend(some());
    expected.check(scene.query(), Order::Unspecified);
}

/// Queries from just above some of the objects towards others, so at the scene's own scale.
fn probes(objects: &[(u32, Shape)]) -> Vec<Probe> {
    let bounds = objects.iter().map(|object| object.1.bounds());
    let finite: Vec<_> = bounds.filter(|aabb| Vec3::from(aabb.size()).is_finite()).collect();
    assert!(!finite.is_empty(), "the scene has no finite object");
    let pick = |step: usize| finite[step * 7_919 % finite.len()];
    let mut probes = Vec::new();
    for step in 1..=8 {
        let (from, to) = (pick(2 * step), pick(2 * step + 1));
        let size = Vec3::from(from.size()).max_element().max(1e-3);
        let eye = Vec3::from(from.max) + size;
        let way = (Vec3::from(to.center()) - eye).try_normalize().unwrap_or(Vec3::X);
        let reach = eye.distance(to.center().into()) + size;
        let camera = perspective(1.0, 1.6, size / 8.0, reach)
            * look_to_mat4(eye, way, way.any_orthonormal_vector());
        let frustum = Frustum::from_view_projection(camera.as_ref(), DepthRange::ZeroToOne);
        probes.extend([
            Probe::Cull(Box::new(frustum.unwrap())),
            Probe::Overlap(to.into()),
            Probe::Overlap(Sphere::new(to.min, 3.0 * size).into()),
            Probe::Overlap(Obb::new(to.max, [4.0 * size, size, size], [0.1, 0.7, 0.2, 0.6]).into()),
            Probe::Ray(Ray::from_points(eye, to.max)),
            Probe::Ray(Ray::new(to.max, Vec3::NEG_Y)),
            Probe::Sweep(Sweep::sphere(Sphere::new(eye, size / 2.0), way * reach)),
            Probe::Sweep(Sweep::aabb(from, way * reach).sliding()),
            Probe::Nearest { from: eye.into(), count: 8, within: f32::INFINITY },
        ]);
    }
    // A fan, which a scene casts as packets.
    let (from, to) = (Vec3::from(pick(0).min), Vec3::from(pick(1).center()));
    let fan = |step| Ray::new(from, (to - from) * (Vec3::ONE + Vec3::X * step as f32 / 200.0));
    probes.extend((0..48).map(fan).map(Probe::Ray));
    probes
}
