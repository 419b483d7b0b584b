//! The convex core's searches, with a pair in each lane.

use crate::counts::count;
use crate::shape::{Closest, Impact, MOST_LANES, Real, Shape, Task, Velocity};
use crate::simd::{Doubles, Simd, SimdLevel, dispatch};

/// Runs the task that `ask` gives for each of `indices`, if it gives one, and hands it to `answer` with
/// what it found.
#[inline(always)]
pub(super) fn side_by_side<T: Task>(
    level: SimdLevel,
    mut indices: impl Iterator<Item = usize>,
    ask: impl Fn(usize) -> Option<T>,
    mut answer: impl FnMut(usize, Option<(&T, &T::Found)>),
) {
    let (mut tasks, mut places) = ([const { None }; MOST_LANES], [0; MOST_LANES]);
    let mut found = None;
    loop {
        let mut count = 0;
        while count < MOST_LANES
            && let Some(index) = indices.next()
        {
            (tasks[count], places[count]) = (ask(index), index);
            match tasks[count] {
                Some(_) => count += 1,
                None => answer(index, None),
            }
        }
        let (true, Some(first)) = (count > 0, &tasks[0]) else { return };
        if count == 1 {
            return answer(places[0], Some((first, &first.run())));
        }
        let tasks = tasks.each_ref().map(|task| task.as_ref().unwrap_or(first));
        let found = found.get_or_insert([T::Found::default(); MOST_LANES]);
        run(level, &tasks[..count], &mut found[..count]);
        (0..count).for_each(|lane| answer(places[lane], Some((tasks[lane], &found[lane]))));
    }
}

#[inline(never)]
fn run<T: Task>(level: SimdLevel, tasks: &[&T], out: &mut [T::Found]) {
    fn width<S: Simd>(_: S) -> usize {
        Doubles::<S>::LANES
    }
    count!(lanes += tasks.len());
    dispatch!(level, simd => for (tasks, out) in tasks.chunks(width(simd)).zip(out.chunks_mut(width(simd))) {
        T::run_lanes(Doubles::zero(simd), tasks, out);
    });
}

/// The closest points of each of `pairs`.
pub(crate) fn closest(
    level: SimdLevel,
    pairs: &[Option<[&Shape; 2]>],
    out: &mut [Option<Closest>],
) {
    side_by_side(
        level,
        0..pairs.len(),
        |index| Closest::search(pairs[index]?),
        |index, found| {
            out[index] = pairs[index]
                .zip(found)
                .map(|(shapes, (search, found))| Closest::new(shapes, search, found));
        },
    );
}

/// The impact of each of `pairs`, which move at those `velocities`.
pub(crate) fn impacts(
    level: SimdLevel,
    pairs: &[Option<[&Shape; 2]>],
    velocities: &[[Velocity; 2]],
    out: &mut [Option<Impact>],
) {
    side_by_side(
        level,
        0..pairs.len(),
        |index| Impact::flight(pairs[index]?, &velocities[index]),
        |index, found| {
            out[index] = match found {
                Some((flight, landing)) => Impact::of_flight(flight, landing, &velocities[index]),
                None => pairs[index].and_then(|shapes| Impact::new(shapes, &velocities[index])),
            };
        },
    );
}
