//! Runs a world, measures it, and holds the figures to their limits.

use std::fmt;

use cullet::{Error, Manifold};

use crate::body::Body;
use crate::world::{STAGES, STEPS_PER_SECOND, World};

/// The reference is slow, so it checks one step in this many.
const CHECK_EVERY: usize = 50;

/// What counts as rest: millimetres per second, and millimetres of overlap.
const FASTEST: f32 = 1.0;
const DEEPEST: f32 = 10.0;

/// A world after its run.
pub struct Trial {
    pub world: World,
    steps: usize,
    figures: Vec<Figure>,
}

struct Figure {
    name: String,
    value: f32,
    unit: &'static str,
    limit: Option<f32>,
}

impl Figure {
    fn holds(&self) -> bool {
        self.limit.is_none_or(|limit| self.value <= limit)
    }
}

impl Trial {
    /// Takes `steps` steps. Throughout the last second the world should be at rest.
    pub fn run(mut world: World, steps: usize) -> Result<Self, Error> {
        let (mut times, mut ids, mut differences) = (Vec::new(), Vec::new(), 0);
        let (mut speed, mut depth, mut landing) = (0.0, 0.0, 0.0);
        for left in (0..steps).rev() {
            times.push(world.step()?);
            ids.push([world.solver.carried_over, world.solver.contacts]);
            if left % CHECK_EVERY == 0 && !world.agrees_with_reference() {
                differences += 1;
            }
            let deepest = world.manifolds.iter().map(Manifold::depth).fold(0.0, greater);
            landing = greater(landing, deepest);
            if left < STEPS_PER_SECOND {
                speed = world.bodies.iter().map(Body::speed).fold(speed, greater);
                depth = greater(depth, deepest);
            }
        }

        let mut trial = Self { world, steps, figures: Vec::new() };
        for (index, stage) in STAGES.iter().enumerate() {
            times.sort_by_key(|laps| laps[index]);
            let median = times[steps / 2][index].as_secs_f32();
            trial.note(&format!("median time, {stage}"), median * 1e6, "µs", None);
        }
        let last_second = &ids[steps.saturating_sub(STEPS_PER_SECOND)..];
        trial.note("contact ids carried over, all steps", percent(&ids), "%", None);
        trial.note("contact ids carried over, last second", percent(last_second), "%", None);
        let checks = format!("steps unlike the reference, of {}", steps.div_ceil(CHECK_EVERY));
        trial.note(&checks, differences as f32, "", Some(0.0));
        trial.note("greatest speed, last second", speed * 1e3, "mm/s", Some(FASTEST));
        trial.note("deepest overlap, all steps", landing * 1e3, "mm", None);
        trial.note("deepest overlap, last second", depth * 1e3, "mm", Some(DEEPEST));
        Ok(trial)
    }

    /// Adds a figure. The trial fails if it is above its `limit`.
    pub fn note(&mut self, name: &str, value: f32, unit: &'static str, limit: Option<f32>) {
        self.figures.push(Figure { name: name.into(), value, unit, limit });
    }

    pub fn passed(&self) -> bool {
        self.figures.iter().all(Figure::holds)
    }
}

/// Unlike `f32::max`, it does not hide a NaN.
fn greater(a: f32, b: f32) -> f32 {
    if a > b || a.is_nan() { a } else { b }
}

/// The sum of the parts, as a share of the sum of the wholes.
fn percent(counts: &[[usize; 2]]) -> f32 {
    let [part, whole] = [0, 1].map(|k| counts.iter().map(|count| count[k]).sum::<usize>());
    100.0 * part as f32 / whole.max(1) as f32
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let World { bodies, manifolds, solver, .. } = &self.world;
        let (bodies, pairs, points) = (bodies.len(), manifolds.len(), solver.contacts);
        writeln!(f, "{bodies} bodies, {} steps, {points} contacts in {pairs} pairs", self.steps)?;
        for figure @ Figure { name, value, unit, limit } in &self.figures {
            let decimals = if unit.is_empty() { 0 } else { 2 };
            let verdict = if figure.holds() { "" } else { "  FAILED" };
            let limit = limit.map(|limit| format!("at most {limit}")).unwrap_or_default();
            let line = format!("  {name:38} {value:8.decimals$} {unit:5} {limit}{verdict}");
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
