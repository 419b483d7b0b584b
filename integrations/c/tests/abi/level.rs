//! A level with every kind of shape, behind both interfaces.

use std::ptr::null;

use cullet::{Aabb, Capsule, Cylinder, HeightField, Hull, Mesh, Obb, Scene, Shape, Triangle};
use cullet_c::*;

use crate::world::*;

pub const CORNERS: [[f32; 3]; 4] = [[0.0; 3], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0], [0.0, 0.0, 9.0]];
pub const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
pub const OBJECTS: u32 = 90;

/// A camera at the origin that looks along +z, with a right angle of view and no far plane.
pub static CAMERA: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 1., 0., 0., -1., 0.];

pub fn camera() -> (CulletFrustum, cullet::Frustum) {
    let rust = cullet::Frustum::from_view_projection(&CAMERA, cullet::DepthRange::ZeroToOne);
    (CulletFrustum { matrix: CAMERA.as_ptr(), ..blank() }, rust.unwrap())
}

pub fn each<T>(count: u32, of: impl FnMut(u32) -> T) -> Vec<T> {
    (0..count).map(of).collect()
}

pub fn transform(i: u32) -> [f32; 12] {
    let [x, y, z] = at(i);
    [0.8, 0.6, 0.0, -0.6, 0.8, 0.0, 0.0, 0.25, 1.5, x, y, z]
}

pub fn capsule(i: u32) -> Capsule {
    let [x, y, z] = at(i);
    Capsule::new(at(i), [x + 1.0, y + 4.0, z - 2.0], 1.5)
}

/// The fields of capsules, triangles or cylinders, which start 12 bytes apart.
pub fn in_threes<T>(kind: u32, values: &[T]) -> CulletShapes {
    let at =
        |bytes| CulletField { data: field(values).data.wrapping_byte_add(bytes), ..field(values) };
    shapes(kind, &[at(0), at(12), at(24)])
}

pub fn points(values: &[[f32; 3]]) -> CulletShapes {
    shapes(CULLET_POINTS, &[field(values)])
}

pub fn mesh_source() -> CulletMesh {
    let (vertices, triangles) = (field(const { &CORNERS }), field(const { &FACES }));
    CulletMesh { vertices, vertex_count: 4, triangles, triangle_count: 4, ..blank() }
}

/// A hull, a closed mesh and a height field.
pub struct Geometries {
    pub c: Box<[CulletGeometry; 3]>,
    pub hull: Hull,
    pub mesh: Mesh,
    pub land: HeightField,
}

impl Geometries {
    pub fn new() -> Self {
        let (heights, mut c) =
            (each(20, |i| (i * i % 3) as f32), Box::<[CulletGeometry; 3]>::default());
        // SAFETY: the handles are borrowed, and the fields have as many values as the calls say.
        unsafe {
            ok(cullet_hull_build(&mut c[0], field(&CORNERS), 4));
            ok(cullet_mesh_build(&mut c[1], &mesh_source()));
            ok(cullet_height_field_build(&mut c[2], field(&heights), 5, 4, 2.0, 3.0));
        }
        let (hull, mesh) = (Hull::new(CORNERS).unwrap(), Mesh::new(&CORNERS, &FACES).unwrap());
        Self { c, hull, mesh, land: HeightField::new([5, 4], [2.0, 3.0], &heights).unwrap() }
    }

    pub fn handle(&self, i: u32) -> *const CulletGeometry {
        &self.c[i as usize % 3]
    }

    pub fn placed(&self, i: u32, transform: &[f32; 12]) -> Shape {
        match i % 3 {
            0 => self.hull.placed(transform).into(),
            1 => self.mesh.placed(transform).into(),
            _ => self.land.placed(transform).into(),
        }
    }
}

/// The record that the header promises for a shape.
pub fn record(shape: &Shape) -> CulletShape {
    let (kind, given) = match shape {
        Shape::Sphere(it) => (CULLET_SPHERES, [&it.center[..], &[it.radius]].concat()),
        Shape::Aabb(it) => (CULLET_AABBS, [it.min, it.max].concat()),
        Shape::Obb(it) => {
            (CULLET_AFFINE_BOXES, [&it.local.min[..], &it.local.max, &it.transform].concat())
        }
        Shape::Capsule(it) => (CULLET_CAPSULES, [&it.a[..], &it.b, &[it.radius]].concat()),
        Shape::Triangle(it) => (CULLET_TRIANGLES, it.corners.concat()),
        Shape::Cylinder(it) => {
            (CULLET_CYLINDERS, [&it.center[..], &it.axis, &[it.half_height, it.radius]].concat())
        }
        Shape::Hull(it) => (CULLET_AFFINE_GEOMETRIES, it.transform().to_vec()),
        Shape::Mesh(it) => (CULLET_AFFINE_GEOMETRIES, it.transform().to_vec()),
        _ => panic!("{shape:?} needs a kind in the header"),
    };
    CulletShape { kind, numbers: std::array::from_fn(|k| given.get(k).copied().unwrap_or(0.0)) }
}

pub fn triangle(i: u32) -> Triangle {
    Triangle::new(at(i), capsule(i).b, at(i + 1))
}

pub fn cylinder(i: u32) -> Cylinder {
    Cylinder::new(at(i), [0.6, 0.8, 0.0], 3.0, 2.0)
}

pub struct Level {
    pub world: World,
    pub geometries: Geometries,
    pub shapes: Vec<Shape>,
    records: Vec<CulletShape>,
    handles: Vec<*const CulletGeometry>,
}

impl Level {
    pub fn new() -> Self {
        let geometries = Geometries::new();
        let shapes = each(OBJECTS, |i| match i % 9 {
            0..3 => geometries.placed(i, &transform(i)),
            3 => ball(i).into(),
            4 => ball(i).bounds().into(),
            5 => Obb::from_local(Aabb::new([-2.0; 3], [3.0; 3]), &transform(i)).into(),
            6 => capsule(i).into(),
            7 => triangle(i).into(),
            _ => cylinder(i).into(),
        });
        let handles = each(OBJECTS, |i| if i % 9 < 3 { geometries.handle(i) } else { null() });
        let records = shapes.iter().map(record).collect();
        let mut level = Self { world: World::default(), geometries, shapes, records, handles };
        let change = setting(level.mixed(), OBJECTS as usize);
        edit(&mut level.world.c, &[change]);
        level.world.rust.edit().extend((0..).zip(level.shapes.clone()).collect::<Vec<_>>());
        level
    }

    /// Its objects, as the shapes of a call.
    pub fn mixed(&self) -> CulletShapes {
        shapes(CULLET_MIXED, &[field(&self.records), field(&self.handles)])
    }

    pub fn query(&self) -> CulletQuery {
        CulletQuery { scene: &self.world.c, ..blank() }
    }
}

pub fn saved(scene: &CulletScene) -> Vec<u8> {
    // SAFETY: the handle is borrowed.
    crate::calls::listed(|bytes| unsafe { cullet_scene_save(scene, bytes) })
}

/// Checks that two scenes hold the same, down to their trees, occluders and chunks.
#[track_caller]
pub fn assert_same_scene(c: &CulletScene, rust: &Scene) {
    assert!(saved(c) == rust.to_bytes(), "the scenes differ");
}
