//! The same objects behind both interfaces, and what the tests share to reach them.

use std::ffi::CStr;
use std::ptr::null_mut;

use cullet::{Hit, Ids, Plane, Properties, Scene, Sphere};
use cullet_c::*;

pub const COUNT: u32 = 200;
pub const ROOM: usize = 20_000;

/// A struct of the header as a C program starts it: its size, and zeros.
pub trait Blank {
    fn blank() -> Self;
}

macro_rules! impl_blank {
    ($($Struct:ty),+) => {$(
        impl Blank for $Struct {
            fn blank() -> Self {
                // SAFETY: it holds numbers, raw pointers and optional functions, which may be zero.
                let zeros = unsafe { std::mem::zeroed() };
                Self { size: size_of::<Self>(), ..zeros }
            }
        }
    )+};
}
impl_blank!(CulletCasts, CulletChange, CulletFrustum, CulletPairOptions, CulletQuery, CulletView);
impl_blank!(
    CulletGeometryEdit,
    CulletMesh,
    CulletPairSearch,
    CulletSettings,
    CulletSteps,
    CulletSun
);

pub fn blank<T: Blank>() -> T {
    T::blank()
}

pub fn message() -> String {
    // SAFETY: the message ends with a zero, and is copied before the next failure.
    unsafe { CStr::from_ptr(cullet_error_message()) }.to_str().unwrap().into()
}

#[track_caller]
pub fn ok(status: CulletStatus) {
    assert_eq!(status, CULLET_OK, "{}", message());
}

pub fn field<T>(values: &[T]) -> CulletField {
    CulletField { data: values.as_ptr().cast(), stride: size_of::<T>() }
}

pub fn shapes(kind: u32, given: &[CulletField]) -> CulletShapes {
    let mut fields = [CulletField { data: std::ptr::null(), stride: 0 }; 3];
    fields[..given.len()].copy_from_slice(given);
    CulletShapes { kind, fields }
}

/// Spheres or boxes, whose second field follows the three floats of the first.
pub fn interleaved<T>(kind: u32, values: &[T]) -> CulletShapes {
    let first = field(values);
    shapes(kind, &[first, CulletField { data: first.data.wrapping_byte_add(12), ..first }])
}

/// A scattered point with whole coordinates, within about 20 of the origin.
pub fn at(i: u32) -> [f32; 3] {
    [0, 1, 2].map(|k| ((i * i * (k + 3) + i * 17) % [41, 43, 47][k as usize]) as f32 - 20.0)
}

pub fn ball(i: u32) -> Sphere {
    Sphere::new(at(i), (1 + i % 3) as f32)
}

/// What `call` writes to a buffer with room to spare.
#[track_caller]
pub fn read_ids(call: impl FnOnce(*mut CulletIds) -> CulletStatus) -> Vec<u32> {
    let mut data = vec![0; ROOM];
    let mut ids = CulletIds { data: data.as_mut_ptr(), capacity: ROOM, count: 0 };
    ok(call(&mut ids));
    data.truncate(ids.count);
    data
}

/// What lies beyond the plane `x = 0`.
pub fn ahead() -> CulletFrustum {
    static PLANE: Plane = Plane { normal: [1.0, 0.0, 0.0], distance: 0.0 };
    CulletFrustum { planes: (&raw const PLANE).cast(), plane_count: 1, ..blank() }
}

#[track_caller]
pub fn nearest(query: &CulletQuery, point: [f32; 3], most: usize, within: f32) -> Vec<(u32, f32)> {
    let mut data = vec![Hit { id: 0, t: 0.0 }; most];
    let mut hits = CulletHits { data: data.as_mut_ptr().cast(), capacity: most, count: 0 };
    // SAFETY: there is one point, and the buffer has the room that it claims.
    ok(unsafe { cullet_nearest(query, field(&[point]), 1, most, within, &mut hits, null_mut()) });
    data[..hits.count].iter().map(|hit| (hit.id, hit.t)).collect()
}

/// The change that sets `count` shapes, under ids from zero.
pub fn setting(shapes: CulletShapes, count: usize) -> CulletChange {
    CulletChange { action: CULLET_CHANGE_SET, count, shapes, ..blank() }
}

#[track_caller]
pub fn edit(scene: &mut CulletScene, changes: &[CulletChange]) {
    // SAFETY: the handle is borrowed, and the changes' pointers are the test's.
    ok(unsafe { cullet_scene_edit(scene, changes.as_ptr(), changes.len(), 0) });
}

/// Runs `check` with a sorted query of a scene, and then of a store, that holds `count` shapes.
pub fn in_scene_and_store(shapes: CulletShapes, count: usize, check: impl Fn(CulletQuery)) {
    let (mut scene, mut store) = (CulletScene::default(), CulletStore::default());
    edit(&mut scene, &[setting(shapes, count)]);
    // SAFETY: the handle is borrowed, and the test has `count` shapes.
    ok(unsafe { cullet_store_fill(&mut store, &shapes, count) });
    check(CulletQuery { scene: &scene, flags: CULLET_SORTED, ..blank() });
    check(CulletQuery { store: &store, flags: CULLET_SORTED, ..blank() });
}

/// What a lamp at `eye` sees, with ranges measured from there.
#[track_caller]
pub fn seen_from(scene: &CulletScene, eye: [f32; 3]) -> Vec<u32> {
    let (mut visibility, lamp) = (CulletVisibility::default(), [eye[0], eye[1], eye[2], 1e4]);
    let view = CulletView { sphere: lamp.as_ptr(), origin: eye.as_ptr(), ..blank() };
    // SAFETY: the handles are borrowed, and the view's pointers lead to locals.
    let mut seen = unsafe {
        ok(cullet_visibility_update(&mut visibility, scene, &view, 1, 0));
        read_ids(|ids| cullet_visibility_read(&visibility, 0, CULLET_LIST_CURRENT, ids))
    };
    seen.sort_unstable();
    seen
}

pub fn collect(query: impl FnOnce(&mut Ids)) -> Vec<u32> {
    let mut ids = Ids::new();
    query(&mut ids);
    ids.to_vec()
}

/// Two scenes that get the same edits.
#[derive(Default)]
pub struct World {
    pub c: CulletScene,
    pub rust: Scene,
}

impl World {
    pub fn of_balls() -> Self {
        let mut world = Self::default();
        world.set(0..COUNT, ball);
        world
    }

    pub fn set(&mut self, ids: impl IntoIterator<Item = u32>, ball: impl Fn(u32) -> Sphere) {
        let (ids, balls): (Vec<_>, Vec<_>) = ids.into_iter().map(|id| (id, ball(id))).unzip();
        ok(self.edit_c(CulletChange {
            action: CULLET_CHANGE_SET,
            count: ids.len(),
            ids: field(&ids),
            shapes: interleaved(CULLET_SPHERES, &balls),
            ..blank()
        }));
        self.rust.edit().extend(ids.into_iter().zip(balls));
    }

    /// Gives every object properties: `change` has their fields, and `of` says the same in Rust.
    pub fn set_properties(&mut self, change: CulletChange, of: impl Fn(u32) -> Properties) {
        let (action, count) = (CULLET_CHANGE_PROPERTIES, COUNT as usize);
        ok(self.edit_c(CulletChange { action, count, ..change }));
        let mut edit = self.rust.edit();
        (0..COUNT).for_each(|id| assert!(edit.set_properties(id, of(id))));
    }

    pub fn edit_c(&mut self, change: CulletChange) -> CulletStatus {
        // SAFETY: the handle is borrowed, and the change's pointers are the test's.
        unsafe { cullet_scene_edit(&mut self.c, &change, 1, 0) }
    }

    pub fn sorted_query(&self) -> CulletQuery {
        CulletQuery { scene: &self.c, flags: CULLET_SORTED, ..blank() }
    }
}
