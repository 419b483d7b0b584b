from collections.abc import Sequence
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, Ints, Reals
from ._settings import Settings

__all__ = [
    "VERSION",
    "Index",
    "cast",
    "cast_all",
    "cast_any",
    "closest",
    "contacts",
    "contacts_of",
    "contains",
    "cores",
    "cull",
    "empty_scene",
    "load",
    "nearest",
    "new_mesh",
    "overlap",
    "pairs",
    "signed_distance",
    "sweep",
    "with_objects",
    "without_objects",
]

_Point: TypeAlias = Sequence[float]
_Ids: TypeAlias = NDArray[np.uint32]
_Bools: TypeAlias = NDArray[np.bool_]
_Batch: TypeAlias = tuple[str, list[Reals], Index | None]
_Rays: TypeAlias = tuple[Reals, ...]
_Hits: TypeAlias = tuple[Floats, Ints, Ints, Floats, Floats]
_Touches: TypeAlias = tuple[Ints, Ints, Floats, Floats, Floats]

VERSION: str

@final
class Index:
    @property
    def origin(self) -> list[float]: ...
    def count(self) -> int: ...
    def bounds(self) -> list[list[float]] | None: ...
    def has(self, id: int) -> bool: ...
    def ids(self) -> Ints: ...
    def save(self) -> bytes: ...

def cores() -> int: ...
def load(data: bytes, origin: _Point, is_mesh: bool) -> Index: ...
def empty_scene(origin: _Point) -> Index: ...
def new_mesh(vertices: Reals, faces: _Ids, origin: _Point, settings: Settings) -> Index: ...
def with_objects(
    index: Index, ids: _Ids, shapes: _Batch, origin: _Point, settings: Settings
) -> Index: ...
def without_objects(index: Index, ids: _Ids, settings: Settings) -> Index: ...
def cast(index: Index, rays: _Rays, out: _Hits, settings: Settings) -> None: ...
def cast_any(index: Index, rays: _Rays, out: _Bools, settings: Settings) -> None: ...
def cast_all(
    index: Index, rays: _Rays, counts: Ints, settings: Settings
) -> tuple[Floats, Ints]: ...
def sweep(index: Index, shapes: _Batch, motions: Reals, out: _Hits, settings: Settings) -> None: ...
def nearest(
    index: Index,
    shapes: _Batch,
    k: int,
    within: float,
    out: tuple[Floats, Ints],
    settings: Settings,
) -> None: ...
def closest(
    index: Index, shapes: _Batch, within: float, out: _Hits, settings: Settings
) -> None: ...
def contains(index: Index, points: Reals, out: _Bools, settings: Settings) -> None: ...
def signed_distance(index: Index, points: Reals, out: Floats, settings: Settings) -> None: ...
def overlap(index: Index, shapes: _Batch, counts: Ints, settings: Settings) -> Ints: ...
def cull(index: Index, planes: Sequence[Sequence[float]]) -> Ints: ...
def pairs(index: Index, other: Index | None, distance: float, settings: Settings) -> Ints: ...
def contacts(index: Index, shapes: _Batch, margin: float, settings: Settings) -> _Touches: ...
def contacts_of(index: Index, pairs: _Ids, margin: float, settings: Settings) -> _Touches: ...
