//! The caller's buffers.

use std::ptr;

use bytemuck::Pod;
use cullet::{Hit, Lists};

use crate::contacts::CulletManifold;
use crate::draws::CulletDraw;
use crate::pointer::{check_array, exclusive};
use crate::status::{Result, refuse};
use crate::surfaces::CulletSurfaceHit;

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
    /// The lower id, or between two containers the id in the first.
    pub a: u32,
    /// The other id.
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

/// A buffer for bytes.
#[repr(C)]
pub struct CulletBytes {
    /// May be null if `capacity` is zero.
    pub data: *mut u8,
    /// How many fit.
    pub capacity: usize,
    /// Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    pub count: usize,
}

/// A buffer for a set of ids. Id `i` is bit `i % 64` of word `i / 64`. Words past `count` are not
/// written, and stand for zeros. It suits dense ids, for the words reach to the highest.
#[repr(C)]
pub struct CulletBits {
    /// May be null if `capacity` is zero.
    pub data: *mut u64,
    /// How many words fit.
    pub capacity: usize,
    /// Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    pub count: usize,
}

/// A buffer for points, which are three floats each.
#[repr(C)]
pub struct CulletPoints {
    /// May be null if `capacity` is zero.
    pub data: *mut f32,
    /// How many points fit.
    pub capacity: usize,
    /// Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    pub count: usize,
}

/// A buffer for hits with their points and normals.
#[repr(C)]
pub struct CulletSurfaceHits {
    /// May be null if `capacity` is zero.
    pub data: *mut CulletSurfaceHit,
    /// How many fit.
    pub capacity: usize,
    /// Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    pub count: usize,
}

/// A buffer for manifolds.
#[repr(C)]
pub struct CulletManifolds {
    /// May be null if `capacity` is zero.
    pub data: *mut CulletManifold,
    /// How many fit.
    pub capacity: usize,
    /// Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    pub count: usize,
}

/// A buffer for draws.
#[repr(C)]
pub struct CulletDraws {
    /// May be null if `capacity` is zero.
    pub data: *mut CulletDraw,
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

    /// Writes one value.
    ///
    /// # Safety
    ///
    /// As [`open`](Self::open).
    pub(crate) unsafe fn put(name: &str, slot: *mut T, value: T) -> Result {
        // SAFETY: this function's contract.
        unsafe { Self::open(name, slot, 1) }.map(|slot| slot.fill(std::iter::once(value)))
    }

    #[inline]
    fn set(&self, index: usize, value: T) {
        assert!(index < self.count);
        // SAFETY: the caller of `open` vouched for `count` slots.
        unsafe { self.start.add(index).write_unaligned(value) };
    }

    pub(crate) fn fill(self, values: impl Iterator<Item = T>) {
        values.take(self.count).enumerate().for_each(|(index, value)| self.set(index, value));
    }

    /// Stops at the first error.
    pub(crate) fn try_fill(self, values: impl Iterator<Item = Result<T>>) -> Result {
        values.enumerate().try_for_each(|(index, value)| value.map(|it| self.set(index, it)))
    }
}

impl Slots<usize> {
    /// Writes where each of some lists ends, given their lengths.
    pub(crate) fn fill_ends(self, lengths: impl Iterator<Item = usize>) {
        self.fill(lengths.scan(0, |end, length| {
            *end += length;
            Some(*end)
        }));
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
opener!(bytes, CulletBytes, u8);
opener!(bits, CulletBits, u64);
opener!(points, CulletPoints, [f32; 3]);
opener!(surface_hits, CulletSurfaceHits, CulletSurfaceHit);
opener!(manifolds, CulletManifolds, CulletManifold);
opener!(draws, CulletDraws, CulletDraw);

impl Output<'_, u64> {
    /// Writes the set of `ids`, in as many words as the highest needs.
    pub(crate) fn write_set(mut self, ids: impl Iterator<Item = u32> + Clone) -> Result {
        let words = ids.clone().max().map_or(0, |highest| highest as usize / 64 + 1);
        self.claim(words)?;
        (0..words).for_each(|index| self.slots.set(index, 0));
        for id in ids {
            let index = id as usize / 64;
            // SAFETY: no id is above the highest, so the word fits and has been written.
            let word = unsafe { self.slots.start.add(index).read_unaligned() };
            self.slots.set(index, word | 1 << (id % 64));
        }
        Ok(())
    }
}

impl<T: Pod> Output<'_, T> {
    /// Sets the count, and refuses it if it does not fit.
    pub(crate) fn claim(&mut self, needed: usize) -> Result {
        let capacity = self.slots.count;
        *self.count = needed;
        if needed > capacity {
            refuse!(CULLET_ERROR_SHORT_BUFFER, "{needed} results do not fit in {capacity}");
        }
        Ok(())
    }

    /// Writes `values`, of which there are `count`.
    pub(crate) fn write_each(mut self, count: usize, values: impl Iterator<Item = T>) -> Result {
        self.claim(count).map(|()| self.slots.fill(values))
    }

    pub(crate) fn write(mut self, values: &[T]) -> Result {
        self.claim(values.len())?;
        let bytes: &[u8] = bytemuck::cast_slice(values);
        // SAFETY: the values fit, and are the library's own memory. Copying nothing to null is
        // valid.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.slots.start.cast(), bytes.len()) };
        Ok(())
    }

    /// Writes the lists end to end, and where each one ends.
    pub(crate) fn write_lists(self, lists: &Lists<T>, ends: Option<Slots<usize>>) -> Result {
        self.write(lists.as_flattened())?;
        if let Some(ends) = ends {
            ends.fill_ends(lists.iter().map(<[T]>::len));
        }
        Ok(())
    }
}
