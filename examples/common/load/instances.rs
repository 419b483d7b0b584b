//! The copies of a mesh that `EXT_mesh_gpu_instancing` asks for.

use glam::{DAffine3, DQuat};
use gltf::json::{Accessor, Index, Node, Value};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::document::{Document, get, node_extension};
use super::extensions::INSTANCING;
use super::fault::{Budget, Fault};
use super::tree::compose;

/// A node's instances, as far as the JSON describes them.
pub struct Instances {
    pub count: u64,
    translation: Option<Index<Accessor>>,
    rotation: Option<Index<Accessor>>,
    scale: Option<Index<Accessor>>,
}

impl Instances {
    /// `None` if the node shows its mesh once, in the ordinary way.
    pub fn of(document: &Document, node: &Node) -> Result<Option<Self>, Fault> {
        let attributes = match &node_extension(node, INSTANCING)["attributes"] {
            Value::Null => return Ok(None),
            Value::Object(attributes) => attributes,
            _ => return Err(Fault::malformed("the instance attributes are not an object")),
        };
        let mut found = None;
        // Custom attributes move nothing, but they may be all that gives the count.
        for (name, value) in attributes {
            let index = value.as_u64().and_then(|index| u32::try_from(index).ok());
            let Some(index) = index.map(Index::new) else {
                return Err(Fault::malformed(format!("the instances' {name:?} is not an index")));
            };
            let count = get(&document.accessors, index, "accessor")?.count.0;
            let all =
                found.get_or_insert(Self { count, translation: None, rotation: None, scale: None });
            if count != all.count {
                return Err(Fault::malformed("the instance attributes differ in count"));
            }
            match name.as_str() {
                "TRANSLATION" => all.translation = Some(index),
                "ROTATION" => all.rotation = Some(index),
                "SCALE" => all.scale = Some(index),
                _ => {}
            }
        }
        Ok(found)
    }

    /// Gives `visit` each instance's transform, which applies before the node's.
    pub fn each(
        &self,
        buffers: &Buffers,
        budget: &Budget,
        mut visit: impl FnMut(DAffine3),
    ) -> Result<(), Fault> {
        let vectors = |index| Elements::<3>::open(buffers, index, budget);
        let quaternions = |index| Elements::<4>::open(buffers, index, budget);
        let translations = self.translation.map(vectors).transpose()?;
        let rotations = self.rotation.map(quaternions).transpose()?;
        let scales = self.scale.map(vectors).transpose()?;
        for instance in 0..self.count as usize {
            let translation = translations.as_ref().map_or([0.0; 3], |all| all.get(instance));
            let rotation = rotations.as_ref().map_or([0.0, 0.0, 0.0, 1.0], |all| all.get(instance));
            let scale = scales.as_ref().map_or([1.0; 3], |all| all.get(instance));
            if !translation.iter().chain(&rotation).chain(&scale).all(|value| value.is_finite()) {
                return Err(Fault::malformed(format!("instance {instance} is not finite")));
            }
            visit(compose(translation.into(), DQuat::from_array(rotation), scale.into()));
        }
        Ok(())
    }
}
