//! A frame's views in one call.

use cullet::{Obb, Scene, Seen, View, Visibility};
use glam::Vec3A;

use super::{scene, to_frustum, to_obb, to_plane};
use crate::bench::{Bench, Frame};
use crate::workloads::{self, NEAR, Placed};

struct Engine {
    half_extents: Vec<Vec3A>,
    scene: Scene,
    views: Vec<View>,
    visibility: Visibility,
}

pub fn run(bench: &Bench) {
    bench.views(scene::NAME, Engine::new, Engine::step, |engine| {
        engine.visibility.views().iter().map(Seen::ids).collect()
    });
}

impl Engine {
    fn new(placed: &[Placed]) -> Self {
        Self {
            half_extents: placed.iter().map(|placed| placed.half_extents).collect(),
            scene: (0..).zip(placed.iter().map(to_obb)).collect(),
            views: Vec::new(),
            visibility: Visibility::new(),
        }
    }

    fn step(&mut self, Frame { transforms, moved, views }: Frame) {
        let obb = |id: u32| -> Obb {
            let (half_extents, transform) =
                (self.half_extents[id as usize], transforms[id as usize]);
            to_obb(&Placed { half_extents, transform })
        };
        if moved.len() == transforms.len() {
            self.scene.edit().set_all(|id| Some(obb(id)));
        } else {
            self.scene.edit().extend(moved.iter().map(|&id| (id, obb(id))));
        }

        self.views.clear();
        self.views.push(View::frustum(to_frustum(&views.camera)));
        self.views.extend(views.cascades.iter().map(to_cascade));
        for light in &views.lights {
            let faces = View::point_light(light.position, light.range);
            self.views.extend(faces.expect("the workload's lights are valid"));
        }
        self.scene.cull_views(&self.views, &mut self.visibility);
    }
}

fn to_cascade(planes: &workloads::Frustum) -> View {
    let mut planes = planes.map(to_plane);
    planes[NEAR] = planes[NEAR + 1];
    let frustum = cullet::Frustum::from_planes(&planes[..=NEAR]);
    View::frustum(frustum.expect("the workload's planes are valid"))
}
