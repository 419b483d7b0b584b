//! When moving shapes first touch.

use std::ffi::c_void;

use bytemuck::{Pod, Zeroable};
use cullet::{Queries, Velocity};

use crate::field::CulletField;
use crate::output::Slots;
use crate::pointer::User;
use crate::query::{CulletQuery, Verb, search};
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, boundary, refuse};
use crate::surfaces::CulletSurfaceHit;

/// How a shape moves while `t` goes from 0 to 1, so in one step. Zeros are at rest.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletVelocity {
    /// How far the pivot moves.
    pub linear: [f32; 3],
    /// The axis that it turns about, anticlockwise, times the angle in radians.
    pub angular: [f32; 3],
    /// A point of that axis at `t = 0`, such as the centre of mass.
    pub pivot: [f32; 3],
}

/// Writes how the object `id` moves to `velocity`, which starts as zeros.
pub type CulletVelocityOf =
    Option<unsafe extern "C" fn(user: *mut c_void, id: u32, velocity: *mut CulletVelocity)>;

impl CulletVelocity {
    fn open(self) -> Velocity {
        Velocity::new(self.linear).with_spin(self.angular, self.pivot)
    }
}

/// Finds when each of `count` pairs (`CulletPair`) first touches, which is never too late, also if
/// they turn. `velocity_of` gets the query's `user`. `impacts` gets `count` hits, each on the
/// pair's second object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_impacts_of(
    query: *const CulletQuery,
    pairs: CulletField,
    count: usize,
    velocity_of: CulletVelocityOf,
    impacts: *mut CulletSurfaceHit,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (pairs, slots) = (pairs.open("pairs", count)?, Slots::open("impacts", impacts, count)?);
        let Some(velocity_of) = velocity_of else {
            refuse!(CULLET_ERROR_NULL, "velocity_of is null")
        };
        search(query, Verb::Exact, |search, scratch| {
            let (pairs, user) = (scratch.pairs.gather(pairs.iter()), User(search.given.user));
            let velocity_of = |id| {
                let mut velocity = CulletVelocity::zeroed();
                velocity_of(user.get(), id, &mut velocity);
                velocity.open()
            };
            let found = scratch
                .results
                .impacts
                .refill(|out| search.query.impacts_of(pairs, velocity_of, out));
            slots.fill(
                pairs.iter().zip(found).map(|(ids, it)| CulletSurfaceHit::of_impact(ids[1], *it)),
            );
            Ok(())
        })
    })
}

/// Writes `6 * count` floats to `bounds`: the min and the max of a box around each shape. With the
/// optional `velocities` (`CulletVelocity`) a box holds its shape all along its way, so the pairs
/// of those boxes are the candidates for `cullet_impacts_of`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_bounds(
    shapes: *const CulletShapes,
    velocities: CulletField,
    count: usize,
    bounds: *mut f32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let shapes = Shapes::open(shapes, count)?;
        let velocities = velocities.open_optional::<CulletVelocity>("velocities", count)?;
        Slots::open("bounds", bounds.cast(), count)?.fill((0..count).map(
            |index| match velocities {
                Some(velocities) => velocities.get(index).open().bounds(shapes.get(index)),
                None => shapes.get(index).bounds(),
            },
        ));
        Ok(())
    })
}
