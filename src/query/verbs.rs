//! The verbs that every container has.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::slice::from_ref;

use super::options::Hook;
use super::{AnyRegion, CullOutput, Query, Selection};
use crate::kernel::Overlap;
use crate::output::{Hit, Hits, Ids, Lists, Manifolds, Pairs, SurfaceHit};
use crate::shape::{Cast, Closest, Frustum, Impact, IntoShape, Shape, Velocity};

/// The queries of every container, and of a [`Query`] with options. The trait is sealed.
///
/// Each verb overwrites its output, and allocates nothing if that has lately held as large a
/// result. Invalid objects match nothing, and an invalid query finds nothing. A flat store or a
/// mesh lists results by ascending id. A scene's order depends only on the edits made to it, unless
/// the query is [`sorted`](Query::sorted). A verb panics if the query has [a hook](Query::refine)
/// that it cannot use.
///
/// ```
/// use cullet::{Aabb, Aabbs, Hits, Queries, Ray};
///
/// let step = |x: f32| Aabb::new([x, 0.0, 0.0], [x + 1.0, x, 1.0]);
/// let stairs: Aabbs = [0.0, 1.0, 2.0, 3.0].map(step).into_iter().collect();
///
/// let ray = Ray::new([-5.0, 1.5, 0.5], [1.0, 0.0, 0.0]);
/// assert_eq!(stairs.cast(&ray).map(|hit| (hit.id, hit.t)), Some((2, 7.0)));
/// assert!(!stairs.cast_any(&ray.with_t_max(6.0)));
///
/// let mut hits = Hits::new();
/// stairs.cast_all(&ray, &mut hits);
/// assert_eq!(hits.len(), 2);
/// stairs.nearest([9.0, 0.0, 0.0], 1, f32::INFINITY, &mut hits);
/// assert_eq!((hits[0].id, hits[0].t), (3, 5.0));
/// ```
pub trait Queries: sealed::Source {
    /// Starts a query with options: threads, filters, order or SIMD level.
    #[inline]
    fn query(&self) -> Query<'_> {
        self.source()
    }

    /// Finds the objects that `frustum` [keeps](Frustum::keeps), as [`Ids`], [`Bits`](crate::Bits)
    /// or [`Classes`](crate::Classes).
    ///
    /// It finds what [`View::frustum`](crate::View::frustum) sees: no hidden object, and every one
    /// that is never culled. Such an object is `Crossing` unless it is inside. Ranges need an
    /// origin, which only a view has.
    ///
    /// ```
    /// use cullet::{Frustum, Ids, Plane, Queries, Sphere, Spheres};
    ///
    /// let balls: Spheres = (0..4).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
    /// let mut visible = Ids::new();
    /// balls.cull(&Frustum::from_planes(&[Plane::new([1.0, 0.0, 0.0], 2.5)])?, &mut visible);
    /// assert_eq!(*visible, [2, 3]);
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the query has an option for triangles, since objects are kept or dropped whole.
    #[inline]
    fn cull(&self, frustum: &Frustum, out: &mut impl CullOutput) {
        out.cull(&self.query().checked_for_culling(), frustum);
    }

    /// Finds the objects that overlap a point or any shape, as any [`Selection`]. A 2D point lies
    /// at `z = 0`.
    #[inline]
    fn overlap<D>(&self, shape: impl IntoShape<D>, out: &mut impl Selection) {
        let overlap = Overlap::new(shape.into_shape());
        out.select(&self.query().checked(None), overlap.as_ref().map(AnyRegion::Overlap));
    }

    /// Whether any object overlaps `shape`. It stops at the first, and stays on the calling thread.
    ///
    /// ```
    /// use cullet::{Circle, Queries, Spheres};
    ///
    /// let posts: Spheres = [Circle::new([4.0, 0.0], 1.0)].into_iter().collect();
    /// assert!(posts.overlap_any([4.5, 0.5]) && !posts.overlap_any(Circle::new([0.0; 2], 2.0)));
    /// ```
    #[inline]
    #[must_use]
    fn overlap_any<D>(&self, shape: impl IntoShape<D>) -> bool {
        let query = self.query().checked(None);
        Overlap::new(shape.into_shape())
            .is_some_and(|shape| query.container.overlap_any(&shape, &query.options))
    }

    /// [`overlap`](Self::overlap) for each of `shapes`.
    fn overlap_each<S: Clone + Into<Shape> + Sync>(&self, shapes: &[S], out: &mut Lists<u32>) {
        self.query().checked(None).id_lists(
            shapes.len(),
            &|index| shapes[index].clone().into(),
            out,
        );
    }

    /// The first object that a ray or a sweep touches. A tie goes to the lowest id, but for a
    /// [sliding](crate::Sweep::sliding) sweep a face comes before an edge.
    ///
    /// ```
    /// use cullet::{Aabb, Queries, Scene, Sphere, Sweep};
    ///
    /// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    /// let wall = Aabb::new([5.0, 0.0, -9.0], [6.0, 3.0, 9.0]);
    /// let level: Scene = [(0, floor), (1, wall)].into_iter().collect();
    /// let step = Sweep::sphere(Sphere::new([0.0, 1.0, 0.0], 1.0), [8.0, 0.0, 0.0]).sliding();
    /// assert_eq!(level.cast(&step).map(|hit| (hit.id, hit.t)), Some((1, 0.5)));
    /// ```
    #[inline]
    #[must_use]
    fn cast<C: Cast>(&self, cast: &C) -> Option<Hit> {
        self.query().checked(Some(Hook::Cast)).first_hit(C::batch(from_ref(cast)), false)
    }

    /// Whether a ray or a sweep touches any object. It stops at the first that it finds.
    #[inline]
    #[must_use]
    fn cast_any<C: Cast>(&self, cast: &C) -> bool {
        self.query().checked(Some(Hook::Cast)).first_hit(C::batch(from_ref(cast)), true).is_some()
    }

    /// Every object that a ray or a sweep touches. They are in the order of `t` only if the query
    /// is [`sorted`](Query::sorted).
    #[inline]
    fn cast_all<C: Cast>(&self, cast: &C, out: &mut Hits) {
        self.query().checked(Some(Hook::Cast)).hits(C::batch(from_ref(cast)), out);
    }

    /// [`cast`](Self::cast) for each of `casts`. On a scene a batch is much faster than single
    /// calls, and faster still where neighbours in the batch are neighbours in space.
    ///
    /// ```
    /// use cullet::{Queries, Ray, Sphere, Spheres};
    ///
    /// let balls: Spheres = [Sphere::new([10.0, 0.0, 0.0], 2.0)].into_iter().collect();
    /// let rays = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].map(|way| Ray::new([0.0; 3], way));
    /// let (mut hits, mut blocked) = (Vec::new(), Vec::new());
    /// balls.cast_each(&rays, &mut hits);
    /// assert_eq!((hits[0].unwrap().t, hits[1]), (8.0, None));
    /// balls.cast_any_each(&rays, &mut blocked);
    /// assert_eq!(blocked, [true, false]);
    /// ```
    fn cast_each<C: Cast>(&self, casts: &[C], out: &mut Vec<Option<Hit>>) {
        out.resize(casts.len(), None);
        self.query().checked(Some(Hook::Cast)).first_hits(C::batch(casts), out);
    }

    /// [`cast`](Self::cast), with the point and the normal of the hit.
    ///
    /// ```
    /// use cullet::{Queries, Ray, Sphere, Spheres};
    ///
    /// let balls: Spheres = [Sphere::new([10.0, 0.0, 0.0], 2.0)].into_iter().collect();
    /// let hit = balls.cast_surface(&Ray::new([0.0; 3], [1.0, 0.0, 0.0])).unwrap();
    /// assert_eq!((hit.id, hit.point, hit.normal), (0, [8.0, 0.0, 0.0], [-1.0, 0.0, 0.0]));
    /// ```
    #[must_use]
    fn cast_surface<C: Cast>(&self, cast: &C) -> Option<SurfaceHit> {
        let (query, cast) = (self.query().checked(None), C::batch(from_ref(cast)));
        query.surface_of(&cast.motion(0)?, query.first_hit(cast, false)?)
    }

    /// [`cast_surface`](Self::cast_surface) for each of `casts`.
    fn cast_surface_each<C: Cast>(&self, casts: &[C], out: &mut Vec<Option<SurfaceHit>>) {
        out.resize(casts.len(), None);
        self.query().checked(None).surface_hits(C::batch(casts), out);
    }

    /// [`cast_all`](Self::cast_all), with the point and the normal of each hit. It stays on the
    /// calling thread.
    fn cast_surface_all<C: Cast>(&self, cast: &C, out: &mut Vec<SurfaceHit>) {
        self.query().checked(None).all_surface_hits(C::batch(from_ref(cast)), out);
    }

    /// [`cast_any`](Self::cast_any) for each of `casts`.
    fn cast_any_each<C: Cast>(&self, casts: &[C], out: &mut Vec<bool>) {
        out.resize(casts.len(), false);
        self.query().checked(Some(Hook::Cast)).any_hits(C::batch(casts), out);
    }

    /// [`cast_all`](Self::cast_all) for each of `casts`.
    ///
    /// ```
    /// use cullet::{Lists, Queries, Ray, Sphere, Spheres};
    ///
    /// let balls: Spheres = [4.0, 9.0].iter().map(|&x| Sphere::new([x, 0., 0.], 1.)).collect();
    /// let rays = [0.0, 6.0].map(|x| Ray::new([x, 0.0, 0.0], [1.0, 0.0, 0.0]));
    /// let mut pierced = Lists::new();
    /// balls.cast_all_each(&rays, &mut pierced);
    /// assert_eq!((pierced[0].len(), pierced[1].len()), (2, 1));
    /// ```
    fn cast_all_each<C: Cast>(&self, casts: &[C], out: &mut Lists<Hit>) {
        self.query().checked(Some(Hook::Cast)).hit_lists(casts.len(), C::batch(casts), out);
    }

    /// The `count` objects nearest to a point or any shape, among those no farther than `within`,
    /// which may be infinite. They come nearest first, with ties by id, and each `t` is the
    /// [distance](Shape::distance). An object that it touches counts. A `within` that is negative
    /// or NaN finds nothing.
    #[inline]
    fn nearest<D>(&self, from: impl IntoShape<D>, count: usize, within: f32, out: &mut Hits) {
        self.query().checked(Some(Hook::Distance)).nearest_hits(
            &from.into_shape(),
            count,
            within,
            out,
        );
    }

    /// [`nearest`](Self::nearest) for each of `from`.
    ///
    /// ```
    /// use cullet::{Lists, Queries, Scene};
    ///
    /// let flock = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [5.0, 0.0, 0.0]];
    /// let (scene, mut near): (Scene, _) = ((0..).zip(flock).collect(), Lists::new());
    /// scene.nearest_each(&flock, 2, f32::INFINITY, &mut near);
    /// assert_eq!((near[2][1].id, near[2][1].t), (1, 4.0)); // the first is the bird itself
    /// ```
    fn nearest_each<S>(&self, from: &[S], count: usize, within: f32, out: &mut Lists<Hit>)
    where
        S: Clone + Into<Shape> + Sync,
    {
        let query = self.query().checked(Some(Hook::Distance));
        query.nearest_lists(from.len(), &|index| from[index].clone().into(), count, within, out);
    }

    /// The [`nearest`](Self::nearest) object, with its closest point. The normal points from there
    /// at `from`, or is the shortest way out if they overlap. It stays on the calling thread.
    ///
    /// ```
    /// use cullet::{Queries, Sphere, Spheres};
    ///
    /// let balls: Spheres = [Sphere::new([10.0, 0.0, 0.0], 2.0)].into_iter().collect();
    /// let hit = balls.nearest_surface([0.0; 3], f32::INFINITY).unwrap();
    /// assert_eq!((hit.t, hit.point, hit.normal), (8.0, [8.0, 0.0, 0.0], [-1.0, 0.0, 0.0]));
    /// ```
    #[must_use]
    fn nearest_surface<D>(&self, from: impl IntoShape<D>, within: f32) -> Option<SurfaceHit> {
        self.query().checked(None).nearest_surface_to(&from.into_shape(), within)
    }

    /// [`nearest_surface`](Self::nearest_surface) for each of `from`.
    fn nearest_surface_each<S>(&self, from: &[S], within: f32, out: &mut Vec<Option<SurfaceHit>>)
    where
        S: Clone + Into<Shape> + Sync,
    {
        out.resize(from.len(), None);
        self.query().checked(None).nearest_surfaces(
            &|index| from[index].clone().into(),
            within,
            out,
        );
    }

    /// The `candidates` whose two objects overlap, in their order: the narrow phase after a
    /// broadphase on boxes. A pair with an absent or filtered id is dropped.
    ///
    /// ```
    /// use cullet::{Obb, Obbs, Pairs, Queries};
    ///
    /// let plank = |y| Obb::new_2d([0.0, y], [4.0, 0.5], 0.8);
    /// let planks: Obbs = [0.0, 1.0, 3.0].map(plank).into_iter().collect();
    /// let mut touching = Pairs::new();
    /// planks.filter_pairs(&[[0, 1], [0, 2], [1, 2]], &mut touching);
    /// assert_eq!(*touching, [[0, 1]]);
    /// ```
    fn filter_pairs(&self, candidates: &[[u32; 2]], out: &mut Pairs) {
        self.query().checked(None).overlapping(candidates, out);
    }

    /// The [contact](Shape::contact) of `shape` with each object that is within `margin` of it.
    /// Normals point at the shape, and both of a manifold's ids are the object's. A margin that is
    /// negative or not finite finds nothing. A mesh has a manifold for each way that it faces
    /// there, deepest first.
    ///
    /// ```
    /// use cullet::{Aabb, Capsule, Manifolds, Queries, Scene};
    ///
    /// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    /// let level: Scene = [(7, floor)].into_iter().collect();
    /// let player = Capsule::new([0.0, 0.25, 0.0], [0.0, 1.5, 0.0], 0.5);
    /// let mut found = Manifolds::new();
    /// level.contacts(player, 0.02, &mut found);
    /// assert_eq!((found[0].ids[1], found[0].depth()), (7, 0.25));
    /// assert_eq!(found[0].normal, [0.0, 1.0, 0.0]);
    /// ```
    fn contacts<D>(&self, shape: impl IntoShape<D>, margin: f32, out: &mut Manifolds) {
        self.query().checked(None).contacts_with(&shape.into_shape(), margin, out);
    }

    /// The [contact](Shape::contact) of each of `pairs` that is within `margin`, in their order.
    /// Normals point at a pair's first object. A pair with an absent or filtered id is dropped, and
    /// a margin that is negative or not finite finds nothing.
    ///
    /// ```
    /// use cullet::{Manifolds, Queries, Sphere, Spheres};
    ///
    /// let ball = |x| Sphere::new([x, 0.0, 0.0], 1.0);
    /// let balls: Spheres = [0.0, 1.5, 9.0].map(ball).into_iter().collect();
    /// let mut found = Manifolds::new();
    /// balls.contacts_of(&[[0, 1], [1, 2]], 0.02, &mut found);
    /// assert_eq!((found.len(), found[0].ids, found[0].depth()), (1, [0, 1], 0.5));
    /// ```
    fn contacts_of(&self, pairs: &[[u32; 2]], margin: f32, out: &mut Manifolds) {
        self.query().checked(None).contacts_between(pairs, margin, out);
    }

    /// The [closest points](Shape::closest) of each of `pairs`. One with an absent, filtered or
    /// invalid object has `None`.
    fn closest_of(&self, pairs: &[[u32; 2]], out: &mut Vec<Option<Closest>>) {
        out.resize(pairs.len(), None);
        self.query().checked(None).closest_between(pairs, out);
    }

    /// The [impact](Shape::impact) of each of `pairs`, where `velocity_of` says how the object
    /// under an id moves. One that has none, or has an absent or filtered id, has `None`.
    ///
    /// ```
    /// use cullet::{Queries, Sphere, Spheres, Velocity};
    ///
    /// let balls: Spheres = [-5.0, 5.0].iter().map(|&x| Sphere::new([x, 0.0, 0.0], 1.0)).collect();
    /// let velocities = [16.0, -16.0].map(|x| Velocity::new([x, 0.0, 0.0]));
    /// let mut impacts = Vec::new();
    /// balls.impacts_of(&[[0, 1]], |id| velocities[id as usize], &mut impacts);
    /// assert_eq!(impacts[0].map(|impact| (impact.t, impact.point)), Some((0.25, [0.0; 3])));
    /// ```
    fn impacts_of(
        &self,
        pairs: &[[u32; 2]],
        velocity_of: impl Fn(u32) -> Velocity + Sync,
        out: &mut Vec<Option<Impact>>,
    ) {
        out.resize(pairs.len(), None);
        self.query().checked(None).impacts_between(pairs, &velocity_of, out);
    }

    /// The object under `id`, unless it is absent or the layers or filters leave it out.
    ///
    /// ```
    /// use cullet::{Queries, Sphere, Spheres};
    ///
    /// let balls: Spheres = [Sphere::new([0.0; 3], 2.0)].into_iter().collect();
    /// assert_eq!(balls.shape_of(0), Some(Sphere::new([0.0; 3], 2.0).into()));
    /// assert_eq!(balls.query().filter(&|id| id != 0).shape_of(0), None);
    /// ```
    #[must_use]
    fn shape_of(&self, id: u32) -> Option<Shape> {
        self.query().wanted(id).map(Cow::into_owned)
    }

    /// The ids of the [invalid](Shape::is_valid) objects, in ascending order. Options have no
    /// effect on it.
    ///
    /// ```
    /// use cullet::{Ids, Queries, Sphere, Spheres};
    ///
    /// let balls: Spheres = [1.0, f32::NAN].iter().map(|&r| Sphere::new([0.0; 3], r)).collect();
    /// let mut broken = Ids::new();
    /// balls.invalid(&mut broken);
    /// assert_eq!(*broken, [1]);
    /// ```
    fn invalid(&self, out: &mut Ids) {
        out.clear();
        self.query().container.invalid(out);
    }
}

impl Queries for Query<'_> {}
impl sealed::Source for Query<'_> {
    #[inline]
    fn source(&self) -> Query<'_> {
        *self
    }
}

pub(crate) mod sealed {
    use super::Query;

    pub trait Source {
        #[doc(hidden)]
        fn source(&self) -> Query<'_>;
    }
}
