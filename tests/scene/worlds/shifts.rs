//! Moving the origin.

use cullet::{
    Aabb, Broadphase, Capsule, Character, Controller, DepthRange, Frustum, Manifolds, Properties,
    Queries, Ray, Reason, Scene, Shape, Sphere, Sun, View, Visibility,
};
use glam::camera::rh::proj::directx::perspective;
use glam::camera::rh::view::look_to_mat4;
use glam::{DVec3, Vec3};

use super::{events, reloaded};
use crate::common::{World, position};
use crate::cube;
use crate::model::{Mix, Model};

#[test]
fn a_shift_makes_no_event_and_a_character_stays_on_its_ground() {
    let endless = Aabb::new([f32::NEG_INFINITY, -9.0, -9.0], [f32::INFINITY, -5.0, 9.0]);
    for floor in [Aabb::new([8180.0, -9.0, -9.0], [8200.0, -5.0, 9.0]), endless] {
        let ball = |x| Shape::from(Sphere::new([x, 0.0, 0.0], 1.0));
        let mut scene: Scene = (1..).zip([ball(8192.0), ball(8193.5), floor.into()]).collect();
        let person = Controller::new(Capsule::new([0.0, 0.5, 0.0], [0.0, 1.5, 0.0], 0.5)).unwrap();
        let (mut walker, mut broadphase) = (Character::new([8195.0, -4.9, 0.0]), Broadphase::new());
        person.step(&scene, &mut walker, [0.0, -0.5, 0.0], &mut Manifolds::new());
        assert_eq!(events(&mut broadphase, &scene)[0], [[1, 2]]);

        scene.shift([-8192.0, 0.0, 0.0]).unwrap();
        walker.shift([-8192.0, 0.0, 0.0]);
        assert!(events(&mut broadphase, &scene).iter().all(Vec::is_empty));
        assert_eq!(walker.ground().map(|it| it.point[0]), Some(3.0));
        let stride = person.step(&scene, &mut walker, [0.0, -0.1, 0.0], &mut Manifolds::new());
        assert!(walker.is_grounded() && stride.carried == [0.0; 3] && walker.position()[0] == 3.0);
        let hit = scene.cast(&Ray::new([-5.0, 0.0, 0.0], [1.0, 0.0, 0.0]));
        assert_eq!((hit.map(|hit| hit.t), scene.total_shift()), (Some(4.0), [-8192.0, 0.0, 0.0]));
    }
}

#[test]
fn a_character_does_not_creep_as_its_world_is_shifted_to_and_fro() {
    let slab = Aabb::new([-3.3, -1.0, -3.0], [3.1, 0.0, 3.0]);
    let turned = Shape::from(cullet::Obb::from(slab)).translated([0.3, 0.0, 0.0]);
    for (floor, steps_between) in [(turned.clone(), true), (turned, false), (slab.into(), true)] {
        let (mut scene, contacts): (Scene, _) =
            ([(0, floor)].into_iter().collect(), &mut Manifolds::new());
        let person = Controller::new(Sphere::new([0.0, 0.5, 0.0], 0.5)).unwrap();
        let mut idler = Character::new([0.0, 0.1, 0.0]);
        for x in [65_536.0, -65_536.0].repeat(200) {
            if steps_between || x > 0.0 {
                person.step(&scene, &mut idler, [0.0, -0.2, 0.0], contacts);
            }
            scene.shift([x, 0.0, 0.0]).unwrap();
            idler.shift([x, 0.0, 0.0]);
        }
        assert!(idler.is_grounded() && idler.position()[0].abs() < 1e-4, "{idler:?}");
    }
}

#[test]
fn a_light_that_is_left_behind_by_many_small_shifts_has_changed() {
    let mut scene: Scene = [(0, Sphere::new([8194.0, 0.0, 0.0], 0.5))].into_iter().collect();
    let views = View::point_light([8192.0, 0.0, 0.0], 9.0).unwrap().map(View::with_history);
    let mut visibility = Visibility::new();
    let changes = (0..100).filter(|_| {
        scene.shift([1.0 / 1024.0, 0.0, 0.0]).unwrap();
        scene.cull_views(&views, &mut visibility);
        visibility.views()[0].changed().unwrap()
    });
    assert!(changes.count() >= 25);
}

#[test]
fn a_lift_carries_its_rider_through_a_shift() {
    let lift = |x: f32, y: f32| Aabb::new([x - 2.0, y - 1.0, -2.0], [x + 2.0, y, 2.0]);
    let mut scene: Scene = [(0, lift(512.0, 0.0))].into_iter().collect();
    let person = Controller::new(Sphere::new([0.0, 0.5, 0.0], 0.5)).unwrap();
    let mut rider = Character::new([512.0, 0.1, 0.0]);
    person.step(&scene, &mut rider, [0.0, -0.5, 0.0], &mut Manifolds::new());
    scene.shift([-512.0, 0.0, 0.0]).unwrap();
    rider.shift([-512.0, 0.0, 0.0]);
    scene.edit().set(0, lift(0.25, 0.5));
    assert_eq!(
        person.step(&scene, &mut rider, [0.0; 3], &mut Manifolds::new()).carried,
        [0.25, 0.5, 0.0]
    );
}

#[test]
fn a_thousand_shifts_out_and_back_leave_a_still_world_as_it_was() {
    for seed in [0, 29, 31] {
        let mut model = Model::new(World::varied(seed), Mix::numbered(seed), 150);
        let (mut scene, mut world) = (model.worn_scene(0), World::new(seed));
        let before = scene.clone();
        for turn in 0..1000 {
            let offset =
                world.rng.vector() * world.rng.pick(&[1e-3, 1.0, 4e4, 1e9]) * model.world.scale;
            scene.shift(offset).unwrap();
            match turn {
                300 => scene = reloaded(&scene),
                600 => scene.shrink_to_fit(),
                // That builds the tree anew.
                900 => scene.edit().extend((1 << 24..).zip(vec![[0.0; 3]; 200])),
                _ => {}
            }
            scene.shift(-offset).unwrap();
        }
        for (id, shape) in before.iter().filter(|it| it.1.is_valid()) {
            assert_eq!(scene.get(id), Some(shape));
            assert_eq!(scene.properties(id).unwrap().anchor, before.properties(id).unwrap().anchor);
        }
    }
}

#[test]
fn a_long_wander_errs_by_no_more_than_the_last_rounding() {
    let mut world = World::new(4);
    let points: Vec<_> = (0..200).map(|_| world.rng.vector() * 50.0).collect();
    let shape = |id: u32, at| if id < 100 { Shape::from(at) } else { Sphere::new(at, 1.0).into() };
    let mut scene: Scene = (0..).zip(&points).map(|(id, &at)| (id, shape(id, at))).collect();
    (0..1000).for_each(|_| scene.shift(world.rng.vector() * 3e4).unwrap());
    scene.shift(-DVec3::from(scene.total_shift()).as_vec3()).unwrap();
    for (id, point) in (0..).zip(points) {
        let exact = point.as_dvec3() + DVec3::from(scene.total_shift());
        assert!(position(&scene.get(id).unwrap()).as_dvec3().abs_diff_eq(exact, 3e-6));
    }
}

#[test]
fn an_object_that_is_set_forgets_what_rounding_left_out() {
    let anchored = |x| Properties::new().with_anchor([x; 3]);
    let mut scene: Scene = [(0, [0.1; 3], anchored(0.1))].into_iter().collect();
    scene.shift([1e6; 3]).unwrap();
    scene.edit().set_with(0, [1e6 + 1.0; 3], anchored(1e6 + 2.0));
    scene.shift([-1e6; 3]).unwrap();
    assert_eq!((scene.get(0), scene.properties(0)), (Some([1.0; 3].into()), Some(anchored(2.0))));
    assert!(scene.shift([f32::INFINITY, 0.0, 0.0]).is_err() && scene.total_shift() == [0.0; 3]);
}

/// Every kind of shadow view, for a player at `eye`.
fn shadows(scene: &Scene, eye: Vec3) -> Vec<View> {
    let ahead = Vec3::new(0.3, -0.2, -1.0);
    let from = |eye| perspective(1.0, 1.5, 0.5, 60.0) * look_to_mat4(eye, ahead, Vec3::Y);
    let frustum =
        |eye| Frustum::from_view_projection(from(eye).as_ref(), DepthRange::ZeroToOne).unwrap();
    let sun = Sun::new([0.4, -1.0, 0.2], scene.bounds(), DepthRange::ZeroToOne).unwrap();
    let sun = sun.with_resolution(1024).with_shift(scene.total_shift());
    let camera = frustum(Vec3::ZERO).translated(eye).unwrap();
    let cascades = sun.cascades(&camera, &[0.5, 18.0, 40.0]).unwrap().map(|it| it.view);
    let spot = View::spot_light(eye, ahead, 0.6, 30.0).unwrap();
    let lights = View::point_light(eye, 12.0)
        .unwrap()
        .into_iter()
        .chain([spot, View::frustum(frustum(eye))]);
    lights.chain(cascades).map(View::with_history).collect()
}

#[test]
fn a_shift_spoils_no_shadow_but_a_real_move_does() {
    let (mut world, mut eye) = (World::new(5), Vec3::new(1030.3, 2.0, -2050.7));
    let mut scene = Scene::new();
    for id in 0..400 {
        let at = eye + world.rng.vector() * 25.0;
        let shape = if id % 2 == 0 { cube(at, 0.4) } else { Sphere::new(at, 0.4).into() };
        scene.edit().set_with(id, shape, Properties::new().with_anchor(at));
    }
    let mut visibility = Visibility::new();
    let mut changed = |scene: &Scene, eye| {
        scene.cull_views(&shadows(scene, eye), &mut visibility);
        Vec::from_iter(visibility.views().iter().map(|seen| seen.changed().unwrap()))
    };
    changed(&scene, eye);
    for offset in [Vec3::new(-1024.0, 0.0, 2048.0), Vec3::new(1024.0, 0.0, -2048.0)] {
        scene.shift(offset).unwrap();
        eye += offset;
        assert_eq!([changed(&scene, eye), changed(&scene, eye)], [[false; 10]; 2]);
    }
    // The lights stay behind by a few centimetres, and then the world is rounded.
    scene.shift([-1024.0, 0.0, 0.0]).unwrap();
    assert_eq!(changed(&scene, eye + Vec3::new(-1024.1, 0.0, 0.0)), [true; 10]);
    scene.shift([1e6, 0.0, 0.0]).unwrap();
    assert_eq!(changed(&scene, eye + Vec3::new(1e6 - 1024.1, 0.0, 0.0))[6..], [true; 4]);
}

#[test]
fn occluders_go_along() {
    let wall = Aabb::new([-5.1, -5.0, -11.0], [5.1, 5.0, -10.0]);
    let inner = Aabb::new([-4.1, -4.0, -10.7], [4.1, 4.0, -10.3]);
    let flat = Aabb::new([-4.1, -4.0, -10.3], [4.1, 4.0, -10.3]);
    let matrix = perspective(1.0, 1.0, 0.1, 100.0);
    let camera = Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne).unwrap();
    for (host, occluder) in
        [(Shape::from(wall), inner), (wall.into(), flat), (cullet::Obb::from(wall).into(), inner)]
    {
        let behind = |x: f32| Shape::from([x, 0.0, -20.0]);
        let mut chunk: Scene = (0..).zip([host, behind(7.0), behind(9.0)]).collect();
        chunk.edit().set_occluder(0, occluder);
        let mut scene = Scene::new();
        scene.edit().attach(0, &chunk, [700.0, 0.0, 0.3]).unwrap();
        scene.shift([-200.0, 33.0, 900.0]).unwrap();
        let view = View::frustum(camera.translated([500.0, 33.0, 900.3]).unwrap())
            .with_occlusion()
            .unwrap();
        assert_eq!([1, 2].map(|id| scene.explain(id, &view)), [Reason::Occluded, Reason::Kept]);
    }
}
