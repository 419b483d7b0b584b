//! The scene that queries and occlusion culling search.
//!
//! A query may not borrow the movers' components, so each frame leaves a copy of them here. Only if
//! something then asks are they put into the scene.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use bevy_camera::primitives::Aabb;
use bevy_math::Vec3;
use bevy_transform::components::GlobalTransform;
use cullet::{Edit, Obb, Scene};

/// Where a mover was.
pub(crate) struct Moved {
    id: u32,
    center: Vec3,
    half_size: Vec3,
    transform: [f32; 12],
}

impl Moved {
    #[inline(always)]
    pub fn new(id: u32, (aabb, transform): (&Aabb, &GlobalTransform)) -> Self {
        let transform = transform.affine().to_cols_array();
        Self { id, center: aabb.center.into(), half_size: aabb.half_extents.into(), transform }
    }
}

#[derive(Default)]
struct Waiting {
    scene: Scene,
    moves: Vec<Vec<Moved>>,
}

#[derive(Default)]
pub(crate) struct Searched {
    ready: OnceLock<Scene>,
    waiting: Mutex<Waiting>,
}

impl Searched {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn scene(&self) -> &Scene {
        self.ready.get_or_init(|| {
            let Waiting { scene, moves } = &mut *self.waiting();
            let mut edit = scene.edit();
            for Moved { id, center, half_size, transform } in moves.iter().flatten() {
                edit.set(
                    *id,
                    Obb::from_local(
                        cullet::Aabb::from_center_half_size(*center, *half_size),
                        transform,
                    ),
                );
            }
            edit.commit();
            core::mem::take(scene)
        })
    }

    /// Forgets the last frame's copy of the movers, so that the next can be [left](Self::leave).
    pub fn start_frame(&mut self) {
        let waiting = self.waiting.get_mut().unwrap_or_else(PoisonError::into_inner);
        waiting.moves.iter_mut().for_each(Vec::clear);
        if let Some(scene) = self.ready.take() {
            waiting.scene = scene;
        }
    }

    /// For all changes but the movers' moves, at the start of a frame.
    pub fn edit(&mut self) -> Edit<'_> {
        self.waiting.get_mut().unwrap_or_else(PoisonError::into_inner).scene.edit()
    }

    /// Takes a copy of the movers, and leaves empty lists in its place.
    pub fn leave<'a>(&self, copies: impl ExactSizeIterator<Item = &'a mut Vec<Moved>>) {
        let moves = &mut self.waiting().moves;
        moves.resize_with(copies.len(), Vec::new);
        moves.iter_mut().zip(copies).for_each(|(kept, copy)| core::mem::swap(kept, copy));
    }
}
