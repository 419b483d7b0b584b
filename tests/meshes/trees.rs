//! The tree loses nothing: a mesh answers as the best of its triangles does, each a mesh of its
//! own.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cullet::{Cast, Hit, Hits, Ids, Mesh, Queries, Shape, SimdLevel, Sweep, Velocity, reference};
use glam::Vec3;

use crate::cases::{Case, kind};
use crate::common::{Mover, position};
use crate::faults::Faults;
use crate::{INFINITY, scene_of};

fn each(singles: &[Mesh], value: impl Fn(&Mesh) -> Option<Hit>) -> Vec<Hit> {
    (0..).zip(singles).filter_map(|(id, single)| Some(Hit { id, t: value(single)?.t })).collect()
}

fn least(values: impl Iterator<Item = Option<f32>>) -> Option<f32> {
    values.flatten().min_by(f32::total_cmp)
}

fn placed_singles(case: &Case) -> Vec<Shape> {
    case.singles().iter().map(|it| it.placed(case.placed.transform()).into()).collect()
}

fn check_casts<C: Cast + Debug>(faults: &mut Faults, case: &Case, singles: &[Mesh], casts: &[C]) {
    let all: Vec<_> = casts.iter().map(|cast| each(singles, |it| it.cast(cast))).collect();
    let (mut hits, mut firsts, mut any) = (Hits::new(), Vec::new(), Vec::new());
    for query in SimdLevel::available().map(|level| case.mesh.query().simd(level)) {
        query.cast_each(casts, &mut firsts);
        query.cast_any_each(casts, &mut any);
        for (index, (cast, all)) in casts.iter().zip(&all).enumerate() {
            let times = all.iter().map(|hit| hit.t).filter(|t| t.is_sign_positive());
            let first = times.min_by(f32::total_cmp);
            let (got, batched) = (query.cast(cast), firsts[index]);
            query.cast_all(cast, &mut hits);
            expect!(faults, *hits == **all, "cast_all differs", case, cast, hits, all);
            // A face comes before a triangle that is only glanced off one float sooner.
            let is_first = [first, first.map(f32::next_up)].contains(&got.map(|it| it.t));
            expect!(faults, is_first, "cast differs", case, cast, got, all);
            expect!(faults, got.is_none_or(|it| all.contains(&it)), "wrong id", case, cast, got);
            expect!(faults, batched == got, "a batch differs", case, cast, got, batched);
            let blocked = [query.cast_any(cast), any[index]];
            expect!(faults, blocked == [first.is_some(); 2], "cast_any differs", case, cast, all);
        }
    }
}

#[test]
fn rays_and_sweeps_on_a_mesh_alone() {
    let faults = &mut Faults::default();
    for mut case in Case::alone(100) {
        let rays: Vec<_> = (0..60).map(|_| case.ray()).collect();
        let sweeps: Vec<_> = (0..16).map(|_| case.sweep().0).collect();
        let singles = case.singles();
        check_casts(faults, &case, &singles, &rays);
        check_casts(faults, &case, &singles, &sweeps);
    }
}

#[test]
fn overlaps_and_distances_on_a_mesh_alone() {
    let (faults, mut ids, mut hits) = (&mut Faults::default(), Ids::new(), Hits::new());
    for mut case in Case::alone(101) {
        let singles = case.singles();
        for _ in 0..12 {
            let (shape, count) = (&case.shape(), case.world.rng.pick(&[1, 3, 40]));
            let within = case.world.rng.pick(&[INFINITY, case.world.scale / 8.0]);
            let touched = case.indices().filter(|&id| singles[id as usize].overlap_any(shape));
            let touched: Vec<_> = touched.collect();
            let distance = |it: &Mesh| Some(Hit { id: 0, t: it.nearest_surface(shape, within)?.t });
            let mut near = each(&singles, distance);
            near.sort_by(|a, b| a.t.total_cmp(&b.t));
            near.truncate(count);
            for query in SimdLevel::available().map(|level| case.mesh.query().simd(level)) {
                query.overlap(shape, &mut ids);
                expect!(faults, *ids == *touched, "overlap differs", case, shape, ids, touched);
                expect!(
                    faults,
                    query.overlap_any(shape) != ids.is_empty(),
                    "overlap_any differs",
                    case,
                    shape
                );
                query.nearest(shape, count, within, &mut hits);
                expect!(faults, *hits == *near, "nearest differs", case, shape, hits, near);
                let got = query.nearest_surface(shape, within).map(|it| Hit { id: it.id, t: it.t });
                expect!(
                    faults,
                    got.as_ref() == near.first(),
                    "nearest_surface differs",
                    case,
                    shape,
                    got,
                    near
                );
            }
        }
    }
}

/// No hit comes before the bounds of its object are entered. Those of one triangle are tighter than
/// the mesh's, which is the only way for the two to differ.
fn check_placed(
    faults: &mut Faults,
    case: &Case,
    singles: &[Shape],
    cast: &impl Mover,
    entry: impl Fn(&Shape) -> Option<f32>,
) {
    let time = |single: &Shape| reference::cast([(0, single)], cast).map(|hit| hit.t);
    let best = least(singles.iter().map(time));
    for single in singles.iter().filter(|it| time(it).is_some()) {
        let impact = catch_unwind(AssertUnwindSafe(|| cast.impact(single)));
        let triangle = || if let Shape::Mesh(it) = single { it.mesh()?.triangle(0) } else { None };
        expect!(
            faults,
            impact.is_ok_and(|it| it.map(|it| it.t) == time(single)),
            "a hit has no impact",
            case,
            cast,
            triangle(),
            time(single)
        );
    }
    let scene = scene_of(case.placed.clone());
    for level in SimdLevel::available() {
        let hit = scene.query().simd(level).cast_surface(cast);
        let is_sooner = hit.is_some_and(|hit| {
            let bounds = singles[hit.triangle.unwrap().index as usize].bounds();
            best.is_none_or(|best| hit.t < best) && entry(&bounds.into()).is_none_or(|t| t > hit.t)
        });
        expect!(
            faults,
            hit.map(|it| it.t) == best || is_sooner,
            "a cast differs",
            case,
            cast,
            hit,
            best
        );
    }
}

#[test]
fn rays_and_sweeps_on_a_placed_mesh() {
    let faults = &mut Faults::default();
    for mut case in Case::placed(60) {
        let singles = placed_singles(&case);
        for _ in 0..60 {
            let ray = case.ray();
            check_placed(faults, &case, &singles, &ray, |bounds| ray.hit(bounds));
        }
        for _ in 0..16 {
            let (sweep, shape) = case.sweep();
            let rough =
                Sweep::aabb(shape.bounds(), sweep.path().direction).with_t_max(sweep.path().t_max);
            check_placed(faults, &case, &singles, &sweep, |bounds| rough.hit(bounds));
        }
    }
}

#[test]
fn overlaps_and_distances_on_a_placed_mesh() {
    let faults = &mut Faults::default();
    for mut case in Case::placed(61) {
        let (singles, whole) = (placed_singles(&case), &Shape::from(case.placed.clone()));
        for _ in 0..12 {
            let shape = &case.shape();
            let (got, best) =
                (shape.distance(whole), least(singles.iter().map(|it| shape.distance(it))));
            let (got, best) = (got.unwrap(), best.unwrap());
            // A distance is raised to that of the bounds, which have less slack.
            let slack = Vec3::from(shape.bounds().center()).length() / (1u64 << 39) as f32;
            expect!(
                faults,
                (got..=got.next_up() + slack).contains(&best),
                "a distance differs",
                case,
                shape,
                got,
                best
            );
            expect!(
                faults,
                whole.distance(shape) == Some(got),
                "a distance is not symmetric",
                case,
                shape
            );
            for margin in [0.0, case.world.margin(), best, best * 0.999] {
                let any = singles.iter().any(|it| shape.is_within(it, margin));
                let got = [shape.is_within(whole, margin), whole.is_within(shape, margin)];
                expect!(
                    faults,
                    got == [any; 2],
                    "is_within differs",
                    case,
                    shape,
                    margin,
                    got,
                    any
                );
            }
        }
    }
}

#[test]
fn impacts_on_a_placed_mesh() {
    let faults = &mut Faults::default();
    for mut case in Case::placed(24) {
        let (singles, whole) = (placed_singles(&case), &Shape::from(case.placed.clone()));
        for round in 0..6 {
            let ((sweep, shape), world) = (case.sweep(), &mut case.world);
            let carried = world.delta() * world.rng.pick(&[0.0, 1.0]);
            let mut own = Velocity::new(Vec3::from(sweep.path().direction) + carried);
            let mut other = Velocity::new(carried);
            match round {
                0 => own = own.with_spin(world.rng.vector() * 2.0, position(&shape)),
                1 => other = other.with_spin(world.rng.vector(), world.point()),
                _ => {}
            }
            let best = least(singles.iter().map(|it| Some(shape.impact(own, it, other)?.t)));
            let got = [shape.impact(own, whole, other), whole.impact(other, &shape, own)];
            let (name, times) = (kind(&shape), got.map(|it| it.map(|it| it.t)));
            expect!(
                faults,
                times == [best; 2],
                "an impact of a {name} differs",
                case,
                shape,
                own,
                other,
                got,
                best
            );
            if let [Some(a), Some(b)] = got {
                let is_opposite = Vec3::from(a.normal) == -Vec3::from(b.normal);
                expect!(
                    faults,
                    is_opposite && a.point == b.point,
                    "an impact is not symmetric",
                    case,
                    got
                );
            }
        }
    }
}
