//! Instance translations show what was read, since nothing can stand in for them.

use serde_json::json;

use super::fixture::*;
use super::*;

/// Triangles at 10 and 20. Accessor 1, in view 1, has the translations.
fn pair() -> Fixture {
    let mut file = Fixture::triangle();
    let translations = file.accessor(F32, &[[10.0, 0.0, 0.0], [20.0, 0.0, 0.0]]);
    file.instance(json!({"TRANSLATION": translations}));
    file
}

#[track_caller]
fn assert_pair(level: Result<Level, String>) {
    assert_level(level, &[triangle_at(10.0), triangle_at(20.0)], &[]);
}

/// Loads `file` with `bytes` beside it, under a name that its URI must escape.
fn load_beside(file: &Fixture, tag: &str, bytes: &[u8]) -> Result<Level, String> {
    let stem = format!("cullet-{}-{tag}", std::process::id());
    let path = std::env::temp_dir().join(format!("{stem} 100%.bin"));
    std::fs::write(&path, bytes).unwrap();
    let level = file.load_from(&format!("./{stem}%20100%25.bin"));
    std::fs::remove_file(&path).unwrap();
    level
}

#[test]
fn a_buffer_may_be_a_chunk_a_file_or_a_data_uri() {
    let file = pair();
    assert_pair(file.load());
    assert_pair(load_beside(&file, "whole", &file.bytes));
    let data = "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAgQQAAAAAAAAAAAACgQQAAAAAAAAAA";
    for kind in ["octet-stream", "gltf-buffer"] {
        let uri = format!("data:application/{kind};base64,{data}");
        assert_pair(file.load_from(&uri));
    }
}

#[test]
fn what_is_not_needed_is_not_read() {
    let mut file = pair();
    let absent = file.push("buffers", json!({"uri": "absent.bin", "byteLength": 36}));
    let normals = file.accessor(F32, &TRIANGLE);
    file.json["bufferViews"][2]["buffer"] = json!(absent);
    file.primitive()["attributes"]["NORMAL"] = json!(normals);
    file.push("bufferViews", json!({"buffer": "none"}));
    file.json["skins"] = json!([{}]);
    assert_pair(file.load());
}

#[test]
fn offsets_and_strides_are_followed() {
    let mut file = pair();
    assert_pair(file.with("/bufferViews/1/byteStride", json!(0)).load());
    // The last element needs no padding after it.
    let view = file.view(F32, &[7.0, 10.0, 0.0, 0.0, 7.0, 7.0, 20.0, 0.0, 0.0]);
    file.json["bufferViews"][view]["byteStride"] = json!(20);
    file.json["accessors"][1]["bufferView"] = json!(view);
    assert_pair(file.with("/accessors/1/byteOffset", json!(4)).load());
}

#[test]
fn sparse_elements_replace_stored_ones_or_zeros() {
    for component in [U8, U16, U32] {
        let mut file = pair();
        file.sparse(1, component, &[1.0], &[[30.0, 0.0, 0.0]]);
        assert_level(file.load(), &[10.0, 30.0].map(triangle_at), &[]);
        file.json["accessors"][1]["bufferView"].take();
        let level = file.with("/accessors/1/count", json!(3)).load();
        assert_level(level, &[0.0, 30.0, 0.0].map(triangle_at), &[]);
    }
}

#[test]
fn a_buffer_that_cannot_be_read_names_the_cause() {
    let file = pair();
    assert_refused(file.load_from("not%20here.bin"), "cannot read the buffer \"not here.bin\"");
    assert_refused(file.load_from("."), "not a file");
    assert_refused(file.load_from("https://example.invalid/a.bin"), "a path or a data URI");
    assert_refused(file.load_from("data:;base64,*"), "not base64");
    assert_refused(file.load_from("data:AAAA"), "no comma");
    assert_refused(load_beside(&file, "cut", &file.bytes[..40]), "truncated: buffer 0 has 40");
    assert_refused(load_beside(&file, "lfs", b"version https://git-lfs.github.com"), "LFS");
    assert_refused(load("a.gltf", file.json.to_string()), "neither a URI nor a GLB chunk");
}

#[test]
fn compressed_data_needs_a_plain_copy() {
    let mut file = pair();
    file.compress(1);
    assert_refused(file.load(), "compressed with EXT_meshopt_compression");
    assert_pair(file.with("/bufferViews/1/buffer", json!(0)).load());
}

#[test]
fn a_layout_that_the_data_cannot_back_is_refused() {
    let cases = [
        ("/accessors/1/count", json!(3), "more elements than its buffer view holds"),
        ("/accessors/1/byteOffset", json!(u64::MAX), "more elements"),
        ("/accessors/1/componentType", json!(5124), "unknown component type"),
        ("/accessors/1/bufferView", json!(7), "buffer view 7 does not exist"),
        ("/bufferViews/1/byteStride", json!(u32::MAX), "more elements"),
        ("/bufferViews/1/byteStride", json!(8), "longer than its stride"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "truncated"),
        ("/bufferViews/1/byteLength", json!("all"), "bad glTF in buffer view 1"),
        ("/bufferViews/1/buffer", json!(7), "buffer 7 does not exist"),
    ];
    for (pointer, value, phrase) in cases {
        assert_refused(pair().with(pointer, value).load(), phrase);
    }
    for indices in [[1.0, 0.0], [1.0, 1.0], [0.0, 2.0]] {
        let mut file = pair();
        file.sparse(1, U8, &indices, &[[0.0; 3]; 2]);
        assert_refused(file.load(), "out of order or past its count");
        let level = file.with("/accessors/1/sparse/count", json!(u64::MAX)).load();
        assert_refused(level, "more elements");
    }
}
