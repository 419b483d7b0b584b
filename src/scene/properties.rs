//! What a scene knows about an object beside its shape.

use crate::query::DEFAULT_LAYERS;

/// An object's layers and flags. A scene in which all are at their defaults stores none of them.
///
/// ```
/// use cullet::{Aabb, Properties, Scene};
///
/// const SOLID: u64 = 1 << 3;
/// let mut scene = Scene::new();
/// let wall = Properties::new().with_layers(SOLID).with_static(true);
/// scene.edit().set_with(7, Aabb::new([0.0; 3], [1.0; 3]), wall);
/// assert_eq!(scene.properties(7), Some(wall));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Properties {
    /// The layers that the object is on, one bit each. The default is layer 0: mask `1`. With
    /// mask zero it is never paired, and only queries and views that set no layers find it.
    pub layers: u64,
    /// The broadphase never pairs two static objects. A static object may still be moved.
    pub is_static: bool,
    /// No view sees a hidden object. Other queries find it as usual.
    pub hidden: bool,
    /// Every view sees this object wherever it is and however small, provided that it is valid,
    /// not hidden, on the view's layers and in its range.
    pub never_culled: bool,
    /// Views see the object only while the centre of its bounds is at least `range[0]` from their
    /// origin and less than `range[1]`, so that levels of detail can share their ends. The default
    /// is zero to infinity. A range with a NaN is empty.
    pub range: [f32; 2],
}

impl Properties {
    /// The defaults: layer 0, no flags, any distance.
    pub const fn new() -> Self {
        Self {
            layers: DEFAULT_LAYERS,
            is_static: false,
            hidden: false,
            never_culled: false,
            range: [0.0, f32::INFINITY],
        }
    }

    /// Sets [`layers`](Self::layers).
    #[must_use]
    pub const fn with_layers(self, layers: u64) -> Self {
        Self { layers, ..self }
    }

    /// Sets [`is_static`](Self::is_static).
    #[must_use]
    pub const fn with_static(self, is_static: bool) -> Self {
        Self { is_static, ..self }
    }

    /// Sets [`hidden`](Self::hidden).
    #[must_use]
    pub const fn with_hidden(self, hidden: bool) -> Self {
        Self { hidden, ..self }
    }

    /// Sets [`never_culled`](Self::never_culled).
    #[must_use]
    pub const fn with_never_culled(self, never_culled: bool) -> Self {
        Self { never_culled, ..self }
    }

    /// Sets [`range`](Self::range).
    #[must_use]
    pub const fn with_range(self, from: f32, to: f32) -> Self {
        Self { range: [from, to], ..self }
    }

    /// Like `==`, but a range with a NaN equals itself.
    pub(super) fn same(&self, other: &Self) -> bool {
        let flags = |properties: &Self| properties.with_range(0.0, 0.0);
        let same_end = |k: usize| {
            self.range[k] == other.range[k] || self.range[k].to_bits() == other.range[k].to_bits()
        };
        flags(self) == flags(other) && same_end(0) && same_end(1)
    }
}

impl Default for Properties {
    fn default() -> Self {
        Self::new()
    }
}
