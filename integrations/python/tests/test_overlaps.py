import numpy as np
import pytest

import brute
import cullet
from brute import CUBE_FACES, CUBE_VERTICES, assert_close, assert_lists


def test_radius_search(rng, offset):
    (points, queries), radii = rng.uniform(-5, 5, (2, 150, 3)), rng.uniform(0, 3, 150)
    scene, wanted = cullet.Scene(points + offset), brute.distances(queries, points)
    assert_lists(scene.within(queries + offset, 2), wanted <= 2)
    assert_lists(scene.within(queries + offset, radii), wanted <= radii[:, None])


def test_boxes_and_points_overlap_boxes(rng, offset):
    lows, others = rng.uniform(-5, 5, (2, 100, 3))
    scene = cullet.Scene.from_boxes(lows + offset, lows + 2 + offset)
    wanted = (np.abs(others[:, None] - lows) <= 2).all(axis=2)
    assert_lists(scene.overlap(cullet.Boxes(others + offset, others + 2 + offset)), wanted)
    assert_lists(scene.overlap(others + offset), brute.box_distances(others, lows, lows + 2) == 0)


def test_spheres_overlap_triangles(rng, offset):
    (triangles, faces), queries = brute.soup(rng, 40), rng.uniform(-4, 4, (60, 3))
    mesh = cullet.Mesh(triangles.reshape(-1, 3) + offset, faces)
    assert_lists(
        mesh.within(queries + offset, 1), brute.triangle_distances(queries, triangles) <= 1
    )


def test_a_list_is_indexed_like_a_sequence():
    lists = cullet.Scene([[0, 0], [1, 0]]).within([[0, 0], [5, 0], [1, 0]], [1, 1, 0])
    assert (len(lists), lists[-1].tolist(), lists.offsets.tolist()) == (3, [1], [0, 2, 2, 3])
    with pytest.raises(IndexError):
        lists[3]


def test_pairs_and_their_contacts(rng, offset):
    centers = rng.uniform(-5, 5, (200, 3))
    scene = cullet.Scene.from_spheres(centers + offset, 0.5)
    gaps = brute.distances(centers, centers) - 1
    for margin in (0, 0.3):
        pairs = scene.pairs(max_distance=margin)
        assert sorted(pairs.tolist()) == np.argwhere(np.triu(gaps <= margin, 1)).tolist() != []
        found, (a, b) = scene.contacts_of(pairs, margin=margin), pairs.T
        assert np.array_equal(found.pair, pairs)
        assert_close(found.depth, -gaps[a, b])
        assert_close(found.normal, (centers[a] - centers[b]) / (gaps[a, b, None] + 1))
        assert_close(found.point - offset, (centers[a] + centers[b]) / 2)


def test_pairs_between_scenes_with_different_origins(rng, offset):
    first, second = rng.uniform(-5, 5, (2, 150, 3))
    a = cullet.Scene(first + offset)
    b = cullet.Scene(second + offset, origin=offset + 12.3456789)
    wanted = np.argwhere(brute.distances(first, second) <= 1).tolist()
    assert sorted(a.pairs(b, max_distance=1).tolist()) == wanted != []


def test_contacts_of_shapes(offset):
    mesh = cullet.Mesh(CUBE_VERTICES + offset, CUBE_FACES)
    lows = offset + np.array([[5, 5, 5], [-0.5, -0.5, 0.9]])
    for world in (mesh, cullet.Scene.from_instances(mesh, np.eye(4))):
        found = world.contacts(cullet.Boxes(lows, lows + 1))
        assert found.pair[:, 0].tolist() == [1] * 4
        assert set(found.triangle) <= {5, 11}
        assert_close(found.depth, [0.1] * 4)
        assert_close(found.normal, [[0, 0, 1]] * 4)
        assert_close(np.abs(found.point - offset)[:, :2], 0.5)
    with pytest.raises(ValueError, match="two meshes"):
        mesh.contacts(cullet.Instances(mesh, np.eye(4)))


def test_meshes_meet_meshes():
    mesh = cullet.Mesh(CUBE_VERTICES, CUBE_FACES)
    others = cullet.Instances(mesh, brute.translations([[1, 1, 1], [5, 0, 0]]))
    assert (mesh.overlap(others).counts > 0).tolist() == [True, False]
    assert mesh.closest(others).distance.tolist() == [0, 3]


@pytest.mark.parametrize(
    ("depth", "row", "far"),
    [((-1, 1), [-1.5, -2.5], 5), ((0, 1), [-1.25, -1.25], 5), ((1, 0), [0, 1], np.inf)],
)
def test_culling(rng, offset, depth, row, far):
    points = rng.uniform(-8, 8, (600, 3))
    projection = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, *row], [0, 0, -1, 0]])
    planes = cullet.frustum_planes(projection @ brute.translations([-offset])[0], depth=depth)
    ahead = -points[:, 2]
    wanted = (np.abs(points[:, :2]).max(axis=1) <= ahead) & (ahead >= 1) & (ahead <= far)
    assert cullet.Scene(points + offset).cull(planes).tolist() == list(np.flatnonzero(wanted)) != []
