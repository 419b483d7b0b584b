//! Bitsets, classification, and whether anything is there.

use std::ptr::null_mut;

use cullet::{Bits, Classes, Queries, Sphere, Spheres, Visibility};
use cullet_c::*;

use crate::calls::*;
use crate::detail::lamp;
use crate::level::*;
use crate::world::*;

#[test]
fn culls_and_overlaps_fill_bitsets() {
    let (balls, (frustum, lens), probe) =
        (each(COUNT, ball), camera(), [Sphere::new([0.0; 3], 15.0)]);
    let (rust, mut classes, mut bits) =
        (balls.iter().copied().collect::<Spheres>(), Classes::new(), Bits::new());
    rust.cull(&lens, &mut classes);
    rust.overlap(probe[0], &mut bits);
    assert!(classes.inside().count() > 3 && classes.kept().count() > classes.inside().count());
    // A scene's words stop at the highest id found, and a store's at its end.
    let padded = |mut words: Vec<u64>| {
        words.resize(4, 0);
        words
    };
    // SAFETY: the pointers lead to locals, and the spare buffer has room for any set.
    in_scene_and_store(interleaved(CULLET_SPHERES, &balls), balls.len(), |query| unsafe {
        let mut room = [7u64; 4];
        let mut spare = CulletBits { data: room.as_mut_ptr(), capacity: 4, count: 0 };
        let (spare, cull) =
            (&raw mut spare, |kept, inside| cullet_cull_bits(&query, &frustum, kept, inside));
        refused(CULLET_ERROR_SHORT_BUFFER, "", cull(spare, &mut no_room()));
        assert!(room == [7; 4] && (*spare).count > 0);
        refused(CULLET_ERROR_INVALID, "twice", cull(spare, spare));
        assert_eq!(padded(listed(|out| cull(out, null_mut()))), classes.kept().words());
        assert_eq!(padded(listed(|out| cull(out, spare))), classes.kept().words());
        assert_eq!(padded(listed(|out| cull(spare, out))), classes.inside().words());
        let probe = interleaved(CULLET_SPHERES, &probe);
        assert_eq!(padded(listed(|out| cullet_overlap_bits(&query, &probe, out))), bits.words());
    });
}

#[test]
fn any_overlap_is_found_for_each_shape_whatever_the_scratch_held() {
    let (level, mut scratch, from) =
        (Level::new(), CulletScratch::default(), each(400, |i| at(i + 500)));
    let expected: Vec<u8> =
        from.iter().map(|&at| level.world.rust.overlap_any(at).into()).collect();
    assert!(expected.contains(&0) && expected.contains(&1));
    for (flags, count) in [(CULLET_PARALLEL, 400), (0, 400), (CULLET_PARALLEL, 130), (0, 0)] {
        let query = CulletQuery { flags, scratch: &mut scratch, ..level.query() };
        // SAFETY: there are at least `count` points, and the helper gives the room.
        let found: Vec<u8> =
            array(count, |out| unsafe { cullet_overlap_any(&query, &points(&from), count, out) });
        assert_eq!(found, expected[..count]);
    }
}

#[test]
fn views_of_a_store_give_their_sets_and_their_union() {
    let (balls, (frustum, lens), near) = (each(COUNT, ball), camera(), [0.0, 0.0, -9.0, 12.0]);
    let views = [
        CulletView { frustum: &frustum, ..blank() },
        CulletView { sphere: near.as_ptr(), ..lamp().0 },
    ];
    let twins =
        [cullet::View::frustum(lens), cullet::View::sphere(bytemuck::cast::<_, Sphere>(near))];
    let mut rust = Visibility::new();
    rust.set_any(true);
    balls
        .iter()
        .copied()
        .collect::<Spheres>()
        .cull_views(&twins.map(|it| it.with_bits()), &mut rust);
    // SAFETY: the handles are borrowed, and the views' pointers lead to locals.
    in_scene_and_store(interleaved(CULLET_SPHERES, &balls), balls.len(), |query| unsafe {
        let mut c = CulletVisibility::default();
        ok(cullet_cull_views(&query, views.as_ptr(), 2, &mut c));
        same(&listed(|out| cullet_visibility_read(&c, 1, 0, out)), rust.views()[1].ids(), 9);
        for (first, count, bits) in
            [(0, 1, rust.views()[0].bits()), (1, 1, rust.views()[1].bits()), (0, 2, rust.any())]
        {
            let words: Vec<u64> = listed(|out| cullet_visibility_bits(&c, first, count, out));
            let (found, rest) = bits.unwrap().words().split_at(words.len());
            assert!(words == found && rest.iter().all(|&word| word == 0));
        }
        for (first, count) in [(1, 2), (3, 0), (1, usize::MAX)] {
            refused(
                CULLET_ERROR_INVALID,
                "only 2",
                cullet_visibility_bits(&c, first, count, &mut no_room()),
            );
        }
    });
}
