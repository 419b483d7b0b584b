//! Keeping the hits that a query wants, and telling the search how far it still has to look.

use core::borrow::Borrow;

use super::{AnyMeasure, Best, Options};
use crate::kernel::Nearest;
use crate::output::{Hit, Hits};
use crate::shape::float::{max, min};
use crate::shape::{Motion, Shape};

/// Which hits are wanted. Lists are appended to.
pub enum Goal<'a> {
    /// The least one, or with `any` the first that is found.
    First {
        any: bool,
    },
    All(&'a mut Hits),
    Each(&'a mut dyn FnMut(Hit)),
    /// The `count` least ones, in order. `count` is not zero.
    Least {
        count: usize,
        out: &'a mut Hits,
    },
}

pub struct Collector<'a> {
    pub(crate) options: &'a Options<'a>,
    goal: Goal<'a>,
    pub(crate) measure: AnyMeasure<'a>,
    limit: f32,
    /// Holds the hit of [`Goal::First`] under its precedence, in place of its `t`.
    best: Best<FEW>,
    first: Option<Hit>,
    /// The hit that another must beat. Its `t` is NaN while there is none.
    worst: Hit,
    /// Where this query's hits start in the goal's list.
    start: usize,
}

/// Up to this many least hits are kept in order. More are gathered loosely and thinned now and
/// then, which keeps the time linear.
const FEW: usize = 16;

impl<'a> Collector<'a> {
    #[inline]
    pub(crate) fn new(
        measure: AnyMeasure<'a>,
        limit: f32,
        goal: Goal<'a>,
        options: &'a Options,
    ) -> Self {
        let (start, count) = match &goal {
            Goal::First { .. } | Goal::Each(_) => (0, 1),
            Goal::All(out) => (out.len(), 1),
            Goal::Least { count, out } => (out.len(), FEW.min(*count)),
        };
        let best = Best::new(count);
        Self { options, goal, measure, limit, best, first: None, worst: best.worst(), start }
    }

    #[inline]
    pub(crate) fn of_motion(motion: &'a Motion<'a>, goal: Goal<'a>, options: &'a Options) -> Self {
        Self::new(AnyMeasure::Motion(motion), motion.path.t_max, goal, options)
    }

    /// Appends the `count` nearest to `out`.
    #[inline]
    pub(crate) fn of_nearest(
        point: &'a Nearest<'a>,
        within: f32,
        count: usize,
        out: &'a mut Hits,
        options: &'a Options,
    ) -> Self {
        Self::new(AnyMeasure::Nearest(point), within, Goal::Least { count, out }, options)
    }

    /// No greater value is wanted. An equal one is, for it may have a lower id.
    #[inline(always)]
    pub(crate) fn limit(&self) -> f32 {
        self.limit
    }

    /// The hit that another must beat. Its `t` is NaN while there is none.
    #[inline(always)]
    pub(crate) fn worst(&self) -> Hit {
        self.worst
    }

    /// Whether hits are listed as they come, so that their order shows.
    #[inline(always)]
    pub(crate) fn lists_all(&self) -> bool {
        matches!(self.goal, Goal::All(_) | Goal::Each(_))
    }

    /// Whether the first object that is offered ends the search.
    #[inline(always)]
    pub(crate) fn takes_any(&self) -> bool {
        matches!(self.goal, Goal::First { any: true }) && self.options.refine.is_none()
    }

    /// Whether the search can stop.
    #[inline(always)]
    pub(crate) fn is_done(&self) -> bool {
        matches!(self.goal, Goal::First { any: true }) && self.first.is_some()
    }

    /// `t` is the value of `shape`, which is rarely needed.
    #[inline(always)]
    pub(crate) fn offer<S: Borrow<Shape>>(&mut self, id: u32, t: f32, shape: impl FnOnce() -> S) {
        self.take(id, t, |measure, t| match measure {
            AnyMeasure::Motion(motion) => motion.precedence(shape, t),
            AnyMeasure::Nearest(_) => t,
        });
    }

    /// [`offer`](Self::offer), where it is known what the hit is compared by.
    #[inline(never)]
    pub(crate) fn offer_ranked(&mut self, id: u32, t: f32, precedence: f32) {
        self.take(id, t, |_, t| max(t, precedence));
    }

    #[inline(always)]
    fn take(&mut self, id: u32, t: f32, precedence: impl FnOnce(AnyMeasure, f32) -> f32) {
        if t > self.limit || !self.options.accepts(id) {
            return;
        }
        let Some(t) = self.refined(id, t) else { return };
        let hit = Hit { id, t };
        match &mut self.goal {
            Goal::First { .. } => {
                self.best.offer(Hit { id, t: precedence(self.measure, t) }, true);
                self.worst = self.best.worst();
                if self.worst.id == id {
                    self.first = Some(hit);
                }
            }
            Goal::All(out) => out.push(hit),
            Goal::Each(found) => found(hit),
            Goal::Least { count: ..=FEW, .. } => {
                self.best.offer(hit, true);
                self.worst = self.best.worst();
            }
            Goal::Least { count, out } => {
                out.push(hit);
                if (out.len() - self.start) / 2 >= *count {
                    self.worst = thin(out, self.start, *count);
                }
            }
        }
        self.limit = min(self.worst.t, self.limit);
    }

    /// The hook's word on an object whose shape has the value `t`.
    #[inline(always)]
    fn refined(&self, id: u32, t: f32) -> Option<f32> {
        let (refined, limit) = match (self.measure, self.options) {
            (AnyMeasure::Motion(motion), Options { refine: Some(hook), .. }) => {
                (hook(id, &motion.path.with_t_max(self.limit))?, self.limit.min(f32::MAX))
            }
            (AnyMeasure::Nearest(point), Options { refine_distance: Some(hook), .. }) => {
                (hook(id, point.point()?)?, self.limit)
            }
            _ => return Some(t),
        };
        (refined <= limit).then(|| max(refined, t))
    }

    /// The hit of [`Goal::First`], after what it is compared by.
    pub(crate) fn ranked_first(self) -> Option<(u64, Hit)> {
        self.first.map(|hit| (self.worst.rank(), hit))
    }

    /// Puts a list in its final form, and returns the hit of [`Goal::First`].
    #[inline]
    pub(crate) fn finish(self) -> Option<Hit> {
        match self.goal {
            Goal::Least { count: ..=FEW, out } => self.best.hits().for_each(|hit| out.push(hit)),
            Goal::Least { count, out } => sort_and_cut(out, self.start, count),
            Goal::First { .. } | Goal::All(_) | Goal::Each(_) => {}
        }
        self.first
    }
}

/// Keeps the `count` least of the hits from `start` on, in any order, and returns their worst.
#[inline(never)]
fn thin(out: &mut Hits, start: usize, count: usize) -> Hit {
    let worst = *out[start..].select_nth_unstable_by_key(count - 1, Hit::rank).1;
    out.truncate(start + count);
    worst
}

/// Sorts the hits from `start` on, and keeps the first `count`.
pub(super) fn sort_and_cut(out: &mut Hits, start: usize, count: usize) {
    out[start..].sort_unstable_by_key(Hit::rank);
    out.truncate(start.saturating_add(count));
}
