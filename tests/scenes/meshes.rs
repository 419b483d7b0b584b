//! Real meshes and height fields.

use std::collections::BTreeSet;

use cullet::{Capsule, HeightField, Hits, Manifolds, Mesh, Obb, Queries, Query, Ray, Scene, Shape};
use cullet::{SimdLevel, Sphere, Sweep, Triangle, reference};
use glam::Vec3;

use crate::common::Rng;
use crate::{path, read};

fn names(extension: &str) -> Vec<String> {
    let files = std::fs::read_dir(path("")).expect("CULLET_SCENES names a folder");
    let names = files.map(|file| file.unwrap().file_name().to_string_lossy().into_owned());
    names.filter(|name| name.ends_with(extension)).collect()
}

/// The file holds the numbers of vertices and of triangles, and then both.
pub fn read_mesh(name: &str) -> (Mesh, Vec<Triangle>) {
    let words = read::<u32>(name);
    let (vertices, triangles) = words[2..].split_at(3 * words[0] as usize);
    let (vertices, triangles): (&[[f32; 3]], _) =
        (bytemuck::cast_slice(vertices), triangles.as_chunks().0);
    assert_eq!(triangles.len(), words[1] as usize, "{name}");
    let triangle =
        |corners: &[u32; 3]| Triangle { corners: corners.map(|index| vertices[index as usize]) };
    (Mesh::new(vertices, triangles).unwrap(), triangles.iter().map(triangle).collect())
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn meshes_give_the_answers_of_the_rays_beside_them() {
    for name in names(".mesh") {
        let ((mesh, _), mut hits) = (read_mesh(&name), Vec::new());
        assert!(
            mesh.len() < 1000 || mesh.heap_size() <= 64 * mesh.len(),
            "{name} takes {}",
            mesh.heap_size()
        );
        // After their count, each has an origin, a direction and the `t` of its hit.
        let known = read::<f32>(&name.replace(".mesh", ".rays"));
        let known = known[1..].as_chunks::<7>().0;
        let rays = Vec::from_iter(
            known.iter().map(|&[x, y, z, a, b, c, _]| Ray::new([x, y, z], [a, b, c])),
        );
        let scene: Scene = [(0, &mesh)].into_iter().collect();
        for query in SimdLevel::available()
            .flat_map(|level| [mesh.query(), scene.query()].map(|it| it.simd(level)))
        {
            query.cast_each(&rays, &mut hits);
            for ((ray, &hit), &[.., wanted]) in rays.iter().zip(&hits).zip(known) {
                let is_right =
                    hit.map_or(wanted.is_infinite(), |hit| (hit.t - wanted).abs() <= 1e-6 * hit.t);
                assert!(is_right, "{name}: {ray:?} gives {hit:?} and not {wanted}");
                assert_eq!(
                    (query.cast(ray), query.cast_any(ray)),
                    (hit, hit.is_some()),
                    "{name}: {ray:?}"
                );
            }
        }
    }
}

/// Holds a surface to loops over its `triangles`, near some of their corners.
fn compare(name: &str, query: Query, triangles: &[Triangle]) {
    let (rng, mut ids, mut hits, mut found) =
        (&mut Rng::new(1), Vec::new(), Hits::new(), Manifolds::new());
    let bounds = Vec::from_iter(triangles.iter().map(Triangle::bounds));
    for round in 0..120 {
        let [a, b, c] = rng.pick(triangles).corners.map(Vec3::from);
        let size = (a.distance(b) + a.distance(c)).max(1e-3) * rng.pick(&[0.2, 0.5, 2.0]);
        let (at, delta) = (a + rng.vector() * size, rng.vector() * size * 4.0);
        let shape: Shape = match round % 4 {
            0 => at.into(),
            1 => Sphere::new(at, size / 2.0).into(),
            2 => Capsule::new(at, at + rng.vector() * size, size / 3.0).into(),
            _ => Obb::new(at, rng.vector().abs() * size, rng.rotation()).into(),
        };
        let (reach, tolerance) = (Shape::from(Sphere::new(at, 12.0 * size)).bounds(), 1e-4 * size);
        let near = (0..).zip(triangles).zip(&bounds).filter(|(_, bounds)| bounds.overlaps(reach));
        let near = Vec::from_iter(near.map(|((id, &triangle), _)| (id, triangle)));
        let (near, about) = (|| near.iter().copied(), format!("{name}: {shape:?} by {delta}"));

        query.overlap(&shape, &mut ids);
        assert_eq!(ids, reference::overlap(near(), &shape), "{about}");
        query.nearest(&shape, 5, 2.0 * size, &mut hits);
        let wanted = reference::nearest(near(), &shape, 5, 2.0 * size);
        let is_same = hits.len() == wanted.len()
            && hits.iter().zip(&wanted).all(|(a, b)| (a.t - b.t).abs() <= tolerance);
        assert!(is_same, "{about}: {hits:?} and not {wanted:?}");
        query.contacts(&shape, size / 4.0, &mut found);
        assert_eq!(
            found.is_empty(),
            !near().any(|(_, it)| shape.is_within(it, size / 4.0)),
            "{about}"
        );

        let sweep = Sweep::new(&shape, delta);
        let (hit, wanted) = (query.cast(&sweep), reference::cast(near(), &sweep));
        let is_same = hit.zip(wanted).map_or(hit == wanted, |(a, b)| (a.t - b.t).abs() <= 1e-4);
        assert!(is_same, "{about}: {hit:?} and not {wanted:?}");
        // Nothing that starts clear slides on for long past its first touch.
        if let Some(hit) = hit.filter(|hit| hit.t > 0.0) {
            let slid = query.cast(&sweep.sliding());
            assert!(
                slid.is_some_and(|it| it.t <= hit.t + 0.01),
                "{about}: slides to {slid:?} past {hit:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn meshes_agree_with_loops_over_their_triangles() {
    for name in names(".mesh") {
        let (mesh, triangles) = read_mesh(&name);
        compare(&name, mesh.query(), &triangles);
    }
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn no_ray_leaves_a_closed_mesh_through_a_vertex_or_an_edge() {
    for name in names(".mesh") {
        let ((mesh, triangles), rng) = (read_mesh(&name), &mut Rng::new(2));
        if mesh.contains([0.0; 3]).is_err() {
            continue;
        }
        // Each ray starts behind a triangle that has its target, so that it gets there.
        let (mut rays, mut hits, mut aimed_at) = (Vec::new(), Vec::new(), BTreeSet::new());
        let deepest = Vec3::from(mesh.bounds().size()).length() / 50.0;
        for [a, b, c] in triangles.iter().map(|it| it.corners.map(Vec3::from)) {
            let (middle, inwards) = ((a + b + c) / 3.0, (c - a).cross(b - a).normalize_or_zero());
            let mut origins = (0..12).flat_map(|k| {
                [1.0, -1.0].map(|sign| middle + inwards * sign * deepest / (1 << k) as f32)
            });
            let Some(origin) = origins.find(|&it| mesh.contains(it) == Ok(true)) else { continue };
            let key = |ends: [Vec3; 2]| ends.map(|it| it.to_array().map(f32::to_bits));
            for ends in [[a, a], [b, b], [c, c], [a, b], [b, c], [c, a]] {
                if aimed_at.insert(key(ends).min(key([ends[1], ends[0]]))) {
                    rays.push(Ray::new(
                        origin,
                        ends[0].lerp(ends[1], rng.range(0.0, 1.0)) - origin,
                    ));
                }
            }
        }
        assert!(rays.len() > triangles.len(), "{name} holds too few points");
        mesh.cast_each(&rays, &mut hits);
        let leaks = Vec::from_iter(
            rays.iter().zip(&hits).filter(|(ray, hit)| hit.is_none() || !mesh.cast_any(*ray)),
        );
        assert!(leaks.is_empty(), "{name} leaks {} rays, such as {:?}", leaks.len(), leaks[0].0);
        println!("{name} holds {} rays", rays.len());
    }
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn height_fields_agree_with_their_samples_and_triangles() {
    for name in names(".heights") {
        // The numbers of columns and of rows, the spacing, and then the heights.
        let floats = read::<f32>(&name);
        let (size, spacing, heights) =
            ([0, 1].map(|k| floats[k].to_bits() as usize), floats[2], &floats[3..]);
        let field = HeightField::new(size, [spacing; 2], heights).unwrap();
        assert!(
            heights.len() < 10_000 || field.heap_size() <= 6 * heights.len(),
            "{name} takes {}",
            field.heap_size()
        );

        let (top, mut hits) = (field.bounds().max[1] + 1.0, Vec::new());
        let above =
            |index| [(index % size[0]) as f32 * spacing, top, (index / size[0]) as f32 * spacing];
        field.cast_each(
            &Vec::from_iter((0..heights.len()).map(|index| Ray::new(above(index), Vec3::NEG_Y))),
            &mut hits,
        );
        for (index, (hit, height)) in hits.iter().zip(heights).enumerate() {
            let is_right = hit.is_some_and(|hit| (hit.t - (top - height)).abs() <= 1e-6 * hit.t);
            assert!(is_right, "{name}: sample {index} at {height} gives {hit:?}");
        }
        compare(
            &name,
            field.query(),
            &Vec::from_iter((0..).map_while(|index| field.triangle(index))),
        );
    }
}
