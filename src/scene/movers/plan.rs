//! Which movers share a leaf.
//!
//! The order of results must follow from the edits alone, and not from which frames had queries. So
//! the plan is made by commits, seldom, and the tree is a pure function of the plan and the rows. A
//! mover that is not in the plan, or has strayed from its group, is *loose*. Loose movers are
//! grouped afresh for every tree.

use alloc::vec::Vec;

use glam::Vec3A;

use super::saved::WHY;
use super::{Handle, Row};
use crate::bvh::{Boxes, Group, Item, leash, shifted, size};
use crate::error::Error;
use crate::saved::{Reader, Writer, check};
use crate::scene::kinds::{RowsByShelf, Shelf, Shelved, with_rows};
use crate::scene::{Packed, Properties};
use crate::shape::{Aabb, Shape};
use crate::simd::{LANES, prefetch};
use crate::threads::Threads;

/// A plan is checked once in this many commits that change a mover.
const PERIOD: u32 = 8;

/// It is renewed if more than one mover in this many is loose or gone.
const TOLERANCE: usize = 32;

/// Or if the box around a group and its home is this many times the home's size, on average.
const GROWTH: f32 = 1.3;

/// The share of a group's [`leash`]. It is long, so that drifting renews the plan before it sets
/// anyone loose: loose movers are a second tree for each query to search.
const LEASH: f32 = 0.3;

/// How many groups a check looks at.
const SAMPLE: usize = 32;

#[derive(Default)]
pub(super) struct Plan {
    /// Their members are handles.
    groups: Vec<Group>,
    /// The movers that were invalid, and so are in no group.
    invalid: Vec<u32>,
    age: u32,
    /// Still set after a commit only if its scheduler panicked.
    is_renewing: bool,
}

/// The movers' tree, and its working memory.
#[derive(Default)]
pub(super) struct Index {
    pub packed: Packed,
    loose: Vec<u32>,
}

impl Plan {
    pub fn clone_from(&mut self, source: &Self) {
        self.groups.clone_from(&source.groups);
        self.invalid.clone_from(&source.invalid);
        (self.age, self.is_renewing) = (source.age, source.is_renewing);
    }

    pub fn clear(&mut self) {
        self.groups.clear();
        self.invalid.clear();
        self.age = 0;
    }

    /// Counts a commit that leaves so many `movers`, and says whether to renew the plan.
    pub fn is_due(&mut self, rows: &RowsByShelf, movers: usize) -> bool {
        self.age = self.age.wrapping_add(1);
        let untidy = rows.count() - movers + rows.untidied().count();
        if self.is_renewing || !self.age.is_multiple_of(PERIOD) {
            return self.is_renewing || untidy > movers / 2;
        }
        let step = self.groups.len().div_ceil(SAMPLE).max(1);
        let sample = self.groups.iter().skip((self.age / PERIOD) as usize % step).step_by(step);
        let (mut strays, mut excess) = (0, 0.0);
        let shift = self.shift(rows);
        for group in sample {
            let boxes = group.members().iter().map(|&member| rows.look_up(member).1);
            let (leash, mut around) = (shifted(&group.leash, shift), shifted(&group.home, shift));
            for aabb in boxes.filter(Aabb::is_valid) {
                strays += usize::from(!leash.holds(&aabb));
                around = around.union(&aabb);
            }
            let (now, then) = (size(&around), size(&group.home));
            excess += if now > then { (now / then).min(4.0) } else { 1.0 } - GROWTH;
        }
        let mended = self.invalid.iter().filter(|&&member| rows.look_up(member).1.is_valid());
        excess > 0.0 || untidy + mended.count() + step * strays > movers / TOLERANCE
    }

    /// How far most movers have gone together since the plan was made, as on a ship or when the
    /// world's origin moves. That does the groups no harm.
    fn shift(&self, rows: &RowsByShelf) -> Vec3A {
        const ASKED: usize = 7;
        let mut ways = [[0.0; ASKED]; 3];
        for index in (0..ASKED).filter(|_| self.groups.len() >= ASKED) {
            let group = &self.groups[index * self.groups.len() / ASKED];
            let boxes = group.members().iter().map(|&member| rows.look_up(member).1);
            let now = boxes.filter(Aabb::is_valid).fold(Aabb::EMPTY, |all, aabb| all.union(&aabb));
            for (k, ways) in ways.iter_mut().enumerate() {
                let way = (now.min[k] - group.home.min[k]) + (now.max[k] - group.home.max[k]);
                ways[index] = if way.is_finite() { 0.5 * way + 0.0 } else { 0.0 };
            }
        }
        ways.iter_mut().for_each(|ways| ways.sort_unstable_by(f32::total_cmp));
        Vec3A::from_array(ways.map(|ways| ways[ASKED / 2]))
    }

    /// Goes along with movers that have all been moved by `offset`.
    pub fn follow(&mut self, offset: [f32; 3]) {
        self.groups.iter_mut().for_each(|group| settle(group, shifted(&group.home, offset.into())));
    }

    /// Groups all of `rows`, which have no gaps.
    pub fn renew(&mut self, rows: &RowsByShelf, index: &mut Index, threads: Threads) {
        self.clear();
        self.is_renewing = true;
        let Index { packed: Packed { curve, .. }, loose } = index;
        loose.clear();
        loose.extend(Shelf::ALL.into_iter().flat_map(|shelf| rows.handles(shelf, 0)));
        self.groups.reserve(Group::most(loose.len()));
        curve.group(
            loose.len(),
            threads,
            &|first, items| rows.fill(&loose[first..], items),
            &mut self.groups,
        );
        self.is_renewing = false;
        for group in &mut self.groups {
            let mut home = Aabb::EMPTY;
            for member in &mut group.members {
                let item = &curve.items[*member as usize];
                (*member, home) = (item.source, home.union(&item.aabb));
            }
            settle(group, home);
        }
        if curve.items.len() < loose.len() {
            self.invalid.extend(loose.iter().filter(|&&member| !rows.look_up(member).1.is_valid()));
        }
    }

    pub fn write(&self, writer: &mut Writer) {
        writer.put(self.age);
        writer.list(self.invalid.iter().copied());
        writer.count(self.groups.len());
        for group in &self.groups {
            writer.list(group.members().iter().copied());
            writer.put(group.gap);
            writer.aabb(&group.home);
        }
    }

    /// A plan that has each of the `rows` once, but for those that are newer.
    pub fn read(index: &mut Reader, rows: &RowsByShelf) -> Result<Self, Error> {
        let mut plan = Self { age: index.get()?, invalid: index.list()?, ..Self::default() };
        let mut unclaimed =
            Shelf::ALL.map(|shelf| with_rows!(rows, shelf, it => alloc::vec![true; it.tidied]));
        let mut claim = |&member: &u32| {
            let shelf = unclaimed.get_mut((member >> Handle::ROW_BITS) as usize);
            shelf.and_then(|rows| rows.get_mut(Handle(member).row())).is_some_and(core::mem::take)
        };
        let count = index.count(1)?;
        check(plan.invalid.iter().all(&mut claim) && count <= Group::most(rows.count()), WHY)?;
        for _ in 0..count {
            let members: Vec<u32> = index.list()?;
            check((1..=LANES).contains(&members.len()) && members.iter().all(&mut claim), WHY)?;
            let mut group =
                Group::new(members.into_iter(), index.get()?, |member| rows.look_up(member).0);
            settle(&mut group, index.aabb()?);
            plan.groups.push(group);
        }
        check(!unclaimed.iter().any(|rows| rows.contains(&true)), WHY)?;
        Ok(plan)
    }

    /// Makes the tree.
    pub fn pack(&self, rows: &RowsByShelf, index: &mut Index, threads: Threads) {
        crate::counts::count!(indexed += rows.count());
        let Index { packed, loose } = index;
        let is_bare = |shelf| {
            with_rows!(rows, shelf, rows => {
                rows.properties.is_empty() && (shelf == Shelf::Boxes || rows.rows.is_empty())
            })
        };
        let has_loads = !Shelf::ALL.into_iter().all(is_bare);
        packed.start(rows.count());
        loose.clear();
        loose.reserve(rows.count());
        let (tree, groups) = (&mut packed.tree, (&*self.groups, rows, self.shift(rows)));
        packed.packing.add_leaves(
            tree,
            groups,
            threads,
            has_loads,
            |cargo, member, slot| match slot {
                Some(slot) => {
                    let (shape, properties) = rows.load(member);
                    cargo.put(slot, &shape, &properties);
                }
                None => loose.push(member),
            },
        );
        loose.extend(self.invalid.iter().copied().chain(rows.untidied()));
        let fill = |first: usize, items: &mut [Item]| rows.fill(&loose[first..], items);
        packed.finish(
            loose.len(),
            &fill,
            has_loads.then_some(&|member| rows.load(member)),
            threads,
        );
    }
}

fn settle(group: &mut Group, home: Aabb) {
    (group.leash, group.home) = (leash(&home, &home, LEASH), home);
}

impl RowsByShelf {
    /// The number of rows, gaps included.
    pub fn count(&self) -> usize {
        Shelf::ALL.into_iter().map(|shelf| self.handles(shelf, 0).len()).sum()
    }

    /// The handles of one shelf's rows, from the `first` on.
    fn handles(&self, shelf: Shelf, first: usize) -> core::ops::Range<u32> {
        Handle::new(shelf, first).0
            ..Handle::new(shelf, with_rows!(self, shelf, rows => rows.rows.len())).0
    }

    /// The handles of the rows that are newer than the plan.
    fn untidied(&self) -> impl Iterator<Item = u32> {
        Shelf::ALL
            .into_iter()
            .flat_map(|shelf| self.handles(shelf, with_rows!(self, shelf, rows => rows.tidied)))
    }

    fn fill(&self, handles: &[u32], items: &mut [Item]) {
        for (item, &source) in items.iter_mut().zip(handles) {
            let (id, aabb) = self.look_up(source);
            *item = Item { aabb, id, source };
        }
    }

    #[inline(always)]
    fn load(&self, member: u32) -> (Shape, Properties) {
        let handle = Handle(member);
        let object = with_rows!(self, handle.shelf(), rows => rows.object(handle.row()));
        (object.shape, object.properties)
    }
}

impl Boxes for RowsByShelf {
    type Record = Row<Aabb>;

    #[inline(always)]
    fn records(&self) -> (&[Row<Aabb>], u32) {
        let is_most = 2 * self.boxes.rows.len() > self.count();
        (if is_most { &self.boxes.rows } else { &[] }, Handle::new(Shelf::Boxes, 0).0)
    }

    #[inline(always)]
    fn read(row: &Row<Aabb>) -> (u32, &Aabb) {
        (row.id, &row.shape)
    }

    #[inline(always)]
    fn prefetch(&self, member: u32) {
        let handle = Handle(member);
        with_rows!(self, handle.shelf(), rows => {
            rows.rows.get(handle.row()).inspect(|row| prefetch(*row));
        });
    }

    #[inline(always)]
    fn look_up(&self, member: u32) -> (u32, Aabb) {
        let handle = Handle(member);
        with_rows!(self, handle.shelf(), rows => {
            let row = &rows.rows[handle.row()];
            (row.id, row.shape.shape().leaf_box())
        })
    }
}
