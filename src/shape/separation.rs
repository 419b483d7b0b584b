//! Two boxes on their 15 separating axes, at rest or with one of them moving.

use glam::DVec3;

use super::float::{SLACK, magnitude, term};
use super::frame::Frame;

/// Along `axis`, the boxes overlap while the first has moved between `low` and `high`.
#[derive(Clone, Copy)]
struct Window {
    /// In the first box's frame, and not of unit length.
    axis: DVec3,
    low: f64,
    high: f64,
    slack: f64,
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
        }
    })
}

/// The interval that a box covers along `axis`, which is `local` in the box's own frame.
fn extent(frame: &Frame, local: DVec3, axis: DVec3) -> (f64, f64) {
    let noise = SLACK * magnitude(axis);
    (0..3).fold((0.0, 0.0), |(low, high), k| {
        let ends = [frame.min[k], frame.max[k]];
        let [a, b] = ends.map(|end| term(local[k], end));
        let finite = ends.iter().filter(|end| end.is_finite());
        let error = noise * finite.map(|end| end.abs()).sum::<f64>();
        (low + a.min(b) - error, high + a.max(b) + error)
    })
}

pub(crate) fn overlap(a: &Frame, b: &Frame) -> bool {
    windows(a, b).all(|window| window.low <= window.slack && -window.slack <= window.high)
}

/// The first time up to `t_max` at which `a`, moving by `velocity`, touches `b`.
pub(crate) fn first_contact(a: &Frame, b: &Frame, velocity: DVec3, t_max: f64) -> Option<f64> {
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
/// out if they overlap.
///
/// At an edge several normals fit to within `tolerance`. The one that the motion goes least
/// against wins, so sliding over a seam meets the floor and not the next tile's side. `None` if
/// there is no way out.
pub(crate) fn normal(
    a: &Frame,
    b: &Frame,
    velocity: DVec3,
    t: f64,
    tolerance: f64,
) -> Option<DVec3> {
    let velocity = a.to_local(velocity);
    let ways_out = || {
        let usable = windows(a, b).filter(|window| window.axis.length_squared() > 1e-12);
        usable.flat_map(move |window| {
            let (moved, length) = (window.axis.dot(velocity) * t, window.axis.length());
            let unit = window.axis / length;
            [(-unit, (moved - window.low) / length), (unit, (window.high - moved) / length)]
        })
    };
    let least = ways_out().map(|way| way.1).fold(f64::INFINITY, f64::min);
    // A shape that arrives later than zero does not come in through a face that it is leaving.
    let possible = |normal: &DVec3| t == 0.0 || normal.dot(velocity) <= 1e-6 * velocity.length();
    ways_out()
        .filter(|way| way.1.is_finite() && way.1 <= least + tolerance)
        .map(|way| way.0)
        .max_by(|a, b| {
            let rank = |normal: &DVec3| (possible(normal), normal.dot(velocity));
            rank(a).partial_cmp(&rank(b)).expect("normals and velocities are finite")
        })
        .map(|normal| a.to_world(normal))
}
