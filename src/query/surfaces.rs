//! The verbs that say where on an object's surface it was met.

use alloc::vec::Vec;

use super::{AnyMeasure, Collector, Contents, Goal, Options, Query};
use crate::kernel::Nearest;
use crate::mesh::{MeshCast, Surface};
use crate::output::{Hit, SurfaceHit};
use crate::shape::{Casts, Impact, Motion, Shape};
use crate::threads::Part;

impl Query<'_> {
    pub(super) fn surface_of(&self, motion: &Motion, Hit { id, t }: Hit) -> Option<SurfaceHit> {
        if let Contents::Mesh(geometry) = self.container.contents() {
            let impact = |it: &MeshCast| SurfaceHit::new(id, it.surface.impact(&it.course, id, t));
            return geometry
                .seen(&self.options, |surface| MeshCast::at(motion, *surface, 0.0, impact));
        }
        let shape = self.container.shape(id, &self.options)?;
        let impact = match &*shape {
            Shape::Mesh(placed) => {
                let entry = motion.slabs.entry(&placed.bounds())?;
                MeshCast::at(motion, self.see(id, placed.surface()), entry, |it| it.impact(t))?
            }
            shape => motion.impact(shape, t),
        };
        Some(SurfaceHit::new(id, impact))
    }

    /// Fills `out`, which has a slot for each cast.
    pub(super) fn surface_hits(&self, casts: Casts, out: &mut [Option<SurfaceHit>]) {
        self.first_hits_as(casts, false, out, |casts, index, hit| {
            hit.and_then(|hit| self.surface_of(&casts.motion(index)?, hit))
        });
    }

    pub(super) fn all_surface_hits(&self, cast: Casts, out: &mut Vec<SurfaceHit>) {
        out.clear();
        let Some(motion) = &self.options.motion(cast, 0) else { return };
        let mut found = |hit: Hit| {
            let shape = self
                .options
                .crossings
                .then(|| self.container.shape(hit.id, &self.options))
                .flatten();
            let Some(Shape::Mesh(placed)) = shape.as_deref() else {
                return out.extend(self.surface_of(motion, hit));
            };
            let entry = motion.slabs.entry(&placed.bounds()).unwrap_or(0.0);
            MeshCast::at(
                motion,
                self.see(hit.id, placed.surface()),
                entry,
                |MeshCast { surface, course }| {
                    surface.stops(course, motion.path.t_max, &mut |stop| {
                        out.push(SurfaceHit::new(
                            hit.id,
                            surface.impact(course, stop.index, stop.t),
                        ));
                        motion.path.t_max
                    })
                },
            );
        };
        let once = Options { crossings: false, ..self.options };
        let mut collector = Collector::of_motion(motion, Goal::Each(&mut found), &once);
        self.container.measure(Part::WHOLE, &mut collector);
        let len = self.put_in_order(out, |&SurfaceHit { id, t, triangle, .. }| {
            (Hit { id, t }, triangle.map(|it| it.index))
        });
        out.truncate(len);
    }

    pub(super) fn nearest_surface_to(&self, from: &Shape, within: f32) -> Option<SurfaceHit> {
        let nearest = Nearest::new(from).filter(|_| within >= 0.0)?;
        if let Contents::Mesh(geometry) = self.container.contents() {
            return geometry
                .seen(&self.options, |surface| surface.nearest_surface(from, within))?;
        }
        let measure = AnyMeasure::Nearest(&nearest);
        let mut collector =
            Collector::new(measure, within, Goal::First { any: false }, &self.options);
        self.container.measure(Part::WHOLE, &mut collector);
        let Hit { id, t } = collector.finish()?;
        let shapes = [from, &*self.container.shape(id, &self.options)?];
        let impact = match self.mesh_pair(shapes, [None, Some(id)]) {
            Some(pair) => pair.nearest_on_second(t)?,
            None => Impact::nearest(shapes, t),
        };
        Some(SurfaceHit::new(id, impact))
    }

    /// Fills `out`, which has a slot for each of `from`.
    pub(super) fn nearest_surfaces(
        &self,
        from: super::Shapes,
        within: f32,
        out: &mut [Option<SurfaceHit>],
    ) {
        let size = out.len().div_ceil(self.batch_parts(out.len())).max(1);
        self.options.threads.each_part(out.chunks_mut(size), |part, out| {
            let from = |index| from(part.index * size + index);
            let all = |surface: &Surface| surface.nearest_surfaces(&from, within, out);
            match self.container.contents() {
                Contents::Mesh(geometry) if within >= 0.0 => {
                    geometry.seen(&self.options, all).unwrap_or_else(|| out.fill(None))
                }
                Contents::Flat(_) | Contents::Mesh(_) | Contents::Indexed(_) => (0..)
                    .zip(out)
                    .for_each(|(index, out)| *out = self.nearest_surface_to(&from(index), within)),
            }
        });
    }
}
