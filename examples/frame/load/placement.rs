//! World boxes from a glTF file's node tree and its accessors' `min` and `max`.

use cullet::Aabb;
use glam::{DAffine3, DQuat, Mat4, Quat, Vec3};
use gltf::json::accessor::{ComponentType, GenericComponentType};
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node, Value};

use super::document::Document;

/// One box for each placed mesh primitive, depth first. `notes` gets what the user should know.
pub fn boxes(document: &Document, notes: &mut Vec<String>) -> Result<Vec<Aabb>, String> {
    let mut walk = Walk { seen: vec![false; document.nodes.len()], ..Walk::default() };
    if let Some(roots) = scene(document, notes)? {
        roots.iter().try_for_each(|&root| walk.tree(document, root))?;
    } else {
        walk.every_tree(document)?;
    }
    if walk.boxes.is_empty() {
        return Err(match walk.unbounded {
            0 => "the level places no meshes".into(),
            _ => "no mesh has a POSITION accessor with min and max".into(),
        });
    }
    let counts = [
        (walk.unbounded, "primitives left out, with no POSITION min and max"),
        (walk.repeated, "links ignored, which form a cycle or give a node a second parent"),
        (walk.instanced, "EXT_mesh_gpu_instancing nodes placed once, without their instances"),
        (walk.deformed, "skinned or morphed primitives bounded in their rest pose"),
    ];
    let noted = counts.into_iter().filter(|&(count, _)| count > 0);
    notes.extend(noted.map(|(count, what)| format!("{what}: {count}")));
    Ok(walk.boxes)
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

#[derive(Default)]
struct Walk {
    boxes: Vec<Aabb>,
    seen: Vec<bool>,
    unbounded: usize,
    repeated: usize,
    instanced: usize,
    deformed: usize,
}

impl Walk {
    /// For a file without scenes.
    fn every_tree(&mut self, document: &Document) -> Result<(), String> {
        let mut is_child = vec![false; document.nodes.len()];
        for &child in document.nodes.iter().flat_map(children) {
            get(&document.nodes, child, "node")?;
            is_child[child.value()] = true;
        }
        // Roots come first. What they leave unseen hangs from a cycle.
        let mut order: Vec<_> = (0..document.nodes.len()).collect();
        order.sort_by_key(|&index| is_child[index]);
        for index in order {
            if !self.seen[index] {
                self.tree(document, Index::new(index as u32))?;
            }
        }
        Ok(())
    }

    /// Keeps its own stack, because a chain of nodes may be deeper than the thread's.
    fn tree(&mut self, document: &Document, root: Index<Node>) -> Result<(), String> {
        let mut stack = vec![(root, DAffine3::IDENTITY)];
        while let Some((index, parent)) = stack.pop() {
            let node = get(&document.nodes, index, "node")?;
            if std::mem::replace(&mut self.seen[index.value()], true) {
                self.repeated += 1;
                continue;
            }
            let world = parent * transform(node);
            self.place(document, node, world)?;
            stack.extend(children(node).iter().rev().map(|&child| (child, world)));
        }
        Ok(())
    }

    fn place(&mut self, document: &Document, node: &Node, world: DAffine3) -> Result<(), String> {
        let Some(mesh) = node.mesh else { return Ok(()) };
        // The instances' transforms are in a buffer.
        let extensions = node.extensions.as_ref().map(|extensions| &extensions.others);
        self.instanced +=
            usize::from(extensions.is_some_and(|all| all.contains_key("EXT_mesh_gpu_instancing")));
        // glTF has a skinned mesh ignore its node's transform.
        let world = if node.skin.is_some() { DAffine3::IDENTITY } else { world };
        let world = world.to_cols_array().map(|value| value as f32);

        for primitive in &get(&document.meshes, mesh, "mesh")?.primitives {
            let positions = primitive.attributes.get(&Valid(Semantic::Positions));
            let accessor = positions.map(|&index| get(&document.accessors, index, "accessor"));
            if let Some(local) = accessor.transpose()?.and_then(local_box) {
                self.boxes.push(local.transformed(&world));
                self.deformed += usize::from(node.skin.is_some() || primitive.targets.is_some());
            } else {
                self.unbounded += 1;
            }
        }
        Ok(())
    }
}

fn get<'a, T>(items: &'a [T], index: Index<T>, what: &str) -> Result<&'a T, String> {
    items.get(index.value()).ok_or_else(|| format!("bad glTF: {what} {index} does not exist"))
}

fn children(node: &Node) -> &[Index<Node>] {
    node.children.as_deref().unwrap_or_default()
}

fn transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
    }
    // Files round their quaternions, and one that is not of unit length would also scale.
    let rotation = node.rotation.map(|rotation| Quat::from_array(rotation.0).as_dquat());
    let rotation = rotation.filter(|rotation| rotation.length_squared() > 0.0);
    DAffine3::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        rotation.map_or(DQuat::IDENTITY, DQuat::normalize),
        node.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
}

fn local_box(accessor: &Accessor) -> Option<Aabb> {
    // Under KHR_mesh_quantization, `min` and `max` are the stored integers.
    let full_scale = match accessor.component_type {
        Valid(GenericComponentType(component)) if accessor.normalized => match component {
            ComponentType::I8 => Some(127.0),
            ComponentType::U8 => Some(255.0),
            ComponentType::I16 => Some(32767.0),
            ComponentType::U16 => Some(65535.0),
            ComponentType::U32 | ComponentType::F32 => None,
        },
        _ => None,
    };
    let corner = |numbers: &Option<Value>| {
        let [x, y, z] = numbers.as_ref()?.as_array()?.as_slice() else { return None };
        let decode = |value: f64| full_scale.map_or(value, |full| (value / full).max(-1.0)) as f32;
        Some([x.as_f64()?, y.as_f64()?, z.as_f64()?].map(decode))
    };
    Some(Aabb::new(corner(&accessor.min)?, corner(&accessor.max)?))
}
