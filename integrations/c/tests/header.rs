//! Keeps `include/cullet.h` in step with the sources. `CULLET_BLESS=1` rewrites it.

use std::{env, fs};

const HEADER: &str = "include/cullet.h";

#[test]
fn the_header_is_current() {
    let mut config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    config.header = Some(include_str!("../src/preamble.h").trim_end().into());
    let builder = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs");
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);

    if env::var_os("CULLET_BLESS").is_some() {
        fs::write(HEADER, generated).unwrap();
    } else {
        let current = fs::read(HEADER).unwrap() == generated;
        assert!(current, "{HEADER} is stale: run `CULLET_BLESS=1 cargo test --test header`");
    }
}
