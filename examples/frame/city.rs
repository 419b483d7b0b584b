//! A generated city on a river: towers, houses, parks and cars, in metres.
//!
//! The ground is cut in two again and again, by ever narrower streets. Objects come in the order
//! of that recursion, so neighbours in the list are neighbours on the map, as in most real levels.

use cullet::Aabb;
use glam::{Vec2, vec2};

use crate::load::{Level, Objects};
use crate::random::Random;

const OBJECTS: usize = 100_000;
const HALF_SIZE: Vec2 = vec2(3300.0, 2000.0);

/// The centre and the radius of each high-rise district.
const DOWNTOWNS: [(Vec2, f32); 3] =
    [(vec2(250.0, -550.0), 650.0), (vec2(-1700.0, -600.0), 420.0), (vec2(1750.0, 800.0), 480.0)];

/// The same city of 100,000 boxes every time.
pub fn generate() -> Level {
    let mut city = City { random: Random(7), boxes: Vec::new(), streets: Vec::new() };
    city.district(Plot { min: -HALF_SIZE, max: HALF_SIZE });
    city.add_cars();
    Level { name: "generated city".into(), objects: Objects::Boxes(city.boxes), notes: Vec::new() }
}

/// A rectangle of ground, in x and z.
#[derive(Clone, Copy)]
struct Plot {
    min: Vec2,
    max: Vec2,
}

impl Plot {
    fn around(center: Vec2, size: Vec2) -> Self {
        Self { min: center - size / 2.0, max: center + size / 2.0 }
    }

    fn center(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Cuts a gap of `width` across the longer side: one part, the gap, and the other part.
    fn cut(self, fraction: f32, width: f32) -> [Self; 3] {
        let axis = self.size().max_position();
        let middle = self.min[axis] + fraction * self.size()[axis];
        let (low, high) = (middle - width / 2.0, middle + width / 2.0);
        [(self.min[axis], low), (low, high), (high, self.max[axis])].map(|ends| {
            let mut part = self;
            (part.min[axis], part.max[axis]) = ends;
            part
        })
    }
}

/// Whether `point` is inside the shore and out of the river. `libm` gives the same bits everywhere.
fn is_land(point: Vec2) -> bool {
    let wave = |length: f32, along: f32| libm::sinf(along / length);
    let river = 250.0 - 0.12 * point.x + 420.0 * wave(640.0, point.x) + 90.0 * wave(230.0, point.x);
    let squares = (point / HALF_SIZE) * (point / HALF_SIZE);
    let shore = 0.8 + 0.1 * wave(310.0, point.x + point.y) + 0.08 * wave(190.0, point.x - point.y);
    (point.y - river).abs() > 85.0 + 0.012 * point.x && squares.length_squared() < shore
}

/// From 0 in the suburbs to 1 in the middle of a downtown.
fn density(point: Vec2) -> f32 {
    let pull = |(center, radius): (Vec2, f32)| {
        1.0 / (1.0 + point.distance_squared(center) / (radius * radius))
    };
    DOWNTOWNS.map(pull).into_iter().fold(0.0, f32::max)
}

struct City {
    random: Random,
    boxes: Vec<Aabb>,
    streets: Vec<Plot>,
}

impl City {
    fn district(&mut self, plot: Plot) {
        let length = plot.size().max_element();
        if length < 330.0 && self.random.chance(0.018) {
            return self.park(plot);
        }
        if length < 150.0 {
            return self.block(plot);
        }
        let width = (7.0 + length / 55.0).min(32.0);
        let [first, street, second] = plot.cut(self.random.between(0.36, 0.64), width);
        self.streets.push(street);
        self.district(first);
        self.district(second);
    }

    fn block(&mut self, plot: Plot) {
        let density = density(plot.center());
        if plot.size().max_element() > 18.0 + 34.0 * density * density {
            let [first, _, second] = plot.cut(self.random.between(0.42, 0.58), 1.5);
            self.block(first);
            self.block(second);
        } else if is_land(plot.center()) {
            self.building(plot, density);
        }
    }

    /// Tall buildings step back as they rise, with a box for each tier.
    fn building(&mut self, mut plot: Plot, density: f32) {
        let luck = self.random.between(0.0, 1.0);
        let height = 5.0 + 5.0 * luck + density * density * (35.0 + 210.0 * luck * luck * luck);
        let tiers = 1 + (height / 60.0) as usize;
        let step = height / tiers as f32;
        for tier in 0..tiers {
            self.add(plot, tier as f32 * step, step);
            plot = Plot::around(plot.center(), plot.size() * 0.78);
        }
    }

    fn park(&mut self, plot: Plot) {
        for _ in 0..(plot.size().element_product() / 450.0) as usize {
            let (spot, crown) = (self.spot(plot), self.random.between(4.0, 9.0));
            if is_land(spot) {
                self.add(Plot::around(spot, Vec2::splat(crown)), 0.0, 1.6 * crown);
            }
        }
    }

    /// Cars make up the round number of objects.
    fn add_cars(&mut self) {
        let streets = std::mem::take(&mut self.streets);
        for &street in streets.iter().cycle() {
            if self.boxes.len() >= OBJECTS {
                break;
            }
            let size = if street.size().max_position() == 0 { [4.4, 1.8] } else { [1.8, 4.4] };
            let spot = self.spot(street);
            if is_land(spot) {
                self.add(Plot::around(spot, size.into()), 0.0, 1.5);
            }
        }
    }

    fn spot(&mut self, Plot { min, max }: Plot) -> Vec2 {
        vec2(self.random.between(min.x, max.x), self.random.between(min.y, max.y))
    }

    fn add(&mut self, Plot { min, max }: Plot, floor: f32, height: f32) {
        self.boxes.push(Aabb::new([min.x, floor, min.y], [max.x, floor + height, max.y]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_city_is_whole_and_repeats() {
        let objects = generate().objects;
        assert_eq!(objects, generate().objects);
        let Objects::Boxes(boxes) = objects else { panic!("a city is made of boxes") };
        assert_eq!(boxes.len(), OBJECTS);
        assert!(boxes.iter().all(Aabb::is_valid));
    }
}
