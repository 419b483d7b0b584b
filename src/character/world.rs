//! The queries of one character: what it can run into, and what it passes through.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::pose::Pose;
use super::{Character, Controller, Touch, narrow, wide};
use crate::{Cast, Manifold, Manifolds, Queries, Query, Ray, Scene, SurfaceHit, Sweep};

/// Of more contacts than this, the nearest count.
const MOST_CONTACTS: usize = 24;

/// The layers of those in a crowd that others run into, and of those that wade on top of a pile.
pub(super) const BLOCKING: u64 = 1;
pub(super) const WADING: u64 = 2;

/// A surface near the shape.
#[derive(Clone, Copy)]
pub(super) struct Near {
    pub touch: Touch,
    /// The touch's, of unit length in `f64`.
    pub normal: DVec3,
    /// The middle of where they meet.
    pub middle: DVec3,
    /// Negative if they overlap.
    pub gap: f64,
}

impl Near {
    fn new(touch: Touch, gap: f64) -> Self {
        Self { touch, normal: wide(touch.normal).normalize(), middle: wide(touch.point), gap }
    }

    fn of_hit(SurfaceHit { id, point, normal, triangle, .. }: SurfaceHit) -> Self {
        Self::new(Touch { id, point, normal, triangle: triangle.map(|it| it.index) }, 0.0)
    }

    /// It has the highest of the points, which tells a wall from a step.
    fn of_manifold(id: u32, manifold: &Manifold, up: DVec3) -> Option<Self> {
        let normal = wide(manifold.normal);
        let points =
            manifold.points().iter().map(|it| wide(it.point) + normal * f64::from(it.depth / 2.0));
        let middle = points.clone().sum::<DVec3>() / points.len() as f64;
        let point = narrow(points.max_by(|a, b| a.dot(up).total_cmp(&b.dot(up)))?);
        let touch = Touch { id, point, normal: manifold.normal, triangle: manifold.triangle() };
        Some(Self { middle, ..Self::new(touch, -f64::from(manifold.depth())) })
    }
}

pub(super) type Nears = ArrayVec<Near, MOST_CONTACTS>;

#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub query: Query<'a>,
    pub controller: &'a Controller,
    /// Its own object, and the platform that is carrying it.
    pub skipped: [Option<u32>; 2],
    /// The characters of its batch. They stand in for the query's objects under their ids, which
    /// may be stale.
    pub crowd: Option<&'a Scene>,
    pub meets_crowd: bool,
    pub is_dropping: bool,
    pub is_rising: bool,
    /// What it is being pushed out of. The plane of a convex object says all about it, while a
    /// sweep from its very middle might take another way out to be the shortest.
    pub leaving: &'a [Near],
}

impl<'a> World<'a> {
    pub fn new(query: Query<'a>, controller: &'a Controller, character: &Character) -> Self {
        let (skipped, is_dropping) = ([character.id, None], character.is_dropping);
        Self {
            query: query.sorted(),
            controller,
            skipped,
            crowd: None,
            meets_crowd: true,
            leaving: &[],
            is_dropping,
            is_rising: false,
        }
    }

    fn is_skipped(&self, id: u32) -> bool {
        let is_left = |it: &Near| it.touch.id == id && it.gap < 0.0 && it.touch.triangle.is_none();
        self.skipped.contains(&Some(id)) || self.leaving.iter().any(is_left)
    }

    /// Whether it needs no filter.
    fn is_plain(&self) -> bool {
        self.skipped == [None; 2]
            && self.crowd.is_none()
            && self.leaving.is_empty()
            && self.controller.one_way() == 0
    }

    pub fn is_replaced(&self, id: u32) -> bool {
        self.crowd.is_some_and(|crowd| crowd.properties(id).is_some())
    }

    pub fn pose_of(&self, id: u32) -> Pose {
        self.query.shape_of(id).map_or(Pose::Unknown, |it| Pose::of(&it))
    }

    fn others(&self) -> Option<Query<'a>> {
        self.crowd.filter(|_| self.meets_crowd).map(|crowd| crowd.query().layers(BLOCKING))
    }

    /// Whether the shape at `position` overlaps another character of its batch.
    pub fn overlaps_crowd(&self, position: DVec3) -> bool {
        let is_other = |id| !self.is_skipped(id);
        self.others()
            .is_some_and(|it| it.filter(&is_other).overlap_any(self.controller.shape_at(position)))
    }

    /// Whether it overlaps one that wades and has a lower id.
    pub fn overlaps_earlier_wader(&self, position: DVec3) -> bool {
        let is_earlier = |id| Some(id) < self.skipped[0];
        let waders = self.crowd.map(|crowd| crowd.query().layers(WADING).filter(&is_earlier));
        waders.is_some_and(|it| it.overlap_any(self.controller.shape_at(position)))
    }

    /// The first hit of a cast. `stops` says whether the one-way platform under an id counts.
    fn cast(
        &self,
        query: Query,
        cast: &impl Cast,
        stops: &(dyn Fn(u32) -> bool + Sync),
    ) -> Option<SurfaceHit> {
        if self.is_plain() {
            return query.cast_surface(cast);
        }
        let is_solid = |id| {
            !(self.is_skipped(id) || self.is_replaced(id)) && (!self.is_one_way(id) || stops(id))
        };
        let is_other = |id| !self.is_skipped(id);
        let other = self.others().and_then(|it| it.filter(&is_other).cast_surface(cast));
        let hits = [query.filter(&is_solid).cast_surface(cast), other];
        hits.into_iter().flatten().min_by(|a, b| a.t.total_cmp(&b.t))
    }

    /// Calls `work` with the query for a character at `position`.
    fn seen_from<T>(&self, position: DVec3, work: impl FnOnce(Query) -> T) -> T {
        let meets = |id, index, _| self.meets_triangle(id, index, position);
        work(if self.controller.one_way() == 0 {
            self.query
        } else {
            self.query.filter_triangles(&meets)
        })
    }

    /// What stops the shape on its `way` from `position`, and at what share of it.
    pub fn sweep(&self, position: DVec3, way: DVec3) -> Option<(f64, Near)> {
        let sweep = Sweep::new(self.controller.shape_at(position), narrow(way));
        let stops = |id| self.stops(id, &sweep);
        let hit = self.seen_from(position, |query| {
            // With its skin on it starts clear, and a plain sweep is the quicker.
            let hit = self.cast(query, &sweep, &stops)?;
            if hit.t > 0.0 { Some(hit) } else { self.cast(query, &sweep.sliding(), &stops) }
        })?;
        Some((hit.t.into(), Near::of_hit(hit)))
    }

    /// The same for a point, which passes through one-way platforms.
    pub fn ray(&self, from: DVec3, way: DVec3) -> Option<(f64, Near)> {
        let hit = self.cast(self.query, &Ray::from_delta(narrow(from), narrow(way)), &|_| false)?;
        Some((hit.t.into(), Near::of_hit(hit)))
    }

    /// Fills `near` with what is within `margin` of the shape at `position`. Returns whether it has
    /// left out the top of a platform that the character is dropping through.
    pub fn feel(
        &self,
        position: DVec3,
        margin: f64,
        found: &mut Manifolds,
        near: &mut Nears,
    ) -> bool {
        let (shape, up, mut is_dropping) =
            (self.controller.shape_at(position), self.controller.up, false);
        near.clear();
        let is_solid = |id| !(self.is_skipped(id) || self.is_replaced(id));
        self.seen_from(position, |query| {
            let query = if self.is_plain() { query } else { query.filter(&is_solid) };
            query.contacts(&shape, margin as f32, found);
        });
        for it in found.iter().filter_map(|it| Near::of_manifold(it.ids[1], it, up)) {
            match self.is_one_way(it.touch.id) {
                true if !self.is_top(&it) => {}
                true if self.is_dropping => is_dropping = true,
                _ => keep(near, it),
            }
        }
        if let Some(others) = self.others() {
            let is_other = |id| !self.is_skipped(id);
            others.sorted().filter(&is_other).contacts(&shape, margin as f32, found);
            for manifold in found.iter() {
                let (id, mut manifold) = (manifold.ids[1], *manifold);
                // Two that are in one spot must not take the same way out.
                if manifold.depth() > 0.0
                    && Some(id) < self.skipped[0]
                    && let Some(theirs) =
                        others.shape_of(id).and_then(|it| it.contact(&shape, margin as f32))
                {
                    manifold = theirs;
                    manifold.normal = theirs.normal.map(|v| 0.0 - v);
                }
                Near::of_manifold(id, &manifold, up).into_iter().for_each(|it| keep(near, it));
            }
        }
        is_dropping
    }
}

/// The greatest overlap with any of `all`, or zero.
pub(super) fn deepest<'a>(all: impl IntoIterator<Item = &'a Near>) -> f64 {
    all.into_iter().map(|it| -it.gap).fold(0.0, f64::max)
}

fn keep(all: &mut Nears, near: Near) {
    if !all.is_full() {
        all.push(near);
    } else if let Some(farthest) = all.iter_mut().max_by(|a, b| a.gap.total_cmp(&b.gap))
        && near.gap < farthest.gap
    {
        *farthest = near;
    }
}
