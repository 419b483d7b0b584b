//! One frame from above, with x to the right and z down, and from its camera. On the map, higher
//! objects are lighter.

mod lettering;
mod photo;
mod plan;

use std::array::from_fn;
use std::f64::consts::TAU;

use cullet::{Error, Hit, Ray, Shape};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, dvec2, vec3};

use crate::camera::Camera;
use crate::canvas::{Canvas, Color};
use crate::object::Object;
use crate::occlusion;
use crate::report::grouped;
use crate::stage::Stage;

const WIDTH: f64 = 1400.0;
const HEIGHTS: [f64; 2] = [400.0, 1000.0];
const MARGIN: f64 = 20.0;
const PANEL_HEIGHT: f64 = photo::SIZE.y + 2.0 * MARGIN;

/// Objects wider than this many pixels are outlined, so that they hide nothing.
const LARGE: f64 = 40.0;

const GROUND: Color = vec3(13.0, 18.0, 28.0);
const LIT_GROUND: Color = vec3(14.0, 40.0, 50.0);
const RAY: Color = vec3(255.0, 200.0, 87.0);
const HIT: Color = vec3(255.0, 84.0, 92.0);
const INK: Color = vec3(232.0, 238.0, 245.0);

/// The colours of the lowest and the highest objects.
const OUTSIDE: [Color; 2] = [vec3(44.0, 54.0, 74.0), vec3(118.0, 133.0, 164.0)];
const HIDDEN: [Color; 2] = [vec3(92.0, 48.0, 110.0), vec3(196.0, 120.0, 214.0)];
const KEPT: [Color; 2] = [vec3(20.0, 108.0, 120.0), vec3(96.0, 214.0, 196.0)];

/// The colours of each fate.
const FATES: [[Color; 2]; 3] = [OUTSIDE, HIDDEN, KEPT];

/// Draws the objects, the frustum, some rays with their hits, a legend and the camera's view.
pub fn draw<T: Object>(
    objects: &[T],
    stage: &Stage,
    camera: &Camera,
    (rays, hits): (&[Ray], &[Option<Hit>]),
) -> Result<Canvas, Error> {
    let scene = occlusion::solid_scene(objects, [camera].into_iter());
    let [in_frustum, kept] = occlusion::cull(&scene, camera)?;
    let map = Map::new(stage, camera);
    let has_meshes = objects.iter().any(|object| object.triangles() > 0);
    let height = (map.height + PANEL_HEIGHT) as usize;
    let mut canvas = Canvas::new(WIDTH as usize, height, palette(has_meshes));

    let eye = map.point(camera.eye.into());
    let far_plane = camera.far_corners().map(|corner| map.pixel(corner));
    let frustum = hull(far_plane.into_iter().chain([eye]));
    canvas.polygon(&frustum, LIT_GROUND);
    let fate =
        |id| [&in_frustum, &kept].iter().filter(|ids| ids.binary_search(&id).is_ok()).count();
    if has_meshes {
        let color = |(id, object): (u32, &T)| (object.triangles() > 0).then(|| FATES[fate(id)]);
        let colors: Vec<_> = (0..).zip(objects).map(color).collect();
        plan::draw(&mut canvas, &map, stage, &scene, &colors);
    }
    let counts = draw_objects(&mut canvas, &map, objects, fate);
    // The camera looks down, so its far plane shows as a strip.
    canvas.outline(&far_plane, 1.0, INK, 0.7);
    canvas.outline(&frustum, 1.8, INK, 1.0);

    for (ray, hit) in rays.iter().zip(hits) {
        let (t, opacity) = hit.map_or((ray.t_max, 0.4), |hit| (hit.t, 0.85));
        canvas.line([eye, map.point(ray.at(t))], 1.0, RAY, opacity);
    }
    for (ray, hit) in rays.iter().zip(hits) {
        if let Some(hit) = hit {
            marker(&mut canvas, map.point(ray.at(hit.t)), 3.4, HIT);
        }
    }
    marker(&mut canvas, eye, 6.0, INK);

    let (top, end) = (map.height + MARGIN, canvas.size());
    canvas.rect(dvec2(0.0, map.height), end, GROUND);
    legend(&mut canvas, dvec2(4.0 * MARGIN, top + 3.0 * MARGIN), counts, hits);
    let corner = dvec2(WIDTH - 2.0 * MARGIN - photo::SIZE.x, top);
    canvas.rect(corner - 1.0, corner + photo::SIZE + 1.0, OUTSIDE[1]);
    photo::draw(&mut canvas, corner, &scene, camera);
    Ok(canvas)
}

/// From the world to pixels.
struct Map {
    center: DVec2,
    scale: f64,
    height: f64,
}

impl Map {
    /// Fits the stage, and the frustum unless that is far larger. A model's camera is outside it.
    fn new(stage: &Stage, camera: &Camera) -> Self {
        let (mut min, mut max) = (stage.center - stage.size / 2.0, stage.center + stage.size / 2.0);
        let is_near =
            |corner: &DVec3| corner.distance(stage.center) < 1.1 * stage.size.max_element();
        for corner in camera.far_corners().into_iter().filter(is_near) {
            (min, max) = (min.min(corner), max.max(corner));
        }
        let eye = camera.eye.as_dvec3();
        if stage.is_model && eye.distance(stage.center) < 2.0 * stage.size.length() {
            (min, max) = (min.min(eye), max.max(eye));
        }
        let size = (max - min).xz();
        let scale = ((dvec2(WIDTH, HEIGHTS[1]) - 2.0 * MARGIN) / size).min_element();
        let height = (size.y * scale + 2.0 * MARGIN).max(HEIGHTS[0]).round();
        Self { center: min.midpoint(max).xz(), scale, height }
    }

    fn pixel(&self, point: DVec3) -> DVec2 {
        (point.xz() - self.center) * self.scale + dvec2(WIDTH, self.height) / 2.0
    }

    /// The point at the height `y` that `pixel` shows.
    fn place(&self, pixel: DVec2, y: f64) -> DVec3 {
        let flat = (pixel - dvec2(WIDTH, self.height) / 2.0) / self.scale + self.center;
        DVec3::new(flat.x, y, flat.y)
    }

    fn point(&self, point: [f32; 3]) -> DVec2 {
        self.pixel(Vec3::from(point).as_dvec3())
    }
}

/// Counts the valid objects by their `fate`: outside, hidden or kept. Draws those that are no mesh.
fn draw_objects<T: Object>(
    canvas: &mut Canvas,
    map: &Map,
    objects: &[T],
    fate: impl Fn(u32) -> usize,
) -> [usize; 3] {
    let shape = |id: u32| objects[id as usize].shape();
    let valid = (0..objects.len() as u32).filter(|&id| shape(id).is_valid());
    let mut order: Vec<_> = valid.map(|id| (shape(id).bounds().max[1], id)).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));

    // Kept objects come last, or those culled above the frustum would cover them.
    let mut counts = [0; 3];
    for (layer, [low, high]) in FATES.into_iter().enumerate() {
        for &(top, id) in order.iter().filter(|&&(_, id)| fate(id) == layer) {
            counts[layer] += 1;
            // Shading by rank uses the whole range of colours, however the heights are spread.
            let rank = order.partition_point(|other| other.0 < top) as f32 / order.len() as f32;
            draw_shape(canvas, map, &shape(id), low.lerp(high, rank.powi(4)));
        }
    }
    counts
}

fn draw_shape(canvas: &mut Canvas, map: &Map, shape: &Shape, color: Color) {
    // Anything smaller would vanish.
    const LEAST_RADIUS: f64 = 0.35;

    if let Shape::Mesh(_) = shape {
        return;
    }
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

fn legend(
    canvas: &mut Canvas,
    mut pen: DVec2,
    [outside, hidden, kept]: [usize; 3],
    hits: &[Option<Hit>],
) {
    type Symbol = fn(&mut Canvas, DVec2, Color);
    let square: Symbol = |canvas, at, color| canvas.rect(at - 8.0, at + 8.0, color);
    let dot: Symbol = |canvas, at, color| canvas.disc(at, 5.0, color);
    let line: Symbol = |canvas, at, color| canvas.line([at - 7.0, at + 7.0], 2.0, color, 1.0);
    let wedge: Symbol = |canvas, at, color| {
        let corners = [dvec2(-9.0, 0.0), dvec2(8.0, -8.0), dvec2(8.0, 8.0)];
        canvas.outline(&corners.map(|corner| at + corner), 1.8, color, 1.0);
    };
    let middle = |[low, high]: [Color; 2]| low.midpoint(high);
    let entries = [
        (wedge, INK, "FRUSTUM".into()),
        (square, middle(KEPT), format!("{} KEPT", grouped(kept))),
        (square, middle(HIDDEN), format!("{} HIDDEN", grouped(hidden))),
        (square, middle(OUTSIDE), format!("{} OUTSIDE", grouped(outside))),
        (line, RAY, format!("{} RAYS", hits.len())),
        (dot, HIT, format!("{} HIT", hits.iter().flatten().count())),
    ];
    for (symbol, color, label) in entries.into_iter().take(if hits.is_empty() { 4 } else { 6 }) {
        symbol(canvas, pen, color);
        lettering::write(canvas, pen + dvec2(20.0, 0.0), &label, INK);
        pen.y += 3.0 * MARGIN;
    }
}

/// The blends that drawing produces. Objects get few steps, as they make up most of the file,
/// unless there are meshes, whose curves would show them.
fn palette(has_meshes: bool) -> Vec<Color> {
    let fine = if has_meshes { 6 } else { 1 };
    let ramps = [
        (GROUND, OUTSIDE[0], 2),
        (OUTSIDE[0], OUTSIDE[1], 4 * fine),
        (LIT_GROUND, KEPT[0], 3 * fine),
        (KEPT[0], KEPT[1], 5 * fine),
        (LIT_GROUND, HIDDEN[0], 2),
        (HIDDEN[0], HIDDEN[1], 4 * fine),
        (LIT_GROUND, RAY, 5),
        (KEPT[0], RAY, 5),
        (GROUND, HIT, 4),
        (INK, OUTSIDE[1], 3),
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
