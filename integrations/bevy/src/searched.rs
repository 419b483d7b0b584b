//! A scene that queries or occlusion culling search.
//!
//! A query may not borrow the movers' components, so each frame leaves a copy of them here. Only if
//! something then asks are they put into the scene.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use bevy_camera::primitives::Aabb;
use bevy_math::Vec3;
use bevy_transform::components::GlobalTransform;
use cullet::{Edit, Obb, Scene};

use crate::describe::SourceItem;
use crate::triangles::Form;

/// Where a mover was.
#[derive(Clone)]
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
    /// By id. All past its end are bounds.
    forms: Vec<Form>,
}

#[derive(Default)]
pub(crate) struct Searched {
    ready: OnceLock<Scene>,
    waiting: Mutex<Waiting>,
    /// Whether it has ever held a mesh with [gaps](crate::triangles::Triangles::has_gaps).
    pub has_gaps: bool,
}

impl Searched {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn scene(&self) -> &Scene {
        self.ready.get_or_init(|| {
            let Waiting { scene, moves, forms } = &mut *self.waiting();
            let mut edit = scene.edit();
            for Moved { id, center, half_size, transform } in moves.iter().flatten() {
                match forms.get(*id as usize).unwrap_or(&Form::Bounds) {
                    Form::Bounds => {
                        let local = cullet::Aabb::from_center_half_size(*center, *half_size);
                        edit.set(*id, Obb::from_local(local, transform));
                    }
                    Form::Triangles(it) => edit.set(*id, it.mesh.placed(transform)),
                    Form::Nothing => {}
                }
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
    pub fn edit(&mut self) -> Editor<'_> {
        let Waiting { scene, forms, .. } =
            self.waiting.get_mut().unwrap_or_else(PoisonError::into_inner);
        Editor { edit: scene.edit(), forms, has_gaps: &mut self.has_gaps }
    }

    /// Takes a copy of the movers, and leaves empty lists in its place.
    pub fn leave<'a>(&self, copies: impl ExactSizeIterator<Item = &'a mut Vec<Moved>>) {
        let moves = &mut self.waiting().moves;
        moves.resize_with(copies.len(), Vec::new);
        moves.iter_mut().zip(copies).for_each(|(kept, copy)| core::mem::swap(kept, copy));
    }
}

pub(crate) struct Editor<'a> {
    edit: Edit<'a>,
    forms: &'a mut Vec<Form>,
    has_gaps: &'a mut bool,
}

impl Editor<'_> {
    pub fn enter(&mut self, id: u32, source: &SourceItem, form: &Form) {
        source.enter(id, form, &mut self.edit);
        self.note(id as usize, form);
    }

    pub fn remove(&mut self, id: u32) {
        self.edit.remove(id);
        self.note(id as usize, &Form::Bounds);
    }

    fn note(&mut self, id: usize, form: &Form) {
        *self.has_gaps |= matches!(form, Form::Triangles(it) if it.has_gaps);
        if id >= self.forms.len() && !matches!(form, Form::Bounds) {
            self.forms.resize_with(id + 1, Form::default);
        }
        if let Some(kept) = self.forms.get_mut(id) {
            *kept = form.clone();
        }
    }
}
