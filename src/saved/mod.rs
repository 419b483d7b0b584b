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
    fn name(self) -> &'static str {
        match self {
            Self::Scene => "scene",
            Self::Mesh => "mesh",
            Self::HeightField => "height field",
            Self::Hull => "hull",
            Self::Broadphase => "broadphase",
        }
    }
}

/// Puts the envelope around what `body` writes.
pub(crate) fn seal(kind: Kind, body: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.put(MAGIC);
    writer.put([VERSION, kind as u32]);
    writer.put(0u64);
    body(&mut writer);
    let mut bytes = writer.into_bytes();
    let len = (bytes.len() + CHECKSUM) as u64;
    bytes[HEADER - 8..HEADER].copy_from_slice(&len.to_le_bytes());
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
    let (given, least) = (bytes.len(), HEADER + CHECKSUM);
    if bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
        let is_ours = bytes.starts_with(&MAGIC[..8]);
        let error = Error::Damaged("their line ends were changed, as if they were text");
        return Err(if is_ours { error } else { Error::NotSaved(kind.name()) });
    } else if given < least {
        return Err(Error::CutShort { given, needed: least as u64 });
    }
    let mut header = Reader::new(&bytes[MAGIC.len()..HEADER]);
    let ([version, saved_kind], needed): ([u32; 2], u64) = (header.get()?, header.get()?);
    if version > VERSION {
        return Err(Error::NewerFormat { version });
    } else if needed > given as u64 {
        return Err(Error::CutShort { given, needed });
    }
    check(needed == given as u64, "more bytes follow their end")?;
    let (summed, checksum) = bytes.split_at(given - CHECKSUM);
    check(crc32fast::hash(summed).to_le_bytes() == checksum, "the checksum is wrong")?;
    check(version == VERSION, "there is no such version")?;
    let body = Reader::new(&summed[HEADER..]);
    (saved_kind == kind as u32).then_some(body).ok_or(Error::NotSaved(kind.name()))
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
