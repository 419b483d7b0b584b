//! A physics step's collision pipeline on boxes that tumble in a room: world bounds, broadphase,
//! narrow phase and events. Every frame is checked against the reference.
//!
//! ```sh
//! cargo run --release --example tumble
//! ```

use std::collections::BTreeSet;
use std::error::Error;
use std::time::{Duration, Instant};

use cullet::{
    Aabbs, Broadphase, Obb, Obbs, PairOptions, Pairs, Queries, Scene, SimdLevel, reference,
};
use glam::{Quat, Vec3};

const BODIES: usize = 2_000;
const FRAMES: usize = 60;
/// From the room's centre to its walls.
const ROOM: f32 = 16.0;
/// In seconds.
const STEP: f32 = 1.0 / 60.0;

const STAGES: [&str; 4] = ["world bounds", "broadphase", "narrow phase", "contact events"];

struct Body {
    position: Vec3,
    rotation: Quat,
    half_size: Vec3,
    velocity: Vec3,
    spin: Vec3,
}

impl Body {
    /// `random` gives vectors with components between -1 and 1.
    fn new(mut random: impl FnMut() -> Vec3) -> Self {
        Self {
            position: random() * ROOM,
            rotation: Quat::from_scaled_axis(random() * 3.0),
            half_size: random() * 0.4 + 0.5,
            velocity: random() * 4.0,
            spin: random() * 3.0,
        }
    }

    /// Bodies bounce off the walls and pass through each other.
    fn advance(&mut self) {
        let leaving = self.position.abs().cmpgt(Vec3::splat(ROOM));
        self.velocity =
            Vec3::select(leaving, self.velocity.copysign(-self.position), self.velocity);
        self.position += self.velocity * STEP;
        self.rotation = (Quat::from_scaled_axis(self.spin * STEP) * self.rotation).normalize();
    }

    fn shape(&self) -> Obb {
        Obb::new(self.position, self.half_size, self.rotation)
    }
}

/// What an engine keeps from one step to the next.
#[derive(Default)]
struct Pipeline {
    shapes: Obbs,
    bounds: Aabbs,
    scene: Scene,
    broadphase: Broadphase,
    contacts: Pairs,
    /// The contacts of the step before, sorted.
    last: Vec<[u32; 2]>,
    /// How many contacts began and ended in this step.
    contact_events: [usize; 2],
}

impl Pipeline {
    /// Returns how long each of the [`STAGES`] took.
    fn step(&mut self, bodies: &[Body]) -> Result<[Duration; 4], cullet::Error> {
        let mut clock = Instant::now();
        let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed();

        self.shapes.refill(bodies.iter().map(Body::shape));
        self.bounds.refill_bounds(&self.shapes);
        let bounding = lap();

        self.scene.edit().extend((0..).zip(self.bounds.iter()));
        self.broadphase.update(&self.scene, &PairOptions::new())?;
        let candidates = self.broadphase.events().pairs;
        let broad = lap();

        self.shapes.filter_pairs(candidates, &mut self.contacts);
        let narrow = lap();

        // The broadphase's events are of bounds. A scene that held the oriented boxes would give
        // those of contacts, and leave no narrow phase to the caller.
        self.contacts.sort_unstable();
        let lasting =
            self.contacts.iter().filter(|pair| self.last.binary_search(pair).is_ok()).count();
        self.contact_events = [self.contacts.len() - lasting, self.last.len() - lasting];
        self.last.clear();
        self.last.extend_from_slice(&self.contacts);
        Ok([bounding, broad, narrow, lap()])
    }

    /// Compares with the naive loops. `replayed` holds the pairs that the events have led to.
    fn is_right(&mut self, replayed: &mut BTreeSet<[u32; 2]>) -> bool {
        let events = self.broadphase.events();
        let balanced = events.ended.iter().all(|pair| replayed.remove(pair))
            && events.began.iter().all(|&pair| replayed.insert(pair));
        let candidates =
            reference::pairs((0..).zip(self.shapes.iter().map(|obb| obb.bounds())), 0.0);
        balanced
            && replayed.iter().eq(&candidates)
            && *self.contacts == reference::filter_pairs(|id| self.shapes.get(id), &candidates)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut state = 1u64;
    let mut signed_unit = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    let mut random = || Vec3::new(signed_unit(), signed_unit(), signed_unit());
    let mut bodies: Vec<_> = (0..BODIES).map(|_| Body::new(&mut random)).collect();

    println!("{BODIES} tumbling boxes, on {}\n", SimdLevel::best());
    println!("frame  candidates  began  ended    contacts  began  ended");
    let (mut pipeline, mut replayed, mut times) =
        (Pipeline::default(), BTreeSet::new(), Vec::new());
    for frame in 0..=FRAMES {
        bodies.iter_mut().for_each(Body::advance);
        times.push(pipeline.step(&bodies)?);
        if !pipeline.is_right(&mut replayed) {
            return Err(format!("frame {frame} differs from the reference").into());
        }
        if frame % 10 == 0 {
            let events = pipeline.broadphase.events();
            let [candidates, met, parted] =
                [events.pairs, events.began, events.ended].map(<[_]>::len);
            let (contacts, [began, ended]) = (pipeline.contacts.len(), pipeline.contact_events);
            println!(
                "{frame:5} {candidates:11} {met:6} {parted:6} {contacts:11} {began:6} {ended:6}"
            );
        }
    }

    println!("\nstage           median µs");
    for (index, stage) in STAGES.iter().enumerate() {
        times.sort_by_key(|laps| laps[index]);
        println!("{stage:15} {:9.1}", times[times.len() / 2][index].as_secs_f64() * 1e6);
    }
    println!("\nEvery frame agrees with the reference.");
    Ok(())
}
