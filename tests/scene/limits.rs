//! Input past a stated limit is refused before any of it is read or copied. The limits on planes,
//! hulls, pairs and stores are tested where those are.

use std::fmt::Debug;
use std::iter::repeat;

use cullet::{Error, HeightField, Levels, Mesh, Occluder, Queries, Ray, Scene};

use crate::common::usage;
use crate::cube;

#[track_caller]
fn assert_too_many<T: Debug>(text: &str, work: impl FnOnce() -> Result<T, Error>) {
    let mut result = None;
    assert_eq!(usage(|| result = Some(work())).calls, 0);
    let error = result.unwrap().unwrap_err();
    assert!(matches!(error, Error::TooMany { .. }) && error.to_string() == text, "{error}");
}

#[test]
fn a_mesh_has_at_most_2_to_the_26_triangles() {
    /// An index that takes no memory.
    #[derive(Clone, Copy)]
    struct Unread;

    impl From<Unread> for u32 {
        fn from(_: Unread) -> Self {
            panic!("a triangle is read")
        }
    }
    let triangles = [[Unread; 3]; Mesh::MAX_TRIANGLES + 1];
    assert_too_many("more than 67108864 triangles", || Mesh::new(&[[0.0; 3]], &triangles));
}

#[test]
fn a_height_field_has_at_most_16385_samples_a_side() {
    let (most, heights) = (HeightField::MAX_SIDE, vec![1.0; 2 * HeightField::MAX_SIDE + 2]);
    for size in [[most + 1, 2], [2, most + 1], [usize::MAX; 2]] {
        assert_too_many("more than 16385 samples a side", || {
            HeightField::new(size, [1.0; 2], &heights)
        });
    }
    for size in [[most, 2], [2, most]] {
        let field = HeightField::new(size, [1.0; 2], &heights[2..]).unwrap();
        let [x, z] = size.map(|samples| samples as f32 - 1.25);
        let hit = field.cast(&Ray::new([x, 3.0, z], [0.0, -1.0, 0.0])).unwrap();
        assert_eq!((hit.id as usize, hit.t), (2 * (most - 1) - 1, 2.0));
    }
}

#[test]
fn too_many_levels_are_refused_whatever_they_are() {
    for levels in [Levels::by_distance, Levels::by_size] {
        assert_too_many("more than 8 levels", || levels(&[f32::NAN; Levels::MAX + 1]));
    }
}

#[test]
fn a_polygon_without_end_is_refused() {
    assert_eq!(
        Occluder::polygon(repeat([0.0; 3])).unwrap_err().to_string(),
        "more than 64 corners"
    );
}

#[test]
fn an_offset_is_at_most_1e30() {
    let mut scene: Scene = [(1, cube([0.0; 3], 1.0))].into_iter().collect();
    let bytes = scene.to_bytes();
    for part in [1e30f32.next_up(), -1e30f32.next_up()] {
        assert!(matches!(scene.shift([0.0, part, 0.0]), Err(Error::OutOfRange { .. })));
    }
    assert_eq!(scene.to_bytes(), bytes);
    scene.shift([0.0, -1e30, 0.0]).unwrap();
    assert!(scene.overlap_any([0.0, -1e30, 0.0]));
}

#[test]
#[should_panic = "at most two filters of triangles"]
fn a_third_filter_of_triangles_panics() {
    let (scene, any) = (Scene::new(), |_, _, _| true);
    let _ = scene.query().filter_triangles(&any).filter_triangles(&any).filter_triangles(&any);
}

#[test]
#[cfg(target_pointer_width = "64")]
#[should_panic = "at most 4294967295 instances"]
fn more_instances_than_ids_panic() {
    let _ = cullet::Instances::new(1 << 32, |_| cullet::Sphere::new([0.0; 3], 1.0));
}

#[test]
#[cfg(target_pointer_width = "64")]
#[should_panic = "at most 4294967295 objects"]
fn a_store_makes_no_room_for_more_objects_than_ids() {
    let _ = cullet::Spheres::with_capacity(1 << 32);
}
