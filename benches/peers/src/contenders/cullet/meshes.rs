//! A `Mesh` or a `HeightField` queried alone, and instances of a mesh in a `Scene`.

use cullet::{Capsule, HeightField, Hit, Manifold, Manifolds, Mesh, Queries, Scene};
use cullet::{SurfaceHit, Sweep};
use glam::Vec3A;

use super::scene::{BATCH, caster};
use super::to_ray;
use crate::bench::Bench;
use crate::workloads::{self, Kind, Probes, Upright};

const CONTENDER: &str = "cullet";

pub fn run(bench: &Bench) {
    if let Some((mesh, probes)) = bench.mesh() {
        let mesh = build(bench, mesh);
        bench.ray_batches(Kind::Mesh, CONTENDER, caster(&mesh));
        let placed = probes.instances.iter().map(|it| mesh.placed(&it.to_affine().to_cols_array()));
        bench.instance_rays(CONTENDER, caster(&(0..).zip(placed).collect::<Scene>()));
        bench.mesh_points(
            CONTENDER,
            |out: &mut Vec<Option<SurfaceHit>>| {
                mesh.nearest_surface_each(&probes.points, f32::INFINITY, out);
            },
            |out| out.iter().flatten().map(|hit| hit.t).collect(),
        );
        sweeps(bench, &mesh, probes);
        contacts(bench, &mesh, probes);
    }
    if let Some(heights) = bench.heights() {
        let field = HeightField::new(heights.size, [heights.spacing; 2], &heights.samples);
        bench.height_rays(CONTENDER, caster(&field.expect("the file was checked")));
    }
}

fn build(bench: &Bench, mesh: &workloads::Mesh) -> Mesh {
    let vertices: Vec<_> = mesh.vertices.iter().map(Vec3A::to_array).collect();
    bench.build(
        Kind::Mesh,
        CONTENDER,
        || Mesh::new(&vertices, &mesh.indices).expect("the file was checked"),
        |mesh| mesh.cast(&to_ray(&bench.one_ray().rays[0])),
    )
}

fn sweeps(bench: &Bench, mesh: &Mesh, probes: &Probes) {
    let to_sweep = |&[start, delta]: &[_; 2]| Sweep::new(to_capsule(probes.capsule, start), delta);
    let (mut sweeps, mut hits) = (Vec::new(), Vec::new());
    let sweep = |out: &mut Vec<Option<Hit>>| {
        out.clear();
        for some in probes.sweeps.chunks(BATCH) {
            sweeps.clear();
            sweeps.extend(some.iter().map(to_sweep));
            mesh.cast_each(&sweeps, &mut hits);
            out.extend_from_slice(&hits);
        }
    };
    bench.mesh_sweeps(CONTENDER, sweep, |out| out.iter().flatten().map(|hit| hit.t).collect());
}

fn contacts(bench: &Bench, mesh: &Mesh, probes: &Probes) {
    let mut found = Manifolds::new();
    let collide = |out: &mut Vec<(u32, Manifold)>| {
        out.clear();
        for (&center, index) in probes.resting.iter().zip(0..) {
            mesh.contacts(to_capsule(probes.capsule, center), probes.margin, &mut found);
            out.extend(found.iter().map(|&manifold| (index, manifold)));
        }
    };
    bench.mesh_contacts(CONTENDER, collide, |out| {
        let capsules = out.chunk_by(|a, b| a.0 == b.0);
        capsules.filter_map(|own| own.iter().map(|it| it.1.depth()).reduce(f32::max)).collect()
    });
}

fn to_capsule(capsule: Upright, center: Vec3A) -> Capsule {
    let [foot, head] = capsule.ends(center);
    Capsule::new(foot, head, capsule.radius)
}
