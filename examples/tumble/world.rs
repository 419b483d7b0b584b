//! A physics step: all that an engine asks of the library.

use std::mem;
use std::time::{Duration, Instant};

use cullet::{
    Broadphase, Error, Manifolds, PairOptions, Properties, Queries, Scene, Shape, reference,
};

use crate::body::Body;
use crate::solver::Solver;

pub const STEPS_PER_SECOND: usize = 60;

/// Shapes that are this many metres apart already have contacts, of negative depth. The solver lets
/// such a gap close and no more, so a slow body lands without sinking in first. One that goes
/// farther in a step does sink in, and is pushed back out.
const MARGIN: f32 = 0.04;

pub const STAGES: [&str; 4] = ["solver", "scene", "broadphase", "contacts"];

/// Layers. Bodies collide with both, and light passes through glass.
pub const OPAQUE: u64 = 1;
pub const GLASS: u64 = 2;

/// What an engine keeps from one step to the next.
#[derive(Default)]
pub struct World {
    /// A body's index is its id in the scene. The scenery has the ids that follow.
    pub bodies: Vec<Body>,
    pub scene: Scene,
    pub broadphase: Broadphase,
    pairs: Vec<[u32; 2]>,
    pub manifolds: Manifolds,
    pub solver: Solver,
}

impl World {
    /// `scenery` is the shapes that never move, each with its layer.
    pub fn new(bodies: Vec<Body>, scenery: impl IntoIterator<Item = (Shape, u64)>) -> Self {
        let on = |layer| Properties::new().with_layers(layer);
        let moving = bodies.iter().map(|body| (body.shape(), on(OPAQUE)));
        // The broadphase never pairs two static objects.
        let fixed = scenery.into_iter().map(|(shape, layer)| (shape, on(layer).with_static(true)));
        let objects = (0..).zip(moving.chain(fixed));
        let scene = objects.map(|(id, (shape, properties))| (id, shape, properties)).collect();
        Self { bodies, scene, ..Self::default() }
    }

    /// Moves the bodies and finds their new contacts. Returns how long each of the [`STAGES`] took.
    pub fn step(&mut self) -> Result<[Duration; 4], Error> {
        let mut clock = Instant::now();
        let mut lap = || mem::replace(&mut clock, Instant::now()).elapsed();

        self.solver.advance(&mut self.bodies, &self.manifolds, 1.0 / STEPS_PER_SECOND as f32);
        let solver = lap();

        self.scene.edit().set_all(|id| self.bodies.get(id as usize).map(Body::shape));
        let scene = lap();

        self.broadphase.update(&self.scene, &PairOptions::new().contact_distance(MARGIN))?;
        // A solver's result depends on the order of its contacts, and that of pairs on the tree.
        self.pairs.clear();
        self.pairs.extend_from_slice(self.broadphase.pairs());
        self.pairs.sort_unstable();
        let broadphase = lap();

        self.scene.contacts_of(&self.pairs, MARGIN, &mut self.manifolds);
        Ok([solver, scene, broadphase, lap()])
    }

    /// Whether the naive loops find the same pairs and manifolds, bit for bit.
    pub fn agrees_with_reference(&self) -> bool {
        let mut expected = reference::pairs(self.scene.iter(), MARGIN);
        expected.retain(|&[lower, _]| (lower as usize) < self.bodies.len());
        self.pairs == expected
            && *self.manifolds == reference::contacts_of(|id| self.scene.get(id), &expected, MARGIN)
    }
}
