//! One frame from above, with x to the right and z down. Higher objects are lighter.

mod canvas;
mod lettering;

use std::array::from_fn;
use std::f64::consts::TAU;

use cullet::{Element, Shape};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, dvec2, vec3};

use crate::flight::Frame;
use crate::report::grouped;
use crate::stage::Stage;
use crate::trial::Answer;
use canvas::{Canvas, Color};

const WIDTH: f64 = 1400.0;
const HEIGHTS: [f64; 2] = [400.0, 1000.0];
const MARGIN: f64 = 20.0;
const LEGEND_HEIGHT: f64 = 52.0;

/// Objects wider than this many pixels are outlined, so that they hide nothing.
const LARGE: f64 = 40.0;

const GROUND: Color = vec3(13.0, 18.0, 28.0);
const LIT_GROUND: Color = vec3(14.0, 40.0, 50.0);
const RAY: Color = vec3(255.0, 200.0, 87.0);
const HIT: Color = vec3(255.0, 84.0, 92.0);
const INK: Color = vec3(232.0, 238.0, 245.0);

/// The colours of the lowest and the highest objects.
const CULLED: [Color; 2] = [vec3(44.0, 54.0, 74.0), vec3(118.0, 133.0, 164.0)];
const KEPT: [Color; 2] = [vec3(20.0, 108.0, 120.0), vec3(96.0, 214.0, 196.0)];

/// Draws the objects, the frustum, the rays and a legend.
pub fn draw<T: Element>(objects: &[T], stage: &Stage, frame: &Frame, answer: &Answer) -> Canvas {
    let map = Map::new(stage, frame);
    let mut canvas = Canvas::new(WIDTH as usize, (map.height + LEGEND_HEIGHT) as usize, palette());

    let eye = map.pixel(frame.eye);
    let far_plane = frame.far_corners.map(|corner| map.pixel(corner));
    let frustum = hull(far_plane.into_iter().chain([eye]));
    canvas.polygon(&frustum, LIT_GROUND);
    let valid = draw_objects(&mut canvas, &map, objects, &answer.kept);
    // The camera looks down, so its far plane shows as a strip.
    canvas.outline(&far_plane, 1.0, INK, 0.7);
    canvas.outline(&frustum, 1.8, INK, 1.0);

    for (ray, hit) in frame.rays.iter().zip(&answer.hits) {
        let (t, opacity) = hit.map_or((ray.t_max, 0.4), |hit| (hit.t, 0.85));
        canvas.line([eye, map.point(ray.at(t))], 1.0, RAY, opacity);
    }
    for (ray, hit) in frame.rays.iter().zip(&answer.hits) {
        if let Some(hit) = hit {
            marker(&mut canvas, map.point(ray.at(hit.t)), 3.4, HIT);
        }
    }
    marker(&mut canvas, eye, 6.0, INK);
    legend(&mut canvas, valid, answer);
    canvas
}

/// From the world to pixels.
struct Map {
    center: DVec2,
    scale: f64,
    height: f64,
}

impl Map {
    /// Fits the stage and the frustum.
    fn new(stage: &Stage, frame: &Frame) -> Self {
        let (mut min, mut max) = (stage.center - stage.size / 2.0, stage.center + stage.size / 2.0);
        for corner in frame.far_corners {
            (min, max) = (min.min(corner), max.max(corner));
        }
        let size = (max - min).xz();
        let scale = ((dvec2(WIDTH, HEIGHTS[1]) - 2.0 * MARGIN) / size).min_element();
        let height = (size.y * scale + 2.0 * MARGIN).max(HEIGHTS[0]).round();
        Self { center: min.midpoint(max).xz(), scale, height }
    }

    fn pixel(&self, point: DVec3) -> DVec2 {
        (point.xz() - self.center) * self.scale + dvec2(WIDTH, self.height) / 2.0
    }

    fn point(&self, point: [f32; 3]) -> DVec2 {
        self.pixel(Vec3::from(point).as_dvec3())
    }
}

/// Draws the valid objects and returns their number.
fn draw_objects<T: Element>(canvas: &mut Canvas, map: &Map, objects: &[T], kept: &[u32]) -> usize {
    let shape = |id: u32| -> Shape { objects[id as usize].into() };
    let valid = (0..objects.len() as u32).filter(|&id| shape(id).is_valid());
    let mut order: Vec<_> = valid.map(|id| (shape(id).bounds().max[1], id)).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));

    // Kept objects come last, or those culled above the frustum would cover them.
    for (are_kept, [low, high]) in [(false, CULLED), (true, KEPT)] {
        for &(top, id) in order.iter().filter(|(_, id)| kept.binary_search(id).is_ok() == are_kept)
        {
            // Shading by rank uses the whole range of colours, however the heights are spread.
            let rank = order.partition_point(|other| other.0 < top) as f32 / order.len() as f32;
            draw_shape(canvas, map, &shape(id), low.lerp(high, rank.powi(4)));
        }
    }
    order.len()
}

fn draw_shape(canvas: &mut Canvas, map: &Map, shape: &Shape, color: Color) {
    // Anything smaller would vanish.
    const LEAST_RADIUS: f64 = 0.35;

    if let Shape::Sphere(sphere) = shape {
        let (center, radius) = (map.point(sphere.center), f64::from(sphere.radius) * map.scale);
        if 2.0 * radius > LARGE {
            let rim: [_; 64] =
                from_fn(|k| center + radius * DVec2::from_angle(k as f64 * TAU / 64.));
            canvas.outline(&rim, 1.0, color, 1.0);
        } else {
            canvas.disc(center, radius.max(LEAST_RADIUS), color.lerp(GROUND, 0.5));
            canvas.disc(center, (radius - 0.8).max(LEAST_RADIUS), color);
        }
        return;
    }
    let bounds = shape.bounds();
    let [min, max] = [bounds.min, bounds.max]
        .map(|corner| map.point(corner).clamp(DVec2::splat(-LARGE), canvas.size() + LARGE));
    if (max - min).max_element() > LARGE {
        canvas.outline(&[min, dvec2(max.x, min.y), max, dvec2(min.x, max.y)], 1.0, color, 0.8);
    } else {
        let (center, half) = (min.midpoint(max), ((max - min) / 2.0).max([LEAST_RADIUS; 2].into()));
        canvas.rect(center - half, center + half, color);
    }
}

/// A dot with a dark rim, which sets it off from any background.
fn marker(canvas: &mut Canvas, center: DVec2, radius: f64, color: Color) {
    canvas.disc(center, radius + 1.3, GROUND);
    canvas.disc(center, radius, color);
}

fn legend(canvas: &mut Canvas, objects: usize, answer: &Answer) {
    let size = canvas.size();
    canvas.rect(dvec2(0.0, size.y - LEGEND_HEIGHT), size, GROUND);

    type Symbol = fn(&mut Canvas, DVec2, Color);
    let square: Symbol = |canvas, at, color| canvas.rect(at - 8.0, at + 8.0, color);
    let dot: Symbol = |canvas, at, color| canvas.disc(at, 5.0, color);
    let line: Symbol = |canvas, at, color| canvas.line([at - 7.0, at + 7.0], 2.0, color, 1.0);
    let wedge: Symbol = |canvas, at, color| {
        let corners = [dvec2(-9.0, 0.0), dvec2(8.0, -8.0), dvec2(8.0, 8.0)];
        canvas.outline(&corners.map(|corner| at + corner), 1.8, color, 1.0);
    };
    let (kept, hits) = (answer.kept.len(), answer.hits.iter().flatten().count());
    let entries = [
        (wedge, INK, "FRUSTUM".into()),
        (square, KEPT[0].midpoint(KEPT[1]), format!("{} KEPT", grouped(kept))),
        (square, CULLED[0].midpoint(CULLED[1]), format!("{} CULLED", grouped(objects - kept))),
        (line, RAY, format!("{} RAYS", answer.hits.len())),
        (dot, HIT, format!("{hits} HIT")),
    ];
    let mut pen = dvec2(2.0 * MARGIN, size.y - LEGEND_HEIGHT / 2.0);
    for (symbol, color, label) in entries {
        symbol(canvas, pen, color);
        pen = lettering::write(canvas, pen + dvec2(20.0, 0.0), &label, INK) + dvec2(48.0, 0.0);
    }
}

/// The blends that drawing produces. Objects get few steps, as they make up most of the file.
fn palette() -> Vec<Color> {
    let ramps = [
        (GROUND, CULLED[0], 2),
        (CULLED[0], CULLED[1], 4),
        (LIT_GROUND, KEPT[0], 3),
        (KEPT[0], KEPT[1], 5),
        (LIT_GROUND, RAY, 5),
        (KEPT[0], RAY, 5),
        (GROUND, HIT, 4),
        (INK, CULLED[1], 3),
    ];
    let blends = |(from, to, steps): (Color, Color, u8)| {
        (0..=steps).map(move |step| from.lerp(to, f32::from(step) / f32::from(steps)))
    };
    ramps.into_iter().flat_map(blends).collect()
}

/// The convex hull, clockwise on the canvas (Andrew's monotone chain, 1979).
fn hull(points: impl Iterator<Item = DVec2>) -> Vec<DVec2> {
    let mut points: Vec<_> = points.collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _ in ["upper", "lower"] {
        let mut chain: Vec<DVec2> = Vec::new();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        // Its last point starts the other chain.
        chain.pop();
        hull.append(&mut chain);
        points.reverse();
    }
    hull
}
