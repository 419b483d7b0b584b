//! What views need of a container.

use super::View;
use crate::query::{Contents, Query, Stream};
use crate::scene::{Object, Properties, Scene};

#[derive(Clone, Copy)]
pub(super) enum World<'a> {
    Flat(&'a dyn Stream),
    Scene(&'a Scene),
}

impl<'a> World<'a> {
    pub fn of(query: &Query<'a>) -> Self {
        match query.container.contents() {
            Contents::Flat(stream) => Self::Flat(stream),
            Contents::Mesh(triangles) => Self::Flat(triangles),
            Contents::Indexed(scene) => Self::Scene(scene.downcast_ref().expect("it is a scene")),
        }
    }

    pub fn scene(self) -> Option<&'a Scene> {
        match self {
            Self::Flat(_) => None,
            Self::Scene(scene) => Some(scene),
        }
    }

    /// Whether `view` asks for occlusion, and there can be occluders. It then finds the movers by
    /// their tree.
    pub fn occludes(self, view: &View) -> bool {
        self.scene().is_some() && view.occlusion.is_some()
    }

    /// The number of objects, which says whether their ids are dense.
    pub fn len(self) -> usize {
        match self {
            Self::Flat(stream) => stream.rows().end,
            Self::Scene(scene) => scene.len(),
        }
    }

    /// All objects but a scene's still ones, with their properties unless all are the defaults.
    pub fn streams(self) -> impl Iterator<Item = (&'a dyn Stream, &'a [Properties])> {
        let (flat, movers) = match self {
            Self::Flat(stream) => (Some((stream, [].as_slice())), None),
            Self::Scene(scene) => (None, Some(scene.mover_streams())),
        };
        flat.into_iter().chain(movers.into_iter().flatten())
    }

    /// An object that a view has seen.
    pub fn object(self, id: u32) -> Object {
        match self {
            Self::Flat(stream) => Object {
                id,
                shape: stream.shape_in(id).into_owned(),
                properties: Properties::new(),
            },
            Self::Scene(scene) => scene.object(id).expect("a view sees only the scene's objects"),
        }
    }
}
