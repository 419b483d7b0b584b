//! Two shapes, and the lengths that the contract states their bounds in.

use cullet::{Obb, Shape};
use glam::{DMat3, DVec3};

use super::gap::gap_until;
use super::solid::{affine, as_box};
use super::{AXES, EPSILON, Solid, U, wide};

#[derive(Clone)]
pub struct Pair {
    /// A box that dwarfs the other shape, or has no end, is cut down to what matters.
    pub solids: [Solid; 2],
    /// Both `M`.
    pub magnitude: f64,
    /// Both `σ`.
    pub slack: f64,
    /// `Z`.
    pub size: f64,
    pub slop: f64,
    pub is_2d: bool,
    are_boxes: bool,
}

fn is_square(linear: DMat3) -> bool {
    let units = [0, 1, 2].map(|k| linear.col(k).try_normalize());
    (0..3).all(|k| units[k].zip(units[(k + 1) % 3]).is_some_and(|(a, b)| a.dot(b).abs() < 1e-6))
}

fn is_finite(shape: &Shape) -> bool {
    as_box(shape).is_none_or(|obb| wide(obb.local.size()).is_finite())
}

/// The part of a box without shear that is near `other`, or within `range` of it, many times over.
fn cut(mut obb: Obb, other: &Solid, range: f64) -> Obb {
    let ((linear, translation), [low, high]) = (affine(&obb.transform), other.bounds());
    if is_square(linear) {
        let (min, max, offset) =
            (wide(obb.local.min), wide(obb.local.max), low.midpoint(high) - translation);
        let nearest = (linear.inverse() * offset).clamp(min, max);
        let reach = 8.0 * (other.diagonal() + range + offset.distance(linear * nearest));
        for k in 0..3 {
            let half = (reach + 1e-5 * offset.length()) / linear.col(k).length();
            obb.local.min[k] =
                obb.local.min[k].max(((nearest[k] - half) as f32).next_down()).max(f32::MIN);
            obb.local.max[k] =
                obb.local.max[k].min(((nearest[k] + half) as f32).next_up()).min(f32::MAX);
        }
    }
    obb
}

impl Solid {
    /// The sum over its axes of the column's length times the farthest local coordinate.
    fn span(&self) -> f64 {
        let ends = self.locals.iter().fold(DVec3::ZERO, |most, local| most.max(local.abs()));
        (0..3).map(|k| self.linear.col(k).length() * ends[k]).sum()
    }

    /// How far the corners of its bounds lie from `point`.
    pub fn extent(&self, point: DVec3) -> f64 {
        let [min, max] = self.bounds();
        (min - point).abs().max((max - point).abs()).length()
    }

    /// `M` and `S`, if it was made from `shape`.
    pub fn magnitudes(&self, shape: &Shape) -> (f64, f64) {
        let terms = self.translation.length() + self.span();
        match shape {
            Shape::Sphere(_) => (self.locals[0].length() + self.radius, 0.0),
            Shape::Obb(_) => (terms, self.span()),
            Shape::Hull(_) => (self.extent(DVec3::ZERO) + terms, 0.0),
            _ => (self.extent(DVec3::ZERO), 0.0),
        }
    }
}

impl Pair {
    /// `range` is how far either may move, and `distance` is their distance or depth. At most one has
    /// no end, and that has no shear.
    pub fn new(shapes: [&Shape; 2], range: f64, distance: f64) -> Self {
        let whole = shapes.map(|shape| is_finite(shape).then(|| Solid::new(shape)));
        let diagonals = whole.each_ref().map(|it| it.as_ref().map_or(f64::MAX, Solid::diagonal));
        let solids = [0, 1].map(|i| match (as_box(shapes[i]), &whole[1 - i]) {
            (Some(obb), Some(other)) if diagonals[i] > 16.0 * diagonals[1 - i] => {
                Solid::new(cut(obb, other, range + distance))
            }
            _ => Solid::new(shapes[i]),
        });
        let (mut magnitude, mut slack, mut size) = (0.0, 0.0, 0.0);
        for i in 0..2 {
            let solid = whole[i].as_ref().unwrap_or(&solids[i]);
            let (m, mut s) = solid.magnitudes(shapes[i]);
            if is_square(solid.linear) {
                s = s.min(3.0 * (solids[1 - i].extent(solid.translation) + range + distance));
            }
            magnitude += m;
            slack += 32.0 * EPSILON * m + 10.0 * U * s;
            size += match as_box(shapes[i]) {
                Some(_) => diagonals[i].min(256.0 * (diagonals[1 - i] + distance)),
                None => diagonals[i],
            };
        }
        let (slop, are_boxes) =
            (diagonals[0].min(diagonals[1]) / 2048.0, shapes.iter().all(|it| as_box(it).is_some()));
        let is_2d = solids.iter().all(Solid::is_2d);
        Self { solids, magnitude, slack, size, slop, is_2d, are_boxes }
    }

    /// With the first solid moved.
    pub fn swept(&self, from: DVec3, to: DVec3) -> Self {
        let solids = [self.solids[0].swept(from, to), self.solids[1].clone()];
        Self { is_2d: solids.iter().all(Solid::is_2d), solids, ..self.clone() }
    }

    /// The widest gap of a hit.
    pub fn bound(&self) -> f64 {
        self.slack + 4.0 * U * self.size
    }

    /// How far a depth may be off.
    pub fn depth_bound(&self, depth: f64) -> f64 {
        let near = self.size.min(16.0 * (2048.0 * self.slop + depth.abs()));
        let edges = if self.are_boxes { near / 1000.0 } else { 0.0 };
        self.bound() + 4.0 * self.slop + depth.abs() / 1000.0 + edges
    }

    /// How much longer than the shortest a way out may be, if a search for it is cut off.
    pub fn cut_off(&self) -> f64 {
        let is_round = |solid: &Solid| solid.drum.is_some() || solid.locals.len() > 30;
        if self.solids.iter().any(is_round) { 0.05 * self.size } else { 0.0 }
    }

    /// Whether a step of `32 ε M`, along an axis or `way_out`, parts the two.
    pub fn is_shallow(&self, way_out: DVec3) -> bool {
        let ([a, b], step) =
            (&self.solids, 32.0 * EPSILON * self.magnitude + 1e-20 * self.solids[0].diagonal());
        let axes = &AXES[..if self.is_2d { 4 } else { 6 }];
        [way_out.normalize_or_zero(), DVec3::ZERO].iter().chain(axes).any(|&direction| {
            gap_until(&a.moved(direction * step), b, |gap| gap.least > 0.0).least > 0.0
        })
    }
}
