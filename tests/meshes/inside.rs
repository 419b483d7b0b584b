//! What a closed mesh holds.

use cullet::{Aabb, Error, PlacedMesh, Shape};
use glam::{Affine3A, Vec3};

use crate::cases::placement;
use crate::common::Rng;
use crate::soup::{Soup, field, shift};

/// Holds `soup` to `is_inside` on a lattice, many of whose points lie on faces, edges and corners.
#[track_caller]
fn check(soup: &Soup, is_inside: impl Fn(Vec3) -> bool) {
    let mesh = soup.mesh();
    let line = || (-6..=6).map(|step| step as f32 / 2.0);
    for point in
        line().flat_map(|x| line().flat_map(move |y| line().map(move |z| Vec3::new(x, y, z))))
    {
        let distance = Shape::from(&mesh).distance(point).unwrap();
        let is_inside = is_inside(point) || distance == 0.0;
        assert_eq!(mesh.contains(point), Ok(is_inside), "{point}");
        assert_eq!(
            mesh.signed_distance(point),
            Ok(if is_inside { -distance } else { distance }),
            "{point}"
        );
    }
}

fn within(min: [f32; 3], max: [f32; 3]) -> impl Fn(Vec3) -> bool + Copy {
    move |point| Aabb::new(min, max).contains(point)
}

#[test]
fn a_solid_may_be_unwelded_inverted_repeated_or_two_sided() {
    let (cube, is_inside) = (Soup::cube(), within([-1.0; 3], [1.0; 3]));
    let one = Soup::of(cube.corners().take(1));
    let degenerate = Soup::of([[Vec3::ONE; 3], [Vec3::ONE, Vec3::ONE, Vec3::new(1.0, 1.0, -1.0)]]);
    let mixed = one.flipped().and(&Soup::of(cube.corners().skip(1)));
    let extras = [cube.clone(), one.clone(), one.flipped(), cube.flipped(), degenerate]
        .map(|it| cube.and(&it));
    for soup in [cube.unwelded(), cube.flipped(), mixed, cube.clone()].iter().chain(&extras) {
        check(soup, is_inside);
    }
}

#[test]
fn parts_may_overlap_or_abut() {
    let first = ([-2.0; 3], [1.0; 3]);
    for second in [
        ([-1.0; 3], [2.0; 3]),
        ([1.0, -2.0, -2.0], [2.5, 1.0, 1.0]),
        ([1.0; 3], [2.0; 3]),
        ([-1.0; 3], [0.5; 3]),
        ([-2.0; 3], [2.0, 1.0, 1.0]),
    ] {
        let soup = Soup::block(first.0, first.1).and(&Soup::block(second.0, second.1));
        check(&soup, |point| within(first.0, first.1)(point) || within(second.0, second.1)(point));
    }
}

#[test]
fn a_part_that_faces_inwards_is_a_hollow() {
    let soup = Soup::block([-2.0; 3], [2.0; 3]).and(&Soup::cube().flipped());
    check(&soup, |point| (1.0..=2.0).contains(&point.abs().max_element()));
}

#[test]
fn a_placed_solid_holds_the_points_that_it_held() {
    let rng = &mut Rng::new(1);
    for scale in [1e-9, 1e-3, 1.0, 1e9] {
        let mesh = Soup::ball(2).map(|it| it * scale).mesh();
        for how in ["unmoved", "shifted", "turned", "mirrored", "sheared", "rescaled"] {
            let transform = placement(how, scale / 100.0, rng);
            let placed = mesh.placed(&transform.to_cols_array());
            for radius in [0.0, 0.5, 0.9, 1.05, 3.0].repeat(20) {
                let point = transform.transform_point3(rng.vector().normalize() * radius * scale);
                assert_eq!(placed.contains(point), Ok(radius < 1.0), "{point} in {placed:?}");
                assert_eq!(placed.signed_distance(point).unwrap() < 0.0, radius < 1.0);
            }
        }
    }
    let flat =
        Soup::cube().mesh().placed(&Affine3A::from_scale(Vec3::new(1.0, 0.0, 1.0)).to_cols_array());
    assert_eq!([0.0, 0.1].map(|y| flat.contains([0.3, y, 0.2])), [Ok(true), Ok(false)]);
}

#[test]
fn an_open_mesh_is_refused() {
    let is_refused = |it: PlacedMesh| {
        let errors = [it.contains([9.0; 3]).err(), it.signed_distance([0.0; 3]).err()];
        errors
            .iter()
            .all(|error| error.is_some_and(|error| error.to_string().contains("not closed")))
    };
    assert!(is_refused((&Soup::of(Soup::cube().corners().skip(1)).mesh()).into()));
    assert!(is_refused((&Soup::of([Vec3::AXES]).mesh()).into()));
    assert!(is_refused((&field([2, 2], [1.0; 2], |_, _| 0.0)).into()));

    // A refit may tear it.
    let mut soup = Soup::cube().unwelded();
    let mut mesh = soup.mesh();
    assert_eq!(mesh.contains([0.0; 3]), Ok(true));
    soup.vertices[0].x -= 0.001;
    mesh.refit(&soup.vertices).unwrap();
    assert!(is_refused((&mesh).into()));
}

#[test]
fn what_is_not_finite_is_not_inside() {
    let (cube, empty) = (Soup::cube().mesh(), Soup::default().mesh());
    for bad in [f32::NAN, f32::INFINITY] {
        assert_eq!(cube.contains([bad, 0.0, 0.0]), Ok(false));
        assert_eq!(cube.signed_distance([bad, 0.0, 0.0]), Err(Error::NotFinite("point")));
        assert_eq!(
            cube.placed(&shift([bad; 3])).contains([0.0; 3]),
            Err(Error::NotFinite("transform"))
        );
    }
    assert!(empty.contains([0.0; 3]) == Ok(false) && empty.signed_distance([0.0; 3]).is_err());
    assert_eq!(empty.placed(&shift(Vec3::X)).contains([0.0; 3]), Ok(false));
}
