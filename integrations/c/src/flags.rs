//! The flags that several calls take.

/// Shares large work with the library's thread pool. The results and their order are the same.
pub const CULLET_PARALLEL: u32 = 1;
/// Lists ids in ascending order, and hits by `t` with ties by id. Otherwise a store lists by id,
/// and a scene in an order that depends only on the edits made to it.
pub const CULLET_SORTED: u32 = 2;
/// Makes a broadphase ask its filter about every pair again, as a new `filter_version` does.
pub const CULLET_REFRESH: u32 = 4;
