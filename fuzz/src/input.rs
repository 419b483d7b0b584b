//! Bytes as numbers and shapes. Any bytes will do, and past their end all are zero.

use std::array::from_fn;

use cullet::{
    Aabb, Capsule, Cylinder, Hull, Levels, Mesh, Obb, Properties, Shape, Sphere, Triangle, Velocity,
};
use glam::Vec3;

use crate::common::{Rng, World, stepped};

pub struct Input<'a> {
    bytes: &'a [u8],
    center: Vec3,
    scale: f32,
}

impl<'a> Input<'a> {
    /// The first bytes say where the world is, and how large.
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut input = Self { bytes, center: Vec3::ZERO, scale: 1.0 };
        let world = input.pick(&[World::new, World::new, World::varied, World::extreme]);
        let World { center, scale, .. } = world(input.byte().into());
        Self { center, scale, ..input }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.bytes.split_off_first().copied().unwrap_or(0)
    }

    fn array<const N: usize>(&mut self) -> [u8; N] {
        from_fn(|_| self.byte())
    }

    pub fn flag(&mut self) -> bool {
        self.byte() & 1 == 1
    }

    pub fn below(&mut self, end: usize) -> usize {
        usize::from(self.byte()) % end
    }

    pub fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.below(values.len())]
    }

    /// The number of an object. Most take one byte.
    pub fn index(&mut self) -> u32 {
        match self.byte() {
            low @ ..224 => low.into(),
            high => u32::from_be_bytes([0, 0, high - 224, self.byte()]),
        }
    }

    /// A seeded source in the same world, for more values than the bytes could spell out.
    pub fn world(&mut self) -> World {
        World { rng: Rng::new(self.byte().into()), center: self.center, scale: self.scale }
    }

    /// Mostly within `unit` of `middle`: on a grid, so that shapes touch, or a step off it, or
    /// anywhere. Otherwise a troublesome float, or any bits.
    fn float(&mut self, middle: f32, unit: f32) -> f32 {
        let at = |share: f32| middle + share * unit;
        match self.byte() {
            line @ ..128 => at(f32::from(line as i8 % 17 * if line < 64 { 1 } else { -1 }) / 16.0),
            128..216 => at(f32::from(i16::from_le_bytes(self.array())) / 32768.0),
            216..232 => stepped(at(self.below(17) as f32 / 16.0), self.pick(&[-2, -1, 1, 2])),
            232..244 => Rng::new(self.byte().into()).any_float(),
            244.. => f32::from_le_bytes(self.array()),
        }
    }

    /// Mostly between -1 and 1.
    pub fn ratio(&mut self) -> f32 {
        self.float(0.0, 1.0)
    }

    /// Mostly between zero and the world's scale.
    pub fn length(&mut self) -> f32 {
        self.float(self.scale / 2.0, self.scale / 2.0)
    }

    pub fn delta(&mut self) -> Vec3 {
        from_fn(|_| self.float(0.0, self.scale)).into()
    }

    pub fn point(&mut self) -> Vec3 {
        self.center.to_array().map(|middle| self.float(middle, self.scale)).into()
    }

    fn half_size(&mut self) -> Vec3 {
        from_fn(|_| self.length() / 4.0).into()
    }

    pub fn sphere(&mut self) -> Sphere {
        Sphere::new(self.point(), self.length())
    }

    pub fn aabb(&mut self) -> Aabb {
        match self.below(4) {
            0 => Aabb { min: self.point().into(), max: self.point().into() },
            _ => Aabb::from_center_half_size(self.point(), self.half_size()),
        }
    }

    pub fn shape(&mut self) -> Shape {
        match self.below(13) {
            0..4 => self.aabb().into(),
            4 => self.point().into(),
            5 => self.sphere().into(),
            6 => Obb::new(self.point(), self.half_size(), from_fn(|_| self.ratio())).into(),
            7 => {
                let local = Aabb { min: (-self.half_size()).into(), max: self.half_size().into() };
                Obb::from_local(local, &self.transform()).into()
            }
            8 => Capsule::new(self.point(), self.point(), self.length() / 4.0).into(),
            9 => Triangle::new(self.point(), self.point(), self.point()).into(),
            10 => Cylinder::new(
                self.point(),
                from_fn(|_| self.ratio()),
                self.length() / 4.0,
                self.length() / 4.0,
            )
            .into(),
            12 => {
                let vertices: [_; 6] = from_fn(|_| self.delta() / 4.0);
                let triangles: Vec<[u8; 3]> = (0..self.pick(&[0, 1, 2, 4, 12]))
                    .map(|_| from_fn(|_| self.byte() % 6))
                    .collect();
                let mesh = Mesh::new(&vertices, &triangles).map(|it| it.placed(&self.transform()));
                mesh.map_or_else(|_| self.point().into(), Shape::from)
            }
            _ => {
                let points: Vec<_> =
                    (0..self.pick(&[1, 2, 3, 4, 5, 9])).map(|_| self.delta() / 4.0).collect();
                let hull = Hull::new(points).map(|hull| hull.placed(&self.transform()));
                hull.unwrap_or_else(|_| self.world().hull()).into()
            }
        }
    }

    fn transform(&mut self) -> [f32; 12] {
        let mut transform = [0.0; 12];
        transform[..9].fill_with(|| self.ratio());
        self.point().write_to_slice(&mut transform[9..]);
        transform
    }

    pub fn velocity(&mut self) -> Velocity {
        let straight = Velocity::new(self.delta());
        if self.flag() {
            straight.with_spin(from_fn(|_| 4.0 * self.ratio()), self.point())
        } else {
            straight
        }
    }

    pub fn layers(&mut self) -> u64 {
        match self.byte() {
            layer @ 64..128 => 1 << (layer - 64),
            255 => u64::from_le_bytes(self.array()),
            few => (few % 8).into(),
        }
    }

    pub fn properties(&mut self) -> Properties {
        let flags = self.byte();
        let has = |bit: u8| flags >> bit & 1 == 1;
        let plain = Properties::new().with_static(has(0)).with_hidden(has(1));
        let mut properties = plain.with_never_culled(has(2));
        if has(3) {
            properties.layers = self.layers();
        }
        if has(4) {
            properties.range = [self.length(), self.length()];
        }
        if has(5) {
            properties.anchor = Some(self.point().into());
        }
        if has(6) {
            let make = self.pick(&[Levels::by_distance, Levels::by_size]);
            properties.levels = make(&[self.length(), self.length()]).unwrap_or_default();
            properties.casts_shadow = has(0);
        }
        properties.occludes = has(7);
        properties
    }
}
