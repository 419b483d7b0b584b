//! Meshes and height fields.

use cullet::{Error, HeightField, Hit, Job, Jobs, Mesh};
use cullet::{Occluder, OnTriangle, PlacedMesh, Queries, Ray, Shape, Triangle};

use crate::{EAST, ORIGIN, Outcome, SHIFT, UP};

#[test]
fn meshes() -> Outcome {
    let corners = [ORIGIN, EAST, UP, [0.0, 0.0, 1.0]];
    let faces = [[0u16, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let mut mesh = Mesh::new(&corners, &faces)?;
    let wide = faces.map(|face| face.map(u32::from));
    assert!(
        mesh == Mesh::new_with_scheduler(&corners, &wide, &|jobs: Jobs| jobs.for_each(Job::run))?
    );
    #[cfg(feature = "parallel")]
    assert!(mesh == Mesh::new_parallel(&corners.map(glam::Vec3::from), &faces)?);
    mesh.refit(&corners)?;
    mesh.set_layers(&[2, 1, 1, 1])?;
    assert!(mesh.len() <= Mesh::MAX_TRIANGLES && !mesh.is_empty() && mesh.heap_size() > 0);
    assert_eq!(mesh.triangle(0), Some(Triangle::new(ORIGIN, UP, EAST)));
    assert!(mesh.contains([0.1; 3])? && mesh.signed_distance([2.0, 0.0, 0.0])? == 1.0);

    let placed: PlacedMesh = mesh.placed(&SHIFT);
    assert!(placed.is_valid() && placed.transform() == &SHIFT && placed.height_field().is_none());
    assert!(placed.mesh().as_ref() == Some(&mesh) && placed.bounds() != mesh.bounds());
    assert!(!placed.contains(ORIGIN)? && placed.signed_distance(ORIGIN)? == 5.0);
    assert_eq!(Shape::from(&mesh), Shape::Mesh(PlacedMesh::from(&mesh)));
    let _ = [Occluder::from(&mesh), placed.into()];

    let is_opaque = |_id: u32, _triangle: u32, _weights: Option<[f32; 3]>| true;
    let query = mesh.query().triangle_layers(2).filter_triangles(&is_opaque).front_faces();
    let (ray, mut hits) = (Ray::new([0.25, 0.25, -1.0], [0.0, 0.0, 1.0]), Vec::new());
    query.crossings().cast_surface_all(&ray, &mut hits);
    let OnTriangle { index, weights, is_front, .. } = hits[0].triangle.ok_or("it is a mesh")?;
    assert_eq!((index, weights, is_front), (0, [0.5, 0.25, 0.25], true));
    assert_eq!(ray.impact(&mesh).and_then(|impact| impact.triangle), hits[0].triangle);
    let mut nearest = Vec::new();
    mesh.nearest_surface_each(&[ray.origin], 9.0, &mut nearest);
    assert_eq!(nearest, [mesh.nearest_surface(ray.origin, 9.0)]);
    assert_eq!(Shape::from(ray.origin).contact(&mesh, 1.0).and_then(|it| it.triangle()), Some(0));

    let Err(Error::NoSuchVertex { triangle, index, vertices, .. }) =
        Mesh::new(&corners[..3], &faces)
    else {
        panic!()
    };
    assert_eq!((triangle, index, vertices), (1, 3, 3));
    let Err(Error::NotFiniteAt { what, index, .. }) = mesh.refit(&[[f32::NAN; 3]; 4]) else {
        panic!()
    };
    assert!(!what.is_empty() && index == 0);
    let Err(Error::WrongLength { what, given, needed, .. }) = mesh.set_layers(&[]) else {
        panic!()
    };
    assert!(!what.is_empty() && [given, needed] == [0, 4]);
    Ok(())
}

#[test]
fn height_fields() -> Outcome {
    let mut field = HeightField::new([3, 2], [1.0, 2.0], &[0.0; 6])?;
    field.set_heights([2, 0], [1, 2], &[4.0; 2])?;
    field.set_holes([0, 0], [1, 1], true)?;
    field.set_layers([1, 0], [1, 1], 2)?;
    assert_eq!(
        (field.size(), field.spacing(), field.height([2, 1])),
        ([3, 2], [1.0, 2.0], Some(4.0))
    );
    assert!(field.triangle(0).is_none() && field.bounds().is_valid());
    assert!(field.heap_size() > 0 && field.size()[0] <= HeightField::MAX_SIDE);
    assert_eq!(field.cast(&Ray::new([1.5, 0.0, 0.5], UP)), Some(Hit { id: 2, t: 2.0 }));
    assert_eq!(field.placed(&SHIFT).height_field().as_ref(), Some(&field));
    assert_eq!(Shape::from(&field), Shape::Mesh(PlacedMesh::from(&field)));
    let _ = Occluder::from(&field);
    Ok(())
}
