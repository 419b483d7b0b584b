//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::console::{file_for, picture};

pub const HELP: &str = "\
Flies a camera through a level. Each frame it culls the objects and casts rays,
and checks the results against the scalar reference, bit for bit.

Usage: cargo run --release --example frame -- [FILE] [OPTIONS]

FILE is the level, with Y up. Without it, a city of 100,000 boxes is generated.
  .gltf, .glb  glTF 2.0: the triangles of each visible primitive, posed by its
               skin and default morph weights, and shared by its nodes and
               instances, 10,000,000 at most. Points, lines, Draco and meshopt
               data and missing buffers give boxes, and a note says so. A
               required extension is refused unless it is known.
  .obj         Wavefront OBJ: a mesh for each object or group. Points, lines and
               curves are left out, and materials are not read.
  .mesh        little-endian: u32 counts of vertices and of triangles, f32 x y z
               for each vertex, then three u32 indices for each triangle
  .aabb        little-endian f32, six a box: min x y z, then max x y z
  .sphere      little-endian f32, four a sphere: centre x y z, then radius

Options:
  --cameras FILE.tsv  In place of the flight, run these cameras with occlusion
                      culling, and check them against a ray for each pixel of
                      1920 x 1080. Every object is solid. Prints the means for
                      each workload, and the microseconds that a cull takes.
  --picture FILE.png  Draw the first frame from above, and from its camera
  -h, --help          Print this text

FILE.tsv is UTF-8, with tabs between its columns and up to 10,000 cameras. Its
first line names them: workload, x, y, z, yaw and pitch. Angles are in radians;
at zero a camera looks along -z, and they turn it to the right and up. Each is
60 degrees high at 16:9, and sees from 0.1 to 10,000.

RAYON_NUM_THREADS sets the number of threads.

The exit status is 0 if every result matches, 1 if one differs or a visible
object was lost, and 2 if the arguments or a file cannot be used.
";

/// What the user asked for.
#[derive(Debug, Default, PartialEq)]
pub struct Options {
    pub file: Option<PathBuf>,
    pub picture: Option<PathBuf>,
    pub cameras: Option<PathBuf>,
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
            } else if let Some(path) = file_for("--cameras", &text, &mut arguments) {
                options.cameras = Some(cameras(path)?);
            } else if text.starts_with('-') {
                return Err(format!("unknown option {text}; see --help"));
            } else if options.file.replace(PathBuf::from(&argument)).is_some() {
                return Err(format!("{text} is a second level, and only one is taken; see --help"));
            }
        }
        Ok(options)
    }
}

fn cameras(path: PathBuf) -> Result<PathBuf, String> {
    if path.as_os_str().is_empty() { Err("--cameras needs a file name".into()) } else { Ok(path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Options, String> {
        Options::parse(line.split_whitespace().map(OsString::from))
    }

    #[test]
    fn arguments_come_in_any_order() {
        let both = Options {
            file: Some("a.glb".into()),
            picture: Some("b.png".into()),
            ..Options::default()
        };
        assert_eq!(parse("a.glb --picture b.png").as_ref(), Ok(&both));
        assert_eq!(parse("--picture=b.png a.glb").as_ref(), Ok(&both));
        assert_eq!(parse("--cameras c.tsv").unwrap().cameras, Some("c.tsv".into()));
        assert!(parse("a.glb -h").unwrap().help);
    }

    #[test]
    fn mistakes_are_refused() {
        for line in ["--cameras", "--picture", "--picture level.glb", "--fast", "a.glb b.glb"] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
