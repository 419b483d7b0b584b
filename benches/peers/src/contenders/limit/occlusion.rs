//! The yardstick for occlusion culling.
//!
//! It keeps one bit a pixel and no depth. The tree is walked nearest first, and an occluder is drawn
//! once the walk has passed its farthest front corner, so whatever is tested lies behind all that
//! is drawn. An occluder is one convex cone from the eye, which needs no clipping, and only pixels
//! wholly inside it are set. It is scalar, and has no rounding bounds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3A, vec2};

use crate::bench::Bench;
use crate::workloads::Outlook;

const WIDTH: usize = 512;
const HEIGHT: usize = 288;
const NEAR: f32 = Outlook::NEAR;

pub fn run(bench: &Bench) {
    if !bench.wants_occlusion() {
        return;
    }
    let (objects, boxes) = (bench.scene.len(), bench.scene.boxes.iter());
    let mut tree =
        Tree { objects, bounds: boxes.map(|b| [b.min, b.max]).collect(), children: Vec::new() };
    tree.build(&mut (0..objects as u32).collect::<Vec<_>>());
    let mut culler = Culler { covered: vec![[0; WIDTH / 64]; HEIGHT], ..Culler::default() };
    bench.occlusion("limit occlusion", &mut culler, |culler, outlook| {
        culler.cull(&tree, outlook);
        &culler.kept
    });
}

type Bounds = [Vec3A; 2];

/// The screen's corners lie along `ahead ± right ± up`.
fn axes(&Outlook { ahead, .. }: &Outlook) -> [Vec3A; 3] {
    let (right, half) = (ahead.cross(Vec3A::Y).normalize(), (Outlook::HEIGHT / 2.0).tan());
    [right * half * Outlook::ASPECT, right.cross(ahead) * half, ahead]
}

/// Entries below `objects` are objects, and each one above has a range of `children`.
struct Tree {
    objects: usize,
    bounds: Vec<Bounds>,
    children: Vec<Vec<(Bounds, u32)>>,
}

impl Tree {
    fn build(&mut self, ids: &mut [u32]) -> u32 {
        if let [id] = ids {
            return *id;
        }
        let size = 16usize.pow((ids.len() - 1).ilog(16));
        self.split(ids, size);
        let child = |part: &mut [u32]| {
            let id = self.build(part);
            (self.bounds[id as usize], id)
        };
        let children: Vec<_> = ids.chunks_mut(size).map(child).collect();
        self.bounds.push(around(children.iter().map(|child| child.0)));
        self.children.push(children);
        self.bounds.len() as u32 - 1
    }

    fn split(&self, ids: &mut [u32], size: usize) {
        if ids.len() > size {
            let [min, max] = around(ids.iter().map(|&id| self.bounds[id as usize]));
            let axis = (max - min).max_position();
            let key = |id: u32| self.bounds[id as usize].iter().map(|p| p[axis]).sum::<f32>();
            let middle = ids.len().div_ceil(size) / 2 * size;
            ids.select_nth_unstable_by(middle, |&a, &b| key(a).total_cmp(&key(b)));
            let (low, high) = ids.split_at_mut(middle);
            self.split(low, size);
            self.split(high, size);
        }
    }
}

fn around(boxes: impl Iterator<Item = Bounds>) -> Bounds {
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap()
}

fn corner(bounds: Bounds, index: usize) -> Vec3A {
    Vec3A::new(bounds[index & 1].x, bounds[index >> 1 & 1].y, bounds[index >> 2].z)
}

#[derive(Default)]
struct Culler {
    covered: Vec<[u64; WIDTH / 64]>,
    /// Both are ordered by the bits of a squared distance.
    walk: BinaryHeap<Reverse<(u32, u32)>>,
    occluders: BinaryHeap<Reverse<(u32, u32)>>,
    kept: Vec<u32>,
}

impl Culler {
    fn cull(&mut self, tree: &Tree, outlook: &Outlook) {
        let (eye, axes) = (outlook.eye, axes(outlook));
        self.covered.fill([0; WIDTH / 64]);
        self.occluders.clear();
        self.kept.clear();
        let [right, up, ahead] = axes;
        let dual = axes.map(|axis| axis / axis.length_squared());
        let sides = [ahead + dual[0], ahead - dual[0], ahead + dual[1], ahead - dual[1]];
        let reach = |b: Bounds, normal: Vec3A| (b[0] * normal).max(b[1] * normal).element_sum();
        let occluder = |id: u32| {
            let [min, max] = tree.bounds[id as usize];
            [min - eye - Vec3A::Y * Outlook::SUNK, max - eye]
        };

        self.walk.push(Reverse((0, tree.bounds.len() as u32 - 1)));
        while let Some(Reverse((distance, entry))) = self.walk.pop() {
            while let Some(&Reverse((_, id))) =
                self.occluders.peek().filter(|next| next.0.0 < distance)
            {
                self.occluders.pop();
                self.draw(occluder(id), [right, up, ahead], dual);
            }
            if self.hides(tree.bounds[entry as usize].map(|p| p - eye), dual) {
                continue;
            }
            let Some(children) = (entry as usize).checked_sub(tree.objects) else {
                self.kept.push(entry);
                if let Some(due) = farthest_front_corner(occluder(entry)) {
                    self.occluders.push(Reverse((due.to_bits(), entry)));
                }
                continue;
            };
            for &(bounds, child) in &tree.children[children] {
                let b = bounds.map(|p| p - eye);
                let between = reach(b, ahead) >= NEAR && reach(b, -ahead) >= -Outlook::FAR;
                if between && sides.iter().all(|&side| reach(b, side) >= 0.0) {
                    let gap = b[0].max(-b[1]).max(Vec3A::ZERO);
                    self.walk.push(Reverse((gap.length_squared().to_bits(), child)));
                }
            }
        }
    }

    fn hides(&self, bounds: Bounds, dual: [Vec3A; 3]) -> bool {
        let [[left, low], [right, high]] = pixels(bounds, dual);
        (left / 64..right.div_ceil(64)).all(|word| {
            let span = span(left, right, word);
            self.covered[low..high.max(low)].iter().all(|row| row[word] & span == span)
        })
    }

    fn draw(&mut self, bounds: Bounds, [right, up, ahead]: [Vec3A; 3], dual: [Vec3A; 3]) {
        // Each edge between a front and a back face gives a line: a x + b y + c >= 0 at a pixel's
        // lower left corner says that all of the pixel is on the inner side.
        let (mut lines, mut count) = ([[0.0; 3]; 6], 0);
        let is_front = |axis: usize, end: usize| {
            if end == 0 { bounds[0][axis] > 0.0 } else { bounds[1][axis] < 0.0 }
        };
        for edge in 0..12 {
            let (along, ends) = (edge / 4, [edge & 1, edge >> 1 & 1]);
            let [u, v] = [(along + 1) % 3, (along + 2) % 3];
            if is_front(u, ends[0]) != is_front(v, ends[1]) {
                let normal = corner(bounds, ends[0] << u | ends[1] << v).cross(Vec3A::AXES[along]);
                let normal = normal * normal.dot(bounds[0] + bounds[1]).signum();
                let (a, b) =
                    (normal.dot(right) * 2.0 / WIDTH as f32, normal.dot(up) * 2.0 / HEIGHT as f32);
                lines[count] = [a, b, normal.dot(ahead - right - up) + a.min(0.0) + b.min(0.0)];
                count += 1;
            }
        }
        let lines = lines.map(|[a, b, c]| {
            let a = if a == 0.0 { 1e-20 } else { a };
            (a > 0.0, -b / a, -c / a)
        });
        let [[_, low], [_, high]] = pixels(bounds, dual);
        for y in low..high {
            let (mut first, mut last) = (0f32, WIDTH as f32 - 1.0);
            for &(bounds_left, slope, start) in &lines[..count] {
                let x = slope * y as f32 + start;
                if bounds_left { first = first.max(x) } else { last = last.min(x) }
            }
            if first <= last {
                let (left, right) = (first.ceil() as usize, last as usize + 1);
                for word in left / 64..right.div_ceil(64) {
                    self.covered[y][word] |= span(left, right, word);
                }
            }
        }
    }
}

/// The bits of `word` that lie in `left..right`.
fn span(left: usize, right: usize, word: usize) -> u64 {
    let below = |x: usize| 1u64.unbounded_shl(x.saturating_sub(word * 64) as u32).wrapping_sub(1);
    below(right) & !below(left)
}

/// The pixels that a box can touch, as a start and an end. Its corners are relative to the eye.
fn pixels(bounds: Bounds, [right, up, ahead]: [Vec3A; 3]) -> [[usize; 2]; 2] {
    let (size, mut low, mut high) = (vec2(WIDTH as f32, HEIGHT as f32), Vec2::MAX, Vec2::MIN);
    for index in 0..8 {
        let p = corner(bounds, index);
        if p.dot(ahead) < NEAR {
            return [[0, 0], [WIDTH, HEIGHT]];
        }
        let at = (vec2(p.dot(right), p.dot(up)) / p.dot(ahead) + 1.0) * 0.5 * size;
        (low, high) = (low.min(at), high.max(at));
    }
    [low, high + 1.0].map(|p| p.clamp(Vec2::ZERO, size).to_array().map(|x| x as usize))
}

/// Its squared distance, or `None` if the eye is in the box.
fn farthest_front_corner([min, max]: Bounds) -> Option<f32> {
    let (near, far) = (min.max(-max), min.abs().max(max.abs()));
    let on_face = |axis: usize| far.length_squared() - far[axis].powi(2) + near[axis].powi(2);
    (0..3).filter(|&axis| near[axis] > 0.0).map(on_face).reduce(f32::max)
}
