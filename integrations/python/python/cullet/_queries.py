"""The verbs that scenes and meshes share."""

import math
import operator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Dims, Floats, Ints, Reals, batch_shape, length, lengths, table, vectors
from ._frustum import unit_planes
from ._results import (
    Closest,
    Contacts,
    Crossings,
    Hits,
    Lists,
    Neighbors,
    contacts_from,
    hit_columns,
    new_offsets,
)
from ._settings import check_memory, settings
from ._shapes import Instances, Shapes, Spheres, as_shapes

# Of the state around the library's saved bytes, which have a version of their own.
PICKLE_VERSION = 1


def _rays(
    origins: ArrayLike, directions: ArrayLike, max_t: ArrayLike
) -> tuple[Dims, tuple[Reals, ...]]:
    columns = {
        "origins": vectors("origins", origins),
        "directions": vectors("directions", directions),
        "max_t": lengths("max_t", max_t),
    }
    shape = batch_shape(columns)
    check_memory(math.prod(shape))
    return shape, tuple(table(column, shape) for column in columns.values())


class Queries:
    """The verbs of a `Scene` and a `Mesh`. On a mesh, the ids are the indices of its faces.

    Points have shape (..., 3), or (..., 2) for `z = 0`. The leading axes of all arguments
    broadcast, and results have them too. Touching counts as a hit, a tie goes to the lower id, and
    a query with a NaN in it finds nothing.
    """

    _index: _native.Index
    _is_mesh: ClassVar[bool] = False

    def __len__(self) -> int:
        """How many objects or faces there are."""
        return self._index.count()

    @property
    def origin(self) -> Floats:
        """What is subtracted from positions before they are rounded to `float32`."""
        return np.array(self._index.origin)

    @property
    def bounds(self) -> Floats | None:
        """The low and the high corner of the box around everything, or `None` if it is empty."""
        corners = self._index.bounds()
        return None if corners is None else np.array(corners)

    def nearest(
        self, shapes: Shapes | ArrayLike, k: int | None = None, *, max_distance: float = math.inf
    ) -> Neighbors:
        """The `k` objects nearest to each point or shape, among those within `max_distance`.

        The results have shape (..., k). Without `k` they hold the nearest one, and lack that axis.
        """
        shapes, count = as_shapes(shapes), 1 if k is None else operator.index(k)
        if count < 0:
            raise ValueError(f"k must not be negative, not {k}")
        within = length("max_distance", max_distance)
        check_memory(16 * count * max(len(shapes), 1))
        shape = shapes.shape if k is None else (*shapes.shape, count)
        found = Neighbors(np.empty(shape), np.empty(shape, np.int64))
        out = (found.distances.ravel(), found.ids.ravel())
        _native.nearest(self._index, shapes._batch(), count, within, out, settings)
        return found

    def closest(self, shapes: Shapes | ArrayLike, *, max_distance: float = math.inf) -> Closest:
        """The object nearest to each point or shape, with its closest point."""
        shapes, within = as_shapes(shapes), length("max_distance", max_distance)
        columns, out = hit_columns(shapes.shape)
        _native.closest(self._index, shapes._batch(), within, out, settings)
        return Closest(*columns)

    def overlap(self, shapes: Shapes | ArrayLike) -> Lists:
        """The objects that each point or shape touches. A mesh is only a surface."""
        shapes = as_shapes(shapes)
        offsets = new_offsets(shapes.shape)
        ids = _native.overlap(self._index, shapes._batch(), offsets[1:], settings)
        return Lists(ids, np.cumsum(offsets, out=offsets))

    def within(self, points: ArrayLike, radius: ArrayLike) -> Lists:
        """The objects no farther than `radius` from each point. Each may have its own radius."""
        points, radii = vectors("points", points), lengths("radius", radius)
        batch_shape({"points": points, "radius": radii})
        return self.overlap(Spheres(points, radii[..., 0]))

    def cast(self, origins: ArrayLike, directions: ArrayLike, max_t: ArrayLike = math.inf) -> Hits:
        """The first hit of each ray `origin + t * direction`, for `t` from 0 to `max_t`.

        Directions may have any length. A ray that starts within a solid hits it at `t = 0`.
        """
        shape, rays = _rays(origins, directions, max_t)
        columns, out = hit_columns(shape)
        _native.cast(self._index, rays, out, settings)
        return Hits(*columns)

    def cast_any(
        self, origins: ArrayLike, directions: ArrayLike, max_t: ArrayLike = math.inf
    ) -> NDArray[np.bool_]:
        """Whether each ray hits anything. It is faster than `cast`."""
        shape, rays = _rays(origins, directions, max_t)
        blocked = np.empty(shape, np.bool_)
        _native.cast_any(self._index, rays, blocked.ravel(), settings)
        return blocked

    def cast_all(
        self, origins: ArrayLike, directions: ArrayLike, max_t: ArrayLike = math.inf
    ) -> Crossings:
        """Every hit of each ray: where it enters each solid, and wherever it crosses a mesh."""
        shape, rays = _rays(origins, directions, max_t)
        offsets = new_offsets(shape)
        t, ids = _native.cast_all(self._index, rays, offsets[1:], settings)
        return Crossings(t, ids, np.cumsum(offsets, out=offsets))

    def sweep(self, shapes: Shapes | ArrayLike, motions: ArrayLike) -> Hits:
        """The first hit of each shape as it moves by `t * motion`, for `t` from 0 to 1."""
        shapes, motions = as_shapes(shapes), vectors("motions", motions)
        shape = batch_shape({**shapes._columns, "motions": motions})
        columns, out = hit_columns(shape)
        _native.sweep(self._index, shapes._batch(shape), table(motions, shape), out, settings)
        return Hits(*columns)

    def contacts(self, shapes: Shapes | ArrayLike, *, margin: float = 0.0) -> Contacts:
        """The points at which each shape touches the objects, or comes within `margin` of them.

        Two meshes have no points of contact. Use `overlap` or `closest` for those.
        """
        shapes, margin = as_shapes(shapes), length("margin", margin, finite=True)
        if self._is_mesh and isinstance(shapes, Instances):
            raise ValueError("two meshes have no points of contact: use overlap or closest")
        return contacts_from(_native.contacts(self._index, shapes._batch(), margin, settings))

    def cull(self, planes: ArrayLike) -> Ints:
        """The ascending ids of the objects that lie wholly behind none of up to 32 `planes`.

        A plane `[a, b, c, d]` keeps the side where `a x + b y + c z + d >= 0`. `frustum_planes`
        gives those of a camera.
        """
        return _native.cull(self._index, unit_planes(planes))

    def __getstate__(self) -> dict[str, Any]:
        index = self._index
        return {"version": PICKLE_VERSION, "origin": index.origin, "data": index.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > PICKLE_VERSION:
            raise ValueError(f"a pickle of version {state['version']} needs a later cullet")
        self._index = _native.load(state["data"], state["origin"], self._is_mesh)
