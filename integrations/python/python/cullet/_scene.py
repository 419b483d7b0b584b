"""Scenes of points and shapes."""

from __future__ import annotations

import numbers
import os
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import MAX_ID, Ints, indices, length
from ._background import interruptibly
from ._mesh import Mesh
from ._origin import choose_origin, given_origin
from ._queries import Queries
from ._results import Contacts, contacts_from
from ._settings import check_memory, settings
from ._shapes import Boxes, Instances, Shapes, Spheres, as_shapes

# What an object takes at the peak of a build, roughly.
_BUILD_BYTES = 160


class Scene(Queries):
    """Objects of any kinds, each under an id from 0 to 2**32 - 1. It has the verbs of `Queries`.

    Any number of threads may query and edit it. A query sees the scene as it was when the query
    began, and an edit takes effect wholly or not at all.

    Args:
        shapes: The first objects, which get the ids 0, 1, 2 and so on.
        origin: See `Queries.origin`. By default it follows the objects.
    """

    def __init__(self, shapes: Shapes | ArrayLike = (), *, origin: ArrayLike | None = None) -> None:
        self._index = _native.empty_scene([0.0] * 3 if origin is None else given_origin(origin))
        self._has_fixed_origin = origin is not None
        self._locks: dict[int, threading.RLock] = {}
        shapes = as_shapes(shapes)
        check_memory(_BUILD_BYTES * len(shapes))
        self.set(np.arange(len(shapes), dtype=np.uint32), shapes)

    @classmethod
    def from_points(cls, points: ArrayLike, *, origin: ArrayLike | None = None) -> Scene:
        """A scene of `points` (n, 3), whose ids are their rows."""
        return cls(points, origin=origin)

    @classmethod
    def from_spheres(
        cls, centers: ArrayLike, radii: ArrayLike, *, origin: ArrayLike | None = None
    ) -> Scene:
        """A scene of `Spheres`, whose ids are their rows."""
        return cls(Spheres(centers, radii), origin=origin)

    @classmethod
    def from_boxes(
        cls, lows: ArrayLike, highs: ArrayLike, *, origin: ArrayLike | None = None
    ) -> Scene:
        """A scene of `Boxes`, whose ids are their rows."""
        return cls(Boxes(lows, highs), origin=origin)

    @classmethod
    def from_instances(
        cls, mesh: Mesh, transforms: ArrayLike, *, origin: ArrayLike | None = None
    ) -> Scene:
        """A scene of `Instances`, whose ids are their rows."""
        return cls(Instances(mesh, transforms), origin=origin)

    def __repr__(self) -> str:
        return f"<cullet.Scene of {len(self)} objects>"

    def __contains__(self, id: object) -> bool:
        """Whether there is an object under `id`."""
        return (
            isinstance(id, numbers.Integral) and 0 <= int(id) <= MAX_ID and self._index.has(int(id))
        )

    @property
    def ids(self) -> Ints:
        """The ids in use, ascending."""
        ids = self._index.ids()
        ids.sort()
        return ids

    def _edit_lock(self) -> threading.RLock:
        # A forked process takes a lock of its own, since another thread may have held its parent's.
        return self._locks.setdefault(os.getpid(), threading.RLock())

    def set(self, ids: ArrayLike, shapes: Shapes | ArrayLike) -> None:
        """Puts a point or a shape under each id, in place of any that is there.

        Of a repeated id the last stays. One call for many objects is far faster than a call each.
        """
        keys, shapes = indices("ids", ids), as_shapes(shapes)
        if len(keys) != len(shapes):
            raise ValueError(f"there are {len(keys)} ids for shapes of batch shape {shapes.shape}")
        if not len(keys):
            return
        check_memory(_BUILD_BYTES * len(keys))
        batch = shapes._batch()
        with self._edit_lock():
            index, origin = self._index, self._index.origin
            if not self._has_fixed_origin:
                positions = batch[1][: shapes._positions]
                if index.bounds() is None:
                    origin = choose_origin(positions)
                elif len(keys) >= index.count():
                    origin = choose_origin(positions, origin)
            self._index = interruptibly(
                len(keys), lambda: _native.with_objects(index, keys, batch, origin, settings)
            )

    def remove(self, ids: ArrayLike) -> int:
        """Removes the objects under `ids`, and returns how many there were."""
        keys = indices("ids", ids)
        with self._edit_lock():
            index = self._index
            self._index = interruptibly(
                len(keys), lambda: _native.without_objects(index, keys, settings)
            )
            return index.count() - len(self)

    def pairs(self, other: Scene | None = None, *, max_distance: float = 0.0) -> Ints:
        """The ids of the objects that touch or are within `max_distance`, of shape (n, 2).

        Each pair is listed once, with its lower id first, and the rows are in no special order.
        With `other`, the pairs are of an object of this scene and then one of that.
        """
        if not (other is None or isinstance(other, Scene)):
            raise TypeError(f"other must be a cullet.Scene, not {type(other).__name__}")
        distance = length("max_distance", max_distance, finite=True)
        first, second = self._index, None if other is None else other._index
        candidates = first.count() * (second or first).count()
        return interruptibly(
            candidates, lambda: _native.pairs(first, second, distance, settings)
        ).reshape(-1, 2)

    def contacts_of(self, pairs: ArrayLike, *, margin: float = 0.0) -> Contacts:
        """The points of contact of `pairs` of ids (n, 2), such as those that `pairs` gives.

        A pair has none if it is more than `margin` apart, has an absent id, or is of two meshes.
        """
        keys, margin = indices("pairs", pairs, width=2), length("margin", margin, finite=True)
        return contacts_from(_native.contacts_of(self._index, keys, margin, settings))

    def __copy__(self) -> Scene:
        """A scene with the same objects, which shares their memory and is edited on its own."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _locks={})
        return copy

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "has_fixed_origin": self._has_fixed_origin}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._has_fixed_origin, self._locks = state["has_fixed_origin"], {}
