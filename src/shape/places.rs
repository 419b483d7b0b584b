//! The numbers of a shape that say where it is: up to three points.

use core::ops::Range;

use super::Shape;

impl Shape {
    /// The most points that place a shape.
    pub(crate) const MOST_POINTS: usize = 3;

    /// Which of its [bits](Self::bits) are the coordinates of those points.
    #[inline(always)]
    pub(crate) fn coordinates(&self) -> Range<usize> {
        match self {
            Self::Sphere(_) | Self::Cylinder(_) => 0..3,
            Self::Aabb(_) | Self::Capsule(_) => 0..6,
            Self::Triangle(_) => 0..9,
            Self::Hull(_) | Self::Mesh(_) => 9..12,
            Self::Obb(_) => 15..18,
        }
    }

    /// The shape after `change`, which is given each of those points with its number.
    #[inline]
    pub(crate) fn moved(&self, mut change: impl FnMut(usize, &mut [f32; 3])) -> Self {
        let mut moved = |mut transform: [f32; 12]| {
            change(0, transform.last_chunk_mut().expect("it ends in a translation"));
            transform
        };
        let mut shape = match self {
            Self::Hull(it) => return it.hull().placed(&moved(*it.transform())).into(),
            Self::Mesh(it) => return it.with_transform(&moved(*it.transform())).into(),
            Self::Sphere(_) | Self::Aabb(_) | Self::Obb(_) => self.clone(),
            Self::Capsule(_) | Self::Triangle(_) | Self::Cylinder(_) => self.clone(),
        };
        let numbers: &mut [f32] = match &mut shape {
            Self::Sphere(it) => floats(it),
            Self::Aabb(it) => floats(it),
            Self::Obb(it) => floats(it),
            Self::Capsule(it) => floats(it),
            Self::Triangle(it) => floats(it),
            Self::Cylinder(it) => floats(it),
            Self::Hull(_) | Self::Mesh(_) => unreachable!("they have been placed anew"),
        };
        let points = numbers[self.coordinates()].as_chunks_mut().0;
        points.iter_mut().enumerate().for_each(|(number, point)| change(number, point));
        shape
    }
}

fn floats(shape: &mut impl bytemuck::Pod) -> &mut [f32] {
    bytemuck::cast_slice_mut(core::slice::from_mut(shape))
}
