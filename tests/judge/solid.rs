//! Every shape, and every volume that one sweeps, in one exact form.

use std::array::from_fn;

use cullet::{Aabb, Obb, Shape, Sphere};

use crate::exact::{Exact, Vector, determinant, dot, exact, negated, scaled, sum};

/// The points within `radius` of `corner` plus any fraction of each edge.
#[derive(Clone)]
pub struct Solid {
    corner: Vector,
    edges: Vec<Vector>,
    radius: Exact,
}

impl Solid {
    pub fn new(shape: impl Into<Shape>) -> Self {
        match shape.into() {
            Shape::Sphere(Sphere { center, radius }) => {
                Self { corner: center.map(exact), edges: Vec::new(), radius: exact(radius) }
            }
            Shape::Aabb(aabb) => Self::new(Obb::from(aabb)),
            Shape::Obb(obb) => Self::transformed(&obb.local, obb.transform.map(f64::from)),
            _ => unreachable!("a new kind of shape"),
        }
    }

    pub fn transformed(local: &Aabb, transform: [f64; 12]) -> Self {
        let column = |j: usize| from_fn(|i| exact(transform[3 * j + i]));
        let mut solid = Self { corner: column(3), edges: Vec::new(), radius: exact(0) };
        for j in 0..3 {
            let (low, high) = (exact(local.min[j]), exact(local.max[j]));
            solid.corner = sum(&solid.corner, &scaled(&column(j), &low));
            solid.edges.push(scaled(&column(j), &(&high - &low)));
        }
        solid
    }

    /// All that the solid covers while it moves by `t * velocity`, up to `t_max`.
    pub fn swept(&self, velocity: [f32; 3], t_max: impl Into<f64>) -> Self {
        let mut swept = self.clone();
        swept.edges.push(scaled(&velocity.map(exact), &exact(t_max)));
        swept
    }

    /// The corner that lies farthest along `direction`, without the radius.
    pub fn farthest(&self, direction: &Vector) -> Vector {
        let outwards = self.edges.iter().filter(|edge| dot(edge, direction).sign().is_gt());
        outwards.fold(self.corner.clone(), |corner, edge| sum(&corner, edge))
    }

    /// Whether some point within `margin` of the solid has `normal · p + offset >= 0`.
    pub fn reaches(&self, normal: &Vector, offset: &Exact, margin: f64) -> bool {
        let height = &dot(normal, &self.farthest(normal)) + offset;
        let reach = &self.radius + &exact(margin);
        height.sign().is_ge() || &height * &height <= &(&reach * &reach) * &dot(normal, normal)
    }

    /// Whether the gap to `other` is at most `margin`, by the algorithm of Gilbert, Johnson and
    /// Keerthi (1988). Without rounding it always ends, and needs no tolerance.
    pub fn is_within(&self, margin: f64, other: &Self) -> bool {
        let difference = Self {
            corner: sum(&self.corner, &negated(&other.corner)),
            edges: self.edges.iter().cloned().chain(other.edges.iter().map(negated)).collect(),
            radius: &(&self.radius + &other.radius) + &exact(margin),
        };
        let limit = &difference.radius * &difference.radius;
        let mut simplex = vec![difference.corner.clone()];
        loop {
            let (point, weight) = reduce(&mut simplex);
            let square = dot(&point, &point);
            if square <= &limit * &(&weight * &weight) {
                return true;
            }
            let corner = difference.farthest(&negated(&point));
            let gap = dot(&corner, &point);
            if gap.sign().is_gt() && &gap * &gap > &limit * &square {
                return false;
            }
            simplex.insert(0, corner);
        }
    }
}

/// Cuts `simplex` down to the face nearest the origin, which has its first corner, and returns the
/// nearest point as a numerator and a denominator.
fn reduce(simplex: &mut Vec<Vector>) -> (Vector, Exact) {
    for choice in (1..1 << simplex.len()).step_by(2) {
        let chosen = simplex.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
        let face: Vec<_> = chosen.map(|(_, corner)| corner.clone()).collect();
        let Some((point, weight)) = foot(&face) else { continue };
        let square = dot(&point, &point);
        if simplex.iter().all(|corner| &dot(corner, &point) * &weight >= square) {
            *simplex = face;
            return (point, weight);
        }
    }
    unreachable!("some face is the nearest")
}

/// The origin's projection on `face` by Cramer's rule, if it falls strictly inside.
fn foot(face: &[Vector]) -> Option<(Vector, Exact)> {
    let back = negated(&face[0]);
    let edges: Vec<_> = face[1..].iter().map(|corner| sum(corner, &back)).collect();
    let against = |vector: &Vector| edges.iter().map(|edge| dot(edge, vector)).collect::<Vec<_>>();
    let gram: Vec<_> = edges.iter().map(against).collect();
    let weight = determinant(&gram);
    let (mut point, mut rest) = (scaled(&face[0], &weight), weight.clone());
    for (index, edge) in edges.iter().enumerate() {
        let mut rows = gram.clone();
        rows[index] = against(&back);
        let share = Some(determinant(&rows)).filter(|share| share.sign().is_gt())?;
        (point, rest) = (sum(&point, &scaled(edge, &share)), &rest - &share);
    }
    rest.sign().is_gt().then_some((point, weight))
}

#[test]
fn known_gaps_are_measured_exactly() {
    let cube = Solid::new(Aabb::new([-1.0; 3], [1.0; 3]));
    let gaps = [
        (Solid::new([3.0, 4.0, 7.0]), 7.0),
        (Solid::new(Sphere::new([4.0, 5.0, 0.5], 2.0)), 3.0),
        (Solid::new(Aabb::new([-9.0, 1.5, 0.0], [9.0, 2.0, 0.0])), 0.5),
        (Solid::new([0.0, 8.0, 0.0]).swept([4.0, -3.0, 0.0], f32::INFINITY), 5.0),
    ];
    for (solid, gap) in gaps {
        assert!(solid.is_within(gap, &cube) && !solid.is_within(f64::next_down(gap), &cube));
    }
    assert!(Solid::new([0.1, 0.2, 0.3]).is_within(0.0, &cube));
}
