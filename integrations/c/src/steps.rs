//! Moving characters, alone or as a crowd.

use bytemuck::{Pod, Zeroable};
use cullet::{Character, Scene, Stride};

use crate::character::{CulletCharacter, CulletStance, CulletTouch};
use crate::controller::CulletController;
use crate::field::{Address, CulletField};
use crate::output::Slots;
use crate::pointer::{Growing, exclusive, shared, sized};
use crate::query::{CulletQuery, Verb, search};
use crate::record::CulletShape;
use crate::status::{CulletStatus, boundary, refuse};

/// Who moves, and where to.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletSteps {
    /// `sizeof(CulletSteps)`.
    pub size: usize,
    /// `CulletCharacter *`, each at most once.
    pub characters: CulletField,
    /// `const CulletController *`.
    pub controllers: CulletField,
    /// `float[3]`: how far each should go, gravity and jumps included. One that is not finite
    /// counts as zero.
    pub wanted: CulletField,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletSteps {}

/// What happened to a character in one step.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletStride {
    /// Where it is now.
    pub stance: CulletStance,
    /// Its shape there. If it has an id, set that object to this, with `CULLET_MIXED`.
    pub shape: CulletShape,
    /// How far it went by itself, climbing, snapping and being pushed included.
    pub moved: [f32; 3],
    /// How far its ground carried it first.
    pub carried: [f32; 3],
    /// How far its ground turned under it, in radians, anticlockwise about up.
    pub turned: f32,
    /// How deep it is left in something that it could not get out of, or zero.
    pub crushed: f32,
    /// The number of touches.
    pub touch_count: u32,
    /// What it ran into or came within two skins of, in that order.
    pub touches: [CulletTouch; 12],
}

impl CulletStride {
    fn of(stride: &Stride, character: &Character, shape: CulletShape) -> Self {
        let Stride { moved, carried, turned, crushed, .. } = *stride;
        let mut touches = [CulletTouch::zeroed(); Stride::MAX_TOUCHES];
        touches.iter_mut().zip(stride.touches()).for_each(|(to, &it)| *to = CulletTouch::of(it));
        let (stance, touch_count) = (CulletStance::of(character), stride.touches().len() as u32);
        Self { stance, shape, moved, carried, turned, crushed, touch_count, touches }
    }
}

/// Moves `count` characters through what the query finds: one player, or a whole crowd. Each rides
/// its ground, slides along walls and climbs steps. Those whose ids the query can find block each
/// other. `strides` may be null, or gets `count` strides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_step(
    query: *const CulletQuery,
    steps: *const CulletSteps,
    count: usize,
    strides: *mut CulletStride,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let given = sized("steps", steps)?;
        if count > Scene::MAX_LEN {
            refuse!(CULLET_ERROR_TOO_MANY, "more than {} characters", Scene::MAX_LEN);
        }
        let handles = given.characters.open::<Address>("characters", count)?;
        let controllers = given.controllers.open::<Address>("controllers", count)?;
        let wanted = given.wanted.open::<[f32; 3]>("wanted", count)?;
        let slots = Slots::open_optional("strides", strides, count)?;
        let character =
            |index| shared::<CulletCharacter>("a character", handles.pointer(index))?.0.get();
        let controller =
            |index| shared::<CulletController>("a controller", controllers.pointer(index))?.get();
        (0..count).try_for_each(|index| character(index).and(controller(index)).map(drop))?;
        let controller = |index| controller(index).expect("it has been checked");

        search(query, Verb::Exact, |search, scratch| {
            let addresses = scratch.addresses.refill(|all| all.extend(handles.iter()));
            addresses.sort_unstable();
            if !addresses.is_sorted_by(|a, b| a < b) {
                refuse!(CULLET_ERROR_INVALID, "a character is listed twice");
            }
            let moving =
                scratch.characters.refill(|all| all.extend((0..count).flat_map(character)));
            let (wanted, mut crowd) =
                (scratch.points.gather(wanted.iter()), scratch.crowd.take().unwrap_or_default());
            let strides = crowd.step(&search.query, moving, wanted, controller);
            for (index, moved) in moving.iter().enumerate() {
                exclusive::<CulletCharacter>("a character", handles.pointer(index))?
                    .0
                    .set(*moved)?;
            }
            if let Some(slots) = slots {
                slots.fill(strides.iter().zip(&*moving).enumerate().map(
                    |(index, (stride, it))| {
                        CulletStride::of(
                            stride,
                            it,
                            CulletShape::of(Some(controller(index).shape_of(it))),
                        )
                    },
                ));
            }
            scratch.crowd = Some(crowd);
            Ok(())
        })
    })
}
