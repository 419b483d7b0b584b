//! Box3D's meshes and height fields.

use std::ffi::c_void;
use std::ptr;

use box3d_sys as b3;
use glam::{Vec3, Vec3A};

use super::{CAPACITY, CONTENDER, from_b3, to_b3, to_point};
use crate::bench::{Bench, Check};
use crate::contenders::answers::{Hit, Manifolds};
use crate::workloads::{Aabb, Heights, Kind, Probes, Ray, T_MAX};

/// `B3_LINEAR_SLOP`, in Box3D's metres. Its margin for contacts is four times this.
const SLOP: f32 = 0.005;

struct Mesh(b3::b3Mesh);

impl Mesh {
    /// The indices must be in range.
    fn new(vertices: &[b3::b3Vec3], indices: &[[u32; 3]], median_split: bool) -> Self {
        let definition = b3::b3MeshDef {
            vertices: vertices.as_ptr().cast_mut(),
            indices: indices.as_ptr().cast_mut().cast(),
            vertexCount: vertices.len() as i32,
            triangleCount: indices.len() as i32,
            useMedianSplit: median_split,
            ..Default::default()
        };
        // SAFETY: the counts are the arrays', which are only read. A workload's indices are in
        // range. The list of degenerate triangles may be null.
        let data = unsafe { b3::b3CreateMesh(&definition, ptr::null_mut(), 0) };
        assert!(!data.is_null(), "Box3D refused the mesh");
        Self(b3::b3Mesh { data, scale: to_b3(Vec3::ONE) })
    }

    fn cast(&self, ray: &Ray, bounds: &Aabb) -> f32 {
        // SAFETY: the mesh is alive.
        cast_within(ray, bounds, |input| unsafe { b3::b3RayCastMesh(&self.0, input) })
    }

    /// Lists the triangles that touch `region`.
    fn list(&self, region: Aabb, found: &mut Vec<[b3::b3Vec3; 3]>) {
        use b3::b3Vec3 as V;
        unsafe extern "C" fn push(a: V, b: V, c: V, _: i32, found: *mut c_void) -> bool {
            // SAFETY: Box3D hands back the exclusive borrow below.
            unsafe { &mut *found.cast::<Vec<[V; 3]>>() }.push([a, b, c]);
            true
        }

        found.clear();
        let region = b3::b3AABB { lowerBound: to_b3(region.min), upperBound: to_b3(region.max) };
        // SAFETY: the mesh is alive, and `push` expects this `found`.
        unsafe { b3::b3QueryMesh(&self.0, region, Some(push), ptr::from_mut(found).cast()) }
    }
}

impl Drop for Mesh {
    fn drop(&mut self) {
        // SAFETY: `data` came from `b3CreateMesh`, and nothing else frees it.
        unsafe { b3::b3DestroyMesh(self.0.data.cast_mut()) }
    }
}

pub fn run(bench: &Bench) {
    if let Some((source, probes)) = bench.mesh() {
        // Box3D's margin is fixed, so its metre is chosen to make that ours.
        let slop = probes.margin / 4.0;
        set_metre(slop / SLOP);
        let vertices: Vec<_> = source.vertices.iter().copied().map(to_b3).collect();
        let bounds = source.bounds();
        for (contender, median_split) in [(CONTENDER, false), ("box3d median", true)] {
            let build = || Mesh::new(&vertices, &source.indices, median_split);
            let cast_one = |mesh: &Mesh| mesh.cast(&bench.one_ray().rays[0], &bounds);
            let mesh = bench.build(Kind::Mesh, contender, build, cast_one);
            sweeps(bench, contender, &mesh, probes, slop);
            contacts(bench, contender, &mesh, probes);
        }

        // Its rays pass through back faces, so they get each triangle in both windings.
        let both = source.indices.iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]);
        let mesh = Mesh::new(&vertices, &both.collect::<Vec<_>>(), false);
        let closest = |ray: &Ray| mesh.cast(ray, &bounds);
        bench.rays(Kind::Mesh, CONTENDER, closest, |ray| closest(ray) < T_MAX);
        set_metre(1.0);
    }
    if let Some(heights) = bench.heights() {
        height_rays(bench, heights);
    }
}

fn set_metre(length: f32) {
    // SAFETY: it sets a global, and Box3D runs on this thread alone.
    unsafe { b3::b3SetLengthUnitsPerMeter(length) }
}

/// The distance of a hit, or `T_MAX`. Box3D prunes by a ray's own bounds, so the ray is cut short
/// just after it leaves `bounds`.
#[inline(always)]
fn cast_within(
    ray: &Ray,
    bounds: &Aabb,
    cast: impl Fn(&b3::b3RayCastInput) -> b3::b3CastOutput,
) -> f32 {
    let [to_min, to_max] = [bounds.min, bounds.max].map(|it| (it - ray.origin) * ray.reciprocal);
    let length = (1.01 * to_min.max(to_max).min_element()).max(0.0);
    let (origin, translation) = (to_b3(ray.origin), to_b3(ray.direction * length));
    let hit = cast(&b3::b3RayCastInput { origin, translation, maxFraction: 1.0 });
    if hit.hit { hit.fraction * length } else { T_MAX }
}

fn sweeps(bench: &Bench, contender: &str, mesh: &Mesh, probes: &Probes, slop: f32) {
    // A sweep stops when a round shape has sunk in by the slop.
    let radius = probes.capsule.radius + slop;
    let sweep = |(&[start, delta], pair): (&[Vec3A; 2], u32)| {
        let ends = probes.capsule.ends(start).map(to_b3);
        let input = b3::b3ShapeCastInput {
            proxy: b3::b3ShapeProxy { points: ends.as_ptr(), count: 2, radius },
            translation: to_b3(delta),
            maxFraction: 1.0,
            canEncroach: false,
        };
        // SAFETY: the mesh and the proxy's points are alive.
        let hit = unsafe { b3::b3ShapeCastMesh(&mesh.0, &input) };
        let (point, normal) = (from_b3(hit.point), from_b3(hit.normal));
        hit.hit.then_some((hit.triangleIndex, Hit { pair, t: hit.fraction, point, normal }))
    };
    let sweep_all = |out: &mut Vec<(i32, Hit)>| {
        out.clear();
        out.extend(probes.sweeps.iter().zip(0..).filter_map(sweep));
    };
    bench.mesh_sweeps(contender, sweep_all, |out| out.iter().map(|(_, hit)| hit.t).collect());
}

fn contacts(bench: &Bench, contender: &str, mesh: &Mesh, probes: &Probes) {
    let mut points = [b3::b3LocalManifoldPoint::default(); CAPACITY as usize];
    let (mut manifold, mut near) = (b3::b3LocalManifold::default(), Vec::new());
    let collide = |out: &mut Manifolds| {
        out.clear();
        for (&center, index) in probes.resting.iter().zip(0..) {
            let [center1, center2] = probes.capsule.ends(center).map(to_b3);
            let capsule = b3::b3Capsule { center1, center2, radius: probes.capsule.radius };
            mesh.list(Aabb::around(center, probes.capsule.reach(probes.margin)), &mut near);
            for corners in &mut near {
                // Box3D ignores a triangle that faces away.
                let [a, b, c] = corners.map(from_b3);
                if (b - a).cross(c - a).dot(Vec3::from(center) - a) < 0.0 {
                    corners.swap(1, 2);
                }
                manifold.points = points.as_mut_ptr();
                let (corners, cache) = (corners.as_ptr(), &mut b3::b3SimplexCache::default());
                // SAFETY: the manifold has room for `CAPACITY` points, and there are three corners.
                unsafe {
                    b3::b3CollideTriangleAndCapsule(
                        &mut manifold,
                        CAPACITY,
                        corners,
                        &capsule,
                        cache,
                    );
                }
                if manifold.pointCount > 0 {
                    let found = points[..manifold.pointCount as usize].iter().map(to_point);
                    out.push(index, from_b3(manifold.normal), found);
                }
            }
        }
    };
    bench.mesh_contacts(contender, collide, Manifolds::depths);
}

fn height_rays(bench: &Bench, heights: &Heights) {
    let bounds = heights.to_mesh().bounds();
    let definition = b3::b3HeightFieldDef {
        heights: heights.samples.as_ptr().cast_mut(),
        scale: to_b3(Vec3::splat(heights.spacing).with_y(1.0)),
        countX: heights.size[0] as i32,
        countZ: heights.size[1] as i32,
        globalMinimumHeight: bounds.min.y,
        globalMaximumHeight: bounds.max.y,
        ..Default::default()
    };
    // SAFETY: the counts are those of the samples, which are only read. The materials may be null.
    let field = unsafe { b3::b3CreateHeightField(&definition) };
    // SAFETY: the field is alive until it is destroyed below.
    let cast = |input: &b3::b3RayCastInput| unsafe { b3::b3RayCastHeightField(field, input) };
    bench.height_rays(CONTENDER, |batch| {
        Check::of_closest_hits(batch.rays.iter().map(|ray| cast_within(ray, &bounds, cast)))
    });
    // SAFETY: the field is not used again.
    unsafe { b3::b3DestroyHeightField(field) }
}
