//! Where two shapes touch.

use core::fmt;

use bytemuck::{Pod, Zeroable};

/// Lengths that differ by less than this share of the smaller shape's size count as equal when
/// features are chosen: 2⁻¹¹. It keeps a resting contact's points from flickering.
pub(crate) const SLOP: f32 = 1.0 / 2048.0;

/// A face's rim is grown by the slop, and by this share of the largest coordinate: a float's step
/// or two. It is grown by no more than [`MOST_RIM`] slops.
pub(crate) const STEP: f32 = 1.5 * f32::EPSILON;
pub(crate) const MOST_RIM: f32 = 64.0;

/// When points are chosen by the area that they span, a shallow one counts for less, so that those
/// which carry a load are kept. Its score is divided by one plus this for each slop beyond the
/// first.
pub(crate) const SHUN: f32 = 0.25;

/// The deepest of the chosen points may fall short of the true depth by a slop, or by half of that
/// depth up to this many slops. A body then keeps its points while a load tilts it.
pub(crate) const MOST_SHORT: f32 = 4.0;

/// A size or an area must be this many times another to be preferred to it.
pub(crate) const BIAS: f32 = 1.02;

/// The sine of the widest angle between two directions that count as one. A depth that is measured
/// along the wrong one errs by the [`SLOP`].
pub(crate) const ALIGNED: f32 = 1.0 / 32.0;

/// The label of an edge is the lesser number of its corners times this, plus the greater.
pub(crate) const EDGE_FACTOR: u16 = 181;

/// One point of a [`Manifold`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Contact {
    /// Midway between the two surfaces. That of the first shape is half the depth against the
    /// normal, and that of the second as far along it.
    pub point: [f32; 3],
    /// How far the shapes overlap here, along the normal. It is negative across a gap.
    pub depth: f32,
    /// Stays the same from frame to frame while the same corners, edges and faces touch, and
    /// differs from the manifold's other ids. A solver finds last frame's impulse by it.
    pub id: u32,
}

/// How two shapes touch: a normal, and one to four points.
///
/// ```
/// use cullet::{Aabb, Obb, Shape};
///
/// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
/// let crate_ = Shape::from(Obb::new([0.0, 0.25, 0.0], [0.5; 3], [0.0, 0.0, 0.0, 1.0]));
/// let manifold = crate_.contact(floor, 0.0).unwrap();
/// assert_eq!(manifold.normal, [0.0, 1.0, 0.0]);
/// assert_eq!((manifold.points().len(), manifold.depth()), (4, 0.25));
/// ```
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Manifold {
    /// The two objects. From [`contacts`](crate::Queries::contacts) both are the object that was
    /// found, and from [`Shape::contact`](super::Shape::contact) both are zero.
    pub ids: [u32; 2],
    /// Of unit length, from the second shape to the first. Moving the first along it parts them.
    pub normal: [f32; 3],
    pub(crate) len: u32,
    /// One more than its index, or zero.
    pub(crate) triangle: u32,
    /// Those past `len` are zero.
    pub(crate) contacts: [Contact; 4],
}

impl Manifold {
    /// Without points.
    #[inline(always)]
    pub(crate) fn new(normal: [f32; 3]) -> Self {
        Self { normal, ..Self::zeroed() }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, contact: Contact) {
        self.contacts[self.len as usize] = contact;
        self.len += 1;
    }

    /// If one of the shapes is a mesh, the index of the triangle with the deepest point.
    #[inline]
    pub fn triangle(&self) -> Option<u32> {
        self.triangle.checked_sub(1)
    }

    /// The points.
    #[inline]
    pub fn points(&self) -> &[Contact] {
        &self.contacts[..self.contacts.len().min(self.len as usize)]
    }

    /// The greatest depth of a point: how far the first shape must move along the normal for the
    /// two to just touch.
    #[inline]
    pub fn depth(&self) -> f32 {
        self.points().iter().fold(f32::NEG_INFINITY, |most, contact| most.max(contact.depth))
    }
}

impl fmt::Debug for Manifold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manifold")
            .field("ids", &self.ids)
            .field("normal", &self.normal)
            .field("points", &self.points())
            .field("triangle", &self.triangle())
            .finish()
    }
}
