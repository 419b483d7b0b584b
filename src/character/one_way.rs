//! Platforms that a character meets only with its feet.
//!
//! A top counts also if the feet are up to a step below it, unless the character is going up. A
//! platform that rises would otherwise pass them between two steps.

use glam::{DAffine3, DVec3};

use super::world::{Near, World};
use super::{Controller, wide};
use crate::{Queries, Shape, Sweep};

impl World<'_> {
    pub fn is_one_way(&self, id: u32) -> bool {
        let mask = self.controller.one_way();
        mask != 0 && self.query.layers(mask).shape_of(id).is_some()
    }

    /// Whether a surface with that `normal` holds up feet that are at some `depth` in it.
    fn bears(&self, normal: DVec3, depth: f64) -> bool {
        let Controller { step, skin, up, .. } = self.controller;
        let most = if self.is_rising { 0.0 } else { step.max(*skin) };
        self.controller.is_ground(normal) && depth <= most * normal.dot(*up)
    }

    /// Whether a contact with one is its top.
    pub fn is_top(&self, near: &Near) -> bool {
        self.bears(near.normal, -near.gap)
    }

    /// Whether the one under `id` may stop a sweep.
    pub fn stops(&self, id: u32, sweep: &Sweep) -> bool {
        let lands = |platform: Shape| match sweep.impact(&platform)? {
            impact if impact.t > 0.0 => Some(self.bears(wide(impact.normal), 0.0)),
            _ => sweep
                .shape()
                .contact(platform, 0.0)
                .map(|it| self.bears(wide(it.normal), it.depth().into())),
        };
        !self.is_dropping
            && self
                .query
                .shape_of(id)
                .is_some_and(|it| matches!(it, Shape::Mesh(_)) || lands(it) == Some(true))
    }

    /// Whether a character at `position` can meet a triangle of the object under `id`. A mesh may
    /// be several shelves, so each triangle of a one-way one is a platform.
    pub fn meets_triangle(&self, id: u32, index: u32, position: DVec3) -> bool {
        let Some(Shape::Mesh(placed)) = self.query.layers(self.controller.one_way()).shape_of(id)
        else {
            return true;
        };
        let triangle = placed
            .mesh()
            .map_or_else(|| placed.height_field()?.triangle(index), |it| it.triangle(index));
        triangle.is_some_and(|triangle| {
            let transform = DAffine3::from_cols_array(&placed.transform().map(f64::from));
            let [a, b, c] = triangle.corners.map(|corner| transform.transform_point3(wide(corner)));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            let normal = normal * normal.dot(self.controller.up).signum();
            self.bears(normal, normal.dot(a - position - self.controller.feet))
        })
    }
}
