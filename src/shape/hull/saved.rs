//! A hull as bytes.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Hull;
use super::faces::Faces;
use super::polytope::Polytope;
use crate::error::Error;
use crate::saved::{self, Kind, Reader, Writer, check};

const LAYOUT: u32 = 1;

impl Hull {
    /// The hull as bytes, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        saved::seal(Kind::Hull, |writer| self.write(writer))
    }

    /// The hull that was [saved](Self::to_bytes). Its faces are not sought again.
    ///
    /// # Errors
    ///
    /// As for [`Scene::from_bytes`](crate::Scene::from_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        saved::open(Kind::Hull, bytes, Self::read)
    }

    /// Clones have the same one.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.list(self.vertices().iter().copied());
        writer.index(LAYOUT, |writer| self.0.faces.write(writer));
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, Error> {
        let mut vertices: Vec<[f32; 3]> = reader.list()?;
        vertices.as_flattened_mut().iter_mut().for_each(|value| *value += 0.0);
        let are_sound = (1..=Self::MAX_VERTICES).contains(&vertices.len())
            && vertices.as_flattened().iter().all(|value| value.is_finite())
            && vertices.is_sorted_by(|a, b| a < b);
        check(are_sound, "a hull's vertices are too few, too many, not finite or out of order")?;
        let Some(mut index) = reader.index(LAYOUT)? else { return Self::of_points(vertices) };
        let faces = Faces::read(&mut index, vertices.len())?;
        index.end()?;
        Ok(Self(Arc::new(Polytope::with_faces(vertices, |_, _| faces))))
    }
}
