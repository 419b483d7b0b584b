//! A flat screen that hides no more than a core does.

use glam::{DVec2, DVec3};

use super::search::Task;
use super::{Core, Pair};
use crate::shape::float::{SIXTEENTH, magnitude};

const CORNERS: usize = 16;

/// A line of sight through its polygon has entered the shape by then.
pub(crate) struct Silhouette {
    corners: [DVec3; CORNERS],
    len: usize,
    /// Of unit length, away from the eye. The corners go round it anticlockwise.
    pub normal: DVec3,
    /// How far along the normal the shape begins, from the eye.
    pub nearest: f64,
}

impl Silhouette {
    pub fn corners(&self) -> &[DVec3] {
        &self.corners[..self.len]
    }
}

impl Core<'_> {
    /// As seen from `eye`, or along `heading` if lines of sight are parallel. `None` if it holds
    /// the eye, or shows no area.
    pub fn silhouette(&self, eye: DVec3, heading: Option<DVec3>) -> Option<Silhouette> {
        let to_nearest = || {
            Pair::of_cores([*self, Self::of_point(eye)], eye).search(0.0, f64::INFINITY).run().axis
        };
        let normal = heading.unwrap_or_else(to_nearest).try_normalize()?;
        let farthest = |way: DVec3| self.support(way) + way.normalize() * self.radius - eye;
        let nearest = farthest(-normal).dot(normal);
        if nearest <= 0.0 {
            return None;
        }
        let (x, y) = normal.any_orthonormal_pair();
        let mut spoke = DVec2::X;
        let rim = [(); CORNERS].map(|()| {
            spoke = spoke.rotate(SIXTEENTH);
            let way = x * spoke.x + y * spoke.y;
            // From an eye the outermost point is where a line of sight grazes the shape.
            let graze =
                |point: DVec3| farthest(way - normal * (point.dot(way) / point.dot(normal)));
            if heading.is_some() { farthest(way) } else { graze(graze(farthest(way))) }
        });
        let depth = rim.iter().fold(0f64, |most, point| most.max(point.dot(normal)));
        let pushed = rim.map(|point| match heading {
            Some(_) => point + normal * (depth - point.dot(normal)),
            None => point * (depth / point.dot(normal)),
        });
        // A side that is as short as the rounding would point anywhere.
        let size = pushed.iter().map(|&point| magnitude(point)).fold(0.0, f64::max);
        let speck = 1e-9 * (size + magnitude(eye));
        let mut silhouette = Silhouette { corners: pushed, len: 0, normal, nearest };
        let (mut last, mut area) = (pushed[CORNERS - 1], 0.0);
        for point in pushed {
            if point.distance(last) > speck {
                area += (last - pushed[0]).cross(point - pushed[0]).dot(normal);
                (silhouette.corners[silhouette.len], last) = (eye + point, point);
                silhouette.len += 1;
            }
        }
        let width = pushed.iter().map(|point| point.distance(pushed[0])).fold(0.0, f64::max);
        (silhouette.len > 2 && area > speck * width).then_some(silhouette)
    }
}
