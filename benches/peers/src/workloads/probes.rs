//! What the `meshes` group asks of a mesh besides the scene's rays. D is the mesh's diagonal.

use glam::Vec3A;

use super::contacts::Pose;
use super::rng::Rng;
use super::{Aabb, Mesh, QUERIES, Ray, Triangle};

const INSTANCES: usize = 1000;
/// The number of points, of sweeps and of resting capsules.
const PROBES: usize = 20_000;

/// The size of an upright capsule.
#[derive(Clone, Copy)]
pub struct Upright {
    pub half_axis: f32,
    pub radius: f32,
}

impl Upright {
    pub fn ends(self, center: Vec3A) -> [Vec3A; 2] {
        [center - Vec3A::Y * self.half_axis, center + Vec3A::Y * self.half_axis]
    }

    /// Its half extents, with `margin` all round.
    pub fn reach(self, margin: f32) -> Vec3A {
        Vec3A::Y * self.half_axis + self.radius + margin
    }
}

pub struct Probes {
    /// Copies of the mesh, turned at random, with their centres in a cube of side 6 D.
    pub instances: Vec<Pose>,
    /// From random points of that cube, in random directions.
    pub instance_rays: Vec<Ray>,
    /// Random points of the bounds.
    pub points: Vec<Vec3A>,
    /// D / 50: how near a point must be to count, and the length of a sweep.
    pub near: f32,
    /// D / 80 tall in all, and D / 400 in radius.
    pub capsule: Upright,
    /// The centre of a capsule that is clear of the mesh, and its move.
    pub sweeps: Vec<[Vec3A; 2]>,
    /// The centres of capsules that touch or nearly touch the mesh.
    pub resting: Vec<Vec3A>,
    /// The margin of their contacts.
    pub margin: f32,
}

impl Probes {
    pub fn new(mesh: &Mesh) -> Result<Self, String> {
        let triangles: Vec<_> = mesh.triangles().collect();
        let bounds = mesh.bounds();
        let diagonal = bounds.min.distance(bounds.max);
        let (near, radius) = (diagonal / 50.0, diagonal / 400.0);
        let capsule = Upright { half_axis: diagonal / 160.0 - radius, radius };

        let rng = &mut Rng::new(triangles.len() as u64);
        let instance = |_| {
            let rotation = rng.rotation();
            let position = rng.in_cube() * 3.0 * diagonal - rotation * bounds.center();
            Pose { position: position.into(), rotation }
        };
        let instances = (0..INSTANCES).map(instance).collect();
        let ray = |_| Ray::new(rng.in_cube() * 3.0 * diagonal, rng.direction());
        let instance_rays = (0..QUERIES).map(ray).collect();

        let mut in_bounds = |_| bounds.center() + rng.in_cube() * bounds.half_extents();
        let points = (0..PROBES).map(&mut in_bounds).collect();
        let mut starts: Vec<_> = (0..2 * PROBES).map(in_bounds).collect();
        keep_clear(&mut starts, capsule, &triangles);
        let starts = starts.get(..PROBES).ok_or("too little free space to start sweeps from")?;
        let sweeps = starts.iter().map(|&start| [start, rng.direction() * near]).collect();

        let resting = resting(rng, capsule, &triangles)?;
        let margin = 0.1 * radius;
        Ok(Self { instances, instance_rays, points, near, capsule, sweeps, resting, margin })
    }
}

/// Drops the `centers` at which a row of balls that encloses the capsule touches a triangle.
fn keep_clear(centers: &mut Vec<Vec3A>, capsule: Upright, triangles: &[Triangle]) {
    const STEPS: u8 = 8;
    let step = 2.0 * capsule.half_axis / f32::from(STEPS);
    let ball_radius = capsule.radius.hypot(step);
    let reach = capsule.reach(ball_radius - capsule.radius);
    let touches = |triangle: &Triangle, center| {
        let [foot, _] = capsule.ends(center);
        let mut balls = (0..=STEPS).map(|ball| foot + Vec3A::Y * step * f32::from(ball));
        balls.any(|ball| triangle.closest_point(ball).distance(ball) <= ball_radius)
    };

    let mut by_x: Vec<_> = centers.iter().copied().enumerate().collect();
    by_x.sort_by(|(_, a), (_, b)| a.x.total_cmp(&b.x));
    let mut is_clear = vec![true; centers.len()];
    for triangle in triangles {
        let bounds = triangle.bounds();
        let slab = [bounds.min.x - reach.x, bounds.max.x + reach.x];
        let [first, end] = slab.map(|x| by_x.partition_point(|(_, center)| center.x < x));
        for &(index, center) in &by_x[first..end] {
            if bounds.overlaps(&Aabb::around(center, reach)) && touches(triangle, center) {
                is_clear[index] = false;
            }
        }
    }
    let mut is_clear = is_clear.into_iter();
    centers.retain(|_| is_clear.next() == Some(true));
}

/// Each capsule's nearest point to a triangle's plane is -0.1 to 0.3 radii in front of a point of
/// that triangle. Those points are uniform by area.
fn resting(rng: &mut Rng, capsule: Upright, triangles: &[Triangle]) -> Result<Vec<Vec3A>, String> {
    let mut total = 0.0;
    let add_area = |triangle: &Triangle| {
        total += f64::from(triangle.normal().length());
        total
    };
    let totals: Vec<_> = triangles.iter().map(add_area).collect();
    if !total.is_normal() {
        return Err("the mesh's area is zero, or too large".into());
    }
    let center = |_| {
        let share = f64::from(rng.unit()) * total;
        let triangle = &triangles[totals.partition_point(|&total| total <= share)];
        let (normal, gap) = (triangle.normal().normalize(), 0.4 * rng.unit() - 0.1);
        let end = triangle.random_point(rng) + normal * capsule.radius * (1.0 + gap);
        end + Vec3A::Y * capsule.half_axis.copysign(normal.y)
    };
    Ok((0..PROBES).map(center).collect())
}
