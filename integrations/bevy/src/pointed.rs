//! Where a pointer's ray meets one mesh.

use bevy_asset::{AssetId, Assets};
use bevy_math::{Affine3A, Vec3};
use bevy_mesh::{Indices, Mesh, PrimitiveTopology};
use bevy_picking::mesh_picking::ray_cast::{Backfaces, ray_mesh_intersection};
use bevy_shape::Ray3d;
use cullet::{OnTriangle, Queries, Ray};

use crate::meshes::Meshes;
use crate::triangles::{DRAWN, Form, Triangles};

/// So many triangles are built on the spot. More would hold up the frame, so until they are built
/// each is tested.
const FEW: usize = 1000;

/// A ray, and how an entity holds a mesh before it.
pub(crate) struct Pointed {
    pub ray: Ray3d,
    pub transform: Affine3A,
    pub has_backfaces: bool,
}

impl Pointed {
    /// The depth, and the normal as Bevy gives it: that of the vertices, under the transform.
    pub fn hit(
        &self,
        id: AssetId<Mesh>,
        assets: &Assets<Mesh>,
        meshes: &mut Meshes,
    ) -> Option<(f32, Vec3)> {
        let mesh = assets.get(id)?;
        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?;
        let is_large = mesh.try_indices().map_or(positions.len(), Indices::len) > 3 * FEW;
        if is_large
            && is_list(mesh)
            && let Some(positions) = positions.as_float3()
            && !meshes.is_ready(id, mesh)
        {
            return self.hit_unbuilt(mesh, positions);
        }
        meshes.build([id].into_iter(), assets);
        let Form::Triangles(triangles) = meshes.form(id) else { return None };
        self.hit_built(mesh, triangles)
    }

    fn hit_built(&self, mesh: &Mesh, triangles: &Triangles) -> Option<(f32, Vec3)> {
        let inverse = self.transform.inverse();
        let ray = Ray::new(
            inverse.transform_point3(self.ray.origin),
            inverse.transform_vector3(*self.ray.direction),
        );
        let query = triangles.mesh.query().triangle_layers(DRAWN);
        let hit =
            if self.has_backfaces { query } else { query.front_faces() }.cast_surface(&ray)?;
        let on = hit.triangle?;
        let of_face = Vec3::from(hit.normal) * if on.is_front { 1.0 } else { -1.0 };
        Some((hit.t, self.transform.transform_vector3(blended(mesh, on).unwrap_or(of_face))))
    }

    fn hit_unbuilt(&self, mesh: &Mesh, positions: &[[f32; 3]]) -> Option<(f32, Vec3)> {
        let (ray, at, normals) = (self.ray, &self.transform, normals(mesh));
        let sides = if self.has_backfaces { Backfaces::Include } else { Backfaces::Cull };
        let hit = match mesh.try_indices().ok() {
            Some(Indices::U16(all)) => {
                ray_mesh_intersection(ray, at, positions, normals, Some(all), None, sides)
            }
            Some(Indices::U32(all)) => {
                ray_mesh_intersection(ray, at, positions, normals, Some(all), None, sides)
            }
            None => ray_mesh_intersection::<u32>(ray, at, positions, normals, None, None, sides),
        }?;
        Some((hit.distance, hit.normal))
    }
}

fn is_list(mesh: &Mesh) -> bool {
    mesh.primitive_topology() == PrimitiveTopology::TriangleList
}

fn normals(mesh: &Mesh) -> Option<&[[f32; 3]]> {
    mesh.try_attribute(Mesh::ATTRIBUTE_NORMAL).ok()?.as_float3()
}

/// The normal between those of a triangle's corners. The asset may be newer than what was hit.
fn blended(mesh: &Mesh, on: OnTriangle) -> Option<Vec3> {
    let normals = normals(mesh).filter(|_| is_list(mesh))?;
    let share = |corner: usize| {
        let place = 3 * on.index as usize + corner;
        let vertex = match mesh.try_indices().ok() {
            Some(Indices::U16(all)) => usize::from(*all.get(place)?),
            Some(Indices::U32(all)) => *all.get(place)? as usize,
            None => place,
        };
        Some(Vec3::from(*normals.get(vertex)?) * on.weights[corner])
    };
    (0..3).map(share).sum()
}
