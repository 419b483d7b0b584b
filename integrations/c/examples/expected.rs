//! Prints what `tests/client/frame.c` and `threads.cpp` must print, from the Rust interface alone.

use cullet::*;

const CAMERA: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 1., 0., 0., -1., 0.];
const HALF: [f32; 3] = [1.0, 2.0, 3.0];
const COUNT: u32 = 300;

fn at(i: u32, frame: u32) -> [f32; 3] {
    [0, 1, 2].map(|k| ((i * i * (k + 3) + i * 17 + frame * (i % 5)) % (41 + 2 * k)) as f32 - 20.0)
}

fn show<T: bytemuck::Pod>(label: &str, data: &[T]) {
    let words: &[u32] = bytemuck::cast_slice(data);
    let hash = words.iter().fold(0u32, |hash, &word| hash.wrapping_mul(31).wrapping_add(word));
    println!("{label} {} {hash}", words.len());
}

fn casts<C: Cast>(query: Query, casts: [C; 8], normal: impl Fn(&C, u32) -> Option<[f32; 3]>) {
    let miss = Hit { id: u32::MAX, t: -1.0 };
    show("first", &casts.each_ref().map(|cast| query.cast(cast).unwrap_or(miss)));
    let normals = casts.each_ref().map(|cast| normal(cast, query.cast(cast)?.id));
    show("normals", &normals.map(Option::unwrap_or_default));
    let mut hits = Lists::new();
    query.cast_all_each(&casts, &mut hits);
    show("all", hits.as_flattened());
}

fn main() -> Result<(), Error> {
    let frustum = Frustum::from_view_projection(&CAMERA, DepthRange::ZeroToOne)?;
    let views = [
        View::frustum(frustum.clone()).with_layers(2),
        View::spot_light([0.0; 3], [0.0, 1.0, 0.0], 1.0, 20.0)?,
        View::point_light([0.0; 3], 20.0)?[3].clone(),
    ]
    .map(View::with_history);
    let (mut scene, mut visibility, mut pairs) =
        (Scene::new(), Visibility::new(), Broadphase::new());
    let mut ids = Ids::new();
    for frame in 0..2 {
        let ball = |i| Sphere::new(at(i, frame), (1 + i % 3) as f32);
        let obb = |i| Obb::new(at(i, frame), HALF, [1.0, 2.0, 3.0, i as f32]);
        let mut ask = |query: Query, shape: &dyn Fn(u32) -> Option<Shape>| {
            let (query, few) = (query.sorted().filter(&|id| id % 3 != 0), [0, 1, 2, 3, 4, 5, 6, 7]);
            let (mut lists, mut hits) = (Lists::new(), Lists::new());
            query.cull(&frustum, &mut ids);
            show("cull", &ids);
            query.overlap_each(&few.map(obb)[1..], &mut lists);
            show("overlap", lists.as_flattened());
            query.nearest_each(&few.map(|i| at(i, frame)), 4, 9.0, &mut hits);
            show("nearest", hits.as_flattened());
            casts(query, few.map(|i| Ray::new(at(i, frame), HALF)), |c, id| c.normal(shape(id)?));
            casts(query, few.map(|i| Sweep::sphere(ball(i), HALF)), |c, id| c.normal(shape(id)?));
        };
        if frame == 0 {
            ask((0..COUNT).map(ball).collect::<Spheres>().query(), &|id| Some(ball(id).into()));
        } else {
            ask((0..COUNT).map(obb).collect::<Obbs>().query(), &|id| Some(obb(id).into()));
        }
        let mut edit = scene.edit();
        edit.extend((0..COUNT).map(|i| (7 * i, ball(i))));
        for i in 0..COUNT {
            edit.set_properties(7 * i, Properties::new().with_layers(1 << (i % 2)));
        }
        edit.remove_each((0..5).map(|i| 7 * i));
        edit.commit();
        ask(scene.query().layers(2), &|id| scene.get(id));

        scene.cull_views(&views, &mut visibility);
        pairs.update(&scene, &PairOptions::new().contact_distance(0.5).separate(1, 1))?;
        let events = pairs.events();
        for (list, pairs) in [events.pairs, events.began, events.ended].into_iter().enumerate() {
            for seen in visibility.views() {
                show("view", [Some(seen.ids()), seen.entered(), seen.left()][list].unwrap());
            }
            show("pairs", pairs);
        }
    }
    let boxes: Aabbs = (0..COUNT).map(|i| Aabb::from_center_half_size(at(i, 1), HALF)).collect();
    boxes.cull(&frustum, &mut ids);
    show("threads", &ids);
    Ok(())
}
