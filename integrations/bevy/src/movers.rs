//! The entities that keep moving. No tree holds them: they are tested where they lie in Bevy's tables.

use std::sync::atomic::{AtomicBool, Ordering};

use bevy_camera::primitives::Aabb;
use bevy_ecs::prelude::*;
use bevy_math::Vec3A;
use bevy_transform::components::GlobalTransform;
use cullet::{Instances, Sphere, View};

use crate::describe::placed;
use crate::watcher::Watcher;

/// An entity becomes a mover if it moves twice within so many frames.
const SOON: u32 = 8;

/// It stops being one after this many frames of rest, or up to twice as many.
const REST: u32 = 64;

/// Who moves, by id.
#[derive(Default)]
pub(crate) struct Motion {
    is_mover: Vec<bool>,
    /// The frame of the last move, if there was one.
    moved: Vec<u32>,
    pub count: usize,
    frame: u32,
}

impl Motion {
    /// Starts a frame, looks through a share of the movers, and names those that have come to rest.
    pub fn next_frame(&mut self, mut rested: impl FnMut(u32)) {
        self.frame = self.frame.wrapping_add(1);
        let share = if self.count == 0 { 0 } else { self.moved.len().div_ceil(REST as usize) };
        let first = (self.frame % REST) as usize * share;
        for id in first..(first + share).min(self.moved.len()) {
            if self.is_mover[id] & (self.frame.wrapping_sub(self.moved[id]) >= REST) {
                (self.is_mover[id], self.count) = (false, self.count - 1);
                rested(id as u32);
            }
        }
    }

    /// Notes a move, if it is a mover's.
    #[inline]
    pub fn keeps_moving(&mut self, id: u32) -> bool {
        let is_mover = self.is_mover.get(id as usize) == Some(&true);
        if is_mover {
            self.moved[id as usize] = self.frame;
        }
        is_mover
    }

    /// Decides whether an entity that was read afresh is a mover.
    pub fn settle(&mut self, id: u32, has_moved: bool, may_be: bool) -> bool {
        let (id, long_ago) = (id as usize, self.frame.wrapping_sub(REST));
        self.is_mover.resize(self.is_mover.len().max(id + 1), false);
        self.moved.resize(self.is_mover.len(), long_ago);
        let is_restless = has_moved
            && self.frame.wrapping_sub(core::mem::replace(&mut self.moved[id], self.frame)) <= SOON;
        let (was, is) = (self.is_mover[id], may_be && (self.is_mover[id] || is_restless));
        (self.is_mover[id], self.count) = (is, self.count + usize::from(is) - usize::from(was));
        is
    }

    pub fn forget(&mut self, id: u32) {
        self.settle(id, false, false);
    }
}

/// Rows of one table.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    entities: &'a [Entity],
    transforms: &'a [GlobalTransform],
    aabbs: &'a [Aabb],
}

pub(crate) type Tables<'w, 's> = Query<'w, 's, (Entity, &'static GlobalTransform, &'static Aabb)>;

pub(crate) fn chunks<'a>(tables: &'a Tables) -> impl Iterator<Item = Chunk<'a>> + Send {
    /// They stay in the second-level cache from one test to the next.
    const ROWS: usize = 2048;
    let tables: Vec<_> = tables.contiguous_iter().into_iter().flatten().collect();
    tables.into_iter().flat_map(|(entities, transforms, aabbs)| {
        let columns = entities.chunks(ROWS).zip(transforms.chunks(ROWS)).zip(aabbs.chunks(ROWS));
        columns.map(|((entities, transforms), aabbs)| Chunk { entities, transforms, aabbs })
    })
}

/// The views that movers are put to, each with the watchers that it stands for.
#[derive(Default)]
pub(crate) struct Plan {
    /// For boxes: one watcher's planes.
    volumes: Vec<View>,
    volume_watchers: Vec<usize>,
    /// For balls around them: the reach that a run of watchers share.
    reaches: Vec<View>,
    reach_watchers: Vec<core::ops::Range<usize>>,
}

impl Plan {
    pub fn renew(&mut self, watchers: &[Watcher]) {
        self.volumes.clear();
        self.volume_watchers.clear();
        self.reaches.clear();
        self.reach_watchers.clear();
        let mut first = 0;
        for run in watchers.chunk_by(Watcher::shares_reach) {
            if let Some(reach) = run[0].reach {
                self.reaches.push(View::sphere(Sphere::new(reach.center, reach.radius.max(0.0))));
                self.reach_watchers.push(first..first + run.len());
            } else if run[0].lens.is_none() {
                self.volumes.push(run[0].volume());
                self.volume_watchers.push(first);
            }
            first += run.len();
        }
    }
}

/// One thread's share of the movers.
#[derive(Default)]
pub(crate) struct Share {
    /// For each watcher, the ids in its volume.
    pub found: Vec<Vec<u32>>,
    rows: Vec<u16>,
    results: [cullet::Visibility; 2],
}

impl Share {
    pub fn clear(&mut self, watchers: usize) {
        self.found.resize_with(watchers, Vec::new);
        self.found.iter_mut().for_each(Vec::clear);
    }

    pub fn test(&mut self, chunk: Chunk, motion: &Motion, plan: &Plan, watchers: &[Watcher]) {
        let Self { found, rows, results: [in_volumes, in_reaches] } = self;
        rows.resize(chunk.entities.len(), 0);
        let mut len = 0;
        for (row, entity) in (0..).zip(chunk.entities) {
            rows[len] = row;
            len += usize::from(motion.is_mover.get(entity.index_u32() as usize) == Some(&true));
        }
        if len == 0 {
            return;
        }
        let rows = &rows[..len];
        let parts = |index: u32| {
            let row = usize::from(rows[index as usize]);
            (&chunk.aabbs[row], &chunk.transforms[row])
        };
        let id = |index: u32| chunk.entities[usize::from(rows[index as usize])].index_u32();
        let by_bevy = |index: u32, watcher: &Watcher| watcher.sees_box(parts(index));

        // What is not regular is made invalid here, so that no view sees it, and left to Bevy's test.
        let has_irregular = AtomicBool::new(false);
        let checked = |index: u32| {
            let (aabb, transform) = parts(index);
            if is_tame(aabb, transform) {
                return (aabb, transform);
            }
            has_irregular.store(true, Ordering::Relaxed);
            (&NOWHERE, transform)
        };
        if !plan.volumes.is_empty() {
            let obb = |index| {
                let (aabb, transform) = checked(index);
                placed(aabb, transform)
            };
            Instances::new(len, obb).cull_views(&plan.volumes, in_volumes);
            for (seen, &watcher) in in_volumes.views().iter().zip(&plan.volume_watchers) {
                let (found, watcher) = (&mut found[watcher], &watchers[watcher]);
                if watcher.lacks_plane {
                    found.extend(
                        seen.ids()
                            .iter()
                            .filter(|&&index| by_bevy(index, watcher))
                            .map(|&index| id(index)),
                    );
                } else {
                    found.extend(seen.ids().iter().map(|&index| id(index)));
                }
            }
        }
        if !plan.reaches.is_empty() {
            Instances::new(len, |index| ball_around(checked(index)))
                .cull_views(&plan.reaches, in_reaches);
            for (seen, run) in in_reaches.views().iter().zip(&plan.reach_watchers) {
                let (found, watchers) = (&mut found[run.clone()], &watchers[run.clone()]);
                for &index in seen.ids().iter().filter(|&&index| watchers[0].reaches(parts(index)))
                {
                    for (found, _) in
                        found.iter_mut().zip(watchers).filter(|it| it.1.has_inside(parts(index)))
                    {
                        found.push(id(index));
                    }
                }
            }
        }
        if has_irregular.into_inner() {
            for index in (0..len as u32).filter(|&index| !is_tame(parts(index).0, parts(index).1)) {
                for (found, _) in found.iter_mut().zip(watchers).filter(|it| by_bevy(index, it.1)) {
                    found.push(id(index));
                }
            }
        }
    }
}

static NOWHERE: Aabb = Aabb { center: Vec3A::NAN, half_extents: Vec3A::NAN };

/// Whether a box is valid, with numbers whose squares are finite.
#[inline]
fn is_tame(aabb: &Aabb, transform: &GlobalTransform) -> bool {
    let (affine, half) = (transform.affine(), aabb.half_extents);
    let axes =
        affine.matrix3.x_axis.abs() + affine.matrix3.y_axis.abs() + affine.matrix3.z_axis.abs();
    let all = axes + affine.translation.abs() + aabb.center.abs() + half;
    (all.cmplt(Vec3A::splat(1e9)) & half.cmpge(Vec3A::ZERO)).all()
}

/// A light's test of its reach passes no box whose ball is out of it.
#[inline]
fn ball_around((aabb, transform): (&Aabb, &GlobalTransform)) -> Sphere {
    /// Several times the rounding of that test.
    const SLACK: f32 = 1e-5;
    let affine = transform.affine();
    let (center, half) =
        (affine.transform_point3a(aabb.center), affine.matrix3.abs() * aabb.half_extents);
    Sphere::new(center, (half + (half + center.abs()) * SLACK).length())
}
