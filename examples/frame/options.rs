//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

pub const HELP: &str = "\
Flies a camera through a level. Each frame it culls the objects and casts rays,
and checks the results against the scalar reference, bit for bit.

Usage: cargo run --release --example frame -- [FILE] [--picture FILE.png]

FILE is the level, with Y up. Without it, a city of 100,000 boxes is generated.
  .gltf, .glb  glTF 2.0: one box for each visible mesh primitive and instance,
               10,000,000 at most, posed by its skin and default morph weights.
               Buffers are read only for those; Draco and meshopt data is not
               decoded. A required extension is refused unless it is known.
  .aabb        little-endian f32, six a box: min x y z, then max x y z
  .sphere      little-endian f32, four a sphere: centre x y z, then radius

Options:
  --picture FILE.png  Draw the first frame from above
  -h, --help          Print this text

RAYON_NUM_THREADS sets the number of threads.

The exit status is 0 if every result matches, 1 if one differs, and 2 if the
arguments or a file cannot be used.
";

/// What the user asked for.
#[derive(Debug, Default, PartialEq)]
pub struct Options {
    pub file: Option<PathBuf>,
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
            } else if text == "--picture" {
                options.picture = Some(picture(arguments.next().unwrap_or_default().into())?);
            } else if let Some(path) = text.strip_prefix("--picture=") {
                options.picture = Some(picture(path.into())?);
            } else if text.starts_with('-') {
                return Err(format!("unknown option {text}; see --help"));
            } else if options.file.replace(PathBuf::from(&argument)).is_some() {
                return Err(format!("{text} is a second level, and only one is taken; see --help"));
            }
        }
        Ok(options)
    }
}

/// Insisting on the extension keeps `--picture level.glb` from overwriting the level.
fn picture(path: PathBuf) -> Result<PathBuf, String> {
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    if is_png { Ok(path) } else { Err("--picture needs a file name that ends in .png".into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Options, String> {
        Options::parse(line.split_whitespace().map(OsString::from))
    }

    #[test]
    fn arguments_come_in_any_order() {
        let both =
            Options { file: Some("a.glb".into()), picture: Some("b.png".into()), help: false };
        assert_eq!(parse("a.glb --picture b.png").as_ref(), Ok(&both));
        assert_eq!(parse("--picture=b.png a.glb").as_ref(), Ok(&both));
        assert!(parse("a.glb -h").unwrap().help);
    }

    #[test]
    fn mistakes_are_refused() {
        for line in ["--picture", "--picture level.glb", "--fast", "a.glb b.glb"] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
