//! The objects that a view sees, with what it has to know of each.

use super::View;
use super::sorter::Sorter;
use super::spare::{Spare, clone_by_fields};
use super::world::World;
use crate::kernel::{Blocks, Cull};
use crate::output::{Ids, List};
use crate::query::Options;
use crate::scene::{
    Choice, Form, Limits, Object, Scene, Sight, Tree, center_distance, center_distances,
};
use crate::simd::{Ints, LANES, Simd, compress, dispatch};
use crate::threads::Part;

/// Columns of one length, once [complete](Self::complete). Those that the view has no use for are
/// empty.
#[derive(Debug, Default)]
pub(super) struct Listed {
    pub ids: Ids,
    pub choices: List<Choice>,
    /// The bits of the distances by which it is ordered.
    distances: Ids,
    leaves: Spare<Ids>,
}

clone_by_fields!(Listed { ids, choices, distances, leaves });

impl Listed {
    pub fn truncate(&mut self, len: usize) {
        self.ids.truncate(len);
        self.choices.truncate(len);
        self.distances.truncate(len);
    }

    /// Appends what `view` sees in `tree`. Other columns than ids are filled a leaf at a time.
    pub fn walk(&mut self, tree: &Tree, view: &View, options: &Options) {
        const AHEAD: usize = 4;
        let cull = Cull::new(&view.frustum);
        let has_levels = tree.cargo.traits.has_levels();
        // The caller's filters are asked only about what is seen.
        let limits =
            Limits { leaves_levels: has_levels && options.filters.is_empty(), ..view.limits };
        let sight = Sight::new(&cull, view.sphere, limits);
        if !(has_levels || view.wants_levels || view.order_from.is_some()) {
            return sight.list(tree, options, Part::WHOLE, &mut self.ids);
        }
        self.leaves.0.reset();
        sight.list_as(Form::Leaves, tree, options, Part::WHOLE, &mut self.leaves.0);
        let leaves = self.leaves.0.as_chunks().0;
        dispatch!(options.level, simd => for (index, &[leaf, lanes]) in leaves.iter().enumerate() {
            if let Some(&[ahead, _]) = leaves.get(index + AHEAD) {
                tree.prefetch(ahead);
                Limits::prefetch_levels(tree, ahead);
            }
            let (node, (choices, past)) = (tree.node(leaf), limits.choices(simd, tree, leaf));
            let lanes = lanes & tree.lanes(leaf) & !past;
            append(simd, &mut self.ids, Ints::load(simd, &node.items), lanes);
            if view.wants_levels {
                append(simd, &mut self.choices, choices, lanes);
            }
            if let Some(eye) = view.order_from {
                let distances = center_distances(&node.bounds.as_slice().fields(simd, 0), eye);
                append(simd, &mut self.distances, distances.to_bits(), lanes);
            }
        });
    }

    /// Appends the ids of the movers that `view` sees, which it finds by their tree.
    pub fn find_movers(&mut self, scene: &Scene, view: &View, options: &Options) {
        let cull = Cull::new(&view.frustum);
        scene.list_movers(&Sight::new(&cull, view.sphere, view.limits), options, &mut self.ids);
    }

    /// Fills the other columns for the ids that came without.
    pub fn complete(&mut self, world: World, view: &View) {
        self.ids.keep_headroom();
        let done = match (view.wants_levels, view.order_from) {
            (true, _) => self.choices.len(),
            (false, Some(_)) => self.distances.len(),
            (false, None) => return,
        };
        for &id in &self.ids[done..] {
            let Object { shape, properties, .. } = world.object(id);
            let bounds = shape.bounds();
            if view.wants_levels {
                self.choices.push(view.limits.choose(&properties.levels, &bounds));
            }
            if let Some(eye) = view.order_from {
                self.distances.push(center_distance(&bounds, eye).to_bits());
            }
        }
    }

    /// Sorts by distance if there is such a column, and then by id.
    pub fn sort(&mut self, sorter: &mut Sorter) {
        let [sorted, _] = if self.distances.is_empty() {
            sorter.by_id(&self.ids)
        } else {
            sorter.by_distance(&self.ids, &self.distances)
        };
        self.ids.copy_from_slice(sorted);
        sorter.apply(bytemuck::cast_slice_mut(&mut self.choices));
    }

    pub fn shrink_to_fit(&mut self) {
        self.ids.shrink_to_fit();
        self.choices.shrink_to_fit();
        (self.distances, self.leaves) = Default::default();
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn append<S: Simd, T: bytemuck::Pod>(simd: S, column: &mut List<T>, values: Ints<S>, lanes: u32) {
    let count = compress(simd, values, lanes, bytemuck::cast_mut(column.spare::<LANES>()));
    column.advance(count);
}
