//! The tests of two shapes of which at least one is a mesh.

use glam::DVec3;

use super::casts::Course;
use super::surface::{Party, Side, Surface};
use crate::shape::float::{narrow, narrow_finite, wide};
use crate::shape::{Aabb, Body, Closest, Facet, Impact, Manifold, Motion, Ray, Shape, Velocity};

/// Two valid shapes, one of which is searched for the other.
#[derive(Clone, Copy)]
pub(crate) struct MeshPair<'a> {
    surface: Surface<'a>,
    other: Party<'a>,
    /// Whether the surface is the first of the two.
    is_first: bool,
    bounds: [Aabb; 2],
}

impl<'a> MeshPair<'a> {
    /// `None` unless one is a mesh, and both are valid.
    #[inline(always)]
    pub fn new(shapes: [&'a Shape; 2]) -> Option<Self> {
        Self::seen(shapes, &|_, surface| surface)
    }

    /// [`new`](Self::new), where `see` is given each mesh with its place in the pair, and sets its
    /// rules.
    #[inline(always)]
    pub fn seen(
        shapes: [&'a Shape; 2],
        see: &dyn Fn(usize, Surface<'a>) -> Surface<'a>,
    ) -> Option<Self> {
        shapes.iter().any(|shape| shape.is_mesh()).then(|| Self::with_mesh(shapes, see))?
    }

    #[inline(never)]
    fn with_mesh(
        shapes: [&'a Shape; 2],
        see: &dyn Fn(usize, Surface<'a>) -> Surface<'a>,
    ) -> Option<Self> {
        let party = |side: usize| match Party::new(shapes[side]) {
            Party::Mesh(surface) => {
                Party::Mesh(see(side, surface).met_from(&shapes[1 - side].bounds()))
            }
            solid @ Party::Solid(_) => solid,
        };
        let (surface, other, is_first) = match [party(0), party(1)] {
            // The choice must not depend on their order, so that the rounding is symmetric.
            [Party::Mesh(a), Party::Mesh(b)] => {
                let rank = |side: usize, it: &Surface| (it.geometry.len(), shapes[side].bits());
                if rank(0, &a) > rank(1, &b) {
                    (a, Party::Mesh(b), true)
                } else {
                    (b, Party::Mesh(a), false)
                }
            }
            [Party::Mesh(surface), other] => (surface, other, true),
            [other, Party::Mesh(surface)] => (surface, other, false),
            [Party::Solid(_), Party::Solid(_)] => return None,
        };
        let bounds = shapes.map(Shape::bounds);
        bounds.iter().all(Aabb::is_valid).then_some(Self { surface, other, is_first, bounds })
    }

    /// Whether a tree's test of the bounds, from either side, leaves them within `distance`.
    fn may_be_within(&self, distance: f32) -> bool {
        let [a, b] = &self.bounds;
        let reaches = match self.other {
            Party::Solid(ball @ Shape::Sphere(_)) => {
                ball.is_near(&self.bounds[usize::from(!self.is_first)].into(), distance)
            }
            Party::Solid(_) | Party::Mesh(_) => true,
        };
        a.reach(distance).meets(b) && b.reach(distance).meets(a) && reaches
    }

    /// Whether they are within a `distance` that is finite and not negative.
    pub fn is_within(&self, distance: f32) -> bool {
        self.may_be_within(distance) && self.surface.is_within(&self.other, distance)
    }

    /// The distance and the index of the nearest triangle, if that is no farther than `most`. It is
    /// no nearer than the bounds, which lets a tree prune.
    fn nearest(&self, most: f32) -> Option<(f32, u32)> {
        let (distance, index) = self.surface.nearest(&self.other, most)?;
        let [own, other] = [self.is_first, !self.is_first]
            .map(|is_first| Shape::from(self.bounds[usize::from(!is_first)]));
        let floor = match self.other {
            Party::Solid(ball @ Shape::Sphere(_)) => ball.least_distance(0.0, &own),
            _ if own.as_point().or(other.as_point()).is_some() => own.valid_distance(&other),
            _ => own.least_distance(0.0, &other),
        };
        Some((distance.max(floor), index))
    }

    pub fn distance(&self, most: f32) -> Option<f32> {
        Some(self.nearest(most)?.0)
    }

    /// `None` if the rules leave no triangle.
    pub fn closest(&self) -> Option<Closest> {
        let (other, own) = self.surface.closest(&self.other, self.nearest(f32::INFINITY)?);
        let points = if self.is_first { [own.point, other] } else { [other, own.point] };
        Some(Closest { distance: own.t, points })
    }

    /// With the second as the surface, if it is a mesh. It is then its triangles that are named.
    fn second_searched(&self) -> Self {
        match self.other {
            Party::Mesh(surface) if self.is_first => {
                Self { surface, other: Party::Mesh(self.surface), is_first: false, ..*self }
            }
            Party::Mesh(_) | Party::Solid(_) => *self,
        }
    }

    /// Where the second shape is nearest to the first. Its `t` is their `distance`, which a search
    /// has found.
    pub fn nearest_on_second(&self, distance: f32) -> Option<Impact> {
        let pair = self.second_searched();
        // Rounding may put it farther for the other of two meshes, or for the kernel.
        let (_, index) = pair.nearest(distance).or_else(|| pair.nearest(f32::INFINITY))?;
        let (other, own) = pair.surface.closest(&pair.other, (distance, index));
        Some(if pair.is_first { Impact { point: other, ..own.reversed(DVec3::ZERO) } } else { own })
    }

    /// Calls `found` with each manifold, deepest first. Two meshes have none.
    pub fn contacts(&self, margin: f32, found: &mut dyn FnMut(Manifold)) {
        if let Party::Solid(shape) = self.other
            && self.may_be_within(margin)
        {
            self.surface.contacts(shape, margin, &mut |mut manifold| {
                if self.is_first {
                    manifold.normal = manifold.normal.map(|v| 0.0 - v);
                }
                found(manifold);
            });
        }
    }

    /// [`Shape::impact`].
    pub fn impact(&self, velocities: &[Velocity; 2]) -> Option<Impact> {
        velocities.iter().all(Velocity::is_valid).then_some(())?;
        let mut pair = self.second_searched();
        // The other meshes move in their own ways.
        pair.surface.around = None;
        let side = usize::from(!pair.is_first);
        let relative = wide(velocities[1 - side].linear) - wide(velocities[side].linear);
        if relative != DVec3::ZERO {
            pair.surface.side = Side::Direction(narrow_finite(-relative));
            if let Party::Mesh(other) = &mut pair.other {
                other.side = Side::Direction(narrow_finite(relative));
            }
        }
        pair.first_impact(velocities)
    }

    fn first_impact(&self, velocities: &[Velocity; 2]) -> Option<Impact> {
        let side = usize::from(!self.is_first);
        let (own, other, mut first) = (velocities[side], velocities[1 - side], None::<Impact>);
        let (is_turning, relative) =
            (own.turns() || other.turns(), wide(other.linear) - wide(own.linear));
        let way = other.bounds(self.bounds[1 - side]);
        let rank = |it: &Impact| (it.t, it.triangle.map(|triangle| triangle.index));
        let mut meet = |body: &Body, facet: &Facet| {
            let impact = if is_turning {
                facet.turning_impact(body, &[other, own]).map(|impact| {
                    let [point, normal] =
                        own.undone(impact.t.into(), [impact.point, impact.normal].map(wide));
                    Impact {
                        triangle: Some(self.surface.on_triangle(
                            facet,
                            facet.nearest(point),
                            normal,
                        )),
                        ..impact
                    }
                })
            } else {
                facet.arrival(body, relative, 1.0).map(|t| {
                    let (point, normal) = self.surface.touch(body, facet, relative, t);
                    let triangle = Some(self.surface.on_triangle(facet, point, normal));
                    Impact { triangle, ..Impact::carried(t, [point, normal], &own) }
                })
            };
            first = impact.filter(|it| first.is_none_or(|first| rank(it) < rank(&first))).or(first);
            first.map_or(1.0, |first| first.t)
        };
        if is_turning {
            self.surface.any_facet(&mut |part, facet| {
                let near = own.bounds(part.bounds());
                let Some(facet) = facet else { return near.meets(&way) };
                self.other.any_piece(&mut |body, is_box| {
                    other.bounds(body.bounds()).meets(&near) && (is_box || meet(body, facet) == 0.0)
                })
            });
        } else {
            self.surface.search(&self.other, Some(relative), 1.0, &mut meet);
        }
        first.map(|impact| if self.is_first { impact.reversed(DVec3::ZERO) } else { impact })
    }
}

/// A ray or a sweep, and a valid shape, of which at least one is a mesh.
pub(crate) struct MeshCast<'a> {
    pub surface: Surface<'a>,
    pub course: Course<'a>,
}

impl<'a> MeshCast<'a> {
    /// Calls `work` with the cast of `motion` at `surface`, whose bounds it enters at `entry`.
    #[inline]
    pub fn at<T>(
        motion: &Motion,
        surface: Surface,
        entry: f32,
        work: impl FnOnce(&MeshCast) -> T,
    ) -> T {
        let mover = (!motion.is_ray()).then(|| motion.shape());
        let party = mover.as_deref().map(Party::new);
        let course =
            Course { path: motion.path, party, slides: motion.slides, is_reversed: false, entry };
        work(&MeshCast { surface, course })
    }

    /// The same for a `shape`, where it or the mover is a mesh.
    #[inline]
    pub fn with<T>(
        motion: &Motion,
        shape: &Shape,
        entry: f32,
        work: impl FnOnce(&MeshCast) -> T,
    ) -> T {
        if let Shape::Mesh(placed) = shape {
            return Self::at(motion, placed.surface(), entry, work);
        }
        let path = Ray { direction: narrow(-wide(motion.path.direction)), ..motion.path };
        let course = Course {
            path,
            party: Some(Party::Solid(shape)),
            slides: motion.slides,
            is_reversed: true,
            entry,
        };
        let surface = motion.mesh().expect("one is a mesh").surface();
        work(&MeshCast { surface, course })
    }

    /// The time of the first hit by `most`, and what it is compared by.
    #[inline]
    pub fn first(&self, most: f32, any: bool) -> Option<[f32; 2]> {
        let stop = self.surface.first(&self.course, most, any)?;
        Some([stop.t, if self.course.slides { stop.precedence } else { stop.t }])
    }

    /// The impact of a hit that was reported at `t`.
    pub fn impact(&self, t: f32) -> Option<Impact> {
        let impact = self.surface.impact_at(&self.course, t)?;
        let shift = wide(self.course.path.direction) * -f64::from(t);
        Some(if self.course.is_reversed { impact.reversed(shift) } else { impact })
    }
}
