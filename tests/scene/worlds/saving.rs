//! Bytes, and what comes back from them.

use cullet::{
    Aabb, Broadphase, Error, HeightField, Hull, Ids, Manifolds, Mesh, Properties, Queries, Ray,
    Scene, Shape, Sphere, View, Visibility,
};
use glam::Vec3;

use super::samples::{self, FILES};
use super::untrusted::{reseal, try_loading};
use super::{reloaded, sorted};
use crate::common::{Rng, World, usage};
use crate::cube;

/// The error of loading `bytes` as the kind of the file with that number.
fn refusal(file: usize, bytes: &[u8]) -> Option<Error> {
    match file {
        0 => Scene::from_bytes(bytes).err(),
        1 => Mesh::from_bytes(bytes).err(),
        2 => HeightField::from_bytes(bytes).err(),
        3 => Hull::from_bytes(bytes).err(),
        _ => Broadphase::from_bytes(bytes).err(),
    }
}

fn triangles(triangle: impl Fn(u32) -> Option<cullet::Triangle>) -> Vec<Option<cullet::Triangle>> {
    (0..200).map(triangle).collect()
}

/// The triangles on each layer.
fn layers(surface: &impl Queries) -> [Ids; 3] {
    [1, 2, 4].map(|mask| {
        let mut ids = Ids::new();
        surface.query().triangle_layers(mask).sorted().overlap(cube([0.0; 3], 99.0), &mut ids);
        ids
    })
}

/// All that a shape is, however its trees were built.
fn content(shape: Shape) -> String {
    let Shape::Mesh(placed) = &shape else { return format!("{shape:?}") };
    let mesh = placed.mesh().map(|it| (triangles(|index| it.triangle(index)), layers(&it)));
    let field =
        placed.height_field().map(|it| (triangles(|index| it.triangle(index)), layers(&it)));
    format!("{shape:?} {mesh:?} {field:?}")
}

fn assert_same(loaded: &Scene, expected: &Scene) {
    let contents = |scene: &Scene| {
        let object = |(id, shape)| {
            (id, content(shape), format!("{:?} {:?}", scene.properties(id), scene.occluder(id)))
        };
        (sorted(&Vec::from_iter(scene.iter().map(object))), Vec::from_iter(scene.chunks()))
    };
    assert_eq!(
        (contents(loaded), loaded.total_shift()),
        (contents(expected), expected.total_shift())
    );
}

fn assert_is_the_sample(mut scene: Scene) {
    let mut expected = samples::scene();
    assert_same(&scene, &expected);
    for scene in [&mut scene, &mut expected] {
        scene.shift(samples::SHIFT.map(|part| -part)).unwrap();
        scene.edit().set(203, [0.0; 3]);
        assert!(scene.edit().detach(samples::CHUNK) && scene.contains(203) && !scene.contains(204));
    }
    assert_eq!(scene.get(100), Some(Sphere::new([0.3, 0.0, 0.0], 1.0).into()));
    assert_eq!(scene.properties(1).unwrap().anchor, Some([0.7, 3.0, 0.0]));
    assert_same(&scene, &expected);
}

/// Users have files like these. A change to the format adds files, and never touches them.
#[test]
fn the_files_of_version_1_are_frozen() {
    let checksums = FILES.map(|file| crc32fast::hash(&file[..file.len() - 4]));
    assert_eq!(checksums, [0x09d5_1f62, 0x53ea_23e0, 0x9bd4_ec5f, 0x478e_6332, 0x8b5c_1b61]);
}

#[test]
fn the_files_of_version_1_open_whole_at_any_address() {
    for offset in [0, 1, 3] {
        let [scene, mesh, field, hull, broadphase] =
            FILES.map(|file| [&[0; 3][..offset], file].concat());
        assert_is_the_sample(Scene::from_bytes(&scene[offset..]).unwrap());
        let mesh = Mesh::from_bytes(&mesh[offset..]).unwrap();
        assert_eq!(content((&mesh).into()), content((&samples::mesh()).into()));
        assert_eq!(mesh.contains([2.0, 0.0, 0.0]), Ok(true));
        assert!(HeightField::from_bytes(&field[offset..]).unwrap() == samples::height_field());
        assert_eq!(Hull::from_bytes(&hull[offset..]), Ok(samples::hull()));
        let mut broadphases =
            [Broadphase::from_bytes(&broadphase[offset..]).unwrap(), samples::broadphase()];
        let [loaded, expected] = broadphases.each_mut().map(|it| {
            let events = it.events();
            [events.pairs, events.began, events.ended].map(sorted)
        });
        assert_eq!((&loaded, &loaded[1]), (&expected, &vec![[4, 8]]));
    }
}

#[test]
fn an_index_of_another_layout_is_built_again() {
    // A scene starts with its layout's number, and the others have it after their lists.
    let after_lists = |file: &[u8], sizes: &[usize]| {
        let count = |at: usize| u64::from_le_bytes(*file[at..].first_chunk().unwrap()) as usize;
        sizes.iter().fold(28, |at, size| at + 8 + count(at) * size)
    };
    let with_other_layout = |file: usize, sizes: &[usize]| {
        let mut bytes = FILES[file].to_vec();
        bytes[after_lists(FILES[file], sizes)] = 200;
        reseal(&mut bytes);
        assert!(try_loading(&bytes));
        bytes
    };
    assert_is_the_sample(Scene::from_bytes(&with_other_layout(0, &[])).unwrap());
    assert!(Mesh::from_bytes(&with_other_layout(1, &[12, 12, 4])).unwrap() == samples::mesh());
    let hull = Hull::from_bytes(&with_other_layout(3, &[12])).unwrap();
    assert_eq!(hull.to_bytes(), samples::hull().to_bytes());
    assert_eq!(Broadphase::from_bytes(&with_other_layout(4, &[8; 3])).unwrap().pairs().len(), 7);
}

#[test]
fn geometry_comes_back_with_the_same_answers_and_bytes() {
    let (mut world, mut manifolds) = (World::new(1), [Manifolds::new(), Manifolds::new()]);
    for count in [1, 2, 3, 40, 700] {
        let flat = if count == 40 { 0.0 } else { 1.0 };
        let point = |_| (world.rng.vector() * Vec3::new(1.0, flat, 1.0)).normalize() * 9.0;
        let points: Vec<_> = (0..count).map(point).collect();
        let corners = (1..3 * count).map(|_| [0; 3].map(|_| world.rng.below(count) as u32));
        let mut mesh =
            Mesh::new(&points, &corners.take(3 * count - 3).collect::<Vec<_>>()).unwrap();
        let hull = Hull::new(points.iter().copied()).unwrap();
        let mut loaded = Mesh::from_bytes(&mesh.to_bytes()).unwrap();
        let moved: Vec<_> = points.iter().map(|&point| point * 0.9).collect();
        [&mut mesh, &mut loaded].into_iter().for_each(|mesh| mesh.refit(&moved).unwrap());
        assert!(loaded == mesh && loaded.to_bytes() == mesh.to_bytes());
        let scene: Scene = [(1, Shape::from(&hull)), (2, (&mesh).into())].into_iter().collect();
        let scenes = [reloaded(&scene), scene];
        assert_eq!(scenes[0].to_bytes(), scenes[1].to_bytes());
        for &point in points.iter().take(30) {
            (0..2).for_each(|k| scenes[k].contacts(cube(point, 2.0), 0.1, &mut manifolds[k]));
            assert!(!manifolds[0].is_empty() && manifolds[0][..] == manifolds[1][..]);
        }
    }
}

#[test]
fn shared_geometry_is_stored_once_and_shared_again() {
    let shapes = [
        Shape::from(&samples::mesh()),
        (&samples::height_field()).into(),
        (&samples::hull()).into(),
    ];
    let placed = |id: u32| (id, shapes[id as usize % 3].translated([id as f32, 0.0, 0.0]));
    let bytes = (0..3000).map(placed).collect::<Scene>().to_bytes();
    assert!(bytes.len() < 3000 * 70, "{} bytes", bytes.len());
    let mut scene = None;
    let held = usage(|| scene = Scene::from_bytes(&bytes).ok()).bytes;
    assert!(held < 3000 * 250 && scene.unwrap().len() == 3000, "{held} bytes");
}

#[test]
fn what_a_scene_once_held_does_not_show_after_loading() {
    let mut world = World::new(3);
    let mut scene: Scene = (0..3000).map(|id| (id, cube(world.point(), 0.5))).collect();
    let odd = Properties::new().with_hidden(true).with_layers(2).with_range(1.0, 2.0);
    scene.edit().set_with(3000, world.obb(), odd.with_casts_shadow(false));
    scene.edit().set(3001, world.sphere());
    scene.edit().remove_each([3000, 3001]);
    let views =
        [View::frustum(world.frustum()), View::sphere(ball_within(&scene)).with_origin([0.0; 3])];
    let ask = |mut scene: Scene| {
        let mut visibility = Visibility::new();
        scene.cull_views(&views, &mut visibility);
        let seen = Vec::from_iter(visibility.views().iter().map(|seen| seen.ids().to_vec()));
        // Ties among many that are the same decide the new tree.
        scene
            .edit()
            .extend((0..2000).map(|id| (5000 + id, cube([0.0; 3], [1.0, 1e20][id as usize % 2]))));
        (seen, scene.to_bytes())
    };
    assert!(ask(reloaded(&scene)) == ask(scene));
}

fn ball_within(scene: &Scene) -> Sphere {
    Sphere::new(scene.bounds().center(), scene.bounds().size()[0] * 0.45)
}

#[test]
fn an_error_names_its_cause() {
    for (file, bytes) in FILES.into_iter().enumerate() {
        let changed = |change: &dyn Fn(&mut Vec<u8>)| {
            let mut bytes = bytes.to_vec();
            change(&mut bytes);
            refusal(file, &bytes).expect("it is refused").to_string()
        };
        for len in (0..40).chain([bytes.len() / 2, bytes.len() - 1]) {
            assert!(changed(&|it| it.truncate(len)).contains("cut short"), "{len}");
        }
        for place in (0..bytes.len()).step_by(7) {
            changed(&|it| it[place] ^= 1 << (place % 8));
        }
        assert!(changed(&|it| it[40] ^= 1).ends_with("damaged: the checksum is wrong"));
        let newer = |it: &mut Vec<u8>| {
            it[12] = 2;
            reseal(it);
        };
        assert!(changed(&newer).contains("format 2, which needs a later release"));
        assert!(changed(&|it| it.push(0)).contains("more bytes follow"));
        assert!(changed(&|it| it.retain(|&byte| byte != b'\r')).contains("line ends"));
        assert!(changed(&|it| *it = b"v 0 0 0".into()).starts_with("the bytes are not a saved"));
    }
}

#[test]
fn any_flipped_bit_of_a_header_is_damage() {
    for (file, bit) in (0..FILES.len()).flat_map(|file| (0..8 * 28).map(move |bit| (file, bit))) {
        let mut bytes = FILES[file].to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(refusal(file, &bytes), Some(Error::Damaged("the header has been changed")));
        // A loader that tries one kind after another finds that too.
        let error = refusal((file + 1) % 5, &bytes);
        assert!(matches!(error, Some(Error::Damaged(_))), "{error:?} for bit {bit}");
    }
}

#[test]
fn bytes_of_another_kind_are_named() {
    let names = ["scene", "mesh", "height field", "hull", "broadphase"];
    for (wanted, found) in (0..25).map(|it| (it / 5, it % 5)).filter(|it| it.0 != it.1) {
        let error = refusal(wanted, FILES[found]).unwrap();
        let text = format!("the bytes are not a saved {}, but a {}", names[wanted], names[found]);
        assert!(matches!(error, Error::NotSaved(_)) && error.to_string() == text, "{error}");
    }
}

#[test]
fn no_length_allocates_more_than_the_bytes_can_back() {
    for (file, bytes) in FILES.into_iter().enumerate() {
        for (place, byte) in (28..bytes.len() - 4).flat_map(|place| [(place, 0x7f), (place, 1)]) {
            let mut bytes = bytes.to_vec();
            bytes[place] = byte;
            reseal(&mut bytes);
            let peak = usage(|| _ = refusal(file, &bytes)).peak;
            assert!(
                peak < 16_000 + 20 * bytes.len() as isize,
                "{peak} bytes for file {file} at {place}"
            );
        }
    }
}

#[test]
fn whatever_loads_with_a_right_checksum_is_sound() {
    let mut rng = Rng::new(1);
    for file in FILES {
        let mut loaded = 0;
        for _ in 0..1500 {
            let mut bytes = file.to_vec();
            for _ in 0..rng.pick(&[1, 1, 2, 4]) {
                // A scene's index is in its first kilobyte.
                let end = rng.pick(&[1000, usize::MAX]).min(bytes.len() - 12);
                let [place, other] = [0; 2].map(|_| 28 + rng.below(end - 28));
                match rng.below(6) {
                    0 => bytes[place] ^= 1 << rng.below(8),
                    1 => bytes[place] = rng.pick(&[0, 1, 2, 16, 255]),
                    2 => bytes[place] = bytes[place].wrapping_add(rng.pick(&[1, 255])),
                    3 => bytes[place..place + 4].copy_from_slice(&rng.any_float().to_le_bytes()),
                    4 => bytes.copy_within(other..other + 4, place),
                    _ => bytes.swap(place, other),
                }
            }
            reseal(&mut bytes);
            loaded += usize::from(try_loading(&bytes));
        }
        assert!((100..1450).contains(&loaded), "{loaded} loaded");
    }
}

#[test]
fn an_empty_scene_and_invalid_shapes_come_back_as_they_were() {
    assert!(reloaded(&Scene::new()).cast(&Ray::new([0.0; 3], [1.0; 3])).is_none());
    let odd = f32::from_bits(0xffc1_2345);
    let scene: Scene =
        (0..40).map(|id| (id, Aabb::new([odd, -0.0, id as f32], [0.0; 3]))).collect();
    let Some(Shape::Aabb(aabb)) = reloaded(&scene).get(39) else { panic!("it is a box") };
    assert_eq!(aabb.min.map(f32::to_bits), [odd, -0.0, 39.0].map(f32::to_bits));
}
