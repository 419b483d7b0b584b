//! The entities that keep moving. No tree holds them: they are tested where they lie in Bevy's
//! tables.

use std::ops::Range;

use bevy_camera::primitives::Aabb;
use bevy_ecs::prelude::*;
use bevy_math::{Vec3A, Vec4};
use bevy_transform::components::GlobalTransform;
use cullet::{Instances, Plane, Sphere, View};

use crate::describe::{SLACK, ball_around, placed};
use crate::motion::{Motion, Role};
use crate::searched::Moved;
use crate::watcher::{Placed, Watcher};

/// Rows of one table.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    entities: &'a [Entity],
    transforms: &'a [GlobalTransform],
    aabbs: &'a [Aabb],
}

impl<'a> Chunk<'a> {
    /// Those of its rows that are movers.
    #[cfg(feature = "picking")]
    pub fn movers(self, motion: &Motion) -> impl Iterator<Item = (Entity, Placed<'a>)> {
        let rows = self.entities.iter().copied().zip(self.aabbs.iter().zip(self.transforms));
        rows.filter(|(entity, _)| motion.has(entity.index_u32(), Role::BOXED))
    }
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

/// A watcher's planes, for the boxes whose balls touch them.
struct Volume {
    frustum: cullet::Frustum,
    /// Four planes at a time: x, y and z of their normals, and their distances.
    planes: [[Vec4; 4]; 2],
}

impl Volume {
    fn new(frustum: cullet::Frustum) -> Self {
        let mut planes = [[Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::splat(f32::MIN)]; 2];
        for (index, Plane { normal: [x, y, z], distance }) in frustum.planes().enumerate() {
            for (column, value) in
                planes[index / 4].iter_mut().zip([x, y, z, distance + SLACK * distance.abs()])
            {
                column[index % 4] = value;
            }
        }
        Self { frustum, planes }
    }

    /// Nearly all such balls are wholly inside, by more than this test rounds.
    #[inline]
    fn keeps(&self, ball: &Sphere, (aabb, transform): Placed) -> bool {
        let [x, y, z] = ball.center;
        let holds = |[a, b, c, distances]: &[Vec4; 4]| {
            (a * x + b * y + c * z - ball.radius).cmpgt(*distances).all()
        };
        holds(&self.planes[0]) & holds(&self.planes[1])
            || self.frustum.keeps(placed(aabb, transform))
    }
}

/// The views that the balls around movers are put to.
#[derive(Default)]
pub(crate) struct Plan {
    /// Whether they are also copied.
    copies: bool,
    /// Which of them are read.
    pub wanted: Role,
    views: Vec<View>,
    /// For each, the watchers that it stands for: one with its volume, or a lamp's faces.
    targets: Vec<(Range<usize>, Option<Volume>)>,
}

impl Plan {
    pub fn renew(&mut self, watchers: &[Watcher], copies: bool) {
        self.copies = copies;
        self.wanted = match watchers.first() {
            _ if copies => Role::BOXED,
            Some(watcher) if watcher.is_camera() => Role::FOR_CAMERAS,
            Some(_) => Role::FOR_LIGHTS,
            None => Role::empty(),
        };
        self.views.clear();
        self.targets.clear();
        let mut first = 0;
        for run in watchers.chunk_by(Watcher::shares_reach) {
            let places = first..first + run.len();
            first = places.end;
            if let Some(reach) = run[0].ball() {
                self.views.push(View::sphere(reach));
                self.targets.push((places, None));
            } else if run[0].lens.is_none() {
                let frustum = run[0].volume();
                self.views.push(View::frustum(frustum.clone()));
                self.targets.push((places, Some(Volume::new(frustum))));
            }
        }
    }

    /// The faces of each lamp.
    pub fn lamps(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        self.targets.iter().filter(|(_, volume)| volume.is_none()).map(|(faces, _)| faces.clone())
    }
}

/// One thread's share of the movers.
#[derive(Default)]
pub(crate) struct Share {
    /// For each watcher, the ids in its volume.
    pub found: Vec<Vec<u32>>,
    /// A copy of the movers, if the plan asks for one.
    pub copy: Vec<Moved>,
    /// Working memory.
    pub near: cullet::Ids,
    rows: Vec<u16>,
    balls: Vec<Sphere>,
    touched: cullet::Visibility,
}

impl Share {
    pub fn clear(&mut self, watchers: usize) {
        self.found.resize_with(watchers, Vec::new);
        self.found.iter_mut().for_each(Vec::clear);
    }

    pub fn test(&mut self, chunk: Chunk, motion: &Motion, plan: &Plan, watchers: &[Watcher]) {
        let Self { found, copy, rows, balls, touched, .. } = self;
        rows.resize(chunk.entities.len(), 0);
        let mut len = 0;
        for (row, entity) in (0..).zip(chunk.entities) {
            rows[len] = row;
            len += usize::from(motion.has(entity.index_u32(), plan.wanted));
        }
        if len == 0 {
            return;
        }
        let at = |row: u16| (&chunk.aabbs[usize::from(row)], &chunk.transforms[usize::from(row)]);
        let id = |row: u16| chunk.entities[usize::from(row)].index_u32();
        balls.clear();
        balls.extend(rows[..len].iter().map(|&row| {
            let ball = ball_around(at(row));
            if ball.radius < 1e9 && at(row).0.half_extents.cmpge(Vec3A::ZERO).all() {
                return ball;
            }
            list_irregular(found, watchers, id(row), at(row));
            Sphere::new([0.0; 3], f32::NAN)
        }));

        if plan.copies {
            copy.extend(rows[..len].iter().map(|&row| Moved::new(id(row), at(row))));
        }

        Instances::new(len, |index| balls[index as usize]).cull_views(&plan.views, touched);
        for (seen, (places, volume)) in touched.views().iter().zip(&plan.targets) {
            let (found, watchers) = (&mut found[places.clone()], &watchers[places.clone()]);
            let seen =
                seen.ids().iter().map(|&index| (rows[index as usize], &balls[index as usize]));
            match volume {
                None => {
                    seen.for_each(|(row, _)| list_in_lamp(found, watchers, id(row), Some(at(row))))
                }
                Some(_) if watchers[0].lacks_plane => {
                    found[0].extend(
                        seen.filter(|&(row, _)| watchers[0].sees_box(at(row)))
                            .map(|(row, _)| id(row)),
                    );
                }
                Some(volume) => found[0].extend(
                    seen.filter(|&(row, ball)| volume.keeps(ball, at(row))).map(|(row, _)| id(row)),
                ),
            }
        }
    }
}

/// A box that is invalid or vast gets Bevy's own test.
#[cold]
fn list_irregular(found: &mut [Vec<u32>], watchers: &[Watcher], id: u32, placed: Placed) {
    for (found, watcher) in found.iter_mut().zip(watchers) {
        found.extend(watcher.sees_box(placed).then_some(id));
    }
}

/// Adds `id` to what was `found` for those faces of a lamp that see its box. Without one, all do.
#[inline]
pub(crate) fn list_in_lamp(
    found: &mut [Vec<u32>],
    faces: &[Watcher],
    id: u32,
    placed: Option<Placed>,
) {
    if placed.is_none_or(|placed| faces[0].reaches(placed)) {
        for (found, face) in found.iter_mut().zip(faces) {
            found.extend(placed.is_none_or(|placed| face.has_inside(placed)).then_some(id));
        }
    }
}
