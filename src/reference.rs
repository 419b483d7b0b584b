//! Every query as a naive loop over the scalar tests.
//!
//! These define the answers: containers give the same ids and the same bits of `t`. They are slow
//! and they allocate, and are here for tests, an engine's too. Each takes objects as `(id, shape)`,
//! and lists results in that order unless it says otherwise.
//!
//! ```
//! use cullet::{Queries, Ray, Sphere, Spheres, reference};
//!
//! let balls: Spheres = (1..99).map(|x| Sphere::new([x as f32, 0.3, 0.0], 0.4)).collect();
//! let ray = Ray::new([0.0; 3], [1.0, 0.01, 0.0]);
//! assert_eq!(balls.cast(&ray), reference::cast((0..).zip(balls.iter()), &ray));
//! ```

use alloc::vec::Vec;

use crate::output::Hit;
use crate::scene::{Object, Properties};
use crate::shape::{Cast, Containment, Frustum, Manifold, Motion, Occluder, Shape};
use crate::view::{Reason, View, list_naively};

fn select<S: Into<Shape>>(
    objects: impl IntoIterator<Item = (u32, S)>,
    matches: impl Fn(Shape) -> bool,
) -> Vec<u32> {
    let matching =
        objects.into_iter().filter_map(|(id, shape)| matches(shape.into()).then_some(id));
    matching.collect()
}

fn hits<S: Into<Shape>>(
    objects: impl IntoIterator<Item = (u32, S)>,
    value: impl Fn(Shape) -> Option<f32>,
) -> impl Iterator<Item = Hit> {
    objects.into_iter().filter_map(move |(id, shape)| Some(Hit { id, t: value(shape.into())? }))
}

fn touches<S: Into<Shape>, C: Cast>(
    objects: impl IntoIterator<Item = (u32, S)>,
    cast: &C,
) -> impl Iterator<Item = Hit> {
    let motion = motion(cast);
    hits(objects, move |shape| motion.as_ref()?.hit(&shape))
}

fn motion<C: Cast>(cast: &C) -> Option<Motion<'_>> {
    C::batch(core::slice::from_ref(cast)).motion(0)
}

/// The objects that `frustum` keeps. For objects with properties, use [`cull_view`].
pub fn cull(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    frustum: &Frustum,
) -> Vec<u32> {
    select(objects, |shape| frustum.keeps(shape))
}

/// How each object lies relative to `frustum`.
pub fn classify(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    frustum: &Frustum,
) -> Vec<(u32, Containment)> {
    objects.into_iter().map(|(id, shape)| (id, frustum.classify(shape))).collect()
}

/// The objects that overlap `shape`.
pub fn overlap(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    shape: impl Into<Shape>,
) -> Vec<u32> {
    let shape = shape.into();
    select(objects, |object| shape.overlaps(object))
}

/// The first object that a ray or a sweep touches. A tie goes to the lowest id, but for a
/// [sliding](crate::Sweep::sliding) sweep a face comes before an edge.
pub fn cast(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    cast: &impl Cast,
) -> Option<Hit> {
    let motion = motion(cast)?;
    let ranked = objects.into_iter().filter_map(|(id, shape)| {
        let shape = shape.into();
        let t = motion.hit(&shape)?;
        Some((Hit { id, t: motion.precedence(|| &shape, t) }.rank(), Hit { id, t }))
    });
    ranked.min_by_key(|&(rank, _)| rank).map(|(_, hit)| hit)
}

/// Whether a ray or a sweep touches any object.
pub fn cast_any(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    cast: &impl Cast,
) -> bool {
    touches(objects, cast).next().is_some()
}

/// Every object that a ray or a sweep touches.
pub fn cast_all(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    cast: &impl Cast,
) -> Vec<Hit> {
    touches(objects, cast).collect()
}

/// The `count` objects nearest to a point or a shape, and no farther than `within`, nearest first, with ties
/// by id.
pub fn nearest(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    from: impl Into<Shape>,
    count: usize,
    within: f32,
) -> Vec<Hit> {
    let from = from.into();
    let near = |shape: Shape| shape.distance(&from).filter(|&distance| distance <= within);
    let mut found: Vec<_> = hits(objects, near).collect();
    found.sort_by_key(Hit::rank);
    found.truncate(count);
    found
}

/// The `candidates` whose objects, looked up by `get`, both exist and overlap.
pub fn filter_pairs<S: Into<Shape>>(
    get: impl Fn(u32) -> Option<S>,
    candidates: &[[u32; 2]],
) -> Vec<[u32; 2]> {
    let overlap =
        |[a, b]: &[u32; 2]| get(*a).zip(get(*b)).is_some_and(|(a, b)| a.into().overlaps(b));
    candidates.iter().copied().filter(overlap).collect()
}

/// The [contact](Shape::contact) of `shape` with each object that is within `margin` of it.
pub fn contacts(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    shape: impl Into<Shape>,
    margin: f32,
) -> Vec<Manifold> {
    let shape = shape.into();
    let touch = |(id, object)| Some(Manifold { ids: [id; 2], ..shape.contact(object, margin)? });
    objects.into_iter().filter_map(touch).collect()
}

/// The contact of each of `pairs` whose objects, looked up by `get`, both exist and are within `margin`.
pub fn contacts_of<S: Into<Shape>>(
    get: impl Fn(u32) -> Option<S>,
    pairs: &[[u32; 2]],
    margin: f32,
) -> Vec<Manifold> {
    let touch = |&[a, b]: &[u32; 2]| {
        Some(Manifold { ids: [a, b], ..get(a)?.into().contact(get(b)?, margin)? })
    };
    pairs.iter().filter_map(touch).collect()
}

/// The objects that are invalid.
pub fn invalid(objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>) -> Vec<u32> {
    select(objects, |shape| !shape.is_valid())
}

/// Every pair of `objects` that are [within](Shape::is_within) `distance` of each other, lower id
/// first, in ascending order. With zero they are the overlapping ones.
pub fn pairs(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>,
    distance: f32,
) -> Vec<[u32; 2]> {
    let mut objects: Vec<(u32, Shape)> =
        objects.into_iter().map(|(id, shape)| (id, shape.into())).collect();
    objects.sort_by_key(|object| object.0);
    let mut pairs = Vec::new();
    for (index, (a, shape)) in objects.iter().enumerate() {
        let near = objects[index + 1..].iter().filter(|(_, other)| shape.is_near(other, distance));
        pairs.extend(near.map(|(b, _)| [*a, *b]));
    }
    pairs
}

/// The objects, given as `(id, shape, properties)`, that `view` sees. They stay in their
/// order, even if the view [asks for another](View::with_order).
pub fn cull_view(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>, Properties)>,
    view: &View,
) -> Vec<u32> {
    cull_view_with_occluders(objects, |_| None, view)
}

/// [`cull_view`], where `occluder_of` gives the occluder that stands in for an id, as it lies now.
pub fn cull_view_with_occluders(
    objects: impl IntoIterator<Item = (u32, impl Into<Shape>, Properties)>,
    occluder_of: impl Fn(u32) -> Option<Occluder>,
    view: &View,
) -> Vec<u32> {
    let objects = objects.into_iter().map(|(id, shape, properties)| Object {
        id,
        shape: shape.into(),
        properties,
    });
    let in_view =
        objects.filter(|object| view.judge(&object.shape, &object.properties) == Reason::Kept);
    list_naively(&in_view.collect::<Vec<_>>(), &occluder_of, view)
}
