//! Seeded views, in a form that a test can read.

use cullet::{Aabb, Frustum, Properties, Shape, Sphere, View};
use glam::Vec3;

use crate::common::World;

#[derive(Clone, Debug)]
pub struct Spec {
    pub frustum: Frustum,
    pub sphere: Option<Sphere>,
    pub layers: Option<u64>,
    pub origin: Option<Vec3>,
    pub min_size: f32,
    pub min_angle: f32,
    pub eye: Option<Vec3>,
    pub bits: bool,
    pub history: bool,
}

impl Spec {
    pub fn random(world: &mut World) -> Self {
        let all = Frustum::from_planes(&[]).unwrap();
        let frustum = if world.rng.one_in(4) { all } else { world.frustum() };
        let sphere = Sphere::new(world.point(), world.scale * world.rng.range(0.0, 2.5));
        let points = [world.point(), world.point()].map(|point| point.to_array());
        let (rng, scale) = (&mut world.rng, world.scale);
        let [origin, eye] =
            points.map(|point| Vec3::from(if rng.one_in(12) { rng.spoil(point) } else { point }));
        let odd = rng.any_float();
        Self {
            frustum,
            sphere: match rng.below(12) {
                0 => Some(rng.spoil(sphere)),
                1..5 => Some(sphere),
                _ => None,
            },
            layers: rng.one_in(2).then(|| rng.pick(&[1, 1, 2, 5, 1 << 63, !1, u64::MAX, 0])),
            origin: (!rng.one_in(3)).then_some(origin),
            min_size: rng.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.2 * scale, 0.5 * scale, odd]),
            min_angle: rng.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.1, 0.4, odd]),
            eye: rng.one_in(3).then_some(eye),
            bits: rng.one_in(2),
            history: !rng.one_in(4),
        }
    }

    pub fn view(&self) -> View {
        let mut view = View::frustum(self.frustum.clone());
        view = view.with_min_size(self.min_size).with_min_angle(self.min_angle);
        view = self.sphere.into_iter().fold(view, View::with_sphere);
        view = self.layers.into_iter().fold(view, View::with_layers);
        view = self.origin.into_iter().fold(view, View::with_origin);
        view = self.eye.into_iter().fold(view, View::with_order);
        view = if self.bits { view.with_bits() } else { view };
        if self.history { view.with_history() } else { view }
    }

    /// What the documentation says that the view sees.
    pub fn sees(&self, shape: Shape, properties: Properties) -> bool {
        let anchor = properties.anchor.map_or(shape.bounds(), |anchor| Aabb::new(anchor, anchor));
        let [distance, ranged] =
            [shape.bounds(), anchor].map(|to| self.origin.map(|origin| distance(&to, origin)));
        let [from, to] = properties.range;
        let admitted = shape.is_valid()
            && !properties.hidden
            && self.layers.is_none_or(|layers| layers & properties.layers != 0)
            && ranged.is_none_or(|distance| from <= distance && distance < to);
        let size = Vec3::from(shape.bounds().size()).length();
        let small = size < self.min_size || distance.is_some_and(|far| size < far * self.min_angle);
        let touches =
            self.frustum.keeps(shape) && self.sphere.is_none_or(|ball| ball.overlaps(shape));
        admitted && (properties.never_culled || touches && !small)
    }
}

/// From `point` to the centre of `bounds`, or to their nearest point along an axis on which they
/// have none. An axis with no defined offset adds nothing.
pub fn distance(bounds: &Aabb, point: Vec3) -> f32 {
    let (low, high) = (Vec3::from(bounds.min), Vec3::from(bounds.max));
    let center = (low + high) * 0.5;
    let nearest = Vec3::select(point.cmplt(low), low, Vec3::select(point.cmpgt(high), high, point));
    let offset = Vec3::select(center.is_finite_mask(), center, nearest) - point;
    offset.map(|v| if v.is_nan() { 0.0 } else { v }).length().min(f32::MAX)
}
