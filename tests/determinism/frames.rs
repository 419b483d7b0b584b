//! The parts of the run that last from frame to frame: pairs and views.

use alloc::vec::Vec;

use cullet::{Aabb, Aabbs, Broadphase, PairFinder, PairOptions, Properties, Scene};
use cullet::{Sphere, Spheres, View, Visibility};

use super::Setup;
use super::digest::{Digest, Order};
use super::world::{Kind, World};

/// Enough for threads to share a join, and the search for a seventh of them.
const LEN: usize = 5000;

/// How many objects change in each frame.
const CHANGES: [usize; 5] = [LEN, 600, 5, LEN / 2, 40];

pub fn pairs(setup: Setup, world: &mut World, digest: &mut Digest) {
    let options = PairOptions::new().simd(setup.level);
    #[cfg(feature = "parallel")]
    let options = if setup.parallel { options.parallel() } else { options };

    let boxes: Aabbs = (0..26_000).map(|index| at::<Aabb>(world, index)).collect();
    let balls: Spheres = (0..LEN).map(|index| at::<Sphere>(world, index)).collect();
    let mut finder = PairFinder::new();
    digest.list(finder.find(&boxes, &options).unwrap(), Order::OfTree);
    digest.list(finder.find(&balls, &options.contact_distance(0.25)).unwrap(), Order::OfTree);
    digest.list(finder.find((&balls, &boxes.range(100..3000)), &options).unwrap(), Order::OfTree);

    let predicate = |a: u32, b: u32| !(a ^ b).is_multiple_of(7);
    let filtered = options.contact_distance(0.125).separate(2, 6).filter(&predicate);
    let (mut scene, mut broadphases) = (Scene::new(), [Broadphase::new(), Broadphase::new()]);
    for count in CHANGES {
        change(setup, world, &mut scene, count);
        for (broadphase, options) in broadphases.iter_mut().zip([&options, &filtered]) {
            broadphase.update(&scene, options).unwrap();
            let events = broadphase.events();
            [events.began, events.ended, events.pairs]
                .into_iter()
                .for_each(|list| digest.list(list, Order::OfTree));
        }
    }
}

pub fn views(setup: Setup, world: &mut World, digest: &mut Digest) {
    let mut visibility = Visibility::new();
    visibility.set_any(true);
    visibility.set_simd(setup.level);
    #[cfg(feature = "parallel")]
    visibility.set_parallel(setup.parallel);

    let mut volumes = Vec::new();
    for _ in 0..7 {
        let index = world.below(LEN);
        let (place, direction) = (world.place(index), world.vector());
        volumes.extend(View::point_light(place, 2.0 + world.unit() * 9.0).unwrap());
        volumes.push(View::spot_light(place, direction, world.unit() * 1.5, 20.0).unwrap());
        volumes.push(View::cascade([place, place + world.vector() * 9.0], direction).unwrap());
    }
    let (mut scene, mut visibility) = (Scene::new(), visibility);
    for count in CHANGES {
        change(setup, world, &mut scene, count);
        let eye = world.vector() * 8.0;
        let dress = |(index, view): (usize, &View)| match index % 5 {
            0 => view.clone().with_history().with_origin(eye),
            1 => view.clone().with_order(eye).with_layers(5),
            2 => view.clone().with_origin(eye).with_min_angle(0.1).with_bits(),
            3 => view.clone().with_history().with_min_size(2.0),
            _ => view.clone(),
        };
        scene.cull_views(
            &volumes.iter().enumerate().map(dress).collect::<Vec<_>>(),
            &mut visibility,
        );
        for (index, seen) in visibility.views().iter().enumerate() {
            let front_to_back = index % 5 == 1;
            digest.list(seen.ids(), if front_to_back { Order::Promised } else { Order::OfTree });
            let history = [seen.entered(), seen.left()];
            history.into_iter().flatten().for_each(|list| digest.list(list, Order::Promised));
            seen.bits().into_iter().for_each(|bits| digest.bits(bits));
            digest.word((seen.changed() == Some(true)).into());
        }
        digest.bits(visibility.any().unwrap());
    }
}

fn at<T: Kind>(world: &mut World, index: usize) -> T {
    let place = world.place(index);
    let shape = T::around(world, place);
    if world.one_in(2000) { world.spoil(shape) } else { shape }
}

/// Replaces or removes `count` objects.
fn change(setup: Setup, world: &mut World, scene: &mut Scene, count: usize) {
    let mut edit = setup.edit(scene);
    for step in 0..count {
        let index = if count == LEN { step } else { world.below(LEN) };
        let (id, place) = (index as u32, world.place(index));
        match world.below(400) {
            0 => edit.set(id, world.spoilt_shape(place)),
            1..20 => _ = edit.remove(id),
            20..120 => {
                let properties = Properties::new()
                    .with_layers(world.pick(&[1, 2, 5, 0]))
                    .with_static(world.one_in(2))
                    .with_hidden(world.one_in(8))
                    .with_never_culled(world.one_in(50))
                    .with_range(world.pick(&[0.0, 0.0, 15.0]), world.pick(&[30.0, f32::INFINITY]));
                edit.set_with(id, world.shape(place), properties);
            }
            _ => edit.set(id, world.shape(place)),
        }
    }
}
