//! The `character` group: a crowd that walks through a level.

use glam::Vec3;

use super::{Bench, Check, Group};
use crate::workloads::{Mesh, Surface, Walk};

/// How far a character went in a step, and whether it ended on the ground.
pub type Stepped = (Vec3, bool);

impl Bench<'_> {
    /// The scene's mesh, if it has one with a spawn point and the group was asked for.
    pub fn level(&self) -> Option<(&Mesh, Walk)> {
        match &self.scene.surface {
            Some(Surface::Mesh(mesh, _)) if self.wants(Group::Character) => {
                Some((mesh, Walk::new(&self.scene.name)?))
            }
            _ => None,
        }
    }

    /// Times `step`, which moves each of some characters by its displacement. They all begin as
    /// `start`.
    pub fn walk<C: Copy>(
        &self,
        contender: &str,
        walk: &Walk,
        start: C,
        mut step: impl FnMut(&mut [C], &[Vec3], &mut [Stepped]),
    ) {
        self.measure("walk", contender, 1, Walk::CHARACTERS * Walk::STEPS, || {
            let (mut characters, mut walked) = ([start; Walk::CHARACTERS], 0.0);
            let (mut wanted, mut stepped) =
                ([Vec3::ZERO; Walk::CHARACTERS], [(Vec3::ZERO, true); Walk::CHARACTERS]);
            for ways in (0..Walk::STEPS).map(|step| &walk.ways[step / Walk::STRETCH]) {
                for ((wanted, way), &(_, is_grounded)) in wanted.iter_mut().zip(ways).zip(&stepped)
                {
                    *wanted = way.with_y(if is_grounded { 0.0 } else { wanted.y } - Walk::GRAVITY);
                }
                step(&mut characters, &wanted, &mut stepped);
                walked += stepped
                    .iter()
                    .filter(|it| it.1)
                    .map(|it| f64::from(it.0.with_y(0.0).length()))
                    .sum::<f64>();
            }
            Check { count: walked.round() as u64, sum: walked }
        });
    }
}
