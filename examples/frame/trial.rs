//! Runs the frames, times them, and compares the results with the reference's.

use std::time::{Duration, Instant};

use cullet::{Hit, Ids, Queries, Query, reference};

use crate::flight::Frame;
use crate::object::Object;

/// The right results of one frame.
pub struct Answer {
    /// In ascending order.
    pub kept: Vec<u32>,
    /// The closest hit of each ray.
    pub hits: Vec<Option<Hit>>,
}

/// How one way of running the frames did. Times are the median frame's.
pub struct Row {
    pub name: &'static str,
    pub cull: Duration,
    pub rays: Duration,
    /// The first result that was not the reference's.
    pub difference: Option<String>,
}

/// Runs the frames as scalar loops, which define the answers.
pub fn run_reference<T: Object>(objects: &[T], frames: &[Frame]) -> (Vec<Answer>, Row) {
    let objects = || (0..).zip(objects.iter().cloned());
    let (mut cull, mut rays) = (Stopwatch::default(), Stopwatch::default());
    let answer = |frame: &Frame| Answer {
        kept: cull.time(|| reference::cull(objects(), &frame.frustum)),
        hits: rays.time(|| frame.rays.iter().map(|ray| reference::cast(objects(), ray)).collect()),
    };
    let answers = frames.iter().map(answer).collect();
    (answers, Row { name: "reference", cull: cull.median(), rays: rays.median(), difference: None })
}

/// Runs the frames on `query`, and checks each against its answer.
pub fn run_query(name: &'static str, query: Query, frames: &[Frame], answers: &[Answer]) -> Row {
    // The first lap grows the buffers and wakes the threads. With more laps the median ignores it.
    const LAPS: usize = 5;

    let (mut kept, mut hits) = (Ids::new(), Vec::new());
    let (mut cull, mut rays) = (Stopwatch::default(), Stopwatch::default());
    let mut difference = None;
    for _ in 0..LAPS {
        for (index, (frame, answer)) in frames.iter().zip(answers).enumerate() {
            cull.time(|| query.cull(&frame.frustum, &mut kept));
            rays.time(|| query.cast_each(&frame.rays, &mut hits));
            // A scene lists ids in its own order.
            kept.sort_unstable();
            if let Err(what) = check(answer, &kept, &hits) {
                difference.get_or_insert(format!("frame {index}: {what}"));
            }
        }
    }
    Row { name, cull: cull.median(), rays: rays.median(), difference }
}

fn check(answer: &Answer, kept: &[u32], hits: &[Option<Hit>]) -> Result<(), String> {
    if let Some(at) = mismatch(kept, &answer.kept, |&id| id) {
        let (found, wanted) = (kept.get(at), answer.kept.get(at));
        return Err(format!("kept object number {at} is {found:?}, and should be {wanted:?}"));
    }
    // `==` on floats would let -0.0 pass for 0.0.
    let bits = |hit: &Option<Hit>| hit.map(|hit| (hit.id, hit.t.to_bits()));
    if let Some(at) = mismatch(hits, &answer.hits, bits) {
        let [found, wanted] = [hits, &answer.hits].map(|hits| hits.get(at).copied().flatten());
        return Err(format!("ray {at} gives {found:?}, and should give {wanted:?}"));
    }
    Ok(())
}

/// The first index at which the keys differ, or only one list has an item.
fn mismatch<T, K: Eq>(a: &[T], b: &[T], key: impl Fn(&T) -> K) -> Option<usize> {
    (0..a.len().max(b.len())).find(|&at| a.get(at).map(&key) != b.get(at).map(&key))
}

#[derive(Default)]
struct Stopwatch(Vec<Duration>);

impl Stopwatch {
    fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = work();
        self.0.push(start.elapsed());
        result
    }

    fn median(mut self) -> Duration {
        self.0.sort_unstable();
        self.0[self.0.len() / 2]
    }
}

#[cfg(test)]
mod tests {
    use std::process::ExitCode;

    use cullet::{Aabb, Aabbs, Element, Mesh, Scene, Shape, Sphere, Store};

    use super::*;
    use crate::stage::Stage;
    use crate::{flight, picture, report, status};

    #[test]
    fn a_wrong_result_fails_the_run() {
        let tile = |x: f32, z: f32| Aabb::new([x, 0.0, z], [x + 1.0, 1.0, z + 1.0]);
        let boxes: Vec<_> = (0..400).map(|i| tile((i % 20) as f32, (i / 20) as f32)).collect();
        let store: Aabbs = boxes.iter().copied().collect();
        let frames = flight::plan(&Stage::around(&boxes), 4).unwrap();
        let (answers, reference) = run_reference(&boxes, &frames);
        let run = |query| [run_query("faulty", query, &frames, &answers)];
        assert_eq!(status(&run(store.query())), ExitCode::SUCCESS);

        let lost = *answers[0].kept.last().unwrap();
        let loses_one = |id| id != lost;
        let raised = |aabb: &Aabb| Aabb::new(aabb.min, [aabb.max[0], 1.00001, aabb.max[2]]);
        let a_little_taller: Aabbs = boxes.iter().map(raised).collect();
        let faults = [
            (store.query().filter(&loses_one), "frame 0: kept object"),
            (a_little_taller.query(), "frame 0: ray"),
        ];
        for (query, complaint) in faults {
            let rows = run(query);
            assert_eq!(status(&rows), ExitCode::from(1));
            assert!(report::results(&answers, &reference, &rows).contains(complaint));
        }
    }

    #[test]
    fn rays_meet_triangles_and_not_their_bounds() {
        let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 9.0], [9.0, 1.0, 0.0]];
        let ramp = Mesh::new(&corners, &[[0_u32, 1, 2]]).unwrap();
        let at =
            |x: f32, scale: f32| ramp.placed(&[scale, 0., 0., 0., 1., 0., 0., 0., 1., x, 0., 0.]);
        let post = Aabb::new([4.0, 0.0, 4.0], [4.5, 2.0, 4.5]);
        let shapes: [Shape; 4] =
            [at(0., 1.).into(), at(0., -1.).into(), at(3., 0.).into(), post.into()];
        let frames = flight::plan(&Stage::around(&shapes), 4).unwrap();
        let (answers, _) = run_reference(&shapes, &frames);
        let scene: Scene = (0..).zip(shapes.clone()).collect();
        assert_eq!(run_query("scene", scene.query(), &frames, &answers).difference, None);

        let hits = |all: &[Answer]| all.iter().flat_map(|it| &it.hits).flatten().count();
        let (on_bounds, _) = run_reference(&shapes.map(|shape| shape.bounds()), &frames);
        assert!((1..hits(&on_bounds)).contains(&hits(&answers)));
    }

    #[test]
    fn the_sign_of_zero_counts() {
        let hit = |t| vec![Some(Hit { id: 0, t })];
        let answer = Answer { kept: Vec::new(), hits: hit(0.0) };
        assert!(check(&answer, &[], &hit(0.0)).is_ok());
        assert!(check(&answer, &[], &hit(-0.0)).is_err());
    }

    /// Flies through and draws each object alone, and then all together.
    fn fly<T: Element>(objects: &[T]) {
        for objects in objects.chunks(1).chain([objects]) {
            let store: Store<T> = objects.iter().copied().collect();
            let stage = Stage::around(objects);
            let frames = flight::plan(&stage, 8).unwrap_or_else(|e| panic!("{objects:?}: {e}"));
            assert!(frames.iter().flat_map(|frame| &frame.rays).all(cullet::Ray::is_valid));
            let (answers, _) = run_reference(objects, &frames);
            let row = run_query("SIMD", store.query(), &frames, &answers);
            assert_eq!(row.difference, None, "{objects:?}");
            picture::draw(objects, &stage, &frames[0].camera, (&frames[0].rays, &answers[0].hits))
                .unwrap();
        }
    }

    #[test]
    fn odd_levels_run() {
        let (inf, nan, max) = (f32::INFINITY, f32::NAN, f32::MAX);
        let cubes = [(0., 1.), (0., 0.), (5e8, 5e8), (1., -1.), (nan, 1.), (-inf, inf), (0., inf)];
        let extremes = [(-max, max), (max, max), (-1e29, 1e29), (0., 1e-25), (0., 1e-44)];
        let cubes = cubes.iter().chain(&extremes).map(|&(a, b)| Aabb::new([a; 3], [b; 3]));
        let pole = Aabb::new([0.0; 3], [0.0, 1e6, 0.0]);
        fly(&cubes.chain([pole]).collect::<Vec<_>>());

        let balls = [(0., 1.), (0., 0.), (0., -1.), (nan, 1.), (0., inf), (max, max), (1e20, 1e20)];
        fly(&balls.map(|(center, radius)| Sphere::new([center; 3], radius)));
    }
}
