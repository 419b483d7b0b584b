//! A query's options, as they bear on the meshes among a container's objects.

use super::{Contents, Filters, Options, Query};
use crate::mesh::{Around, MeshPair, Rules, Surface};
use crate::output::Hit;
use crate::shape::{Aabb, Shape};

impl Query<'_> {
    /// The `surface` of the object under `id`, with the triangles that the query wants.
    #[inline]
    pub(crate) fn see<'s>(&'s self, id: u32, surface: Surface<'s>) -> Surface<'s> {
        let Options { level, rules, .. } = self.options;
        Surface { level, rules, id: Some(id), around: Some(self), ..surface }
    }

    /// The pair, if one of two valid `shapes` is a mesh. Those with an id are objects.
    #[inline]
    pub(crate) fn mesh_pair<'s>(
        &'s self,
        shapes: [&'s Shape; 2],
        ids: [Option<u32>; 2],
    ) -> Option<MeshPair<'s>> {
        MeshPair::seen(shapes, &|side, surface| match ids[side] {
            Some(id) => self.see(id, surface),
            None => Surface { level: self.options.level, ..surface },
        })
    }

    /// Calls `work` with options whose filter drops the meshes that overlap `shape` only with
    /// triangles that the query does not want.
    pub(crate) fn sifting<T>(&self, shape: &Shape, work: impl FnOnce(&Options) -> T) -> T {
        let is_wanted = |id| {
            self.wanted(id).is_some_and(|object| {
                let pair = self.mesh_pair([shape, &object], [None, Some(id)]);
                !object.is_mesh() || pair.is_some_and(|pair| pair.is_within(0.0))
            })
        };
        let mut options =
            Options { filters: Filters::NONE, rules: Rules::default(), ..self.options };
        options.filters.push(&is_wanted);
        work(&options)
    }

    /// Sorts the hits of one cast as the options and the container ask, and returns how many are
    /// left once each counts once. `parts` gives a hit and its triangle.
    pub(super) fn put_in_order<T: Copy>(
        &self,
        hits: &mut [T],
        parts: impl Fn(&T) -> (Hit, Option<u32>),
    ) -> usize {
        let hit = |it: &T| parts(it).0;
        let is_alone = matches!(self.container.contents(), Contents::Mesh(_));
        let (crossings, mut len) = (self.options.crossings, hits.len());
        if crossings || is_alone {
            let group = |it: &T| if is_alone && crossings { 0 } else { hit(it).id };
            hits.sort_unstable_by_key(|it| (group(it), hit(it).rank(), parts(it).1));
            len = len.min(1);
            for index in 1..hits.len() {
                // The triangles at an edge agree on the time, but may round it differently. Several
                // pieces of a mesh that moves may meet one triangle.
                let (last, next) = (&hits[len - 1], hits[index]);
                if group(last) != group(&next) || crossings && hit(&next).t > hit(last).t.next_up()
                {
                    (hits[len], len) = (next, len + 1);
                }
            }
        }
        if self.options.sorted || self.options.crossings {
            hits[..len].sort_unstable_by_key(|it| hit(it).rank());
        }
        len
    }
}

impl Around for Query<'_> {
    fn any_mesh(&self, near: &Aabb, test: &mut dyn FnMut(&Surface) -> bool) -> bool {
        self.container
            .any_mesh(near, &self.options, &mut |id, placed| test(&self.see(id, placed.surface())))
    }
}
