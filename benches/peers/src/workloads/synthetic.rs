//! Generated scenes, centred on the origin, whose objects have a mean edge of 1.

use std::collections::HashMap;

use glam::{IVec3, Vec3A};

use super::camera::{self, Lens};
use super::rng::Rng;
use super::{Aabb, Frustum, QUERIES, Ray, Scene, Shape, Sphere};

/// Boxes per unit volume. Each box overlaps about `8 * DENSITY` others.
const DENSITY: f32 = 0.1875;
const CLUSTERS: usize = 32;

/// Where the objects lie, and in what order they are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Spread through a cube, in random order.
    Uniform,
    /// In Gaussian blobs, in random order.
    Clustered,
    /// The uniform scene in Morton order: the best case for loops that exit early.
    Sorted,
}

pub fn generate(layout: Layout, count: usize) -> Scene {
    let clustered = layout == Layout::Clustered;
    let rng = &mut Rng::new(count as u64 * 2 + u64::from(clustered));
    let reach = (count as f32 / DENSITY).cbrt() * if clustered { 1.5 } else { 0.5 };
    // The members of a Gaussian blob see a mean density of members / (44.5 sigma³).
    let sigma = ((count / CLUSTERS) as f32 / (44.5 * DENSITY)).cbrt();
    let blobs: Vec<_> = (0..CLUSTERS).map(|_| rng.in_cube() * reach).collect();

    let (mut boxes, mut spheres): (Vec<_>, Vec<_>) = (0..count)
        .map(|_| {
            let center = if clustered {
                *rng.pick(&blobs) + rng.gaussian() * sigma
            } else {
                rng.in_cube() * reach
            };
            let aabb = Aabb::around(center, 0.5 + 0.25 * rng.in_cube());
            (aabb, Sphere::new(center, 0.35 + 0.5 * rng.unit()))
        })
        .unzip();
    let frusta = frusta(rng, reach, &spheres);
    let random_rays = random_rays(rng, reach, &boxes, &spheres);
    let query_boxes = (0..QUERIES)
        .map(|_| Aabb::around(rng.pick(&boxes).center() + rng.in_cube(), Vec3A::ONE))
        .collect();
    let velocities = (0..count).map(|_| rng.in_cube() * 0.03).collect();

    if layout == Layout::Sorted {
        sort_in_morton_order(&mut boxes, &mut spheres);
    }
    let name = match layout {
        Layout::Uniform => "uniform",
        Layout::Clustered => "clustered",
        Layout::Sorted => "sorted",
    };
    Scene {
        name: format!("{name}-{count}"),
        lacks: None,
        size: 1.0,
        boxes,
        spheres,
        frusta,
        random_rays,
        camera_rays: camera::primary_rays(Vec3A::ZERO, reach),
        query_boxes,
        velocities,
        outlooks: Vec::new(),
        surface: None,
    }
}

/// Views from the origin in random directions, just wide enough to see 10% of the objects.
fn frusta(rng: &mut Rng, reach: f32, spheres: &[Sphere]) -> Vec<Frustum> {
    let views = if spheres.len() > 100_000 { 16 } else { 64 };
    let directions: Vec<_> = (0..views).map(|_| rng.direction()).collect();
    let frusta_of_height = |half_height: f32| -> Vec<Frustum> {
        let lens = Lens { half_width: half_height * 1.6, half_height, near: 0.1, far: 1.2 * reach };
        let view = |&forward| lens.frustum(Vec3A::ZERO, forward);
        directions.iter().map(view).collect()
    };

    let sample = &spheres[..spheres.len().min(4000)];
    let count_visible = |frustum: &Frustum| {
        let visible = sample.iter().filter(|sphere| sphere.is_visible(frustum));
        visible.count()
    };
    let (mut narrow, mut wide) = (0.05, 3.0);
    for _ in 0..12 {
        let middle = (narrow + wide) / 2.0;
        let seen: usize = frusta_of_height(middle).iter().map(count_visible).sum();
        if seen * 10 < sample.len() * views {
            narrow = middle;
        } else {
            wide = middle;
        }
    }
    frusta_of_height(narrow)
}

/// Rays in uniform directions from uniform points that lie outside every object.
fn random_rays(rng: &mut Rng, reach: f32, boxes: &[Aabb], spheres: &[Sphere]) -> Vec<Ray> {
    const CLEARANCE: f32 = 0.01;
    /// No object, with its clearance, extends further from its centre.
    const OBJECT_REACH: f32 = 0.9;

    let origins: Vec<_> = (0..2 * QUERIES).map(|_| rng.in_cube() * reach).collect();
    let cell_of = |point: Vec3A| (point / 2.0).floor().as_ivec3();
    let mut grid: HashMap<IVec3, Vec<usize>> = HashMap::new();
    for (index, &origin) in origins.iter().enumerate() {
        grid.entry(cell_of(origin)).or_default().push(index);
    }

    let mut is_free = vec![true; origins.len()];
    for (aabb, sphere) in boxes.iter().zip(spheres) {
        let first = cell_of(sphere.center() - OBJECT_REACH);
        let last = cell_of(sphere.center() + OBJECT_REACH);
        let nearby = cells_between(first, last).filter_map(|cell| grid.get(&cell));
        for &index in nearby.flatten() {
            let origin = origins[index];
            is_free[index] &= !aabb.overlaps(&Aabb::around(origin, Vec3A::splat(CLEARANCE)))
                && origin.distance(sphere.center()) > sphere.radius() + CLEARANCE;
        }
    }

    std::iter::zip(origins, is_free)
        .filter(|&(_, is_free)| is_free)
        .take(QUERIES)
        .map(|(origin, _)| Ray::new(origin, rng.direction()))
        .collect()
}

fn cells_between(first: IVec3, last: IVec3) -> impl Iterator<Item = IVec3> {
    (first.x..=last.x).flat_map(move |x| {
        (first.y..=last.y).flat_map(move |y| (first.z..=last.z).map(move |z| IVec3::new(x, y, z)))
    })
}

fn sort_in_morton_order(boxes: &mut [Aabb], spheres: &mut [Sphere]) {
    let reach =
        spheres.iter().map(|sphere| sphere.center().abs().max_element()).fold(0.0, f32::max);
    let morton_code = |point: Vec3A| {
        let cell = ((point / reach + 1.0) * 511.0).as_uvec3();
        (0..30).fold(0, |code, bit| code | (((cell[bit % 3] >> (bit / 3)) & 1) << bit))
    };
    boxes.sort_by_cached_key(|aabb| morton_code(aabb.center()));
    spheres.sort_by_cached_key(|sphere| morton_code(sphere.center()));
}
