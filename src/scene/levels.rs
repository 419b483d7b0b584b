//! An object's levels of detail.

use core::fmt;

use crate::error::{self, Error};

/// Where each of an object's levels of detail ends. Level 0 is the finest. Past the end of the last
/// one, views do not see the object.
///
/// ```
/// use cullet::{Aabb, Levels, Sphere, View};
///
/// let levels = Levels::by_distance(&[20.0, 80.0, 300.0])?;
/// let field = Aabb::new([0.0; 3], [1000.0, 1.0, 1000.0]);
/// let from = |x| View::sphere(Sphere::new([0.0; 3], 1e4)).with_origin([x, 0.5, 9.0]);
/// let chosen = [990.0, -20.0, -299.0, -300.0].map(|x| from(x).level(field, &levels));
/// assert_eq!(chosen, [Some(0), Some(1), Some(2), None]);
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Levels {
    /// The end of the last level, then those of the others, then infinities. Sizes are negated, so
    /// that all ends ascend and their sign tells the measure.
    pub(super) ends: [f32; Self::MAX],
}

impl Levels {
    /// The most levels that an object has.
    pub const MAX: usize = 8;

    /// One level, at any distance. It is the default.
    pub const ONE: Self = Self { ends: [f32::INFINITY; Self::MAX] };

    /// Each level shows until the nearest point of the object's bounds is that far from the view's
    /// [origin](crate::View::with_origin). The last is the draw distance, and may be infinite.
    ///
    /// # Errors
    ///
    /// If there are none or too many, or unless each is above zero and above the one before.
    pub fn by_distance(distances: &[f32]) -> Result<Self, Error> {
        Self::check_count(distances)?;
        distances.iter().try_for_each(|&distance| error::length("distance", distance))?;
        if !distances.is_sorted_by(|a, b| a < b) || distances.contains(&0.0) {
            return Err(Error::Degenerate("the levels' distances do not rise from above zero"));
        }
        Self::new(distances, 1.0)
    }

    /// Each level shows while the object is larger than that on the screen. Its size there is the
    /// diagonal of its bounds, times the view's [focal length](crate::View::with_focal_length),
    /// over the distance to their nearest point.
    ///
    /// # Errors
    ///
    /// If there are none or too many, or unless each is finite, at least zero, and below the one
    /// before.
    pub fn by_size(sizes: &[f32]) -> Result<Self, Error> {
        Self::check_count(sizes)?;
        error::finite("size", sizes)?;
        sizes.iter().try_for_each(|&size| error::length("size", size))?;
        if !sizes.is_sorted_by(|a, b| a > b) {
            return Err(Error::Degenerate("the levels' sizes do not fall"));
        }
        Self::new(sizes, -1.0)
    }

    fn check_count(values: &[f32]) -> Result<(), Error> {
        let error = Error::TooMany { what: "levels", limit: Self::MAX };
        (values.len() <= Self::MAX).then_some(()).ok_or(error)
    }

    fn new(values: &[f32], sign: f32) -> Result<Self, Error> {
        let (last, others) = values.split_last().ok_or(Error::Degenerate("there are no levels"))?;
        let mut levels = Self::ONE;
        for (end, value) in levels.ends.iter_mut().zip([last].into_iter().chain(others)) {
            *end = sign * value + 0.0;
        }
        Ok(levels)
    }

    /// The distances or the sizes, as they were given.
    pub fn ends(&self) -> impl Iterator<Item = f32> + use<> {
        let [last, others @ ..] = self.ends;
        others.into_iter().filter(|end| end.is_finite()).chain([last]).map(f32::abs)
    }

    /// Whether they were made [`by_size`](Self::by_size).
    #[inline]
    pub fn is_by_size(&self) -> bool {
        self.ends[0] <= 0.0
    }

    /// Whether a distance, or a negated size, is past the last level. NaN is not.
    #[inline(always)]
    pub(super) fn are_past(&self, measure: f32) -> bool {
        measure >= self.ends[0]
    }

    /// The level for a distance, or a negated size. For NaN it is the first.
    #[inline(always)]
    pub(super) fn at(&self, measure: f32) -> u8 {
        self.ends[1..].iter().map(|&end| u8::from(measure >= end)).sum()
    }
}

impl Default for Levels {
    fn default() -> Self {
        Self::ONE
    }
}

impl fmt::Debug for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_by_size() { "Levels by size " } else { "Levels by distance " })?;
        f.debug_list().entries(self.ends()).finish()
    }
}
