//! Choosing which triangles share a leaf, and which leaves a node.
//!
//! The triangles are halved again and again by the surface area heuristic. That binary tree is then
//! gathered into the nodes of eight that cost least (Ylitie, Karras and Laine, "Efficient
//! Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017).

use alloc::vec;
use alloc::vec::Vec;

use super::node::{Link, Node};
use crate::bvh::{Budget, Halving, Item, bisect, size};
use crate::shape::Aabb;
use crate::simd::EIGHT;
use crate::threads::Threads;

/// From this depth on every cut is through the middle, which bounds the depth of the tree.
const FREE_DEPTH: u8 = 40;

/// No node lies deeper. Halving the most triangles takes less than 32 cuts.
pub(super) const MOST_DEPTH: u8 = FREE_DEPTH + 32;

/// Puts `items` in the order of their leaves, and returns the nodes without their boxes. The root
/// is the first, and each comes before its children.
pub(super) fn build(items: &mut [Item], threads: Threads) -> Vec<Node> {
    let mut cuts = vec![0; items.len()];
    if let Some(whole) = Task::unless_a_leaf(items, &mut cuts, 0) {
        whole.finish_on(threads);
    }
    let (branches, mut nodes) = (branches(items, &cuts), vec![Node::EMPTY]);
    let mut waiting: Vec<_> =
        branches.len().checked_sub(1).map(|top| (top, 0)).into_iter().collect();
    while let Some((top, node)) = waiting.pop() {
        let mut lane = 0;
        gather(&branches, top, EIGHT, &mut |branch| {
            nodes[node].links[lane] = branches[branch].leaf.unwrap_or_else(|| {
                waiting.push((branch, nodes.len()));
                nodes.push(Node::EMPTY);
                Link(nodes.len() as u32 - 1)
            });
            lane += 1;
        });
    }
    nodes.shrink_to_fit();
    nodes
}

/// Items that are yet to be halved. `cuts` gets the depth of the cut before each, or stays zero.
struct Task<'a> {
    items: &'a mut [Item],
    cuts: &'a mut [u8],
    depth: u8,
}

impl<'a> Task<'a> {
    fn unless_a_leaf(items: &'a mut [Item], cuts: &'a mut [u8], depth: u8) -> Option<Self> {
        (items.len() > EIGHT).then_some(Self { items, cuts, depth })
    }
}

impl Halving for Task<'_> {
    fn len(&self) -> usize {
        self.items.len()
    }

    fn halve(self) -> [Option<Self>; 2] {
        let (count, depth) = (self.items.len(), self.depth + 1);
        let budget = match depth {
            ..FREE_DEPTH => Budget { groups: count.div_ceil(EIGHT) + 1, room: EIGHT },
            FREE_DEPTH.. => Budget { groups: 2, room: count.div_ceil(2) },
        };
        let left = bisect(self.items, budget);
        self.cuts[left] = depth;
        let (items, cuts) = (self.items.split_at_mut(left), self.cuts.split_at_mut(left));
        [Self::unless_a_leaf(items.0, cuts.0, depth), Self::unless_a_leaf(items.1, cuts.1, depth)]
    }
}

/// A part of the binary tree. Its second half is the branch before it.
#[derive(Clone, Copy)]
struct Branch {
    leaf: Option<Link>,
    first: u32,
    /// With one more lane than the index, how many of them go to the first half. Zero if it is best
    /// left whole.
    shares: [u8; EIGHT],
}

/// A branch that has no parent yet.
struct Open {
    branch: u32,
    aabb: Aabb,
    /// The least sum of its nodes' sizes, with one more lane than the index.
    costs: [f32; EIGHT],
    /// The depth of the cut before it.
    cut: u8,
}

/// The binary tree, from the bottom up.
fn branches(items: &[Item], cuts: &[u8]) -> Vec<Branch> {
    let (mut all, mut open) = (Vec::with_capacity(items.len() / 3), Vec::<Open>::new());
    let mut start = 0;
    for end in (1..=items.len()).filter(|&end| cuts.get(end) != Some(&0)) {
        let aabb = items[start..end].iter().fold(Aabb::EMPTY, |all, item| all.union(&item.aabb));
        let mut last = Open { branch: all.len() as u32, aabb, costs: [0.0; _], cut: cuts[start] };
        all.push(Branch { leaf: Some(Link::to_leaf(start..end)), first: 0, shares: [0; _] });
        while last.cut > cuts.get(end).copied().unwrap_or(0) {
            let first = open.pop().expect("a cut has two sides");
            let aabb = first.aabb.union(&last.aabb);
            let (costs, shares) = share(&first.costs, &last.costs, size(&aabb));
            last = Open { branch: all.len() as u32, aabb, costs, cut: first.cut };
            all.push(Branch { leaf: None, first: first.branch, shares });
        }
        open.push(last);
        start = end;
    }
    all
}

/// The costs and the shares of a branch of that `size`, from the costs of its halves.
fn share(first: &[f32; EIGHT], second: &[f32; EIGHT], size: f32) -> ([f32; EIGHT], [u8; EIGHT]) {
    let (mut costs, mut shares) = ([f32::INFINITY; EIGHT], [1; EIGHT]);
    for index in 1..EIGHT {
        for left in 0..index {
            let cost = first[left] + second[index - 1 - left];
            (costs[index], shares[index]) = core::hint::select_unpredictable(
                cost < costs[index],
                (cost, left as u8 + 1),
                (costs[index], shares[index]),
            );
        }
    }
    // Boxes of no size must still prefer few nodes.
    let whole = (costs[EIGHT - 1] + size).next_up();
    for (cost, share) in costs.iter_mut().zip(&mut shares).filter(|(cost, _)| whole < **cost) {
        (*cost, *share) = (whole, 0);
    }
    shares[0] = 0;
    (costs, shares)
}

/// Calls `take` with the branches that best stand for one in so many `lanes`.
fn gather(branches: &[Branch], branch: usize, lanes: usize, take: &mut impl FnMut(usize)) {
    match usize::from(branches[branch].shares[lanes - 1]) {
        0 => take(branch),
        left => {
            gather(branches, branches[branch].first as usize, left, take);
            gather(branches, branch - 1, lanes - left, take);
        }
    }
}
