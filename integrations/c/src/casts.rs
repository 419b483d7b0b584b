//! Rays and sweeps.

use cullet::{Hit, Queries, Ray, Shape, Sweep};

use crate::field::{CulletField, Strided};
use crate::output::{CulletHit, CulletHits, Output, Slots};
use crate::pointer::{Growing, sized};
use crate::query::{CulletQuery, Verb, search};
use crate::scratch::{CulletScratch, Results};
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, Result, boundary, known_flags, refuse};

/// A sweep ignores contacts that it starts in and leaves or slides along, as a character's does on
/// the floor. Not for rays. With `refine`, the callback is offered all that the sweep touches, also
/// what it leaves or slides along, and so its own test must be a sliding one.
pub const CULLET_CAST_SLIDING: u32 = 1;

/// Rays or sweeps: shapes that move by `t * direction`. One that starts in contact hits at `t = 0`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletCasts {
    /// `sizeof(CulletCasts)`.
    pub size: usize,
    /// Zero or `CULLET_CAST_SLIDING`.
    pub flags: u32,
    /// Where they start: points for rays, and spheres or axis-aligned boxes for sweeps.
    pub shapes: CulletShapes,
    /// `float[3]`, of any length.
    pub direction: CulletField,
    /// `float`, optional. The default is infinity for a ray, and 1 for a sweep.
    pub t_max: CulletField,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletCasts {}

/// Casts that have been checked.
struct Casts {
    shapes: Shapes,
    direction: Strided<[f32; 3]>,
    t_max: Option<Strided<f32>>,
    sliding: bool,
}

enum Batch<'a> {
    Rays(&'a [Ray]),
    Sweeps(&'a [Sweep]),
}

/// Evaluates `$body` with `$batch` bound to the slice that it holds.
macro_rules! with_batch {
    ($batch:ident => $body:expr) => {
        match $batch {
            Batch::Rays($batch) => $body,
            Batch::Sweeps($batch) => $body,
        }
    };
}

impl Casts {
    /// # Safety
    ///
    /// `casts` is null, or valid with fields as for [`CulletField::open`].
    unsafe fn open(casts: *const CulletCasts, count: usize) -> Result<Self> {
        // SAFETY: this function's contract.
        let casts = unsafe {
            let given = sized("casts", casts)?;
            known_flags("casts.flags", given.flags, CULLET_CAST_SLIDING)?;
            Self {
                shapes: Shapes::open(&given.shapes, count)?,
                direction: given.direction.open("direction", count)?,
                t_max: given.t_max.open_optional("t_max", count)?,
                sliding: given.flags & CULLET_CAST_SLIDING != 0,
            }
        };
        match casts.shapes {
            Shapes::Points(_) if casts.sliding => {
                refuse!(CULLET_ERROR_INVALID, "rays cannot slide")
            }
            Shapes::Obbs(..) | Shapes::Affine(..) | Shapes::Matrix(..) => {
                refuse!(CULLET_ERROR_UNSUPPORTED, "oriented boxes cannot be swept")
            }
            Shapes::Points(_) | Shapes::Spheres(..) | Shapes::Aabbs(..) | Shapes::Centered(..) => {
                Ok(casts)
            }
        }
    }

    fn gather<'a>(&self, scratch: &'a mut CulletScratch) -> (Batch<'a>, &'a mut Results) {
        scratch.results.fit(scratch.rays.room().max(scratch.sweeps.room()));
        let batch = if let Shapes::Points(origins) = self.shapes {
            let rays = self.direction.iter().enumerate().map(|(index, direction)| {
                let ray = Ray::new(origins.get(index), direction);
                self.t_max.map_or(ray, |t_max| ray.with_t_max(t_max.get(index)))
            });
            Batch::Rays(scratch.rays.gather(rays))
        } else {
            let sweeps = self.direction.iter().enumerate().map(|(index, delta)| {
                let sweep = self.plain_sweep(index, delta);
                if self.sliding { sweep.sliding() } else { sweep }
            });
            Batch::Sweeps(scratch.sweeps.gather(sweeps))
        };
        (batch, &mut scratch.results)
    }

    /// One sweep, without sliding.
    fn plain_sweep(&self, index: usize, delta: [f32; 3]) -> Sweep {
        let sweep = match self.shapes.get(index) {
            Shape::Sphere(sphere) => Sweep::sphere(sphere, delta),
            Shape::Aabb(aabb) => Sweep::aabb(aabb, delta),
            _ => unreachable!("`open` lets only spheres and axis-aligned boxes be swept"),
        };
        match self.t_max {
            Some(t_max) => sweep.with_t_max(t_max.get(index)),
            None => sweep,
        }
    }

    /// The normal of a `shape` that the cast at `index` has hit.
    fn normal(&self, batch: &Batch, index: usize, shape: &Shape) -> Option<[f32; 3]> {
        match batch {
            Batch::Rays(rays) => rays[index].normal(shape),
            // A callback can stop a sliding sweep in a shape that would itself let it go.
            Batch::Sweeps(sweeps) => sweeps[index]
                .normal(shape)
                .or_else(|| self.plain_sweep(index, self.direction.get(index)).normal(shape)),
        }
    }
}

/// Finds the first object that each of `count` casts touches. A tie goes to the lowest id.
/// But for a sliding sweep without `refine`, a face comes before an edge that is met at the same
/// moment, within rounding. So a seam between floor tiles is no wall.
///
/// `hits` gets `count` hits. A miss has a `t` of -1 and the id `UINT32_MAX`. `normals` may be null,
/// or gets `3 * count` floats: the unit normal of the shape that was hit, and zeros for a miss.
/// With `refine` it is still the shape's normal, where the cast first touches that, and not the
/// mesh's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cast(
    query: *const CulletQuery,
    casts: *const CulletCasts,
    count: usize,
    hits: *mut CulletHit,
    normals: *mut f32,
) -> CulletStatus {
    const MISS: Hit = Hit { id: u32::MAX, t: -1.0 };
    // SAFETY: the header's rules on pointers and threads. `Hit` is laid out as `CulletHit`.
    boundary(|| unsafe {
        let casts = Casts::open(casts, count)?;
        let hits = Slots::open("hits", hits.cast::<Hit>(), count)?;
        let normals = Slots::open_optional("normals", normals.cast::<[f32; 3]>(), count)?;
        search(query, Verb::Cast, |search, scratch| {
            let (batch, Results { first, .. }) = casts.gather(scratch);
            with_batch!(batch => search.query.cast_each(batch, first));
            hits.fill(first.iter().map(|hit| hit.unwrap_or(MISS)));
            if let Some(normals) = normals {
                normals.fill(first.iter().enumerate().map(|(index, hit)| {
                    let shape = hit.and_then(|hit| search.shape(hit.id));
                    shape.and_then(|shape| casts.normal(&batch, index, &shape)).unwrap_or_default()
                }));
            }
            Ok(())
        })
    })
}

/// Finds whether each of `count` casts touches anything, which is faster than finding what.
/// `blocked` gets `count` bytes, each 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cast_any(
    query: *const CulletQuery,
    casts: *const CulletCasts,
    count: usize,
    blocked: *mut u8,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (casts, blocked) =
            (Casts::open(casts, count)?, Slots::open("blocked", blocked, count)?);
        search(query, Verb::Cast, |search, scratch| {
            let (batch, results) = casts.gather(scratch);
            with_batch!(batch => search.query.cast_any_each(batch, &mut results.blocked));
            blocked.fill(results.blocked.iter().copied().map(u8::from));
            Ok(())
        })
    })
}

/// Finds every object that each of `count` casts touches, at an edge or a face alike. `ends` is as
/// for `cullet_overlap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cast_all(
    query: *const CulletQuery,
    casts: *const CulletCasts,
    count: usize,
    hits: *mut CulletHits,
    ends: *mut usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let casts = Casts::open(casts, count)?;
        let (hits, ends) = (Output::hits(hits)?, Slots::open_optional("ends", ends, count)?);
        search(query, Verb::Cast, |search, scratch| {
            let (batch, results) = casts.gather(scratch);
            with_batch!(batch => search.query.cast_all_each(batch, &mut results.hit_lists));
            hits.write_lists(&results.hit_lists, ends)
        })
    })
}
