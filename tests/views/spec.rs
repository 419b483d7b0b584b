//! Seeded views, in a form that a test can read.

use cullet::{Aabb, Frustum, Levels, Properties, Shape, Sphere, View};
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
    pub casters_only: bool,
    pub levels: bool,
    pub hysteresis: f32,
    /// The focal length, or the magnification if the screen is flat.
    pub zoom: f32,
    pub is_flat: bool,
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
        let (history, levels, is_flat) = (!rng.one_in(4), rng.one_in(2), rng.one_in(5));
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
            history,
            casters_only: rng.one_in(4),
            levels,
            hysteresis: if history && levels { rng.pick(&[0.0, 0.1, 0.5]) } else { 0.0 },
            zoom: rng.pick(&[1.0, 1.0, 0.3, 4.0, 0.0, f32::INFINITY])
                / if is_flat { scale } else { 1.0 },
            is_flat,
        }
    }

    pub fn view(&self) -> View {
        let mut view = View::frustum(self.frustum.clone());
        view = view.with_min_size(self.min_size).with_min_angle(self.min_angle);
        view = self.sphere.into_iter().fold(view, View::with_sphere);
        view = self.layers.into_iter().fold(view, View::with_layers);
        view = self.origin.into_iter().fold(view, View::with_origin);
        view = self.eye.into_iter().fold(view, View::with_order);
        view = view.with_casters_only(self.casters_only);
        view = if self.is_flat {
            view.with_magnification(self.zoom)
        } else {
            view.with_focal_length(self.zoom)
        };
        view = if self.levels { view.with_levels() } else { view };
        view = if self.holds_levels() { view.with_hysteresis(self.hysteresis) } else { view };
        view = if self.bits { view.with_bits() } else { view };
        if self.history { view.with_history() } else { view }
    }

    fn holds_levels(&self) -> bool {
        self.history && self.levels && self.hysteresis > 0.0
    }

    /// The level that the documentation gives, if the object seems farther by `share` of its measure.
    fn level_at(&self, shape: &Shape, levels: &Levels, share: f32) -> u8 {
        let (bounds, by_size) = (shape.bounds(), levels.is_by_size());
        let gap = |point: Vec3| (Vec3::from(bounds.min) - point, point - Vec3::from(bounds.max));
        let gaps = self.origin.map(gap).map(|(a, b)| Vec3::select(a.cmpgt(b), a, b));
        let distance =
            gaps.map_or(f32::NAN, |gaps| gaps.map(|v| v.max(0.0)).length().min(f32::MAX));
        let size = Vec3::from(bounds.size()).length() * self.zoom.min(f32::MAX)
            / if self.is_flat { 1.0 } else { distance };
        let is_past = |&end: &f32| match by_size {
            true => size - size * share <= end,
            false => (distance + distance * share).min(f32::MAX) >= end && !distance.is_nan(),
        };
        levels.ends().filter(is_past).count() as u8
    }

    /// The level of an object that is seen, and had the level `before` in the last call.
    pub fn level(&self, shape: &Shape, levels: &Levels, before: Option<u8>) -> u8 {
        let at = |share| self.level_at(shape, levels, share);
        let stays = |level: &u8| (at(-self.hysteresis)..=at(self.hysteresis)).contains(level);
        let exists = |&level: &u8| usize::from(level) < levels.ends().count();
        before.filter(|_| self.holds_levels()).filter(stays).filter(exists).unwrap_or(at(0.0))
    }

    /// What the documentation says that the view sees.
    pub fn sees(&self, shape: &Shape, properties: Properties) -> bool {
        let anchor = properties.anchor.map_or(shape.bounds(), |anchor| Aabb::new(anchor, anchor));
        let [distance, ranged] =
            [shape.bounds(), anchor].map(|to| self.origin.map(|origin| distance(&to, origin)));
        let [from, to] = properties.range;
        let admitted = shape.is_valid()
            && !properties.hidden
            && (properties.casts_shadow || !self.casters_only)
            && usize::from(self.level_at(shape, &properties.levels, 0.0))
                < properties.levels.ends().count()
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
