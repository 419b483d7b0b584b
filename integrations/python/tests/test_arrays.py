import re
import tracemalloc

import numpy as np
import pytest

import cullet
from brute import CUBE_FACES, CUBE_VERTICES

POINTS = np.array([[0, 0, 0], [3, 0, 4], [0, 9, 0], [7, 7, 7]])
MESH = cullet.Mesh(CUBE_VERTICES, CUBE_FACES)
SCENE = cullet.Scene(POINTS)


def packed(points):
    """A field of records, as in a LAS or PLY file, which is not aligned."""
    records = np.zeros(len(points), [("flag", "u1"), ("xyz", "f8", 3)])
    records["xyz"] = points
    return records["xyz"]


FORMS = [
    *(POINTS.astype(kind) for kind in ["f2", "f4", "f8", "g", ">f4", ">f8", "i1", "u2", "u8"]),
    POINTS.tolist(),
    np.asfortranarray(POINTS, "f4"),
    np.repeat(POINTS * 1.0, 2, axis=1)[:, ::2],
    np.array(POINTS[::-1, ::-1], float)[::-1, ::-1],
    packed(POINTS),
]


@pytest.mark.parametrize("points", FORMS)
def test_any_type_and_layout(points):
    assert cullet.Scene(points).nearest(POINTS).ids.tolist() == [0, 1, 2, 3]
    assert SCENE.nearest(points).distances.tolist() == [0] * 4
    assert MESH.contains(points).tolist() == [True, False, False, False]


@pytest.mark.parametrize("kind", ["u1", "i8", ">u4", "f8"])
def test_faces_of_any_type(kind):
    mesh = cullet.Mesh(CUBE_VERTICES, np.asfortranarray(CUBE_FACES, kind))
    assert mesh.signed_distance([0, 0, 0]) == -1


def test_strided_and_broadcast_input_is_not_copied():
    directions = np.ones((20_000, 6), "f4")[:, ::2]
    tracemalloc.start()
    blocked = MESH.cast_any([9, 9, 9], directions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * blocked.nbytes


@pytest.mark.parametrize("shape", [(), (0,), (5,), (2, 4), (3, 0)])
@pytest.mark.parametrize("world", [MESH, SCENE, cullet.Scene(), cullet.Mesh([], [])], ids=repr)
def test_results_have_the_batch_shape(world, shape):
    points = np.full((*shape, 3), 20.0)
    assert world.nearest(points).ids.shape == world.cast_any(points, [1, 0]).shape == shape
    assert world.nearest(points, k=2).distances.shape == (*shape, 2)
    for found in (world.closest(points), world.cast([9, 9], points), world.sweep([9, 9], points)):
        assert [column.shape for column in found] == [shape] * 3 + [(*shape, 3)] * 2
    assert len(world.within(points, 1)) == len(world.cast_all(points, points).offsets) - 1
    assert len(world.overlap(points)) == points.size // 3
    assert world.contacts(points).point.shape == (0, 3)


def test_empty_things():
    scene, mesh = cullet.Scene.from_points([]), cullet.Mesh([], [])
    assert scene.bounds is None and mesh.bounds is None
    assert scene.pairs().shape == scene.contacts_of([]).pair.shape == (0, 2)
    assert scene.nearest([0, 0]) == (np.inf, -1)
    assert MESH.contains([]).shape == scene.cull([]).shape == (0,)
    assert not mesh.contains([0, 0]) and mesh.signed_distance([0, 0]) == np.inf
    assert len(cullet.Scene.from_instances(MESH, [])) == 0


@pytest.mark.parametrize("bad", [[[np.nan, 0, 0]], np.ma.array([[0, 0, 0]], mask=[[1, 0, 0]])])
def test_a_nan_matches_nothing(bad):
    assert SCENE.nearest(bad).ids == cullet.Scene(bad).nearest([0, 0, 0]).ids == -1
    assert MESH.cast(bad, [1, 0, 0]).t == MESH.closest(bad).distance == np.inf
    assert not MESH.contains(bad) and np.isnan(MESH.signed_distance(bad))
    assert SCENE.within(bad, 99).counts == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SCENE.nearest(np.zeros((5, 4))), "points must have shape (..., 3) or (..., 2)"),
        (lambda: MESH.cast([0, 0, 0], np.zeros((3, 7))), "not (3, 7)"),
        (lambda: MESH.cast(np.zeros((2, 3)), np.ones((5, 3))), "origins (2,), directions (5,)"),
        (lambda: MESH.contains([[0, 0, 0], [0]]), "points must be a rectangular array"),
        (lambda: SCENE.within(POINTS, [1, 2]), "points (4,), radius (2,)"),
        (lambda: SCENE.within(POINTS, -1), "radius must not be negative"),
        (lambda: SCENE.nearest(POINTS, -1), "k must not be negative"),
        (lambda: SCENE.nearest(POINTS, max_distance=np.nan), "max_distance must be zero or more"),
        (lambda: SCENE.pairs(max_distance=np.inf), "max_distance must be finite"),
        (lambda: SCENE.contacts_of([0, 1, 2]), "pairs must have shape (n, 2), not (3,)"),
        (lambda: SCENE.set([1, 2], POINTS), "2 ids for shapes of batch shape (4,)"),
        (lambda: SCENE.remove(-1), "ids must be from 0 to 4294967295, not -1"),
        (lambda: SCENE.remove(2**32), "not 4294967296"),
        (lambda: SCENE.remove(0.5), "ids must be whole numbers"),
        (lambda: SCENE.cull(np.ones((33, 4))), "more than 32 planes"),
        (lambda: SCENE.cull(np.zeros((1, 4))), "must not be zero"),
        (lambda: cullet.Mesh(POINTS, [[0, 1, 2, 3]]), "faces must have shape (n, 3), not (1, 4)"),
        (lambda: cullet.Mesh(POINTS, [[0, 1, 4]]), "faces use vertex 4, but there are 4"),
        (lambda: cullet.Mesh(POINTS * np.nan, [[0, 1, 2]]), "vertex 0 is not finite"),
        (lambda: cullet.Boxes([0, 1], [1, 0]), "lows must not lie above highs"),
        (lambda: cullet.Instances(MESH, np.eye(3)), "not (3, 3)"),
        (lambda: cullet.Instances(MESH, np.ones((4, 4))), "transposed"),
        (lambda: cullet.Scene(origin=[np.nan, 0]), "origin must be finite"),
        (lambda: setattr(cullet.settings, "threads", 0), "threads must be from 1"),
    ],
)
def test_bad_values_are_named(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: SCENE.nearest(POINTS * 1j),
        lambda: SCENE.nearest(None),
        lambda: SCENE.nearest(POINTS, k=1.5),
        lambda: SCENE.remove([True, False]),
        lambda: SCENE.pairs(MESH),
        lambda: cullet.Instances(SCENE, np.eye(4)),
    ],
)
def test_bad_types(call):
    with pytest.raises(TypeError):
        call()
