//! Changing single objects of a flat store.

use cullet::Capsules;
use cullet_c::*;

use crate::calls::*;
use crate::level::*;
use crate::world::*;

#[test]
fn objects_are_set_added_and_removed_as_in_rust() {
    let (mut c, mut rust) = (CulletStore::default(), (0..6).map(capsule).collect::<Capsules>());
    let (store, capsules, balls, triangles) =
        (&raw mut c, each(20, capsule), each(2, ball), each(2, triangle));
    let later = in_threes(CULLET_CAPSULES, &capsules[10..]);
    // SAFETY: the handle is borrowed, and there are at least as many shapes as each call says.
    unsafe {
        let set = |ids: &[u32], shapes| cullet_store_set(store, field(ids), &shapes, ids.len());
        let remove = |ids: &[u32]| cullet_store_remove(store, field(ids), ids.len());
        ok(set(&[0, 1], interleaved(CULLET_AABBS, &[ball(0).bounds(); 2])));
        assert_eq!(value(|out| cullet_store_count(store, out)), 2);
        ok(cullet_store_fill(store, &in_threes(CULLET_CAPSULES, &capsules), 6));
        ok(set(&[2, 6, 7, 6], later));
        rust.extend([capsule(13), capsule(12)]);
        rust.set(2, capsule(10));
        ok(remove(&[0, 3]));
        [0, 3].into_iter().for_each(|id| _ = rust.swap_remove(id));

        refused(CULLET_ERROR_INVALID, "id 7", set(&[0, 7], later));
        refused(CULLET_ERROR_INVALID, "id 5", remove(&[0, 5]));
        refused(
            CULLET_ERROR_INVALID,
            "another kind",
            set(&[0], interleaved(CULLET_SPHERES, &balls)),
        );
        let triangles = in_threes(CULLET_TRIANGLES, &triangles);
        refused(CULLET_ERROR_INVALID, "use a scene", set(&[0], triangles));
        refused(CULLET_ERROR_INVALID, "use a scene", cullet_store_fill(store, &triangles, 2));

        assert_eq!(value(|out| cullet_store_count(store, out)), rust.len());
        let (query, ids) = (CulletQuery { store, ..blank() }, each(6, |id| id));
        let expected: Vec<_> = rust.iter().map(|it| record(&it.into())).collect();
        same(&array(6, |out| cullet_get(&query, field(&ids), 6, out)), &expected, 6);
    }
}
