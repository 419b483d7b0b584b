//! Frusta from planes, and the options of those from a matrix.

use cullet::{DepthRange, Frustum, Plane, Queries};
use cullet_c::*;

use crate::world::*;

/// Its depth is -1, 0 and 1 at a `z` of -8, 0 and 8.
const ORTHOGRAPHIC: [f32; 16] =
    [0.1, 0., 0., 0., 0., 0.08, 0., 0., 0., 0., 0.125, 0., 0.2, 0., 0., 1.];

/// Planes that face the origin from all sides, with normals of many lengths.
fn planes(count: u32) -> Vec<CulletPlane> {
    let plane = |i| CulletPlane { normal: at(i + 300), distance: -300.0 + 4.0 * i as f32 };
    (0..count).map(plane).collect()
}

fn from_planes(planes: &[CulletPlane]) -> CulletFrustum {
    CulletFrustum { planes: planes.as_ptr(), plane_count: planes.len(), ..blank() }
}

/// Returns how many objects the frustum keeps.
#[track_caller]
fn assert_culls_as(world: &World, given: CulletFrustum, frustum: &Frustum) -> usize {
    // SAFETY: the scene is alive, and the frustum's pointers are the test's.
    let found = read_ids(|ids| unsafe { cullet_cull(&world.sorted_query(), &given, ids) });
    assert_eq!(found, collect(|ids| world.rust.query().sorted().cull(frustum, ids)));
    found.len()
}

#[test]
fn a_frustum_takes_up_to_32_planes() {
    let world = World::of_balls();
    let kept = [0, 1, 7, 32].map(|count| {
        let given = planes(count);
        let same: Vec<_> =
            given.iter().map(|p| Plane { normal: p.normal, distance: p.distance }).collect();
        assert_culls_as(&world, from_planes(&given), &Frustum::from_planes(&same).unwrap())
    });
    assert!(kept.is_sorted_by(|a, b| a > b) && kept[3] > 0, "{kept:?}");
}

#[test]
fn a_matrix_follows_its_depth_range_and_can_lose_either_end() {
    let world = World::of_balls();
    for (depth, range) in [
        (CULLET_DEPTH_ZERO_TO_ONE, DepthRange::ZeroToOne),
        (CULLET_DEPTH_NEG_ONE_TO_ONE, DepthRange::NegOneToOne),
        (CULLET_DEPTH_ONE_TO_ZERO, DepthRange::OneToZero),
        (CULLET_DEPTH_ONE_TO_NEG_ONE, DepthRange::OneToNegOne),
    ] {
        let whole = Frustum::from_view_projection(&ORTHOGRAPHIC, range).unwrap();
        let given =
            |flags| CulletFrustum { matrix: ORTHOGRAPHIC.as_ptr(), depth, flags, ..blank() };
        let kept = assert_culls_as(&world, given(0), &whole);
        assert!(
            assert_culls_as(&world, given(CULLET_FRUSTUM_NO_NEAR), &whole.without_near()) > kept
        );
        assert!(assert_culls_as(&world, given(CULLET_FRUSTUM_NO_FAR), &whole.without_far()) > kept);
    }
}

#[test]
fn a_bad_frustum_is_refused_and_nothing_is_written() {
    let (world, many) = (World::of_balls(), planes(33));
    let good = from_planes(&many[..2]);
    let flat = [CulletPlane { normal: [0.0; 3], distance: 1.0 }];
    let nan = [CulletPlane { normal: [1.0; 3], distance: f32::NAN }];
    let cases = [
        (from_planes(&many), CULLET_ERROR_TOO_MANY),
        (from_planes(&flat), CULLET_ERROR_INVALID),
        (from_planes(&nan), CULLET_ERROR_INVALID),
        (blank(), CULLET_ERROR_NULL),
        (CulletFrustum { planes: std::ptr::null(), ..good }, CULLET_ERROR_NULL),
        (CulletFrustum { matrix: ORTHOGRAPHIC.as_ptr(), ..good }, CULLET_ERROR_INVALID),
        (CulletFrustum { depth: 4, ..good }, CULLET_ERROR_UNSUPPORTED),
        (CulletFrustum { flags: 4, ..good }, CULLET_ERROR_UNSUPPORTED),
    ];
    for (case, (frustum, status)) in cases.into_iter().enumerate() {
        let mut data = [777; COUNT as usize];
        let mut ids = CulletIds { data: data.as_mut_ptr(), capacity: data.len(), count: 777 };
        // SAFETY: all pointers are null or lead to locals of the size that they claim.
        let got = unsafe { cullet_cull(&world.sorted_query(), &frustum, &mut ids) };
        assert_eq!((got, ids.count, data[0]), (status, 777, 777), "case {case}");
    }
}
