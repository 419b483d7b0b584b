"""Triangle meshes."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, indices, table, vectors
from ._background import interruptibly
from ._origin import SAMPLES, choose_origin, given_origin
from ._queries import Queries
from ._settings import check_memory, settings

# What a triangle takes at the peak of a build, roughly.
_BUILD_BYTES = 160


class Mesh(Queries):
    """A surface of triangles, which never changes. It has the verbs of `Queries`.

    Args:
        vertices: Finite points, of shape (n, 3) or (n, 2).
        faces: Three indices of vertices for each triangle, of shape (m, 3).
        origin: See `Queries.origin`. By default it lies amid the triangles.
    """

    _is_mesh = True

    def __init__(
        self, vertices: ArrayLike, faces: ArrayLike, *, origin: ArrayLike | None = None
    ) -> None:
        points, corners = vectors("vertices", vertices), indices("faces", faces, width=3)
        if points.ndim != 2:
            raise ValueError(f"vertices must have shape (n, 3) or (n, 2), not {points.shape}")
        if corners.size and corners.max() >= len(points):
            raise ValueError(f"faces use vertex {corners.max()}, but there are {len(points)}")
        count = len(corners) // 3
        check_memory(_BUILD_BYTES * count + 24 * len(points))
        if origin is None:
            center = choose_origin([points[corners[:: len(corners) // SAMPLES + 1]]])
        else:
            center = given_origin(origin)
        self._index = interruptibly(
            count, lambda: _native.new_mesh(points, corners, center, settings)
        )

    def __repr__(self) -> str:
        return f"<cullet.Mesh of {len(self)} faces>"

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point is inside the mesh or on it.

        Raises:
            ValueError: If the mesh is not closed.
        """
        points = vectors("points", points)
        check_memory(math.prod(shape := points.shape[:-1]))
        inside = np.empty(shape, np.bool_)
        _native.contains(self._index, table(points, shape), inside.ravel(), settings)
        return inside

    def signed_distance(self, points: ArrayLike) -> Floats:
        """The distance from each point to the surface: negative inside, and NaN for a NaN.

        Raises:
            ValueError: If the mesh is not closed.
        """
        points = vectors("points", points)
        check_memory(8 * math.prod(shape := points.shape[:-1]))
        distances = np.empty(shape)
        _native.signed_distance(self._index, table(points, shape), distances.ravel(), settings)
        return distances
