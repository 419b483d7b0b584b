//! How the costs of a mesh grow with its size, and what instances and height fields weigh.
//!
//! ```text
//! cargo bench --bench meshes              # 1,000 to 10,000,000 triangles
//! cargo bench --bench meshes -- 100000    # stop at that many
//! ```
//!
//! The mesh is a bumpy torus. Its triangles come ring by ring, or `shuffled` with its vertices.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/common/allocations.rs"]
mod allocations;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/common/rng.rs"]
mod rng;

use std::f32::consts::TAU;
use std::hint::black_box;
use std::time::Instant;

use cullet::{HeightField, Mesh, Queries, Ray, Scene};
use glam::{Affine3A, Vec3};

use allocations::held_bytes;
use rng::Rng;

#[global_allocator]
static ALLOCATOR: allocations::CountingAllocator = allocations::CountingAllocator;

const RAYS: usize = 100_000;
const INSTANCES: u32 = 100_000;

/// The half size of a box around the torus.
const REACH: Vec3 = Vec3::new(1.5, 0.5, 1.5);

struct Torus {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Torus {
    /// Of about `len` triangles. `phase` moves the bumps.
    fn new(len: usize, phase: f32) -> Self {
        let across = (len as f32 / 5.0).sqrt().round() as u32;
        let around = len as u32 / (2 * across);
        let cells = || (0..around).flat_map(|ring| (0..across).map(move |step| (ring, step)));
        let vertex = |(ring, step)| {
            let (u, v) = (TAU * ring as f32 / around as f32, TAU * step as f32 / across as f32);
            let radius = 0.4 + 0.08 * (11.0 * u + phase).sin() * (5.0 * v).sin();
            let out = 1.0 + radius * v.cos();
            Vec3::new(out * u.cos(), radius * v.sin(), out * u.sin())
        };
        let halves = |(ring, step): (u32, u32)| {
            let corner = |(i, j)| (ring + i) % around * across + (step + j) % across;
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(corner);
            [[a, b, c], [a, c, d]]
        };
        Self {
            vertices: cells().map(vertex).collect(),
            triangles: cells().flat_map(halves).collect(),
        }
    }

    /// Two of the same size are shuffled alike.
    fn shuffle(&mut self) {
        let mut rng = Rng::new(1);
        let mut places: Vec<_> = (0..self.vertices.len() as u32).collect();
        rng.shuffle(&mut places);
        for (vertex, &place) in self.vertices.clone().into_iter().zip(&places) {
            self.vertices[place as usize] = vertex;
        }
        self.triangles.as_flattened_mut().iter_mut().for_each(|it| *it = places[*it as usize]);
        rng.shuffle(&mut self.triangles);
    }

    fn build(&self) -> Mesh {
        Mesh::new(&self.vertices, &self.triangles).expect("a torus is valid")
    }
}

fn main() {
    let most = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(usize::MAX);
    for (order, is_shuffled) in [("coherent", false), ("shuffled", true)] {
        println!("{order}: ns and bytes a triangle, and ns a ray");
        let headings = ["triangles", "build", "parallel", "refit", "bytes", "ray"];
        println!("{}", headings.map(|heading| format!("{heading:>11}")).concat());
        for len in (3..=7).map(|power| 10_usize.pow(power)).filter(|&len| len <= most) {
            print_costs(len, is_shuffled);
        }
        println!();
    }
    println!("bytes an instance, of {INSTANCES}: {:.1}", bytes_an_instance());
    println!("bytes of a height field over those of its samples: {:.3}", height_field_ratio());
}

fn print_costs(len: usize, is_shuffled: bool) {
    let [torus, moved] = [0.0, 0.5].map(|phase| {
        let mut torus = Torus::new(len, phase);
        if is_shuffled {
            torus.shuffle();
        }
        torus
    });
    let len = torus.triangles.len();
    let mut rng = Rng::new(2);
    let rays: Vec<_> = (0..RAYS).map(|_| Ray::new(rng.vector() * REACH, rng.vector())).collect();

    // Each build and refit ends with a ray, so that work that is put off counts.
    let searched = |mesh: Mesh| (mesh.cast(&rays[0]), mesh);
    let build = nanoseconds_each(len, || searched(torus.build()));
    #[cfg(feature = "parallel")]
    let parallel = nanoseconds_each(len, || {
        searched(Mesh::new_parallel(&torus.vertices, &torus.triangles).expect("a torus is valid"))
    });
    #[cfg(not(feature = "parallel"))]
    let parallel = f64::NAN;

    let (mut mesh, mut hits) = (torus.build(), Vec::new());
    let ray = nanoseconds_each(RAYS, || mesh.cast_each(&rays, black_box(&mut hits)));
    let mut poses = [&torus.vertices, &moved.vertices];
    let refit = nanoseconds_each(len, || {
        poses.reverse();
        mesh.refit(poses[0]).expect("the vertices are as many");
        mesh.cast(&rays[0])
    });
    let bytes = held_bytes(torus.build()) as f64 / len as f64;
    println!("{len:11}{build:11.1}{parallel:11.1}{refit:11.1}{bytes:11.1}{ray:11.1}");
}

/// The shared mesh outlives the scene, so it does not count.
fn bytes_an_instance() -> f64 {
    let (mesh, mut rng) = (Torus::new(1000, 0.0).build(), Rng::new(3));
    let place = |id| {
        let transform = Affine3A::from_rotation_translation(rng.rotation(), rng.vector() * 100.0);
        (id, mesh.placed(&transform.to_cols_array()))
    };
    let scene: Scene = (0..INSTANCES).map(place).collect();
    held_bytes(scene) as f64 / f64::from(INSTANCES)
}

fn height_field_ratio() -> f64 {
    const SIDE: usize = 1025;
    let mut rng = Rng::new(4);
    let heights: Vec<_> = (0..SIDE * SIDE).map(|_| rng.range(0.0, 1.0)).collect();
    let field = HeightField::new([SIDE; 2], [1.0; 2], &heights).expect("the heights are finite");
    held_bytes(field) as f64 / size_of_val(heights.as_slice()) as f64
}

/// The least of three or more runs of `work`, over its `items`. Results are dropped off the clock.
fn nanoseconds_each<T>(items: usize, mut work: impl FnMut() -> T) -> f64 {
    let seconds = |_| {
        let start = Instant::now();
        let _result = black_box(work());
        start.elapsed().as_secs_f64()
    };
    let runs = (1_000_000 / items).max(3);
    (0..runs).map(seconds).fold(f64::INFINITY, f64::min) * 1e9 / items as f64
}
