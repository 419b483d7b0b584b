//! How a shape has moved, so that what is fixed to it can follow.

use core::mem::discriminant;

use glam::{DAffine3, DVec3};

use super::float::{ROUNDING, enclosing, wide};
use super::{Aabb, Form, Obb, Shape};

impl Shape {
    /// The transform that has made `now` of this shape, if one can be told: it is the same but for
    /// its place, or the same local box, hull or mesh under another transform.
    pub(crate) fn motion_to(&self, now: &Self) -> Option<DAffine3> {
        let between = |[was, now]: [&[f32; 12]; 2]| {
            let [was, now] = [was, now].map(|transform| Obb::from_local(Aabb::EMPTY, transform));
            (was.flat_axes() == now.flat_axes())
                .then(|| Some(now.placement()? * was.placement()?.inverse()))?
        };
        if let (Self::Hull(was), Self::Hull(now)) = (self, now) {
            return between([was.transform(), now.transform()])
                .filter(|_| was.hull() == now.hull());
        }
        if let (Self::Mesh(was), Self::Mesh(now)) = (self, now) {
            return between([was.transform(), now.transform()])
                .filter(|_| was.geometry() == now.geometry());
        }
        let shift = match (self.form(), now.form()) {
            (Form::Obb(was), Form::Obb(now)) if was.local == now.local => {
                return between([&was.transform, &now.transform]);
            }
            (Form::Convex(was), Form::Convex(new)) if discriminant(self) == discriminant(now) => {
                let (was, now) = (was.core(), new.core());
                let rounding = (was.terms + now.terms + was.size()) * 4.0 * f64::from(ROUNDING);
                let is_same = was.radius == now.radius && was.axes.abs_diff_eq(now.axes, rounding);
                is_same.then_some(now.center - was.center)?
            }
            (Form::Sphere(was), Form::Sphere(now)) if was.radius == now.radius => {
                wide(now.center) - wide(was.center)
            }
            (Form::Aabb(was), Form::Aabb(now)) => ways(was, now)?[0],
            (
                Form::Sphere(_) | Form::Aabb(_) | Form::Obb(_) | Form::Convex(_) | Form::Mesh(_),
                _,
            ) => return None,
        };
        shift.is_finite().then(|| DAffine3::from_translation(shift))
    }
}

/// How far a box's two corners have gone, if that is the same but for rounding.
#[inline]
fn ways(was: &Aabb, now: &Aabb) -> Option<[DVec3; 2]> {
    let [a, b, c, d] = [wide(was.min), wide(was.max), wide(now.min), wide(now.max)];
    let rounding = (a.abs() + b.abs() + c.abs() + d.abs()) * 4.0 * f64::from(ROUNDING);
    ((d - b) - (c - a)).abs().cmple(rounding).all().then_some([c - a, d - b])
}

/// Where a box is that is fixed to another, which `was` elsewhere. Sides that were flush stay so.
#[inline]
pub(crate) fn carried(fixed: &Aabb, was: &Aabb, now: &Aabb) -> Option<Aabb> {
    let [low, high] = ways(was, now).filter(|ways| ways[0].is_finite())?;
    let (low, high) = (wide(fixed.min) + low, wide(fixed.max) + high);
    // Rounded inwards. One that is too thin for that takes the slower way.
    let Aabb { min: max, max: min } = enclosing(high, low);
    let aabb = Aabb { min, max };
    (fixed.is_valid() && aabb.is_valid()).then_some(aabb)
}
