//! Structs at the sizes that they have in the earlier headers, on 64-bit targets.

use std::ffi::c_void;
use std::ptr::{self, null_mut};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cullet_c::*;

use crate::world::*;

/// The first `size` bytes of each of `structs`, end to end and each with that size. Garbage follows
/// them, so that reading too far shows.
fn cut<T: Blank>(structs: &[T], size: usize) -> Vec<u64> {
    assert!((8..=size_of::<T>()).contains(&size));
    let mut words = vec![u64::MAX; size_of_val(structs) / 8 + 4];
    for (index, value) in structs.iter().enumerate() {
        // SAFETY: the words have room for the whole structs, which begin with their size.
        unsafe {
            let start = words.as_mut_ptr().cast::<u8>().add(index * size);
            start.copy_from_nonoverlapping(ptr::from_ref(value).cast(), size);
            start.cast::<usize>().write_unaligned(size);
        }
    }
    words
}

/// The sizes below today's but for `earlier`: those that cut a field, and those never published.
fn bad_sizes<T>(earlier: &[usize]) -> impl Iterator<Item = usize> {
    (8..size_of::<T>()).filter(move |&size| !earlier.contains(&size))
}

#[test]
fn a_query_of_72_bytes_has_no_distance_callback() {
    unsafe extern "C" fn other_than(unwanted: *mut c_void, id: u32) -> i32 {
        // SAFETY: the test passes an id.
        (id != unsafe { *unwanted.cast::<u32>() }).into()
    }
    in_scene_and_store(shapes(CULLET_POINTS, &[field(&[[1.0f32; 3]; 3])]), 3, |plain| {
        let user = ptr::from_ref(&1u32).cast_mut().cast();
        let query = [CulletQuery { filter: Some(other_than), user, ..plain }];
        // SAFETY: the query has as many bytes as it says.
        let cull =
            |size, ids| unsafe { cullet_cull(cut(&query, size).as_ptr().cast(), &ahead(), ids) };
        assert_eq!(read_ids(|ids| cull(72, ids)), [0, 2]);
        assert_eq!(read_ids(|ids| cull(80, ids)), [0, 2]);
        for size in bad_sizes::<CulletQuery>(&[72, 80]) {
            let mut ids = CulletIds { data: null_mut(), capacity: 0, count: 777 };
            assert_eq!((cull(size, &raw mut ids), ids.count), (CULLET_ERROR_INVALID, 777));
            assert_eq!(message(), format!("the size of query is {size}: set it to its sizeof"));
        }
    });
}

#[test]
fn an_array_of_changes_of_144_bytes_has_no_anchors() {
    let points = [1.0f32, 2.0, 3.0, 20.0].map(|x| [x, 0.0, 0.0]);
    let (ranges, gone) = ([[0.0f32, 10.0]; 4], [1u32]);
    let ranged = CulletChange {
        action: CULLET_CHANGE_PROPERTIES,
        count: 4,
        range: field(&ranges),
        ..blank()
    };
    let changes = [
        setting(shapes(CULLET_POINTS, &[field(&points)]), 4),
        ranged,
        CulletChange { action: CULLET_CHANGE_REMOVE, count: 1, ids: field(&gone), ..blank() },
        ranged,
    ];
    // SAFETY: the handle is borrowed, and each of the four changes has as many bytes as it says.
    let edit = |scene: &mut _, words: Vec<u64>| unsafe {
        cullet_scene_edit(scene, words.as_ptr().cast(), 4, 0)
    };
    let mut scene = CulletScene::default();
    for size in bad_sizes::<CulletChange>(&[144, 160]) {
        assert_eq!(edit(&mut scene, cut(&changes, size)), CULLET_ERROR_INVALID, "{size}");
    }
    let mut mixed = cut(&changes, 144);
    mixed[3 * 144 / 8] = 160;
    assert_eq!(edit(&mut scene, mixed), CULLET_ERROR_INVALID);
    assert_eq!(seen_from(&scene, [0.0; 3]), []);

    for size in [144, 160] {
        let mut scene = CulletScene::default();
        ok(edit(&mut scene, cut(&changes, size)));
        assert_eq!(seen_from(&scene, [0.0; 3]), [0, 2]);
    }
}

#[test]
fn pair_options_of_48_bytes_have_no_filter_version() {
    unsafe extern "C" fn count(calls: *mut c_void, _: u32, _: u32) -> i32 {
        // SAFETY: the test passes its counter.
        unsafe { &*calls.cast::<AtomicU32>() }.fetch_add(1, Relaxed);
        1
    }
    let (mut scene, mut broadphase) = (CulletScene::default(), CulletBroadphase::default());
    edit(&mut scene, &[setting(shapes(CULLET_POINTS, &[field(&[[0.0f32; 3]; 2])]), 2)]);
    let calls = AtomicU32::new(0);
    let user = (&raw const calls).cast_mut().cast();
    let options = [CulletPairOptions { filter: Some(count), user, ..blank() }];
    let mut update = |size| {
        let options = cut(&options, size);
        // SAFETY: the handles are borrowed, and the options have as many bytes as they say.
        let status =
            unsafe { cullet_broadphase_update(&mut broadphase, &scene, options.as_ptr().cast()) };
        (status, calls.swap(0, Relaxed))
    };
    assert_eq!([update(48), update(48), update(56)], [(CULLET_OK, 1); 3]);
    for size in bad_sizes::<CulletPairOptions>(&[48, 56]) {
        assert_eq!(update(size), (CULLET_ERROR_INVALID, 0), "{size}");
    }
}

#[test]
fn views_of_88_bytes_and_frusta_of_40_see_what_those_of_today_do() {
    let (world, mut visibility) = (World::of_balls(), CulletVisibility::default());
    let mut seen = |view_size, frustum_size| {
        let frustum = cut(&[ahead()], frustum_size);
        let views =
            cut(&[CulletView { frustum: frustum.as_ptr().cast(), ..blank() }; 2], view_size);
        // SAFETY: the handles are borrowed, and the structs have as many bytes as they say.
        unsafe {
            match cullet_visibility_update(&mut visibility, &world.c, views.as_ptr().cast(), 2, 0) {
                CULLET_OK => Ok(read_ids(|ids| cullet_visibility_read(&visibility, 1, 0, ids))),
                status => Err(status),
            }
        }
    };
    let today = seen(size_of::<CulletView>(), size_of::<CulletFrustum>()).unwrap();
    assert!(today.len() > 50 && seen(88, 40) == Ok(today));
    assert!(bad_sizes::<CulletView>(&[88]).all(|size| seen(size, 40) == Err(CULLET_ERROR_INVALID)));
    assert!(
        bad_sizes::<CulletFrustum>(&[40]).all(|size| seen(88, size) == Err(CULLET_ERROR_INVALID))
    );
}
