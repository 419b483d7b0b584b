import numpy as np
import pytest

import brute
import cullet
from brute import CUBE_FACES, CUBE_VERTICES, assert_close


@pytest.mark.parametrize("k", [0, 1, 8, 40])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_neighbours(rng, offset, k, dimensions):
    points, queries = rng.uniform(-9, 9, (2, 200, dimensions))
    shift = offset[:dimensions]
    distances, ids = cullet.Scene.from_points(points + shift).nearest(queries + shift, k=k)
    wanted = brute.distances(queries, points)
    assert np.array_equal(ids, np.argsort(wanted)[:, :k])
    assert_close(distances, np.sort(wanted)[:, :k])


def test_missing_neighbours_are_padded():
    scene = cullet.Scene.from_points([[0, 0, 1], [0, 0, 5]])
    distances, ids = scene.nearest([[0, 0, 0]], k=3)
    assert (distances.tolist(), ids.tolist()) == ([[1, 5, np.inf]], [[0, 1, -1]])
    assert scene.nearest([[0, 0, 0]], k=2, max_distance=1).ids.tolist() == [[0, -1]]
    assert scene.closest([0, 0, 3], max_distance=1).id == -1


def test_closest_points_on_boxes(rng, offset):
    lows, queries = rng.uniform(-9, 9, (2, 60, 3))
    found = cullet.Scene.from_boxes(lows + offset, lows + 0.5 + offset).closest(queries + offset)
    wanted = brute.box_distances(queries, lows, lows + 0.5)
    assert np.array_equal(found.id, wanted.argmin(axis=1))
    assert_close(found.distance, wanted.min(axis=1))
    assert_close(found.point - offset, np.clip(queries, lows[found.id], lows[found.id] + 0.5))
    assert (found.triangle == -1).all()


def test_closest_points_on_a_mesh(rng, offset):
    (triangles, faces), queries = brute.soup(rng, 50), rng.uniform(-5, 5, (150, 3))
    mesh = cullet.Mesh(triangles.reshape(-1, 3) + offset, faces)
    found, wanted = mesh.closest(queries + offset), brute.triangle_distances(queries, triangles)
    assert np.array_equal(found.triangle, wanted.argmin(axis=1))
    assert_close(found.distance, wanted.min(axis=1))
    assert_close(found.point - offset + found.normal * found.distance[:, None], queries)
    assert_close(mesh.nearest(queries + offset, k=3).distances, np.sort(wanted)[:, :3])


def test_distances_from_capsules(rng, offset):
    points, starts, ends = rng.uniform(-9, 9, (3, 30, 3))
    capsules = cullet.Capsules(starts + offset, ends + offset, 0.25)
    wanted = np.maximum(brute.segment_distances(points, starts, ends) - 0.25, 0)
    assert_close(cullet.Scene(points + offset).nearest(capsules).distances, wanted.min(axis=0))
    assert_close(cullet.Scene(capsules).nearest(points + offset).distances, wanted.min(axis=1))


def test_distances_to_oriented_boxes(rng, offset):
    centers, queries = rng.uniform(-9, 9, (2, 30, 3))
    transforms, half = brute.poses(rng, centers + offset), np.array([0.5, 1, 2])
    local = np.einsum("qbi,bij->qbj", queries[:, None] - centers, transforms[:, :3, :3])
    wanted = brute.norm(local - np.clip(local, -half, half)).min(axis=1)
    scene = cullet.Scene(cullet.OrientedBoxes(half, transforms))
    assert_close(scene.nearest(queries + offset).distances, wanted)


def test_inside_and_signed_distance(rng, offset):
    mesh, queries = cullet.Mesh(CUBE_VERTICES + offset, CUBE_FACES), rng.uniform(-2, 2, (300, 3))
    wanted = brute.cube_signed_distances(queries)
    assert np.array_equal(mesh.contains(queries + offset), wanted <= 0)
    assert_close(mesh.signed_distance(queries + offset), wanted)


@pytest.mark.parametrize("verb", ["contains", "signed_distance"])
def test_an_open_mesh_has_no_inside(verb):
    with pytest.raises(ValueError, match="not closed"):
        getattr(cullet.Mesh(CUBE_VERTICES, CUBE_FACES[1:]), verb)([[0, 0, 0]])
