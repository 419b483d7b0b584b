//! Each pointer, size and stride of a call is checked.

use std::cell::Cell;
use std::ptr::{null, null_mut};

use cullet_c::*;

use crate::calls::Buffer;
use crate::casts::casts;
use crate::characters::{controller, settings};
use crate::detail::lamp;
use crate::finder::keep_five;
use crate::level::*;
use crate::options::at_rest;
use crate::sun::sun;
use crate::world::*;

/// Hands a call its arguments, and spoils the one whose turn it is.
struct Spoiler {
    turn: Cell<i32>,
    expected: Cell<CulletStatus>,
}

impl Spoiler {
    fn or<T>(&self, good: T, bad: T, status: CulletStatus) -> T {
        if self.turn.replace(self.turn.get() - 1) != 0 {
            return good;
        }
        self.expected.set(status);
        bad
    }

    fn input<T>(&self, pointer: *const T) -> *const T {
        self.or(pointer, null(), CULLET_ERROR_NULL)
    }

    fn output<T, U>(&self, pointer: *mut T) -> *mut U {
        self.or(pointer, null_mut(), CULLET_ERROR_NULL).cast()
    }

    fn sized<T: Blank>(&self, pointer: *const T) -> *const T {
        static TOO_SMALL: usize = 8;
        self.or(self.input(pointer), (&raw const TOO_SMALL).cast(), CULLET_ERROR_INVALID)
    }

    fn field(&self, good: CulletField) -> CulletField {
        let field = CulletField { data: self.input(good.data), ..good };
        self.or(field, CulletField { stride: 1, ..good }, CULLET_ERROR_STRIDE)
    }
}

/// Makes `call` with each argument spoilt in turn, and then with none.
#[track_caller]
fn check(mut call: impl FnMut(&Spoiler) -> CulletStatus) {
    for turn in 0.. {
        let spoiler = Spoiler { turn: Cell::new(turn), expected: Cell::new(CULLET_OK) };
        assert_eq!(call(&spoiler), spoiler.expected.get(), "turn {turn}: {}", message());
        if spoiler.expected.get() == CULLET_OK {
            return assert!(turn > 0);
        }
    }
}

/// Runs `body` with an array and a buffer that hold any result of these tests.
fn with_room(body: impl FnOnce(*mut u64, *mut Buffer<u64>)) {
    let (mut array, mut data) = (vec![0u64; 999], vec![0u64; 16 * ROOM]);
    body(array.as_mut_ptr(), &mut Buffer { data: data.as_mut_ptr(), capacity: ROOM, count: 0 });
}

#[test]
fn of_queries() {
    let (level, origin, ids, frustum) = (Level::new(), [[0.0f32; 3]], [[3u32, 4]], camera().0);
    let (query, one, ids, at) = (level.query(), points(&origin), field(&ids), field(&origin));
    let (ray, search) = (casts(one, &origin), CulletPairSearch { scene: query.scene, ..blank() });
    let (options, mut visited) = (blank::<CulletPairOptions>(), Vec::<[u32; 2]>::new());
    // SAFETY: there is one of each input, and room for any result.
    with_room(|out, list| unsafe {
        let (q, ends) = (&raw const query, null_mut());
        check(|s| cullet_get(s.sized(q), s.field(ids), 1, s.output(out)));
        check(|s| cullet_cull_bits(s.sized(q), s.sized(&frustum), s.output(list), null_mut()));
        check(|s| cullet_overlap_bits(s.sized(q), s.input(&one), s.output(list)));
        check(|s| cullet_overlap_any(s.sized(q), s.input(&one), 1, s.output(out)));
        check(|s| {
            cullet_nearest_to_shapes(s.sized(q), s.input(&one), 1, 1, 9.0, s.output(list), ends)
        });
        check(|s| cullet_nearest_surface(s.sized(q), s.input(&one), 1, 9.0, s.output(out)));
        check(|s| cullet_cast_surface(s.sized(q), s.sized(&ray), 1, s.output(out)));
        check(|s| cullet_cast_surface_all(s.sized(q), s.sized(&ray), 1, s.output(list), ends));
        check(|s| cullet_filter_pairs(s.sized(q), s.field(ids), 1, s.output(list)));
        check(|s| cullet_contacts(s.sized(q), s.input(&one), 1, 0.0, s.output(list), ends));
        check(|s| cullet_contacts_of(s.sized(q), s.field(ids), 1, 0.0, s.output(list)));
        check(|s| cullet_closest_of(s.sized(q), s.field(ids), 1, s.output(out)));
        check(|s| cullet_impacts_of(s.sized(q), s.field(ids), 1, Some(at_rest), s.output(out)));
        check(|s| cullet_bounds(s.input(&one), s.field(field(&[[0.0f32; 9]])), 1, s.output(out)));
        check(|s| cullet_pick_rays(s.sized(&frustum), 8.0, 8.0, s.field(at), 1, s.output(out)));
        check(|s| cullet_find_pairs(s.sized(&search), &options, s.output(list)));
        check(|s| {
            cullet_visit_pairs(
                s.sized(&search),
                &options,
                Some(keep_five),
                (&raw mut visited).cast(),
            )
        });
        for kind in [CULLET_CAPSULES, CULLET_TRIANGLES, CULLET_CYLINDERS] {
            let none = shapes(0, &[]).fields[0];
            check(|s| {
                cullet_bounds(&shapes(kind, &[(); 3].map(|()| s.field(at))), none, 1, out.cast())
            });
        }
    });
}

#[test]
fn of_views() {
    let (world, frustum, mut visibilities) =
        (World::of_balls(), camera().0, <[CulletVisibility; 2]>::default());
    let (view, sun, ids) =
        (CulletView { flags: CULLET_VIEW_LEVELS, ..lamp().0 }, sun(&frustum), [3u32]);
    let [seen, copy] = visibilities.each_mut().map(std::ptr::from_mut);
    // SAFETY: there is one of each input, and room for any result.
    with_room(|out, list| unsafe {
        let mut objects = CulletIds { data: out.cast(), capacity: 999, count: 0 };
        check(|s| {
            cullet_cull_views(s.sized(&world.sorted_query()), s.sized(&view), 1, s.output(seen))
        });
        check(|s| cullet_visibility_levels(s.input(seen), 0, s.output(list)));
        check(|s| cullet_visibility_bits(s.input(seen), 0, 1, s.output(list)));
        check(|s| {
            cullet_visibility_draws(
                s.output(seen),
                0,
                None,
                null_mut(),
                s.output(list),
                s.output(&raw mut objects),
            )
        });
        check(|s| cullet_visibility_copy(s.output(copy), s.input(seen)));
        check(|s| {
            cullet_explain(
                s.input(&world.c),
                s.sized(&view),
                s.field(field(&ids)),
                1,
                s.output(out),
            )
        });
        check(|s| {
            let sun = CulletSun { camera: s.sized(sun.camera), splits: s.input(sun.splits), ..sun };
            cullet_cascade_matrices(s.sized(&sun), s.output(out))
        });
    });
}

#[test]
fn of_containers() {
    let (mut scenes, mut pairs, mut store) =
        (<[CulletScene; 2]>::default(), <[CulletBroadphase; 2]>::default(), CulletStore::default());
    let ([scene, other], [pairs, more], store) = (
        scenes.each_mut().map(std::ptr::from_mut),
        pairs.each_mut().map(std::ptr::from_mut),
        &raw mut store,
    );
    let (origin, ids) = ([[0.0f32; 3]], [0u32]);
    let (one, ids, offset) = (points(&origin), field(&ids), origin[0].as_ptr());
    // SAFETY: there is one of each input, and room for any result.
    with_room(|out, list| unsafe {
        check(|s| cullet_scene_edit_with(s.output(scene), s.sized(&setting(one, 1)), 1, 0, null()));
        check(|s| cullet_scene_move_all_with(s.output(scene), s.input(&one), 1, 0, null()));
        check(|s| {
            cullet_scene_attach(s.output(scene), 0, s.input(other), s.input(offset), 0, null())
        });
        check(|s| cullet_scene_shift(s.output(scene), s.input(offset)));
        check(|s| cullet_scene_total_shift(s.input(scene), s.output(out)));
        check(|s| cullet_scene_bounds(s.input(scene), s.output(out)));
        check(|s| cullet_scene_read(s.input(scene), 0, s.output(list)));
        check(|s| cullet_scene_properties(s.input(scene), s.field(ids), 1, s.output(out)));
        check(|s| cullet_scene_copy(s.output(other), s.input(scene)));
        check(|s| cullet_scene_save(s.input(scene), s.output(list)));
        check(|s| cullet_scene_load(s.output(other), s.input((*list).data.cast()), (*list).count));
        check(|s| cullet_broadphase_copy(s.output(more), s.input(pairs)));
        check(|s| cullet_broadphase_save(s.input(pairs), s.output(list)));
        check(|s| {
            cullet_broadphase_load(s.output(more), s.input((*list).data.cast()), (*list).count)
        });
        check(|s| cullet_store_set(s.output(store), s.field(ids), s.input(&one), 1));
        check(|s| cullet_store_count(s.input(store), s.output(out)));
        check(|s| cullet_store_remove(s.output(store), s.field(ids), 1));
    });
}

#[test]
fn of_geometries_and_characters() {
    let (level, corners, mut walker) =
        (Level::new(), field(const { &CORNERS }), controller(settings()));
    let (it, copy, player, twin) = (
        cullet_geometry_new(),
        cullet_geometry_new(),
        cullet_character_new(),
        cullet_character_new(),
    );
    let (position, who, how) = ([0.0f32; 3], [player], [cullet_controller_new()]);
    // SAFETY: the inputs are as many as the calls say, there is room, and handles are freed last.
    with_room(|out, list| unsafe {
        check(|s| cullet_height_field_build(s.output(it), s.field(corners), 2, 2, 1.0, 1.0));
        check(|s| cullet_geometry_from_object(s.output(it), s.input(&level.world.c), 0));
        check(|s| cullet_hull_build(s.output(it), s.field(corners), 4));
        check(|s| cullet_hull_vertices(s.input(it), s.output(list)));
        check(|s| {
            let good = mesh_source();
            let mesh = CulletMesh {
                vertices: s.field(corners),
                triangles: s.field(good.triangles),
                ..good
            };
            cullet_mesh_build(s.output(it), s.sized(&mesh))
        });
        check(|s| {
            let edit = CulletGeometryEdit {
                action: CULLET_EDIT_VERTICES,
                values: s.field(corners),
                count: 4,
                ..blank()
            };
            cullet_geometry_edit(s.output(it), s.sized(&edit))
        });
        check(|s| cullet_geometry_info(s.input(it), s.output(out)));
        check(|s| cullet_geometry_copy(s.output(copy), s.input(it)));
        check(|s| cullet_geometry_save(s.input(it), s.output(list)));
        check(|s| {
            cullet_geometry_load(s.output(copy), s.input((*list).data.cast()), (*list).count)
        });
        check(|s| {
            let handle = [s.input(it)];
            let mesh = shapes(CULLET_AFFINE_GEOMETRIES, &[s.field(field(&handle))]);
            cullet_signed_distance(s.input(&mesh), s.field(corners), 4, s.output(out))
        });

        check(|s| cullet_controller_set(s.output(&raw mut walker), s.sized(&settings())));
        ok(cullet_controller_set(how[0], &settings()));
        check(|s| cullet_character_place(s.output(player), s.input(position.as_ptr()), null()));
        check(|s| cullet_character_shift(s.output(player), s.input(position.as_ptr())));
        check(|s| cullet_character_drop_through(s.output(player)));
        check(|s| cullet_character_read(s.input(player), s.output(out)));
        check(|s| cullet_character_copy(s.output(twin), s.input(player)));
        check(|s| {
            let [characters, controllers, wanted] =
                [field(&who), field(&how), corners].map(|it| s.field(it));
            let steps = CulletSteps { characters, controllers, wanted, ..blank() };
            cullet_step(s.sized(&level.query()), s.sized(&steps), 1, out.cast())
        });
        [it, copy, null_mut()].into_iter().for_each(|it| cullet_geometry_free(it));
        [player, twin, null_mut()].into_iter().for_each(|it| cullet_character_free(it));
        [how[0], null_mut()].into_iter().for_each(|it| cullet_controller_free(it));
    });
}
