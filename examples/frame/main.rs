//! Flies a camera through a level, culls and casts rays each frame, and checks and times it all.
//!
//! ```text
//! cargo run --release --example frame -- [FILE] [--cameras FILE.tsv] [--picture FILE.png]
//! ```
//!
//! [`run`] sets up the containers, and [`trial::run_query`] is what an engine does each frame.

#[path = "../common/canvas.rs"]
mod canvas;
#[path = "../common/console.rs"]
mod console;
#[path = "../common/load/mod.rs"]
mod load;
#[path = "../common/random.rs"]
mod random;

mod camera;
mod cameras;
mod city;
mod flight;
mod object;
mod occlusion;
mod options;
mod picture;
mod report;
mod stage;
mod trial;

use std::path::Path;
use std::process::ExitCode;

use cullet::{Aabbs, Hit, Ids, Queries, Query, Ray, Scene, Spheres};

use camera::Camera;
use console::{FAILED, print};
use load::{Level, Objects};
use object::Object;
use options::Options;
use stage::Stage;

fn main() -> ExitCode {
    console::exit_status("frame", start())
}

fn start() -> Result<ExitCode, String> {
    let options = Options::parse(std::env::args_os().skip(1))?;
    if options.help {
        return print(options::HELP).map(|()| ExitCode::SUCCESS);
    }
    let level = match &options.file {
        Some(path) => load::file(path).map_err(|cause| format!("{}: {cause}", path.display()))?,
        None => city::generate(),
    };
    match &level.objects {
        Objects::Boxes(boxes) => {
            let store: Aabbs = boxes.iter().copied().collect();
            run(&level, boxes, Some(store.query()), &options)
        }
        Objects::Spheres(spheres) => {
            let store: Spheres = spheres.iter().copied().collect();
            run(&level, spheres, Some(store.query()), &options)
        }
        Objects::Meshes(shapes) => run(&level, shapes, None, &options),
    }
}

/// `store` has the `objects`, if a flat store can hold them.
fn run<T: Object>(
    level: &Level,
    objects: &[T],
    store: Option<Query>,
    options: &Options,
) -> Result<ExitCode, String> {
    if let Some(path) = &options.cameras {
        level.notes.iter().for_each(|note| eprintln!("frame: note: {note}"));
        return run_cameras(objects, path, options);
    }
    let scene: Scene = (0..).zip(objects.iter().cloned()).collect();

    // Each is timed, checked and given a row.
    let flat = store.into_iter().flat_map(|it| [("SIMD", it), ("parallel", it.parallel())]);
    let queries =
        flat.chain([("scene", scene.query()), ("scene, parallel", scene.query().parallel())]);

    let mut invalid = Ids::new();
    scene.invalid(&mut invalid);
    print(&report::heading(level, invalid.len()))?;

    let stage = Stage::around(objects);
    let frames = flight::plan(&stage, flight::frame_count(objects))
        .map_err(|cause| format!("cannot place a camera in {}: {cause}", level.name))?;
    let (expected, reference) = trial::run_reference(objects, &frames);
    let rows: Vec<_> =
        queries.map(|(name, query)| trial::run_query(name, query, &frames, &expected)).collect();
    print(&report::results(&expected, &reference, &rows))?;

    if let Some(path) = &options.picture {
        draw(path, objects, &frames[0].camera, (&frames[0].rays, &expected[0].hits))?;
        print(&format!("Drew the first frame in {}.\n", path.display()))?;
    }
    Ok(status(&rows))
}

/// Prints nothing but the table, so that it can go to a file.
fn run_cameras<T: Object>(
    objects: &[T],
    table: &Path,
    options: &Options,
) -> Result<ExitCode, String> {
    let fault = |cause: &dyn std::fmt::Display| format!("{}: {cause}", table.display());
    let text = std::fs::read_to_string(table).map_err(|cause| fault(&cause))?;
    let workloads = cameras::parse(&text).map_err(|cause| fault(&cause))?;
    let scene = occlusion::solid_scene(objects, workloads.iter().flat_map(|it| &it.cameras));
    let truth: Scene = (0..).zip(objects.iter().cloned()).collect();
    print(report::TALLY_HEADING)?;
    let mut status = ExitCode::SUCCESS;
    for workload in &workloads {
        let tally =
            occlusion::tally(&scene, &truth, workload, 1080).map_err(|cause| fault(&cause))?;
        print(&report::tally(&workload.name, &tally))?;
        if tally.lost > 0.0 {
            eprintln!("frame: {} LOST an object that is visible", workload.name);
            status = ExitCode::from(FAILED);
        }
    }
    if let Some(path) = &options.picture {
        draw(path, objects, &workloads[0].cameras[0], (&[], &[]))?;
    }
    Ok(status)
}

fn draw<T: Object>(
    path: &Path,
    objects: &[T],
    camera: &Camera,
    rays: (&[Ray], &[Option<Hit>]),
) -> Result<(), String> {
    let canvas = picture::draw(objects, &Stage::around(objects), camera, rays)
        .map_err(|cause| format!("cannot draw the camera's view: {cause}"))?;
    canvas.save(path).map_err(|cause| format!("cannot write {}: {cause}", path.display()))
}

fn status(rows: &[trial::Row]) -> ExitCode {
    let same = rows.iter().all(|row| row.difference.is_none());
    if same { ExitCode::SUCCESS } else { ExitCode::from(FAILED) }
}
