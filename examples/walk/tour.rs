//! A crowd in a level, and the record of where it went.

use std::fmt;
use std::time::{Duration, Instant};

use cullet::{
    Aabb, Character, Controller, Crowd, Error, Manifolds, Properties, Queries, Scene, Shape,
};
use glam::Vec3;

use super::check::{self, body};
use super::walker::{TICK, Walker};

/// The layers of the level and of the characters.
pub const LEVEL: u64 = 1;
const PEOPLE: u64 = 2;

/// An object of the level, and its shape after some seconds.
pub type Platform = (u32, Box<dyn Fn(f32) -> Shape>);

/// Where one character has been.
#[derive(Default)]
pub struct Track {
    /// Its feet after each step. A new line begins when it starts again.
    pub lines: Vec<Vec<Vec3>>,
    /// How far it has gone on the ground, seen from above.
    pub walked: f32,
}

pub struct Tour {
    pub scene: Scene,
    pub bounds: Aabb,
    pub starts: Vec<Character>,
    pub tracks: Vec<Track>,
    platforms: Vec<Platform>,
    controller: Controller,
    characters: Vec<Character>,
    walkers: Vec<Walker>,
    crowd: Crowd,
    steps: u32,
    time: Duration,
}

impl Tour {
    /// Those of `characters` that have ids become objects of the `level`.
    pub fn new(
        mut level: Scene,
        platforms: Vec<Platform>,
        characters: Vec<Character>,
    ) -> Result<Self, Error> {
        let controller = Controller::new(body(Vec3::ZERO, 0.0))?.with_step(0.6)?;
        let bounds = level.iter().fold(Aabb::EMPTY, |all, (_, shape)| all.grown_to(shape));
        let mut edit = level.edit();
        for (id, character) in characters.iter().filter_map(|it| Some((it.id()?, it))) {
            edit.set_with(
                id,
                controller.shape_of(character),
                Properties::new().with_layers(PEOPLE),
            );
        }
        edit.commit();
        let track = |it: &Character| Track { lines: vec![vec![it.position().into()]], walked: 0.0 };
        Ok(Self {
            scene: level,
            bounds,
            starts: characters.clone(),
            tracks: characters.iter().map(track).collect(),
            platforms,
            controller,
            walkers: (1..=characters.len() as u64).map(Walker::new).collect(),
            characters,
            crowd: Crowd::new(),
            steps: 0,
            time: Duration::ZERO,
        })
    }

    /// With `count` characters that all start on the ground at `spawn`, or below it.
    pub fn from_point(level: Scene, spawn: Vec3, count: usize) -> Result<Self, String> {
        let Self { scene, controller, bounds, .. } =
            Self::new(level, Vec::new(), Vec::new()).map_err(|it| it.to_string())?;
        let (mut first, contacts) = (Character::new(spawn), &mut Manifolds::new());
        for fall in [0.0, (spawn.y - bounds.min[1]).clamp(0.0, f32::MAX) + 1.0] {
            controller.step(&scene, &mut first, Vec3::Y * -fall, contacts);
        }
        let Aabb { min, max } = bounds;
        if scene.overlap_any(controller.shape_of(&first)) {
            return Err(format!(
                "there is no room at {spawn} for a character {} tall",
                check::HEIGHT
            ));
        } else if !first.is_grounded() {
            return Err(format!(
                "there is no ground below {spawn}; the level reaches from {min:?} to {max:?}, and Y is up"
            ));
        }
        Self::new(scene, Vec::new(), vec![first; count]).map_err(|it| it.to_string())
    }

    /// Moves the platforms and then everyone, and says what is wrong if anything is.
    pub fn step(&mut self) -> Result<(), String> {
        self.steps += 1;
        let seconds = self.steps as f32 * TICK;
        self.scene
            .edit()
            .extend(self.platforms.iter().map(|(id, shape_at)| (*id, shape_at(seconds))));
        let wanted: Vec<_> =
            self.walkers.iter_mut().zip(&self.characters).map(|(it, body)| it.wish(body)).collect();

        let start = Instant::now();
        let strides =
            self.crowd.step(&self.scene, &mut self.characters, &wanted, |_| &self.controller);
        let shapes =
            self.characters.iter().filter_map(|it| Some((it.id()?, self.controller.shape_of(it))));
        self.scene.edit().extend(shapes);
        self.time += start.elapsed();

        for ((walker, track), (stride, character)) in
            self.walkers.iter_mut().zip(&mut self.tracks).zip(strides.iter().zip(&self.characters))
        {
            walker.react(stride);
            if character.is_grounded() {
                track.walked += Vec3::from(stride.moved).with_y(0.0).length();
            }
        }
        (0..self.characters.len()).try_for_each(|index| self.record(index))
    }

    fn record(&mut self, index: usize) -> Result<(), String> {
        let (character, lines) = (&mut self.characters[index], &mut self.tracks[index].lines);
        let line = lines.last_mut().expect("a track has a start");
        let way = [line[line.len() - 1], character.position().into()];
        line.push(way[1]);
        let is_other = |id| Some(id) != character.id();
        if let Some(fault) =
            check::fault(self.scene.query().filter(&is_other), way, self.controller.skin())
        {
            return Err(format!("in step {}, character {index} {fault}", self.steps));
        }
        if way[1].y < self.bounds.min[1] - check::HEIGHT {
            *character = self.starts[index];
            lines.push(vec![character.position().into()]);
        }
        Ok(())
    }
}

impl fmt::Display for Tour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let count = self.tracks.len() as f32;
        let places = |index: usize| self.tracks[index].lines.iter().flatten();
        let reach = |index: usize| {
            let start = Vec3::from(self.starts[index].position());
            places(index).fold(0.0, |most, it| (*it - start).with_y(0.0).length().max(most))
        };
        let reaches = || (0..self.tracks.len()).map(reach);
        let walked = self.tracks.iter().map(|it| it.walked).sum::<f32>() / count;
        let falls = self.tracks.iter().map(|it| it.lines.len() - 1).sum::<usize>();
        let each = self.time.as_secs_f32() / self.steps.max(1) as f32;
        writeln!(f, "Walked on the ground   {walked:.0} m each")?;
        let (mean, most) = (reaches().sum::<f32>() / count, reaches().fold(0.0, f32::max));
        writeln!(f, "Got from the start     {mean:.0} m each, and {most:.0} m at most")?;
        writeln!(f, "Fell off the level     {falls} times")?;
        writeln!(
            f,
            "Time of a step         {:.2} µs each, and {:.2} ms for all",
            each * 1e6 / count,
            each * 1e3
        )
    }
}
