//! Seeded shapes of every kind, ordinary and awkward.

use cullet::{Aabb, Capsule, Cylinder, Hull, Obb, Shape, Sphere, Triangle};
use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::rng::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sphere,
    Aabb,
    Obb,
    Capsule,
    Triangle,
    Cylinder,
    Hull,
}

pub const KINDS: [Kind; 7] = [
    Kind::Sphere,
    Kind::Aabb,
    Kind::Obb,
    Kind::Capsule,
    Kind::Triangle,
    Kind::Cylinder,
    Kind::Hull,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Plain,
    /// Long, thin, flattened, sheared and mirrored.
    Lopsided,
    /// On a coarse grid, so with equal centres, parallel edges and exact ties.
    Grid,
    /// The second shape is huge, or a box without end.
    Ground,
    /// At `z = 0`.
    Planar,
}

pub struct World {
    pub rng: Rng,
    pub style: Style,
    pub scale: f32,
    pub center: Vec3,
    kinds: [Kind; 2],
}

impl World {
    /// Seeds run through all pairs of kinds in each style. Scales go from 1e-6 to 1e9.
    pub fn new(seed: u64) -> Self {
        Self::at_scales(
            seed,
            &[1e-6, 1e-3, 1.0, 1.0, 1.0, 1e3, 1e6, 1e9],
            &[0.0, 0.0, 3.0, 1e3, 1e5],
        )
    }

    /// Beyond the range in which false hits are bounded.
    pub fn extreme(seed: u64) -> Self {
        Self::at_scales(
            seed,
            &[1e-42, 1e-38, 1e-30, 1e-20, 1e20, 1e30, 1e37, 1e38],
            &[0.0, 0.0, 2.0],
        )
    }

    fn at_scales(seed: u64, scales: &[f32], offsets: &[f32]) -> Self {
        let (mut rng, index) = (Rng::new(seed), seed as usize);
        let styles = [Style::Plain, Style::Lopsided, Style::Grid, Style::Ground, Style::Planar];
        let (style, mut scale) = (styles[index / 49 % 5], rng.pick(scales));
        if style == Style::Grid {
            scale = 2f64.powi(f64::from(scale).log2().round() as i32) as f32;
        }
        let (offset, kinds) = (rng.pick(offsets), [KINDS[index % 7], KINDS[index / 7 % 7]]);
        let mut world = Self { rng, style, scale, center: Vec3::ZERO, kinds };
        world.center = world.vector() * offset;
        world
    }

    /// Components up to the scale.
    pub fn vector(&mut self) -> Vec3 {
        let vector = self.rng.vector();
        self.scale
            * match self.style {
                Style::Grid => (vector * 2.0).round() / 2.0,
                Style::Planar => vector.with_z(0.0),
                _ => vector,
            }
    }

    /// The first shape around the origin, and the second in its place around the centre.
    pub fn pair(&mut self) -> [Shape; 2] {
        let first = self.shape(self.kinds[0]);
        let second = match self.style {
            Style::Ground => self.ground(self.kinds[1]),
            _ => self.shape(self.kinds[1]),
        };
        [first, second.translated(self.center)]
    }

    /// Both in their places: deep in each other, near or apart.
    pub fn placed_pair(&mut self) -> [Shape; 2] {
        let [a, b] = self.pair();
        let offset = self.vector() * self.rng.pick(&[0.0, 0.25, 1.0, 1.0, 2.0, 4.0]);
        [a.translated(self.center + offset), b]
    }

    /// `shape` at the last place that passes `test` and at the first that does not, on a way along
    /// an axis from near the centre.
    pub fn edge(&mut self, shape: &Shape, test: impl Fn(&Shape) -> bool) -> Option<[Shape; 2]> {
        (0..6).find_map(|_| {
            let start = self.center + self.vector() * self.rng.pick(&[0.0, 0.5, 1.0]);
            let axis = self.rng.below(if self.style == Style::Planar { 2 } else { 3 });
            let at = |value: f32| {
                let mut place = start;
                // The judge cannot tell a gap that is next to nothing from none.
                place[axis] = if value.abs() < self.scale * 1e-9 { 0.0 } else { value };
                shape.translated(place)
            };
            let far = start[axis] + self.scale * self.rng.pick(&[-8.0, -2.0, 2.0, 8.0]);
            let ends = flip(start[axis], far, |value| test(&at(value)))?.map(at);
            let has_overflowed =
                |it: &Shape| matches!(it, Shape::Aabb(it) if !Vec3::from(it.size()).is_finite());
            ends.iter().all(|it| it.is_valid() && !has_overflowed(it)).then_some(ends)
        })
    }

    /// Half sizes, as shares of the scale.
    fn sizes(&mut self) -> Vec3 {
        let sizes = [(); 3].map(|()| match self.style {
            Style::Grid => self.rng.pick(&[0.0, 0.5, 0.5, 1.0, 1.0]),
            Style::Lopsided => {
                self.rng.range(0.5, 1.0) * self.rng.pick(&[0.0, 1e-6, 1e-4, 1e-2, 1.0, 1.0, 1.0])
            }
            _ => self.rng.range(0.1, 1.0),
        });
        if self.style == Style::Planar { Vec3::from(sizes).with_z(0.0) } else { sizes.into() }
    }

    fn turn(&mut self) -> Mat3 {
        match self.style {
            Style::Grid => {
                let mut axes = Vec3::AXES;
                self.rng.shuffle(&mut axes);
                let lean = self.rng.pick(&[0.0, 0.0, 1.0]);
                Mat3::from_cols(axes[0] + axes[1] * lean, axes[1] - axes[0] * lean, axes[2])
            }
            Style::Planar => {
                let rise = self.rng.range(-2.0, 2.0) * self.rng.pick(&[0.0, 1e-6, 1.0, 1.0]);
                Mat3::from_quat(Quat::from_xyzw(0.0, 0.0, rise, 1.0).normalize())
            }
            _ => Mat3::from_quat(self.rng.rotation()),
        }
    }

    fn transform(&mut self) -> Mat3 {
        let turn = self.turn();
        if self.style != Style::Lopsided {
            return turn;
        }
        let factors = [(); 3].map(|()| self.rng.pick(&[1.0, 1.0, 1.0, -1.0, 0.5, 0.0]));
        let mut warp = Mat3::from_diagonal(factors.into());
        if self.rng.one_in(2) {
            warp.y_axis += self.rng.vector();
        }
        turn * warp
    }

    pub fn shape(&mut self, kind: Kind) -> Shape {
        let sizes = self.sizes();
        let half = sizes * self.scale;
        match kind {
            Kind::Sphere => Sphere::new([0.0; 3], half.x).into(),
            Kind::Aabb => Aabb::new(-half, half).into(),
            Kind::Obb => Obb::from_local(Aabb::new(-half, half), &columns(self.transform())).into(),
            Kind::Capsule => {
                let end = self.turn().x_axis * half.x;
                Capsule::new(-end, end, half.y / 2.0).into()
            }
            Kind::Triangle => {
                let turn = self.turn();
                let [a, b, c] = [(); 3].map(|()| turn * (self.vector() * sizes));
                Triangle::new(a, b, c).into()
            }
            Kind::Cylinder => {
                let axis = self.turn().z_axis * self.rng.pick(&[1.0, 1.0, -3.0, 1e-10, 1e10]);
                Cylinder::new([0.0; 3], axis, half.z, half.x).into()
            }
            Kind::Hull => {
                let count = self.rng.pick(&[1, 2, 3, 4, 5, 6, 8, 8, 10, 10, 24, 150]);
                let hull = Hull::new((0..count).map(|_| self.vector() * sizes)).unwrap();
                hull.placed(&columns(self.transform())).into()
            }
        }
    }

    /// A shape whose top passes near the origin.
    fn ground(&mut self, kind: Kind) -> Shape {
        let wide = (self.scale * self.rng.pick(&[1e2, 1e3, 1e5])).min(1e38);
        let turn = self.turn();
        let down = turn.y_axis * -wide;
        let across = [(); 2].map(|()| self.rng.pick(&[wide, wide, f32::INFINITY, self.scale]));
        let deep = self.rng.pick(&[0.0, self.scale, wide, f32::INFINITY]);
        let slab = Aabb::new([-across[0], -deep, -across[1]], [across[0], 0.0, across[1]]);
        let corners = [[-1.0, 0.0, -1.0], [1.0, 0.0, -0.5], [0.0, 0.0, 1.0], [0.0, -0.1, 0.0]]
            .map(|corner| Vec3::from(corner) * wide);
        match kind {
            Kind::Sphere => Sphere::new(down, wide).into(),
            Kind::Aabb => slab.into(),
            Kind::Obb => Obb::from_local(slab, &columns(turn)).into(),
            Kind::Capsule => {
                Capsule::new(turn.x_axis * wide, turn.x_axis * -wide, self.scale).into()
            }
            Kind::Triangle => {
                Triangle::new(turn * corners[0], turn * corners[1], turn * corners[2]).into()
            }
            Kind::Cylinder => {
                Cylinder::new(turn.y_axis * -self.scale, turn.y_axis, self.scale, wide).into()
            }
            Kind::Hull => Hull::new(corners).unwrap().placed(&columns(turn)).into(),
        }
    }
}

pub fn columns(linear: Mat3) -> [f32; 12] {
    Affine3A::from_mat3(linear).to_cols_array()
}

/// The corners of the cube from -1 to 1.
pub fn cube() -> [Vec3; 8] {
    std::array::from_fn(|i| [0, 1, 2].map(|k| [-1.0, 1.0][i >> k & 1]).into())
}

/// Two neighbouring floats between `yes` and `no`, of which `test` holds for the first alone. `None`
/// unless that is so of `yes` and `no`.
pub fn flip(yes: f32, no: f32, test: impl Fn(f32) -> bool) -> Option<[f32; 2]> {
    if !test(yes) || test(no) {
        return None;
    }
    let float = |rank: i64| f32::from_bits(rank.unsigned_abs() as u32).copysign(rank as f32);
    let mut ends = [yes, no].map(|v| i64::from(v.abs().to_bits()) * v.signum() as i64);
    while ends[0].abs_diff(ends[1]) > 1 {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(!test(float(middle)))] = middle;
    }
    Some(ends.map(float))
}

/// Prints a shape with all that it takes to make it again.
pub struct Shown<'a>(pub &'a Shape);

impl std::fmt::Debug for Shown<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            Shape::Hull(it) => write!(f, "Hull({:?}, {:?})", it.hull().vertices(), it.transform()),
            other => other.fmt(f),
        }
    }
}
