//! The walk through a scene's trees, shell by shell.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::Camera;
use super::queue::Queue;
use super::screen::{Canvas, Placed, Screen};
use crate::bvh::Slot;
use crate::kernel::{Cull, EMPTY_BOUNDS, Patch, lane_aabb, set_lane_aabb};
use crate::output::Ids;
use crate::query::Options;
use crate::scene::{Attached, Scene, Sight, Tree};
use crate::shape::Solid;
use crate::simd::{LANES, Simd, dispatch, prefetch, set_bits};
use crate::threads::Threads;
use crate::view::View;

/// A lane of a node: a subtree or an object.
#[derive(Clone, Copy)]
struct Entry {
    patch: Patch,
    slot: Slot,
    is_mover: bool,
    is_object: bool,
    /// It is, or holds, an object that is never culled.
    is_spared: bool,
    /// A subtree is wholly in the view's volume, or an object occludes by its own shape.
    is_marked: bool,
}

/// An object that was kept in this shell, and may occlude.
#[derive(Clone, Copy)]
struct Kept {
    id: u32,
    entry: Entry,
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
    /// Entries of this shell that are not hidden.
    showing: Vec<Entry>,
    kept: Vec<Kept>,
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
        self.lists.kept.clear();
        let mut walk = Walk {
            scene,
            trees: [scene.still_tree(), scene.mover_tree(Threads::One)],
            sight: Sight::new(&cull, view.sphere, view.limits),
            options,
            screen: Screen::new(camera, &mut self.canvas),
            lists: &mut self.lists,
        };
        for is_mover in [false, true] {
            if let Some((root, _)) = walk.trees[usize::from(is_mover)].and_then(Tree::root) {
                walk.open(is_mover, root, false);
            }
        }
        dispatch!(options.level, simd => walk.run(simd, out));
        self.bytes_used = self.canvas.bytes_used() + self.lists.waiting.bytes_used();
    }

    /// About how much memory it has needed since it was last asked.
    pub fn take_bytes_used(&mut self) -> usize {
        core::mem::take(&mut self.bytes_used)
    }
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn tree(&self, is_mover: bool) -> &'a Tree {
        self.trees[usize::from(is_mover)].expect("it has an entry")
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, out: &mut Ids) {
        while let Some(shell) = self.lists.waiting.first() {
            self.screen.advance(simd, shell);
            while self.test(simd, shell) {
                for index in 0..self.lists.showing.len() {
                    let entry = self.lists.showing[index];
                    let item = self.tree(entry.is_mover).item(entry.slot);
                    if !entry.is_object {
                        self.open(entry.is_mover, item, entry.is_marked);
                    } else if self.options.accepts(item) {
                        out.push(item);
                        if entry.is_marked || self.scene.occluders().is_some() {
                            self.lists.kept.push(Kept { id: item, entry });
                        }
                    }
                }
            }
            if !self.lists.kept.is_empty() {
                self.add_occluders();
            }
        }
    }

    /// Tests the entries that wait in `shell`, and returns whether there were any.
    #[inline(always)]
    fn test<S: Simd>(&mut self, simd: S, shell: u32) -> bool {
        let Lists { waiting, showing, .. } = self.lists;
        let Some(entries) = waiting.take(shell) else { return false };
        showing.clear();
        for entry in entries {
            if entry.is_spared || !self.screen.hides(simd, &entry.patch) {
                showing.push(entry);
                if !entry.is_object {
                    let tree = self.trees[usize::from(entry.is_mover)].expect("it has an entry");
                    tree.prefetch(tree.item(entry.slot));
                }
            }
        }
        true
    }

    /// Puts the entries of `node` that are in the view into their shells.
    #[inline(never)]
    fn open(&mut self, is_mover: bool, node: u32, is_held: bool) {
        let tree = self.tree(is_mover);
        let (is_object, marks) = (tree.height(node) == 0, tree.cargo.traits.marks(node));
        dispatch!(self.options.level, simd => {
            let [lanes, held] = self.sight.entries(simd, (tree, node), is_held, self.options);
            let (margin, marked) = if is_object { (1.0, marks.occluding.into()) } else { (3.0, held) };
            let footprints = self.screen.projector.project(simd, &tree.node(node).bounds, margin);
            for lane in set_bits(lanes).map(|lane| lane % LANES) {
                let (patch, slot) = (footprints.patch(lane), Slot::new(node, lane));
                let (is_spared, is_marked) = (marks.never_culled >> lane & 1 == 1, marked >> lane & 1 == 1);
                let entry = Entry { patch, slot, is_mover, is_object, is_spared, is_marked };
                self.lists.waiting.push(footprints.near[lane], entry);
            }
        });
    }

    /// Hands the screen the occluders of the objects that were kept in this shell.
    #[inline(never)]
    fn add_occluders(&mut self) {
        let mut all = core::mem::take(&mut self.lists.kept);
        all.sort_unstable_by_key(|kept| kept.id);
        for kept in all.chunks(LANES) {
            let (mut attached, mut bounds) = ([None; LANES], EMPTY_BOUNDS);
            if let Some(occluders) = self.scene.occluders() {
                for (attached, kept) in attached.iter_mut().zip(kept) {
                    *attached = occluders.get(kept.id).inspect(|attached| prefetch(*attached));
                }
            }
            for (lane, kept) in kept.iter().enumerate() {
                if let Some(placed) = self.placed(kept, attached[lane]) {
                    set_lane_aabb(&mut bounds, lane, &placed.bounds());
                }
            }
            dispatch!(self.options.level, simd => {
                let footprints = self.screen.projector.project(simd, &bounds, 1.0);
                for (lane, kept) in kept.iter().enumerate() {
                    if let Some(placed) = self.placed(kept, attached[lane]) {
                        self.screen.add(&placed, &lane_aabb(&bounds, lane), (&footprints, lane));
                    }
                }
            });
        }
        all.clear();
        self.lists.kept = all;
    }

    #[inline(always)]
    fn placed(&self, kept: &Kept, attached: Option<&'a Attached>) -> Option<Placed<'a>> {
        let shape = || self.tree(kept.entry.is_mover).shape(kept.entry.slot);
        let Some(Attached { host, occluder, .. }) = attached else {
            let own = || Placed { solid: Cow::Owned(Solid::Shape(shape())), motion: None };
            return kept.entry.is_marked.then(own);
        };
        let motion =
            if host.is_identical(&shape()) { None } else { Some(host.motion_to(&shape())?) };
        Some(Placed { solid: Cow::Borrowed(&occluder.0), motion })
    }
}
