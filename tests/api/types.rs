//! The traits and layouts of the types, and the errors.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use bytemuck::Pod;
use cullet::{Aabb, Aabbs, Bits, Broadphase, Capsule, Capsules, Cascade, Circle};
use cullet::{Classes, Closest, Columns, Contact, Containment, Cylinder, DepthRange, Draw};
use cullet::{Draws, Edit, Error, Events, Frustum, HeightField, Hit, Hits};
use cullet::{Hull, Ids, Impact, Job, Jobs, Levels, Line, Lists};
use cullet::{Manifold, Manifolds, Mesh, Obb, Obbs, Occluder, OnTriangle, PairFinder};
use cullet::{PairOptions, Pairs, PlacedHull, PlacedMesh, Plane, Properties, Query, Ray};
use cullet::{Reason, Rect, Scene, Seen, Shape, Side, SimdLevel, Sphere};
use cullet::{Spheres, Sun, SurfaceHit, Sweep, Triangle, Velocity, View, Visibility};

use crate::{EAST, ORIGIN, UP};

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
