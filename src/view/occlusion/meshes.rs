//! The meshes that occlude, and the search for a triangle that stops one line of sight.
//!
//! Nothing is done for a mesh until a line of sight comes near it. The parts that one reaches are
//! put into the world and traced, and stay so for the rest of the view.

use alloc::vec::Vec;
use core::array::from_fn;

use glam::{DAffine3, DVec2, DVec3};

use super::outline::{Clip, Face, Sightline, Sightlines};
use super::pixels::{CELL, cells, holds, pixel_at, value};
use crate::kernel::{HEIGHT, Patch, WIDTH};
use crate::mesh::{Part, PlacedMesh};
use crate::shape::Aabb;
use crate::shape::float::{SLACK, magnitude, max, min, wide};
use crate::simd::{EIGHT, set_bits};

/// The least and the greatest corner of a box that holds `aabb` where `placement` puts it.
pub(super) fn place_box(placement: &DAffine3, aabb: &Aabb) -> [DVec3; 2] {
    let (low, high, scale) = (wide(aabb.min), wide(aabb.max), placement.matrix3.abs());
    let terms = scale * low.abs().max(high.abs()) + placement.translation.abs();
    let middle = placement.transform_point3((low + high) / 2.0);
    let reach = scale * (high - low) / 2.0 + SLACK * terms;
    [middle - reach, middle + reach]
}

/// A point of the screen, and how far along its line of sight a triangle may be.
pub(super) struct Probe<'a> {
    pub sightlines: &'a Sightlines,
    pub clips: &'a [Option<Clip>; 2],
    pub point: DVec2,
    pub progress: f64,
}

impl Probe<'_> {
    /// Whether `face` stops it. If so, `lines` are those around all that it stops.
    #[inline(always)]
    fn meets(&self, face: &Face, lines: &mut Vec<DVec3>) -> bool {
        let [a, b, c] = face.sides.map(|side| value(side, self.point) >= 0.0);
        a & b & c && {
            lines.clear();
            lines.extend(face.sides);
            lines.push(face.front.by(self.progress));
            lines.extend(self.clips.iter().flatten().map(|clip| clip.before(&face.front)));
            lines.iter().all(|&line| holds(line, self.point))
        }
    }
}

#[derive(Clone, Copy)]
enum Branch {
    Closed(Part),
    Node(usize),
    /// Its first face, and the one after its last.
    Leaf([usize; 2]),
}

struct Node {
    /// The least x, y and z of each branch and the greatest, from the origin of the lines of sight.
    bounds: [[[f64; EIGHT]; 3]; 2],
    branches: [Branch; EIGHT],
}

impl Node {
    /// The depth at which `line` enters each box, or infinity.
    #[inline(always)]
    fn entries(&self, line: &Sightline) -> [f64; EIGHT] {
        let [mut entries, mut exits] = line.depths.map(|depth| [depth; EIGHT]);
        for k in 0..3 {
            let (start, pace) = (line.start[k], line.pace[k]);
            let first = usize::from(pace < 0.0);
            for lane in 0..EIGHT {
                entries[lane] = max((self.bounds[first][k][lane] - start) * pace, entries[lane]);
                exits[lane] = min((self.bounds[1 - first][k][lane] - start) * pace, exits[lane]);
            }
        }
        from_fn(|lane| if entries[lane] <= exits[lane] { entries[lane] } else { f64::INFINITY })
    }
}

struct Member {
    mesh: PlacedMesh,
    placement: DAffine3,
    patch: Patch,
    root: Branch,
}

/// Of 32 members, those whose patch meets each column of cells and each row, as bits.
#[derive(Default)]
struct Group {
    columns: [u32; WIDTH / CELL],
    rows: [u32; HEIGHT / CELL],
}

const GROUP: usize = u32::BITS as usize;

#[derive(Default)]
pub(super) struct Meshes {
    members: Vec<Member>,
    groups: Vec<Group>,
    nodes: Vec<Node>,
    faces: Vec<Face>,
    /// The leaf that stopped the last line of sight. The next is often close by.
    recent: [usize; 2],
}

impl Meshes {
    pub fn clear(&mut self) {
        self.members.clear();
        self.groups.clear();
        self.nodes.clear();
        self.faces.clear();
        self.recent = [0; 2];
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn bytes_used(&self) -> usize {
        size_of_val(&*self.members) + size_of_val(&*self.nodes) + size_of_val(&*self.faces)
    }

    /// Takes in a valid `mesh`, which lies within `patch` after its `motion`.
    pub fn add(&mut self, mesh: &PlacedMesh, motion: Option<DAffine3>, patch: Patch) {
        let own = DAffine3::from_cols_array(&mesh.transform().map(f64::from));
        let (placement, index) = (motion.map_or(own, |motion| motion * own), self.members.len());
        let root = Branch::Closed(mesh.whole());
        self.members.push(Member { mesh: mesh.clone(), placement, patch, root });
        self.groups.resize_with(index / GROUP + 1, Group::default);
        let (Group { columns, rows }, bit) =
            (&mut self.groups[index / GROUP], 1 << (index % GROUP));
        columns[cells(patch.x)].iter_mut().for_each(|set| *set |= bit);
        rows[cells(patch.y)].iter_mut().for_each(|set| *set |= bit);
    }

    /// Whether a triangle stops `probe`. If so, `lines` are those around all that it stops.
    pub fn stop(&mut self, probe: &Probe, lines: &mut Vec<DVec3>) -> bool {
        if self.stop_in_leaf(self.recent, probe, lines) {
            return true;
        }
        let (pixel, line) =
            (pixel_at(probe.point), probe.sightlines.at(probe.point, probe.progress));
        (0..self.groups.len()).any(|group| {
            let Group { columns, rows } = &self.groups[group];
            let near = columns[cells(pixel.x).start] & rows[cells(pixel.y).start];
            set_bits(near).map(|bit| group * GROUP + bit).any(|member| {
                self.members[member].patch.meets(&pixel) && {
                    let root = self.opened(member, self.members[member].root, probe.sightlines);
                    self.members[member].root = root;
                    self.stop_under(member, root, (probe, &line), lines)
                }
            })
        })
    }

    /// It looks at near boxes first, whose triangles are the larger on the screen.
    fn stop_under(
        &mut self,
        member: usize,
        branch: Branch,
        (probe, line): (&Probe, &Sightline),
        lines: &mut Vec<DVec3>,
    ) -> bool {
        let node = match branch {
            Branch::Node(node) => node,
            Branch::Leaf(faces) => return self.stop_in_leaf(faces, probe, lines),
            Branch::Closed(_) => unreachable!("it was opened"),
        };
        let entries = self.nodes[node].entries(line);
        let mut lanes: u32 =
            (0..EIGHT).map(|lane| u32::from(entries[lane] < f64::INFINITY) << lane).sum();
        while let Some(lane) =
            set_bits(lanes).reduce(|a, b| if entries[b] < entries[a] { b } else { a })
        {
            lanes ^= 1 << lane;
            let branch = self.opened(member, self.nodes[node].branches[lane], probe.sightlines);
            self.nodes[node].branches[lane] = branch;
            if self.stop_under(member, branch, (probe, line), lines) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn stop_in_leaf(&mut self, faces: [usize; 2], probe: &Probe, lines: &mut Vec<DVec3>) -> bool {
        let is_stopped = self.faces[faces[0]..faces[1]].iter().any(|face| probe.meets(face, lines));
        if is_stopped {
            self.recent = faces;
        }
        is_stopped
    }

    #[inline(always)]
    fn opened(&mut self, member: usize, branch: Branch, sightlines: &Sightlines) -> Branch {
        match branch {
            Branch::Closed(part) => self.open(member, part, sightlines),
            Branch::Node(_) | Branch::Leaf(_) => branch,
        }
    }

    #[inline(never)]
    fn open(&mut self, member: usize, part: Part, sightlines: &Sightlines) -> Branch {
        /// Of a box's distance. It outweighs both rounding and the widening of the faces inside.
        const ROOM: f64 = 1.0 / (1 << 26) as f64;
        let Member { mesh, placement, .. } = &self.members[member];
        if part.is_leaf() {
            let first = self.faces.len();
            mesh.each_triangle(part, |corners| {
                let corners = corners.map(|corner| placement.transform_point3(wide(corner)));
                self.faces.extend(sightlines.face(corners));
            });
            return Branch::Leaf([first, self.faces.len()]);
        }
        let bounds = [f64::INFINITY, f64::NEG_INFINITY].map(|end| [[end; EIGHT]; 3]);
        let (mut node, mut lane) = (Node { bounds, branches: [Branch::Leaf([0; 2]); EIGHT] }, 0);
        mesh.each_part(part, |part, aabb| {
            let [low, high] = place_box(placement, aabb).map(|corner| corner - sightlines.origin);
            let room = ROOM * magnitude(low.abs().max(high.abs()));
            for k in 0..3 {
                (node.bounds[0][k][lane], node.bounds[1][k][lane]) =
                    (low[k] - room, high[k] + room);
            }
            node.branches[lane] = Branch::Closed(part);
            lane += 1;
        });
        self.nodes.push(node);
        Branch::Node(self.nodes.len() - 1)
    }
}
