//! Shadow cascades.

use cullet::{Aabb, DepthRange, Sun, View};
use cullet_c::*;

use crate::calls::*;
use crate::detail::{Sight, detailed};
use crate::level::*;
use crate::world::*;

const DIRECTION: [f32; 3] = [0.3, -1.0, 0.1];
static SPLITS: [f32; 3] = [1.0, 6.0, 15.0];

pub fn sun(camera: &CulletFrustum) -> CulletSun {
    CulletSun { direction: DIRECTION, camera, splits: SPLITS.as_ptr(), split_count: 3, ..blank() }
}

#[test]
fn cascades_have_the_matrices_and_the_views_of_rust() {
    let (world, offset, shift) = (detailed(), [2.0, 1.0, -4.0], [100.3, 0.0, 7.7]);
    let (frustum, lens) = (
        CulletFrustum { offset: offset.as_ptr(), ..camera().0 },
        camera().1.translated(offset).unwrap(),
    );
    // SAFETY: the handle is borrowed, and there is room for a box.
    let bounds: Aabb = array(1, |out| unsafe { cullet_scene_bounds(&world.c, out) })[0];
    assert_eq!(bounds, world.rust.bounds());
    let full = CulletSun {
        depth: CULLET_DEPTH_ONE_TO_ZERO,
        resolution: 64,
        casters: (&raw const bounds).cast(),
        shift: shift.as_ptr(),
        ..sun(&frustum)
    };
    for (c, rust) in [
        (sun(&frustum), Sun::new(DIRECTION, Aabb::EMPTY, DepthRange::ZeroToOne).unwrap()),
        (
            full,
            Sun::new(DIRECTION, bounds, DepthRange::OneToZero)
                .unwrap()
                .with_resolution(64)
                .with_shift(shift),
        ),
    ] {
        // SAFETY: the sun's pointers lead to locals, and there is room for two matrices.
        let matrices: Vec<[f32; 16]> = array(2, |out| unsafe { cullet_cascade_matrices(&c, out) });
        for (cascade, it) in (0..).zip(rust.cascades(&lens, &SPLITS).unwrap()) {
            assert_eq!(matrices[cascade as usize], it.matrix);
            let view = CulletView {
                kind: CULLET_VIEW_CASCADE,
                sun: &c,
                cascade,
                flags: CULLET_VIEW_LEVELS,
                ..blank()
            };
            assert!(Sight::default().update(&world, &[(view, it.view.with_levels())]).len() > 3);
        }
    }
    let view = CulletView {
        kind: CULLET_VIEW_RECEIVERS,
        direction: DIRECTION,
        receivers: field(const { &CORNERS }),
        receiver_count: 4,
        ..blank()
    };
    assert!(
        Sight::default()
            .update(&world, &[(view, View::cascade(CORNERS, DIRECTION).unwrap())])
            .len()
            > 1
    );
}

#[test]
fn a_sun_that_makes_no_sense_is_refused() {
    let (frustum, planes, falling, nan) = (camera().0, ahead(), [1.0, 6.0, 5.0], [f64::NAN; 3]);
    let good = sun(&frustum);
    for (bad, words) in [
        (CulletSun { split_count: 1, ..good }, "splits"),
        (CulletSun { splits: falling.as_ptr(), ..good }, "splits"),
        (CulletSun { resolution: 8, ..good }, "resolution"),
        (CulletSun { shift: nan.as_ptr(), ..good }, "shift"),
        (CulletSun { direction: [0.0; 3], ..good }, "direction"),
        (CulletSun { camera: &planes, ..good }, "matrix"),
    ] {
        // SAFETY: the sun's pointers lead to locals.
        refuses(CULLET_ERROR_INVALID, words, |out| unsafe { cullet_cascade_matrices(&bad, out) });
    }
}
