//! Building, refitting and refusing meshes.

use cullet::{Aabb, Error, Ids, Jobs, Mesh, Queries, Ray, Shape};
use glam::Vec3;

use crate::cases::{Case, KINDS, lopsided};
use crate::common::Rng;
use crate::soup::{Soup, shift};
use crate::{INFINITY, scene_of};

#[test]
fn a_mesh_keeps_its_triangles_under_their_indices() {
    let rng = &mut Rng::new(1);
    // Indices take one, two and three bytes.
    for count in (1..20).chain([64, 65, 85, 86, 513, 21_845, 21_846]) {
        let soup = lopsided("soup", count, rng);
        let mut mesh = soup.mesh();
        for soup in [soup.clone(), soup.map(|it| it * 2.0)] {
            mesh.refit(&soup.vertices).unwrap();
            let kept =
                (0..).map_while(|index| mesh.triangle(index)).map(|it| it.corners.map(Vec3::from));
            assert!(kept.eq(soup.corners()) && mesh.len() == count, "{count}");
            assert_eq!(Some(mesh.bounds()), Aabb::from_points(soup.vertices));
        }
    }
    let cube = Soup::cube();
    let short = Vec::from_iter(cube.triangles.iter().map(|it| it.map(|index| index as u16)));
    assert_eq!(Mesh::new(&cube.vertices, &short), Ok(cube.mesh()));
}

#[test]
fn threads_build_the_same_mesh() {
    let schedule = |jobs: Jobs| {
        std::thread::scope(|scope| jobs.for_each(|job| drop(scope.spawn(|| job.run()))))
    };
    for (kind, count) in KINDS.into_iter().zip([70_000, 9, 30_000].into_iter().chain([12_000; 9])) {
        let soup = lopsided(kind, count, &mut Rng::new(2));
        let (serial, Soup { vertices, triangles }) = (soup.mesh(), &soup);
        assert!(
            Mesh::new_with_scheduler(vertices, triangles, &schedule).unwrap() == serial,
            "{kind}"
        );
        #[cfg(feature = "parallel")]
        assert!(
            crate::common::pool(3).install(|| Mesh::new_parallel(vertices, triangles)).unwrap()
                == serial,
            "{kind}"
        );
    }
}

#[test]
fn triangles_that_no_split_parts_evenly_are_all_found() {
    let same = Soup::of(vec![Vec3::AXES; 5000]);
    let nested = |rate: f32| {
        Soup::of((0..5000).map(|step| Vec3::AXES.map(|it| it * rate.powi(step - 2500))))
    };
    let spread =
        Soup::of((0..5000).map(|step| Vec3::AXES.map(|it| it.with_x(1.03f32.powi(step - 2500)))));
    for mesh in [same, nested(1.004), nested(1.013), nested(1.03), spread].map(|soup| soup.mesh()) {
        let (mut ids, mut hits) = (Ids::new(), cullet::Hits::new());
        mesh.overlap(mesh.bounds(), &mut ids);
        mesh.nearest([0.0; 3], usize::MAX, INFINITY, &mut hits);
        assert_eq!([ids.len(), hits.len()], [5000; 2]);
        mesh.cast_all(&Ray::new([0.0, 0.25, 0.25], Vec3::X), &mut hits);
        assert!(hits.len() > 2000);
    }
}

#[test]
fn a_refit_answers_as_a_new_mesh_and_leaves_clones_alone() {
    let cases = Vec::from_iter(Case::alone(70));
    for (old, mut case) in cases.iter().zip(Case::alone(70)).step_by(3) {
        // The tree is built for vertices that lie anywhere.
        let scattered = old.soup.map(|_| case.world.rng.vector());
        let mut mesh = scattered.mesh();
        let (clone, placed) = (mesh.clone(), mesh.placed(&shift(Vec3::X)));
        mesh.refit(&case.soup.vertices).unwrap();
        assert!(
            clone == scattered.mesh()
                && placed.mesh() == Some(clone)
                && mesh.bounds() == old.mesh.bounds()
        );
        for _ in 0..20 {
            let (ray, (sweep, shape)) = (case.ray(), case.sweep());
            let answers = |it: &Mesh| {
                [
                    it.cast_surface(&ray),
                    it.cast_surface(&sweep),
                    it.nearest_surface(&shape, INFINITY),
                ]
            };
            assert_eq!(answers(&mesh), answers(&case.mesh), "{case:?}, {ray:?}, {sweep:?}");
        }
    }
}

#[test]
fn errors_name_their_cause_and_change_nothing() {
    let Soup { mut vertices, triangles } = Soup::cube();
    let (mut mesh, original) = (Soup::cube().mesh(), Soup::cube().mesh());
    let text = |error: Error| error.to_string();
    assert_eq!(
        text(Mesh::new(&vertices[..7], &triangles).unwrap_err()),
        "triangle 2 uses vertex 7, but there are only 7"
    );
    assert!(
        Mesh::new(&vertices, &[[0, 1, u32::MAX]]).is_err()
            && Mesh::new(&vertices[..0], &[[0u16; 3]]).is_err()
    );
    assert_eq!(
        text(mesh.refit(&vertices[1..]).unwrap_err()),
        "7 vertices were given, and 8 are needed"
    );
    assert_eq!(
        text(mesh.set_layers(&[1; 13]).unwrap_err()),
        "13 masks were given, and 12 are needed"
    );
    for bad in [f32::NAN, INFINITY, -INFINITY] {
        vertices[5].y = bad;
        assert_eq!(text(Mesh::new(&vertices, &triangles).unwrap_err()), "vertex 5 is not finite");
        assert_eq!(text(mesh.refit(&vertices).unwrap_err()), "vertex 5 is not finite");
    }
    assert_eq!(mesh, original);
}

#[test]
fn an_empty_mesh_or_a_broken_transform_is_invalid() {
    let (cube, mut ids) = (Soup::cube().mesh(), Ids::new());
    let broken = [f32::NAN, INFINITY].map(|bad| cube.placed(&shift([0.0, bad, 0.0])));
    for placed in broken.into_iter().chain([Soup::default().mesh().placed(&shift(Vec3::X))]) {
        assert!(!placed.is_valid() && placed.bounds() == Aabb::EMPTY);
        let (scene, shape) = (scene_of(placed.clone()), Shape::from(placed));
        scene.invalid(&mut ids);
        assert!(
            *ids == [7]
                && !scene.overlap_any(crate::common::EVERYWHERE)
                && !cube.overlap_any(&shape)
        );
        assert!(shape.distance(&cube).is_none() && shape.closest([0.0; 3]).is_none());
        assert!(
            shape.contact([0.0; 3], 9.0).is_none()
                && !cube.cast_any(&cullet::Sweep::new(&shape, Vec3::X))
        );
    }
}
