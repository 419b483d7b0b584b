//! The `meshes` group: queries on one triangle mesh, on instances of it, and on a height field.
//!
//! Its builds and its rays on one mesh use the drivers of `rays`, with [`Kind::Mesh`]. Points and
//! capsules are answered as in `contacts`: all in one call, and tallied off the clock.
//!
//! [`Kind::Mesh`]: crate::workloads::Kind::Mesh

use super::{Bench, Check, Group, RayBatch};
use crate::workloads::{Heights, Mesh, Probes, Surface};

impl Bench<'_> {
    /// The scene's mesh, if it has one and the group was asked for.
    pub fn mesh(&self) -> Option<(&Mesh, &Probes)> {
        match &self.scene.surface {
            Some(Surface::Mesh(mesh, probes)) if self.wants(Group::Meshes) => Some((mesh, probes)),
            _ => None,
        }
    }

    /// The scene's height field, if it has one and the group was asked for.
    pub fn heights(&self) -> Option<&Heights> {
        match &self.scene.surface {
            Some(Surface::Heights(heights)) if self.wants(Group::Meshes) => Some(heights),
            _ => None,
        }
    }

    /// Times `cast`, which finds and tallies the closest hits among the mesh's instances.
    pub fn instance_rays(&self, contender: &str, cast: impl FnMut(RayBatch) -> Check) {
        if let Some((_, probes)) = self.mesh() {
            self.closest_rays("ray-instances-closest", contender, &probes.instance_rays, cast);
        }
    }

    /// Times `cast`, which finds and tallies the closest hits on the height field.
    pub fn height_rays(&self, contender: &str, cast: impl FnMut(RayBatch) -> Check) {
        if self.heights().is_some() {
            self.closest_rays("ray-heights", contender, &self.scene.random_rays, cast);
        }
    }

    /// Times `project`, which stores the closest point to each of [`Probes::points`], however far,
    /// and its triangle. `distances` lists the distances.
    pub fn mesh_points<O: Default>(
        &self,
        contender: &str,
        project: impl FnMut(&mut O),
        distances: impl FnOnce(&O) -> Vec<f32>,
    ) {
        if let Some((_, Probes { points, near, .. })) = self.mesh() {
            let counts = |distance| distance <= *near;
            self.answers("point-mesh", contender, points.len(), project, distances, counts);
        }
    }

    /// Times `sweep`, which stores the `t` and the triangle of each hit of [`Probes::sweeps`].
    /// `times` lists each hit's `t`, as a fraction of the move.
    pub fn mesh_sweeps<O: Default>(
        &self,
        contender: &str,
        sweep: impl FnMut(&mut O),
        times: impl FnOnce(&O) -> Vec<f32>,
    ) {
        if let Some((_, Probes { sweeps, .. })) = self.mesh() {
            self.answers("sweep-mesh", contender, sweeps.len(), sweep, times, |t| t <= 1.0);
        }
    }

    /// Times `collide`, which stores the manifolds of each of [`Probes::resting`]. `depths` lists
    /// each capsule's greatest depth, if it has a manifold.
    pub fn mesh_contacts<O: Default>(
        &self,
        contender: &str,
        collide: impl FnMut(&mut O),
        depths: impl FnOnce(&O) -> Vec<f32>,
    ) {
        if let Some((_, Probes { resting, margin, .. })) = self.mesh() {
            let counts = |depth| depth >= -margin;
            self.answers("contact-mesh", contender, resting.len(), collide, depths, counts);
        }
    }
}
