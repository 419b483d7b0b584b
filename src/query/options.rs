//! A container together with how to query it.

use core::fmt;

use super::{Container, Filters};
use crate::mesh::{Rules, TriangleFilter};
use crate::shape::{Casts, Motion, Ray};
use crate::simd::SimdLevel;
use crate::threads::{Jobs, Threads};

/// The layers of an object that was given none: layer 0 alone.
pub(crate) const DEFAULT_LAYERS: u64 = 1;

pub(crate) type IdFilters<'a> = Filters<&'a (dyn Fn(u32) -> bool + Sync)>;
type Refine<'a> = &'a (dyn Fn(u32, &Ray) -> Option<f32> + Sync);
type RefineDistance<'a> = &'a (dyn Fn(u32, [f32; 3]) -> Option<f32> + Sync);

/// A container with options. It has all the verbs of [`Queries`](super::Queries), and is cheap to
/// copy and keep. Filters add up, and giving any other option again replaces it.
///
/// ```
/// use cullet::{Ids, Queries, Sphere, Spheres};
///
/// let balls: Spheres = (0..9).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
/// let mut ids = Ids::new();
/// let blast = Sphere::new([4.0, 0.0, 0.0], 2.0);
/// balls.query().filter(&|id| id % 2 == 0).overlap(blast, &mut ids);
/// assert_eq!(*ids, [2, 4, 6]);
/// ```
#[derive(Clone, Copy)]
#[must_use = "a query does nothing until one of its verbs is called"]
pub struct Query<'a> {
    pub(crate) container: &'a dyn Container,
    pub(crate) options: Options<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub(crate) level: SimdLevel,
    pub(crate) threads: Threads<'a>,
    pub(crate) sorted: bool,
    pub(crate) layers: Option<u64>,
    pub(crate) filters: IdFilters<'a>,
    pub(crate) rules: Rules<'a>,
    pub(crate) crossings: bool,
    pub(crate) refine: Option<Refine<'a>>,
    pub(crate) refine_distance: Option<RefineDistance<'a>>,
}

/// The hooks that refine a value.
#[derive(Clone, Copy)]
pub(crate) enum Hook {
    Cast,
    Distance,
}

impl Options<'_> {
    /// Whether the layer filter lets an object on `layers` through.
    #[inline(always)]
    pub(crate) fn admits(&self, layers: u64) -> bool {
        self.layers.is_none_or(|wanted| wanted & layers != 0)
    }

    #[inline(always)]
    pub(crate) fn accepts(&self, id: u32) -> bool {
        self.filters.all(|filter| filter(id))
    }

    /// What the container is searched with for one of `casts`. `None` if that is invalid.
    ///
    /// A mover may leave a shape, or glide along it, and still run into what the shape holds. So
    /// where a hook has the last word, sliding is its business.
    #[inline(always)]
    pub(crate) fn motion<'c>(&self, casts: Casts<'c>, index: usize) -> Option<Motion<'c>> {
        assert!(!self.crossings || matches!(casts, Casts::Rays(_)), "only a ray has `crossings`");
        let motion = casts.motion(index)?;
        Some(Motion { slides: motion.slides && self.refine.is_none(), ..motion })
    }
}

impl<'a> Query<'a> {
    #[inline]
    pub(crate) fn new(container: &'a dyn Container) -> Self {
        Self { container, options: Options::default() }
    }

    /// Shares the work with the current rayon pool. The output is the same, order included. Work
    /// of less than about a tenth of a millisecond stays on the calling thread, and so does what a
    /// busy pool does not take.
    #[cfg(feature = "parallel")]
    #[inline]
    pub fn parallel(mut self) -> Self {
        self.options.threads = Threads::Pool;
        self
    }

    /// Shares the work with an engine's own scheduler, which is handed [`Jobs`]. It takes the place
    /// of the rayon pool.
    #[inline]
    pub fn scheduler(mut self, schedule: &'a (dyn Fn(Jobs) + Sync)) -> Self {
        self.options.threads = Threads::Scheduler(schedule);
        self
    }

    /// Runs on `level` in place of the best one. The output is the same.
    #[inline]
    pub fn simd(mut self, level: SimdLevel) -> Self {
        self.options.level = level;
        self
    }

    /// Lists ids in ascending order, and hits by `t` with ties by id.
    #[inline]
    pub fn sorted(mut self) -> Self {
        self.options.sorted = true;
        self
    }

    /// Finds only objects that are on one of the layers in `mask`. By default an object is on
    /// layer 0, which is mask `1`, and so is every one in a flat store. One whose mask is zero is
    /// found only by a query that sets no layers.
    #[inline]
    pub fn layers(mut self, mask: u64) -> Self {
        self.options.layers = Some(mask);
        self
    }

    /// Finds only objects whose id `predicate` accepts. It is asked during the search, so a
    /// rejected object hides nothing. Its answer should depend on the id alone.
    ///
    /// It adds to any earlier filter, and is asked only about what those accept. To keep the query
    /// in a variable, put the closure in one first.
    ///
    /// # Panics
    ///
    /// If the query has four filters already.
    #[inline]
    #[track_caller]
    pub fn filter(mut self, predicate: &'a (dyn Fn(u32) -> bool + Sync)) -> Self {
        self.options.filters.push(predicate);
        self
    }

    /// Of a mesh, meets only the triangles that are on one of the [layers](crate::Mesh::set_layers)
    /// in `mask`. These are apart from the objects' own layers.
    #[inline]
    pub fn triangle_layers(mut self, mask: u32) -> Self {
        self.options.rules.layers = Some(mask);
        self
    }

    /// Of a mesh, meets only the triangles that `predicate` accepts. It gets the object's id and
    /// the triangle's index. For a ray it also gets the weights of the corners where that meets it,
    /// with which to look up a cut-out. It is asked during the search, so a rejected triangle hides
    /// nothing. It adds to an earlier one.
    ///
    /// ```
    /// use cullet::{Mesh, Queries, Ray};
    ///
    /// let leaf = Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[[0u16, 1, 2]])?;
    /// let is_opaque = |_, _, weights: Option<[f32; 3]>| weights.is_none_or(|it| it[0] > 0.5);
    /// let query = leaf.query().filter_triangles(&is_opaque);
    /// let blocks = |x| query.cast_any(&Ray::new([x, 0.1, 1.0], [0.0, 0.0, -1.0]));
    /// assert!(blocks(0.1) && !blocks(0.7));
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the query has two already.
    #[inline]
    #[track_caller]
    pub fn filter_triangles(mut self, predicate: TriangleFilter<'a>) -> Self {
        let free = self.options.rules.filters.iter_mut().find(|it| it.is_none());
        *free.expect("a query takes at most two filters of triangles") = Some(predicate);
        self
    }

    /// Of a mesh, meets only the fronts of triangles. A ray or a sweep passes through one that
    /// faces the way it goes, and any other query through one that has the query's centre behind
    /// it.
    #[inline]
    pub fn front_faces(mut self) -> Self {
        self.options.rules.fronts_only = true;
        self
    }

    /// Has [`cast_all`](super::Queries::cast_all) list a mesh at every `t` at which a ray meets it,
    /// and not only the first. Triangles that are met at one `t`, as at an edge, count once. The
    /// hits are sorted.
    ///
    /// A sweep has no crossings, and makes a verb panic.
    #[inline]
    pub fn crossings(mut self) -> Self {
        self.options.crossings = true;
        self
    }

    /// Lets rays and sweeps test an engine's own geometry inside each shape that they hit.
    /// Triangles are better given as a [`Mesh`](crate::Mesh).
    ///
    /// `hook` gets the id and the ray, or the sweep's path, shortened to the closest hit so far.
    /// It returns the `t` at which the mesh is hit. One that is NaN or past the ray's end is a
    /// miss, and one before the shape's own is raised to that.
    ///
    /// A [sliding](crate::Sweep::sliding) sweep offers every shape that it touches, also one that
    /// it leaves or glides along. The hook then decides what stops it.
    ///
    /// A verb that cannot use the hook panics, so that no shape answers for its mesh unnoticed.
    /// [`nearest`](super::Queries::nearest) takes [`refine_distance`](Self::refine_distance), and
    /// the others a [`filter`](Self::filter). A hook gives no normal, so
    /// [`cast_surface`](super::Queries::cast_surface) is one of those.
    ///
    /// ```
    /// use cullet::{Aabbs, Queries, Ray, Sphere};
    ///
    /// let meshes = [Sphere::new([5.0, 0.9, 0.9], 1.0), Sphere::new([9.0, 0.0, 0.0], 1.0)];
    /// let boxes: Aabbs = meshes.iter().map(Sphere::bounds).collect();
    /// let ray = Ray::new([0.0; 3], [1.0, 0.0, 0.0]);
    /// let hit = boxes.query().refine(&|id, ray| ray.hit(meshes[id as usize])).cast(&ray);
    /// assert_eq!(hit.map(|hit| (hit.id, hit.t)), Some((1, 8.0)));
    /// ```
    #[inline]
    pub fn refine(mut self, hook: &'a (dyn Fn(u32, &Ray) -> Option<f32> + Sync)) -> Self {
        self.options.refine = Some(hook);
        self
    }

    /// Lets [`nearest`](super::Queries::nearest) measure to the real mesh inside each shape.
    ///
    /// `hook` gets the id and the point, and returns the distance to the mesh. `None` or NaN leaves
    /// the object out, and a distance below the shape's own is raised to that. Other verbs panic,
    /// but for casts that have a [`refine`](Self::refine) of their own. So does `nearest` from a
    /// shape that is no point.
    ///
    /// ```
    /// use cullet::{Aabbs, Hits, Queries, Shape, Sphere};
    ///
    /// let meshes = [Sphere::new([3.0, 4.0, 0.0], 3.0), Sphere::new([0.0, 0.0, 2.0], 0.5)];
    /// let boxes: Aabbs = meshes.iter().map(Sphere::bounds).collect();
    /// let to_mesh = |id: u32, point| Shape::from(meshes[id as usize]).distance(point);
    /// let mut near = Hits::new();
    /// boxes.query().refine_distance(&to_mesh).nearest([0.0; 3], 1, f32::INFINITY, &mut near);
    /// assert_eq!((near[0].id, near[0].t), (1, 1.5));
    /// ```
    #[inline]
    pub fn refine_distance(
        mut self,
        hook: &'a (dyn Fn(u32, [f32; 3]) -> Option<f32> + Sync),
    ) -> Self {
        self.options.refine_distance = Some(hook);
        self
    }

    /// Calls `work` with each of `parts`, on the threads that this query asks for. It gets the same
    /// query on one thread. That makes a batch of any job that takes several queries. Each part
    /// should be worth a tenth of a millisecond.
    ///
    /// ```
    /// use cullet::{Queries, Ray, Sphere, Spheres};
    ///
    /// let balls: Spheres = [Sphere::new([500.0, 0.0, 0.0], 2.0)].into_iter().collect();
    /// let bullet = |x| Ray::from_delta([x as f32, 0.0, 0.0], [1.0, 0.0, 0.0]);
    /// let mut bullets: Vec<_> = (0..1000).map(bullet).map(Some).collect();
    /// balls.query().parallel().share(bullets.chunks_mut(250), |query, some| {
    ///     some.iter_mut().for_each(|bullet| *bullet = bullet.filter(|ray| !query.cast_any(ray)));
    /// });
    /// assert_eq!(bullets.iter().flatten().count(), 994);
    /// ```
    pub fn share<T: Send>(
        self,
        parts: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
        work: impl Fn(Self, T) + Sync,
    ) {
        if !self.options.threads.is_one() {
            self.container.prepare(&self.options);
        }
        self.options.threads.each_part(parts, |_, part| work(self.serial(), part));
    }

    /// The query, for a verb that `can_use` that hook.
    #[inline]
    #[track_caller]
    pub(crate) fn checked(self, can_use: Option<Hook>) -> Self {
        let (casts, distances) =
            (self.options.refine.is_some(), self.options.refine_distance.is_some());
        match can_use {
            Some(Hook::Cast) => {
                assert!(casts || !distances, "a cast cannot use `refine_distance`: give `refine`")
            }
            Some(Hook::Distance) => {
                assert!(
                    distances || !casts,
                    "`nearest` cannot use `refine`: give `refine_distance`"
                )
            }
            None => assert!(
                !(casts || distances),
                "this verb cannot use a refining hook: test the mesh in a `filter`"
            ),
        }
        self
    }

    /// The query, for a verb that culls.
    #[inline]
    #[track_caller]
    pub(crate) fn checked_for_culling(self) -> Self {
        assert!(
            self.options.rules.is_open(),
            "culling keeps or drops whole objects: give no option for triangles"
        );
        self.checked(None)
    }

    /// The same query on the calling thread, for one part of a parallel batch.
    pub(crate) fn serial(mut self) -> Self {
        self.options.threads = Threads::One;
        self
    }
}

impl fmt::Debug for Query<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query")
            .field("simd", &self.options.level)
            .field("threads", &self.options.threads)
            .field("sorted", &self.options.sorted)
            .field("layers", &self.options.layers)
            .finish_non_exhaustive()
    }
}
