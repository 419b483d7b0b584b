//! Seeded queries, and every verb put to them.

use alloc::vec::Vec;

use cullet::{Aabb, Bits, Cast, Classes, DepthRange, Frustum, Hits, Ids, Lists, Pairs, Plane};
use cullet::{Queries, Query, Ray, Shape, Sphere, Sweep};
use glam::Vec3;

use super::digest::{Digest, Order};
use super::world::{Kind, World};

/// How many of each batch also go through the verbs for a single query.
const SINGLES: usize = 6;

#[derive(Default)]
pub struct Probes {
    pub frusta: Vec<Frustum>,
    pub shapes: Vec<Shape>,
    pub rays: Vec<Ray>,
    pub sweeps: Vec<Sweep>,
    pub points: Vec<Vec3>,
    pub pairs: Vec<[u32; 2]>,
}

impl Probes {
    /// Adds, for each kind of query, the last one that touches `target` and the first that does
    /// not. One bit of rounding more or less changes their results.
    pub fn graze(&mut self, world: &mut World, target: &Shape) {
        let center = Vec3::from(target.bounds().center());
        if !target.is_valid() || !center.is_finite() {
            return;
        }
        let (away, way) = (world.vector(), world.direction() * world.pick(&[4.0, 4.0, 1e4]));
        let at = |offset: f32| center + away * offset;

        let (solid, mover) = (world.shape(Vec3::ZERO), Aabb::around(world, Vec3::ZERO));
        self.shapes.extend(brink(|x| solid.translated(at(x)), |shape| shape.overlaps(target)));
        self.shapes.extend(brink(|x| at(x).into(), |point: &Shape| point.overlaps(target)));
        self.rays.extend(brink(|x| Ray::new(at(x) - way, way), |ray| ray.hit(target).is_some()));

        let (is_ball, slides) = (world.one_in(2), world.one_in(3));
        let sweep = |offset| {
            let start = at(offset) - way;
            let sweep = if is_ball {
                Sweep::sphere(Sphere::new(start, mover.max[0]), way * 2.0)
            } else {
                Sweep::aabb(Shape::from(mover).translated(start).bounds(), way * 2.0)
            };
            if slides { sweep.sliding() } else { sweep }
        };
        self.sweeps.extend(brink(sweep, |sweep| sweep.hit(target).is_some()));

        let slice = |offset| {
            let planes = [(at(offset), away), (at(offset + 3.0), -away)];
            let planes = planes.map(|(on, normal)| Plane::from_point_normal(on, normal).unwrap());
            Frustum::from_planes(&planes).unwrap()
        };
        self.frusta.extend(brink(slice, |frustum| frustum.keeps(target)));
        self.points.extend([center, at(2.0)]);
    }

    /// Adds a view along the z axis, and its rays in `tiles` squares of 4 × 4 neighbours.
    pub fn look(&mut self, world: &mut World, eye: Vec3, tiles: usize) {
        let (zoom, near, far) = (2.0 + world.unit(), 0.1, 40.0);
        let depth = far / (far - near);
        let matrix = bytemuck::cast([
            [zoom, 0.0, 0.0, 0.0],
            [0.0, zoom, 0.0, 0.0],
            [0.0, 0.0, depth, 1.0],
            [-zoom * eye.x, -zoom * eye.y, -depth * (eye.z + near), -eye.z],
        ]);
        self.frusta.push(Frustum::from_view_projection(&matrix, DepthRange::ZeroToOne).unwrap());
        for _ in 0..tiles {
            let corner = [world.below(256), world.below(256)];
            for pixel in 0..16 {
                let position = [corner[0] + pixel % 4, corner[1] + pixel / 4].map(|v| v as f32);
                let ray = Ray::from_screen(position, [260.0; 2], &matrix, DepthRange::ZeroToOne);
                self.rays.push(ray.unwrap());
            }
        }
    }

    /// Adds `count` of each kind of query but frusta, among the first `len` places. A few are
    /// invalid or extreme.
    pub fn scatter(&mut self, world: &mut World, len: usize, count: usize) {
        for index in 0..count {
            let place = world.below(len);
            let (place, way) = (world.place(place), world.direction());
            let ray = Ray::new(place, way).with_t_max(world.pick(&[0.0, 3.0, 9.0, f32::INFINITY]));
            let (ball, aabb) = (Sphere::around(world, place), Aabb::around(world, place));
            if index % 32 == 5 {
                self.shapes.push(world.spoilt_shape(place));
                self.rays.push(world.spoil(ray));
                self.sweeps.push(Sweep::sphere(world.spoil(ball), way));
                self.points.push(world.spoil(place.to_array()).into());
            } else {
                self.shapes.push(world.shape(place));
                self.rays.push(ray);
                let sweeps = [Sweep::sphere(ball, way * 4.0), Sweep::aabb(aabb, way * 4.0)];
                self.sweeps.push(world.pick(&sweeps));
                self.points.push(place);
            }
        }
    }

    /// Adds pairs of neighbours among the first `len` places. Some name an absent object.
    pub fn pair(&mut self, world: &mut World, len: usize, count: usize, id: fn(usize) -> u32) {
        for _ in 0..count {
            let first = world.below(len);
            self.pairs.push([id(first), id(first + world.pick(&[1, 4, 5, 16]))]);
        }
    }

    /// Hashes the result of every verb. `order` is that of the lists which `Query::sorted` affects.
    pub fn ask(&self, query: Query, order: Order, digest: &mut Digest) {
        let (mut ids, mut bits, mut classes) = (Ids::new(), Bits::new(), Classes::new());
        for (index, frustum) in self.frusta.iter().enumerate() {
            query.cull(frustum, &mut ids);
            digest.list(&ids, order);
            if index < SINGLES {
                query.cull(frustum, &mut bits);
                query.cull(frustum, &mut classes);
                [&bits, classes.kept(), classes.inside()].into_iter().for_each(|b| digest.bits(b));
            }
        }

        for shape in self.shapes.iter().take(SINGLES) {
            query.overlap(shape, &mut ids);
            query.overlap(shape, &mut bits);
            digest.list(&ids, order);
            digest.bits(&bits);
        }
        let mut lists = Lists::new();
        query.overlap_each(&self.shapes, &mut lists);
        digest.lists(&lists, order);

        self.ask_casts(query, order, digest);

        let (mut hits, mut lists) = (Hits::new(), Lists::new());
        for &point in self.points.iter().take(SINGLES) {
            query.nearest(point, 20, f32::INFINITY, &mut hits);
            digest.list(&hits, Order::Promised);
        }
        for (count, within) in [(1, f32::INFINITY), (7, 1.5)] {
            query.nearest_each(&self.points, count, within, &mut lists);
            digest.lists(&lists, Order::Promised);
        }

        let mut pairs = Pairs::new();
        query.filter_pairs(&self.pairs, &mut pairs);
        digest.list(&pairs, Order::Promised);
        query.invalid(&mut ids);
        digest.list(&ids, Order::Promised);
    }

    /// The part of [`ask`](Self::ask) that suits a refined query.
    pub fn ask_casts(&self, query: Query, order: Order, digest: &mut Digest) {
        cast(query, &self.rays, order, digest);
        cast(query, &self.sweeps, order, digest);
    }
}

fn cast<C: Cast>(query: Query, casts: &[C], order: Order, digest: &mut Digest) {
    let mut hits = Hits::new();
    for cast in casts.iter().take(SINGLES) {
        digest.hit(query.cast(cast));
        digest.word(query.cast_any(cast).into());
        query.cast_all(cast, &mut hits);
        digest.list(&hits, order);
    }
    let (mut first, mut any, mut all) = (Vec::new(), Vec::new(), Lists::new());
    query.cast_each(casts, &mut first);
    first.into_iter().for_each(|hit| digest.hit(hit));
    query.cast_any_each(casts, &mut any);
    any.into_iter().for_each(|any| digest.word(any.into()));
    query.cast_all_each(casts, &mut all);
    digest.lists(&all, order);
}

/// What `make` gives for two adjacent floats, between which `touches` stops holding.
fn brink<T>(make: impl Fn(f32) -> T, touches: impl Fn(&T) -> bool) -> [T; 2] {
    let mut ends = [0.0, 64.0].map(f32::to_bits);
    while ends[1] - ends[0] > 1 {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(!touches(&make(f32::from_bits(middle))))] = middle;
    }
    ends.map(f32::from_bits).map(make)
}
