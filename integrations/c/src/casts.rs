//! Rays and sweeps.

use cullet::{Hit, Queries, Ray, Shape, Sweep};

use crate::field::{CulletField, Strided};
use crate::flags::CULLET_CROSSINGS;
use crate::output::{CulletHit, CulletHits, Output, Slots};
use crate::pointer::{Growing, sized};
use crate::query::{CulletQuery, Search, Verb, search};
use crate::scratch::{CulletScratch, Results};
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, Result, boundary, known_flags, refuse, unused};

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
    /// Where they start: `CULLET_POINTS` for rays, and any other kind for sweeps.
    pub shapes: CulletShapes,
    /// `float[3]`, of any length.
    pub direction: CulletField,
    /// `float`, optional. The default is infinity for a ray, and 1 for a sweep.
    pub t_max: CulletField,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletCasts {}

/// Casts that have been checked.
pub(crate) struct Casts {
    shapes: Shapes,
    direction: Strided<[f32; 3]>,
    t_max: Option<Strided<f32>>,
    sliding: bool,
}

pub(crate) enum Batch<'a> {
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
pub(crate) use with_batch;

impl Casts {
    /// # Safety
    ///
    /// `casts` is null, or valid with fields as for [`CulletField::open`].
    pub(crate) unsafe fn open(casts: *const CulletCasts, count: usize) -> Result<Self> {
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
        if casts.sliding && matches!(casts.shapes, Shapes::Points(_)) {
            refuse!(CULLET_ERROR_INVALID, "rays cannot slide");
        }
        Ok(casts)
    }

    pub(crate) fn gather<'a>(
        &self,
        search: &Search,
        scratch: &'a mut CulletScratch,
    ) -> Result<(Batch<'a>, &'a mut Results)> {
        let batch = if let Shapes::Points(origins) = self.shapes {
            let rays = self.direction.iter().enumerate().map(|(index, direction)| {
                let ray = Ray::new(origins.get(index), direction);
                self.t_max.map_or(ray, |t_max| ray.with_t_max(t_max.get(index)))
            });
            Batch::Rays(scratch.rays.gather(rays))
        } else {
            unused("CULLET_CROSSINGS", "a sweep", search.given.has(CULLET_CROSSINGS))?;
            let sweeps = self.direction.iter().enumerate().map(|(index, delta)| {
                let sweep = self.plain_sweep(index, delta);
                if self.sliding { sweep.sliding() } else { sweep }
            });
            Batch::Sweeps(scratch.sweeps.gather(sweeps))
        };
        Ok((batch, &mut scratch.results))
    }

    /// One sweep, without sliding.
    fn plain_sweep(&self, index: usize, delta: [f32; 3]) -> Sweep {
        let sweep = Sweep::new(self.shapes.get(index), delta);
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
/// mesh's. There is none with both `refine` and options for triangles.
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
            let (batch, Results { first, surfaces, .. }) = casts.gather(&search, scratch)?;
            let (query, is_refined) = (search.query, search.given.refine.is_some());
            let normals = match normals {
                // Only the search itself knows which triangle it met.
                Some(normals) if !is_refined => {
                    let found = surfaces
                        .refill(|out| with_batch!(batch => query.cast_surface_each(batch, out)));
                    hits.fill(
                        found.iter().map(|it| it.map_or(MISS, |it| Hit { id: it.id, t: it.t })),
                    );
                    normals.fill(found.iter().map(|it| it.map_or([0.0; 3], |it| it.normal)));
                    return Ok(());
                }
                normals => normals,
            };
            let is_unknown = normals.is_some() && search.given.chooses_triangles();
            unused("options for triangles", "the normal of a refined cast", is_unknown)?;
            let first = first.refill(|out| with_batch!(batch => query.cast_each(batch, out)));
            hits.fill(first.iter().map(|hit| hit.unwrap_or(MISS)));
            if let Some(normals) = normals {
                normals.fill(first.iter().enumerate().map(|(index, hit)| {
                    let shape = hit.and_then(|hit| query.shape_of(hit.id));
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
            let (batch, Results { blocked: found, .. }) = casts.gather(&search, scratch)?;
            let query = search.query;
            let found = found.refill(|out| with_batch!(batch => query.cast_any_each(batch, out)));
            blocked.fill(found.iter().copied().map(u8::from));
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
        search(query, Verb::CastAll, |search, scratch| {
            let (batch, results) = casts.gather(&search, scratch)?;
            with_batch!(batch => search.query.cast_all_each(batch, &mut results.hit_lists));
            hits.write_lists(&results.hit_lists, ends)
        })
    })
}
