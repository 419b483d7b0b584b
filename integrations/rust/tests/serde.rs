//! The `serde` feature, with a format for people and a binary one.

use std::fmt::Debug;

use cullet::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

fn copies<T: Serialize + DeserializeOwned>(value: &T) -> [T; 2] {
    let (text, bytes) = (serde_json::to_string(value), postcard::to_allocvec(value));
    [serde_json::from_str(&text.unwrap()).unwrap(), postcard::from_bytes(&bytes.unwrap()).unwrap()]
}

#[track_caller]
fn comes_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T) {
    copies(&value).iter().for_each(|copy| assert_eq!(*copy, value));
}

const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [0.0, 0.0, 4.1], [4.1, 0.0, 0.0]];
const RAISED: [f32; 12] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.1, 0.0];

fn shapes() -> Result<[Shape; 9], Error> {
    let [a, b, c] = CORNERS;
    Ok([
        Sphere::new(a, 0.1).into(),
        Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, -1.0, f32::INFINITY]).into(),
        Obb::from_local(Aabb::new(a, b), &RAISED).into(),
        Capsule::new(a, b, 0.1).into(),
        Triangle::new(a, b, c).into(),
        Cylinder::new(a, b, 0.2, 0.1).into(),
        Hull::new(CORNERS)?.placed(&RAISED).into(),
        Mesh::new(&CORNERS, &[[0u32, 1, 2]])?.placed(&RAISED).into(),
        HeightField::new([2; 2], [1.0; 2], &[0.1; 4])?.placed(&RAISED).into(),
    ])
}

#[test]
fn values_come_back_infinities_included() -> Result<(), Error> {
    let ray = Ray::new([0.5, 9.0, 0.5], [0.0, -1.0, 0.0]);
    let sweep = Sweep::new(Sphere::new(ray.origin, 0.3), [0.0, -20.0, 0.0]);
    let (scene, mut manifolds): (Scene, _) = ((0..).zip(shapes()?).collect(), Manifolds::new());
    scene.contacts(Aabb::new([0.0; 3], [1.0; 3]), 0.1, &mut manifolds);
    assert!(manifolds.iter().any(|manifold| manifold.triangle().is_some()));
    comes_back(shapes()?);
    comes_back((
        ray,
        sweep.sliding(),
        sweep.with_t_max(f32::INFINITY),
        Plane::new([0.0, 1.0, 0.0], 0.1),
    ));
    comes_back((
        Circle::new([0.1; 2], 1.0),
        Rect::new([0.0; 2], [0.1; 2]),
        Line::new([1.0; 2], 0.1),
    ));
    comes_back((scene.cast(&ray).unwrap(), scene.cast_surface(&ray).unwrap(), manifolds.to_vec()));
    comes_back((shapes()?[0].closest([9.0; 3]).unwrap(), Velocity::default()));
    comes_back((Side::On, Containment::Inside, DepthRange::OneToZero));
    comes_back([Occluder::polygon(CORNERS)?, Sphere::new([0.0; 3], 1.0).into()]);
    let special = Properties::new().with_layers(u64::MAX).with_anchor([0.1; 3]);
    comes_back([Properties::new(), special.with_levels(Levels::by_size(&[0.3, 0.0])?)]);

    let mut walker = Character::new([0.5, 1.0, 0.5]).with_id(77);
    Controller::new(Sphere::new([0.0; 3], 0.3))?.step(
        &scene,
        &mut walker,
        [0.1, -1.0, 0.0],
        &mut manifolds,
    );
    assert!(walker.is_grounded());
    comes_back(walker);
    // Its position then has more bits than an `f32`.
    for step in 1..200 {
        walker.shift([1e-9 * step as f32, 0.37 * step as f32, -1e-5]);
        comes_back(walker);
    }
    Ok(())
}

#[test]
fn scenes_and_broadphases_go_as_their_bytes() -> Result<(), Error> {
    let (scene, mut broadphase): (Scene, _) = ((0..).zip(shapes()?).collect(), Broadphase::new());
    broadphase.update(&scene, &PairOptions::new())?;
    for copy in copies(&(scene.clone(), broadphase.clone())) {
        assert_eq!(
            [copy.0.to_bytes(), copy.1.to_bytes()],
            [scene.to_bytes(), broadphase.to_bytes()]
        );
    }
    Ok(())
}

#[test]
fn what_people_write_is_read_or_refused_with_its_cause() {
    let ray =
        serde_json::from_str(r#"{"origin": [0, -1, 2.5], "direction": [1, 0, 0], "t_max": "inf"}"#);
    assert_eq!(ray.ok(), Some(Ray::new([0.0, -1.0, 2.5], [1.0, 0.0, 0.0])));
    let refusals = [
        (serde_json::from_str::<Levels>(r#"{"ByDistance": [9, 1]}"#).unwrap_err(), "do not rise"),
        (serde_json::from_str::<Hit>(r#"{"id": 1, "t": "far"}"#).unwrap_err(), "expected a number"),
        (serde_json::from_str::<Scene>("[1, 2]").unwrap_err(), "not a saved scene"),
    ];
    refusals
        .iter()
        .for_each(|(error, cause)| assert!(error.to_string().contains(cause), "{error}"));
}
