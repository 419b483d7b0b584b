//! Levels from files. An error is one line that names the cause.

mod accessor;
mod buffers;
mod document;
mod extensions;
mod fault;
mod instances;
mod placement;
mod pose;
mod skin;
#[cfg(test)]
mod tests;
mod tree;

use std::path::Path;

use cullet::{Aabb, Sphere};

use crate::level::{Level, Objects};

/// Reads the level at `path`, in the format that its extension names.
pub fn file(path: &Path) -> Result<Level, String> {
    if path.is_dir() {
        return Err("this is a folder, not a file".into());
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let decode = match extension.as_str() {
        "aabb" => boxes,
        "sphere" => spheres,
        "gltf" | "glb" => gltf,
        _ => return Err("unknown file type: expected .aabb, .sphere, .gltf or .glb".into()),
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

fn boxes(bytes: &[u8], _: &Path, _: &mut Vec<String>) -> Result<Objects, String> {
    let aabb = |[a, b, c, x, y, z]: [f32; 6]| Aabb::new([a, b, c], [x, y, z]);
    Ok(Objects::Boxes(records(bytes, "box")?.map(aabb).collect()))
}

fn spheres(bytes: &[u8], _: &Path, _: &mut Vec<String>) -> Result<Objects, String> {
    let sphere = |[x, y, z, radius]: [f32; 4]| Sphere::new([x, y, z], radius);
    Ok(Objects::Spheres(records(bytes, "sphere")?.map(sphere).collect()))
}

fn gltf(bytes: &[u8], folder: &Path, notes: &mut Vec<String>) -> Result<Objects, String> {
    placement::boxes(&document::Document::parse(bytes)?, folder, notes).map(Objects::Boxes)
}

/// Records of `N` little-endian floats.
fn records<const N: usize>(
    bytes: &[u8],
    what: &str,
) -> Result<impl Iterator<Item = [f32; N]>, String> {
    let (length, size) = (bytes.len(), 4 * N);
    if !length.is_multiple_of(size) {
        return Err(format!("truncated: it has {length} bytes, and each {what} takes {size}"));
    }
    let (words, _) = bytes.as_chunks::<4>();
    Ok(words.as_chunks::<N>().0.iter().map(|record| record.map(f32::from_le_bytes)))
}
