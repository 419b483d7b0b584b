//! Two boxes on their 15 separating axes, at rest or with one of them moving.

use glam::DVec3;

use super::Obb;
use super::float::{SLACK, magnitude, term};
use super::frame::Frame;

/// The sine of the steepest angle to a surface that still counts as moving along it.
pub(super) const GLANCING: f64 = 1e-6;

/// Along `axis`, the boxes overlap while the first has moved between `low` and `high`.
#[derive(Clone, Copy)]
struct Window {
    /// In the first box's frame, and not of unit length.
    axis: DVec3,
    low: f64,
    high: f64,
    slack: f64,
    /// Whether neither box has any thickness along the axis.
    flat: bool,
}

/// The windows of the three faces of each box and the nine pairs of edges.
///
/// Every axis is a true direction whose projections are computed consistently, so one that is
/// mere rounding noise, as between parallel edges, is useless but never wrong.
fn windows(a: &Frame, b: &Frame) -> impl Iterator<Item = Window> {
    let edges = b.axes.map(|axis| a.to_local(axis));
    let shift = a.to_local(b.origin - a.origin);
    let slack = a.slack_at(b.origin) + b.slack;
    (0..15).map(move |index| {
        let (axis, square_to) = match index {
            0..3 => (DVec3::AXES[index], [false; 3]),
            3..6 => (edges[index - 3], [3, 4, 5].map(|own| own != index)),
            _ => {
                let (i, j) = (index / 3 - 2, index % 3);
                (DVec3::AXES[i].cross(edges[j]), [0, 1, 2].map(|k| k == j))
            }
        };
        // An edge at right angles to the axis adds exactly nothing, even if it is infinite.
        let on_b = [0, 1, 2].map(|k| if square_to[k] { 0.0 } else { axis.dot(edges[k]) });
        let (a_low, a_high) = extent(a, axis, axis);
        let (b_low, b_high) = extent(b, on_b.into(), axis);
        Window {
            axis,
            low: axis.dot(shift) + b_low - a_high,
            high: axis.dot(shift) + b_high - a_low,
            slack: slack * axis.length(),
            flat: is_flat(a, axis) && is_flat(b, on_b.into()),
        }
    })
}

/// The interval that a box covers along `axis`, which is `local` in the box's own frame.
fn extent(frame: &Frame, local: DVec3, axis: DVec3) -> (f64, f64) {
    let error = noise(frame) * magnitude(axis);
    (0..3).fold((-error, error), |(low, high), k| {
        let [a, b] = [frame.min[k], frame.max[k]].map(|end| term(local[k], end));
        (low + a.min(b), high + a.max(b))
    })
}

/// Covers the rounding of a box's projection on a unit axis.
fn noise(frame: &Frame) -> f64 {
    let finite = |ends: DVec3| DVec3::select(ends.is_finite_mask(), ends, DVec3::ZERO);
    SLACK * (magnitude(finite(frame.min)) + magnitude(finite(frame.max)))
}

/// Whether a box has no thickness along `local`, a direction in its own frame.
fn is_flat(frame: &Frame, local: DVec3) -> bool {
    (local.cmpeq(DVec3::ZERO) | frame.min.cmpeq(frame.max)).all()
}

/// The tests work in the first box's frame. A fixed order makes their rounding symmetric.
pub(super) fn in_fixed_order<'a>(a: &'a Obb, b: &'a Obb) -> (&'a Obb, &'a Obb) {
    let bits = |obb: &Obb| bytemuck::cast::<Obb, [u32; 18]>(*obb);
    if bits(a) <= bits(b) { (a, b) } else { (b, a) }
}

pub(super) fn overlap(a: &Frame, b: &Frame) -> bool {
    windows(a, b).all(|window| window.low <= window.slack && -window.slack <= window.high)
}

/// The first time up to `t_max` at which `a`, moving by `velocity`, touches `b`.
pub(super) fn first_contact(a: &Frame, b: &Frame, velocity: DVec3, t_max: f64) -> Option<f64> {
    let velocity = a.to_local(velocity);
    let (mut t, mut enter, mut exit) = (0f64, 0f64, t_max * (1.0 + SLACK));
    for window in windows(a, b) {
        let (speed, near, far) = match window.axis.dot(velocity) {
            speed if speed < 0.0 => (-speed, -window.high, -window.low),
            speed => (speed, window.low, window.high),
        };
        if far + window.slack < 0.0 {
            return None;
        }
        // The speed is only known to within its rounding.
        let doubt = SLACK * window.axis.abs().dot(velocity.abs());
        if near > window.slack {
            if speed + doubt == 0.0 {
                return None;
            }
            enter = enter.max((near - window.slack) / (speed + doubt));
            t = t.max(near / speed);
        }
        if speed > doubt {
            exit = exit.min((far + window.slack) / (speed - doubt));
        }
    }
    (enter <= exit).then_some(t.min(exit))
}

/// The outward normal of `b` where `a`, moved by `velocity * t`, touches it, or the shortest way
/// out if they overlap. `None` if there is no way out.
///
/// At an edge several normals fit. A box that arrives there gets the one that faces it. One that
/// starts there, or slides with some `play` in each coordinate, gets the one that its motion goes
/// least against: on a seam it meets the floor, and not the next tile's side.
pub(super) fn normal(
    a: &Frame,
    b: &Frame,
    velocity: DVec3,
    t: f64,
    play: Option<DVec3>,
) -> Option<DVec3> {
    let velocity = a.to_local(velocity);
    let glancing = GLANCING * velocity.length();
    let rounding = noise(a) + noise(b) + SLACK * magnitude(velocity) * t;
    let ways_out = || {
        let usable = windows(a, b).filter(|window| {
            let length = window.axis.length();
            // Flat shapes that keep to one plane, as in 2D, have their normal in that plane.
            length > 1e-6 && !(window.flat && window.axis.dot(velocity).abs() <= glancing * length)
        });
        usable.flat_map(move |window| {
            let (moved, length) = (window.axis.dot(velocity) * t, window.axis.length());
            let unit = window.axis / length;
            let play = play.map_or(0.0, |play| play.dot(a.to_world(unit).abs()));
            let tolerance = window.slack / length + rounding + play;
            [(-unit, moved - window.low), (unit, window.high - moved)]
                .map(|(normal, depth)| WayOut { normal, depth: depth / length, tolerance })
        })
    };
    let least = ways_out().map(|way| way.depth).fold(f64::INFINITY, f64::min);
    let rank = |way: &WayOut| {
        let climb = way.normal.dot(velocity);
        // A shape that started well behind a face does not come in through it.
        let possible = climb <= glancing || climb * t <= way.tolerance;
        (possible, if t == 0.0 || play.is_some() { climb } else { -climb })
    };
    ways_out()
        .filter(|way| way.depth.is_finite() && way.depth <= least.max(0.0) + way.tolerance)
        .max_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("normals and velocities are finite"))
        .map(|way| a.to_world(way.normal))
}

/// The first box is clear of the second once it has moved by `depth` along `normal`.
struct WayOut {
    normal: DVec3,
    depth: f64,
    /// How much deeper than the shortest way this one may be, and still count as a tie.
    tolerance: f64,
}
