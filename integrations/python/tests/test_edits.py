import copy

import numpy as np
import pytest

import brute
import cullet
from brute import CUBE_FACES, CUBE_VERTICES, assert_close

UTM = np.array([512_345.678, 5_412_345.678, 321.5])


def assert_holds(scene, points, first_id=0):
    """Each point is found under its id, a known step away."""
    found = scene.closest(points + 1e-3)
    assert np.array_equal(found.id, first_id + np.arange(len(points)))
    assert_close(found.point, points)


def test_edits_follow_a_dictionary(rng, offset):
    scene, model = cullet.Scene(), {}
    for _ in range(12):
        ids, points = rng.integers(0, 60, 25) * 70_000_000, rng.uniform(-9, 9, (25, 3))
        scene.set(ids, points + offset)
        model.update(zip(ids.tolist(), points, strict=True))
        gone = set((rng.integers(0, 60, 8) * 70_000_000).tolist())
        assert scene.remove(list(gone)) == sum(model.pop(id, None) is not None for id in gone)
        assert (scene.ids.tolist(), len(scene)) == (sorted(model), len(model))
        assert all((id in scene) == (id in model) for id in [*ids, -1, 2**40, "a"])
        queries, held = rng.uniform(-9, 9, (20, 3)), np.array(list(model.values()))
        wanted = np.array(list(model))[brute.distances(queries, held).argmin(axis=1)]
        assert np.array_equal(scene.nearest(queries + offset).ids, wanted)
        assert_close(scene.bounds - offset, [held.min(axis=0), held.max(axis=0)])


def test_a_copy_is_edited_on_its_own():
    scene = cullet.Scene([[0, 0, 0]])
    for other in (copy.copy(scene), copy.deepcopy(scene)):
        other.set(5, [1, 1, 1])
        assert (scene.ids.tolist(), other.ids.tolist()) == ([0], [0, 5])


@pytest.mark.parametrize("before", [[], np.full((99, 3), np.nan), [[0, 0, 0]], np.eye(3)])
def test_the_origin_follows_the_bulk_of_the_objects(rng, before):
    scene, points = cullet.Scene(before), UTM + rng.uniform(-9, 9, (50, 3))
    scene.set(100 + np.arange(50), points)
    assert_holds(scene, points, first_id=100)
    scene.set(100 + np.arange(50), points)
    scene.remove(scene.ids)
    scene.set(0, -points[0])
    assert_holds(scene, -points[:1])


def test_the_origin_follows_objects_that_all_move(rng):
    points = rng.uniform(-9, 9, (50, 3))
    scene = cullet.Scene(points)
    for step in range(6):
        scene.set(np.arange(50), points + step * UTM)
        assert_holds(scene, points + step * UTM)


@pytest.mark.parametrize(("stray", "count"), [(np.nan, 20_000), (np.inf, 9), (0, 9), (-1e30, 9)])
def test_stray_rows_do_not_move_the_origin(rng, stray, count):
    points = UTM + rng.uniform(-9, 9, (50, 3))
    assert_holds(cullet.Scene(np.r_[np.full((count, 3), stray), points]), points, first_id=count)


def test_unused_vertices_do_not_move_the_origin():
    mesh = cullet.Mesh(np.r_[CUBE_VERTICES + UTM, np.zeros((99, 3))], CUBE_FACES)
    assert_close(mesh.bounds - UTM, [[-1] * 3, [1] * 3])


def test_a_given_origin_stays():
    scene = cullet.Scene(origin=[1, 2])
    scene.set(0, UTM)
    assert scene.origin.tolist() == [1, 2, 0]


def test_an_endless_box():
    scene = cullet.Scene.from_boxes([-np.inf] * 3, [np.inf, np.inf, 1234.5678])
    assert_close(scene.cast([0, 0, 1240], [0, 0, -1]).point, [0, 0, 1234.5678])
