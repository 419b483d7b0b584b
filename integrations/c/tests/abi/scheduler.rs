//! An engine's own job system is asked, and changes no result.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cullet::{Broadphase, Hit, Mesh, PairFinder, PairOptions, Queries, Ray, Scene, Sphere};
use cullet_c::*;

use crate::calls::*;
use crate::casts::casts;
use crate::characters::{character, controller, settings, step};
use crate::level::*;
use crate::world::*;

/// Runs half of the jobs on another thread, and leaves the rest. It counts the calls at `calls`.
unsafe extern "C" fn schedule(calls: *mut c_void, count: usize, job: CulletJob, jobs: *mut c_void) {
    // SAFETY: the test passes its counter.
    unsafe { &*calls.cast::<AtomicUsize>() }.fetch_add(1, Relaxed);
    let jobs = jobs.expose_provenance();
    // SAFETY: the scope ends before this function returns.
    let run = move || (0..count / 2).for_each(|_| unsafe { job.unwrap()(jobs as *mut c_void) });
    std::thread::scope(|scope| drop(scope.spawn(run)));
}

/// Runs `check` with a scheduler, and with a function that says whether that has been asked since.
fn with_scheduler(check: impl FnOnce(*const CulletScheduler, &dyn Fn() -> bool)) {
    let calls = AtomicUsize::new(0);
    let user = (&raw const calls).cast_mut().cast();
    check(&CulletScheduler { schedule: Some(schedule), user }, &|| calls.swap(0, Relaxed) > 0);
}

const MANY: u32 = 12_000;

fn bead(id: u32, height: f32) -> Sphere {
    Sphere::new([(id % 200) as f32, height, (id / 200) as f32 * 2.0], 0.55)
}

#[test]
fn edits_queries_views_and_pairs_use_it() {
    let (mut c, mut rust, count) = (CulletScene::default(), Scene::new(), MANY as usize);
    let (low, high, scene) =
        (each(MANY, |id| bead(id, 0.0)), each(MANY, |id| bead(id, 3.0)), &raw mut c);
    let (origins, down) = (each(3000, |id| bead(id, 9.0).center), vec![[0.0, -1.0, 0.0]; 3000]);
    let (mut pairs, mut twin, mut seen) =
        (CulletBroadphase::default(), Broadphase::new(), CulletVisibility::default());
    // SAFETY: the handles are borrowed, and the fields have as many values as the calls say.
    with_scheduler(|scheduler, was_asked| unsafe {
        ok(cullet_scene_edit_with(
            scene,
            &setting(interleaved(CULLET_SPHERES, &low), count),
            1,
            0,
            scheduler,
        ));
        rust.edit().extend((0..MANY).zip(low.iter().copied()));
        assert!(was_asked());
        ok(cullet_scene_move_all_with(
            scene,
            &interleaved(CULLET_SPHERES, &high),
            count,
            0,
            scheduler,
        ));
        rust.edit().set_all(|id| Some(high[id as usize]));
        assert!(
            was_asked()
                && rust
                    .iter()
                    .map(|it| it.0)
                    .eq(listed::<u32, _>(|out| cullet_scene_read(scene, 0, out)))
        );

        let (query, rays) =
            (CulletQuery { scene, scheduler, ..blank() }, casts(points(&origins), &down));
        let hits: Vec<Hit> = array(3000, |out| cullet_cast(&query, &rays, 3000, out, null_mut()));
        assert!(
            was_asked()
                && (0..3000)
                    .step_by(37)
                    .all(|k| Some(hits[k]) == rust.cast(&Ray::new(origins[k], down[k])))
        );
        let lamp = [0.0, 0.0, 0.0, 20.0];
        let view = CulletView { sphere: lamp.as_ptr(), ..blank() };
        ok(cullet_cull_views(&query, [view; 40].as_ptr(), 40, &mut seen));
        let mut expected = cullet::Visibility::new();
        rust.cull_views(&[cullet::View::sphere(Sphere::new([0.0; 3], 20.0))], &mut expected);
        assert!(was_asked());
        same(
            &listed(|out| cullet_visibility_read(&seen, 11, 0, out)),
            expected.views()[0].ids(),
            99,
        );

        let options = CulletPairOptions { scheduler, ..blank() };
        ok(cullet_broadphase_update(&mut pairs, scene, &options));
        twin.update(&rust, &PairOptions::new()).unwrap();
        assert!(
            was_asked()
                && listed::<[u32; 2], _>(|out| cullet_broadphase_read(&mut pairs, 0, out))
                    == twin.pairs()
        );
        let mut found = vec![[0u32; 2]; count];
        let mut out = CulletPairs { data: found.as_mut_ptr().cast(), capacity: count, count: 0 };
        ok(cullet_find_pairs(&CulletPairSearch { scene, ..blank() }, &options, &mut out));
        assert!(
            was_asked()
                && found[..out.count]
                    == *PairFinder::new().find(&rust, &PairOptions::new()).unwrap()
        );
    });
}

#[test]
fn meshes_and_crowds_use_it() {
    let (vertices, triangles) =
        (each(MANY, |id| bead(id, 0.0).center), each(MANY - 200, |id| [id, id + 200, id + 1]));
    let (mut mesh, walker) = (CulletGeometry::default(), controller(settings()));
    // SAFETY: the handle is borrowed, and the fields have as many values as the struct says.
    with_scheduler(|scheduler, was_asked| unsafe {
        let (vertex_count, triangle_count) = (vertices.len(), triangles.len());
        let given = CulletMesh {
            vertices: field(&vertices),
            vertex_count,
            triangles: field(&triangles),
            triangle_count,
            scheduler,
            ..blank()
        };
        ok(cullet_mesh_build(&mut mesh, &given));
        let bytes: Vec<u8> = listed(|out| cullet_geometry_save(&mesh, out));
        assert!(was_asked() && bytes == Mesh::new(&vertices, &triangles).unwrap().to_bytes());

        let world = World::of_balls();
        let walk = |query| {
            step(
                &query,
                &mut each(100, |i| character(at(i + 500), None)),
                &walker,
                &[[0.5; 3]; 100],
            )
        };
        let alone = world.sorted_query();
        assert!(walk(CulletQuery { scheduler, ..alone }) == walk(alone) && was_asked());
    });
}

#[test]
fn it_needs_its_function_and_excludes_the_pool() {
    let (mut scene, lacking) =
        (CulletScene::default(), CulletScheduler { schedule: None, user: null_mut() });
    // SAFETY: the handle is borrowed, and there are no changes.
    let mut edit = |flags, scheduler| unsafe {
        cullet_scene_edit_with(&mut scene, std::ptr::null(), 0, flags, scheduler)
    };
    refused(CULLET_ERROR_NULL, "schedule", edit(0, &raw const lacking));
    with_scheduler(|scheduler, _| {
        refused(CULLET_ERROR_INVALID, "or a scheduler", edit(CULLET_PARALLEL, scheduler))
    });
}
