use serde_json::{Value, json};

use super::fixture::*;
use super::*;

fn visible(visible: Value) -> Value {
    json!({"KHR_node_visibility": {"visible": visible}})
}

#[test]
fn a_hidden_node_hides_all_below_it() {
    let nodes = json!([
        {"mesh": 0, "children": [1], "extensions": visible(json!(false))},
        {"children": [2]},
        {"mesh": 0, "extensions": visible(json!(true))},
        {"mesh": 0, "translation": [3, 0, 0], "extensions": visible(json!(true))},
        {"mesh": 0, "translation": [4, 0, 0], "extensions": {"KHR_node_visibility": {}}},
    ]);
    let level = Fixture::triangle().with("/nodes", nodes).load();
    assert_level(level, &[triangle_at(3.0), triangle_at(4.0)], &["KHR_node_visibility: 2"]);
}

#[test]
fn unusable_visibility_names_the_cause() {
    let load = |value| Fixture::triangle().with("/nodes/0/extensions", visible(value)).load();
    assert_refused(load(json!(false)), "every mesh is hidden");
    assert_refused(load(json!("false")), "node 0 is neither true nor false");
}
