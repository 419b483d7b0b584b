//! Nothing keeps a hull alive once its object has let go of it.

use cullet::{
    Aabb, Broadphase, Hull, Ids, Manifolds, PairFinder, PairOptions, Properties, Queries,
};
use cullet::{Scene, Shape, Sphere, View, Visibility};
use glam::Vec3;

use crate::common::{EVERYWHERE, Rng, held_bytes};
use crate::cube;
use crate::model::set_moving;

/// The ids of the objects that share the hull, among 600.
const OWNERS: [u32; 4] = [0, 7, 300, 599];

fn rock() -> Hull {
    Hull::new([Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_ONE]).unwrap()
}

fn spot(id: u32) -> Vec3 {
    Rng::new(id.into()).vector() * 6.0
}

fn quarry(hull: &Hull) -> Scene {
    let shape = |id| match OWNERS.contains(&id) {
        true => Shape::from(hull).translated(spot(id)),
        false => cube(spot(id), 0.5),
    };
    (0..600).map(|id| (id, shape(id))).collect()
}

/// Whether this was the last handle.
fn is_freed_with(hull: Hull) -> bool {
    held_bytes(hull) > 0
}

fn shift(scene: &mut Scene, by: f32) {
    let moved: Vec<_> =
        scene.iter().map(|(id, shape)| (id, shape.translated(spot(id + 1) * by))).collect();
    scene.edit().extend(moved);
    // A query makes the movers' tree.
    scene.overlap(EVERYWHERE, &mut Ids::new());
}

type Step = (&'static str, fn(&mut Scene));

/// Each leaves the objects in the scene.
const PASTS: [Step; 7] = [
    ("built", |_| {}),
    ("nudged", |scene| shift(scene, 0.01)),
    ("some moving", |scene| set_moving(scene, |id| id % 7 == 0)),
    ("moving", |scene| (0..12).for_each(|_| shift(scene, 0.5))),
    ("rebuilt", |scene| scene.edit().extend((600..6000).map(|id| (id, spot(id))))),
    ("rested", |scene| {
        (0..4).for_each(|_| shift(scene, 0.01));
        (0..800).for_each(|_| scene.edit().commit());
    }),
    ("thinned", |scene| {
        scene.edit().remove_each((0..600).filter(|id| !OWNERS.contains(id)));
        scene.shrink_to_fit();
    }),
];

/// Each takes the hull from all of them.
const PARTINGS: [Step; 9] = [
    ("remove", |scene| OWNERS.into_iter().for_each(|id| _ = scene.edit().remove(id))),
    ("remove_each", |scene| _ = scene.edit().remove_each(0..600)),
    ("clear", |scene| scene.edit().clear()),
    ("a box", |scene| scene.edit().extend(OWNERS.map(|id| (id, cube(spot(id), 0.5))))),
    ("a sphere", |scene| scene.edit().extend(OWNERS.map(|id| (id, Sphere::new(spot(id), 0.5))))),
    ("an invalid box", |scene| scene.edit().extend(OWNERS.map(|id| (id, Aabb::EMPTY)))),
    ("an equal hull", |scene| {
        let twin = rock();
        scene.edit().extend(OWNERS.map(|id| (id, Shape::from(&twin).translated(spot(id) + 0.1))));
    }),
    ("set_all", |scene| scene.edit().set_all(|id| Some(cube(spot(id), 0.4)))),
    ("set_with", |scene| {
        scene.edit().extend(OWNERS.map(|id| (id, spot(id), Properties::new().with_layers(2))))
    }),
];

#[test]
fn a_scene_keeps_a_hull_until_its_last_object_is_removed_or_replaced() {
    for (past, live) in PASTS {
        let hull = rock();
        let mut scene = quarry(&hull);
        live(&mut scene);
        assert!(!is_freed_with(hull), "{past}");
        for (parting, part) in PARTINGS {
            let hull = rock();
            let mut scene = quarry(&hull);
            live(&mut scene);
            part(&mut scene);
            assert!(is_freed_with(hull), "{past}, then {parting}");
        }
    }
}

#[test]
fn an_invalid_placement_and_an_occluder_are_freed_too() {
    let uses: [fn(&mut Scene, &Hull); 3] = [
        |scene, hull| scene.edit().set(7, hull.placed(&[f32::NAN; 12])),
        |scene, hull| _ = scene.edit().set_occluder(7, hull),
        |scene, hull| {
            scene.edit().set(7, hull);
            scene.edit().set_occluder(7, cube(Vec3::ZERO, 0.1));
        },
    ];
    for (index, give) in uses.into_iter().enumerate() {
        let (mut scene, hull) = (quarry(&rock()), rock());
        give(&mut scene, &hull);
        scene.edit().remove(7);
        assert!(is_freed_with(hull), "use {index}");
    }
}

#[test]
fn no_search_and_no_output_keeps_a_hull() {
    for (past, live) in PASTS {
        let (hull, options) = (rock(), PairOptions::new().contact_distance(0.1));
        let (mut finder, mut broadphase) = (PairFinder::new(), Broadphase::new());
        let (mut visibility, mut manifolds) = (Visibility::new(), Manifolds::new());
        let lamp = View::spot_light(Vec3::X * 20.0, Vec3::NEG_X, 1.0, 99.0).unwrap();
        let views = [lamp.with_occlusion().unwrap().with_history()];
        let mut scene = quarry(&hull);
        live(&mut scene);
        // The second update follows the few that have changed.
        for layers in [1, 3] {
            let solid = Properties::new().with_occludes(true).with_layers(layers);
            OWNERS.into_iter().for_each(|id| _ = scene.edit().set_properties(id, solid));
            broadphase.update(&scene, &options).unwrap();
            scene.cull_views(&views, &mut visibility);
        }
        scene.contacts_of(finder.find(&scene, &options).unwrap(), 0.1, &mut manifolds);
        scene.contacts(&hull, 9.0, &mut manifolds);
        drop(scene);
        assert!(is_freed_with(hull) && !manifolds.is_empty(), "{past}");
    }
}
