//! Flat stores.

use cullet::{Aabb, Aabbs, Capsule, Capsules, Element, Obb, Obbs, Queries, Query, Shape};
use cullet::{Sphere, Spheres, Store};

use crate::field::{CulletField, Strided};
use crate::handle::{self, Handle};
use crate::output::Slots;
use crate::pointer::{exclusive, shared};
use crate::shapes::{CulletShapes, Shapes, Visitor};
use crate::status::{CulletStatus, Result, boundary, refuse};

/// A flat store: shapes of one kind, whose ids are their indices. Filling it is little more than a
/// copy, and a query looks at every object, so it suits objects that all move every frame.
/// It holds points, spheres, boxes or capsules.
#[derive(Default)]
pub struct CulletStore(pub(crate) Handle<AnyStore>);

pub(crate) enum AnyStore {
    Spheres(Spheres),
    Aabbs(Aabbs),
    Obbs(Box<Obbs>),
    Capsules(Capsules),
}

/// Evaluates `$body` with `$store` bound to the typed store that it holds.
macro_rules! with_store {
    ($store:ident => $body:expr) => {
        match $store {
            AnyStore::Spheres($store) => $body,
            AnyStore::Aabbs($store) => $body,
            AnyStore::Obbs($store) => $body,
            AnyStore::Capsules($store) => $body,
        }
    };
}

impl Default for AnyStore {
    fn default() -> Self {
        Self::Spheres(Spheres::new())
    }
}

impl AnyStore {
    pub(crate) fn query(&self) -> Query<'_> {
        let store = self;
        with_store!(store => store.query())
    }

    fn len(&self) -> usize {
        let store = self;
        with_store!(store => store.len())
    }
}

/// Puts `count` shapes under `ids`, which have been checked, or else in place of all.
struct Write<'a> {
    store: &'a mut AnyStore,
    ids: Option<Strided<u32>>,
    count: usize,
}

fn write<T: Element>(
    store: &mut Store<T>,
    ids: Option<Strided<u32>>,
    shapes: impl Iterator<Item = T>,
) {
    let Some(ids) = ids else { return store.refill(shapes) };
    for (id, shape) in ids.iter().zip(shapes) {
        if id as usize == store.len() { _ = store.push(shape) } else { store.set(id, shape) }
    }
}

/// Defines the method of [`Write`] for one type of shape.
macro_rules! writer {
    ($name:ident, $Variant:ident, $Shape:ty) => {
        fn $name(self, get: impl Fn(usize) -> $Shape) -> Result {
            if !matches!(self.store, AnyStore::$Variant(_)) {
                if self.ids.is_some() && self.store.len() > 0 {
                    refuse!(CULLET_ERROR_INVALID, "the store holds another kind of shape");
                }
                *self.store = AnyStore::$Variant(Default::default());
            }
            if let AnyStore::$Variant(store) = self.store {
                write::<$Shape>(store, self.ids, (0..self.count).map(get));
            }
            Ok(())
        }
    };
}

impl Visitor for Write<'_> {
    type Output = Result;

    writer!(spheres, Spheres, Sphere);
    writer!(aabbs, Aabbs, Aabb);
    writer!(obbs, Obbs, Obb);
    writer!(capsules, Capsules, Capsule);

    fn others(self, _: impl Fn(usize) -> Shape) -> Result {
        refuse!(CULLET_ERROR_INVALID, "a store cannot hold that kind of shape: use a scene")
    }
}

/// An empty store. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_store_new() -> *mut CulletStore {
    handle::new()
}

/// Frees a store. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_store_free(store: *mut CulletStore) {
    // SAFETY: the header's rules on ownership.
    unsafe { handle::free(store) }
}

/// Gives back all memory that the objects do not need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_store_shrink_to_fit(store: *mut CulletStore) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        unsafe { exclusive("store", store) }?.0.change(|store| {
            with_store!(store => store.shrink_to_fit());
            Ok(())
        })
    })
}

/// Replaces all objects with `count` shapes. The memory is reused while their kind stays the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_store_fill(
    store: *mut CulletStore,
    shapes: *const CulletShapes,
    count: usize,
) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        let (store, shapes) = unsafe { (exclusive("store", store)?, Shapes::open(shapes, count)?) };
        store.0.change(|store| shapes.visit(Write { store, ids: None, count }))
    })
}

/// Replaces the object under each of `count` ids (`uint32_t`), in order. An id that equals the
/// number of objects adds one. Unless the store is empty, the shapes must be of its sort: spheres,
/// points and axis-aligned boxes, other boxes, or capsules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_store_set(
    store: *mut CulletStore,
    ids: CulletField,
    shapes: *const CulletShapes,
    count: usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (ids, shapes) = (ids.open::<u32>("ids", count)?, Shapes::open(shapes, count)?);
        exclusive("store", store)?.0.change(|store| {
            let mut len = store.len();
            for id in ids.iter() {
                if id as usize > len || id == u32::MAX {
                    refuse!(CULLET_ERROR_INVALID, "the id {id} is past a store of {len} objects");
                }
                len += usize::from(id as usize == len);
            }
            shapes.visit(Write { store, ids: Some(ids), count })
        })
    })
}

/// Removes the object under each of `count` ids (`uint32_t`), in order. Each time the last object
/// takes its place, and its id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_store_remove(
    store: *mut CulletStore,
    ids: CulletField,
    count: usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let ids = ids.open::<u32>("ids", count)?;
        exclusive("store", store)?.0.change(|store| {
            for (gone, id) in ids.iter().enumerate() {
                let len = store.len() - gone;
                if id as usize >= len {
                    refuse!(CULLET_ERROR_INVALID, "the id {id} is past a store of {len} objects");
                }
            }
            with_store!(store => ids.iter().for_each(|id| _ = store.swap_remove(id)));
            Ok(())
        })
    })
}

/// Writes the number of objects to `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_store_count(
    store: *const CulletStore,
    count: *mut usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { Slots::put("count", count, shared("store", store)?.0.get()?.len()) })
}
