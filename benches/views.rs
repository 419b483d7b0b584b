//! What one camera pays for order, levels of detail, draws and occlusion.
//!
//! ```text
//! cargo bench --bench views
//! ```
//!
//! The camera stands in the middle of 100,000 boxes and turns, so that no call can reuse the last.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/common/allocations.rs"]
mod allocations;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/common/rng.rs"]
mod rng;

use std::time::{Duration, Instant};

use cullet::{
    Aabb, DepthRange, Draws, Frustum, Levels, Obb, Properties, Scene, Seen, Shape, Sphere, View,
    Visibility,
};
use glam::camera::rh::proj::directx::perspective;
use glam::{Mat4, Quat, Vec3};

use rng::Rng;

#[global_allocator]
static ALLOCATOR: allocations::CountingAllocator = allocations::CountingAllocator;

const LEN: u32 = 100_000;
const EYE: Vec3 = Vec3::new(0.0, 2.0, 0.0);
const DISTANCES: [f32; 3] = [300.0, 1000.0, 5000.0];

fn main() {
    println!("| A flat town | µs | Listed | Bytes a box |\n|---|--:|--:|--:|");
    details();
    println!(
        "\n| Solid shapes | Without occlusion, µs | Listed | With it, µs | Listed |\n|---|--:|--:|--:|--:|"
    );
    occlusion();
}

fn building(rng: &mut Rng) -> Aabb {
    let half = 7.0 + 4.0 * rng.vector();
    Aabb::from_center_half_size((rng.vector() * 3000.0).with_y(half.y), half)
}

fn details() {
    let mut rng = Rng::new(1);
    let town: Vec<_> = (0..LEN).map(|_| building(&mut rng)).collect();
    let with =
        |properties| (0..).zip(&town).map(|(id, &aabb)| (id, aabb, properties)).collect::<Scene>();
    let levelled =
        |ends: &[f32]| with(Properties::new().with_levels(Levels::by_distance(ends).unwrap()));
    let ranged = |level: usize| {
        Properties::new()
            .with_range(level.checked_sub(1).map_or(0.0, |it| DISTANCES[it]), DISTANCES[level])
    };
    let three =
        (0..3 * LEN).map(|id| (id, town[id as usize / 3], ranged(id as usize % 3))).collect();
    let (plain, levels, short) =
        (with(Properties::new()), levelled(&DISTANCES), levelled(&[30.0, 100.0, 300.0]));

    let row = |name, scene: &Scene, ask: fn(View) -> View, grouped: bool| {
        let mut draws = Draws::new();
        let group = |seen: &Seen| {
            if grouped {
                seen.group_by(|id| id % 200, &mut draws)
            }
        };
        let ((micros, listed), bytes) = (
            time(scene, ask, group),
            allocations::held_bytes(
                scene
                    .iter()
                    .map(|(id, shape)| (id, shape, scene.properties(id).unwrap()))
                    .collect::<Scene>(),
            ),
        );
        println!("| {name} | {micros:.0} | {listed} | {} |", bytes / LEN as usize);
    };
    row("Ids alone", &plain, |view| view, false);
    row("Front to back", &plain, |view| view.with_order(EYE), false);
    row("Three objects with ranges", &three, |view| view, false);
    row("One object with three levels", &levels, View::with_levels, false);
    row("The same, grouped by 200 meshes", &levels, View::with_levels, true);
    row("The same, with hysteresis and history", &levels, |view| view.with_hysteresis(0.1), false);
    row("With a draw distance of 300", &short, View::with_levels, false);
}

fn occlusion() {
    type Make = fn(&mut Rng) -> Shape;
    let worlds: [(&str, Make); 6] = [
        ("A flat town", |rng| building(rng).into()),
        ("The same, turned", |rng| {
            let (aabb, turn) = (building(rng), Quat::from_rotation_y(rng.range(0.0, 6.0)));
            Obb::new(aabb.center(), Vec3::from(aabb.size()) / 2.0, turn).into()
        }),
        ("A cloud of balls", |rng| Sphere::new(rng.vector() * 400.0, 4.0).into()),
        ("Dust, which hides nothing", |rng| Sphere::new(rng.vector() * 400.0, 0.01).into()),
        ("Long slanted beams", |rng| {
            Obb::new(rng.vector() * 400.0, [300.0, 0.2, 0.2], rng.rotation()).into()
        }),
        ("A pile", |rng| Sphere::new(Vec3::NEG_Z * 40.0 + rng.vector(), 9.0).into()),
    ];
    for (name, make) in worlds {
        let (mut rng, solid) = (Rng::new(2), Properties::new().with_occludes(true));
        let scene: Scene = (0..LEN).map(|id| (id, make(&mut rng), solid)).collect();
        let without = time(&scene, |view| view, |_| ());
        let with = time(&scene, |view| view.with_occlusion().unwrap(), |_| ());
        println!("| {name} | {:.0} | {} | {:.0} | {} |", without.0, without.1, with.0, with.1);
    }
}

/// The median microseconds of a call, and how many objects it lists, over a whole turn.
fn time(scene: &Scene, ask: fn(View) -> View, mut then: impl FnMut(&Seen)) -> (f64, usize) {
    const STEPS: usize = 32;
    let view = |step: usize| {
        let turn = Mat4::from_rotation_y(step as f32 * std::f32::consts::TAU / STEPS as f32);
        let matrix = perspective(60f32.to_radians(), 16.0 / 9.0, 0.1, 10_000.0) * turn;
        let frustum =
            Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne).unwrap();
        [ask(View::frustum(frustum.translated(EYE).unwrap()).with_origin(EYE))]
    };
    let views: Vec<_> = (0..STEPS).map(view).collect();
    let (mut visibility, mut times, mut listed) = (Visibility::new(), Vec::new(), 0);
    while times.len() < 3 || times.iter().sum::<Duration>() < Duration::from_millis(400) {
        let start = Instant::now();
        listed = 0;
        for view in &views {
            scene.cull_views(view, &mut visibility);
            then(&visibility.views()[0]);
            listed += visibility.views()[0].ids().len();
        }
        times.push(start.elapsed());
    }
    times.sort();
    (times[times.len() / 2].as_secs_f64() * 1e6 / STEPS as f64, listed / STEPS)
}
