//! The first core less the second, for a pair in each lane. It holds zero where the two overlap.

use glam::DVec3;

use super::Pair;
use super::real::{MOST_LANES, Real, Triple};

/// A point of the difference, and the point of the second core that it is made of.
#[derive(Clone, Copy)]
pub(super) struct Vertices<F> {
    pub point: Triple<F>,
    pub second: Triple<F>,
}

pub(super) struct Difference<'a, F> {
    pairs: &'a [&'a Pair<'a>; MOST_LANES],
    centers: [Triple<F>; 2],
    axes: [[Triple<F>; 3]; 2],
    trail: Option<Triple<F>>,
}

impl<'a, F: Real> Difference<'a, F> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(like: F, pairs: &'a [&'a Pair<'a>; MOST_LANES]) -> Self {
        let zero = Triple([like.filled(0.0); 3]);
        let (mut centers, mut axes) = ([zero; 2], [[zero; 3]; 2]);
        for side in 0..2 {
            centers[side] = Triple::gather(like, |lane| pairs[lane].cores[side].center);
            axes[side] = [
                Triple::gather(like, |lane| pairs[lane].cores[side].axes.x_axis),
                Triple::gather(like, |lane| pairs[lane].cores[side].axes.y_axis),
                Triple::gather(like, |lane| pairs[lane].cores[side].axes.z_axis),
            ];
        }
        let mut trail = None;
        if pairs[..F::LANES].iter().any(|pair| pair.trail.is_some()) {
            trail = Some(Triple::gather(like, |lane| pairs[lane].trail.unwrap_or_default()));
        }
        Self { pairs, centers, axes, trail }
    }

    /// A unit vector from the second centre to the first, which a search starts from.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn start(&self) -> Triple<F> {
        let offset = self.centers[0] - self.centers[1];
        let (length, [zero, one]) =
            (offset.dot(offset).sqrt(), [offset.0[0].filled(0.0), offset.0[0].filled(1.0)]);
        (offset * (one / length)).pick(zero.lt(length), Triple([zero, one, zero]))
    }

    /// The point that lies least far along `direction`, in those `lanes`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lowest(&self, direction: Triple<F>, lanes: F::Mask) -> Vertices<F> {
        let like = direction.0[0];
        // Each unit is asked on its own, and all else goes side by side.
        let mut local = [[[0.0; MOST_LANES]; 3]; 2];
        for (axes, (local, is_first)) in self.axes.iter().zip(local.iter_mut().zip([true, false])) {
            for (axis, local) in axes.iter().zip(local) {
                let along = axis.dot(direction);
                (if is_first { -along } else { along }).store(local);
            }
        }
        // Lanes that were stored one by one would stall a load of them all.
        let (mut vertices, mut others) = ([[None; MOST_LANES]; 2], [[DVec3::ZERO; MOST_LANES]; 2]);
        let mut rest = F::bits(lanes);
        while rest != 0 {
            let lane = rest.trailing_zeros() as usize % F::LANES;
            for (side, core) in self.pairs[lane].cores.iter().enumerate() {
                let [x, y, z] = &local[side];
                match core.cloud {
                    Some(cloud) => {
                        let direction = DVec3::new(x[lane], y[lane], z[lane]);
                        vertices[side][lane] = Some(cloud.point(cloud.farthest(like, direction)));
                    }
                    None => others[side][lane] = core.unit.support(x[lane], y[lane], z[lane]),
                }
            }
            rest &= rest - 1;
        }
        let mut points = self.centers;
        for (side, (point, [x, y, z])) in points.iter_mut().zip(&self.axes).enumerate() {
            let Triple(local) =
                Triple::gather(like, |lane| *vertices[side][lane].unwrap_or(&others[side][lane]));
            *point = *point + (*x * local[0] + *y * local[1] + *z * local[2]);
        }
        let mut point = points[0] - points[1];
        if let Some(trail) = self.trail {
            point = (point + trail).pick(trail.dot(direction).lt(like.filled(0.0)), point);
        }
        Vertices { point, second: points[1] }
    }
}
