//! The whole public API, as a user's program calls it.
//!
//! A program that follows a release's docs keeps working. So a released line changes here only
//! where users gain by it, and with its upgrade step in `CHANGELOG.md`. What is not yet released is
//! free.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::ControlFlow;
use std::panic::{RefUnwindSafe, UnwindSafe};

use bytemuck::Pod;
use cullet::{Aabb, Circle, Line, Obb, Plane, Ray, Rect, Shape, Side, Sphere, Sweep};
use cullet::{Aabbs, Columns, Edit, Element, Obbs, Properties, Scene, Spheres, Store};
use cullet::{Bits, Classes, Hit, Hits, Ids, List, Lists, Pairs};
use cullet::{Broadphase, Events, PairFinder, PairOptions, PairSource};
use cullet::{Capsule, Capsules, Cylinder, Hull, PlacedHull, Triangle};
use cullet::{Cascade, Draw, Draws, Levels, Occluder, Sun};
use cullet::{Cast, Containment, DepthRange, Error, Frustum, SimdLevel, reference};
use cullet::{Closest, Contact, Impact, Manifold, Manifolds, SurfaceHit, Velocity};
use cullet::{CullOutput, Job, Jobs, Queries, Query, Reason, Seen, Selection, View, Visibility};
use cullet::{HeightField, Mesh, OnTriangle, PlacedMesh};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const ORIGIN: [f32; 3] = [0.0; 3];
const EAST: [f32; 3] = [1.0, 0.0, 0.0];
const UP: [f32; 3] = [0.0, 1.0, 0.0];
const NO_TURN: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const SHIFT: [f32; 12] = [1., 0., 0., 0., 1., 0., 0., 0., 1., 5., 0., 0.];
const SHIFT_2D: [f32; 6] = [1., 0., 0., 1., 5., 0.];
const IDENTITY: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];

/// Balls of radius one in a row: 0 and 1 touch, and 2 is apart.
fn ball(id: u32) -> Sphere {
    Sphere::new([[3.0, 5.0, 9.0][id as usize], 0.0, 0.0], 1.0)
}

fn balls() -> impl Iterator<Item = (u32, Sphere)> + Clone {
    (0..3).map(|id| (id, ball(id)))
}

/// Everything from `x = 5.5` on.
fn beyond() -> Frustum {
    Frustum::from_planes(&[Plane::new(EAST, 5.5)]).unwrap()
}

#[test]
fn types_keep_their_traits_and_layouts() {
    fn shared<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug>() {}
    fn value<T: Send + Sync + Copy + Debug + PartialEq>() {}
    fn key<T: Send + Sync + Copy + Debug + Eq + Hash>() {}
    fn buffer<T: Send + Sync + Clone + Debug + Default + Eq>() {}
    fn options<T: Send + Sync + Copy + Debug>() {}
    fn movable<T: Send + Debug>() {}
    fn size<T: Pod + Debug + PartialEq>() -> usize {
        assert_eq!(align_of::<T>(), 4);
        size_of::<T>() / 4
    }
    fn error<T: std::error::Error + Send + Sync + 'static>() {}
    fn level<T: Copy + Default + Debug + Display + Eq + Send + Sync>() {}

    let _ = [shared::<Scene>, shared::<Spheres>, shared::<Aabbs>, shared::<Obbs>];
    let _ = [shared::<Columns<Aabb>>, shared::<Frustum>, shared::<View>, shared::<Seen>];
    let _ = [
        shared::<Occluder>,
        shared::<Draws>,
        buffer::<Draws>,
        shared::<Cascade>,
        key::<Draw>,
        value::<Levels>,
        value::<Sun>,
    ];
    let _ = [shared::<Broadphase>, shared::<PairFinder>, shared::<Visibility>, shared::<Hits>];
    let _ =
        [shared::<Shape>, shared::<Sweep>, value::<Properties>, value::<Reason>, value::<Events>];
    let _ = [key::<Side>, key::<Containment>, key::<DepthRange>, key::<Error>];
    let _ =
        [buffer::<Ids>, buffer::<Pairs>, buffer::<Lists<u32>>, buffer::<Bits>, buffer::<Classes>];
    let _ = [options::<Query>, options::<PairOptions>, error::<Error>, level::<SimdLevel>];
    let _ = [movable::<Edit>, movable::<Job>, movable::<Jobs>];
    let _ = [shared::<Hull>, shared::<PlacedHull>, shared::<Capsules>, shared::<Manifolds>];
    let _ = [shared::<Mesh>, shared::<HeightField>, shared::<PlacedMesh>, value::<OnTriangle>];
    let _ = [value::<Closest>, value::<Impact>, value::<SurfaceHit>, value::<Velocity>];
    assert_eq!([size::<Capsule>(), size::<Triangle>(), size::<Cylinder>()], [7, 9, 8]);
    assert_eq!([size::<Contact>(), size::<Manifold>()], [5, 27]);
    let solids = [size::<Sphere>(), size::<Aabb>(), size::<Obb>(), size::<Ray>(), size::<Plane>()];
    assert_eq!(solids, [4, 6, 18, 7, 4]);
    assert_eq!([size::<Circle>(), size::<Rect>(), size::<Line>(), size::<Hit>()], [3, 4, 3, 2]);
}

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

#[test]
fn errors() {
    assert!(matches!(Sphere::try_new([f32::NAN; 3], 1.0), Err(Error::NotFinite(_))));
    assert!(matches!(Sphere::try_new(ORIGIN, -1.0), Err(Error::Negative(_))));
    assert!(matches!(Plane::try_new(ORIGIN, 1.0), Err(Error::Degenerate(_))));
    assert_eq!(Aabb::try_new(EAST, ORIGIN), Err(Error::Inverted));
    assert!(matches!(Columns::spheres([&[]; 3], &[1.0]), Err(Error::UnequalColumns)));
    let planes = vec![Plane::new(UP, 0.0); Frustum::MAX_PLANES + 1];
    let Err(Error::TooMany { what, limit, .. }) = Frustum::from_planes(&planes) else { panic!() };
    assert!(!what.is_empty() && limit == Frustum::MAX_PLANES);
}

/// Every verb, on a container of the three [`balls`].
fn verbs(container: &impl Queries) {
    fn culled<O: CullOutput + Default>(query: Query) -> O {
        let mut out = O::default();
        query.cull(&beyond(), &mut out);
        out
    }
    fn touching<O: Selection + Default>(query: Query) -> O {
        let mut out = O::default();
        query.cull(&beyond(), &mut out);
        query.overlap([4.0, 0.0, 0.0], &mut out);
        out
    }
    fn first<C: Cast>(query: Query, cast: C) -> Option<Hit> {
        query.cast(&cast)
    }

    let query = container.query().sorted().layers(1).simd(SimdLevel::best());
    #[cfg(feature = "parallel")]
    let query = query.parallel();
    assert_eq!(*culled::<Ids>(query), [1, 2]);
    assert_eq!(*touching::<List<u32>>(query), [0, 1]);
    let (mut bits, mut classes) = (culled::<Bits>(query), culled::<Classes>(query));
    bits.shrink_to_fit();
    classes.shrink_to_fit();
    assert!(bits.contains(1) && bits.count() == 2 && bits.words() == [0b110]);
    assert!(touching::<Bits>(query).iter().eq([0, 1]) && classes.inside().iter().eq([2]));
    assert_eq!((classes.kept(), classes.get(1)), (&bits, Containment::Crossing));
    assert!(Bits::new() != bits && Classes::new() != classes);
    bits.clear();
    classes.clear();
    assert!(Bits::new() == bits && Classes::new() == classes);

    let (ray, hit) = (Ray::new(ORIGIN, EAST), Hit { id: 0, t: 2.0 });
    assert!(container.cast_any(&ray) && first(query, ray) == Some(hit));
    assert_eq!(
        first(query, Sweep::sphere(Sphere::new(ORIGIN, 1.0), EAST)),
        Some(Hit { t: 1.0, ..hit })
    );
    assert_eq!(first(query.filter(&|id| id == 2), ray), Some(Hit { id: 2, t: 8.0 }));
    let inner = |id: u32, ray: &Ray| ray.hit(Sphere { radius: 0.5, ..ball(id) });
    assert_eq!(first(query.refine(&inner), ray), Some(Hit { t: 2.5, ..hit }));
    let (mut firsts, mut blocked) = (Vec::new(), Vec::new());
    container.cast_each(&[ray], &mut firsts);
    container.cast_any_each(&[ray], &mut blocked);
    assert_eq!((firsts, blocked), (vec![Some(hit)], vec![true]));

    let (mut hits, mut lists) = (Hits::new(), Lists::<Hit>::new());
    query.cast_all(&ray, &mut hits);
    query.cast_all_each(&[ray, ray], &mut lists);
    assert!(lists.len() == 2 && !lists.is_empty() && lists.iter().len() == 2);
    assert_eq!(
        (&lists[0], lists.get(1), lists.as_flattened().len()),
        (&*hits, Some(hits.as_ref()), 6)
    );
    container.nearest(ORIGIN, 1, f32::INFINITY, &mut hits);
    container.nearest_each(&[glam::Vec3::ZERO], 9, 2.0, &mut lists);
    assert!((&hits).into_iter().eq(&lists[0]) && hits[0] == hit);
    hits.reverse();
    hits.clear();
    assert!(hits.is_empty());
    query.refine_distance(&|id, _| Some(20.0 - id as f32)).nearest(ORIGIN, 1, 99.0, &mut hits);
    hits.shrink_to_fit();
    lists.shrink_to_fit();
    assert_eq!((hits[0], lists[0][0]), (Hit { id: 2, t: 18.0 }, hit));
    lists.clear();
    assert!(lists.is_empty());

    let (mut ids, mut found, mut pairs) = (Ids::new(), Lists::new(), Pairs::new());
    container.overlap_each(&[ball(2)], &mut found);
    container.filter_pairs(&[[0, 1], [1, 2]], &mut pairs);
    container.invalid(&mut ids);
    assert_eq!((&found[0], &*pairs, ids.len()), (&[2][..], &[[0, 1]][..], 0));
    narrow_verbs(query);
}

fn narrow_verbs(query: Query) {
    let (ray, mut surfaces, mut hits) = (Ray::new(ORIGIN, EAST), Vec::new(), Hits::new());
    query.cast_surface_each(&[ray], &mut surfaces);
    let Some(SurfaceHit { id, t, point, normal, .. }) = query.cast_surface(&ray) else { panic!() };
    assert_eq!((id, t, point, normal), (0, 2.0, [2.0, 0.0, 0.0], [-1.0, 0.0, 0.0]));
    assert_eq!(surfaces, [query.cast_surface(&ray)]);
    query.nearest(Sphere::new(ORIGIN, 1.0), 1, 9.0, &mut hits);
    assert_eq!(*hits, [Hit { id: 0, t: 1.0 }]);

    let mut manifolds = Manifolds::new();
    query.contacts([4.0, 0.0], 0.0, &mut manifolds);
    manifolds.reverse();
    assert!((&manifolds).into_iter().map(|manifold| manifold.ids).eq([[1; 2], [0; 2]]));
    query.contacts_of(&[[1, 0], [1, 2]], 0.0, &mut manifolds);
    manifolds.shrink_to_fit();
    assert!(
        manifolds.len() == 1 && manifolds[0].normal == EAST && manifolds != Manifolds::default()
    );
    manifolds.clear();
    assert!(manifolds.is_empty());

    let (mut closest, mut impacts) = (Vec::new(), Vec::new());
    query.closest_of(&[[1, 2], [1, 3]], &mut closest);
    assert_eq!((closest[0].map(|it| it.distance), closest[1]), (Some(2.0), None));
    query.impacts_of(&[[1, 2]], |id| Velocity::new([-4.0 * id as f32, 0.0, 0.0]), &mut impacts);
    assert_eq!(impacts[0].map(|impact| impact.t), Some(0.5));
}

#[test]
fn stores_and_columns() -> Outcome {
    fn copy<T: Element>(store: &Store<T>) -> Store<T> {
        store.iter().collect()
    }
    let mut store = Spheres::new();
    store.refill([ball(0), ball(2)]);
    assert_eq!(store.push(Circle::new([9.0, 0.0], 1.0)), 2);
    store.set(1, ball(1));
    store.extend([ball(0)]);
    assert_eq!((store.swap_remove(3), store.get(1), store.len()), (ball(0), Some(ball(1)), 3));
    store.shrink_to_fit();
    verbs(&copy(&store));
    verbs(&Columns::from(&store));
    let part: Columns<Sphere> = store.range(1..).range(..=1);
    assert!(part.len() == 1 && !part.is_empty() && part.iter().eq(part.get(1)));
    store.clear();
    assert!(store.is_empty() && Aabbs::default().is_empty());

    let (zeros, ones) = ([0.0; 3], [1.0; 3]);
    verbs(&Columns::spheres([&[3.0, 5.0, 9.0], &zeros, &zeros], &ones)?);
    let cube = Aabb::new(zeros, ones);
    assert_eq!(Columns::aabbs([&zeros; 3], [&ones; 3])?.get(2), Some(cube));
    let transform = SHIFT.map(|value| [value; 3]);
    let transform = transform.each_ref().map(|column| column.as_slice());
    let columns = Columns::obbs([&zeros; 3], [&ones; 3], transform)?;
    let (obbs, mut bounds): (Obbs, _) = (columns.iter().collect(), Aabbs::new());
    bounds.refill_bounds(columns);
    bounds.refill_bounds(&obbs);
    assert_eq!(bounds.get(2), Some(cube.transformed(&SHIFT)));
    Ok(())
}

#[test]
fn scenes() {
    let special = Properties::new()
        .with_layers(6)
        .with_static(true)
        .with_hidden(true)
        .with_never_culled(true)
        .with_range(1.0, 2.0);
    let Properties { layers, is_static, hidden, never_culled, range, .. } = special;
    assert!(layers == 6 && is_static && hidden && never_culled && range == [1.0, 2.0]);
    assert_eq!([special, special.with_anchor(UP)].map(|it| it.anchor), [None, Some(UP)]);

    let mut scene = Scene::new();
    let mut edit: Edit = scene.edit();
    edit.set(0, ORIGIN);
    edit.set_with(1, ball(1), special);
    edit.extend([(2, ball(2)), (7, ball(2))]);
    edit.extend([(8, ball(2), special), (9, ball(2), special)]);
    assert_eq!((edit.get(8), edit.properties(8)), (Some(ball(2).into()), Some(special)));
    assert!(edit.set_properties(1, Properties::default()) && edit.remove(7));
    assert_eq!(edit.remove_each(7..10), 2);
    edit.set_all(|id| (id == 0).then(|| ball(0)));
    edit.commit();
    #[cfg(feature = "parallel")]
    scene.edit().parallel().par_set_all(|id| Some(ball(id)));
    scene.shrink_to_fit();
    verbs(&scene);
    verbs(&balls().collect::<Scene>().query());

    assert_eq!((scene.len(), scene.iter().count(), scene.get(1)), (3, 3, Some(ball(1).into())));
    let marked: Scene = [(4, ORIGIN, special)].into_iter().collect();
    assert_eq!(marked.properties(4), Some(special));
    scene.edit().clear();
    assert!(scene.is_empty() && Scene::default().len() < Scene::MAX_LEN);
}

#[test]
fn worlds() -> Outcome {
    let (mut scene, chunk) =
        (Scene::new(), Scene::from_bytes(&Scene::from_iter(balls()).to_bytes())?);
    scene.edit().attach(9, &chunk, [0.0, 1.0])?;
    scene.shift([0.0, 1.0])?;
    assert_eq!((Vec::from_iter(scene.chunks()), scene.total_shift()), (vec![9], UP.map(f64::from)));
    assert!(matches!(scene.edit().attach(8, &chunk, UP), Err(Error::IdInUse { id: 0, .. })));
    assert_eq!(scene.chunk(9).count(), chunk.len());
    assert!(scene.edit().detach(9));
    let (mut player, sun) =
        (cullet::Character::new(ORIGIN), Sun::new(UP, Aabb::EMPTY, DepthRange::ZeroToOne)?);
    player.shift(UP);
    assert!(player.position() == UP && sun.with_shift(scene.total_shift()) != sun);
    assert!(PairFinder::new().find((&scene, &chunk), &PairOptions::new())?.is_empty());
    let errors = [
        Mesh::from_bytes(&[]).err(),
        HeightField::from_bytes(&Hull::new([UP])?.to_bytes()).err(),
        Broadphase::from_bytes(&[&Broadphase::new().to_bytes()[..], &[0]].concat()).err(),
    ];
    assert!(matches!(
        errors,
        [Some(Error::CutShort { given: 0, .. }), Some(Error::NotSaved(_)), Some(Error::Damaged(_))]
    ));
    Ok(())
}

#[test]
fn pairs() -> Outcome {
    fn count(source: impl PairSource, options: &PairOptions) -> Result<usize, Error> {
        PairFinder::default().find(source, options).map(<[[u32; 2]]>::len)
    }
    let (scene, store): (Scene, Spheres) = (balls().collect(), (0..3).map(ball).collect());
    let options = PairOptions::new().separate(!0, !0).unite(1, 1).limit(99).simd(SimdLevel::best());
    #[cfg(feature = "parallel")]
    let options = options.parallel();
    assert_eq!(count(&store, &options.contact_distance(2.0))?, 2);
    assert_eq!(count(&store.range(..), &options.filter(&|a, b| a + b > 1))?, 0);
    assert_eq!(count((&store, &store.range(2..)), &PairOptions::default())?, 1);
    let mut finder = PairFinder::new();
    finder.shrink_to_fit();
    assert_eq!(finder.visit(&scene, &options, ControlFlow::Break)?, Some([0, 1]));

    let mut broadphase = Broadphase::new();
    broadphase.refresh();
    broadphase.update(&scene, &options.filter_version(1))?;
    broadphase.shrink_to_fit();
    let Events { began, ended, pairs, .. } = broadphase.events();
    assert!(began == [[0, 1]] && ended.is_empty() && pairs == began);
    assert_ne!(broadphase.pairs(), Broadphase::default().pairs());
    Ok(())
}

#[test]
fn views() -> Outcome {
    let mut scene: Scene = balls().collect();
    let camera = View::frustum(beyond())
        .with_sphere(Circle::new([0.0; 2], 99.0))
        .with_layers(1)
        .with_origin(ORIGIN)
        .with_min_angle(0.01)
        .with_min_size(0.1)
        .with_bits()
        .with_history()
        .with_order([99.0, 0.0, 0.0]);
    let mut views = vec![camera.clone(), View::sphere(ball(2)), View::cascade([ORIGIN], UP)?];
    views.push(View::spot_light(ORIGIN, UP, 0.5, 1.0)?);
    views.extend::<[View; 6]>(View::point_light(ORIGIN, 1.0)?);

    let mut visibility = Visibility::new();
    visibility.set_any(true);
    visibility.set_simd(SimdLevel::default());
    #[cfg(feature = "parallel")]
    visibility.set_parallel(true);
    scene.cull_views(&views, &mut visibility);
    visibility.shrink_to_fit();
    let seen: &Seen = &visibility.views()[0];
    assert_eq!(
        (seen.ids(), seen.entered(), seen.left()),
        (&[2, 1][..], Some(&[1, 2][..]), Some(&[][..]))
    );
    assert_eq!((seen.changed(), seen.bits()), (Some(true), visibility.any()));
    scene.cull_views_with(&views, &mut Visibility::default(), |jobs: Jobs| {
        assert_eq!(jobs.len(), 10);
        jobs.for_each(Job::run);
    });

    let why = |id, view: &View| scene.explain(id, view);
    assert_eq!(
        [why(1, &camera), why(7, &camera), why(0, &views[1])],
        [Reason::Kept, Reason::Absent, Reason::Sphere]
    );
    assert_eq!(why(1, &camera.clone().with_layers(2)), Reason::Layers);
    assert!(
        matches!(why(0, &camera), Reason::Plane { index: 0, plane, .. } if plane.normal == EAST)
    );
    let strict = camera.clone().with_min_size(9.0);
    assert!(matches!(why(1, &strict), Reason::Size { size, min_size, .. } if size < min_size));
    let (hidden, near) =
        (Properties::new().with_hidden(true), Properties::new().with_range(0.0, 1.0));
    scene.edit().extend([(1, ball(1), hidden), (2, ball(2), near)]);
    scene.edit().set(0, Aabb::EMPTY);
    assert_eq!([0, 1].map(|id| scene.explain(id, &camera)), [Reason::Invalid, Reason::Hidden]);
    assert!(matches!(scene.explain(2, &camera), Reason::Range { distance: 9.0, .. }));
    Ok(())
}

#[test]
fn occlusion_levels_and_draws() -> Outcome {
    let levels = Levels::by_distance(&[1.0, 9.0])?;
    assert!(
        levels.ends().count() <= Levels::MAX
            && Levels::by_size(&[1.0])?.is_by_size()
            && Levels::default() == Levels::ONE
    );
    let solid = Properties::new().with_levels(levels).with_occludes(true).with_casts_shadow(true);
    let Properties { levels, occludes, casts_shadow, .. } = solid;
    assert!(occludes && casts_shadow);
    let mut scene: Scene = balls().map(|(id, ball)| (id, ball, solid)).collect();
    let fence = Occluder::polygon([ORIGIN, EAST, UP].into_iter().take(Occluder::MAX_CORNERS))?;
    assert!(scene.edit().set_occluder(0, fence.clone()) && fence.bounds().is_valid());
    assert!(scene.occluder(0) == Some(fence) && scene.edit().remove_occluder(0));

    let lamp = View::spot_light(ORIGIN, EAST, 0.5, 99.0)?
        .with_occlusion()?
        .with_origin(ORIGIN)
        .with_casters_only(true);
    let lamp = lamp
        .with_magnification(1.0)
        .with_focal_length(1.0)
        .with_levels()
        .with_hysteresis(0.1)
        .with_history_key(7);
    assert_eq!(
        (scene.explain(2, &lamp), lamp.level(ball(0), &levels)),
        (Reason::Occluded, Some(1))
    );
    assert_eq!(
        reference::cull_view_with_occluders([(0, ball(0), solid)], |id| scene.occluder(id), &lamp),
        [0]
    );
    let (mut visibility, mut draws) = (Visibility::new(), Draws::new());
    scene.cull_views(&[lamp], &mut visibility);
    visibility.views()[0].group_by(|_| 5u8, &mut draws);
    draws.shrink_to_fit();
    let draw @ Draw { key, level, offset, count, .. } = draws.draws()[0];
    assert_eq!((key, level, offset, count, &draws.ids()[draw.range()]), (5, 1, 0, 2, &[0, 1][..]));
    assert_eq!(visibility.views()[0].levels(), Some(&[1, 1][..]));
    assert_ne!(draws, Draws::new());
    draws.clear();
    assert_eq!(draws, Draws::new());

    let camera =
        Frustum::from_view_projection(&IDENTITY, DepthRange::ZeroToOne)?.translated(EAST)?;
    let sun = Sun::new(UP, scene.bounds(), DepthRange::ZeroToOne)?.with_resolution(1024);
    let Cascade { view, matrix, .. } =
        sun.cascades(&camera, &[0.0, 1.0])?.next().ok_or("there is one")?;
    assert!(matrix[15] == 1.0 && view.with_occlusion_from(&camera).is_ok());
    let _ = [Reason::CastsNoShadow, Reason::PastLastLevel];
    Ok(())
}

#[test]
fn references_and_levels() {
    let (ray, hit) = (Ray::new(ORIGIN, EAST), Hit { id: 0, t: 2.0 });
    assert_eq!(reference::cull(balls(), &beyond()), [1, 2]);
    assert_eq!(reference::classify(balls(), &beyond())[2], (2, Containment::Inside));
    assert_eq!(reference::overlap(balls(), ball(2)), [2]);
    assert!(reference::cast_any(balls(), &ray) && reference::cast(balls(), &ray) == Some(hit));
    assert_eq!(
        reference::cast_all(balls(), &ray)[..1],
        reference::nearest(balls(), ORIGIN, 1, 9.0)
    );
    assert_eq!(reference::filter_pairs(|id| Some(ball(id)), &[[0, 1], [0, 2]]), [[0, 1]]);
    assert_eq!(reference::pairs(balls(), 0.0), [[0, 1]]);
    assert_eq!(reference::invalid([(4, Aabb::EMPTY)]), [4]);
    let objects = balls().map(|(id, ball)| (id, ball, Properties::new()));
    assert_eq!(reference::cull_view(objects, &View::frustum(beyond())), [1, 2]);

    let best = SimdLevel::available().next().unwrap();
    assert_eq!((best, best.name()), (SimdLevel::best(), &*best.to_string()));
}

#[test]
fn conveniences() -> Outcome {
    let mut scene = Scene::with_capacity(100);
    assert_eq!(scene.bounds(), Aabb::EMPTY);
    scene.edit().extend(balls());
    assert!(scene.contains(2) && !scene.contains(3) && (&scene).into_iter().len() == 3);
    assert_eq!(scene.bounds(), Aabb::new([2.0, -1.0, -1.0], [10.0, 1.0, 1.0]));

    let mut store = Spheres::with_capacity(1);
    store.reserve(2);
    store.extend((0..3).map(ball));
    assert!((&store).into_iter().eq(store.range(..)));
    let instances = cullet::Instances::new(3, ball);
    assert!(instances.len() == 3 && !instances.is_empty() && instances.get(1) == Some(ball(1)));
    verbs(&instances);

    let (mut vec, mut ids, mut bits, mut hits) = (Vec::new(), Ids::new(), Bits::new(), Hits::new());
    store.cull(&beyond(), &mut vec);
    store.overlap([4.0, 0.0], &mut ids);
    store.overlap(glam::Vec2::new(4.0, 0.0), &mut bits);
    store.nearest([9.0, 5.0], 1, 9.0, &mut hits);
    assert!(vec == [1, 2] && ids.clone().into_iter().eq(&bits) && ids.into_vec() == [0, 1]);
    assert!(
        hits[0] == Hit { id: 2, t: 4.0 } && store.overlap_any(ball(0)) && !scene.overlap_any(UP)
    );
    let mut lists = Lists::new();
    store.overlap_each(&[ball(2)], &mut lists);
    assert!((&lists).into_iter().eq([[2]]));

    let cube = Aabb::new([-1.0; 3], [1.0; 3]);
    let shifted =
        [Shape::from(cube), Obb::from(cube).into()].map(|it| it.translated([5.0, 0.0, 0.0]));
    assert_eq!(
        shifted,
        [
            Aabb::new([4.0, -1.0, -1.0], [6.0, 1.0, 1.0]).into(),
            Obb::from_local(cube, &SHIFT).into()
        ]
    );
    let lens =
        glam::camera::rh::proj::directx::perspective(std::f32::consts::FRAC_PI_2, 2.0, 1.0, 8.0);
    let corners =
        Frustum::from_view_projection(lens.as_ref(), DepthRange::ZeroToOne)?.corners().unwrap();
    assert!(glam::Vec3::from(corners[7]).abs_diff_eq([16.0, 8.0, -8.0].into(), 1e-4));
    Ok(())
}

#[test]
fn characters() -> Result<(), Error> {
    use cullet::{Character, Controller, Crowd, Stride, Touch};

    let body = Shape::from(Sphere::new([0.0, 0.5, 0.0], 0.5));
    assert_eq!(body.reach(UP), Some(1.0));
    let controller = Controller::new(body)?.with_up([0.0, 2.0])?.with_slope(0.5)?.with_one_way(2);
    let controller =
        controller.with_step(0.2)?.with_tread(0.1)?.with_snap(0.1)?.with_skin(0.125)?;
    assert_eq!((controller.up(), controller.skin()), (UP, 0.125));
    let controller = controller.with_carry(f32::INFINITY)?;
    assert!(matches!(
        controller.clone().with_skin(0.0),
        Err(Error::OutOfRange { what: "skin", .. })
    ));

    let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let (level, mut player): (Scene, _) =
        ([(4, floor)].into_iter().collect(), Character::new([0.0, 1.0]).with_id(7));
    let stride: Stride =
        controller.step(&level, &mut player, [0.0, -2.0], &mut cullet::Manifolds::new());
    assert_eq!((stride.moved, stride.carried, stride.turned), ([0.0, -0.875, 0.0], [0.0; 3], 0.0));
    assert_eq!(stride.crushed, 0.0);
    let Touch { id, point, normal, triangle, .. } = player.ground().unwrap();
    assert_eq!((id, point, normal, triangle), (4, [0.0; 3], UP, None));
    assert!(
        player.is_grounded()
            && player.id() == Some(7)
            && stride.touches().len() < Stride::MAX_TOUCHES
    );
    assert_eq!(controller.shape_of(&player), Sphere::new([0.0, 0.625, 0.0], 0.5).into());

    player.drop_through();
    player.teleport([0.0, 5.0, 0.0]);
    let (mut crowd, mut all) = (Crowd::new(), [player]);
    assert_eq!(crowd.step(&level, &mut all, &[UP], |_| &controller)[0].moved, UP);
    crowd.shrink_to_fit();
    assert_eq!(all[0].position(), [0.0, 6.0, 0.0]);

    let mut found = [None, None];
    level.query().share((3..5).zip(&mut found), |query, (id, slot)| *slot = query.shape_of(id));
    assert_eq!(found, [None, Some(floor.into())]);
    Ok(())
}
