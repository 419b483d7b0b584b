//! How a height field keeps its samples, and the heights of the boxes over them.
//!
//! A leaf is two by two cells. A node is four by two of what lies below it, and the next level two
//! by four. Only the heights of a node's boxes are stored, in a byte each.

mod nodes;

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;

use bytemuck::Zeroable;

use super::node::{Link, Local};
use super::{DEFAULT_TRIANGLE_LAYERS, digest};
use crate::shape::float::{max, min};
use crate::simd::EIGHT;

/// The rows of cells in a band.
const BAND: usize = 16;

/// A link has a level, and two numbers of this many bits together.
const PLACE_BITS: u32 = 27;

/// Some cells or samples.
pub(super) type Region = [Range<usize>; 2];

#[derive(Clone, PartialEq)]
pub(super) struct Grid {
    /// Along x and z. There is one more sample each way.
    pub cells: [usize; 2],
    pub spacing: [f32; 2],
    /// An edit of a field that is shared copies only the bands that it touches.
    bands: Vec<Arc<Band>>,
    /// The nodes of each level from the third up, row by row.
    upper: Vec<Vec<Heights>>,
    /// The level of the root, which is at least the second.
    top: u32,
    /// The bits that the column of a leaf needs.
    column_bits: u32,
}

/// Some whole rows of cells, with the samples on both sides.
#[derive(Clone, PartialEq)]
struct Band {
    samples: Vec<f32>,
    /// Its nodes of the first level, row by row, and its one row of the second.
    nodes: [Vec<Heights>; 2],
    /// For each node of the first level a bit for each cell, leaf by leaf. Empty until there is a
    /// hole.
    holes: Vec<u32>,
    /// Of each cell. Empty until one has other than the default.
    layers: Vec<u32>,
    digest: u64,
}

/// The least and the greatest height of eight boxes, in steps above the lowest.
#[derive(Clone, Copy, PartialEq, Zeroable)]
struct Heights {
    lowest: f32,
    step: f32,
    /// An empty box has its bottom above its top.
    bottoms: [u8; EIGHT],
    tops: [u8; EIGHT],
}

const NO_HEIGHTS: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

fn span([low, high]: [f32; 2], [least, most]: [f32; 2]) -> [f32; 2] {
    [min(low, least), max(high, most)]
}

impl Heights {
    fn new(ranges: [[f32; 2]; EIGHT]) -> Self {
        let mut heights = Self { bottoms: [u8::MAX; _], ..Self::zeroed() };
        let [lowest, highest] = ranges.into_iter().fold(NO_HEIGHTS, span);
        if lowest > highest {
            return heights;
        }
        // One step is to spare, for the rounding.
        heights.step = max(highest / 254.0 - lowest / 254.0, 0.0);
        heights.lowest = lowest;
        while heights.at(u8::MAX) < highest {
            heights.step = max(2.0 * heights.step, f32::MIN_POSITIVE);
        }
        for (lane, [low, high]) in ranges.into_iter().enumerate().filter(|(_, it)| it[0] <= it[1]) {
            let [mut bottom, mut top] = [low, high].map(|v| ((v - lowest) / heights.step) as u8);
            while heights.at(bottom) > low {
                bottom -= 1;
            }
            while heights.at(top) < high {
                top += 1;
            }
            (heights.bottoms[lane], heights.tops[lane]) = (bottom, top);
        }
        heights
    }

    #[inline(always)]
    fn at(&self, steps: u8) -> f32 {
        self.lowest + f32::from(steps) * self.step
    }

    #[inline(always)]
    fn range(&self, lane: usize) -> [f32; 2] {
        let (bottom, top) = (self.bottoms[lane], self.tops[lane]);
        let range = [self.at(bottom), min(self.at(top), f32::MAX)];
        let is_empty = bottom > top;
        [
            if is_empty { NO_HEIGHTS[0] } else { range[0] },
            if is_empty { NO_HEIGHTS[1] } else { range[1] },
        ]
    }
}

/// The logarithms of how many cells something on `level` spans each way. Leaves are on level zero.
#[inline(always)]
fn extent(level: u32) -> [u32; 2] {
    [1 + (3 * level).div_ceil(2), 1 + 3 * level / 2]
}

/// Where what is in a `lane` of the node at `[x, z]` on `level` lies on the level below.
#[inline(always)]
fn child(level: u32, [x, z]: [u32; 2], lane: usize) -> [u32; 2] {
    let (across, lane) = (1 + level % 2, lane as u32);
    [x << across | lane & ((1 << across) - 1), z << (3 - across) | lane >> across]
}

impl Grid {
    /// Takes at least one cell each way, and all their samples. Row by row, `holes` has a bit for
    /// each cell and `layers` a mask, unless they are empty.
    pub fn new(
        cells: [usize; 2],
        spacing: [f32; 2],
        samples: &[f32],
        (holes, layers): (&[u8], &[u32]),
    ) -> Self {
        let column_bits = cells[0].div_ceil(2).next_power_of_two().ilog2();
        let mut grid =
            Self { cells, spacing, bands: Vec::new(), upper: Vec::new(), top: 2, column_bits };
        let band = |first: usize| {
            let rows = BAND.min(cells[1] - first);
            let samples = &samples[first * (cells[0] + 1)..][..(rows + 1) * (cells[0] + 1)];
            Arc::new(Band {
                samples: samples.iter().map(|height| height + 0.0).collect(),
                nodes: [1, 2].map(|level| {
                    vec![
                        Heights::zeroed();
                        grid.count(level)[0] * rows.div_ceil(1 << extent(level)[1])
                    ]
                }),
                holes: Vec::new(),
                layers: layers
                    .iter()
                    .skip(first * cells[0])
                    .take(rows * cells[0])
                    .copied()
                    .collect(),
                digest: 0,
            })
        };
        grid.bands = (0..cells[1]).step_by(BAND).map(band).collect();
        let levels = (3..).take_while(|&level| grid.count(level - 1) != [1, 1]);
        grid.upper = levels
            .map(|level| vec![Heights::zeroed(); grid.count(level).iter().product()])
            .collect();
        grid.upper.shrink_to_fit();
        grid.top += grid.upper.len() as u32;
        for cell in (0..8 * holes.len()).filter(|cell| holes[cell / 8] >> (cell % 8) & 1 == 1) {
            grid.set_hole([cell % cells[0], cell / cells[0]], true);
        }
        grid.mend([0..cells[0], 0..cells[1]]);
        grid
    }

    /// How many there are on `level`, each way.
    #[inline(always)]
    fn count(&self, level: u32) -> [usize; 2] {
        let count = |k: usize| ((self.cells[k] - 1) >> extent(level)[k]) + 1;
        [count(0), count(1)]
    }

    #[inline(always)]
    fn link(&self, level: u32, [x, z]: [u32; 2]) -> Link {
        let kind = if level == 0 { Link::LEAF } else { level << PLACE_BITS };
        Link(kind | z << self.column_bits | x)
    }

    #[inline(always)]
    fn place(&self, Link(bits): Link) -> [u32; 2] {
        [bits & ((1 << self.column_bits) - 1), (bits % (1 << PLACE_BITS)) >> self.column_bits]
    }

    #[inline(always)]
    pub fn root(&self) -> Link {
        self.link(self.top, [0; 2])
    }

    #[inline(always)]
    pub fn child(&self, link: Link, lane: usize) -> Link {
        let level = link.0 >> PLACE_BITS;
        self.link(level - 1, child(level, self.place(link), lane))
    }

    /// The band that holds a cell, and the index there of its node.
    #[inline(always)]
    fn node_of(&self, [x, z]: [usize; 2]) -> (usize, usize) {
        (z / BAND, ((z % BAND) >> extent(1)[1]) * self.count(1)[0] + (x >> extent(1)[0]))
    }

    #[inline(always)]
    fn heights(&self, level: u32, place: [u32; 2]) -> &Heights {
        let [x, z] = [place[0] as usize, place[1] as usize];
        if level == 1 {
            let (band, node) = self.node_of([x << extent(1)[0], z << extent(1)[1]]);
            return &self.bands[band].nodes[0][node];
        } else if level == 2 {
            return &self.bands[z].nodes[1][x];
        }
        &self.upper[level as usize - 3][z * self.count(level)[0] + x]
    }

    /// The coordinate of a column or a row of samples. Past the last it is the last's.
    #[inline(always)]
    fn line(&self, axis: usize, number: u32) -> f32 {
        number.min(self.cells[axis] as u32) as i32 as f32 * self.spacing[axis]
    }

    /// Takes a sample that there is.
    pub fn height(&self, [x, z]: [usize; 2]) -> f32 {
        let band = (z / BAND).min(self.bands.len() - 1);
        self.bands[band].samples[(z - band * BAND) * (self.cells[0] + 1) + x]
    }

    pub fn is_open(&self, cell: [usize; 2]) -> bool {
        let (band, node) = self.node_of(cell);
        self.bands[band].holes.get(node).is_some_and(|holes| holes >> hole_bit(cell) & 1 == 1)
    }

    fn cell(&self, index: u32) -> [usize; 2] {
        [index as usize / 2 % self.cells[0], index as usize / 2 / self.cells[0]]
    }

    pub fn len(&self) -> usize {
        2 * self.cells[0] * self.cells[1]
    }

    pub fn triangle(&self, index: u32) -> Option<Local> {
        let [x, z] = self.cell(index);
        let corner = |[i, j]: [usize; 2]| {
            [
                self.line(0, (x + i) as u32),
                self.height([x + i, z + j]),
                self.line(1, (z + j) as u32),
            ]
        };
        (z < self.cells[1] && !self.is_open([x, z])).then(|| Local {
            corners: CORNERS[index as usize % 2].map(|at| corner(at).into()),
            index,
        })
    }

    /// Whether a triangle's edges from its first corner to the second, and to the third, are on the
    /// rim.
    pub fn rim(&self, index: u32) -> [bool; 2] {
        let (cell, is_second) = (self.cell(index), index % 2 == 1);
        [0, 1].map(|k| cell[k] == if is_second { self.cells[k] - 1 } else { 0 })
    }

    pub fn layers(&self, index: u32) -> u32 {
        let [x, z] = self.cell(index);
        let layers = &self.bands[z / BAND].layers;
        layers.get(z % BAND * self.cells[0] + x).copied().unwrap_or(DEFAULT_TRIANGLE_LAYERS)
    }

    /// Takes samples that there are, and a height for each.
    pub fn set_heights(&mut self, [columns, rows]: Region, heights: &[f32]) {
        let width = self.cells[0] + 1;
        for (z, heights) in rows.clone().zip(heights.chunks(columns.len())) {
            for band in z.saturating_sub(1) / BAND..=(z / BAND).min(self.bands.len() - 1) {
                let samples = &mut Arc::make_mut(&mut self.bands[band]).samples;
                let row = samples[(z - band * BAND) * width..][columns.clone()].iter_mut();
                row.zip(heights).for_each(|(sample, height)| *sample = height + 0.0);
            }
        }
        let around =
            |it: Range<usize>, k: usize| it.start.saturating_sub(1)..it.end.min(self.cells[k]);
        self.mend([around(columns, 0), around(rows, 1)]);
    }

    /// Takes cells that there are.
    pub fn set_holes(&mut self, [columns, rows]: Region, is_open: bool) {
        for cell in rows.clone().flat_map(|z| columns.clone().map(move |x| [x, z])) {
            self.set_hole(cell, is_open);
        }
        self.mend([columns, rows]);
    }

    fn set_hole(&mut self, cell: [usize; 2], is_open: bool) {
        let (band, node) = self.node_of(cell);
        let band = Arc::make_mut(&mut self.bands[band]);
        band.holes.resize(band.nodes[0].len(), 0);
        band.holes[node] &= !(1 << hole_bit(cell));
        band.holes[node] |= u32::from(is_open) << hole_bit(cell);
    }

    /// Takes cells that there are.
    pub fn set_layers(&mut self, [columns, rows]: Region, layers: u32) {
        for z in rows.clone() {
            let (width, band) = (self.cells[0], Arc::make_mut(&mut self.bands[z / BAND]));
            band.layers
                .resize(width * (band.samples.len() / (width + 1) - 1), DEFAULT_TRIANGLE_LAYERS);
            band.layers[z % BAND * width..][columns.clone()].fill(layers);
        }
        self.mend([columns, rows]);
    }

    /// Brings the nodes over some cells up to date. There is at least one.
    fn mend(&mut self, cells: Region) {
        for level in 1..=self.top {
            let over = |k: usize| {
                cells[k].start >> extent(level)[k]..=(cells[k].end - 1) >> extent(level)[k]
            };
            for [x, z] in over(1).flat_map(|z| over(0).map(move |x| [x, z])) {
                let range = |lane| self.range(level - 1, child(level, [x as u32, z as u32], lane));
                let (heights, width) = (Heights::new(from_fn(range)), self.count(level)[0]);
                if level == 1 {
                    let (band, node) = self.node_of([x << extent(1)[0], z << extent(1)[1]]);
                    Arc::make_mut(&mut self.bands[band]).nodes[0][node] = heights;
                } else if level == 2 {
                    Arc::make_mut(&mut self.bands[z]).nodes[1][x] = heights;
                } else {
                    self.upper[level as usize - 3][z * width + x] = heights;
                }
            }
        }
        for band in &mut self.bands[cells[1].start / BAND..=(cells[1].end - 1) / BAND] {
            let Band { samples, holes, layers, digest: own, .. } = Arc::make_mut(band);
            // What is as it would be by default is not kept, so that equal fields compare equal.
            if holes.iter().all(|&cells| cells == 0) {
                *holes = Vec::new();
            }
            if layers.iter().all(|&mask| mask == DEFAULT_TRIANGLE_LAYERS) {
                *layers = Vec::new();
            }
            *own = [bytemuck::cast_slice(samples), holes.as_slice(), layers]
                .into_iter()
                .fold(0, digest);
        }
    }

    /// The least and the greatest height of what lies at `place` on `level`, if anything does.
    fn range(&self, level: u32, place: [u32; 2]) -> [f32; 2] {
        let [x, z] = [place[0] as usize, place[1] as usize];
        if x >= self.count(level)[0] || z >= self.count(level)[1] {
            return NO_HEIGHTS;
        } else if level > 0 {
            return (0..EIGHT)
                .map(|lane| self.heights(level, place).range(lane))
                .fold(NO_HEIGHTS, span);
        }
        let square = |[x, z]: [usize; 2]| [[x, z], [x + 1, z], [x, z + 1], [x + 1, z + 1]];
        let is_there =
            |&[x, z]: &[usize; 2]| x < self.cells[0] && z < self.cells[1] && !self.is_open([x, z]);
        let samples = square([2 * x, 2 * z]).into_iter().filter(is_there).flat_map(square);
        samples.map(|sample| [self.height(sample); 2]).fold(NO_HEIGHTS, span)
    }

    pub fn digest(&self) -> u64 {
        let start = digest(self.cells[0] as u64, &self.spacing.map(f32::to_bits));
        self.bands.iter().fold(start, |all, band| digest(all ^ band.digest, &[]))
    }

    pub fn bytes(&self) -> usize {
        let band = |band: &Arc<Band>| {
            let words = band.samples.capacity() + band.holes.capacity() + band.layers.capacity();
            let own = 3 * size_of::<usize>() + size_of::<Band>();
            own + words * size_of::<u32>()
                + (band.nodes[0].len() + band.nodes[1].len()) * size_of::<Heights>()
        };
        let upper =
            self.upper.iter().map(|level| size_of_val(level) + size_of_val(level.as_slice()));
        self.bands.iter().map(band).chain(upper).sum()
    }
}

/// The corners of a cell's two triangles, as steps along x and z. They face +y.
const CORNERS: [[[usize; 2]; 3]; 2] = [[[0, 0], [0, 1], [1, 0]], [[1, 1], [1, 0], [0, 1]]];

/// Which of its node's bits is a cell's.
#[inline(always)]
fn hole_bit([x, z]: [usize; 2]) -> usize {
    4 * (z / 2 % 2 * 4 + x / 2 % 4) + z % 2 * 2 + x % 2
}
