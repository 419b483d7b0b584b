//! Occlusion, levels of detail, draws, and the reasons for what a view sees.

use std::ffi::c_void;

use cullet::{Aabb, Draws, Levels, Occluder, Properties, Reason, Sphere, View, Visibility};
use cullet_c::*;

use crate::calls::*;
use crate::level::*;
use crate::world::*;

static ORIGIN: [f32; 3] = [0.0; 3];
static LAMP: [f32; 4] = [0.0, 0.0, 0.0, 99.0];

pub fn lamp() -> (CulletView, View) {
    let view = CulletView { sphere: LAMP.as_ptr(), origin: ORIGIN.as_ptr(), ..blank() };
    (view, View::sphere(Sphere::new(ORIGIN, 99.0)).with_origin(ORIGIN))
}

/// A visibility behind each interface.
#[derive(Default)]
pub struct Sight {
    pub c: CulletVisibility,
    pub rust: Visibility,
}

impl Sight {
    /// Updates both, compares them, and returns what the last view sees.
    #[track_caller]
    pub fn update(&mut self, world: &World, views: &[(CulletView, View)]) -> Vec<u32> {
        let (c, rust): (Vec<_>, Vec<_>) = views.iter().cloned().unzip();
        world.rust.cull_views(&rust, &mut self.rust);
        let query = CulletQuery { scene: &world.c, ..blank() };
        // SAFETY: the handles are borrowed, and the views' pointers are the test's.
        unsafe {
            ok(cullet_cull_views(&query, c.as_ptr(), c.len(), &mut self.c));
            for (index, seen) in self.rust.views().iter().enumerate() {
                let read = |list| {
                    listed::<u32, _>(|out| cullet_visibility_read(&self.c, index, list, out))
                };
                assert_eq!(read(CULLET_LIST_CURRENT), seen.ids());
                seen.entered().inspect(|&ids| assert_eq!(read(CULLET_LIST_BEGAN), ids));
                let levels = |out| cullet_visibility_levels(&self.c, index, out);
                match seen.levels() {
                    Some(expected) => assert_eq!(listed::<u8, _>(levels), expected),
                    None => refused(CULLET_ERROR_INVALID, "LEVELS", levels(&mut no_room())),
                }
            }
        }
        self.rust.views()[views.len() - 1].ids().to_vec()
    }
}

fn c_levels(measure: u32, given: &[f32]) -> CulletLevels {
    let ends = std::array::from_fn(|k| given.get(k).copied().unwrap_or(0.0));
    CulletLevels { measure, count: given.len() as u32, ends }
}

/// Balls with levels by distance, by size and none. Some cast no shadow, and some occlude.
pub fn detailed() -> World {
    let (mut world, far, small) = (World::of_balls(), [12.0, 18.0, 26.0], [0.6, 0.3]);
    let levels = each(COUNT, |id| c_levels(id % 3 % 2, [&far[..], &small, &[]][id as usize % 3]));
    let flags =
        each(COUNT, |id| [0, CULLET_OBJECT_NO_SHADOW, CULLET_OBJECT_OCCLUDES, 0][id as usize % 4]);
    let all = [Levels::by_distance(&far).unwrap(), Levels::by_size(&small).unwrap(), Levels::ONE];
    world.set_properties(
        CulletChange { levels: field(&levels), flags: field(&flags), ..blank() },
        |id| {
            let properties = Properties::new().with_levels(all[id as usize % 3]);
            properties.with_casts_shadow(id % 4 != 1).with_occludes(id % 4 == 2)
        },
    );
    world
}

#[test]
fn each_option_of_a_view_does_what_it_does_in_rust() {
    let (world, (c, rust), (frustum, lens)) = (detailed(), lamp(), camera());
    let (c, rust) = (CulletView { flags: CULLET_VIEW_LEVELS, ..c }, rust.with_levels());
    let flagged = |flags| CulletView { flags: flags | CULLET_VIEW_LEVELS, ..c };
    let spot = CulletView {
        kind: CULLET_VIEW_SPOT_LIGHT,
        direction: [0.0, 0.0, 1.0],
        half_angle: 1.0,
        ..c
    };
    let light = View::spot_light(ORIGIN, [0.0, 0.0, 1.0], 1.0, 99.0)
        .unwrap()
        .with_origin(ORIGIN)
        .with_levels();
    let mut all = Vec::new();
    for view in [
        (c, rust.clone()),
        (CulletView { focal_length: 2.0, ..c }, rust.clone().with_focal_length(2.0)),
        (CulletView { magnification: 0.04, ..c }, rust.clone().with_magnification(0.04)),
        (flagged(CULLET_VIEW_CASTERS_ONLY), rust.clone().with_casters_only(true)),
        (
            CulletView { occlusion_camera: &frustum, ..flagged(CULLET_VIEW_OCCLUSION) },
            rust.with_occlusion_from(&lens).unwrap(),
        ),
        (spot, light.clone()),
        (
            CulletView { flags: CULLET_VIEW_LEVELS | CULLET_VIEW_NON_CASTERS, ..spot },
            light.with_casters_only(false),
        ),
    ] {
        let seen = Sight::default().update(&world, &[view]);
        assert!(!seen.is_empty() && !all.contains(&seen), "view {} changes nothing", all.len());
        all.push(seen);
    }
}

#[test]
fn history_and_hysteresis_follow_their_key_and_are_rolled_back() {
    let (world, mut sight, mut kept, key) =
        (detailed(), Sight::default(), CulletVisibility::default(), 7);
    let eyes = [ORIGIN, [1.5, 0.0, 0.0], [9.0; 3]];
    let from = |k: usize| {
        let c =
            CulletView { origin: eyes[k].as_ptr(), hysteresis: 0.2, history_key: &key, ..lamp().0 };
        (c, lamp().1.with_origin(eyes[k]).with_hysteresis(0.2).with_history_key(key))
    };
    sight.update(&world, &[from(0)]);
    let before = sight.rust.clone();
    // SAFETY: the handles are borrowed.
    ok(unsafe { cullet_visibility_copy(&mut kept, &sight.c) });
    sight.update(&world, &[from(2)]);
    // SAFETY: the handles are borrowed.
    ok(unsafe { cullet_visibility_copy(&mut sight.c, &kept) });
    sight.rust = before;
    sight.update(&world, &[lamp(), from(1)]);
    let (seen, mut fresh) = (&sight.rust.views()[1], Sight::default());
    fresh.update(&world, &[from(1)]);
    assert!(seen.entered().unwrap().len() < 20 && seen.levels() != fresh.rust.views()[0].levels());
}

#[test]
fn draws_group_ids_by_key_and_level() {
    extern "C" fn key_of(_: *mut c_void, id: u32) -> u64 {
        u64::from(id % 5) << 40
    }
    let (world, mut sight, mut expected) = (detailed(), Sight::default(), Draws::new());
    sight.update(
        &world,
        &[(CulletView { flags: CULLET_VIEW_LEVELS, ..lamp().0 }, lamp().1.with_levels())],
    );
    let (handle, user, mut room) =
        (&raw mut sight.c, std::ptr::null_mut(), [0u64; 3 * COUNT as usize]);
    let mut spare = Buffer { data: room.as_mut_ptr(), capacity: COUNT as usize, count: 0 };
    let spare = &raw mut spare;
    for (key, least) in [(Some(key_of as unsafe extern "C" fn(_, _) -> _), 12), (None, 3)] {
        sight.rust.views()[0].group_by(|id| key.map_or(0, |_| key_of(user, id)), &mut expected);
        let plain =
            expected.draws().iter().map(|it| (it.key, it.level.into(), it.offset, it.count));
        // SAFETY: the handle is borrowed, and the spare buffer has room for either kind of result.
        unsafe {
            let draws: Vec<CulletDraw> =
                listed(|out| cullet_visibility_draws(handle, 0, key, user, out, spare.cast()));
            assert!(
                draws.len() >= least
                    && draws.iter().map(|it| (it.key, it.level, it.offset, it.count)).eq(plain)
            );
            same(
                &listed(|out| cullet_visibility_draws(handle, 0, key, user, spare.cast(), out)),
                expected.ids(),
                50,
            );
            refused(
                CULLET_ERROR_INVALID,
                "no view 1",
                cullet_visibility_draws(handle, 1, key, user, &mut no_room(), &mut no_room()),
            );
        }
    }
}

#[test]
fn occluders_of_each_kind_hide_until_they_are_removed() {
    let (mut world, (frustum, lens)) = (World::of_balls(), camera());
    world.set([500, 501], |id| Sphere::new([0.0, 0.0, id as f32 - 496.0], 1.0));
    let view = [(
        CulletView { frustum: &frustum, flags: CULLET_VIEW_OCCLUSION, ..blank() },
        View::frustum(lens).with_occlusion().unwrap(),
    )];
    let count = |world: &World| {
        assert_same_scene(&world.c, &world.rust);
        Sight::default().update(world, &view).len()
    };
    let (all, ids, wall) =
        (count(&world), [500u32, 501], [Aabb::new([-9.0, -9.0, 6.0], [0.0, 9.0, 7.0])]);
    let on = |action, count| CulletChange { action, count, ids: field(&ids), ..blank() };
    ok(world.edit_c(CulletChange {
        shapes: interleaved(CULLET_AABBS, &wall),
        ..on(CULLET_CHANGE_OCCLUDERS, 1)
    }));
    world.rust.edit().set_occluder(500, wall[0]);
    let behind_one = count(&world);

    let panes =
        [-9.0f32, 9.0].map(|x| [[0.0, -9.0, 6.0], [x, -9.0, 6.0], [x, 9.0, 6.0], [0.0, 9.0, 6.0]]);
    let polygons = CulletChange {
        corners: field(panes.as_flattened()),
        corner_count: 4,
        ..on(CULLET_CHANGE_POLYGON_OCCLUDERS, 2)
    };
    ok(world.edit_c(polygons));
    let mut changes = world.rust.edit();
    (0..2)
        .for_each(|k| assert!(changes.set_occluder(ids[k], Occluder::polygon(panes[k]).unwrap())));
    changes.commit();
    let behind_both = count(&world);
    assert!(behind_both < behind_one && behind_one < all, "{behind_both} {behind_one} {all}");

    let (nine, falling, odd) = (
        [CulletLevels { count: 9, ..c_levels(0, &[]) }],
        [c_levels(0, &[2.0, 1.0])],
        [c_levels(2, &[])],
    );
    let with_levels = |action, levels| CulletChange { levels: field(levels), ..on(action, 1) };
    for (bad, status) in [
        (CulletChange { corner_count: 2, ..polygons }, CULLET_ERROR_INVALID),
        (CulletChange { corner_count: usize::MAX, ..polygons }, CULLET_ERROR_TOO_MANY),
        (CulletChange { action: CULLET_CHANGE_CLEAR, ..polygons }, CULLET_ERROR_INVALID),
        (CulletChange { flags: field(&ids), ..polygons }, CULLET_ERROR_INVALID),
        (CulletChange { shapes: points(&panes[0]), ..polygons }, CULLET_ERROR_INVALID),
        (with_levels(CULLET_CHANGE_REMOVE, &falling), CULLET_ERROR_INVALID),
        (with_levels(CULLET_CHANGE_PROPERTIES, &falling), CULLET_ERROR_INVALID),
        (with_levels(CULLET_CHANGE_PROPERTIES, &nine), CULLET_ERROR_TOO_MANY),
        (with_levels(CULLET_CHANGE_PROPERTIES, &odd), CULLET_ERROR_UNSUPPORTED),
    ] {
        let changes = [on(CULLET_CHANGE_REMOVE, 2), bad];
        // SAFETY: the handle is borrowed, and the changes' pointers lead to locals.
        assert_eq!(unsafe { cullet_scene_edit(&mut world.c, changes.as_ptr(), 2, 0) }, status);
    }
    ok(world.edit_c(on(CULLET_CHANGE_REMOVE_OCCLUDERS, 2)));
    let mut changes = world.rust.edit();
    assert!(ids.iter().all(|&id| changes.remove_occluder(id)));
    changes.commit();
    assert_eq!(count(&world), all);
}

#[test]
fn properties_are_read_back_and_every_reason_has_its_code() {
    let (mut world, ids, (frustum, lens)) = (detailed(), each(COUNT + 1, |id| id), camera());
    world.set([3], |_| Sphere::new(ORIGIN, -1.0));
    let (flags, layers) = (
        [CULLET_OBJECT_HIDDEN | CULLET_OBJECT_STATIC, 0, CULLET_OBJECT_NEVER_CULLED],
        [1u64, 2, 1],
    );
    ok(world.edit_c(CulletChange {
        action: CULLET_CHANGE_PROPERTIES,
        count: 3,
        flags: field(&flags),
        layers: field(&layers),
        range: field(&[[1.0f32, 2.0]; 3]),
        anchor: field(&[[0.0f32, 3.0, 4.0]; 3]),
        ..blank()
    }));
    let base = Properties::new().with_range(1.0, 2.0).with_anchor([0.0, 3.0, 4.0]);
    let special = [
        base.with_hidden(true).with_static(true),
        base.with_layers(2),
        base.with_never_culled(true),
    ];
    (0..).zip(special).for_each(|(id, it)| assert!(world.rust.edit().set_properties(id, it)));

    let (sphere, count) = ([0.0, 0.0, 0.0, 24.0], ids.len());
    let view = CulletView {
        frustum: &frustum,
        sphere: sphere.as_ptr(),
        layers: &1,
        min_size: 4.0,
        flags: CULLET_VIEW_OCCLUSION | CULLET_VIEW_CASTERS_ONLY,
        ..lamp().0
    };
    let rust = View::frustum(lens)
        .with_sphere(Sphere::new(ORIGIN, 24.0))
        .with_origin(ORIGIN)
        .with_layers(1)
        .with_min_size(4.0)
        .with_casters_only(true)
        .with_occlusion()
        .unwrap();
    let wall = [Aabb::new([-30.0, -30.0, 3.0], [0.0, 30.0, 4.0])];
    world.set([2 + 3 * 2], |_| Sphere::new([0.0, 0.0, 3.0], 2.0));
    ok(world.edit_c(CulletChange {
        action: CULLET_CHANGE_OCCLUDERS,
        ids: field(&[8u32]),
        ..setting(interleaved(CULLET_AABBS, &wall), 1)
    }));
    world.rust.edit().set_occluder(8, wall[0]);
    // SAFETY: there are `count` ids, and the helpers give the room.
    let (reasons, properties): (Vec<CulletReason>, Vec<CulletProperties>) = unsafe {
        let reasons = array(count, |out| cullet_explain(&world.c, &view, field(&ids), count, out));
        (reasons, array(count, |out| cullet_scene_properties(&world.c, field(&ids), count, out)))
    };
    for (&id, found) in ids.iter().zip(&reasons) {
        let reason = world.rust.explain(id, &rust);
        let names = "Kept Absent Invalid Hidden Layers CastsNoShadow PastLastLevel \
                     Range Plane Sphere Size Occluded";
        assert!(
            format!("{reason:?}").starts_with(names.split(' ').nth(found.code as usize).unwrap())
        );
        match reason {
            Reason::Range { distance, .. } => assert_eq!(found.value, distance),
            Reason::Size { size, min_size, .. } => {
                assert_eq!([found.value, found.min_size], [size, min_size])
            }
            Reason::Plane { index, plane, .. } => assert_eq!(
                (found.plane_index as usize, bytemuck::cast(found.plane)),
                (index, plane)
            ),
            _ => assert_eq!((found.value, found.plane), (0.0, [0.0; 4])),
        }
    }
    for code in 0..=CULLET_REASON_OCCLUDED {
        assert!(reasons.iter().any(|it| it.code == code), "no object has the reason {code}");
    }

    let (range, anchor, levels) = ([1.0, 2.0], [0.0, 3.0, 4.0], c_levels(0, &[f32::INFINITY]));
    for k in 0..3 {
        let (layers, flags) = (layers[k], flags[k]);
        assert_eq!(
            properties[k],
            CulletProperties { layers, exists: 1, flags, range, has_anchor: 1, anchor, levels }
        );
    }
    let brief =
        |id: usize| (properties[id].flags, properties[id].has_anchor, properties[id].levels);
    assert_eq!(brief(6), (CULLET_OBJECT_OCCLUDES, 0, c_levels(0, &[12.0, 18.0, 26.0])));
    assert_eq!(brief(13), (CULLET_OBJECT_NO_SHADOW, 0, c_levels(1, &[0.6, 0.3])));
    assert_eq!(properties[COUNT as usize], bytemuck::Zeroable::zeroed());
}
