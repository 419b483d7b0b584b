//! An object's layers, flags, range and levels of detail.

use bytemuck::{Pod, Zeroable};
use cullet::{Levels, Properties};

use crate::change::CulletChange;
use crate::field::Strided;
use crate::status::{Result, known_flags, refuse};

/// Two static objects are never paired. They can still be moved.
pub const CULLET_OBJECT_STATIC: u32 = 1;
/// No view sees the object. Other queries find it as usual.
pub const CULLET_OBJECT_HIDDEN: u32 = 2;
/// Views see the object wherever it is and however small. Layers and range still apply.
pub const CULLET_OBJECT_NEVER_CULLED: u32 = 4;
/// The object's shape is solid, and hides what is behind it from views that ask for occlusion.
pub const CULLET_OBJECT_OCCLUDES: u32 = 8;
/// The views of lights and cascades do not see the object.
pub const CULLET_OBJECT_NO_SHADOW: u32 = 16;

/// Each level shows until the object's bounds are that far from the view's origin. The ends rise.
pub const CULLET_LEVELS_BY_DISTANCE: u32 = 0;
/// Each level shows while the diagonal of the bounds is larger on the screen. The ends fall.
pub const CULLET_LEVELS_BY_SIZE: u32 = 1;

/// Where an object's levels of detail end. Level 0 is the finest. Past the last, no view sees it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletLevels {
    /// One of `CULLET_LEVELS_*`.
    pub measure: u32,
    /// At most 8. Zero stands for one level at any distance.
    pub count: u32,
    /// The end of each level.
    pub ends: [f32; 8],
}

/// What `CULLET_CHANGE_PROPERTIES` has given an object.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletProperties {
    /// A bit for each layer.
    pub layers: u64,
    /// 1, or 0 if there is no such object. All else is then zero too.
    pub exists: u32,
    /// Any of `CULLET_OBJECT_*`.
    pub flags: u32,
    /// The distances between which views see it.
    pub range: [f32; 2],
    /// 1 if it has an anchor, or else 0.
    pub has_anchor: u32,
    /// Where its range is measured to.
    pub anchor: [f32; 3],
    /// Its levels of detail.
    pub levels: CulletLevels,
}

impl CulletLevels {
    fn open(&self) -> Result<Levels> {
        let Some(ends) = self.ends.get(..self.count as usize) else {
            refuse!(CULLET_ERROR_TOO_MANY, "more than {} levels", Levels::MAX)
        };
        Ok(match self.measure {
            CULLET_LEVELS_BY_DISTANCE | CULLET_LEVELS_BY_SIZE if ends.is_empty() => Levels::ONE,
            CULLET_LEVELS_BY_DISTANCE => Levels::by_distance(ends)?,
            CULLET_LEVELS_BY_SIZE => Levels::by_size(ends)?,
            measure => refuse!(CULLET_ERROR_UNSUPPORTED, "{measure} is no known measure of levels"),
        })
    }

    fn of(levels: Levels) -> Self {
        let mut ends = [0.0; Levels::MAX];
        ends.iter_mut().zip(levels.ends()).for_each(|(slot, end)| *slot = end);
        Self { measure: levels.is_by_size().into(), count: levels.ends().count() as u32, ends }
    }
}

impl CulletProperties {
    pub(crate) fn of(it: Properties) -> Self {
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        Self {
            layers: it.layers,
            exists: 1,
            flags: flag(it.is_static, CULLET_OBJECT_STATIC)
                | flag(it.hidden, CULLET_OBJECT_HIDDEN)
                | flag(it.never_culled, CULLET_OBJECT_NEVER_CULLED)
                | flag(it.occludes, CULLET_OBJECT_OCCLUDES)
                | flag(!it.casts_shadow, CULLET_OBJECT_NO_SHADOW),
            range: it.range,
            has_anchor: it.anchor.is_some().into(),
            anchor: it.anchor.unwrap_or_default(),
            levels: CulletLevels::of(it.levels),
        }
    }
}

/// The properties in a change, which have been checked.
pub(crate) struct PropertyFields {
    layers: Option<Strided<u64>>,
    flags: Option<Strided<u32>>,
    range: Option<Strided<[f32; 2]>>,
    anchor: Option<Strided<[f32; 3]>>,
    levels: Option<Strided<CulletLevels>>,
}

impl PropertyFields {
    /// # Safety
    ///
    /// The fields are as for [`CulletField::open`](crate::CulletField::open).
    pub(crate) unsafe fn open(given: &CulletChange) -> Result<Self> {
        // SAFETY: this function's contract.
        let fields = unsafe {
            Self {
                layers: given.layers.open_optional("layers", given.count)?,
                flags: given.flags.open_optional("flags", given.count)?,
                range: given.range.open_optional("range", given.count)?,
                anchor: given.anchor.open_optional("anchor", given.count)?,
                levels: given.levels.open_optional("levels", given.count)?,
            }
        };
        let used = fields.flags.map_or(0, |flags| flags.iter().fold(0, |used, flags| used | flags));
        known_flags("an object's flags", used, 2 * CULLET_OBJECT_NO_SHADOW - 1)?;
        fields.levels.into_iter().flat_map(Strided::iter).try_for_each(|it| it.open().map(drop))?;
        Ok(fields)
    }

    pub(crate) fn get(&self, index: usize) -> Result<Properties> {
        let flags = self.flags.map_or(0, |flags| flags.get(index));
        let mut properties = Properties::new()
            .with_static(flags & CULLET_OBJECT_STATIC != 0)
            .with_hidden(flags & CULLET_OBJECT_HIDDEN != 0)
            .with_never_culled(flags & CULLET_OBJECT_NEVER_CULLED != 0)
            .with_occludes(flags & CULLET_OBJECT_OCCLUDES != 0)
            .with_casts_shadow(flags & CULLET_OBJECT_NO_SHADOW == 0);
        properties.layers = self.layers.map_or(properties.layers, |layers| layers.get(index));
        properties.range = self.range.map_or(properties.range, |range| range.get(index));
        properties.anchor = self.anchor.map(|anchor| anchor.get(index));
        properties.levels = self.levels.map_or(Ok(Levels::ONE), |it| it.get(index).open())?;
        Ok(properties)
    }
}
