//! What a scene knows about an object beside its shape.

use super::Levels;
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
    /// No view or cull sees a hidden object. Other queries find it as usual.
    pub hidden: bool,
    /// Every view and cull sees this object wherever it is and however small, provided that it is
    /// valid, not hidden, on the view's layers and in its range.
    pub never_culled: bool,
    /// Views see the object only while it is at least `range[0]` from their origin and less than
    /// `range[1]`, so that levels of detail can share their ends. The default is zero to infinity.
    /// A range with a NaN is empty.
    ///
    /// That is measured to the [`anchor`](Self::anchor), or else to the centre of the bounds. Along
    /// an axis on which the bounds are infinite, it is measured to their nearest point.
    pub range: [f32; 2],
    /// The point of the world to which the [`range`](Self::range) is measured. Levels of detail
    /// that share one switch at the same moment, whatever their bounds. It does not follow the
    /// shape, so move it with [`Edit::set_with`](super::Edit::set_with). A NaN coordinate counts as
    /// no distance along that axis.
    pub anchor: Option<[f32; 3]>,
    /// The object's levels of detail, of which a view [chooses](crate::View::with_levels) one. No
    /// view sees it past the last.
    pub levels: Levels,
    /// The object's shape is solid, and hides what is behind it from views that
    /// [ask for that](crate::View::with_occlusion).
    pub occludes: bool,
    /// If not, no [shadow view](crate::View::with_casters_only) sees it. The default is `true`.
    pub casts_shadow: bool,
}

impl Properties {
    /// The defaults: layer 0, one level at any distance, and no flag but that it casts a shadow.
    #[inline]
    pub const fn new() -> Self {
        Self {
            layers: DEFAULT_LAYERS,
            is_static: false,
            hidden: false,
            never_culled: false,
            range: [0.0, f32::INFINITY],
            anchor: None,
            levels: Levels::ONE,
            occludes: false,
            casts_shadow: true,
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

    /// Sets [`anchor`](Self::anchor).
    ///
    /// ```
    /// use cullet::{Aabb, Properties, Reason, Scene, Sphere, View};
    ///
    /// let (fine, coarse) = (Aabb::new([-3.0; 3], [5.0; 3]), Aabb::new([-2.0; 3], [2.0; 3]));
    /// let trunk = Properties::new().with_anchor([0.0; 3]);
    /// let mut scene = Scene::new();
    /// scene.edit().set_with(0, fine, trunk.with_range(0.0, 40.0));
    /// scene.edit().set_with(1, coarse, trunk.with_range(40.0, f32::INFINITY));
    /// let view = View::sphere(Sphere::new([0.0; 3], 99.0)).with_origin([-39.5, 0.0, 0.0]);
    /// assert_eq!([0, 1].map(|id| scene.explain(id, &view) == Reason::Kept), [true, false]);
    /// ```
    #[must_use]
    pub fn with_anchor(self, anchor: impl Into<[f32; 3]>) -> Self {
        Self { anchor: Some(anchor.into()), ..self }
    }

    /// Sets [`levels`](Self::levels).
    #[must_use]
    pub const fn with_levels(self, levels: Levels) -> Self {
        Self { levels, ..self }
    }

    /// Sets [`occludes`](Self::occludes).
    #[must_use]
    pub const fn with_occludes(self, occludes: bool) -> Self {
        Self { occludes, ..self }
    }

    /// Sets [`casts_shadow`](Self::casts_shadow).
    #[must_use]
    pub const fn with_casts_shadow(self, casts_shadow: bool) -> Self {
        Self { casts_shadow, ..self }
    }

    /// Everything, in a form in which a NaN equals itself, and both zeros each other.
    pub(crate) fn to_bits(self) -> [[u32; 8]; 2] {
        let Self {
            layers,
            is_static,
            hidden,
            never_culled,
            range: [from, to],
            anchor,
            levels,
            occludes,
            casts_shadow,
        } = self;
        let flags = [is_static, hidden, never_culled, anchor.is_some(), occludes, casts_shadow];
        let flags = flags.into_iter().fold(0, |bits, flag| bits << 1 | u32::from(flag));
        let [x, y, z] = anchor.unwrap_or_default();
        let bits = |value: f32| if value == 0.0 { 0 } else { value.to_bits() };
        let [from, to, x, y, z] = [from, to, x, y, z].map(bits);
        [[layers as u32, (layers >> 32) as u32, flags, from, to, x, y, z], levels.ends.map(bits)]
    }
}

impl Default for Properties {
    fn default() -> Self {
        Self::new()
    }
}
