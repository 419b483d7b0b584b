//! The yardsticks: bare culls and views, which show what is within reach.
//!
//! These are no rivals. They use fused arithmetic, handle no edge cases and support no updates.
//! The `read-*` rows only load the columns, which gives the memory limit of a flat query.

mod avx2;
mod avx512;
mod columns;
mod occlusion;
mod stream;

use std::hint::black_box;

use crate::bench::{Bench, Check, Group};
use crate::workloads::{Aabb, Frustum, Kind, Sphere};
use columns::Columns;

pub fn run(bench: &Bench) {
    if bench.wants(Group::Cull) {
        measure::<avx512::Avx512>(bench);
        measure::<avx2::Avx2>(bench);
    }
    stream::run(bench);
    occlusion::run(bench);
}

/// The yardstick's loops for one instruction set. A value proves that the CPU has that set.
///
/// The culls write indices to the front of `out` and count them. They panic unless `out` has
/// `SPARE_SLOTS` more slots than there are objects.
trait Kernels: Sized {
    const CONTENDER: &str;
    const NEEDS: &str;

    fn detect() -> Option<Self>;

    fn cull_spheres(&self, spheres: &Columns<4>, frustum: &Frustum, out: &mut [u32]) -> usize;

    fn cull_boxes(&self, boxes: &Columns<6>, frustum: &Frustum, out: &mut [u32]) -> usize;

    /// Loads every value once.
    fn read<const K: usize>(&self, columns: &Columns<K>);
}

fn measure<I: Kernels>(bench: &Bench) {
    let Some(kernels) = I::detect() else {
        return bench.skip(Group::Cull, I::CONTENDER, I::NEEDS);
    };

    let spheres = Columns::new(&bench.scene.spheres, Sphere::to_array);
    bench.cull_into(Kind::Sphere, I::CONTENDER, |frustum, out| {
        kernels.cull_spheres(&spheres, frustum, out)
    });
    measure_read(bench, Kind::Sphere, &kernels, &spheres);

    let boxes = Columns::new(&bench.scene.boxes, Aabb::to_array);
    bench.cull_into(Kind::Box, I::CONTENDER, |frustum, out| {
        kernels.cull_boxes(&boxes, frustum, out)
    });
    measure_read(bench, Kind::Box, &kernels, &boxes);
}

fn measure_read<I: Kernels, const K: usize>(
    bench: &Bench,
    kind: Kind,
    kernels: &I,
    columns: &Columns<K>,
) {
    const PASSES: usize = 16;

    if bench.scene.has(kind) {
        let workload = format!("read-{kind}");
        bench.measure(&workload, I::CONTENDER, PASSES, bench.scene.len(), || {
            for _ in 0..PASSES {
                kernels.read(black_box(columns));
            }
            Check::default()
        });
    }
}
