//! Files of bare little-endian numbers.

use cullet::{Aabb, Mesh, Sphere};

use super::Objects;

pub fn boxes(bytes: &[u8]) -> Result<Objects, String> {
    let aabb = |[a, b, c, x, y, z]: [f32; 6]| Aabb::new([a, b, c], [x, y, z]);
    Ok(Objects::Boxes(records(bytes, "box", f32::from_le_bytes)?.map(aabb).collect()))
}

pub fn spheres(bytes: &[u8]) -> Result<Objects, String> {
    let sphere = |[x, y, z, radius]: [f32; 4]| Sphere::new([x, y, z], radius);
    Ok(Objects::Spheres(records(bytes, "sphere", f32::from_le_bytes)?.map(sphere).collect()))
}

/// The counts of vertices and of triangles, then the vertices, then the triangles' indices.
pub fn mesh(bytes: &[u8]) -> Result<Objects, String> {
    let Some((header, body)) = bytes.split_first_chunk::<8>() else {
        return Err("truncated: it ends inside the header".into());
    };
    let [vertices, triangles] =
        bytemuck::cast::<_, [u32; 2]>(*header).map(|word| u64::from(u32::from_le(word)));
    let (length, needed) = (bytes.len() as u64, 8 + 12 * (vertices + triangles));
    if length != needed {
        let fault = if length < needed { "truncated" } else { "too long" };
        return Err(format!(
            "{fault}, or another kind of .mesh: it has {length} bytes, and the {vertices} vertices \
             and {triangles} triangles of its header take {needed}"
        ));
    } else if triangles == 0 {
        return Err("the mesh has no triangles".into());
    }
    let (vertices, triangles) = body.split_at(12 * vertices as usize);
    let vertices: Vec<[_; 3]> = records(vertices, "vertex", f32::from_le_bytes)?.collect();
    let triangles: Vec<[_; 3]> = records(triangles, "triangle", u32::from_le_bytes)?.collect();
    if let Some(at) = vertices.iter().position(|vertex| !vertex.iter().all(|it| it.is_finite())) {
        return Err(format!("bad mesh: vertex {at} is not finite"));
    }
    let (indices, count) = (triangles.as_flattened(), vertices.len());
    if let Some(at) = indices.iter().position(|&index| index as usize >= count) {
        let (triangle, index) = (at / 3, indices[at]);
        return Err(format!(
            "bad mesh: triangle {triangle} has the index {index}, out of range of {count} vertices"
        ));
    }
    let mesh = Mesh::new(&vertices, &triangles).map_err(|error| format!("bad mesh: {error}"))?;
    Ok(Objects::Meshes(vec![(&mesh).into()]))
}

/// Records of `N` numbers of four bytes.
fn records<const N: usize, T>(
    bytes: &[u8],
    what: &str,
    number: impl Fn([u8; 4]) -> T,
) -> Result<impl Iterator<Item = [T; N]>, String> {
    let (length, size) = (bytes.len(), 4 * N);
    if !length.is_multiple_of(size) {
        return Err(format!("truncated: it has {length} bytes, and each {what} takes {size}"));
    }
    let (words, _) = bytes.as_chunks::<4>();
    Ok(words.as_chunks::<N>().0.iter().map(move |record| record.map(&number)))
}
