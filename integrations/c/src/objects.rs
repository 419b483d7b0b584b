//! Reading back what a container holds.

use bytemuck::Zeroable;
use cullet::Queries;

use crate::field::CulletField;
use crate::output::{CulletIds, Output, Slots};
use crate::pointer::shared;
use crate::properties::CulletProperties;
use crate::query::{CulletQuery, Verb, search};
use crate::record::CulletShape;
use crate::scene::CulletScene;
use crate::status::{CulletStatus, boundary, refuse};

/// The ids of a scene's objects.
pub const CULLET_SCENE_OBJECTS: u32 = 0;
/// The keys of the chunks that are attached to a scene.
pub const CULLET_SCENE_CHUNKS: u32 = 1;

/// Writes the shape under each of `count` ids (`uint32_t`) to `shapes`. One that is absent, or that
/// the query's layers or filter leave out, has the kind zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_get(
    query: *const CulletQuery,
    ids: CulletField,
    count: usize,
    shapes: *mut CulletShape,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (ids, shapes) = (ids.open("ids", count)?, Slots::open("shapes", shapes, count)?);
        search(query, Verb::Whole, |search, _| {
            shapes.fill(ids.iter().map(|id| CulletShape::of(search.query.shape_of(id))));
            Ok(())
        })
    })
}

/// Writes those of the object under each of `count` ids (`uint32_t`) to `properties`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_properties(
    scene: *const CulletScene,
    ids: CulletField,
    count: usize,
    properties: *mut CulletProperties,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (scene, ids) = (shared("scene", scene)?.0.get()?, ids.open("ids", count)?);
        let of = |id| scene.properties(id).map_or(Zeroable::zeroed(), CulletProperties::of);
        Slots::open("properties", properties, count)?.fill(ids.iter().map(of));
        Ok(())
    })
}

/// Copies one `CULLET_SCENE_*` list, in an order that depends only on the edits made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_read(
    scene: *const CulletScene,
    list: u32,
    ids: *mut CulletIds,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (scene, ids) = (shared("scene", scene)?.0.get()?, Output::ids(ids)?);
        match list {
            CULLET_SCENE_OBJECTS => ids.write_each(scene.len(), scene.iter().map(|(id, _)| id)),
            CULLET_SCENE_CHUNKS => ids.write_each(scene.chunks().count(), scene.chunks()),
            _ => refuse!(CULLET_ERROR_UNSUPPORTED, "{list} is no known list"),
        }
    })
}

/// Writes six floats to `bounds`: the min and the max of the box around all valid objects. If there
/// are none, the min lies above the max.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_bounds(
    scene: *const CulletScene,
    bounds: *mut f32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        Slots::put("bounds", bounds.cast(), shared("scene", scene)?.0.get()?.bounds())
    })
}
