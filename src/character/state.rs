//! What a character remembers, and what a step reports.

use core::fmt;

use glam::DVec3;

use super::pose::Pose;
use super::{narrow, wide};
use crate::IntoPoint;

/// The whole state of one character, which a [`Controller`](super::Controller) moves. A copy goes
/// on exactly as the original does, so rolling back is an assignment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Character {
    /// Far from the origin a short step would be lost in an `f32`.
    #[cfg_attr(feature = "serde", serde(with = "crate::serial::exact"))]
    pub(super) position: DVec3,
    pub(super) id: Option<u32>,
    pub(super) ground: Option<Touch>,
    /// Of the ground, when it was found.
    pub(super) pose: Pose,
    /// How far shifts since then may have put that off.
    pub(super) doubt: f32,
    pub(super) is_dropping: bool,
    /// Whether it is on its way out of a pile, and how often the level has barred such a way.
    pub(super) is_wading: bool,
    pub(super) detours: u8,
}

impl Character {
    /// One whose shape has its origin at `position`. It finds its ground in its first step. If the
    /// position is not finite, it never moves.
    pub fn new<D>(position: impl IntoPoint<D>) -> Self {
        let position = wide(position.into_point());
        Self {
            position,
            id: None,
            ground: None,
            pose: Pose::Unknown,
            doubt: 0.0,
            is_dropping: false,
            is_wading: false,
            detours: 0,
        }
    }

    /// The same, for a character that is itself the object under `id`. It passes through that
    /// object, and others run into it.
    #[must_use]
    pub fn with_id(self, id: u32) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Its own object.
    pub fn id(&self) -> Option<u32> {
        self.id
    }

    /// Where its shape has its origin.
    pub fn position(&self) -> [f32; 3] {
        narrow(self.position)
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// What it stands on. On the edge of a step the normal is that of the step's top, and in a
    /// crevice it is that of the line where the sides meet.
    pub fn ground(&self) -> Option<Touch> {
        self.ground
    }

    /// Puts it somewhere else, through whatever lies between. It loses its ground.
    pub fn teleport<D>(&mut self, position: impl IntoPoint<D>) {
        *self = Self { id: self.id, ..Self::new(position) };
    }

    /// Takes it along with a [shift](crate::Scene::shift) of its world. It keeps its ground.
    pub fn shift<D>(&mut self, offset: impl IntoPoint<D>) {
        let offset = offset.into_point();
        self.position += wide(offset);
        self.doubt += self.pose.shift(offset);
        if let Some(ground) = &mut self.ground {
            ground.point = narrow(wide(ground.point) + wide(offset));
        }
    }

    /// Lets it fall through the [one-way platform](super::Controller::with_one_way) that it stands
    /// on. Until it has left that platform's top, no other stops it either.
    pub fn drop_through(&mut self) {
        self.is_dropping = true;
    }
}

/// Where a character met an object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The object.
    pub id: u32,
    /// On the object's surface.
    pub point: [f32; 3],
    /// Of unit length, towards the character.
    pub normal: [f32; 3],
    /// The triangle's index, if the object is a mesh.
    pub triangle: Option<u32>,
}

/// What happened to a character in one step.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stride {
    /// How far it went by itself, climbing, snapping and being pushed included.
    pub moved: [f32; 3],
    /// How far its ground carried it first.
    pub carried: [f32; 3],
    /// How far its ground turned under it, in radians, anticlockwise about up. Add it to the way it
    /// faces.
    pub turned: f32,
    /// How deep it is left in something that it could not get out of, or zero. It is then being
    /// crushed.
    pub crushed: f32,
    len: usize,
    touches: [Touch; Self::MAX_TOUCHES],
}

impl Stride {
    /// The most touches that are listed.
    pub const MAX_TOUCHES: usize = 12;

    /// What it ran into or came within two skins of, in that order. An object is listed once for
    /// each way that it faces there.
    pub fn touches(&self) -> &[Touch] {
        &self.touches[..self.len]
    }

    pub(super) fn note(&mut self, touch: Touch) {
        let is_same =
            |it: &Touch| it.id == touch.id && wide(it.normal).dot(wide(touch.normal)) > 0.98;
        if self.len < Self::MAX_TOUCHES && !self.touches().iter().any(is_same) {
            self.touches[self.len] = touch;
            self.len += 1;
        }
    }

    /// Forgets all touches but the first `len`.
    pub(super) fn truncate(&mut self, len: usize) {
        self.touches[len..self.len].fill(Touch::default());
        self.len = len;
    }
}

impl fmt::Debug for Stride {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stride")
            .field("moved", &self.moved)
            .field("carried", &self.carried)
            .field("turned", &self.turned)
            .field("crushed", &self.crushed)
            .field("touches", &self.touches())
            .finish()
    }
}
