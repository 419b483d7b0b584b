//! Checking the caller's pointers, and reading structs that carry their size.

use std::mem::MaybeUninit;
use std::slice;

use crate::status::{Result, refuse};

/// Far above any real size, and below most garbage.
const MAX_STRUCT_SIZE: usize = 4096;

/// # Safety
///
/// `pointer` is null, or valid as a shared reference for `'a`.
pub(crate) unsafe fn shared<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: this function's contract.
    let Some(value) = (unsafe { pointer.as_ref() }) else {
        refuse!(CULLET_ERROR_NULL, "{name} is null")
    };
    Ok(value)
}

/// # Safety
///
/// `pointer` is null, or valid as an exclusive reference for `'a`.
pub(crate) unsafe fn exclusive<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    // SAFETY: this function's contract.
    let Some(value) = (unsafe { pointer.as_mut() }) else {
        refuse!(CULLET_ERROR_NULL, "{name} is null")
    };
    Ok(value)
}

/// # Safety
///
/// `pointer` is null, or leads to a `T` of any alignment.
pub(crate) unsafe fn optional<T: Copy>(pointer: *const T) -> Option<T> {
    // SAFETY: this function's contract, and the test for null.
    (!pointer.is_null()).then(|| unsafe { pointer.read_unaligned() })
}

/// # Safety
///
/// `pointer` is null, or leads to three floats of any alignment.
pub(crate) unsafe fn vector(name: &str, pointer: *const f32) -> Result<[f32; 3]> {
    // SAFETY: this function's contract.
    let Some(vector) = (unsafe { optional(pointer.cast()) }) else {
        refuse!(CULLET_ERROR_NULL, "{name} is null")
    };
    Ok(vector)
}

/// Refuses `count` values of `T`, `stride` bytes apart, if no such array can be at `start`.
pub(crate) fn check_array<T>(name: &str, start: *const T, stride: usize, count: usize) -> Result {
    check_span(name, start.cast(), size_of::<T>(), stride, count)
}

/// [`check_array`] for values of `size` bytes.
fn check_span(name: &str, start: *const u8, size: usize, stride: usize, count: usize) -> Result {
    let Some(last) = count.checked_sub(1) else { return Ok(()) };
    if start.is_null() {
        refuse!(CULLET_ERROR_NULL, "{name} is null");
    }
    if stride < size {
        refuse!(CULLET_ERROR_STRIDE, "{name} has a stride of {stride}, but {size} bytes each");
    }
    let bytes = last.checked_mul(stride).and_then(|offset| offset.checked_add(size));
    let bytes = bytes.and_then(|bytes| isize::try_from(bytes).ok());
    if bytes.and_then(|bytes| start.addr().checked_add_signed(bytes)).is_none() {
        refuse!(CULLET_ERROR_TOO_MANY, "{name} cannot hold {count} elements {stride} bytes apart");
    }
    Ok(())
}

/// A struct that begins with its size, and so can gain fields at its end.
///
/// # Safety
///
/// It begins with a `usize`, and each field may be all zeros. Each earlier size ends with a field.
pub(crate) unsafe trait Growing: Copy {
    /// Its sizes in earlier headers.
    const EARLIER_SIZES: &[usize] = &[];
}

/// Reads a struct that begins with its size. One from an earlier header gets zeros for the fields
/// that it lacks. One from a later header is accepted while those that this release lacks are zero.
///
/// # Safety
///
/// `pointer` is null, or leads to as many bytes as its size says.
pub(crate) unsafe fn sized<T: Growing>(name: &str, pointer: *const T) -> Result<T> {
    // SAFETY: the struct begins with its size.
    let Some(size) = (unsafe { optional(pointer.cast::<usize>()) }) else {
        refuse!(CULLET_ERROR_NULL, "{name} is null")
    };
    if !(size_of::<T>()..=MAX_STRUCT_SIZE).contains(&size) && !T::EARLIER_SIZES.contains(&size) {
        refuse!(CULLET_ERROR_INVALID, "the size of {name} is {size}: set it to its sizeof");
    }
    let (bytes, known) = (pointer.cast::<u8>(), size.min(size_of::<T>()));
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: there are `size` bytes. The first `known` are whole fields of a `T`, and `Growing`
    // lets the other fields be zero.
    let (value, rest) = unsafe {
        bytes.copy_to_nonoverlapping(value.as_mut_ptr().cast(), known);
        (value.assume_init(), slice::from_raw_parts(bytes.add(known), size - known))
    };
    if rest.iter().any(|&byte| byte != 0) {
        refuse!(CULLET_ERROR_UNSUPPORTED, "{name} uses a field from a later release");
    }
    Ok(value)
}

/// Reads an array of structs that begin with their size, which is also their stride.
///
/// # Safety
///
/// As [`sized`], for each of `count` structs, for as long as the iterator is used.
pub(crate) unsafe fn sized_array<T: Growing>(
    name: &str,
    start: *const T,
    count: usize,
) -> Result<impl Iterator<Item = Result<T>> + Clone> {
    // SAFETY: only called on structs of the array, which begin with their size.
    let size_at = |pointer: *const T| unsafe { pointer.cast::<usize>().read_unaligned() };
    let mut stride = 0;
    if count > 0 {
        // SAFETY: this function's contract.
        unsafe { sized(name, start) }?;
        stride = size_at(start);
    }
    check_span(name, start.cast(), stride, stride, count)?;
    Ok((0..count).map(move |index| {
        let pointer = start.wrapping_byte_add(index * stride);
        if size_at(pointer) != stride {
            refuse!(CULLET_ERROR_INVALID, "the size of {name}[{index}] differs from the first's");
        }
        // SAFETY: this function's contract.
        unsafe { sized(name, pointer) }
    }))
}

/// What a callback gets back as its first argument.
#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut std::ffi::c_void);

// SAFETY: the library only hands the pointer back, and the header says on which threads.
unsafe impl Sync for User {}

impl User {
    /// A closure that named the field would capture the bare pointer, which is not `Sync`.
    pub(crate) fn get(&self) -> *mut std::ffi::c_void {
        self.0
    }
}
