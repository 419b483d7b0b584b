//! Parallel calls share their work.
//!
//! Which thread takes a part is a race, so each call is judged by the parts that it offers. Where
//! it has a callback, a [`Meeting`] there shows that two threads each get some of the real work.

use std::sync::{Condvar, LazyLock, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::common::{Form, numbered, placed, pool, position, store};
use super::{Counts, REACH, counted, holds, origins, overview, scattered, scene, stray_rays};
use crate::threads::Threads;
use crate::{Aabb, Bits, Broadphase, Hits, Ids, Lists, PairFinder, PairOptions, Pairs, Queries};
use crate::{Query, Ray, Scene, Shape, Sphere, Sweep, View, Visibility};

const LEN: usize = 100_000;

static BOXES: LazyLock<Vec<Shape>> = LazyLock::new(|| scattered(Form::Aabb, LEN));
static SCENE: LazyLock<Scene> = LazyLock::new(|| scene(&BOXES));

/// Holds the first thread that comes until another one does.
#[derive(Default)]
struct Meeting {
    /// The first thread, and whether it has been joined.
    state: Mutex<(Option<ThreadId>, bool)>,
    joined: Condvar,
}

impl Meeting {
    /// Only turns a hang into a failure.
    const PATIENCE: Duration = Duration::from_secs(60);

    /// Returns `true`, to serve as a filter.
    fn attend(&self) -> bool {
        let (mut state, this) = (self.state.lock().unwrap(), thread::current().id());
        if *state.0.get_or_insert(this) != this && !state.1 {
            state.1 = true;
            self.joined.notify_all();
        }
        let wait = self.joined.wait_timeout_while(state, Self::PATIENCE, |state| !state.1);
        assert!(!wait.unwrap().1.timed_out(), "no second thread came");
        true
    }

    fn took_place(&self) -> bool {
        self.state.lock().unwrap().1
    }
}

fn on_two_threads(work: impl FnOnce() + Send) -> Counts {
    pool(2).install(|| counted(work))
}

/// `work` must offer parts, and call its argument from two threads.
fn assert_shared(name: &str, work: impl Fn(&(dyn Fn() -> bool + Sync)) + Sync) {
    let counts = on_two_threads(|| work(&|| true));
    holds!(counts.shared >= 2, name, counts);
    let meeting = Meeting::default();
    on_two_threads(|| work(&|| meeting.attend()));
    holds!(meeting.took_place(), name);
}

fn assert_query_shared(name: &str, container: &(impl Queries + Sync), verb: impl Fn(Query) + Sync) {
    assert_shared(name, |attend| verb(container.query().parallel().filter(&|_| attend())));
}

fn nudged(id: u32) -> Shape {
    let shape = &BOXES[id as usize];
    placed(shape, position(shape) + 0.01)
}

#[test]
fn offered_work_reaches_a_second_thread() {
    let meeting = Meeting::default();
    on_two_threads(|| Threads::Pool.each_part([(); 2], |_, ()| _ = meeting.attend()));
    assert!(meeting.took_place());
}

#[test]
fn work_that_is_small_or_not_asked_to_be_shared_stays_on_its_thread() {
    let counts = on_two_threads(|| {
        let rays = stray_rays(4096);
        SCENE.query().parallel().cast_each(&rays[..16], &mut Vec::new());
        SCENE.cast_each(&rays, &mut Vec::new());
        PairFinder::new().find(&scene(&BOXES[..20_000]), &PairOptions::new()).unwrap();
    });
    holds!(counts.shared == 0, counts);
}

#[test]
fn one_query_on_a_large_store_is_shared() {
    let boxes = store::<Aabb>(&[&BOXES[..]; 2].concat());
    let (frustum, ball) = (overview(), Sphere::new([0.0; 3], 0.3 * REACH));
    let sweep = Sweep::sphere(ball, [1.0; 3]);
    assert_query_shared("ids", &boxes, |query| query.cull(&frustum, &mut Ids::new()));
    assert_query_shared("bits", &boxes, |query| query.overlap(ball, &mut Bits::new()));
    assert_query_shared("first", &boxes, |query| _ = query.cast(&sweep));
    assert_query_shared("all", &boxes, |query| query.cast_all(&sweep, &mut Hits::new()));
    assert_query_shared("nearest", &boxes, |q| q.nearest([0.0; 3], 4, REACH, &mut Hits::new()));
}

#[test]
fn one_cull_of_a_large_scene_is_shared() {
    // The least that is shared is also just too many for a lower tree, so the root is nearly empty.
    let cell = |id: u32| [id % 100, id / 100 % 100, id / 10_000].map(|k| k as f32);
    let scene: Scene = (0..850_000).map(|id| (id, cell(id))).collect();
    let frustum = overview();
    assert_query_shared("ids", &scene, |query| query.cull(&frustum, &mut Ids::new()));
    assert_query_shared("bits", &scene, |query| query.cull(&frustum, &mut Bits::new()));
}

#[test]
fn batches_are_shared() {
    fn check(container: &(impl Queries + Sync), rays: &[Ray]) {
        let points = origins(rays);
        let balls: Vec<_> = points.iter().map(|&point| Sphere::new(point, 5.0)).collect();
        let pairs: Vec<_> = (0..8192).map(|id| [id, id]).collect();
        assert_query_shared("first", container, |q| q.cast_each(rays, &mut Vec::new()));
        assert_query_shared("any", container, |q| q.cast_any_each(rays, &mut Vec::new()));
        assert_query_shared("all", container, |q| q.cast_all_each(rays, &mut Lists::new()));
        assert_query_shared("overlap", container, |q| q.overlap_each(&balls, &mut Lists::new()));
        assert_query_shared("pairs", container, |q| q.filter_pairs(&pairs, &mut Pairs::new()));
        let nearest = |query: Query| query.nearest_each(&points, 4, REACH, &mut Lists::new());
        assert_query_shared("nearest", container, nearest);
    }
    check(&*SCENE, &stray_rays(2048));
    check(&store::<Aabb>(&scattered(Form::Aabb, 8192)), &stray_rays(64));
}

#[test]
fn a_build_is_shared() {
    let counts = on_two_threads(|| Scene::new().edit().parallel().extend(numbered(&BOXES)));
    holds!(counts.shared >= 8, counts);
}

#[test]
fn moving_everything_is_shared() {
    let mut scene = SCENE.clone();
    let shifted = |id: u32, frame: u32| nudged(id).translated([frame as f32 * 0.01; 3]);
    (1..=3).for_each(|frame| scene.edit().set_all(|id| Some(shifted(id, frame))));
    assert_shared("movers", |attend| {
        scene.clone().edit().par_set_all(|id| attend().then(|| nudged(id)))
    });
    let index = on_two_threads(|| _ = scene.query().parallel().cast(&stray_rays(1)[0]));
    holds!(index.indexed == LEN && index.shared >= 2, index);
    assert_shared("par_set_all", |attend| {
        SCENE.clone().edit().par_set_all(|id| attend().then(|| nudged(id)));
    });
}

#[test]
fn searches_for_pairs_are_shared() {
    let (boxes, few) = (store::<Aabb>(&BOXES), store::<Aabb>(&BOXES[..5000]));
    let shared = |name, find: &(dyn Fn(&PairOptions) + Sync)| {
        assert_shared(name, |attend| find(&PairOptions::new().parallel().filter(&|_, _| attend())));
    };
    shared("scene", &|options| _ = PairFinder::new().find(&*SCENE, options));
    shared("store", &|options| _ = PairFinder::new().find(&boxes, options));
    shared("two stores", &|options| _ = PairFinder::new().find((&few, &boxes), options));
    shared("first update", &|options| Broadphase::new().update(&SCENE, options).unwrap());
    shared("few movers", &|options| {
        let (mut scene, mut broadphase) = (SCENE.clone(), Broadphase::new());
        broadphase.update(&scene, &PairOptions::new()).unwrap();
        scene.edit().extend((0..2000).map(|id| (id, nudged(id))));
        broadphase.update(&scene, options).unwrap();
    });

    // A store needs a tree first.
    let options = PairOptions::new().parallel();
    let joined = on_two_threads(|| _ = PairFinder::new().find(&*SCENE, &options));
    let built = on_two_threads(|| _ = PairFinder::new().find(&boxes, &options));
    holds!(built.shared > joined.shared, built, joined);
}

#[test]
fn views_are_shared() {
    let (views, mut visibility) = (View::point_light([0.0; 3], REACH).unwrap(), Visibility::new());
    visibility.set_parallel(true);
    let scene = &*SCENE;
    let counts = on_two_threads(|| scene.cull_views(&views, &mut visibility));
    holds!(counts.shared >= views.len(), counts);
}

#[test]
fn a_pass_of_views_is_shared() {
    let (boxes, views) = (store::<Aabb>(&BOXES), [View::frustum(overview())]);
    assert_query_shared("views", &boxes, |query| query.cull_views(&views, &mut Visibility::new()));
}
