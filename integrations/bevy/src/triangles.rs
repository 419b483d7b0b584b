//! The triangles of one of Bevy's meshes.

use std::borrow::Cow;

use bevy_asset::RenderAssetUsages;
use bevy_math::Vec3A;
use bevy_mesh::{Indices, Mesh, MeshAccessError, PrimitiveTopology, VertexAttributeValues};

/// Where the jobs of a build run. Those that it drops run on the calling thread.
type Schedule = fn(cullet::Jobs);

/// The triangle layer of all but the gaps.
pub(crate) const DRAWN: u32 = 1;

/// What stands for an entity in a query.
#[derive(Clone, Default)]
pub(crate) enum Form {
    #[default]
    Bounds,
    Triangles(Triangles),
    Nothing,
}

/// A mesh's triangles, under the numbers that they have in it.
#[derive(Clone)]
pub(crate) struct Triangles {
    pub mesh: cullet::Mesh,
    /// Whether some are not drawn. To keep the numbers, each such gap is a point on a corner of
    /// a triangle that is, and is not on the layer [`DRAWN`].
    pub has_gaps: bool,
}

impl Form {
    /// What was made of the asset `before` is kept if the triangles are the same, or have left the
    /// main world since.
    pub fn of(mesh: &Mesh, before: Option<Self>, schedule: Schedule) -> Self {
        let is_strip = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => false,
            PrimitiveTopology::TriangleStrip => true,
            _ => return Self::Nothing,
        };
        let indices = match mesh.try_indices_option() {
            Err(MeshAccessError::ExtractedToRenderWorld) => return before.unwrap_or_default(),
            indices => indices.ok().flatten(),
        };
        let Some(mut vertices) = positions(mesh) else { return Self::Bounds };
        let mut corners = corners(indices, vertices.len(), is_strip);
        let layers: Vec<_> =
            corners.iter().map(|it| if is_drawn(it, &vertices) { DRAWN } else { 0 }).collect();
        let Some(first) = layers.iter().position(|&it| it == DRAWN) else { return Self::Nothing };

        let mut spare = corners[first][0];
        for (corners, &layer) in corners.iter_mut().zip(&layers) {
            if layer == DRAWN { spare = corners[0] } else { *corners = [spare; 3] }
        }
        if !vertices.iter().all(is_finite) {
            let spare = vertices[spare as usize];
            vertices.to_mut().iter_mut().filter(|it| !is_finite(it)).for_each(|it| *it = spare);
        }
        if let Some(Self::Triangles(before)) = before
            && holds(&before.mesh, &vertices, &corners)
        {
            return Self::Triangles(before);
        }
        // What is left to fail is the limit on their number.
        build(&vertices, &corners, &layers, schedule).map_or(Self::Bounds, Self::Triangles)
    }
}

fn build(
    vertices: &[[f32; 3]],
    corners: &[[u32; 3]],
    layers: &[u32],
    schedule: Schedule,
) -> Result<Triangles, cullet::Error> {
    let mut mesh = cullet::Mesh::new_with_scheduler(vertices, corners, &schedule)?;
    let has_gaps = layers.contains(&0);
    if has_gaps {
        mesh.set_layers(layers)?;
    }
    Ok(Triangles { mesh, has_gaps })
}

fn holds(mesh: &cullet::Mesh, vertices: &[[f32; 3]], corners: &[[u32; 3]]) -> bool {
    let is_same = |(index, corners): (u32, &[u32; 3])| {
        mesh.triangle(index).is_some_and(|it| it.corners == corners.map(|k| vertices[k as usize]))
    };
    mesh.len() == corners.len() && (0..).zip(corners).all(is_same)
}

fn is_finite(vertex: &[f32; 3]) -> bool {
    vertex.iter().all(|it| it.is_finite())
}

/// Strips are stitched together by triangles with a repeated corner, which must stop nothing.
fn is_drawn(corners: &[u32; 3], vertices: &[[f32; 3]]) -> bool {
    let [a, b, c] = corners.map(|k| vertices.get(k as usize).filter(|it| is_finite(it)));
    a.is_some() && b.is_some() && c.is_some() && a != b && b != c && c != a
}

fn positions(mesh: &Mesh) -> Option<Cow<'_, [[f32; 3]]>> {
    use VertexAttributeValues::{Float16x4, Float32x2, Float32x3, Float32x4, Snorm16x4};
    Some(match mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()? {
        Float32x3(all) => Cow::Borrowed(&all[..]),
        Float32x2(all) => all.iter().map(|&[x, y]| [x, y, 0.0]).collect(),
        Float32x4(all) => all.iter().map(|&[x, y, z, _]| [x, y, z]).collect(),
        Float16x4(all) => all.iter().map(|&[x, y, z, _]| [x, y, z].map(f32::from)).collect(),
        // As `Mesh::compress_positions` leaves them.
        Snorm16x4(all) => {
            let aabb = mesh.final_aabb?;
            let (center, half) = ((aabb.max + aabb.min) / 2.0, (aabb.max - aabb.min) / 2.0);
            let share = |value: i16| (f32::from(value) / f32::from(i16::MAX)).max(-1.0);
            let widened = |&[x, y, z, _]: &[i16; 4]| Vec3A::from([x, y, z].map(share));
            all.iter().map(|it| (center + half * widened(it)).to_array()).collect()
        }
        _ => return None,
    })
}

/// In a strip the highest index starts a new one.
fn corners(indices: Option<&Indices>, vertices: usize, is_strip: bool) -> Vec<[u32; 3]> {
    const RESTART: u32 = u32::MAX;
    let widened = |&index: &u16| if is_strip && index == u16::MAX { RESTART } else { index.into() };
    let indices: Cow<[u32]> = match indices {
        Some(Indices::U32(all)) => Cow::Borrowed(&all[..]),
        Some(Indices::U16(all)) => all.iter().map(widened).collect(),
        None => (0..).take(vertices).collect(),
    };
    if !is_strip {
        return indices.as_chunks().0.to_vec();
    }
    let mut is_odd = false;
    let turned = |&[a, b, c]: &[u32; 3]| {
        let corners = if is_odd { [b, a, c] } else { [a, b, c] };
        is_odd = !is_odd && a != RESTART;
        corners
    };
    indices.array_windows().map(turned).collect()
}

/// A copy of only what [`Form::of`] reads.
pub(crate) fn stripped(mesh: &Mesh) -> Mesh {
    let mut copy = Mesh::new(mesh.primitive_topology(), RenderAssetUsages::MAIN_WORLD);
    copy.final_aabb = mesh.final_aabb;
    let mut attributes = mesh.try_attributes().into_iter().flatten();
    if let Some((key, values)) = attributes.find(|it| it.0.id == Mesh::ATTRIBUTE_POSITION.id) {
        copy.insert_attribute(*key, values.clone());
    }
    if let Ok(indices) = mesh.try_indices() {
        copy.insert_indices(indices.clone());
    }
    copy
}
