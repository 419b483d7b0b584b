//! Every result of every view over many frames, against the reference.

use cullet::{Shape, Sphere};

use crate::common::{Form, World, sort_spatially};
use crate::model::{Change, Mix};
use crate::spec::Spec;
use crate::stage::Stage;
use crate::watch::Watch;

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
            7 => spec.origin = spec.origin.zip(other.origin).map(|(a, b)| a.lerp(b, 0.1)),
            6 => spec.layers = other.layers,
            _ => {}
        }
    }
}

/// Returns how many ids were seen in all.
fn follow(mut stage: Stage, frames: usize) -> usize {
    let (mut watch, mut specs) = (Watch::new(&stage), Vec::new());
    let frame = |_| {
        stage.play();
        vary(&mut specs, &mut stage.model.world);
        watch.check(&stage, &specs)
    };
    (0..frames).map(frame).sum()
}

#[test]
fn plain_objects_are_seen_as_the_reference_says() {
    for (seed, forms) in
        (0..).zip([&[Form::Aabb][..], &[Form::Sphere], &[Form::Obb], &Form::CONVEX])
    {
        let stage = Stage::new(World::varied(seed), Mix { forms, ..Mix::CROWDED_BOXES }, 600);
        assert!(follow(stage, 25) > 3_000);
    }
}

#[test]
fn mixed_objects_with_properties_are_seen_as_the_reference_says() {
    for seed in 10..18 {
        assert!(follow(Stage::new(World::varied(seed), Mix::CROWD, 500), 25) > 3_000);
    }
}

#[test]
fn tiny_scenes_and_extreme_scales_are_seen_as_the_reference_says() {
    for seed in 0..48 {
        let count = [0, 1, 2, 7, 15, 16, 17, 60][seed as usize % 8];
        let world = if seed % 3 == 0 { World::new(seed) } else { World::extreme(seed) };
        follow(Stage::new(world, Mix::CROWD, count), 20);
    }
}

/// Small objects make subtrees that lie wholly inside a view, and properties that go by region
/// make subtrees that a filter drops whole.
#[test]
fn filters_hold_in_subtrees_that_are_taken_or_dropped_whole() {
    let mut stage = Stage::new(World::new(7), Mix { nasty: false, ..Mix::CROWD }, 6000);
    let speck = |world: &mut World| Sphere::new(world.point(), world.rng.range(0.0, 1.0));
    let mut shapes: Vec<Shape> = (0..6000).map(|_| speck(&mut stage.model.world).into()).collect();
    sort_spatially(&mut shapes);
    let ids: Vec<_> = stage.model.objects.keys().copied().collect();
    let set = |index: usize| {
        Change::SetWith(ids[index], shapes[index].clone(), stage.model.objects[&ids[index / 150]].1)
    };
    let changes: Vec<_> = (0..6000).map(set).collect();
    stage.commit([Change::Clear]);
    stage.commit(changes);
    assert!(follow(stage, 8) > 10_000);
}
