use glam::{DMat4, DVec3};
use serde_json::json;

use super::fixture::*;
use super::*;

const FIRST: [f64; 4] = [1.0, 0.0, 0.0, 0.0];

fn influence(file: &mut Fixture, set: u32, joints: usize, weights: usize) {
    let attributes = &mut file.primitive()["attributes"];
    attributes[format!("JOINTS_{set}")] = json!(joints);
    attributes[format!("WEIGHTS_{set}")] = json!(weights);
}

fn bind(file: &mut Fixture, inverses: &[DMat4]) {
    let inverses: Vec<_> = inverses.iter().map(DMat4::to_cols_array).collect();
    file.json["skins"][0]["inverseBindMatrices"] = json!(file.accessor(F32, &inverses));
}

/// Node 2 is the only joint, at x = 100. Accessors 1 and 2 are the joints and the weights.
fn one_joint(mut file: Fixture) -> Fixture {
    let (joints, weights) = (file.accessor(U8, &[[0.0; 4]; 3]), file.accessor(F32, &[FIRST; 3]));
    influence(&mut file, 0, joints, weights);
    file.json["nodes"] =
        json!([{"translation": [100, 0, 0], "children": [1, 2]}, {"mesh": 0, "skin": 0}, {}]);
    file.with("/skins", json!([{"joints": [2]}]))
}

/// The corner at x = 1 has `weights` of joints at x = 100 and 110. The others have the first.
fn two_joints(weights: [f64; 4]) -> Fixture {
    let mut file = one_joint(Fixture::triangle());
    let joints = file.accessor(U16, &[[0.0, 1.0, 9.0, 0.0]; 3]);
    let weights = file.accessor(F32, &[FIRST, weights, FIRST]);
    influence(&mut file, 0, joints, weights);
    file.push("nodes", json!({"translation": [10, 0, 0]}));
    file.with("/nodes/2/children", json!([3])).with("/skins/0/joints", json!([2, 3]))
}

fn stretched_to(x: f32) -> [f32; 6] {
    [100.0, 0.0, 0.0, x, 1.0, 0.0]
}

#[test]
fn joints_place_a_skin_and_its_node_does_not() {
    let file = one_joint(Fixture::triangle());
    assert_level(file.load(), &[triangle_at(100.0)], &[]);
    assert_level(file.load_from("absent.bin"), &[triangle_at(100.0)], &ABSENT[..1]);
    assert_level(file.with("/nodes/1/scale", json!([5, 5, 5])).load(), &[triangle_at(100.0)], &[]);
}

#[test]
fn a_primitive_without_joints_follows_its_node() {
    let mut file = one_joint(Fixture::triangle()).with("/nodes/1/translation", json!([5, 0, 0]));
    let skinned = file.primitive().clone();
    file.json["meshes"][0]["primitives"] = json!([skinned, {"attributes": {"POSITION": 0}}]);
    assert_level(file.load(), &[triangle_at(100.0), triangle_at(105.0)], &[]);
    file.json["nodes"][1]["skin"].take();
    assert_level(file.load(), &[triangle_at(105.0); 2], &[]);
}

#[test]
fn inverse_bind_matrices_undo_quantization() {
    let mut file = one_joint(Fixture::new(U16, &TRIANGLE.map(|corner| corner.map(|v| v * 1e4))));
    let dequantize = DMat4::from_translation(-DVec3::X) * DMat4::from_scale(DVec3::splat(1e-4));
    bind(&mut file, &[dequantize]);
    assert_level(file.load(), &[triangle_at(99.0)], &[]);
}

#[test]
fn a_turned_joint_gives_the_true_box() {
    let eighth = std::f64::consts::FRAC_PI_8;
    let rotation = json!([0, 0, eighth.sin(), eighth.cos()]);
    let level = one_joint(Fixture::triangle()).with("/nodes/2/rotation", rotation).load();
    let r = std::f32::consts::FRAC_1_SQRT_2;
    assert_level(level, &[[100.0 - r, 0.0, 0.0, 100.0 + r, r, 0.0]], &[]);
}

#[test]
fn the_bind_pose_leaves_vertices_where_they_are() {
    let mut file =
        two_joints([0.5, 0.5, 0.0, 0.0]).with("/nodes/3/rotation", json!([0, 0, 0.6, 0.8]));
    let at = |x: f64| DMat4::from_translation(x * DVec3::X);
    let turn = DMat4::from_rotation_z(2.0 * 0.6_f64.asin());
    bind(&mut file, &[at(100.0).inverse(), (at(110.0) * turn).inverse(), DMat4::NAN]);
    assert_level(file.load(), &[triangle_at(0.0)], &[]);
    file.compress(0);
    assert_level(file.load(), &[triangle_at(0.0)], &["EXT_meshopt_compression"; 2]);
}

#[test]
fn weights_blend_the_joints() {
    for ([a, b], x) in [([0.75, 0.25], 103.5), ([0.49, 0.49], 106.0), ([0.0, 0.0], 101.0)] {
        assert_level(two_joints([a, b, 0.0, 0.0]).load(), &[stretched_to(x)], &[]);
    }
}

#[test]
fn every_set_of_joints_counts() {
    let mut file = two_joints(FIRST);
    let only = |weight: f64| [weight, 0.0, 0.0, 0.0];
    let bytes = file.normalized(U8, &[255.0, 51.0, 255.0].map(only));
    influence(&mut file, 0, 1, bytes);
    let joints = file.accessor(U8, &[FIRST; 3]);
    let shorts = file.normalized(U16, &[0.0, 52428.0, 0.0].map(only));
    influence(&mut file, 1, joints, shorts);
    assert_level(file.load(), &[stretched_to(109.0)], &[]);
}

#[test]
fn morph_targets_apply_before_the_skin() {
    let mut file = one_joint(Fixture::triangle()).with("/nodes/2/scale", json!([2, 1, 1]));
    let target = file.accessor(F32, &[[0.0; 3], [4.0, 0.0, 0.0], [0.0; 3]]);
    file.primitive()["targets"] = json!([{"POSITION": target}]);
    let file = file.with("/nodes/1/weights", json!([0.5]));
    assert_level(file.load(), &[stretched_to(106.0)], &[]);
    assert_level(file.load_from("absent.bin"), &[stretched_to(106.0)], &ABSENT);
}

#[test]
fn joints_count_though_hidden_or_outside_the_scene() {
    let file = two_joints([0.0, 1.0, 0.0, 0.0]);
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    assert_level(file.with("/nodes/2/extensions", hidden).load(), &[stretched_to(111.0)], &[]);
    let outside = file.with("/scenes", json!([{"nodes": [1]}])).with("/nodes/3/mesh", json!(0));
    assert_level(outside.load(), &[stretched_to(111.0)], &[]);
    let cycle = file.with("/nodes/3/children", json!([2]));
    assert_level(cycle.load(), &[stretched_to(111.0)], &["cycle"]);
}

#[test]
fn instances_of_a_skin_are_noted() {
    let mut file = one_joint(Fixture::triangle());
    let translations = file.accessor(F32, &[[0.0; 3], [5.0, 0.0, 0.0]]);
    file.json["nodes"][1]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": translations}}});
    assert_level(file.load(), &[100.0, 105.0].map(triangle_at), &["after the skin: 1"]);
}

#[test]
fn without_vertices_the_box_covers_every_joint() {
    let mut file = two_joints([0.5, 0.5, 0.0, 0.0]);
    assert_level(file.load_from("absent.bin"), &[stretched_to(111.0)], &ABSENT);
    file.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": {"bufferView": 0}});
    assert_level(file.load(), &[stretched_to(106.0)], &[]);
    file.json["accessors"][0]["bufferView"].take();
    assert_level(file.load(), &[stretched_to(111.0)], &["KHR_draco_mesh_compression"; 2]);
    file.primitive()["extensions"].take();
    assert_level(file.load(), &[stretched_to(111.0)], &["no buffer view"; 2]);
}

#[test]
fn inverse_bind_matrices_must_be_readable() {
    let mut file = one_joint(Fixture::triangle());
    bind(&mut file, &[DMat4::IDENTITY]);
    assert_refused(file.load_from("absent.bin"), "node 1: cannot read the buffer \"absent.bin\"");
    file.compress(3);
    assert_refused(file.load(), "compressed with EXT_meshopt_compression");
}

#[test]
fn bad_skins_name_the_cause() {
    assert_refused(two_joints([0.0, 0.0, 1.0, 0.0]).load(), "joint 9, which its skin lacks");
    assert_refused(two_joints([2.0, -1.0, 0.0, 0.0]).load(), "the weight -1");
    assert_refused(two_joints([f64::NAN; 4]).load(), "the weight NaN");
    let mut file = two_joints(FIRST);
    let cases = [
        ("/nodes/1/skin", json!(7), "skin 7 does not exist"),
        ("/skins/0/joints", json!([]), "no joints"),
        ("/skins/0/joints", json!([7]), "node 7 does not exist"),
        ("/skins/0/joints", json!(2), "bad glTF in skin 0"),
        ("/skins/0/inverseBindMatrices", json!(0), "must be a MAT4"),
        ("/meshes/0/primitives/0/attributes/WEIGHTS_1", json!(2), "must be a pair"),
        ("/accessors/4/count", json!(2), "differ in count"),
    ];
    for (pointer, value, phrase) in cases {
        assert_refused(file.with(pointer, value).load(), phrase);
    }
    bind(&mut file, &[DMat4::IDENTITY]);
    assert_refused(file.load(), "fewer inverse bind matrices than joints");
    bind(&mut file, &[DMat4::IDENTITY, DMat4::ZERO]);
    assert_refused(file.load(), "not finite and affine");
}
