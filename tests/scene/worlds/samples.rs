//! What is in the files of version 1. Neither they nor this may ever change.

use cullet::{
    Aabb, Broadphase, Capsule, Cylinder, HeightField, Hull, Levels, Mesh, Obb, Occluder,
    PairOptions, Properties, Scene, Shape, Sphere, Triangle,
};

pub const FILES: [&[u8]; 5] = [
    include_bytes!("v1/scene.cullet"),
    include_bytes!("v1/mesh.cullet"),
    include_bytes!("v1/height_field.cullet"),
    include_bytes!("v1/hull.cullet"),
    include_bytes!("v1/broadphase.cullet"),
];

pub const CHUNK: u32 = 9;
pub const SHIFT: [f32; 3] = [4096.0, 0.0, -0.5];

/// A closed, bumpy ring of 48 triangles, with one vertex to spare.
pub fn mesh() -> Mesh {
    let around = [[2.0, 0.0], [1.0, 2.0], [-1.0, 2.0], [-2.0, 0.0], [-1.0, -2.0], [1.0, -2.0]];
    let across = [[1.25, 0.0], [1.0, 0.5], [0.75, 0.0], [1.0, -0.5]];
    let ring = |[x, z]: [f32; 2]| across.map(|[scale, y]: [f32; 2]| [x * scale, y, z * scale]);
    let vertices: Vec<_> = around.into_iter().flat_map(ring).chain([[9.0; 3]]).collect();
    let at = |i: u32, j: u32| i % 6 * 4 + j % 4;
    let quad = |n: u32| {
        let (i, j) = (n / 4, n % 4);
        [[at(i, j), at(i, j + 1), at(i + 1, j)], [at(i + 1, j), at(i, j + 1), at(i + 1, j + 1)]]
    };
    let mut mesh = Mesh::new(&vertices, &Vec::from_iter((0..24).flat_map(quad))).unwrap();
    mesh.set_layers(&Vec::from_iter((0..48).map(|index| 1 << (index % 3)))).unwrap();
    mesh
}

pub fn height_field() -> HeightField {
    let heights = Vec::from_iter((0..4 * 19).map(|index| (index * 7 % 11) as f32 * 0.125));
    let mut field = HeightField::new([4, 19], [1.0, 0.5], &heights).unwrap();
    field.set_holes([1, 15], [2, 2], true).unwrap();
    field.set_layers([0, 17], [2, 1], 6).unwrap();
    field
}

pub fn hull() -> Hull {
    let base = [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]];
    Hull::new(base.into_iter().chain([[0.0, 1.5, 0.25], [0.5, -0.5, 0.0]])).unwrap()
}

/// It has every kind of shape and of property, and was shifted by [`SHIFT`] last of all.
pub fn scene() -> Scene {
    let at = |x: f32| [0.0, 0.0, 1.0, 0.0, 2.0, 0.0, -1.0, 0.0, 0.0, x, 0.1, 0.0];
    let (mesh, hull) = (mesh(), hull());
    let shapes: [Shape; 12] = [
        Sphere::new([0.3, 0.0, 0.0], 1.0).into(),
        Obb::from_local(Aabb::new([-1.0; 3], [0.5; 3]), &at(1.1)).into(),
        Capsule::new([2.1, 0.0, 0.0], [2.7, 1.0, 0.0], 0.25).into(),
        Triangle::new([3.1, 0.0, 0.0], [4.1, 0.0, 0.0], [3.3, 1.0, 1.0]).into(),
        Cylinder::new([4.3, 0.0, 0.0], [0.0, 1.0, 0.0], 1.0, 0.5).into(),
        hull.placed(&at(5.1)).into(),
        hull.placed(&at(6.1)).into(),
        mesh.placed(&at(7.1)).into(),
        mesh.placed(&at(8.1)).into(),
        height_field().placed(&at(9.1)).into(),
        Sphere::new([0.0; 3], -1.0).into(),
        Aabb::new([f32::NEG_INFINITY, -9.0, -9.0], [f32::INFINITY, -8.0, 9.0]).into(),
    ];
    let cell = |id: u32| {
        Aabb::from_center_half_size([(id % 8) as f32 + 0.1, 3.0, (id / 8) as f32], [0.5; 3])
    };
    let mut scene: Scene =
        (100..).zip(shapes).chain((0..40).map(|id| (id, cell(id).into()))).collect();
    let plain = Properties::new();
    let mut edit = scene.edit();
    edit.set_with(u32::MAX, cell(41), plain.with_layers(1 << 63 | 2).with_static(true));
    edit.set_properties(
        1,
        plain.with_range(1.0, 50.0).with_anchor([0.7, 3.0, 0.0]).with_hidden(true),
    );
    edit.set_properties(
        2,
        plain.with_levels(Levels::by_distance(&[5.0, 9.0]).unwrap()).with_occludes(true),
    );
    edit.set_properties(
        3,
        plain.with_levels(Levels::by_size(&[2.0, 0.0]).unwrap()).with_never_culled(true),
    );
    edit.set_properties(30, plain.with_casts_shadow(false));
    edit.set_occluder(4, Aabb::new([3.75, 2.75, -0.25], [4.25, 3.25, 0.25]));
    edit.set_occluder(
        105,
        Occluder::polygon([[5.0, 0.0, 0.0], [5.5, 0.0, 0.0], [5.0, 1.0, 0.0]]).unwrap(),
    );
    edit.set_occluder(107, mesh.placed(&at(7.1)));
    edit.attach(CHUNK, &(200..206).map(|id| (id, cell(id))).collect(), [0.0, 1.0, -20.0]).unwrap();
    edit.remove(203);
    edit.commit();
    for step in 1..=10 {
        let moved = |id| (id, Shape::from(cell(id)).translated([0.0, step as f32 / 16.0, 0.0]));
        scene.edit().extend((28..40).map(moved));
    }
    scene.edit().remove(33);
    scene.shift(SHIFT).unwrap();
    scene
}

/// Its last update began one pair and ended two.
pub fn broadphase() -> Broadphase {
    let ball = |x| Sphere::new([x, 0.0, 0.0], 0.6);
    let mut scene: Scene = (0..9).map(|id| (id, ball(id as f32))).collect();
    let (mut broadphase, options) = (Broadphase::new(), PairOptions::new());
    broadphase.update(&scene, &options).unwrap();
    scene.edit().set(4, ball(9.0));
    broadphase.update(&scene, &options).unwrap();
    broadphase
}
