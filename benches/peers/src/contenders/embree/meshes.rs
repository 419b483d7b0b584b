//! Embree's triangles, instances and point query, all with `RTC_SCENE_FLAG_ROBUST`.

use std::ffi::c_void;
use std::ptr;

use glam::{Mat4, Vec3A};

use super::{Quality, Scene, bytes_in_use, packet_contender};
use crate::bench::Bench;
use crate::contenders::answers::Projection;
use crate::workloads::{Kind, Mesh, Probes, Triangle};

const CONTENDER: &str = "embree";

pub fn run(bench: &Bench) {
    let packets = &packet_contender();
    if let Some((mesh, probes)) = bench.mesh() {
        let build = |contender, quality| {
            let cast = |scene: &Scene<_>| scene.cast_singly(bench.one_ray());
            let build = || Scene::of_mesh(mesh, quality);
            bench.build_metered(Kind::Mesh, contender, bytes_in_use, build, cast)
        };
        build("embree low", Quality::Low);
        // A robust scene gains nothing from high quality.
        let scene = build(CONTENDER, Quality::Medium);
        bench.ray_batches(Kind::Mesh, CONTENDER, |batch| scene.cast_singly(batch));
        bench.ray_batches(Kind::Mesh, packets, |batch| scene.cast_packets(batch));
        let instances = scene.instanced(probes);
        bench.instance_rays(CONTENDER, |batch| instances.cast_singly(batch));
        bench.instance_rays(packets, |batch| instances.cast_packets(batch));
        points(bench, &scene, mesh, probes);
    }
    if let Some(heights) = bench.heights() {
        let mesh = heights.to_mesh();
        let scene = Scene::of_mesh(&mesh, Quality::Medium);
        bench.height_rays(CONTENDER, |batch| scene.cast_singly(batch));
        bench.height_rays(packets, |batch| scene.cast_packets(batch));
    }
}

impl<'a> Scene<'a, Vec3A> {
    fn of_mesh(Mesh { vertices, indices }: &'a Mesh, quality: Quality) -> Self {
        let (first, count) = (vertices.as_ptr().cast(), vertices.len());
        // SAFETY: the lengths are the arrays', a mesh's indices are in range, and the borrow
        // outlives the scene.
        let handle =
            unsafe { embree_build_mesh(first, count, indices.as_ptr(), indices.len(), quality) };
        Self { handle, shapes: vertices }
    }

    fn instanced(&self, probes: &Probes) -> Self {
        let matrices = probes.instances.iter().map(|pose| Mat4::from(pose.to_affine()));
        let matrices: Vec<_> = matrices.map(|matrix| matrix.to_cols_array()).collect();
        // SAFETY: the handle is live. Embree copies the matrices and retains this scene, whose
        // borrow the result shares.
        let handle =
            unsafe { embree_build_instances(self.handle, matrices.as_ptr(), matrices.len()) };
        Self { handle, shapes: self.shapes }
    }
}

/// The start of `RTCPointQueryFunctionArguments`.
#[repr(C)]
struct Candidate<'a> {
    /// The point and the radius of the search.
    query: *mut [f32; 5],
    search: *mut Search<'a>,
    triangle: u32,
}

struct Search<'a> {
    triangles: &'a [Triangle],
    from: Vec3A,
    squared_distance: f32,
    best: (u32, Vec3A),
}

/// Embree leaves the distance to a triangle to its caller. Returns whether the radius shrank.
unsafe extern "C" fn visit(candidate: *mut c_void) -> bool {
    const RADIUS: usize = 4;
    // SAFETY: Embree passes its arguments, with the query and the search that `points` gave it.
    // Nothing else touches them during this call.
    let (query, search, triangle) = unsafe {
        let Candidate { query, search, triangle } = candidate.cast::<Candidate>().read();
        (&mut *query, &mut *search, triangle)
    };
    let point = search.triangles[triangle as usize].closest_point(search.from);
    let squared_distance = point.distance_squared(search.from);
    let is_closer = squared_distance < search.squared_distance;
    if is_closer {
        (search.squared_distance, search.best) = (squared_distance, (triangle, point));
        query[RADIUS] = squared_distance.sqrt();
    }
    is_closer
}

fn points(bench: &Bench, scene: &Scene<Vec3A>, mesh: &Mesh, probes: &Probes) {
    let triangles: &Vec<_> = &mesh.triangles().collect();
    let project = |&from: &Vec3A| {
        let mut search = Search { triangles, from, squared_distance: f32::MAX, best: (0, from) };
        let context = ptr::from_mut(&mut search).cast();
        // SAFETY: the handle is live, and `visit` expects this context.
        unsafe { embree_search_around(scene.handle, from.x, from.y, from.z, visit, context) };
        let (triangle, point) = search.best;
        Projection { triangle, distance: search.squared_distance.sqrt(), point: point.into() }
    };
    let project_all = |out: &mut Vec<Projection>| {
        out.clear();
        out.extend(probes.points.iter().map(project));
    };
    bench.mesh_points(CONTENDER, project_all, |out| out.iter().map(|it| it.distance).collect());
}

// SAFETY: these match the declarations in `cpp/shim.h`.
unsafe extern "C" {
    fn embree_build_mesh(
        vertices: *const c_void,
        vertex_count: usize,
        triangles: *const [u32; 3],
        triangle_count: usize,
        quality: Quality,
    ) -> *mut c_void;
    fn embree_build_instances(
        mesh: *mut c_void,
        matrices: *const [f32; 16],
        count: usize,
    ) -> *mut c_void;
    fn embree_search_around(
        scene: *mut c_void,
        x: f32,
        y: f32,
        z: f32,
        visit: unsafe extern "C" fn(*mut c_void) -> bool,
        context: *mut c_void,
    );
}
