//! A frame's views in one call.

use cullet::{Instances, Obb, Scene, Seen, View, Visibility};
use glam::{Affine3A, Vec3A};

use super::{flat, scene, to_frustum, to_obb, to_plane};
use crate::bench::{Bench, Frame};
use crate::workloads::{self, NEAR, Placed, Views};

pub fn run(bench: &Bench) {
    let start =
        |placed: &[Placed]| (Engine::new(placed), (0..).zip(placed.iter().map(to_obb)).collect());
    bench.views(
        scene::NAME,
        start,
        |(engine, scene), frame| engine.step(scene, frame),
        |(engine, _)| engine.lists(),
    );
    bench.views(flat::NAME, Engine::new, Engine::step_flat, Engine::lists);
}

struct Engine {
    half_extents: Vec<Vec3A>,
    views: Vec<View>,
    visibility: Visibility,
}

impl Engine {
    fn new(placed: &[Placed]) -> Self {
        Self {
            half_extents: placed.iter().map(|placed| placed.half_extents).collect(),
            views: Vec::new(),
            visibility: Visibility::new(),
        }
    }

    fn lists(&self) -> Vec<&[u32]> {
        self.visibility.views().iter().map(Seen::ids).collect()
    }

    fn step(&mut self, scene: &mut Scene, Frame { transforms, moved, views }: Frame) {
        let obb = obbs(&self.half_extents, transforms);
        if moved.len() == transforms.len() {
            scene.edit().set_all(|id| Some(obb(id)));
        } else {
            scene.edit().extend(moved.iter().map(|&id| (id, obb(id))));
        }
        scene.cull_views(to_views(views, &mut self.views), &mut self.visibility);
    }

    /// Culls the engine's own arrays.
    fn step_flat(&mut self, Frame { transforms, views, .. }: Frame) {
        let instances = Instances::new(transforms.len(), obbs(&self.half_extents, transforms));
        instances.cull_views(to_views(views, &mut self.views), &mut self.visibility);
    }
}

fn obbs(half_extents: &[Vec3A], transforms: &[Affine3A]) -> impl Fn(u32) -> Obb {
    |id| {
        to_obb(&Placed {
            half_extents: half_extents[id as usize],
            transform: transforms[id as usize],
        })
    }
}

fn to_views<'a>(views: &Views, out: &'a mut Vec<View>) -> &'a [View] {
    out.clear();
    out.push(View::frustum(to_frustum(&views.camera)));
    out.extend(views.cascades.iter().map(to_cascade));
    for light in &views.lights {
        let faces = View::point_light(light.position, light.range);
        out.extend(faces.expect("the workload's lights are valid"));
    }
    out
}

fn to_cascade(planes: &workloads::Frustum) -> View {
    let mut planes = planes.map(to_plane);
    planes[NEAR] = planes[NEAR + 1];
    let frustum = cullet::Frustum::from_planes(&planes[..=NEAR]);
    View::frustum(frustum.expect("the workload's planes are valid"))
}
