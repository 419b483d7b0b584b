//! A triangle, and the closest point that Embree and the choice of starting points share.

use glam::Vec3A;

use super::Aabb;
use super::rng::Rng;

/// Corners, counter-clockwise from the front.
#[derive(Clone, Copy)]
pub struct Triangle(pub [Vec3A; 3]);

impl Triangle {
    pub fn bounds(&self) -> Aabb {
        let [a, b, c] = self.0;
        Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    /// Points out of the front, and is as long as twice the area.
    pub fn normal(&self) -> Vec3A {
        let [a, b, c] = self.0;
        (b - a).cross(c - a)
    }

    /// Uniform over the area.
    pub fn random_point(&self, rng: &mut Rng) -> Vec3A {
        let [a, b, c] = self.0;
        a.lerp(b.lerp(c, rng.unit()), rng.unit().sqrt())
    }

    /// By Voronoi regions (Ericson, Real-Time Collision Detection, 5.1.5). It may be NaN if the
    /// triangle has no area.
    #[inline(always)]
    pub fn closest_point(&self, point: Vec3A) -> Vec3A {
        let [a, b, c] = self.0;
        let (ab, ac) = (b - a, c - a);
        let along_edges = |corner: Vec3A| (ab.dot(point - corner), ac.dot(point - corner));
        let (ab_a, ac_a) = along_edges(a);
        if ab_a <= 0.0 && ac_a <= 0.0 {
            return a;
        }
        let (ab_b, ac_b) = along_edges(b);
        if ab_b >= 0.0 && ac_b <= ab_b {
            return b;
        }
        let (ab_c, ac_c) = along_edges(c);
        if ac_c >= 0.0 && ab_c <= ac_c {
            return c;
        }
        let weight_c = ab_a * ac_b - ab_b * ac_a;
        if weight_c <= 0.0 && ab_a >= 0.0 && ab_b <= 0.0 {
            return a + ab * (ab_a / (ab_a - ab_b));
        }
        let weight_b = ab_c * ac_a - ab_a * ac_c;
        if weight_b <= 0.0 && ac_a >= 0.0 && ac_c <= 0.0 {
            return a + ac * (ac_a / (ac_a - ac_c));
        }
        let weight_a = ab_b * ac_c - ab_c * ac_b;
        let (past_b, short_of_c) = (ac_b - ab_b, ab_c - ac_c);
        if weight_a <= 0.0 && past_b >= 0.0 && short_of_c >= 0.0 {
            return b + (c - b) * (past_b / (past_b + short_of_c));
        }
        a + (ab * weight_b + ac * weight_c) / (weight_a + weight_b + weight_c)
    }
}
