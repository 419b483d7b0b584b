//! A real city, rolled back and streamed.

use cullet::{Aabb, Queries, Scene, Shape};

use crate::common::held_bytes;
use crate::read;

#[test]
#[ignore = "needs CULLET_SCENES"]
fn sixteen_ticks_of_2000_movers_over_tokyo_take_at_most_8_mb() {
    let boxes = read::<Aabb>("tokyo.aabb");
    let (mut scene, mut ring): (Scene, _) =
        ((0..).zip(boxes.iter().copied()).collect(), Vec::new());
    for tick in 1..=24 {
        let moved = |(id, &aabb)| (id, Shape::from(aabb).translated([0.1 * tick as f32; 3]));
        scene.edit().extend((0..).zip(&boxes).step_by(40).take(2000).map(moved));
        ring.push(scene.clone());
    }
    ring.drain(..8);
    // Each has been asked, as for lag compensation.
    assert!(ring.iter().all(|tick| tick.overlap_any(boxes[1])));
    let bytes = held_bytes(ring);
    println!("sixteen ticks take {bytes} bytes");
    assert!(bytes <= 8_000_000);
}
