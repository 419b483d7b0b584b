//! Comparing what a scene holds with what it was given.

use cullet::{Properties, Queries, Scene, Shape};

use super::common::{Expected, Form, Order, Probe};

/// The bits of a shape. `==` would refuse a NaN, and let `-0.0` pass for `0.0`.
pub fn shape_bits(shape: &Shape) -> Vec<u32> {
    match shape {
        Shape::Sphere(sphere) => bytemuck::cast_slice(&[*sphere]).to_vec(),
        Shape::Aabb(aabb) => bytemuck::cast_slice(&[*aabb]).to_vec(),
        Shape::Obb(obb) => bytemuck::cast_slice(&[*obb]).to_vec(),
        Shape::Capsule(capsule) => bytemuck::cast_slice(&[*capsule]).to_vec(),
        Shape::Triangle(triangle) => bytemuck::cast_slice(&[*triangle]).to_vec(),
        Shape::Hull(placed) => {
            // With its kind in front, a hull of two vertices differs from an oriented box.
            let floats = placed.transform().iter().chain(placed.hull().vertices().as_flattened());
            [Form::Hull as u32].into_iter().chain(floats.map(|v| v.to_bits())).collect()
        }
        Shape::Cylinder(cylinder) => bytemuck::cast_slice(&[*cylinder]).to_vec(),
        Shape::Mesh(placed) => {
            let (mesh, field) = (placed.mesh(), placed.height_field());
            let of_mesh = mesh.iter().flat_map(|it| (0..).map_while(|index| it.triangle(index)));
            let of_field = field.iter().flat_map(|it| {
                let [columns, rows] = it.size().map(|samples| samples as u32 - 1);
                (0..2 * columns * rows).filter_map(|index| it.triangle(index))
            });
            let corners = of_mesh.chain(of_field).flat_map(|triangle| triangle.corners).flatten();
            let floats = placed.transform().iter().copied().chain(corners);
            [u32::MAX].into_iter().chain(floats.map(f32::to_bits)).collect()
        }
        _ => unreachable!("a new kind of shape"),
    }
}

/// As `==`, but a range with a NaN equals itself.
pub fn same_properties(a: &Properties, b: &Properties) -> bool {
    let same = |(a, b): (f32, f32)| a == b || a.is_nan() && b.is_nan();
    let numbers = |it: &Properties| it.range.into_iter().chain(it.anchor.unwrap_or_default());
    let rest =
        |it: &Properties| (it.with_range(0.0, 0.0).with_anchor([0.0; 3]), it.anchor.is_some());
    rest(a) == rest(b) && numbers(a).zip(numbers(b)).all(same)
}

/// Holds `scene`, whose contents should be `objects`, to the reference.
pub fn check_scene(scene: &Scene, objects: &[(u32, Shape)], probes: &[Probe]) {
    assert_eq!(scene.len(), objects.len());
    let properties = |id| scene.properties(id).expect("the object is in the scene");
    Expected::with_properties(objects, properties, probes).check(scene.query(), Order::Unspecified);
}
