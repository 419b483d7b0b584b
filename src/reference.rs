//! Every query as a naive loop over the scalar tests.
//!
//! These define the answers: containers give the same ids and the same bits of `t`. They are slow
//! and they allocate, and are here for tests, an engine's too. Each takes objects as `(id, shape)`,
//! and lists results in that order unless it says otherwise. Within a mesh they use its tree.
//!
//! ```
//! use cullet::{Queries, Ray, Sphere, Spheres, reference};
//!
//! let balls: Spheres = (1..99).map(|x| Sphere::new([x as f32, 0.3, 0.0], 0.4)).collect();
//! let ray = Ray::new([0.0; 3], [1.0, 0.01, 0.0]);
//! assert_eq!(balls.cast(&ray), reference::cast((0..).zip(balls.iter()), &ray));
//! ```

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use crate::kernel::Collider;
use crate::mesh::{Around, MeshCast, MeshPair, Surface};
use crate::output::Hit;
use crate::scene::{Object, Properties};
use crate::shape::{Aabb, Cast, Containment, Frustum, Manifold, Motion, Occluder, Shape};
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

/// Objects, whose meshes cover each other's inner edges.
struct World(Vec<(u32, Shape)>);

impl World {
    fn new(objects: impl IntoIterator<Item = (u32, impl Into<Shape>)>) -> Self {
        Self(objects.into_iter().map(|(id, shape)| (id, shape.into())).collect())
    }

    fn see<'a>(&'a self, id: Option<u32>, surface: Surface<'a>) -> Surface<'a> {
        Surface { id, around: id.map(|_| self as _), ..surface }
    }

    /// The time of a hit, and what it is compared by.
    fn touch(&self, motion: &Motion, id: u32, shape: &Shape) -> Option<[f32; 2]> {
        let Shape::Mesh(placed) = shape else {
            return motion.hit(shape).map(|t| [t, motion.precedence(|| shape, t)]);
        };
        let entry = placed.is_valid().then(|| motion.slabs.entry(&placed.bounds()))??;
        MeshCast::at(motion, self.see(Some(id), placed.surface()), entry, |it| {
            it.first(motion.path.t_max, false)
        })
    }

    /// Appends the manifolds of two shapes. A first one without an id is no object.
    fn contacts(
        &self,
        (first, a): (Option<u32>, &Shape),
        (second, b): (u32, &Shape),
        margin: f32,
        out: &mut Vec<Manifold>,
    ) {
        let mut found =
            |manifold| out.push(Manifold { ids: [first.unwrap_or(second), second], ..manifold });
        match MeshPair::seen([a, b], &|side, surface| {
            self.see([first, Some(second)][side], surface)
        }) {
            Some(pair) if Collider::takes(margin) => pair.contacts(margin, &mut found),
            Some(_) | None => a.contact(b, margin).into_iter().for_each(found),
        }
    }
}

impl Around for World {
    fn any_mesh(&self, near: &Aabb, test: &mut dyn FnMut(&Surface) -> bool) -> bool {
        self.0.iter().any(|(id, shape)| {
            matches!(shape, Shape::Mesh(placed) if near.overlaps(placed.bounds()) && test(&self.see(Some(*id), placed.surface())))
        })
    }
}

/// Each hit, after what it is compared by.
fn touches<S: Into<Shape>, C: Cast>(
    objects: impl IntoIterator<Item = (u32, S)>,
    cast: &C,
) -> impl Iterator<Item = (u64, Hit)> {
    let (motion, mut objects) = (
        motion(cast),
        objects.into_iter().fuse().map(|(id, shape)| (id, Into::<Shape>::into(shape))),
    );
    // Only a sliding sweep needs to see the other objects.
    let world = World::new(objects.by_ref().take(if motion.is_some_and(|it| it.slides) {
        usize::MAX
    } else {
        0
    }));
    world.0.clone().into_iter().chain(objects).filter_map(move |(id, shape)| {
        let [t, precedence] = world.touch(motion.as_ref()?, id, &shape)?;
        Some((Hit { id, t: precedence }.rank(), Hit { id, t }))
    })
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
    touches(objects, cast).min_by_key(|&(rank, _)| rank).map(|(_, hit)| hit)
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
    touches(objects, cast).map(|(_, hit)| hit).collect()
}

/// The `count` objects nearest to a point or a shape, and no farther than `within`, nearest first,
/// with ties by id.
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
    let (world, shape, mut out) = (World::new(objects), shape.into(), Vec::new());
    world
        .0
        .iter()
        .for_each(|(id, object)| world.contacts((None, &shape), (*id, object), margin, &mut out));
    out
}

/// The contact of each of `pairs` whose objects, looked up by `get`, both exist and are within
/// `margin`. Of the meshes that may cover an inner edge of another it knows only those in some
/// pair.
pub fn contacts_of<S: Into<Shape>>(
    get: impl Fn(u32) -> Option<S>,
    pairs: &[[u32; 2]],
    margin: f32,
) -> Vec<Manifold> {
    let shape = |id| get(id).map(Into::<Shape>::into);
    let ids: BTreeSet<_> = pairs.as_flattened().iter().copied().collect();
    let meshes = ids.into_iter().filter_map(|id| Some((id, shape(id).filter(Shape::is_mesh)?)));
    let (world, mut out) = (World::new(meshes), Vec::new());
    for &[a, b] in pairs {
        if let Some((first, second)) = shape(a).zip(shape(b)) {
            world.contacts((Some(a), &first), (b, &second), margin, &mut out);
        }
    }
    out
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
