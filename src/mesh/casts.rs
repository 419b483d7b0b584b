//! Rays and sweeps against a mesh.

use core::cell::Cell;

use glam::DVec3;

use super::geometry::Store;
use super::node::Local;
use super::seams::Spot;
use super::surface::{Party, Surface};
use super::walk::{DONE, Lone, RayProbe, SolidProbe};
use crate::shape::float::{max, min, round_up, wide};
use crate::shape::{Body, Facet, Impact, Meeting, Ray, Shape, Sphere, Sweep, delayed};

/// A valid ray, or a party on its way.
#[derive(Clone, Copy)]
pub(crate) struct Course<'a> {
    /// Of a party, only its direction and its end count.
    pub path: Ray,
    /// `None` for a ray.
    pub party: Option<Party<'a>>,
    pub slides: bool,
    /// Whether it is the surface that moves. The party is then what that meets, as the surface sees
    /// it.
    pub is_reversed: bool,
    /// When the mesh's bounds are entered. No time is reported before that.
    pub entry: f32,
}

impl<'a> Course<'a> {
    #[inline(always)]
    pub(super) fn of_sweep(sweep: &'a Sweep) -> Self {
        let is_ray =
            matches!(sweep.shape(), Shape::Sphere(Sphere { radius: 0.0, .. })) && !sweep.slides;
        let party = (!is_ray).then(|| Party::new(sweep.shape()));
        Self { path: sweep.path(), party, slides: sweep.slides, is_reversed: false, entry: 0.0 }
    }

    #[inline(always)]
    pub fn of_ray(ray: &Ray) -> Self {
        Self { path: *ray, party: None, slides: false, is_reversed: false, entry: 0.0 }
    }

    /// Whether what moves is thin where a piece of the party is. The triangles of a bulky mesh are
    /// not.
    fn may_be_thin(&self) -> bool {
        let is_bulky = matches!(&self.party, Some(Party::Mesh(it)) if !it.geometry.bounds.size().contains(&0.0));
        !(self.is_reversed || is_bulky)
    }

    #[inline(always)]
    fn reported(&self, t: f64) -> f32 {
        min(max(t as f32, self.entry), min(self.path.t_max + 0.0, f32::MAX))
    }
}

/// A triangle that is met.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub t: f32,
    /// What it is compared by, to find the first: `t`, or a moment later if another triangle that
    /// is met by then would describe the contact better.
    pub precedence: f32,
    pub index: u32,
}

impl Stop {
    #[inline(always)]
    fn new(t: f32, grace: Option<f64>, index: u32) -> Self {
        Self { t, precedence: grace.map_or(t, |grace| delayed(t, grace)), index }
    }

    /// Keeps the first of two, and returns the greatest time that can still beat it.
    #[inline(always)]
    fn keep_first(self, best: &mut Option<Self>) -> f32 {
        let rank = |stop: &Self| u64::from(stop.precedence.to_bits()) << 32 | u64::from(stop.index);
        best.insert(best.filter(|best| rank(best) <= rank(&self)).unwrap_or(self)).precedence
    }
}

impl Surface<'_> {
    /// The first triangle that is met by `limit`, or with `any` the first that is found.
    pub fn first(&self, course: &Course, limit: f32, any: bool) -> Option<Stop> {
        /// After so many triangles, a sliding mover looks ahead.
        const MANY: usize = 16;
        let Some(party) = &course.party else { return self.first_of_ray(course, limit, any) };
        let (mut best, mut most, mut count) = (None, limit, 0);
        self.search(party, Some(wide(course.path.direction)), limit, &mut |body, facet| {
            count += usize::from(course.slides);
            // Each rim that it meets costs a search for covers. Around the hub of a fan, the walk
            // may come to all of them before the face that is met sooner.
            let ahead = if count == MANY { self.earliest(course, body, most) } else { None };
            for facet in ahead.iter().chain([facet]) {
                if let Some(stop) = self.stop(course, body, facet, most) {
                    most = min(stop.keep_first(&mut best), if any { DONE } else { limit });
                }
            }
            most
        });
        best
    }

    /// Of the triangles that a sliding body does not glide along, one that it touches first.
    #[cold]
    fn earliest(&self, course: &Course, body: &Body, mut most: f32) -> Option<Facet> {
        let (velocity, mut first, mut found) = (wide(course.path.direction), f64::from(most), None);
        SolidProbe::new(self, body, Some(velocity)).walk(self, most, &mut |local| {
            let facet = self.place(local);
            if self.admits(&facet, -velocity, None)
                && !facet.is_glided(body, velocity)
                && let Some(t) = facet.arrival(body, velocity, most.into()).filter(|&t| t < first)
            {
                (first, most, found) = (t, round_up(t), Some(facet));
            }
            most
        });
        found
    }

    /// [`first`](Self::first), for a ray.
    #[inline(always)]
    pub fn first_of_ray(&self, course: &Course, limit: f32, any: bool) -> Option<Stop> {
        let (mut best, mut most) = (None, limit);
        self.ray_walk(&course.path, limit, &mut |local| {
            if let Some(stop) = self.ray_stop(course, local).filter(|stop| stop.t <= most) {
                most = min(stop.keep_first(&mut best), if any { DONE } else { limit });
            }
            most
        });
        best
    }

    /// Calls `found` with every triangle that is met by `limit`. It returns the greatest time that
    /// is still wanted, or less than zero to stop. Each piece of a mesh that moves may meet the
    /// same one.
    pub fn stops(&self, course: &Course, limit: f32, found: &mut dyn FnMut(Stop) -> f32) {
        let most = Cell::new(limit);
        let mut offer = |stop: Option<Stop>| {
            if let Some(stop) = stop.filter(|stop| stop.t <= most.get()) {
                most.set(found(stop));
            }
            most.get()
        };
        match &course.party {
            None => {
                self.ray_walk(&course.path, limit, &mut |local| offer(self.ray_stop(course, local)))
            }
            Some(party) => {
                self.search(party, Some(wide(course.path.direction)), limit, &mut |body, facet| {
                    offer(self.stop(course, body, facet, most.get()))
                })
            }
        }
    }

    /// Visits every triangle that a valid ray may meet by `most`.
    #[inline(always)]
    pub(super) fn ray_walk(&self, ray: &Ray, most: f32, visit: &mut dyn FnMut(&Local) -> f32) {
        if !RayProbe::cast(self, ray, most, visit) {
            self.point_walk(ray, most, visit);
        }
    }

    #[cold]
    fn point_walk(&self, ray: &Ray, most: f32, visit: &mut dyn FnMut(&Local) -> f32) {
        SolidProbe::new(self, &Body::new(&ray.origin.into()), Some(wide(ray.direction)))
            .walk(self, most, visit);
    }

    /// Where a ray meets a triangle, if the rules let it.
    #[inline(always)]
    pub(super) fn ray_stop(&self, course: &Course, triangle: &Local) -> Option<Stop> {
        let (ray, facet) = (&course.path, self.place(triangle));
        let ((t, is_glancing), direction) = (self.piercing(ray, &facet)?, wide(ray.direction));
        (self.rules.is_open()
            || self.admits(&facet, -direction, Some(wide(ray.origin) + direction * t)))
        .then(|| Stop::new(course.reported(t), is_glancing.then_some(0.0), facet.index))
    }

    /// Where a body meets a triangle, if that is by `most`.
    pub(super) fn stop(
        &self,
        course: &Course,
        body: &Body,
        facet: &Facet,
        most: f32,
    ) -> Option<Stop> {
        let (t, sunk) = self.arrival(course, body, facet, most)?;
        Some(Stop::new(course.reported(t), sunk.map(|(grace, _)| grace), facet.index))
    }

    /// When a ray meets a triangle, and whether it only glances off it.
    #[inline(always)]
    fn piercing(&self, ray: &Ray, facet: &Facet) -> Option<(f64, bool)> {
        match facet.pierce(ray.origin, wide(ray.direction), ray.t_max.into()) {
            Some(piercing) => Some((piercing.t, piercing.is_glancing)),
            None => {
                let arrival = |edge: &Facet, skirt| {
                    edge.arrival(
                        &Body::new(&ray.origin.into()).thickened(skirt)?,
                        wide(ray.direction),
                        ray.t_max.into(),
                    )
                };
                self.transform.and_then(|_| self.skirt_arrival(facet, &arrival)).map(|t| (t, true))
            }
        }
    }

    /// The first `arrival` at those edges of a triangle that are on a height field's rim, with the
    /// skirt.
    #[inline(never)]
    fn skirt_arrival(
        &self,
        facet: &Facet,
        arrival: &dyn Fn(&Facet, f64) -> Option<f64>,
    ) -> Option<f64> {
        let (Store::Grid(grid), skirt @ f64::MIN_POSITIVE..) = (&self.geometry.store, self.skirt())
        else {
            return None;
        };
        let edges = (1..3).zip(grid.rim(facet.index)).filter(|&(_, is_rim)| is_rim);
        edges
            .filter_map(|(corner, _)| arrival(&facet.edge_to(corner), skirt))
            .min_by(f64::total_cmp)
    }

    /// When a body meets a triangle, if that is by `most`. If it slides, also how much later that
    /// counts, and with what normal.
    fn arrival(
        &self,
        course: &Course,
        body: &Body,
        facet: &Facet,
        most: f32,
    ) -> Option<(f64, Option<(f64, DVec3)>)> {
        let (velocity, t_max) = (wide(course.path.direction), course.path.t_max.into());
        if course.slides && facet.is_glided(body, velocity) {
            return None;
        }
        let skirt = || {
            self.skirt_arrival(facet, &|edge, skirt| {
                let thick = body.thickened(skirt)?;
                edge.arrival(&thick, velocity, t_max)
            })
        };
        let t = facet
            .arrival(body, velocity, t_max)
            .or_else(skirt)
            .filter(|&t| course.reported(t) <= most)?;
        if !course.slides {
            return Some((t, None));
        } else if course.may_be_thin()
            && let Some(sunk) = facet.stab(body, velocity, t)
        {
            return Some((t, Some(sunk)));
        }
        let meeting = &facet.meeting_at(body, velocity, t);
        let (spot, own) = (Spot::new(body, velocity * t, facet, meeting), facet.normal());
        let (mut is_covered, mut is_smooth) = (false, false);
        if !Facet::is_entered(meeting.normal, velocity)
            || self.any_cover(&spot, &mut |cover| {
                (is_covered, is_smooth) = (true, is_smooth || !cover.is_across(own));
                cover.is_above
                    && !Facet::is_entered(cover.normal, velocity)
                    && spot.is_borne_by(&cover)
            })
        {
            return None;
        }
        // A fin that stands on a floor stops a mover with its edge. The next triangle of a bowl
        // does not.
        let mended = is_covered.then(|| self.true_normal(&spot, velocity)).flatten();
        if is_smooth && mended.is_none_or(|normal| !Facet::is_entered(normal, velocity)) {
            return None;
        }
        let (grace, normal) = facet.sink(body, velocity, t, meeting)?;
        // Sinking may have turned the normal into a ghost.
        let mend = || {
            let meeting =
                &Meeting { normal, is_face: own.cross(normal).length() < 1e-7, ..*meeting };
            self.true_normal(&Spot { meeting, ..spot }, velocity)
                .filter(|&it| Facet::is_entered(it, velocity))
        };
        let mended = mended.or_else(|| (normal.dot(meeting.normal) < 1.0 - 1e-6).then(mend)?);
        Some((t, Some((grace, mended.unwrap_or(normal)))))
    }

    /// The point and the normal where a body that does not slide arrives at a triangle at `t`.
    pub(super) fn touch(
        &self,
        body: &Body,
        facet: &Facet,
        velocity: DVec3,
        t: f64,
    ) -> (DVec3, DVec3) {
        let meeting = &facet.meeting_at(body, velocity, t);
        let spot = Spot::new(body, velocity * t, facet, meeting);
        let normal = self.true_normal(&spot, velocity).unwrap_or(meeting.normal);
        // What has no thickness may have passed the plane of a sliver by the time that it touches.
        (meeting.point, if t > 0.0 && normal.dot(velocity) > 0.0 { -normal } else { normal })
    }

    /// How the triangle with that `index` is met, which a search has reported at `t`.
    pub fn impact(&self, course: &Course, index: u32, t: f32) -> Impact {
        let (facet, velocity) = (&self.facet(index), wide(course.path.direction));
        let (mut first, mut point, mut normal) = (f64::INFINITY, facet.corners[0], DVec3::Y);
        if let Some(party) = &course.party {
            party.any_piece(&mut |body, is_box| {
                if is_box {
                    return facet
                        .arrival(body, velocity, min(first, course.path.t_max.into()))
                        .is_some();
                }
                if let Some((t, sunk)) = self
                    .arrival(course, body, facet, course.reported(first))
                    .filter(|it| it.0 < first)
                {
                    (first, (point, normal)) = (t, self.touch(body, facet, velocity, t));
                    normal = sunk.map_or(normal, |(_, normal)| normal);
                }
                false
            });
        } else {
            let exact = self.piercing(&course.path, facet).map_or(t.into(), |(t, _)| t);
            let front = self.front(facet).normalize_or((-velocity).normalize_or(DVec3::Y));
            point = wide(course.path.origin) + velocity * exact;
            normal = if front.dot(velocity) > 0.0 { -front } else { front };
        }
        self.impact_on(facet, t, point, normal)
    }

    /// The least and the greatest `t` at which the whole line of a valid ray meets it.
    pub fn span(&self, ray: &Ray) -> [f32; 2] {
        let mut span = [f32::INFINITY, f32::NEG_INFINITY];
        for sign in [1.0, -1.0] {
            let half = Ray::new(ray.origin, ray.direction.map(|speed| speed * sign));
            self.stops(&Course::of_ray(&half), half.t_max, &mut |stop| {
                span = [min(stop.t * sign, span[0]), max(stop.t * sign, span[1])];
                half.t_max
            });
        }
        span
    }

    /// The impact on the first of the triangles that a search has reported at `t`.
    pub fn impact_at(&self, course: &Course, t: f32) -> Option<Impact> {
        let mut best = None;
        // The search that found it may have looked further, and a sliver's time may lie before its
        // floor.
        for most in [t, course.path.t_max] {
            if best.is_none() {
                self.stops(course, most, &mut |stop| {
                    if stop.t == t {
                        stop.keep_first(&mut best);
                    }
                    most
                });
            }
        }
        best.map(|stop| self.impact(course, stop.index, t))
    }
}
