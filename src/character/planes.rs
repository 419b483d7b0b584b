//! Where a character can go among the surfaces that it has met, each taken as a plane.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Controller;

/// The most that are kept.
pub(super) const MOST_PLANES: usize = 32;

/// The positions `p` with `normal · p >= level`.
#[derive(Clone, Copy)]
struct HalfSpace {
    normal: DVec3,
    level: f64,
}

impl HalfSpace {
    /// How far `point` is outside.
    fn lack(&self, point: DVec3) -> f64 {
        self.level - self.normal.dot(point)
    }
}

type HalfSpaces = ArrayVec<HalfSpace, MOST_PLANES>;

/// The positions that keep a skin from some surfaces.
pub(super) struct Planes<'a> {
    controller: &'a Controller,
    skin: f64,
    all: HalfSpaces,
}

impl<'a> Planes<'a> {
    pub fn new(controller: &'a Controller, skin: f64) -> Self {
        Self { controller, skin, all: ArrayVec::new() }
    }

    pub fn clear(&mut self) {
        self.all.clear();
    }

    /// Adds a surface from which the shape has a `gap` when it is at `position`.
    pub fn add(&mut self, normal: DVec3, position: DVec3, gap: f64) {
        if self.all.is_full() {
            self.all.remove(0);
        }
        self.all.push(HalfSpace { normal, level: normal.dot(position) - gap + self.skin });
    }

    /// How far it can go straight down from `position`.
    pub fn room_below(&self, position: DVec3) -> f64 {
        let room = |it: &HalfSpace| {
            let rise = it.normal.dot(self.controller.up);
            (rise > 1e-3).then(|| -it.lack(position) / rise)
        };
        self.all.iter().filter_map(room).fold(f64::INFINITY, f64::min).max(0.0)
    }

    /// Where a character at `position` ends that heads for `target`, in a step that began at
    /// `start`.
    ///
    /// The nearest allowed point would slide down a ramp under gravity, and up a cliff under a
    /// push. So steep slopes first act as walls, and then the ground lifts it straight up.
    pub fn goal(&self, [start, position, target]: [DVec3; 3]) -> DVec3 {
        let (&Controller { up, flatness, .. }, tolerance) = (self.controller, self.tolerance());
        if self.all.iter().all(|it| it.lack(target) <= tolerance) {
            return target;
        }
        let wall = |it: &HalfSpace| {
            let rise = it.normal.dot(up);
            (-1e-3..flatness).contains(&rise).then(|| {
                let across = it.normal - up * rise;
                let (normal, scale) = (across.normalize(), across.length_recip());
                let level = normal.dot(position) + it.lack(position) * scale;
                HalfSpace { normal, level: level.min(normal.dot(start)) }
            })
        };
        let walls: HalfSpaces = self.all.iter().filter_map(wall).collect();
        let mut goal = nearest(&walls, target, tolerance).unwrap_or(target);
        for ground in self.all.iter().filter(|it| self.controller.is_ground(it.normal)) {
            goal += up * (ground.lack(goal) / ground.normal.dot(up)).max(0.0);
        }
        self.nearest_allowed(start, position, goal)
    }

    fn tolerance(&self) -> f64 {
        self.skin / 65536.0
    }

    /// In a tight spot it gives up as little of the skin as it can, and goes no deeper into
    /// anything.
    fn nearest_allowed(&self, start: DVec3, position: DVec3, target: DVec3) -> DVec3 {
        let worst = self.all.iter().fold(0.0, |most, it| it.lack(position).max(most));
        // Planes that nearly face each other leave room only far away, where they no longer stand
        // for anything.
        let wedged = (32.0 * (worst - self.skin)).clamp(0.0, self.controller.width);
        let range = target.distance(start) + 2.0 * worst + wedged;
        let find = |planes: &[HalfSpace]| {
            nearest(planes, target, self.tolerance())
                .filter(|it| it.distance(start) <= range + self.tolerance())
        };
        find(&self.all).unwrap_or_else(|| {
            let eased = |by: f64| {
                let ease = |it: &HalfSpace| HalfSpace {
                    level: it.level - by.min(it.lack(position).max(self.skin)),
                    ..*it
                };
                find(&self.all.iter().map(ease).collect::<HalfSpaces>())
            };
            let (mut least, mut most, mut best) = (0.0, worst, eased(worst).unwrap_or(position));
            for _ in 0..8 {
                let middle = (least + most) / 2.0;
                match eased(middle) {
                    Some(point) => (most, best) = (middle, point),
                    None => least = middle,
                }
            }
            best
        })
    }

    /// The direction in which they together bear a weight, if they bear any.
    pub fn reaction(&self) -> Option<DVec3> {
        let cone: HalfSpaces = self.all.iter().map(|it| HalfSpace { level: 0.0, ..*it }).collect();
        let reaction = nearest(&cone, -self.controller.up, 1e-6)? + self.controller.up;
        (reaction.length() > 1e-3).then(|| reaction.normalize())
    }
}

/// The point nearest to `target` that lies in all of the `planes`. Where the best point so far is
/// outside the next one, the new best is on it (Seidel, "Small-Dimensional Linear Programming and
/// Convex Hulls Made Easy", 1991).
fn nearest(planes: &[HalfSpace], target: DVec3, tolerance: f64) -> Option<DVec3> {
    let mut best = target;
    for (index, first) in planes.iter().enumerate() {
        if first.lack(best) <= tolerance {
            continue;
        }
        let on_plane = target + first.normal * first.lack(target);
        best = on_plane;
        for (index, second) in planes[..index].iter().enumerate() {
            if second.lack(best) <= tolerance {
                continue;
            }
            let across = second.normal.reject_from_normalized(first.normal);
            let line = Some(first.normal.cross(second.normal)).filter(|it| it.length() > 1e-7)?;
            let on_line = on_plane + across * (second.lack(on_plane) / across.length_squared());
            best = nearest_on_line(&planes[..index], on_line, line.normalize(), tolerance)?;
        }
    }
    Some(best)
}

/// The same for a `target` on a line, which the point may not leave.
fn nearest_on_line(
    planes: &[HalfSpace],
    target: DVec3,
    line: DVec3,
    tolerance: f64,
) -> Option<DVec3> {
    let (mut least, mut most) = (f64::NEG_INFINITY, f64::INFINITY);
    for plane in planes {
        let (rate, lack) = (plane.normal.dot(line), plane.lack(target) - tolerance);
        if rate > 0.0 {
            least = least.max(lack / rate);
        } else if rate < 0.0 {
            most = most.min(lack / rate);
        } else if lack > 0.0 {
            return None;
        }
    }
    (least <= most).then(|| target + line * 0f64.clamp(least, most))
}
