//! No bits in a mesh, a transform or a query make anything panic, hang or come out as NaN.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cullet::{Aabb, HeightField, Hits, Manifolds, Queries, Query, Ray, Shape, Sphere, Sweep};
use glam::Vec3;

use crate::cases::{KINDS, lopsided};
use crate::common::{EVERYWHERE, Form, Narrow, World};
use crate::faults::Faults;
use crate::soup::{Soup, field, shift};
use crate::{INFINITY, scene_of};

/// Any finite bits, for what a constructor would refuse otherwise.
fn spoilt(value: f32, world: &mut World) -> f32 {
    Some(world.rng.any_float()).filter(|it| it.is_finite() && world.rng.one_in(8)).unwrap_or(value)
}

fn ask(faults: &mut Faults, query: Query, surface: &Shape, world: &mut World) {
    let form = world.rng.pick(&Form::ALL);
    let shape = &if world.rng.one_in(2) { world.nasty(form) } else { world.shape(form) };
    let (ray, delta, margin) = (world.ray(), world.delta().to_array(), world.margin());
    let ray = if world.rng.one_in(2) { world.rng.spoil(ray) } else { ray };
    let sweep = Sweep::new(shape, if world.rng.one_in(3) { world.rng.spoil(delta) } else { delta });
    let velocities = [world.velocity(), world.velocity()];
    let Shape::Mesh(placed) = surface else { unreachable!() };
    let triangles = || Vec::from_iter((0..12).map_while(|index| placed.mesh()?.triangle(index)));
    let mut run = |verb: &str, is_sound: &dyn Fn() -> bool| {
        let outcome = catch_unwind(AssertUnwindSafe(is_sound));
        let fault = if outcome.is_ok() { "is unsound" } else { "panics" };
        expect!(
            faults,
            outcome.unwrap_or(false),
            "{verb} {fault}",
            surface,
            shape,
            margin,
            ray,
            sweep.path(),
            velocities,
            triangles()
        );
    };
    let is_sound = |hit: Option<cullet::SurfaceHit>| {
        hit.is_none_or(|it| {
            let weights = Vec3::from(it.triangle.unwrap().weights);
            it.t >= 0.0
                && !Vec3::from(it.point).is_nan()
                && Vec3::from(it.normal).is_normalized()
                && (weights.element_sum() - 1.0).abs() < 1e-5
        })
    };
    run("a ray", &|| {
        query.crossings().cast_all(&ray, &mut Hits::new());
        let hit = query.cast_surface(&ray);
        is_sound(hit) && hit.is_some() == query.cast_any(&ray)
    });
    for (verb, sweep) in [("a sweep", &sweep), ("a sliding sweep", &sweep.sliding())] {
        run(verb, &|| {
            let hit = query.cast_surface(sweep);
            is_sound(hit) && hit.is_some() == query.cast_any(sweep)
        });
    }
    let is_valid = shape.is_valid() && surface.is_valid();
    run("nearest", &|| {
        let hit = query.nearest_surface(shape, INFINITY);
        is_sound(hit) && hit.is_some() == is_valid
    });
    run("contacts", &|| {
        let mut found = Manifolds::new();
        query.contacts(shape, margin, &mut found);
        Narrow { manifolds: found.to_vec(), ..Narrow::default() }.is_sound()
    });
    run("a missing contact", &|| {
        shape.contact(surface, margin).is_some() >= shape.is_within(surface, margin)
    });
    run("a surplus contact", &|| {
        shape.contact(surface, margin).is_some() <= shape.is_within(surface, margin)
    });
    run("closest", &|| {
        Narrow { closest: vec![shape.closest(surface)], ..Narrow::default() }.is_sound()
    });
    run("an impact", &|| {
        Narrow {
            impacts: vec![shape.impact(velocities[0], surface, velocities[1])],
            ..Narrow::default()
        }
        .is_sound()
    });
    run("inside", &|| !placed.signed_distance(ray.origin).is_ok_and(f32::is_nan));
}

#[test]
fn arbitrary_bits_do_no_harm() {
    let faults = &mut Faults::default();
    for seed in 0..600 {
        let world = &mut if seed % 2 == 0 { World::extreme(seed) } else { World::varied(seed) };
        let (center, scale, rate) = (world.center, world.scale, world.rng.below(2));
        let spoil =
            |value: f32, world: &mut World| if rate == 0 { value } else { spoilt(value, world) };
        let (mesh, ground);
        let transform = world.sheared().transform;
        let transform = if world.rng.one_in(2) { world.rng.spoil(transform) } else { transform };
        let (alone, unmoved, placed) = if seed % 3 == 0 {
            let heights = [(); 12].map(|()| spoil(world.rng.range(-scale, scale), world));
            let Ok(made) =
                HeightField::new([4, 3], [spoil(scale / 4.0, world), scale / 2.0], &heights)
            else {
                continue;
            };
            ground = made;
            (ground.query(), Shape::from(&ground), ground.placed(&transform))
        } else {
            let soup = if seed % 5 == 0 {
                Soup::cube()
            } else {
                lopsided(world.rng.pick(&KINDS[2..]), 9, &mut world.rng)
            };
            mesh = soup
                .map(|it| (it * scale / 2.0 + center).to_array().map(|v| spoil(v, world)).into())
                .mesh();
            (mesh.query(), Shape::from(&mesh), mesh.placed(&transform))
        };
        let placed = Shape::from(placed);
        for _ in 0..3 {
            ask(faults, alone, &unmoved, world);
            ask(faults, scene_of(&placed).query(), &placed, world);
        }
    }
}

#[test]
fn what_has_no_end_meets_every_triangle_in_its_way() {
    let (cube, mut ids, mut found) = (Soup::cube().mesh(), Vec::new(), Manifolds::new());
    let above = |y| Aabb { min: [-INFINITY, y, -INFINITY], ..EVERYWHERE };
    for (shape, count) in [
        (Shape::from(EVERYWHERE), 12),
        (Sphere::new([9.0; 3], INFINITY).into(), 12),
        (above(1.0).into(), 10),
        (above(1.5).into(), 0),
    ] {
        cube.overlap(&shape, &mut ids);
        cube.contacts(&shape, 0.0, &mut found);
        assert_eq!((ids.len(), found.is_empty()), (count, count == 0), "{shape:?}");
    }
    let hills = field([5, 5], [1.0; 2], |x, z| (x * z) as f32 / 16.0);
    for surface in [cube.placed(&shift([4.0, 0.0, 0.0])), hills.placed(&shift([-3.0, 0.0, -3.0]))] {
        let scene = scene_of(surface);
        assert_eq!(scene.nearest_surface(above(3.0), INFINITY).map(|it| it.t), Some(2.0));
        assert_eq!(
            scene.cast(&Sweep::new(above(3.0), Vec3::NEG_Y * 4.0)).map(|it| it.t),
            Some(0.5)
        );
    }
    let hit = cube.cast(&Ray::new([0.0, 1e30, 0.0], Vec3::NEG_Y));
    assert_eq!(hit.map(|it| it.t), Some(1e30));
}
