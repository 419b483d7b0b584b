//! Stores, scenes, and the pairs in them.

use std::ops::ControlFlow;

use cullet::{Aabb, Aabbs, Bits, Broadphase, Character, Circle, Columns, DepthRange, Edit};
use cullet::{Element, Error, Events, Frustum, HeightField, Hit, Hits, Hull, Ids};
use cullet::{Instances, Lists, Mesh, Obb, Obbs, PairFinder, PairOptions, PairSource, Properties};
use cullet::{Queries, Scene, Shape, SimdLevel, Sphere, Spheres, Store, Sun};

use crate::queries::verbs;
use crate::{ORIGIN, Outcome, SHIFT, UP, ball, balls, beyond};

#[test]
fn stores_and_columns() -> Outcome {
    fn copy<T: Element>(store: &Store<T>) -> Store<T> {
        store.iter().collect()
    }
    let mut store = Spheres::new();
    store.refill([ball(0), ball(2)]);
    assert_eq!(store.push(Circle::new([9.0, 0.0], 1.0)), 2);
    store.set(1, ball(1));
    store.extend([ball(0)]);
    assert_eq!((store.swap_remove(3), store.get(1), store.len()), (ball(0), Some(ball(1)), 3));
    store.shrink_to_fit();
    verbs(&copy(&store));
    verbs(&Columns::from(&store));
    let part: Columns<Sphere> = store.range(1..).range(..=1);
    assert!(part.len() == 1 && !part.is_empty() && part.iter().eq(part.get(1)));
    store.clear();
    assert!(store.is_empty() && Aabbs::default().is_empty());

    let (zeros, ones) = ([0.0; 3], [1.0; 3]);
    verbs(&Columns::spheres([&[3.0, 5.0, 9.0], &zeros, &zeros], &ones)?);
    let cube = Aabb::new(zeros, ones);
    assert_eq!(Columns::aabbs([&zeros; 3], [&ones; 3])?.get(2), Some(cube));
    let transform = SHIFT.map(|value| [value; 3]);
    let transform = transform.each_ref().map(|column| column.as_slice());
    let columns = Columns::obbs([&zeros; 3], [&ones; 3], transform)?;
    let (obbs, mut bounds): (Obbs, _) = (columns.iter().collect(), Aabbs::new());
    bounds.refill_bounds(columns);
    bounds.refill_bounds(&obbs);
    assert_eq!(bounds.get(2), Some(cube.transformed(&SHIFT)));
    Ok(())
}

#[test]
fn scenes() {
    let special = Properties::new()
        .with_layers(6)
        .with_static(true)
        .with_hidden(true)
        .with_never_culled(true)
        .with_range(1.0, 2.0);
    let Properties { layers, is_static, hidden, never_culled, range, .. } = special;
    assert!(layers == 6 && is_static && hidden && never_culled && range == [1.0, 2.0]);
    assert_eq!([special, special.with_anchor(UP)].map(|it| it.anchor), [None, Some(UP)]);

    let mut scene = Scene::new();
    let mut edit: Edit = scene.edit();
    edit.set(0, ORIGIN);
    edit.set_with(1, ball(1), special);
    edit.extend([(2, ball(2)), (7, ball(2))]);
    edit.extend([(8, ball(2), special), (9, ball(2), special)]);
    assert_eq!((edit.get(8), edit.properties(8)), (Some(ball(2).into()), Some(special)));
    assert!(edit.set_properties(1, Properties::default()) && edit.remove(7));
    assert_eq!(edit.remove_each(7..10), 2);
    edit.set_all(|id| (id == 0).then(|| ball(0)));
    edit.commit();
    #[cfg(feature = "parallel")]
    scene.edit().parallel().par_set_all(|id| Some(ball(id)));
    scene.shrink_to_fit();
    verbs(&scene);
    verbs(&balls().collect::<Scene>().query());

    assert_eq!((scene.len(), scene.iter().count(), scene.get(1)), (3, 3, Some(ball(1).into())));
    let marked: Scene = [(4, ORIGIN, special)].into_iter().collect();
    assert_eq!(marked.properties(4), Some(special));
    scene.edit().clear();
    assert!(scene.is_empty() && Scene::default().len() < Scene::MAX_LEN);
}

#[test]
fn worlds() -> Outcome {
    let (mut scene, chunk) =
        (Scene::new(), Scene::from_bytes(&Scene::from_iter(balls()).to_bytes())?);
    scene.edit().attach(9, &chunk, [0.0, 1.0])?;
    scene.shift([0.0, 1.0])?;
    assert_eq!((Vec::from_iter(scene.chunks()), scene.total_shift()), (vec![9], UP.map(f64::from)));
    assert!(matches!(scene.edit().attach(8, &chunk, UP), Err(Error::IdInUse { id: 0, .. })));
    assert_eq!(scene.chunk(9).count(), chunk.len());
    assert!(scene.edit().detach(9));
    let (mut player, sun) =
        (Character::new(ORIGIN), Sun::new(UP, Aabb::EMPTY, DepthRange::ZeroToOne)?);
    player.shift(UP);
    assert!(player.position() == UP && sun.with_shift(scene.total_shift()) != sun);
    assert!(PairFinder::new().find((&scene, &chunk), &PairOptions::new())?.is_empty());
    let errors = [
        Mesh::from_bytes(&[]).err(),
        HeightField::from_bytes(&Hull::new([UP])?.to_bytes()).err(),
        Broadphase::from_bytes(&[&Broadphase::new().to_bytes()[..], &[0]].concat()).err(),
    ];
    assert!(matches!(
        errors,
        [Some(Error::CutShort { given: 0, .. }), Some(Error::NotSaved(_)), Some(Error::Damaged(_))]
    ));
    Ok(())
}

#[test]
fn pairs() -> Outcome {
    fn count(source: impl PairSource, options: &PairOptions) -> Result<usize, Error> {
        PairFinder::default().find(source, options).map(<[[u32; 2]]>::len)
    }
    let (scene, store): (Scene, Spheres) = (balls().collect(), (0..3).map(ball).collect());
    let options = PairOptions::new().separate(!0, !0).unite(1, 1).limit(99).simd(SimdLevel::best());
    #[cfg(feature = "parallel")]
    let options = options.parallel();
    assert_eq!(count(&store, &options.contact_distance(2.0))?, 2);
    assert_eq!(count(&store.range(..), &options.filter(&|a, b| a + b > 1))?, 0);
    assert_eq!(count((&store, &store.range(2..)), &PairOptions::default())?, 1);
    let mut finder = PairFinder::new();
    finder.shrink_to_fit();
    assert_eq!(finder.visit(&scene, &options, ControlFlow::Break)?, Some([0, 1]));

    let mut broadphase = Broadphase::new();
    broadphase.refresh();
    broadphase.update(&scene, &options.filter_version(1))?;
    broadphase.shrink_to_fit();
    let Events { began, ended, pairs, .. } = broadphase.events();
    assert!(began == [[0, 1]] && ended.is_empty() && pairs == began);
    assert_ne!(broadphase.pairs(), Broadphase::default().pairs());
    Ok(())
}

#[test]
fn conveniences() -> Outcome {
    let mut scene = Scene::with_capacity(100);
    assert_eq!(scene.bounds(), Aabb::EMPTY);
    scene.edit().extend(balls());
    assert!(scene.contains(2) && !scene.contains(3) && (&scene).into_iter().len() == 3);
    assert_eq!(scene.bounds(), Aabb::new([2.0, -1.0, -1.0], [10.0, 1.0, 1.0]));

    let mut store = Spheres::with_capacity(1);
    store.reserve(2);
    store.extend((0..3).map(ball));
    assert!((&store).into_iter().eq(store.range(..)));
    let instances = Instances::new(3, ball);
    assert!(instances.len() == 3 && !instances.is_empty() && instances.get(1) == Some(ball(1)));
    verbs(&instances);

    let (mut vec, mut ids, mut bits, mut hits) = (Vec::new(), Ids::new(), Bits::new(), Hits::new());
    store.cull(&beyond(), &mut vec);
    store.overlap([4.0, 0.0], &mut ids);
    store.overlap(glam::Vec2::new(4.0, 0.0), &mut bits);
    store.nearest([9.0, 5.0], 1, 9.0, &mut hits);
    assert!(vec == [1, 2] && ids.clone().into_iter().eq(&bits) && ids.into_vec() == [0, 1]);
    assert!(
        hits[0] == Hit { id: 2, t: 4.0 } && store.overlap_any(ball(0)) && !scene.overlap_any(UP)
    );
    let mut lists = Lists::new();
    store.overlap_each(&[ball(2)], &mut lists);
    assert!((&lists).into_iter().eq([[2]]));

    let cube = Aabb::new([-1.0; 3], [1.0; 3]);
    let shifted =
        [Shape::from(cube), Obb::from(cube).into()].map(|it| it.translated([5.0, 0.0, 0.0]));
    assert_eq!(
        shifted,
        [
            Aabb::new([4.0, -1.0, -1.0], [6.0, 1.0, 1.0]).into(),
            Obb::from_local(cube, &SHIFT).into()
        ]
    );
    let lens =
        glam::camera::rh::proj::directx::perspective(std::f32::consts::FRAC_PI_2, 2.0, 1.0, 8.0);
    let corners =
        Frustum::from_view_projection(lens.as_ref(), DepthRange::ZeroToOne)?.corners().unwrap();
    assert!(glam::Vec3::from(corners[7]).abs_diff_eq([16.0, 8.0, -8.0].into(), 1e-4));
    Ok(())
}
