//! A character's shape and settings.

use core::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::DVec3;

use super::walk::Walk;
use super::world::World;
use super::{Character, Stride, narrow, wide};
use crate::{Error, IntoPoint, Manifolds, Queries, Shape};

/// A slope that passes the limit by rounding is still ground. This is in radians.
const SLOPE_SLACK: f64 = 1e-3;

/// Walks [`Character`]s of one convex shape through a world. It holds only settings, so any number
/// of characters can share it.
///
/// ```
/// use cullet::{Aabb, Capsule, Character, Controller, Manifolds, Scene};
///
/// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
/// let kerb = Aabb::new([1.0, 0.0, -9.0], [9.0, 0.25, 9.0]);
/// let level: Scene = [(0, floor), (1, kerb)].into_iter().collect();
///
/// let person = Controller::new(Capsule::new([0.0, 0.5, 0.0], [0.0, 1.5, 0.0], 0.5))?;
/// let (mut player, mut contacts) = (Character::new([0.0; 3]), Manifolds::new());
/// for _ in 0..30 {
///     person.step(&level, &mut player, [0.1, -0.05, 0.0], &mut contacts);
/// }
/// assert_eq!(player.ground().map(|ground| ground.id), Some(1));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Controller {
    shape: Shape,
    given: Given,
    pub(super) up: DVec3,
    /// The middle of the shape's lowest level.
    pub(super) feet: DVec3,
    pub(super) width: f64,
    /// How far it reaches from its origin, roughly.
    pub(super) size: f64,
    pub(super) skin: f64,
    pub(super) step: f64,
    pub(super) tread: f64,
    pub(super) snap: f64,
    pub(super) carry: f64,
    /// The least upward part of the ground's normal, and the run of that slope for a rise of one.
    pub(super) flatness: f64,
    pub(super) run: f64,
}

/// The settings as they were given. Those that were not follow from the shape.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Given {
    up: [f32; 3],
    slope: f32,
    skin: Option<f32>,
    step: Option<f32>,
    tread: Option<f32>,
    snap: Option<f32>,
    carry: Option<f32>,
    one_way: u64,
}

fn within(what: &'static str, range: &'static str, value: f64, holds: bool) -> Result<f64, Error> {
    holds.then_some(value).ok_or(Error::OutOfRange { what, range })
}

impl Controller {
    /// For a `shape` that is given around the character's position. Up is +y.
    ///
    /// # Errors
    ///
    /// If the shape is a mesh, is invalid or infinite, or is only a point or a line.
    pub fn new(shape: impl Into<Shape>) -> Result<Self, Error> {
        let up = [0.0, 1.0, 0.0];
        Self::of(
            shape.into(),
            Given {
                up,
                slope: FRAC_PI_4,
                skin: None,
                step: None,
                tread: None,
                snap: None,
                carry: None,
                one_way: 0,
            },
        )
    }

    fn of(shape: Shape, given: Given) -> Result<Self, Error> {
        let bounds = shape.bounds();
        let size = wide(bounds.min).abs().max(wide(bounds.max).abs());
        if matches!(shape, Shape::Mesh(_)) {
            return Err(Error::Degenerate("a character's shape must be convex, and a mesh is not"));
        } else if !(shape.is_valid() && size.is_finite()) {
            return Err(Error::Degenerate("a character's shape must be valid and finite"));
        }
        let up = wide(given.up).try_normalize().ok_or(Error::Degenerate("up has no direction"))?;
        let reach = |way: DVec3| shape.reach(narrow(way)).map_or(0.0, f64::from);
        let (across, along) = up.any_orthonormal_pair();
        let [height, first, second] = [up, across, along].map(|way| reach(way) + reach(-way));
        let width = first.max(second);
        // A shape that lies flat is accepted, since `with_up` may yet stand it up.
        let noise = 1e-6 * size.max_element();
        let least = if height > noise { width.min(height) } else { first.min(second) };
        if least <= noise {
            return Err(Error::Degenerate("a character's shape must not be a point or a line"));
        }

        let or = |given: Option<f32>, default: f64| given.map_or(default, f64::from);
        let (skin, step) = (or(given.skin, least / 100.0), or(given.step, 0.15 * height));
        let (snap, slope) = (or(given.snap, step.max(0.15 * height)), f64::from(given.slope));
        let tread = or(given.tread, width / 8.0);
        let carry = or(given.carry, 10.0 * width.max(height));
        let is_slope = (0.0..FRAC_PI_2 - 2.0 * SLOPE_SLACK as f32).contains(&given.slope);
        let slope = within("slope", "from 0 to below a right angle, in radians", slope, is_slope)?;
        let (sine, cosine) = libm::sincos(slope + SLOPE_SLACK);
        let (middle, is_thin) = (wide(bounds.center()), skin > 0.0 && skin <= least / 4.0);
        Ok(Self {
            skin: within(
                "skin",
                "above 0, and at most a quarter of the height and the width",
                skin,
                is_thin,
            )?,
            step: within(
                "step",
                "from 0 to the height of the shape",
                step,
                (0.0..=height).contains(&step),
            )?,
            snap: within(
                "snap",
                "finite and not negative",
                snap,
                (0.0..f64::INFINITY).contains(&snap),
            )?,
            tread: within(
                "tread",
                "finite and not negative",
                tread,
                (0.0..f64::INFINITY).contains(&tread),
            )?,
            carry: within("carry", "zero or more", carry, carry >= 0.0)?,
            feet: middle - up * (middle.dot(up) + reach(-up)),
            size: size.max_element(),
            flatness: cosine,
            run: cosine / sine,
            shape,
            given,
            up,
            width,
        })
    }

    /// Sets which way is up, by a vector of any length. The shape does not turn with it.
    ///
    /// # Errors
    ///
    /// If it is zero or not finite, or another setting does not suit the shape that way up.
    pub fn with_up<D>(self, up: impl IntoPoint<D>) -> Result<Self, Error> {
        Self::of(self.shape, Given { up: up.into_point(), ..self.given })
    }

    /// Sets the steepest slope that counts as ground, in radians. By default that is 45°.
    ///
    /// # Errors
    ///
    /// Unless it is from zero to below a right angle.
    pub fn with_slope(self, slope: f32) -> Result<Self, Error> {
        Self::of(self.shape, Given { slope, ..self.given })
    }

    /// Sets the highest step that it climbs. By default that is 15% of the shape's height.
    ///
    /// # Errors
    ///
    /// Unless it is from zero to the shape's height.
    pub fn with_step(self, step: f32) -> Result<Self, Error> {
        Self::of(self.shape, Given { step: Some(step), ..self.given })
    }

    /// Sets how deep a step must be, so that the ledges of a wall are no ladder. By default that is
    /// an eighth of the shape's width.
    ///
    /// # Errors
    ///
    /// If it is negative or not finite.
    pub fn with_tread(self, tread: f32) -> Result<Self, Error> {
        Self::of(self.shape, Given { tread: Some(tread), ..self.given })
    }

    /// Sets how far it goes down to stay on the ground. By default that is the step, or the default
    /// step if that is more. With zero it only falls as it is told to.
    ///
    /// # Errors
    ///
    /// If it is negative or not finite.
    pub fn with_snap(self, snap: f32) -> Result<Self, Error> {
        Self::of(self.shape, Given { snap: Some(snap), ..self.given })
    }

    /// Sets the gap that it keeps from everything. By default that is 1% of the shape's width or
    /// height, whichever is less, or of its width if it lies flat. Far from the origin the gap grows
    /// to a millionth of the position.
    ///
    /// # Errors
    ///
    /// Unless it is above zero, and at most a quarter of the width and the height.
    pub fn with_skin(self, skin: f32) -> Result<Self, Error> {
        Self::of(self.shape, Given { skin: Some(skin), ..self.given })
    }

    /// Sets how far its ground may carry it in one step. Ground that has gone farther is taken for
    /// another object under the same id, and leaves it behind. By default that is ten times the
    /// shape's height or width, whichever is more. It may be infinite.
    ///
    /// # Errors
    ///
    /// If it is negative or NaN.
    pub fn with_carry(self, carry: f32) -> Result<Self, Error> {
        Self::of(self.shape, Given { carry: Some(carry), ..self.given })
    }

    /// Makes the objects on one of the layers in `mask` one-way platforms. A character stands on
    /// those, and passes through them from below and from the side.
    #[must_use]
    pub fn with_one_way(self, mask: u64) -> Self {
        Self { given: Given { one_way: mask, ..self.given }, ..self }
    }

    /// Up, of unit length.
    pub fn up(&self) -> [f32; 3] {
        narrow(self.up)
    }

    /// The gap that it keeps.
    pub fn skin(&self) -> f32 {
        self.skin as f32
    }

    /// The shape of `character` in the world. If that has an id, [`set`](crate::Edit::set) it to
    /// this after each step.
    pub fn shape_of(&self, character: &Character) -> Shape {
        self.shape_at(character.position)
    }

    pub(super) fn shape_at(&self, position: DVec3) -> Shape {
        self.shape.translated(narrow(position))
    }

    pub(super) fn one_way(&self) -> u64 {
        self.given.one_way
    }

    pub(super) fn is_ground(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.flatness
    }

    /// Lets `character` ride its ground, and then moves it by `wanted` as far as `world` lets it.
    /// Gravity and jumps are part of `wanted`, and one that is not finite counts as zero.
    ///
    /// The world is any container, or a [`Query`](crate::Query) with layers and filters. `contacts`
    /// is only working memory: keep it, and a step allocates nothing.
    ///
    /// # Panics
    ///
    /// If the query has a refining hook, `crossings`, four filters, or two of triangles.
    pub fn step<D>(
        &self,
        world: &impl Queries,
        character: &mut Character,
        wanted: impl IntoPoint<D>,
        contacts: &mut Manifolds,
    ) -> Stride {
        let (world, mut stride) = (World::new(world.query(), self, character), Stride::default());
        Walk::ride(world, character, contacts, &mut stride);
        Walk::step(world, character, wide(wanted.into_point()), contacts, &mut stride);
        stride
    }
}
