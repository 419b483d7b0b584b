//! Reading bytes that nothing vouches for.

use alloc::vec::Vec;

use super::Wire;
use crate::error::Error;
use crate::shape::Aabb;

const RUNS_OVER: Error = Error::Damaged("a part runs past its end");

/// Refuses the bytes, for the reason `why`, unless something `holds`.
#[inline(always)]
pub(crate) fn check(holds: bool, why: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Damaged(why)) }
}

/// The bytes that are yet to be read.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    #[inline(always)]
    pub fn get<T: Wire>(&mut self) -> Result<T, Error> {
        self.0.split_off(..T::SIZE).map(T::decode).ok_or(RUNS_OVER)
    }

    #[inline(always)]
    pub fn aabb(&mut self) -> Result<Aabb, Error> {
        self.get::<[[f32; 3]; 2]>().map(|[min, max]| Aabb { min, max })
    }

    /// A byte that is zero or one.
    pub fn flag(&mut self) -> Result<bool, Error> {
        let byte: u8 = self.get()?;
        check(byte <= 1, "a flag is neither set nor clear").map(|()| byte == 1)
    }

    /// The number of things that follow, if there are bytes enough for that: each takes at `least`
    /// so many.
    pub fn count(&mut self, least: usize) -> Result<usize, Error> {
        let count: u64 = self.get()?;
        (count <= (self.0.len() / least) as u64).then_some(count as usize).ok_or(RUNS_OVER)
    }

    pub fn list<T: Wire>(&mut self) -> Result<Vec<T>, Error> {
        let len = self.count(T::SIZE)? * T::SIZE;
        Ok(self.0.split_off(..len).ok_or(RUNS_OVER)?.chunks_exact(T::SIZE).map(T::decode).collect())
    }

    /// An index, unless it has another `layout`.
    pub fn index(&mut self, layout: u32) -> Result<Option<Self>, Error> {
        let (saved_layout, len): (u32, _) = (self.get()?, self.count(1)?);
        Ok(self.0.split_off(..len).map(Self).filter(|_| saved_layout == layout))
    }

    pub fn end(self) -> Result<(), Error> {
        check(self.0.is_empty(), "a part is longer than what is in it")
    }
}
