//! Rays, made from tables.

use std::ops::Range;

use cullet::Ray;
use glam::DVec3;
use pyo3::prelude::*;

use crate::arrays::{Point, Rows, Table, local};
use crate::index::Index;

/// Origins, directions and the greatest `t` of each ray.
#[derive(FromPyObject)]
pub struct RayTables<'py>(Table<'py>, Table<'py>, Table<'py>);

pub struct Rays<'a> {
    starts: Rows<'a>,
    directions: Rows<'a>,
    ends: Rows<'a>,
    origin: Point,
    /// The centre of the contents' bounds, and their diagonal. It is NaN or infinite if they have
    /// no size or no end, and then no ray is far.
    center: DVec3,
    size: f64,
}

impl<'a> Rays<'a> {
    pub fn new(py: Python, tables: &'a RayTables, index: &Index) -> Self {
        let corners = py.detach(|| index.corners()).filter(|[low, high]| low != high);
        let [low, high] = corners.map_or([DVec3::NAN; 2], |it| it.map(DVec3::from));
        Self {
            starts: tables.0.rows(),
            directions: tables.1.rows(),
            ends: tables.2.rows(),
            origin: index.origin,
            center: low.midpoint(high),
            size: low.distance(high),
        }
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Some of the rays, and the `t` that each has skipped. One from afar is first brought near in
    /// `f64`, since rounding its start and its direction would make it pass to the side.
    pub fn part(&self, rows: Range<usize>) -> (Vec<Ray>, Vec<f64>) {
        let (starts, directions) =
            (self.starts.part(rows.clone()), self.directions.part(rows.clone()));
        let (mut skips, ends) = (vec![0.0; rows.len()], self.ends.part(rows));
        let far = 4.0 * self.size;
        let columns = starts.iter().zip(&*directions).zip(&*ends).zip(&mut skips);
        let rays = columns.map(|(((&start, &direction), &[end]), skip)| {
            let (mut start, direction) = (DVec3::from(start), DVec3::from(direction));
            if start.distance_squared(self.center) > far * far {
                let ahead = (self.center - start).dot(direction) / direction.length_squared();
                // `max` also drops the NaN of a zero direction.
                *skip = (ahead - self.size / direction.length()).max(0.0);
                start += *skip * direction;
            }
            Ray::new(local(start.into(), self.origin), direction.as_vec3())
                .with_t_max((end - *skip) as f32)
        });
        (rays.collect(), skips)
    }
}
