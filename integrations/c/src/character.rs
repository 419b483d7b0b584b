//! The state of one character.

use bytemuck::{Pod, Zeroable};
use cullet::{Character, Touch};

use crate::handle::{self, Handle};
use crate::output::Slots;
use crate::pointer::{exclusive, optional, shared, vector};
use crate::status::{CulletStatus, Result, boundary, refuse};
use crate::surfaces::CULLET_NO_TRIANGLE;

/// Where a player or a creature is, and what it stands on.
pub struct CulletCharacter(pub(crate) Handle<Character>);

impl Default for CulletCharacter {
    fn default() -> Self {
        Self(Handle::new(Character::new([0.0; 3])))
    }
}

impl CulletCharacter {
    fn update(&mut self, update: impl FnOnce(&mut Character)) -> Result {
        let mut character = *self.0.get()?;
        update(&mut character);
        self.0.set(character)
    }
}

/// Where a character met an object.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletTouch {
    /// The object.
    pub id: u32,
    /// On the object's surface.
    pub point: [f32; 3],
    /// Of unit length, towards the character.
    pub normal: [f32; 3],
    /// The triangle's index, or `CULLET_NO_TRIANGLE`.
    pub triangle: u32,
}

/// Where a character is.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletStance {
    /// Where its shape has its origin.
    pub position: [f32; 3],
    /// 1 if it stands on something, or else 0.
    pub is_grounded: u32,
    /// What it stands on, or else zeros.
    pub ground: CulletTouch,
}

impl CulletTouch {
    pub(crate) fn of(Touch { id, point, normal, triangle, .. }: Touch) -> Self {
        Self { id, point, normal, triangle: triangle.unwrap_or(CULLET_NO_TRIANGLE) }
    }
}

impl CulletStance {
    pub(crate) fn of(character: &Character) -> Self {
        Self {
            position: character.position(),
            is_grounded: character.is_grounded().into(),
            ground: character.ground().map_or(Zeroable::zeroed(), CulletTouch::of),
        }
    }
}

/// # Safety
///
/// As [`vector`].
unsafe fn finite(name: &str, pointer: *const f32) -> Result<[f32; 3]> {
    // SAFETY: this function's contract.
    let vector = unsafe { vector(name, pointer) }?;
    if !vector.iter().all(|value| value.is_finite()) {
        refuse!(CULLET_ERROR_INVALID, "{name} is not finite");
    }
    Ok(vector)
}

/// A character at the origin. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_character_new() -> *mut CulletCharacter {
    handle::new()
}

/// Frees a character. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_character_free(character: *mut CulletCharacter) {
    // SAFETY: the header's rules on ownership.
    unsafe { handle::free(character) }
}

/// Puts a character at `position` (three floats), through whatever lies between. It finds its
/// ground in its next step. `id` may be null, or names its own object: it passes through that, and
/// other characters run into it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_character_place(
    character: *mut CulletCharacter,
    position: *const f32,
    id: *const u32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let placed = Character::new(finite("position", position)?);
        exclusive("character", character)?
            .0
            .set(optional(id).map_or(placed, |id| placed.with_id(id)))
    })
}

/// Takes a character along with `cullet_scene_shift`. It keeps its ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_character_shift(
    character: *mut CulletCharacter,
    offset: *const f32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let offset = finite("offset", offset)?;
        exclusive("character", character)?.update(|character| character.shift(offset))
    })
}

/// Lets a character fall through the one-way platform that it stands on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_character_drop_through(
    character: *mut CulletCharacter,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { exclusive("character", character)?.update(Character::drop_through) })
}

/// Writes where a character is to `stance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_character_read(
    character: *const CulletCharacter,
    stance: *mut CulletStance,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        Slots::put("stance", stance, CulletStance::of(shared("character", character)?.0.get()?))
    })
}
