//! Levels from files. An error is one line that names the cause.
//!
//! Nothing here uses the rest of the example, so another one can take this module as it is.

mod accessor;
mod buffers;
mod document;
mod extensions;
mod fault;
mod instances;
mod level;
mod obj;
mod placement;
mod polygon;
mod pose;
mod raw;
mod skin;
#[cfg(test)]
mod tests;
mod tree;
mod triangles;
mod vertices;

use std::path::Path;

pub use level::{Level, Objects};

/// Reads the level at `path`, in the format that its extension names.
pub fn file(path: &Path) -> Result<Level, String> {
    if path.is_dir() {
        return Err("this is a folder, not a file".into());
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let decode: fn(&[u8], &Path, &mut Vec<String>) -> _ = match extension.as_str() {
        "aabb" => |bytes, _, _| raw::boxes(bytes),
        "sphere" => |bytes, _, _| raw::spheres(bytes),
        "mesh" => |bytes, _, _| raw::mesh(bytes),
        "obj" => |bytes, _, notes| obj::meshes(bytes, notes),
        "gltf" | "glb" => gltf,
        _ => {
            let known = ".gltf, .glb, .obj, .mesh, .aabb or .sphere";
            return Err(format!("unknown file type: expected {known}"));
        }
    };
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read it: {error}"))?;
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    refuse_lfs_pointer(&bytes)?;
    let mut notes = Vec::new();
    let objects = decode(&bytes, path.parent().unwrap_or(path), &mut notes)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Level { name, objects, notes })
}

fn refuse_lfs_pointer(bytes: &[u8]) -> Result<(), String> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer: fetch the file with `git lfs pull`".into());
    }
    Ok(())
}

fn gltf(bytes: &[u8], folder: &Path, notes: &mut Vec<String>) -> Result<Objects, String> {
    placement::shapes(&document::Document::parse(bytes)?, folder, notes).map(Objects::of)
}
