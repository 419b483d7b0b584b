//! Objects field by field.
//!
//! A block's fields are those of the shape's `repr(C)` layout, in order: 4 for a sphere, 6 for a
//! box, 18 for an oriented box, 7 for a capsule.

use core::array::from_fn;

use bytemuck::Pod;
use glam::{Mat4, Vec4};

use crate::shape::{Aabb, Kind};
use crate::simd::{Floats, LANES, Lanes, Register, Simd};

/// A block of boxes: min x, y, z, then max x, y, z.
pub(crate) type Bounds = [Lanes; 6];

pub(crate) const EMPTY_BOUNDS: Bounds = {
    let (low, high) = (Lanes([f32::INFINITY; LANES]), Lanes([f32::NEG_INFINITY; LANES]));
    [low, low, low, high, high, high]
};

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn lane_aabb(bounds: &Bounds, lane: usize) -> Aabb {
    bytemuck::cast(from_fn::<f32, 6, _>(|field| bounds[field].0[lane % LANES]))
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn set_lane_aabb(bounds: &mut Bounds, lane: usize, aabb: &Aabb) {
    for (field, value) in bounds.iter_mut().zip(bytemuck::cast::<Aabb, [f32; 6]>(*aabb)) {
        field.0[lane % LANES] = value;
    }
}

/// One block or a few, wherever their fields lie.
pub(crate) trait Blocks: Copy {
    const COUNT: usize;

    /// One field of all the blocks.
    fn values(&self, field: usize) -> &[f32];

    #[cfg_attr(not(unoptimised), inline(always))]
    fn lanes(&self, field: usize, block: usize) -> &[f32; LANES] {
        &self.values(field).as_chunks().0[block]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn load<S: Simd>(&self, simd: S, field: usize, block: usize) -> Floats<S> {
        Floats::load(simd, self.lanes(field, block))
    }

    /// One register of three fields in a row, from the object `first` on.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn vector<S: Simd>(&self, simd: S, field: usize, first: usize) -> [Register<S>; 3] {
        [
            Register::read(simd, self.values(field), first),
            Register::read(simd, self.values(field + 1), first),
            Register::read(simd, self.values(field + 2), first),
        ]
    }

    /// The first `N` fields.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn fields<S: Simd, const N: usize>(&self, simd: S, block: usize) -> [Floats<S>; N] {
        let mut fields = [Floats::splat(simd, 0.0); N];
        for (index, field) in fields.iter_mut().enumerate() {
            *field = self.load(simd, index, block);
        }
        fields
    }
}

/// A block that lies in one piece.
impl Blocks for &[Lanes] {
    const COUNT: usize = 1;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn values(&self, field: usize) -> &[f32] {
        &self[field].0
    }
}

/// Blocks in a row, in separate columns. They share the cost of loading a query's constants.
impl<const N: usize> Blocks for &[&[f32; N]] {
    const COUNT: usize = N / LANES;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn values(&self, field: usize) -> &[f32] {
        self[field]
    }
}

/// The lanes that hold a valid shape, as bits.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn valid<S: Simd>(simd: S, kind: Kind, objects: impl Blocks, block: usize) -> u32 {
    // Zero times a finite value is zero, and times any other NaN.
    let (mut poison, finite) = match kind {
        Kind::Sphere => (objects.load(simd, 3, block), 0..3),
        Kind::Aabb => (Floats::splat(simd, 0.0), 0..0),
        Kind::Obb => (Floats::splat(simd, 0.0), 6..18),
        Kind::Capsule => (objects.load(simd, 6, block), 0..7),
    };
    for field in finite {
        poison = objects.load(simd, field, block).mul_add(0.0, poison);
    }
    let mut valid = poison.ge(0.0);
    if matches!(kind, Kind::Aabb | Kind::Obb) {
        let local: [_; 6] = objects.fields(simd, block);
        for k in 0..3 {
            valid = valid & (local[k + 3] - local[k]).ge(0.0);
        }
    }
    valid.bits()
}

/// Fills a block's `fields` from `count` shapes in memory. One that has only just been written there
/// would stall the processor.
#[inline(always)]
pub(crate) fn transpose<'a, T: Pod>(
    fields: &mut [Lanes; 18],
    count: usize,
    shape: impl Fn(usize) -> &'a T,
) {
    let floats = |lane| -> &[f32] { bytemuck::cast_slice(core::slice::from_ref(shape(lane))) };
    if count < LANES {
        for lane in 0..count {
            fields.iter_mut().zip(floats(lane)).for_each(|(field, &value)| field.0[lane] = value);
        }
        return;
    }
    // Rows turn into columns four by four. The last four fields may overlap those before.
    let len = size_of::<T>() / size_of::<f32>();
    for lane in (0..LANES / 4).map(|quad| 4 * quad) {
        let rows = [floats(lane), floats(lane + 1), floats(lane + 2), floats(lane + 3)];
        for square in 0..len.div_ceil(4) {
            let first = (4 * square).min(len - 4);
            let row = |index: usize| Vec4::from_slice(&rows[index][first..]);
            let columns = Mat4::from_cols(row(0), row(1), row(2), row(3)).transpose();
            for (field, lanes) in (4 * square..).zip(&mut fields[4 * square..first + 4]) {
                columns.col(field - first).write_to_slice(&mut lanes.0[lane..]);
            }
        }
    }
}
