//! Filling stores: how long it takes, and how much memory they hold afterwards.

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use cullet::{Aabbs, Element, Obbs, Store};

use crate::allocations::usage;
use crate::group;
use crate::world::World;

/// Runs `refill`, `collect` and `refill_bounds`, and prints the memory of the collected stores.
pub fn benchmarks(criterion: &mut Criterion, worlds: &[World]) {
    let mut memory = Vec::new();
    memory.extend(worlds.iter().map(|w| fill(criterion, "spheres", w.len, || w.spheres())));
    memory.extend(worlds.iter().map(|w| fill(criterion, "aabbs", w.len, || w.aabbs())));
    memory.extend(worlds.iter().map(|w| fill(criterion, "obbs", w.len, || w.obbs())));
    worlds.iter().for_each(|world| refill_bounds(criterion, world));

    let rows: String = memory.into_iter().flatten().collect();
    if !rows.is_empty() {
        print!("\n{}{rows}", row(["store", "objects", "float bytes", "heap bytes", "extra"]));
    }
}

/// Times filling a used store and a new one from an array of structs. Returns the new one's row
/// of the memory table, unless the filter left it out.
fn fill<T: Element, I: Iterator<Item = T>>(
    criterion: &mut Criterion,
    name: &str,
    len: usize,
    shapes: impl FnOnce() -> I,
) -> Option<String> {
    let shapes = LazyCell::new(|| shapes().collect::<Vec<T>>());
    let (id, throughput) = (BenchmarkId::new(name, len), Throughput::Elements(len as u64));

    let mut store = Store::<T>::new();
    group(criterion, "refill").throughput(throughput.clone()).bench_function(
        id.clone(),
        |bencher| {
            let shapes = shapes.as_slice();
            bencher.iter(|| black_box(&mut store).refill(black_box(shapes).iter().copied()));
        },
    );

    let mut held = None;
    group(criterion, "collect").throughput(throughput).bench_function(id, |bencher| {
        let shapes = shapes.as_slice();
        let collect = || black_box(shapes).iter().copied().collect::<Store<T>>();
        held.get_or_insert_with(|| {
            let store = collect();
            usage(|| drop(store)).bytes.unsigned_abs()
        });
        bencher.iter(collect);
    });

    let (held, floats) = (held?, len * size_of::<T>());
    let extra = format!("{:.2}%", 100.0 * (held as f64 / floats as f64 - 1.0));
    Some(row([name, &len.to_string(), &floats.to_string(), &held.to_string(), &extra]))
}

fn refill_bounds(criterion: &mut Criterion, world: &World) {
    let obbs = LazyCell::new(|| world.obbs().collect::<Obbs>());
    let mut bounds = Aabbs::new();
    let mut group = group(criterion, "refill_bounds");
    group.throughput(Throughput::Elements(world.len as u64));
    group.bench_function(BenchmarkId::new("obbs", world.len), |bencher| {
        let obbs = &*obbs;
        bencher.iter(|| black_box(&mut bounds).refill_bounds(obbs));
    });
}

fn row([store, objects, floats, heap, extra]: [&str; 5]) -> String {
    format!("{store:8} {objects:>8} {floats:>12} {heap:>12} {extra:>7}\n")
}
