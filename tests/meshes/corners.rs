//! Single cases at the rims of the rules: meshes that move, odd scales and empty geometry.

use cullet::{Aabb, Capsule, Manifolds, Mesh, Queries, Scene, Sphere, Sweep, Velocity};
use glam::Vec3;

use crate::soup::{Soup, field, shift};
use crate::{INFINITY, is_near, scene_of};

fn floor() -> Soup {
    Soup::grid([9, 9], |x, z| Vec3::new(x as f32 - 4.0, 0.0, z as f32 - 4.0))
}

#[test]
fn a_mesh_slides_over_tiles_and_is_stopped_by_a_wall() {
    let tile = |x: u32| Aabb::new([x as f32, -1.0, -2.0], [x as f32 + 1.0, 0.0, 2.0]);
    let wall = Aabb::new([7.0, 0.0, -2.0], [8.0, 3.0, 2.0]);
    let scene: Scene = (0..8).map(|x| (x, tile(x))).chain([(9, wall)]).collect();
    let crate_ = Soup::block([0.25, 0.0, -0.5], [1.0, 1.0, 0.5]).mesh();
    let hit = scene.cast_surface(&Sweep::new(&crate_, [8.0, 0.0, 0.0]).sliding()).unwrap();
    assert_eq!((hit.id, hit.t, hit.normal), (9, 0.75, [-1.0, 0.0, 0.0]));
}

#[test]
fn a_turning_shape_passes_through_the_back_of_a_mesh() {
    for (start, is_hit) in [(2.0, true), (-2.0, false)] {
        let rod = Capsule::new([-0.3, start, 0.0], [0.3, start, 0.0], 0.1);
        let mut scene = scene_of(&floor().mesh());
        scene.edit().set(8, rod);
        let spin = Velocity::new([0.0, -2.0 * start, 0.0]).with_spin(Vec3::Z, Vec3::Y * start);
        let (velocity_of, mut impacts) =
            (|id| if id == 8 { spin } else { Velocity::default() }, Vec::new());
        scene.query().front_faces().impacts_of(&[[7, 8], [8, 7]], velocity_of, &mut impacts);
        assert!(impacts.iter().all(|it| it.is_some() == is_hit), "{start}: {impacts:?}");
    }
}

#[test]
fn a_capsule_that_leans_over_a_rim_touches_the_floor_and_the_rim() {
    let table = Soup::grid([2, 2], |x, z| Vec3::new(1.0 + x as f32, 0.5, 2.0 * z as f32 - 1.0));
    let mesh = floor().and(&table).mesh();
    // The axis rises by 3 in 4, and passes the rim at the radius.
    let (normal, way) = (Vec3::new(-0.6, 0.8, 0.0), Vec3::new(0.8, 0.6, 0.0));
    let over_rim = Vec3::new(1.0, 0.5, 0.0) + normal * 0.25;
    let ladder = Capsule::new(over_rim - way * 0.75, over_rim + way, 0.25);
    let mut found = Manifolds::new();
    mesh.contacts(ladder, 0.01, &mut found);
    for wanted in [Vec3::Y, normal] {
        let is_it =
            |it: &cullet::Manifold| is_near(it.normal, wanted, 1e-4) && it.depth().abs() < 1e-5;
        assert!(found.iter().any(is_it), "{wanted} in {found:?}");
    }
}

#[test]
fn a_field_that_is_all_holes_has_no_bounds_until_one_is_filled() {
    let mut land = field([20, 20], [1.0; 2], |x, _| x as f32);
    land.set_holes([0, 0], [19, 19], true).unwrap();
    assert_eq!(land.placed(&shift([5.0; 3])).bounds(), Aabb::EMPTY);
    land.set_holes([17, 2], [1, 1], false).unwrap();
    assert!(land.bounds().contains([17.0, 17.0, 2.0]) && land.bounds().contains([18.0, 18.0, 3.0]));
    assert!(land.overlap_any([17.5, 17.5, 2.5]));
}

#[test]
fn a_stray_triangle_without_area_leaves_a_mesh_closed() {
    let stray = Soup::of([[[3.0, 0.0, 0.0], [4.0, 0.0, 0.0], [5.0, 0.0, 0.0]]]);
    let mesh = Soup::cube().and(&stray).mesh();
    assert_eq!((mesh.contains([0.5; 3]), mesh.contains([2.0, 0.0, 0.0])), (Ok(true), Ok(false)));
}

#[test]
fn a_ball_is_found_from_a_huge_triangle() {
    let corners = [[-1e17, 0.0, -1e17], [1e17, 0.0, -1e17], [0.0, 0.0, 1e17]];
    let plain = Mesh::new(&corners, &[[0u16, 1, 2]]).unwrap();
    let hit = scene_of(Sphere::new([0.0, 1e15, 0.0], 1e14)).nearest_surface(&plain, INFINITY);
    assert!(hit.is_some_and(|it| (it.t / 9e14 - 1.0).abs() < 1e-3), "{hit:?}");
}

#[test]
fn where_two_meshes_meet_the_triangle_is_the_objects() {
    let (small, large) = (Soup::of([[[0.0; 3], [0.1, 0.2, 0.0], [0.0, 0.2, 0.1]]]), floor());
    for (object, mover, way) in [(&large, &small, -1.0), (&small, &large, 1.0)] {
        let scene = scene_of(&object.mesh());
        let mover = mover.mesh().placed(&shift([2.3, -way, 1.2]));
        let swept = scene.cast_surface(&Sweep::new(mover.clone(), [0.0, 2.0 * way, 0.0]));
        for hit in [swept, scene.nearest_surface(mover, INFINITY)].map(Option::unwrap) {
            let on = hit.triangle.unwrap();
            let corners = object.corners().nth(on.index as usize).unwrap();
            let point: Vec3 = corners.iter().zip(on.weights).map(|(&it, by)| it * by).sum();
            assert!(is_near(point, hit.point, 1e-5), "{hit:?}");
        }
    }
}
