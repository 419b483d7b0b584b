import numpy as np

import brute
import cullet
from brute import CUBE_FACES, CUBE_VERTICES, assert_close


def assert_first_hits(hits, wanted):
    is_hit = np.isfinite(wanted.min(axis=1))
    assert is_hit.any() and not is_hit.all()
    assert np.array_equal(hits.id, np.where(is_hit, wanted.argmin(axis=1), -1))
    assert_close(hits.t, wanted.min(axis=1))
    assert np.isnan(hits.point[~is_hit]).all() and np.isnan(hits.normal[~is_hit]).all()
    return is_hit


def test_rays_on_a_mesh(rng, offset):
    (triangles, faces), (origins, directions) = brute.soup(rng, 60), rng.normal(size=(2, 200, 3))
    mesh = cullet.Mesh(triangles.reshape(-1, 3) + offset, faces)
    hits = mesh.cast(origins + offset, directions)
    wanted = brute.triangle_hits(origins, directions, triangles)
    is_hit = assert_first_hits(hits, wanted)
    assert np.array_equal(hits.triangle, hits.id)
    assert_close((hits.point - offset)[is_hit], (origins + hits.t[:, None] * directions)[is_hit])
    a, b, c = triangles[hits.id[is_hit]].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals *= (-np.sign(brute.dot(normals, directions[is_hit])) / brute.norm(normals))[:, None]
    assert_close(hits.normal[is_hit], normals)

    ends = rng.uniform(0, 3, 200)
    blocked = mesh.cast_any(origins + offset, directions, ends)
    assert np.array_equal(blocked, wanted.min(axis=1) <= ends)

    t, ids, offsets = mesh.cast_all(origins + offset, directions)
    is_crossed = np.isfinite(np.sort(wanted))
    assert np.array_equal(np.diff(offsets), is_crossed.sum(axis=1))
    assert np.array_equal(ids, np.argsort(wanted)[is_crossed])
    assert_close(t, np.sort(wanted)[is_crossed])


def test_rays_and_sweeps_on_spheres(rng, offset):
    centers, origins, motions = rng.uniform(-5, 5, (3, 100, 3))
    radii = rng.uniform(0.1, 0.6, 100)
    scene = cullet.Scene.from_spheres(centers + offset, radii)
    wanted = brute.sphere_hits(origins, motions, centers, radii)
    assert_first_hits(scene.cast(origins + offset, motions), wanted)
    wanted = brute.sphere_hits(origins, motions, centers, radii + 0.2)
    hits = scene.sweep(cullet.Spheres(origins + offset, 0.2), motions)
    assert_first_hits(hits, np.where(wanted <= 1, wanted, np.inf))


def test_rays_on_instances_of_a_far_mesh(rng, offset):
    """The mesh lies at `offset`, and its instances lie elsewhere again."""
    (triangles, faces), (origins, directions) = brute.soup(rng, 10), rng.normal(size=(2, 100, 3))
    mesh, place = cullet.Mesh(triangles.reshape(-1, 3) + offset, faces), -3 * offset
    transforms = brute.poses(rng, rng.uniform(-2, 2, (4, 3)))
    placed = [triangles @ it[:3, :3].T + it[:3, 3] for it in transforms]
    wanted = np.stack([brute.triangle_hits(origins, directions, it) for it in placed], axis=1)
    transforms[:, :3, 3] += place - transforms[:, :3, :3] @ offset
    hits = cullet.Scene.from_instances(mesh, transforms).cast(origins + place, directions)
    is_hit = assert_first_hits(hits, wanted.min(axis=2))
    assert np.array_equal(hits.triangle[is_hit], wanted.min(axis=1).argmin(axis=1)[is_hit])


def test_a_ray_crosses_an_instance_twice():
    scene = cullet.Scene.from_instances(cullet.Mesh(CUBE_VERTICES, CUBE_FACES), np.eye(4))
    assert scene.cast_all([0, 0, 5], [0, 0, -1]).t.tolist() == [4, 6]


def test_rays_from_far_away_keep_their_aim(rng):
    mesh = cullet.Mesh(CUBE_VERTICES, CUBE_FACES)
    targets = np.c_[rng.uniform(-0.9, 0.9, (50, 2)), np.ones(50)]
    sun = np.array([3e7, 2e7, 9e7])
    hits = mesh.cast(sun, targets - sun)
    assert_close(hits.point, targets)
    np.testing.assert_allclose(hits.t, 1, rtol=1e-12)
    np.testing.assert_allclose(mesh.cast_all(sun, targets - sun).t[::2], 1, rtol=1e-12)
    assert not mesh.cast_any(sun, targets - sun, 1 - 1e-9).any()
    assert mesh.cast_any(sun, targets - sun, 1 + 1e-9).all()
