//! The shape and the settings that characters share.

use cullet::Controller;

use crate::handle::{self, Handle};
use crate::pointer::{Growing, exclusive, optional, sized};
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, Result, boundary, refuse};

/// Walks characters of one convex shape. It holds only settings, so any number can share it.
#[derive(Default)]
pub struct CulletController(Handle<Option<Controller>>);

impl CulletController {
    pub(crate) fn get(&self) -> Result<&Controller> {
        let Some(controller) = self.0.get()? else {
            refuse!(CULLET_ERROR_INVALID, "the controller has not been set")
        };
        Ok(controller)
    }
}

/// How characters walk. Each pointer may be null, for its default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletSettings {
    /// `sizeof(CulletSettings)`.
    pub size: usize,
    /// One convex shape, around the character's position.
    pub shape: CulletShapes,
    /// Three floats: which way is up. The default is +y.
    pub up: *const f32,
    /// The steepest ground, in radians. The default is 45 degrees.
    pub slope: *const f32,
    /// The highest step that it climbs. The default is 15% of its height.
    pub step: *const f32,
    /// How deep a step must be. The default is an eighth of its width.
    pub tread: *const f32,
    /// How far it goes down to stay on the ground. The default is the step, or 15% of its height if
    /// that is more.
    pub snap: *const f32,
    /// The gap that it keeps. The default is 1% of its width or height, whichever is less.
    pub skin: *const f32,
    /// How far its ground may carry it in one step. The default is ten times its height or width,
    /// whichever is more.
    pub carry: *const f32,
    /// The layers of platforms that stop it only from above.
    pub one_way: u64,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletSettings {}

/// A controller that is yet to be set. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_controller_new() -> *mut CulletController {
    handle::new()
}

/// Frees a controller. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_controller_free(controller: *mut CulletController) {
    // SAFETY: the header's rules on ownership.
    unsafe { handle::free(controller) }
}

/// Replaces all settings. One that makes no sense is refused by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_controller_set(
    controller: *mut CulletController,
    settings: *const CulletSettings,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let given = sized("settings", settings)?;
        let mut made = Controller::new(Shapes::open(&given.shape, 1)?.get(0))?;
        if let Some(up) = optional(given.up.cast::<[f32; 3]>()) {
            made = made.with_up(up)?;
        }
        let setters = [
            Controller::with_slope,
            Controller::with_step,
            Controller::with_tread,
            Controller::with_snap,
            Controller::with_skin,
            Controller::with_carry,
        ];
        let values = [given.slope, given.step, given.tread, given.snap, given.skin, given.carry];
        for (set, value) in setters.into_iter().zip(values) {
            if let Some(value) = optional(value) {
                made = set(made, value)?;
            }
        }
        exclusive("controller", controller)?.0.set(Some(made.with_one_way(given.one_way)))
    })
}
