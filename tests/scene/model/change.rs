//! Edits as values.

use std::collections::{BTreeMap, BTreeSet};

use cullet::{Edit, Properties, Scene, Shape, Sphere};

use super::common::{borrowed, position};

/// One call on an [`Edit`].
#[derive(Clone, Debug)]
pub enum Change {
    Set(u32, Shape),
    SetWith(u32, Shape, Properties),
    SetProperties(u32, Properties),
    SetAll(BTreeMap<u32, Shape>),
    Extend(Vec<(u32, Shape)>),
    Remove(u32),
    RemoveEach(Vec<u32>),
    Clear,
}

impl Change {
    /// Makes the call. It allocates nothing of its own.
    pub fn apply(&self, edit: &mut Edit) {
        match self {
            Self::Set(id, shape) => edit.set(*id, shape),
            Self::SetWith(id, shape, properties) => edit.set_with(*id, shape, *properties),
            &Self::SetProperties(id, properties) => _ = edit.set_properties(id, properties),
            Self::SetAll(shapes) => {
                let mut asked = BTreeSet::new();
                edit.set_all(|id| {
                    assert!(asked.insert(id), "{id} is asked for twice");
                    shapes.get(&id)
                });
                assert!(shapes.keys().all(|id| asked.contains(id)), "an object was left out");
            }
            Self::Extend(objects) => edit.extend(borrowed(objects)),
            &Self::Remove(id) => _ = edit.remove(id),
            Self::RemoveEach(ids) => _ = edit.remove_each(ids.iter().copied()),
            Self::Clear => edit.clear(),
        }
    }
}

/// Makes `changes` as one commit.
pub fn commit(mut edit: Edit, changes: &[Change]) {
    changes.iter().for_each(|change| change.apply(&mut edit));
}

/// Makes movers of the objects that `picks` accepts, by three commits that leave them as they were.
pub fn set_moving(scene: &mut Scene, picks: impl Fn(u32) -> bool) {
    let objects: Vec<_> = scene.iter().filter(|object| picks(object.0)).collect();
    for shift in [1.0, 2.0] {
        scene
            .edit()
            .extend(objects.iter().map(|(id, shape)| (*id, Sphere::new(position(shape), shift))));
    }
    scene.edit().extend(objects);
}
