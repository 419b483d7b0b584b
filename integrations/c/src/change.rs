//! One batch of changes to a scene.

use std::mem::offset_of;

use cullet::{Edit, Properties};

use crate::field::{CulletField, Strided};
use crate::pointer::Growing;
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{Result, known_flags, refuse};

/// Adds objects, or gives those that exist new shapes of any kind. Their properties stay.
pub const CULLET_CHANGE_SET: u32 = 1;
/// Replaces all properties of objects. Those that are omitted get their defaults.
pub const CULLET_CHANGE_PROPERTIES: u32 = 2;
/// Removes objects.
pub const CULLET_CHANGE_REMOVE: u32 = 3;
/// Removes every object, and keeps the memory.
pub const CULLET_CHANGE_CLEAR: u32 = 4;

/// Two static objects are never paired. They can still be moved.
pub const CULLET_OBJECT_STATIC: u32 = 1;
/// No view sees the object. Other queries find it as usual.
pub const CULLET_OBJECT_HIDDEN: u32 = 2;
/// Views see the object wherever it is and however small. Layers and range still apply.
pub const CULLET_OBJECT_NEVER_CULLED: u32 = 4;

/// One action on `count` objects. Setting the properties of an absent id, or removing it, does
/// nothing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletChange {
    /// `sizeof(CulletChange)`.
    pub size: usize,
    /// One of `CULLET_CHANGE_*`. It ignores the members that it has no use for.
    pub action: u32,
    /// The number of objects.
    pub count: usize,
    /// `uint32_t`: any ids of the caller's choice. Optional: without it they count from zero.
    pub ids: CulletField,
    /// For `CULLET_CHANGE_SET`.
    pub shapes: CulletShapes,
    /// For `CULLET_CHANGE_PROPERTIES`, optional. `uint64_t`: a bit for each layer. The default is 1.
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
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletChange {
    const EARLIER_SIZES: &[usize] = &[offset_of!(Self, range) + size_of::<CulletField>()];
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
}

struct PropertyFields {
    layers: Option<Strided<u64>>,
    flags: Option<Strided<u32>>,
    range: Option<Strided<[f32; 2]>>,
    anchor: Option<Strided<[f32; 3]>>,
}

impl PropertyFields {
    fn check(self) -> Result<Self> {
        let used = self.flags.map_or(0, |flags| flags.iter().fold(0, |used, flags| used | flags));
        let known = CULLET_OBJECT_STATIC | CULLET_OBJECT_HIDDEN | CULLET_OBJECT_NEVER_CULLED;
        known_flags("an object's flags", used, known).map(|()| self)
    }

    fn get(&self, index: usize) -> Properties {
        let flags = self.flags.map_or(0, |flags| flags.get(index));
        let mut properties = Properties::new()
            .with_static(flags & CULLET_OBJECT_STATIC != 0)
            .with_hidden(flags & CULLET_OBJECT_HIDDEN != 0)
            .with_never_culled(flags & CULLET_OBJECT_NEVER_CULLED != 0);
        properties.layers = self.layers.map_or(properties.layers, |layers| layers.get(index));
        properties.range = self.range.map_or(properties.range, |range| range.get(index));
        properties.anchor = self.anchor.map(|anchor| anchor.get(index));
        properties
    }
}

impl Change {
    /// # Safety
    ///
    /// The fields are as for [`CulletField::open`].
    pub(crate) unsafe fn open(given: CulletChange) -> Result<Self> {
        let count = given.count;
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
                CULLET_CHANGE_PROPERTIES => {
                    let layers = given.layers.open_optional("layers", count)?;
                    let flags = given.flags.open_optional("flags", count)?;
                    let range = given.range.open_optional("range", count)?;
                    let anchor = given.anchor.open_optional("anchor", count)?;
                    Action::Properties(PropertyFields { layers, flags, range, anchor }.check()?)
                }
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

    pub(crate) fn apply(&self, edit: &mut Edit) {
        match &self.action {
            Action::Set(shapes) => {
                edit.extend(self.ids().enumerate().map(|(index, id)| (id, shapes.get(index))));
            }
            Action::Properties(fields) => {
                for (index, id) in self.ids().enumerate() {
                    edit.set_properties(id, fields.get(index));
                }
            }
            Action::Remove => _ = edit.remove_each(self.ids()),
            Action::Clear => edit.clear(),
        }
    }
}
