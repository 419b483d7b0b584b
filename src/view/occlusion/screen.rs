//! What the occluders so far hide, at a depth that only grows.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;

use bytemuck::Zeroable;
use glam::DAffine3;

use super::Camera;
use super::large::Large;
use super::outline::{Clip, Outline, Sightlines};
use super::queue::Queue;
use crate::kernel::{Coverage, Edge, Footprints, Patch, Projector};
use crate::shape::{Aabb, Solid};
use crate::simd::Simd;

/// Occluders that reach past the depth are drawn up to it once in this many shells.
const SHELLS_A_SLICE: u32 = 32;

/// An occluder, and how it has moved from where its numbers say.
pub(super) struct Placed<'a> {
    pub solid: Cow<'a, Solid>,
    pub motion: Option<DAffine3>,
}

impl Placed<'_> {
    /// The box around it, which is empty if it is invalid.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let bounds = self.solid.bounds();
        self.motion
            .map_or(bounds, |motion| bounds.transformed(&motion.to_cols_array().map(|v| v as f32)))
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
}

impl Default for Canvas {
    fn default() -> Self {
        let (large, drawings, edges, outline) = Default::default();
        Self { coverage: bytemuck::zeroed_box(), large, drawings, edges, outline }
    }
}

impl Canvas {
    pub fn bytes_used(&self) -> usize {
        size_of::<Coverage>() + self.drawings.bytes_used() + size_of_val(&*self.edges)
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
    /// every later shell.
    #[inline(always)]
    pub fn hides<S: Simd>(&mut self, simd: S, patch: &Patch) -> bool {
        let Canvas { coverage, large, .. } = self.canvas;
        let Some(pixel) = coverage.open_pixel(simd, patch) else { return true };
        large.stop(pixel, self.progress)
            && large.cover(&coverage.open_part(simd, patch), self.progress)
    }

    /// Takes in an occluder, after the last test of this shell. Those of one shell must come
    /// by ascending id. Its `bounds` were projected in this `lane` of `footprints`.
    #[inline(always)]
    pub fn add(
        &mut self,
        placed: &Placed,
        bounds: &Aabb,
        (footprints, lane): (&Footprints, usize),
    ) {
        let Canvas { large, drawings, edges, outline, .. } = self.canvas;
        let (patch, far) = (footprints.patch(lane), footprints.far[lane]);
        if !bounds.is_valid() || patch.spans().contains(&0) {
            return;
        }
        outline.sides.clear();
        outline.fronts.clear();
        let clips =
            self.clips.each_ref().map(|clip| clip.as_ref().filter(|clip| clip.cuts(bounds)));
        let moved = placed.motion.map(|motion| self.sightlines.inside(&motion));
        if !moved.as_ref().unwrap_or(&self.sightlines).trace(&placed.solid, clips, outline) {
            return;
        }
        if large.has_room_for(&patch) {
            large.add(outline, patch, far);
        }
        let start = edges.len() as u32;
        edges.extend(outline.sides.iter().copied().map(Edge::new));
        drawings.push(far, Drawing { patch, edges: [start, edges.len() as u32] });
    }
}
