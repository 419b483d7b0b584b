//! Culling against a frustum.
//!
//! An object's margin is the least, over the planes, of its farthest point's signed distance. It
//! is kept if that is not negative. A margin within the slack of zero is left to the reference.

mod balls;
mod mirrored;
mod oriented;
mod tile;

pub(crate) use balls::{Balls, Planes};

use glam::DVec3;

use self::mirrored::Mirrored;
use super::{Blocks, Bounds, Classified, Region, Scope, Split, Tile, TileRoom, UNDERFLOW, Verdict};
use crate::counts::count;
use crate::shape::float::narrow;
use crate::shape::{Containment, Face, Frustum, Kind, Shape};
use crate::simd::{Floats, Ints, LANES, Simd, Width, set_bits};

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
    planes: [Prepared; Frustum::MAX_PLANES],
    /// Whether a match must lie wholly inside. The margin is then the nearest point's.
    inside: bool,
    mirrored: Option<Mirrored>,
}

/// A plane's equation, at [`SCALE`].
#[derive(Clone, Copy, Default)]
struct Row {
    normal: [f32; 3],
    offset: f32,
}

impl Row {
    #[inline]
    fn new(normal: DVec3, distance: f64) -> Self {
        let scale = f64::from(SCALE);
        Self {
            normal: narrow(normal * scale),
            offset: ((-distance * scale) as f32).clamp(f32::MIN, f32::MAX),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn distance<S: Simd, W: Width<S>>(&self, point: [Floats<S, W>; 3]) -> Floats<S, W> {
        let [x, y, z] = self.normal;
        point[0].mul_add(x, point[1].mul_add(y, point[2].mul_add(z, self.offset)))
    }
}

/// A plane, and the fields of the points that it measures.
#[derive(Clone, Copy, Default)]
struct Prepared {
    row: Row,
    /// The faces that meet in a box's farthest corner, and in its nearest.
    corners: [[Face; 3]; 2],
    /// The fields of a sphere's centre.
    center: [Face; 3],
}

impl Prepared {
    /// The fields of a box's farthest corner, or of its nearest. Choosing columns costs nothing
    /// for each box, where the usual centre and extent would double the arithmetic.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn corner(&self, nearest: bool) -> [usize; 3] {
        let [x, y, z] = self.corners[usize::from(nearest)];
        [x as usize, y as usize, z as usize]
    }
}

impl<'a> Cull<'a> {
    /// Whether something that lies in `bounds` may match.
    pub(crate) fn may_keep_part_of(&self, bounds: &Shape) -> bool {
        self.frustum.admits(bounds)
    }

    /// Matches what `frustum` keeps.
    #[inline]
    pub(crate) fn new(frustum: &'a Frustum) -> Self {
        let mut planes = [Prepared::default(); Frustum::MAX_PLANES];
        for (plane, wide) in planes.iter_mut().zip(frustum.wide_planes()) {
            *plane = Prepared {
                row: Row::new(wide.normal, wide.distance),
                center: [Face::MinX, Face::MinY, Face::MinZ],
                corners: [false, true].map(|nearest| {
                    [0, 1, 2].map(|k| Face::new(k, (wide.normal[k] < 0.0) == nearest))
                }),
            };
        }
        Self { frustum, planes, inside: false, mirrored: Mirrored::new(frustum.wide_planes()) }
    }

    /// Matches what is inside `frustum`.
    pub(crate) fn inside(frustum: &'a Frustum) -> Self {
        Self { inside: true, ..Self::new(frustum) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn wants_inside(&self) -> bool {
        self.inside
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn plane(&self, index: usize) -> &Prepared {
        &self.planes[index % Frustum::MAX_PLANES]
    }

    /// The matches among some boxes, if none is near the surface. Padding may match too.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn clear_hits<S: Simd>(&self, simd: S, boxes: &Bounds, scope: Scope) -> Option<u64> {
        count!(lanes += LANES);
        clear_hits(&self.margins(simd, Kind::Aabb, boxes.as_slice(), scope.planes)[..1], scope)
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
                Kind::Sphere | Kind::Obb | Kind::Capsule if B::COUNT > 1 => {
                    plane.center.map(|field| field as usize % 4)
                }
                Kind::Sphere | Kind::Obb | Kind::Capsule => [0, 1, 2],
            };
            for (block, margin) in margins[..B::COUNT].iter_mut().enumerate() {
                let mut distance = plane.row.distance(point(simd, objects, fields, block));
                if kind == Kind::Capsule {
                    let other = plane.row.distance(point(simd, objects, [3, 4, 5], block));
                    distance = if self.inside { distance.min(other) } else { distance.max(other) };
                }
                // For a box any plane with a negative distance will do, and comparing bits leaves
                // the floating-point units free. A sphere's radius is yet to be added.
                *margin = if kind == Kind::Aabb {
                    margin.min_magnitude(distance)
                } else {
                    margin.min(distance)
                };
            }
        }
        if matches!(kind, Kind::Sphere | Kind::Capsule) {
            let radius = if kind == Kind::Sphere { 3 } else { 6 };
            for (block, margin) in margins[..B::COUNT].iter_mut().enumerate() {
                *margin = objects.load(simd, radius, block).mul_add(radius_scale, *margin);
            }
        }
        margins
    }
}

/// The lanes whose `margins` are not negative, unless one is within the slack of their group.
/// Nearly always none is, and no object needs its own. In a finite group only padding has a NaN
/// margin.
#[cfg_attr(not(unoptimised), inline(always))]
fn clear_hits<S: Simd>(margins: &[Floats<S>], scope: Scope) -> Option<u64> {
    let mut closest = margins[0].abs();
    for margin in &margins[1..] {
        closest = closest.min_magnitude(margin.abs());
    }
    if !scope.slack.is_finite() || closest.le(scope.slack).any() {
        return None;
    }
    let mut hits = 0;
    for (block, margin) in margins.iter().enumerate() {
        hits |= u64::from(!margin.signs() as u16) << (LANES * block);
    }
    Some(hits)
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
fn largest<S: Simd, W: Width<S>>([x, y, z]: [Floats<S, W>; 3]) -> Floats<S, W> {
    x.abs().max_magnitude(y.abs()).max_magnitude(z.abs())
}

/// The slack of spheres, boxes or capsules. It is infinite or NaN for any that are, so those stay
/// unsure.
#[cfg_attr(not(unoptimised), inline(always))]
fn slack<S: Simd>(simd: S, kind: Kind, objects: impl Blocks, block: usize) -> Floats<S> {
    let mut size = largest(point(simd, objects, [0, 1, 2], block));
    if kind == Kind::Capsule {
        let other = largest(point(simd, objects, [3, 4, 5], block));
        return (size.max_magnitude(other) + objects.load(simd, 6, block))
            .mul_add(SLACK, UNDERFLOW);
    }
    // A valid `max` that is negative is smaller in magnitude than its `min`.
    for field in 3..if kind == Kind::Sphere { 4 } else { 6 } {
        size = size.max_magnitude(objects.load(simd, field, block));
    }
    size.mul_add(SLACK, UNDERFLOW)
}

impl Region for Cull<'_> {
    const IS_CULL: bool = true;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn scope(&self) -> Scope {
        let planes = ((1u64 << self.frustum.wide_planes().len()) - 1) as u32;
        Scope { planes, ..Scope::UNKNOWN }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn split<S: Simd>(&self, simd: S, groups: &Bounds, scope: Scope) -> Split {
        count!(lanes += LANES);
        let groups = groups.as_slice();
        let slack = slack(simd, Kind::Aabb, groups, 0);
        let mut margin = Floats::splat(simd, f32::INFINITY);
        let mut crossed = Ints::splat(simd, 0);
        for index in set_bits(scope.planes) {
            let plane = self.plane(index);
            margin = margin.min(plane.row.distance(point(simd, groups, plane.corner(false), 0)));
            let clear = plane.row.distance(point(simd, groups, plane.corner(true), 0)).gt(slack);
            crossed = crossed | ((!clear).to_ints() & (1 << index));
        }
        Split {
            touched: !margin.lt(-slack).bits() & 0xffff,
            held: (crossed.eq(0) & slack.lt(f32::INFINITY)).bits(),
            planes: crossed.to_array(),
            slack: slack.to_array(),
        }
    }

    /// The group's slack serves them all. A box has the centre of its bounds, so half of those that
    /// cross the surface are settled without being read.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn classify<S: Simd>(&self, simd: S, bounds: &Bounds, scope: Scope) -> Classified {
        if !scope.slack.is_finite() {
            return self.split(simd, bounds, scope).into();
        }
        count!(lanes += LANES);
        let bounds = bounds.as_slice();
        let [mut farthest, mut nearest, mut both] = [Floats::splat(simd, f32::INFINITY); 3];
        for plane in set_bits(scope.planes).map(|index| self.plane(index)) {
            let far = plane.row.distance(point(simd, bounds, plane.corner(false), 0));
            let near = plane.row.distance(point(simd, bounds, plane.corner(true), 0));
            (farthest, nearest, both) =
                (farthest.min(far), nearest.min(near), both.min(far + near));
        }
        // Each of the two distances errs by 33 roundings, and the bounds are loose by 63 more.
        let centred = both.gt(4.0 * scope.slack).bits();
        Classified {
            touched: farthest.ge(-scope.slack).bits(),
            held: nearest.gt(scope.slack).bits(),
            centred: if self.inside { 0 } else { centred },
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd, B: Blocks>(&self, simd: S, kind: Kind, objects: B, scope: Scope) -> Verdict {
        count!(lanes += B::COUNT * LANES);
        if kind == Kind::Obb {
            return self.oriented(simd, objects, scope.planes);
        }
        let mut verdict = Verdict::default();
        let margins = self.margins(simd, kind, objects, scope.planes);
        if let Some(hit) = clear_hits(&margins[..B::COUNT], scope) {
            return Verdict { hit, unsure: 0 };
        }
        for (block, margin) in margins[..B::COUNT].iter().enumerate() {
            let slack = slack(simd, kind, objects, block);
            verdict.add(block, margin.gt(slack).bits(), margin.lt(-slack).bits());
        }
        verdict
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test_tile<S: Simd>(
        &self,
        simd: S,
        kind: Kind,
        tile: Tile,
        scope: Scope,
        room: &mut TileRoom,
    ) -> bool {
        count!(lanes += super::TILE);
        match kind {
            Kind::Sphere | Kind::Aabb => self.plain_tile(simd, kind, tile, scope, room),
            Kind::Obb => {
                self.oriented_tile(simd, tile, scope.planes, room);
                true
            }
            Kind::Capsule => false,
        }
    }

    fn decide(&self, shape: &Shape) -> bool {
        count!(scalar += 1);
        if self.inside {
            self.frustum.containment(shape) == Containment::Inside
        } else {
            self.frustum.admits(shape)
        }
    }
}
