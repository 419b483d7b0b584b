//! Scenes read from files of raw little-endian numbers, kept in the file's order.

use std::path::Path;

use glam::Vec3A;

use super::camera::{self, Lens};
use super::rng::Rng;
use super::{Aabb, Kind, Mesh, QUERIES, Ray, Scene, Shape, Sphere};

/// The number of points in free space that rays start from. The first `VIEWS` also hold cameras.
const EYES: usize = 2048;
const VIEWS: usize = 64;
/// Ends the search for free space in a scene that has none.
const MAX_EYE_ATTEMPTS: usize = 1000 * EYES;

pub fn load_boxes(path: &Path) -> Result<Scene, String> {
    of_boxes(path, read_boxes(path)?)
}

pub fn load_spheres(path: &Path) -> Result<Scene, String> {
    let spheres = read_spheres(path)?;
    with_queries(path, spheres.iter().map(Sphere::bounds).collect(), spheres, Kind::Box)
}

/// The scene of the bounds of a mesh's triangles.
pub fn of_triangles(path: &Path, mesh: &Mesh) -> Result<Scene, String> {
    of_boxes(path, mesh.triangles().map(|triangle| triangle.bounds()).collect())
}

fn of_boxes(path: &Path, boxes: Vec<Aabb>) -> Result<Scene, String> {
    let inscribed = |aabb: &Aabb| Sphere::new(aabb.center(), aabb.half_extents().min_element());
    let spheres = boxes.iter().map(inscribed).collect();
    with_queries(path, boxes, spheres, Kind::Sphere)
}

/// `lacks` is the kind of shape that was derived from the other.
fn with_queries(
    path: &Path,
    boxes: Vec<Aabb>,
    spheres: Vec<Sphere>,
    lacks: Kind,
) -> Result<Scene, String> {
    let world = Aabb::enclosing(boxes.iter().copied());
    let size = median_longest_edge(&boxes);

    let rng = &mut Rng::new(boxes.len() as u64);
    let eyes = find_eyes(rng, &world, &boxes, 0.01 * size)?;
    let mut near_an_object = || rng.pick(&boxes).center() + rng.in_cube() * size;
    let lens = Lens {
        half_width: 0.8,
        half_height: 0.45,
        near: 0.1 * size,
        far: 0.7 * world.half_extents().length(),
    };
    let frusta = eyes[..VIEWS]
        .iter()
        .map(|&eye| lens.frustum(eye, (near_an_object() - eye).normalize()))
        .collect();
    let random_rays = (0..QUERIES)
        .map(|index| eyes[index % EYES])
        .map(|eye| Ray::new(eye, (near_an_object() - eye).normalize()))
        .collect();
    let query_boxes =
        (0..QUERIES).map(|_| Aabb::around(near_an_object(), Vec3A::splat(size))).collect();
    let velocities = (0..boxes.len()).map(|_| rng.in_cube() * 0.03 * size).collect();

    let name = path.file_stem().unwrap_or_default();
    Ok(Scene {
        name: name.to_string_lossy().into_owned(),
        lacks: Some(lacks),
        size,
        boxes,
        spheres,
        frusta,
        random_rays,
        camera_rays: camera::primary_rays(world.center(), world.half_extents().max_element()),
        query_boxes,
        velocities,
        outlooks: super::outlooks::load(path)?,
        surface: None,
    })
}

fn read_boxes(path: &Path) -> Result<Vec<Aabb>, String> {
    read_records(path, |record: [f32; 6]| {
        let min = Vec3A::from_slice(&record[..3]);
        let max = Vec3A::from_slice(&record[3..]);
        if min.cmpgt(max).any() {
            return Err("has a minimum above its maximum");
        }
        Ok(Aabb { min, max })
    })
}

fn read_spheres(path: &Path) -> Result<Vec<Sphere>, String> {
    read_records(path, |[x, y, z, radius]| {
        if radius < 0.0 {
            return Err("has a negative radius");
        }
        Ok(Sphere::new(Vec3A::new(x, y, z), radius))
    })
}

/// Reads one or more records of `N` finite floats.
fn read_records<T, const N: usize>(
    path: &Path,
    parse: impl Fn([f32; N]) -> Result<T, &'static str>,
) -> Result<Vec<T>, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let record_bytes = size_of::<[f32; N]>();
    if bytes.is_empty() || !bytes.len().is_multiple_of(record_bytes) {
        return Err(format!(
            "expected one or more objects of {record_bytes} bytes, found {} bytes",
            bytes.len()
        ));
    }

    let (words, _) = bytes.as_chunks::<4>();
    let (records, _) = words.as_chunks::<N>();
    let parse_record = |(index, record): (usize, &[[u8; 4]; N])| {
        let floats = record.map(f32::from_le_bytes);
        if !floats.iter().all(|float| float.is_finite()) {
            return Err(format!("object {index} is not finite"));
        }
        parse(floats).map_err(|fault| format!("object {index} {fault}"))
    };
    records.iter().enumerate().map(parse_record).collect()
}

/// Reads two positive counts, and the 32-bit words after them, of which there must be `expected`.
pub fn read_counted(
    path: &Path,
    expected: fn(u64, u64) -> u64,
) -> Result<([usize; 2], Vec<u32>), String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let (words, rest) = bytes.as_chunks::<4>();
    let mut words = words.iter().copied().map(u32::from_le_bytes);
    let (Some(first @ 1..), Some(second @ 1..)) = (words.next(), words.next()) else {
        return Err("expected two positive counts at the start".into());
    };
    if !rest.is_empty() || words.len() as u64 != expected(first.into(), second.into()) {
        return Err(format!("the counts {first} and {second} do not fit {} bytes", bytes.len()));
    }
    Ok(([first as usize, second as usize], words.collect()))
}

fn median_longest_edge(boxes: &[Aabb]) -> f32 {
    let longest_edge = |aabb: &Aabb| 2.0 * aabb.half_extents().max_element();
    let mut edges: Vec<_> = boxes.iter().map(longest_edge).collect();
    let (_, median, _) = edges.select_nth_unstable_by(boxes.len() / 2, f32::total_cmp);
    *median
}

/// Random points of `world` that are at least `clearance` from every box.
fn find_eyes(
    rng: &mut Rng,
    world: &Aabb,
    boxes: &[Aabb],
    clearance: f32,
) -> Result<Vec<Vec3A>, String> {
    let eyes: Vec<_> = (0..MAX_EYE_ATTEMPTS)
        .map(|_| world.center() + rng.in_cube() * world.half_extents())
        .filter(|&point| {
            let room = Aabb::around(point, Vec3A::splat(clearance));
            !boxes.iter().any(|aabb| aabb.overlaps(&room))
        })
        .take(EYES)
        .collect();
    if eyes.len() < EYES {
        return Err("too little free space among the objects to start rays from".into());
    }
    Ok(eyes)
}
