//! Culling against a frustum.
//!
//! An object's margin is the least, over the planes, of its farthest point's signed distance. It
//! is kept if that is not negative. A margin within the slack of zero is left to the reference.

use super::{Blocks, Bounds, Region, Scope, Split, UNDERFLOW, Verdict, dot, magnitude};
use crate::shape::float::narrow;
use crate::shape::{Containment, Face, Frustum, Kind, Shape};
use crate::simd::{Floats, Ints, LANES, Simd, set_bits};

/// Shrinks all distances, so that no sum over a finite sphere or box can overflow.
const SCALE: f32 = 0.125;

/// The doubt of a margin near zero, relative to the object's largest coordinate: 64 roundings.
///
/// A distance errs by 6 roundings of the sum of its terms' magnitudes. Near zero the plane's
/// offset is as large as the other terms together, and those are at most 2.8 times the largest
/// coordinate: 33 in all.
const SLACK: f32 = SCALE / (1 << 18) as f32;

/// A frustum prepared for the kernel.
pub struct Cull<'a> {
    frustum: &'a Frustum,
    planes: [Plane; Frustum::MAX_PLANES],
    /// Whether a match must lie wholly inside. The margin is then the nearest point's.
    inside: bool,
}

#[derive(Clone, Copy, Default)]
struct Plane {
    normal: [f32; 3],
    offset: f32,
    /// The faces that meet in a box's farthest corner, and in its nearest.
    corners: [[Face; 3]; 2],
    /// The fields of a sphere's centre.
    center: [Face; 3],
}

impl Plane {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn distance<S: Simd>(&self, point: [Floats<S>; 3]) -> Floats<S> {
        let [x, y, z] = self.normal;
        point[0].mul_add(x, point[1].mul_add(y, point[2].mul_add(z, self.offset)))
    }

    /// The fields of a box's farthest corner, or of its nearest. Choosing columns costs nothing
    /// for each box, where the usual centre and extent would double the arithmetic.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn corner(&self, nearest: bool) -> [usize; 3] {
        let [x, y, z] = self.corners[usize::from(nearest)];
        [x as usize, y as usize, z as usize]
    }
}

impl<'a> Cull<'a> {
    /// Matches what `frustum` keeps.
    #[inline]
    pub(crate) fn new(frustum: &'a Frustum) -> Self {
        let mut planes = [Plane::default(); Frustum::MAX_PLANES];
        for (plane, wide) in planes.iter_mut().zip(frustum.wide_planes()) {
            *plane = Plane {
                normal: narrow(wide.normal * f64::from(SCALE)),
                offset: (-wide.distance * f64::from(SCALE)) as f32,
                center: [Face::MinX, Face::MinY, Face::MinZ],
                corners: [false, true].map(|nearest| {
                    [0, 1, 2].map(|k| Face::new(k, (wide.normal[k] < 0.0) == nearest))
                }),
            };
        }
        Self { frustum, planes, inside: false }
    }

    /// Matches what is inside `frustum`.
    pub(crate) fn inside(frustum: &'a Frustum) -> Self {
        Self { inside: true, ..Self::new(frustum) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn plane(&self, index: usize) -> &Plane {
        &self.planes[index % Frustum::MAX_PLANES]
    }

    /// How a radius counts towards the margin.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn outwards(&self) -> f32 {
        if self.inside { -1.0 } else { 1.0 }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn margins<S: Simd, B: Blocks>(
        &self,
        simd: S,
        kind: Kind,
        objects: B,
        planes: u32,
    ) -> [Floats<S>; 4] {
        let mut margins = [Floats::splat(simd, f32::INFINITY); 4];
        let radius_scale = SCALE * self.outwards();
        for index in set_bits(planes) {
            let plane = self.plane(index);
            // Naming a sphere's columns afresh for each plane stops the compiler from copying four
            // blocks of them to the stack first.
            let fields = match kind {
                Kind::Aabb => plane.corner(self.inside),
                _ if B::COUNT > 1 => plane.center.map(|field| field as usize % 4),
                _ => [0, 1, 2],
            };
            for (block, margin) in margins[..B::COUNT].iter_mut().enumerate() {
                let distance = plane.distance(point(simd, objects, fields, block));
                // For a box any plane with a negative distance will do, and comparing bits leaves
                // the floating-point units free. A sphere's radius is yet to be added.
                *margin = if kind == Kind::Aabb {
                    margin.min_magnitude(distance)
                } else {
                    margin.min(distance)
                };
            }
        }
        if kind == Kind::Sphere {
            for (block, margin) in margins[..B::COUNT].iter_mut().enumerate() {
                *margin = objects.load(simd, 3, block).mul_add(radius_scale, *margin);
            }
        }
        margins
    }

    /// Most blocks hold no oriented box that comes near the surface, and their centres settle them.
    /// The others get a second pass, kept apart so that the first needs few registers.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn oriented<S: Simd, B: Blocks>(&self, simd: S, objects: B, planes: u32) -> Verdict {
        let (mut verdict, mut near_surface) = (Verdict::default(), 0u32);
        for block in 0..B::COUNT {
            let Placed { center, slack, reach } = Placed::new(simd, objects, block);
            let mut margin = Floats::splat(simd, f32::INFINITY);
            for index in set_bits(planes) {
                margin = margin.min(self.plane(index).distance(center));
            }
            let (over, under) = if self.inside { (reach, slack) } else { (slack, reach) };
            let (hit, missed) = (margin.gt(over).bits(), margin.lt(-under).bits());
            verdict.add(block, hit, missed);
            near_surface |= u32::from(hit | missed != 0xffff) << block;
        }
        for block in set_bits(near_surface).map(|block| block % B::COUNT) {
            let open = u32::from((verdict.unsure >> (LANES * block)) as u16);
            let [hit, missed] = self.by_edges(simd, objects, block, planes, open);
            verdict.hit |= u64::from(hit & open) << (LANES * block);
            verdict.unsure &= !(u64::from(hit | missed) << (LANES * block));
        }
        verdict
    }

    /// Of the `open` lanes, those that clearly match and those that clearly do not. Each edge adds
    /// its half length along the normal.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn by_edges<S: Simd>(
        &self,
        simd: S,
        objects: impl Blocks,
        block: usize,
        planes: u32,
        open: u32,
    ) -> [u32; 2] {
        let Placed { center, slack, reach } = Placed::new(simd, objects, block);
        let mut margin = Floats::splat(simd, f32::INFINITY);
        for index in set_bits(planes) {
            let plane = self.plane(index);
            let mut distance = plane.distance(center);
            if open & !distance.abs().gt(reach).bits() != 0 {
                let [x, y, z] = plane.normal;
                let normal = [slack.filled(x), slack.filled(y), slack.filled(z)];
                for j in 0..3 {
                    let half =
                        (objects.load(simd, j + 3, block) - objects.load(simd, j, block)) * 0.5;
                    let [x, y, z] = column(simd, objects, j, block);
                    distance = dot([x * half, y * half, z * half], normal)
                        .abs()
                        .mul_add(self.outwards(), distance);
                }
            }
            margin = margin.min(distance);
        }
        [margin.gt(slack).bits(), margin.lt(-slack).bits()]
    }
}

/// Where oriented boxes stand.
struct Placed<S: Simd> {
    center: [Floats<S>; 3],
    slack: Floats<S>,
    /// No point's distance from a plane is farther than this from the centre's, slack included.
    reach: Floats<S>,
}

impl<S: Simd> Placed<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(simd: S, objects: impl Blocks, block: usize) -> Self {
        let mut center = column(simd, objects, 3, block);
        let (mut size, mut radius) = (largest(center), Floats::splat(simd, 0.0));
        for j in 0..3 {
            let (low, axis) = (objects.load(simd, j, block), column(simd, objects, j, block));
            let half = (objects.load(simd, j + 3, block) - low) * 0.5;
            let (middle, scale) = (low + half, magnitude(axis));
            for k in 0..3 {
                center[k] = axis[k].mul_add(middle, center[k]);
            }
            radius = scale.mul_add(half, radius);
            // The addend covers the underflow of `half`.
            size = scale.mul_add(middle.abs() + f32::MIN_POSITIVE, size);
        }
        // Doubling overflows, and so makes the lane unsure, before the centre can.
        let size = size + radius;
        let slack = (size + size).mul_add(SLACK / 2.0, UNDERFLOW);
        Self { center, slack, reach: radius.mul_add(SCALE, slack) }
    }
}

/// A column of the transforms of oriented boxes.
#[cfg_attr(not(unoptimised), inline(always))]
fn column<S: Simd>(simd: S, objects: impl Blocks, j: usize, block: usize) -> [Floats<S>; 3] {
    point(simd, objects, [6 + 3 * j, 7 + 3 * j, 8 + 3 * j], block)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn point<S: Simd>(
    simd: S,
    objects: impl Blocks,
    [x, y, z]: [usize; 3],
    block: usize,
) -> [Floats<S>; 3] {
    [objects.load(simd, x, block), objects.load(simd, y, block), objects.load(simd, z, block)]
}

/// The largest magnitude among the components.
#[cfg_attr(not(unoptimised), inline(always))]
fn largest<S: Simd>([x, y, z]: [Floats<S>; 3]) -> Floats<S> {
    x.abs().max_magnitude(y.abs()).max_magnitude(z.abs())
}

/// The slack of spheres or boxes. It is infinite or NaN for any that are, so those stay unsure.
#[cfg_attr(not(unoptimised), inline(always))]
fn slack<S: Simd>(simd: S, kind: Kind, objects: impl Blocks, block: usize) -> Floats<S> {
    let mut size = largest(point(simd, objects, [0, 1, 2], block));
    // A valid `max` that is negative is smaller in magnitude than its `min`.
    for field in 3..if kind == Kind::Sphere { 4 } else { 6 } {
        size = size.max_magnitude(objects.load(simd, field, block));
    }
    size.mul_add(SLACK, UNDERFLOW)
}

impl Region for Cull<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn scope(&self) -> Scope {
        let planes = ((1u64 << self.frustum.wide_planes().len()) - 1) as u32;
        Scope { planes, ..Scope::UNKNOWN }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn split<S: Simd>(&self, simd: S, groups: &Bounds, scope: Scope) -> Split {
        let groups = groups.as_slice();
        let slack = slack(simd, Kind::Aabb, groups, 0);
        let mut margin = Floats::splat(simd, f32::INFINITY);
        let mut crossed = Ints::splat(simd, 0);
        for index in set_bits(scope.planes) {
            let plane = self.plane(index);
            margin = margin.min(plane.distance(point(simd, groups, plane.corner(false), 0)));
            let clear = plane.distance(point(simd, groups, plane.corner(true), 0)).gt(slack);
            crossed = crossed | ((!clear).to_ints() & (1 << index));
        }
        Split {
            touched: !margin.lt(-slack).bits() & 0xffff,
            held: (crossed.eq(0) & slack.lt(f32::INFINITY)).bits(),
            planes: crossed.to_array(),
            slack: slack.to_array(),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd, B: Blocks>(&self, simd: S, kind: Kind, objects: B, scope: Scope) -> Verdict {
        if kind == Kind::Obb {
            return self.oriented(simd, objects, scope.planes);
        }
        let mut verdict = Verdict::default();
        let margins = self.margins(simd, kind, objects, scope.planes);
        // Nearly always the group's slack settles every lane, and no object needs its own. In a
        // finite group only padding has a NaN margin.
        if scope.slack < f32::INFINITY {
            let mut closest = margins[0].abs();
            for margin in &margins[1..B::COUNT] {
                closest = closest.min_magnitude(margin.abs());
            }
            if !closest.le(scope.slack).any() {
                for (block, margin) in margins[..B::COUNT].iter().enumerate() {
                    verdict.hit |= u64::from(!margin.signs() as u16) << (LANES * block);
                }
                return verdict;
            }
        }
        for (block, margin) in margins[..B::COUNT].iter().enumerate() {
            let slack = slack(simd, kind, objects, block);
            verdict.add(block, margin.gt(slack).bits(), margin.lt(-slack).bits());
        }
        verdict
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn decide_in(&self, shape: &Shape, scope: Scope) -> bool {
        if self.inside {
            return self.decide(shape);
        }
        set_bits(scope.planes).all(|index| self.frustum.wide_planes()[index].reaches(shape))
    }

    fn decide(&self, shape: &Shape) -> bool {
        if self.inside {
            self.frustum.classify(*shape) == Containment::Inside
        } else {
            self.frustum.keeps(*shape)
        }
    }
}
