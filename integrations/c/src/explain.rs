//! Why a view does not see an object.

use bytemuck::{Pod, Zeroable};
use cullet::Reason;

use crate::field::CulletField;
use crate::output::Slots;
use crate::pointer::{shared, sized};
use crate::scene::CulletScene;
use crate::status::{CulletStatus, boundary};
use crate::view::CulletView;

/// The view sees the object.
pub const CULLET_REASON_KEPT: u32 = 0;
/// There is no object under the id.
pub const CULLET_REASON_ABSENT: u32 = 1;
/// Its shape is bad.
pub const CULLET_REASON_INVALID: u32 = 2;
/// It has `CULLET_OBJECT_HIDDEN`.
pub const CULLET_REASON_HIDDEN: u32 = 3;
/// It is on none of the view's layers.
pub const CULLET_REASON_LAYERS: u32 = 4;
/// It casts no shadow, and the view is for those that do.
pub const CULLET_REASON_NO_SHADOW: u32 = 5;
/// It is past its last level of detail.
pub const CULLET_REASON_PAST_LAST_LEVEL: u32 = 6;
/// It is not in its range.
pub const CULLET_REASON_RANGE: u32 = 7;
/// It lies wholly behind a plane.
pub const CULLET_REASON_PLANE: u32 = 8;
/// It does not touch the view's sphere.
pub const CULLET_REASON_SPHERE: u32 = 9;
/// It is too small.
pub const CULLET_REASON_SIZE: u32 = 10;
/// It is behind occluders.
pub const CULLET_REASON_OCCLUDED: u32 = 11;

/// Why a view does or does not see an object. Members that do not apply are zero.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletReason {
    /// The lowest `CULLET_REASON_*` that applies.
    pub code: u32,
    /// The plane's place among the volume's.
    pub plane_index: u32,
    /// The plane's normal and distance.
    pub plane: [f32; 4],
    /// The distance that is out of range, or the diagonal that is too short.
    pub value: f32,
    /// The shortest diagonal that is seen there.
    pub min_size: f32,
}

impl CulletReason {
    fn of(reason: Reason) -> Self {
        let plain = |code| Self { code, ..Self::zeroed() };
        match reason {
            Reason::Kept => plain(CULLET_REASON_KEPT),
            Reason::Absent => plain(CULLET_REASON_ABSENT),
            Reason::Invalid => plain(CULLET_REASON_INVALID),
            Reason::Hidden => plain(CULLET_REASON_HIDDEN),
            Reason::Layers => plain(CULLET_REASON_LAYERS),
            Reason::CastsNoShadow => plain(CULLET_REASON_NO_SHADOW),
            Reason::PastLastLevel => plain(CULLET_REASON_PAST_LAST_LEVEL),
            Reason::Sphere => plain(CULLET_REASON_SPHERE),
            Reason::Occluded => plain(CULLET_REASON_OCCLUDED),
            Reason::Range { distance, .. } => {
                Self { value: distance, ..plain(CULLET_REASON_RANGE) }
            }
            Reason::Plane { index, plane, .. } => Self {
                plane_index: index as u32,
                plane: bytemuck::cast(plane),
                ..plain(CULLET_REASON_PLANE)
            },
            Reason::Size { size, min_size, .. } => {
                Self { value: size, min_size, ..plain(CULLET_REASON_SIZE) }
            }
            other => unreachable!("{other:?} has no code in the header"),
        }
    }
}

/// Writes why `view` does or does not see each of `count` ids (`uint32_t`) to `reasons`. Where that
/// comes down to occlusion, each takes as long as the view does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_explain(
    scene: *const CulletScene,
    view: *const CulletView,
    ids: CulletField,
    count: usize,
    reasons: *mut CulletReason,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (scene, view) = (shared("scene", scene)?.0.get()?, sized("view", view)?.open()?);
        let (ids, slots) = (ids.open("ids", count)?, Slots::open("reasons", reasons, count)?);
        slots.fill(ids.iter().map(|id| CulletReason::of(scene.explain(id, &view))));
        Ok(())
    })
}
