//! A tree's nodes as bytes, with all that its upkeep remembers.
//!
//! The objects are written apart, in the order of their slots. Boxes above the leaves and summaries
//! are worked out again, so no bytes can make them too small.

use alloc::vec;
use alloc::vec::Vec;

use super::build::nodes_for;
use super::{Bvh, Cargo, EMPTY_NODE, LEVELS, Link, Node, Place};
use crate::error::Error;
use crate::kernel;
use crate::saved::{Reader, Writer, check};
use crate::shape::{Aabb, Kind};
use crate::simd::{LANES, SimdLevel, dispatch};

/// Puts the next so many objects into a leaf, given with its number. It does not place them.
pub(crate) type FillLeaf<'a, C> =
    &'a mut dyn FnMut(&mut C, (u32, &mut Node), usize) -> Result<(), Error>;

const WHY: &str = "the scene's tree does not hold each object once";

impl<C: Cargo> Bvh<C> {
    /// Writes a committed tree.
    pub fn write(&self, writer: &mut Writer) {
        writer.count(self.nodes.len());
        for (node, link) in (0..).zip(self.links.iter()) {
            writer.put(self.len(node) as u8);
            if link.place == Place::Free {
                continue;
            }
            writer.put([link.height, link.worn.into()]);
            writer.put(link.wear);
            match link.height {
                0 => writer.aabb(&self.homes[node as usize]),
                _ => self.entries(node).for_each(|slot| writer.put(self.item(slot))),
            }
        }
        writer.list(self.root);
        writer.list(self.invalid.iter().copied());
        writer.list(self.free.iter().copied());
        writer.list(self.worn.iter().copied());
        writer.put(self.credit.min(0).unsigned_abs() as u32);
    }

    /// A tree of at `most` so many objects, which the caller has yet to place.
    pub fn read(reader: &mut Reader, most: usize, fill: FillLeaf<C>) -> Result<Self, Error> {
        let (mut tree, count) = (Self::default(), reader.count(1)?);
        check(count <= 4 * nodes_for(most), "the scene's tree has too many nodes")?;
        tree.reserve_nodes(count + count / 16);
        // Leaves are boxed while they are in the cache.
        let mut boxes = Vec::with_capacity(count);
        for node in 0..count as u32 {
            boxes.push(tree.read_node(node, reader, fill)?);
            check(tree.objects <= most, WHY)?;
        }
        let root: Vec<u32> = reader.list()?;
        (tree.invalid, tree.free) = (reader.list()?, reader.list()?);
        tree.worn = reader.list::<u32>()?.into();
        tree.credit = -(reader.get::<u32>()?.min(1 << 24) as isize);
        check(root.len() <= 1 && tree.worn.iter().all(|&node| (node as usize) < count), WHY)?;
        tree.root = root.first().copied();
        tree.connect(&boxes)?;
        Ok(tree)
    }

    /// Adds a node, as loose or free. Returns a leaf's box, if its objects are all valid, and
    /// refuses one of which only some are.
    fn read_node(
        &mut self,
        number: u32,
        reader: &mut Reader,
        fill: FillLeaf<C>,
    ) -> Result<Option<Aabb>, Error> {
        let len = usize::from(reader.get::<u8>()?);
        self.nodes.push(EMPTY_NODE);
        if len == 0 {
            self.links.push(Link::new(0, Place::Free));
            self.homes.push(Aabb::EMPTY);
            return Ok(None);
        }
        let (height, worn, wear) = (reader.get::<u8>()?.into(), reader.flag()?, reader.get()?);
        check(len <= LANES && height < LEVELS, WHY)?;
        let (lanes, node) = (u16::MAX >> (LANES - len), &mut self.nodes[number as usize]);
        let mut link = Link { lanes, worn, wear, ..Link::new(height, Place::Loose) };
        let mut aabb = None;
        if height == 0 {
            self.homes.push(reader.aabb()?);
            fill(&mut self.cargo, (number, node), len)?;
            self.objects += len;
            link.least = node.items[..len].iter().fold(u32::MAX, |least, &id| least.min(id));
            let (valid, all) = dispatch!(SimdLevel::best(), simd => {
                (kernel::valid(simd, Kind::Aabb, node.bounds.as_slice(), 0), node.enclose(simd))
            });
            check(valid == 0 || valid == lanes.into(), WHY)?;
            aabb = (valid != 0).then_some(all);
        } else {
            self.homes.push(Aabb::EMPTY);
            for child in &mut node.items[..len] {
                *child = reader.get()?;
            }
        }
        self.links.push(link);
        Ok(aabb)
    }

    /// Gives each node its place, and refuses a tree in which one has none or several.
    fn connect(&mut self, boxes: &[Option<Aabb>]) -> Result<(), Error> {
        let mut claims = Claims(vec![false; boxes.len()]);
        for &node in &self.free {
            claims.make(node)?;
            check(self.lanes(node) == 0, WHY)?;
        }
        for (index, leaf) in self.invalid.clone().into_iter().enumerate() {
            claims.make(leaf)?;
            let least = if index + 1 == self.invalid.len() { 1 } else { LANES };
            check(self.objects_in(leaf) >= least && boxes[leaf as usize].is_none(), WHY)?;
            self.link_mut(leaf).place = Place::Invalid;
        }
        if let Some(root) = self.root {
            claims.make(root)?;
            self.connect_below(root, boxes, &mut claims)?;
        }
        check(!claims.0.contains(&false), WHY)
    }

    /// Returns the node's box.
    fn connect_below(
        &mut self,
        node: u32,
        boxes: &[Option<Aabb>],
        claims: &mut Claims,
    ) -> Result<Aabb, Error> {
        if self.height(node) == 0 {
            return boxes[node as usize].ok_or(Error::Damaged(WHY));
        }
        self.entries(node).try_fold(Aabb::EMPTY, |all, slot| {
            let child = self.item(slot);
            claims.make(child)?;
            check(self.height(child) + 1 == self.height(node), WHY)?;
            let aabb = self.connect_below(child, boxes, claims)?;
            self.set_entry(slot, child, &aabb);
            self.summarise(child, slot);
            Ok(all.union(&aabb))
        })
    }
}

/// Which nodes have been given a place.
struct Claims(Vec<bool>);

impl Claims {
    fn make(&mut self, node: u32) -> Result<(), Error> {
        let claim = self.0.get_mut(node as usize).filter(|is_claimed| !**is_claimed);
        claim.map(|claim| *claim = true).ok_or(Error::Damaged(WHY))
    }
}
