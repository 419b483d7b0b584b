//! A random shape, in cullet's form and in parry's, and its extent in `f64`.

use cullet::{Aabb, Capsule, Cylinder, Hull, Obb, Shape, Sphere, Triangle};
use glam::{Affine3A, DVec3, Quat, Vec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use crate::rng::Rng;

pub const KINDS: [&str; 7] =
    ["sphere", "box", "turned box", "capsule", "triangle", "hull", "cylinder"];

pub struct Body {
    pub ours: Shape,
    pub theirs: SharedShape,
    pub pose: Pose,
    /// It is the hull of these local points, grown by a ball and by a disc around the local y.
    points: Vec<Vec3>,
    radii: [f32; 2],
}

impl Body {
    /// About a unit across, and within a unit of the origin.
    pub fn new(rng: &mut Rng, kind: usize) -> Self {
        let (center, half) =
            (Vec3::from(rng.in_cube()) * 0.6, Vec3::from(rng.in_cube()) * 0.25 + 0.35);
        let rotation = if KINDS[kind] == "box" { Quat::IDENTITY } else { rng.rotation() };
        let (axis, place) = (Vec3::Y * half.y, |point: Vec3| center + rotation * point);
        let corners = || {
            (0..8)
                .map(|bits| {
                    half * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))
                })
                .collect()
        };
        let mut cloud = |count| -> Vec<Vec3> {
            (0..count).map(|_| Vec3::from(rng.direction()) * half * 1.5).collect()
        };
        let cuboid = || SharedShape::cuboid(half.x, half.y, half.z);
        let (ours, theirs, points, radii): (Shape, _, _, _) = match KINDS[kind] {
            "sphere" => (
                Sphere::new(center, half.x).into(),
                SharedShape::ball(half.x),
                vec![Vec3::ZERO],
                [half.x, 0.0],
            ),
            "box" => {
                (Aabb::new(center - half, center + half).into(), cuboid(), corners(), [0.0; 2])
            }
            "turned box" => {
                (Obb::new(center, half, rotation).into(), cuboid(), corners(), [0.0; 2])
            }
            "capsule" => {
                let ours = Capsule::new(place(-axis), place(axis), half.x);
                (
                    ours.into(),
                    SharedShape::capsule_y(half.y, half.x),
                    vec![-axis, axis],
                    [half.x, 0.0],
                )
            }
            "triangle" => {
                let it = cloud(3);
                let ours = Triangle::new(place(it[0]), place(it[1]), place(it[2]));
                (ours.into(), SharedShape::triangle(it[0], it[1], it[2]), it, [0.0; 2])
            }
            "hull" => {
                let (it, transform) =
                    (cloud(16), Affine3A::from_rotation_translation(rotation, center));
                let ours = Hull::new(it.iter().copied())
                    .expect("it is finite")
                    .placed(&transform.to_cols_array());
                (ours.into(), SharedShape::convex_hull(&it).expect("it has a volume"), it, [0.0; 2])
            }
            _ => {
                let ours = Cylinder::new(center, rotation * Vec3::Y, half.y, half.x);
                (
                    ours.into(),
                    SharedShape::cylinder(half.y, half.x),
                    vec![-axis, axis],
                    [0.0, half.x],
                )
            }
        };
        Self { ours, theirs, pose: Pose::from_parts(center, rotation), points, radii }
    }

    /// How far it reaches along a unit vector.
    pub fn reach(&self, direction: DVec3) -> f64 {
        let local = self.pose.rotation.as_dquat().normalize().inverse() * direction;
        let farthest =
            self.points.iter().map(|point| point.as_dvec3().dot(local)).fold(f64::MIN, f64::max);
        let [ball, disc] = self.radii.map(f64::from);
        self.pose.translation.as_dvec3().dot(direction)
            + farthest
            + ball
            + disc * local.x.hypot(local.z)
    }
}
