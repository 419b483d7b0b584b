//! The part of the run with occluders, levels of detail and cascades.

use alloc::vec::Vec;

use cullet::{
    Aabb, DepthRange, Frustum, Levels, Occluder, Properties, Scene, Sphere, Sun, View, Visibility,
};
use glam::{Vec3, Vec4};

use super::Setup;
use super::digest::{Digest, Order};
use super::world::World;

const LEN: u32 = 2500;

fn scene(setup: Setup, world: &mut World) -> Scene {
    let levels = [Levels::by_distance(&[9.0, 20.0, 70.0]), Levels::by_size(&[0.3, 0.1, 0.02])]
        .map(Result::unwrap);
    let mut scene = Scene::new();
    let mut edit = setup.edit(&mut scene);
    for id in 0..LEN {
        let place = world.place(id as usize);
        let shape = if world.one_in(400) { world.spoilt_shape(place) } else { world.shape(place) };
        edit.set_with(
            id,
            shape,
            Properties::new().with_occludes(!world.one_in(3)).with_levels(world.pick(&levels)),
        );
        match world.below(30) {
            0 => _ = edit.set_occluder(id, world.shape(place)),
            1 => {
                _ = edit.set_occluder(
                    id,
                    Occluder::polygon([(); 3].map(|()| place + world.vector() * 4.0)).unwrap(),
                )
            }
            _ => {}
        }
    }
    drop(edit);
    scene
}

/// A sheared camera that looks roughly along z.
fn camera(world: &mut World, eye: Vec3) -> Frustum {
    let [x, y, w] = Vec3::AXES.map(|axis| (axis + world.vector() * 0.3).extend(0.0));
    let matrix = glam::Mat4::from_cols(x, y, Vec4::W * 0.1, w).transpose();
    Frustum::from_view_projection(matrix.as_ref(), DepthRange::OneToZero)
        .unwrap()
        .translated(eye)
        .unwrap()
}

pub fn views(setup: Setup, world: &mut World, digest: &mut Digest) {
    let (mut scene, mut visibility) = (scene(setup, world), Visibility::new());
    for _ in 0..4 {
        let moved = |id| {
            (
                id,
                scene
                    .get(id)
                    .filter(|it| it.is_valid())
                    .map(|it| it.translated([0.25, 0.0, 0.125])),
            )
        };
        let moves: Vec<_> =
            (0..LEN).step_by(5).map(moved).filter_map(|(id, shape)| Some((id, shape?))).collect();
        setup.edit(&mut scene).extend(moves);

        let index = world.below(LEN as usize);
        let eye = world.place(index) + world.vector();
        let camera = camera(world, eye);
        let mut views = Vec::from(View::point_light(eye, 30.0).unwrap());
        views.push(View::spot_light(eye, world.vector(), 0.7, 40.0).unwrap());
        let sun = Sun::new(world.vector(), Aabb::new([-99.0; 3], [99.0; 3]), DepthRange::ZeroToOne)
            .unwrap();
        for cascade in sun.with_resolution(512).cascades(&camera, &[0.1, 4.0, 12.0]).unwrap() {
            digest.list(&cascade.matrix, Order::Promised);
            views.push(cascade.view);
        }
        views.push(View::frustum(camera));
        let dress = |view: View| view.with_origin(eye).with_hysteresis(0.2).with_order(eye);
        let mut views: Vec<_> =
            views.into_iter().map(|view| dress(view.with_occlusion().unwrap())).collect();
        views.push(dress(View::sphere(Sphere::new(eye, 50.0))));
        setup.query(&scene).cull_views(&views, &mut visibility);
        for seen in visibility.views() {
            digest.list(seen.ids(), Order::Promised);
            seen.levels().unwrap().iter().for_each(|&level| digest.word(level.into()));
        }
    }
}
