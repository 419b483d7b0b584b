//! Rays and sweeps.

use cullet::{Aabb, Obb, Plane, Ray, Shape, Sweep};

use crate::bounds::{E, U, both_slacks, magnitude, radius, slack, wide};
use crate::common::{EVERYWHERE, Form, World, edge, placed};
use crate::exact::{dot, exact, negated};
use crate::solid::Solid;
use crate::{at_the_edge, worlds};

/// A ray, which has no `form`, or a sweep.
#[derive(Debug)]
struct Motion {
    form: Option<Form>,
    mover: Shape,
    path: Ray,
}

impl Motion {
    fn new(world: &mut World, form: Option<Form>) -> Self {
        let path = world.ray();
        let mover = form.map_or(path.origin.into(), |form| world.shape(form));
        Self { form, path: Ray { origin: crate::common::position(&mover).into(), ..path }, mover }
    }

    fn hit(&self, shape: &Shape) -> Option<f32> {
        let sweep = match &self.mover {
            _ if self.form.is_none() => return self.path.hit(shape),
            Shape::Sphere(sphere) => Sweep::sphere(*sphere, self.path.direction),
            mover => Sweep::aabb(mover.bounds(), self.path.direction),
        };
        sweep.with_t_max(self.path.t_max).hit(shape)
    }

    /// Judges the answer for `shape`. Without `in_range`, only a miss can be wrong.
    fn judge(&self, shape: &Shape, in_range: bool) {
        let (mover, target) = (Solid::new(&self.mover), Solid::new(shape));
        let within =
            |margin, t: f64| mover.swept(self.path.direction, t).is_within(margin, &target);
        let Some(t) = self.hit(shape) else {
            return assert!(!within(0.0, self.path.t_max.into()), "false miss: {self:?} {shape:?}");
        };
        assert!(t.is_finite() && t.is_sign_positive() && t <= self.path.t_max);
        // Bisection towards zero can leave the exact range.
        let tiny = |end: &f32| *end != 0.0 && end.abs() < 1e-15;
        if !in_range || bytemuck::cast::<_, [f32; 6]>(shape.bounds()).iter().any(tiny) {
            return;
        }
        let (t, speed) = (f64::from(t), wide(self.path.direction).length());
        let boxes = matches!((&self.mover, shape), (Shape::Aabb(_), Shape::Aabb(_)));
        let arrived = placed(&self.mover, self.path.at(t as f32).into());
        let slack = if boxes {
            0.0
        } else {
            both_slacks(&self.mover, shape).max(both_slacks(&arrived, shape))
        };
        let bound = slack + 16.0 * U * t * speed;
        assert!(within(bound, t), "false or early hit: {self:?} {shape:?}");

        // A depth comes off a radius. Shapes without one must not even touch, that much sooner.
        let depth = 32.0 * E * (magnitude(&self.mover) + magnitude(shape));
        let sooner = t * (1.0 - 4.0 * U);
        let late = match radius(&self.mover) + radius(shape) >= depth {
            true => within(-depth, sooner),
            false => sooner > depth / speed && within(0.0, sooner - depth / speed),
        };
        assert!(t == 0.0 || !late, "late hit: {self:?} {shape:?}");
    }
}

fn judge_grazing(mover: Option<Form>) {
    for form in Form::BASIC {
        let mut judged = 0;
        for (mut world, in_range) in worlds(1000) {
            let (motion, shape) = (Motion::new(&mut world, mover), world.shape(form));
            let t = motion.path.t_max.min(world.rng.pick(&[0.0, 0.4, 1.0, 1.0, 1e4]));
            let start = motion.path.at(t).into();
            let met = |shape: &Shape| motion.hit(shape).is_some();
            if let Some([hit, miss]) = at_the_edge(&mut world, &shape, start, met) {
                for shape in [hit, miss, placed(shape, start)] {
                    motion.judge(&shape, in_range);
                }
                judged += 1;
            }
        }
        assert!(judged > 500, "{judged} of {form:?}");
    }
}

#[test]
fn rays_miss_nothing_and_stay_within_their_bound() {
    judge_grazing(None);
}

#[test]
fn swept_spheres_miss_nothing_and_stay_within_their_bound() {
    judge_grazing(Some(Form::Sphere));
}

#[test]
fn swept_boxes_miss_nothing_and_stay_within_their_bound() {
    judge_grazing(Some(Form::Aabb));
}

#[test]
fn casts_at_a_huge_or_infinite_box_stay_within_the_bound_of_where_they_are() {
    let mut judged = 0;
    for seed in 0..4000 {
        let mut world = World::varied(seed);
        let mover = world.rng.pick(&[None, Some(Form::Sphere), Some(Form::Aabb)]);
        let (motion, shape) = (Motion::new(&mut world, mover), world.stretched().into());
        let start = motion.path.at(motion.path.t_max.min(world.rng.pick(&[0.0, 1.0]))).into();
        let met = |shape: &Shape| motion.hit(shape).is_some();
        for shape in at_the_edge(&mut world, &shape, start, met).into_iter().flatten() {
            motion.judge(&shape, true);
            judged += 1;
        }
    }
    assert!(judged > 3000, "{judged}");
}

#[test]
fn an_endless_ray_hits_an_infinite_slab_that_it_approaches_by_less_than_f64_can_sum() {
    let (along, across) = ([0.6f32, 0.8, 1e-20], [-0.48, 0.36, 0.8]);
    let local = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, f32::INFINITY, 0.0]);
    let slab =
        Obb::from_local(local, &bytemuck::cast([along, across, [0.64, -0.48, 0.6], [0.0; 3]]));
    let hits = [1e-20, 2e-20, 0.0].map(|z| {
        let path = Ray::new([0.64, -0.48, 0.6], [0.6, 0.8, z]);
        Motion { form: None, mover: path.origin.into(), path }.judge(&slab.into(), false);
        path.hit(slab).is_some()
    });
    assert_eq!(hits, [false, false, true]);
}

#[test]
fn infinite_and_wild_casts_miss_nothing() {
    let mut judged = 0;
    for seed in 0..20_000 {
        let mut world = World::varied(seed);
        let mover = world.rng.pick(&[None, Some(Form::Sphere), Some(Form::Aabb)]);
        let (mut motion, form) = (Motion::new(&mut world, mover), world.rng.pick(&Form::BASIC));
        let shape = if world.rng.one_in(3) { world.shape(form) } else { world.nasty(form) };
        if world.rng.one_in(2) {
            motion.path = world.rng.spoil(motion.path);
            motion.mover = mover.map_or(motion.path.origin.into(), |form| world.nasty(form));
        }
        if motion.path.is_valid() && motion.mover.is_valid() && shape.is_valid() {
            motion.judge(&shape, false);
            judged += usize::from(motion.hit(&shape).is_none());
        }
    }
    assert!(judged > 5000);
}

#[test]
fn a_segment_that_just_reaches_a_plane_hits_it() {
    let mut judged = 0;
    for (mut world, in_range) in worlds(3000) {
        let (plane, ray) = (world.planes(1)[0], world.ray());
        let Some([hit, miss]) = edge(f32::MAX, 0.0, |t| plane.hit(&ray.with_t_max(t)).is_some())
        else {
            continue;
        };
        let (normal, distance) = (plane.normal.map(exact), exact(plane.distance));
        let meets = |t: f32, margin: f64| {
            let segment = Solid::new(ray.origin).swept(ray.direction, t);
            segment.reaches(&normal, &-&distance, margin)
                && segment.reaches(&negated(&normal), &distance, margin)
        };
        assert!(!meets(miss, 0.0), "false miss: {plane:?} {ray:?}");
        let bound =
            slack(&ray.origin.into(), &EVERYWHERE) + slack(&ray.at(hit).into(), &EVERYWHERE);
        assert!(!in_range || meets(hit, bound), "false hit: {plane:?} {ray:?}");
        judged += 1;
    }
    assert!(judged > 800);
}

#[test]
fn a_ray_hits_a_plane_that_it_approaches_by_less_than_f64_can_sum() {
    let plane = Plane::new([1.0, 1e-10, 1.0], 1.0);
    let ray = Ray::new([0.0; 3], [1.0, 1e-10, -1.0]);
    assert!(dot(&plane.normal.map(exact), &ray.direction.map(exact)).sign().is_gt());
    assert!(plane.hit(&ray).is_some_and(|t| (t / 1e20 - 1.0).abs() < 1e-6));
    assert_eq!(plane.hit(&ray.with_t_max(1e6)), None);
    assert_eq!(plane.hit(&Ray::new([0.0; 3], [1.0, 0.0, -1.0])), None);
}
