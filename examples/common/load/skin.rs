//! The matrices that take a skinned mesh's vertices to the world.

use glam::{DAffine3, DMat4, DVec4};
use gltf::json::{Index, Skin};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::document::get_parsed;
use super::fault::{Budget, Fault};

/// Exporters invert matrices in single precision, so the last row is only near 0, 0, 0, 1.
const LAST_ROW_TOLERANCE: f64 = 1e-3;

/// Each joint's world transform times its inverse bind matrix. There is at least one.
///
/// No estimate can stand in for inverse bind matrices, since they also undo quantisation.
pub fn matrices(
    buffers: &Buffers,
    index: Index<Skin>,
    worlds: &[Option<DAffine3>],
    budget: &Budget,
) -> Result<Vec<DAffine3>, Fault> {
    let skin = get_parsed(&buffers.document.skins, index, "skin")?;
    let bad = |what: &str| Fault::malformed(format!("skin {index} has {what}"));
    if skin.joints.is_empty() {
        return Err(bad("no joints"));
    }
    let open = |accessor| Elements::<16>::open(buffers, accessor, budget);
    let inverses = skin.inverse_bind_matrices.map(open).transpose()?;
    if inverses.as_ref().is_some_and(|all| all.count < skin.joints.len() as u64) {
        return Err(bad("fewer inverse bind matrices than joints"));
    }
    let mut matrices = Vec::new();
    for (place, joint) in skin.joints.iter().enumerate() {
        let Some(&Some(world)) = worlds.get(joint.value()) else {
            return Err(Fault::malformed(format!("node {joint} does not exist")));
        };
        let inverse = inverses
            .as_ref()
            .map_or(DMat4::IDENTITY, |all| DMat4::from_cols_array(&all.get(place)));
        if !inverse.is_finite() || !inverse.row(3).abs_diff_eq(DVec4::W, LAST_ROW_TOLERANCE) {
            return Err(bad("an inverse bind matrix that is not finite and affine"));
        }
        matrices.push(world * DAffine3::from_mat4(inverse));
    }
    Ok(matrices)
}
