//! A body at rest keeps its contact ids while it jitters.

use std::f32::consts::{FRAC_PI_4, TAU};

use cullet::{Aabb, Capsule, Contact, Cylinder, Hull, Manifold, Obb, Shape};
use glam::{Affine3A, Quat, Vec3};

use crate::rng::Rng;
use crate::seeds;
use crate::tally::Tally;
use crate::world::{Shown, cube};

#[derive(Clone, Copy, Debug)]
enum Body {
    Aabb,
    Obb,
    Hull,
    /// On its end.
    Cylinder,
    /// Lying along x.
    Capsule,
}

impl Body {
    /// It reaches 1 up and down, and `half` to the sides.
    fn at(self, center: Vec3, half: f32, turn: Quat) -> Shape {
        let size = Vec3::new(half, 1.0, half);
        match self {
            Self::Aabb => Aabb::from_center_half_size(center, size).into(),
            Self::Obb => Obb::new(center, size, turn).into(),
            Self::Hull => {
                let pose = Affine3A::from_scale_rotation_translation(size, turn, center);
                Hull::new(cube()).unwrap().placed(&pose.to_cols_array()).into()
            }
            Self::Cylinder => Cylinder::new(center, turn * Vec3::Y, 1.0, half).into(),
            Self::Capsule => {
                let end = turn * Vec3::X * half;
                Capsule::new(center - end, center + end, 1.0).into()
            }
        }
    }
}

/// The half sizes of the upper and the lower body, and the upper one's offset and turn.
type Stack = ([f32; 2], Vec3, f32);

const ALIGNED: Stack = ([1.0, 1.0], Vec3::ZERO, 0.0);
const OFFSET: Stack = ([1.0, 1.0], Vec3::new(0.5, 0.0, -0.25), 0.0);
const TURNED: Stack = ([1.0, 1.0], Vec3::ZERO, FRAC_PI_4);
const SMALL_ON_HUGE: Stack = ([1.0, 1000.0], Vec3::new(30.0, 0.0, -7.0), 0.3);
const HUGE_ON_SMALL: Stack = ([1000.0, 1.0], Vec3::new(3.0, 0.0, -7.0), 0.3);
const ALL: [Stack; 5] = [ALIGNED, OFFSET, TURNED, SMALL_ON_HUGE, HUGE_ON_SMALL];

/// Shakes the upper body by less than a quarter of the slop, or by the floats' own step 10 km out.
fn shake(tally: &mut Tally, bodies: [Body; 2], stack: Stack, count: usize) {
    let (halves, offset, yaw) = stack;
    for (center, jitter) in [(Vec3::ZERO, 1e-4), (Vec3::new(1e4, 20.0, -1e4), 7e-4)] {
        for (sunk, is_swapped) in [(0.0, false), (0.005, false), (0.005, true), (-0.005, true)] {
            let (lower, mut rng) = (bodies[1].at(center, halves[1], Quat::IDENTITY), Rng::new(7));
            let (mut first, mut is_steady) = (None, true);
            for _ in seeds(30) {
                let shift = rng.vector() * Vec3::new(jitter, 1e-4, jitter);
                let turn = Quat::from_scaled_axis(rng.vector() * 5e-5) * Quat::from_rotation_y(yaw);
                let place = center + (offset + shift + Vec3::Y * (2.0 - sunk));
                let upper = bodies[0].at(place, halves[0], turn);
                let [a, b] = if is_swapped { [&lower, &upper] } else { [&upper, &lower] };
                let manifold = a.contact(b, 0.02).unwrap();
                let mut ids: Vec<_> = manifold.points().iter().map(|it| it.id).collect();
                ids.sort_unstable();
                let is_level = manifold.normal[1] * if is_swapped { -1.0 } else { 1.0 } > 0.9999;
                let (before, pose) = first.get_or_insert((ids.clone(), upper.clone()));
                let is_same = ids == *before && ids.len() == count && is_level;
                // One report is enough for a stack.
                if is_steady {
                    let case = (bodies, stack, Shown(pose), before, Shown(a), Shown(b), manifold);
                    tally.holds("same ids", is_same, &case);
                }
                is_steady &= is_same;
            }
        }
    }
}

fn shake_all(pairs: &[[Body; 2]], stacks: &[Stack], count: usize) {
    let mut tally = Tally::default();
    for &bodies in pairs {
        stacks.iter().for_each(|&stack| shake(&mut tally, bodies, stack, count));
    }
    tally.finish(&[("same ids", 240 * pairs.len() * stacks.len())]);
}

#[test]
fn a_box_on_a_box_keeps_four_ids() {
    use Body::{Aabb, Obb};
    shake_all(&[[Obb, Obb], [Obb, Aabb], [Aabb, Obb], [Aabb, Aabb]], &ALL, 4);
}

#[test]
fn a_cube_hull_keeps_four_ids() {
    use Body::{Aabb, Hull, Obb};
    shake_all(&[[Hull, Hull], [Hull, Aabb], [Obb, Hull]], &ALL, 4);
}

#[test]
fn a_cylinder_on_its_end_keeps_four_ids() {
    use Body::{Aabb, Cylinder, Hull, Obb};
    shake_all(
        &[[Cylinder, Aabb], [Cylinder, Obb], [Cylinder, Hull], [Cylinder, Cylinder]],
        &ALL,
        4,
    );
}

#[test]
fn a_capsule_lying_on_a_box_keeps_two_ids() {
    use Body::{Aabb, Capsule, Hull, Obb};
    let stacks = [ALIGNED, OFFSET, TURNED, SMALL_ON_HUGE];
    shake_all(&[[Capsule, Aabb], [Capsule, Obb], [Capsule, Hull]], &stacks, 2);
}

#[test]
fn a_capsule_lying_on_a_capsule_keeps_its_ids() {
    let along = [ALIGNED, ([1.0, 1.0], Vec3::X * 0.5, 0.0), ([1.0, 100.0], Vec3::X * 30.0, 0.0)];
    shake_all(&[[Body::Capsule; 2]], &along, 2);
    shake_all(&[[Body::Capsule; 2]], &[TURNED], 1);
}

/// A prism that stands on `y = 0` if `side` is 1, and hangs from it if that is -1.
fn slab(rng: &mut Rng, is_round: bool, side: f32) -> impl Fn(Affine3A) -> Shape + use<> {
    let (radius, corners) = (rng.range(0.7, 1.0), 4 + rng.below(6));
    let outline = (0..corners).flat_map(|corner| {
        let angle = (corner as f32 + rng.range(0.0, 0.5)) * TAU / corners as f32;
        [0.0, side].map(|y| Quat::from_rotation_y(angle) * Vec3::new(radius, y, 0.0))
    });
    let hull = Hull::new(outline).unwrap();
    move |pose| {
        let (center, axis) = (pose.transform_point3(Vec3::Y * side / 2.0), pose.y_axis);
        match is_round {
            true => Cylinder::new(center, axis, 0.5, radius).into(),
            false => hull.placed(&pose.to_cols_array()).into(),
        }
    }
}

/// The manifolds of a body that is `sunk` at `place`, and leans by `angle` to each side in turn.
fn rock(
    body: impl Fn(Affine3A) -> Shape,
    ground: &Shape,
    place: Vec3,
    [sunk, angle]: [f32; 2],
) -> [Manifold; 12] {
    std::array::from_fn(|index| {
        let axis = Quat::from_rotation_y(index as f32 * TAU / 12.0) * Vec3::X;
        let turn = Quat::from_axis_angle(axis, angle);
        let pose = Affine3A::from_rotation_translation(turn, place - Vec3::Y * sunk);
        body(pose).contact(ground, 0.02).unwrap()
    })
}

fn sorted_ids<'a>(points: impl IntoIterator<Item = &'a Contact>) -> Vec<u32> {
    let mut ids: Vec<_> = points.into_iter().map(|it| it.id).collect();
    ids.sort_unstable();
    ids
}

/// A load tilts soft contacts, so that their depths differ by a few slops.
#[test]
fn a_face_that_rocks_under_a_load_keeps_its_four_points() {
    let is_unsteady = |&seed: &u64| {
        let rng = &mut Rng::new(seed);
        let (body, ground) = (slab(rng, seed & 1 == 0, 1.0), slab(rng, seed & 2 == 0, -1.0));
        let place = rng.vector().with_y(0.0) * 0.4;
        let all = rock(body, &ground(Affine3A::IDENTITY), place, [0.005, 1e-3]);
        let ids = all.map(|it| sorted_ids(it.points()));
        ids.iter().any(|it| it.len() != 4 || *it != ids[0])
    };
    // Rocking also shifts the points a little, which now and then settles a tie the other way.
    let unsteady: Vec<_> = seeds(400).filter(is_unsteady).collect();
    assert!(unsteady.len() <= seeds(8).count(), "{unsteady:?}");
}

#[test]
fn a_box_that_rocks_under_a_load_keeps_its_four_points() {
    let ground = Aabb::new([-0.7, -1.0, -0.7], [0.7, 0.0, 0.7]).into();
    let is_unsteady = |&seed: &u64| {
        let rng = &mut Rng::new(seed);
        let yaw = Affine3A::from_rotation_y(rng.range(0.0, TAU));
        let local = Aabb::new([-0.7, 0.0, -0.6], [0.7, 1.0, 0.6]);
        let body = |pose: Affine3A| Obb::from_local(local, &(pose * yaw).to_cols_array()).into();
        let all = rock(body, &ground, rng.vector().with_y(0.0) * 0.3, [0.005, 5e-4]);
        all.iter().any(|it| sorted_ids(it.points()) != sorted_ids(all[0].points()))
    };
    let unsteady: Vec<_> = seeds(400).filter(is_unsteady).collect();
    assert!(unsteady.len() <= seeds(8).count(), "{unsteady:?}");
}

#[test]
fn a_hull_that_rocks_on_an_edge_keeps_both_ends() {
    let ground = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]).into();
    for seed in seeds(200) {
        let rng = &mut Rng::new(seed);
        let above = (0..12).map(|_| rng.vector() * Vec3::new(1.0, 0.4, 1.0) + Vec3::Y * 0.5);
        let hull = Hull::new(above.chain([Vec3::X * -0.4, Vec3::X * 0.4])).unwrap();
        let body = |pose: Affine3A| hull.placed(&pose.to_cols_array()).into();
        let all = rock(body, &ground, Vec3::ZERO, [0.002, 1e-3]);
        let ids = all.map(|it| sorted_ids(it.points().iter().filter(|it| it.depth > 0.0)));
        assert!(ids.iter().all(|it| it.len() == 2 && *it == ids[0]), "{seed}: {all:#?}");
    }
}
