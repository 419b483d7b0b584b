//! Meshes and height fields as occluders.

use cullet::{
    Aabb, HeightField, Mesh, Obb, Occluder, PlacedMesh, Plane, Queries, Scene, Shape, View,
    Visibility,
};
use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec3Swizzles};

use super::random::Town;
use super::seams::turned_cameras;
use super::{SOLID, camera, checked, cube, frustum, keeps, looking, wall, wide_angle};
use crate::common::{Rng, usage};

type Corners = [Vec3; 3];

/// No two triangles share an index.
fn soup(triangles: &[Corners]) -> Mesh {
    let indices: Vec<_> =
        (0..triangles.len() as u32).map(|k| [0, 1, 2].map(|i| 3 * k + i)).collect();
    Mesh::new(triangles.as_flattened(), &indices).unwrap()
}

/// The image of the square from −1 to 1, in `cells` by `cells` pairs of triangles.
fn sheet(cells: usize, at: impl Fn(Vec2) -> Vec3) -> Vec<Corners> {
    let cell = |index: usize| {
        let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[i, j]| {
            let steps = Vec2::new((index % cells + i) as f32, (index / cells + j) as f32);
            at((2.0 * steps - cells as f32) / cells as f32)
        });
        [[a, b, c], [a, c, d]]
    };
    (0..cells * cells).flat_map(cell).collect()
}

/// A rectangle at z = −10.
fn panel(cells: usize, low: [f32; 2], high: [f32; 2]) -> Vec<Corners> {
    sheet(cells, |at| {
        ((Vec2::from(low) * (1.0 - at) + Vec2::from(high) * (1.0 + at)) / 2.0).extend(-10.0)
    })
}

/// The image of the surface of the cube from −1 to 1.
fn shell(cells: usize, at: impl Fn(Vec3) -> Vec3) -> Vec<Corners> {
    let side = |side: usize| {
        sheet(cells, |on| {
            let point = on.extend([-1.0, 1.0][side % 2]);
            at([point, point.yzx(), point.zxy()][side / 2])
        })
    };
    (0..6).flat_map(side).collect()
}

fn rock(cells: usize) -> Vec<Corners> {
    shell(cells, |at| at.normalize() * (1.0 + 0.1 * (at.dot(Vec3::new(47.0, 31.0, 59.0))).sin()))
}

fn placed(mesh: &Mesh, transform: Affine3A) -> PlacedMesh {
    mesh.placed(&transform.to_cols_array())
}

fn moved(mesh: &Mesh, by: [f32; 3]) -> PlacedMesh {
    placed(mesh, Affine3A::from_translation(by.into()))
}

#[test]
fn a_wall_hides_what_is_behind_it_however_it_is_divided() {
    let square = |cells| panel(cells, [-4.0; 2], [4.0; 2]);
    let reversed = square(3).into_iter().map(|[a, b, c]| [a, c, b]);
    let two_sided = square(3).into_iter().chain(reversed).collect();
    let with_junctions =
        [panel(1, [-4.0; 2], [0.0, 4.0]), panel(8, [0.0, -4.0], [4.0; 2])].concat();
    for triangles in [square(1), square(150), two_sided, with_junctions] {
        let mesh = soup(&triangles);
        for view in turned_cameras().take(8) {
            let kept = [[0.0, 0.0, -20.0], [0.0, 0.0, -9.0], [8.0, 0.0, -20.0]]
                .map(|at| keeps(&view, &[&mesh], cube(at)));
            assert_eq!(kept, [false, true, true], "{}", triangles.len());
        }
    }
}

#[test]
fn a_rough_rock_of_triangles_below_a_pixel_hides_what_is_behind_it_and_inside() {
    let rock = [moved(&soup(&rock(48)), [0.0, 0.0, -10.0])];
    assert_eq!([0.0, 2.0].map(|x| keeps(&camera(), &rock, cube([x, 0.0, -20.0]))), [false, true]);
    assert!(!keeps(&camera(), &rock, Aabb::from_center_half_size([0.0, 0.0, -10.0], [0.2; 3])));
}

#[test]
fn a_level_around_the_eye_hides_the_next_room_but_for_its_door() {
    let mut triangles = shell(3, |at| at * Vec3::new(9.0, 3.0, 30.0));
    triangles.extend(panel(1, [-9.0, -3.0], [2.0, 3.0]));
    triangles.extend(panel(1, [4.0, -3.0], [9.0, 3.0]));
    // A pillar's outline must leave no trace on the wall behind it.
    triangles.extend(shell(1, |at| at * Vec3::new(0.1, 3.0, 0.1) - Vec3::Z * 5.0));
    let level = soup(&triangles);
    for (at, is_kept) in [
        ([0.0, 0.0, -8.0], true),
        ([0.0, 0.0, -12.0], false),
        ([-8.5, -2.5, -20.0], false),
        ([6.0, -2.5, -20.0], true),
        ([12.0, 0.0, -40.0], false),
    ] {
        let mut scene: Scene = [(0, cube(at))].into_iter().collect();
        scene.edit().set_with(1, &level, SOLID);
        assert_eq!(checked(&scene, &camera()).contains(&0), is_kept, "{at:?}");
    }
}

#[test]
fn a_hill_hides_the_valley_behind_it_across_chunks_until_it_has_holes() {
    let hill = |index: usize| (8.0 - (index / 33).abs_diff(40) as f32).max(0.0);
    let heights: Vec<_> = (0..33 * 65).map(hill).collect();
    let mut field = HeightField::new([33, 65], [1.0; 2], &heights).unwrap();
    let chunks = |field: &HeightField| {
        let at = |x| Affine3A::from_translation(Vec3::new(x, -2.0, -60.0)).to_cols_array();
        [-32.0, 0.0].map(|x| field.placed(&at(x)))
    };
    let kept = |field: &HeightField| {
        [[0.0, -1.5, -40.0], [0.0, 13.0, -40.0], [0.0, -1.5, -8.0], [-20.0, -1.5, -40.0]]
            .map(|at| keeps(&camera(), &chunks(field), cube(at)))
    };
    assert_eq!(kept(&field), [false, true, true, false]);
    field.set_holes([0, 46], [1, 1], true).unwrap();
    assert_eq!(kept(&field), [false, true, true, false]);
    field.set_holes([0, 33], [1, 1], true).unwrap();
    assert_eq!(kept(&field), [true, true, true, false]);
}

#[test]
fn meshes_and_boxes_hide_together_until_a_float_parts_them() {
    let left = panel(4, [-9.0; 2], [0.25, 9.0]);
    for (view, start) in
        turned_cameras().flat_map(|it| [(it.clone(), 0.25), (it, 0.25f32.next_up())])
    {
        let right = panel(1, [start, -9.0], [9.0; 2]);
        let right_box = Aabb::new([start, -9.0, -10.0], [9.0, 9.0, -10.0]);
        let cases: [&[Occluder]; 3] = [
            &[(&soup(&[&left[..], &right].concat())).into()],
            &[(&soup(&left)).into(), (&soup(&right)).into()],
            &[(&soup(&left)).into(), right_box.into()],
        ];
        for occluders in cases {
            assert_eq!(keeps(&view, occluders, cube([0.3, 0.0, -20.0])), start > 0.25);
            assert!(!keeps(&view, occluders, cube([3.0, 0.0, -20.0])));
        }
    }
}

#[test]
fn a_notch_and_a_missing_triangle_below_a_pixel_stay_open() {
    let notched = [panel(1, [-4.0; 2], [4.0, 0.0]), panel(1, [-4.0, 0.0], [0.0, 4.0])].concat();
    let kept = [2.0, -4.0].map(|at| keeps(&camera(), &[&soup(&notched)], cube([at, at, -20.0])));
    assert_eq!(kept, [true, false]);

    let (fine, mut rng) = (panel(32, [-0.4; 2], [0.4; 2]), Rng::new(1));
    assert!(!keeps(&camera(), &[&soup(&fine)], cube([0.0, 0.0, -20.0])));
    for _ in 0..20 {
        let mut holed = fine.clone();
        holed.swap_remove(2 * (32 * (8 + rng.below(16)) + 8) + rng.below(32));
        assert!(keeps(&camera(), &[&soup(&holed)], cube([0.0, 0.0, -20.0])));
    }
}

#[test]
fn a_mesh_hides_neither_itself_nor_what_is_on_it_or_before_it() {
    let square = soup(&sheet(2, |at| (at * 900.0).extend(0.0)));
    for z in [-5.0, -16.0, -5000.0] {
        let own = moved(&square, [0.0, 0.0, z]);
        let mut scene: Scene = [(0, own.clone(), SOLID), (1, own, SOLID)].into_iter().collect();
        scene.edit().set(2, wall(0.1, z));
        assert_eq!(checked(&scene, &camera()), [0, 1, 2]);
    }
    let aside = Aabb::new([8.5, -0.2, -9.5], [30.0, 0.2, -9.0]);
    assert!(keeps(&camera(), &[moved(&square, [0.0, 0.0, -10.0])], aside));
}

#[test]
fn a_mesh_hides_along_the_lines_of_each_kind_of_view() {
    let (mesh, cubes) = (soup(&panel(1, [-2.0; 2], [2.0; 2])), [3.0, 0.0]);
    for (view, kept) in [
        (looking(directx::orthographic(-10.0, 10.0, -10.0, 10.0, 0.1, 1000.0)), [true, false]),
        (looking(directx::orthographic(-10.0, 10.0, -10.0, 10.0, 11.0, 1000.0)), [true, true]),
        (View::point_light(Vec3::ZERO, 50.0).unwrap()[5].clone(), [false, false]),
        (View::cascade([[-9.0, -9.0, -50.0], [9.0; 3]], Vec3::NEG_Z).unwrap(), [true, false]),
    ] {
        let view = view.with_occlusion().unwrap();
        assert_eq!(cubes.map(|x| keeps(&view, &[&mesh], cube([x, 0.0, -40.0]))), kept);
    }
}

#[test]
fn triangles_hide_only_beyond_the_near_plane() {
    let kept = |view: &View, mesh: &Mesh, xs: [f32; 2]| {
        xs.map(|x| keeps(view, &[mesh], cube([x, 0.0, -20.0])))
    };
    for cells in [1, 7] {
        let side = soup(&sheet(cells, |at| Vec3::new(1.0, 50.0 * at.y, 27.5 * at.x - 22.5)));
        assert_eq!(kept(&camera(), &side, [10.0, -10.0]), [false, true]);
        let slope = soup(&sheet(cells, |at| (at * 9.0).extend(-0.1 - 4.0 * at.x)));
        assert_eq!(kept(&camera(), &slope, [4.0, -4.0]), [false, true]);

        let mirror = Plane::from_point_normal([0.0, 0.0, -12.0], [1.0, 0.0, -1.0]).unwrap();
        let oblique = View::frustum(frustum(wide_angle()).with_near(mirror).unwrap());
        let wide = soup(&panel(cells, [-50.0; 2], [50.0; 2]));
        assert_eq!(kept(&oblique.with_occlusion().unwrap(), &wide, [12.0, 0.0]), [false, true]);
    }
}

#[test]
fn mirrored_sheared_and_flattened_meshes_hide_where_they_lie() {
    let block = soup(&shell(2, |at| at));
    for (x, z) in [(Vec3::NEG_X, Vec3::Z), (Vec3::ONE.with_y(0.0), Vec3::Z), (Vec3::X, Vec3::ZERO)]
    {
        let columns = [2.0 * x, 2.0 * Vec3::Y, z, -10.0 * Vec3::Z].map(Into::into);
        let mesh =
            [placed(&block, Affine3A::from_cols(columns[0], columns[1], columns[2], columns[3]))];
        assert_eq!(
            [0.0, 6.0].map(|x| keeps(&camera(), &mesh, cube([x, 0.0, -20.0]))),
            [false, true]
        );
    }
    for scale in [Vec3::Y, Vec3::ZERO, Vec3::NAN] {
        let flat = Affine3A::from_translation(-10.0 * Vec3::Z) * Affine3A::from_scale(scale);
        assert!(keeps(&camera(), &[placed(&block, flat)], cube([0.0, 0.0, -20.0])));
    }
}

#[test]
fn a_mesh_follows_its_host_and_is_gone_in_the_very_next_call() {
    let door =
        |x: f32, angle| Obb::new([x, 0.0, -10.0], [2.0, 2.0, 0.1], Quat::from_rotation_y(angle));
    let mut scene: Scene =
        [(0, cube([0.0, 0.0, -20.0])), (1, cube([12.0, 0.0, -20.0]))].into_iter().collect();
    scene.edit().set(2, door(0.0, 0.0));
    scene.edit().set_occluder(2, &soup(&panel(3, [-2.0; 2], [2.0; 2])));
    let (views, mut visibility) = ([camera()], Visibility::new());
    let mut kept = |scene: &Scene| {
        scene.query().sorted().cull_views(&views, &mut visibility);
        visibility.views()[0].ids().to_vec()
    };
    assert_eq!(kept(&scene), [1, 2]);
    scene.edit().set(2, door(6.0, -0.3));
    assert_eq!(kept(&scene), [0, 2]);
    scene.edit().set(2, door(0.0, 1.5));
    assert_eq!(kept(&scene), [0, 1, 2]);
    scene.edit().set(2, door(0.0, 0.0));
    assert_eq!(kept(&scene), [1, 2]);
    scene.edit().remove_occluder(2);
    assert_eq!(kept(&scene), [0, 1, 2]);
}

#[test]
fn a_view_does_not_keep_a_mesh_shared() {
    let triangles = panel(8, [-2.0; 2], [2.0; 2]);
    let (mut mesh, mut visibility) = (soup(&triangles), Visibility::new());
    let mut scene: Scene = [(0, cube([0.0, 0.0, -20.0]))].into_iter().collect();
    scene.edit().set_with(1, &mesh, SOLID);
    scene.cull_views(&[camera()], &mut visibility);
    assert_eq!(visibility.views()[0].ids(), [1]);
    drop(scene);
    assert!(usage(|| mesh.refit(triangles.as_flattened()).unwrap()).bytes < 1000);
}

/// Boxes among meshes of every kind and placement.
pub(super) fn quarry(seed: u64) -> Town {
    let mut rng = Rng::new(seed);
    let scale = rng.pick(&[1.0, 1.0, 1e-4, 1e5]);
    let center = rng.vector() * scale * rng.pick(&[0.0, 300.0]);
    let place = |rng: &mut Rng| center + rng.vector() * 20.0 * scale;
    let heights: Vec<_> = (0..13 * 13).map(|_| rng.range(-0.1, 0.1)).collect();
    let mut field = HeightField::new([13; 2], [0.2; 2], &heights).unwrap();
    (0..6).for_each(|_| field.set_holes([rng.below(12), rng.below(12)], [1; 2], true).unwrap());
    let mut torn = shell(4, |at| at);
    torn.retain(|_| !rng.one_in(8));
    let shards = [(); 12].map(|()| [(); 3].map(|()| rng.vector()));
    let meshes = [soup(&rock(5)), soup(&torn), soup(&shards)];

    let (mut scene, mut solids) = (Scene::new(), Scene::new());
    let (mut edit, mut solid_edit) = (scene.edit(), solids.edit());
    for id in 0..300 {
        let (at, turn) = (place(&mut rng), rng.rotation());
        let half = rng.vector().abs() * rng.pick(&[0.1, 0.5, 2.0]) * scale;
        let size = rng.pick(&[0.5, 3.0, 3.0, 8.0]) * scale;
        let stretch = Vec3::from([(); 3].map(|()| rng.pick(&[1.0, 1.0, 0.5, -1.0, -2.0, 0.0])));
        let mut transform = Affine3A::from_scale_rotation_translation(stretch * size, turn, at);
        transform.matrix3.y_axis += transform.matrix3.x_axis * rng.pick(&[0.0, 0.7]);
        let mesh = Shape::from(match meshes.get(rng.below(4)) {
            Some(mesh) => placed(mesh, transform),
            None => field.placed(&transform.to_cols_array()),
        });
        let host = Aabb::from_center_half_size(at, half);
        match rng.below(16) {
            0 | 1 => {
                edit.set_with(id, &mesh, SOLID);
                solid_edit.set(id, mesh);
            }
            2 => {
                edit.set(id, host);
                edit.set_occluder(id, mesh.clone());
                solid_edit.set(id, mesh);
            }
            3 => {
                edit.set_with(id, host, SOLID);
                solid_edit.set(id, host);
            }
            _ => edit.set(id, host),
        }
    }
    drop((edit, solid_edit));
    let (near, side) = (rng.pick(&[0.01, 0.5, 4.0]) * scale, rng.range(5.0, 30.0) * scale);
    let projection = match seed % 3 {
        0 => directx::orthographic(-side, side * 0.5, -side, side, near, 200.0 * scale),
        1 => directx::perspective_infinite_reverse(rng.range(0.3, 2.5), 1.8, near),
        _ => directx::frustum(near * 0.2, -near, -near, near * 0.5, near, 60.0 * scale),
    };
    let eye = place(&mut rng);
    let turn = Quat::from_rotation_arc((center - eye).normalize(), Vec3::NEG_Z);
    Town { scene, solids, matrix: projection * Mat4::from_quat(turn), eye }
}
