//! The slab test: a moving box, or a ray, against a box.

use core::array::from_fn;
use core::hint::select_unpredictable;

use super::Aabb;
use super::float::{ROUNDING, max, min};

/// Stretches exits and `t_max` past the roundings of an entry and an exit together.
pub(crate) const STRETCH: f32 = 1.0 + 8.0 * ROUNDING;

/// Beyond this a coordinate can overflow a difference, and a speed has an imprecise reciprocal.
const HUGE: f32 = 1e30;

/// A motion prepared for the slab test (Kay and Kajiya, 1986), with exits stretched as in Ize,
/// "Robust BVH Ray Traversal" (JCGT, 2013).
///
/// The test is monotone: a larger box never fails where a smaller one passes, and is never entered
/// later. `kernel::cast` repeats these operations in this order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slabs {
    /// The faces of a box that are met first, and last.
    pub near: [Face; 3],
    pub far: [Face; 3],
    /// The mover's leading side.
    pub front: [f32; 3],
    /// The mover's trailing side.
    pub back: [f32; 3],
    /// Turns a distance into an entry time. Infinite on an axis without motion.
    pub to_entry: [f32; 3],
    /// Turns a distance into a stretched exit time.
    pub to_exit: [f32; 3],
    /// The largest `t` that is reported. Finite.
    pub last: f32,
    /// The largest entry time that counts as a hit.
    pub limit: f32,
}

impl Slabs {
    /// Takes a valid box, a finite velocity, and a `t_max` of at least zero.
    #[inline(always)]
    pub fn new(mover: &Aabb, velocity: [f32; 3], t_max: f32) -> Self {
        let still = velocity.iter().fold(true, |still, &speed| still & (speed == 0.0));
        let t_max = if still { 0.0 } else { t_max + 0.0 };
        let backward = velocity.map(f32::is_sign_negative);
        let front = from_fn(|k| select_unpredictable(backward[k], mover.min[k], mover.max[k]));
        let scales: [_; 3] = from_fn(|k| scales(velocity[k], front[k]));
        Self {
            near: from_fn(|k| Face::new(k, backward[k])),
            far: from_fn(|k| Face::new(k, !backward[k])),
            front,
            back: from_fn(|k| select_unpredictable(backward[k], mover.max[k], mover.min[k])),
            to_entry: from_fn(|k| scales[k].0),
            to_exit: from_fn(|k| scales[k].1),
            last: min(t_max, f32::MAX),
            limit: t_max * STRETCH,
        }
    }

    /// When the mover first touches a valid box.
    #[inline]
    pub fn entry(&self, aabb: &Aabb) -> Option<f32> {
        let faces: &[f32; 6] = bytemuck::cast_ref(aabb);
        let (mut entry, mut exit, mut beside) = (0.0, self.limit, false);
        for k in 0..3 {
            let (near, far) = (faces[self.near[k] as usize], faces[self.far[k] as usize]);
            let enters = (near - self.front[k]) * self.to_entry[k];
            // Zero times infinity is NaN: the mover slides along a face, and `max` and `min`
            // keep their second operand.
            entry = max(enters, entry);
            exit = min((far - self.back[k]) * self.to_exit[k], exit);
            beside |= self.to_entry[k].is_infinite() & (enters > 0.0);
        }
        ((entry <= exit) & !beside).then_some(min(entry, self.last))
    }

    /// The largest entry time that can still be reported as `t` or less.
    #[inline(always)]
    pub fn limit_for(&self, t: f32) -> f32 {
        if t < self.last { t } else { self.limit }
    }
}

/// The factors that turn a distance along one axis into an entry time and an exit time.
#[inline(always)]
fn scales(speed: f32, front: f32) -> (f32, f32) {
    let inverse = 1.0 / speed;
    let (to_entry, to_exit) = (inverse, inverse * STRETCH);
    // Outside the exact range, enter sooner and leave later than any rounding could.
    if max(max(speed.abs(), inverse.abs()), front.abs()) <= HUGE || speed == 0.0 {
        (to_entry, to_exit)
    } else if speed.abs() > HUGE || (HUGE..=f32::MAX).contains(&front.abs()) {
        (0.0, to_exit * 2.0)
    } else {
        (to_entry.clamp(f32::MIN, f32::MAX), to_exit)
    }
}

/// A face of a box, numbered as its field is. An index of this type needs no bounds check.
#[derive(Clone, Copy, Debug, Default)]
#[repr(u32)]
pub(crate) enum Face {
    #[default]
    MinX,
    MinY,
    MinZ,
    MaxX,
    MaxY,
    MaxZ,
}

impl Face {
    /// The `max` on `axis` if `high`, and otherwise the `min`.
    #[inline(always)]
    pub fn new(axis: usize, high: bool) -> Self {
        let (low_face, high_face) =
            [(Self::MinX, Self::MaxX), (Self::MinY, Self::MaxY), (Self::MinZ, Self::MaxZ)][axis];
        select_unpredictable(high, high_face, low_face)
    }
}
