//! Compiles the Embree shim and links Embree, if the `embree` feature is on.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "embree")]
    build_embree_shim();
}

#[cfg(feature = "embree")]
fn build_embree_shim() {
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-env-changed=EMBREE_DIR");
    let Ok(prefix) = std::env::var("EMBREE_DIR") else {
        println!("cargo::error=set EMBREE_DIR to a prefix that holds Embree 4, or use `run`");
        return;
    };

    cc::Build::new()
        .cpp(true)
        .std("c++20")
        .flag("-march=native")
        .define("NDEBUG", None)
        .include(format!("{prefix}/include"))
        .files(["cpp/rays.cpp", "cpp/scene.cpp"])
        .compile("embree_shim");
    println!("cargo::rustc-link-search={prefix}/lib");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    println!("cargo::rustc-link-lib=embree4");
}
