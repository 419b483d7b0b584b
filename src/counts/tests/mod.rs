//! That each fast path is taken. These tests use only the public interface and the counts, and
//! their bounds leave room for another layout or tree.

#[allow(unsafe_code, unreachable_patterns, reason = "it is written for use outside the crate")]
#[path = "../../../tests/common/mod.rs"]
pub(crate) mod common;

mod batches;
mod cliffs;
mod crowds;
mod kernels;
mod meshes;
mod narrow;
mod occlusion;
mod pruning;
#[cfg(feature = "parallel")]
mod threads;
mod tiles;

use glam::camera::rh::proj::directx::perspective;
use glam::{Mat4, Quat, Vec3};

use super::{Counts, counted};
use crate::{
    Aabb, Capsule, DepthRange, Frustum, Obb, Queries, Query, Ray, Scene, Shape, SimdLevel, Sphere,
};
use common::{Form, Rng, Stored, Table, World, numbered, placed, store};

/// Objects lie within this of the origin on each axis.
const REACH: f32 = 100.0;

/// `len` shapes in no order, of a size at which they fill a few hundredths of the world.
fn scattered(form: Form, len: usize) -> Vec<Shape> {
    let (mut rng, size) = (Rng::new(1), REACH / 2.0 / (len as f32).cbrt());
    let shape = |_| {
        let (center, half) = (rng.vector() * REACH, (rng.vector() * 0.3 + 0.7) * size);
        match form {
            Form::Sphere => Sphere::new(center, half.x).into(),
            Form::Aabb => Aabb::from_center_half_size(center, half).into(),
            Form::Obb => Obb::new(center, half, rng.rotation()).into(),
            _ => placed(World { scale: 5.0 * size, ..World::new(rng.bits()) }.shape(form), center),
        }
    };
    (0..len).map(shape).collect()
}

fn scene(shapes: &[Shape]) -> Scene {
    numbered(shapes).into_iter().collect()
}

/// `len` rays from anywhere to anywhere.
fn stray_rays(len: usize) -> Vec<Ray> {
    let mut rng = Rng::new(2);
    (0..len).map(|_| Ray::new(rng.vector() * REACH, rng.vector())).collect()
}

fn origins(rays: &[Ray]) -> Vec<[f32; 3]> {
    rays.iter().map(|ray| ray.origin).collect()
}

/// A camera in the world that looks askew through its middle.
fn view_projection(fov: f32, far: f32) -> [f32; 16] {
    let turn = Mat4::from_quat(Quat::from_scaled_axis(Vec3::new(0.2, -0.3, 0.1)));
    let view = Mat4::from_translation(Vec3::NEG_Z * 0.6 * REACH) * turn;
    (perspective(fov, 1.5, 1.0, far) * view).to_cols_array()
}

fn camera(fov: f32, far: f32) -> Frustum {
    Frustum::from_view_projection(&view_projection(fov, far), DepthRange::ZeroToOne).unwrap()
}

/// A camera that has all of the world well inside its view.
fn overview() -> Frustum {
    let view = Mat4::from_translation(Vec3::NEG_Z * 5.0 * REACH);
    let matrix = perspective(1.5, 1.0, REACH, 10.0 * REACH) * view;
    Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne).unwrap()
}

/// Calls `check` with `container` on every level.
fn on_each_level(container: &impl Queries, check: impl Fn(Query)) {
    SimdLevel::available().for_each(|level| check(container.query().simd(level)));
}

/// Where objects are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Home {
    Store,
    Columns,
    Scene,
}

impl Home {
    const FLAT: [Self; 2] = [Self::Store, Self::Columns];
    const ALL: [Self; 3] = [Self::Store, Self::Columns, Self::Scene];

    /// [`on_each_level`], for `shapes` that are all of one `form`.
    fn ask(self, form: Form, shapes: &[Shape], check: impl Fn(Query)) {
        fn ask<T: Stored>(home: Home, shapes: &[Shape], check: &dyn Fn(Query)) {
            match home {
                Home::Store => on_each_level(&store::<T>(shapes), check),
                Home::Columns => on_each_level(&Table::<T>::new(shapes, 0).columns(), check),
                Home::Scene => on_each_level(&scene(shapes), check),
            }
        }
        match form {
            Form::Sphere => ask::<Sphere>(self, shapes, &check),
            Form::Aabb => ask::<Aabb>(self, shapes, &check),
            Form::Obb => ask::<Obb>(self, shapes, &check),
            Form::Capsule => ask::<Capsule>(self, shapes, &check),
            _ => unreachable!("no store holds a {form:?}"),
        }
    }
}

/// The counts of a verb, and how many results it left in a new output.
fn listed<T: bytemuck::Pod>(verb: impl FnOnce(&mut crate::List<T>)) -> (Counts, usize) {
    let mut out = crate::List::new();
    (counted(|| verb(&mut out)), out.len())
}

/// Asserts `bound`, and shows the values after it if that fails.
macro_rules! holds {
    ($bound:expr, $($value:expr),+) => {
        assert!($bound, "{} fails for {:?}", stringify!($bound), ($(&$value,)+))
    };
}
use holds;
