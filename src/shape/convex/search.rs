//! The distance between two cores (Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing
//! the Distance Between Complex Objects in Three-Dimensional Space", 1988).
//!
//! The search closes in from both sides. The upper bound is the distance between two points of the
//! cores. The lower bound is their gap along an axis, which is right whatever rounding has done to
//! the choice of that axis. So a search that stalls or is cut off can only err towards a hit.

use glam::DVec3;

use super::Pair;
use super::closing::Closing;
use super::difference::Difference;
use super::real::{MOST_LANES, Real, Triple};
use super::simplex::Simplex;

/// The most steps of one search. Flat-sided shapes take about five, and curved ones up to forty.
pub(super) const STEPS: usize = 96;

/// Work on one pair that several lanes can do side by side.
pub(crate) trait Task: Sized {
    type Found: Copy + Default;

    /// Does one of `tasks` in each lane. There is at least one.
    fn run_lanes<F: Real>(like: F, tasks: &[&Self], out: &mut [Self::Found]);

    #[inline(never)]
    fn run(&self) -> Self::Found {
        let mut out = [Self::Found::default()];
        Self::run_lanes(0.0, &[self], &mut out);
        out[0]
    }
}

/// A task for each lane. Those past the last repeat it, and so take no longer.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn padded<'a, F: Real, T>(tasks: &[&'a T]) -> [&'a T; MOST_LANES] {
    let mut padded = [tasks[0]; MOST_LANES];
    for (lane, task) in padded[..F::LANES].iter_mut().enumerate() {
        *task = tasks[lane.min(tasks.len() - 1)];
    }
    padded
}

/// It stops early once the distance is known to be at most `near`, or more than `far`.
pub(crate) struct Search<'a> {
    pub(super) pair: Pair<'a>,
    pub(super) near: f64,
    pub(super) far: f64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Bracket {
    /// Only of cores that may overlap.
    pub(super) simplex: Simplex,
    /// The nearest point of the second core, and the way from there to the first.
    pub(super) second: DVec3,
    pub(super) offset: DVec3,
    pub(super) upper: f64,
    pub(super) lower: f64,
    /// The unit vector along which the gap is `lower`.
    pub(super) axis: DVec3,
}

impl Task for Search<'_> {
    type Found = Bracket;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn run_lanes<F: Real>(like: F, tasks: &[&Self], out: &mut [Bracket]) {
        let tasks = padded::<F, _>(tasks);
        let pairs = core::array::from_fn(|lane| &tasks[lane].pair);
        let (difference, mut closing) = (Difference::new(like, &pairs), Closing::new(like));
        let (tolerance, far) =
            (like.gather(|lane| pairs[lane].tolerance), like.gather(|lane| tasks[lane].far));
        let near = like.gather(|lane| tasks[lane].near.max(pairs[lane].tolerance));
        let (mut direction, zero, one) = (difference.start(), like.filled(0.0), like.filled(1.0));
        let (mut lower, mut upper) = (like.filled(f64::NEG_INFINITY), like.filled(f64::INFINITY));
        let (mut axis, mut lanes) = (direction, zero.lt(one));
        for _ in 0..STEPS {
            let vertex = difference.lowest(direction, lanes);
            let gap = direction.dot(vertex.point);
            let is_wider = lanes & lower.lt(gap);
            (lower, axis) = (gap.pick(is_wider, lower), direction.pick(is_wider, axis));
            lanes = lanes & !(far.lt(lower) | (upper - lower).le(tolerance));
            if !F::any(lanes) {
                break;
            }
            lanes = closing.add(vertex, Triple([zero; 3]), lanes, one.lt(zero));
            upper = closing.distance_squared.sqrt();
            lanes = lanes & near.lt(upper);
            if !F::any(lanes) {
                break;
            }
            direction = (closing.offset * (one / upper)).pick(lanes, direction);
        }
        let (second, are_apart) = (closing.second(), F::bits(tolerance.lt(lower)));
        for (lane, out) in out.iter_mut().enumerate() {
            if are_apart >> lane & 1 == 0 {
                out.simplex = closing.simplex(lane);
            }
            (out.second, out.offset) = (second.lane(lane), closing.offset.lane(lane));
            (out.upper, out.lower, out.axis) =
                (upper.lane(lane), lower.lane(lane), axis.lane(lane));
        }
    }
}
