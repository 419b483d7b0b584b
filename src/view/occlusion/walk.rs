//! The walk through a scene's trees, shell by shell.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};

use super::Camera;
use super::queue::Queue;
use super::screen::{Canvas, Placed, Screen};
use crate::bvh::{Node, Slot};
use crate::kernel::{Cull, EMPTY_BOUNDS, Patch, lane_aabb, set_lane_aabb};
use crate::output::{Ids, List};
use crate::query::Options;
use crate::scene::{Hosted, Scene, Sight, Tree};
use crate::shape::float::identical;
use crate::shape::{Aabb, Solid, carried};
use crate::simd::{Ints, LANES, Mask, Simd, dispatch, prefetch, set_bits};
use crate::threads::Threads;
use crate::view::View;

/// A lane of a node: a subtree or an object.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    patch: Patch,
    /// A node's number, or an id.
    item: u32,
    /// Where that is, as a [`Slot`].
    slot: u32,
    flags: u32,
}

/// It is in the movers' tree. As a number, this is that tree's index.
const MOVER: u32 = 1;
const OBJECT: u32 = 2;
/// It is, or holds, an object that is never culled.
const SPARED: u32 = 4;
/// A subtree is wholly in the view's volume, or an object occludes by its own shape.
const MARKED: u32 = 8;

impl Entry {
    #[inline(always)]
    fn is(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// The memory of a view's occlusion culling.
#[derive(Default)]
pub(in crate::view) struct Occlusion {
    canvas: Canvas,
    lists: Lists,
    bytes_used: usize,
}

#[derive(Default)]
struct Lists {
    waiting: Queue<Entry>,
    /// The subtrees and the objects of this shell that are not covered.
    showing: [List<Entry>; 2],
    /// The objects that were kept in this shell, and may occlude.
    kept: List<Entry>,
    /// Those with a large occluder: its patch, and the shell after it.
    large: Vec<(Entry, u32)>,
}

struct Walk<'a> {
    scene: &'a Scene,
    /// The still objects' tree, and the movers'.
    trees: [Option<&'a Tree>; 2],
    sight: Sight<'a>,
    options: &'a Options<'a>,
    screen: Screen<'a>,
    lists: &'a mut Lists,
}

impl Occlusion {
    /// Appends what `view` sees of `scene` through `camera`.
    pub fn list(
        &mut self,
        scene: &Scene,
        (view, camera): (&View, &Camera),
        options: &Options,
        out: &mut Ids,
    ) {
        let cull = Cull::new(&view.frustum);
        self.lists.waiting.clear();
        self.lists.kept.reset();
        let mut walk = Walk {
            scene,
            trees: [scene.still_tree(), scene.mover_tree(Threads::One)],
            sight: Sight::new(&cull, view.sphere, view.limits),
            options,
            screen: Screen::new(camera, &mut self.canvas),
            lists: &mut self.lists,
        };
        for flags in [0, MOVER] {
            if let Some((item, _)) = walk.trees[flags as usize].and_then(Tree::root) {
                walk.open(&Entry { item, flags, ..Entry::zeroed() });
            }
        }
        dispatch!(options.level, simd => walk.run(simd, out));
        self.bytes_used = self.canvas.bytes_used() + self.lists.waiting.bytes_used();
        self.canvas.release();
    }

    /// About how much memory it has needed since it was last asked.
    pub fn take_bytes_used(&mut self) -> usize {
        core::mem::take(&mut self.bytes_used)
    }
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn tree(&self, entry: &Entry) -> &'a Tree {
        self.trees[(entry.flags & MOVER) as usize].expect("it has an entry")
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, out: &mut Ids) {
        while let Some(shell) = self.lists.waiting.first() {
            self.screen.advance(simd, shell);
            self.lists.showing[1].reset();
            while self.sift(simd, shell) {
                for index in 0..self.lists.showing[0].len() {
                    let entry = self.lists.showing[0][index];
                    self.tree(&entry).prefetch(entry.item);
                }
                for index in 0..self.lists.showing[0].len() {
                    let entry = self.lists.showing[0][index];
                    if !self.is_behind_seam(simd, &entry) {
                        self.open(&entry);
                    }
                }
            }
            let all_may_occlude = !self.scene.occluders().is_empty();
            for index in 0..self.lists.showing[1].len() {
                let entry = self.lists.showing[1][index];
                if !self.is_behind_seam(simd, &entry) && self.options.accepts(entry.item) {
                    out.push(entry.item);
                    *self.lists.kept.spare() = [entry];
                    self.lists.kept.advance(usize::from(entry.is(MARKED) | all_may_occlude));
                }
            }
            if !self.lists.kept.is_empty() {
                self.add_occluders();
            }
        }
    }

    /// Drops the entries in `shell` that are covered, and returns whether any were waiting.
    #[inline(always)]
    fn sift<S: Simd>(&mut self, simd: S, shell: u32) -> bool {
        let Lists { waiting, showing, .. } = self.lists;
        let Some(entries) = waiting.take(shell) else { return false };
        showing[0].reset();
        for entry in entries {
            let list = &mut showing[usize::from(entry.is(OBJECT))];
            *list.spare() = [entry];
            list.advance(usize::from(entry.is(SPARED) | !self.screen.covers(simd, &entry.patch)));
        }
        true
    }

    #[inline(always)]
    fn is_behind_seam<S: Simd>(&mut self, simd: S, entry: &Entry) -> bool {
        self.screen.may_have_seam(&entry.patch)
            && !entry.is(SPARED)
            && self.screen.hides(simd, &entry.patch, entry.is(OBJECT))
    }

    /// Puts the entries of a subtree's top node that are in the view into their shells.
    #[inline(never)]
    fn open(&mut self, entry: &Entry) {
        let (tree, node) = (self.tree(entry), entry.item);
        let (is_leaf, marks) = (tree.height(node) == 0, tree.cargo.traits.marks(node));
        dispatch!(self.options.level, simd => {
            let [lanes, held] =
                self.sight.entries(simd, (tree, node), entry.is(MARKED), self.options);
            let (margin, marked, kind) =
                if is_leaf { (1.0, marks.occluding.into(), OBJECT) } else { (3.0, held, 0) };
            let Node { bounds, items } = tree.node(node);
            let footprints = self.screen.projector.project(simd, bounds, margin);
            let flags = Mask::from_bits(simd, marks.never_culled.into()).to_ints() & SPARED
                | Mask::from_bits(simd, marked).to_ints() & MARKED
                | Ints::splat(simd, entry.flags & MOVER | kind);
            let flags = flags.to_array();
            for lane in set_bits(lanes).map(|lane| lane % LANES) {
                let (patch, slot) = (footprints.patch(lane), Slot::new(node, lane).0);
                let entry = Entry { patch, item: items[lane], slot, flags: flags[lane] };
                self.lists.waiting.push(footprints.near[lane], entry);
            }
        });
    }

    /// Hands the screen the occluders of the objects that were kept in this shell.
    #[inline(never)]
    fn add_occluders(&mut self) {
        for first in (0..self.lists.kept.len()).step_by(LANES) {
            dispatch!(self.options.level, simd => self.add_block(simd, first));
        }
        self.lists.kept.reset();
        self.lists.large.sort_unstable_by_key(|(entry, _)| entry.item);
        for (entry, far) in &self.lists.large {
            let placed = self.placed(entry, self.hosted(entry)).expect("it has a patch");
            self.screen.add(Some(&placed), &placed.bounds(), entry.patch, *far);
        }
        self.lists.large.clear();
    }

    /// The same for up to a block of them from the `first` on, but for the large ones.
    #[inline(always)]
    fn add_block<S: Simd>(&mut self, simd: S, first: usize) {
        let kept = &self.lists.kept[first..self.lists.kept.len().min(first + LANES)];
        let (mut hosted, mut bounds, mut valid, mut plain) = ([None; LANES], EMPTY_BOUNDS, 0, 0);
        for (hosted, entry) in hosted.iter_mut().zip(kept) {
            *hosted = self.hosted(entry).inspect(|hosted| prefetch(*hosted));
        }
        for (lane, (entry, &hosted)) in kept.iter().zip(&hosted).enumerate() {
            let as_box = self.as_box(entry, hosted);
            let aabb = as_box
                .or_else(|| Some(self.placed(entry, hosted)?.bounds()))
                .unwrap_or(Aabb::EMPTY);
            set_lane_aabb(&mut bounds, lane, &aabb);
            valid |= u32::from(aabb.is_valid()) << lane;
            plain |= u32::from(as_box.is_some()) << lane;
        }
        let (footprints, mut wanted) = (self.screen.projector.project(simd, &bounds, 1.0), 0);
        for lane in set_bits(valid) {
            let patch = footprints.patch(lane);
            if self.screen.is_large(&patch) {
                self.lists
                    .large
                    .push((Entry { patch, ..kept[lane] }, footprints.far[lane % LANES]));
            } else {
                wanted |= u32::from(self.screen.wants(simd, &patch)) << lane;
            }
        }
        for lane in set_bits(wanted).map(|lane| lane % LANES) {
            let (aabb, patch, far) =
                (lane_aabb(&bounds, lane), footprints.patch(lane), footprints.far[lane]);
            match plain >> lane & 1 {
                0 => self.screen.add(
                    self.placed(&kept[lane], hosted[lane]).as_ref(),
                    &aabb,
                    patch,
                    far,
                ),
                _ => self.screen.add(None, &aabb, patch, far),
            }
        }
    }

    #[inline(always)]
    fn hosted(&self, entry: &Entry) -> Option<&'a Hosted> {
        self.scene.occluders().get(entry.item)
    }

    /// An object's occluder, if that is a plain box.
    #[inline(always)]
    fn as_box(&self, entry: &Entry, hosted: Option<&Hosted>) -> Option<Aabb> {
        let (tree, slot) = (self.tree(entry), Slot(entry.slot));
        let own = (tree.cargo.shapes.kinds(slot.node()).exact() >> slot.lane() & 1 == 0)
            .then(|| tree.aabb(slot))?;
        match hosted {
            None => entry.is(MARKED).then_some(own),
            Some(Hosted::Boxes { host, occluder }) => {
                if identical(host, &own) {
                    Some(*occluder)
                } else {
                    carried(occluder, host, &own)
                }
            }
            Some(Hosted::Other(_)) => None,
        }
    }

    #[inline(never)]
    fn placed(&self, entry: &Entry, hosted: Option<&Hosted>) -> Option<Placed> {
        let shape = || self.tree(entry).shape(Slot(entry.slot));
        let Some((host, occluder)) = hosted.map(|hosted| hosted.get().into_owned()) else {
            return entry
                .is(MARKED)
                .then(|| Placed { solid: Solid::Shape(shape().into_owned()), motion: None });
        };
        let motion =
            if host.is_identical(&shape()) { None } else { Some(host.motion_to(&shape())?) };
        Some(Placed { solid: occluder.0, motion })
    }
}
