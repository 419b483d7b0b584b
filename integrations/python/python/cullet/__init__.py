"""Batched neighbour, ray, overlap and contact queries on NumPy arrays.

Build a `Scene` of points and shapes, or a `Mesh` of triangles. Both have the verbs of `Queries`.
"""

from ._frustum import frustum_planes
from ._mesh import Mesh
from ._native import VERSION as _VERSION
from ._queries import Queries
from ._results import Closest, Contacts, Crossings, Hits, Lists, Neighbors
from ._scene import Scene
from ._settings import settings
from ._shapes import Boxes, Capsules, Instances, OrientedBoxes, Shapes, Spheres

__version__ = _VERSION

__all__ = [
    "Boxes",
    "Capsules",
    "Closest",
    "Contacts",
    "Crossings",
    "Hits",
    "Instances",
    "Lists",
    "Mesh",
    "Neighbors",
    "OrientedBoxes",
    "Queries",
    "Scene",
    "Shapes",
    "Spheres",
    "frustum_planes",
    "settings",
]

# A pickle names its class by module, and private modules must stay free to move.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
