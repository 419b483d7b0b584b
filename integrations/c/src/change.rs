//! One batch of changes to a scene.

use std::mem::offset_of;

use cullet::{Edit, Occluder};

use crate::field::{CulletField, Strided};
use crate::pointer::Growing;
use crate::properties::PropertyFields;
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{Result, refuse, unused};

/// Adds objects, or gives those that exist new shapes of any kind. Their properties stay.
pub const CULLET_CHANGE_SET: u32 = 1;
/// Replaces all properties of objects. Those that are omitted get their defaults.
pub const CULLET_CHANGE_PROPERTIES: u32 = 2;
/// Removes objects.
pub const CULLET_CHANGE_REMOVE: u32 = 3;
/// Removes every object and chunk, and keeps the memory.
pub const CULLET_CHANGE_CLEAR: u32 = 4;
/// Makes objects hide what their `shapes` do, in place of their own. Give those in the world, where
/// the objects are now, and inside what is drawn. An occluder follows an oriented box or a geometry
/// through any transform, and other shapes from place to place. While its object has another kind
/// or size, it hides nothing.
pub const CULLET_CHANGE_OCCLUDERS: u32 = 5;
/// The same with flat, convex polygons, which are given by `corners`.
pub const CULLET_CHANGE_POLYGON_OCCLUDERS: u32 = 6;
/// Takes away the occluders of objects.
pub const CULLET_CHANGE_REMOVE_OCCLUDERS: u32 = 7;
/// Removes the objects of the chunks whose keys are in `ids`, wherever they have moved.
pub const CULLET_CHANGE_DETACH: u32 = 8;

/// One action on `count` objects. Only `CULLET_CHANGE_SET` does anything with an absent id.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletChange {
    /// `sizeof(CulletChange)`.
    pub size: usize,
    /// One of `CULLET_CHANGE_*`. It refuses the members that it has no use for, except that the
    /// first four actions do not read those before `levels`.
    pub action: u32,
    /// The number of objects.
    pub count: usize,
    /// `uint32_t`: any ids of the caller's choice. Optional: without it they count from zero.
    pub ids: CulletField,
    /// For `CULLET_CHANGE_SET` and `CULLET_CHANGE_OCCLUDERS`.
    pub shapes: CulletShapes,
    /// For `CULLET_CHANGE_PROPERTIES`, optional. `uint64_t`: a bit for each layer. The default is
    /// 1.
    pub layers: CulletField,
    /// For `CULLET_CHANGE_PROPERTIES`, optional. `uint32_t`: any of `CULLET_OBJECT_*`.
    pub flags: CulletField,
    /// For `CULLET_CHANGE_PROPERTIES`, optional. `float[2]`: views see the object from the first
    /// distance to their origin up to, but not at, the second. The default is any distance.
    /// That is measured to the anchor, or else to the centre of the bounds. Along an axis on which
    /// the bounds are infinite, it is measured to their nearest point. `cullet_cull` has no origin,
    /// and ignores ranges.
    pub range: CulletField,
    /// For `CULLET_CHANGE_PROPERTIES`, optional. `float[3]`: the point of the world to which the
    /// range is measured. Levels of detail that share one switch at the same moment, whatever their
    /// bounds. It does not follow the shape. A NaN counts as no distance along its axis.
    pub anchor: CulletField,
    /// For `CULLET_CHANGE_PROPERTIES`, optional. `CulletLevels`.
    pub levels: CulletField,
    /// For `CULLET_CHANGE_POLYGON_OCCLUDERS`. `float[3]`: `corner_count` for each object in turn.
    pub corners: CulletField,
    /// The corners of each polygon: 3 to 64.
    pub corner_count: usize,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletChange {
    const EARLIER_SIZES: &[usize] = &[offset_of!(Self, anchor), offset_of!(Self, levels)];
}

impl CulletChange {
    fn check_members(&self) -> Result {
        let is_not = |action| self.action != action;
        let is_strict = (CULLET_CHANGE_OCCLUDERS..=CULLET_CHANGE_DETACH).contains(&self.action);
        let has_properties = [self.layers, self.flags, self.range, self.anchor]
            .into_iter()
            .any(CulletField::is_given);
        let has_corners = self.corners.is_given() || self.corner_count != 0;
        [
            ("shapes", is_strict && self.shapes.kind != 0 && is_not(CULLET_CHANGE_OCCLUDERS)),
            ("properties", is_strict && has_properties),
            ("levels", self.levels.is_given() && is_not(CULLET_CHANGE_PROPERTIES)),
            ("corners", has_corners && is_not(CULLET_CHANGE_POLYGON_OCCLUDERS)),
        ]
        .into_iter()
        .try_for_each(|(member, is_given)| unused(member, "the action", is_given))
    }
}

/// A change that has been checked, and so cannot fail.
pub(crate) struct Change {
    action: Action,
    count: usize,
    ids: Option<Strided<u32>>,
}

enum Action {
    Set(Shapes),
    Properties(PropertyFields),
    Remove,
    Clear,
    Occluders(Shapes),
    Polygons(Polygons),
    RemoveOccluders,
    Detach,
}

struct Polygons {
    corners: Strided<[f32; 3]>,
    each: usize,
}

impl Polygons {
    /// # Safety
    ///
    /// The corners are as for [`CulletField::open`].
    unsafe fn open(given: &CulletChange) -> Result<Self> {
        let each = given.corner_count;
        // SAFETY: this function's contract.
        let corners = unsafe { given.corners.open("corners", given.count.saturating_mul(each)) }?;
        let polygons = Self { corners, each };
        (0..given.count).try_for_each(|index| polygons.get(index).map(drop)).map(|()| polygons)
    }

    fn get(&self, index: usize) -> Result<Occluder> {
        Ok(Occluder::polygon((0..self.each).map(|k| self.corners.get(index * self.each + k)))?)
    }
}

impl Change {
    /// # Safety
    ///
    /// The fields are as for [`CulletField::open`].
    pub(crate) unsafe fn open(given: CulletChange) -> Result<Self> {
        let count = given.count;
        given.check_members()?;
        if given.action == CULLET_CHANGE_CLEAR {
            return Ok(Self { action: Action::Clear, count: 0, ids: None });
        }
        if u32::try_from(count).is_err() {
            refuse!(CULLET_ERROR_TOO_MANY, "a change has more than {} objects", u32::MAX);
        }
        // SAFETY: this function's contract.
        unsafe {
            let action = match given.action {
                CULLET_CHANGE_SET => Action::Set(Shapes::open(&given.shapes, count)?),
                CULLET_CHANGE_PROPERTIES => Action::Properties(PropertyFields::open(&given)?),
                CULLET_CHANGE_OCCLUDERS => Action::Occluders(Shapes::open(&given.shapes, count)?),
                CULLET_CHANGE_POLYGON_OCCLUDERS => Action::Polygons(Polygons::open(&given)?),
                CULLET_CHANGE_REMOVE_OCCLUDERS => Action::RemoveOccluders,
                CULLET_CHANGE_DETACH => Action::Detach,
                CULLET_CHANGE_REMOVE => Action::Remove,
                0 => refuse!(CULLET_ERROR_INVALID, "the action of a change is not set"),
                action => refuse!(CULLET_ERROR_UNSUPPORTED, "{action} is no known action"),
            };
            Ok(Self { action, count, ids: given.ids.open_optional("ids", count)? })
        }
    }

    fn ids(&self) -> impl ExactSizeIterator<Item = u32> + use<> {
        let ids = self.ids;
        (0..self.count).map(move |index| ids.map_or(index as u32, |ids| ids.get(index)))
    }

    /// The ids that the change may add.
    pub(crate) fn set_ids(&self) -> impl ExactSizeIterator<Item = u32> + use<> {
        self.ids().take(if matches!(self.action, Action::Set(_)) { self.count } else { 0 })
    }

    pub(crate) fn apply(&self, edit: &mut Edit) -> Result {
        match &self.action {
            Action::Set(shapes) => {
                edit.extend(self.ids().enumerate().map(|(index, id)| (id, shapes.get(index))));
            }
            Action::Properties(fields) => {
                for (index, id) in self.ids().enumerate() {
                    edit.set_properties(id, fields.get(index)?);
                }
            }
            Action::Remove => _ = edit.remove_each(self.ids()),
            Action::Clear => edit.clear(),
            Action::Occluders(shapes) => {
                for (index, id) in self.ids().enumerate() {
                    edit.set_occluder(id, shapes.get(index));
                }
            }
            Action::Polygons(polygons) => {
                for (index, id) in self.ids().enumerate() {
                    edit.set_occluder(id, polygons.get(index)?);
                }
            }
            Action::RemoveOccluders => self.ids().for_each(|id| _ = edit.remove_occluder(id)),
            Action::Detach => self.ids().for_each(|key| _ = edit.detach(key)),
        }
        Ok(())
    }
}
