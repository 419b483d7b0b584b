//! A `Crowd` in a `Scene` that holds the level's mesh.

use cullet::{Capsule, Character, Controller, Crowd, Error, Mesh, Scene};
use glam::{Vec3, Vec3A};

use crate::bench::Bench;
use crate::workloads::Walk;

pub fn run(bench: &Bench) {
    let Some((mesh, walk)) = bench.level() else { return };
    let vertices: Vec<_> = mesh.vertices.iter().map(Vec3A::to_array).collect();
    let mesh = Mesh::new(&vertices, &mesh.indices).expect("the file was checked");
    let (level, mut crowd): (Scene, _) = ([(0, &mesh)].into_iter().collect(), Crowd::new());
    let controller = controller().expect("the settings are sound");
    bench.walk("cullet", &walk, Character::new(walk.spawn), |characters, wanted, out| {
        let strides = crowd.step(&level, characters, wanted, |_| &controller);
        for ((out, stride), character) in out.iter_mut().zip(strides).zip(characters) {
            *out = (stride.moved.into(), character.is_grounded());
        }
    });
}

fn controller() -> Result<Controller, Error> {
    let body =
        Capsule::new(Vec3::Y * Walk::RADIUS, Vec3::Y * (Walk::HEIGHT - Walk::RADIUS), Walk::RADIUS);
    Controller::new(body)?
        .with_skin(Walk::SKIN)?
        .with_step(Walk::STEP)?
        .with_snap(Walk::STEP)?
        .with_slope(Walk::SLOPE)
}
