//! Holding every result of every view to the reference, from one frame to the next.

use std::collections::{BTreeMap, BTreeSet};

use cullet::{Properties, Reason, Seen, Shape, SimdLevel, Visibility, reference};

use crate::model::{same_properties, shape_bits};
use crate::spec::{Spec, distance};
use crate::stage::Stage;

type Set = BTreeSet<u32>;

/// The level of each id, if they were asked for.
type Chosen = BTreeMap<u32, u8>;

/// A [`Visibility`] for each level, and what they should remember of the last frame.
pub struct Watch {
    outputs: Vec<Visibility>,
    last: Vec<(Spec, Set)>,
    last_levels: Vec<Chosen>,
    objects: BTreeMap<u32, (Shape, Properties)>,
}

impl Watch {
    pub fn new(stage: &Stage) -> Self {
        let on = |level| {
            let mut visibility = Visibility::new();
            visibility.set_any(true);
            visibility.set_simd(level);
            visibility
        };
        let outputs = SimdLevel::available().map(on).collect();
        Self {
            outputs,
            last: Vec::new(),
            last_levels: Vec::new(),
            objects: stage.model.objects.clone(),
        }
    }

    /// Culls one frame, and returns how many ids were seen.
    pub fn check(&mut self, stage: &Stage, specs: &[Spec]) -> usize {
        let differs = |id: &u32| match (self.objects.get(id), stage.model.objects.get(id)) {
            (Some(a), Some(b)) => {
                shape_bits(&a.0) != shape_bits(&b.0) || !same_properties(&a.1, &b.1)
            }
            (a, b) => a.is_some() != b.is_some(),
        };
        let edited: Set = stage.model.objects.keys().copied().filter(differs).collect();

        let views: Vec<_> = specs.iter().map(Spec::view).collect();
        let now: Vec<_> = specs.iter().map(|spec| (spec.clone(), expected(stage, spec))).collect();
        let any: Set = now.iter().flat_map(|view| &view.1).copied().collect();
        let before = |index: usize| self.last.get(index).filter(|before| before.0.history);
        let levels_before = |index: usize| before(index).map(|_| &self.last_levels[index]);
        let levels: Vec<_> = now
            .iter()
            .enumerate()
            .map(|(index, now)| chosen(stage, now, levels_before(index)))
            .collect();
        self.outputs.iter_mut().for_each(|output| stage.scene.cull_views(&views, output));
        for output in &self.outputs {
            assert_eq!(output.views().len(), views.len());
            assert!(output.any().unwrap().iter().eq(any.iter().copied()));
            for (index, (seen, now)) in output.views().iter().zip(&now).enumerate() {
                check_ids(seen, stage, &now.0, &now.1);
                let found = seen
                    .levels()
                    .map(|levels| seen.ids().iter().copied().zip(levels.iter().copied()).collect());
                assert_eq!(found.as_ref(), now.0.levels.then_some(&levels[index]), "{:?}", now.0);
                let switched = levels_before(index) != Some(&levels[index]);
                check_history(seen, now, before(index), switched || !now.1.is_disjoint(&edited));
                let best = &self.outputs[0].views()[index];
                assert_eq!(seen.ids(), best.ids(), "levels differ in order");
            }
        }
        self.last_levels = levels;
        (self.last, self.objects) = (now, stage.model.objects.clone());
        self.last.iter().map(|view| view.1.len()).sum()
    }
}

/// What `spec` sees, on which the reference, `explain` and the documentation must agree.
fn expected(stage: &Stage, spec: &Spec) -> Set {
    let (view, objects) = (spec.view(), stage.model.objects.iter());
    let objects = objects.map(|(&id, (shape, properties))| (id, shape, *properties));
    let ids: Set = reference::cull_view(objects.clone(), &view).into_iter().collect();
    for (id, shape, properties) in objects {
        let answers =
            [spec.sees(shape, properties), stage.scene.explain(id, &view) == Reason::Kept];
        assert_eq!(answers, [ids.contains(&id); 2], "{shape:?} {properties:?} in {spec:?}");
    }
    ids
}

fn chosen(stage: &Stage, (spec, ids): &(Spec, Set), before: Option<&Chosen>) -> Chosen {
    let level = |&id: &u32| {
        let (shape, Properties { levels, .. }) = &stage.model.objects[&id];
        (id, spec.level(shape, levels, before.and_then(|before| before.get(&id).copied())))
    };
    ids.iter().filter(|_| spec.levels).map(level).collect()
}

fn check_ids(seen: &Seen, stage: &Stage, spec: &Spec, expected: &Set) {
    let found: Set = seen.ids().iter().copied().collect();
    if let Some(id) = found.symmetric_difference(expected).next() {
        let reason = stage.scene.explain(*id, &spec.view());
        panic!("{id} is wrong: {reason:?} for {:?} in {spec:?}", stage.model.objects.get(id));
    }
    assert_eq!(seen.ids().len(), expected.len(), "an id is listed twice");
    assert_eq!(seen.bits().map(|bits| bits.iter().collect()), spec.bits.then_some(found));
    if let Some(eye) = spec.eye {
        let rank = |&id: &u32| (distance(&stage.model.objects[&id].0.bounds(), eye), id);
        assert!(seen.ids().is_sorted_by_key(rank), "not front to back in {spec:?}");
    }
}

/// `before` is the last frame's view at this index and what it saw, if it had history.
fn check_history(seen: &Seen, now: &(Spec, Set), before: Option<&(Spec, Set)>, is_edited: bool) {
    let (spec, ids) = now;
    if !spec.history {
        return assert_eq!((seen.entered(), seen.left(), seen.changed()), (None, None, None));
    }
    let old = before.map_or_else(Set::new, |before| before.1.clone());
    assert!(seen.entered().unwrap().iter().eq(ids.difference(&old)));
    assert!(seen.left().unwrap().iter().eq(old.difference(ids)));
    let bits = |spec: &Spec| spec.sphere.map(|sphere| shape_bits(&sphere.into()));
    let same_volume = before.is_some_and(|(old, _)| {
        old.frustum == spec.frustum && (old.sphere == spec.sphere || bits(old) == bits(spec))
    });
    let stale = !same_volume || *ids != old || is_edited;
    assert_eq!(seen.changed(), Some(stale), "{spec:?}");
}
