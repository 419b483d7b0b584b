//! Any bytes with a right checksum: they are refused, or what loads answers as the reference does.
//! The fuzzer shares this.

use cullet::{
    Aabb, Broadphase, HeightField, Hull, Ids, Manifolds, Mesh, PairFinder, PairOptions, Queries,
    Ray, Scene, Shape, Sphere, Triangle, View, Visibility, reference,
};

/// Gives `bytes` the length and the checksum that suit them.
pub fn reseal(bytes: &mut [u8]) {
    let len = bytes.len();
    if len >= 32 {
        bytes[20..28].copy_from_slice(&(len as u64).to_le_bytes());
        let checksum = crc32fast::hash(&bytes[..len - 4]);
        bytes[len - 4..].copy_from_slice(&checksum.to_le_bytes());
    }
}

/// Returns whether they load as anything.
pub fn try_loading(bytes: &[u8]) -> bool {
    let mesh = |mesh: Mesh| {
        use_surface(&mesh, &mesh.placed(&TURN).into(), mesh.len(), |index| mesh.triangle(index))
    };
    let field = |field: HeightField| {
        let count = 2 * field.size().map(|side| side - 1).iter().product::<usize>();
        use_surface(&field, &field.placed(&TURN).into(), count, |index| field.triangle(index));
    };
    Scene::from_bytes(bytes).map(use_scene).is_ok()
        || Mesh::from_bytes(bytes).map(mesh).is_ok()
        || HeightField::from_bytes(bytes).map(field).is_ok()
        || Hull::from_bytes(bytes).map(use_hull).is_ok()
        || Broadphase::from_bytes(bytes).map(use_broadphase).is_ok()
}

const TURN: [f32; 12] = [0.6, 0.8, 0.0, -0.8, 0.6, 0.0, 0.0, 0.0, 1.0, 0.0, 0.1, 0.0];

fn check_overlaps(scene: &Scene, objects: &[(u32, Shape)]) {
    let (all, mut ids) = (|| objects.iter().map(|(id, shape)| (*id, shape)), Ids::new());
    let everywhere = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]);
    let some = objects.iter().step_by(objects.len() / 6 + 1).map(|it| it.1.bounds());
    for aabb in some.chain([everywhere]) {
        scene.query().sorted().overlap(aabb, &mut ids);
        let mut expected = reference::overlap(all(), aabb);
        expected.sort_unstable();
        assert_eq!(*ids, expected, "{aabb:?}");
    }
}

fn use_scene(mut scene: Scene) {
    let check = |scene: &Scene| {
        let objects: Vec<_> = scene.iter().collect();
        assert!(objects.len() == scene.len() && objects.iter().all(|it| scene.contains(it.0)));
        check_overlaps(scene, &objects);
        let ray = Ray::new([4090.0, 3.0, 0.0], [1.0, -0.1, 0.0]);
        assert_eq!(scene.cast(&ray), reference::cast(objects, &ray));
    };
    check(&scene);
    let mut visibility = Visibility::new();
    let lamp = View::point_light([4099.0, 5.0, 2.0], 30.0).unwrap();
    let view = lamp[3].clone().with_origin([4099.0; 3]).with_levels().with_history();
    scene.cull_views(&[view.clone(), view.clone().with_occlusion().unwrap()], &mut visibility);
    let mut seen = visibility.views()[0].ids().to_vec();
    let objects = scene.iter().map(|(id, shape)| (id, shape, scene.properties(id).unwrap()));
    let mut expected = reference::cull_view(objects, &view);
    [&mut seen, &mut expected].into_iter().for_each(|ids| ids.sort_unstable());
    assert_eq!(seen, expected);

    // Upkeep goes on from what the bytes say.
    let ids: Vec<_> = scene.iter().map(|object| object.0).step_by(5).collect();
    for (step, &id) in (0..9).zip(ids.iter().cycle()) {
        let ball = |id: u32| (id, Sphere::new([id as f32, step as f32, 0.0], 0.5));
        scene.edit().extend(ids.iter().copied().map(ball).chain([ball(1000 + step)]));
        scene.edit().remove(id);
    }
    scene.shift([-4096.0, 0.3, 0.0]).unwrap();
    scene.chunks().collect::<Vec<_>>().into_iter().for_each(|key| _ = scene.edit().detach(key));
    check(&Scene::from_bytes(&scene.to_bytes()).expect("what was saved loads"));
}

fn use_surface(
    surface: &impl Queries,
    placed: &Shape,
    count: usize,
    triangle: impl Fn(u32) -> Option<Triangle>,
) {
    let mut ids = Ids::new();
    for (index, triangle) in (0..count as u32).filter_map(|index| Some((index, triangle(index)?))) {
        surface.overlap(triangle.corners[index as usize % 3], &mut ids);
        assert_eq!(ids.iter().filter(|&&id| id == index).count(), 1, "{triangle:?}");
    }
    let scene: Scene = [(0, placed)].into_iter().collect();
    scene.contacts(Sphere::new([1.0, 0.5, 1.0], 1.0), 0.1, &mut Manifolds::new());
    assert!(Scene::from_bytes(&scene.to_bytes()).unwrap().get(0).as_ref() == Some(placed));
}

fn use_hull(hull: Hull) {
    let (scene, mut manifolds): (Scene, _) = ([(0, &hull)].into_iter().collect(), Manifolds::new());
    for &vertex in hull.vertices().iter().take(8).filter(|it| it.iter().all(|v| v.abs() < 1e3)) {
        let near = Aabb::from_center_half_size(vertex, [0.4; 3]);
        for shape in [near.into(), Shape::from(hull.placed(&TURN))] {
            scene.contacts(&shape, 0.0, &mut manifolds);
            let touches = shape.overlaps(&hull);
            assert!(!touches || manifolds.iter().any(|it| !it.points().is_empty()), "{shape:?}");
        }
    }
}

fn use_broadphase(mut broadphase: Broadphase) {
    let ball = |x| Sphere::new([x, 0.0, 0.0], 0.6);
    let mut scene: Scene = (0..9).map(|id| (id, ball(id as f32))).collect();
    let options = PairOptions::new();
    for x in [9.0, 3.5] {
        scene.edit().set(4, ball(x));
        broadphase.update(&scene, &options).unwrap();
        let mut expected = PairFinder::new().find(&scene, &options).unwrap().to_vec();
        let mut pairs = broadphase.events().pairs.to_vec();
        [&mut pairs, &mut expected].into_iter().for_each(|pairs| pairs.sort_unstable());
        assert_eq!(pairs, expected);
    }
}
