//! What rests or slides on a floor meets no normal from an inner edge.

use std::f32::consts::TAU;
use std::fmt;

use cullet::{Aabb, Capsule, Cylinder, Hull, Manifold, Manifolds, Obb, PlacedMesh, Queries, Scene};
use cullet::{Shape, Sphere, Sweep};
use glam::{Affine3A, Quat, Vec3};

use crate::common::Rng;
use crate::faults::Faults;
use crate::soup::{Soup, field};
use crate::{U, is_near, scene_of};

pub const BODIES: [&str; 9] =
    ["sphere", "capsule", "log", "aabb", "box", "tilted box", "cylinder", "wheel", "hull"];

const FLOORS: [&str; 7] = ["quads", "jumbled", "T-junctions", "field", "fields", "tiles", "cubes"];

const MARGIN: f32 = 0.04;

/// A body about one across, whose lowest point is at the origin of `frame`.
pub fn body(name: &str, frame: Affine3A, rng: &mut Rng) -> Shape {
    let yaw = if rng.one_in(3) { 0.0 } else { rng.range(0.0, TAU) };
    let frame = frame * Affine3A::from_rotation_y(yaw);
    let at = |x, y| frame.transform_point3(Vec3::new(x, y, 0.0));
    let block = |local: Affine3A| {
        Obb::from_local(
            Aabb::new([-0.5, 0.0, -0.4], [0.5, 0.6, 0.4]),
            &(frame * local).to_cols_array(),
        )
    };
    match name {
        "sphere" => Sphere::new(at(0.0, 0.5), 0.5).into(),
        "capsule" => Capsule::new(at(0.0, 0.4), at(0.0, 1.4), 0.4).into(),
        "log" => Capsule::new(at(-0.6, 0.3), at(0.6, 0.3), 0.3).into(),
        "aabb" if frame.matrix3.y_axis.y == 1.0 => {
            Aabb::from_center_half_size(at(0.0, 0.5), [0.5; 3]).into()
        }
        "aabb" | "box" => block(Affine3A::IDENTITY).into(),
        "tilted box" => {
            block(Affine3A::from_rotation_z(0.3) * Affine3A::from_translation(Vec3::X * 0.5)).into()
        }
        "cylinder" => Cylinder::new(at(0.0, 0.5), frame.matrix3.y_axis, 0.5, 0.4).into(),
        "wheel" => Cylinder::new(at(0.0, 0.5), frame.matrix3.x_axis, 0.3, 0.5).into(),
        _ => {
            let corner = |index: u32| {
                let (sin, cos) = (index as f32 * TAU / 5.0).sin_cos();
                if index < 5 { [0.4 * cos, 0.0, 0.4 * sin] } else { [0.6 * cos, 0.7, 0.6 * sin] }
            };
            Hull::new((0..10).map(corner)).unwrap().placed(&frame.to_cols_array()).into()
        }
    }
}

/// A plane that reaches 4 from the origin of its `frame`.
struct Floor {
    name: &'static str,
    pose: &'static str,
    frame: Affine3A,
    scene: Scene,
}

impl Floor {
    fn all() -> impl Iterator<Item = Self> {
        let (slant, far) =
            (Quat::from_scaled_axis(Vec3::new(0.3, 0.5, -0.2)), Vec3::new(1e4, 20.0, -7e3));
        let poses = [
            ("level", Affine3A::IDENTITY),
            ("slanted", Affine3A::from_rotation_translation(slant, Vec3::new(0.3, 0.7, 0.1))),
            ("far", Affine3A::from_translation(far)),
            ("far and slanted", Affine3A::from_rotation_translation(slant, far)),
        ];
        FLOORS.into_iter().flat_map(move |name| {
            poses.map(|(pose, frame)| Self {
                name,
                pose,
                frame,
                scene: (0..).zip(pieces(name, frame)).collect(),
            })
        })
    }

    fn up(&self) -> Vec3 {
        self.frame.matrix3.y_axis.into()
    }

    /// How far off a coordinate may be.
    fn rounding(&self) -> f32 {
        4.0 * U * (self.frame.translation.length() + 8.0)
    }

    fn is_up(&self, normal: [f32; 3]) -> bool {
        is_near(normal, self.up(), 1e-3 + 4.0 * self.rounding())
    }

    /// A frame `gap` above it, often over a line of its grid or just beside one.
    fn spot(&self, gap: f32, rng: &mut Rng) -> Affine3A {
        let mut along = || match rng.below(3) {
            0 => rng.range(-1.5, 1.5),
            _ => {
                (rng.range(-1.5, 1.5) * 2.0).round() / 2.0
                    + rng.pick(&[0.0, 0.0, 1e-4, -0.005, 0.02, -0.1])
            }
        };
        self.frame * Affine3A::from_translation(Vec3::new(along(), gap, along()))
    }
}

impl fmt::Debug for Floor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.pose, self.name)
    }
}

fn pieces(name: &str, frame: Affine3A) -> Vec<PlacedMesh> {
    let at =
        |x: f32, z: f32| (frame * Affine3A::from_translation(Vec3::new(x, 0.0, z))).to_cols_array();
    let quads = |size, step: f32, left: f32| {
        Soup::grid(size, |x, z| Vec3::new(x as f32 * step + left, 0.0, z as f32 * step - 4.0))
    };
    let tiled = |count: u32, place: &dyn Fn(&[f32; 12]) -> PlacedMesh| {
        let line = |index: u32| (index * 8 / count) as f32 - 4.0;
        (0..count * count)
            .map(|index| place(&at(line(index % count), line(index / count))))
            .collect()
    };
    let rng = &mut Rng::new(1);
    match name {
        "quads" => vec![quads([9, 9], 1.0, -4.0).mesh().placed(&at(0.0, 0.0))],
        // Its vertices are rounded where they lie, and its triangles are many and small.
        "jumbled" => {
            let soup =
                quads([25, 25], 1.0 / 3.0, -4.0).map(|it| it + rng.vector().with_y(0.0) / 12.0);
            vec![(&soup.map(|it| frame.transform_point3(it)).unwelded().mesh()).into()]
        }
        "T-junctions" => vec![
            quads([2, 3], 4.0, -4.0)
                .and(&quads([8, 15], 4.0 / 7.0, 0.0))
                .mesh()
                .placed(&at(0.0, 0.0)),
        ],
        "field" => vec![field([17, 9], [0.5, 1.0], |_, _| 0.0).placed(&at(-4.0, -4.0))],
        "fields" => tiled(4, &|at| field([4, 4], [2.0 / 3.0; 2], |_, _| 0.0).placed(at)),
        "tiles" => tiled(8, &|at| {
            Soup::grid([2, 2], |x, z| Vec3::new(x as f32, 0.0, z as f32)).mesh().placed(at)
        }),
        _ => tiled(8, &|at| Soup::block([0.0, -1.0, 0.0], [1.0, 0.0, 1.0]).mesh().placed(at)),
    }
}

fn deepest(found: &[Manifold]) -> f32 {
    found.iter().map(Manifold::depth).fold(f32::NEG_INFINITY, f32::max)
}

#[test]
fn contacts_have_the_normal_and_the_depth_of_the_floor() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(2));
    let (mut found, mut paired) = (Manifolds::new(), Manifolds::new());
    for floor in Floor::all() {
        let (mut scene, ground) = (floor.scene.clone(), floor.name);
        let pairs = Vec::from_iter((0..floor.scene.len() as u32).map(|id| [id, 99]));
        for (name, gap) in BODIES.into_iter().flat_map(|name| {
            [0.0, 0.02, -0.002, -0.03].repeat(3).into_iter().map(move |gap| (name, gap))
        }) {
            let shape = &body(name, floor.spot(gap, rng), rng);
            floor.scene.contacts(shape, MARGIN, &mut found);
            expect!(
                faults,
                found.iter().all(|it| floor.is_up(it.normal)),
                "a ghost under a {name} on {ground}",
                floor,
                gap,
                shape,
                found
            );
            let error = (deepest(&found) + gap).abs();
            expect!(
                faults,
                error <= 4e-3 + floor.rounding(),
                "the wrong depth of a {name} on {ground}",
                floor,
                gap,
                shape,
                found
            );

            scene.edit().set(99, shape);
            scene.contacts_of(&pairs, MARGIN, &mut paired);
            found.sort_by_key(|it| it.ids);
            let turned = paired.iter().map(|it| (it.ids[0], it.normal.map(|v| -v), it.points()));
            expect!(
                faults,
                turned.eq(found.iter().map(|it| (it.ids[0], it.normal, it.points()))),
                "contacts_of differs",
                floor,
                shape,
                found,
                paired
            );
        }
    }
}

#[test]
fn a_resting_box_stands_on_its_four_corners_and_keeps_their_ids() {
    let (faults, rng, mut found) = (&mut Faults::default(), &mut Rng::new(3), Manifolds::new());
    for floor in Floor::all() {
        for gap in [0.0, 0.01, -0.005].repeat(8) {
            let (shape, ground) = (body("box", floor.spot(gap, rng), rng), floor.name);
            let Shape::Obb(Obb { local, transform }) = shape else { unreachable!() };
            floor.scene.contacts(&shape, MARGIN, &mut found);
            for (x, z) in [local.min[0], local.max[0]]
                .into_iter()
                .flat_map(|x| [(x, local.min[2]), (x, local.max[2])])
            {
                let corner = Affine3A::from_cols_array(&transform).transform_point3(Vec3::new(
                    x,
                    -gap / 2.0,
                    z,
                ));
                let is_held = found
                    .iter()
                    .flat_map(Manifold::points)
                    .any(|it| is_near(it.point, corner, 0.01 + floor.rounding()));
                // The part of it that is over one of several instances may have more than four.
                expect!(
                    faults,
                    is_held || floor.scene.len() > 1,
                    "a corner is not held on {ground}",
                    floor,
                    gap,
                    shape,
                    corner,
                    found
                );
            }
            if floor.scene.len() == 1 {
                expect!(
                    faults,
                    found.len() == 1,
                    "several manifolds on {ground}",
                    floor,
                    gap,
                    shape,
                    found
                );
            }
            // A solver lets it tremble.
            let ids = |found: &Manifolds| {
                let mut ids = Vec::from_iter(
                    found.iter().flat_map(|it| it.points().iter().map(|point| (it.ids, point.id))),
                );
                ids.sort_unstable();
                ids
            };
            let (before, nudged) = (found.clone(), shape.translated(rng.vector() * 2e-6));
            floor.scene.contacts(&nudged, MARGIN, &mut found);
            expect!(
                faults,
                ids(&before) == ids(&found),
                "ids change on {ground}",
                floor,
                gap,
                shape,
                nudged,
                before,
                found
            );
        }
    }
}

#[test]
fn what_slides_along_a_floor_is_not_stopped() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(4));
    for floor in Floor::all() {
        for (name, gap) in BODIES.into_iter().flat_map(|name| {
            [0.0, 0.0, 1e-4, -0.002, -0.03].repeat(2).into_iter().map(move |gap| (name, gap))
        }) {
            let (shape, any) = (body(name, floor.spot(gap, rng), rng), rng.vector().with_y(0.0));
            let delta =
                floor.frame.transform_vector3(rng.pick(&[any, any, Vec3::X, Vec3::NEG_Z]) * 1.4);
            let (sweep, ground) = (Sweep::new(shape, delta).sliding(), floor.name);
            let hit = floor.scene.cast_surface(&sweep);
            // Rounded vertices leave true, if slight, slopes.
            let is_bumpy = ground == "jumbled" && floor.pose.contains("slanted");
            expect!(
                faults,
                hit.is_none_or(|it| is_bumpy && floor.is_up(it.normal)),
                "a {name} is stopped on {ground}",
                floor,
                gap,
                sweep,
                hit
            );
        }
    }
}

#[test]
fn what_lands_on_a_floor_or_presses_on_it_meets_its_normal() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(5));
    for floor in Floor::all() {
        for (name, gap) in BODIES
            .into_iter()
            .flat_map(|name| [0.3, 0.3, 0.02, 0.0, 0.0, -0.01].map(|gap| (name, gap)))
        {
            let (shape, ground) = (body(name, floor.spot(gap, rng), rng), floor.name);
            let way = (rng.vector() * rng.pick(&[0.0, 1.0, 1.0])).with_y(-0.5);
            let sweep = Sweep::new(shape, floor.frame.transform_vector3(way));
            for (sweep, how) in [(sweep.sliding(), "sliding"), (sweep, "plain")] {
                let hit = floor.scene.cast_surface(&sweep);
                let is_timely = hit.is_some_and(|it| {
                    (it.t * 0.5 - gap.max(0.0)).abs() <= 1e-5 + 2.0 * floor.rounding()
                });
                expect!(
                    faults,
                    is_timely,
                    "a {how} {name} lands at the wrong time on {ground}",
                    floor,
                    gap,
                    sweep,
                    hit
                );
                expect!(
                    faults,
                    hit.is_none_or(|it| floor.is_up(it.normal)),
                    "a {how} {name} lands on a ghost of {ground}",
                    floor,
                    gap,
                    sweep,
                    hit
                );
            }
        }
    }
}

#[test]
fn a_gently_curved_floor_gives_normals_near_its_own() {
    let (faults, rng, mut found) = (&mut Faults::default(), &mut Rng::new(6), Manifolds::new());
    // No slope is steeper than 0.06.
    type Height = fn(f32, f32) -> f32;
    let shapes: [(&str, Height); 3] = [
        ("dome", |x, z| -0.005 * (x * x + z * z)),
        ("bowl", |x, z| 0.005 * (x * x + z * z)),
        ("saddle", |x, z| 0.005 * (x * x - z * z)),
    ];
    for ((ground, height), center) in
        shapes.into_iter().flat_map(|it| [(it, Vec3::ZERO), (it, Vec3::new(1e4, 0.0, -7e3))])
    {
        let terrain =
            field([17, 17], [0.5; 2], |x, z| height(x as f32 / 2.0 - 4.0, z as f32 / 2.0 - 4.0));
        let scene =
            scene_of(terrain.placed(&crate::soup::shift(center - Vec3::new(4.0, 0.0, 4.0))));
        for (name, gap) in BODIES.into_iter().flat_map(|name| {
            [0.0, 0.02, -0.002, -0.03].repeat(3).into_iter().map(move |gap| (name, gap))
        }) {
            let above = body(
                name,
                Affine3A::from_translation(center + (rng.vector() * 1.5).with_y(1.0)),
                rng,
            );
            let fall = scene.cast(&Sweep::new(&above, Vec3::NEG_Y * 2.0)).unwrap().t * 2.0;
            let shape = &above.translated(Vec3::Y * (gap - fall));
            scene.contacts(shape, MARGIN, &mut found);
            expect!(
                faults,
                found.iter().all(|it| is_near(it.normal, Vec3::Y, 0.07)),
                "a ghost under a {name}",
                ground,
                gap,
                shape,
                found
            );
            expect!(
                faults,
                (deepest(&found) + gap).abs() <= 6e-3,
                "the wrong depth of a {name}",
                ground,
                gap,
                shape,
                found
            );
            let sweep = Sweep::new(shape, rng.vector().with_y(0.0) * 1.4).sliding();
            let hit = scene.cast_surface(&sweep);
            expect!(
                faults,
                hit.is_none_or(|it| is_near(it.normal, Vec3::Y, 0.07)),
                "a {name} slides into a ghost",
                ground,
                gap,
                sweep,
                hit
            );
        }
    }
}

#[test]
fn a_box_whose_edge_lands_on_a_seam_of_cubes_meets_their_tops() {
    let frame = Affine3A::from_translation(Vec3::new(1e4, 20.0, -7e3));
    let scene: Scene = (0..).zip(pieces("cubes", frame)).collect();
    let block = Aabb::new([9999.52, 20.3, -7000.5], [10000.52, 21.3, -6999.5]);
    let hit = scene.cast_surface(&Sweep::new(block, [-0.8661959, -0.5, 0.49420747]).sliding());
    assert_eq!(hit.map(|it| it.normal), Some([0.0, 1.0, 0.0]));
}

#[test]
fn contacts_on_a_seam_do_not_depend_on_the_tree_of_the_scene() {
    let (ball, rng) = (Sphere::new([-1.0, 0.52, 1.0001], 0.5), &mut Rng::new(7));
    let mut tiles = Vec::from_iter((0..).zip(pieces("cubes", Affine3A::IDENTITY)));
    let answers = [(); 8].map(|()| {
        let (mut scene, mut found) = (Scene::new(), Manifolds::new());
        rng.shuffle(&mut tiles);
        tiles.iter().for_each(|(id, tile)| scene.edit().set(*id, tile.clone()));
        scene.query().sorted().contacts(ball, MARGIN, &mut found);
        found
    });
    answers.iter().for_each(|found| assert_eq!(*found, answers[0]));
}
