//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use glam::Vec3;

use super::console::{file_for, picture};

pub const HELP: &str = "\
Walks 200 characters for 2,000 steps each, with random turns, jumps and sprints.
After each step it checks that none has crossed a surface, or lies deeper in one
than its skin. They are 1.8 tall, and climb steps of 0.6 and slopes of 45 degrees.

Usage: cargo run --release --example walk -- [FILE X Y Z] [OPTIONS]

FILE is a .gltf, .glb, .obj or .mesh level in metres, with Y up; the frame
example's --help describes them. Everyone starts with their feet at X Y Z, passes
through the others, and starts again after falling out of the level.

Without it, a park of stairs, ramps, hills and a turntable is generated, in which
the characters block each other.

Options:
  --picture FILE.png  Draw their tracks from above
  -h, --help          Print this text

The exit status is 0 if every step passes, 1 if one does not, and 2 if the
arguments or a file cannot be used.
";

/// What the user asked for.
#[derive(Debug, Default, PartialEq)]
pub struct Options {
    /// A file, and where to start in it.
    pub level: Option<(PathBuf, Vec3)>,
    pub picture: Option<PathBuf>,
    pub help: bool,
}

impl Options {
    /// Reads the arguments that follow the program's name.
    pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let (mut options, mut plain) = (Self::default(), Vec::new());
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            if text == "-h" || text == "--help" {
                return Ok(Self { help: true, ..Self::default() });
            } else if let Some(path) = file_for("--picture", &text, &mut arguments) {
                options.picture = Some(picture(path)?);
            } else if text.starts_with("--") {
                return Err(format!("unknown option {text}; see --help"));
            } else {
                plain.push(argument);
            }
        }
        options.level = match &plain[..] {
            [] => None,
            [file, x, y, z] => Some((file.into(), Vec3::new(number(x)?, number(y)?, number(z)?))),
            _ => {
                return Err(
                    "give a level and the point to start from, as FILE X Y Z; see --help".into()
                );
            }
        };
        Ok(options)
    }
}

fn number(text: &OsString) -> Result<f32, String> {
    let text = text.to_string_lossy();
    text.parse()
        .ok()
        .filter(|it: &f32| it.is_finite())
        .ok_or(format!("{text} is not a finite number, such as -1.5"))
}
