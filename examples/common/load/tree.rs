//! The node tree of a glTF file: where each node is, and which of them show a mesh.

use glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::json::{Index, Node, Value};

use super::document::{Document, get, node_extension};
use super::extensions::VISIBILITY;

pub struct Tree {
    /// The world transform of each node that was reached, hidden or not.
    pub worlds: Vec<Option<DAffine3>>,
    /// The visible nodes of the scene that have a mesh, depth first, with their world transforms.
    pub shown: Vec<(usize, DAffine3)>,
    /// How many nodes with a mesh are hidden.
    pub hidden: usize,
    /// How many links led to a node that was already reached.
    pub repeated: usize,
}

impl Tree {
    pub fn walk(document: &Document, notes: &mut Vec<String>) -> Result<Self, String> {
        let worlds = vec![None; document.nodes.len()];
        let mut tree = Self { worlds, shown: Vec::new(), hidden: 0, repeated: 0 };
        match scene(document, notes)? {
            Some(roots) => roots.iter().try_for_each(|&root| tree.descend(document, root))?,
            None => tree.descend_all(document)?,
        }

        // glTF wants a skin's joints in the scene, but those outside it still have a place.
        let mut joints = document.skins.iter().flatten().flat_map(|skin| &skin.joints);
        if joints.any(|joint| tree.worlds.get(joint.value()) == Some(&None)) {
            let mut outside = Self { worlds: tree.worlds, shown: Vec::new(), ..tree };
            outside.descend_all(document)?;
            tree.worlds = outside.worlds;
        }
        Ok(tree)
    }

    /// Visits every node that is not yet reached.
    fn descend_all(&mut self, document: &Document) -> Result<(), String> {
        let mut is_child = vec![false; document.nodes.len()];
        for &child in document.nodes.iter().flat_map(children) {
            get(&document.nodes, child, "node")?;
            is_child[child.value()] = true;
        }
        // Roots come first. What they leave unreached hangs from a cycle.
        let mut order: Vec<_> = (0..document.nodes.len()).collect();
        order.sort_by_key(|&index| is_child[index]);
        for index in order {
            if self.worlds[index].is_none() {
                self.descend(document, Index::new(index as u32))?;
            }
        }
        Ok(())
    }

    /// Keeps its own stack, because a chain of nodes may be deeper than the thread's.
    fn descend(&mut self, document: &Document, root: Index<Node>) -> Result<(), String> {
        let mut stack = vec![(root, DAffine3::IDENTITY, true)];
        while let Some((index, parent, parent_visible)) = stack.pop() {
            let (node, index) = (get(&document.nodes, index, "node")?, index.value());
            if self.worlds[index].is_some() {
                self.repeated += 1;
                continue;
            }
            let world = parent * transform(node);
            self.worlds[index] = Some(world);
            let visible = parent_visible && is_visible(node, index)?;
            match node.mesh {
                Some(_) if visible => self.shown.push((index, world)),
                Some(_) => self.hidden += 1,
                None => {}
            }
            stack.extend(children(node).iter().rev().map(|&child| (child, world, visible)));
        }
        Ok(())
    }
}

/// The roots of the default scene, or else of the first that has any.
fn scene<'a>(
    Document { scenes, default_scene, .. }: &'a Document,
    notes: &mut Vec<String>,
) -> Result<Option<&'a [Index<Node>]>, String> {
    if let Some(index) = default_scene.filter(|&index| index >= scenes.len()) {
        return Err(format!("bad glTF: scene {index} does not exist"));
    }
    let mut candidates = default_scene.iter().copied().chain(0..scenes.len());
    let Some(index) = candidates.find(|&index| !scenes[index].is_empty()) else { return Ok(None) };
    if scenes.len() > 1 {
        let why =
            if Some(index) == *default_scene { "the default" } else { "the first with nodes" };
        notes.push(format!("of {} scenes this is scene {index}, {why}", scenes.len()));
    }
    Ok(Some(&scenes[index]))
}

fn children(node: &Node) -> &[Index<Node>] {
    node.children.as_deref().unwrap_or_default()
}

fn is_visible(node: &Node, index: usize) -> Result<bool, String> {
    match node_extension(node, VISIBILITY)["visible"] {
        Value::Null => Ok(true),
        Value::Bool(visible) => Ok(visible),
        _ => Err(format!("bad glTF: \"visible\" of node {index} is neither true nor false")),
    }
}

fn transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
    }
    compose(
        node.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
        node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)).as_dquat(),
        node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
    )
}

/// Scales, then rotates, then translates.
pub fn compose(translation: DVec3, rotation: DQuat, scale: DVec3) -> DAffine3 {
    // Files round their quaternions, and one that is not of unit length would also scale.
    let rotation =
        if rotation.length_squared() == 0.0 { DQuat::IDENTITY } else { rotation.normalize() };
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}
