//! Saving, rollback, chunks and shifts.

use std::ptr::null;

use cullet::{Broadphase, PairOptions, Scene};
use cullet_c::*;

use crate::calls::*;
use crate::level::*;
use crate::world::*;

fn saved_pairs(broadphase: &CulletBroadphase) -> Vec<u8> {
    // SAFETY: the handle is borrowed.
    listed(|bytes| unsafe { cullet_broadphase_save(broadphase, bytes) })
}

#[test]
fn a_copy_and_a_loaded_world_go_on_as_the_unbroken_run() {
    let (mut world, mut pairs, mut rust) =
        (World::of_balls(), CulletBroadphase::default(), Broadphase::new());
    let mut others: [(World, CulletBroadphase); 2] = Default::default();
    let tick = |world: &mut World, pairs: &mut CulletBroadphase, tick: u32| {
        world.set(40..80, |id| ball(id + 100 * tick));
        // SAFETY: the handles are borrowed.
        unsafe {
            ok(cullet_broadphase_update(pairs, &world.c, null()));
            listed::<[u32; 2], _>(|out| cullet_broadphase_read(pairs, CULLET_LIST_BEGAN, out))
        }
    };
    tick(&mut world, &mut pairs, 1);
    rust.update(&world.rust, &PairOptions::new()).unwrap();
    rust.events();
    let (scene_bytes, pair_bytes) = (saved(&world.c), saved_pairs(&pairs));
    assert!(scene_bytes == world.rust.to_bytes() && pair_bytes == rust.to_bytes());
    // SAFETY: the handles are borrowed, and the bytes are as many as the calls say.
    unsafe {
        ok(cullet_scene_copy(&mut others[0].0.c, &world.c));
        ok(cullet_broadphase_copy(&mut others[0].1, &pairs));
        ok(cullet_scene_load(&mut others[1].0.c, scene_bytes.as_ptr().cast(), scene_bytes.len()));
        ok(cullet_broadphase_load(&mut others[1].1, pair_bytes.as_ptr().cast(), pair_bytes.len()));
        let itself = &raw mut world.c;
        ok(cullet_scene_copy(itself, itself));
    }
    let began = tick(&mut world, &mut pairs, 2);
    rust.update(&world.rust, &PairOptions::new()).unwrap();
    same(&began, rust.events().began, 10);
    for (other, pairs) in &mut others {
        assert!(saved(&other.c) == scene_bytes);
        assert_eq!(tick(other, pairs, 2), began);
        assert_same_scene(&other.c, &world.rust);
    }
}

#[test]
fn bad_bytes_are_refused_and_change_nothing() {
    let (mut level, mut pairs) = (Level::new(), CulletBroadphase::default());
    let (scene, mesh, handle) =
        (&raw mut level.world.c, &raw mut level.geometries.c[1], &raw mut pairs);
    let good = [
        level.world.rust.to_bytes(),
        level.geometries.land.to_bytes(),
        Broadphase::new().to_bytes(),
    ];
    // SAFETY: the handles are borrowed, and the bytes are as many as the calls say.
    let load = |kind, bytes: &[u8]| unsafe {
        match (kind, bytes.as_ptr().cast(), bytes.len()) {
            (0, data, size) => cullet_scene_load(scene, data, size),
            (1, data, size) => cullet_geometry_load(mesh, data, size),
            (_, data, size) => cullet_broadphase_load(handle, data, size),
        }
    };
    for (kind, bytes) in good.iter().enumerate() {
        refused(CULLET_ERROR_DAMAGED, "cut short", load(kind, &[]));
        refused(CULLET_ERROR_DAMAGED, "cut short", load(kind, &bytes[..bytes.len() - 1]));
        refused(CULLET_ERROR_DAMAGED, "not a saved", load(kind, &good[(kind + 1) % 3]));
        for at in (0..bytes.len()).step_by(bytes.len() / 40 + 1) {
            let mut changed = bytes.clone();
            changed[at] ^= 0x10;
            let status = load(kind, &changed);
            assert!([CULLET_ERROR_DAMAGED, CULLET_ERROR_UNSUPPORTED].contains(&status), "{at}");
        }
    }
    assert_same_scene(&level.world.c, &level.world.rust);
    // SAFETY: the handle is borrowed.
    let kept: Vec<u8> = listed(|out| unsafe { cullet_geometry_save(&level.geometries.c[1], out) });
    assert_eq!(kept, level.geometries.mesh.to_bytes());
}

#[test]
fn chunks_are_attached_shifted_and_detached_as_in_rust() {
    let (mut world, mut chunk, offset) = (World::of_balls(), World::default(), [300.5, 0.0, -7.0]);
    chunk.set(1000..1050, ball);
    let scene = &raw mut world.c;
    // SAFETY: the handles are borrowed, and each offset is three floats.
    unsafe {
        let attach = |key, chunk, flags| {
            cullet_scene_attach(scene, key, chunk, offset.as_ptr(), flags, null())
        };
        let read = move |list| listed::<u32, _>(|out| cullet_scene_read(scene, list, out));
        ok(attach(9, &raw const chunk.c, CULLET_PARALLEL));
        world.rust.edit().attach(9, &chunk.rust, offset).unwrap();
        ok(cullet_scene_shift(scene, offset.as_ptr()));
        world.rust.shift(offset).unwrap();
        assert_same_scene(&*scene, &world.rust);

        refused(CULLET_ERROR_INVALID, "id 1000 is in use", attach(8, &raw const chunk.c, 0));
        refused(CULLET_ERROR_INVALID, "its own chunk", attach(8, scene, 0));
        refused(CULLET_ERROR_UNSUPPORTED, "flags", attach(9, &raw const chunk.c, CULLET_SORTED));
        refused(CULLET_ERROR_INVALID, "offset", cullet_scene_shift(scene, [f32::NAN; 3].as_ptr()));
        refused(CULLET_ERROR_UNSUPPORTED, "list", cullet_scene_read(scene, 2, &mut no_room()));
        assert_eq!(read(CULLET_SCENE_CHUNKS), [9]);
        same(
            &read(CULLET_SCENE_OBJECTS),
            &world.rust.iter().map(|it| it.0).collect::<Vec<_>>(),
            250,
        );
        assert_eq!(
            array::<f64, _>(3, |out| cullet_scene_total_shift(scene, out)),
            offset.map(f64::from)
        );

        edit(
            &mut *scene,
            &[CulletChange {
                action: CULLET_CHANGE_DETACH,
                count: 2,
                ids: field(&[7u32, 9]),
                ..blank()
            }],
        );
        assert_eq!((read(CULLET_SCENE_CHUNKS).len(), read(CULLET_SCENE_OBJECTS).len()), (0, 200));
    }
}

#[test]
fn objects_are_read_back_from_a_scene_with_room() {
    let (level, ids) = (Level::new(), each(OBJECTS + 1, |id| id));
    let (scene, count) = (cullet_scene_new_with_capacity(500), ids.len());
    let mut rust = Scene::with_capacity(500);
    rust.edit().extend(each(OBJECTS, |id| (id, &level.shapes[id as usize])));
    // SAFETY: the scene is freed last, and there are `count` ids.
    unsafe {
        edit(&mut *scene, &[setting(level.mixed(), count - 1)]);
        assert_same_scene(&*scene, &rust);
        let get = |query| {
            array::<CulletShape, _>(count, |out| cullet_get(&query, field(&ids), count, out))
        };
        let found = get(CulletQuery { scene, ..blank() });
        same(&found[..count - 1], &level.shapes.iter().map(record).collect::<Vec<_>>(), 90);
        assert_eq!(found[count - 1].kind, 0);
        assert!(get(CulletQuery { scene, layers: &2, ..blank() }).iter().all(|it| it.kind == 0));
        cullet_scene_free(scene);
    }
}
