//! Nothing slips through an edge or a corner that triangles share.

use cullet::{Aabb, Capsule, Hits, Queries, Query, Ray, Scene, Shape, SimdLevel, Sphere, Sweep};
use glam::{Affine3A, DVec3, Quat, Vec3};

use crate::cases::placement;
use crate::common::Rng;
use crate::faults::Faults;
use crate::soup::{Soup, field, shift};
use crate::{INFINITY, scene_of};

/// The corners of each triangle, and some points of its edges. Neighbours in the list are near each
/// other.
fn seams(soup: &Soup, transform: Affine3A, rng: &mut Rng) -> Vec<DVec3> {
    let place = |corner: Vec3| transform.as_daffine3().transform_point3(corner.as_dvec3());
    let edges =
        soup.corners().map(|it| it.map(place)).flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    edges
        .flat_map(|(a, b)| [0.0, 0.5, rng.range(0.0, 1.0)].map(|share| a.lerp(b, share.into())))
        .collect()
}

/// Each of `rays` must hit by `latest`: alone, in a batch, and now and then as a thin sweep.
fn check(faults: &mut Faults, query: Query, rays: &[Ray], latest: f32, about: &str) {
    let (mut hits, mut any) = (Vec::new(), Vec::new());
    for query in SimdLevel::available().map(|level| query.simd(level)) {
        query.cast_each(rays, &mut hits);
        query.cast_any_each(rays, &mut any);
        for ((ray, hit), &any) in rays.iter().zip(&hits).zip(&any) {
            expect!(
                faults,
                any && hit.is_some_and(|it| it.t <= latest),
                "a batch leaks",
                about,
                ray,
                hit,
                query
            );
        }
    }
    for (index, ray) in rays.iter().enumerate() {
        let (hit, at) = (query.cast(ray), ray.origin);
        expect!(faults, hit.is_some_and(|it| it.t <= latest), "a ray leaks", about, ray, hit);
        let thin: Shape = match index % 23 {
            0 => Sphere::new(at, 0.0).into(),
            1 => Sphere::new(at, 1e-9 * Vec3::from(ray.direction).length()).into(),
            2 => Aabb::new(at, at).into(),
            3 => Capsule::new(at, at, 0.0).into(),
            _ => continue,
        };
        let sweep = Sweep::new(thin, ray.direction).with_t_max(INFINITY);
        // Sliding is meant to drop what is met at less than 1e-6 radians.
        let way = Vec3::from(ray.direction).as_dvec3().normalize().as_vec3();
        let glances = query.cast_surface(ray).is_some_and(|it| way.dot(it.normal.into()) > -2e-6);
        let sweeps = [(sweep.sliding(), "sliding"), (sweep, "plain")];
        for (sweep, how) in sweeps.into_iter().skip(glances.into()) {
            let hit = query.cast(&sweep);
            expect!(
                faults,
                hit.is_some_and(|it| it.t <= latest),
                "a {how} sweep leaks",
                about,
                sweep,
                hit
            );
        }
    }
}

fn rays_to(origin: Vec3, targets: &[DVec3]) -> Vec<Ray> {
    targets.iter().map(|&target| Ray::new(origin, (target - origin.as_dvec3()).as_vec3())).collect()
}

fn closed_meshes(rng: &mut Rng) -> [Soup; 3] {
    let turn = Quat::from_scaled_axis(rng.vector());
    [Soup::cube(), Soup::cube().map(|it| turn * it).unwelded(), Soup::ball(2).map(|it| turn * it)]
}

const SCALES: [f32; 6] = [1e-6, 1e-3, 1.0, 1e3, 1e6, 1e9];

#[test]
fn nothing_leaves_or_enters_a_closed_mesh() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(1));
    for (scale, away) in
        SCALES.into_iter().flat_map(|scale| [0.0, 30.0, 1e5].map(|away| (scale, away)))
    {
        for soup in closed_meshes(rng) {
            let (center, about) = (rng.vector() * scale * away, &format!("{scale} at {away}"));
            let soup = soup.map(|it| it * scale + center);
            let (mesh, targets) = (soup.mesh(), seams(&soup, Affine3A::IDENTITY, rng));
            let rays = rays_to(center + rng.vector() * scale * rng.pick(&[0.0, 0.4]), &targets);
            check(faults, mesh.query(), &rays, 1.0001, about);
            check(faults, scene_of(&mesh).query(), &rays, 1.0001, about);

            // From outside, a leak would hit the far side.
            let from_outside = |(index, &target): (usize, &DVec3)| {
                let origin = target + (target - center.as_dvec3()) * [2.0, 500.0][index / 64 % 2];
                rays_to(origin.as_vec3(), &[target])[0]
            };
            let rays: Vec<_> = targets.iter().enumerate().map(from_outside).collect();
            check(faults, mesh.query(), &rays, 1.0001, about);
        }
    }
}

#[test]
fn nothing_leaves_a_placed_mesh() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(2));
    for scale in SCALES {
        for how in ["shifted", "turned", "mirrored", "stretched", "sheared", "rescaled"] {
            for soup in closed_meshes(rng) {
                let (soup, transform) = (soup.map(|it| it * scale), placement(how, scale, rng));
                let scene = scene_of(soup.mesh().placed(&transform.to_cols_array()));
                let rays = rays_to(transform.translation.into(), &seams(&soup, transform, rng));
                check(faults, scene.query(), &rays, INFINITY, &format!("{scale}, {transform}"));
            }
        }
    }
}

#[test]
fn a_ray_from_inside_a_convex_mesh_crosses_it_once() {
    let (faults, rng, mut hits) = (&mut Faults::default(), &mut Rng::new(3), Hits::new());
    for scale in SCALES {
        for soup in closed_meshes(rng).map(|soup| soup.map(|it| it * scale)) {
            let mesh = soup.mesh();
            for ray in rays_to(rng.vector() * scale * 0.4, &seams(&soup, Affine3A::IDENTITY, rng)) {
                mesh.query().crossings().cast_all(&ray, &mut hits);
                expect!(faults, hits.len() == 1, "not one crossing", scale, ray, hits);
            }
        }
    }
}

#[test]
fn nothing_falls_through_the_lines_of_a_height_field() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(4));
    for scale in SCALES {
        let spacing = [0.1 * scale, 0.37 * scale];
        let ground = field([21, 19], spacing, |_, _| rng.range(0.0, 0.01) * scale);
        let corners = (0..720).map(|index| ground.triangle(index).unwrap().corners);
        let is_inner =
            |[x, _, z]: [f32; 3]| x > 0.0 && z > 0.0 && x < 1.95 * scale && z < 6.6 * scale;
        let soup =
            Soup::of(corners.filter(|corners| corners.iter().copied().all(is_inner)).step_by(3));
        let eye = Vec3::new(1.0, 9.0, 3.0) * scale;
        let targets = seams(&soup, Affine3A::IDENTITY, rng);
        let rain =
            targets.iter().map(|it| Ray::new(it.as_vec3() + Vec3::Y * scale, Vec3::NEG_Y * scale));
        let rays = Vec::from_iter(rays_to(eye, &targets).into_iter().chain(rain));
        check(faults, ground.query(), &rays, 1.0001, &format!("{scale}"));
        for how in ["turned", "mirrored", "sheared"] {
            let transform = placement(how, scale, rng);
            let rays = rays_to(transform.transform_point3(eye), &seams(&soup, transform, rng));
            let scene = scene_of(ground.placed(&transform.to_cols_array()));
            check(faults, scene.query(), &rays, 1.01, &format!("{scale}, {transform}"));
        }
    }
}

#[test]
fn nothing_falls_between_height_fields() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(5));
    for spacing in [0.1, 0.3, 1.0 / 3.0, 0.7, 92.5, 1e-3, 1234.567] {
        for (cells, first) in [(7, 0), (10, -1), (33, 1), (13, 1000), (16, -3001)] {
            // Each is placed at a multiple of its width, as a game would.
            let start = |chunk: i32| (first + chunk) as f32 * (cells as f32 * spacing);
            let chunk = |id: i32| {
                let [i, j] = [id % 3, id / 3];
                let height =
                    |x, z| ((i as usize * cells + x) * 7 + (j as usize * cells + z) * 3) % 5;
                let ground = field([cells + 1; 2], [spacing; 2], |x, z| {
                    height(x, z) as f32 * spacing / 20.0
                });
                (id as u32, ground.placed(&shift([start(i), 0.0, start(j)])))
            };
            let (scene, mut rays): (Scene, _) = ((0..9).map(chunk).collect(), Vec::new());
            for step in 0..240 {
                let across = crate::common::stepped(start(1 + step / 120), (step % 5 - 2).into());
                let along = if step % 7 == 0 { start(1) } else { rng.range(start(1), start(2)) };
                let target = if step / 60 % 2 == 0 {
                    Vec3::new(across, 0.0, along)
                } else {
                    Vec3::new(along, 0.0, across)
                };
                let way = (rng.vector() * rng.pick(&[0.0, 1e-6, 1e-3, 0.5])).with_y(-1.0) * spacing;
                rays.push(Ray::new(target - way, way));
            }
            check(
                faults,
                scene.query(),
                &rays,
                1.01,
                &format!("{cells} cells of {spacing} from {first}"),
            );
        }
    }
}
