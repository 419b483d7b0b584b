//! Strided input.

use std::ffi::c_void;

use bytemuck::Pod;

use crate::pointer::check_array;
use crate::status::{Result, refuse};

/// One value for each of a call's objects, where the engine already has it: a member of its
/// structs, or a plain array. See `CULLET_FIELD` and `CULLET_ARRAY`. A call takes at most
/// `UINT32_MAX` objects. Where a field is optional, leave both members zero to omit it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletField {
    /// The first object's value, at any alignment.
    pub data: *const c_void,
    /// The bytes from one object's value to the next. At least the size of a value.
    pub stride: usize,
}

/// A field that has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Strided<T> {
    start: *const T,
    stride: usize,
    count: usize,
}

impl CulletField {
    /// # Safety
    ///
    /// If the field passes the checks, it leads to `count` values for as long as the result is
    /// used.
    pub(crate) unsafe fn open<T: Pod>(self, name: &str, count: usize) -> Result<Strided<T>> {
        if u32::try_from(count).is_err() {
            refuse!(CULLET_ERROR_TOO_MANY, "{name} has more than {} elements", u32::MAX);
        }
        let start = self.data.cast();
        check_array(name, start, self.stride, count)?;
        Ok(Strided { start, stride: self.stride, count })
    }

    /// # Safety
    ///
    /// As [`open`](Self::open).
    pub(crate) unsafe fn open_optional<T: Pod>(
        self,
        name: &str,
        count: usize,
    ) -> Result<Option<Strided<T>>> {
        // SAFETY: this function's contract.
        self.is_given().then(|| unsafe { self.open(name, count) }).transpose()
    }

    /// # Safety
    ///
    /// As [`open`](Self::open).
    pub(crate) unsafe fn to_vec<T: Pod>(self, name: &str, count: usize) -> Result<Vec<T>> {
        // SAFETY: this function's contract.
        Ok(unsafe { self.open(name, count) }?.iter().collect())
    }

    pub(crate) fn is_given(self) -> bool {
        !self.data.is_null() || self.stride != 0
    }

    /// A field without padding between its values.
    pub(crate) fn packed<T>(data: *const T) -> Self {
        Self { data: data.cast(), stride: size_of::<T>() }
    }
}

// SAFETY: the values are plain data that is only read, and the caller leaves them alone meanwhile.
unsafe impl<T: Pod> Sync for Strided<T> {}

/// A handle's address, as a field holds it.
pub(crate) type Address = usize;

impl Strided<Address> {
    /// The pointer at `index`, in a field of pointers.
    pub(crate) fn pointer<H>(&self, index: usize) -> *mut H {
        assert!(index < self.count);
        // SAFETY: as in `get`. A pointer has the size of an address.
        unsafe { self.start.byte_add(index * self.stride).cast::<*mut H>().read_unaligned() }
    }
}

impl<T: Pod> Strided<T> {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> T {
        assert!(index < self.count);
        // SAFETY: the caller of `open` vouched for `count` values, and any bits are a `Pod`.
        unsafe { self.start.byte_add(index * self.stride).read_unaligned() }
    }

    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = T> {
        (0..self.count).map(move |index| self.get(index))
    }
}
