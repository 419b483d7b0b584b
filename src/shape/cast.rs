//! Rays and sweeps against solids.

use alloc::borrow::Cow;

use super::convex::Pair;
use super::float::{max, min, narrow, wide};
use super::frame::Frame;
use super::rounded::{enter_ball, enter_box};
use super::separation::Separation;
use super::{Aabb, Form, Ray, Shape, Slabs, Sphere, Sweep};
use crate::mesh::{MeshCast, PlacedMesh};

/// Something that moves through a container: a [`Ray`] or a [`Sweep`]. The trait is sealed.
pub trait Cast: Clone + Sync + sealed::Sealed {}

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

impl<'a> Casts<'a> {
    /// `None` if that cast is invalid.
    #[inline(always)]
    pub(crate) fn motion(self, index: usize) -> Option<Motion<'a>> {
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
pub struct Motion<'a> {
    /// The path of the mover's centre.
    pub(crate) path: Ray,
    pub(crate) mover: Mover<'a>,
    /// The mover's bounds on that path.
    pub(crate) slabs: Slabs,
    pub(crate) slides: bool,
}

/// What moves. A ray is a ball of no radius.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mover<'a> {
    Ball { radius: f32 },
    Box(&'a Aabb),
    Other(&'a Shape),
}

impl Mover<'_> {
    /// The box, if it is one.
    #[inline]
    pub(super) fn frame(&self) -> Option<Frame> {
        match self {
            Self::Ball { .. } => None,
            Self::Box(aabb) => Some(Frame::of_aabb(aabb)),
            Self::Other(shape) => Frame::of(shape),
        }
    }
}

impl<'a> Motion<'a> {
    #[inline(always)]
    pub(crate) fn of_ray(ray: &Ray) -> Option<Self> {
        ray.is_valid().then(|| Self {
            path: *ray,
            mover: Mover::Ball { radius: 0.0 },
            slabs: Slabs::new(&Aabb::new(ray.origin, ray.origin), ray.direction, ray.t_max),
            slides: false,
        })
    }

    pub(super) fn of_sweep(sweep: &'a Sweep) -> Option<Self> {
        let bounds = sweep.shape.bounds();
        (bounds.is_valid() && sweep.path.is_valid()).then(|| Self {
            path: sweep.path,
            mover: match sweep.shape.form() {
                Form::Sphere(sphere) => Mover::Ball { radius: sphere.radius },
                Form::Aabb(aabb) => Mover::Box(aabb),
                Form::Obb(_) | Form::Convex(_) | Form::Mesh(_) => Mover::Other(&sweep.shape),
            },
            slabs: Slabs::new(&bounds, sweep.path.direction, sweep.path.t_max),
            slides: sweep.slides,
        })
    }

    /// What moves, at `t = 0`.
    pub(crate) fn shape(&self) -> Cow<'a, Shape> {
        match self.mover {
            Mover::Ball { radius } => Cow::Owned(Sphere::new(self.path.origin, radius).into()),
            Mover::Box(&aabb) => Cow::Owned(aabb.into()),
            Mover::Other(shape) => Cow::Borrowed(shape),
        }
    }

    /// Whether a point moves, and stops at whatever it touches.
    #[inline(always)]
    pub(crate) fn is_ray(&self) -> bool {
        matches!(self.mover, Mover::Ball { radius: ..=0.0 }) && !self.slides
    }

    /// What moves, if it is a mesh.
    #[inline(always)]
    pub(crate) fn mesh(&self) -> Option<&'a PlacedMesh> {
        if let Mover::Other(Shape::Mesh(placed)) = self.mover { Some(placed) } else { None }
    }

    #[inline(always)]
    pub(super) fn involves_mesh(&self, shape: &Shape) -> bool {
        shape.is_mesh() || self.mesh().is_some()
    }

    /// The time of the first hit, where one of the two is a mesh, and what that is compared by.
    #[inline(never)]
    pub(super) fn mesh_hit(&self, entry: f32, shape: &Shape) -> Option<[f32; 2]> {
        MeshCast::with(self, shape, entry, |cast| cast.first(self.path.t_max, false))
    }

    /// The radius of a ball around the path that holds the mover, up to its rounding.
    pub(crate) fn reach(&self) -> f32 {
        if let Mover::Ball { radius } = self.mover {
            return radius;
        }
        let (center, Slabs { front, back, .. }) = (wide(self.path.origin), self.slabs);
        (wide(front) - center).abs().max((wide(back) - center).abs()).length() as f32
    }

    /// Whether the slab test is the whole answer for a box.
    #[inline(always)]
    pub(crate) fn slabs_decide(&self) -> bool {
        !self.slides && self.fills_bounds()
    }

    #[inline(always)]
    fn fills_bounds(&self) -> bool {
        matches!(self.mover, Mover::Ball { radius: ..=0.0 } | Mover::Box(_))
    }

    /// Whether the two are a pair of spheres or boxes, which need no convex core.
    pub(super) fn has_formula(&self, shape: &Shape) -> bool {
        match (self.mover, shape.form()) {
            (_, Form::Convex(_) | Form::Mesh(_)) => false,
            (Mover::Other(mover), Form::Sphere(_) | Form::Aabb(_) | Form::Obb(_)) => {
                matches!(mover, Shape::Obb(_))
            }
            (
                Mover::Ball { .. } | Mover::Box(_),
                Form::Sphere(_) | Form::Aabb(_) | Form::Obb(_),
            ) => true,
        }
    }

    #[inline(always)]
    pub(super) fn is_round(&self) -> bool {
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
        let boxes = self.fills_bounds() && matches!(shape, Shape::Aabb(_));
        if boxes && !self.slides {
            return Some(entry);
        } else if self.involves_mesh(shape) {
            return Some(self.mesh_hit(entry, shape)?[0]);
        }
        let t = self.contact(shape, 0.0, self.path.t_max.into())?;
        let reported = if boxes { entry } else { min(max(t as f32, entry), self.slabs.last) };
        (!self.slides || self.runs_into(shape, t)).then_some(reported)
    }

    /// The outward normal of `shape` at the first contact. `None` on a miss.
    pub(super) fn normal(&self, shape: &Shape) -> Option<[f32; 3]> {
        let t = self.hit(shape)?;
        Some(match self.involves_mesh(shape) {
            true => self.impact(shape, t).normal,
            false => narrow(self.touch(shape, self.exact_time(shape, t)).normal),
        })
    }

    /// The time of a hit that was reported at `t`, before it was rounded.
    pub(super) fn exact_time(&self, shape: &Shape, t: f32) -> f64 {
        self.contact(shape, 0.0, self.path.t_max.into()).unwrap_or(t.into())
    }

    /// The first contact up to `t_max`, with `shrink` taken off the radius of what is round.
    #[inline(always)]
    pub(super) fn contact(&self, shape: &Shape, shrink: f64, t_max: f64) -> Option<f64> {
        let (start, velocity) = (wide(self.path.origin), wide(self.path.direction));
        let shrunk = |radius: f64| if shrink > 0.0 { (radius - shrink).max(0.0) } else { radius };
        match (self.mover, shape.form()) {
            (Mover::Ball { radius }, Form::Sphere(sphere)) => {
                let radius = shrunk(f64::from(radius) + f64::from(sphere.radius));
                enter_ball(start - wide(sphere.center), velocity, radius, |_| 0.0, [0.0, t_max])
            }
            (Mover::Ball { radius }, Form::Aabb(aabb)) => {
                enter_box(aabb, start, velocity, shrunk(radius.into()), t_max)
            }
            (Mover::Ball { radius }, Form::Obb(obb)) => {
                Frame::of_obb(obb).enter(self.path.origin, velocity, shrunk(radius.into()), t_max)
            }
            (Mover::Box(mover), Form::Sphere(sphere)) => {
                let (center, radius) = (wide(sphere.center), shrunk(sphere.radius.into()));
                enter_box(mover, center, -velocity, radius, t_max)
            }
            (Mover::Other(Shape::Obb(mover)), Form::Sphere(sphere)) => Frame::of_obb(mover).enter(
                sphere.center,
                -velocity,
                shrunk(sphere.radius.into()),
                t_max,
            ),
            (Mover::Box(_) | Mover::Other(_), _) | (_, Form::Convex(_) | Form::Mesh(_)) => {
                self.other_contact(shape, t_max)
            }
        }
    }

    /// The rest of the table.
    #[inline(never)]
    fn other_contact(&self, shape: &Shape, t_max: f64) -> Option<f64> {
        let velocity = wide(self.path.direction);
        if let (Mover::Ball { radius: radius @ ..=f32::MAX }, Shape::Capsule(capsule)) =
            (self.mover, shape)
        {
            capsule.enter(wide(self.path.origin), velocity, radius.into(), t_max)
        } else if let Some((mover, fixed)) =
            self.mover.frame().and_then(|it| Some((it, Frame::of(shape)?)))
        {
            Separation::new(&mover, &fixed, velocity).first_contact(0.0, t_max)
        } else {
            Pair::sweep([self.shape().form(), shape.form()], velocity, t_max)
                .map(|arrival| arrival.t)
        }
    }
}
