import pickle
from pathlib import Path

import numpy as np
import pytest

import brute
import cullet
from brute import CUBE_FACES, CUBE_VERTICES, assert_close

PLACE = np.array([500_000.25, 5_000_000.5, 100])


def sample():
    """What the stored pickles hold. Never change it: add a file for a new version."""
    mesh = cullet.Mesh(CUBE_VERTICES + PLACE, CUBE_FACES)
    scene = cullet.Scene(origin=PLACE)
    scene.set(3, cullet.Spheres(PLACE, 0.5))
    scene.set(9, cullet.Instances(mesh, brute.translations([[10, 0, 0]])))
    return mesh, scene


def check_sample(mesh, scene):
    assert mesh.signed_distance(PLACE) == -1
    hits = scene.cast(PLACE + np.array([5, 0, 0]), [[-1, 0, 0], [1, 0, 0]])
    assert hits.id.tolist() == [3, 9]
    assert_close(hits.point - PLACE, [[0.5, 0, 0], [9, 0, 0]])
    scene.set([3, 9], [[0, 0, 0], [1, 1, 1]])
    assert np.array_equal(scene.origin, PLACE)


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_round_trip(protocol):
    check_sample(*pickle.loads(pickle.dumps(sample(), protocol)))


def test_a_pickle_of_the_first_version_opens():
    check_sample(*pickle.loads((Path(__file__).parent / "version-1.pickle").read_bytes()))


def test_a_later_or_a_damaged_pickle_is_refused():
    mesh = sample()[0]
    state = mesh.__getstate__()
    with pytest.raises(ValueError, match="needs a later cullet"):
        mesh.__setstate__({**state, "version": 2})
    with pytest.raises(ValueError, match="cut short"):
        mesh.__setstate__({**state, "data": state["data"][:-9]})


def test_shapes_and_results_pickle():
    mesh, scene = sample()
    shapes = pickle.loads(pickle.dumps(cullet.Instances(mesh, brute.translations([[1, 0, 0]]))))
    assert pickle.loads(pickle.dumps(scene.overlap(shapes)))[0].tolist() == [3]
    assert pickle.loads(pickle.dumps(scene.closest(shapes))).id.tolist() == [3]
