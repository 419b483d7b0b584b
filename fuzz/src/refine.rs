//! Casts with a refining hook, held to what `Query::refine` documents.

use cullet::{Hit, Hits, Lists, Queries, Query, Ray, Shape, SimdLevel, reference};

use crate::common::{Mover, Rng, borrowed};

/// Meshes that are met anywhere: before their shapes, past the path's end, at no time at all, and
/// often in ties.
pub struct Meshes {
    pub salt: u64,
    /// Whether one that lies past the end of the path that it is shown says so itself.
    pub honest: bool,
}

impl Meshes {
    /// Where the mesh is met does not depend on how far the path has been shortened.
    fn hit(&self, id: u32, path: &Ray) -> Option<f32> {
        let way = u64::from(path.direction[0].to_bits());
        let mut rng = Rng::new(self.salt << 56 ^ way << 24 ^ u64::from(id));
        let t = match rng.below(8) {
            0 | 1 => return None,
            2 => rng.any_float(),
            3 => rng.pick(&[0.0, -0.0, -1.0]),
            4 | 5 => rng.below(5) as f32 / 4.0,
            _ => rng.range(0.0, 2.0),
        };
        (!self.honest || t <= path.t_max).then_some(t)
    }

    /// The hits of `cast`, by `t` and then by id.
    fn expected(&self, objects: &[(u32, Shape)], cast: &impl Mover) -> Vec<Hit> {
        let path = cast.path();
        let refined = |Hit { id, t: own }| {
            let t = self.hit(id, &path).filter(|&t| t <= path.t_max && t < f32::INFINITY)?;
            Some(Hit { id, t: if t > own { t } else { own } })
        };
        let offered = reference::cast_all(borrowed(objects), cast);
        let mut hits: Vec<_> = offered.into_iter().filter_map(refined).collect();
        hits.sort_by_key(row);
        hits
    }

    /// Holds every verb that casts to the oracle, on every level. Each cast comes with the one
    /// whose hits the hook is to be offered.
    pub fn check<C: Mover>(&self, query: Query, objects: &[(u32, Shape)], casts: &[[C; 2]]) {
        let expected: Vec<_> = casts.iter().map(|c| rows(&self.expected(objects, &c[1]))).collect();
        let casts: Vec<_> = casts.iter().map(|cast| cast[0].clone()).collect();
        let hook = |id, path: &Ray| self.hit(id, path);
        let (mut firsts, mut anys) = (Vec::new(), Vec::new());
        let (mut hits, mut lists) = (Hits::new(), Lists::new());
        for level in SimdLevel::available() {
            let query = query.simd(level).sorted().refine(&hook);
            query.cast_each(&casts, &mut firsts);
            query.cast_any_each(&casts, &mut anys);
            query.cast_all_each(&casts, &mut lists);
            for (index, (cast, all)) in casts.iter().zip(&expected).enumerate() {
                query.cast_all(cast, &mut hits);
                let single = (query.cast(cast), query.cast_any(cast), &*hits);
                for (first, any, found) in [single, (firsts[index], anys[index], &lists[index])] {
                    assert_eq!(
                        (first.as_ref().map(row), any, &rows(found)),
                        (all.first().copied(), !all.is_empty(), all),
                        "{cast:?} on {query:?}"
                    );
                }
            }
        }
    }
}

/// No `t` has a sign, so its bits sort as it does.
fn row(hit: &Hit) -> [u32; 2] {
    [hit.t.to_bits(), hit.id]
}

fn rows(hits: &[Hit]) -> Vec<[u32; 2]> {
    hits.iter().map(row).collect()
}
