"""The planes that culling takes."""

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, reals


def frustum_planes(view_projection: ArrayLike, *, depth: tuple[float, float] = (-1, 1)) -> Floats:
    """The planes around what a camera sees, for `Queries.cull`.

    Args:
        view_projection: The (4, 4) matrix that takes a column `[x, y, z, 1]` to clip space.
        depth: The range of depths in clip space, in either order: `(-1, 1)` for OpenGL, and
            `(0, 1)` for Direct3D, Metal, Vulkan and WebGPU.
    """
    matrix = reals("view_projection", view_projection).astype(np.float64)
    if matrix.shape != (4, 4):
        raise ValueError(f"view_projection must have shape (4, 4), not {matrix.shape}")
    (x, y, z, w), (low, high) = matrix, sorted(depth)
    planes = np.array([w + x, w - x, w + y, w - y, z - low * w, high * w - z])
    # A far plane at infinity has no normal, and keeps everything.
    is_open = ~planes[:, :3].any(axis=1) & (planes[:, 3] > 0)
    return np.compress(~is_open, planes, axis=0)


def unit_planes(planes: ArrayLike) -> list[list[float]]:
    array = reals("planes", planes).astype(np.float64)
    if array.shape != (0,) and (array.ndim not in (1, 2) or array.shape[-1] != 4):
        raise ValueError(f"planes must have shape (n, 4), not {array.shape}")
    array = array.reshape(-1, 4)
    norms = np.linalg.norm(array[:, :3], axis=1, keepdims=True)
    if not (np.isfinite(array).all() and norms.all()):
        raise ValueError("planes must be finite, and their normals must not be zero")
    unit: list[list[float]] = (array / norms).tolist()
    return unit
