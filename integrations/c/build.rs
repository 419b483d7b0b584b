//! Names the shared library, so that programs do not record the path that they linked it from.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let flag = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "android" | "freebsd") => "-soname,libcullet_c.so",
        Ok("macos") => "-install_name,@rpath/libcullet_c.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{flag}");
}
