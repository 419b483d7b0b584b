//! Going through a scene's objects.

use core::fmt;

use super::Scene;
use super::movers::Handle;
use crate::bvh::Slot;
use crate::shape::Shape;

/// The ids and shapes of a [`Scene`].
#[derive(Clone)]
pub struct Iter<'a> {
    scene: &'a Scene,
    /// Where the search goes on: among the still objects, and then among the movers.
    slot: Slot,
    handle: Handle,
    left: usize,
}

impl<'a> Iter<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        Self { scene, slot: Slot(0), handle: Handle::default(), left: scene.len() }
    }
}

impl Iterator for Iter<'_> {
    type Item = (u32, Shape);

    #[inline]
    fn next(&mut self) -> Option<(u32, Shape)> {
        self.left = self.left.checked_sub(1)?;
        if self.left >= self.scene.movers.len() {
            let tree = self.scene.still_tree()?;
            while self.slot.lane() >= tree.objects_in(self.slot.node()) {
                self.slot = Slot::new(self.slot.node() + 1, 0);
            }
            let slot = self.slot;
            self.slot.0 += 1;
            return Some((tree.item(slot), tree.shape(slot).into_owned()));
        }
        let handle = self.scene.movers.next_from(self.handle)?;
        self.handle = handle.after();
        let object = self.scene.movers.object(handle);
        Some((object.id, object.shape))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Iter<'_> {}

impl<'a> IntoIterator for &'a Scene {
    type Item = (u32, Shape);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

impl fmt::Debug for Iter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
