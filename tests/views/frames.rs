//! Every result of every view over many frames, against the reference.

use std::collections::BTreeSet;

use cullet::{Reason, Seen, SimdLevel, Sphere, Visibility, reference};

use crate::common::{Form, World, sort_spatially};
use crate::spec::{Spec, distance};
use crate::stage::{Cast, Stage};

type Set = BTreeSet<u32>;

/// What `spec` sees, on which the reference, `explain` and the documentation must agree.
fn expected(stage: &Stage, spec: &Spec) -> Set {
    let (view, objects) = (spec.view(), stage.objects.iter());
    let objects = objects.map(|(&id, &(shape, properties))| (id, shape, properties));
    let ids: Set = reference::cull_view(objects.clone(), &view).into_iter().collect();
    for (id, shape, properties) in objects {
        let answers =
            [spec.sees(shape, properties), stage.scene.explain(id, &view) == Reason::Kept];
        assert_eq!(answers, [ids.contains(&id); 2], "{shape:?} {properties:?} in {spec:?}");
    }
    ids
}

fn check_ids(seen: &Seen, stage: &Stage, spec: &Spec, expected: &Set) {
    let found: Set = seen.ids().iter().copied().collect();
    if let Some(id) = found.symmetric_difference(expected).next() {
        let reason = stage.scene.explain(*id, &spec.view());
        panic!("{id} is wrong: {reason:?} for {:?} in {spec:?}", stage.objects.get(id));
    }
    assert_eq!(seen.ids().len(), expected.len(), "an id is listed twice");
    assert_eq!(seen.bits().map(|bits| bits.iter().collect()), spec.bits.then_some(found));
    if let Some(eye) = spec.eye {
        let rank = |&id: &u32| (distance(&stage.objects[&id].0.bounds(), eye), id);
        assert!(seen.ids().is_sorted_by_key(rank), "not front to back in {spec:?}");
    }
}

/// `before` is the last frame's view at this index and what it saw, if it had history. `exact`
/// says that the scene still knows what was edited.
fn check_history(
    seen: &Seen,
    now: &(Spec, Set),
    before: Option<&(Spec, Set)>,
    edited: &Set,
    exact: bool,
) {
    let (spec, ids) = now;
    if !spec.history {
        return assert_eq!((seen.entered(), seen.left(), seen.changed()), (None, None, None));
    }
    let old = before.map_or_else(Set::new, |before| before.1.clone());
    assert!(seen.entered().unwrap().iter().eq(ids.difference(&old)));
    assert!(seen.left().unwrap().iter().eq(old.difference(ids)));
    let same_volume =
        before.is_some_and(|(old, _)| old.frustum == spec.frustum && old.sphere == spec.sphere);
    let stale = !same_volume || *ids != old || !ids.is_disjoint(edited);
    assert!(seen.changed() == Some(stale) || !stale && !exact, "stale is {stale} for {spec:?}");
}

/// Changes some views in part or in whole, and sometimes the length of the list.
fn vary(specs: &mut Vec<Spec>, world: &mut World) {
    if specs.is_empty() || world.rng.one_in(4) {
        specs.resize_with(world.rng.pick(&[0, 3, 9, 12, 12]), || Spec::random(world));
    }
    for spec in specs {
        let other = Spec::random(world);
        match world.rng.below(16) {
            0..3 => *spec = other,
            3 => (spec.history, spec.bits) = (other.history, other.bits),
            4 => (spec.origin, spec.eye) = (other.origin, other.eye),
            5 => spec.sphere = other.sphere,
            6 => spec.layers = other.layers,
            _ => {}
        }
    }
}

/// Returns how many ids were seen in all.
fn follow(mut stage: Stage, frames: usize) -> usize {
    let on = |level| Visibility::new().with_any().simd(level);
    let mut outputs: Vec<_> = SimdLevel::available().map(on).collect();
    let (mut specs, mut last, mut total) = (Vec::new(), Vec::<(Spec, Set)>::new(), 0);
    for _ in 0..frames {
        let objects = stage.objects.clone();
        stage.edited.clear();
        let few = stage.play();
        // An edit that ends where it began may count as a change, and need not.
        let state = |object: Option<_>| format!("{object:?}");
        let differs = |id: &u32| state(objects.get(id)) != state(stage.objects.get(id));
        let edited: Set = stage.edited.iter().copied().filter(differs).collect();
        vary(&mut specs, &mut stage.world);

        let views: Vec<_> = specs.iter().map(Spec::view).collect();
        let now: Vec<_> = specs.iter().map(|spec| (spec.clone(), expected(&stage, spec))).collect();
        let any: Set = now.iter().flat_map(|view| &view.1).copied().collect();
        outputs.iter_mut().for_each(|output| stage.scene.cull_views(&views, output));
        for output in &outputs {
            assert_eq!(output.views().len(), views.len());
            assert!(output.any().unwrap().iter().eq(any.iter().copied()));
            for (index, (seen, now)) in output.views().iter().zip(&now).enumerate() {
                check_ids(seen, &stage, &now.0, &now.1);
                let before = last.get(index).filter(|before| before.0.history);
                let exact = few && now.1.is_disjoint(&stage.edited);
                check_history(seen, now, before, &edited, exact);
                assert_eq!(seen.ids(), outputs[0].views()[index].ids(), "levels differ in order");
            }
        }
        total += now.iter().map(|view| view.1.len()).sum::<usize>();
        last = now;
    }
    total
}

#[test]
fn plain_objects_are_seen_as_the_reference_says() {
    for (seed, forms) in (0..).zip([&[Form::Aabb], &[Form::Sphere], &[Form::Obb]]) {
        let stage = Stage::new(World::varied(seed), Cast { forms, ..Cast::BOXES }, 600);
        assert!(follow(stage, 25) > 3_000);
    }
}

#[test]
fn mixed_objects_with_properties_are_seen_as_the_reference_says() {
    for seed in 10..18 {
        assert!(follow(Stage::new(World::varied(seed), Cast::MIXED, 500), 25) > 3_000);
    }
}

#[test]
fn tiny_scenes_and_extreme_scales_are_seen_as_the_reference_says() {
    for seed in 0..48 {
        let count = [0, 1, 2, 7, 15, 16, 17, 60][seed as usize % 8];
        let world = if seed % 3 == 0 { World::new(seed) } else { World::extreme(seed) };
        follow(Stage::new(world, Cast::MIXED, count), 20);
    }
}

/// Small objects make subtrees that lie wholly inside a view, and properties that go by region
/// make subtrees that a filter drops whole.
#[test]
fn filters_hold_in_subtrees_that_are_taken_or_dropped_whole() {
    let mut stage = Stage::new(World::new(7), Cast { nasty: false, ..Cast::MIXED }, 6000);
    let speck = |world: &mut World| Sphere::new(world.point(), world.rng.range(0.0, 1.0));
    let mut shapes: Vec<_> = (0..6000).map(|_| speck(&mut stage.world).into()).collect();
    sort_spatially(&mut shapes);
    let ids: Vec<_> = stage.objects.keys().copied().collect();
    let object = |index: usize| (shapes[index], stage.objects[&ids[index / 150]].1);
    let edits: Vec<_> = (0..6000).map(|index| (ids[index], Some(object(index)))).collect();
    stage.scene.edit().clear();
    stage.commit(&edits);
    assert!(follow(stage, 8) > 10_000);
}
