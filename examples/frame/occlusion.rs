//! What cameras see of a level whose objects are all solid, checked against rays.

use std::time::Instant;

use cullet::{Error, Properties, Queries, Scene, Shape, View, Visibility};

use crate::camera::Camera;
use crate::cameras::Workload;
use crate::object::Object;

/// How far the occluder of a box on the ground goes on below it.
const SUNK: f32 = 10.0;

/// The level as a scene of occluders. The ground is its lowest point. To `cameras` above that,
/// nothing shows through the ground, so what stands on it may as well go on below.
pub fn solid_scene<'a, T: Object>(
    objects: &[T],
    mut cameras: impl Iterator<Item = &'a Camera>,
) -> Scene {
    let solid = Properties::new().with_occludes(true);
    let mut scene: Scene =
        (0..).zip(objects).map(|(id, object)| (id, object.shape(), solid)).collect();
    let ground = scene.bounds().min[1];
    if cameras.all(|camera| camera.eye.y > ground) {
        let mut edit = scene.edit();
        for (id, object) in (0..).zip(objects) {
            if let Shape::Aabb(mut aabb) = object.shape()
                && aabb.min[1] == ground
            {
                aabb.min[1] -= SUNK;
                edit.set_occluder(id, aabb);
            }
        }
    }
    scene
}

/// The ids in a camera's frustum, and those of them that occlusion culling keeps. Both ascend.
pub fn cull(scene: &Scene, camera: &Camera) -> Result<[Vec<u32>; 2], Error> {
    let (view, mut visibility) = (View::frustum(camera.frustum()?), Visibility::new());
    scene.query().sorted().cull_views(&[view.clone(), view.with_occlusion()?], &mut visibility);
    Ok([0, 1].map(|index| visibility.views()[index].ids().to_vec()))
}

/// The median microseconds from a camera's numbers to its ids.
fn time(scene: &Scene, camera: &Camera) -> Result<f64, Error> {
    let (mut visibility, mut times) = (Visibility::new(), [0.0; 9]);
    for time in &mut times {
        // Otherwise the visibility would know the answer from the call before.
        scene.cull_views(&[], &mut visibility);
        let start = Instant::now();
        scene.cull_views(&[View::frustum(camera.frustum()?).with_occlusion()?], &mut visibility);
        *time = start.elapsed().as_secs_f64() * 1e6;
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// Means over a workload's cameras.
#[derive(Debug, Default)]
pub struct Tally {
    pub in_frustum: f64,
    pub kept: f64,
    /// Those in the frustum that a pixel's ray meets first, and how many of them were not kept.
    pub visible: f64,
    pub lost: f64,
    pub micros: f64,
}

/// Runs a workload's cameras on `scene`, and finds what is visible in `truth` on a screen so many
/// pixels high.
pub fn tally(
    scene: &Scene,
    truth: &Scene,
    workload: &Workload,
    height: usize,
) -> Result<Tally, Error> {
    let (mut tally, share) = (Tally::default(), 1.0 / workload.cameras.len() as f64);
    let mut hits = Vec::new();
    for camera in &workload.cameras {
        let [in_frustum, kept] = cull(scene, camera)?;
        tally.micros += time(scene, camera)? * share;
        truth.query().parallel().cast_each(&camera.pixel_rays(height), &mut hits);
        let mut visible: Vec<u32> = hits.iter().flatten().map(|hit| hit.id).collect();
        visible.dedup();
        visible.sort_unstable();
        visible.dedup();
        visible.retain(|id| in_frustum.binary_search(id).is_ok());
        tally.lost +=
            visible.iter().filter(|id| kept.binary_search(id).is_err()).count() as f64 * share;
        tally.in_frustum += in_frustum.len() as f64 * share;
        tally.kept += kept.len() as f64 * share;
        tally.visible += visible.len() as f64 * share;
    }
    Ok(tally)
}

#[cfg(test)]
mod tests {
    use cullet::Aabb;

    use super::*;

    #[test]
    fn what_is_hidden_is_counted_and_so_is_what_a_false_occluder_loses() {
        let house = |x: f32, z: f32, side: f32| {
            Aabb::new([x - side, 0.0, z - side], [x + side, 2.0 * side, z + side])
        };
        let houses = [
            house(0.0, -20.0, 3.0),
            house(0.0, -90.0, 2.0),
            house(30.0, -50.0, 2.0),
            house(0.0, 50.0, 2.0),
        ];
        let table = "workload\tx\ty\tz\tyaw\tpitch\nstreet\t0\t2\t0\t0\t0\nbelow\t0\t-12\t0\t0\t0.1\nabove\t0\t99\t-50\t0\t-1.5708";
        let workloads = crate::cameras::parse(table).unwrap();
        let truth = solid_scene(&houses, workloads[1].cameras.iter());
        let counts = |scene: &Scene, workload| {
            let Tally { in_frustum, kept, visible, lost, .. } =
                tally(scene, &truth, workload, 90).unwrap();
            [in_frustum, kept, visible, lost]
        };
        let mut scene = solid_scene(&houses, workloads[0].cameras.iter());
        assert_eq!(counts(&scene, &workloads[0]), [3.0, 2.0, 2.0, 0.0]);
        assert_eq!(counts(&truth, &workloads[1]), [3.0, 3.0, 3.0, 0.0]);
        assert_eq!(counts(&scene, &workloads[2]), [3.0, 3.0, 3.0, 0.0]);
        scene.edit().set_occluder(0, Aabb::new([-99.0, -99.0, -21.0], [99.0, 99.0, -20.0]));
        assert_eq!(counts(&scene, &workloads[0]), [3.0, 1.0, 2.0, 1.0]);
    }
}
