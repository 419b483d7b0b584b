//! Every query on 1,000 to 1,000,000 shuffled objects, by SIMD level and by thread count.
//!
//! An id is `query/container/mode/objects`. The mode is a SIMD level on the calling thread, or
//! `threads-N` for the best level on a rayon pool. The filter is a regular expression, and only
//! what passes it is built:
//!
//! ```text
//! cargo bench --bench queries -- '^cull_ids/aabbs/'
//! cargo bench --bench queries -- '/AVX2/100000$'
//! cargo bench --bench queries -- '^cast_each/.*/threads-'
//! cargo bench --bench queries -- '^collect/'    # also prints the stores' heap bytes
//! ```
//!
//! Throughput counts objects times queries.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/common/allocations.rs"]
mod allocations;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/common/rng.rs"]
mod rng;

mod cases;
mod fill;
mod mode;
mod world;

use std::cell::LazyCell;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId, Criterion, SamplingMode, Throughput};
use cullet::{Aabbs, Capsules, Obbs, Queries, Query, Scene, Spheres};

use cases::{CASES, Outputs};
use mode::Mode;
use world::World;

#[global_allocator]
static ALLOCATOR: allocations::CountingAllocator = allocations::CountingAllocator;

const SIZES: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];

type Build = fn(&World) -> Box<dyn Container>;

/// Every case runs on each of these.
const CONTAINERS: &[(&str, Build)] = &[
    ("spheres", |world| Box::new(world.spheres().collect::<Spheres>())),
    ("aabbs", |world| Box::new(world.aabbs().collect::<Aabbs>())),
    ("obbs", |world| Box::new(world.obbs().collect::<Obbs>())),
    ("capsules", |world| Box::new(world.capsules().collect::<Capsules>())),
    ("scene", |world| Box::new((0..).zip(world.aabbs()).collect::<Scene>())),
];

/// [`Queries`] has generic methods, so it cannot be boxed itself.
trait Container {
    fn start(&self) -> Query<'_>;
}

impl<T: Queries> Container for T {
    fn start(&self) -> Query<'_> {
        self.query()
    }
}

fn main() {
    // There are over a thousand benchmarks. The command line can lengthen these times.
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(40))
        .measurement_time(Duration::from_millis(150))
        .sample_size(10)
        .nresamples(2_000)
        .configure_from_args();
    let worlds = SIZES.map(World::new);
    queries(&mut criterion, &worlds);
    fill::benchmarks(&mut criterion, &worlds);
    criterion.final_summary();
}

fn queries(criterion: &mut Criterion, worlds: &[World]) {
    let modes = Mode::all();
    let mut subjects = Vec::new();
    for &(name, build) in CONTAINERS {
        subjects.extend(worlds.iter().map(|w| (name, w, LazyCell::new(move || build(w)))));
    }
    for case in CASES {
        let mut group = group(criterion, case.name);
        for (name, world, container) in &subjects {
            group.throughput(Throughput::Elements((world.len * case.queries) as u64));
            for mode in &modes {
                let id = BenchmarkId::new(format!("{name}/{mode}"), world.len);
                // These outlive a sample, so that the buffers stay warm and the probes go round.
                let (mut outputs, mut turn) = (Outputs::default(), 0);
                group.bench_function(id, |bencher| {
                    let probes = world.probes();
                    mode.run(container.start(), |query| {
                        bencher.iter(|| {
                            turn = (turn + 1) % world::BATCH;
                            (case.run)(query, probes, turn, &mut outputs);
                            std::hint::black_box(&mut outputs);
                        });
                    });
                });
            }
        }
    }
}

/// Flat sampling, because linear sampling needs 55 runs of even the slowest query.
fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}
