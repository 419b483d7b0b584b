//! The verbs, their outputs and the reference.

use cullet::{Aabb, Bits, Cast, Classes, Containment, CullOutput, Hit, Hits, Ids};
use cullet::{List, Lists, Manifolds, Pairs, Properties, Queries, Query, Ray, Selection};
use cullet::{SimdLevel, Sphere, SurfaceHit, Sweep, Velocity, View, reference};

use crate::{EAST, ORIGIN, ball, balls, beyond};

/// Every verb, on a container of the three [`balls`].
pub fn verbs(container: &impl Queries) {
    fn culled<O: CullOutput + Default>(query: Query) -> O {
        let mut out = O::default();
        query.cull(&beyond(), &mut out);
        out
    }
    fn touching<O: Selection + Default>(query: Query) -> O {
        let mut out = O::default();
        query.cull(&beyond(), &mut out);
        query.overlap([4.0, 0.0, 0.0], &mut out);
        out
    }
    fn first<C: Cast>(query: Query, cast: C) -> Option<Hit> {
        query.cast(&cast)
    }

    let query = container.query().sorted().layers(1).simd(SimdLevel::best());
    #[cfg(feature = "parallel")]
    let query = query.parallel();
    assert_eq!(*culled::<Ids>(query), [1, 2]);
    assert_eq!(*touching::<List<u32>>(query), [0, 1]);
    let (mut bits, mut classes) = (culled::<Bits>(query), culled::<Classes>(query));
    bits.shrink_to_fit();
    classes.shrink_to_fit();
    assert!(bits.contains(1) && bits.count() == 2 && bits.words() == [0b110]);
    assert!(touching::<Bits>(query).iter().eq([0, 1]) && classes.inside().iter().eq([2]));
    assert_eq!((classes.kept(), classes.get(1)), (&bits, Containment::Crossing));
    assert!(Bits::new() != bits && Classes::new() != classes);
    bits.clear();
    classes.clear();
    assert!(Bits::new() == bits && Classes::new() == classes);

    let (ray, hit) = (Ray::new(ORIGIN, EAST), Hit { id: 0, t: 2.0 });
    assert!(container.cast_any(&ray) && first(query, ray) == Some(hit));
    assert_eq!(
        first(query, Sweep::sphere(Sphere::new(ORIGIN, 1.0), EAST)),
        Some(Hit { t: 1.0, ..hit })
    );
    assert_eq!(first(query.filter(&|id| id == 2), ray), Some(Hit { id: 2, t: 8.0 }));
    let inner = |id: u32, ray: &Ray| ray.hit(Sphere { radius: 0.5, ..ball(id) });
    assert_eq!(first(query.refine(&inner), ray), Some(Hit { t: 2.5, ..hit }));
    let (mut firsts, mut blocked) = (Vec::new(), Vec::new());
    container.cast_each(&[ray], &mut firsts);
    container.cast_any_each(&[ray], &mut blocked);
    assert_eq!((firsts, blocked), (vec![Some(hit)], vec![true]));

    let (mut hits, mut lists) = (Hits::new(), Lists::<Hit>::new());
    query.cast_all(&ray, &mut hits);
    query.cast_all_each(&[ray, ray], &mut lists);
    assert!(lists.len() == 2 && !lists.is_empty() && lists.iter().len() == 2);
    assert_eq!(
        (&lists[0], lists.get(1), lists.as_flattened().len()),
        (&*hits, Some(hits.as_ref()), 6)
    );
    container.nearest(ORIGIN, 1, f32::INFINITY, &mut hits);
    container.nearest_each(&[glam::Vec3::ZERO], 9, 2.0, &mut lists);
    assert!((&hits).into_iter().eq(&lists[0]) && hits[0] == hit);
    hits.reverse();
    hits.clear();
    assert!(hits.is_empty());
    query.refine_distance(&|id, _| Some(20.0 - id as f32)).nearest(ORIGIN, 1, 99.0, &mut hits);
    hits.shrink_to_fit();
    lists.shrink_to_fit();
    assert_eq!((hits[0], lists[0][0]), (Hit { id: 2, t: 18.0 }, hit));
    lists.clear();
    assert!(lists.is_empty());

    let (mut ids, mut found, mut pairs) = (Ids::new(), Lists::new(), Pairs::new());
    container.overlap_each(&[ball(2)], &mut found);
    container.filter_pairs(&[[0, 1], [1, 2]], &mut pairs);
    container.invalid(&mut ids);
    assert_eq!((&found[0], &*pairs, ids.len()), (&[2][..], &[[0, 1]][..], 0));
    narrow_verbs(query);
}

fn narrow_verbs(query: Query) {
    let (ray, mut surfaces, mut hits) = (Ray::new(ORIGIN, EAST), Vec::new(), Hits::new());
    query.cast_surface_each(&[ray], &mut surfaces);
    let Some(SurfaceHit { id, t, point, normal, .. }) = query.cast_surface(&ray) else { panic!() };
    assert_eq!((id, t, point, normal), (0, 2.0, [2.0, 0.0, 0.0], [-1.0, 0.0, 0.0]));
    assert_eq!(surfaces, [query.cast_surface(&ray)]);
    query.nearest(Sphere::new(ORIGIN, 1.0), 1, 9.0, &mut hits);
    assert_eq!(*hits, [Hit { id: 0, t: 1.0 }]);

    let mut manifolds = Manifolds::new();
    query.contacts([4.0, 0.0], 0.0, &mut manifolds);
    manifolds.reverse();
    assert!((&manifolds).into_iter().map(|manifold| manifold.ids).eq([[1; 2], [0; 2]]));
    query.contacts_of(&[[1, 0], [1, 2]], 0.0, &mut manifolds);
    manifolds.shrink_to_fit();
    assert!(
        manifolds.len() == 1 && manifolds[0].normal == EAST && manifolds != Manifolds::default()
    );
    manifolds.clear();
    assert!(manifolds.is_empty());

    let (mut closest, mut impacts) = (Vec::new(), Vec::new());
    query.closest_of(&[[1, 2], [1, 3]], &mut closest);
    assert_eq!((closest[0].map(|it| it.distance), closest[1]), (Some(2.0), None));
    query.impacts_of(&[[1, 2]], |id| Velocity::new([-4.0 * id as f32, 0.0, 0.0]), &mut impacts);
    assert_eq!(impacts[0].map(|impact| impact.t), Some(0.5));
}

#[test]
fn references_and_levels() {
    let (ray, hit) = (Ray::new(ORIGIN, EAST), Hit { id: 0, t: 2.0 });
    assert_eq!(reference::cull(balls(), &beyond()), [1, 2]);
    assert_eq!(reference::classify(balls(), &beyond())[2], (2, Containment::Inside));
    assert_eq!(reference::overlap(balls(), ball(2)), [2]);
    assert!(reference::cast_any(balls(), &ray) && reference::cast(balls(), &ray) == Some(hit));
    assert_eq!(
        reference::cast_all(balls(), &ray)[..1],
        reference::nearest(balls(), ORIGIN, 1, 9.0)
    );
    assert_eq!(reference::filter_pairs(|id| Some(ball(id)), &[[0, 1], [0, 2]]), [[0, 1]]);
    assert_eq!(reference::pairs(balls(), 0.0), [[0, 1]]);
    assert_eq!(reference::invalid([(4, Aabb::EMPTY)]), [4]);
    let objects = balls().map(|(id, ball)| (id, ball, Properties::new()));
    assert_eq!(reference::cull_view(objects, &View::frustum(beyond())), [1, 2]);

    let best = SimdLevel::available().next().unwrap();
    assert_eq!((best, best.name()), (SimdLevel::best(), &*best.to_string()));
}
