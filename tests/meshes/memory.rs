//! What meshes take, and that queries take nothing.

use cullet::{Hits, Ids, Lists, Manifolds, Queries, Query, Scene, Shape, Velocity};
use glam::{Affine3A, Vec3};

use crate::cases::{KINDS, lopsided};
use crate::common::{Rng, World, held_bytes, usage};
use crate::faults::Faults;
use crate::scenes::instance;
use crate::soup::{Soup, field};

#[test]
fn a_mesh_takes_at_most_64_bytes_a_triangle_from_300_on() {
    let faults = &mut Faults::default();
    for (kind, count) in KINDS
        .into_iter()
        .flat_map(|kind| [12, 100, 300, 1000, 3000, 10_000, 30_000].map(|count| (kind, count)))
    {
        let mesh = lopsided(kind, count, &mut Rng::new(1)).mesh();
        let (len, bytes) = (mesh.len(), mesh.heap_size());
        assert_eq!(held_bytes(mesh), bytes);
        expect!(faults, len < 300 || bytes <= 64 * len, "too large a {kind}", len, bytes / len);
    }
}

#[test]
fn a_field_takes_at_most_one_and_a_half_times_its_samples_from_50_a_side_on() {
    let faults = &mut Faults::default();
    for size in [
        [9, 9],
        [17, 17],
        [18, 18],
        [33, 33],
        [34, 34],
        [50, 50],
        [64, 64],
        [65, 65],
        [66, 66],
        [129, 129],
        [403, 344],
        [4000, 2],
        [2, 4000],
        [10, 4000],
        [4000, 18],
    ] {
        let mut ground = field(size, [1.0; 2], |x, z| (x * z % 9) as f32);
        (0..size[1] - 1).step_by(7).for_each(|z| ground.set_holes([0, z], [1, 1], true).unwrap());
        let (samples, bytes) = (4 * size[0] * size[1], ground.heap_size());
        assert_eq!(held_bytes(ground), bytes);
        expect!(
            faults,
            size[0].min(size[1]) < 50 || 2 * bytes <= 3 * samples,
            "too large",
            size,
            bytes,
            samples
        );
    }
}

#[test]
fn an_edit_of_a_shared_field_copies_little_of_it() {
    let mut ground = field([513, 513], [1.0; 2], |_, _| 0.0);
    let shared = ground.clone();
    let copied = usage(|| ground.set_heights([200, 200], [4, 4], &[1.0; 16]).unwrap()).bytes;
    assert!(copied.unsigned_abs() < shared.heap_size() / 10, "{copied}");
}

#[test]
fn an_instance_takes_at_most_200_bytes_from_1000_on() {
    let (faults, mesh, rng) = (&mut Faults::default(), Soup::ball(2).mesh(), &mut Rng::new(2));
    for count in [100, 300, 1000, 1100, 3000, 20_000] {
        let place = |id| {
            (
                id,
                mesh.placed(
                    &Affine3A::from_rotation_translation(rng.rotation(), rng.vector() * 99.0)
                        .to_cols_array(),
                ),
            )
        };
        let bytes = held_bytes((0..count).map(place).collect::<Scene>()) / count as usize;
        expect!(faults, count < 1000 || bytes <= 200, "too large", count, bytes);
    }
}

#[test]
fn warm_calls_allocate_nothing() {
    let world = &mut World::new(3);
    let shape = |index| if index % 2 == 0 { instance(world, 30) } else { world.any_shape() };
    let scene: Scene = (0..).zip((0..60).map(shape)).collect();
    let mesh = Soup::ball(3).map(|it| it * 70.0).mesh();
    let ground = field([30, 30], [3.0; 2], |x, z| (x * z % 9) as f32);
    let (rays, sweeps) = ([(); 20].map(|()| world.ray()), [(); 20].map(|()| world.sweep()));
    let mut shapes: [Shape; 20] = [(); 20].map(|()| world.any_shape());
    shapes[0] = instance(world, 3);
    let (frustum, pairs) =
        (world.frustum(), Vec::from_iter((0..20).map(|id| [id, id * 7 % 20 + 20])));
    for query in [
        scene.query(),
        mesh.query(),
        ground.query(),
        scene.query().triangle_layers(1).front_faces(),
    ] {
        let (mut ids, mut hits, mut lists, mut found) =
            (Ids::new(), Hits::new(), Lists::new(), Manifolds::new());
        let (mut firsts, mut surfaces, mut all, mut closest, mut impacts) = Default::default();
        let mut ask = |query: Query| {
            mesh.cull(&frustum, &mut ids);
            scene.cull(&frustum, &mut ids);
            query.cast_each(&rays, &mut firsts);
            query.cast_surface_each(&sweeps, &mut surfaces);
            query.nearest_surface_each(&shapes, 50.0, &mut surfaces);
            query.crossings().cast_all_each(&rays, &mut lists);
            for (shape, ray) in shapes.iter().zip(&rays) {
                query.overlap(shape, &mut ids);
                query.nearest(shape, 3, 30.0, &mut hits);
                query.contacts(shape, 1.0, &mut found);
                query.crossings().cast_surface_all(ray, &mut all);
                assert!(mesh.signed_distance(ray.origin).is_ok());
            }
            query.contacts_of(&pairs, 9.0, &mut found);
            query.closest_of(&pairs, &mut closest);
            query.impacts_of(&pairs, |id| Velocity::new(Vec3::X * id as f32), &mut impacts);
        };
        ask(query);
        assert_eq!(usage(|| ask(query)).calls, 0, "{query:?}");
    }
}
