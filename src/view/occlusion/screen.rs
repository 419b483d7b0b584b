//! What the occluders so far hide, at a depth that only grows.

use alloc::boxed::Box;
use alloc::vec::Vec;

use bytemuck::Zeroable;
use glam::{DAffine3, DVec3};

use super::Camera;
use super::carver::Carver;
use super::large::Large;
use super::meshes::{Meshes, Probe, place_box};
use super::outline::{Clip, Outline, Sightlines};
use super::queue::Queue;
use crate::kernel::{Coverage, Edge, Patch, Projector};
use crate::shape::float::enclosing;
use crate::shape::{Aabb, Shape, Solid};
use crate::simd::Simd;

/// Occluders that reach past the depth are drawn up to it once in this many shells.
const SHELLS_A_SLICE: u32 = 32;

/// The outlines that are cut out of a subtree's patch before it is cheaper to look inside.
const EFFORT_A_SUBTREE: usize = 128;

/// An occluder, and how it has moved from where its numbers say.
pub(super) struct Placed {
    pub solid: Solid,
    pub motion: Option<DAffine3>,
}

impl Placed {
    /// The box around it, which is empty if it is invalid.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let bounds = self.solid.bounds();
        match (&self.motion, &self.solid) {
            (None, _) => bounds,
            // Its triangles are not kept to its patch, so that must hold them whatever the
            // rounding.
            (Some(motion), Solid::Shape(Shape::Mesh(_))) if bounds.is_valid() => {
                let [low, high] = place_box(motion, &bounds);
                enclosing(low, high)
            }
            (Some(motion), _) => bounds.transformed(&motion.to_cols_array().map(|v| v as f32)),
        }
    }
}

/// An occluder that is drawn once the depth has passed it.
#[derive(Clone, Copy)]
struct Drawing {
    patch: Patch,
    edges: [u32; 2],
}

/// A screen's memory.
pub(super) struct Canvas {
    coverage: Box<Coverage>,
    large: Large,
    drawings: Queue<Drawing>,
    edges: Vec<Edge>,
    outline: Outline,
    meshes: Meshes,
    carver: Carver,
}

impl Default for Canvas {
    fn default() -> Self {
        let (large, drawings, edges, outline, meshes, carver) = Default::default();
        Self { coverage: bytemuck::zeroed_box(), large, drawings, edges, outline, meshes, carver }
    }
}

impl Canvas {
    pub fn bytes_used(&self) -> usize {
        let drawn = size_of::<Coverage>() + self.drawings.bytes_used() + size_of_val(&*self.edges);
        drawn + self.meshes.bytes_used()
    }

    /// Lets go of the meshes, which would be copied by their next edit if they stayed shared.
    pub fn release(&mut self) {
        if !self.meshes.is_empty() {
            self.meshes.clear();
            self.carver.clear();
        }
    }
}

pub(super) struct Screen<'a> {
    pub projector: Projector,
    sightlines: Sightlines,
    clips: [Option<Clip>; 2],
    shell: u32,
    /// The [progress](Sightlines::progress) of the shell's start.
    progress: f64,
    canvas: &'a mut Canvas,
}

impl<'a> Screen<'a> {
    pub fn new(camera: &Camera, canvas: &'a mut Canvas) -> Self {
        *canvas.coverage = Coverage::zeroed();
        canvas.release();
        canvas.large.clear();
        canvas.drawings.clear();
        canvas.edges.clear();
        let (projector, sightlines) = (Projector::new(&camera.lens), Sightlines::new(&camera.lens));
        let clips = camera.ends.map(|plane| sightlines.clip(plane?));
        Self { projector, sightlines, clips, shell: 0, progress: f64::NEG_INFINITY, canvas }
    }

    /// Goes on to a later `shell`. What is covered then does not depend on the shells in between.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, shell: u32) {
        let Canvas { coverage, large, drawings, edges, .. } = self.canvas;
        while let Some(due) = drawings.take(shell) {
            for Drawing { patch, edges: [start, end] } in due {
                coverage.draw(simd, &edges[start as usize..end as usize], &patch);
            }
        }
        let progress = |shell| self.sightlines.progress(self.projector.depth_before(shell));
        let slice = shell - shell % SHELLS_A_SLICE;
        if slice > self.shell {
            let (start, progress) = (edges.len(), progress(slice));
            for member in large.members.iter().filter(|member| member.far > shell) {
                let (sides, fronts) = large.outline(member);
                let fronts = fronts.iter().map(|front| front.by(progress));
                edges.extend(sides.iter().copied().chain(fronts).map(Edge::new));
                coverage.draw(simd, &edges[start..], &member.patch);
                edges.truncate(start);
            }
        }
        (self.shell, self.progress) = (shell, progress(shell));
    }

    /// Whether all of `patch` is hidden from the shell's start on. If so, every part of it is, in
    /// every later shell. Unless it `is_object`'s, a no may only mean that it is slow to tell.
    #[inline(always)]
    pub fn hides<S: Simd>(&mut self, simd: S, patch: &Patch, is_object: bool) -> bool {
        let Canvas { coverage, large, .. } = self.canvas;
        let Some(pixel) = coverage.open_pixel(simd, patch) else { return true };
        let is_behind_large = large.stop(&pixel, self.progress) && {
            let open = coverage.open_part(simd, patch);
            large.stop(&open, self.progress) && large.cover(&open, self.progress)
        };
        is_behind_large
            || !self.canvas.meshes.is_empty() && self.hides_with_meshes(patch, is_object)
    }

    #[inline(never)]
    fn hides_with_meshes(&mut self, patch: &Patch, is_object: bool) -> bool {
        let Canvas { coverage, large, meshes, carver, .. } = self.canvas;
        let (sightlines, clips, progress) = (&self.sightlines, &self.clips, self.progress);
        let effort = if is_object { usize::MAX } else { EFFORT_A_SUBTREE };
        carver.covers(coverage, patch, effort, |point, lines| {
            large.stop_at(point, progress, lines)
                || meshes.stop(&Probe { sightlines, clips, point, progress }, lines)
        })
    }

    /// Whether it [`hides`](Self::hides) `patch` with whole pixels alone, which is quicker to tell.
    #[inline(always)]
    pub fn covers<S: Simd>(&self, simd: S, patch: &Patch) -> bool {
        self.canvas.coverage.covers(simd, patch)
    }

    /// Whether it may hide `patch` without covering it.
    #[inline(always)]
    pub fn may_have_seam(&self, patch: &Patch) -> bool {
        self.canvas.large.are_near(patch) | !self.canvas.meshes.is_empty()
    }

    /// Whether an occluder with this patch would be kept as a large one. Those of one shell are
    /// added after the others, and by ascending id.
    #[inline(always)]
    pub fn is_large(&self, patch: &Patch) -> bool {
        self.canvas.large.has_room_for(patch)
    }

    /// Whether a small occluder with this patch could cover anything more.
    #[inline(always)]
    pub fn wants<S: Simd>(&self, simd: S, patch: &Patch) -> bool {
        patch.interior().is_some_and(|inner| !self.covers(simd, &inner))
    }

    /// Takes in a valid occluder, after the last test of this shell. It is `placed`, or else its
    /// `bounds` themselves. `far` is the shell that starts after those.
    #[inline(never)]
    pub fn add(&mut self, placed: Option<&Placed>, bounds: &Aabb, patch: Patch, far: u32) {
        let Canvas { large, drawings, edges, outline, meshes, .. } = self.canvas;
        outline.sides.clear();
        outline.fronts.clear();
        let has_outline = match placed {
            None => self.sightlines.trace_box(bounds, outline),
            Some(Placed { solid: Solid::Shape(Shape::Mesh(mesh)), motion }) => {
                return meshes.add(mesh, *motion, patch);
            }
            Some(Placed { solid, motion: None }) => self.sightlines.trace(solid, outline),
            Some(Placed { solid, motion: Some(motion) }) => {
                self.sightlines.inside(motion).trace(solid, outline)
            }
        };
        if !has_outline {
            return;
        }
        for clip in self.clips.iter().flatten().filter(|clip| clip.cuts(bounds)) {
            self.sightlines.clip_outline(clip, outline);
        }
        let mut queue = |sides: &[DVec3]| {
            let start = edges.len() as u32;
            edges.extend(sides.iter().copied().map(Edge::new));
            drawings.push(far, Drawing { patch, edges: [start, edges.len() as u32] });
        };
        queue(&outline.sides);
        let footing = (large.are_near(&patch) && self.sightlines.has_horizons())
            .then(|| {
                large.footing(
                    &patch,
                    far,
                    self.sightlines.progress(self.projector.depth_before(far)),
                )
            })
            .flatten();
        if large.has_room_for(&patch) {
            large.add(outline, patch, far);
        }
        if let Some(line) = footing {
            outline.join(line);
            queue(&outline.sides);
        }
    }
}
