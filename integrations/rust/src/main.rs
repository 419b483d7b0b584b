//! Feeds one scene from an older glam and from nalgebra.

use cullet::{Queries, Ray, Scene, Sphere};

fn main() {
    let scene: Scene = [(7, Sphere::new(glam::Vec3::X * 10.0, 2.0))].into_iter().collect();
    let ray = Ray::new(nalgebra::Point3::origin(), nalgebra::Vector3::x());
    assert_eq!(scene.cast(&ray).map(|hit| (hit.id, hit.t)), Some((7, 8.0)));
}
