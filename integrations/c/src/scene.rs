//! Scenes and their edits.

use std::ptr::null;

use cullet::Scene;

use crate::change::{Change, CulletChange};
use crate::flags::CULLET_PARALLEL;
use crate::handle::{self, Handle};
use crate::output::Slots;
use crate::pointer::{exclusive, shared, sized_array};
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, Result, boundary, known_flags, refuse};
use crate::threads::{self, CulletScheduler, Threads};

/// Up to 2^27 shapes of any kinds under the caller's own ids, in a tree that keeps itself in shape.
/// A query's cost follows its result, not the number of objects.
#[derive(Default)]
pub struct CulletScene(pub(crate) Handle<Scene>);

/// An empty scene. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_scene_new() -> *mut CulletScene {
    handle::new()
}

/// An empty scene with room for so many objects, up to its limit. That spares a frame the copy that
/// growing takes. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_scene_new_with_capacity(objects: usize) -> *mut CulletScene {
    Box::into_raw(Box::new(CulletScene(Handle::new(Scene::with_capacity(objects)))))
}

/// Frees a scene. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_free(scene: *mut CulletScene) {
    // SAFETY: the header's rules on ownership.
    unsafe { handle::free(scene) }
}

/// Gives back all memory that the objects do not need. Like an edit, it can change the order of
/// results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_shrink_to_fit(scene: *mut CulletScene) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        unsafe { exclusive("scene", scene) }?.0.change(|scene| {
            scene.shrink_to_fit();
            Ok(())
        })
    })
}

/// Writes the number of objects to `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_count(
    scene: *const CulletScene,
    count: *mut usize,
) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        let (scene, count) = unsafe { (shared("scene", scene)?, Slots::open("count", count, 1)?) };
        count.fill(std::iter::once(scene.0.get()?.len()));
        Ok(())
    })
}

/// Makes `count` changes in order and commits them together, usually once a frame. If one is
/// refused, none is made. Room that they free is not counted towards the limit on objects until
/// the next call. `flags` is zero or `CULLET_PARALLEL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_edit(
    scene: *mut CulletScene,
    changes: *const CulletChange,
    count: usize,
    flags: u32,
) -> CulletStatus {
    // SAFETY: the contract is the same.
    unsafe { cullet_scene_edit_with(scene, changes, count, flags, null()) }
}

/// `cullet_scene_edit` with a `scheduler`, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_edit_with(
    scene: *mut CulletScene,
    changes: *const CulletChange,
    count: usize,
    flags: u32,
    scheduler: *const CulletScheduler,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        known_flags("flags", flags, CULLET_PARALLEL)?;
        let threads = threads::open(flags, scheduler)?;
        let changes = sized_array("changes", changes, count)?.map(|change| Change::open(change?));
        // Opening the changes once to check them and again to make them needs no memory.
        exclusive("scene", scene)?.0.change(|scene| {
            check(scene, changes.clone())?;
            let mut edit = threads.edit(scene);
            changes.into_iter().try_for_each(|change| change?.apply(&mut edit))
        })
    })
}

/// Gives each object the shape whose index is its id, and keeps its properties. When nearly all
/// move, this is faster than `CULLET_CHANGE_SET`. Every id in the scene must be less than `count`.
/// `flags` is zero or `CULLET_PARALLEL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_move_all(
    scene: *mut CulletScene,
    shapes: *const CulletShapes,
    count: usize,
    flags: u32,
) -> CulletStatus {
    // SAFETY: the contract is the same.
    unsafe { cullet_scene_move_all_with(scene, shapes, count, flags, null()) }
}

/// `cullet_scene_move_all` with a `scheduler`, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_move_all_with(
    scene: *mut CulletScene,
    shapes: *const CulletShapes,
    count: usize,
    flags: u32,
    scheduler: *const CulletScheduler,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        known_flags("flags", flags, CULLET_PARALLEL)?;
        let (threads, shapes) = (threads::open(flags, scheduler)?, Shapes::open(shapes, count)?);
        exclusive("scene", scene)?.0.change(|scene| {
            if let Some((id, _)) = scene.iter().find(|&(id, _)| id as usize >= count) {
                refuse!(CULLET_ERROR_INVALID, "the scene has the id {id}, but {count} shapes came");
            }
            let shape_of = |id: u32| Some(shapes.get(id as usize));
            match threads {
                Threads::One => scene.edit().set_all(shape_of),
                _ => threads.edit(scene).par_set_all(shape_of),
            }
            Ok(())
        })
    })
}

/// Refuses changes that are malformed, or that might overfill the scene.
fn check(scene: &Scene, changes: impl Iterator<Item = Result<Change>> + Clone) -> Result {
    let mut sets = 0usize;
    for change in changes.clone() {
        sets = sets.saturating_add(change?.set_ids().len());
    }
    // Ids are looked up only near the limit, where moving an object must still be possible.
    let room = Scene::MAX_LEN - scene.len();
    let mut new = changes.flatten().flat_map(|c| c.set_ids()).filter(|&id| scene.get(id).is_none());
    if sets > Scene::MAX_LEN || (sets > room && new.nth(room).is_some()) {
        refuse!(CULLET_ERROR_TOO_MANY, "a scene holds at most {} objects", Scene::MAX_LEN);
    }
    Ok(())
}
