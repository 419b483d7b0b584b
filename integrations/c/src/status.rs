//! Status codes, their messages, and the barrier that stops panics.

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cullet::Error;

/// `CULLET_OK` or a `CULLET_ERROR_*`. Later releases may add errors.
pub type CulletStatus = i32;

/// The call succeeded.
pub const CULLET_OK: CulletStatus = 0;
/// A pointer that is needed is null.
pub const CULLET_ERROR_NULL: CulletStatus = 1;
/// A stride is less than the size of its element.
pub const CULLET_ERROR_STRIDE: CulletStatus = 2;
/// A count passes a limit, or an array would not fit in the address space.
pub const CULLET_ERROR_TOO_MANY: CulletStatus = 3;
/// The results do not fit in the buffer. Its `count` says how many there are.
pub const CULLET_ERROR_SHORT_BUFFER: CulletStatus = 4;
/// A value makes no sense, such as a matrix with a NaN or a struct without its `size`.
pub const CULLET_ERROR_INVALID: CulletStatus = 5;
/// A flag, a kind or a field is unknown to this release of the library.
pub const CULLET_ERROR_UNSUPPORTED: CulletStatus = 6;
/// A bug in the library. A handle that the call was changing gives this error until it is freed.
pub const CULLET_ERROR_INTERNAL: CulletStatus = 7;
/// Saved bytes are cut short, have been changed, or are not of the kind that the call loads.
pub const CULLET_ERROR_DAMAGED: CulletStatus = 8;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// An error whose message has been recorded.
#[derive(Debug)]
pub(crate) struct Failure(CulletStatus);

const MESSAGE_SIZE: usize = 256;

thread_local! {
    // An array needs no destructor, which would keep the library from being unloaded.
    static MESSAGE: Cell<[u8; MESSAGE_SIZE]> = const { Cell::new([0; MESSAGE_SIZE]) };
}

impl Failure {
    #[cold]
    pub(crate) fn new(status: CulletStatus, message: fmt::Arguments) -> Self {
        let mut text = [0; MESSAGE_SIZE];
        // A message that is too long is cut short, before the last zero.
        let _ = (&mut text[..MESSAGE_SIZE - 1]).write_fmt(message);
        MESSAGE.set(text);
        Self(status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::TooMany { .. } => CULLET_ERROR_TOO_MANY,
            Error::NotSaved(_) | Error::CutShort { .. } | Error::Damaged(_) => CULLET_ERROR_DAMAGED,
            Error::NewerFormat { .. } => CULLET_ERROR_UNSUPPORTED,
            _ => CULLET_ERROR_INVALID,
        };
        Self::new(status, format_args!("{error}"))
    }
}

/// Returns an error with a status and a formatted message.
macro_rules! refuse {
    ($status:ident, $($message:tt)+) => {
        return Err($crate::status::Failure::new(
            $crate::status::$status,
            format_args!($($message)+),
        ))
    };
}
pub(crate) use refuse;

/// Refuses bits outside `known`, so that a later release can give them a meaning.
pub(crate) fn known_flags(name: &str, flags: u32, known: u32) -> Result {
    if flags & !known != 0 {
        refuse!(CULLET_ERROR_UNSUPPORTED, "{name} has the unknown bits {:#x}", flags & !known);
    }
    Ok(())
}

/// Refuses an `option` that `is_given` to a `user` that cannot honour it.
pub(crate) fn unused(option: &str, user: &str, is_given: bool) -> Result {
    if is_given {
        refuse!(CULLET_ERROR_INVALID, "{user} cannot use {option}");
    }
    Ok(())
}

pub(crate) fn finite_length(name: &str, value: f32) -> Result {
    if !(0.0..f32::INFINITY).contains(&value) {
        refuse!(CULLET_ERROR_INVALID, "{name} is negative or not finite");
    }
    Ok(())
}

/// Runs the body of an exported function. `Handle` keeps what a panic left half done out of use.
pub(crate) fn boundary(body: impl FnOnce() -> Result) -> CulletStatus {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        refuse!(CULLET_ERROR_INTERNAL, "panic: {}", text.unwrap_or("no message"))
    });
    result.map_or_else(|failure| failure.0, |()| CULLET_OK)
}

/// Why the last call that failed on this thread did so, or an empty string. The text belongs to the
/// library, and lasts until the thread's next failure or its end.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_error_message() -> *const c_char {
    MESSAGE.with(Cell::as_ptr).cast()
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn message() -> String {
        // SAFETY: the message always ends with a zero, and is copied before the next failure.
        unsafe { CStr::from_ptr(cullet_error_message()) }.to_str().unwrap().into()
    }

    #[test]
    fn a_panic_becomes_a_status_with_its_message() {
        assert_eq!(boundary(|| panic!("plain")), CULLET_ERROR_INTERNAL);
        assert_eq!(message(), "panic: plain");
        let long = "x".repeat(1000);
        assert_eq!(boundary(|| panic!("{long}")), CULLET_ERROR_INTERNAL);
        assert_eq!(message(), format!("panic: {long}")[..MESSAGE_SIZE - 1]);
    }

    #[test]
    fn each_thread_has_its_own_message() {
        boundary(|| refuse!(CULLET_ERROR_INVALID, "here"));
        assert_eq!(std::thread::spawn(message).join().unwrap(), "");
        assert_eq!(message(), "here");
    }
}
