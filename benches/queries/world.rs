//! Seeded objects and queries.
//!
//! There is one object in each unit cell of a cubic grid, so a local query finds about as many in
//! a world of any size. Ids are shuffled: order in memory says nothing about position, which is a
//! flat store's worst case.

use std::array::from_fn;
use std::cell::OnceCell;

use cullet::{Aabb, Capsule, DepthRange, Frustum, Obb, Ray, Sphere, Sweep};
use glam::camera::rh::{proj::directx::perspective, view::look_to_mat4};
use glam::{Vec3, Vec4};

use crate::rng::Rng;

/// The number of probes of each kind, and so of queries in a batch.
pub const BATCH: usize = 32;

/// Objects and the queries to ask of them, each made on first use.
pub struct World {
    pub len: usize,
    bodies: OnceCell<Vec<Body>>,
    probes: OnceCell<Probes>,
}

/// What an object's shape is made from.
struct Body {
    cell: usize,
    center: Vec3,
    half_size: Vec3,
    rotation: Vec4,
}

/// Queries from random places in the world, in random directions.
pub struct Probes {
    /// They look through the middle of the world.
    pub frusta: Vec<Frustum>,
    pub rays: [Ray; BATCH],
    /// Short enough that many miss: an any-hit query on an endless ray stops almost at once.
    pub segments: [Ray; BATCH],
    pub points: [Vec3; BATCH],
    pub spheres: [Sphere; BATCH],
    pub boxes: [Aabb; BATCH],
    pub capsules: [Capsule; BATCH],
    pub capsule_sweeps: [Sweep; BATCH],
    pub sphere_sweeps: [Sweep; BATCH],
    pub box_sweeps: [Sweep; BATCH],
    /// Each object with the one in the next cell.
    pub candidates: Vec<[u32; 2]>,
}

impl World {
    /// A world of `len` objects.
    pub fn new(len: usize) -> Self {
        Self { len, bodies: OnceCell::new(), probes: OnceCell::new() }
    }

    /// The objects as spheres.
    pub fn spheres(&self) -> impl Iterator<Item = Sphere> {
        self.bodies().iter().map(|body| Sphere::new(body.center, body.half_size.max_element()))
    }

    /// The objects as axis-aligned boxes.
    pub fn aabbs(&self) -> impl Iterator<Item = Aabb> {
        self.bodies().iter().map(|body| Aabb::from_center_half_size(body.center, body.half_size))
    }

    /// The objects as oriented boxes.
    pub fn obbs(&self) -> impl Iterator<Item = Obb> {
        self.bodies().iter().map(|body| Obb::new(body.center, body.half_size, body.rotation))
    }

    /// The objects as capsules.
    pub fn capsules(&self) -> impl Iterator<Item = Capsule> {
        self.bodies().iter().map(|body| {
            let half = body.rotation.truncate() * body.half_size.x;
            Capsule::new(body.center - half, body.center + half, body.half_size.y)
        })
    }

    /// The queries.
    pub fn probes(&self) -> &Probes {
        self.probes.get_or_init(|| {
            let (mut rng, side) = (Rng::new(2), self.side() as f32);
            let points = from_fn(|_| rng.vector().abs() * side);
            let ways: [Vec3; BATCH] = from_fn(|_| rng.vector().normalize());
            let ball = |i: usize, radius| Sphere::new(points[i], radius);
            let cube = |i: usize, half| Aabb::from_center_half_size(points[i], [half; 3]);
            let pill = |i: usize, radius| {
                Capsule::new(points[i], points[i] + Vec3::Y * 2.0 * radius, radius)
            };
            let frustum = |way: Vec3| {
                let view =
                    look_to_mat4(side * (0.5 - 0.4 * way), way, way.any_orthonormal_vector());
                let matrix = perspective(0.8, 16.0 / 9.0, 0.1, 0.7 * side) * view;
                Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne)
                    .expect("the camera is regular")
            };
            let mut ids_by_cell = vec![0; self.len];
            for (id, body) in (0..).zip(self.bodies()) {
                ids_by_cell[body.cell] = id;
            }
            Probes {
                frusta: ways.into_iter().map(frustum).collect(),
                rays: from_fn(|i| Ray::new(points[i], ways[i])),
                segments: from_fn(|i| Ray::from_delta(points[i], ways[i])),
                points,
                spheres: from_fn(|i| ball(i, 2.0)),
                boxes: from_fn(|i| cube(i, 1.5)),
                capsules: from_fn(|i| pill(i, 1.0)),
                capsule_sweeps: from_fn(|i| Sweep::new(pill(i, 0.1), 4.0 * ways[i])),
                sphere_sweeps: from_fn(|i| Sweep::sphere(ball(i, 0.1), 4.0 * ways[i])),
                box_sweeps: from_fn(|i| Sweep::aabb(cube(i, 0.1), 4.0 * ways[i])),
                candidates: ids_by_cell.windows(2).map(|ids| [ids[0], ids[1]]).collect(),
            }
        })
    }

    /// The number of cells along an edge.
    fn side(&self) -> usize {
        (1_usize..).find(|side| side.pow(3) >= self.len).expect("cubes grow without bound")
    }

    fn bodies(&self) -> &[Body] {
        self.bodies.get_or_init(|| {
            let (mut rng, side) = (Rng::new(1), self.side());
            let body = |cell: usize| {
                let corner = [cell % side, cell / side % side, cell / (side * side)];
                Body {
                    cell,
                    center: Vec3::from(corner.map(|k| k as f32)) + rng.vector().abs(),
                    half_size: 0.25 + 0.2 * rng.vector(),
                    rotation: rng.vector().extend(rng.range(0.1, 1.0)),
                }
            };
            let mut bodies: Vec<_> = (0..self.len).map(body).collect();
            rng.shuffle(&mut bodies);
            bodies
        })
    }
}
