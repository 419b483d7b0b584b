//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::console::{file_for, picture};

pub const HELP: &str = "\
Runs a small rigid-body solver on the library's contacts. A stack of ten boxes
must stand for 1,000 steps, and a heap of mixed shapes must come to rest. Every
50th step's pairs and manifolds are checked against the reference, bit for bit.

Usage: cargo run --release --example tumble -- [OPTIONS]

Options:
  --picture FILE.png  Ray-trace the stack and the heap as they end
  -h, --help          Print this text

The exit status is 0 if every figure is within its limit, 1 if one is not, and
2 if the arguments cannot be used or the picture cannot be written.
";

/// What the user asked for.
#[derive(Debug, Default, PartialEq)]
pub struct Options {
    pub picture: Option<PathBuf>,
    pub help: bool,
}

impl Options {
    /// Reads the arguments that follow the program's name.
    pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut options = Self::default();
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            if text == "-h" || text == "--help" {
                return Ok(Self { help: true, ..Self::default() });
            } else if let Some(path) = file_for("--picture", &text, &mut arguments) {
                options.picture = Some(picture(path)?);
            } else {
                return Err(format!("unknown argument {text}; see --help"));
            }
        }
        Ok(options)
    }
}

#[test]
fn arguments_are_read_and_mistakes_refused() {
    let parse = |line: &str| Options::parse(line.split_whitespace().map(OsString::from));
    assert_eq!(parse(""), Ok(Options::default()));
    assert!(parse("-h").unwrap().help);
    for line in ["--picture a.png", "--picture=a.png"] {
        assert_eq!(parse(line).unwrap().picture, Some("a.png".into()));
    }
    for line in ["--picture", "--picture --help", "--picture a.rs", "--fast", "a.png"] {
        assert!(parse(line).is_err(), "{line}");
    }
}
