//! Wavefront OBJ: one mesh for each object or group that has faces.

use cullet::{Mesh, Shape};
use tobj::{LoadError, LoadOptions, Model};

use super::{Objects, polygon};

/// Statements that move no face. Material files are never opened.
const HARMLESS: &[&str] = &["mg", "mtllib", "s", "usemap", "usemtl", "vn", "vp", "vt"];

pub fn meshes(bytes: &[u8], notes: &mut Vec<String>) -> Result<Objects, String> {
    if bytes.contains(&0) {
        return Err("it has zero bytes, so it is UTF-16, binary or damaged: OBJ is UTF-8".into());
    }
    // Names and comments come in legacy encodings.
    let text = geometry(String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}'), notes)?;
    let mut unread = text.as_bytes();
    let loaded =
        tobj::load_obj_buf(&mut unread, &LoadOptions::default(), |_| Ok(Default::default()));
    let (models, _) = loaded.map_err(|error| {
        let line = text[..text.len() - unread.len()].lines().count();
        match error {
            LoadError::FaceParseError => bad(line, "a face's indices must be whole numbers"),
            LoadError::FaceVertexOutOfBounds => {
                bad(line, "a face of the group that ends here has an index out of range")
            }
            other => bad(line, &other.to_string()),
        }
    })?;
    let with_faces = models.iter().filter(|model| !model.mesh.indices.is_empty());
    let shapes: Vec<_> = with_faces.map(shape).collect::<Result<_, _>>()?;
    if shapes.is_empty() {
        return Err("it has no faces, or is not Wavefront OBJ".into());
    }
    Ok(Objects::Meshes(shapes))
}

fn bad(line: usize, what: &str) -> String {
    format!("bad OBJ at line {line}: {what}")
}

/// Only the positions, faces and groups of `text`, each on the line where it ends.
///
/// `tobj` takes a polyline for a face, and fails on comments after a statement, on continued lines,
/// and on colours and texture coordinates that are of no use here.
fn geometry(text: &str, notes: &mut Vec<String>) -> Result<String, String> {
    let (mut kept, mut words) = (String::new(), Vec::new());
    let (mut thin, mut unknown) = (0, None);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        words.extend(line.trim_end_matches('\\').split_whitespace());
        if line.ends_with('\\') {
            kept.push('\n');
            continue;
        }
        match words[..] {
            ["v", x, y, z, ..]
                if [x, y, z].iter().all(|it| it.parse().is_ok_and(f32::is_finite)) =>
            {
                kept.extend(["v ", x, " ", y, " ", z]);
            }
            ["v", ..] => return Err(bad(number, "a vertex needs three numbers such as -12.5")),
            ["f", _, _, _, ..] => {
                let positions = words.iter().filter_map(|corner| corner.split('/').next());
                // A corner without a position must not vanish. Index 0 is always out of range.
                kept.extend(positions.flat_map(|it| [if it.is_empty() { "0" } else { it }, " "]));
            }
            ["f", ..] => return Err(bad(number, "a face has fewer than three corners")),
            ["g" | "o", ..] => kept += &words.join(" "),
            ["l" | "p", ..] => thin += 1,
            [keyword, ..] if !HARMLESS.contains(&keyword) => {
                unknown.get_or_insert((number, 0)).1 += 1;
            }
            _ => {}
        }
        kept.push('\n');
        words.clear();
    }
    if !words.is_empty() {
        return Err("truncated: its last line ends in a backslash".into());
    }
    notes.extend((thin > 0).then(|| format!("points and lines left out: {thin}")));
    notes.extend(unknown.map(|(first, count)| {
        format!("statements left out, which are not understood (first at line {first}): {count}")
    }));
    Ok(kept)
}

fn shape(Model { mesh, name }: &Model) -> Result<Shape, String> {
    let (vertices, mut corners) = (mesh.positions.as_chunks().0, &mesh.indices[..]);
    let mut triangles = Vec::new();
    for &count in &mesh.face_arities {
        let (face, rest) = corners.split_at(count as usize);
        polygon::cut(vertices, face, &mut triangles);
        corners = rest;
    }
    // A group of nothing but triangles has no arities.
    triangles.extend(corners.as_chunks().0);
    let mesh = Mesh::new(vertices, &triangles);
    Ok((&mesh.map_err(|error| format!("bad OBJ in the group {name:?}: {error}"))?).into())
}
