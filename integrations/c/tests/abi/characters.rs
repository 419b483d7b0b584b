//! Characters, alone and in crowds.

use std::ptr::{null, null_mut};

use cullet::{
    Aabb, Capsule, Character, Controller, Crowd, Manifolds, Obb, Properties, Stride, Touch,
};
use cullet_c::*;

use crate::calls::*;
use crate::level::*;
use crate::world::*;

static BODY: [Capsule; 1] = [Capsule { a: [0.0, 0.4, 0.0], b: [0.0, 1.4, 0.0], radius: 0.4 }];

pub fn settings() -> CulletSettings {
    CulletSettings { shape: in_threes(CULLET_CAPSULES, &BODY), ..blank() }
}

pub fn controller(settings: CulletSettings) -> CulletController {
    let mut controller = CulletController::default();
    // SAFETY: the handle is borrowed, and the settings' pointers are the test's.
    ok(unsafe { cullet_controller_set(&mut controller, &settings) });
    controller
}

pub fn character(position: [f32; 3], id: Option<u32>) -> CulletCharacter {
    let mut character = CulletCharacter::default();
    let id = id.as_ref().map_or(null(), std::ptr::from_ref);
    // SAFETY: the handle is borrowed, and the pointers lead to locals.
    ok(unsafe { cullet_character_place(&mut character, position.as_ptr(), id) });
    character
}

fn try_step(
    query: &CulletQuery,
    who: &[*mut CulletCharacter],
    controller: &CulletController,
    wanted: &[[f32; 3]],
    strides: *mut CulletStride,
) -> CulletStatus {
    let controllers = vec![std::ptr::from_ref(controller); who.len()];
    let steps = CulletSteps {
        characters: field(who),
        controllers: field(&controllers),
        wanted: field(wanted),
        ..blank()
    };
    // SAFETY: the handles are the test's, which has a displacement and a stride for each.
    unsafe { cullet_step(query, &steps, who.len(), strides) }
}

pub fn step(
    query: &CulletQuery,
    who: &mut [CulletCharacter],
    controller: &CulletController,
    wanted: &[[f32; 3]],
) -> Vec<CulletStride> {
    let handles: Vec<_> = who.iter_mut().map(std::ptr::from_mut).collect();
    array(handles.len(), |out| try_step(query, &handles, controller, wanted, out))
}

fn stance(character: &CulletCharacter) -> CulletStance {
    // SAFETY: the handle is borrowed.
    value(|out| unsafe { cullet_character_read(character, out) })
}

#[track_caller]
fn assert_same_stride(
    found: &CulletStride,
    stride: &Stride,
    it: &Character,
    controller: &Controller,
) {
    let touch = |it: &Touch| CulletTouch {
        id: it.id,
        point: it.point,
        normal: it.normal,
        triangle: it.triangle.unwrap_or(u32::MAX),
    };
    assert_eq!(
        (found.stance.position, found.shape),
        (it.position(), record(&controller.shape_of(it)))
    );
    assert_eq!(
        (found.stance.is_grounded == 1).then_some(found.stance.ground),
        it.ground().as_ref().map(touch)
    );
    assert_eq!((found.moved, found.carried), (stride.moved, stride.carried));
    assert_eq!((found.turned, found.crushed), (stride.turned, stride.crushed));
    assert!(
        found.touches[..found.touch_count as usize]
            .iter()
            .copied()
            .eq(stride.touches().iter().map(touch))
    );
}

fn set(world: &mut World, id: u32, shape: impl Into<cullet::Shape>) {
    let shape = shape.into();
    let (ids, records) = ([id], [record(&shape)]);
    ok(world.edit_c(CulletChange {
        ids: field(&ids),
        ..setting(shapes(CULLET_MIXED, &[field(&records)]), 1)
    }));
    world.rust.edit().set(id, shape);
}

#[test]
fn a_player_walks_rides_shifts_and_rolls_back_as_in_rust() {
    let (up, values) = ([0.0, 2.0, 0.01], [0.5, 0.35, 0.15, 0.45, 0.03, 4.0]);
    let [slope, step_height, tread, snap, skin, carry] = values.each_ref().map(std::ptr::from_ref);
    let c = controller(CulletSettings {
        up: up.as_ptr(),
        slope,
        step: step_height,
        tread,
        snap,
        skin,
        carry,
        ..settings()
    });
    let rust = Controller::new(BODY[0])
        .and_then(|it| {
            it.with_up(up)?
                .with_slope(0.5)?
                .with_step(0.35)?
                .with_tread(0.15)?
                .with_snap(0.45)?
                .with_skin(0.03)?
                .with_carry(4.0)
        })
        .unwrap();
    let (mut world, mut kept) = (World::default(), CulletCharacter::default());
    set(&mut world, 1, Aabb::new([2.0, 0.0, -9.0], [4.0, 0.3, 9.0]));
    set(&mut world, 2, Aabb::new([6.0, 0.0, -9.0], [7.0, 5.0, 9.0]));
    let (mut player, mut twin) =
        ([character([0.0, 0.2, 0.0], None)], Character::new([0.0, 0.2, 0.0]));
    let (mut strides, mut kept_twin) = (Vec::new(), twin);
    for tick in 0..30 {
        let height = if tick >= 20 { 63.5 } else { -0.5 };
        // SAFETY: the handles are borrowed, and the offset is three floats.
        unsafe {
            if tick == 5 {
                ok(cullet_character_copy(&mut kept, &player[0]));
                kept_twin = twin;
            } else if tick == 8 {
                ok(cullet_character_copy(&mut player[0], &kept));
                twin = kept_twin;
            } else if tick == 20 {
                let offset = [0.0, 64.0, 0.0];
                ok(cullet_scene_shift(&mut world.c, offset.as_ptr()));
                ok(cullet_character_shift(&mut player[0], offset.as_ptr()));
                world.rust.shift(offset).unwrap();
                twin.shift(offset);
            }
        }
        set(
            &mut world,
            0,
            Obb::new([0.0, height, 0.0], [20.0, 0.5, 20.0], [0.0, 0.002 * tick as f32, 0.0, 1.0]),
        );
        let (query, wanted) = (CulletQuery { scene: &world.c, ..blank() }, [0.3, -0.1, 0.0]);
        let found = step(&query, &mut player, &c, &[wanted])[0];
        let stride = rust.step(&world.rust, &mut twin, wanted, &mut Manifolds::new());
        assert_same_stride(&found, &stride, &twin, &rust);
        assert_eq!(stance(&player[0]), found.stance);
        strides.push(found);
    }
    assert!(
        strides.iter().any(|it| it.turned != 0.0)
            && strides.iter().any(|it| it.stance.ground.id == 1)
    );
    assert!(strides[29].touches.iter().any(|it| it.id == 2));
}

#[test]
fn a_crowd_blocks_itself_as_in_rust() {
    let (mut world, mut scratch, mut crowd) =
        (World::default(), CulletScratch::default(), Crowd::new());
    let (c, rust) = (controller(settings()), Controller::new(BODY[0]).unwrap());
    set(&mut world, 99, Aabb::new([-99.0, -1.0, -9.0], [99.0, 0.0, 9.0]));
    let mut all = each(5, |id| character([id as f32, 0.0, 0.0], Some(id)));
    let mut twins = each(5, |id| Character::new([id as f32, 0.0, 0.0]).with_id(id));
    let wanted = each(5, |id| [0.2 - 0.1 * id as f32, -0.05, 0.0]);
    for _ in 0..8 {
        (0..5).for_each(|id| set(&mut world, id, rust.shape_of(&twins[id as usize])));
        let query = CulletQuery { scene: &world.c, scratch: &mut scratch, ..blank() };
        let found = step(&query, &mut all, &c, &wanted);
        let strides = crowd.step(&world.rust, &mut twins, &wanted, |_| &rust);
        (0..5).for_each(|k| assert_same_stride(&found[k], &strides[k], &twins[k], &rust));
    }
    assert!(stance(&all[4]).position[0] - stance(&all[0]).position[0] > 3.1);
}

#[test]
fn a_one_way_platform_holds_until_it_is_dropped_through() {
    let mut world = World::default();
    set(&mut world, 0, Aabb::new([-3.0, 2.9, -3.0], [3.0, 3.0, 3.0]));
    ok(world.edit_c(CulletChange {
        action: CULLET_CHANGE_PROPERTIES,
        count: 1,
        layers: field(&[2u64]),
        ..blank()
    }));
    world.rust.edit().set_properties(0, Properties::new().with_layers(2));
    let (c, rust) = (
        controller(CulletSettings { one_way: 2, ..settings() }),
        Controller::new(BODY[0]).unwrap().with_one_way(2),
    );
    let (mut player, mut twin) = ([CulletCharacter::default()], Character::new([0.0; 3]));
    for (rise, drops, stands) in [(4.0, false, 0), (-4.0, false, 1), (-1.0, true, 0)] {
        if drops {
            // SAFETY: the handle is borrowed.
            ok(unsafe { cullet_character_drop_through(&mut player[0]) });
            twin.drop_through();
        }
        let found = step(&world.sorted_query(), &mut player, &c, &[[0.0, rise, 0.0]])[0];
        let stride = rust.step(&world.rust, &mut twin, [0.0, rise, 0.0], &mut Manifolds::new());
        assert_same_stride(&found, &stride, &twin, &rust);
        assert_eq!(found.stance.is_grounded, stands);
    }
}

#[test]
fn bad_settings_and_lists_move_nobody() {
    let (level, mut c, mut player) =
        (Level::new(), controller(settings()), character([1.0; 3], None));
    let (query, handle, wanted) = (level.query(), &raw mut player, [[1.0; 3]; 2]);
    refuses(CULLET_ERROR_INVALID, "twice", |out| {
        try_step(&query, &[handle, handle], &c, &wanted, out)
    });
    refuses(CULLET_ERROR_NULL, "a character", |out| {
        try_step(&query, &[handle, null_mut()], &c, &wanted, out)
    });
    refuses(CULLET_ERROR_INVALID, "not been set", |out| {
        try_step(&query, &[handle], &CulletController::default(), &wanted, out)
    });
    let (mesh, nan) = ([level.geometries.handle(1)], [f32::NAN; 3]);
    // SAFETY: the handles are borrowed, and the pointers lead to locals.
    unsafe {
        let shape = shapes(CULLET_AFFINE_GEOMETRIES, &[field(&mesh)]);
        refused(
            CULLET_ERROR_INVALID,
            "convex",
            cullet_controller_set(&mut c, &CulletSettings { shape, ..settings() }),
        );
        refused(
            CULLET_ERROR_INVALID,
            "skin",
            cullet_controller_set(&mut c, &CulletSettings { skin: &0.0, ..settings() }),
        );
        refused(
            CULLET_ERROR_INVALID,
            "position",
            cullet_character_place(handle, nan.as_ptr(), null()),
        );
        refused(CULLET_ERROR_INVALID, "offset", cullet_character_shift(handle, nan.as_ptr()));
    }
    assert_eq!(stance(&player).position, [1.0; 3]);
    ok(try_step(&query, &[&raw mut player], &c, &wanted, null_mut()));
    assert_ne!(stance(&player).position, [1.0; 3]);
}
