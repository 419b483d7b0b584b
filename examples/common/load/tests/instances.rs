use serde_json::json;

use super::fixture::*;
use super::*;

#[test]
fn an_instance_scales_rotates_and_translates_before_its_node() {
    let mut file = Fixture::triangle();
    let attributes = json!({
        "TRANSLATION": file.accessor(F32, &[[1.0, 0.0, 0.0], [0.0, 0.0, 5.0]]),
        "ROTATION": file.accessor(F32, &[[0.0, 0.0, 0.7, 0.7], [0.0, 0.0, 0.0, 1.0]]),
        "SCALE": file.accessor(F32, &[[3.0, 1.0, 1.0], [-1.0, 1.0, 1.0]]),
    });
    file.json["nodes"] = json!([
        {"mesh": 0, "translation": [10, 0, 0], "scale": [2, 2, 2], "children": [1]},
        {"mesh": 0},
    ]);
    file.instance(attributes);
    let child = [10.0, 0.0, 0.0, 12.0, 2.0, 0.0];
    let expected = [[10.0, 0.0, 0.0, 12.0, 6.0, 0.0], [8.0, 0.0, 10.0, 10.0, 2.0, 10.0], child];
    assert_level(file.load(), &expected, &[]);
}

#[test]
fn any_attribute_may_stand_alone() {
    let mut file = Fixture::triangle();
    let vector = file.accessor(F32, &[[2.0, 3.0, 4.0]]);
    let bytes = file.normalized(I8, &[[0.0, 0.0, -128.0, 127.0]]);
    let shorts = file.normalized(I16, &[[0.0, 0.0, 23170.0, 23170.0]]);
    let cases = [
        (json!({"TRANSLATION": vector}), vec![[2.0, 3.0, 4.0, 3.0, 4.0, 4.0]]),
        (json!({"SCALE": vector}), vec![[0.0, 0.0, 0.0, 2.0, 3.0, 0.0]]),
        (json!({"ROTATION": bytes}), vec![[0.0, -1.0, 0.0, 1.0, 0.0, 0.0]]),
        (json!({"ROTATION": shorts}), vec![triangle_at(-1.0)]),
        (json!({"_ID": 0}), vec![triangle_at(0.0); 3]),
        (json!({}), vec![triangle_at(0.0)]),
    ];
    for (attributes, expected) in cases {
        file.instance(attributes);
        assert_level(file.load(), &expected, &[]);
    }
}

#[test]
fn every_primitive_is_instanced() {
    let mut file = Fixture::triangle();
    let second = file.accessor(F32, &[[2.0, 0.0, 0.0], [3.0, 1.0, 0.0], [2.0, 1.0, 0.0]]);
    let translations = file.accessor(F32, &[[10.0, 0.0, 0.0], [20.0, 0.0, 0.0]]);
    file.json["meshes"][0]["primitives"] =
        json!([{"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": second}}]);
    file.instance(json!({"TRANSLATION": translations}));
    assert_level(file.load(), &[10.0, 12.0, 20.0, 22.0].map(triangle_at), &[]);
}

#[test]
fn too_many_instances_are_refused_before_any_is_read() {
    let mut file = Fixture::triangle();
    file.instance(json!({"TRANSLATION": 0}));
    for count in [10_000_001, u64::MAX] {
        let level = file.with("/accessors/0/count", json!(count)).load();
        assert_refused(level, "limit of 10000000 objects");
    }
    file.push("nodes", file.json["nodes"][0].clone());
    let level = file.with("/accessors/0/count", json!(6_000_000)).load();
    assert_refused(level, "limit of 10000000 objects");
}

#[test]
fn bad_instances_name_the_cause() {
    let mut file = Fixture::triangle();
    let nan = file.accessor(F32, &[[0.0, f64::NAN, 0.0]]);
    let cases = [
        (json!({"TRANSLATION": 0, "SCALE": nan}), "differ in count"),
        (json!({"SCALE": nan}), "node 0: bad glTF: instance 0 is not finite"),
        (json!({"ROTATION": 0}), "accessor 0 must be a VEC4"),
        (json!({"SCALE": 7}), "accessor 7 does not exist"),
        (json!({"SCALE": -1}), "\"SCALE\" is not an index"),
        (json!([0]), "not an object"),
    ];
    for (attributes, phrase) in cases {
        file.instance(attributes);
        assert_refused(file.load(), phrase);
    }
}
