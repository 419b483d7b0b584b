//! A tree of objects that is made anew whenever they change.

use alloc::vec::Vec;

use glam::Vec3A;

use super::{Properties, Tree};
use crate::bvh::{Boxes, Curve, Group, Item, Packing};
use crate::shape::{Aabb, Shape};
use crate::simd::prefetch;
use crate::threads::Threads;

/// The shape and properties of the object that has some number, unless all are plain boxes.
pub(crate) type Loads<'a> = Option<&'a dyn Fn(u32) -> (Shape, Properties)>;

/// The tree, and its working memory.
#[derive(Default)]
pub(crate) struct Packed {
    pub tree: Tree,
    pub(super) packing: Packing,
    pub(super) curve: Curve,
    pub(super) groups: Vec<Group>,
}

impl Packed {
    /// About the memory that each plain box takes.
    pub const BYTES_A_BOX: usize = Curve::BYTES_A_BOX + 48;

    /// Empties the tree, and makes room for so many `objects`.
    pub fn start(&mut self, objects: usize) {
        self.packing.start(&mut self.tree, objects);
        self.curve.reserve(objects);
        self.groups.clear();
        self.groups.reserve(Group::most(objects));
    }

    /// Adds the valid objects among `len`, and closes the tree. `fill` is given a start, and writes
    /// the items from there on. Their sources are what `loads` is asked about.
    pub fn finish(
        &mut self,
        len: usize,
        fill: &(dyn Fn(usize, &mut [Item]) + Sync),
        loads: Loads,
        threads: Threads,
    ) {
        let Self { tree, packing, curve, groups } = self;
        curve.group(len, threads, fill, groups);
        let items = &curve.items;
        packing.add_leaves(
            tree,
            (groups, items, Vec3A::ZERO),
            threads,
            loads.is_some(),
            |cargo, member, slot| {
                if let Some((slot, loads)) = slot.zip(loads) {
                    let (shape, properties) = loads(items[member as usize].source);
                    cargo.put(slot, &shape, &properties);
                }
            },
        );
        packing.close(tree);
    }
}

impl Boxes for Vec<Item> {
    type Record = Item;

    #[inline(always)]
    fn records(&self) -> (&[Item], u32) {
        (self, 0)
    }

    #[inline(always)]
    fn read(item: &Item) -> (u32, &Aabb) {
        (item.id, &item.aabb)
    }

    #[inline(always)]
    fn prefetch(&self, member: u32) {
        self.get(member as usize).inspect(|item| prefetch(*item));
    }

    #[inline(always)]
    fn look_up(&self, member: u32) -> (u32, Aabb) {
        (self[member as usize].id, self[member as usize].aabb)
    }
}
