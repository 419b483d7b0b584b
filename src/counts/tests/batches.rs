//! A scene runs the searches of a batch together.

use super::common::Form;
use super::{Home, REACH, counted, holds, origins, scattered, stray_rays, view_projection};
use crate::{Aabb, DepthRange, Lists, Queries, Ray, Sphere};

const LEN: usize = 20_000;

/// The rays through a patch of a screen, in squares of 4 × 4 pixels.
fn camera_rays() -> Vec<Ray> {
    let matrix = view_projection(1.0, 4.0 * REACH);
    let ray = |index: u32| {
        let (square, pixel) = (index / 16, index % 16);
        let position = [square % 16 * 4 + pixel % 4, square / 16 * 4 + pixel / 4];
        let position = position.map(|pixels| 400.0 + pixels as f32);
        Ray::from_screen(position, [1500.0, 1000.0], &matrix, DepthRange::ZeroToOne).unwrap()
    };
    (0..2048).map(ray).collect()
}

#[test]
fn packets_carry_camera_rays() {
    let rays = camera_rays();
    for form in Form::BASIC {
        let mut shapes = scattered(form, LEN);
        shapes.retain(|shape| !shape.overlaps(Sphere::new(rays[0].origin, 0.2 * REACH)));
        Home::Scene.ask(form, &shapes, |query| {
            let singly = counted(|| rays.iter().for_each(|ray| _ = query.cast(ray)));
            for counts in [
                counted(|| query.cast_each(&rays, &mut Vec::new())),
                counted(|| query.cast_any_each(&rays, &mut Vec::new())),
            ] {
                holds!(counts.packed >= rays.len() * 9 / 10, form, query, counts);
                holds!(counts.visits <= singly.visits / 4, form, query, counts, singly);
            }
        });
    }
}

#[test]
fn stray_searches_take_their_steps_in_turn() {
    let rays = stray_rays(1024);
    let points = origins(&rays);
    let balls: Vec<_> = points.iter().map(|&point| Sphere::new(point, 3.0)).collect();
    let boxes: Vec<_> = balls.iter().map(Sphere::bounds).collect();
    for form in Form::BASIC {
        Home::Scene.ask(form, &scattered(form, LEN), |query| {
            for (verb, counts) in [
                ("first", counted(|| query.cast_each(&rays, &mut Vec::new()))),
                ("any", counted(|| query.cast_any_each(&rays, &mut Vec::new()))),
                ("nearest", counted(|| query.nearest_each(&points, 4, REACH, &mut Lists::new()))),
                ("balls", counted(|| query.overlap_each(&balls, &mut Lists::new()))),
                ("boxes", counted(|| query.overlap_each(&boxes, &mut Lists::new()))),
            ] {
                let together =
                    counts.steps > counts.visits / 2 && counts.steps >= 8 * counts.rounds;
                holds!(together && counts.visits <= 40 * rays.len(), verb, form, query, counts);
            }
        });
    }
}

#[test]
fn a_wall_that_has_stopped_some_rays_saves_the_others_their_walks() {
    let mut shapes = scattered(Form::Aabb, LEN);
    shapes.push(Aabb::new([-REACH, -1.0, -REACH], [REACH, 1.0, REACH]).into());
    let through = |ray: &Ray| Ray::from_points(ray.origin, [ray.direction[0], 0.0, 0.0]);
    let rays: Vec<_> = stray_rays(1024).iter().map(through).collect();
    Home::Scene.ask(Form::Aabb, &shapes, |query| {
        let mut blocked = Vec::new();
        let counts = counted(|| query.cast_any_each(&rays, &mut blocked));
        assert!(!blocked.contains(&false));
        holds!(counts.visits <= 2 * rays.len(), query, counts);
    });
}
