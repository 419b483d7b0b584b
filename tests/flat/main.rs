//! The flat stores and borrowed columns.

/// Makes a module of four tests from each function that is generic over the stored shape.
macro_rules! for_each_store {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn spheres() {
                super::$test::<cullet::Sphere>();
            }

            #[test]
            fn aabbs() {
                super::$test::<cullet::Aabb>();
            }

            #[test]
            fn obbs() {
                super::$test::<cullet::Obb>();
            }

            #[test]
            fn capsules() {
                super::$test::<cullet::Capsule>();
            }
        }
    )*};
}

#[path = "../common/mod.rs"]
mod common;

mod agreement;
mod edits;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod float_mode;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod flush;
mod guards;
mod levels;
mod memory;
mod narrow;
mod options;
mod oriented;
#[cfg(feature = "parallel")]
mod threads;
mod tiles;

#[global_allocator]
static ALLOCATOR: common::CountingAllocator = common::CountingAllocator;
