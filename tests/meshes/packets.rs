//! Rays that go the same way get what each would get alone.

use cullet::{Mesh, Queries, Ray, SimdLevel};
use glam::{Vec3, vec3};

use crate::common::Rng;

const SIDE: u32 = 5;

/// A bumpy sheet with a flat rim, and every third triangle once more, so that hits tie.
fn sheet(rng: &mut Rng) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let mut vertex = |index: u32| {
        let (x, z) = (index % SIDE, index / SIDE);
        vec3(x as f32, if x < 2 { 0.0 } else { rng.range(-0.4, 0.4) }, z as f32)
    };
    let vertices = (0..SIDE * SIDE).map(&mut vertex).collect();
    let corners = (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE < SIDE - 1);
    let halves = |it: u32| [[it, it + SIDE, it + 1], [it + 1, it + SIDE, it + SIDE + 1]];
    let mut triangles: Vec<_> = corners.flat_map(halves).collect();
    triangles.extend(triangles.clone().into_iter().step_by(3));
    (vertices, triangles)
}

/// Sixteen rays at a corner and along an edge from it: a fan or parallel ones, from above or in the
/// plane of the rim, endless or ending about there.
fn packet(rng: &mut Rng, [a, b]: [Vec3; 2], scale: f32) -> [Ray; 16] {
    let back = vec3(-3.0, rng.pick(&[0.0, 1e-6, 2.0, 40.0]), -2.0) * scale;
    let (is_fan, aside) = (rng.one_in(2), rng.vector() * scale * rng.pick(&[0.0, 1e-7, 0.02]));
    let (t_max, speed) = (rng.pick(&[f32::INFINITY, 1.0, 0.999]), rng.pick(&[1.0, 1e-3, 1e3]));
    core::array::from_fn(|step| {
        let target = a.lerp(b, step as f32 / 32.0) + aside * (step % 3) as f32;
        let origin = back + if is_fan { a } else { target };
        Ray::new(origin, (target - origin) * speed).with_t_max(t_max / speed)
    })
}

#[test]
fn a_packet_agrees_with_single_rays_at_seams_ties_and_ends() {
    let (mut rng, mut hits, mut blocked, mut hit_count) = (Rng::new(5), vec![], vec![], 0);
    for (scale, offset) in
        [(1.0, 0.0), (1.0, 3e4), (1e-9, 0.0), (1e-3, 1.0), (1e8, 0.0), (1e11, 0.0)]
    {
        let (vertices, triangles) = sheet(&mut rng);
        let vertices: Vec<_> = vertices.iter().map(|&vertex| vertex * scale + offset).collect();
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        for corners in triangles.iter().cycle().take(200) {
            let rays = packet(&mut rng, [0, 1].map(|k| vertices[corners[k] as usize]), scale);
            let alone = rays.map(|ray| mesh.cast(&ray));
            for level in SimdLevel::available() {
                mesh.query().simd(level).cast_each(&rays, &mut hits);
                mesh.query().simd(level).cast_any_each(&rays, &mut blocked);
                assert_eq!(hits, alone, "{level} {rays:?}");
                assert_eq!(blocked, alone.map(|hit| hit.is_some()), "{level} {rays:?}");
            }
            hit_count += alone.iter().flatten().count();
        }
    }
    assert!((8_000..18_000).contains(&hit_count), "{hit_count} of 19,200 rays hit");
}
