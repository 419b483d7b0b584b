//! Runs `cases.json`, or the file that `CULLET_CASES` names, through the scalar tests and through
//! every container, on every level and in every lane.
//!
//! The cases are model-written, and their answers were computed in exact arithmetic. A number may
//! be the string `"inf"`, `"-inf"`, `"nan"` or `"-0"`. A case tagged `range` lies outside the exact
//! range of the contract: an expected hit must be a hit, and nothing else is checked.

#[path = "../common/mod.rs"]
mod common;
mod ops;
mod places;

use std::panic::catch_unwind;

use serde_json::Value;

use ops::run_case;

#[test]
fn every_case_has_its_exact_answer() {
    match std::env::var_os("CULLET_CASES") {
        Some(path) => run(&std::fs::read_to_string(path).expect("CULLET_CASES names a file")),
        None => run(include_str!("../cases.json")),
    }
}

#[test]
#[should_panic = "failed cases"]
fn an_unknown_op_fails() {
    run(r#"[{"id": "new", "op": "overlap_cone_cone", "expect": true}]"#);
}

#[test]
#[should_panic = "failed cases"]
fn a_wrong_answer_fails() {
    run(r#"[{"op": "overlap_sphere_sphere", "a": [0,0,0,1], "b": [3,0,0,1], "expect": true}]"#);
}

#[test]
#[should_panic = "no cases"]
fn an_empty_list_fails() {
    run("[]");
}

#[test]
#[should_panic = "a JSON array"]
fn an_empty_file_fails() {
    run("");
}

fn run(text: &str) {
    let cases: Vec<Value> = serde_json::from_str(text).expect("the file holds a JSON array");
    assert!(!cases.is_empty(), "the file holds no cases");
    let failed = cases.iter().filter(|case| catch_unwind(|| run_case(case)).is_err());
    let failed: Vec<_> = failed.map(|case| case["id"].to_string()).collect();
    assert!(failed.is_empty(), "failed cases: {}", failed.join(", "));
}
