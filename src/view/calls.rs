//! The call that runs views, on every container.

use super::{View, Visibility};
use crate::flat::{Columns, Element, Instances, Store};
use crate::query::{Queries, Query};
use crate::scene::Scene;
use crate::threads::Jobs;

impl Query<'_> {
    /// Finds what each of `views` sees, among the objects that the query's layers and filters let
    /// through. If it is [`sorted`](Self::sorted), views without an order list ascending ids.
    ///
    /// # Panics
    ///
    /// If the query has a refining hook, or an option for triangles.
    pub fn cull_views(&self, views: &[View], out: &mut Visibility) {
        out.update(self, views, |jobs, threads| threads.hand_out(jobs));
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
        self.query().cull_views(views, out);
    }

    /// [`cull_views`](Self::cull_views) on the engine's own job system. `schedule` gets one job for
    /// each view, to run on any threads in any order. Jobs that it leaves are run when it returns,
    /// on this thread.
    ///
    /// It is called just once, after one pass over the objects that keep moving. To share that pass
    /// too, give a [`Query::scheduler`].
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
        out.update(&self.query(), views, |jobs, _| schedule(jobs));
    }
}

impl<T: Element> Store<T> {
    /// Finds what each of `views` sees, in one pass. Every object has the default properties.
    pub fn cull_views(&self, views: &[View], out: &mut Visibility) {
        self.query().cull_views(views, out);
    }
}

impl<T: Element> Columns<'_, T> {
    /// Finds what each of `views` sees, in one pass. Every object has the default properties.
    pub fn cull_views(&self, views: &[View], out: &mut Visibility) {
        self.query().cull_views(views, out);
    }
}

impl<T: Element, F: Fn(u32) -> T + Sync> Instances<F> {
    /// Finds what each of `views` sees, in one pass. Every object has the default properties.
    pub fn cull_views(&self, views: &[View], out: &mut Visibility) {
        self.query().cull_views(views, out);
    }
}
