//! Contacts where several meshes cover an edge of another.

use cullet::{Manifolds, Queries, Scene, Shape, Sphere, reference};
use glam::Vec3;

use crate::common::{World, borrowed, numbered, placed};

/// Far from the origin, meshes in one spot cover each other within their rounding. With seed 422,
/// one cover buries a triangle and another does not.
#[test]
fn contacts_do_not_depend_on_which_cover_is_found_first() {
    let (mut manifolds, mut count) = (Manifolds::new(), 0);
    for seed in 400..460 {
        let center = Vec3::new(0.2, 1.0, -0.1) * 1e5;
        let mut world = World { center, scale: 1.0, ..World::new(seed) };
        let mut objects = numbered(&[(); 6].map(|()| placed(world.mesh(), center)));
        let ball = Shape::from(Sphere::new(center + world.delta() * 0.1, world.length()));
        let expected = reference::contacts(borrowed(&objects), &ball, 0.0);
        objects.reverse();
        let scene: Scene = borrowed(&objects).collect();
        scene.query().sorted().contacts(&ball, 0.0, &mut manifolds);
        assert_eq!(*manifolds, expected, "seed {seed}");
        count += expected.len();
    }
    assert!(count > 60, "{count}");
}
