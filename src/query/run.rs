//! What the verbs do, once their arguments have lost their types.

use core::borrow::Borrow;
use core::ops::Range;

use bytemuck::Pod;

use super::collector::sort_and_cut;
use super::container::Shapes;
use super::{AnyRegion, Collector, Goal, Query};
use crate::kernel::{Nearest, touching};
use crate::output::{Hit, Hits, Ids, Lists, Pairs};
use crate::shape::{Casts, Shape};
use crate::simd::{LANES, set_bits};
use crate::threads::MAX_PARTS;

impl Query<'_> {
    /// How many parts suit `count` queries that each find a few objects.
    pub(super) fn batch_parts(&self, count: usize) -> usize {
        if self.options.threads.is_one() {
            return 1;
        }
        self.container.prepare(&self.options);
        self.options.threads.parts(self.container.costs().narrow.saturating_mul(count))
    }

    /// Appends the matches, in the container's order.
    pub(crate) fn append_ids(&self, region: Option<AnyRegion>, out: &mut Ids) {
        let Some(region) = region else { return };
        let parts = self.options.threads.parts(self.container.costs().wide);
        out.append_parts(self.options.threads, parts, |part, out| {
            self.container.select(region, &self.options, part, out)
        });
        out.keep_headroom();
    }

    pub(super) fn ids(&self, region: Option<AnyRegion>, out: &mut Ids) {
        out.clear();
        self.append_ids(region, out);
        if self.options.sorted {
            out.sort_unstable();
        }
    }

    pub(super) fn id_lists(&self, count: usize, shapes: Shapes, out: &mut Lists<u32>) {
        self.lists(count, out, |range, out| {
            self.container.overlap_each(shapes, range, &self.options, out);
            if self.options.sorted {
                out.sort_each();
            }
        });
    }

    #[inline]
    pub(super) fn first_hit(&self, cast: Casts, any: bool) -> Option<Hit> {
        match self.batch_parts(1) {
            1 => self.container.cast(cast, any, &self.options),
            parts => self.first_hit_shared(cast, any, parts),
        }
    }

    fn first_hit_shared(&self, cast: Casts, any: bool, parts: usize) -> Option<Hit> {
        let motion = self.options.motion(cast, 0)?;
        let mut hits = [None; MAX_PARTS];
        self.options.threads.each_part(&mut hits[..parts], |part, hit| {
            let mut collector = Collector::of_motion(&motion, Goal::First { any }, &self.options);
            self.container.measure(part, &mut collector);
            *hit = collector.ranked_first();
        });
        hits.into_iter().flatten().min_by_key(|&(rank, _)| rank).map(|(_, hit)| hit)
    }

    /// Fills `out`, which has a slot for each cast.
    pub(super) fn first_hits(&self, casts: Casts, out: &mut [Option<Hit>]) {
        self.chunks(casts, out, |casts, out| {
            self.container.cast_each(casts, false, &self.options, out)
        });
    }

    /// Fills `out`, which has a slot for each cast.
    pub(super) fn any_hits(&self, casts: Casts, out: &mut [bool]) {
        self.first_hits_as(casts, true, out, |_, _, hit| hit.is_some());
    }

    /// Fills `out` with what `convert` makes of the hit of the cast with some index.
    pub(super) fn first_hits_as<T: Send>(
        &self,
        casts: Casts,
        any: bool,
        out: &mut [T],
        convert: impl Fn(Casts, usize, Option<Hit>) -> T + Sync,
    ) {
        // These hits and a scene's batch of searches must fit a small stack together.
        const STEP: usize = 512;
        self.chunks(casts, out, |casts, out| {
            let mut hits = [None; STEP];
            for (out, start) in out.chunks_mut(STEP).zip((0..).step_by(STEP)) {
                let (casts, hits) = (casts.part(start..start + out.len()), &mut hits[..out.len()]);
                self.container.cast_each(casts, any, &self.options, hits);
                for (index, (out, &hit)) in out.iter_mut().zip(&*hits).enumerate() {
                    *out = convert(casts, index, hit);
                }
            }
        });
    }

    fn chunks<T: Send>(&self, casts: Casts, out: &mut [T], work: impl Fn(Casts, &mut [T]) + Sync) {
        let size = out.len().div_ceil(self.batch_parts(out.len())).max(1);
        // Whole packets of neighbouring rays, unless single rays are worth sharing.
        let size = if size > 16 { size.next_multiple_of(16) } else { size };
        self.options.threads.each_part(out.chunks_mut(size), |part, out| {
            let start = part.index * size;
            work(casts.part(start..start + out.len()), out);
        });
    }

    pub(super) fn hits(&self, cast: Casts, out: &mut Hits) {
        out.clear();
        self.append_hits(cast, 0, out);
    }

    fn append_hits(&self, casts: Casts, index: usize, out: &mut Hits) {
        let (Some(motion), start) = (&self.options.motion(casts, index), out.len()) else { return };
        out.append_parts(self.options.threads, self.batch_parts(1), |part, out| {
            let mut collector = Collector::of_motion(motion, Goal::All(out), &self.options);
            self.container.measure(part, &mut collector);
        });
        let len = self.put_in_order(&mut out[start..], |&hit| (hit, None));
        out.truncate(start + len);
    }

    pub(super) fn hit_lists(&self, count: usize, casts: Casts, out: &mut Lists<Hit>) {
        let query = self.serial();
        self.lists(count, out, |range, out| {
            for index in range {
                query.append_hits(casts, index, &mut out.items);
                out.end_list();
            }
        });
    }

    #[inline]
    fn check_distance_hook(&self, mut from: impl Iterator<Item: Borrow<Shape>>) {
        let suits = |shape: &Shape| shape.as_point().is_some() || !shape.is_valid();
        let can_refine =
            self.options.refine_distance.is_none() || from.all(|it| suits(it.borrow()));
        assert!(can_refine, "`refine_distance` measures only from points");
    }

    pub(super) fn nearest_hits(&self, shape: &Shape, count: usize, within: f32, out: &mut Hits) {
        self.check_distance_hook(core::iter::once(shape));
        out.clear();
        let Some(nearest) = Nearest::new(shape).filter(|_| count > 0 && within >= 0.0) else {
            return;
        };
        let parts = self.batch_parts(1);
        out.append_parts(self.options.threads, parts, |part, out| {
            let mut collector = Collector::of_nearest(&nearest, within, count, out, &self.options);
            self.container.measure(part, &mut collector);
            collector.finish();
        });
        if parts > 1 {
            sort_and_cut(out, 0, count);
        }
    }

    pub(super) fn nearest_lists(
        &self,
        len: usize,
        shapes: Shapes,
        count: usize,
        within: f32,
        out: &mut Lists<Hit>,
    ) {
        self.check_distance_hook((0..len).map(shapes));
        self.lists(len, out, |range, out| {
            if count > 0 && within >= 0.0 {
                self.container.nearest_each(shapes, range, count, within, &self.options, out);
            } else {
                range.for_each(|_| out.end_list());
            }
        });
    }

    pub(super) fn overlapping(&self, pairs: &[[u32; 2]], out: &mut Pairs) {
        const NANOSECONDS_A_PAIR: usize = 30;
        let parts = self.options.threads.parts(pairs.len().saturating_mul(NANOSECONDS_A_PAIR));
        out.clear();
        out.append_parts(self.options.threads, parts, |part, out| {
            let pairs = &pairs[part.of(pairs.len())];
            if self.options.rules.is_open() {
                return pairs.chunks(LANES).for_each(|pairs| {
                    let shapes = |lane: usize| self.wanted_pair(pairs[lane]);
                    let lanes = touching(self.options.level, pairs.len(), 0.0, shapes);
                    set_bits(lanes).for_each(|lane| out.push(pairs[lane]));
                });
            }
            pairs
                .iter()
                .filter(|&&pair| self.overlap_by_rules(pair))
                .for_each(|&pair| out.push(pair));
        });
    }

    fn lists<T: Pod + Send>(
        &self,
        count: usize,
        out: &mut Lists<T>,
        fill: impl Fn(Range<usize>, &mut Lists<T>) + Sync,
    ) {
        out.clear();
        let parts = self.batch_parts(count).min(count);
        out.append_parts(self.options.threads, parts, &|part, out| fill(part.of(count), out));
        out.items.keep_headroom();
    }
}
