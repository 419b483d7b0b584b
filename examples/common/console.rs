//! What the examples' command lines have in common.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// The exit status when one of an example's checks fails.
pub const FAILED: u8 = 1;

/// The exit status when the arguments or a file are at fault.
const UNUSABLE: u8 = 2;

/// The exit status of `program` after its `outcome`. An error is printed.
pub fn exit_status(program: &str, outcome: Result<ExitCode, impl Display>) -> ExitCode {
    outcome.unwrap_or_else(|cause| {
        eprintln!("{program}: {cause}");
        ExitCode::from(UNUSABLE)
    })
}

/// If `argument` is that `option`, its file: what follows an `=`, or else the next of the `rest`.
/// It is empty if there is none.
pub fn file_for(
    option: &str,
    argument: &str,
    rest: &mut impl Iterator<Item = OsString>,
) -> Option<PathBuf> {
    match argument.strip_prefix(option)? {
        "" => Some(rest.next().unwrap_or_default().into()),
        joined => joined.strip_prefix('=').map(PathBuf::from),
    }
}

/// The file for `--picture`. Insisting on the extension keeps `--picture level.glb` from
/// overwriting the level.
pub fn picture(path: PathBuf) -> Result<PathBuf, String> {
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    if is_png { Ok(path) } else { Err("--picture needs a file name that ends in .png".into()) }
}

/// `print!` would panic when a reader such as `head` closes the pipe.
pub fn print(text: &str) -> Result<(), String> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot print: {error}"))
        }
        _ => Ok(()),
    }
}
