//! Meshes and height fields as bytes.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use super::build::MOST_DEPTH;
use super::geometry::{Geometry, Store};
use super::grid::Grid;
use super::node::{Link, Node};
use super::soup::{Parts, Soup};
use super::{DEFAULT_TRIANGLE_LAYERS, HeightField, Mesh};
use crate::error::Error;
use crate::saved::{self, Kind, Reader, Writer, check};
use crate::simd::EIGHT;
use crate::threads::Threads;

const LAYOUT: u32 = 1;

impl Mesh {
    /// The mesh as bytes, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        saved::seal(Kind::Mesh, |writer| self.0.write(writer))
    }

    /// The mesh that was [saved](Self::to_bytes), with its layers. Its tree is not built again.
    ///
    /// # Errors
    ///
    /// As for [`Scene::from_bytes`](crate::Scene::from_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        saved::open(Kind::Mesh, bytes, Self::read)
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, Error> {
        let (vertices, triangles): (Vec<[f32; 3]>, Vec<[u32; 3]>) =
            (reader.list()?, reader.list()?);
        let layers: Vec<u32> = reader.list()?;
        let is_there = |&index: &u32| (index as usize) < vertices.len();
        check(vertices.as_flattened().iter().all(|it| it.is_finite()), "a vertex is not finite")?;
        check(triangles.as_flattened().iter().all(is_there), "a triangle has no such vertex")?;
        check(triangles.len() <= Self::MAX_TRIANGLES, "a mesh has too many triangles")?;
        check([0, triangles.len()].contains(&layers.len()), "a mesh's layers do not fit it")?;
        let mut soup = match reader.index(LAYOUT)? {
            Some(mut index) => {
                let (nodes, order) = read_tree(&mut index, triangles.len())?;
                index.end()?;
                Soup::of_tree(&vertices, &triangles, nodes, &order)
            }
            None => Soup::new(&vertices, &triangles, Threads::One)?,
        };
        soup.layers = layers;
        Ok(Self(Arc::new(Geometry::new(Store::Soup(soup)))))
    }
}

/// The nodes, without their boxes, and the order of so many `triangles`. It has each triangle in
/// one leaf, and each leaf on one path from the root.
fn read_tree(index: &mut Reader, triangles: usize) -> Result<(Vec<Node>, Vec<u32>), Error> {
    const WHY: &str = "a mesh's tree does not hold each triangle once";
    let (order, links): (Vec<u32>, Vec<[u32; EIGHT]>) = (index.list()?, index.list()?);
    check(order.len() == triangles && !links.is_empty(), WHY)?;
    let (mut is_seen, mut seen) = (vec![false; triangles], 0);
    let mut depths = vec![None; links.len()];
    depths[0] = Some(0);
    for (node, links) in links.iter().enumerate() {
        let depth = depths[node].filter(|&depth| depth <= MOST_DEPTH).ok_or(Error::Damaged(WHY))?;
        let (used, unused) = links.split_at(links.iter().take_while(|&&link| link != 0).count());
        check(unused.iter().all(|&link| link == 0) && (node == 0 || !used.is_empty()), WHY)?;
        for link in used.iter().map(|&link| Link(link)) {
            if !link.is_leaf() {
                // Those up to this node have a depth already, so none leads back.
                let child = depths.get_mut(link.0 as usize).filter(|depth| depth.is_none());
                *child.ok_or(Error::Damaged(WHY))? = Some(depth + 1);
                continue;
            }
            for &triangle in order.get(link.places()).ok_or(Error::Damaged(WHY))? {
                let is_seen = is_seen.get_mut(triangle as usize).filter(|is_seen| !**is_seen);
                (*is_seen.ok_or(Error::Damaged(WHY))?, seen) = (true, seen + 1);
            }
        }
    }
    check(seen == triangles, WHY)?;
    Ok((
        links.into_iter().map(|links| Node { links: links.map(Link), ..Node::EMPTY }).collect(),
        order,
    ))
}

impl HeightField {
    /// The field as bytes, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        saved::seal(Kind::HeightField, |writer| self.0.write(writer))
    }

    /// The field that was [saved](Self::to_bytes), with its holes and layers.
    ///
    /// # Errors
    ///
    /// As for [`Scene::from_bytes`](crate::Scene::from_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        saved::open(Kind::HeightField, bytes, Self::read)
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, Error> {
        const WHY: &str = "a height field's parts do not fit together";
        let (size, spacing): ([u32; 2], _) = (reader.get()?, reader.get()?);
        let (heights, holes, layers) = (reader.list()?, reader.list::<u8>()?, reader.list()?);
        let cells = Self::cells(size.map(|side| side as usize), spacing, &heights)
            .or(Err(Error::Damaged(WHY)))?;
        let count = cells[0] * cells[1];
        let are_inside = |last: &u8| count % 8 == 0 || last >> (count % 8) == 0;
        check(
            [0, count.div_ceil(8)].contains(&holes.len()) && holes.last().is_none_or(are_inside),
            WHY,
        )?;
        check([0, count].contains(&layers.len()), WHY)?;
        let grid = Grid::new(cells, spacing, &heights, (&holes, &layers));
        Ok(Self(Arc::new(Geometry::new(Store::Grid(grid)))))
    }
}

impl Geometry {
    pub(crate) fn write(&self, writer: &mut Writer) {
        match &self.store {
            Store::Soup(soup) => write_soup(soup, writer),
            Store::Grid(grid) => write_grid(grid, writer),
        }
    }
}

fn write_soup(soup: &Soup, writer: &mut Writer) {
    let Parts { vertices, triangles, nodes, order } = soup.parts();
    writer.list(vertices);
    writer.list(triangles);
    writer.list(soup.layers.iter().copied());
    writer.index(LAYOUT, |writer| {
        writer.list(order);
        writer.list(nodes.iter().map(|node| node.links.map(|link| link.0)));
    });
}

fn write_grid(grid: &Grid, writer: &mut Writer) {
    let ([columns, rows], count) = (grid.cells, grid.len() / 2);
    writer.put(grid.cells.map(|cells| cells as u32 + 1));
    writer.put(grid.spacing);
    writer.list((0..=rows).flat_map(|z| (0..=columns).map(move |x| grid.height([x, z]))));
    let is_open = |cell: usize| cell < count && grid.is_open([cell % columns, cell / columns]);
    let byte = |byte| (0..8).fold(0, |bits, bit| bits | u8::from(is_open(8 * byte + bit)) << bit);
    let has_holes = (0..count).any(is_open);
    writer.list((0..if has_holes { count.div_ceil(8) } else { 0 }).map(byte));
    let layers = (0..count).map(|cell| grid.layers(2 * cell as u32));
    let has_layers = layers.clone().any(|mask| mask != DEFAULT_TRIANGLE_LAYERS);
    writer.list(layers.take(if has_layers { count } else { 0 }));
}
