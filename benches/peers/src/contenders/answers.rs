//! World-space answers of the `contacts` and `meshes` groups, as rivals store them.

#![expect(dead_code, reason = "storing a whole answer is part of the work, but tallies read less")]

use glam::Vec3;

pub struct Point {
    pub position: Vec3,
    /// Negative across a gap.
    pub depth: f32,
    pub id: u64,
}

struct Manifold {
    pair: u32,
    normal: Vec3,
    /// Its points run from `start` up to `end`.
    start: u32,
    end: u32,
}

/// The manifolds of the pairs that are in contact.
#[derive(Default)]
pub struct Manifolds {
    manifolds: Vec<Manifold>,
    points: Vec<Point>,
}

impl Manifolds {
    pub fn clear(&mut self) {
        self.manifolds.clear();
        self.points.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, pair: u32, normal: Vec3, points: impl Iterator<Item = Point>) {
        let start = self.points.len() as u32;
        self.points.extend(points);
        self.manifolds.push(Manifold { pair, normal, start, end: self.points.len() as u32 });
    }

    /// Each pair's greatest depth. A pair's manifolds are consecutive.
    pub fn depths(&self) -> Vec<f32> {
        let greatest = |own: &[Manifold]| {
            let points = &self.points[own[0].start as usize..own[own.len() - 1].end as usize];
            points.iter().map(|point| point.depth).reduce(f32::max)
        };
        self.manifolds.chunk_by(|a, b| a.pair == b.pair).filter_map(greatest).collect()
    }
}

/// The point of a mesh that is closest to another.
pub struct Projection {
    pub triangle: u32,
    pub distance: f32,
    pub point: Vec3,
}

/// The closest points of a pair that does not overlap.
pub struct Gap {
    pub pair: u32,
    pub distance: f32,
    pub points: [Vec3; 2],
}

/// Where a sweep first touches.
pub struct Hit {
    pub pair: u32,
    pub t: f32,
    pub point: Vec3,
    pub normal: Vec3,
}
