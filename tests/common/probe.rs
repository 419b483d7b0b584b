//! Seeded questions.

use cullet::{Aabb, DepthRange, Frustum, Ray, Shape, Sphere, Sweep};

use super::{Bodies, Form, World, position};

/// One question for a container.
#[derive(Clone, Debug)]
pub enum Probe {
    Cull(Box<Frustum>),
    Overlap(Shape),
    Ray(Ray),
    Sweep(Sweep),
    Nearest { from: Shape, count: usize, within: f32 },
    Contacts { shape: Shape, margin: f32 },
    Pairs(Vec<[u32; 2]>),
    Bodies(Bodies),
}

impl Probe {
    /// Whether the scalar test finds `shape`.
    pub fn matches(&self, shape: &Shape) -> bool {
        match self {
            Self::Cull(frustum) => frustum.keeps(shape),
            Self::Overlap(other) => other.overlaps(shape),
            Self::Ray(ray) => ray.hit(shape).is_some(),
            Self::Sweep(sweep) => sweep.hit(shape).is_some(),
            Self::Nearest { from, within, .. } => {
                from.distance(shape).is_some_and(|distance| distance <= *within)
            }
            Self::Contacts { shape: other, margin } => other.is_within(shape, *margin),
            Self::Pairs(_) | Self::Bodies(_) => false,
        }
    }
}

impl World {
    /// `rounds` valid queries of each kind.
    pub fn probes(&mut self, rounds: usize) -> Vec<Probe> {
        let mut probes = Vec::new();
        for _ in 0..rounds {
            let reach = self.scale * self.rng.range(0.0, 1.0);
            probes.extend(Form::BASIC.map(|form| Probe::Overlap(self.shape(form))));
            probes.extend([
                Probe::Overlap(self.point().into()),
                Probe::Overlap(Sphere::new(self.point(), reach).into()),
                Probe::Overlap(Aabb::from_center_half_size(self.point(), [reach; 3]).into()),
                Probe::Cull(self.frustum().into()),
                Probe::Ray(self.ray()),
                Probe::Sweep(self.sweep()),
                Probe::Nearest {
                    from: self.point().into(),
                    count: self.rng.pick(&[1, 5, 32, 33, 70, usize::MAX]),
                    within: self.rng.pick(&[reach, reach, 0.0, f32::INFINITY]),
                },
            ]);
            probes.extend(self.rng.one_in(2).then(|| self.narrow_probe()));
        }
        probes
    }

    /// `rounds` queries of each kind that are infinite or hold arbitrary bits.
    pub fn nasty_probes(&mut self, rounds: usize) -> Vec<Probe> {
        let mut probes = Vec::new();
        for _ in 0..rounds {
            let (matrix, plane) = (self.view_projection(), self.planes(1)[0]);
            let frusta = [
                Frustum::from_view_projection(&self.rng.spoil(matrix), DepthRange::ZeroToOne),
                Frustum::from_planes(&[self.rng.spoil(plane)]),
            ];
            probes.extend(frusta.into_iter().flatten().map(|frustum| Probe::Cull(frustum.into())));
            probes.extend(Form::BASIC.map(|form| Probe::Overlap(self.nasty(form))));

            let (ray, point) = (self.ray(), self.point().to_array());
            let (sphere, aabb, delta) = (self.sphere(), self.aabb(), self.delta().to_array());
            let ball = Sweep::sphere(self.rng.spoil(sphere), delta);
            let block = Sweep::aabb(self.rng.spoil(aabb), delta);
            let fast = Sweep::sphere(sphere, self.rng.spoil(delta));
            let odd = Sweep::aabb(aabb, self.rng.spoil(delta)).with_t_max(self.rng.any_float());
            let slide = |sweep: Sweep| if self.rng.one_in(3) { sweep.sliding() } else { sweep };
            probes.extend([ball, block, fast, odd].map(slide).map(Probe::Sweep));
            probes.extend([
                Probe::Ray(self.rng.spoil(ray)),
                Probe::Nearest {
                    from: self.rng.spoil(point).into(),
                    count: 9,
                    within: f32::INFINITY,
                },
                Probe::Nearest {
                    from: point.into(),
                    count: self.rng.below(3),
                    within: self.rng.any_float(),
                },
            ]);
            probes.extend(self.rng.one_in(2).then(|| self.nasty_narrow_probe()));
        }
        probes
    }

    /// Candidate pairs of `objects`: neighbours, random ones, repeats and absent ids. And a few
    /// [bodies](Self::bodies).
    pub fn pairs(&mut self, objects: &[(u32, Shape)], count: usize) -> [Probe; 2] {
        let pair = |_| {
            let first = self.rng.below(objects.len() + 1);
            let second = if self.rng.one_in(2) { first + 1 } else { self.rng.below(first + 1) };
            [first, second].map(|index| objects.get(index).map_or(u32::MAX - 7, |object| object.0))
        };
        let candidates = (0..count).map(pair).collect();
        let few = self.rng.below(count.min(20) + 1);
        [Probe::Pairs(candidates), Probe::Bodies(self.bodies(objects, few))]
    }

    /// Pairs of `objects`, of which most are close together. Some name one object twice, or an absent one.
    pub fn bodies(&mut self, objects: &[(u32, Shape)], count: usize) -> Bodies {
        let pair = |_| {
            let mut any = || objects.get(self.rng.below(objects.len().max(1)));
            let Some((first, shape)) = any() else { return [0, u32::MAX] };
            let away =
                |other: &&(u32, Shape)| (position(&other.1) - position(shape)).abs().max_element();
            let others = (0..12).filter_map(|_| any()).filter(|other| other.0 != *first);
            let near =
                others.min_by(|a, b| away(a).total_cmp(&away(b))).map_or(*first, |other| other.0);
            match self.rng.below(100) {
                0 => [*first, u32::MAX - 7],
                1 => [near.wrapping_add(1), *first],
                2 => [*first; 2],
                _ => [*first, near],
            }
        };
        let pairs = (0..count).map(pair).collect();
        Bodies {
            pairs,
            margin: self.margin(),
            velocities: [(); 7].map(|()| self.velocity()).to_vec(),
        }
    }

    /// A valid question that needs the convex core or gives manifolds. Those cost the most, so only every
    /// other round of probes has one.
    pub fn narrow_probe(&mut self) -> Probe {
        let (form, reach) = (self.rng.pick(&Form::CONVEX), self.scale * self.rng.range(0.0, 0.3));
        match self.rng.below(4) {
            0 => Probe::Overlap(self.shape(form)),
            1 => {
                let (count, within) = self.rng.pick(&[
                    (1, f32::INFINITY),
                    (5, reach),
                    (33, 0.0),
                    (usize::MAX, reach),
                ]);
                Probe::Nearest { from: self.any_shape(), count, within }
            }
            _ => Probe::Contacts { shape: self.any_shape(), margin: self.margin() },
        }
    }

    /// The same, or a sweep, with arbitrary bits in its shape or its margin.
    fn nasty_narrow_probe(&mut self) -> Probe {
        let (form, convex) = (self.rng.pick(&Form::ALL), self.rng.pick(&Form::CONVEX));
        match self.rng.below(6) {
            0 => Probe::Overlap(self.nasty(convex)),
            1 => Probe::Nearest { from: self.nasty(form), count: 3, within: f32::INFINITY },
            2 => Probe::Contacts { shape: self.nasty(form), margin: self.margin() },
            3 => Probe::Contacts { shape: self.shape(form), margin: self.rng.any_float() },
            4 => Probe::Sweep(Sweep::new(self.nasty(form), self.delta())),
            _ => Probe::Sweep(Sweep::new(self.nasty(form), self.delta()).sliding()),
        }
    }
}
