//! Making a tree from [`Group`]s and the boxes that their members have now.
//!
//! Such a tree is only read, and made anew when the boxes change. It has no parent links, and its
//! cargo is not told where the objects lie.

use alloc::vec::Vec;

use glam::{Mat4, Vec3A, Vec4, Vec4Swizzles};

use super::curve::cut;
use super::{Bvh, Cargo, EMPTY_NODE, Group, Link, Node, Place, Slot};
use crate::kernel::{EMPTY_BOUNDS, set_lane_aabb};
use crate::shape::Aabb;
use crate::simd::{LANES, prefetch_in, set_bits};
use crate::threads::Threads;

/// Where the members of groups are looked up.
pub(crate) trait Boxes: Sync {
    type Record;

    /// The members whose boxes lie in memory as they are, and the number of the first. It may leave
    /// out any, and should if most members are not among them.
    fn records(&self) -> (&[Self::Record], u32);

    /// A record's item and its box.
    fn read(record: &Self::Record) -> (u32, &Aabb);

    /// Starts loading any member.
    fn prefetch(&self, member: u32);

    /// Any member's item and its box, which may be invalid.
    fn look_up(&self, member: u32) -> (u32, Aabb);
}

/// A node that has no parent yet.
#[derive(Clone, Copy)]
struct Orphan {
    aabb: Aabb,
    node: u32,
    least: u32,
    gap: u8,
    /// Of a leaf, the members of its group that it holds, as bits.
    kept: u16,
    is_whole: bool,
}

impl Orphan {
    #[inline(always)]
    fn leaf(node: u32, group: &Group, (aabb, kept): (Aabb, u16)) -> Self {
        let is_whole = u32::from(kept) == group.lanes();
        Self { aabb, node, least: group.least, gap: group.gap, kept, is_whole }
    }
}

/// A tree that is being packed. Leaves come first, and then it is closed.
#[derive(Default)]
pub(crate) struct Packing(Vec<Orphan>);

impl Packing {
    /// Empties `tree`, and makes room in it for so many `objects`.
    pub fn start<C: Cargo>(&mut self, tree: &mut Bvh<C>, objects: usize) {
        // The old nodes are overwritten, which spares clearing them first.
        let nodes = core::mem::take(&mut tree.nodes);
        tree.clear();
        tree.nodes = nodes;
        self.0.clear();
        let room = objects / 9 + 4;
        if room > tree.nodes.capacity() {
            // Movers mostly come a few at a time.
            let room = room.max(2 * tree.nodes.capacity());
            tree.nodes.reserve(room);
            tree.links.reserve(room);
        }
        self.0.reserve(room);
    }

    /// Adds a leaf for each of `groups`, whose leashes are moved by `shift`. Then shows `placed` the
    /// members that were left out, and with `all` the others too, with their slots.
    #[inline]
    pub fn add_leaves<C: Cargo, B: Boxes>(
        &mut self,
        tree: &mut Bvh<C>,
        (groups, boxes, shift): (&[Group], &B, Vec3A),
        threads: Threads,
        all: bool,
        mut placed: impl FnMut(&mut C, u32, Option<Slot>),
    ) {
        const NANOSECONDS_A_LEAF: usize = 50;
        let leaves = self.0.len()..self.0.len() + groups.len();
        (tree.nodes.len()..leaves.end).for_each(|_| tree.nodes.push(EMPTY_NODE));
        self.0.resize(
            leaves.end,
            Orphan { aabb: Aabb::EMPTY, node: 0, least: 0, gap: 0, kept: 0, is_whole: false },
        );
        let size = groups.len().div_ceil(threads.parts(groups.len() * NANOSECONDS_A_LEAF)).max(1);
        let nodes = tree.nodes.as_mut_slice()[leaves.clone()].chunks_mut(size);
        let chunks = nodes.zip(self.0[leaves.clone()].chunks_mut(size)).zip(groups.chunks(size));
        threads.each_part(chunks, |part, ((nodes, orphans), groups)| {
            let (first, records) = (leaves.start + part.index * size, boxes.records());
            for (index, (node, orphan)) in nodes.iter_mut().zip(orphans).enumerate() {
                let (group, ahead) = (&groups[index], &groups[(index + 3).min(groups.len() - 1)]);
                let leash = shifted(&group.leash, shift);
                let number = (first + index) as u32;
                // Had the two ways one result, it would pass through memory and stall.
                match fill_plainly::<B>(node, [group, ahead], &leash, records) {
                    Some(aabb) => {
                        *orphan = Orphan::leaf(number, group, (aabb, group.lanes() as u16))
                    }
                    None => {
                        *orphan =
                            Orphan::leaf(number, group, fill(node, [group, ahead], &leash, boxes))
                    }
                }
            }
        });
        let leaves = &self.0[leaves];
        for leaf in leaves {
            tree.links.push(link(0, leaf.kept.count_ones() as usize, leaf.least));
        }
        tree.objects += leaves.iter().map(|leaf| leaf.kept.count_ones() as usize).sum::<usize>();
        for (group, leaf) in groups.iter().zip(leaves).filter(|(_, leaf)| all || !leaf.is_whole) {
            let left_out = !u32::from(leaf.kept) & group.lanes();
            set_bits(left_out).for_each(|lane| placed(&mut tree.cargo, group.members[lane], None));
            for (lane, member) in set_bits(if all { u32::from(leaf.kept) } else { 0 }).enumerate() {
                placed(&mut tree.cargo, group.members[member], Some(Slot::new(leaf.node, lane)));
            }
        }
    }

    /// Adds the nodes above the leaves.
    pub fn close<C: Cargo>(&mut self, tree: &mut Bvh<C>) {
        let orphans = &mut self.0;
        tree.nodes.truncate(orphans.len());
        orphans.retain(|leaf| leaf.kept != 0);
        let mut height = 0;
        while orphans.len() > 1 {
            let (mut start, mut parents) = (0, 0);
            height += 1;
            while start < orphans.len() {
                let end = cut(start, orphans.len(), |index| orphans[index].gap);
                orphans[parents] = tree.adopt_orphans(&orphans[start..end], height);
                (start, parents) = (end, parents + 1);
            }
            orphans.truncate(parents);
        }
        tree.root = orphans.first().map(|root| root.node);
    }
}

#[inline(always)]
pub(crate) fn shifted(aabb: &Aabb, shift: Vec3A) -> Aabb {
    Aabb::new(Vec3A::from(aabb.min) + shift, Vec3A::from(aabb.max) + shift)
}

fn link(height: usize, len: usize, least: u32) -> Link {
    Link { lanes: ((1u32 << len) - 1) as u16, least, ..Link::new(height, Place::Loose) }
}

impl<C: Cargo> Bvh<C> {
    fn adopt_orphans(&mut self, children: &[Orphan], height: usize) -> Orphan {
        let mut parent = Orphan { node: self.nodes.len() as u32, ..children[0] };
        let is_bare = self.cargo.is_bare();
        self.nodes.push(EMPTY_NODE);
        let node = &mut self.nodes[parent.node as usize];
        for (lane, child) in children.iter().enumerate() {
            node.items[lane % LANES] = child.node;
            set_lane_aabb(&mut node.bounds, lane, &child.aabb);
            (parent.aabb, parent.least) =
                (parent.aabb.union(&child.aabb), parent.least.min(child.least));
        }
        for (lane, child) in children.iter().enumerate().filter(|_| !is_bare) {
            self.summarise(child.node, Slot::new(parent.node, lane));
        }
        self.links.push(link(height, children.len(), parent.least));
        parent
    }
}

/// Fills a leaf four lanes at a time, and returns its box. `None` unless its members are all among
/// the `records`, valid and on their leash. It asks for the memory of the group `ahead`.
#[inline(always)]
fn fill_plainly<B: Boxes>(
    node: &mut Node,
    [group, ahead]: [&Group; 2],
    leash: &Aabb,
    (records, first): (&[B::Record], u32),
) -> Option<Aabb> {
    /// From the right place on: lower bounds that keep the lanes in use, and empty the others.
    static FLOORS: [[f32; LANES]; 2] = [[f32::NEG_INFINITY; LANES], [f32::INFINITY; LANES]];
    let floors = &FLOORS.as_flattened()[LANES - group.members().len()..][..LANES];
    let (mut low, mut high, mut valid) =
        (Vec4::INFINITY, Vec4::NEG_INFINITY, Vec4::ZERO.cmpeq(Vec4::ZERO));
    for lane in (0..LANES / 4).map(|quad| 4 * quad) {
        let [mut fronts, mut backs] = [[Vec4::ZERO; 4]; 2];
        for step in 0..4 {
            let index = |group: &Group| group.members[lane + step].wrapping_sub(first) as usize;
            let (item, aabb) = B::read(records.get(index(group))?);
            prefetch_in(records, index(ahead));
            let floats: &[f32; 6] = bytemuck::cast_ref(aabb);
            (fronts[step], backs[step]) =
                (Vec4::from_slice(floats), Vec4::from_slice(&floats[2..]));
            (low, high) = (low.min(fronts[step]), high.max(backs[step]));
            node.items[lane + step] = item;
        }
        let [front, back] =
            [fronts, backs].map(|[a, b, c, d]| Mat4::from_cols(a, b, c, d).transpose());
        let sides = [
            (front.x_axis, front.w_axis),
            (front.y_axis, back.z_axis),
            (front.z_axis, back.w_axis),
        ];
        let floor = Vec4::from_slice(&floors[lane..]);
        for (k, (min, max)) in sides.into_iter().enumerate() {
            valid &= (max - min).cmpge(Vec4::ZERO);
            floor.max(min).write_to_slice(&mut node.bounds[k].0[lane..]);
            (-floor).min(max).write_to_slice(&mut node.bounds[k + 3].0[lane..]);
        }
    }
    // It holds no `-0.0`, whose place varies by processor.
    let (low, high) = (Vec3A::from_vec4(low + 0.0), Vec3A::from_vec4((high + 0.0).yzww()));
    let is_leashed = low.cmpge(leash.min.into()) & high.cmple(leash.max.into());
    (valid.all() & is_leashed.all()).then(|| Aabb::new(low, high))
}

/// Fills a leaf with the members that are valid and on their leash, and returns its box and those.
#[inline(never)]
fn fill(
    node: &mut Node,
    [group, ahead]: [&Group; 2],
    leash: &Aabb,
    boxes: &impl Boxes,
) -> (Aabb, u16) {
    ahead.members().iter().for_each(|&member| boxes.prefetch(member));
    node.bounds = EMPTY_BOUNDS;
    let (mut all, mut kept, mut len) = (Aabb::EMPTY, 0, 0);
    for (lane, &member) in group.members().iter().enumerate() {
        let (item, aabb) = boxes.look_up(member);
        if aabb.is_valid() & leash.holds(&aabb) {
            node.items[len % LANES] = item;
            set_lane_aabb(&mut node.bounds, len, &aabb);
            (all, kept, len) = (all.union(&aabb), kept | 1 << lane, len + 1);
        }
    }
    (Aabb::new(all.min.map(|v| v + 0.0), all.max.map(|v| v + 0.0)), kept)
}
