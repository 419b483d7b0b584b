//! What the reference answers to each probe.

use std::collections::HashMap;

use cullet::{Containment, Hit, Properties, Shape, View, reference};

use super::{Mover, Narrow, Probe, borrowed};

/// An id, with the bits of its `t`, its class or its partner.
pub(super) type Row = [u32; 2];

pub(super) fn id_rows(ids: impl IntoIterator<Item = u32>) -> Vec<Row> {
    ids.into_iter().map(|id| [id, 0]).collect()
}

pub(super) fn hit_rows<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> Vec<Row> {
    hits.into_iter().map(|hit| [hit.id, hit.t.to_bits()]).collect()
}

/// The reference's answer to one probe.
#[derive(Default)]
pub(super) struct Answer {
    pub all: Vec<Row>,
    /// Of a cull, the objects inside. Of a cast, the closest hit.
    pub best: Vec<Row>,
    /// Of a cast, the impact of that hit.
    pub narrow: Narrow,
    /// Another mesh may cover that impact, which a single test cannot know.
    pub may_be_covered: bool,
}

/// The reference's answers, to hold several containers to.
pub struct Expected<'a> {
    pub(super) shapes: HashMap<u32, Shape>,
    pub(super) probes: &'a [Probe],
    pub(super) answers: Vec<Answer>,
    pub(super) invalid: Vec<Row>,
}

impl<'a> Expected<'a> {
    pub fn new(objects: &[(u32, Shape)], probes: &'a [Probe]) -> Self {
        Self::with_properties(objects, |_| Properties::new(), probes)
    }

    /// A cull must then find what a view with the same frustum sees.
    pub fn with_properties(
        objects: &[(u32, Shape)],
        properties: impl Fn(u32) -> Properties,
        probes: &'a [Probe],
    ) -> Self {
        fn cast(objects: &[(u32, Shape)], cast: &impl Mover) -> Answer {
            let all = reference::cast_all(borrowed(objects), cast);
            let met = || borrowed(objects).filter(|o| is_listed(&all, o.0) || is_mesh(o.1));
            assert_eq!(reference::cast_any(met(), cast), !all.is_empty());
            let best = reference::cast(met(), cast);
            let shape = best.and_then(|hit| met().find(|object| object.0 == hit.id));
            let impacts = vec![shape.and_then(|object| cast.impact(object.1))];
            let may_be_covered = shape.zip(impacts[0]).is_some_and(|((id, shape), impact)| {
                let is_met_too = |other| all.contains(&Hit { id: other, t: impact.t });
                let mut others = met().filter(|o| is_mesh(shape) && is_mesh(o.1) && o.0 != id);
                others.any(|o| is_met_too(o.0) || is_within_rounding([shape, o.1], impact.point))
            });
            Answer {
                all: hit_rows(&all),
                best: hit_rows(&best),
                narrow: Narrow { impacts, ..Narrow::default() },
                may_be_covered,
            }
        }
        fn is_mesh(shape: &Shape) -> bool {
            matches!(shape, Shape::Mesh(_))
        }
        /// Whether the bounds of the second mesh reach `point`, given the terms of both.
        fn is_within_rounding(meshes: [&Shape; 2], point: [f32; 3]) -> bool {
            let corners = meshes.map(|mesh| [mesh.bounds().min, mesh.bounds().max]);
            let terms: f32 = corners.as_flattened().as_flattened().iter().map(|v| v.abs()).sum();
            meshes[1].is_valid()
                && (terms.is_infinite()
                    || Shape::from(point).is_within(meshes[1].bounds(), 4e-6 * terms))
        }
        fn is_listed(hits: &[Hit], id: u32) -> bool {
            hits.binary_search_by_key(&id, |hit| hit.id).is_ok()
        }
        let mut objects = objects.to_vec();
        objects.sort_by_key(|object| object.0);
        let shapes: HashMap<_, _> = objects.iter().cloned().collect();
        let each = || borrowed(&objects);
        let only = |all| Answer { all, ..Answer::default() };
        let answer = |probe: &Probe| match probe {
            Probe::Cull(frustum) => {
                let classes = reference::classify(each(), frustum).into_iter();
                let shown = classes.filter(|class| !properties(class.0).hidden);
                let inside = shown.filter(|class| class.1 == Containment::Inside);
                let dressed = each().map(|(id, shape)| (id, shape, properties(id)));
                let seen = reference::cull_view(dressed, &View::frustum((**frustum).clone()));
                let all = id_rows(seen);
                Answer { best: id_rows(inside.map(|class| class.0)), ..only(all) }
            }
            Probe::Overlap(shape) => only(id_rows(reference::overlap(each(), shape))),
            Probe::Ray(ray) => cast(&objects, ray),
            Probe::Sweep(sweep) => cast(&objects, sweep),
            Probe::Nearest { from, count, within } => {
                only(hit_rows(&reference::nearest(each(), from, *count, *within)))
            }
            Probe::Contacts { shape, margin } => {
                let manifolds = reference::contacts(each(), shape, *margin);
                let all = id_rows(manifolds.iter().map(|manifold| manifold.ids[1]));
                Answer { narrow: Narrow { manifolds, ..Narrow::default() }, ..only(all) }
            }
            Probe::Bodies(bodies) => {
                Answer { narrow: bodies.answer(|id| shapes.get(&id)), ..Answer::default() }
            }
            Probe::Pairs(pairs) => only(reference::filter_pairs(|id| shapes.get(&id), pairs)),
        };
        let answers: Vec<_> = probes.iter().map(answer).collect();
        for (probe, Answer { narrow, .. }) in probes.iter().zip(&answers) {
            assert!(narrow.is_sound(), "{probe:?} gives {narrow:?}");
        }
        Self { answers, invalid: id_rows(reference::invalid(each())), shapes, probes }
    }
}
