//! Occlusion culling.
//!
//! Objects are tested in shells of depth, nearest first. One is hidden if the occluders of those
//! that were kept in earlier shells cover its patch of the screen before its own shell starts. That
//! rule names no tree. A node's patch holds its objects' and its shell is no later, so skipping a
//! hidden node changes nothing.

mod carver;
mod large;
mod meshes;
mod outline;
mod pixels;
mod queue;
mod screen;
mod walk;

pub(super) use walk::Occlusion;

use alloc::vec::Vec;

use self::screen::{Canvas, Placed, Screen};
use super::View;
use crate::error::Error;
use crate::kernel::{EMPTY_BOUNDS, set_lane_aabb};
use crate::scene::Object;
use crate::shape::{Aabb, Frustum, Lens, Occluder, Solid, WidePlane};
use crate::simd::{SimdLevel, dispatch};

/// What occlusion culling looks through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Camera {
    lens: Lens,
    /// The near and the far plane. Under an oblique projection, either may come first.
    ends: [Option<WidePlane>; 2],
}

impl Camera {
    pub fn of(frustum: &Frustum) -> Result<Self, Error> {
        let lens = frustum.lens.ok_or(Error::Degenerate("the view has no screen to cull on"))?;
        Ok(Self { lens, ends: [frustum.near(), frustum.far()] })
    }
}

/// The ids of those `objects` in a view that nothing hides from it, by the rule alone.
pub(crate) fn list_naively(
    objects: &[Object],
    occluder_of: &dyn Fn(u32) -> Option<Occluder>,
    view: &View,
) -> Vec<u32> {
    let Some(camera) = &view.occlusion else { return objects.iter().map(|it| it.id).collect() };
    let (mut canvas, mut is_kept) = (Canvas::default(), alloc::vec![false; objects.len()]);
    let (mut screen, level) = (Screen::new(camera, &mut canvas), SimdLevel::best());
    let projector = screen.projector;
    let project = |aabb: &Aabb| {
        let mut bounds = EMPTY_BOUNDS;
        set_lane_aabb(&mut bounds, 0, aabb);
        dispatch!(level, simd => projector.project(simd, &bounds, 1.0))
    };
    let place = |(index, object): (usize, &Object)| {
        let footprints = project(&object.shape.bounds());
        (footprints.near[0], index, footprints.patch(0))
    };
    let mut order: Vec<_> = objects.iter().enumerate().map(place).collect();
    order.sort_by_key(|&(shell, index, _)| (shell, objects[index].id));
    for shell in order.chunk_by(|a, b| a.0 == b.0) {
        dispatch!(level, simd => screen.advance(simd, shell[0].0));
        for &(_, index, patch) in shell {
            is_kept[index] = objects[index].properties.never_culled
                || !dispatch!(level, simd => screen.hides(simd, &patch, true));
        }
        let occluder = |Object { id, shape, properties }: &Object| {
            let own = properties.occludes.then(|| Solid::Shape(shape.clone()));
            let placed = Placed { solid: occluder_of(*id).map(|it| it.0).or(own)?, motion: None };
            let footprints = project(&Some(placed.bounds()).filter(Aabb::is_valid)?);
            Some((placed, footprints.patch(0), footprints.far[0]))
        };
        let kept = shell.iter().filter(|it| is_kept[it.1]).map(|it| &objects[it.1]);
        let (large, mut small): (Vec<_>, Vec<_>) =
            kept.filter_map(occluder).partition(|it| screen.is_large(&it.1));
        small.retain(|it| dispatch!(level, simd => screen.wants(simd, &it.1)));
        for (placed, patch, far) in small.iter().chain(&large) {
            screen.add(Some(placed), &placed.bounds(), *patch, *far);
        }
    }
    objects
        .iter()
        .zip(is_kept)
        .filter_map(|(object, is_kept)| is_kept.then_some(object.id))
        .collect()
}
