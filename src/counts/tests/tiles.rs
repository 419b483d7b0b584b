//! Flat stores skip tiles, take them untested, and cull them whole.

use super::common::{Form, sort_spatially};
use super::{Home, REACH, camera, holds, listed, overview, scattered};
use crate::{Aabb, Queries, Query, Ray, Sphere};

const LEN: usize = 1 << 15;

/// Calls `check` with stores whose neighbours in space are neighbours in memory.
fn in_spatial_order(check: impl Fn(Form, Query)) {
    for form in Form::BASIC {
        let mut shapes = scattered(form, LEN);
        sort_spatially(&mut shapes);
        Home::Store.ask(form, &shapes, |query| check(form, query));
    }
}

#[test]
fn tiles_out_of_reach_are_skipped() {
    let (frustum, ball) = (camera(0.3, 0.5 * REACH), Sphere::new([20.0; 3], 10.0));
    let ray = Ray::new([-REACH, 3.0, 20.0], [1.0, 0.3, 0.1]);
    in_spatial_order(|form, query| {
        for (verb, (counts, found)) in [
            ("cull", listed(|ids| query.cull(&frustum, ids))),
            ("ball", listed(|ids| query.overlap(ball, ids))),
            ("box", listed(|ids| query.overlap(ball.bounds(), ids))),
            ("ray", listed(|hits| query.cast_all(&ray, hits))),
            ("nearest", listed(|hits| query.nearest(ball.center, 4, ball.radius, hits))),
        ] {
            holds!(found > 0 && counts.lanes <= LEN / 4, verb, form, query, found, counts);
        }
    });
}

#[test]
fn tiles_inside_are_taken_untested() {
    let (frustum, ball) = (overview(), Sphere::new([0.0; 3], 2.0 * REACH));
    let cube = Aabb::from_center_half_size([0.0; 3], [2.0 * REACH; 3]);
    in_spatial_order(|form, query| {
        for (verb, (counts, found)) in [
            ("cull", listed(|ids| query.cull(&frustum, ids))),
            ("ball", listed(|ids| query.overlap(ball, ids))),
            ("box", listed(|ids| query.overlap(cube, ids))),
        ] {
            holds!(found == LEN && counts.lanes <= LEN / 100, verb, form, query, found, counts);
        }
    });
}

#[test]
fn tiles_that_cross_a_camera_are_culled_whole() {
    let frustum = camera(1.2, 1.4 * REACH);
    for (form, home) in Form::BASIC.into_iter().flat_map(|form| Home::FLAT.map(|home| (form, home)))
    {
        home.ask(form, &scattered(form, LEN), |query| {
            let counts = listed(|ids| query.cull(&frustum, ids)).0;
            // One object in doubt sends its tile the slow way.
            holds!(counts.tiled >= LEN * 9 / 10, form, home, query, counts);
            // Each plane measures another corner of a box, so mirroring saves nothing there.
            holds!(form == Form::Aabb || counts.mirrored >= LEN, form, home, query, counts);
            holds!(counts.oriented <= LEN / 5, form, home, query, counts);
        });
    }
}
