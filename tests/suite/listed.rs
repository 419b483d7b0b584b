//! Cargo finds no test in the folder above by itself, and one that is not listed would never run.

#[test]
fn the_manifest_lists_every_test() {
    for entry in std::fs::read_dir("..").unwrap() {
        let mut root = entry.unwrap().path();
        if root.is_dir() {
            root.push("main.rs");
        }
        if root.is_file() && root.extension().is_some_and(|extension| extension == "rs") {
            let line = format!("path = \"{}\"", root.display()).replace('\\', "/");
            let listed = include_str!("Cargo.toml").lines().any(|other| other == line);
            assert!(listed, "tests/suite/Cargo.toml needs a [[test]] with {line}");
        }
    }
}
