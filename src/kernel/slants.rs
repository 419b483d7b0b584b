//! An oriented box as a query, against axis-aligned boxes.

use glam::DVec3;

use super::oriented::GAP_DOUBT;
use super::{Blocks, Bounds, DOUBT, magnitude, offset};
use crate::shape::float::{self, narrow, wide};
use crate::shape::{Obb, Shape};
use crate::simd::{Floats, Mask, Simd, SimdLevel, dispatch};

/// The 15 axes that can separate it from such a box, and its half width along each.
#[derive(Clone)]
pub(super) struct Slants {
    center: [f32; 3],
    /// Its face normals come first. Each has a magnitude of one.
    axes: [([f32; 3], f32); 15],
    count: usize,
    slack: f32,
}

impl Slants {
    /// `None` if the box is huge or has no volume to its axes.
    pub fn new(obb: &Obb) -> Option<Self> {
        Self::with_axes::<true>(obb)
    }

    /// Without `EDGES` it has only the face normals.
    #[inline(always)]
    fn with_axes<const EDGES: bool>(obb: &Obb) -> Option<Self> {
        let column = |j: usize| wide([0, 1, 2].map(|k| obb.transform[3 * j + k]));
        let (columns, low, high) =
            ([0, 1, 2].map(column), wide(obb.local.min), wide(obb.local.max));
        let (mut center, mut size, mut edges) = (column(3), 0.0, columns);
        for j in 0..3 {
            center += columns[j] * ((low[j] + high[j]) * 0.5);
            edges[j] *= (high[j] - low[j]) * 0.5;
            size += float::magnitude(columns[j]) * low[j].abs().max(high[j].abs());
        }
        let slack =
            size * f64::from(GAP_DOUBT) + float::magnitude(center) * f64::from(DOUBT) + 1e-30;
        let mut slants = Self {
            center: narrow(center),
            axes: Default::default(),
            count: 0,
            slack: slack as f32,
        };
        let has_faces =
            (0..3).all(|j| slants.add(columns[(j + 1) % 3].cross(columns[(j + 2) % 3]), &edges));
        for world in DVec3::AXES.into_iter().filter(|_| EDGES) {
            slants.add(world, &edges);
            // One that lies along an axis of the world is there already.
            let across = columns.iter().map(|column| column.cross(world));
            across
                .filter(|axis| axis.cmpne(DVec3::ZERO).bitmask().count_ones() > 1)
                .for_each(|axis| _ = slants.add(axis, &edges));
        }
        (has_faces && slack < 1e12).then_some(slants)
    }

    /// Adds an axis unless it has no direction, and returns whether it has one.
    #[inline(always)]
    fn add(&mut self, axis: DVec3, edges: &[DVec3; 3]) -> bool {
        let axis = axis * float::magnitude(axis).recip();
        if axis.is_finite() {
            let half_width = edges.iter().map(|edge| edge.dot(axis).abs()).sum::<f64>();
            self.axes[self.count] = (narrow(axis), half_width as f32);
            self.count += 1;
        }
        axis.is_finite()
    }

    /// The boxes that clearly overlap it, those that clearly do not, and those that it clearly
    /// holds, as bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn against<S: Simd>(&self, simd: S, boxes: &[Floats<S>; 6]) -> [u32; 3] {
        let (mut center, mut half) =
            (offset(&boxes[..3], self.center), offset(&boxes[3..], self.center));
        for k in 0..3 {
            (center[k], half[k]) = ((half[k] + center[k]) * 0.5, (half[k] - center[k]) * 0.5);
        }
        // It is infinite or NaN for a box that is, which so stays unsure.
        let slack = (magnitude(center) + magnitude(half)).mul_add(GAP_DOUBT, self.slack);
        let (mut widest, mut held) =
            (Floats::splat(simd, f32::MIN), Mask::from_bits(simd, u32::MAX));
        for (index, &([x, y, z], half_width)) in self.axes.iter().take(self.count).enumerate() {
            let distance =
                center[0].mul_add(x, center[1].mul_add(y, center[2] * z)).abs() - half_width;
            let reach = half[0].mul_add(x.abs(), half[1].mul_add(y.abs(), half[2] * z.abs()));
            widest = widest.max(distance - reach);
            if index < 3 {
                held = held & (distance + reach).lt(-slack);
            }
            if index == 2 && !(!(widest.gt(slack) | held)).any() {
                break;
            }
        }
        [widest.lt(-slack).bits() | held.bits(), widest.gt(slack).bits(), held.bits()]
    }
}

/// The `boxes` in which nothing pairs with a valid `shape` at a contact `distance`, as bits, although
/// its bounds may reach them. It is quick, and leaves out those that are in doubt.
#[inline]
pub(crate) fn passed_by(level: SimdLevel, shape: &Shape, distance: f32, boxes: &Bounds) -> u32 {
    shape.slanted_box().map_or(0, |obb| beyond_faces(level, &obb, distance, boxes))
}

#[inline(never)]
fn beyond_faces(level: SimdLevel, obb: &Obb, distance: f32, boxes: &Bounds) -> u32 {
    let Some(mut faces) = Slants::with_axes::<false>(obb) else { return 0 };
    // A pair has the slack of both its shapes.
    faces.slack = 4.0 * faces.slack + distance * (1.0 + GAP_DOUBT);
    dispatch!(level, simd => {
        let mut grown: [_; 6] = boxes.as_slice().fields(simd, 0);
        let sides = [grown[3] - grown[0], grown[4] - grown[1], grown[5] - grown[2]];
        let slack = magnitude(sides) * 1e-5;
        for k in 0..3 {
            (grown[k], grown[k + 3]) = (grown[k] - slack, grown[k + 3] + slack);
        }
        faces.against(simd, &grown)[1]
    })
}
