//! Compares cullet's narrow phase with parry's on random pairs, and settles each disagreement in `f64`.
//! See `README.md`.

mod body;
#[path = "../../workloads/rng.rs"]
#[allow(dead_code, reason = "the workloads use the rest")]
mod rng;

use std::collections::BTreeMap;
use std::process::ExitCode;

use cullet::Sweep;
use glam::{DVec3, Vec3};
use parry3d::query::{self, ShapeCastOptions};

use body::{Body, KINDS};
use rng::Rng;

const PAIRS: usize = 1_000_000;

/// Distances, and ways to a hit, that differ by no more agree.
const NEAR: f64 = 1e-4;

/// The same for depths. A manifold may prefer a face that is deeper by a few of its slops.
const NEAR_IN_DEPTH: f64 = 4e-3;

/// Who is wrong about a pair, and by how much.
enum Verdict {
    Agreed,
    /// They differ, and both are as near to the truth as they need be.
    Neither,
    Wrong {
        is_ours: bool,
        by: f64,
    },
}

/// The widest gap that any axis shows, with the first body moved by `shift`. It is their distance, or
/// minus their depth. The search starts from both libraries' normals, and from some at random.
fn widest_gap([a, b]: [&Body; 2], shift: DVec3, normals: [Option<Vec3>; 2]) -> f64 {
    let gap = |axis: DVec3| shift.dot(axis) - a.reach(-axis) - b.reach(axis);
    let mut rng = Rng::new(1);
    let random: Vec<_> = (0..6).map(|_| Vec3::from(rng.direction())).collect();
    let starts =
        normals.into_iter().flatten().chain(random).filter_map(|it| it.as_dvec3().try_normalize());
    let climb = |mut axis: DVec3| {
        for step in 0..600 {
            let next = (axis + rng.direction().as_dvec3() * 0.98f64.powi(step)).normalize();
            axis = if gap(next) > gap(axis) { next } else { axis };
        }
        gap(axis)
    };
    starts.map(climb).fold(f64::MIN, f64::max)
}

/// Settles two values of one number, of which cullet's is first.
fn settle(values: [f64; 2], near: f64, truth: impl FnOnce() -> f64) -> Verdict {
    if (values[0] - values[1]).abs() <= near {
        return Verdict::Agreed;
    }
    let truth = truth();
    // A NaN is as wrong as can be.
    match values.map(|value| (value - truth).abs().min(f64::INFINITY)) {
        [by, _] if by > near => Verdict::Wrong { is_ours: true, by },
        [_, by] if by > near => Verdict::Wrong { is_ours: false, by },
        _ => Verdict::Neither,
    }
}

/// The verdicts on the distance, the depth, and a sweep of the first body from afar.
fn compare(bodies @ [a, b]: [&Body; 2], delta: Vec3) -> [Verdict; 3] {
    let (one, other) = (a.theirs.as_ref(), b.theirs.as_ref());
    let ours = a.ours.contact(&b.ours, 9.0).expect("they are near");
    let theirs = query::contact(&a.pose, one, &b.pose, other, 9.0).expect("parry has these kinds");
    let gap =
        || widest_gap(bodies, DVec3::ZERO, [Some(ours.normal.into()), theirs.map(|it| it.normal2)]);
    let distances = [
        a.ours.distance(&b.ours).expect("they are valid"),
        query::distance(&a.pose, one, &b.pose, other).expect("parry has these kinds").distance,
    ];
    let depths =
        [ours.depth(), theirs.map_or(0.0, |it| -it.dist)].map(|depth| f64::from(depth.max(0.0)));
    [
        settle(distances.map(f64::from), NEAR, || gap().max(0.0)),
        settle(depths, NEAR_IN_DEPTH, || (-gap()).max(0.0)),
        compare_sweeps(bodies, delta),
    ]
}

fn compare_sweeps(bodies @ [a, b]: [&Body; 2], delta: Vec3) -> Verdict {
    let (start, mut pose) = (-0.75 * delta, a.pose);
    pose.translation += start;
    let ours = Sweep::new(a.ours.translated(start), delta)
        .impact(&b.ours)
        .map(|it| (it.t, it.normal.into()));
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let theirs = query::cast_shapes(
        &pose,
        delta,
        a.theirs.as_ref(),
        &b.pose,
        Vec3::ZERO,
        b.theirs.as_ref(),
        options,
    );
    let theirs = theirs
        .expect("parry has these kinds")
        .map(|it| (it.time_of_impact, b.pose.rotation * it.normal2));
    let times = [ours, theirs].map(|hit| hit.map_or(2.0, |hit| f64::from(hit.0)));
    if (times[0] - times[1]).abs() * f64::from(delta.length()) <= NEAR {
        return Verdict::Agreed;
    }
    let gap = |t: f64| {
        let normals = [ours, theirs].map(|hit| hit.map(|hit| hit.1));
        widest_gap(bodies, start.as_dvec3() + delta.as_dvec3() * t, normals)
    };
    // The earlier hit is false if there is a gap then. Otherwise the later one is late, if they go deep.
    let (is_first, early, late) =
        (times[0] < times[1], times[0].min(times[1]), times[0].max(times[1]).min(1.0));
    let deepest = || {
        (1..=16)
            .map(|step| -gap(early + (late - early) * f64::from(step) / 16.0))
            .fold(0.0, f64::max)
    };
    match gap(early) {
        by if by > NEAR => Verdict::Wrong { is_ours: is_first, by },
        _ => Some(deepest())
            .filter(|&by| by > NEAR)
            .map_or(Verdict::Neither, |by| Verdict::Wrong { is_ours: !is_first, by }),
    }
}

fn main() -> ExitCode {
    let mut rng = Rng::new(16);
    // By question and outcome: how often, the worst error, and its pair.
    let mut tallies = BTreeMap::<_, (usize, f64, String)>::new();
    for index in 0..PAIRS {
        let kinds = [index % KINDS.len(), index / KINDS.len() % KINDS.len()];
        let [a, b] = kinds.map(|kind| Body::new(&mut rng, kind));
        let verdicts = compare([&a, &b], Vec3::from(rng.direction()) * 4.0);
        for (question, verdict) in ["distance", "depth", "sweep"].into_iter().zip(verdicts) {
            let (outcome, by) = match verdict {
                Verdict::Agreed => ("agreed", 0.0),
                Verdict::Neither => ("both near enough", 0.0),
                Verdict::Wrong { is_ours: true, by } => ("cullet wrong", by),
                Verdict::Wrong { is_ours: false, by } => ("parry wrong", by),
            };
            let (count, worst, pair) = tallies.entry((question, outcome)).or_default();
            *count += 1;
            if by > *worst {
                (*worst, *pair) =
                    (by, format!("{index}: {} and {}", KINDS[kinds[0]], KINDS[kinds[1]]));
            }
        }
    }
    println!("question\toutcome\tpairs\tworst_error\tworst_pair");
    for ((question, outcome), (count, worst, pair)) in &tallies {
        println!("{question}\t{outcome}\t{count}\t{worst:.1e}\t{pair}");
    }
    if tallies.keys().any(|(_, outcome)| *outcome == "cullet wrong") {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}
