//! A view's results, grouped for instanced or indirect draws.

use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashTable;

use super::Seen;
use super::spare::Spare;
use crate::output::{Ids, Thrift};
use crate::scene::hash;

/// Ids grouped by a key of the caller's and by level of detail. Keep one and reuse it: it keeps its
/// memory as a [`List`](crate::List) does.
///
/// ```
/// use cullet::{Draws, Levels, Properties, Scene, Sphere, View, Visibility};
///
/// let near_and_far = Properties::new().with_levels(Levels::by_distance(&[25.0, 99.0])?);
/// let scene: Scene = (0..5).map(|id| (id, [10.0 * id as f32, 0.0, 0.0], near_and_far)).collect();
/// let view = View::sphere(Sphere::new([0.0; 3], 99.0)).with_origin([0.0; 3]).with_levels();
/// let (mut visibility, mut draws) = (Visibility::new(), Draws::new());
/// scene.cull_views(&[view.with_order([0.0; 3])], &mut visibility);
///
/// let meshes: [u32; 5] = [7, 3, 7, 7, 7];
/// visibility.views()[0].group_by(|id| meshes[id as usize], &mut draws);
/// assert_eq!(draws.ids(), [1, 0, 2, 3, 4]);
/// let draws = draws.draws().iter().map(|draw| (draw.key, draw.level, draw.offset, draw.count));
/// assert!(draws.eq([(3, 0, 0, 1), (7, 0, 1, 2), (7, 1, 3, 2)]));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Draws {
    ids: Ids,
    draws: Vec<Draw>,
    work: Spare<Work>,
    thrift: Thrift,
}

#[derive(Default)]
struct Work {
    /// The draws in the order in which they were met, and the one of each id.
    table: HashTable<Met>,
    groups: Ids,
    /// For each of those, where its next id goes.
    next: Vec<u32>,
}

/// A key and a level, and their number.
type Met = (u64, u8, u32);

/// The objects of one key and level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Draw {
    /// The caller's key.
    pub key: u64,
    /// The level of detail. It is zero unless the view [asked for
    /// levels](super::View::with_levels).
    pub level: u8,
    /// Where the objects start in [`Draws::ids`].
    pub offset: u32,
    /// How many there are: at least one.
    pub count: u32,
}

impl Draw {
    /// Where the objects are in [`Draws::ids`].
    pub fn range(&self) -> Range<usize> {
        self.offset as usize..self.offset as usize + self.count as usize
    }
}

impl Draws {
    /// No draws. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// The ids of all draws, one draw after another. Within each they are in the view's order.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// The draws, by ascending key and then level.
    pub fn draws(&self) -> &[Draw] {
        &self.draws
    }

    /// Leaves no draws. See [`List::clear`](crate::List::clear).
    pub fn clear(&mut self) {
        self.ids.reset();
        self.draws.clear();
        self.finish();
    }

    /// Gives back all memory that the results do not need.
    pub fn shrink_to_fit(&mut self) {
        self.ids.shrink_to_fit();
        self.draws.shrink_to_fit();
        self.work = Spare::default();
    }

    /// Sorts the `draws` that were met, whose offsets are their numbers, and puts `ids` in place.
    fn arrange(&mut self, mut draws: Vec<Draw>, ids: &[u32]) {
        let Work { groups, next, .. } = &mut self.work.0;
        draws.sort_unstable_by_key(|draw| (draw.key, draw.level));
        next.resize(draws.len(), 0);
        let mut offset = 0;
        for draw in &mut draws {
            (next[draw.offset as usize], draw.offset) = (offset, offset);
            offset += draw.count;
        }
        let (room, next) = (self.ids.spare_slice(ids.len()), next.as_mut_slice());
        for (&id, &group) in ids.iter().zip(&**groups) {
            room[next[group as usize] as usize] = id;
            next[group as usize] += 1;
        }
        self.ids.advance(ids.len());
        self.draws = draws;
        self.finish();
    }

    /// Ends a call, and gives back memory that has long gone unused.
    fn finish(&mut self) {
        let used = 2 * (size_of_val(&*self.ids) + size_of_val(&*self.draws));
        if self.thrift.review(used).is_some() {
            self.shrink_to_fit();
        }
    }
}

impl PartialEq for Draws {
    fn eq(&self, other: &Self) -> bool {
        self.ids == other.ids && self.draws == other.draws
    }
}

impl Eq for Draws {}

impl Seen {
    /// Groups the [`ids`](Self::ids) by the key that `key_of` gives each, such as its mesh, and by
    /// their [`levels`](Self::levels).
    pub fn group_by<K: Into<u64>>(&self, mut key_of: impl FnMut(u32) -> K, out: &mut Draws) {
        // If the callback panics, no draws are left.
        let (mut draws, Work { table, groups, .. }) =
            (core::mem::take(&mut out.draws), &mut out.work.0);
        draws.clear();
        table.clear();
        [&mut out.ids, groups].into_iter().for_each(Ids::reset);
        let hash_of = |key: u64, level: u8| hash(key.wrapping_add(u64::from(level) << 32));
        let (levels, room) =
            (self.levels().unwrap_or_default(), groups.spare_slice(self.ids().len()));
        for ((place, &id), group) in self.ids().iter().enumerate().zip(room) {
            let (key, level) = (key_of(id).into(), levels.get(place).copied().unwrap_or(0));
            let found = table.find(hash_of(key, level), |met| (met.0 == key) & (met.1 == level));
            *group = found.map(|met| met.2).unwrap_or_else(|| {
                let (offset, rehash) = (draws.len() as u32, |met: &Met| hash_of(met.0, met.1));
                draws.push(Draw { key, level, offset, count: 0 });
                // In a table that is mostly empty, few searches take a second look.
                table.reserve(draws.len().min(1 << 12), rehash);
                table.insert_unique(hash_of(key, level), (key, level, offset), rehash).get().2
            });
            draws[*group as usize].count += 1;
        }
        groups.advance(self.ids().len());
        out.arrange(draws, self.ids());
    }
}
