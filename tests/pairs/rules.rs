//! Seeded options, and the pairs that they should give.

use cullet::{PairOptions, reference};

use crate::common::World;
use crate::model::Model;
use crate::replay::Pair;

/// Options in a form that the double loop can follow.
#[derive(Clone, Default)]
pub struct Rules {
    pub distance: f32,
    /// Two masks, and whether they then meet. Later entries win.
    meetings: Vec<(u64, u64, bool)>,
    /// Chooses the pairs that the predicate refuses, if there is one.
    salt: Option<u32>,
}

impl Rules {
    pub fn random(world: &mut World) -> Self {
        let (rng, masks) = (&mut world.rng, [1, 2, 4, 6, 1 << 40, 1 << 63, !1, u64::MAX]);
        let meeting = |_| (rng.pick(&masks), rng.pick(&masks), rng.one_in(3));
        let mut meetings: Vec<_> = (0..4).map(meeting).collect();
        meetings.truncate(rng.pick(&[0, 1, 2, 4]));
        let distance = world.scale * rng.pick(&[0.0, 0.0, 1e-7, 0.02, 0.25]);
        Self { distance, meetings, salt: rng.one_in(2).then(|| rng.below(100) as u32) }
    }

    /// It is not symmetric, so it shows in which order it gets the ids.
    fn accepts(&self, a: u32, b: u32) -> bool {
        self.salt.is_none_or(|salt| !(a % 7 + 2 * (b % 11) + salt).is_multiple_of(5))
    }

    pub fn with_options(&self, work: impl FnOnce(&PairOptions)) {
        let mut options = PairOptions::new().contact_distance(self.distance);
        for &(a, b, meet) in &self.meetings {
            options = if meet { options.unite(a, b) } else { options.separate(a, b) };
        }
        let predicate = |a, b| self.accepts(a, b);
        work(&match self.salt {
            None => options,
            Some(salt) if salt % 3 == 0 => options.filter(&predicate),
            Some(salt) => options.filter(&predicate).filter_version(salt.into()),
        });
    }

    fn layers_meet(&self, a: u64, b: u64) -> bool {
        let layers = |mask: u64| (0..64).map(|layer| 1 << layer).filter(move |bit| mask & bit != 0);
        let meet = |a: u64, b: u64| {
            let names = |x: u64, y: u64| x & a != 0 && y & b != 0;
            let last = self.meetings.iter().rfind(|&&(x, y, _)| names(x, y) || names(y, x));
            last.is_none_or(|meeting| meeting.2)
        };
        layers(a).any(|a| layers(b).any(|b| meet(a, b)))
    }

    pub fn pairs(&self, model: &Model) -> Vec<Pair> {
        let mut pairs = reference::pairs(model.shapes(), self.distance);
        pairs.retain(|&[a, b]| {
            let [first, second] = [a, b].map(|id| model.objects[&id].1);
            !(first.is_static && second.is_static)
                && self.accepts(a, b)
                && self.layers_meet(first.layers, second.layers)
        });
        pairs
    }
}
