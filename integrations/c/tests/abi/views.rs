//! Views: the objects' flags and ranges, whether a picture is still good, and misuse.

use std::ptr::{null, null_mut};

use cullet::{Aabb, Frustum, Plane, Properties, Sphere, View, Visibility};
use cullet_c::*;

use crate::world::*;

static LAMP: [f32; 4] = [1.0, 2.0, 3.0, 16.0];
static EYE: [f32; 3] = [4.0, -3.0, 2.0];

/// The view of `LAMP` in both interfaces.
fn lamp() -> (CulletView, View) {
    let c = CulletView { flags: CULLET_VIEW_HISTORY, sphere: LAMP.as_ptr(), ..blank() };
    (c, View::sphere(bytemuck::cast::<_, Sphere>(LAMP)).with_history())
}

/// Two visibilities that get the same view.
#[derive(Default)]
struct Both {
    c: CulletVisibility,
    rust: Visibility,
}

impl Both {
    fn update_c(&mut self, world: &World, views: &[CulletView]) -> CulletStatus {
        // SAFETY: the handles are borrowed, and the views' pointers are null or the test's.
        unsafe { cullet_visibility_update(&mut self.c, &world.c, views.as_ptr(), views.len(), 0) }
    }

    #[track_caller]
    fn update(&mut self, world: &World, (c, rust): (CulletView, View)) -> (Vec<u32>, bool) {
        ok(self.update_c(world, &[c]));
        world.rust.cull_views(&[rust], &mut self.rust);
        self.seen()
    }

    /// What the view sees and whether it changed. Both must agree on these and on its history.
    #[track_caller]
    fn seen(&self) -> (Vec<u32>, bool) {
        // SAFETY: the handle is borrowed.
        let read = |list| read_ids(|ids| unsafe { cullet_visibility_read(&self.c, 0, list, ids) });
        let (seen, mut changed) = (&self.rust.views()[0], 2);
        assert_eq!(read(CULLET_LIST_CURRENT), seen.ids());
        assert_eq!(read(CULLET_LIST_BEGAN), seen.entered().unwrap());
        assert_eq!(read(CULLET_LIST_ENDED), seen.left().unwrap());
        // SAFETY: the handle and the byte are borrowed.
        ok(unsafe { cullet_visibility_changed(&self.c, 0, &mut changed) });
        assert_eq!(changed, u8::from(seen.changed().unwrap()));
        (seen.ids().to_vec(), changed == 1)
    }
}

/// A world whose last update filled all three lists.
fn with_history() -> (World, Both) {
    let (mut world, mut both) = (World::of_balls(), Both::default());
    both.update(&world, lamp());
    world.set(0..40, |id| ball(id + 500));
    both.update(&world, lamp());
    let seen = &both.rust.views()[0];
    assert!(!seen.entered().unwrap().is_empty() && !seen.left().unwrap().is_empty());
    (world, both)
}

#[test]
fn flags_hide_objects_or_keep_them_in_view_until_they_are_omitted() {
    let (mut world, mut both) = (World::of_balls(), Both::default());
    let (plain, _) = both.update(&world, lamp());
    let flags: Vec<u32> = (0..COUNT).map(|id| id % 8).collect();
    world.set_properties(CulletChange { flags: field(&flags), ..blank() }, |id| {
        let has = |flag| flags[id as usize] & flag != 0;
        Properties::new()
            .with_static(has(CULLET_OBJECT_STATIC))
            .with_hidden(has(CULLET_OBJECT_HIDDEN))
            .with_never_culled(has(CULLET_OBJECT_NEVER_CULLED))
    });
    let (flagged, _) = both.update(&world, lamp());
    assert!(plain.iter().any(|id| !flagged.contains(id)));
    assert!(flagged.iter().any(|id| !plain.contains(id)));

    world.set_properties(blank(), |_| Properties::new());
    assert_eq!(both.update(&world, lamp()).0.len(), plain.len());
}

#[test]
fn an_unknown_flag_on_the_last_object_refuses_them_all() {
    let (mut world, mut both) = (World::of_balls(), Both::default());
    both.update(&world, lamp());
    let mut flags = [CULLET_OBJECT_HIDDEN; COUNT as usize];
    flags[COUNT as usize - 1] = 32;
    let (action, count) = (CULLET_CHANGE_PROPERTIES, flags.len());
    let change = CulletChange { action, count, flags: field(&flags), ..blank() };
    assert_eq!(world.edit_c(change), CULLET_ERROR_UNSUPPORTED);
    assert!(!both.update(&world, lamp()).1);
}

#[test]
fn ranges_apply_to_views_that_have_an_origin() {
    let (mut world, mut both) = (World::of_balls(), Both::default());
    let (plain, _) = both.update(&world, lamp());
    let ranges: Vec<_> =
        (0..COUNT).map(|id| [[0.0f32, 12.0], [14.0, 99.0]][id as usize % 2]).collect();
    world.set_properties(CulletChange { range: field(&ranges), ..blank() }, |id| {
        let [from, to] = ranges[id as usize];
        Properties::new().with_range(from, to)
    });
    assert_eq!(both.update(&world, lamp()).0.len(), plain.len());

    let (c, rust) = lamp();
    let view = (CulletView { origin: EYE.as_ptr(), ..c }, rust.with_origin(EYE));
    let (ranged, _) = both.update(&world, view);
    for parity in 0..2 {
        let count = |ids: &[u32]| ids.iter().filter(|&id| id % 2 == parity).count();
        assert!((1..count(&plain)).contains(&count(&ranged)));
    }
}

#[test]
fn levels_of_detail_with_one_anchor_switch_together() {
    let levels = [
        Aabb::new([8.0, 0.0, 0.0], [16.0, 2.0, 2.0]),
        Aabb::new([8.0, 0.0, 0.0], [12.0, 2.0, 2.0]),
    ];
    let (ranges, anchors) = ([[0.0, 30.0], [30.0, f32::INFINITY]], [[11.0f32, 1.0, 1.0]; 2]);
    let ranged = CulletChange {
        action: CULLET_CHANGE_PROPERTIES,
        count: 2,
        range: field(&ranges),
        ..blank()
    };
    let anchored = CulletChange { anchor: field(&anchors), ..ranged };
    let seen =
        |world: &World| [-19.0, -18.5, 40.5, 41.0].map(|x| seen_from(&world.c, [x, 1.0, 1.0]));
    let mut world = World::default();
    edit(&mut world.c, &[setting(interleaved(CULLET_AABBS, &levels), 2), anchored]);
    assert_eq!(seen(&world), [[1], [0], [0], [1]]);

    let [mut short, mut absent] = [anchored; 2];
    (short.anchor.stride, absent.anchor.data) = (8, null());
    assert_eq!(world.edit_c(short), CULLET_ERROR_STRIDE);
    assert_eq!(world.edit_c(absent), CULLET_ERROR_NULL);
    assert_eq!(seen(&world), [[1], [0], [0], [1]]);

    // Their centres differ, so without the anchor there is a gap on one side and both on the other.
    ok(world.edit_c(ranged));
    assert_eq!(seen(&world), [vec![], vec![], vec![0, 1], vec![0, 1]]);
}

#[test]
fn a_view_takes_planes_least_sizes_and_an_order() {
    let (world, mut both, (c, rust)) = (World::of_balls(), Both::default(), lamp());
    let (plain, _) = both.update(&world, lamp());
    let plane = Plane { normal: [1.0, 2.0, 0.0], distance: 3.0 };
    let frustum = CulletFrustum { planes: (&raw const plane).cast(), plane_count: 1, ..blank() };
    let half = View::frustum(Frustum::from_planes(&[plane]).unwrap()).with_history();
    for view in [
        (
            CulletView { frustum: &frustum, ..c },
            half.with_sphere(bytemuck::cast::<_, Sphere>(LAMP)),
        ),
        (CulletView { min_size: 5.0, ..c }, rust.clone().with_min_size(5.0)),
        (
            CulletView { min_angle: 0.5, origin: EYE.as_ptr(), ..c },
            rust.clone().with_min_angle(0.5).with_origin(EYE),
        ),
        (CulletView { order_from: EYE.as_ptr(), ..c }, rust.with_order(EYE)),
    ] {
        let (seen, _) = both.update(&world, view);
        assert!(!seen.is_empty() && seen != plain);
    }
}

#[test]
fn a_view_changes_only_when_something_in_it_does() {
    let (mut world, mut both) = (World::of_balls(), Both::default());
    let (seen, changed) = both.update(&world, lamp());
    assert!(changed);
    assert!(!both.update(&world, lamp()).1);

    world.set([COUNT], |_| Sphere::new([90.0; 3], 1.0));
    assert!(!both.update(&world, lamp()).1);

    world.set([seen[0]], |id| Sphere::new(at(id), ball(id).radius + 0.25));
    let (same, changed) = both.update(&world, lamp());
    assert!(changed && same.len() == seen.len());
}

#[test]
fn a_refused_update_leaves_the_views_and_their_history() {
    let (mut world, mut both) = with_history();
    world.set(40..80, |id| ball(id + 500));
    let (good, _) = lamp();
    let cases = [
        (CulletView { size: 0, ..good }, CULLET_ERROR_INVALID),
        (CulletView { kind: 5, ..good }, CULLET_ERROR_UNSUPPORTED),
        (CulletView { flags: 32, ..good }, CULLET_ERROR_UNSUPPORTED),
        (CulletView { sphere: null(), ..good }, CULLET_ERROR_NULL),
        (CulletView { kind: CULLET_VIEW_SPOT_LIGHT, sphere: null(), ..good }, CULLET_ERROR_NULL),
        (CulletView { kind: CULLET_VIEW_CUBE_FACE, sphere: null(), ..good }, CULLET_ERROR_NULL),
        (
            CulletView { kind: CULLET_VIEW_SPOT_LIGHT, direction: [0.0; 3], ..good },
            CULLET_ERROR_INVALID,
        ),
        (CulletView { kind: CULLET_VIEW_CUBE_FACE, face: 6, ..good }, CULLET_ERROR_INVALID),
    ];
    for (case, (bad, status)) in cases.into_iter().enumerate() {
        assert_eq!(both.update_c(&world, &[good, bad]), status, "case {case}");
        both.seen();
    }
    let update = |handle, scene, views, flags| {
        // SAFETY: each pointer is null or leads to a local.
        unsafe { cullet_visibility_update(handle, scene, views, 1, flags) }
    };
    let (handle, scene, views) = (&raw mut both.c, &raw const world.c, &raw const good);
    assert_eq!(update(null_mut(), scene, views, 0), CULLET_ERROR_NULL);
    assert_eq!(update(handle, null(), views, 0), CULLET_ERROR_NULL);
    assert_eq!(update(handle, scene, null(), 0), CULLET_ERROR_NULL);
    assert_eq!(update(handle, scene, views, CULLET_SORTED), CULLET_ERROR_UNSUPPORTED);
    both.seen();
    both.update(&world, lamp());
}

#[test]
fn a_refused_read_writes_only_the_count_that_a_short_buffer_needs() {
    let (_, both) = with_history();
    let seen = &both.rust.views()[0];
    let needs = [seen.ids(), seen.entered().unwrap(), seen.left().unwrap()].map(<[u32]>::len);
    let mut untouched = [777; COUNT as usize];
    let (handle, room, data) = (&raw const both.c, untouched.len(), untouched.as_mut_ptr());
    let read = |handle, view, list, data, capacity| {
        let mut ids = CulletIds { data, capacity, count: 777 };
        // SAFETY: each pointer is null or leads to a local, which has at least that capacity.
        (unsafe { cullet_visibility_read(handle, view, list, &mut ids) }, ids.count)
    };
    for (list, needed) in (0..).zip(needs) {
        assert_eq!(read(handle, 0, list, data, needed - 1), (CULLET_ERROR_SHORT_BUFFER, needed));
        assert_eq!(read(handle, 0, list, null_mut(), 0), (CULLET_ERROR_SHORT_BUFFER, needed));
    }
    assert_eq!(read(null(), 0, 0, data, room), (CULLET_ERROR_NULL, 777));
    assert_eq!(read(handle, 0, 0, null_mut(), room), (CULLET_ERROR_NULL, 777));
    assert_eq!(read(handle, 1, 0, data, room), (CULLET_ERROR_INVALID, 777));
    assert_eq!(read(handle, 0, 3, data, room), (CULLET_ERROR_UNSUPPORTED, 777));
    let mut changed = 77;
    // SAFETY: each pointer is null or leads to a local.
    unsafe {
        assert_eq!(cullet_visibility_read(handle, 0, 0, null_mut()), CULLET_ERROR_NULL);
        assert_eq!(cullet_visibility_changed(null(), 0, &mut changed), CULLET_ERROR_NULL);
        assert_eq!(cullet_visibility_changed(handle, 0, null_mut()), CULLET_ERROR_NULL);
        assert_eq!(cullet_visibility_changed(handle, 1, &mut changed), CULLET_ERROR_INVALID);
    }
    assert_eq!((untouched, changed), ([777; COUNT as usize], 77));
    both.seen();
}

#[test]
fn a_view_without_history_refuses_questions_about_the_past() {
    let (world, mut both) = with_history();
    ok(both.update_c(&world, &[CulletView { flags: 0, ..lamp().0 }]));
    let (mut ids, mut changed) = (CulletIds { data: null_mut(), capacity: 0, count: 777 }, 77);
    // SAFETY: the handle and the outputs are borrowed.
    let statuses = unsafe {
        [
            cullet_visibility_read(&both.c, 0, CULLET_LIST_BEGAN, &mut ids),
            cullet_visibility_read(&both.c, 0, CULLET_LIST_ENDED, &mut ids),
            cullet_visibility_changed(&both.c, 0, &mut changed),
        ]
    };
    assert_eq!((statuses, ids.count, changed), ([CULLET_ERROR_INVALID; 3], 777, 77));
}
