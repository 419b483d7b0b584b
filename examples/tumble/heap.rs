//! The second claim: a heap of mixed shapes comes to rest.

use cullet::{Aabb, Error, Hull, Shape, Triangle};
use glam::{Quat, Vec3, Vec3Swizzles, vec3};

use crate::body::{Body, Form};
use crate::random::Random;
use crate::trial::Trial;
use crate::world::{GLASS, OPAQUE, World};

pub const BODIES: usize = 294;
pub const STEPS: usize = 900;

/// From the middle of the bin to its walls, in metres.
const REACH: f32 = 3.0;
const WALL_HEIGHT: f32 = 3.0;
/// The floor is a funnel, which rises this far from its middle to the walls.
const RISE: f32 = 0.6;

/// The bodies start on a grid, with this many in a row.
const ROW: usize = 7;
const SPACING: f32 = 0.84;

pub fn run(bodies: usize, steps: usize) -> Result<Trial, Error> {
    let mut random = Random(1);
    let bodies = (0..bodies).map(|index| body(index, &mut random)).collect::<Result<_, _>>()?;

    let mut trial = Trial::run(World::new(bodies, bin()), steps)?;

    let lost = trial.world.bodies.iter().filter(|body| !is_in_bin(body.position)).count();
    trial.note("bodies that left the bin", lost as f32, "", Some(0.0));
    Ok(trial)
}

fn body(index: usize, random: &mut Random) -> Result<Body, Error> {
    let mut between = |low, high| random.between(low, high);
    let form = match index % 5 {
        0 => Form::Sphere { radius: between(0.2, 0.34) },
        1 => Form::Box { half_size: vector(random, 0.15, 0.24) },
        2 => Form::Capsule { half_height: between(0.14, 0.21), radius: between(0.15, 0.2) },
        3 => Form::Cylinder { half_height: between(0.14, 0.29), radius: between(0.18, 0.29) },
        _ => Form::Hull(rock(random)?),
    };
    let cell = vec3((index % ROW) as f32, (index / ROW / ROW) as f32, (index / ROW % ROW) as f32);
    let first = vec3(-0.5, 0.0, -0.5) * (ROW - 1) as f32 * SPACING + Vec3::Y * (RISE + 0.5);
    Ok(Body::new(form, first + cell * SPACING, Quat::from_scaled_axis(vector(random, -3.0, 3.0))))
}

/// Its corners come in opposite pairs, which puts its centre of mass at the origin.
fn rock(random: &mut Random) -> Result<Hull, Error> {
    let diagonals =
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[x, z]| vec3(x, 1.0, z));
    let corners = Vec3::AXES.into_iter().chain(diagonals).flat_map(|way| {
        let corner = (way + vector(random, -0.4, 0.4)).normalize() * random.between(0.26, 0.4);
        [corner, -corner]
    });
    Hull::new(corners)
}

fn vector(random: &mut Random, low: f32, high: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.between(low, high)))
}

/// Four triangles and four panes of glass. The ground is well below the triangles, so that it
/// cannot hold up a body that they let through.
fn bin() -> Vec<(Shape, u64)> {
    let ground = Aabb::new([-50.0, -2.0, -50.0], [50.0, -1.0, 50.0]);
    let mut scenery = vec![(ground.into(), OPAQUE)];
    for out in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        let along = out.cross(Vec3::Y);
        let [left, right] = [out - along, out + along].map(|corner| corner * REACH);
        let rim = Vec3::Y * RISE;
        scenery.push((Triangle::new(Vec3::ZERO, left + rim, right + rim).into(), OPAQUE));
        let (low, high) = (left - Vec3::Y, right + out * 0.1 + Vec3::Y * WALL_HEIGHT);
        scenery.push((Aabb::new(low.min(high), low.max(high)).into(), GLASS));
    }
    scenery
}

fn is_in_bin(point: Vec3) -> bool {
    let outwards = point.xz().abs().max_element() / REACH;
    outwards < 1.0 && point.y > outwards * RISE
}

#[test]
fn a_smaller_heap_comes_to_rest() {
    let trial = run(BODIES / 3, STEPS).unwrap();
    assert!(trial.passed(), "{trial}");
}

#[test]
fn a_falling_heap_fails() {
    assert!(!run(ROW, 10).unwrap().passed());
}
