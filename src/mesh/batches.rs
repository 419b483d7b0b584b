//! Many rays, sweeps or points against one mesh, where its vertices are.

use super::casts::{Course, Stop};
use super::node::Local;
use super::surface::{Party, Surface};
use super::walk::{Batch, DONE, PointProbe, RayProbe, SweepProbe};
use crate::output::{Hit, SurfaceHit};
use crate::shape::float::{min, round_up, wide};
use crate::shape::{Body, Ray, Shape, Sweep};
use crate::simd::LANES;

/// The most queries that one call takes.
pub(crate) const RUN: usize = 32 * LANES;

/// A smaller batch does not repay setting up its walks together.
const LEAST_BATCH: usize = 8;

/// The first hits of some casts.
struct Firsts<'a, C> {
    surface: &'a Surface<'a>,
    casts: &'a [C],
    any: bool,
    next: usize,
    /// The runs of 16 that need no walk, as bits.
    done: u64,
    /// The time that each hit is compared by, where there is one.
    precedences: [f32; RUN],
    out: &'a mut [Option<Hit>],
}

impl<C> Firsts<'_, C> {
    #[inline(always)]
    fn take_next(&mut self) -> Option<usize> {
        while self.next < self.casts.len() && self.done >> (self.next / LANES) & 1 == 1 {
            self.next += LANES;
        }
        self.next += 1;
        (self.next <= self.casts.len()).then_some(self.next - 1)
    }

    /// Takes in a cast's `stop`, if it is the first so far.
    #[inline(always)]
    fn offer(&mut self, index: usize, stop: Option<Stop>) {
        let (out, precedence) = (&mut self.out[index], &mut self.precedences[index]);
        if let Some(stop) = stop
            && out.is_none_or(|hit| (stop.precedence, stop.index) < (*precedence, hit.id))
        {
            (*out, *precedence) = (Some(Hit { id: stop.index, t: stop.t }), stop.precedence);
        }
    }

    /// The greatest time that can still beat a cast's first hit.
    #[inline(always)]
    fn most(&self, index: usize, t_max: f32) -> f32 {
        match self.out[index] {
            Some(_) if self.any => DONE,
            Some(_) => min(self.precedences[index], t_max),
            None => t_max,
        }
    }

    fn alone(&mut self, index: usize, course: &Course) {
        self.offer(index, self.surface.first(course, course.path.t_max, self.any));
    }
}

impl Batch<RayProbe> for Firsts<'_, Ray> {
    fn start(&mut self, probe: &mut RayProbe) -> Option<(usize, f32)> {
        loop {
            let index = self.take_next()?;
            let ray = &self.casts[index];
            if RayProbe::is_plain(self.surface.geometry, ray) {
                *probe = RayProbe::plain(
                    self.surface.geometry,
                    ray,
                    self.any && self.surface.rules.is_open(),
                );
                return Some((index, ray.t_max));
            }
            self.finish_alone(index);
        }
    }

    fn take_hits(&mut self, first: usize, hits: &[Hit]) {
        for (index, &Hit { id, t }) in (first..).zip(hits) {
            self.offer(index, (t < f32::INFINITY).then_some(Stop { t, precedence: t, index: id }));
        }
    }

    fn visit(&mut self, index: usize, triangle: &Local) -> f32 {
        let ray = &self.casts[index];
        self.offer(index, self.surface.ray_stop(&Course::of_ray(ray), triangle));
        self.most(index, ray.t_max)
    }

    #[inline(never)]
    fn finish_alone(&mut self, index: usize) {
        if self.casts[index].is_valid() {
            self.alone(index, &Course::of_ray(&self.casts[index]));
        }
    }
}

impl Batch<SweepProbe> for Firsts<'_, Sweep> {
    fn start(&mut self, probe: &mut SweepProbe) -> Option<(usize, f32)> {
        loop {
            let index = self.take_next()?;
            let (shape, path) = (self.casts[index].shape(), self.casts[index].path());
            if shape
                .as_round()
                .is_some_and(|it| probe.set_round(self.surface.geometry, it, Some(path.direction)))
                && path.is_valid()
            {
                return Some((index, path.t_max));
            }
            self.finish_alone(index);
        }
    }

    fn visit(&mut self, index: usize, triangle: &Local) -> f32 {
        let (sweep, facet) = (&self.casts[index], &self.surface.place(triangle));
        let (course, t_max) = (Course::of_sweep(sweep), sweep.path().t_max);
        let stop = match course.party {
            None => self.surface.ray_stop(&course, triangle),
            Some(_) if !self.surface.admits(facet, -wide(course.path.direction), None) => None,
            Some(_) => self.surface.stop(
                &course,
                &Body::new(sweep.shape()),
                facet,
                self.most(index, t_max),
            ),
        };
        self.offer(index, stop);
        self.most(index, t_max)
    }

    #[inline(never)]
    fn finish_alone(&mut self, index: usize) {
        let sweep = &self.casts[index];
        if sweep.shape().is_valid() && sweep.path().is_valid() {
            self.alone(index, &Course::of_sweep(sweep));
        }
    }
}

/// The nearest triangle to each of some shapes.
struct Nearests<'a> {
    surface: &'a Surface<'a>,
    from: &'a dyn Fn(usize) -> Shape,
    within: f32,
    next: usize,
    out: &'a mut [Option<SurfaceHit>],
}

impl Batch<PointProbe> for Nearests<'_> {
    fn start(&mut self, probe: &mut PointProbe) -> Option<(usize, f32)> {
        while self.next < self.out.len() {
            self.next += 1;
            if (self.from)(self.next - 1)
                .as_point()
                .is_some_and(|it| probe.set(self.surface.geometry, it))
            {
                return Some((self.next - 1, self.within));
            }
            self.finish_alone(self.next - 1);
        }
        None
    }

    fn visit(&mut self, _: usize, _: &Local) -> f32 {
        unreachable!("the probe keeps notes")
    }

    fn finish(&mut self, index: usize, probe: &PointProbe, limit: f32) {
        let (point, mut best, mut near) = (wide(probe.point), u64::MAX, None);
        let noted = probe.each_noted(self.surface.geometry.tree(), limit, |triangle| {
            let (distance, own) = triangle.facet().measure_to(point);
            let rank = Hit { id: triangle.index, t: round_up(distance) }.rank();
            if rank < best {
                (best, near) = (rank, Some((*triangle, own)));
            }
        });
        let Hit { id, t } = Hit::from_rank(best);
        if noted.is_none() || t == 0.0 || !probe.has_seen(min(t, self.within), limit) {
            return self.finish_alone(index);
        }
        let near = near.filter(|_| t <= self.within);
        self.out[index] = near.map(|(triangle, near)| {
            SurfaceHit::new(id, self.surface.foot(&triangle.facet(), near, t))
        });
    }

    #[inline(never)]
    fn finish_alone(&mut self, index: usize) {
        self.out[index] = self.surface.nearest_surface(&(self.from)(index), self.within);
    }
}

/// Each takes up to [`RUN`] queries, which may be invalid, and has a slot in `out` for each. Ids
/// are the triangles' indices. There is no transform.
impl<'a> Surface<'a> {
    fn firsts<C>(&'a self, casts: &'a [C], any: bool, out: &'a mut [Option<Hit>]) -> Firsts<'a, C> {
        out.fill(None);
        Firsts { surface: self, casts, any, next: 0, done: 0, precedences: [0.0; _], out }
    }

    /// [`first`](Self::first) for each of `rays`.
    pub fn first_of_rays(&self, rays: &[Ray], any: bool, out: &mut [Option<Hit>]) {
        let batch = &mut self.firsts(rays, any, out);
        if rays.len() < LEAST_BATCH {
            return (0..rays.len()).for_each(|index| batch.finish_alone(index));
        }
        batch.done = RayProbe::walk_packets(self, rays, any, batch);
        if batch.done.trailing_ones() as usize * LANES < rays.len() {
            RayProbe::walk_all(self, batch);
        }
    }

    /// [`first`](Self::first) for each of `sweeps`.
    pub fn first_of_sweeps(&self, sweeps: &[Sweep], any: bool, out: &mut [Option<Hit>]) {
        let batch = &mut self.firsts(sweeps, any, out);
        if sweeps.len() < LEAST_BATCH {
            return (0..sweeps.len()).for_each(|index| batch.finish_alone(index));
        }
        SweepProbe::walk_all(self, batch);
    }

    /// Where it is nearest to a shape, if that is `within` a distance of at least zero.
    pub fn nearest_surface(&self, from: &Shape, within: f32) -> Option<SurfaceHit> {
        let party = from.is_valid().then(|| Party::new(from))?;
        let found @ (_, index) = self.nearest(&party, within)?;
        Some(SurfaceHit::new(index, self.closest(&party, found).1))
    }

    /// [`nearest_surface`](Self::nearest_surface) for the shape that `from` gives for each slot,
    /// however many.
    pub fn nearest_surfaces(
        &self,
        from: &dyn Fn(usize) -> Shape,
        within: f32,
        out: &mut [Option<SurfaceHit>],
    ) {
        let (count, batch) =
            (out.len(), &mut Nearests { surface: self, from, within, next: 0, out });
        if count < LEAST_BATCH || !self.rules.is_open() {
            return (0..count).for_each(|index| batch.finish_alone(index));
        }
        PointProbe::walk_all(self, batch);
    }
}
