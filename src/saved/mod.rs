//! Saved bytes: the envelope, and the numbers that all else is made of. `docs/format.md` defines
//! them, and each module that has something to save has a file of this name.
//!
//! What is saved has *content*, whose form never changes, and may have an *index*, which spares
//! building it again. A release that does not know an index's layout skips it and builds.

mod reader;
mod writer;

pub(crate) use reader::{Reader, check};
pub(crate) use writer::Writer;

use alloc::vec::Vec;

use crc32fast::Hasher;

use crate::error::Error;

/// As in PNG, the last four bytes show a transfer that changed line ends.
const MAGIC: [u8; 12] = *b"\x89cullet\0\r\n\x1a\n";

const VERSION: u32 = 1;

/// The magic number, the version, the kind and the length.
const HEADER: usize = 28;

const CHECKSUM: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Scene = 1,
    Mesh = 2,
    HeightField = 3,
    Hull = 4,
    Broadphase = 5,
}

impl Kind {
    /// The refusal of bytes that are something else. It names the kind that was `found`, if that
    /// is the number of one.
    fn refusal(self, found: Option<u32>) -> Error {
        macro_rules! text {
            ($wanted:literal) => {
                match found {
                    Some(1) => concat!($wanted, ", but a scene"),
                    Some(2) => concat!($wanted, ", but a mesh"),
                    Some(3) => concat!($wanted, ", but a height field"),
                    Some(4) => concat!($wanted, ", but a hull"),
                    Some(5) => concat!($wanted, ", but a broadphase"),
                    _ => $wanted,
                }
            };
        }
        Error::NotSaved(match self {
            Self::Scene => text!("scene"),
            Self::Mesh => text!("mesh"),
            Self::HeightField => text!("height field"),
            Self::Hull => text!("hull"),
            Self::Broadphase => text!("broadphase"),
        })
    }
}

/// What comes first in `len` bytes of the `kind` with that number.
fn header_of(kind: u32, len: usize) -> [u8; HEADER] {
    let mut header = [0; HEADER];
    MAGIC.encode(&mut header[..12]);
    [VERSION, kind].encode(&mut header[12..20]);
    (len as u64).encode(&mut header[20..]);
    header
}

/// Puts the envelope around what `body` writes.
pub(crate) fn seal(kind: Kind, body: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.put([0u8; HEADER]);
    body(&mut writer);
    let mut bytes = writer.into_bytes();
    let header = header_of(kind as u32, bytes.len() + CHECKSUM);
    bytes[..HEADER].copy_from_slice(&header);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Checks the envelope, and has `body` read all that is in it.
pub(crate) fn open<T>(
    kind: Kind,
    bytes: &[u8],
    body: impl FnOnce(&mut Reader) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut reader = unwrap(kind, bytes)?;
    let value = body(&mut reader)?;
    reader.end().map(|()| value)
}

fn unwrap(kind: Kind, bytes: &[u8]) -> Result<Reader<'_>, Error> {
    let Some(due) = vouched_header(kind, bytes) else { return Err(diagnose(kind, bytes)) };
    check(bytes.starts_with(&due), "the header has been changed")?;
    let found = u32::decode(&due[16..20]);
    let body = Reader::new(&bytes[HEADER..bytes.len() - CHECKSUM]);
    (found == kind as u32).then_some(body).ok_or(kind.refusal(Some(found)))
}

/// The header of this version that the checksum suits, whether or not the bytes still have it. It
/// is of the kind that they name, or of that which is wanted.
fn vouched_header(wanted: Kind, bytes: &[u8]) -> Option<[u8; HEADER]> {
    let (header, rest) = bytes.split_first_chunk::<HEADER>()?;
    let (body, checksum) = rest.split_last_chunk::<CHECKSUM>()?;
    let suits = |due: &[u8; HEADER]| {
        let mut sum = Hasher::new();
        sum.update(due);
        sum.update(body);
        sum.finalize().to_le_bytes() == *checksum
    };
    // Bytes that have neither half of a header are not worth summing.
    let is_alike = |due: &[u8; HEADER]| header[..12] == due[..12] || header[12..] == due[12..];
    let kinds = [u32::decode(&header[16..20]), wanted as u32];
    kinds.map(|kind| header_of(kind, bytes.len())).into_iter().filter(is_alike).find(suits)
}

/// What is wrong with bytes whose checksum vouches for nothing, going by their own header.
#[cold]
fn diagnose(kind: Kind, bytes: &[u8]) -> Error {
    let (given, least) = (bytes.len(), HEADER + CHECKSUM);
    if bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
        let is_ours = bytes.starts_with(&MAGIC[..8]);
        let error = Error::Damaged("their line ends were changed, as if they were text");
        return if is_ours { error } else { kind.refusal(None) };
    } else if given < least {
        return Error::CutShort { given, needed: least as u64 };
    }
    let (version, needed) = (u32::decode(&bytes[12..16]), u64::decode(&bytes[20..HEADER]));
    if version > VERSION {
        Error::NewerFormat { version }
    } else if needed > given as u64 {
        Error::CutShort { given, needed }
    } else if needed < given as u64 {
        Error::Damaged("more bytes follow their end")
    } else if version < VERSION {
        Error::Damaged("there is no such version")
    } else {
        Error::Damaged("the checksum is wrong")
    }
}

/// A number, or an array of them, as little-endian bytes.
pub(crate) trait Wire: Copy {
    const SIZE: usize;

    /// Takes [`SIZE`](Self::SIZE) bytes.
    fn encode(self, bytes: &mut [u8]);

    /// Takes [`SIZE`](Self::SIZE) bytes.
    fn decode(bytes: &[u8]) -> Self;
}

macro_rules! wire {
    ($($Number:ty),*) => {$(
        impl Wire for $Number {
            const SIZE: usize = size_of::<Self>();

            #[inline(always)]
            fn encode(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            #[inline(always)]
            fn decode(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("they are as many"))
            }
        }
    )*};
}
wire!(u8, u16, u32, u64, f32, f64);

impl<T: Wire, const N: usize> Wire for [T; N] {
    const SIZE: usize = N * T::SIZE;

    #[inline(always)]
    fn encode(self, bytes: &mut [u8]) {
        self.into_iter().zip(bytes.chunks_exact_mut(T::SIZE)).for_each(|(it, to)| it.encode(to));
    }

    #[inline(always)]
    fn decode(bytes: &[u8]) -> Self {
        core::array::from_fn(|index| T::decode(&bytes[index * T::SIZE..][..T::SIZE]))
    }
}
