use serde_json::json;

use super::fixture::*;
use super::*;

/// Target 0 moves the corner at the origin by 4 in x, and target 1 lifts the top corner by 2.
fn morphed() -> Fixture {
    let mut file = Fixture::triangle();
    let along = file.accessor(F32, &[[4.0, 0.0, 0.0], [0.0; 3], [0.0; 3]]);
    let up = file.accessor(F32, &[[0.0; 3], [0.0; 3], [0.0, 2.0, 0.0]]);
    file.primitive()["targets"] = json!([{"POSITION": along}, {"POSITION": up}, {"NORMAL": up}]);
    file.with("/meshes/0/weights", json!([0.5, 1, 1]))
}

fn flat(left: f32, right: f32, top: f32) -> [f32; 6] {
    [left, 0.0, 0.0, right, top, 0.0]
}

#[test]
fn a_node_overrides_the_weights_of_its_mesh() {
    let nodes = json!([
        {"mesh": 0},
        {"mesh": 0, "weights": [-1, 0, 0], "scale": [2, 1, 1]},
        {"mesh": 0, "weights": [0, 0, 0]},
    ]);
    let expected = [flat(0.0, 2.0, 3.0), flat(-8.0, 2.0, 1.0), triangle_at(0.0)];
    assert_level(morphed().with("/nodes", nodes).load(), &expected, &[]);
}

#[test]
fn targets_without_weight_need_no_buffer() {
    for weights in [json!(null), json!([0]), json!([0, 0, 1])] {
        let level = morphed().with("/meshes/0/weights", weights).load_from("absent.bin");
        assert_level(level, &[triangle_at(0.0)], &ABSENT[..1]);
    }
}

#[test]
fn targets_may_be_sparse_quantized_or_all_zero() {
    let mut file = morphed();
    file.json["accessors"][1]["bufferView"].take();
    assert_level(file.load(), &[flat(0.0, 1.0, 3.0)], &[]);
    file.sparse(1, U16, &[0.0], &[[4.0, 0.0, 0.0]]);
    let down = file.normalized(I16, &[[0.0; 3], [0.0; 3], [0.0, -32767.0, 0.0]]);
    file.primitive()["targets"][1]["POSITION"] = json!(down);
    assert_level(file.load(), &[flat(0.0, 2.0, 0.0)], &[]);
}

#[test]
fn instances_show_the_morphed_mesh() {
    let mut file = morphed();
    let translation = file.accessor(F32, &[[10.0, 0.0, 0.0]]);
    file.instance(json!({"TRANSLATION": translation}));
    assert_level(file.load(), &[flat(10.0, 12.0, 3.0)], &[]);
}

#[test]
fn without_vertices_the_stated_bounds_add_up() {
    let file = morphed();
    assert_level(file.load_from("absent.bin"), &[flat(0.0, 3.0, 3.0)], &ABSENT);
    let level = file.with("/nodes/0/weights", json!([-1, 0, 0])).load_from("absent.bin");
    assert_level(level, &[flat(-4.0, 1.0, 1.0)], &ABSENT);
    let unstated = file.with("/accessors/1/min", json!(null));
    assert_level(unstated.load(), &[flat(0.0, 2.0, 3.0)], &[]);
    assert_refused(unstated.load_from("absent.bin"), "absent.bin");
}

#[test]
fn a_huge_count_of_unstored_vertices_is_not_walked() {
    let mut file = morphed();
    file.sparse(0, U8, &[1.0, 2.0], &TRIANGLE[1..]);
    for accessor in 0..3 {
        file.json["accessors"][accessor]["bufferView"].take();
        file.json["accessors"][accessor]["count"] = json!(u64::MAX);
    }
    assert_level(
        file.load(),
        &[flat(0.0, 3.0, 3.0)],
        &["far longer than its data", "limit of 200000000 vertex reads"],
    );
}

#[test]
fn bad_targets_name_the_cause() {
    let mut file = morphed();
    assert_refused(file.with("/nodes/0/weights", json!([1])).load(), "1 weights for 3 morph");
    assert_refused(file.with("/accessors/1/count", json!(2)).load(), "differ in count");
    assert_refused(file.with("/accessors/0/count", json!(u64::MAX)).load(), "more elements");
    file.sparse(1, U8, &[0.0], &[[f64::NAN; 3]]);
    assert_refused(file.load(), "not finite");
}
