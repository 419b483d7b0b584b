"""Choosing the origin that is subtracted before coordinates are rounded to `float32`."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Reals, in_space, vectors

SAMPLES = 512


def given_origin(origin: ArrayLike) -> list[float]:
    point = vectors("origin", origin)
    if point.ndim != 1:
        raise ValueError(f"origin must have shape (3,) or (2,), not {point.shape}")
    if not np.isfinite(point).all():
        raise ValueError(f"origin must be finite, not {point}")
    return [float(value) for value in in_space(point)]


def _sample(points: Reals) -> Floats:
    """Some of the points. Their coordinates that `float32` cannot hold are NaN."""
    if len(points) > SAMPLES:
        # Steps of the golden ratio keep in time with no pattern in the rows.
        places = (np.arange(SAMPLES) * 0.6180339887498949 % 1 * len(points)).astype(np.intp)
        some = points[places]
        if np.isfinite(some).all(axis=1).sum() < SAMPLES // 16:
            finite = points[np.isfinite(points).all(axis=1)]
            if len(finite):
                return _sample(finite)
        points = some
    wide = in_space(points[~np.isnan(points).any(axis=1)])
    return np.where(np.abs(wide) < 1e38, wide, np.nan)


def choose_origin(tables: Sequence[Reals], old: Sequence[float] | None = None) -> list[float]:
    """A round position amid the points of `tables`, or `old` if that serves as well.

    It follows their median, so that stray rows, such as zeros for "no data", do not move it.
    """
    columns = np.sort(np.concatenate([_sample(points) for points in tables]).T)
    middles, bulk, whole = [0.0] * 3, 0.0, 0.0
    counts = (~np.isnan(columns)).sum(axis=1)
    for axis, count in enumerate(counts):
        if count:
            values = columns[axis, :count]
            middles[axis] = float(values[count // 2])
            bulk = max(bulk, float(values[-1 - count // 4] - values[count // 4]))
            whole = max(whole, float(values[-1] - values[0]))
    spread = max(bulk or whole or 1.0, 1e-30)
    if old is not None and (not counts.any() or math.dist(old, middles) <= 16 * spread):
        return list(old)
    # Zero and multiples of a power of two leave round numbers round, so what touches still does.
    step = 2.0 ** math.floor(math.log2(spread))
    return [0.0 if abs(it) <= 2 * spread else round(it / step) * step for it in middles]
