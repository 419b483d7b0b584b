//! The pair counts in `pairs.tsv`, and one real step of a simulation.

use cullet::{Aabb, Broadphase, Element, PairFinder, PairOptions, Scene, Shape, Sphere, Store};

use crate::{path, read};

fn sorted(pairs: &[[u32; 2]]) -> Vec<[u32; 2]> {
    let mut pairs = pairs.to_vec();
    pairs.sort_unstable();
    pairs
}

/// The pairs, sorted, on which a store and a scene must agree.
fn pairs_of<T: Element + Into<Shape>>(shapes: &[T]) -> Vec<[u32; 2]> {
    let (store, options): (Store<T>, _) = (shapes.iter().copied().collect(), PairOptions::new());
    let pairs = sorted(PairFinder::new().find(&store, &options).unwrap());
    assert!(pairs.is_sorted_by(|a, b| a < b) && pairs.iter().all(|[a, b]| a < b));
    let mut broadphase = Broadphase::new();
    broadphase.update(&(0..).zip(shapes.iter().copied()).collect(), &options).unwrap();
    assert!(sorted(broadphase.pairs()) == pairs, "a store and a scene differ");
    pairs
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn scenes_have_their_listed_number_of_pairs() {
    let table = std::fs::read_to_string(path("pairs.tsv")).expect("the folder has a pairs.tsv");
    assert!(!table.is_empty(), "pairs.tsv is empty");
    for line in table.lines() {
        let (name, count) = line.split_once('\t').expect("a line has a name and a count");
        let exact: usize = count.parse().expect("a count is a number");
        // Rounding may add up to 0.02% to the pairs of spheres.
        let (found, most) = match name.ends_with(".sphere") {
            true => (pairs_of(&read::<Sphere>(name)).len(), exact + exact.div_ceil(5_000)),
            false => (pairs_of(&read::<Aabb>(name)).len(), exact),
        };
        assert!((exact..=most).contains(&found), "{name} has {found} pairs, not {exact}");
    }
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn events_lead_from_one_frame_of_the_rods_to_the_next() {
    let names = ["rods_0.aabb", "rods_1.aabb"];
    if !names.iter().all(|name| path(name).exists()) {
        return eprintln!("not run: the folder lacks one of {names:?}");
    }
    let [first, second] = names.map(read::<Aabb>);
    let (before, after) = (pairs_of(&first), pairs_of(&second));
    let without = |all: &[[u32; 2]], others: &[[u32; 2]]| -> Vec<_> {
        all.iter().copied().filter(|pair| others.binary_search(pair).is_err()).collect()
    };
    let mut scene: Scene = (0..).zip(first.iter().copied()).collect();
    let (mut broadphase, options) = (Broadphase::new(), PairOptions::new());
    broadphase.update(&scene, &options).unwrap();

    scene.edit().set_all(|id| Some(second[id as usize]));
    broadphase.update(&scene, &options).unwrap();
    let events = broadphase.events();
    assert!(sorted(events.pairs) == after);
    assert!(sorted(events.began) == without(&after, &before));
    assert!(sorted(events.ended) == without(&before, &after));

    // And back, a few at a time, so that they are followed as movers.
    for start in 0..20 {
        scene.edit().extend((0..).zip(first.iter().copied()).skip(start).step_by(20));
        broadphase.update(&scene, &options).unwrap();
    }
    assert!(sorted(broadphase.pairs()) == before);
}
