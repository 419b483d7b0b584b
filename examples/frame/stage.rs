//! Where the bulk of a level is. The flight and the picture take their scale from it.

use glam::{DVec3, Vec3};

use crate::object::Object;

/// Beyond this, or below its reciprocal, a camera's `f32` matrix would overflow or vanish.
const LIMIT: f64 = 1e30;

/// An object that reaches this many times as far as most do is a sky box or a stray.
const OUTLIER: f64 = 12.0;

/// A level of fewer objects leaves little to cull.
const FEW: usize = 32;

/// A finite box around a level, without its invalid, infinite and outlying objects.
pub struct Stage {
    pub center: DVec3,
    /// Above zero on every axis.
    pub size: DVec3,
    /// The height of a typical object's centre.
    pub middle: f64,
    /// The height that few objects rise above.
    pub skyline: f64,
    /// Whether it is a few meshes, which are best seen whole, from outside.
    pub is_model: bool,
}

impl Stage {
    /// The stage for any objects at all.
    pub fn around<T: Object>(objects: &[T]) -> Self {
        let corners = |object: &T| {
            let bounds = object.shape().bounds();
            [bounds.min, bounds.max].map(|corner| Vec3::from(corner).as_dvec3())
        };
        let usable = |corners: &[DVec3; 2]| corners.iter().all(|c| c.abs().max_element() <= LIMIT);
        let mut boxes: Vec<_> = objects.iter().map(corners).filter(usable).collect();
        if boxes.is_empty() {
            boxes.push([DVec3::NEG_ONE, DVec3::ONE]);
        }

        let median = |axis| quantile(&boxes, 0.5, |[min, max]| min.midpoint(max)[axis]);
        let heart = DVec3::from([0, 1, 2].map(median));
        let reach = |[min, max]: [DVec3; 2]| (heart - min).max(max - heart).max_element();
        let farthest = OUTLIER * quantile(&boxes, 0.75, reach);
        boxes.retain(|&corners| reach(corners) <= farthest);

        let [min, max] = boxes.iter().fold(boxes[0], |[a, b], &[c, d]| [a.min(c), b.max(d)]);
        let center = min.midpoint(max);
        // A point or a line needs room around it, and enough that `f32` tells positions apart.
        let least = (0.05 * (max - min).max_element()).max(1e-4 * center.abs().max_element());
        let least = if least > 1.0 / LIMIT { least } else { 1.0 };
        Self {
            center,
            size: (max - min).max(DVec3::splat(least)),
            middle: heart.y,
            skyline: quantile(&boxes, 0.98, |[_, max]| max.y),
            is_model: objects.len() < FEW && objects.iter().any(|object| object.triangles() > 0),
        }
    }
}

/// The value that `fraction` of the boxes do not exceed.
fn quantile(boxes: &[[DVec3; 2]], fraction: f64, value: impl Fn([DVec3; 2]) -> f64) -> f64 {
    let mut values: Vec<_> = boxes.iter().copied().map(value).collect();
    let rank = ((values.len() - 1) as f64 * fraction) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

#[cfg(test)]
mod tests {
    use cullet::{Aabb, Mesh};

    use super::*;

    #[test]
    fn a_few_meshes_are_a_model() {
        let mesh = Mesh::new(&[Vec3::X, Vec3::Y, Vec3::Z], &[[0_u32, 1, 2]]).unwrap();
        assert!(Stage::around(&[&mesh; FEW - 1]).is_model);
        assert!(!Stage::around(&[&mesh; FEW]).is_model);
        assert!(!Stage::around(&[mesh.bounds()]).is_model);
    }

    #[test]
    fn outliers_do_not_set_the_scale() {
        let cube = |x: f32, side: f32| Aabb::new([x; 3], [x + side; 3]);
        let mut boxes: Vec<_> = (0..10).map(|x| cube(x as f32, 1.0)).collect();
        boxes.extend([cube(1e9, 1.0), cube(-1e20, 2e20), cube(0.0, f32::INFINITY), Aabb::EMPTY]);
        let stage = Stage::around(&boxes);
        assert_eq!((stage.center, stage.size), (DVec3::splat(5.0), DVec3::splat(10.0)));
    }
}
