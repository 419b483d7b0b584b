//! Reading a call's output, with the refusals that every such call must make.

use std::fmt::Debug;
use std::ptr::null_mut;

use bytemuck::Pod;
use cullet_c::*;

use crate::world::*;

/// The layout of every buffer in the header.
#[repr(C)]
pub struct Buffer<T> {
    pub data: *mut T,
    pub capacity: usize,
    pub count: usize,
}

fn garbage<T: Pod>(count: usize) -> Vec<T> {
    vec![bytemuck::pod_read_unaligned(&vec![0xA5; size_of::<T>()]); count]
}

fn is_garbage<T: Pod>(values: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(values).iter().all(|&byte| byte == 0xA5)
}

/// What `call` writes to a buffer that just fits. One that is too short must get the count alone.
#[track_caller]
pub fn listed<T: Pod, B>(mut call: impl FnMut(*mut B) -> CulletStatus) -> Vec<T> {
    let mut with = |data: &mut [T], capacity| {
        let mut buffer = Buffer { data: data.as_mut_ptr(), capacity, count: 777 };
        (call((&raw mut buffer).cast()), buffer.count)
    };
    let (status, count) = with(&mut [], 0);
    if status != CULLET_ERROR_SHORT_BUFFER {
        ok(status);
    }
    let mut data = garbage::<T>(count + 1);
    if count > 0 {
        assert_eq!(with(&mut data, count - 1), (CULLET_ERROR_SHORT_BUFFER, count));
        assert!(is_garbage(&data));
    }
    assert_eq!(with(&mut data, count), (CULLET_OK, count));
    assert!(is_garbage(&data.split_off(count)));
    data
}

/// [`listed`], cut into the `count` lists that the call gives the ends of.
#[track_caller]
pub fn lists<T: Pod, B>(
    count: usize,
    call: impl Fn(*mut B, *mut usize) -> CulletStatus,
) -> Vec<Vec<T>> {
    let mut ends = vec![0; count + 1];
    let all: Vec<T> = listed(|buffer| call(buffer, ends[1..].as_mut_ptr()));
    assert_eq!(ends[count], all.len());
    ends.windows(2).map(|ends| all[ends[0]..ends[1]].to_vec()).collect()
}

/// The `count` values that `call` writes to an array, past which it must not write.
#[track_caller]
pub fn array<T: Pod, U>(count: usize, call: impl FnOnce(*mut U) -> CulletStatus) -> Vec<T> {
    let mut data = garbage::<T>(count + 1);
    ok(call(data.as_mut_ptr().cast()));
    assert!(is_garbage(&data.split_off(count)));
    data
}

/// The one value that `call` writes.
#[track_caller]
pub fn value<T: Pod>(call: impl FnOnce(*mut T) -> CulletStatus) -> T {
    array(1, call)[0]
}

/// Checks that `call` gives `status` with a message that has `words`, and writes nothing to its
/// argument, which is an array with room for any test.
#[track_caller]
pub fn refuses<T>(status: CulletStatus, words: &str, call: impl FnOnce(*mut T) -> CulletStatus) {
    let mut data = garbage::<u64>(4096);
    refused(status, words, call(data.as_mut_ptr().cast()));
    assert!(is_garbage(&data));
}

#[track_caller]
pub fn refused(status: CulletStatus, words: &str, got: CulletStatus) {
    assert_eq!(got, status, "{}", message());
    assert!(message().contains(words), "{}", message());
}

/// Compares two lists, which must not be so short that agreeing is luck.
#[track_caller]
pub fn same<T: PartialEq + Debug>(found: &[T], expected: &[T], least: usize) {
    assert_eq!(found, expected);
    assert!(found.len() >= least, "only {}", found.len());
}

/// A buffer without room, for a call that is refused before it counts.
pub fn no_room<B>() -> B {
    assert_eq!(size_of::<B>(), size_of::<Buffer<u8>>());
    let buffer = Buffer::<u8> { data: null_mut(), capacity: 0, count: 0 };
    // SAFETY: the tests ask only for the header's buffers, which have this layout.
    unsafe { std::mem::transmute_copy(&buffer) }
}
