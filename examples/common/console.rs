//! What the examples' command lines have in common.

use std::io::{self, Write};
use std::path::PathBuf;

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
