//! A primitive with its morph targets and its skin, and the box that they give it.

use cullet::Aabb;
use glam::{DAffine3, DVec3, Vec3};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::{Invalid, Valid};
use gltf::json::{Accessor, Index, Skin};

use super::accessor::{Elements, is_stored, stated_box};
use super::buffers::Buffers;
use super::document::{Document, get};
use super::extensions::DRACO;
use super::fault::{Budget, Fault};
use super::vertices::Vertices;

/// A primitive as one node shows it.
pub struct Pose<'a> {
    pub primitive: &'a Primitive,
    pub positions: Index<Accessor>,
    /// See [`morphs`].
    pub morphs: Vec<(f64, Index<Accessor>)>,
    pub skin: Option<Index<Skin>>,
    /// The skin's matrices, or none.
    pub joints: &'a [DAffine3],
}

/// All that a pose's triangles depend on.
#[derive(PartialEq, Eq, Hash)]
pub struct Source {
    mode: Option<u32>,
    indices: Option<Index<Accessor>>,
    positions: Index<Accessor>,
    /// With the bits of each weight.
    morphs: Vec<(u64, Index<Accessor>)>,
    skin: Option<Index<Skin>>,
    sets: Vec<[Index<Accessor>; 2]>,
}

/// A skin moves only the primitives that have joints or weights. The rest follow their node.
pub fn is_skinned(primitive: &Primitive) -> bool {
    let mut semantics = primitive.attributes.keys();
    semantics.any(|semantic| matches!(semantic, Valid(Semantic::Joints(_) | Semantic::Weights(_))))
}

/// The weight and the displacements of each morph target that moves vertices.
pub fn morphs(
    primitive: &Primitive,
    weights: &[f32],
) -> Result<Vec<(f64, Index<Accessor>)>, Fault> {
    let targets = primitive.targets.as_deref().unwrap_or_default();
    if targets.is_empty() || weights.iter().all(|&weight| weight == 0.0) {
        return Ok(Vec::new());
    }
    if weights.len() != targets.len() {
        let (weights, targets) = (weights.len(), targets.len());
        return Err(Fault::malformed(format!("{weights} weights for {targets} morph targets")));
    }
    let active = weights.iter().zip(targets).filter(|&(&weight, _)| weight != 0.0);
    Ok(active.filter_map(|(&weight, target)| Some((weight.into(), target.positions?))).collect())
}

impl Pose<'_> {
    pub fn source(&self) -> Result<Source, Fault> {
        let Self { primitive, positions, skin, .. } = *self;
        let mode = match primitive.mode {
            Valid(mode) => Some(mode.as_gl_enum()),
            Invalid => None,
        };
        let morphs = self.morphs.iter().map(|&(weight, index)| (weight.to_bits(), index)).collect();
        Ok(Source { mode, indices: primitive.indices, positions, morphs, skin, sets: self.sets()? })
    }

    /// Charges `budget` for as many vertices as are `wanted`.
    pub fn vertices<'a>(
        &'a self,
        buffers: &'a Buffers,
        wanted: u64,
        budget: &Budget,
    ) -> Result<Vertices<'a>, Fault> {
        let vectors = |index| Elements::<3>::open_some(buffers, index, wanted, budget);
        let positions = vectors(self.positions)?;
        let mut morphs = Vec::new();
        for &(weight, index) in &self.morphs {
            morphs.push((weight, vectors(index)?));
        }
        let fours = |index| Elements::<4>::open_some(buffers, index, wanted, budget);
        let mut influences = Vec::new();
        for [joints, weights] in self.sets()? {
            influences.push([fours(joints)?, fours(weights)?]);
        }
        let counts = morphs.iter().map(|(_, displacements)| displacements.count);
        let mut counts = counts.chain(influences.iter().flatten().map(|set| set.count));
        if positions.count == 0 || counts.any(|count| count != positions.count) {
            return Err(Fault::malformed("a primitive's accessors are empty or differ in count"));
        }
        Ok(Vertices { positions, morphs, influences, joints: self.joints })
    }

    /// The box around the moved vertices: in the world if skinned, or else in the node's space.
    /// `rest` is the box that the positions state.
    pub fn exact(&self, rest: Aabb, buffers: &Buffers, budget: &Budget) -> Result<Aabb, Fault> {
        if self.joints.is_empty() && self.morphs.is_empty() {
            return Ok(rest);
        }
        // One matrix that keeps the axes apart takes the stated box to the true one.
        if let [first, others @ ..] = self.joints
            && self.morphs.is_empty()
            && others.iter().all(|other| other == first)
            && keeps_axes(first)
        {
            return self.estimate(rest, buffers.document);
        }
        self.check_stored(buffers.document)?;
        let (vertices, mut extent) = (self.vertices(buffers, u64::MAX, budget)?, Extent::EMPTY);
        for index in 0..vertices.count() as usize {
            extent.add(vertices.get(index)?)?;
        }
        Ok(extent.rounded_outwards())
    }

    /// A box that holds the [exact](Self::exact) one, from each accessor's `min` and `max` alone.
    ///
    /// A skinned vertex is an average of the places where its joints would put it, so it lies in
    /// any box that holds them all.
    pub fn estimate(&self, rest: Aabb, document: &Document) -> Result<Aabb, Fault> {
        let ends = |aabb: Aabb| [aabb.min, aabb.max].map(|end| Vec3::from(end).as_dvec3());
        let [mut min, mut max] = ends(rest);
        for &(weight, index) in &self.morphs {
            let Some(stated) = stated_box(get(&document.accessors, index, "accessor")?) else {
                return Err(Fault::malformed(format!("accessor {index} has no min and max")));
            };
            let [a, b] = ends(stated).map(|end| weight * end);
            (min, max) = (min + a.min(b), max + a.max(b));
        }
        let (center, half) = ((min + max) / 2.0, (max - min) / 2.0);
        let mut extent = Extent::EMPTY;
        for joint in if self.joints.is_empty() { &[DAffine3::IDENTITY] } else { self.joints } {
            let (center, half) = (joint.transform_point3(center), joint.matrix3.abs() * half);
            extent.add(center - half)?;
            extent.add(center + half)?;
        }
        Ok(extent.rounded_outwards())
    }

    /// The accessors of each `JOINTS_n` and its `WEIGHTS_n`, if there is a skin.
    fn sets(&self) -> Result<Vec<[Index<Accessor>; 2]>, Fault> {
        let (attributes, mut sets) = (&self.primitive.attributes, Vec::new());
        if self.joints.is_empty() {
            return Ok(sets);
        }
        for semantic in attributes.keys() {
            let Valid(Semantic::Joints(n) | Semantic::Weights(n)) = *semantic else { continue };
            let pair = [Semantic::Joints(n), Semantic::Weights(n)];
            let [Some(&joints), Some(&weights)] = pair.map(|name| attributes.get(&Valid(name)))
            else {
                return Err(Fault::malformed(format!("JOINTS_{n} and WEIGHTS_{n} must be a pair")));
            };
            if *semantic == Valid(Semantic::Joints(n)) {
                sets.push([joints, weights]);
            }
        }
        Ok(sets)
    }

    /// Attributes that are not stored would read as zeros, though an extension supplies them.
    pub fn check_stored(&self, document: &Document) -> Result<(), Fault> {
        let stored = |index| get(&document.accessors, index, "accessor").map(is_stored);
        let extensions = self.primitive.extensions.as_ref();
        if extensions.is_some_and(|all| all.others.contains_key(DRACO)) {
            let attributes = self.sets()?.into_iter().flatten().chain([self.positions]);
            for index in attributes.chain(self.primitive.indices) {
                if !stored(index)? {
                    let cause = format!("the data is compressed with {DRACO}, which is not read");
                    return Err(Fault::OutOfReach(cause));
                }
            }
        }
        if !stored(self.positions)? {
            return Err(Fault::OutOfReach("the positions have no buffer view".into()));
        }
        Ok(())
    }
}

/// Whether each coordinate of the result depends on at most one of the input.
fn keeps_axes(matrix: &DAffine3) -> bool {
    (0..3).all(|k| matrix.matrix3.row(k).cmpne(DVec3::ZERO).bitmask().count_ones() <= 1)
}

/// A growing box in double precision.
struct Extent {
    min: DVec3,
    max: DVec3,
}

impl Extent {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    fn add(&mut self, point: DVec3) -> Result<(), Fault> {
        if !point.is_finite() {
            return Err(Fault::malformed("a skinned or morphed vertex is not finite"));
        }
        (self.min, self.max) = (self.min.min(point), self.max.max(point));
        Ok(())
    }

    fn rounded_outwards(&self) -> Aabb {
        Aabb::new(
            self.min.as_vec3().to_array().map(f32::next_down),
            self.max.as_vec3().to_array().map(f32::next_up),
        )
    }
}
