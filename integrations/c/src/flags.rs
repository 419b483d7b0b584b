//! The flags that several calls take.

/// Shares large work with the library's thread pool. The results and their order are the same.
pub const CULLET_PARALLEL: u32 = 1;
/// Lists ids in ascending order, and hits by `t` with ties by id. Otherwise a store lists by id,
/// and a scene in an order that depends only on the edits made to it.
pub const CULLET_SORTED: u32 = 2;
/// Makes a broadphase ask its filter about every pair again, as a new `filter_version` does.
pub const CULLET_REFRESH: u32 = 4;
/// Makes a query meet only the fronts of a mesh's triangles.
pub const CULLET_FRONT_FACES: u32 = 8;
/// Makes `cullet_cast_all` and `cullet_cast_surface_all` list a mesh at every `t` at which a ray
/// meets it, and not only the first. The hits are sorted. Not for sweeps.
pub const CULLET_CROSSINGS: u32 = 16;
