use serde_json::json;

use super::fixture::*;
use super::*;

const POINTS: [[f64; 3]; 5] =
    [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 2.0], [0.0, 3.0, 0.0]];

const BOUNDS: [f32; 6] = [0.0, 0.0, 0.0, 1.0, 3.0, 2.0];

/// The points, with these indices in accessor 1.
fn indexed(component: u32, indices: &[f64]) -> Fixture {
    let mut file = Fixture::new(F32, &POINTS);
    file.primitive()["indices"] = json!(file.accessor::<1>(component, indices.as_chunks().0));
    file
}

fn with_mode(file: &Fixture, mode: u32) -> Fixture {
    file.with("/meshes/0/primitives/0/mode", json!(mode))
}

#[track_caller]
fn assert_triangles(file: &Fixture, expected: &[[usize; 3]]) {
    let corners = |triangle: &[usize; 3]| triangle.map(|index| POINTS[index].map(|v| v as f32));
    assert_eq!(triangles_of(file.load()), [expected.iter().map(corners).collect::<Vec<_>>()]);
}

#[test]
fn lists_strips_and_fans_keep_their_winding() {
    let plain = Fixture::new(F32, &POINTS);
    assert_triangles(&plain, &[[0, 1, 2]]);
    assert_triangles(&with_mode(&plain, 5), &[[0, 1, 2], [1, 3, 2], [2, 3, 4]]);
    assert_triangles(&with_mode(&plain, 6), &[[1, 2, 0], [2, 3, 0], [3, 4, 0]]);
    for component in [U8, U16, U32] {
        assert_triangles(&indexed(component, &[4., 1., 3., 3., 1., 0.]), &[[4, 1, 3], [3, 1, 0]]);
        let file = indexed(component, &[4.0, 3.0, 2.0, 0.0]);
        assert_triangles(&with_mode(&file, 5), &[[4, 3, 2], [3, 0, 2]]);
        assert_triangles(&with_mode(&file, 6), &[[3, 2, 4], [2, 0, 4]]);
    }
}

#[test]
fn positions_may_be_sparse_quantized_or_without_bounds() {
    let mut file = indexed(U8, &[4.0, 0.0, 3.0]);
    assert_triangles(&file.with("/accessors/0/min", json!(null)), &[[4, 0, 3]]);
    file.sparse(0, U8, &[1.0, 3.0, 4.0], &[POINTS[4], POINTS[2], POINTS[1]]);
    assert_triangles(&file, &[[1, 0, 2]]);
    file.json["accessors"][0]["bufferView"].take();
    assert_triangles(&file, &[[1, 0, 2]]);

    let shorts = Fixture::new(I16, &TRIANGLE.map(|corner| corner.map(|value| value * 32767.0)));
    assert_triangles(&shorts.with("/accessors/0/normalized", json!(true)), &[[0, 1, 2]]);
}

#[test]
fn nodes_and_instances_place_one_mesh() {
    let mut file = Fixture::triangle();
    file.push("meshes", file.json["meshes"][0].clone());
    file.push("nodes", json!({"mesh": 1, "translation": [5, 0, 0]}));
    let translations = file.accessor(F32, &[[10.0, 0.0, 0.0], [20.0, 0.0, 0.0]]);
    file.instance(json!({"TRANSLATION": translations}));
    assert_level(file.load(), &[10.0, 20.0, 5.0].map(triangle_at), &[]);
    let placed = meshes(file.load());
    assert!(placed.iter().all(|it| it.mesh() == placed[0].mesh()));
}

#[test]
fn a_shared_mesh_is_read_once() {
    // Read for each node, it would pass the limit on triangles.
    let strip = with_mode(&indexed(U8, &[0.0, 1.0, 2.0].repeat(2_000)), 5);
    let level = strip.with("/nodes", json!(vec![json!({"mesh": 0}); 6_000])).load().unwrap();
    assert_eq!(level.notes, [""; 0]);
}

#[test]
fn primitives_read_only_their_own_vertices() {
    let mut file = indexed(U8, &[0.0, 1.0, 2.0]);
    file.sparse(0, U8, &[1.0, 2.0, 3.0], &[POINTS[1], POINTS[2], [f64::NAN; 3]]);
    file.json["accessors"][0]["bufferView"].take();
    assert_triangles(&file.with("/accessors/0/count", json!(u64::MAX)), &[[0, 1, 2]]);
}

#[test]
fn points_and_lines_keep_their_bounds() {
    for mode in 0..4 {
        let mut file = Fixture::new(F32, &POINTS);
        file.json["meshes"][0]["primitives"] =
            json!([{"attributes": {"POSITION": 0}, "mode": mode}, {"attributes": {"POSITION": 0}}]);
        file.instance(json!({"_ID": 0}));
        let expected = [BOUNDS, triangle_at(0.0)].repeat(5);
        assert_level(file.load(), &expected, &["(points and lines have no triangles): 5"]);
    }
}

#[test]
fn triangles_out_of_reach_keep_their_bounds() {
    let file = indexed(U8, &[0.0, 1.0, 2.0]);
    assert_level(file.load_from("absent.bin"), &[BOUNDS], &ABSENT[..1]);
    assert_level(indexed(U8, &[0.0, 1.0]).load(), &[BOUNDS], &["fewer than three corners"]);
    for accessor in 0..2 {
        let mut meshopt = file.clone();
        meshopt.compress(accessor);
        assert_level(
            meshopt.load(),
            &[BOUNDS],
            &["EXT_meshopt_compression, which is not read): 1"],
        );

        let mut draco = file.clone();
        draco.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": {"bufferView": 0}});
        assert_triangles(&draco, &[[0, 1, 2]]);
        draco.json["accessors"][accessor]["bufferView"].take();
        assert_level(
            draco.load(),
            &[BOUNDS],
            &["KHR_draco_mesh_compression, which is not read): 1"],
        );
    }
    let unstored = file.with("/accessors/1/bufferView", json!(null));
    let level = unstored.with("/accessors/1/count", json!(60_000_000)).load();
    assert_level(level, &[BOUNDS], &["far longer than its data"]);
}

#[test]
fn many_causes_make_few_notes() {
    let mut file = Fixture::triangle();
    for index in 1..10 {
        let positions = file.accessor(F32, &TRIANGLE);
        let buffer =
            file.push("buffers", json!({"uri": format!("absent{index}"), "byteLength": 1}));
        file.json["bufferViews"][index]["buffer"] = json!(buffer);
        file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        file.push("nodes", json!({"mesh": index}));
    }
    let phrases = [&[ABSENT[0]; 6][..], &["other causes: 3"]].concat();
    assert_level(file.load(), &[triangle_at(0.0); 10], &phrases);
}

#[test]
fn bad_triangles_name_the_cause() {
    let last = |component, index| indexed(component, &[0.0, 1.0, index]);
    let good = last(U8, 2.0);
    let cases = [
        (last(U8, 5.0), "node 0: bad glTF: index 5 is out of range of 5 vertices"),
        (last(U32, u32::MAX.into()), "index 4294967295 is out of range"),
        (last(I8, -1.0), "the index -1"),
        (last(F32, 1.5), "the index 1.5"),
        (with_mode(&good, 7), "unknown mode"),
        (good.with("/meshes/0/primitives/0/indices", json!(0)), "must be a SCALAR"),
        (good.with("/meshes/0/primitives/0/indices", json!(7)), "accessor 7 does not exist"),
        (good.with("/accessors/1/count", json!(u64::MAX)), "more elements"),
        (good.with("/accessors/0/count", json!(6)), "more elements"),
        (good.with("/bufferViews/1/byteLength", json!(99)), "truncated"),
    ];
    for (file, phrase) in cases {
        assert_refused(file.load(), phrase);
    }
    let mut file = good;
    file.sparse(0, U8, &[1.0], &[[f64::INFINITY; 3]]);
    assert_refused(file.load(), "vertex 1 is not finite");
}
