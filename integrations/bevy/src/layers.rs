//! Bevy's unlimited render layers in cullet's 64 bits.

use bevy_camera::visibility::RenderLayers;

/// Stands for layer 63 and all above it. A match on this bit alone has to be confirmed.
pub(crate) const HIGH: u64 = 1 << 63;

/// Two sets of layers that intersect have masks that do.
pub(crate) fn mask(layers: &RenderLayers) -> u64 {
    let Some((&first, rest)) = layers.bits().split_first() else { return 0 };
    if rest.iter().any(|&bits| bits != 0) { first | HIGH } else { first }
}
