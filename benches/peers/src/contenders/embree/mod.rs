//! Embree 4 on one thread, through the shim in `cpp/`.

mod meshes;

use std::ffi::c_void;

use crate::bench::{Bench, Check, Group, Pair, RayBatch, RayQuery};
use crate::workloads::{Aabb, Kind, Shape, T_MAX};

/// Embree's camera packets are cut from tiles of this many rays.
const TILE: usize = 16;

pub fn run(bench: &Bench) {
    if bench.wants(Group::Rays) {
        rays(bench, &bench.scene.boxes);
        rays(bench, &bench.scene.spheres);
    }
    bench.pairs_into("embree rtcCollide", |boxes, pairs| {
        Scene::new(boxes, Quality::Low).find_pairs(pairs);
    });
    meshes::run(bench);
}

fn bytes_in_use() -> f64 {
    embree_bytes_in_use() as f64
}

fn packet_contender() -> String {
    format!("embree packet{}", embree_packet_width())
}

fn rays<S: Shape>(bench: &Bench, shapes: &[S]) {
    let bytes = bytes_in_use;
    let cast = |scene: &Scene<S>| scene.cast_singly(bench.one_ray());
    bench.build_metered(S::KIND, "embree low", bytes, || Scene::new(shapes, Quality::Low), cast);
    let scene =
        bench.build_metered(S::KIND, "embree", bytes, || Scene::new(shapes, Quality::Medium), cast);

    bench.ray_batches(S::KIND, "embree", |batch| scene.cast_singly(batch));
    bench.single_rays(S::KIND, "embree", |batch| scene.cast_singly(batch));
    bench.ray_batches(S::KIND, &packet_contender(), |batch| scene.cast_packets(batch));
    if embree_packet_width() != 16 {
        bench.skip(Group::Rays, "embree packet16", "AVX-512");
    }

    let mut scene = Scene::new(shapes, Quality::Refit);
    bench.refit(S::KIND, "embree", || {
        scene.recommit();
        cast(&scene)
    });
}

/// The values of `RTCBuildQuality`.
#[derive(Clone, Copy)]
#[repr(C)]
enum Quality {
    Low = 0,
    Medium = 1,
    Refit = 3,
}

/// A committed `RTCScene`. It borrows the shapes, which Embree reads in place.
struct Scene<'a, S> {
    handle: *mut c_void,
    shapes: &'a [S],
}

impl<'a, S: Shape> Scene<'a, S> {
    fn new(shapes: &'a [S], quality: Quality) -> Self {
        let are_spheres = S::KIND == Kind::Sphere;
        // SAFETY: the shim mirrors both kinds of shape, and the borrow outlives the scene.
        let handle =
            unsafe { embree_build(shapes.as_ptr().cast(), shapes.len(), are_spheres, quality) };
        Self { handle, shapes }
    }

    /// Reads every shape again and updates the tree.
    fn recommit(&mut self) {
        // SAFETY: the handle is live until `drop`.
        unsafe { embree_recommit(self.handle) }
    }
}

impl<S> Scene<'_, S> {
    fn cast_singly(&self, batch: RayBatch) -> Check {
        // SAFETY: the handle is live until `drop`, and the batch's rays outlive the call.
        unsafe { embree_cast_singly(self.handle, &batch.into()) }
    }

    fn cast_packets(&self, batch: RayBatch) -> Check {
        assert!(batch.rays.len().is_multiple_of(TILE));
        // SAFETY: as in `cast_singly`, and the assertion shows that every tile is whole.
        unsafe { embree_cast_packets(self.handle, &batch.into()) }
    }
}

impl Scene<'_, Aabb> {
    fn find_pairs(&self, pairs: &mut Vec<Pair>) {
        unsafe extern "C" fn push(pairs: *mut c_void, a: u32, b: u32) {
            // SAFETY: the shim hands back the exclusive borrow below, on one thread at a time.
            unsafe { &mut *pairs.cast::<Vec<Pair>>() }.push([a, b]);
        }

        let pairs = std::ptr::from_mut(pairs).cast();
        // SAFETY: the handle is live and was built from these boxes; `push` expects this `pairs`.
        unsafe { embree_find_pairs(self.handle, self.shapes.as_ptr().cast(), push, pairs) }
    }
}

impl<S> Drop for Scene<'_, S> {
    fn drop(&mut self) {
        // SAFETY: this value owns the handle, which is not used again.
        unsafe { embree_release(self.handle) }
    }
}

/// A [`RayBatch`] as the shim takes it.
#[repr(C)]
struct RawBatch {
    rays: *const c_void,
    count: usize,
    max_distance: f32,
    any_hit: bool,
    coherent: bool,
}

impl From<RayBatch<'_>> for RawBatch {
    fn from(batch: RayBatch) -> Self {
        Self {
            rays: batch.rays.as_ptr().cast(),
            count: batch.rays.len(),
            max_distance: T_MAX,
            any_hit: batch.query == RayQuery::Any,
            coherent: batch.coherent,
        }
    }
}

// SAFETY: these match the declarations in `cpp/shim.h`. The safe ones have no preconditions.
unsafe extern "C" {
    safe fn embree_bytes_in_use() -> i64;
    safe fn embree_packet_width() -> i32;
    fn embree_build(
        shapes: *const c_void,
        count: usize,
        are_spheres: bool,
        quality: Quality,
    ) -> *mut c_void;
    fn embree_recommit(scene: *mut c_void);
    fn embree_release(scene: *mut c_void);
    fn embree_cast_singly(scene: *mut c_void, batch: &RawBatch) -> Check;
    fn embree_cast_packets(scene: *mut c_void, batch: &RawBatch) -> Check;
    fn embree_find_pairs(
        scene: *mut c_void,
        boxes: *const c_void,
        push: unsafe extern "C" fn(*mut c_void, u32, u32),
        pairs: *mut c_void,
    );
}
