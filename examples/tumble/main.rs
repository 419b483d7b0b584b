//! Rigid bodies on the library's contacts: a stack of boxes stands, and a heap comes to rest.
//!
//! ```text
//! cargo run --release --example tumble -- [--picture FILE.png]
//! ```
//!
//! [`world::World::step`] is what an engine asks of the library each step, and [`solver`] is what
//! it does with the manifolds. The library has no solver of its own.

#[path = "../common/console.rs"]
mod console;
#[path = "../common/random.rs"]
mod random;

mod body;
mod heap;
mod motion;
mod options;
mod picture;
mod solver;
mod stack;
mod trial;
mod world;

use std::error::Error;
use std::process::ExitCode;

use cullet::SimdLevel;

use console::{FAILED, print};
use options::Options;

fn main() -> ExitCode {
    console::exit_status("tumble", run())
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let options = Options::parse(std::env::args_os().skip(1))?;
    if options.help {
        print(options::HELP)?;
        return Ok(ExitCode::SUCCESS);
    }

    print(&format!("{} steps a second, on {}\n", world::STEPS_PER_SECOND, SimdLevel::best()))?;
    let stack = stack::run()?;
    print(&format!("\nStack: {stack}"))?;
    let heap = heap::run(heap::BODIES, heap::STEPS)?;
    print(&format!("\nHeap: {heap}"))?;

    if let Some(path) = &options.picture {
        picture::save(path, &stack.world, &heap.world)
            .map_err(|cause| format!("{}: {cause}", path.display()))?;
        print(&format!("\nWrote {}\n", path.display()))?;
    }
    if !(stack.passed() && heap.passed()) {
        eprintln!("tumble: a figure is beyond its limit");
        return Ok(ExitCode::from(FAILED));
    }
    print("\nThe stack stands and the heap rests.\n")?;
    Ok(ExitCode::SUCCESS)
}
