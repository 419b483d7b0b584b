//! The kinds of shape beyond boxes, and building and changing geometries.

use std::ptr::null;

use cullet::{Obb, Queries, Scene, Shape};
use cullet_c::*;

use crate::calls::*;
use crate::level::*;
use crate::world::*;

fn bytes(geometry: &CulletGeometry) -> Vec<u8> {
    // SAFETY: the handle is borrowed.
    listed(|bytes| unsafe { cullet_geometry_save(geometry, bytes) })
}

#[track_caller]
fn assert_read_as(given: CulletShapes, shape: impl Fn(u32) -> Shape) {
    let (mut c, mut rust) = (CulletScene::default(), Scene::new());
    edit(&mut c, &[setting(given, 9)]);
    rust.edit().extend(each(9, |id| (id, shape(id))));
    assert_same_scene(&c, &rust);
}

#[test]
fn every_kind_is_read_as_its_rust_shape() {
    assert_read_as(in_threes(CULLET_CAPSULES, &each(9, capsule)), |i| capsule(i).into());
    assert_read_as(in_threes(CULLET_TRIANGLES, &each(9, triangle)), |i| triangle(i).into());
    assert_read_as(in_threes(CULLET_CYLINDERS, &each(9, cylinder)), |i| cylinder(i).into());

    let all = Geometries::new();
    let (handles, transforms) = (each(9, |i| all.handle(i)), each(9, transform));
    let placed = |kind, second| shapes(kind, &[field(&handles), second]);
    let matrices = each(9, |i| [0, 3, 6, 9].map(|k| [0, 1, 2, 0].map(|row| transform(i)[k + row])));
    let under_transform = |i| all.placed(i, &transform(i));
    assert_read_as(placed(CULLET_AFFINE_GEOMETRIES, field(&transforms)), under_transform);
    assert_read_as(placed(CULLET_MATRIX_GEOMETRIES, field(&matrices)), under_transform);
    assert_read_as(shapes(CULLET_AFFINE_GEOMETRIES, &[field(&handles)]), |i| {
        [Shape::from(&all.hull), (&all.mesh).into(), (&all.land).into()][i as usize % 3].clone()
    });
    let (places, turns) = (each(9, at), [[0.0f32, 0.6, 0.0, 0.8]; 9]);
    let posed = shapes(CULLET_POSED_GEOMETRIES, &[field(&handles), field(&places), field(&turns)]);
    assert_read_as(posed, |i| all.placed(i, &Obb::new(at(i), [7.0; 3], turns[0]).transform));

    let level = Level::new();
    assert_same_scene(&level.world.c, &level.world.rust);
}

#[test]
fn a_shape_without_its_geometry_or_its_kind_is_refused() {
    let (mut world, unbuilt) = (World::default(), CulletGeometry::default());
    let mut set = |shapes| world.edit_c(setting(shapes, 1));
    let placed =
        |handle: &[*const CulletGeometry]| shapes(CULLET_AFFINE_GEOMETRIES, &[field(handle)]);
    refused(CULLET_ERROR_NULL, "geometry", set(placed(&[null()])));
    refused(CULLET_ERROR_INVALID, "not been built", set(placed(&[&raw const unbuilt])));
    for (kind, status) in [
        (0, CULLET_ERROR_INVALID),
        (CULLET_MIXED, CULLET_ERROR_UNSUPPORTED),
        (CULLET_AFFINE_GEOMETRIES, CULLET_ERROR_NULL),
    ] {
        let record = [CulletShape { kind, numbers: [0.0; 18] }];
        assert_eq!(set(shapes(CULLET_MIXED, &[field(&record)])), status);
    }
    assert_same_scene(&world.c, &Scene::new());
}

#[test]
fn geometries_are_built_described_and_loaded_as_in_rust() {
    let (all, mut other) = (Geometries::new(), CulletGeometry::default());
    let expected = [all.hull.to_bytes(), all.mesh.to_bytes(), all.land.to_bytes()];
    let short = FACES.map(|face| face.map(|index| index as u16));
    let flags = CULLET_SHORT_INDICES | CULLET_PARALLEL;
    let level = Level::new();
    // SAFETY: the handles are borrowed, and the pointers lead to locals.
    unsafe {
        for (id, (c, expected)) in (0..).zip(all.c.iter().zip(&expected)) {
            assert_eq!(&bytes(c), expected);
            ok(cullet_geometry_load(&mut other, expected.as_ptr().cast(), expected.len()));
            assert_eq!(&bytes(&other), expected);
            ok(cullet_geometry_from_object(&mut other, &level.world.c, (id + 1) % 3));
            assert_eq!(bytes(&other), bytes(&all.c[(id as usize + 1) % 3]));
        }
        refused(
            CULLET_ERROR_INVALID,
            "object 3",
            cullet_geometry_from_object(&mut other, &level.world.c, 3),
        );
        ok(cullet_mesh_build(
            &mut other,
            &CulletMesh { flags, triangles: field(&short), ..mesh_source() },
        ));
        assert_eq!(bytes(&other), expected[1]);

        let infos = all.c.each_ref().map(|it| value(|info| cullet_geometry_info(it, info)));
        assert_eq!(infos.map(|it| (it.kind, it.triangles)), [(1, 0), (2, 4), (3, 24)]);
        assert_eq!((infos[2].samples, infos[2].spacing), ([5, 4], [2.0, 3.0]));
        let bounds = [Shape::from(&all.hull).bounds(), all.mesh.bounds(), all.land.bounds()];
        assert_eq!(infos.map(|it| it.bounds), bounds.map(bytemuck::cast::<_, [f32; 6]>));
        same(&listed(|out| cullet_hull_vertices(&all.c[0], out)), all.hull.vertices(), 4);
        refused(
            CULLET_ERROR_INVALID,
            "not a hull",
            cullet_hull_vertices(&all.c[1], &mut no_room()),
        );
    }
}

#[test]
fn a_build_that_is_refused_leaves_the_geometry() {
    let (mut all, nan) = (Geometries::new(), [[f32::NAN; 3]; 4]);
    let (it, good) = (&raw mut all.c[0], mesh_source());
    // SAFETY: the handle is borrowed, and each call is refused before it reads past a field.
    unsafe {
        let mesh = |mesh| cullet_mesh_build(it, &mesh);
        refused(
            CULLET_ERROR_INVALID,
            "uses vertex 3",
            mesh(CulletMesh { vertex_count: 3, ..good }),
        );
        refused(
            CULLET_ERROR_INVALID,
            "not finite",
            mesh(CulletMesh { vertices: field(&nan), ..good }),
        );
        refused(
            CULLET_ERROR_TOO_MANY,
            "triangles",
            mesh(CulletMesh { triangle_count: 1 << 27, ..good }),
        );
        refused(
            CULLET_ERROR_UNSUPPORTED,
            "flags",
            mesh(CulletMesh { flags: CULLET_SORTED, ..good }),
        );
        refused(CULLET_ERROR_INVALID, "not finite", cullet_hull_build(it, field(&nan), 4));
        refused(CULLET_ERROR_INVALID, "points", cullet_hull_build(it, field(&nan), 0));
        let land = |columns, spacing| {
            cullet_height_field_build(it, field(&[0.0f32; 4]), columns, 2, spacing, 1.0)
        };
        refused(CULLET_ERROR_TOO_MANY, "a side", land(usize::MAX, 1.0));
        assert_eq!([land(1, 1.0), land(2, 0.0)], [CULLET_ERROR_INVALID; 2]);
    }
    assert_eq!(bytes(&all.c[0]), all.hull.to_bytes());
}

fn change<T>(action: u32, first: [u32; 2], extent: [u32; 2], values: &[T]) -> CulletGeometryEdit {
    let given = CulletGeometryEdit { action, first, extent, count: values.len(), ..blank() };
    if values.is_empty() { given } else { CulletGeometryEdit { values: field(values), ..given } }
}

#[test]
fn edits_change_a_geometry_as_in_rust_and_leave_its_copies() {
    let Geometries { mut c, mut mesh, mut land, .. } = Geometries::new();
    let (mut copy, before) = (CulletGeometry::default(), mesh.to_bytes());
    // SAFETY: the handles are borrowed.
    ok(unsafe { cullet_geometry_copy(&mut copy, &c[1]) });
    // SAFETY: the handle is borrowed, and the values are the test's.
    let mut apply = |which: usize, edit| unsafe { cullet_geometry_edit(&mut c[which], &edit) };
    let (moved, none) = (each(4, at), [0; 2]);
    ok(apply(1, change(CULLET_EDIT_VERTICES, none, none, &moved)));
    ok(apply(1, change(CULLET_EDIT_TRIANGLE_LAYERS, none, none, &[1u32, 2, 4, 8])));
    ok(apply(2, change(CULLET_EDIT_HEIGHTS, [1, 2], [2, 1], &[7.0f32, 8.0])));
    ok(apply(2, change::<u8>(CULLET_EDIT_OPEN_HOLES, [1, 0], [3, 2], &[])));
    ok(apply(2, change::<u8>(CULLET_EDIT_CLOSE_HOLES, [2, 1], [2, 1], &[])));
    ok(apply(2, change(CULLET_EDIT_CELL_LAYERS, [0, 1], [1, 2], &[6u32])));
    mesh.refit(&moved).and(mesh.set_layers(&[1, 2, 4, 8])).unwrap();
    land.set_heights([1, 2], [2, 1], &[7.0, 8.0]).unwrap();
    land.set_holes([1, 0], [3, 2], true).and(land.set_holes([2, 1], [2, 1], false)).unwrap();
    land.set_layers([0, 1], [1, 2], 6).unwrap();

    for (which, edit) in [
        (0, change(CULLET_EDIT_VERTICES, none, none, &CORNERS)),
        (2, change(CULLET_EDIT_VERTICES, none, none, &CORNERS)),
        (1, change(CULLET_EDIT_VERTICES, none, none, &CORNERS[..3])),
        (1, change(CULLET_EDIT_VERTICES, [1, 0], none, &CORNERS)),
        (1, change(0, none, none, &CORNERS)),
        (1, change::<u8>(CULLET_EDIT_OPEN_HOLES, none, none, &[])),
        (2, change(CULLET_EDIT_HEIGHTS, [u32::MAX, 0], [1, 1], &[1.0f32])),
        (2, change(CULLET_EDIT_OPEN_HOLES, none, [1, 1], &[1u32])),
        (2, change(CULLET_EDIT_CELL_LAYERS, none, [2, 1], &[1u32, 2])),
    ] {
        assert_eq!(apply(which, edit), CULLET_ERROR_INVALID, "{}", edit.action);
    }
    assert_eq!(apply(1, change(7, none, none, &CORNERS)), CULLET_ERROR_UNSUPPORTED);
    assert_eq!([&c[1], &c[2], &copy].map(bytes), [mesh.to_bytes(), land.to_bytes(), before]);
}

#[test]
fn a_geometry_on_its_own_has_its_triangles_as_objects() {
    let (all, ids) = (Geometries::new(), each(25, |id| id));
    let query = CulletQuery { geometry: &all.c[2], ..blank() };
    // SAFETY: the handles are borrowed, and there are 25 ids.
    let get = |query: CulletQuery, out| unsafe { cullet_get(&query, field(&ids), 25, out) };
    let found: Vec<CulletShape> = array(25, |out| get(query, out));
    same(&found[..24], &each(24, |id| record(&all.land.triangle(id).unwrap().into())), 24);
    assert_eq!(found[24].kind, 0);
    let mut hits = cullet::Hits::new();
    all.land.nearest([3.0, 4.0, 5.0], 5, 9.0, &mut hits);
    let expected: Vec<_> = hits.iter().map(|hit| (hit.id, hit.t)).collect();
    same(&nearest(&query, [3.0, 4.0, 5.0], 5, 9.0), &expected, 5);

    let scene = CulletScene::default();
    refuses(CULLET_ERROR_INVALID, "hull", |out| {
        get(CulletQuery { geometry: &all.c[0], ..query }, out)
    });
    refuses(CULLET_ERROR_INVALID, "more than one", |out| {
        get(CulletQuery { scene: &scene, ..query }, out)
    });
}

#[test]
fn signed_distances_need_a_closed_mesh() {
    let (all, mut from) = (Geometries::new(), each(30, at));
    from[0] = [-19.0, -18.0, -18.0];
    let measure = |which, from: &[[f32; 3]], out| {
        let (handle, transform) = ([all.handle(which)], [transform(0)]);
        let mesh = shapes(CULLET_AFFINE_GEOMETRIES, &[field(&handle), field(&transform)]);
        // SAFETY: there is one shape, and room for a float for each point.
        unsafe { cullet_signed_distance(&mesh, field(from), from.len(), out) }
    };
    let placed = all.mesh.placed(&transform(0));
    let expected = each(30, |i| placed.signed_distance(from[i as usize]).unwrap());
    assert!(expected[0] < 0.0 && expected[1] > 0.0);
    assert_eq!(array::<f32, _>(30, |out| measure(1, &from, out)), expected);
    refuses(CULLET_ERROR_INVALID, "not a mesh", |out| measure(0, &from, out));
    refuses(CULLET_ERROR_INVALID, "", |out| measure(2, &from, out));
    refuses(CULLET_ERROR_INVALID, "point 1", |out| measure(1, &[[0.0; 3], [f32::NAN; 3]], out));
}
