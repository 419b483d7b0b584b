//! Running a frame's views.

use alloc::vec::Vec;

use super::keys::Places;
use super::results::Frame;
use super::spare::{Spare, clone_by_fields};
use super::stream::Share;
use super::world::World;
use super::{Seen, View};
use crate::output::{Bits, Thrift};
use crate::query::{Options, Query};
use crate::scene::{Bookmark, Scene};
use crate::simd::SimdLevel;
use crate::threads::{Jobs, Threads, offer_parts};

/// With more volumes than this, a tree of the movers costs less than testing each against all.
const MOST_STREAMED: usize = 128;

/// The results of a frame's views, and their memory of the frame before. Keep one and reuse it:
/// once warm, a serial call allocates nothing. Each view keeps its memory as a
/// [`List`](crate::List) does. A clone goes on as its original would, and
/// [`clone_from`](Clone::clone_from) restores one without allocating, once warm.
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
#[derive(Debug, Default)]
pub struct Visibility {
    /// Those from `len` on are kept for their memory.
    seen: Vec<Seen>,
    len: usize,
    shares: Spare<Vec<Share>>,
    places: Spare<Places>,
    any: Option<Bits>,
    level: SimdLevel,
    parallel: bool,
    bookmark: Bookmark,
    edited: Vec<u32>,
    thrift: Thrift,
}

clone_by_fields!(Visibility {
    seen,
    len,
    shares,
    places,
    any,
    level,
    parallel,
    bookmark,
    edited,
    thrift
});

impl Visibility {
    /// No results. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every call with this visibility [`parallel`](Query::parallel), unless it names a
    /// scheduler. At first that is off.
    #[cfg(feature = "parallel")]
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
    }

    /// Runs every call with this visibility on `level`, unless it [names](Query::simd) another than
    /// the best. The results are the same.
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
        (self.shares, self.places, self.edited) = Default::default();
    }

    /// Finds what each of `views` sees. `schedule` is given the job of each view, and what would
    /// run it otherwise.
    pub(super) fn update(
        &mut self,
        query: &Query,
        views: &[View],
        schedule: impl FnOnce(Jobs, Threads),
    ) {
        let (world, options) =
            (World::of(query), &self.options(query.checked_for_culling().options));
        let is_known = self.begin(world.scene(), views);
        let shares = self.stream(world, views, options);
        let frame = Frame {
            world,
            options,
            shares: shares.map(|count| &self.shares.0[..count]),
            edited: is_known.then_some(&self.edited),
        };
        let occluding = views.iter().filter(|view| world.occludes(view)).count();
        if let Some(scene) = world.scene().filter(|_| occluding > 0) {
            scene.mover_tree(options.threads);
        }
        let nanoseconds = views.len().saturating_mul(2_000)
            + world.len() / 4 * (views.len() + 4 * occluding).min(8);
        let is_shared = views.len() > 1 && options.threads.parts(nanoseconds) > 1;
        offer_parts(
            self.seen.iter_mut().zip(views),
            |part, (seen, view)| seen.update(frame, part.index, view),
            |jobs| schedule(jobs, if is_shared { options.threads } else { Threads::One }),
        );
        let streamed: usize = frame.shares.into_iter().flatten().map(Share::bytes_used).sum();

        self.bookmark = world.scene().map_or(Bookmark::default(), |scene| scene.changes().now());
        if let Some(any) = &mut self.any {
            any.assign(world.len(), self.seen[..self.len].iter().map(Seen::ids));
        }
        let used = self.len * size_of::<Seen>() + size_of_val(&*self.edited) + streamed;
        self.edited.clear();
        if self.thrift.review(used).is_some() {
            self.forget_spare_views();
        }
    }

    /// A query's options, with this visibility's own in place of the defaults.
    fn options<'a>(&self, mut options: Options<'a>) -> Options<'a> {
        if options.level == SimdLevel::best() {
            options.level = self.level;
        }
        #[cfg(feature = "parallel")]
        if self.parallel && options.threads.is_one() {
            options.threads = Threads::Pool;
        }
        options
    }

    /// Makes room for `views`, and returns whether the edits since the last call are known.
    fn begin(&mut self, scene: Option<&Scene>, views: &[View]) -> bool {
        self.len = views.len();
        self.seen.resize_with(self.len.max(self.seen.len()), Seen::new);
        self.places.0.follow_keys(&mut self.seen, views);
        self.seen[self.len..].iter_mut().for_each(Seen::rest);
        self.edited.clear();
        let scene = scene.filter(|_| views.iter().any(|view| view.wants_history));
        // Until every view has run, their histories are of different moments.
        let bookmark = core::mem::take(&mut self.bookmark);
        let Some(edited) = scene.and_then(|scene| scene.changes().since(bookmark)) else {
            return false;
        };
        self.edited.extend(edited);
        self.edited.sort_unstable();
        true
    }

    /// Goes through the streams of `world`, and returns in how many shares. `None` if the views
    /// are to use the movers' tree.
    fn stream(&mut self, world: World, views: &[View], options: &Options) -> Option<usize> {
        let rows: usize = world.streams().map(|(stream, _)| stream.rows().len()).sum();
        let streams = |views: &&[View]| views.iter().any(|view| !world.occludes(view));
        let volumes = views.chunk_by(View::shares_sphere).filter(streams).count();
        if rows == 0 || volumes == 0 {
            return Some(0);
        } else if let Some(scene) = world.scene().filter(|_| volumes > MOST_STREAMED) {
            scene.mover_tree(options.threads);
            return None;
        }
        // Each share has lists for every view, and a tail of blocks that are not full.
        let most = (rows / 8192).min(2048 / views.len()).clamp(1, 16);
        let count = options.threads.parts(rows.saturating_mul(4 + volumes / 2)).min(most);
        self.shares.0.resize_with(count.max(self.shares.0.len()), Share::default);
        let shares = &mut self.shares.0[..count];
        options
            .threads
            .each_part(shares, |part, share| share.run(world, (part, rows), views, options));
        Some(count)
    }
}
