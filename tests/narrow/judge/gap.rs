//! The distance of two solids, between two certificates.

use super::Solid;
use super::double::{Double, Point};

/// Less than zero where balls overlap, down to minus their radii where the cores do.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// The gap along `axis`.
    pub least: f64,
    /// That between a point of each solid.
    pub most: f64,
    /// From the second solid to the first.
    pub(super) axis: Point,
}

/// To about twelve digits of itself, or twenty of the solids' size.
pub fn gap(a: &Solid, b: &Solid) -> Gap {
    gap_until(a, b, |gap| gap.most - gap.least <= 1e-12 * gap.most.abs())
}

/// Narrows the gap until it is `enough`, by Wolfe's search for the shortest of all the differences
/// of the cores' points. A fault in the search could only leave the two bounds far apart.
pub(super) fn gap_until(a: &Solid, b: &Solid, enough: impl Fn(&Gap) -> bool) -> Gap {
    let radii = Double::from(a.radius) + b.radius.into();
    let lowest = |axis: Point| a.farthest(-axis) - b.farthest(axis);
    let mut nearest = lowest(glam::DVec3::X.into());
    let mut gap = Gap { least: f64::NEG_INFINITY, most: f64::INFINITY, axis: nearest };
    let (mut corral, mut size) = (vec![(nearest, Double::from(1.0))], 0f64);
    let mut axis = nearest.unit();
    for _ in 0..300 {
        let length = nearest.length();
        gap.most = gap.most.min((length - radii).0);
        size = size.max(corral[corral.len() - 1].0.length().0);
        if length.0 <= 1e-26 * size {
            break;
        }
        let next = lowest(axis);
        let least = (next.dot(axis) - radii).0;
        if least > gap.least {
            (gap.least, gap.axis) = (least, axis);
        }
        let is_tight = gap.most - gap.least <= 1e-24 * size;
        if is_tight || corral.len() == 4 || enough(&gap) {
            break;
        }
        corral.push((next, Double::default()));
        let Some(shortest) = descend(&mut corral) else { break };
        axis = shortest.unit();
        nearest =
            corral.iter().fold(Point::default(), |sum, &(point, weight)| sum + point * weight);
    }
    gap
}

/// Shifts the weights towards the shortest point of the span, dropping points whose weight runs out.
fn descend(corral: &mut Vec<(Point, Double)>) -> Option<Point> {
    loop {
        let (shortest, wanted) = projection(corral)?;
        let spent = (0..corral.len()).filter(|&i| wanted[i].0 < 0.0);
        let steps = spent.map(|i| (corral[i].1 / (corral[i].1 - wanted[i]), i));
        let first = steps.reduce(|a, b| if b.0 < a.0 { b } else { a });
        let step = first.map_or(1.0.into(), |(step, _)| step);
        for ((_, weight), wanted) in corral.iter_mut().zip(wanted) {
            *weight = *weight + (wanted - *weight) * step;
        }
        let Some((_, index)) = first else { return Some(shortest) };
        corral.remove(index);
    }
}

/// The shortest point in the span of the points, and its weights, by Gram and Schmidt.
fn projection(corral: &[(Point, Double)]) -> Option<(Point, [Double; 4])> {
    let unit = |i: usize| std::array::from_fn(|k| Double::from(f64::from(u8::from(k == i))));
    let reject = |(point, weights): &mut (Point, [Double; 4]), from: &(Point, [Double; 4])| {
        let share = point.dot(from.0) / from.0.dot(from.0);
        *point = *point - from.0 * share;
        (0..4).for_each(|k| weights[k] = weights[k] - from.1[k] * share);
    };
    let (mut shortest, mut basis) = ((corral[0].0, unit(0)), Vec::new());
    for (i, &(point, _)) in corral.iter().enumerate().skip(1) {
        let mut edge: (Point, [Double; 4]) = (point - corral[0].0, unit(i));
        edge.1[0] = (-1.0).into();
        basis.iter().for_each(|earlier| reject(&mut edge, earlier));
        reject(&mut shortest, &edge);
        basis.push(edge);
    }
    // A second pass keeps the direction of a very short point at right angles to the span.
    basis.iter().for_each(|edge| reject(&mut shortest, edge));
    Some(shortest).filter(|(_, weights)| weights.iter().all(|weight| weight.0.abs() < 1e25))
}

#[test]
fn both_certificates_meet_at_a_known_distance() {
    let barrel = Solid::new(cullet::Cylinder::new([0.0; 3], [0.0, 7.0, 0.0], 1.0, 2.0));
    let found = gap(&barrel, &Solid::new(cullet::Sphere::new([3.0, 5.0, 4.0], 1.0)));
    assert!((found.least - 4.0).abs() < 1e-11 && (found.most - 4.0).abs() < 1e-11);
    assert!(gap(&barrel, &Solid::new([1.0, 0.5, 1.0])).most < 1e-20);
}
