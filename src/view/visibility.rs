//! Running many views, on one thread, on rayon, or on the engine's own jobs.

use alloc::vec::Vec;
use core::{fmt, slice};

use super::{Seen, View};
use crate::output::{Bits, Thrift};
use crate::query::threads::{for_each_part, part_count};
use crate::scene::tree::Tree;
use crate::scene::{Bookmark, Scene};
use crate::simd::SimdLevel;

/// The results of a frame's views, and their memory of the frame before. Keep one and reuse it:
/// once warm, a serial call allocates nothing. Each view keeps its memory as a
/// [`List`](crate::List) does.
///
/// ```
/// use cullet::{Scene, Sphere, View, Visibility};
///
/// let ball = |x| Sphere::new([x, 0.0, 0.0], 0.5);
/// let mut scene: Scene = [(1, ball(2.0)), (2, ball(-2.0))].into_iter().collect();
/// let faces = View::point_light([0.0; 3], 5.0)?.map(View::with_history);
/// let mut visibility = Visibility::new();
/// scene.cull_views(&faces, &mut visibility);
/// assert_eq!(visibility.views()[0].ids(), [1]);
///
/// scene.edit().set(2, ball(-3.0));
/// scene.cull_views(&faces, &mut visibility);
/// assert_eq!(visibility.views()[0].changed(), Some(false)); // that shadow map can stay
/// assert_eq!(visibility.views()[1].changed(), Some(true));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Visibility {
    /// Those from `len` on are kept for their memory.
    seen: Vec<Seen>,
    len: usize,
    /// Which views' jobs have run in this call.
    done: Vec<bool>,
    any: Option<Bits>,
    level: SimdLevel,
    parallel: bool,
    bookmark: Bookmark,
    edited: Vec<u32>,
    thrift: Thrift,
}

impl Visibility {
    /// No results. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether [`Scene::cull_views`] shares the views with the current rayon pool. The results are
    /// the same. At first it does not.
    #[cfg(feature = "parallel")]
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
    }

    /// Runs on `level` in place of the best one. The results are the same.
    pub fn set_simd(&mut self, level: SimdLevel) {
        self.level = level;
    }

    /// Whether calls work out [`any`](Self::any). At first they do not.
    pub fn set_any(&mut self, wanted: bool) {
        self.any = wanted.then(|| self.any.take().unwrap_or_default());
    }

    /// The results of each view of the last call, in their order.
    pub fn views(&self) -> &[Seen] {
        &self.seen[..self.len]
    }

    /// The objects that at least one view sees, if [asked for](Self::set_any).
    pub fn any(&self) -> Option<&Bits> {
        self.any.as_ref()
    }

    /// Gives back all memory that the results and their history do not need.
    pub fn shrink_to_fit(&mut self) {
        self.forget_spare_views();
        self.seen.iter_mut().for_each(Seen::shrink_to_fit);
        self.any.iter_mut().for_each(Bits::shrink_to_fit);
    }

    fn forget_spare_views(&mut self) {
        self.seen.truncate(self.len);
        self.seen.shrink_to_fit();
        (self.done, self.edited) = Default::default();
    }
}

impl Scene {
    /// Finds what each of `views` sees.
    ///
    /// ```
    /// use cullet::{Scene, Sphere, View, Visibility};
    ///
    /// let scene: Scene = [(1, [2.0, 0.0, 0.0]), (2, [8.0, 0.0, 0.0])].into_iter().collect();
    /// let lamps = [3.0, 9.0].map(|range| View::sphere(Sphere::new([0.0; 3], range)));
    /// let mut visibility = Visibility::new();
    /// scene.cull_views(&lamps, &mut visibility);
    /// assert!(visibility.views().iter().map(|seen| seen.ids().len()).eq([1, 2]));
    /// ```
    pub fn cull_views(&self, views: &[View], out: &mut Visibility) {
        let nanoseconds = views.len().saturating_mul(2_000) + self.len() / 4 * views.len().min(8);
        let shared = part_count(out.parallel, nanoseconds) > 1;
        self.cull_views_with(views, out, |jobs| {
            if shared {
                for_each_part(jobs, |_, job| job.run());
            }
        });
    }

    /// [`cull_views`](Self::cull_views) on the engine's own job system. `schedule` gets one job for
    /// each view, to run on any threads in any order. Jobs that it leaves are run when it returns,
    /// on this thread.
    ///
    /// ```
    /// use cullet::{Scene, View, Visibility};
    ///
    /// let scene: Scene = [(1, [2.0, 0.0, 0.0])].into_iter().collect();
    /// let mut visibility = Visibility::new();
    /// scene.cull_views_with(&View::point_light([0.0; 3], 5.0)?, &mut visibility, |jobs| {
    ///     std::thread::scope(|scope| jobs.for_each(|job| drop(scope.spawn(|| job.run()))));
    /// });
    /// assert_eq!(visibility.views()[0].ids(), [1]);
    /// # Ok::<(), cullet::Error>(())
    /// ```
    pub fn cull_views_with(
        &self,
        views: &[View],
        out: &mut Visibility,
        schedule: impl FnOnce(Jobs),
    ) {
        let (tree, known) = (self.tree(), out.begin(self, views));
        schedule(out.jobs(tree, views, known));
        out.jobs(tree, views, known).filter(|job| !*job.done).for_each(Job::run);
        out.bookmark = self.changes().now();
        if let Some(any) = &mut out.any {
            any.assign(self.len(), out.seen[..out.len].iter().map(Seen::ids));
        }
        let used = out.len * size_of::<Seen>() + size_of_val(&*out.edited);
        out.edited.clear();
        if out.thrift.review(used).is_some() {
            out.forget_spare_views();
        }
    }
}

impl Visibility {
    /// Makes room for `views`, and returns whether the edits since the last call are known.
    fn begin(&mut self, scene: &Scene, views: &[View]) -> bool {
        self.len = views.len();
        self.seen.resize_with(self.len.max(self.seen.len()), Seen::new);
        self.seen[self.len..].iter_mut().for_each(Seen::rest);
        self.done.clear();
        self.done.resize(self.len, false);
        self.edited.clear();
        let wanted = views.iter().any(|view| view.wants_history);
        // Until every view has run, their histories are of different moments.
        let bookmark = core::mem::take(&mut self.bookmark);
        let Some(edited) = scene.changes().since(bookmark).filter(|_| wanted) else {
            return false;
        };
        self.edited.extend(edited);
        self.edited.sort_unstable();
        true
    }

    fn jobs<'a>(&'a mut self, tree: &'a Tree, views: &'a [View], known: bool) -> Jobs<'a> {
        Jobs {
            frame: Frame { tree, edited: known.then_some(&self.edited), level: self.level },
            views: views.iter(),
            seen: self.seen.iter_mut(),
            done: self.done.iter_mut(),
        }
    }
}

/// What all jobs of a call share.
#[derive(Clone, Copy)]
struct Frame<'a> {
    tree: &'a Tree,
    edited: Option<&'a [u32]>,
    level: SimdLevel,
}

/// The jobs of one call to [`Scene::cull_views_with`], in the order of the views.
pub struct Jobs<'a> {
    frame: Frame<'a>,
    views: slice::Iter<'a, View>,
    seen: slice::IterMut<'a, Seen>,
    done: slice::IterMut<'a, bool>,
}

impl<'a> Iterator for Jobs<'a> {
    type Item = Job<'a>;

    fn next(&mut self) -> Option<Job<'a>> {
        Some(Job {
            frame: self.frame,
            view: self.views.next()?,
            seen: self.seen.next()?,
            done: self.done.next()?,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.views.size_hint()
    }
}

impl ExactSizeIterator for Jobs<'_> {}

/// The work of one view. It can be sent to another thread.
pub struct Job<'a> {
    frame: Frame<'a>,
    view: &'a View,
    seen: &'a mut Seen,
    done: &'a mut bool,
}

impl Job<'_> {
    /// Does the work.
    pub fn run(self) {
        self.seen.update(self.frame.tree, self.view, self.frame.edited, self.frame.level);
        *self.done = true;
    }
}

impl fmt::Debug for Jobs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jobs").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("view", self.view).finish_non_exhaustive()
    }
}
