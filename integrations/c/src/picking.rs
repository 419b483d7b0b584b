//! Rays from the screen.

use cullet::Ray;

use crate::field::CulletField;
use crate::frustum::{self, CulletFrustum};
use crate::output::Slots;
use crate::pointer::{optional, sized};
use crate::query::CulletRay;
use crate::status::{CulletStatus, boundary, refuse, unused};

/// Writes the ray under each of `count` positions (`float[2]`) to `rays`, for picking. They count
/// from the top left corner of a viewport of `width` by `height`, with clip-space y pointing up. A
/// ray has a unit direction, and runs from the near plane to the far one. `camera` needs a matrix,
/// and no flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_pick_rays(
    camera: *const CulletFrustum,
    width: f32,
    height: f32,
    positions: CulletField,
    count: usize,
    rays: *mut CulletRay,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        frustum::open(camera)?;
        let given = sized("camera", camera)?;
        unused("the camera's flags", "picking", given.flags != 0)?;
        let Some(matrix) = optional(given.matrix.cast::<[f32; 16]>()) else {
            refuse!(CULLET_ERROR_INVALID, "picking needs a camera with a matrix")
        };
        let (depth, offset) =
            (frustum::depth_range(given.depth)?, optional(given.offset.cast::<[f32; 3]>()));
        let positions = positions.open::<[f32; 2]>("positions", count)?;
        let slots = Slots::open("rays", rays.cast::<Ray>(), count)?;
        let ray = |position| {
            let mut ray = Ray::from_screen(position, [width, height], &matrix, depth)?;
            ray.origin.iter_mut().zip(offset.iter().flatten()).for_each(|(at, by)| *at += by);
            Ok(ray)
        };
        // A refusal must come before anything is written.
        positions.iter().try_for_each(|position| ray(position).map(drop))?;
        slots.try_fill(positions.iter().map(ray))
    })
}
