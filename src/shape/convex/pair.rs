//! Two cores, relative to one of them.

use glam::DVec3;

use super::Core;
use super::search::{Bracket, Search, Task};
use super::simplex::Vertex;
use crate::shape::float::{SLACK, magnitude, max, min, narrow_finite};
use crate::shape::frame::Frame;
use crate::shape::{Convex, Form, Shape};

/// How closely a search approaches a curved side, relative to the shape's size: 2⁻³².
const CURVE: f64 = 1.0 / (1u64 << 32) as f64;

/// Two valid shapes that are no meshes. Normals point from the second to the first.
#[derive(Clone, Copy)]
pub(in crate::shape) struct Pair<'a> {
    /// Their centres are relative to `origin`.
    pub(super) cores: [Core<'a>; 2],
    pub(super) origin: DVec3,
    /// Draws the first shape out, as if it had come from there.
    pub(super) trail: Option<DVec3>,
    /// The sum of the radii.
    pub(super) radius: f64,
    /// How far the cores reach from their centres together, roughly.
    pub(super) spread: f64,
    /// Outweighs the rounding of a gap along any axis.
    pub(super) slack: f64,
    /// A search ends once it has pinned a distance down to this.
    pub(super) tolerance: f64,
}

/// Where two shapes are nearest, or the shortest way out if they overlap.
#[derive(Clone, Copy)]
pub(in crate::shape) struct Approach {
    /// Of unit length.
    pub normal: DVec3,
    /// Negative if they overlap.
    pub gap: f64,
    /// On the second shape's surface, relative to the pair's origin.
    pub(super) point: DVec3,
}

/// A shape's core, or the box that it has yet to be cut from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Core(Core<'a>),
    Box(Frame),
}

impl<'a> Source<'a> {
    #[inline]
    fn new(form: Form<'a>) -> Self {
        match form {
            Form::Sphere(sphere) => Self::Core(Core::of_sphere(sphere)),
            Form::Aabb(aabb) => Self::Box(Frame::of_aabb(aabb)),
            Form::Obb(obb) => Self::Box(Frame::of_obb(obb)),
            Form::Convex(convex) => Self::Core(convex.core()),
            Form::Mesh(_) => unreachable!("a mesh is taken a triangle at a time"),
        }
    }
}

/// How a shape at rest [roams](Pair::moving).
pub(super) fn stays(_center: DVec3, _sign: f64) -> (DVec3, f64) {
    (DVec3::ZERO, 0.0)
}

impl<'a> Pair<'a> {
    /// At rest.
    #[inline(always)]
    pub fn new(first: &'a Shape, second: &'a Shape) -> Self {
        Self::resting([first, second]).0
    }

    /// [`new`](Self::new), for forms, of which a mesh's triangle is one.
    #[inline]
    pub fn of(forms: [Form<'a>; 2]) -> Self {
        Self::moving(forms, &stays).0
    }

    /// With the first shape moved by `shift`.
    pub fn at(forms: [Form<'a>; 2], shift: DVec3) -> Self {
        Self::moving(forms, &|_, sign| (shift * sign, 0.0)).0.shifted(shift)
    }

    /// Also returns whether part of a box was left out.
    #[inline(always)]
    pub(super) fn resting(shapes: [&'a Shape; 2]) -> (Self, bool) {
        // The commonest pair is built where it is wanted, without a copy.
        if let [Shape::Hull(a), Shape::Hull(b)] = shapes {
            let cores = [a.core(), b.core()];
            return (Self::of_cores(cores, cores[0].center), false);
        }
        Self::moving(shapes.map(Shape::form), &stays)
    }

    /// Also returns whether part of a box was left out. `roams` is given the smaller shape's
    /// centre, and one if that is the first shape or else minus one. It says where that centre
    /// goes, as the other shape sees it: by a shift, and up to some distance from there.
    #[inline(never)]
    pub(super) fn moving(
        shapes: [Form<'a>; 2],
        roams: &dyn Fn(DVec3, f64) -> (DVec3, f64),
    ) -> (Self, bool) {
        let cut = |large: &Frame, small: &Core, sign: f64| {
            let (shift, distance) = roams(small.center, sign);
            let reach = small.size() + small.radius + distance;
            (large.core_near(small.center + shift, reach), large.dwarfs(reach))
        };
        let whole =
            |small: &Frame, large: &Frame| small.whole_core(large.origin, large.finite_reach());
        let (small, large, is_first) = match [Source::new(shapes[0]), Source::new(shapes[1])] {
            [Source::Core(a), Source::Core(b)] => return (Self::of_cores([a, b], a.center), false),
            [Source::Core(a), Source::Box(b)] => (a, b, true),
            [Source::Box(a), Source::Core(b)] => (b, a, false),
            [Source::Box(a), Source::Box(b)] if a.extent() <= b.extent() => {
                (whole(&a, &b), b, true)
            }
            [Source::Box(a), Source::Box(b)] => (whole(&b, &a), a, false),
        };
        let (large, is_cut) = cut(&large, &small, if is_first { 1.0 } else { -1.0 });
        let cores = if is_first { [small, large] } else { [large, small] };
        (Self::of_cores(cores, small.center), is_cut)
    }

    #[inline(always)]
    pub(super) fn of_cores(mut cores: [Core<'a>; 2], origin: DVec3) -> Self {
        let (mut slack, mut curve, mut both) = (0.0, 0.0, 0.0);
        for core in &mut cores {
            let spread = magnitude(core.spread());
            // An infinite radius needs no slack.
            slack += SLACK
                * (core.terms + spread + if core.radius.is_finite() { core.radius } else { 0.0 });
            curve += if core.unit.is_curved() { CURVE * spread } else { 0.0 };
            (core.center, both) = (core.center - origin, both + spread);
        }
        let radius = cores[0].radius + cores[1].radius;
        Self {
            cores,
            origin,
            trail: None,
            radius,
            spread: both,
            slack,
            tolerance: slack / 8.0 + curve,
        }
    }

    /// With the first shape moved by `shift`.
    pub(super) fn shifted(mut self, shift: DVec3) -> Self {
        self.cores[0].center += shift;
        self.loosen(SLACK * magnitude(shift));
        self
    }

    pub(super) fn loosen(&mut self, slack: f64) {
        self.slack += slack;
        self.tolerance += slack / 8.0;
    }

    /// The point of the first core less the second that lies farthest along `direction`.
    #[inline(always)]
    pub(super) fn support(&self, direction: DVec3) -> Vertex {
        let second = self.cores[1].support(-direction);
        let mut point = self.cores[0].support(direction) - second;
        if let Some(trail) = self.trail.filter(|trail| trail.dot(direction) > 0.0) {
            point += trail;
        }
        Vertex { point, second }
    }

    #[inline(always)]
    pub(super) fn search(self, near: f64, far: f64) -> Search<'a> {
        Search { pair: self, near, far }
    }

    /// Whether they are no more than `distance` apart. It says no only with an axis that proves it.
    #[inline]
    pub fn is_within(self, distance: f64) -> bool {
        let limit = (self.radius + distance) * (1.0 + SLACK) + self.slack;
        self.search(limit, limit).run().lower <= limit
    }

    /// The search for their [distance](Search::distance).
    #[inline(always)]
    pub fn for_distance(self) -> Search<'a> {
        self.search(self.radius, f64::INFINITY)
    }

    /// Where nothing tells two ways out apart, it takes the one that is more like `hint`.
    pub fn approach(&self, hint: DVec3) -> Approach {
        self.approach_from(&self.search(0.0, f64::INFINITY).run(), hint)
    }

    pub(super) fn approach_from(&self, found: &Bracket, hint: DVec3) -> Approach {
        let (normal, gap, point) = if found.lower > self.tolerance {
            (found.axis, found.upper, found.second)
        } else {
            self.way_out(found, hint)
        };
        Approach { normal, gap: gap - self.radius, point: point + normal * self.cores[1].radius }
    }

    /// The point of an approach, in the world.
    pub fn point_of(&self, approach: &Approach) -> DVec3 {
        self.origin + approach.point
    }
}

impl Search<'_> {
    /// How far apart they are, so zero or less if they overlap. It is short by a part of the slack,
    /// so that an exact distance stays exact when it is rounded up.
    #[inline]
    pub(in crate::shape) fn distance(&self, found: &Bracket) -> f64 {
        let Pair { radius, slack, .. } = self.pair;
        if found.lower <= radius + slack { 0.0 } else { found.upper - radius - slack / 4.0 }
    }

    /// A point of each shape in the world, which are that far apart.
    #[inline]
    pub(in crate::shape) fn points(&self, found: &Bracket) -> [[f32; 3]; 2] {
        let (second, [a, b]) = (self.pair.origin + found.second, &self.pair.cores);
        let way = found.offset * if found.upper > 0.0 { found.upper.recip() } else { 0.0 };
        let ends = [found.upper - a.radius, b.radius];
        // The middle of the stretch between the cores that both hold.
        let middle = (max(ends[0], 0.0) + min(ends[1], found.upper)) / 2.0;
        let [first, other] = if self.distance(found) > 0.0 { ends } else { [middle; 2] };
        [narrow_finite(second + way * first), narrow_finite(second + way * other)]
    }
}
