"""What queries return. Numbers are `float64`, and ids `int64`."""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ._arrays import Dims, Floats, Ints
from ._settings import check_memory


class Neighbors(NamedTuple):
    """The nearest objects, nearest first. Where there are too few, `inf` and -1 fill the row."""

    distances: Floats
    ids: Ints


class Hits(NamedTuple):
    """What each ray or sweep meets first.

    Attributes:
        t: The multiple of the direction at which it does, or `inf` for a miss.
        id: The object, or on a `Mesh` the triangle. -1 for a miss.
        triangle: The index of the face if a mesh is involved, and otherwise -1.
        point: Where it touches, or NaN.
        normal: Of unit length, on the side that was met, or NaN.
    """

    t: Floats
    id: Ints
    triangle: Ints
    point: Floats
    normal: Floats


class Closest(NamedTuple):
    """The closest point to each query.

    Attributes:
        distance: Zero within a solid, and `inf` if nothing is found.
        id: The object, or on a `Mesh` the triangle. -1 if nothing is found.
        triangle: The index of the face if a mesh is involved, and otherwise -1.
        point: On the object, or NaN.
        normal: Of unit length, from the point to the query, or NaN.
    """

    distance: Floats
    id: Ints
    triangle: Ints
    point: Floats
    normal: Floats


class Contacts(NamedTuple):
    """A row for each point of contact. The rows of one pair are adjacent.

    Attributes:
        pair: The query's flat index and the object's id, or the two ids of a given pair.
        triangle: The index of the face if a mesh is involved, and otherwise -1.
        point: Where they touch.
        normal: Of unit length. Moving the pair's first along it parts them.
        depth: How far they overlap. A gap is negative.
    """

    pair: Ints
    triangle: Ints
    point: Floats
    normal: Floats
    depth: Floats


class Crossings(NamedTuple):
    """Every hit of each ray, by `t`. Those of ray `i` are at `offsets[i]:offsets[i + 1]`."""

    t: Floats
    ids: Ints
    offsets: Ints


@dataclass(frozen=True, eq=False)
class Lists:
    """A list of ascending ids for each query. `lists[i]` is `ids[offsets[i]:offsets[i + 1]]`.

    `ids` and `offsets` are the `indices` and `indptr` of a CSR matrix.
    """

    ids: Ints
    offsets: Ints

    @property
    def counts(self) -> Ints:
        """How many ids each query has."""
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, query: int) -> Ints:
        if not -len(self) <= operator.index(query) < len(self):
            raise IndexError(f"there is no query {query} among {len(self)}")
        query = operator.index(query) % len(self)
        return self.ids[self.offsets[query] : self.offsets[query + 1]]

    def __iter__(self) -> Iterator[Ints]:
        return map(self.__getitem__, range(len(self)))


HitColumns = tuple[Floats, Ints, Ints, Floats, Floats]


def hit_columns(shape: Dims) -> tuple[HitColumns, HitColumns]:
    """New arrays for the fields of `Hits` or `Closest`, and flat views of them."""
    check_memory(72 * math.prod(shape))
    t, ids, triangle = np.empty(shape), np.empty(shape, np.int64), np.empty(shape, np.int64)
    point, normal = np.empty((*shape, 3)), np.empty((*shape, 3))
    flat = (t.ravel(), ids.ravel(), triangle.ravel(), point.ravel(), normal.ravel())
    return (t, ids, triangle, point, normal), flat


def new_offsets(shape: Dims) -> Ints:
    """Room for a zero and the count of each query."""
    check_memory(8 * math.prod(shape))
    return np.zeros(math.prod(shape) + 1, np.int64)


def contacts_from(columns: tuple[Ints, Ints, Floats, Floats, Floats]) -> Contacts:
    pair, face, point, normal, depth = columns
    return Contacts(pair.reshape(-1, 2), face, point.reshape(-1, 3), normal.reshape(-1, 3), depth)
