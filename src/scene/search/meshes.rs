//! What a search does when it comes to a mesh.

use super::Wanted;
use crate::kernel::Nearest;
use crate::mesh::{Course, MeshCast, PlacedMesh};
use crate::query::{Collector, Options, Query};
use crate::scene::{Scene, Tree};
use crate::shape::{Aabb, Motion, Shape};

/// A measure, as it goes into the mesh under an id.
pub(super) trait OnMesh {
    /// The least value up to `most`, or with `any` the first that is found, and what it is compared
    /// by.
    fn first(&self, query: &Query, mesh: (u32, &Shape), most: f32, any: bool) -> Option<[f32; 2]>;

    /// The value alone, for a ray or a point whose search has passed the mesh's bounds with
    /// `floor`.
    fn least(&self, wanted: &Wanted, mesh: (u32, &Shape), _floor: f32, most: f32) -> Option<f32> {
        let query = Query { container: wanted.scene, options: *wanted.options };
        Some(self.first(&query, mesh, most, wanted.any)?[0])
    }

    /// Offers `collector` each value, if there can be several.
    fn offer_each(&self, _: &Query, _: (u32, &Shape), _: &mut Collector) {}
}

fn with_cast<T>(
    motion: &Motion,
    query: &Query,
    (id, shape): (u32, &Shape),
    work: impl FnOnce(&MeshCast) -> T,
) -> Option<T> {
    let Shape::Mesh(placed) = shape else { return None };
    let entry = motion.slabs.entry(&placed.bounds())?;
    Some(MeshCast::at(motion, query.see(id, placed.surface()), entry, work))
}

impl OnMesh for Motion<'_> {
    fn first(&self, query: &Query, mesh: (u32, &Shape), most: f32, any: bool) -> Option<[f32; 2]> {
        with_cast(self, query, mesh, |cast| cast.first(most, any))?
    }

    #[inline]
    fn least(
        &self,
        wanted: &Wanted,
        (id, shape): (u32, &Shape),
        floor: f32,
        most: f32,
    ) -> Option<f32> {
        let (Shape::Mesh(placed), Options { level, rules, .. }) = (shape, *wanted.options) else {
            return None;
        };
        let entry =
            if floor <= self.slabs.last { floor } else { self.slabs.entry(&placed.bounds())? };
        let (surface, course) =
            (placed.seen(level, rules, Some(id)), Course { entry, ..Course::of_ray(&self.path) });
        Some(surface.first_of_ray(&course, most, wanted.any)?.t)
    }

    fn offer_each(&self, query: &Query, mesh: (u32, &Shape), collector: &mut Collector) {
        with_cast(self, query, mesh, |cast| {
            cast.surface.stops(&cast.course, self.path.t_max, &mut |stop| {
                collector.offer_ranked(mesh.0, stop.t, stop.t);
                self.path.t_max
            })
        });
    }
}

impl OnMesh for Nearest<'_> {
    fn first(
        &self,
        query: &Query,
        (id, shape): (u32, &Shape),
        most: f32,
        _: bool,
    ) -> Option<[f32; 2]> {
        Some([query.mesh_pair([&self.shape(), shape], [None, Some(id)])?.distance(most)?; 2])
    }
}

/// Offers `collector` what it wants of the mesh under an id that its filters accept.
#[inline(never)]
pub(super) fn offer(
    scene: &Scene,
    mesh: (u32, &Shape),
    measure: &dyn OnMesh,
    collector: &mut Collector,
) {
    let query = Query { container: scene, options: *collector.options };
    if query.options.crossings && collector.lists_all() {
        measure.offer_each(&query, mesh, collector);
    } else if let Some([t, precedence]) =
        measure.first(&query, mesh, collector.limit(), collector.takes_any())
    {
        collector.offer_ranked(mesh.0, t, precedence);
    }
}

/// Whether `test` accepts a wanted mesh under `node` whose bounds meet `near`. Its triangles may
/// cover an edge of another.
pub(in crate::scene) fn any_mesh(
    (tree, node): (&Tree, u32),
    near: &Aabb,
    options: &Options,
    test: &mut dyn FnMut(u32, &PlacedMesh) -> bool,
) -> bool {
    tree.entries(node).filter(|&slot| tree.aabb(slot).meets(near)).any(|slot| {
        let item = tree.item(slot);
        if tree.height(node) > 0 {
            return any_mesh((tree, item), near, options, test);
        }
        let Shape::Mesh(placed) = &*tree.shape(slot) else { return false };
        options.admits(tree.cargo.traits.get(slot).layers)
            && options.accepts(item)
            && test(item, placed)
    })
}
