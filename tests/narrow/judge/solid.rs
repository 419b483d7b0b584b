//! Every shape in one form.

use cullet::{Aabb, Obb, Shape, Velocity};
use glam::{DMat3, DQuat, DVec3};

use super::double::Point;
use super::wide;

/// A cylinder around the origin.
#[derive(Clone, Copy)]
pub struct Drum {
    /// Of any length.
    pub axis: DVec3,
    pub half_height: f64,
    pub radius: f64,
}

/// The sum of a hull, a segment, a ball and perhaps a cylinder. All but the ball is its *core*.
#[derive(Clone)]
pub struct Solid {
    /// The hull is that of these, under `linear` and `translation`.
    pub locals: Vec<DVec3>,
    pub linear: DMat3,
    pub translation: DVec3,
    /// The ends of the segment.
    pub path: [DVec3; 2],
    pub radius: f64,
    pub drum: Option<Drum>,
    /// The transformed `locals`.
    pub(super) points: Vec<Point>,
}

/// Either kind of box.
pub fn as_box(shape: &Shape) -> Option<Obb> {
    match shape {
        Shape::Aabb(aabb) => Some((*aabb).into()),
        Shape::Obb(obb) => Some(*obb),
        _ => None,
    }
}

pub fn affine(transform: &[f32; 12]) -> (DMat3, DVec3) {
    let numbers = transform.map(f64::from);
    (DMat3::from_cols_slice(&numbers), DVec3::from_slice(&numbers[9..]))
}

fn corners(aabb: &Aabb) -> Vec<[f32; 3]> {
    let corner = |i: usize| [0, 1, 2].map(|k| [aabb.min, aabb.max][i >> k & 1][k]);
    (0..8).map(corner).collect()
}

impl Solid {
    /// Of a finite shape.
    pub fn new(shape: impl Into<Shape>) -> Self {
        let (mut frame, mut drum) = ((DMat3::IDENTITY, DVec3::ZERO), None);
        let (locals, radius) = match shape.into() {
            Shape::Sphere(sphere) => (vec![sphere.center], sphere.radius),
            Shape::Capsule(capsule) => (vec![capsule.a, capsule.b], capsule.radius),
            Shape::Triangle(triangle) => (triangle.corners.to_vec(), 0.0),
            Shape::Aabb(aabb) if aabb.min == aabb.max => (vec![aabb.min], 0.0),
            Shape::Aabb(aabb) => (corners(&aabb), 0.0),
            Shape::Obb(obb) => {
                frame = affine(&obb.transform);
                (corners(&obb.local), 0.0)
            }
            Shape::Hull(placed) => {
                frame = affine(placed.transform());
                (placed.hull().vertices().to_vec(), 0.0)
            }
            Shape::Cylinder(it) => {
                let (half_height, radius) = (it.half_height.into(), it.radius.into());
                drum = Some(Drum { axis: wide(it.axis), half_height, radius });
                (vec![it.center], 0.0)
            }
            other => unreachable!("a new kind of shape: {other:?}"),
        };
        let (locals, radius) = (locals.into_iter().map(wide).collect(), radius.into());
        let ((linear, translation), path) = (frame, [DVec3::ZERO; 2]);
        Self { locals, linear, translation, path, radius, drum, points: Vec::new() }.settled()
    }

    /// The hull of `points`, without the library's help.
    pub fn around(points: &[[f32; 3]]) -> Self {
        let locals = points.iter().map(|&point| wide(point)).collect();
        Self { locals, ..Self::new([0.0; 3]) }.settled()
    }

    fn settled(mut self) -> Self {
        let place = |local: &DVec3| {
            let terms = (0..3).map(|k| Point::from(self.linear.col(k)) * local[k]);
            terms.fold(self.translation.into(), |sum: Point, term| sum + term)
        };
        self.points = self.locals.iter().map(place).collect();
        self
    }

    /// All that it passes between two offsets.
    pub fn swept(&self, from: DVec3, to: DVec3) -> Self {
        Self { path: [self.path[0] + from, self.path[1] + to], ..self.clone() }
    }

    pub fn moved(&self, offset: DVec3) -> Self {
        self.swept(offset, offset)
    }

    /// Where `velocity` has taken it by `t`, to the precision of `f64`.
    pub fn at(&self, velocity: &Velocity, t: f64) -> Self {
        let turn = DMat3::from_quat(DQuat::from_scaled_axis(wide(velocity.angular) * t));
        let (pivot, mut solid) = (wide(velocity.pivot), self.moved(wide(velocity.linear) * t));
        if velocity.angular != [0.0; 3] {
            solid.linear = turn * self.linear;
            solid.translation = turn * (self.translation - pivot) + pivot;
            solid.drum = self.drum.map(|drum| Drum { axis: turn * drum.axis, ..drum });
        }
        solid.settled()
    }

    /// A point of the core that lies farthest along `direction`.
    pub(super) fn farthest(&self, direction: Point) -> Point {
        let best = |points: &[Point]| {
            let heights = points.iter().map(|point| (point.dot(direction), *point));
            heights.reduce(|a, b| if b.0 > a.0 { b } else { a }).unwrap().1
        };
        let point = best(&self.points) + best(&self.path.map(Point::from));
        let Some(drum) = self.drum else { return point };
        let axis = Point::from(drum.axis).unit();
        let outwards = axis.cross(direction).cross(axis).unit();
        point + axis * drum.half_height.copysign(axis.dot(direction).0) + outwards * drum.radius
    }

    /// The greatest `direction · p` of its points.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.farthest(direction.into()).dot(direction.into()).0 + self.radius * direction.length()
    }

    /// The point of it that lies farthest along a unit vector.
    pub fn tip(&self, direction: DVec3) -> DVec3 {
        self.farthest(direction.into()).rounded() + direction * self.radius
    }

    /// How far it must move along `direction` to be clear of the plane that supports `other`.
    pub fn overlap(&self, other: &Self, direction: DVec3) -> f64 {
        let axis = Point::from(direction).unit();
        (other.farthest(axis) - self.farthest(-axis)).dot(axis).0 + self.radius + other.radius
    }

    /// The least and the greatest corner of its bounds.
    pub fn bounds(&self) -> [DVec3; 2] {
        [-1.0, 1.0].map(|sign| DVec3::AXES.map(|axis| sign * self.reach(axis * sign)).into())
    }

    pub fn diagonal(&self) -> f64 {
        let [min, max] = self.bounds();
        min.distance(max)
    }

    /// Whether its core lies in the plane `z = 0`.
    pub fn is_2d(&self) -> bool {
        [DVec3::Z, DVec3::NEG_Z].iter().all(|&up| self.farthest(up.into()).rounded().z == 0.0)
    }
}
