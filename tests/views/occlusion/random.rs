//! Random scenes, against rays and against the reference.

use std::collections::BTreeSet;

use cullet::{
    Aabb, Capsule, Cylinder, DepthRange, Frustum, Hits, Hull, Obb, Occluder, Properties, Queries,
    Ray, Scene, Shape, Sphere, Triangle, View, Visibility,
};
use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec3Swizzles};

use super::meshes::quarry;
use super::{checked, seen};
use crate::common::{Form, Rng, World, usage};
use crate::model::{Mix, set_moving};
use crate::stage::Stage;

/// A scene, and what is solid in it under the same ids.
pub(super) struct Town {
    pub scene: Scene,
    pub solids: Scene,
    pub matrix: Mat4,
    /// Where the matrix has its origin.
    pub eye: Vec3,
}

/// Seeds take turns at worlds that are even, flat, long and slanted, and piled up.
fn town(seed: u64) -> Town {
    let mut rng = Rng::new(seed);
    let scale = rng.pick(&[1.0, 1.0, 1e-4, 1e5]);
    let (center, slant) = (rng.vector() * scale * rng.pick(&[0.0, 300.0]), rng.rotation());
    let spread = [
        Vec3::splat(30.0),
        Vec3::new(90.0, 0.0, 90.0),
        Vec3::new(99.0, 6.0, 6.0),
        Vec3::splat(9.0),
    ][seed as usize % 4];
    let place = |rng: &mut Rng| {
        center
            + if seed % 4 == 2 { slant } else { Quat::IDENTITY } * (rng.vector() * spread) * scale
    };
    let (mut scene, mut solids) = (Scene::new(), Scene::new());
    let (mut edit, mut solid_edit) = (scene.edit(), solids.edit());
    for id in 0..500 {
        let size = rng.pick(&[0.3, 0.3, 1.0, 4.0, 4.0]) * scale;
        let half = rng.vector().abs()
            * Vec3::from([(); 3].map(|()| rng.pick(&[1.0, 1.0, 1.0, 1.0, 0.0, 4.0])))
            * size;
        let (at, turn, shear) = (place(&mut rng), rng.rotation(), rng.vector());
        let sheared = Affine3A::from_cols(
            (turn * Vec3::NEG_X).into(),
            (turn * Vec3::Y + shear).into(),
            (turn * Vec3::Z).into(),
            at.into(),
        );
        let shape: Shape = match rng.below(9) {
            0 => Sphere::new(at, half.x / 2.0).into(),
            1 => Obb::new(at, half, turn).into(),
            2 => Obb::from_local(Aabb::new(-half, half * 0.5), &sheared.to_cols_array()).into(),
            3 => Capsule::new(at - turn * half, at + turn * half, size / 3.0).into(),
            4 => Triangle::new(at - turn * half, at + turn * half, at + shear * size * 2.0).into(),
            5 => Cylinder::new(at, turn * Vec3::Y, half.y, half.x / 2.0).into(),
            6 => Hull::new([(); 9].map(|()| rng.vector() * half))
                .unwrap()
                .placed(&sheared.to_cols_array())
                .into(),
            _ => Aabb::from_center_half_size(at, half).into(),
        };
        let kind = rng.below(6);
        edit.set_with(id, &shape, Properties::new().with_occludes(kind > 1));
        let other =
            Obb::new(at + shear * size, half.with_z(0.0) + Vec3::new(size, size, 0.0), turn);
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| {
            Affine3A::from_cols_array(&other.transform)
                .transform_point3(Vec3::from(other.local.max) * Vec3::new(x, y, 0.0))
        });
        match kind {
            0 => {}
            // A stand-in of the same kind, which is somewhere else.
            2 if Form::CONVEX.contains(&Form::of(&shape)) => {
                edit.set_occluder(id, shape.translated(shear * size));
                solid_edit.set(id, shape.translated(shear * size));
            }
            1 | 2 => {
                edit.set_occluder(
                    id,
                    if kind == 1 { Occluder::polygon(corners).unwrap() } else { other.into() },
                );
                solid_edit.set(id, other);
            }
            _ => solid_edit.set(id, shape),
        }
    }
    drop((edit, solid_edit));
    let (near, side) = (rng.pick(&[0.01, 0.5, 4.0]) * scale, rng.range(5.0, 30.0) * scale);
    let projection = match rng.below(4) {
        0 => directx::orthographic(-side, side * 0.5, -side, side, near, 200.0 * scale),
        1 => directx::perspective_infinite_reverse(rng.range(0.3, 2.5), 1.8, near),
        2 => {
            Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0))
                * directx::frustum(-near, near * 0.2, -near, near * 0.5, near, 60.0 * scale)
        }
        _ => directx::perspective(rng.range(0.3, 2.5), 0.7, near, 200.0 * scale),
    };
    let eye = place(&mut rng) + rng.vector() * scale;
    let turn = if rng.one_in(4) {
        Quat::IDENTITY
    } else {
        Quat::from_rotation_arc((place(&mut rng) - eye).normalize(), Vec3::NEG_Z)
    };
    Town { scene, solids, matrix: projection * Mat4::from_quat(turn), eye }
}

impl Town {
    fn frustum(&self) -> Frustum {
        Frustum::from_view_projection(self.matrix.as_ref(), DepthRange::ZeroToOne)
            .unwrap()
            .translated(self.eye)
            .unwrap()
    }

    fn view(&self) -> View {
        View::frustum(self.frustum()).with_occlusion().unwrap()
    }

    /// The objects that show at a point of the screen, which goes from −1 to 1. A renderer sees
    /// through a solid that its near plane has cut open.
    fn showing(&self, point: Vec2, hits: &mut Hits) -> Vec<u32> {
        let pixel = Vec2::new(point.x + 1.0, 1.0 - point.y);
        let ray =
            Ray::from_screen(pixel, [2.0; 2], self.matrix.as_ref(), DepthRange::ZeroToOne).unwrap();
        let ray = Ray::new(Vec3::from(ray.origin) + self.eye, ray.direction).with_t_max(ray.t_max);
        self.solids.cast_all(&ray, hits);
        let stop = hits.iter().map(|hit| hit.t).filter(|&t| t > 0.0).fold(ray.t_max, f32::min);
        self.scene.cast_all(&ray.with_t_max(stop), hits);
        hits.iter().map(|hit| hit.id).collect()
    }
}

#[test]
fn every_first_hit_of_dense_rays_is_kept() {
    check_against_rays(town, 64);
}

#[test]
fn every_first_hit_of_dense_rays_is_kept_among_meshes() {
    check_against_rays(quarry, 48);
}

fn check_against_rays(town: fn(u64) -> Town, seeds: u64) {
    let (mut hidden, mut hits) = (0, Hits::new());
    for seed in 0..seeds {
        let (mut town, mut rng) = (town(seed), Rng::new(seed));
        checked(&town.scene, &town.view());
        // Some objects move, and their occluders must go with them.
        for id in (0..town.scene.len() as u32).step_by(4) {
            let shift = rng.vector() * Vec3::from(town.scene.get(id).unwrap().bounds().size());
            for scene in [&mut town.scene, &mut town.solids] {
                let moved = scene.get(id).map(|shape| (id, shape.translated(shift)));
                scene.edit().extend(moved);
            }
        }
        let kept: BTreeSet<_> = seen(&town.scene, &town.view()).into_iter().collect();
        let in_view = seen(&town.scene, &View::frustum(town.frustum()));
        assert!(kept.iter().all(|id| in_view.contains(id)));

        // Half the rays go anywhere, and half at the rims of what was hidden.
        let mut points: Vec<_> = (0..4000).map(|_| rng.vector().xy()).collect();
        let lost: Vec<_> = in_view.into_iter().filter(|id| !kept.contains(id)).collect();
        for &id in lost.iter().cycle().take(4000) {
            let bounds = town.scene.get(id).unwrap().bounds();
            let inside = Vec3::from(bounds.center())
                + (rng.vector() * 3.0).clamp(Vec3::NEG_ONE, Vec3::ONE)
                    * Vec3::from(bounds.size())
                    * 0.499;
            points.push(
                town.matrix.project_point3(inside - town.eye).xy().clamp(Vec2::NEG_ONE, Vec2::ONE),
            );
        }
        for point in points {
            let showing = town.showing(point, &mut hits);
            assert!(showing.iter().all(|id| !lost.contains(id)), "{seed}: {showing:?} at {point}");
        }
        hidden += lost.len();
    }
    assert!(hidden > 2000, "{hidden}");
}

#[test]
fn the_answer_does_not_depend_on_what_moves_or_on_the_other_views() {
    for mut town in (100..124).map(town).chain((100..112).map(quarry)) {
        let expected = checked(&town.scene, &town.view());
        set_moving(&mut town.scene, |id| id % 3 != 0);
        assert_eq!(checked(&town.scene, &town.view()), expected);

        let faces = View::point_light(town.eye, f32::MAX).unwrap().into_iter().enumerate();
        let faces = faces
            .map(|(face, view)| if face % 2 == 0 { view.with_occlusion().unwrap() } else { view });
        let views: Vec<_> = faces.chain([View::frustum(town.frustum()), town.view()]).collect();
        let on_threads = |jobs: cullet::Jobs| {
            std::thread::scope(|scope| jobs.for_each(|job| drop(scope.spawn(|| job.run()))))
        };
        let mut visibility = Visibility::new();
        town.scene.cull_views_with(&views, &mut visibility, on_threads);
        town.scene.query().sorted().cull_views(&views, &mut visibility);
        assert!(
            visibility
                .views()
                .iter()
                .zip(&views)
                .all(|(seen, view)| seen.ids() == checked(&town.scene, view))
        );
    }
}

#[test]
fn worn_scenes_of_any_numbers_give_the_answer_of_the_reference() {
    for seed in 0..30 {
        let world = if seed % 2 == 0 { World::varied(seed) } else { World::extreme(seed) };
        let mut stage = Stage::new(world, Mix::CROWD, 400);
        for _ in 0..6 {
            stage.play();
            let world = &mut stage.model.world;
            let (id, occluder) = (
                stage.model.objects.keys().nth(world.rng.below(50)),
                world.nasty(Form::ALL[seed as usize % 7]),
            );
            let mut scene = stage.scene.clone();
            id.inspect(|&&id| _ = scene.edit().set_occluder(id, occluder));
            let camera =
                Frustum::from_view_projection(&world.view_projection(), DepthRange::ZeroToOne);
            if let Ok(view) = camera.and_then(|camera| View::frustum(camera).with_occlusion()) {
                checked(&scene, &view.with_origin(world.point()));
            }
        }
    }
}

#[test]
fn a_warm_call_allocates_nothing_and_unused_memory_goes_back() {
    let towns = [town(0), town(1), town(2), town(3), quarry(0), quarry(1)];
    let mut visibility = Visibility::new();
    let mut round = || {
        towns.iter().for_each(|town| {
            town.scene.cull_views(
                &[town.view().with_order(town.eye).with_hysteresis(0.1)],
                &mut visibility,
            )
        })
    };
    let taken = usage(|| (0..2).for_each(|_| round()));
    assert_eq!(usage(round).calls, 0);
    let idle = [View::sphere(Sphere::new([1e9; 3], 0.0))];
    let given = usage(|| (0..300).for_each(|_| towns[0].scene.cull_views(&idle, &mut visibility)));
    assert!(taken.bytes + given.bytes < 20_000, "{} {}", taken.bytes, given.bytes);
}
