//! The one error type.

use core::fmt;

/// Why a value or a request was refused. The texts in it are for people, and may change.
///
/// ```
/// use cullet::{Error, Sphere};
///
/// let error = Sphere::try_new([0.0; 3], -1.0).unwrap_err();
/// assert!(matches!(error, Error::Negative(_)));
/// assert_eq!(error.to_string(), "the radius is negative");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Error {
    /// The named value holds a NaN, or an infinity where none is allowed.
    NotFinite(&'static str),
    /// One of a list of values is not finite.
    #[non_exhaustive]
    NotFiniteAt {
        /// What it is, such as `"vertex"`.
        what: &'static str,
        /// Its place in the list.
        index: usize,
    },
    /// A triangle has an index that is out of range.
    #[non_exhaustive]
    NoSuchVertex {
        /// The triangle's place in its list.
        triangle: usize,
        /// The index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A list is too long or too short.
    #[non_exhaustive]
    WrongLength {
        /// What it lists, such as `"heights"`.
        what: &'static str,
        /// How many were given.
        given: usize,
        /// How many are needed.
        needed: usize,
    },
    /// The named value is below zero.
    Negative(&'static str),
    /// A setting makes no sense.
    OutOfRange {
        /// Its name, such as `"skin"`.
        what: &'static str,
        /// The values that it may have.
        range: &'static str,
    },
    /// A box's `min` lies above its `max` on some axis.
    Inverted,
    /// The input defines no shape, for the reason given.
    Degenerate(&'static str),
    /// Borrowed columns differ in length.
    UnequalColumns,
    /// A chunk has an id that its scene has too.
    #[non_exhaustive]
    IdInUse {
        /// The lowest such id.
        id: u32,
    },
    /// The bytes are not what `to_bytes` of the named type gives.
    NotSaved(&'static str),
    /// Saved bytes end too soon.
    #[non_exhaustive]
    CutShort {
        /// How many there are.
        given: usize,
        /// How many there must be, at least.
        needed: u64,
    },
    /// Saved bytes have been changed, as the reason shows.
    Damaged(&'static str),
    /// The bytes were saved by a later release, in a format that this one cannot read.
    #[non_exhaustive]
    NewerFormat {
        /// That format's version.
        version: u32,
    },
    /// A stated limit would be passed.
    #[non_exhaustive]
    TooMany {
        /// What was counted, such as `"planes"`.
        what: &'static str,
        /// The most that are allowed.
        limit: usize,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite(what) => write!(f, "the {what} is not finite"),
            Self::NotFiniteAt { what, index } => write!(f, "{what} {index} is not finite"),
            Self::NoSuchVertex { triangle, index, vertices } => {
                write!(f, "triangle {triangle} uses vertex {index}, but there are only {vertices}")
            }
            Self::WrongLength { what, given, needed } => {
                write!(f, "{given} {what} were given, and {needed} are needed")
            }
            Self::Negative(what) => write!(f, "the {what} is negative"),
            Self::OutOfRange { what, range } => write!(f, "the {what} must be {range}"),
            Self::Inverted => f.write_str("the box's min lies above its max"),
            Self::Degenerate(why) => f.write_str(why),
            Self::UnequalColumns => f.write_str("the columns differ in length"),
            Self::IdInUse { id } => write!(f, "the id {id} is in use"),
            Self::NotSaved(what) => write!(f, "the bytes are not a saved {what}"),
            Self::CutShort { given, needed } => {
                write!(f, "the saved bytes are cut short: there are {given} of {needed}")
            }
            Self::Damaged(why) => write!(f, "the saved bytes are damaged: {why}"),
            Self::NewerFormat { version } => {
                write!(f, "the bytes were saved in format {version}, which needs a later release")
            }
            Self::TooMany { what, limit } => write!(f, "more than {limit} {what}"),
        }
    }
}

impl core::error::Error for Error {}

/// Refuses `values` unless all of them are finite.
#[inline]
pub(crate) fn finite(what: &'static str, values: &[f32]) -> Result<(), Error> {
    let all = values.iter().fold(true, |all, v| all & v.is_finite());
    all.then_some(()).ok_or(Error::NotFinite(what))
}

/// Refuses a length that is NaN or below zero. Infinity is a length.
#[inline]
pub(crate) fn length(what: &'static str, value: f32) -> Result<(), Error> {
    if value >= 0.0 {
        Ok(())
    } else if value.is_nan() {
        Err(Error::NotFinite(what))
    } else {
        Err(Error::Negative(what))
    }
}

/// Refuses a length that is below zero or not finite.
#[inline]
pub(crate) fn finite_length(what: &'static str, value: f32) -> Result<(), Error> {
    finite(what, &[value])?;
    length(what, value)
}

/// Refuses a list that is not as long as it must be.
pub(crate) fn length_is(what: &'static str, given: usize, needed: usize) -> Result<(), Error> {
    (given == needed).then_some(()).ok_or(Error::WrongLength { what, given, needed })
}
