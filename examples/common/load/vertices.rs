//! A primitive's vertices, moved by its morph targets and then by its skin.

use glam::{DAffine3, DVec3};

use super::accessor::Elements;
use super::fault::Fault;

/// Accessors that all have the same count.
pub struct Vertices<'a> {
    pub positions: Elements<'a, 3>,
    /// The weight and the displacements of each morph target.
    pub morphs: Vec<(f64, Elements<'a, 3>)>,
    /// Each set of joints and weights.
    pub influences: Vec<[Elements<'a, 4>; 2]>,
    /// The skin's matrices, or none.
    pub joints: &'a [DAffine3],
}

impl Vertices<'_> {
    pub fn count(&self) -> u64 {
        self.positions.count
    }

    /// The vertex at `index`, which is below the count.
    pub fn get(&self, index: usize) -> Result<DVec3, Fault> {
        let mut vertex = DVec3::from(self.positions.get(index));
        for (weight, displacements) in &self.morphs {
            vertex += *weight * DVec3::from(displacements.get(index));
        }
        if !self.influences.is_empty() {
            vertex = self.blend(vertex, index)?;
        }
        if !vertex.as_vec3().is_finite() {
            return Err(Fault::malformed(format!("vertex {index} is not finite")));
        }
        Ok(vertex)
    }

    /// Skins `vertex` with the element at `index` of each set of joints and weights.
    fn blend(&self, vertex: DVec3, index: usize) -> Result<DVec3, Fault> {
        let moved = |joint: f64| match self.joints.get(joint as usize) {
            Some(matrix) if joint >= 0.0 => Ok(matrix.transform_point3(vertex)),
            _ => Err(Fault::malformed(format!("a vertex has joint {joint}, which its skin lacks"))),
        };
        let (mut sum, mut total, mut first) = (DVec3::ZERO, 0.0, None);
        for [joints, weights] in &self.influences {
            for (joint, weight) in joints.get(index).into_iter().zip(weights.get(index)) {
                first.get_or_insert(joint);
                if weight > 0.0 {
                    sum += weight * moved(joint)?;
                    total += weight;
                } else if weight != 0.0 {
                    return Err(Fault::malformed(format!("a joint has the weight {weight}")));
                }
            }
        }
        // Rounded weights miss a total of one, which would pull the vertex towards the origin.
        // glTF gives a vertex without weights no place, so it stays with its first joint.
        if total > 0.0 { Ok(sum / total) } else { moved(first.unwrap_or_default()) }
    }
}
