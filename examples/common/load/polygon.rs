//! Cutting a polygon into triangles.

use earcut::Earcut;
use glam::{DVec3, Vec3};

/// Adds triangles that cover the polygon with these `corners`, and face the same way.
pub fn cut(vertices: &[[f32; 3]], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    let point = |corner: u32| Vec3::from(vertices[corner as usize]).as_dvec3();
    let area = |[a, b, c]: [u32; 3]| (point(b) - point(a)).cross(point(c) - point(a));
    let fan = corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]);

    // A fan would cover the notch of a concave polygon, with triangles that face backwards.
    let normal = fan.clone().map(area).sum::<DVec3>().normalize_or_zero();
    if !fan.clone().any(|triangle| area(triangle).dot(normal) < 0.0) {
        return triangles.extend(fan);
    }
    let (across, up) = normal.any_orthonormal_pair();
    let flat = corners.iter().map(|&corner| [across, up].map(|axis| axis.dot(point(corner))));
    let mut ears: Vec<usize> = Vec::new();
    Earcut::new().earcut(flat, &[], &mut ears);
    triangles.extend(ears.as_chunks().0.iter().map(|ear| {
        let [a, b, c] = ear.map(|index| corners[index]);
        if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    }));
}
