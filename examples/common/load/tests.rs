mod buffers;
mod fixture;
mod instances;
mod morphs;
mod obj;
mod raw;
mod skins;
mod triangles;
mod visibility;

use std::sync::atomic::{AtomicUsize, Ordering};

use cullet::{Aabb, PlacedMesh, Shape};
use glam::{Affine3A, Vec3};

use super::*;

/// A triangle whose bounds are a cube.
const CUBE: &str =
    r#""componentType": 5120, "bufferView": 0, "min": [-1, -1, -1], "max": [1, 1, 1]"#;
const ONE_NODE: &str = r#""nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]"#;

/// Loads `bytes` through a real file whose name ends in `name`.
fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Level, String> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    let path = std::env::temp_dir().join(format!("cullet-{process}-{count}-{name}"));
    std::fs::write(&path, bytes).unwrap();
    let level = file(&path);
    std::fs::remove_file(&path).unwrap();
    level
}

/// A file whose mesh 0 has positions with the fields `accessor`, and whose mesh 1 has nothing.
fn text(accessor: &str, rest: &str) -> String {
    format!(
        r#"{{"asset": {{"version": "2.0"}}, {rest},
        "buffers": [{{"uri": "data:;base64,////AQEBAf8B", "byteLength": 9}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 9}}],
        "accessors": [{{"count": 3, "type": "VEC3", {accessor}}},
                      {{"count": 3, "type": "VEC3", "componentType": 5126}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "_CUSTOM": 1}}}}]}},
                   {{"primitives": [{{"attributes": {{"POSITION": 1}}}}, {{"attributes": {{}}}}]}}]}}"#
    )
}

fn glb(json: &str) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let unknown_chunk = b"\x04\0\0\0XTRA\0\0\0\0";
    let length = 20 + json.len() + unknown_chunk.len();
    let header = [*b"glTF", word(2), word(length), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), unknown_chunk].concat()
}

/// The world corners of each triangle.
fn corners(placed: &PlacedMesh) -> Vec<[[f32; 3]; 3]> {
    let (mesh, world) = (placed.mesh().unwrap(), Affine3A::from_cols_array(placed.transform()));
    let place = |corner: [f32; 3]| world.transform_point3(corner.into()).to_array();
    (0..mesh.len() as u32).map(|index| mesh.triangle(index).unwrap().corners.map(place)).collect()
}

/// The objects of a level that has only meshes.
#[track_caller]
fn meshes(level: Result<Level, String>) -> Vec<PlacedMesh> {
    let Objects::Meshes(shapes) = level.unwrap().objects else { panic!("there is no mesh") };
    let mesh = |shape| if let Shape::Mesh(mesh) = shape { mesh } else { panic!("{shape:?}") };
    shapes.into_iter().map(mesh).collect()
}

/// The triangles of each mesh, in the world.
#[track_caller]
fn triangles_of(level: Result<Level, String>) -> Vec<Vec<[[f32; 3]; 3]>> {
    meshes(level).iter().map(corners).collect()
}

/// Checks the box around each object, as min and max, and that there is one note with each of the
/// phrases.
#[track_caller]
fn assert_level(level: Result<Level, String>, expected: &[[f32; 6]], phrases: &[&str]) {
    let Level { objects, notes, .. } = level.unwrap();
    let tight = |shape: &Shape| {
        let Shape::Mesh(mesh) = shape else { return shape.bounds() };
        let points = corners(mesh).into_iter().flatten().map(Vec3::from);
        Aabb::new(points.clone().reduce(Vec3::min).unwrap(), points.reduce(Vec3::max).unwrap())
    };
    let boxes = match objects {
        Objects::Boxes(boxes) => boxes,
        Objects::Meshes(shapes) => shapes.iter().map(tight).collect(),
        Objects::Spheres(_) => panic!("there are spheres"),
    };
    let found: &[f32] = bytemuck::cast_slice(&boxes);
    let close = found.iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(close && boxes.len() == expected.len(), "{boxes:?}");
    let noted = notes.iter().zip(phrases).all(|(note, phrase)| note.contains(phrase));
    assert!(noted && notes.len() == phrases.len(), "{notes:?}");
}

#[track_caller]
fn assert_refused(level: Result<Level, String>, phrase: &str) {
    let cause = level.unwrap_err();
    assert!(cause.contains(phrase) && !cause.contains('\n'), "{cause}");
}

fn cubes(rest: &str) -> Result<Level, String> {
    load("a.gltf", text(CUBE, rest))
}

fn cube_at(x: f32) -> [f32; 6] {
    [x - 1.0, -1.0, -1.0, x + 1.0, 1.0, 1.0]
}

#[test]
fn transforms_compose_down_the_tree() {
    let rest = r#""scenes": [{"nodes": [0]}], "nodes": [
        {"children": [1, 2], "translation": [10, 0, 0], "rotation": [0, 0, 0.707, 0.707]},
        {"mesh": 0, "scale": [-2, 1, 3], "translation": [5, 0, 0]},
        {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,4,0,1]},
        {"mesh": 0, "name": "in no scene"}]"#;
    assert_level(cubes(rest), &[[9.0, 3.0, -3.0, 11.0, 7.0, 3.0], cube_at(6.0)], &[]);
}

#[test]
fn every_wrapping_gives_the_same_level() {
    let json = text(CUBE, ONE_NODE);
    let latin_1 = [b"{\"extras\": \"caf\xE9\",", &json.as_bytes()[1..]].concat();
    let files = [
        ("a.GLTF", format!("\u{FEFF}{json}").into_bytes()),
        ("a.gltf", latin_1),
        ("a.gltf", json.replace("5126", "5126.0").replace("[0]", "[0.0]").into_bytes()),
        ("a.Glb", glb(&format!("{json}\0\0"))),
        ("renamed.gltf", glb(&json)),
    ];
    for (name, bytes) in files {
        assert_level(load(name, bytes), &[cube_at(0.0)], &[]);
    }
}

#[test]
fn extensions_do_not_stop_a_level() {
    let rest = r#""nodes": [{"mesh": 0}],
        "extensionsRequired": ["KHR_draco_mesh_compression", "EXT_meshopt_compression",
            "KHR_materials_unlit", "KHR_texture_basisu", "KHR_lights_punctual",
            "KHR_mesh_quantization", "KHR_node_visibility", "EXT_mesh_gpu_instancing"],
        "textures": [{"extensions": {"KHR_texture_basisu": {"source": 0}}}],
        "animations": [{"channels": [{"sampler": 0, "target": {"path": "pointer"}}]}]"#;
    assert_level(cubes(rest), &[cube_at(0.0)], &[]);
}

#[test]
fn an_unknown_extension_is_refused_only_if_required() {
    let listed = |list: &str, names: &str| cubes(&format!(r#"{ONE_NODE}, "{list}": [{names}]"#));
    assert_level(listed("extensionsUsed", r#""ACME_warp""#), &[cube_at(0.0)], &[]);
    let one = r#""KHR_materials_unlit", "KHR_materials_warp""#;
    assert_refused(listed("extensionsRequired", one), r#"extension "KHR_materials_warp", which"#);
    let two = r#""CESIUM_RTC", "ACME\nwarp""#;
    assert_refused(listed("extensionsRequired", two), two);
    assert_refused(listed("extensionsRequired", "7"), "bad glTF in \"extensionsRequired\"");
}

#[test]
fn quantized_bounds_are_decoded() {
    let cases = [
        (5120, true, [-128, 127], [-1.0, 1.0]),
        (5121, true, [51, 255], [0.2, 1.0]),
        (5122, true, [-32767, 0], [-1.0, 0.0]),
        (5123, true, [0, 13107], [0.0, 0.2]),
        (5123, false, [0, 9], [0.0, 9.0]),
    ];
    for (component, normalized, stored, [a, b]) in cases {
        let [min, max] = stored.map(|value| [value; 3]);
        let accessor = format!(
            r#""componentType": {component}, "normalized": {normalized},
            "min": {min:?}, "max": {max:?}"#
        );
        let level = load("a.gltf", text(&accessor, ONE_NODE));
        assert_level(level, &[[a, a, a, b, b, b]], &["no buffer view): 1"]);
    }
}

#[test]
fn a_scene_is_chosen() {
    let nodes = r#""nodes": [{"mesh": 0}, {"mesh": 0, "translation": [5, 0, 0]}]"#;
    let scenes = format!(r#"{nodes}, "scenes": [{{}}, {{"nodes": [0]}}, {{"nodes": [1]}}]"#);
    assert_level(cubes(&format!(r#"{scenes}, "scene": 2"#)), &[cube_at(5.0)], &["the default"]);
    assert_level(cubes(&scenes), &[cube_at(0.0)], &["scene 1, the first"]);
    let no_scenes = r#""nodes": [{"mesh": 0}, {"children": [0], "translation": [5, 0, 0]}]"#;
    assert_level(cubes(no_scenes), &[cube_at(5.0)], &[]);
}

#[test]
fn what_is_left_out_is_reported() {
    let cycle = r#""nodes": [{"children": [1]}, {"mesh": 0, "children": [0]}]"#;
    let cases = [
        (cycle, "cycle"),
        (&format!(r#"{cycle}, "scenes": [{{"nodes": [0]}}]"#), "cycle"),
        (r#""nodes": [{"mesh": 0}, {"mesh": 1}]"#, "min and max: 2"),
    ];
    for (rest, phrase) in cases {
        assert_level(cubes(rest), &[cube_at(0.0)], &[phrase]);
    }
}

#[test]
fn a_deep_tree_loads() {
    let chain: String = (1..50_000).map(|child| format!(r#"{{"children": [{child}]}},"#)).collect();
    assert_level(cubes(&format!(r#""nodes": [{chain} {{"mesh": 0}}]"#)), &[cube_at(0.0)], &[]);
}

#[test]
fn unusable_files_name_the_cause() {
    assert_refused(file(Path::new("no/such/level.glb")), "cannot read");
    assert_refused(file(&std::env::temp_dir()), "folder");
    assert_refused(load("a.fbx", "Kaydara"), "unknown file type");
    assert_refused(load("a.sphere", ""), "empty");
    assert_refused(load("a.aabb", [0; 25]), "truncated");
    assert_refused(load("a.glb", "version https://git-lfs.github.com/spec/v1"), "LFS");
    assert_refused(load("a.glb", "<html>"), "not glTF");
    assert_refused(load("a.gltf", "{}"), "not glTF");
    assert_refused(load("a.gltf", b"\xFF\xFE{\0"), "UTF-16");
    assert_refused(load("a.gltf", r#"{"asset": {"version": "1.0"}}"#), "version \"1.0\"");
    assert_refused(cubes(r#""nodes": [{}]"#), "no meshes");
    assert_refused(cubes(r#""nodes": [{"mesh": 1}]"#), "min and max");
    assert_refused(cubes(r#""nodes": [{"mesh": 7}]"#), "mesh 7 does not exist");
    assert_refused(cubes(r#""nodes": [{"children": [7]}]"#), "node 7 does not exist");
    assert_refused(cubes(r#""scene": 7"#), "scene 7 does not exist");
    assert_refused(cubes(r#""nodes": [{"scale": 2}]"#), "bad glTF in \"nodes\"");
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let json = text(CUBE, ONE_NODE);
    for bytes in [json.as_bytes(), &glb(&json)] {
        for length in 4..bytes.len() {
            let cause = gltf(&bytes[..length], Path::new(""), &mut Vec::new()).unwrap_err();
            assert!(cause.starts_with("truncated"), "{length}: {cause}");
        }
    }
}
