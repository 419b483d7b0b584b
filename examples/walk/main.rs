//! Walks a crowd through a level, and checks every step with queries of its own.
//!
//! ```text
//! cargo run --release --example walk -- [FILE X Y Z] [--picture FILE.png]
//! ```
//!
//! [`tour::Tour::step`] is what a game does each frame, and [`walker`] is its gravity, jumps and
//! steering.

#[allow(dead_code, reason = "the frame example uses the rest")]
#[path = "../common/canvas.rs"]
mod canvas;
#[path = "../common/console.rs"]
mod console;
#[path = "../common/load/mod.rs"]
mod load;
#[path = "../common/random.rs"]
mod random;

mod check;
mod options;
mod park;
mod picture;
mod tour;
mod walker;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use cullet::{Scene, SimdLevel};
use glam::Vec3;

use console::{FAILED, print};
use load::Objects;
use options::Options;
use tour::Tour;

const CHARACTERS: usize = 200;
const STEPS: usize = 2000;

fn main() -> ExitCode {
    console::exit_status("walk", run())
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let options = Options::parse(std::env::args_os().skip(1))?;
    if options.help {
        print(options::HELP)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (name, mut tour) = match &options.level {
        Some((path, spawn)) => {
            from_file(path, *spawn).map_err(|cause| format!("{}: {cause}", path.display()))?
        }
        None => ("a generated park".into(), park::tour(CHARACTERS)?),
    };
    print(&format!(
        "{CHARACTERS} characters take {STEPS} steps each in {name}, on one thread of {}\n\n",
        SimdLevel::best()
    ))?;
    let outcome = (0..STEPS).try_for_each(|_| tour.step());
    print(&tour.to_string())?;
    if let Some(path) = &options.picture {
        picture::draw(&tour).save(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        print(&format!("\nWrote {}\n", path.display()))?;
    }
    if let Err(fault) = outcome {
        eprintln!("walk: {fault}");
        return Ok(ExitCode::from(FAILED));
    }
    print("\nNone crossed a surface or lay in one.\n")?;
    Ok(ExitCode::SUCCESS)
}

fn from_file(path: &Path, spawn: Vec3) -> Result<(String, Tour), Box<dyn Error>> {
    let load::Level { name, objects, notes } = load::file(path)?;
    notes.iter().try_for_each(|note| print(&format!("Note: {note}\n")))?;
    let level: Scene = match objects {
        Objects::Boxes(boxes) => (0..).zip(boxes).collect(),
        Objects::Spheres(spheres) => (0..).zip(spheres).collect(),
        Objects::Meshes(shapes) => (0..).zip(shapes).collect(),
    };
    Ok((name, Tour::from_point(level, spawn, CHARACTERS)?))
}
