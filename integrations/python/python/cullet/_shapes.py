"""Batches of shapes. Each can be the objects of a scene, or the queries of a call."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import Dims, Reals, lengths, not_negative, reals, table, vectors

if TYPE_CHECKING:
    from ._mesh import Mesh
    from ._native import Index


class Shapes:
    """A batch of shapes of one kind. Where one is wanted, a plain array is a batch of points.

    The arguments broadcast against each other, and are not copied. A shape with a NaN in it
    matches nothing.

    Attributes:
        shape: The batch's dimensions, which results have too.
    """

    _kind: ClassVar[str]
    # How many of the leading columns are positions.
    _positions: ClassVar[int] = 1
    _mesh: Index | None = None

    def __init__(self, arguments: tuple[object, ...], **columns: Reals) -> None:
        self._arguments = arguments
        self._columns = columns
        self.shape: Dims = _arrays.batch_shape(columns)

    def __len__(self) -> int:
        """How many shapes there are in all."""
        return math.prod(self.shape)

    def __repr__(self) -> str:
        return f"<cullet.{type(self).__name__} of shape {self.shape}>"

    def __reduce__(self) -> tuple[type[Shapes], tuple[object, ...]]:
        return type(self), self._arguments

    def _batch(self, shape: Dims | None = None) -> tuple[str, list[Reals], Index | None]:
        shape = self.shape if shape is None else shape
        return self._kind, [table(it, shape) for it in self._columns.values()], self._mesh


class _Points(Shapes):
    _kind = "points"

    def __init__(self, points: ArrayLike) -> None:
        super().__init__((points,), points=vectors("points", points))


def as_shapes(shapes: Shapes | ArrayLike) -> Shapes:
    return shapes if isinstance(shapes, Shapes) else _Points(shapes)


class Spheres(Shapes):
    """Solid balls, from `centers` (..., 3) and `radii` (...)."""

    _kind = "spheres"

    def __init__(self, centers: ArrayLike, radii: ArrayLike) -> None:
        super().__init__(
            (centers, radii), centers=vectors("centers", centers), radii=lengths("radii", radii)
        )


class Boxes(Shapes):
    """Solid boxes along the axes, from their corners `lows` and `highs` (..., 3)."""

    _kind = "boxes"
    _positions = 2

    def __init__(self, lows: ArrayLike, highs: ArrayLike) -> None:
        low, high = vectors("lows", lows), vectors("highs", highs)
        super().__init__((lows, highs), lows=low, highs=high)
        if low.shape[-1] != high.shape[-1]:
            raise ValueError(f"lows {low.shape} and highs {high.shape} differ in dimension")
        if (low > high).any():
            raise ValueError("lows must not lie above highs")


class Capsules(Shapes):
    """The points within `radii` (...) of the segments from `starts` to `ends` (..., 3)."""

    _kind = "capsules"
    _positions = 2

    def __init__(self, starts: ArrayLike, ends: ArrayLike, radii: ArrayLike) -> None:
        super().__init__(
            (starts, ends, radii),
            starts=vectors("starts", starts),
            ends=vectors("ends", ends),
            radii=lengths("radii", radii),
        )


def _placement(transforms: ArrayLike, pivot: list[float]) -> dict[str, Reals]:
    """Where each transform takes `pivot`, and its three axes in a row."""
    matrices = reals("transforms", transforms)
    if matrices.shape == (0,):
        matrices = matrices.reshape(0, 4, 4)
    if matrices.shape[-2:] not in ((4, 4), (3, 4)):
        raise ValueError(
            f"transforms must have shape (..., 4, 4) or (..., 3, 4), not {matrices.shape}"
        )
    if (np.abs(matrices[..., 3:, :] - [0, 0, 0, 1]) > 1e-6).any():
        raise ValueError("the last row of transforms must be [0, 0, 0, 1]: are they transposed?")
    linear = matrices[..., :3, :3]
    with np.errstate(invalid="ignore", over="ignore"):
        positions = linear @ np.array(pivot) + matrices[..., :3, 3]
    return {"transforms": positions, "axes": linear.swapaxes(-1, -2).reshape(*linear.shape[:-2], 9)}


class OrientedBoxes(Shapes):
    """Solid boxes of `half_sizes` (..., 3) around zero, placed by `transforms` (..., 4, 4)."""

    _kind = "oriented boxes"

    def __init__(self, half_sizes: ArrayLike, transforms: ArrayLike) -> None:
        halves = not_negative("half_sizes", vectors("half_sizes", half_sizes))
        placement = _placement(transforms, [0.0] * 3)
        super().__init__((half_sizes, transforms), **placement, half_sizes=halves)


class Instances(Shapes):
    """Copies of `mesh` that share its triangles, placed by affine `transforms` (..., 4, 4).

    A transform multiplies the column `[x, y, z, 1]`, and its last row may be left out.
    """

    _kind = "instances"

    def __init__(self, mesh: Mesh, transforms: ArrayLike) -> None:
        from ._mesh import Mesh

        if not isinstance(mesh, Mesh):
            raise TypeError(f"mesh must be a cullet.Mesh, not {type(mesh).__name__}")
        self._mesh = mesh._index
        super().__init__((mesh, transforms), **_placement(transforms, self._mesh.origin))
