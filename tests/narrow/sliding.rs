//! Sliding sweeps over floors and along walls that are made of tiles.

use cullet::{Aabb, Capsule, Cylinder, Hit, Hull, Obb, Shape, Sweep, Triangle, reference};
use glam::{Affine3A, DVec3, Mat3, Vec3};

use crate::judge::{Pair, Solid, U, gap, wide};
use crate::rng::Rng;
use crate::seeds;
use crate::tally::Tally;
use crate::world::{Kind, Shown, columns, cube, flip};

/// Scales, and distances from the origin.
const PLACES: [(f32, f32); 4] = [(1.0 / 1024.0, 0.0), (1.0, 0.0), (1024.0, 0.0), (1.0, 1e4)];

/// A mover that rests on a floor or a wall of tiles. In the stage's own frame y is up, and a tile
/// has sides of 1.
struct Stage {
    rng: Rng,
    frame: Mat3,
    scale: f32,
    origin: Vec3,
    kind: Kind,
    tiles: Vec<Shape>,
    mover: Shape,
}

impl std::fmt::Debug for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (Shown(&self.mover), self.kind, self.up(), self.scale, self.origin).fmt(f)
    }
}

impl Stage {
    fn new(seed: u64) -> Self {
        let (mut rng, index) = (Rng::new(seed), seed as usize);
        let (scale, out) = PLACES[index % 4];
        let kind = [Kind::Aabb, Kind::Obb, Kind::Triangle, Kind::Hull][index / 4 % 4];
        let mut axes = Vec3::AXES.map(|axis| axis * rng.pick(&[-1.0, 1.0]));
        rng.shuffle(&mut axes);
        let frame = Mat3::from_cols(axes[0], axes[1], axes[2]);
        let (origin, mover) =
            (Vec3::new(out, out * rng.pick(&[0.0, 1.0]), -out), Vec3::ZERO.into());
        let mut stage = Self { rng, frame, scale, origin, kind, tiles: Vec::new(), mover };
        for i in 0..36 {
            let corner = Vec3::new((i % 6) as f32 - 3.0, -1.0, (i / 6) as f32 - 3.0);
            stage.add(corner, corner + 1.0, 1);
        }
        stage.rng.shuffle(&mut stage.tiles);
        let mover = stage.mover(index / 16);
        stage.mover = stage.resting(&mover);
        stage
    }

    fn up(&self) -> Vec3 {
        self.frame.y_axis
    }

    fn way(&self, local: Vec3) -> Vec3 {
        self.frame * local * self.scale
    }

    /// Adds a block. Of triangles it has only the face at the `max` of `axis`.
    fn add(&mut self, min: Vec3, max: Vec3, axis: usize) {
        let (center, half) = (self.origin + self.way(min.midpoint(max)), (max - min) / 2.0);
        let corners = cube().map(|corner| center + self.way(corner * half));
        let linear = self.frame * Mat3::from_diagonal(half * self.scale);
        let pose = Affine3A::from_mat3_translation(linear, center).to_cols_array();
        let face: Vec<_> = (0..8).filter(|i| i >> axis & 1 == 1).map(|i| corners[i]).collect();
        self.tiles.extend(match self.kind {
            Kind::Aabb => vec![Shape::from(Aabb::from_points(corners).unwrap())],
            Kind::Obb => vec![Obb::from_local(Aabb::new([-1.0; 3], [1.0; 3]), &pose).into()],
            Kind::Hull => vec![Hull::new(cube()).unwrap().placed(&pose).into()],
            _ => [0, 3].map(|i| Triangle::new(face[i], face[1], face[2]).into()).to_vec(),
        });
    }

    /// Upright, lying or tilted, and no more than 0.7 tiles from its centre.
    fn mover(&mut self, index: usize) -> Shape {
        let yaw = Mat3::from_rotation_y(self.rng.range(0.0, 6.0));
        let (tilt, lying) = (self.rng.rotation(), Mat3::from_cols(Vec3::Y, Vec3::X, Vec3::Z));
        let turn = self.frame * self.rng.pick(&[yaw, yaw, yaw * lying, Mat3::from_quat(tilt)]);
        let half = (self.rng.vector() * 0.1 + 0.3) * self.scale;
        match index % 4 {
            0 => Obb::from_local(Aabb::new(-half, half), &columns(turn)).into(),
            1 => Capsule::new(turn.y_axis * half.y, turn.y_axis * -half.y, half.x * 0.7).into(),
            2 => Cylinder::new([0.0; 3], turn.y_axis, half.y, half.x).into(),
            _ => {
                let taper = |corner: Vec3| corner * half * (0.8 - 0.2 * corner.y);
                Hull::new(cube().map(taper)).unwrap().placed(&columns(turn)).into()
            }
        }
    }

    /// At the lowest float at which it is not in the floor, or sunk by one. It is often over a seam.
    fn resting(&mut self, mover: &Shape) -> Shape {
        let spot = self.rng.vector() * self.rng.pick(&[0.0, 0.5, 0.5]);
        let (up, spot) = (self.up(), self.origin + self.way(spot.with_y(0.0)));
        let level = self.origin.dot(up);
        let at = |height: f32| mover.translated(spot * (1.0 - up.abs()) + up * height);
        let is_clear = |height| -Solid::new(at(height)).reach(wide(-up)) >= f64::from(level);
        at(self.rng.pick(&flip(level + self.scale, level, is_clear).unwrap()))
    }

    /// Level, and between half a tile and one and a half.
    fn stride(&mut self) -> Vec3 {
        let any = self.rng.vector().with_y(0.0).normalize();
        self.rng.pick(&[any, any, Vec3::X, Vec3::NEG_Z]) * self.rng.range(0.5, 1.5)
    }

    fn slide(&self, local: Vec3) -> Option<(Hit, Vec3)> {
        let sweep = Sweep::new(&self.mover, self.way(local)).sliding();
        let hit = reference::cast((0..).zip(&self.tiles), &sweep)?;
        Some((hit, sweep.normal(&self.tiles[hit.id as usize]).unwrap().into()))
    }

    /// Generously, for the contract does not say which coordinates count.
    fn play(&self) -> f64 {
        16.0 * U * (wide(self.origin).length() + 4.0 * f64::from(self.scale))
    }
}

#[test]
fn gliding_and_leaving_hit_nothing() {
    let mut tally = Tally::default();
    for mut stage in seeds(640).map(Stage::new) {
        for (promise, rise) in [("glides", 0.0), ("leaves", stage.rng.pick(&[1e-4, 0.1, 10.0]))] {
            let delta = stage.stride().with_y(rise);
            let found = stage.slide(delta);
            tally.holds(promise, found.is_none(), &(&stage, stage.way(delta), found));
        }
    }
    tally.finish(&[("glides", 640), ("leaves", 640)]);
}

#[test]
fn pressing_on_a_seam_gives_the_normal_of_the_floor() {
    let mut tally = Tally::default();
    for mut stage in seeds(640).map(Stage::new) {
        let press = stage.rng.pick(&[0.05, 0.3, 1.0, 10.0]);
        let delta = stage.stride().with_y(-press);
        let found = stage.slide(delta);
        let case = (&stage, stage.way(delta), found);
        tally.holds("stops", found.is_some(), &case);
        if let Some((hit, normal)) = found {
            tally.within("sinks", (hit.t * press * stage.scale).into(), stage.play(), &case);
            tally.within("normal", normal.distance(stage.up()).into(), 1e-3, &case);
        }
    }
    tally.finish(&[("normal", 640)]);
}

#[test]
fn a_wall_or_a_step_stops_the_mover() {
    let mut tally = Tally::default();
    for mut stage in seeds(640).map(Stage::new) {
        let (floor, height) = (stage.tiles.len(), stage.rng.pick(&[0.0625, 0.25, 2.0]));
        for z in -3..3 {
            stage.add(Vec3::new(-3.0, 0.0, z as f32), Vec3::new(-1.5, height, z as f32 + 1.0), 0);
        }
        let delta = Vec3::new(-3.0, 0.0, stage.rng.range(-1.0, 1.0));
        let found = stage.slide(delta).filter(|(hit, _)| hit.id as usize >= floor);
        let case = (&stage, height, stage.way(delta), found);
        tally.holds("stops", found.is_some(), &case);
        let Some((hit, normal)) = found else { continue };
        tally.holds("is opposed", normal.dot(stage.way(delta)) < 0.0, &case);

        let way = wide(stage.way(delta)) * f64::from(hit.t);
        let pair = Pair::new([&stage.mover, &stage.tiles[hit.id as usize]], way.length(), 0.0);
        let [mover, wall] = pair.swept(way, way).solids;
        let bound = pair.bound() + 16.0 * U * way.length();
        tally.within("near at t", gap(&mover, &wall).most, bound, &case);
        let back = wide(stage.frame.x_axis + stage.up()) * 2.0 * stage.play();
        let passed = Solid::new(&stage.mover).moved(back).swept(DVec3::ZERO, way);
        let is_clear = |tile: &Shape| gap(&passed, &Solid::new(tile)).least > 0.0;
        tally.holds("in time", stage.tiles[floor..].iter().all(is_clear), &case);
    }
    tally.finish(&[("in time", 640)]);
}

#[test]
fn a_point_does_not_slide_through_a_triangle() {
    let mut tally = Tally::default();
    for seed in seeds(640) {
        let (mut rng, (scale, out)) = (Rng::new(seed), PLACES[seed as usize % 4]);
        let (turn, origin) = (rng.rotation(), Vec3::new(out, 0.0, -out));
        let place = |local: Vec3| origin + turn * local * scale;
        let [a, b, c] = [[-4.0, 0.0, -4.0], [4.0, 0.0, -4.0], [0.0, 0.0, 4.0]].map(Vec3::from);
        let triangle = Triangle::new(place(a), place(b), place(c));
        let start = rng.vector().with_y(rng.pick(&[-1.0, -0.05, 0.05, 1.0]));
        let delta = turn * (rng.vector() - start).with_y(-2.0 * start.y) * scale;
        let point = place(start);
        for mover in [Shape::from(point), Capsule::new(point, point, 0.0).into()] {
            let found = Sweep::new(&mover, delta).sliding().impact(triangle);
            let side = turn * Vec3::Y * start.y.signum();
            let stops = found
                .is_some_and(|it| (it.t - 0.5).abs() < 0.02 && side.dot(it.normal.into()) > 0.999);
            tally.holds("stops", stops, &(mover, delta, triangle, found));
        }
    }
    tally.finish(&[("stops", 1280)]);
}
