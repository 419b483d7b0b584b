//! The narrow phase's answers by single calls, and their bits.

use std::fmt::Debug;

use cullet::{Cast, Closest, Impact, Manifold, Ray, Shape, Sweep, Velocity, reference};
use glam::Vec3;

/// Pairs for `contacts_of`, `closest_of` and `impacts_of`.
#[derive(Clone, Debug)]
pub struct Bodies {
    pub pairs: Vec<[u32; 2]>,
    pub margin: f32,
    /// Ids take turns at them.
    pub velocities: Vec<Velocity>,
}

impl Bodies {
    pub fn velocity(&self, id: u32) -> Velocity {
        self.velocities[id as usize % self.velocities.len()]
    }

    pub fn answer<'a>(&self, get: impl Fn(u32) -> Option<&'a Shape>) -> Narrow {
        let closest = |&[a, b]: &[u32; 2]| get(a)?.closest(get(b)?);
        let impact =
            |&[a, b]: &[u32; 2]| get(a)?.impact(self.velocity(a), get(b)?, self.velocity(b));
        Narrow {
            manifolds: reference::contacts_of(&get, &self.pairs, self.margin),
            closest: self.pairs.iter().map(closest).collect(),
            impacts: self.pairs.iter().map(impact).collect(),
        }
    }
}

/// What the narrow phase says to one probe.
#[derive(Debug, Default)]
pub struct Narrow {
    pub manifolds: Vec<Manifold>,
    pub closest: Vec<Option<Closest>>,
    pub impacts: Vec<Option<Impact>>,
}

impl Narrow {
    /// Whether it keeps the promises that hold for any bits: no NaN, unit normals, and one to four
    /// points with different ids.
    pub fn is_sound(&self) -> bool {
        let has_no_nan = |floats: &[f32]| !floats.iter().any(|v| v.is_nan());
        let is_unit = |normal: [f32; 3]| Vec3::from(normal).is_normalized();
        let manifold = |manifold: &Manifold| {
            let points = manifold.points();
            let is_new = |index: usize| points[..index].iter().all(|it| it.id != points[index].id);
            is_unit(manifold.normal)
                && !points.is_empty()
                && points.iter().all(|it| has_no_nan(&it.point) && !it.depth.is_nan())
                && (0..points.len()).all(is_new)
        };
        let closest = |it: &Closest| it.distance >= 0.0 && has_no_nan(it.points.as_flattened());
        let impact = |it: &Impact| it.t >= 0.0 && has_no_nan(&it.point) && is_unit(it.normal);
        self.manifolds.iter().all(manifold)
            && self.closest.iter().flatten().all(closest)
            && self.impacts.iter().flatten().all(impact)
    }
}

/// A ray or a sweep.
pub trait Mover: Cast + Debug {
    fn path(&self) -> Ray;

    fn impact(&self, shape: &Shape) -> Option<Impact>;
}

impl Mover for Ray {
    fn path(&self) -> Ray {
        *self
    }

    fn impact(&self, shape: &Shape) -> Option<Impact> {
        Ray::impact(self, shape)
    }
}

impl Mover for Sweep {
    fn path(&self) -> Ray {
        Sweep::path(self)
    }

    fn impact(&self, shape: &Shape) -> Option<Impact> {
        Sweep::impact(self, shape)
    }
}

/// A result as bits. `==` would let `-0.0` pass for `0.0`.
pub trait Words: Debug {
    fn words(&self) -> impl PartialEq;
}

impl Words for Manifold {
    fn words(&self) -> impl PartialEq {
        bytemuck::cast::<_, [u32; size_of::<Manifold>() / 4]>(*self)
    }
}

impl Words for Closest {
    fn words(&self) -> impl PartialEq {
        (self.distance.to_bits(), bytemuck::cast::<_, [u32; 6]>(self.points))
    }
}

impl Words for Impact {
    fn words(&self) -> impl PartialEq {
        (self.t.to_bits(), bytemuck::cast::<_, [u32; 6]>([self.point, self.normal]))
    }
}

impl<T: Words> Words for Option<T> {
    fn words(&self) -> impl PartialEq {
        self.as_ref().map(T::words)
    }
}
