//! The shapes of what a glTF file's scene shows.

use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use cullet::{Aabb, Shape};
use glam::DAffine3;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Mesh, Node};

use super::accessor::stated_box;
use super::buffers::Buffers;
use super::document::{Document, get};
use super::fault::{Budget, Fault};
use super::instances::Instances;
use super::pose::{self, Pose};
use super::skin;
use super::tree::Tree;
use super::triangles::Meshes;

/// A level with more objects is refused.
const MAX_OBJECTS: u64 = 10_000_000;

/// A level that goes through more joints, morph weights and instance attributes is refused.
const MAX_STEPS: u64 = 100_000_000;

/// Past this many elements of vertex data, primitives get boxes, and those are estimated.
const MAX_VERTEX_READS: u64 = 200_000_000;

/// Each of a level's buffers may be missing, so only this many causes of boxes get a note.
const MAX_CAUSES: usize = 6;

/// One shape for each placed mesh primitive: depth first, then by instance. It is a mesh, or a box
/// if there are no triangles to read. Buffer files are looked for in `folder`. `notes` gets what
/// the user should know.
pub fn shapes(
    document: &Document,
    folder: &Path,
    notes: &mut Vec<String>,
) -> Result<Vec<Shape>, String> {
    let tree = Tree::walk(document, notes)?;
    let in_node = |index: usize, fault: Fault| format!("node {index}: {}", String::from(fault));

    // Counting comes first, so that too large a level is refused before any work is done.
    let room = Budget::new(MAX_OBJECTS, "objects");
    let mut shown = Vec::new();
    for &(index, world) in &tree.shown {
        let node = &document.nodes[index];
        let Some(mesh) = node.mesh else { continue };
        let mesh = get(&document.meshes, mesh, "mesh")?;
        let instances = Instances::of(document, node).map_err(|fault| in_node(index, fault))?;
        let copies = instances.as_ref().map_or(1, |instances| instances.count.max(1));
        room.spend(copies.saturating_mul(mesh.primitives.len().max(1) as u64))?;
        shown.push((index, Shown { node, mesh, world, instances }));
    }

    let mut placer = Placer {
        buffers: Buffers::new(document, folder),
        worlds: &tree.worlds,
        skins: HashMap::new(),
        steps: Budget::new(MAX_STEPS, "joints, morph weights and instance attributes"),
        vertex_reads: Budget::new(MAX_VERTEX_READS, "vertex reads"),
        meshes: Meshes::new(),
        shapes: Vec::new(),
        boxed: BTreeMap::new(),
        unbounded: 0,
        instanced_skins: 0,
        estimated: None,
    };
    for (index, shown) in &shown {
        placer.place(shown).map_err(|fault| in_node(*index, fault))?;
    }
    if placer.shapes.is_empty() {
        return Err(match (placer.unbounded, tree.hidden) {
            (0, 0) => "the level places no meshes".into(),
            (0, _) => "every mesh is hidden by KHR_node_visibility".into(),
            _ => "no mesh has triangles to read, or a POSITION accessor with min and max".into(),
        });
    }
    let mut boxed = placer.boxed.into_iter();
    notes.extend(boxed.by_ref().take(MAX_CAUSES).map(|(cause, count)| {
        format!("placed primitives that keep their bounds ({cause}): {count}")
    }));
    let counts = [
        (boxed.map(|(_, count)| count).sum(), "those that keep their bounds for other causes"),
        (
            placer.unbounded,
            "primitives left out, with no triangles to read and no POSITION min and max",
        ),
        (tree.repeated, "links ignored, which form a cycle or give a node a second parent"),
        (tree.hidden, "meshes left out, hidden by KHR_node_visibility"),
        (placer.instanced_skins, "skinned primitives with instances, applied after the skin"),
    ];
    let noted = counts.into_iter().filter(|&(count, _)| count > 0);
    notes.extend(noted.map(|(count, what)| format!("{what}: {count}")));
    notes.extend(placer.estimated.map(|(cause, count)| {
        format!("skinned or morphed primitives whose boxes may be too large ({cause}): {count}")
    }));
    Ok(placer.shapes)
}

/// A visible node with a mesh.
struct Shown<'a> {
    node: &'a Node,
    mesh: &'a Mesh,
    world: DAffine3,
    instances: Option<Instances>,
}

/// A primitive, before the last of its transforms.
enum Part {
    Triangles(cullet::Mesh),
    Bounds(Aabb),
}

struct Placer<'a> {
    buffers: Buffers<'a>,
    worlds: &'a [Option<DAffine3>],
    /// The matrices of the skins that were needed so far.
    skins: HashMap<usize, Vec<DAffine3>>,
    steps: Budget,
    vertex_reads: Budget,
    meshes: Meshes,
    shapes: Vec<Shape>,
    /// How many boxes stand in for triangles, by cause.
    boxed: BTreeMap<String, usize>,
    unbounded: usize,
    instanced_skins: usize,
    /// The first cause of an estimate, and how many primitives were estimated.
    estimated: Option<(String, usize)>,
}

impl Placer<'_> {
    fn place(&mut self, shown: &Shown) -> Result<(), Fault> {
        let mut parts = Vec::new();
        for primitive in &shown.mesh.primitives {
            match self.part(shown, primitive)? {
                Some(part) => parts.push(part),
                None => self.unbounded += 1,
            }
        }
        let placed = |part: &Part, world: DAffine3| -> Shape {
            let world = world.to_cols_array().map(|value| value as f32);
            match part {
                Part::Triangles(mesh) => mesh.placed(&world).into(),
                Part::Bounds(aabb) => aabb.transformed(&world).into(),
            }
        };
        match &shown.instances {
            Some(instances) if !parts.is_empty() => {
                instances.each(&self.buffers, &self.steps, |instance| {
                    let each = parts.iter().map(|(part, world)| placed(part, *world * instance));
                    self.shapes.extend(each);
                })?;
            }
            _ => self.shapes.extend(parts.iter().map(|(part, world)| placed(part, *world))),
        }
        Ok(())
    }

    /// A primitive and the transform that is left to apply. `None` if nothing tells where it is.
    fn part(
        &mut self,
        &Shown { node, mesh, mut world, ref instances }: &Shown,
        primitive: &Primitive,
    ) -> Result<Option<(Part, DAffine3)>, Fault> {
        let document = self.buffers.document;
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else {
            return Ok(None);
        };

        let skin = node.skin.filter(|_| pose::is_skinned(primitive));
        let mut joints: &[DAffine3] = &[];
        if let Some(skin) = skin {
            joints = match self.skins.entry(skin.value()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    slot.insert(skin::matrices(&self.buffers, skin, self.worlds, &self.steps)?)
                }
            };
            // The joints alone place a skinned primitive. No specification says how instances
            // combine with that, so a note tells the choice.
            world = DAffine3::IDENTITY;
            self.instanced_skins += usize::from(instances.is_some());
            self.steps.spend((joints.len() + primitive.attributes.len()) as u64)?;
        }
        let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        self.steps.spend(weights.len() as u64)?;
        let morphs = pose::morphs(primitive, weights)?;
        let pose = Pose { primitive, positions, morphs, skin, joints };
        let cause = match self.meshes.get(&pose, &self.buffers, &self.vertex_reads) {
            Err(Fault::OutOfReach(cause)) => cause,
            mesh => return Ok(Some((Part::Triangles(mesh?), world))),
        };

        let Some(rest) = stated_box(get(&document.accessors, positions, "accessor")?) else {
            return Ok(None);
        };
        *self.boxed.entry(cause).or_default() +=
            instances.as_ref().map_or(1, |it| it.count as usize);
        let posed = match pose.exact(rest, &self.buffers, &self.vertex_reads) {
            Err(Fault::OutOfReach(cause)) => {
                let both = |fault| format!("{cause}; {}", String::from(fault));
                let estimate = pose.estimate(rest, document).map_err(both)?;
                self.estimated.get_or_insert((cause, 0)).1 += 1;
                estimate
            }
            exact => exact?,
        };
        Ok(Some((Part::Bounds(posed), world)))
    }
}
