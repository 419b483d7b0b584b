//! The verbs of the narrow phase, on any container.

use alloc::borrow::Cow;
use core::ops::Range;

use bytemuck::Zeroable;

use super::{AnyRegion, Block, Contents, DEFAULT_LAYERS, Options, Query, Stream};
use crate::kernel::{self, Class, Collider, Overlap};
use crate::mesh::{MeshPair, Rules};
use crate::output::{List, Manifolds};
use crate::shape::{Closest, Impact, Manifold, Shape, Velocity};
use crate::simd::{LANES, prefetch, set_bits};

/// Rough times of one pair, in nanoseconds. They decide only whether threads are used.
const BY_KERNEL: usize = 20;
const BY_CORE: usize = 300;

/// Gives a shape by the place of its pair, and its own place in that.
type Pairs<'a, 's> = &'a dyn Fn(usize, usize) -> Option<Cow<'s, Shape>>;

impl<'a> Query<'a> {
    /// The shape under `id`, if the options let it through.
    #[inline]
    pub(super) fn wanted(&self, id: u32) -> Option<Cow<'a, Shape>> {
        // Filtering copies the shape, and that stalls.
        if self.options.filters.is_empty() {
            return self.container.shape(id, &self.options);
        }
        self.container.shape(id, &self.options).filter(|_| self.options.accepts(id))
    }

    #[inline]
    pub(super) fn wanted_pair(&self, [a, b]: [u32; 2]) -> Option<[Cow<'a, Shape>; 2]> {
        Some([self.wanted(a)?, self.wanted(b)?])
    }

    /// Whether a pair overlaps with triangles that the options want.
    pub(super) fn overlap_by_rules(&self, ids: [u32; 2]) -> bool {
        self.wanted_pair(ids).is_some_and(|[a, b]| match self.mesh_pair([&a, &b], ids.map(Some)) {
            Some(pair) => pair.is_within(0.0),
            None => a.meets(&b),
        })
    }

    pub(super) fn contacts_with(&self, shape: &Shape, margin: f32, out: &mut Manifolds) {
        let Manifolds { list, near } = out;
        let is_sound = Collider::takes(margin) && shape.is_valid();
        if let Contents::Mesh(geometry) = self.container.contents() {
            list.clear();
            let mut found = |manifold: Manifold| {
                list.push(Manifold { ids: [manifold.triangle().unwrap_or(0); 2], ..manifold })
            };
            if is_sound && !shape.is_mesh() {
                geometry.seen(&self.options, |surface| surface.contacts(shape, margin, &mut found));
            }
            if self.options.sorted {
                list.sort_unstable_by_key(|it| (it.ids, it.normal.map(f32::to_bits)));
            }
            return;
        }
        let around = is_sound.then(|| Overlap::around(shape, margin)).flatten();
        let whole = Query { options: Options { rules: Rules::default(), ..self.options }, ..*self };
        whole.ids(around.as_ref().map(AnyRegion::Overlap), near);
        // A level's one mesh is not worth setting up a run of pairs for.
        if let [id] = near[..]
            && let Some(object) = self.container.shape(id, &self.options)
            && let Some(pair) = self.mesh_pair([shape, &object], [None, Some(id)])
        {
            list.clear();
            return pair.contacts(margin, &mut |manifold| {
                list.push(Manifold { ids: [id; 2], ..manifold })
            });
        }
        self.manifolds(near.len(), BY_CORE, margin, list, |collider, range, out| {
            for ids in near[range].chunks(Collider::RUN) {
                let pair = |index: usize, side: usize| match side {
                    0 => Some(Cow::Borrowed(shape)),
                    _ => self.container.shape(ids[index], &self.options),
                };
                self.mixed(collider, ids.len(), &pair, &|index| (None, ids[index]), out);
            }
        });
    }

    /// Appends the manifolds of up to [`Collider::RUN`] pairs of any kinds. A first shape without
    /// an id is the query's own.
    fn mixed(
        &self,
        collider: &mut Collider,
        count: usize,
        pair: Pairs,
        ids: &dyn Fn(usize) -> (Option<u32>, u32),
        out: &mut List<Manifold>,
    ) {
        let named = |index: usize, manifold: Manifold| {
            let (first, second) = ids(index);
            Manifold { ids: [first.unwrap_or(second), second], ..manifold }
        };
        with_shapes(count, pair, |convex, with_mesh| {
            let mut start = 0;
            for (end, shapes) in with_mesh
                .iter()
                .map(|&(index, shapes)| (index, Some(shapes)))
                .chain([(count, None)])
            {
                let slots = out.spare_slice(end - start);
                let found = collider.mixed(&convex[start..end], slots);
                for (place, index) in set_bits(found).enumerate() {
                    slots[place] = named(start + index, slots[index]);
                }
                out.advance(found.count_ones() as usize);
                if let Some(pair) =
                    shapes.and_then(|shapes| self.mesh_pair(shapes, [ids(end).0, Some(ids(end).1)]))
                {
                    pair.contacts(collider.margin(), &mut |manifold| {
                        out.push(named(end, manifold))
                    });
                }
                start = end + 1;
            }
        });
    }

    pub(super) fn contacts_between(&self, pairs: &[[u32; 2]], margin: f32, out: &mut Manifolds) {
        out.near.clear();
        let is_open = self.options.filters.is_empty() && self.options.admits(DEFAULT_LAYERS);
        let flat = match self.container.contents() {
            Contents::Flat(stream) if is_open => {
                stream.kind().and_then(Class::of_kind).map(|it| (stream, it))
            }
            Contents::Flat(_) | Contents::Mesh(_) | Contents::Indexed(_) => None,
        };
        let any_kinds = |collider: &mut Collider, pairs: &[[u32; 2]], out: &mut List<Manifold>| {
            for pairs in pairs.chunks(Collider::RUN) {
                let pair = |index: usize, side: usize| self.wanted(pairs[index][side]);
                self.mixed(
                    collider,
                    pairs.len(),
                    &pair,
                    &|index| (Some(pairs[index][0]), pairs[index][1]),
                    out,
                );
            }
        };
        let cost = if flat.is_some() { BY_KERNEL } else { BY_CORE };
        self.manifolds(
            pairs.len(),
            cost,
            margin,
            &mut out.list,
            |collider, range, out| match flat {
                Some(flat) => one_kind(collider, flat, &pairs[range], out, any_kinds),
                None => any_kinds(collider, &pairs[range], out),
            },
        );
    }

    /// Overwrites `out` with what `find` appends for each share of `count` pairs.
    fn manifolds(
        &self,
        count: usize,
        cost: usize,
        margin: f32,
        out: &mut List<Manifold>,
        find: impl Fn(&mut Collider, Range<usize>, &mut List<Manifold>) + Sync,
    ) {
        out.clear();
        if count > 0 && Collider::takes(margin) {
            let threads = self.options.threads;
            out.append_parts(threads, threads.parts(count.saturating_mul(cost)), |part, out| {
                find(&mut Collider::new(self.options.level, margin), part.of(count), out)
            });
            out.keep_headroom();
        }
    }

    pub(super) fn closest_between(&self, pairs: &[[u32; 2]], out: &mut [Option<Closest>]) {
        self.each_pair(pairs, out, &|_, pair| pair.closest(), |_, shapes, out| {
            kernel::closest(self.options.level, shapes, out)
        });
    }

    pub(super) fn impacts_between(
        &self,
        pairs: &[[u32; 2]],
        velocity_of: &(dyn Fn(u32) -> Velocity + Sync),
        out: &mut [Option<Impact>],
    ) {
        let with_mesh = |ids: [u32; 2], pair: MeshPair| pair.impact(&ids.map(velocity_of));
        self.each_pair(pairs, out, &with_mesh, |ids, shapes, out| {
            let mut velocities = [[Velocity::default(); 2]; Collider::RUN];
            for ((velocities, ids), _) in
                velocities.iter_mut().zip(ids).zip(shapes).filter(|it| it.1.is_some())
            {
                *velocities = ids.map(velocity_of);
            }
            kernel::impacts(self.options.level, shapes, &velocities, out);
        });
    }

    /// Fills `out`, which has a slot for each pair. `answer` gets a run of them, with their shapes,
    /// and `with_mesh` each that has a mesh.
    fn each_pair<T: Send>(
        &self,
        pairs: &[[u32; 2]],
        out: &mut [Option<T>],
        with_mesh: &(dyn Fn([u32; 2], MeshPair) -> Option<T> + Sync),
        answer: impl Fn(&[[u32; 2]], &[Option<[&Shape; 2]>], &mut [Option<T>]) + Sync,
    ) {
        let threads = self.options.threads;
        let size = pairs.len().div_ceil(threads.parts(pairs.len().saturating_mul(BY_CORE))).max(1);
        threads.each_part(out.chunks_mut(size).zip(pairs.chunks(size)), |_, (out, pairs)| {
            for (out, pairs) in out.chunks_mut(Collider::RUN).zip(pairs.chunks(Collider::RUN)) {
                let pair = |index: usize, side: usize| self.wanted(pairs[index][side]);
                with_shapes(pairs.len(), &pair, |convex, others| {
                    answer(pairs, convex, out);
                    for &(index, shapes) in others {
                        let pair = self.mesh_pair(shapes, pairs[index].map(Some));
                        out[index] = pair.and_then(|pair| with_mesh(pairs[index], pair));
                    }
                });
            }
        });
    }
}

/// Calls `work` with up to [`Collider::RUN`] pairs, which are all looked up first. Those with a
/// mesh are left out, and listed apart with their places.
#[inline]
fn with_shapes(
    count: usize,
    pair: Pairs,
    work: impl FnOnce(&[Option<[&Shape; 2]>], &[(usize, [&Shape; 2])]),
) {
    /// One that is borrowed is not copied.
    #[inline(always)]
    fn held<'a>(shape: Option<Cow<'a, Shape>>, room: &'a mut Option<Shape>) -> Option<&'a Shape> {
        Some(match shape? {
            Cow::Borrowed(shape) => {
                prefetch(shape);
                shape
            }
            Cow::Owned(shape) => room.insert(shape),
        })
    }
    let (mut rooms, mut pairs) = ([const { [None, None] }; Collider::RUN], [None; Collider::RUN]);
    for (index, ([a, b], shapes)) in rooms.iter_mut().zip(&mut pairs).enumerate().take(count) {
        *shapes = held(pair(index, 0), a).and_then(|a| Some([a, held(pair(index, 1), b)?]));
    }
    let (mut with_mesh, mut len) = (None, 0);
    for (index, shapes) in pairs[..count].iter_mut().enumerate() {
        if let Some(shapes) = shapes.take_if(|[a, b]| a.is_mesh() || b.is_mesh()) {
            with_mesh.get_or_insert([(0, shapes); Collider::RUN])[len] = (index, shapes);
            len += 1;
        }
    }
    work(&pairs[..count], with_mesh.as_ref().map_or(&[], |all| &all[..len]));
}

/// Appends the manifolds of pairs in a flat container, whose blocks the kernel takes as they are. A
/// block that names an absent object goes the `other` way.
fn one_kind(
    collider: &mut Collider,
    (stream, class): (&dyn Stream, Class),
    pairs: &[[u32; 2]],
    out: &mut List<Manifold>,
    other: impl Fn(&mut Collider, &[[u32; 2]], &mut List<Manifold>),
) {
    let ([first, second], rows) = (&mut [Block::zeroed(); 2], stream.rows());
    for pairs in pairs.chunks(LANES) {
        let (mut ids, count) = ([[0; LANES]; 2], pairs.len());
        for (lane, &[a, b]) in pairs.iter().enumerate() {
            (ids[0][lane], ids[1][lane]) = (a, b);
        }
        let is_there = |&id: &u32| id.wrapping_sub(rows.start as u32) < rows.len() as u32;
        if !pairs.as_flattened().iter().fold(true, |all, id| all & is_there(id)) {
            other(collider, pairs, out);
            continue;
        }
        stream.pick(&ids[0][..count], &[], first);
        stream.pick(&ids[1][..count], &[], second);
        let (slots, mut len) = (out.spare::<LANES>(), 0);
        let shapes = |lane: usize| pairs[lane].map(|id| stream.shape_in(id));
        collider.block(
            (class, [&first.fields, &second.fields]),
            count,
            shapes,
            |lane, manifold| {
                (slots[len % LANES], len) = (Manifold { ids: pairs[lane], ..manifold }, len + 1);
            },
        );
        out.advance(len);
    }
}
