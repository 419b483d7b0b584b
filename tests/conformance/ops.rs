//! What each op of a case asks, and how its answer is judged.

use std::slice::from_ref;

use cullet::{Aabb, Aabbs, DepthRange, Frustum, Hits, Ids, Obb};
use cullet::{Pairs, Queries, Ray, Shape, Sphere, Sweep, View};
use glam::{Mat4, Vec3};
use serde_json::Value;

use crate::common::{EVERYWHERE, Probe, Stored, Table, World, store};
use crate::places::{PLACES, as_a_pair, everywhere};
use crate::places::{in_a_tall_tree, in_a_view, overlap_in_a_tall_tree};

pub fn run_case(case: &Value) {
    let sphere = |key: &str| Shape::Sphere(bytemuck::cast(floats::<4>(&case[key])));
    let aabb = |key: &str| Shape::Aabb(bytemuck::cast(floats::<6>(&case[key])));
    let obb = |key: &str| {
        let obb = &case[key];
        Shape::Obb(Obb::new(floats(&obb["center"]), floats(&obb["half"]), floats(&obb["quat"])))
    };
    match case["op"].as_str().expect("a case has an op") {
        "cull_sphere" => cull(case, sphere("shape")),
        "cull_aabb" => cull(case, aabb("shape")),
        "ray_sphere" => ray(case, sphere("sphere")),
        "ray_aabb" => ray(case, aabb("aabb")),
        "overlap_aabb_aabb" => overlap(case, aabb("a"), aabb("b")),
        "overlap_sphere_sphere" => overlap(case, sphere("a"), sphere("b")),
        "overlap_sphere_aabb" => overlap(case, sphere("sphere"), aabb("aabb")),
        "overlap_obb_obb" => overlap(case, obb("a"), obb("b")),
        "transform_aabb" => transform_aabb(case),
        "transform_sphere" => transform_sphere(case),
        "invalid_shape" if case["sphere"].is_null() => invalid(aabb("aabb")),
        "invalid_shape" => invalid(sphere("sphere")),
        op => panic!("unknown op {op}"),
    }
}

fn number(value: &Value) -> f64 {
    let parsed = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    parsed.unwrap_or_else(|| panic!("{value} is not a number"))
}

fn floats<const N: usize>(value: &Value) -> [f32; N] {
    let numbers = value.as_array().expect("a list").iter().map(|value| number(value) as f32);
    numbers.collect::<Vec<_>>().try_into().expect("a list of the right length")
}

fn in_range(case: &Value) -> bool {
    !case["tags"].as_array().is_some_and(|tags| tags.contains(&"range".into()))
}

fn assert_found(case: &Value, found: bool) {
    let expected = case["expect"].as_bool().expect("the answer is true or false");
    assert!(found == expected || found && !in_range(case), "{case}");
}

fn cull(case: &Value, shape: Shape) {
    let depth = match case["depth"].as_str() {
        Some("zero_to_one") => DepthRange::ZeroToOne,
        Some("neg_one_to_one") => DepthRange::NegOneToOne,
        other => panic!("unknown depth {other:?}"),
    };
    let matrix = floats(&case["view_proj"]);
    let frustum = Frustum::from_view_projection(&matrix, depth).unwrap();
    in_a_tall_tree(&shape, |shift| {
        let matrix = Mat4::from_cols_array(&matrix) * Mat4::from_translation(-shift);
        // The shift can round a narrow frustum away.
        let moved = Frustum::from_view_projection(matrix.as_ref(), depth);
        vec![Probe::Cull(moved.unwrap_or_else(|_| frustum.clone()).into())]
    });
    let turned = (case["op"] == "cull_aabb").then(|| Obb::from(Aabb::of(&shape)).into());
    // As an oriented box it has more slack, which only a miss could show.
    for shape in [Some(shape), turned.filter(|_| case["expect"] == true)].into_iter().flatten() {
        assert_found(case, frustum.keeps(&shape));
        in_a_view(&shape, View::frustum(frustum.clone()), |found| assert_found(case, found));
        everywhere(&[shape], &[Probe::Cull(frustum.clone().into())], |query, id| {
            let mut ids = Ids::new();
            query.cull(&frustum, &mut ids);
            assert_found(case, ids.contains(&id));
        });
    }
}

fn ray(case: &Value, shape: Shape) {
    let (ray, expect) = (&case["ray"], case.get("expect").expect("a case has an answer"));
    let ray = Ray::new(floats(&ray["origin"]), floats(&ray["dir"]))
        .with_t_max(number(&ray["t_max"]) as f32);
    let judge = |t: Option<f32>| {
        let right = match t {
            None => expect.is_null(),
            Some(_) if !in_range(case) => true,
            Some(_) if expect.is_null() => false,
            Some(t) => (f64::from(t) - number(&expect["t"])).abs() <= number(&expect["tol"]),
        };
        assert!(right, "{t:?} in {case}");
    };
    judge(ray.hit(&shape));
    // Enough rays for a packet.
    in_a_tall_tree(&shape, |shift| {
        vec![Probe::Ray(Ray { origin: (Vec3::from(ray.origin) + shift).into(), ..ray }); 17]
    });
    everywhere(&[shape], &[Probe::Ray(ray)], |query, id| {
        judge(query.filter(&|other| other == id).cast(&ray).map(|hit| hit.t));
    });
}

fn overlap(case: &Value, a: Shape, b: Shape) {
    for (object, shape) in [(&a, &b), (&b, &a)] {
        assert_found(case, shape.overlaps(object));
        overlap_in_a_tall_tree(object, shape);
        as_a_pair(object, shape, |found| assert_found(case, found));
        if let Shape::Sphere(sphere) = shape {
            in_a_view(object, View::sphere(*sphere), |found| assert_found(case, found));
        }
        everywhere(from_ref(object), &[Probe::Overlap(shape.clone())], |query, id| {
            let mut ids = Ids::new();
            query.overlap(shape, &mut ids);
            assert_found(case, ids.contains(&id));
        });
        if case["op"] != "overlap_sphere_aabb" {
            everywhere(&[object.clone(), shape.clone()], &[], |query, id| {
                // The pairs before it move this one through the lanes.
                let candidates: Vec<_> = (0..=id).map(|first| [first, first + 1]).collect();
                let mut pairs = Pairs::new();
                query.filter_pairs(&candidates, &mut pairs);
                assert_found(case, pairs.contains(&[id, id + 1]));
            });
        }
    }
}

fn must_contain(case: &Value) -> impl Iterator<Item = [f32; 3]> {
    case["expect"]["must_contain"].as_array().expect("a list of points").iter().map(floats)
}

fn transform_aabb(case: &Value) {
    let (local, affine) = (bytemuck::cast(floats::<6>(&case["shape"])), floats(&case["affine"]));
    let judge = |world: Aabb| {
        for point in must_contain(case) {
            let holds = (0..3).all(|k| (world.min[k]..=world.max[k]).contains(&point[k]));
            assert!(holds, "{world:?} lacks {point:?} in {case}");
        }
        if in_range(case) {
            let (tight, tol) = (&case["expect"]["tight"], number(&case["expect"]["tol"]));
            let mut ends =
                bytemuck::cast::<Aabb, [f32; 6]>(world).into_iter().zip(floats::<6>(tight));
            let close = ends.all(|(a, b)| a == b || f64::from(a - b).abs() <= tol);
            assert!(close, "{world:?} is loose in {case}");
        }
    };
    judge(Aabb::transformed(&local, &affine));
    overlap_in_a_tall_tree(&local.into(), &local.into());
    let (mut shapes, mut bounds) = (World::new(1).objects(Obb::FORM, PLACES, &[]), Aabbs::new());
    for place in 0..PLACES {
        let other = std::mem::replace(&mut shapes[place], Obb::from_local(local, &affine).into());
        let (obbs, table) = (store::<Obb>(&shapes), Table::<Obb>::new(&shapes, 1));
        for columns in [obbs.range(..), table.columns()] {
            bounds.refill_bounds(columns);
            judge(bounds.get(place as u32).unwrap());
        }
        shapes[place] = other;
    }
}

fn transform_sphere(case: &Value) {
    let local: Sphere = bytemuck::cast(floats::<4>(&case["shape"]));
    overlap_in_a_tall_tree(&local.into(), &local.into());
    let world = local.transformed(&floats(&case["affine"])).unwrap();
    for point in must_contain(case) {
        let squares = (0..3).map(|k| (f64::from(point[k]) - f64::from(world.center[k])).powi(2));
        let holds = squares.sum::<f64>().sqrt() <= world.radius.into();
        assert!(holds, "{world:?} lacks {point:?} in {case}");
    }
}

fn invalid(shape: Shape) {
    let (all, ball) = (Frustum::from_planes(&[]).unwrap(), Sphere::new([0.0; 3], f32::INFINITY));
    for view in [View::frustum(all.clone()), View::sphere(ball)] {
        in_a_view(&shape, view, |found| assert!(!found, "{shape:?} is seen"));
    }
    for other in [&ball.into(), &EVERYWHERE.into(), &shape] {
        as_a_pair(&shape, other, |found| assert!(!found, "{shape:?} has a pair"));
    }
    overlap_in_a_tall_tree(&shape, &shape);
    let mut probes = World::new(2).probes(1);
    probes.extend([
        Probe::Cull(all.into()),
        Probe::Overlap(EVERYWHERE.into()),
        Probe::Overlap(ball.into()),
        Probe::Overlap(Obb::from(EVERYWHERE).into()),
        Probe::Ray(Ray::new([0.0; 3], [0.0; 3])),
        Probe::Ray(Ray::new([-9.0, 0.0, 0.0], [1.0, 0.0, 0.0])),
        Probe::Sweep(Sweep::sphere(ball, [1.0; 3])),
        Probe::Sweep(Sweep::aabb(EVERYWHERE, [1.0; 3])),
        Probe::Nearest { from: [0.0; 3].into(), count: usize::MAX, within: f32::INFINITY },
    ]);
    assert!(!probes.iter().any(|probe| probe.matches(&shape)), "{shape:?} matches");
    probes.push(Probe::Overlap(shape.clone()));
    probes.push(Probe::Pairs((0..PLACES as u32).map(|id| [id, id]).collect()));
    everywhere(&[shape], &probes, |query, id| {
        let (mut ids, mut hits) = (Ids::new(), Hits::new());
        query.invalid(&mut ids);
        assert_eq!(*ids, [id]);
        query.cast_all(&Sweep::aabb(EVERYWHERE, [1.0; 3]), &mut hits);
        assert!(hits.len() == PLACES - 1 && hits.iter().all(|hit| hit.id != id));
    });
}
