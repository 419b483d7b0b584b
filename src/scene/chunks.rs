//! Objects that come and go together.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::keyed::Keyed;
use super::shift::Offset;
use super::{IdMap, Scene, Tree};
use crate::error::Error;

/// A chunk's objects are a scene's own like any others. This says only whose they are.
#[derive(Clone, Default)]
pub(super) struct Chunks {
    all: Keyed<Chunk>,
    /// For each object that came with a chunk, that one's serial number.
    owners: IdMap,
    serial: u32,
}

#[derive(Clone)]
struct Chunk {
    serial: u32,
    /// The objects that it brought, leaf by leaf. Some may have been removed since.
    ids: Arc<[u32]>,
}

impl Chunks {
    pub fn keys(&self) -> impl Iterator<Item = u32> + Clone {
        self.all.iter().map(|entry| entry.0)
    }

    /// The objects that the chunk under `key` still has.
    pub fn members(&self, key: u32) -> impl Iterator<Item = u32> + Clone {
        self.all.get(key).into_iter().flat_map(|chunk| {
            chunk.ids.iter().copied().filter(|&id| self.owners.get(id) == Some(chunk.serial))
        })
    }

    pub fn has(&self, key: u32) -> bool {
        self.all.get(key).is_some()
    }

    fn owns(&self, key: u32, id: u32) -> bool {
        self.all.get(key).is_some_and(|chunk| self.owners.get(id) == Some(chunk.serial))
    }

    /// Adds a key that is not there, in a scene of so many `objects`. Returns whether all of `ids`
    /// were free.
    pub fn insert(&mut self, key: u32, ids: &[u32], objects: usize) -> bool {
        let (serial, before) = (self.serial, self.owners.len());
        self.serial = (serial + 1) % u32::MAX;
        self.owners.expect_among([ids], objects);
        self.owners.set_each(ids, |_| serial);
        self.all.insert(key, Chunk { serial, ids: ids.into() });
        self.owners.len() == before + ids.len()
    }

    /// Notes that an object has been removed.
    #[inline]
    pub fn disown(&mut self, id: u32) {
        self.owners.remove(id);
    }

    /// Removes all and keeps the memory.
    pub fn clear(&mut self) {
        self.all.clear();
        self.owners.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.all.shrink_to_fit();
        self.owners.shrink_to_fit();
    }
}

impl Scene {
    /// The keys of the chunks that are [attached](super::Edit::attach), in an order that depends
    /// only on the edits made.
    pub fn chunks(&self) -> impl Iterator<Item = u32> + Clone {
        self.chunks.keys()
    }

    /// The ids of the objects that [`detach`](super::Edit::detach) would remove with that `key`.
    pub fn chunk(&self, key: u32) -> impl Iterator<Item = u32> + Clone {
        self.chunks.members(key)
    }

    pub(super) fn attach(&mut self, key: u32, chunk: &Self, offset: [f32; 3]) -> Result<(), Error> {
        let (chunk, offset) = (chunk.checked(), Offset::new(offset)?);
        let mut ids = Vec::with_capacity(chunk.len());
        chunk.still_tree().into_iter().flat_map(Tree::items).for_each(|some| ids.extend(some));
        ids.extend(chunk.mover_ids());
        let taken = ids.iter().filter(|&&id| self.contains(id) && !self.chunks.owns(key, id));
        if let Some(&id) = taken.min() {
            return Err(Error::IdInUse { id });
        } else if self.len() - self.chunks.members(key).count() + ids.len() > Self::MAX_LEN {
            return Err(Error::TooMany { what: "objects", limit: Self::MAX_LEN });
        }
        self.detach(key);

        let objects = self.len() + ids.len();
        let still = self.still_mut();
        still.tree.cargo.slots.expect_among([&*ids], objects);
        if let Some(tree) = chunk.still_tree() {
            let mut move_leaf =
                |cargo: &mut _, leaf: (_, &mut _), lanes| offset.move_leaf(cargo, leaf, lanes);
            still.tree.graft(tree, offset.0, &mut move_leaf);
        }
        let invalid = chunk.still_tree().into_iter();
        let invalid = invalid.flat_map(|tree| tree.invalid_slots().map(|slot| tree.object(slot)));
        for object in invalid.chain(chunk.movers.objects()) {
            let (shape, properties) = offset.move_object(&object.shape, object.properties);
            still.add(object.id, &shape, &properties);
        }
        // An occluder follows its object from wherever that was.
        chunk.occluders.iter().for_each(|(id, it)| self.occluders.insert(*id, it.clone()));
        self.chunks.insert(key, &ids, objects);
        self.changes.record_each(&ids);
        Ok(())
    }

    pub(super) fn detach(&mut self, key: u32) -> bool {
        let Some(chunk) = self.chunks.all.remove(key) else { return false };
        let mut ids = chunk.ids.to_vec();
        let count = self.chunks.owners.remove_each(&mut ids, |owner| owner == chunk.serial);
        ids.truncate(count);
        if !self.occluders.is_empty() {
            ids.iter().for_each(|&id| _ = self.occluders.remove(id));
        }
        if self.movers.len() > 0 {
            ids.iter().for_each(|&id| _ = self.movers.remove(id));
        }
        self.still_mut().remove_each(&ids);
        self.changes.record_each(&ids);
        true
    }
}
