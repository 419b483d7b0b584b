//! Histories that follow a key.

use std::collections::BTreeMap;

use cullet::{Scene, Sphere, View, Visibility};

use crate::common::{Rng, usage};

/// It sees the one point with this id.
fn lamp(id: u32, key: Option<u64>) -> View {
    key.into_iter().fold(
        View::sphere(Sphere::new([id as f32, 0.0, 0.0], 0.1)).with_history(),
        View::with_history_key,
    )
}

fn points() -> Scene {
    (0..20).map(|id| (id, [id as f32, 0.0, 0.0])).collect()
}

#[test]
fn a_history_goes_with_its_key_and_without_one_with_its_index() {
    let (scene, mut rng, mut visibility) = (points(), Rng::new(5), Visibility::new());
    let mut last = BTreeMap::new();
    for _ in 0..2000 {
        let mut pick = |_| {
            (
                rng.below(3) as u32,
                rng.pick(&[None, None, Some(0), Some(1), Some(1), Some(5), Some(u64::MAX)]),
            )
        };
        let mut lamps: Vec<_> = (0..7).map(&mut pick).collect();
        lamps.truncate(rng.below(8));
        scene.cull_views(
            &Vec::from_iter(lamps.iter().map(|&(id, key)| lamp(id, key))),
            &mut visibility,
        );

        let mut now = BTreeMap::new();
        for (index, (&(id, key), seen)) in lamps.iter().zip(visibility.views()).enumerate() {
            let name = (
                key,
                key.map_or(index, |_| lamps[..index].iter().filter(|it| it.1 == key).count()),
            );
            let before = last.get(&name).copied();
            assert_eq!((seen.ids(), seen.changed()), (&[id][..], Some(before != Some(id))));
            assert_eq!(seen.left().unwrap(), before.filter(|&before| before != id).as_slice());
            now.insert(name, id);
        }
        last = now;
    }
}

#[test]
fn lights_that_change_places_allocate_nothing() {
    let (scene, mut visibility) = (points(), Visibility::new());
    let mut lamps: Vec<_> = (0..20).map(|id| lamp(id, Some(id.into()))).collect();
    for frame in 0..5 {
        lamps.rotate_left(3);
        let calls = usage(|| scene.cull_views(&lamps, &mut visibility)).calls;
        assert!(frame < 2 || calls == 0);
        assert!(visibility.views().iter().all(|seen| seen.changed() == Some(frame == 0)));
    }
}
