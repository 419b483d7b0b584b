//! Flat stores.

use cullet::{Aabb, Aabbs, Obb, Obbs, Queries, Query, Shape, Sphere, Spheres};

use crate::handle::{self, Handle};
use crate::pointer::exclusive;
use crate::shapes::{CulletShapes, Shapes, Visitor};
use crate::status::{CulletStatus, boundary};

/// A flat store: shapes of one kind, whose ids are their indices. Filling it is little more than a
/// copy, and a query looks at every object, so it suits objects that all move every frame.
#[derive(Default)]
pub struct CulletStore(pub(crate) Handle<AnyStore>);

pub(crate) enum AnyStore {
    Spheres(Spheres),
    Aabbs(Aabbs),
    Obbs(Box<Obbs>),
}

impl Default for AnyStore {
    fn default() -> Self {
        Self::Spheres(Spheres::new())
    }
}

impl AnyStore {
    pub(crate) fn query(&self) -> Query<'_> {
        match self {
            Self::Spheres(store) => store.query(),
            Self::Aabbs(store) => store.query(),
            Self::Obbs(store) => store.query(),
        }
    }

    pub(crate) fn get(&self, id: u32) -> Option<Shape> {
        match self {
            Self::Spheres(store) => store.get(id).map(Shape::from),
            Self::Aabbs(store) => store.get(id).map(Shape::from),
            Self::Obbs(store) => store.get(id).map(Shape::from),
        }
    }
}

struct Refill<'a> {
    store: &'a mut AnyStore,
    count: usize,
}

impl Visitor for Refill<'_> {
    type Output = ();

    fn spheres(self, get: impl Fn(usize) -> Sphere) {
        let shapes = (0..self.count).map(get);
        match self.store {
            AnyStore::Spheres(store) => store.refill(shapes),
            other => *other = AnyStore::Spheres(shapes.collect()),
        }
    }

    fn aabbs(self, get: impl Fn(usize) -> Aabb) {
        let shapes = (0..self.count).map(get);
        match self.store {
            AnyStore::Aabbs(store) => store.refill(shapes),
            other => *other = AnyStore::Aabbs(shapes.collect()),
        }
    }

    fn obbs(self, get: impl Fn(usize) -> Obb) {
        let shapes = (0..self.count).map(get);
        match self.store {
            AnyStore::Obbs(store) => store.refill(shapes),
            other => *other = AnyStore::Obbs(Box::new(shapes.collect())),
        }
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
            match store {
                AnyStore::Spheres(store) => store.shrink_to_fit(),
                AnyStore::Aabbs(store) => store.shrink_to_fit(),
                AnyStore::Obbs(store) => store.shrink_to_fit(),
            }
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
        store.0.change(|store| {
            shapes.visit(Refill { store, count });
            Ok(())
        })
    })
}
