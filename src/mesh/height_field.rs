//! Terrain on a grid.

use alloc::sync::Arc;
use core::fmt;

use super::PlacedMesh;
use super::geometry::{Geometry, Store};
use super::grid::{Grid, Region};
use crate::error::{self, Error};
use crate::shape::{Aabb, Triangle};

/// A [`Mesh`](super::Mesh) whose triangles follow from a grid of heights, in a tenth of the memory.
/// It is a surface too, with nothing below it.
///
/// The sample in column `x` and row `z` lies at `x * spacing[0]` and `z * spacing[1]`, and its
/// height is its `y`. The cell after it is cut from `[x + 1, z]` to `[x, z + 1]`, into two
/// triangles that face up. The one at `[x, z]` has the index `2 * (z * (columns - 1) + x)`, and the
/// other the next.
///
/// Clones share it. An edit leaves them as they were, and copies only the rows around it.
///
/// ```
/// use cullet::{HeightField, Queries, Ray};
///
/// let mut hill = HeightField::new([3, 2], [10.0; 2], &[0.0, 4.0, 0.0, 0.0, 4.0, 0.0])?;
/// let rain = Ray::new([5.0, 9.0, 2.0], [0.0, -1.0, 0.0]);
/// assert_eq!(hill.cast(&rain).map(|hit| hit.t), Some(7.0));
/// hill.set_holes([0, 0], [1, 1], true)?;
/// assert_eq!(hill.cast(&rain), None);
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct HeightField(pub(crate) Arc<Geometry>);

impl HeightField {
    /// The most columns of samples, and the most rows.
    pub const MAX_SIDE: usize = (1 << 14) + 1;

    /// A field of `size[0]` columns and `size[1]` rows of samples, whose `heights` are given row by
    /// row.
    ///
    /// # Errors
    ///
    /// If a side has fewer than two samples or too many, a spacing is not above zero, the field's
    /// extent or a height is not finite, or there is not one height for each sample.
    pub fn new(size: [usize; 2], spacing: [f32; 2], heights: &[f32]) -> Result<Self, Error> {
        let cells = Self::cells(size, spacing, heights)?;
        let grid = Grid::new(cells, spacing, heights, (&[], &[]));
        Ok(Self(Arc::new(Geometry::new(Store::Grid(grid)))))
    }

    /// The cells each way, if these make a field.
    pub(super) fn cells(
        size: [usize; 2],
        spacing: [f32; 2],
        heights: &[f32],
    ) -> Result<[usize; 2], Error> {
        if size.iter().any(|&side| side > Self::MAX_SIDE) {
            return Err(Error::TooMany { what: "samples a side", limit: Self::MAX_SIDE });
        } else if size.iter().any(|&side| side < 2) {
            return Err(Error::Degenerate("a height field needs two samples each way"));
        }
        let cells = size.map(|side| side - 1);
        for k in 0..2 {
            error::finite_length("spacing", spacing[k])?;
            error::finite("extent", &[spacing[k] * cells[k] as f32])?;
        }
        if spacing.contains(&0.0) {
            return Err(Error::Degenerate("the spacing is zero"));
        }
        check(heights, size).map(|()| cells)
    }

    /// Replaces a region of `size` samples from the `first` on. Its `heights` are given row by row.
    ///
    /// Clones and placed shapes keep the old field, so [`set`](crate::Edit::set) its objects again.
    ///
    /// # Errors
    ///
    /// If the region reaches past the field, a height is not finite, or there is not one for each
    /// sample. The field then stays as it was.
    pub fn set_heights(
        &mut self,
        first: [usize; 2],
        size: [usize; 2],
        heights: &[f32],
    ) -> Result<(), Error> {
        let samples = region(first, size, self.size())?;
        check(heights, size)?;
        self.edit(samples, |grid, samples| grid.set_heights(samples, heights));
        Ok(())
    }

    /// Opens or closes a region of `size` cells from the `first` on. An open cell has no triangles.
    ///
    /// # Errors
    ///
    /// If the region reaches past the field.
    pub fn set_holes(
        &mut self,
        first: [usize; 2],
        size: [usize; 2],
        is_open: bool,
    ) -> Result<(), Error> {
        let cells = region(first, size, self.grid().cells)?;
        self.edit(cells, |grid, cells| grid.set_holes(cells, is_open));
        Ok(())
    }

    /// Gives the triangles in a region of `size` cells from the `first` on a mask of up to 32
    /// layers, for [`triangle_layers`](crate::Query::triangle_layers). Until then they have mask
    /// `1`. Rows that have another take four more bytes a cell.
    ///
    /// # Errors
    ///
    /// If the region reaches past the field.
    pub fn set_layers(
        &mut self,
        first: [usize; 2],
        size: [usize; 2],
        layers: u32,
    ) -> Result<(), Error> {
        let cells = region(first, size, self.grid().cells)?;
        self.edit(cells, |grid, cells| grid.set_layers(cells, layers));
        Ok(())
    }

    fn grid(&self) -> &Grid {
        let Store::Grid(grid) = &self.0.store else { unreachable!("it is a height field") };
        grid
    }

    fn edit(&mut self, region: Region, change: impl FnOnce(&mut Grid, Region)) {
        if region.iter().all(|side| !side.is_empty()) {
            Arc::make_mut(&mut self.0).edit(|store| match store {
                Store::Grid(grid) => change(grid, region),
                Store::Soup(_) => unreachable!("it is a height field"),
            });
        }
    }

    /// The number of columns of samples, and of rows.
    pub fn size(&self) -> [usize; 2] {
        self.grid().cells.map(|cells| cells + 1)
    }

    /// The distance between columns, and between rows.
    pub fn spacing(&self) -> [f32; 2] {
        self.grid().spacing
    }

    /// The height of the sample in that column and row, if there is one.
    pub fn height(&self, sample: [usize; 2]) -> Option<f32> {
        region(sample, [1; 2], self.size()).ok().map(|_| self.grid().height(sample))
    }

    /// The triangle with that index, if there is one and its cell is not open.
    pub fn triangle(&self, index: u32) -> Option<Triangle> {
        self.0.triangle(index)
    }

    /// A box that holds its triangles, or [`Aabb::EMPTY`] if all its cells are open.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    /// The bytes of memory that it takes, with what it shares with its clones.
    pub fn heap_size(&self) -> usize {
        self.0.bytes()
    }

    /// The field under an affine transform, as for [`Mesh::placed`](super::Mesh::placed). Fields
    /// that are placed side by side, with the same heights along their rims, meet without a seam.
    pub fn placed(&self, transform: &[f32; 12]) -> PlacedMesh {
        PlacedMesh::new(self.0.clone(), transform)
    }
}

fn region(first: [usize; 2], size: [usize; 2], all: [usize; 2]) -> Result<Region, Error> {
    let side = |k: usize| match first[k].checked_add(size[k]) {
        Some(end) if end <= all[k] => Ok(first[k]..end),
        _ => Err(Error::Degenerate("the region reaches past the height field")),
    };
    Ok([side(0)?, side(1)?])
}

fn check(heights: &[f32], [columns, rows]: [usize; 2]) -> Result<(), Error> {
    error::length_is("heights", heights.len(), columns * rows)?;
    match heights.iter().position(|height| !height.is_finite()) {
        Some(index) => Err(Error::NotFiniteAt { what: "height", index }),
        None => Ok(()),
    }
}

impl fmt::Debug for HeightField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HeightField")
            .field("size", &self.size())
            .field("spacing", &self.spacing())
            .finish_non_exhaustive()
    }
}
