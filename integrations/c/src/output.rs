//! The caller's buffers.

use std::ptr;

use bytemuck::Pod;
use cullet::{Hit, Lists};

use crate::pointer::{check_array, exclusive};
use crate::status::{Result, refuse};

/// An object that a ray or a sweep met, or that is near a point.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletHit {
    /// The object.
    pub id: u32,
    /// The `t` of the first contact, or the distance from the point.
    pub t: f32,
}

/// Two objects that touch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletPair {
    /// The lower id.
    pub a: u32,
    /// The higher id.
    pub b: u32,
}

/// A buffer for ids.
#[repr(C)]
pub struct CulletIds {
    /// May be null if `capacity` is zero.
    pub data: *mut u32,
    /// How many fit.
    pub capacity: usize,
    /// Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    pub count: usize,
}

/// A buffer for hits.
#[repr(C)]
pub struct CulletHits {
    /// May be null if `capacity` is zero.
    pub data: *mut CulletHit,
    /// How many fit.
    pub capacity: usize,
    /// Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    pub count: usize,
}

/// A buffer for pairs.
#[repr(C)]
pub struct CulletPairs {
    /// May be null if `capacity` is zero.
    pub data: *mut CulletPair,
    /// How many fit.
    pub capacity: usize,
    /// Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    pub count: usize,
}

/// An array of the caller's that has been checked. It may be unaligned and uninitialised.
pub(crate) struct Slots<T> {
    start: *mut T,
    count: usize,
}

impl<T: Pod> Slots<T> {
    /// # Safety
    ///
    /// If `start` passes the checks, `count` values can be written there while the result lives.
    pub(crate) unsafe fn open(name: &str, start: *mut T, count: usize) -> Result<Self> {
        check_array(name, start, size_of::<T>(), count)?;
        Ok(Self { start, count })
    }

    /// # Safety
    ///
    /// As [`open`](Self::open).
    pub(crate) unsafe fn open_optional(
        name: &str,
        start: *mut T,
        count: usize,
    ) -> Result<Option<Self>> {
        // SAFETY: this function's contract.
        (!start.is_null()).then(|| unsafe { Self::open(name, start, count) }).transpose()
    }

    pub(crate) fn fill(self, values: impl Iterator<Item = T>) {
        for (index, value) in values.take(self.count).enumerate() {
            // SAFETY: the caller of `open` vouched for `count` slots.
            unsafe { self.start.add(index).write_unaligned(value) };
        }
    }
}

/// A buffer that has been checked.
pub(crate) struct Output<'a, T> {
    slots: Slots<T>,
    count: &'a mut usize,
}

/// Defines the function that checks a kind of buffer, whose items are laid out as `$Item`.
macro_rules! opener {
    ($name:ident, $Buffer:ty, $Item:ty) => {
        impl Output<'_, $Item> {
            /// # Safety
            ///
            /// `buffer` is null, or is valid and has the room it claims while the result lives.
            pub(crate) unsafe fn $name(buffer: *mut $Buffer) -> Result<Self> {
                // SAFETY: this function's contract.
                unsafe {
                    let buffer = exclusive(stringify!($name), buffer)?;
                    let name = concat!("the data of ", stringify!($name));
                    let slots = Slots::open(name, buffer.data.cast(), buffer.capacity)?;
                    Ok(Self { slots, count: &mut buffer.count })
                }
            }
        }
    };
}
opener!(ids, CulletIds, u32);
opener!(hits, CulletHits, Hit);
opener!(pairs, CulletPairs, [u32; 2]);

impl<T: Pod> Output<'_, T> {
    pub(crate) fn write(self, values: &[T]) -> Result {
        let (needed, capacity) = (values.len(), self.slots.count);
        *self.count = needed;
        if needed > capacity {
            refuse!(CULLET_ERROR_SHORT_BUFFER, "{needed} results do not fit in {capacity}");
        }
        let bytes: &[u8] = bytemuck::cast_slice(values);
        // SAFETY: the values fit, and are the library's own memory. Copying nothing to null is valid.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.slots.start.cast(), bytes.len()) };
        Ok(())
    }

    /// Writes the lists end to end, and where each one ends.
    pub(crate) fn write_lists(self, lists: &Lists<T>, ends: Option<Slots<usize>>) -> Result {
        self.write(lists.as_flattened())?;
        if let Some(ends) = ends {
            ends.fill(lists.iter().scan(0, |end, list| {
                *end += list.len();
                Some(*end)
            }));
        }
        Ok(())
    }
}
