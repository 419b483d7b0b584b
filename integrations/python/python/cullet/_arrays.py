"""Turning arguments into the tables that the compiled module reads."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.floating[Any]]
Dims: TypeAlias = tuple[int, ...]

MAX_ID = 2**32 - 1


def _numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array: {error}") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def reals(name: str, value: ArrayLike) -> Reals:
    """An array of `float32` or `float64`. One that is such already is not copied."""
    array = _numbers(name, value)
    if array.dtype not in (np.float32, np.float64) or not array.flags.aligned:
        array = array.astype(np.float64)
    if hasattr(value, "mask") and isinstance(value, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(value), np.nan, array)
    return array


def vectors(name: str, value: ArrayLike) -> Reals:
    """Points or directions, along the last axis."""
    array = reals(name, value)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.shape[-1:] not in ((2,), (3,)):
        raise ValueError(f"{name} must have shape (..., 3) or (..., 2), not {array.shape}")
    return array


def not_negative(name: str, array: Reals) -> Reals:
    if (array < 0).any():
        raise ValueError(f"{name} must not be negative")
    return array


def lengths(name: str, value: ArrayLike) -> Reals:
    """A length for each row, as a last axis of one."""
    return not_negative(name, reals(name, value))[..., np.newaxis]


def length(name: str, value: float, *, finite: bool = False) -> float:
    """One length for a whole call."""
    array = reals(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be one number, not of shape {array.shape}")
    if not 0 <= float(array) <= (3e38 if finite else math.inf):
        raise ValueError(f"{name} must be {'finite and ' * finite}zero or more, not {value}")
    return float(array)


def indices(name: str, value: ArrayLike, width: int | None = None) -> NDArray[np.uint32]:
    """Whole numbers as a flat array. With a `width` they must come in rows that long."""
    array = _numbers(name, value)
    if width and array.shape != (0,) and array.shape[1:] != (width,):
        raise ValueError(f"{name} must have shape (n, {width}), not {array.shape}")
    if array.dtype.kind == "f" and (array != np.floor(array)).any():
        raise ValueError(f"{name} must be whole numbers")
    for extreme in (array.min().item(), array.max().item()) if array.size else ():
        if not 0 <= extreme <= MAX_ID:
            raise ValueError(f"{name} must be from 0 to {MAX_ID}, not {extreme}")
    return np.require(array, np.uint32, ["C", "A"]).reshape(-1)


def batch_shape(arrays: Mapping[str, Reals]) -> Dims:
    """What all but the last axes broadcast to."""
    shapes = {array.shape[:-1] for array in arrays.values()}
    try:
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        given = ", ".join(f"{name} {array.shape[:-1]}" for name, array in arrays.items())
        raise ValueError(f"these batch shapes do not broadcast: {given}") from None


def table(array: Reals, shape: Dims) -> Reals:
    """A row for each place in `shape`. It is a view wherever strides can express it."""
    width = array.shape[-1]
    if array.shape[:-1] != shape:
        array = np.broadcast_to(array, (*shape, width))
    return array.reshape(-1, width)


def in_space(points: Reals) -> Floats:
    """A copy with three coordinates."""
    wide = np.zeros((*points.shape[:-1], 3))
    wide[..., : points.shape[-1]] = points
    return wide
