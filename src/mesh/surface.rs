//! A mesh as one query sees it: where it lies, which of its triangles count, and what lies around
//! it.

use glam::{DAffine3, DVec3};

use super::geometry::{Geometry, Store};
use super::node::{Link, Local};
use super::walk::{DONE, Lone, SolidProbe};
use crate::shape::float::{
    ROUNDING, SLACK, enclosing, magnitude, narrow, narrow_finite, three, wide,
};
use crate::shape::{Aabb, Body, Facet, Form, Impact, OnTriangle, Shape, Triangle};
use crate::simd::{SimdLevel, set_bits};

/// Gets an id, a triangle's index, and the weights of its corners where a ray meets it.
pub(crate) type TriangleFilter<'a> = &'a (dyn Fn(u32, u32, Option<[f32; 3]>) -> bool + Sync);

/// Which triangles a query wants.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rules<'a> {
    pub layers: Option<u32>,
    /// The second is there only if the first is.
    pub filters: [Option<TriangleFilter<'a>>; 2],
    pub fronts_only: bool,
}

impl Rules<'_> {
    /// Whether it wants all of them.
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.layers.is_none() & self.filters[0].is_none() & !self.fronts_only
    }
}

/// The meshes of a world.
pub(crate) trait Around {
    /// Whether `test` accepts one of those whose bounds meet `near`. It may be shown others too.
    fn any_mesh(&self, near: &Aabb, test: &mut dyn FnMut(&Surface) -> bool) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) struct Surface<'a> {
    pub geometry: &'a Geometry,
    /// It is finite.
    pub transform: Option<&'a [f32; 12]>,
    pub level: SimdLevel,
    pub rules: Rules<'a>,
    /// `None` if its triangles are objects themselves.
    pub id: Option<u32>,
    pub around: Option<&'a dyn Around>,
    /// From where it is met, when it is taken apart.
    pub side: Side,
}

#[derive(Clone, Copy)]
pub(crate) enum Side {
    Point([f32; 3]),
    Direction([f32; 3]),
}

impl Side {
    pub const EITHER: Self = Self::Direction([0.0; 3]);

    fn of(self, facet: &Facet) -> DVec3 {
        match self {
            Self::Point(point) => wide(point) - facet.corners[0],
            Self::Direction(direction) => wide(direction),
        }
    }
}

/// What is held against a surface. It is valid.
#[derive(Clone, Copy)]
pub(crate) enum Party<'a> {
    Solid(&'a Shape),
    Mesh(Surface<'a>),
}

impl<'a> Party<'a> {
    #[inline]
    pub fn new(shape: &'a Shape) -> Self {
        match shape.form() {
            Form::Mesh(placed) => Self::Mesh(placed.surface()),
            Form::Sphere(_) | Form::Aabb(_) | Form::Obb(_) | Form::Convex(_) => Self::Solid(shape),
        }
    }

    /// Whether `test` accepts one of its convex pieces. Before those of a mesh it is shown boxes
    /// around them, which it must accept too, and is told so.
    #[inline]
    pub fn any_piece(&self, test: &mut dyn FnMut(&Body, bool) -> bool) -> bool {
        match self {
            Self::Solid(shape) => test(&Body::new(shape), false),
            Self::Mesh(surface) => {
                surface.any_facet(&mut |body, facet| test(body, facet.is_none()))
            }
        }
    }
}

impl Geometry {
    pub(crate) fn triangle(&self, index: u32) -> Option<Triangle> {
        self.local(index).map(|local| Triangle { corners: local.corners.map(Into::into) })
    }
}

impl<'a> Surface<'a> {
    /// With all its triangles, where their vertices are.
    #[inline]
    pub fn alone(geometry: &'a Geometry) -> Self {
        let (level, rules) = (SimdLevel::best(), Rules::default());
        Self { geometry, transform: None, level, rules, id: None, around: None, side: Side::EITHER }
    }

    /// As something with these `bounds` sees it.
    pub fn met_from(self, bounds: &Aabb) -> Self {
        Self { side: Side::Point(bounds.center()), ..self }
    }

    #[inline(always)]
    pub(super) fn placement(&self) -> Option<DAffine3> {
        self.transform.map(|transform| {
            let column = |first: usize| wide(three(|k| transform[first + k]));
            DAffine3::from_cols(column(0), column(3), column(6), column(9))
        })
    }

    /// On each axis, the magnitude of the terms that a placed vertex is summed from.
    pub(super) fn terms(&self) -> DVec3 {
        let reach = wide(self.geometry.bounds.min).abs().max(wide(self.geometry.bounds.max).abs());
        self.placement().map_or(reach, |it| it.matrix3.abs() * reach + it.translation.abs())
    }

    /// How near to the rim of a height field a ray counts as meeting it. Its translation was
    /// rounded, and may have left that much between it and the next.
    #[inline]
    pub(super) fn skirt(&self) -> f64 {
        match (&self.geometry.store, self.transform) {
            (Store::Grid(_), Some([.., x, y, z])) if [*x, *y, *z] != [0.0; 3] => {
                4.0 * f64::from(ROUNDING) * magnitude(self.terms())
            }
            (Store::Grid(_) | Store::Soup(_), _) => 0.0,
        }
    }

    /// A box in the world that holds a valid one of the mesh.
    pub(super) fn place_box(&self, aabb: &Aabb) -> Aabb {
        self.place_boxes([*aabb].into_iter())
    }

    /// The same for any number of them.
    pub(super) fn place_boxes(&self, boxes: impl Iterator<Item = Aabb>) -> Aabb {
        let Some(DAffine3 { matrix3, translation }) = self.placement() else {
            return boxes.fold(Aabb::EMPTY, |all, aabb| all.union(&aabb));
        };
        let (mut least, mut most, magnitudes) =
            (DVec3::INFINITY, DVec3::NEG_INFINITY, matrix3.abs());
        for (low, high) in boxes.map(|aabb| (wide(aabb.min), wide(aabb.max))) {
            let (middle, half) = (matrix3 * (low + high) / 2.0, magnitudes * (high - low) / 2.0);
            (least, most) = (least.min(middle - half), most.max(middle + half));
        }
        let slack = 4.0 * SLACK * self.terms() + self.skirt();
        enclosing(least + translation - slack, most + translation + slack)
    }

    #[inline(always)]
    pub(super) fn place(&self, local: &Local) -> Facet {
        let facet @ Facet { corners, terms, index } = local.facet();
        let Some(placement) = self.placement() else { return facet };
        let terms = placement.matrix3.abs() * terms + placement.translation.abs();
        Facet { corners: three(|k| placement.transform_point3(corners[k])), terms, index }
    }

    /// The triangle with that index, before any transform, if there is one that the rules let
    /// through.
    pub fn triangle(&self, index: u32) -> Option<Triangle> {
        self.geometry.triangle(index).filter(|_| self.admits(&self.facet(index), DVec3::ZERO, None))
    }

    /// The triangle that a search has found.
    pub(super) fn facet(&self, index: u32) -> Facet {
        self.place(&self.geometry.local(index).expect("it was found"))
    }

    /// A vector of any length out of a triangle's front, or zero.
    #[inline]
    pub(super) fn front(&self, facet: &Facet) -> DVec3 {
        let is_mirrored = self.placement().is_some_and(|it| it.matrix3.determinant() < 0.0);
        if is_mirrored { -facet.area() } else { facet.area() }
    }

    #[inline(always)]
    pub(super) fn impact_on(&self, facet: &Facet, t: f32, point: DVec3, normal: DVec3) -> Impact {
        let triangle = Some(self.on_triangle(facet, point, normal));
        Impact { t, point: narrow_finite(point), normal: narrow(normal), triangle }
    }

    /// For something that comes from where `normal` points.
    #[inline]
    pub(super) fn on_triangle(&self, facet: &Facet, point: DVec3, normal: DVec3) -> OnTriangle {
        let is_front = self.front(facet).dot(normal) >= 0.0;
        OnTriangle { index: facet.index, weights: facet.weights(point), is_front }
    }

    /// Whether the rules let a triangle through, which is come at from the direction of `side`, and
    /// met by a ray at `point`.
    #[inline(always)]
    pub(super) fn admits(&self, facet: &Facet, side: DVec3, point: Option<DVec3>) -> bool {
        self.rules.is_open() || self.passes(facet, side, point)
    }

    #[inline(never)]
    fn passes(&self, facet: &Facet, side: DVec3, point: Option<DVec3>) -> bool {
        let (Rules { layers, filters, fronts_only }, index) = (self.rules, facet.index);
        layers.is_none_or(|wanted| wanted & self.geometry.layers(index) != 0)
            && !(fronts_only && self.front(facet).dot(side) < 0.0)
            && filters.iter().flatten().all(|filter| {
                filter(self.id.unwrap_or(index), index, point.map(|point| facet.weights(point)))
            })
    }

    /// Whether `test` accepts a triangle, which it gets as a body too. Before that it gets boxes
    /// around it, which it must also accept.
    pub fn any_facet(&self, test: &mut dyn FnMut(&Body, Option<&Facet>) -> bool) -> bool {
        self.any_under(self.geometry.tree().root(), test)
    }

    fn any_under(&self, link: Link, test: &mut dyn FnMut(&Body, Option<&Facet>) -> bool) -> bool {
        if link.is_leaf() {
            return self.any_in_leaf(link, test);
        }
        self.geometry.tree().owned_node(link).children().any(|(link, aabb)| {
            test(&Body::new(&self.place_box(&aabb).into()), None) && self.any_under(link, test)
        })
    }

    #[inline(never)]
    fn any_in_leaf(&self, link: Link, test: &mut dyn FnMut(&Body, Option<&Facet>) -> bool) -> bool {
        let room = &mut None;
        let leaf = self.geometry.tree().any_leaf(link, room);
        set_bits(leaf.lanes).map(|lane| self.place(&leaf.triangle(lane))).any(|facet| {
            self.admits(&facet, self.side.of(&facet), None)
                && test(&Body::of_facet(&facet), Some(&facet))
        })
    }

    /// Visits each piece of `party` with every triangle whose value may be `most` or less: the time
    /// of arrival at some `velocity`, and otherwise the distance. `visit` returns the greatest
    /// value that is still wanted, or less than zero to stop.
    #[inline]
    pub(super) fn search(
        &self,
        party: &Party,
        velocity: Option<DVec3>,
        mut most: f32,
        visit: &mut dyn FnMut(&Body, &Facet) -> f32,
    ) {
        party.any_piece(&mut |body, is_box| {
            let probe = SolidProbe::new(self, body, velocity);
            let mut is_near = false;
            probe.walk(self, most, &mut |local| {
                if is_box {
                    is_near = true;
                    return DONE;
                }
                let facet = self.place(local);
                let side = velocity.map_or(body.center - facet.corners[0], |velocity| -velocity);
                if self.admits(&facet, side, None) {
                    most = visit(body, &facet);
                }
                most
            });
            is_near || most < 0.0
        });
    }
}
