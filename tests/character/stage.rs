//! The same small level at several scales, places and tilts, made of solids or of triangles.

use cullet::{Aabb, Capsule, Character, Controller, Cylinder, Hull, Manifolds, Obb, Queries};
use cullet::{Scene, Shape, Stride};
use glam::{Affine3A, Quat, Vec3};

use crate::soup::Soup;

pub const SKIN: f32 = 0.01;

/// Each is 1 wide and 2 tall, and has its feet at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body {
    Capsule,
    Box,
    Cylinder,
    /// An eight-sided barrel that narrows towards its ends.
    Hull,
}

pub const BODIES: [Body; 4] = [Body::Capsule, Body::Box, Body::Cylinder, Body::Hull];

/// A box of the level, under a transform.
#[derive(Clone, Copy)]
pub struct Block(pub Aabb, pub Affine3A);

pub fn block(min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Block {
    Block(Aabb::new(min, max), Affine3A::IDENTITY)
}

/// Its top is at `y = 0`.
pub fn floor() -> Block {
    block([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0])
}

/// Its top rises through the origin, towards +x.
pub fn ramp(degrees: f32) -> Block {
    floor().turned(Quat::from_rotation_z(degrees.to_radians()))
}

impl Block {
    pub fn turned(self, by: Quat) -> Self {
        Self(self.0, Affine3A::from_quat(by) * self.1)
    }

    pub fn moved(self, by: impl Into<Vec3>) -> Self {
        Self(self.0, Affine3A::from_translation(by.into()) * self.1)
    }
}

/// Where and of what a level is built. Tests give and get everything in the level's own units.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub body: Body,
    pub is_mesh: bool,
    pub scale: f32,
    pub turn: Quat,
    pub origin: Vec3,
}

/// Every stage for those bodies.
pub fn stages(bodies: &[Body]) -> Vec<Stage> {
    let (upright, tilted) = (Quat::IDENTITY, Quat::from_scaled_axis(Vec3::new(1.1, 0.4, -0.7)));
    let places = [
        (1.0, upright, Vec3::ZERO),
        (0.01, upright, Vec3::ZERO),
        (100.0, upright, Vec3::ZERO),
        (1.0, upright, Vec3::new(8000.0, 64.0, -6000.0)),
        (1.0, tilted, Vec3::ZERO),
    ];
    let all = |&body| {
        let stage = move |is_mesh| {
            places.map(|(scale, turn, origin)| Stage { body, is_mesh, scale, turn, origin })
        };
        [false, true].into_iter().flat_map(stage)
    };
    bodies.iter().flat_map(all).collect()
}

impl Stage {
    fn linear(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.turn, Vec3::ZERO)
    }

    pub fn frame(&self) -> Affine3A {
        Affine3A::from_translation(self.origin) * self.linear()
    }

    pub fn vector(&self, local: impl Into<Vec3>) -> Vec3 {
        self.turn * local.into() * self.scale
    }

    pub fn local_vector(&self, world: impl Into<Vec3>) -> Vec3 {
        self.turn.inverse() * world.into() / self.scale
    }

    pub fn controller(&self) -> Controller {
        let (up, frame) = (self.vector(Vec3::Y), self.linear().to_cols_array());
        let ring = |(y, radius): (f32, f32)| {
            (0..8).map(move |k| {
                Quat::from_rotation_y(k as f32 * std::f32::consts::FRAC_PI_4)
                    * Vec3::new(radius, y, 0.0)
            })
        };
        let upright = Aabb::new([-0.5, 0.0, -0.5], [0.5, 2.0, 0.5]);
        let shape: Shape = match self.body {
            Body::Capsule => Capsule::new(up * 0.5, up * 1.5, 0.5 * self.scale).into(),
            Body::Box if self.turn == Quat::IDENTITY => upright.transformed(&frame).into(),
            Body::Box => Obb::from_local(upright, &frame).into(),
            Body::Cylinder => Cylinder::new(up, up, self.scale, 0.5 * self.scale).into(),
            Body::Hull => {
                let rings = [(0.0, 0.3), (0.4, 0.5), (1.6, 0.5), (2.0, 0.3)];
                Hull::new(rings.into_iter().flat_map(ring)).unwrap().placed(&frame).into()
            }
        };
        Controller::new(shape).and_then(|it| it.with_up(up)?.with_skin(SKIN * self.scale)).unwrap()
    }

    pub fn shape(&self, Block(aabb, transform): Block) -> Shape {
        let frame = (self.frame() * transform).to_cols_array();
        match self.is_mesh {
            true => Soup::block(aabb.min, aabb.max).mesh().placed(&frame).into(),
            false => Obb::from_local(aabb, &frame).into(),
        }
    }

    /// A character with its feet at `start` among `blocks`, whose ids are their indices.
    pub fn play(&self, blocks: &[Block], start: impl Into<Vec3>) -> Play {
        Play {
            stage: *self,
            scene: (0..).zip(blocks.iter().map(|&it| self.shape(it))).collect(),
            controller: self.controller(),
            character: Character::new(self.origin + self.vector(start)),
            contacts: Manifolds::new(),
        }
    }

    /// That much more than `tolerance` is allowed far from the origin: four floats of the position.
    pub fn slack(&self, tolerance: f32) -> f32 {
        let size = self.origin.abs().max_element();
        tolerance + 4.0 * (size.next_up() - size) / self.scale
    }
}

pub struct Play {
    pub stage: Stage,
    pub scene: Scene,
    pub controller: Controller,
    pub character: Character,
    contacts: Manifolds,
}

impl Play {
    /// Changes a setting, which gets the scale.
    pub fn with(
        self,
        change: impl FnOnce(Controller, f32) -> Result<Controller, cullet::Error>,
    ) -> Self {
        Self { controller: change(self.controller, self.stage.scale).unwrap(), ..self }
    }

    /// Lets it find its ground.
    pub fn landed(mut self) -> Self {
        self.step([0.0, -1.0, 0.0]);
        assert!(self.character.is_grounded(), "{self:?}");
        self
    }

    pub fn position(&self) -> Vec3 {
        self.stage.local_vector(Vec3::from(self.character.position()) - self.stage.origin)
    }

    /// How far it is from the level, up to two skins.
    pub fn gap(&mut self) -> f32 {
        let (shape, scale) = (self.controller.shape_of(&self.character), self.stage.scale);
        self.scene.contacts(shape, 2.0 * SKIN * scale, &mut self.contacts);
        self.contacts.iter().fold(2.0 * SKIN, |least, it| least.min(-it.depth() / scale))
    }

    pub fn step(&mut self, wanted: impl Into<Vec3>) -> Stride {
        let wanted = self.stage.vector(wanted);
        self.controller.step(&self.scene, &mut self.character, wanted, &mut self.contacts)
    }

    /// Takes the same step many times, and never comes to touch the level.
    #[track_caller]
    pub fn repeat(&mut self, count: usize, wanted: impl Into<Vec3> + Copy) -> &mut Self {
        for _ in 0..count {
            self.step(wanted);
            assert!(self.gap() > 0.0, "{self:?}");
        }
        self
    }

    #[track_caller]
    pub fn is_at(&self, wanted: impl Into<Vec3>, tolerance: f32) {
        let wanted = wanted.into();
        assert!(
            self.position().abs_diff_eq(wanted, self.stage.slack(tolerance)),
            "not at {wanted}: {self:?}"
        );
    }

    pub fn set(&mut self, id: u32, block: Block) {
        self.scene.edit().set(id, self.stage.shape(block));
    }
}

impl std::fmt::Debug for Play {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "at {} on {:?}, {:?}", self.position(), self.character.ground(), self.stage)
    }
}
