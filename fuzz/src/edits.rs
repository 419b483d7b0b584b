//! Bytes as changes to a scene.

use cullet::Shape;
use glam::Vec3;

use crate::common::{Form, Probe, grazing, placed, position};
use crate::input::Input;
use crate::model::{Change, Model};

/// Either side of a full leaf and of a full node, and enough for a tree of four levels.
const RUNS: [u32; 16] = [2, 3, 5, 8, 15, 16, 17, 17, 33, 40, 70, 120, 257, 300, 700, 3600];

/// The next change of a commit, or `None` at its end. A shape may graze one of `probes`.
pub fn change(input: &mut Input, model: &mut Model, probes: &[Probe]) -> Option<Change> {
    let ids = model.mix.ids;
    Some(match input.below(20) {
        0..5 => return None,
        5..8 => Change::Set(ids(input.index()), input.shape()),
        8 => Change::SetWith(ids(input.index()), input.shape(), input.properties()),
        9 => Change::SetProperties(ids(input.index()), input.properties()),
        10 => Change::Remove(ids(input.index())),
        11 => {
            let (probe, form) = (probes.get(input.below(16)), input.pick(&Form::ALL));
            let shape = probe.and_then(|probe| grazing(&mut input.world(), form, probe));
            Change::Set(ids(input.index()), shape.unwrap_or_else(|| input.shape()))
        }
        12 => Change::RemoveEach(run(input).map(ids).collect()),
        13 | 14 => Change::Extend(run(input).map(|index| (ids(index), model.shape())).collect()),
        15 => {
            let shapes = lattice(input);
            Change::Extend(run(input).map(ids).zip(shapes).collect())
        }
        16 => {
            let (step, delta) = (input.pick(&[1, 2, 7, 100]), input.delta());
            let other = input.flag().then(|| input.shape());
            let mut objects = model.shapes();
            for (_, shape) in objects.iter_mut().step_by(step) {
                *shape = other.clone().unwrap_or_else(|| placed(&*shape, position(shape) + delta));
            }
            Change::SetAll(objects.into_iter().collect())
        }
        17 => model.small_change(),
        18 => model.large_change(),
        _ if input.below(4) == 0 => Change::Clear,
        _ => model.shaken(1000),
    })
}

/// The numbers of some objects.
fn run(input: &mut Input) -> impl Iterator<Item = u32> + use<> {
    let (first, step) = (input.index(), input.pick(&[1, 1, 2, 5]));
    (0..input.pick(&RUNS)).map(move |count| first + count * step)
}

/// Copies of a shape in a heap, a row, a sheet or a block.
fn lattice(input: &mut Input) -> impl Iterator<Item = Shape> + use<> {
    let (shape, pitch, side) = (input.shape(), input.delta(), input.pick(&[2, 7, 16, 64, 4096]));
    (0..).map(move |index: u32| {
        let cell = [index % side, index / side % side, index / side / side].map(|k| k as f32);
        placed(&shape, position(&shape) + Vec3::from(cell) * pitch)
    })
}
