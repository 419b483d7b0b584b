//! Rays and sweeps against solids.

use glam::DVec3;

use super::float::{ROUNDING, max, min, narrow, wide};
use super::frame::Frame;
use super::rounded::{enter_ball, enter_box};
use super::separation::{self, GLANCING};
use super::{Aabb, Ray, Shape, Slabs, Sweep};

/// Something that moves through a container: a [`Ray`] or a [`Sweep`]. The trait is sealed.
pub trait Cast: Copy + Sync + sealed::Sealed {}

mod sealed {
    pub trait Sealed: Sized {
        #[doc(hidden)]
        fn batch(casts: &[Self]) -> super::Casts<'_>;
    }
}

impl Cast for Ray {}
impl sealed::Sealed for Ray {
    fn batch(rays: &[Self]) -> Casts<'_> {
        Casts::Rays(rays)
    }
}

impl Cast for Sweep {}
impl sealed::Sealed for Sweep {
    fn batch(sweeps: &[Self]) -> Casts<'_> {
        Casts::Sweeps(sweeps)
    }
}

/// A batch of either kind, so that the code which runs it is compiled once.
#[derive(Clone, Copy, Debug)]
pub enum Casts<'a> {
    Rays(&'a [Ray]),
    Sweeps(&'a [Sweep]),
}

impl Casts<'_> {
    /// `None` if that cast is invalid.
    #[inline(always)]
    pub(crate) fn motion(self, index: usize) -> Option<Motion> {
        match self {
            Self::Rays(rays) => Motion::of_ray(&rays[index]),
            Self::Sweeps(sweeps) => Motion::of_sweep(&sweeps[index]),
        }
    }

    pub(crate) fn part(self, range: core::ops::Range<usize>) -> Self {
        match self {
            Self::Rays(rays) => Self::Rays(&rays[range]),
            Self::Sweeps(sweeps) => Self::Sweeps(&sweeps[range]),
        }
    }
}

/// A valid ray or sweep, prepared.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    /// The path of the mover's centre.
    pub(crate) path: Ray,
    pub(crate) mover: Mover,
    /// The mover's bounds on that path.
    pub(crate) slabs: Slabs,
    pub(crate) slides: bool,
}

/// What moves. A ray is a ball of no radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mover {
    Ball { radius: f32 },
    Box(Aabb),
}

/// How deep a sliding shape may sit in its floor, relative to its coordinates and its size.
const PLAY: f64 = 4.0 * ROUNDING as f64;

impl Motion {
    #[inline(always)]
    pub(crate) fn of_ray(ray: &Ray) -> Option<Self> {
        ray.is_valid().then(|| Self {
            path: *ray,
            mover: Mover::Ball { radius: 0.0 },
            slabs: Slabs::new(&Aabb::new(ray.origin, ray.origin), ray.direction, ray.t_max),
            slides: false,
        })
    }

    pub(super) fn of_sweep(sweep: &Sweep) -> Option<Self> {
        let bounds = sweep.bounds();
        (bounds.is_valid() && sweep.path.is_valid()).then(|| Self {
            path: sweep.path,
            mover: sweep.mover,
            slabs: Slabs::new(&bounds, sweep.path.direction, sweep.path.t_max),
            slides: sweep.slides,
        })
    }

    /// The radius of a ball around the path that holds the mover, up to its rounding.
    pub(crate) fn reach(&self) -> f32 {
        match self.mover {
            Mover::Ball { radius } => radius,
            Mover::Box(Aabb { min, max }) => {
                let center = wide(self.path.origin);
                (wide(max) - center).max(center - wide(min)).length() as f32
            }
        }
    }

    /// Whether the slab test is the whole answer for a box.
    #[inline(always)]
    pub(crate) fn slabs_decide(&self) -> bool {
        !self.slides && !self.is_round()
    }

    #[inline(always)]
    fn is_round(&self) -> bool {
        matches!(self.mover, Mover::Ball { radius } if radius > 0.0)
    }

    /// When the mover first touches `shape`.
    #[inline]
    pub(crate) fn hit(&self, shape: &Shape) -> Option<f32> {
        let bounds = shape.bounds();
        let entry = bounds.is_valid().then(|| self.slabs.entry(&bounds))??;
        self.hit_after(entry, shape)
    }

    /// [`hit`](Self::hit), for a valid shape whose bounds are entered at `entry`.
    ///
    /// A shape is never met before its bounds, whatever the rounding, which lets a tree prune.
    #[inline]
    pub(crate) fn hit_after(&self, entry: f32, shape: &Shape) -> Option<f32> {
        let boxes = !self.is_round() && matches!(shape, Shape::Aabb(_));
        if boxes && !self.slides {
            return Some(entry);
        }
        let t = self.contact(shape, 0.0, self.path.t_max.into())?;
        let reported = if boxes { entry } else { min(max(t as f32, entry), self.slabs.last) };
        (!self.slides || self.runs_into(shape, t)).then_some(reported)
    }

    /// The outward normal of `shape` at the first contact. `None` on a miss.
    pub(super) fn normal(&self, shape: &Shape) -> Option<[f32; 3]> {
        let t = self.hit(shape)?;
        let t = self.contact(shape, 0.0, self.path.t_max.into()).unwrap_or(t.into());
        Some(narrow(self.normal_at(shape, t)))
    }

    /// The first contact up to `t_max`, with `shrink` taken off the radius of what is round.
    #[inline(always)]
    fn contact(&self, shape: &Shape, shrink: f64, t_max: f64) -> Option<f64> {
        let (start, velocity) = (wide(self.path.origin), wide(self.path.direction));
        let shrunk = |radius: f64| if shrink > 0.0 { (radius - shrink).max(0.0) } else { radius };
        match (self.mover, shape) {
            (Mover::Ball { radius }, Shape::Sphere(sphere)) => {
                let radius = shrunk(f64::from(radius) + f64::from(sphere.radius));
                enter_ball(start - wide(sphere.center), velocity, radius, 0.0, [0.0, t_max])
            }
            (Mover::Box(mover), Shape::Sphere(sphere)) => {
                let (center, radius) = (wide(sphere.center), shrunk(sphere.radius.into()));
                enter_box(&Frame::of_aabb(&mover), center, -velocity, radius, t_max)
            }
            (Mover::Ball { radius }, _) => {
                enter_box(&frame(shape), start, velocity, shrunk(radius.into()), t_max)
            }
            (Mover::Box(mover), _) => {
                separation::first_contact(&Frame::of_aabb(&mover), &frame(shape), velocity, t_max)
            }
        }
    }

    /// Whether the contact at `t` stops a sliding mover.
    #[inline(never)]
    fn runs_into(&self, shape: &Shape, t: f64) -> bool {
        let (normal, velocity) = (self.normal_at(shape, t), wide(self.path.direction));
        if normal.dot(velocity) >= -GLANCING * velocity.length() {
            return false;
        }
        // A ball that rounding has left one step deep in its floor meets the next tile's edge at
        // the square root of that depth, which is no glancing angle. So it must go deeper, too.
        let across = normal.reject_from(velocity).normalize_or_zero();
        let slack = if let Shape::Obb(obb) = shape { Frame::of_obb(obb).slack } else { 0.0 };
        let shrink = self.play(t).dot(across.abs()) + 2.0 * slack;
        let round = self.is_round() || matches!(shape, Shape::Sphere(_));
        !round || self.contact(shape, shrink, f64::INFINITY).is_some()
    }

    /// How far rounding may have displaced the mover at `t`, in each coordinate.
    fn play(&self, t: f64) -> DVec3 {
        let size = match self.mover {
            Mover::Ball { radius } => [radius; 3],
            Mover::Box(aabb) => aabb.size(),
        };
        let size = wide(size.map(|side| if side.is_finite() { side } else { 0.0 }));
        (wide(self.path.origin).abs() + wide(self.path.direction).abs() * t + size) * PLAY
    }

    /// Points from `shape` towards the mover. Where nothing says which way that is, as between two
    /// points, it opposes the motion.
    fn normal_at(&self, shape: &Shape, t: f64) -> DVec3 {
        let (start, velocity) = (wide(self.path.origin), wide(self.path.direction));
        let play = self.slides.then(|| self.play(t));
        // From a box to a point that moves by `velocity`, and has the given start.
        let from_box = |frame: &Frame, start: [f32; 3], velocity: DVec3, radius: f32| {
            let offset = frame.offset_of(wide(start) + velocity * t);
            if radius > 0.0 && offset != DVec3::ZERO {
                return frame.to_world(offset).try_normalize();
            }
            let point = Frame::of_aabb(&Aabb::new(start, start));
            separation::normal(&point, frame, velocity, t, play)
        };
        let normal = match (self.mover, shape) {
            (Mover::Ball { radius }, Shape::Sphere(sphere)) if radius + sphere.radius > 0.0 => {
                // From the very centre, every way out is as short as the one ahead.
                let offset = start - wide(sphere.center) + velocity * t;
                offset.try_normalize().or(velocity.try_normalize().filter(|_| t == 0.0))
            }
            (Mover::Ball { .. }, Shape::Sphere(_)) => None,
            (Mover::Box(mover), Shape::Sphere(sphere)) => {
                from_box(&Frame::of_aabb(&mover), sphere.center, -velocity, sphere.radius)
                    .map(|n| -n)
            }
            (Mover::Ball { radius }, _) => {
                from_box(&frame(shape), self.path.origin, velocity, radius)
            }
            (Mover::Box(mover), _) => {
                separation::normal(&Frame::of_aabb(&mover), &frame(shape), velocity, t, play)
            }
        };
        normal.unwrap_or_else(|| (-velocity).normalize_or(DVec3::Y))
    }
}

fn frame(shape: &Shape) -> Frame {
    match shape {
        Shape::Obb(obb) => Frame::of_obb(obb),
        _ => Frame::of_aabb(&shape.bounds()),
    }
}
