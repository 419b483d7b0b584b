//! The tracks from above, with x to the right and z down. They go from blue to yellow as they get
//! higher.

use cullet::{Queries, Ray};
use glam::{DVec2, Vec3, Vec3Swizzles, dvec2, vec3};

use super::canvas::{Canvas, Color};
use super::tour::{LEVEL, Tour};

/// The longer side, in pixels, and how much shows around the tracks, in metres.
const SIDE: f64 = 1200.0;
const MARGIN: f32 = 3.0;

const VOID: Color = vec3(13.0, 18.0, 28.0);
const STONE: Color = vec3(120.0, 128.0, 145.0);
const LOW: Color = vec3(60.0, 170.0, 255.0);
const HIGH: Color = vec3(255.0, 214.0, 70.0);
const START: Color = vec3(255.0, 84.0, 92.0);

pub fn draw(tour: &Tour) -> Canvas {
    let lines = || tour.tracks.iter().flat_map(|it| &it.lines);
    let (low, high) = lines()
        .flatten()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), it| (low.min(*it), high.max(*it)));
    let (corner, size) =
        ((low.xz() - MARGIN).as_dvec2(), (high.xz() - low.xz() + 2.0 * MARGIN).as_dvec2());
    let scale = SIDE / size.max_element();
    let pixel = |place: Vec3| (place.xz().as_dvec2() - corner) * scale;
    let [width, height] = (size * scale).ceil().to_array().map(|side| side as usize);
    let mut canvas = Canvas::new(width, height, palette());

    // A roof faces the room below it, so rays that meet only fronts pass through it.
    let level = tour.scene.query().layers(LEVEL).front_faces();
    for at in (0..width * height).map(|index| dvec2((index % width) as f64, (index / width) as f64))
    {
        let place = ((at + 0.5) / scale + corner).as_vec2();
        if let Some(hit) =
            level.cast_surface(&Ray::new([place.x, tour.bounds.max[1] + 1.0, place.y], Vec3::NEG_Y))
        {
            let light = Vec3::from(hit.normal).dot(vec3(-0.5, 0.75, -0.43)).max(0.0);
            let raised = ((hit.point[1] - low.y) / (high.y - low.y + 1.0)).clamp(0.0, 1.0).sqrt();
            canvas.rect(at, at + DVec2::ONE, VOID.lerp(STONE, 0.15 + 0.45 * light + 0.4 * raised));
        }
    }
    for line in lines() {
        for (from, to) in line.iter().step_by(4).zip(line.iter().skip(4).step_by(4)) {
            let color = LOW.lerp(HIGH, (to.y - low.y) / (high.y - low.y).max(1.0));
            canvas.line([pixel(*from), pixel(*to)], 1.0, color, 0.3);
        }
    }
    tour.starts.iter().for_each(|it| canvas.disc(pixel(it.position().into()), 3.0, START));
    canvas
}

fn palette() -> Vec<Color> {
    let shares = |steps: u8| (0..=steps).map(move |step| f32::from(step) / f32::from(steps));
    let inks = shares(7).map(|share| LOW.lerp(HIGH, share));
    let blends = |ink: Color| {
        shares(3).flat_map(move |grey| {
            shares(6).skip(1).map(move |share| VOID.lerp(STONE, grey).lerp(ink, share))
        })
    };
    shares(40)
        .map(|share| VOID.lerp(STONE, share))
        .chain(inks.flat_map(blends))
        .chain([START])
        .collect()
}
