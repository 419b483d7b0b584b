//! Lopsided meshes under awkward transforms, and queries that come near their triangles.

use std::array::from_fn;
use std::fmt;

use cullet::{Mesh, PlacedMesh, Ray, Shape, Sweep, Triangle};
use glam::{Affine3A, DVec3, Mat3, Quat, Vec3};

use crate::common::{Form, Rng, World, placed, position};
use crate::soup::Soup;
use crate::{INFINITY, U};

pub const KINDS: [&str; 10] = [
    "soup",
    "ball",
    "terrain",
    "slivers",
    "degenerate",
    "piled",
    "slanted",
    "detailed",
    "lattice",
    "few",
];

const SIZES: [(&str, f32, f32); 5] = [
    ("plain", 1.0, 0.0),
    ("tiny", 1e-9, 0.0),
    ("vast", 1e9, 0.0),
    ("far", 10.0, 37e3),
    ("plain", 30.0, 0.0),
];

const PLACEMENTS: [&str; 8] =
    ["unmoved", "shifted", "turned", "mirrored", "stretched", "sheared", "flattened", "rescaled"];

/// About `count` triangles, within about one of the origin.
pub fn lopsided(kind: &str, count: usize, rng: &mut Rng) -> Soup {
    let mut triangle = |index: usize| -> [Vec3; 3] {
        let [at, a, b] = from_fn(|_| rng.vector());
        match kind {
            "slivers" => {
                [at, at + a, at + a * rng.range(-1.0, 2.0) + b * rng.pick(&[1e-3, 1e-5, 1e-7, 0.0])]
            }
            "degenerate" => rng.pick(&[
                [at; 3],
                [at, at, a],
                [at, a, at],
                Vec3::AXES,
                [at, at + a / 4.0, at + b / 4.0],
            ]),
            "piled" => [a, b, -a - b].map(|it| it * rng.pick(&[1.0, 1.0, 1e-3])),
            "slanted" => [at / 20.0 - 1.0, at / 20.0 + 1.0, at / 20.0 + 1.0 + a / 50.0],
            "detailed" if index < 2 => {
                let side = index as f32 * 2.0 - 1.0;
                [[-1.0, 0.0, -1.0], [side, 0.0, -side], [1.0, 0.0, 1.0]].map(Vec3::from)
            }
            "detailed" => [at, at + a / 4.0, at + b / 4.0].map(|it| it * 1e-5),
            "lattice" => [at, at + a / 2.0, at + b / 2.0].map(|it| (it * 4.0).round() / 4.0),
            _ => [at, at + a / 3.0, at + b / 3.0],
        }
    };
    match kind {
        "ball" => Soup::ball(if count < 100 { 1 } else { 2 }),
        "terrain" => {
            let side = (count / 2).isqrt() as u32 + 1;
            let along = |line: u32| 2.0 * line as f32 / side as f32 - 1.0;
            Soup::grid([side; 2], |x, z| {
                Vec3::new(along(x), rng.range(-0.1, 0.1).max(0.0), along(z))
            })
        }
        "few" => Soup::of((0..1 + count % 9).map(&mut triangle)),
        _ => Soup::of((0..count).map(&mut triangle)),
    }
}

/// For a mesh of about that `size`.
pub fn placement(name: &str, size: f32, rng: &mut Rng) -> Affine3A {
    let turn = Mat3::from_quat(Quat::from_scaled_axis(rng.vector() * 2.0));
    let scaled = |by: [f32; 3]| Mat3::from_diagonal(by.into());
    let matrix = match name {
        "unmoved" => return Affine3A::IDENTITY,
        "shifted" => Mat3::IDENTITY,
        "turned" => turn,
        "mirrored" => Mat3::from_quat(rng.rotation()) * scaled([-1.0, 1.0, 1.0]),
        "stretched" => turn * scaled([rng.pick(&[3.0, 1e3]), 1.0, rng.pick(&[0.2, -1e-2, 1e-4])]),
        "sheared" => Mat3::from_cols(rng.vector(), rng.vector(), rng.vector()),
        "flattened" => {
            let flat = rng.pick(&[[1.0, 0.0, 1.0], [0.0, 2.0, 1.0], [0.0, 0.0, 1.0], [0.0; 3]]);
            Mat3::from_quat(rng.rotation()) * scaled(flat)
        }
        _ => turn * rng.pick(&[1e-4, 1e4]),
    };
    let away = if name == "rescaled" { 0.0 } else { rng.pick(&[0.0, 1.0, 1.0, 4e3]) };
    Affine3A::from_mat3_translation(matrix, rng.vector() * size * away)
}

pub struct Case {
    name: String,
    pub soup: Soup,
    pub mesh: Mesh,
    pub transform: Affine3A,
    pub placed: PlacedMesh,
    /// Where the triangles lie in the world.
    pub corners: Vec<[DVec3; 3]>,
    pub world: World,
}

impl Case {
    /// Every kind at every size, where its vertices are.
    pub fn alone(count: usize) -> impl Iterator<Item = Self> {
        (0..KINDS.len() * SIZES.len()).map(move |seed| Self::new(seed, count, "unmoved"))
    }

    /// Every kind under every placement, at sizes that take turns.
    pub fn placed(count: usize) -> impl Iterator<Item = Self> {
        let seeds = 0..KINDS.len() * PLACEMENTS.len();
        seeds.map(move |seed| Self::new(seed, count, PLACEMENTS[seed / KINDS.len()]))
    }

    fn new(seed: usize, count: usize, how: &str) -> Self {
        let mut world = World::new((seed + 1000 * count) as u64);
        let (kind, rng) = (KINDS[seed % KINDS.len()], &mut world.rng);
        let (size, scale, away) = SIZES[(seed + seed / KINDS.len()) % SIZES.len()];
        let center = Vec3::new(-0.4, 0.001, 1.0) * away;
        let soup = lopsided(kind, count + seed % 9, rng).map(|it| it * scale + center);
        let (mesh, transform) = (soup.mesh(), placement(how, scale, rng));
        let place = |corner: Vec3| transform.as_daffine3().transform_point3(corner.as_dvec3());
        Self {
            name: format!("{seed}: {size} {kind}, {how} by {:?}", transform.to_cols_array()),
            corners: soup.corners().map(|corners| corners.map(place)).collect(),
            placed: mesh.placed(&transform.to_cols_array()),
            soup,
            mesh,
            transform,
            world,
        }
    }

    /// Each triangle as a mesh of its own.
    pub fn singles(&self) -> Vec<Mesh> {
        self.soup.corners().map(|corners| Soup::of([corners]).mesh()).collect()
    }

    /// Its corners are rounded.
    pub fn triangle(&self, index: u32) -> Triangle {
        Triangle { corners: self.corners[index as usize].map(|corner| corner.as_vec3().into()) }
    }

    pub fn indices(&self) -> std::ops::Range<u32> {
        0..self.corners.len() as u32
    }

    /// Centres the world on a corner, an edge or the inside of a triangle, at its scale or the
    /// mesh's.
    pub fn focus(&mut self) -> Vec3 {
        let rng = &mut self.world.rng;
        let [a, b, c] = rng.pick(&self.corners);
        let mut share = || if rng.one_in(3) { 0.0 } else { f64::from(rng.range(0.0, 1.0)) };
        let center = a.lerp(b, share()).lerp(c, share()).as_vec3();
        let whole = Vec3::from(self.placed.bounds().size()).max_element();
        let own = ((b - a).length() + (c - a).length()) as f32;
        let scale = rng.pick(&[own, own, own / 30.0, whole, whole / 8.0]);
        self.world.scale = scale.max(64.0 * U * center.abs().max_element()).max(1e-13);
        self.world.center = center;
        center
    }

    /// Mostly aimed at a triangle, and sometimes from far away or in its plane.
    pub fn ray(&mut self) -> Ray {
        let (target, world) = (self.focus(), &mut self.world);
        match world.rng.below(8) {
            0 => world.ray(),
            1 => Ray::from_points(target + world.delta(), target),
            2 => {
                let [a, b, c] = world.rng.pick(&self.corners);
                Ray::new((a + (a - b) + (a - c)).as_vec3(), (b + c - a - a).as_vec3())
            }
            _ => {
                let origin = target + world.delta() * world.rng.pick(&[1.0, 1.0, 1.0, 1e2, 1e4]);
                Ray::new(origin, (target - origin) * world.rng.pick(&[1.0, 1.0, 1e-3, 50.0]))
            }
        }
    }

    /// A point or a convex shape near a triangle.
    pub fn shape(&mut self) -> Shape {
        let (target, world) = (self.focus(), &mut self.world);
        let at = target + world.delta() * world.rng.pick(&[0.0, 0.1, 0.1, 0.3, 1.0]);
        if world.rng.one_in(8) {
            return at.into();
        }
        let form = world.rng.pick(&Form::ALL);
        placed(world.shape(form), at)
    }

    /// It does not slide. Also returns the shape that moves.
    pub fn sweep(&mut self) -> (Sweep, Shape) {
        let (shape, world) = (self.shape(), &mut self.world);
        let delta = world.delta() * world.rng.pick(&[1.0, 1.0, 30.0]);
        let shape = placed(&shape, position(&shape) - delta * world.rng.range(0.0, 1.2));
        (Sweep::new(&shape, delta).with_t_max(world.rng.pick(&[1.0, 1.0, INFINITY])), shape)
    }

    /// The contract's bounds between a triangle and a `shape` that has gone as far as `way`, and
    /// the rounding of their coordinates.
    pub fn tolerance(&self, index: u32, shape: &Shape, way: f32) -> f32 {
        let both = [self.triangle(index).bounds(), shape.bounds()];
        let length = |v: [f32; 3]| Vec3::from(v).as_dvec3().length() as f32;
        let sizes: f32 = both.iter().map(|it| length(it.size())).sum();
        let reach = both.iter().map(|it| length(it.min).max(length(it.max))).fold(0.0, f32::max);
        U * (16.0 * (sizes + way) + 4.0 * reach) + 1e-30
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The name of a shape's kind.
pub fn kind(shape: &Shape) -> String {
    if matches!(shape, Shape::Mesh(_)) { "Mesh".into() } else { format!("{:?}", Form::of(shape)) }
}
