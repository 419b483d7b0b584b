//! One module per peer. A peer hands one or more contenders to the drivers.

#[cfg(any(feature = "box3d", feature = "embree", feature = "parry"))]
mod answers;
#[cfg(feature = "bevy")]
mod bevy;
#[cfg(feature = "box3d")]
mod box3d;
mod cullet;
#[cfg(feature = "embree")]
mod embree;
#[cfg(feature = "kiddo")]
mod kiddo;
#[cfg(target_arch = "x86_64")]
mod limit;
mod loops;
#[cfg(feature = "obvhs")]
mod obvhs;
#[cfg(feature = "packed")]
mod packed;
#[cfg(any(feature = "obvhs", feature = "parry"))]
mod pair_cache;
#[cfg(feature = "parry")]
mod parry;
#[cfg(feature = "rapier")]
mod rapier;
mod sap;

use crate::bench::Bench;

/// Measures all of a peer's contenders on one scene.
pub type Run = fn(&Bench);

/// The entry of a peer that is compiled only with the feature of the same name.
macro_rules! optional {
    ($feature:literal, $run:path) => {{
        #[cfg(feature = $feature)]
        let run: Option<Run> = Some($run);
        #[cfg(not(feature = $feature))]
        let run = None;
        ($feature, run)
    }};
}

/// Every peer by name, in the order in which they run. `None` means that its feature is off.
pub const PEERS: &[(&str, Option<Run>)] = &[
    ("cullet", Some(cullet::run)),
    ("cullet-threads", Some(cullet::run_threads)),
    #[cfg(target_arch = "x86_64")]
    ("limit", Some(limit::run)),
    optional!("bevy", bevy::run),
    ("loops", Some(loops::run)),
    ("sap", Some(sap::run)),
    optional!("parry", parry::run),
    optional!("rapier", rapier::run),
    optional!("box3d", box3d::run),
    optional!("obvhs", obvhs::run),
    optional!("embree", embree::run),
    optional!("packed", packed::run),
    optional!("kiddo", kiddo::run),
];

/// Writes the indices of the items that `keep` accepts, with a branch each, and counts them.
#[inline(always)]
fn select<T>(items: &[T], out: &mut [u32], keep: impl Fn(&T) -> bool) -> usize {
    let mut len = 0;
    for (index, item) in items.iter().enumerate() {
        if keep(item) {
            out[len] = index as u32;
            len += 1;
        }
    }
    len
}
