//! Bytes as queries and views.

use std::array::from_fn;

use cullet::{DepthRange, Frustum, Plane, Ray, Shape, Sphere, Sweep, View};
use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::{Mat4, Vec3};

use crate::common::{Probe, placed, position};
use crate::input::Input;
use crate::spec::Spec;

/// Around the shortest batch that is run together, and past the longest run.
const BATCHES: [usize; 4] = [15, 16, 17, 35];

/// One probe or a batch of them.
pub fn probes(input: &mut Input, objects: &[(u32, Shape)]) -> Vec<Probe> {
    let (kind, mut world) = (input.below(20), input.world());
    let batch = 0..input.pick(&BATCHES);
    match kind {
        0..3 => vec![Probe::Cull(frustum(input).into())],
        3 | 4 => vec![Probe::Overlap(input.shape())],
        5 => vec![Probe::Ray(ray(input, objects))],
        6 => vec![Probe::Sweep(sweep(input, objects))],
        7 => {
            let from = if input.flag() { input.shape() } else { input.point().into() };
            let count = input.pick(&[0, 1, 2, 16, 33, usize::MAX]);
            vec![Probe::Nearest { from, count, within: end(input, Input::length) }]
        }
        8 => batch.map(|_| Probe::Overlap(world.any_shape())).collect(),
        9 => batch.map(|_| Probe::Ray(world.ray())).collect(),
        10 => batch.map(|_| Probe::Sweep(world.sweep())).collect(),
        11 => {
            // They are alike, but for one.
            let (first, pitch) = (ray(input, objects), input.delta() / 64.0);
            let spread = input.pick(&[0.0, 1e-6, 0.01, 0.1]);
            let like = |index: usize| {
                let origin = Vec3::from(first.origin) + pitch * index as f32;
                let direction = Vec3::from(first.direction) * (1.0 + world.rng.vector() * spread);
                Ray::new(origin, direction).with_t_max(first.t_max)
            };
            let mut rays: Vec<_> = batch.map(like).collect();
            if let Some(odd) = rays.get_mut(input.below(64)) {
                *odd = ray(input, objects);
            }
            rays.into_iter().map(Probe::Ray).collect()
        }
        12 => {
            let (ball, delta, pitch) = (input.sphere(), input.delta(), input.delta() / 64.0);
            let at = |index: usize| Vec3::from(ball.center) + pitch * index as f32;
            let like = |index| Sweep::sphere(Sphere::new(at(index), ball.radius), delta);
            batch.map(like).map(Probe::Sweep).collect()
        }
        13 => world.pairs(objects, batch.end).to_vec(),
        14 => world.probes(1),
        15 | 16 => vec![Probe::Contacts { shape: input.shape(), margin: margin(input) }],
        17 | 18 => {
            let mut bodies = world.bodies(objects, batch.end);
            (bodies.margin, bodies.velocities[0]) = (margin(input), input.velocity());
            vec![Probe::Bodies(bodies)]
        }
        _ => world.nasty_probes(1),
    }
}

/// A batch of points, of which the first is spelt out.
pub fn points(input: &mut Input) -> Vec<Vec3> {
    let (first, mut world) = (input.point(), input.world());
    [first].into_iter().chain((1..input.pick(&BATCHES)).map(|_| world.point())).collect()
}

/// Rays, and sweeps that do not slide. The first of each is spelt out, and the others are aimed at
/// objects.
pub fn casts(input: &mut Input, objects: &[(u32, Shape)]) -> (Vec<Ray>, Vec<Sweep>) {
    let (mut rays, mut sweeps) = (vec![ray(input, objects)], vec![plain_sweep(input, objects)]);
    let mut world = input.world();
    for _ in 1..input.pick(&[1, 1, 3, 17]) {
        let target = objects.get(world.rng.below(objects.len() + 1));
        let target = target.map_or_else(|| world.point(), |target| position(&target.1));
        let (ball, t_max) = (world.sphere(), world.rng.pick(&[1.0, 2.0, f32::INFINITY]));
        let way = target - Vec3::from(ball.center);
        rays.push(Ray::new(ball.center, way).with_t_max(t_max));
        let movers = [
            Sweep::sphere(ball, way),
            Sweep::aabb(ball.bounds(), way),
            Sweep::new(placed(world.any_shape(), ball.center.into()), way),
        ];
        sweeps.push(world.rng.pick(&movers.each_ref()).with_t_max(t_max));
    }
    (rays, sweeps)
}

fn margin(input: &mut Input) -> f32 {
    if input.flag() { input.length() / 8.0 } else { 0.0 }
}

/// Infinity, or what `finite` reads.
pub fn end<'a>(input: &mut Input<'a>, finite: fn(&mut Input<'a>) -> f32) -> f32 {
    if input.flag() { finite(input) } else { f32::INFINITY }
}

/// Any way, or the way from `start` to an object.
fn way(input: &mut Input, start: Vec3, objects: &[(u32, Shape)]) -> Vec3 {
    let target = objects.get(input.index() as usize);
    target.map_or_else(|| input.delta(), |target| position(&target.1) - start)
}

fn ray(input: &mut Input, objects: &[(u32, Shape)]) -> Ray {
    let origin = input.point();
    Ray::new(origin, way(input, origin, objects)).with_t_max(end(input, Input::ratio))
}

fn sweep(input: &mut Input, objects: &[(u32, Shape)]) -> Sweep {
    let sweep = plain_sweep(input, objects);
    if input.flag() { sweep.sliding() } else { sweep }
}

fn plain_sweep(input: &mut Input, objects: &[(u32, Shape)]) -> Sweep {
    let shape = if input.below(4) == 1 { input.sphere().into() } else { input.shape() };
    Sweep::new(&shape, way(input, position(&shape), objects)).with_t_max(end(input, Input::ratio))
}

/// A camera, any matrix or any planes. What makes no frustum gives all of space.
fn frustum(input: &mut Input) -> Frustum {
    let of = |matrix: Mat4| Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne);
    let frustum = match input.below(6) {
        kind @ 0..2 => {
            let (near, far, side) = (input.length() / 16.0, input.length() * 3.0, input.length());
            let projection = match kind {
                0 => perspective(1.6 + input.ratio(), 1.5, near, far),
                _ => orthographic(-side, side, -side, side, near, far),
            };
            let turn = Mat4::from_quat(input.world().rng.rotation());
            of(projection * turn * Mat4::from_translation(-input.point()))
        }
        2 => of(Mat4::from_cols_array(&from_fn(|_| input.ratio()))),
        3 => Ok(input.world().frustum()),
        _ => {
            let count = input.pick(&[1, 1, 2, 3, 6, 9]);
            let plane = |_| Plane::from_point_normal(input.point(), from_fn(|_| input.ratio()));
            Frustum::from_planes(&(0..count).flat_map(plane).collect::<Vec<_>>())
        }
    };
    frustum.or_else(|_| Frustum::from_planes(&[])).expect("no planes make a frustum")
}

/// A seeded view, with some parts spelt out.
pub fn spec(input: &mut Input) -> Spec {
    let mut spec = Spec::random(&mut input.world());
    match input.below(5) {
        0 => spec.frustum = frustum(input),
        1 => spec.sphere = Some(input.sphere()),
        2 => (spec.origin, spec.layers) = (Some(input.point()), Some(input.layers())),
        3 => (spec.min_size, spec.min_angle) = (input.length(), input.ratio()),
        _ => {}
    }
    spec
}

/// The views of a light, or a camera. A light that is refused has none.
pub fn lights(input: &mut Input) -> Vec<View> {
    let (at, range) = (input.point(), end(input, Input::length));
    let views = match input.below(5) {
        0 | 1 => View::point_light(at, range).into_iter().flatten().collect(),
        2 => Vec::from_iter(View::spot_light(at, input.delta(), 1.0 + input.ratio(), range)),
        3 => Vec::from_iter(View::cascade([at, input.point(), input.point()], input.delta())),
        _ => vec![Spec { bits: false, ..spec(input) }.view()],
    };
    let occlude = |view: View| view.clone().with_occlusion().unwrap_or(view);
    if input.below(2) == 0 { views } else { views.into_iter().map(occlude).collect() }
}
