//! Which pairs are wanted, and how to find them.

use core::fmt;

use crate::error::{self, Error};
use crate::query::Filters;
use crate::saved::{Reader, Writer};
use crate::simd::{SimdLevel, set_bits};
use crate::threads::{Jobs, Threads};

/// Filters and settings for a [`Broadphase`](super::Broadphase) or a
/// [`PairFinder`](super::PairFinder). By default every overlapping pair is wanted, except those of
/// two static objects and those with an object that is on no layer.
///
/// ```
/// use cullet::{PairFinder, PairOptions, Properties, Scene, Sphere};
///
/// const SHIPS: u64 = 1;
/// const BULLETS: u64 = 2;
/// let mut scene = Scene::new();
/// for (id, layers) in [(0, SHIPS), (1, BULLETS), (2, BULLETS)] {
///     let ball = Sphere::new([id as f32, 0.0, 0.0], 0.4);
///     scene.edit().set_with(id, ball, Properties::new().with_layers(layers));
/// }
/// let options = PairOptions::new().contact_distance(0.25).separate(BULLETS, BULLETS);
/// assert_eq!(PairFinder::new().find(&scene, &options)?, [[0, 1]]);
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct PairOptions<'a> {
    pub(super) rules: Rules,
    pub(super) level: SimdLevel,
    pub(super) threads: Threads<'a>,
    pub(super) limit: usize,
    pub(super) filters: Filters<&'a (dyn Fn(u32, u32) -> bool + Sync)>,
    filter_version: Option<u64>,
}

/// The options that decide which pairs there are, as far as they can be compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rules {
    pub distance: f32,
    /// For each layer, those that it meets. It is symmetric.
    meets: [u64; 64],
}

/// While these stay the same, so do the pairs of objects that do not change.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Criteria {
    rules: Rules,
    filters: usize,
    version: u64,
}

impl Criteria {
    pub fn write(&self, writer: &mut Writer) {
        writer.put(self.rules.distance);
        writer.put(self.rules.meets);
        writer.put(self.filters as u8);
        writer.put(self.version);
    }

    /// They are only ever compared, so any will do.
    pub fn read(reader: &mut Reader) -> Result<Self, Error> {
        let rules = Rules { distance: reader.get()?, meets: reader.get()? };
        Ok(Self { rules, filters: reader.get::<u8>()?.into(), version: reader.get()? })
    }
}

impl Rules {
    /// The layers that meet one of `layers`.
    #[inline]
    pub fn partners(&self, layers: u64) -> u64 {
        let mut partners = 0;
        for layer in set_bits(layers) {
            partners |= self.meets[layer % 64];
            if partners == u64::MAX {
                break;
            }
        }
        partners
    }
}

impl<'a> PairOptions<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            rules: Rules { distance: 0.0, meets: [u64::MAX; 64] },
            level: SimdLevel::best(),
            threads: Threads::One,
            limit: 1 << 25,
            filters: Filters::NONE,
            filter_version: None,
        }
    }

    /// Shares the work with the current rayon pool. The pairs and their order are the same.
    #[cfg(feature = "parallel")]
    pub fn parallel(self) -> Self {
        Self { threads: Threads::Pool, ..self }
    }

    /// Shares the work with an engine's own scheduler, in place of the rayon pool.
    pub fn scheduler(self, schedule: &'a (dyn Fn(Jobs) + Sync)) -> Self {
        Self { threads: Threads::Scheduler(schedule), ..self }
    }

    /// Runs on `level` in place of the best one. The pairs and their order are the same.
    pub fn simd(self, level: SimdLevel) -> Self {
        Self { level, ..self }
    }

    /// Also pairs objects that are no more than `distance` apart, for speculative contacts. See
    /// [`Shape::is_within`](crate::Shape::is_within). A search returns an error if it is negative
    /// or not finite.
    pub fn contact_distance(mut self, distance: f32) -> Self {
        self.rules.distance = distance;
        self
    }

    /// Stops the layers in mask `a` from meeting those in mask `b`. Two objects are paired while
    /// some layer of one meets some layer of the other. At first every layer meets every layer, so
    /// to list what does meet, start with `separate(!0, !0)` and use [`unite`](Self::unite).
    pub fn separate(mut self, a: u64, b: u64) -> Self {
        for (a, b) in [(a, b), (b, a)] {
            set_bits(a).for_each(|layer| self.rules.meets[layer] &= !b);
        }
        self
    }

    /// Lets the layers in mask `a` meet those in mask `b` again.
    ///
    /// ```
    /// use cullet::{PairFinder, PairOptions, Properties, Scene};
    ///
    /// let on = |layer: u32| (layer, [0.0; 3], Properties::new().with_layers(1 << layer));
    /// let scene: Scene = (0..3).map(on).collect();
    /// let only = PairOptions::new().separate(!0, !0).unite(0b001, 0b100);
    /// assert_eq!(PairFinder::new().find(&scene, &only)?, [[0, 2]]);
    /// # Ok::<(), cullet::Error>(())
    /// ```
    pub fn unite(mut self, a: u64, b: u64) -> Self {
        for (a, b) in [(a, b), (b, a)] {
            set_bits(a).for_each(|layer| self.rules.meets[layer] |= b);
        }
        self
    }

    /// Keeps only the pairs that `predicate` accepts. It gets the ids in the pair's order. It adds
    /// to any earlier filter, and is asked only about what those accept.
    ///
    /// Every update of a broadphase asks about every overlapping pair, so the answers may change at
    /// any time. That takes a search of the whole scene, which
    /// [`filter_version`](Self::filter_version) saves.
    ///
    /// # Panics
    ///
    /// If there are four filters already.
    #[track_caller]
    pub fn filter(mut self, predicate: &'a (dyn Fn(u32, u32) -> bool + Sync)) -> Self {
        self.filters.push(predicate);
        self
    }

    /// Promises that the filters give the same answers for as long as `version` stays the same. A
    /// broadphase then asks only about the pairs of objects that changed, or that keep moving.
    ///
    /// ```
    /// use cullet::{Broadphase, PairOptions, Scene};
    ///
    /// let scene: Scene = (0..3).map(|id| (id, [0.0; 3])).collect();
    /// let (mut broadphase, mut joints) = (Broadphase::new(), Vec::new());
    /// for joint in [[0, 1], [1, 2]] {
    ///     joints.push(joint);
    ///     let free = |a, b| !joints.contains(&[a, b]);
    ///     let options = PairOptions::new().filter(&free).filter_version(joints.len() as u64);
    ///     broadphase.update(&scene, &options)?;
    /// }
    /// assert_eq!(broadphase.pairs(), [[0, 2]]);
    /// # Ok::<(), cullet::Error>(())
    /// ```
    pub fn filter_version(self, version: u64) -> Self {
        Self { filter_version: Some(version), ..self }
    }

    /// The most pairs to store. A search that finds more stops and returns an error. The default is
    /// 2²⁵, and more than 2³⁰ counts as 2³⁰.
    ///
    /// For each pair of the limit a [`PairFinder`](super::PairFinder) holds up to 8 bytes, and a
    /// [`Broadphase`](super::Broadphase) up to 62: by default 256 MiB and 1.9 GiB. Threads add up
    /// to 24 bytes to either.
    pub fn limit(self, pairs: usize) -> Self {
        Self { limit: pairs.min(1 << 30), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        error::finite_length("contact distance", self.rules.distance)
    }

    #[inline(always)]
    pub(super) fn accepts(&self, [a, b]: [u32; 2]) -> bool {
        self.filters.all(|filter| filter(a, b))
    }

    /// All that decides which pairs there are. `None` if that is not known, for the filters may
    /// answer otherwise in every call.
    pub(super) fn criteria(&self) -> Option<Criteria> {
        let version = if self.filters.is_empty() { 0 } else { self.filter_version? };
        Some(Criteria { rules: self.rules, filters: self.filters.len(), version })
    }
}

impl Default for PairOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for PairOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PairOptions")
            .field("contact_distance", &self.rules.distance)
            .field("simd", &self.level)
            .field("threads", &self.threads)
            .field("limit", &self.limit)
            .finish_non_exhaustive()
    }
}
