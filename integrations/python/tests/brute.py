"""The queries as plain NumPy in float64, and shapes to run them on."""

import numpy as np

CUBE_VERTICES = np.array([[x, y, z] for x in (-1.0, 1) for y in (-1, 1) for z in (-1, 1)])
_QUADS = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)
CUBE_FACES = np.concatenate([_QUADS[:, [0, 1, 2]], _QUADS[:, [0, 2, 3]]])


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def dot(a, b):
    return (a * b).sum(axis=-1)


def distances(queries, points):
    return norm(queries[:, None] - points)


def box_distances(queries, lows, highs):
    return norm(queries[:, None] - np.clip(queries[:, None], lows, highs))


def cube_signed_distances(points):
    beyond = np.abs(points) - 1
    return norm(np.maximum(beyond, 0)) + np.minimum(beyond.max(axis=-1), 0)


def segment_distances(queries, starts, ends):
    along, offsets = ends - starts, queries[:, None] - starts
    share = np.clip(dot(offsets, along) / dot(along, along), 0, 1)
    return norm(offsets - share[..., None] * along)


def triangle_distances(queries, triangles):
    a, b, c = triangles.transpose(1, 0, 2)
    normals, edges = np.cross(b - a, c - a), [(a, b), (b, c), (c, a)]
    sides = [dot(np.cross(q - p, queries[:, None] - p), normals) >= 0 for p, q in edges]
    to_plane = np.abs(dot(queries[:, None] - a, normals)) / norm(normals)
    to_edge = np.min([segment_distances(queries, p, q) for p, q in edges], axis=0)
    return np.where(np.all(sides, axis=0), to_plane, to_edge)


def triangle_hits(origins, directions, triangles):
    a, b, c = triangles.transpose(1, 0, 2)
    systems = np.stack(np.broadcast_arrays(-directions[:, None], b - a, c - a), axis=-1)
    solved = np.linalg.solve(systems, (origins[:, None] - a)[..., None])[..., 0]
    t, u, v = np.moveaxis(solved, -1, 0)
    return np.where((t >= 0) & (u >= 0) & (v >= 0) & (u + v <= 1), t, np.inf)


def sphere_hits(origins, directions, centers, radii):
    offsets, square = centers - origins[:, None], dot(directions, directions)[:, None]
    middle = dot(offsets, directions[:, None]) / square
    spare = middle**2 - (dot(offsets, offsets) - radii**2) / square
    half = np.sqrt(np.abs(spare))
    return np.where((spare >= 0) & (middle + half >= 0), np.maximum(middle - half, 0), np.inf)


def translations(positions):
    transforms = np.tile(np.eye(4), (len(positions), 1, 1))
    transforms[:, :3, 3] = positions
    return transforms


def poses(rng, positions):
    transforms = translations(positions)
    transforms[:, :3, :3] = np.linalg.qr(rng.normal(size=(len(positions), 3, 3)))[0]
    return transforms


def soup(rng, count):
    """Random triangles as corners, and as faces of those corners in a row."""
    triangles = rng.uniform(-3, 3, (count, 1, 3)) + rng.normal(size=(count, 3, 3))
    return triangles, np.arange(3 * count).reshape(-1, 3)


def assert_lists(lists, wanted):
    assert wanted.any() and not wanted.all()
    assert [list(ids) for ids in lists] == [list(np.flatnonzero(row)) for row in wanted]
    assert list(lists.counts) == list(wanted.sum(axis=1))


def assert_close(actual, wanted):
    np.testing.assert_allclose(actual, wanted, rtol=0, atol=3e-5)
