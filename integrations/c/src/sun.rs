//! Shadow cascades.

use cullet::{Aabb, Cascade, Frustum, Sun};

use crate::field::{CulletField, Strided};
use crate::frustum::{self, CulletFrustum};
use crate::output::Slots;
use crate::pointer::{Growing, optional, sized};
use crate::status::{CulletStatus, Result, boundary, refuse};

/// A light whose rays are parallel, and the slices of a camera that its shadow maps cover.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletSun {
    /// `sizeof(CulletSun)`.
    pub size: usize,
    /// The way that the light travels.
    pub direction: [f32; 3],
    /// The `CULLET_DEPTH_*` of the maps' matrices.
    pub depth: u32,
    /// The texels a side of a square map, at least 16. It then moves by whole texels, so that
    /// shadows do not shimmer. With zero it fits its slice tightly.
    pub resolution: u32,
    /// It needs a matrix.
    pub camera: *const CulletFrustum,
    /// Rising distances along the camera's axis. A cascade lies between each and the next.
    pub splits: *const f32,
    /// At least 2.
    pub split_count: usize,
    /// Six floats, such as `cullet_scene_bounds` gives: the near planes lie in front of that box.
    /// If it is null, empty or infinite, render with depth clamping.
    pub casters: *const f32,
    /// Optional, three doubles: `cullet_scene_total_shift`, which keeps the texels in their places.
    pub shift: *const f64,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletSun {}

/// A sun that has been checked.
pub(crate) struct Cascades {
    sun: Sun,
    camera: Frustum,
    splits: Strided<f32>,
    count: usize,
}

impl Cascades {
    /// # Safety
    ///
    /// `sun` and the pointers in it are null or valid, for as long as the result is used.
    pub(crate) unsafe fn open(sun: *const CulletSun) -> Result<Self> {
        // SAFETY: this function's contract.
        let (given, camera, splits, casters, shift) = unsafe {
            let it = sized("sun", sun)?;
            let splits = CulletField::packed(it.splits).open::<f32>("splits", it.split_count)?;
            let (casters, shift) =
                (optional(it.casters.cast()), optional(it.shift.cast::<[f64; 3]>()));
            (
                it,
                frustum::open(it.camera)?,
                splits,
                casters.unwrap_or(Aabb::EMPTY),
                shift.unwrap_or_default(),
            )
        };
        let are_sound = splits.iter().all(|split| (0.0..f32::INFINITY).contains(&split));
        if given.split_count < 2 || !are_sound || !splits.iter().is_sorted_by(|a, b| a < b) {
            refuse!(CULLET_ERROR_INVALID, "a sun needs two or more finite splits that rise from 0");
        } else if !shift.iter().all(|value| value.is_finite()) {
            refuse!(CULLET_ERROR_INVALID, "sun.shift is not finite");
        }
        let sun = Sun::new(given.direction, casters, frustum::depth_range(given.depth)?)?;
        let sun = match given.resolution {
            0 => sun,
            1..16 => refuse!(CULLET_ERROR_INVALID, "sun.resolution is less than 16"),
            texels => sun.with_resolution(texels),
        };
        Ok(Self { sun: sun.with_shift(shift), camera, splits, count: given.split_count - 1 })
    }

    pub(crate) fn get(&self, index: usize) -> Result<Cascade> {
        if index >= self.count {
            refuse!(CULLET_ERROR_INVALID, "there is no cascade {index} among {}", self.count);
        }
        let ends = [self.splits.get(index), self.splits.get(index + 1)];
        Ok(self.sun.cascades(&self.camera, &ends)?.next().expect("two splits make a cascade"))
    }
}

/// Writes 16 floats to `matrices` for each of the `split_count - 1` cascades: from the world to its
/// map's clip space, with the translation in elements 12 to 14. `CULLET_VIEW_CASCADE` finds what to
/// render with one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cascade_matrices(
    sun: *const CulletSun,
    matrices: *mut f32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let cascades = Cascades::open(sun)?;
        // What is left to refuse is the camera, and so comes before anything is written.
        Slots::open("matrices", matrices.cast(), cascades.count)?
            .try_fill((0..cascades.count).map(|index| Ok(cascades.get(index)?.matrix)))
    })
}
