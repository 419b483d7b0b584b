//! The level that is asked for is the level that runs.
//!
//! All levels give the same answers, so only the call stack can tell. A filter is called from
//! inside the kernel, whose entry point is named after its level.

#![cfg(all(target_arch = "x86_64", target_os = "linux", feature = "std"))]

use std::backtrace::Backtrace;
use std::sync::Mutex;

use cullet::{Frustum, Hits, Ids, Queries, Query, Ray, SimdLevel, Sphere, Spheres};

#[test]
#[cfg_attr(target_feature = "sse4.2", ignore = "this build leaves out the lower levels")]
fn a_default_build_offers_sse2_and_the_wide_levels_of_the_processor() {
    let names: Vec<_> = SimdLevel::available().map(SimdLevel::name).collect();
    let avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    assert_eq!(names.contains(&"AVX2"), avx2);
    assert!(!names.contains(&"SSE4.2"));
    assert_eq!(names.last(), Some(&"SSE2"));
}

#[test]
#[cfg_attr(target_feature = "sse4.2", ignore = "this build inlines the entry points")]
fn kernels_run_on_the_level_that_was_asked_for() {
    let balls: Spheres = [Sphere::new([0.0; 3], 1.0)].into_iter().collect();
    let verbs: [fn(Query); 4] = [
        |query| query.cull(&Frustum::from_planes(&[]).unwrap(), &mut Ids::new()),
        |query| query.overlap([0.0; 3], &mut Ids::new()),
        |query| _ = query.cast(&Ray::new([0.0; 3], [1.0; 3])),
        |query| query.nearest([0.0; 3], 1, 1.0, &mut Hits::new()),
    ];
    let level_of = |query: Query, verb: fn(Query)| {
        let stack = Mutex::new(None);
        let record = |_| stack.lock().unwrap().replace(Backtrace::force_capture()).is_none();
        verb(query.filter(&record));
        let stack = stack.into_inner().unwrap().expect("the filter is called").to_string();
        let entries = [("avx512", "AVX-512"), ("avx2", "AVX2")];
        entries.into_iter().find(|entry| stack.contains(entry.0)).map_or("SSE2", |entry| entry.1)
    };
    for verb in verbs {
        assert_eq!(level_of(balls.query(), verb), SimdLevel::best().name());
        for level in SimdLevel::available() {
            assert_eq!(level_of(balls.query().simd(level), verb), level.name());
        }
    }
}
