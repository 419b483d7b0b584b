//! Times collision queries across libraries and prints tab-separated rows. See `README.md`.

// Some drivers serve only optional rivals, so dead code shows only when all are compiled in.
#![cfg_attr(
    not(all(
        feature = "bevy",
        feature = "box3d",
        feature = "embree",
        feature = "kiddo",
        feature = "obvhs",
        feature = "packed",
        feature = "parry",
        feature = "rapier"
    )),
    allow(dead_code, unused_imports)
)]

mod bench;
mod contenders;
mod options;
mod workloads;

use std::process::ExitCode;

use bench::Bench;
use options::Options;

fn main() -> ExitCode {
    let options = match Options::from_command_line() {
        Ok(options) => options,
        Err(message) => {
            eprintln!("error: {message}");
            return ExitCode::from(2);
        }
    };

    bench::print_header();
    for scene in &options.scenes {
        let bench = Bench::new(scene, &options.groups);
        for run in &options.peers {
            run(&bench);
        }
    }
    ExitCode::SUCCESS
}
