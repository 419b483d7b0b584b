//! Building hulls, meshes and height fields, and changing them.

use cullet::{HeightField, Hull, Mesh};

use crate::field::CulletField;
use crate::flags::CULLET_PARALLEL;
use crate::geometry::{CulletGeometry, Geometry};
use crate::pointer::{Growing, exclusive, sized};
use crate::status::{CulletStatus, Result, boundary, known_flags, refuse, unused};
use crate::threads::{self, CulletScheduler, Threads};

/// A mesh's triangles are `uint16_t[3]`.
pub const CULLET_SHORT_INDICES: u32 = 32;

/// What a mesh is built from. Its triangles need not be welded, and may be degenerate.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletMesh {
    /// `sizeof(CulletMesh)`.
    pub size: usize,
    /// Any of `CULLET_PARALLEL` and `CULLET_SHORT_INDICES`.
    pub flags: u32,
    /// `float[3]`, all finite.
    pub vertices: CulletField,
    /// The number of vertices.
    pub vertex_count: usize,
    /// `uint32_t[3]`: indices of vertices, anticlockwise as seen from the front.
    pub triangles: CulletField,
    /// At most 2^26.
    pub triangle_count: usize,
    /// Optional.
    pub scheduler: *const CulletScheduler,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletMesh {}

/// Moves a mesh's vertices. Values: `float[3]` for each vertex that it was built from.
pub const CULLET_EDIT_VERTICES: u32 = 1;
/// Sets the layers of a mesh's triangles, which start as 1. Values: `uint32_t` for each triangle.
pub const CULLET_EDIT_TRIANGLE_LAYERS: u32 = 2;
/// Sets a region of a height field's samples. Values: `float` for each, row by row.
pub const CULLET_EDIT_HEIGHTS: u32 = 3;
/// Takes the triangles out of a region of a height field's cells. It takes no values.
pub const CULLET_EDIT_OPEN_HOLES: u32 = 4;
/// Puts them back. It takes no values.
pub const CULLET_EDIT_CLOSE_HOLES: u32 = 5;
/// Sets the layers of a region of a height field's cells. Values: one `uint32_t` for them all.
pub const CULLET_EDIT_CELL_LAYERS: u32 = 6;

/// A change to a mesh or a height field.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletGeometryEdit {
    /// `sizeof(CulletGeometryEdit)`.
    pub size: usize,
    /// One of `CULLET_EDIT_*`.
    pub action: u32,
    /// For a height field: the column and the row where the region starts.
    pub first: [u32; 2],
    /// For a height field: the region's columns and rows.
    pub extent: [u32; 2],
    /// What the action lists.
    pub values: CulletField,
    /// The number of values.
    pub count: usize,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletGeometryEdit {}

/// Makes `geometry` the hull of `count` finite points (`float[3]`). It may be flat, and has at most
/// 4,096 corners. A few dozen is usual.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_hull_build(
    geometry: *mut CulletGeometry,
    points: CulletField,
    count: usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let geometry = exclusive("geometry", geometry)?;
        let hull = Hull::new(points.open::<[f32; 3]>("points", count)?.iter())?;
        geometry.0.set(Some(Geometry::Hull(hull)))
    })
}

/// Makes `geometry` a mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_mesh_build(
    geometry: *mut CulletGeometry,
    mesh: *const CulletMesh,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (geometry, given) = (exclusive("geometry", geometry)?, sized("mesh", mesh)?);
        known_flags("mesh.flags", given.flags, CULLET_PARALLEL | CULLET_SHORT_INDICES)?;
        let (threads, count) = (threads::open(given.flags, given.scheduler)?, given.triangle_count);
        if count > Mesh::MAX_TRIANGLES {
            refuse!(CULLET_ERROR_TOO_MANY, "more than {} triangles", Mesh::MAX_TRIANGLES);
        }
        let vertices = given.vertices.to_vec::<[f32; 3]>("vertices", given.vertex_count)?;
        let triangles = if given.flags & CULLET_SHORT_INDICES != 0 {
            let short = given.triangles.open::<[u16; 3]>("triangles", count)?;
            short.iter().map(|corners| corners.map(u32::from)).collect()
        } else {
            given.triangles.to_vec("triangles", count)?
        };
        geometry.0.set(Some(Geometry::Mesh(match &threads {
            Threads::One => Mesh::new(&vertices, &triangles),
            Threads::Pool => Mesh::new_parallel(&vertices, &triangles),
            Threads::Engine(schedule) => Mesh::new_with_scheduler(&vertices, &triangles, schedule),
        }?)))
    })
}

/// Makes `geometry` a height field of 2 to 16,385 samples a side. `heights` has a `float` for each,
/// row by row. The one in column `x` and row `z` lies at `x * x_spacing` and `z * z_spacing`. The
/// cell after it has the triangle `2 * (z * (columns - 1) + x)`, and the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_height_field_build(
    geometry: *mut CulletGeometry,
    heights: CulletField,
    columns: usize,
    rows: usize,
    x_spacing: f32,
    z_spacing: f32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let geometry = exclusive("geometry", geometry)?;
        if columns.max(rows) > HeightField::MAX_SIDE {
            refuse!(CULLET_ERROR_TOO_MANY, "more than {} samples a side", HeightField::MAX_SIDE);
        }
        let heights = heights.to_vec("heights", columns * rows)?;
        let field = HeightField::new([columns, rows], [x_spacing, z_spacing], &heights)?;
        geometry.0.set(Some(Geometry::Field(field)))
    })
}

impl CulletGeometryEdit {
    /// # Safety
    ///
    /// `values` is as for [`CulletField::open`].
    unsafe fn apply(&self, geometry: &mut Option<Geometry>) -> Result {
        let Self { action, values, count, .. } = *self;
        let [first, extent] = [self.first, self.extent].map(|it| it.map(|v| v as usize));
        if matches!(geometry, Some(Geometry::Mesh(_))) {
            unused("a region", "a mesh", [first, extent] != [[0; 2]; 2])?;
        }
        // SAFETY: this function's contract.
        unsafe {
            match (action, geometry) {
                (CULLET_EDIT_VERTICES, Some(Geometry::Mesh(mesh))) => {
                    mesh.refit(&values.to_vec::<[f32; 3]>("values", count)?)?
                }
                (CULLET_EDIT_TRIANGLE_LAYERS, Some(Geometry::Mesh(mesh))) => {
                    mesh.set_layers(&values.to_vec("values", count)?)?
                }
                (CULLET_EDIT_HEIGHTS, Some(Geometry::Field(field))) => {
                    field.set_heights(first, extent, &values.to_vec("values", count)?)?
                }
                (
                    CULLET_EDIT_OPEN_HOLES | CULLET_EDIT_CLOSE_HOLES,
                    Some(Geometry::Field(field)),
                ) => {
                    unused("values", "a hole", values.is_given() || count != 0)?;
                    field.set_holes(first, extent, action == CULLET_EDIT_OPEN_HOLES)?
                }
                (CULLET_EDIT_CELL_LAYERS, Some(Geometry::Field(field))) => {
                    if count != 1 {
                        refuse!(CULLET_ERROR_INVALID, "cells take one mask, and {count} came");
                    }
                    field.set_layers(first, extent, values.open("values", 1)?.get(0))?
                }
                (0..=CULLET_EDIT_CELL_LAYERS, _) => {
                    refuse!(CULLET_ERROR_INVALID, "the action {action} does not suit the geometry")
                }
                _ => refuse!(CULLET_ERROR_UNSUPPORTED, "{action} is no known action"),
            }
        }
        Ok(())
    }
}

/// Changes a mesh or a height field. That is faster than building it anew.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_geometry_edit(
    geometry: *mut CulletGeometry,
    edit: *const CulletGeometryEdit,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let edit = sized("edit", edit)?;
        exclusive("geometry", geometry)?.0.change(|geometry| edit.apply(geometry))
    })
}
