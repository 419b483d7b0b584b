//! What it costs a scene to keep itself in shape, and how good it stays.
//!
//! ```text
//! cargo bench --bench upkeep             # 1,000 frames of 100,000 boxes
//! cargo bench --bench upkeep -- build    # bulk builds of 1,000,000 and 10,000,000
//! ```
//!
//! Each frame 5% of the boxes move and 0.5% are replaced by new ones elsewhere. The movers are the
//! `same` throughout, or take `turns`. A new box takes over an old id, except in the `new ids` run.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/common/allocations.rs"]
mod allocations;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/common/rng.rs"]
mod rng;

use std::hint::black_box;
use std::time::Instant;

use cullet::{Aabb, DepthRange, Frustum, Ids, Lists, Queries, Ray, Scene};
use glam::Vec3;
use glam::camera::rh::{proj::directx::perspective, view::look_to_mat4};

use rng::Rng;

#[global_allocator]
static ALLOCATOR: allocations::CountingAllocator = allocations::CountingAllocator;

const LEN: usize = 100_000;
const FRAMES: usize = 1000;
const MOVED: usize = LEN / 20;
const REPLACED: usize = LEN / 200;

/// Boxes in a unit of volume. Their mean edge is 1, so each overlaps about 1.5 others.
const DENSITY: f32 = 0.1875;

/// The greatest step in a frame, on each axis.
const SPEED: f32 = 0.03;

struct Body {
    id: u32,
    center: Vec3,
    half_size: Vec3,
    velocity: Vec3,
}

impl Body {
    fn new(id: u32, rng: &mut Rng, reach: f32) -> Self {
        let (center, half_size) = (rng.vector() * reach, 0.5 + 0.25 * rng.vector());
        Self { id, center, half_size, velocity: rng.vector() * SPEED }
    }

    /// Moves on, and bounces off the world's walls.
    fn step(&mut self, reach: f32) {
        self.center += self.velocity;
        let outside = self.center.abs().cmpgt(Vec3::splat(reach));
        self.velocity = Vec3::select(outside, self.velocity.copysign(-self.center), self.velocity);
    }

    fn object(&self) -> (u32, Aabb) {
        (self.id, Aabb::from_center_half_size(self.center, self.half_size))
    }
}

/// `len` bodies, and how far they reach from the origin.
fn bodies(len: usize, rng: &mut Rng) -> (Vec<Body>, f32) {
    let reach = (len as f32 / DENSITY).cbrt() / 2.0;
    ((0..len as u32).map(|id| Body::new(id, rng, reach)).collect(), reach)
}

fn main() {
    if std::env::args().any(|argument| argument == "build") {
        return builds();
    }
    frames("same movers", false, false);
    frames("movers in turns", true, false);
    frames("same movers, new ids", false, true);
}

fn frames(name: &str, turns: bool, new_ids: bool) {
    let mut rng = Rng::new(1);
    let (mut bodies, reach) = bodies(LEN, &mut rng);
    let mut scene: Scene = bodies.iter().map(Body::object).collect();
    let (mut commits, mut totals, mut next_id) = (Vec::new(), Vec::new(), LEN as u32);
    for frame in 0..FRAMES {
        let movers = &mut bodies[if turns { frame * MOVED % LEN } else { 0 }..][..MOVED];
        movers.iter_mut().for_each(|body| body.step(reach));
        let moved: Vec<_> = movers.iter().map(Body::object).collect();
        let replace = |_| {
            let body = &mut bodies[rng.below(LEN)];
            let old = body.id;
            *body = Body::new(if new_ids { next_id } else { old }, &mut rng, reach);
            next_id += 1;
            (old, body.object())
        };
        let replaced: Vec<_> = (0..REPLACED).map(replace).collect();

        let start = Instant::now();
        let mut edit = scene.edit();
        edit.extend(moved.iter().copied());
        for &(old, (id, aabb)) in &replaced {
            edit.remove(old);
            edit.set(id, aabb);
        }
        commits.push(seconds(|| edit.commit()));
        totals.push(start.elapsed().as_secs_f64());
    }

    println!("{name}\n  {:16} {:>10} {:>10} {:>6} {:>10}", "µs", "median", "p99", "ratio", "most");
    for (name, mut times) in [("commit", commits), ("edits and commit", totals)] {
        times.sort_by(f64::total_cmp);
        let [median, p99, most] =
            [FRAMES / 2, FRAMES * 99 / 100, FRAMES - 1].map(|i| times[i] * 1e6);
        println!("  {name:16} {median:10.0} {p99:10.0} {:6.2} {most:10.0}", p99 / median);
    }
    let fresh: Scene = bodies.iter().map(Body::object).collect();
    println!("  {:16} {:>10} {:>10} {:>6}", "", "fresh", "at the end", "ratio");
    compare_queries([&fresh, &scene], reach);
    print_row("bytes a box", [fresh, scene].map(bytes_an_object));
    println!();
}

fn compare_queries(scenes: [&Scene; 2], reach: f32) {
    const QUERIES: usize = 20_000;
    let mut rng = Rng::new(2);
    let frustum = |_| {
        let way = rng.vector().normalize();
        let view = look_to_mat4(Vec3::ZERO, way, way.any_orthonormal_vector());
        let matrix = perspective(1.0, 1.6, 0.1, 1.2 * reach) * view;
        Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne).expect("it is finite")
    };
    let frusta: Vec<_> = (0..64).map(frustum).collect();
    let rays: Vec<_> = (0..QUERIES).map(|_| Ray::new(rng.vector() * reach, rng.vector())).collect();
    let around = |ray: &Ray| Aabb::from_center_half_size(ray.origin, [1.0; 3]);
    let boxes: Vec<_> = rays.iter().map(around).collect();

    // The scenes take turns, so that a slow spell of the machine falls on both.
    let compare = |name, count: usize, work: &mut dyn FnMut(&Scene)| {
        let mut least = [f64::INFINITY; 2];
        for _ in 0..15 {
            for (least, scene) in least.iter_mut().zip(scenes) {
                *least = least.min(seconds(|| work(black_box(scene))));
            }
        }
        print_row(name, least.map(|time| time * 1e9 / count as f64));
    };
    let (mut ids, mut hits, mut lists) = (Ids::new(), Vec::new(), Lists::new());
    compare("cull, ns", frusta.len(), &mut |s| frusta.iter().for_each(|f| s.cull(f, &mut ids)));
    compare("ray, ns", QUERIES, &mut |scene| scene.cast_each(&rays, &mut hits));
    compare("overlap, ns", QUERIES, &mut |scene| scene.overlap_each(&boxes, &mut lists));
}

fn builds() {
    let [small, large] = [1_000_000, 10_000_000].map(|len| {
        let objects: Vec<_> = bodies(len, &mut Rng::new(1)).0.iter().map(Body::object).collect();
        let (mut least, mut bytes) = (f64::INFINITY, 0.0);
        for _ in 0..3 {
            let mut scene = Scene::new();
            least = least.min(seconds(|| scene = objects.iter().copied().collect()));
            bytes = bytes_an_object(scene);
        }
        (least * 1e9 / len as f64, bytes)
    });
    println!("  {:16} {:>10} {:>10} {:>6}", "", "1,000,000", "10,000,000", "ratio");
    print_row("build, ns a box", [small.0, large.0]);
    print_row("bytes a box", [small.1, large.1]);
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn bytes_an_object(scene: Scene) -> f64 {
    let len = scene.len();
    -allocations::usage(|| drop(scene)).bytes as f64 / len as f64
}

fn print_row(name: &str, [first, second]: [f64; 2]) {
    println!("  {name:16} {first:10.1} {second:10.1} {:6.2}", second / first);
}
