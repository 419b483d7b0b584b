//! The shortest way out, by trying every direction that it can take.

use glam::DVec3;

use super::{AXES, Pair, Solid, gap};
use crate::rng::Rng;

/// Beyond this many points, trying every face and every pair of edges takes too long.
const FEW: usize = 10;

/// A solid in plain `f64`, for speed.
struct Rough<'a>(Vec<DVec3>, &'a Solid);

impl<'a> Rough<'a> {
    fn new(solid: &'a Solid) -> Self {
        Self(solid.points.iter().map(|point| point.rounded() + solid.path[0]).collect(), solid)
    }

    fn reach(&self, unit: DVec3) -> f64 {
        let round = self.1.drum.map_or(0.0, |drum| {
            let axis = drum.axis.normalize();
            drum.half_height * axis.dot(unit).abs() + drum.radius * axis.cross(unit).length()
        });
        self.0.iter().fold(f64::NEG_INFINITY, |most, point| most.max(point.dot(unit))) + round
    }

    /// The directions between any two points, which include those of the edges.
    fn chords(&self) -> Vec<DVec3> {
        let mut chords: Vec<_> = self.1.drum.iter().map(|drum| drum.axis).collect();
        if self.0.len() <= FEW {
            for (i, &end) in self.0.iter().enumerate() {
                chords.extend(self.0[..i].iter().map(|&start| end - start));
            }
        }
        chords
    }
}

impl Pair {
    /// The least overlap along any direction, or minus the gap. It is never too small. It is the
    /// least there is for few points, and the best of some descents for many or for a cylinder.
    pub fn depth(&self) -> f64 {
        let [a, b] = &self.solids;
        let (apart, rough) = (gap(a, b), [a, b].map(Rough::new));
        if apart.least + a.radius + b.radius > 1e-15 * self.size {
            return -apart.least;
        }
        let keep = if self.is_2d { DVec3::new(1.0, 1.0, 0.0) } else { DVec3::ONE };
        let measure = |direction: DVec3| match (direction * keep).try_normalize() {
            Some(unit) => (rough[0].reach(-unit) + rough[1].reach(unit), unit),
            None => (f64::INFINITY, DVec3::X),
        };
        let lesser = |a: (f64, DVec3), b: (f64, DVec3)| if b.0 < a.0 { b } else { a };
        let mut best = measure(DVec3::X);
        let chords = [rough[0].chords(), rough[1].chords(), DVec3::AXES.to_vec()].concat();
        for (i, &chord) in chords.iter().enumerate() {
            for direction in chords[..i].iter().map(|other| other.cross(chord)).chain([chord]) {
                best = lesser(best, lesser(measure(direction), measure(-direction)));
            }
        }
        if [a, b].iter().any(|solid| solid.drum.is_some() || solid.points.len() > FEW) {
            let mut rng = Rng::new(0);
            for start in AXES.into_iter().chain([best.1]) {
                let (mut here, mut stride) = (measure(start), 1.0);
                for _ in 0..150 {
                    here = lesser(here, measure(here.1 + rng.vector().as_dvec3() * stride));
                    stride *= 0.955;
                }
                best = lesser(best, here);
            }
        }
        a.overlap(b, best.1)
    }
}
