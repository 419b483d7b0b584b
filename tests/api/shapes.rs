//! Single shapes, and the tests between two.

use cullet::{Aabb, Capsule, Capsules, Circle, Closest, Columns, Contact};
use cullet::{Containment, Cylinder, DepthRange, Frustum, Hull, Impact, Line};
use cullet::{Manifold, Obb, Occluder, PlacedHull, Plane, Ray, Rect};
use cullet::{Shape, Side, Sphere, Sweep, Triangle, Velocity, reference};

use crate::{EAST, IDENTITY, NO_TURN, ORIGIN, Outcome, SHIFT, SHIFT_2D, UP, ball, balls, beyond};

#[test]
fn solids() -> Outcome {
    let ball = Sphere { center: ORIGIN, radius: 1.0 };
    assert_eq!([Sphere::new(ORIGIN, 1.0), Sphere::try_new(glam::Vec3::ZERO, 1.0)?], [ball; 2]);
    assert_eq!(Sphere::from_points([EAST, [-1.0, 0.0, 0.0]]), Some(ball));
    assert!(ball.is_valid() && ball.contains(EAST) && ball.overlaps(ball));
    assert_eq!(ball.transformed(&SHIFT).map(|moved| moved.center), Some([5.0, 0.0, 0.0]));
    assert_eq!((ball.diameter(), ball.surface_area() / ball.volume()), (2.0, 3.0));

    let cube = Aabb { min: [-1.0; 3], max: [1.0; 3] };
    assert_eq!([Aabb::new([-1.0; 3], [1.0; 3]), Aabb::try_new(cube.min, cube.max)?], [cube; 2]);
    assert_eq!([Aabb::from_center_half_size(ORIGIN, [1.0; 3]), ball.bounds()], [cube; 2]);
    assert_eq!(Aabb::from_points([cube.min, cube.max]), Some(Aabb::EMPTY.grown_to(ball)));
    assert_eq!((cube.center(), cube.size()), (ORIGIN, [2.0; 3]));
    assert!(cube.is_valid() && cube.contains(EAST) && cube.overlaps(ball));
    assert_eq!(cube.closest_point([9.0, 0.0, 0.0]), Some(EAST));

    let moved = Obb { local: cube, transform: SHIFT };
    assert_eq!(
        [Obb::from_local(cube, &SHIFT), Obb::new([5.0, 0.0, 0.0], [1.0; 3], NO_TURN)],
        [moved; 2]
    );
    assert_eq!(Obb::try_new(ORIGIN, [1.0; 3], glam::Quat::IDENTITY)?, Obb::from(cube));
    assert_eq!(moved.bounds(), cube.transformed(&SHIFT));
    assert!(moved.is_valid() && !moved.contains(EAST) && !moved.overlaps(cube));

    let shapes = [Shape::Sphere(ball), Shape::Aabb(cube), Shape::Obb(moved)];
    assert_eq!(shapes, [ball.into(), cube.into(), moved.into()]);
    let point = Shape::from([0.0, 3.0, 0.0]);
    assert!(point.is_valid() && point.is_within(ball, 2.0) && !point.overlaps(ball));
    assert_eq!((shapes[0].distance([0.0, 3.0, 0.0]), shapes[0].bounds()), (Some(2.0), cube));
    Ok(())
}

#[test]
fn convex_solids() -> Outcome {
    let capsule = Capsule { a: ORIGIN, b: UP, radius: 1.0 };
    assert_eq!([Capsule::new(ORIGIN, UP, 1.0), Capsule::try_new(ORIGIN, UP, 1.0)?], [capsule; 2]);
    assert!(capsule.is_valid() && Capsule::new_2d([0.0; 2], [0.0, 1.0], 1.0) == capsule);
    assert_eq!(capsule.bounds(), Aabb::new([-1.0; 3], [1.0, 2.0, 1.0]));

    let triangle = Triangle { corners: [ORIGIN, EAST, UP] };
    assert_eq!(
        [Triangle::new(ORIGIN, EAST, UP), Triangle::try_new(ORIGIN, EAST, UP)?],
        [triangle; 2]
    );
    assert!(triangle.is_valid() && Triangle::new_2d([0.0; 2], [1.0, 0.0], [0.0, 1.0]) == triangle);
    assert_eq!(triangle.bounds(), Aabb::new(ORIGIN, [1.0, 1.0, 0.0]));

    let cylinder = Cylinder { center: ORIGIN, axis: UP, half_height: 2.0, radius: 1.0 };
    assert_eq!(
        [Cylinder::new(ORIGIN, UP, 2.0, 1.0), Cylinder::try_new(ORIGIN, UP, 2.0, 1.0)?],
        [cylinder; 2]
    );
    assert!(cylinder.is_valid() && cylinder.bounds().contains([1.0, 2.0, 1.0]));

    let hull = Hull::new(triangle.corners.into_iter().take(Hull::MAX_VERTICES))?;
    assert!(
        hull.vertices() == [ORIGIN, UP, EAST]
            && hull == Hull::new([[0.0; 2], [1.0, 0.0], [0.0, 1.0]])?
    );
    let placed: PlacedHull = hull.placed(&SHIFT);
    assert!(placed.is_valid() && placed.bounds().contains([6.0, 1.0, 0.0]));
    assert_eq!((placed.hull(), placed.transform()), (&hull, &SHIFT));
    assert_eq!(Shape::from(&hull).translated([5.0, 0.0, 0.0]), placed.clone().into());

    let shapes = [
        Shape::Capsule(capsule),
        Shape::Triangle(triangle),
        Shape::Cylinder(cylinder),
        Shape::Hull(PlacedHull::from(&hull)),
    ];
    assert_eq!(shapes, [capsule.into(), triangle.into(), cylinder.into(), Shape::from(&shapes[3])]);
    let occluders: [Occluder; 5] =
        [capsule.into(), triangle.into(), cylinder.into(), (&hull).into(), placed.into()];
    assert!(occluders.iter().all(|occluder| occluder.bounds().is_valid()));

    let (zeros, ones) = ([0.0; 2], [1.0; 2]);
    let columns = Columns::capsules([&zeros; 3], [&zeros, &ones, &zeros], &ones)?;
    assert_eq!(columns.iter().collect::<Capsules>().get(1), Some(capsule));
    Ok(())
}

#[test]
fn distances_contacts_and_impacts() -> Outcome {
    let (post, west) = (Shape::from(Capsule::new([0.0, -1.0, 0.0], UP, 1.0)), [-1.0, 0.0, 0.0]);
    let Closest { distance, points, .. } = post.closest(ball(0)).ok_or("both are valid")?;
    assert_eq!((Some(distance), points), (post.distance(ball(0)), [EAST, [2.0, 0.0, 0.0]]));

    let manifold @ Manifold { ids, normal, .. } = post.contact(ball(0), 1.5).ok_or("it is near")?;
    assert_eq!((ids, normal, manifold.depth()), ([0; 2], west, -1.0));
    assert_eq!(manifold.points(), [Contact { point: [1.5, 0.0, 0.0], depth: -1.0, id: 0 }]);
    assert_eq!(reference::contacts(balls(), &post, 1.5), [manifold]);
    assert_eq!(reference::contacts_of(|id| Some(ball(id)), &[[0, 1], [0, 2]], 0.0).len(), 1);

    let rush = Velocity { linear: [2.0, 0.0, 0.0], angular: ORIGIN, pivot: ORIGIN };
    assert_eq!(Velocity::new(rush.linear).with_spin(ORIGIN, ORIGIN), rush);
    assert!(rush.is_valid() && rush.bounds(&post).overlaps(ball(0)));
    let impacts = [
        post.impact(rush, ball(0), Velocity::default()),
        Sweep::new(&post, rush.linear).impact(ball(0)),
        Ray::new(EAST, rush.linear).impact(ball(0)),
    ];
    for impact in impacts {
        let Impact { t, point, normal, .. } = impact.ok_or("they meet")?;
        assert_eq!((t, point, normal), (0.5, [2.0, 0.0, 0.0], west));
    }
    Ok(())
}

#[test]
fn flat_shapes() -> Outcome {
    let circle = Circle { center: [0.0; 2], radius: 1.0 };
    assert_eq!(Circle::from_points([[-1.0, 0.0], [1.0, 0.0]]), Some(Circle::new([0.0; 2], 1.0)));
    assert!(circle.is_valid() && Circle::try_new(glam::Vec2::ZERO, 1.0)? == circle);
    assert!(circle.contains([1.0, 0.0]) && circle.overlaps(circle));
    assert_eq!(circle.transformed(&SHIFT_2D).map(|moved| moved.center), Some([5.0, 0.0]));
    assert_eq!((circle.diameter(), circle.circumference() / circle.area()), (2.0, 2.0));
    assert_eq!(Shape::from(circle), Sphere::from(circle).into());

    let square = Rect { min: [-1.0; 2], max: [1.0; 2] };
    assert_eq!([Rect::new([-1.0; 2], [1.0; 2]), circle.bounds()], [square; 2]);
    assert!(square.is_valid() && Rect::try_new(square.min, square.max)? == square);
    assert_eq!(Rect::from_points([square.min, square.max]), Some(Rect::EMPTY.grown_to(square)));
    assert_eq!(Rect::from_center_half_size(square.center(), [0.0; 2]), Rect::from([0.0; 2]));
    assert_eq!((square.size(), square.closest_point([4.0; 2])), ([2.0; 2], Some([1.0; 2])));
    assert!(square.overlaps(circle) && square.transformed(&SHIFT_2D).contains([6.0, 0.0]));
    assert_eq!(Shape::from(square), Aabb::from(square).into());
    assert_eq!(Obb::new_2d([0.0; 2], [1.0; 2], 0.0), Aabb::from(square).into());

    let line = Line { normal: [0.0, -1.0], distance: 0.0 };
    assert_eq!([Line::new([0.0, -1.0], 0.0), Line::try_new(line.normal, 0.0)?], [line; 2]);
    assert_eq!(Line::from_points([0.0; 2], [1.0, 0.0])?, Line::from_slope_intercept(0.0, 0.0)?);
    assert_eq!(Line::from_point_direction([0.0; 2], [2.0, 0.0])?.normalized(), Some(line));
    assert_eq!(line.point_direction(), Some(([0.0; 2], [1.0, 0.0])));
    assert_eq!(line.slope_intercept(), Some((0.0, 0.0)));
    assert_eq!((line.signed_distance([0.0, 2.0]), line.side([7.0, 0.0])), (-2.0, Some(Side::On)));
    assert_eq!(Plane::from(line).normal, [0.0, -1.0, 0.0]);
    Ok(())
}

#[test]
fn rays_and_sweeps() -> Outcome {
    let ray = Ray { origin: ORIGIN, direction: EAST, t_max: f32::INFINITY };
    assert_eq!([Ray::new(ORIGIN, EAST), Ray::try_new(ORIGIN, EAST)?], [ray; 2]);
    assert_eq!(Ray::new_2d([0.0; 2], [2.0, 0.0]).normalized(), Some(ray));
    let step = ray.with_t_max(1.0);
    assert_eq!([Ray::from_delta(ORIGIN, EAST), Ray::from_points(ORIGIN, EAST)], [step; 2]);
    assert_eq!(Ray::from_points_2d([0.0; 2], [1.0, 0.0]).end(), Some(ray.at(1.0)));
    assert!(ray.is_valid() && ray.distance(UP) == Some(1.0));
    assert_eq!((ray.hit(ball(0)), ray.entry_exit(ball(0))), (Some(2.0), Some([2.0, 4.0])));
    assert_eq!(ray.normal(ball(0)), Some([-1.0, 0.0, 0.0]));
    let picked = Ray::from_screen([4.0; 2], [8.0; 2], &IDENTITY, DepthRange::ZeroToOne)?;
    assert_eq!(picked.end(), Some([0.0, 0.0, 1.0]));

    let roll = Sweep::sphere(Circle::new([0.0; 2], 1.0), EAST).with_t_max(9.0);
    assert_eq!((roll.hit(ball(0)), roll.path()), (Some(1.0), ray.with_t_max(9.0)));
    let push = Sweep::aabb(Aabb::new([-1.0; 3], [1.0; 3]), EAST).sliding();
    assert_eq!(push.normal(ball(0)), Some([-1.0, 0.0, 0.0]));
    Ok(())
}

#[test]
fn planes_and_frusta() -> Outcome {
    let ground = Plane { normal: UP, distance: 0.0 };
    assert_eq!([Plane::new(UP, 0.0), Plane::try_new(UP, 0.0)?], [ground; 2]);
    assert_eq!(Plane::from_point_normal(EAST, UP)?.normalized(), Some(ground));
    let corners = [ORIGIN, [0.0, 0.0, 1.0], EAST];
    assert_eq!(Plane::from_points(corners[0], corners[1], glam::Vec3::X)?, ground);
    assert_eq!(Plane::from_polygon(corners)?.signed_distance(UP), 1.0);
    assert_eq!(ground.hit(&Ray::new(UP, [0.0, -1.0, 0.0])), Some(1.0));
    let height = |side| match side {
        Side::Negative => -1,
        Side::On => 0,
        Side::Positive => 1,
    };
    assert_eq!(ground.side(UP).map(height), Some(1));

    use DepthRange::{NegOneToOne, OneToNegOne, OneToZero, ZeroToOne};
    for depth in [ZeroToOne, NegOneToOne, OneToZero, OneToNegOne] {
        let frustum = Frustum::from_view_projection(&IDENTITY, depth)?;
        let planes: Vec<Plane> = frustum.planes().collect();
        let open = frustum.without_near().without_far();
        assert_eq!(open.planes().len(), 4);
        assert_eq!(open.with_near(planes[4])?.with_far(planes[5])?, frustum);
    }
    let share = |class| match class {
        Containment::Outside => 0,
        Containment::Crossing => 1,
        Containment::Inside => 2,
    };
    assert!(balls().all(|(id, ball)| share(beyond().classify(ball)) == id));
    assert!(beyond().keeps(ball(1)) && Frustum::MAX_PLANES >= 32);
    Ok(())
}
