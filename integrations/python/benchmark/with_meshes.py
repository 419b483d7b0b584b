"""Rays, closest points and containment on meshes, beside trimesh, Embree and FCL."""

from collections.abc import Iterator
from pathlib import Path

import fcl
import numpy as np
import trimesh
from embreex import mesh_construction, rtcore_scene
from trimesh.ray.ray_pyembree import RayMeshIntersector

import cullet
from race import Entrant, Race

# Rivals that take hundreds of microseconds for a query get only this many.
FEW = 300


def load(path: Path) -> trimesh.Trimesh:
    words = np.fromfile(path, "<u4")
    vertices, faces = np.split(words[2:], [3 * words[0]])
    return trimesh.Trimesh(vertices.view("<f4").reshape(-1, 3), faces.reshape(-1, 3), process=False)


def ray_races(name: str, ours: cullet.Mesh, theirs: trimesh.Trimesh, count: int) -> Iterator[Race]:
    rng = np.random.default_rng(2)
    origins = rng.uniform(*theirs.bounds, (count, 3))
    directions = trimesh.unitize(rng.normal(size=(count, 3)))
    intersector = RayMeshIntersector(theirs)
    embree = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(embree, theirs.vertices.astype("f4"), theirs.faces.astype("i4"))
    singles = origins.astype("f4"), directions.astype("f4")

    def t_of(triangles: np.ndarray) -> np.ndarray:
        normals, corners = theirs.face_normals[triangles], theirs.triangles[triangles, 0]
        with np.errstate(all="ignore"):
            t = ((corners - origins) * normals).sum(axis=1) / (directions * normals).sum(axis=1)
        return np.where(triangles < 0, np.inf, t)

    # trimesh's fastest call gives the triangle alone, where cullet adds `t`, point and normal.
    cast = Entrant("cullet", lambda: ours.cast(origins, directions), lambda hits: hits.t)
    first = Entrant("trimesh", lambda: intersector.intersects_first(origins, directions), t_of)
    bare = Entrant("embreex", lambda: embree.run(*singles, output=1), lambda it: t_of(it["primID"]))
    ids = Entrant("embreex, triangles only", lambda: embree.run(*singles), t_of)

    def t_of_points(found: tuple[np.ndarray, ...]) -> np.ndarray:
        (points, rays, _), t = found, np.full(count, np.inf)
        t[rays] = np.linalg.norm(points - origins[rays], axis=1)
        return t

    located = Entrant(
        "trimesh",
        lambda: intersector.intersects_location(origins, directions, multiple_hits=False),
        t_of_points,
    )
    tolerance = 1e-5 * theirs.scale
    yield Race("Rays, trimesh with points", name, [cast, located], tolerance, borderline=1e-3)
    yield Race("Rays, trimesh with triangles only", name, [cast, first], tolerance, borderline=1e-3)
    yield Race("Rays, bare Embree", name, [cast, bare, ids], tolerance, borderline=1e-3)


def surface_races(
    name: str, ours: cullet.Mesh, theirs: trimesh.Trimesh, count: int
) -> Iterator[Race]:
    rng = np.random.default_rng(3)
    queries = rng.choice(theirs.triangles_center, count)
    queries += rng.normal(0, theirs.scale / 100, (count, 3))

    model = fcl.BVHModel()
    model.beginModel(len(theirs.vertices), len(theirs.faces))
    # FCL gives no distance to a triangle without area.
    model.addSubModel(theirs.vertices, theirs.faces[theirs.area_faces > 0])
    model.endModel()
    level, probe = fcl.CollisionObject(model), fcl.CollisionObject(fcl.Sphere(0.0))
    request = fcl.DistanceRequest(enable_nearest_points=True)

    def with_fcl() -> list[float]:
        distances = []
        for query in queries[: 10 * FEW]:
            probe.setTranslation(query)
            distances.append(fcl.distance(level, probe, request, fcl.DistanceResult()))
        return distances

    entrants = [
        Entrant("cullet", lambda: ours.closest(queries), lambda found: found.distance),
        Entrant("python-fcl", with_fcl, np.array),
        Entrant("trimesh", lambda: theirs.nearest.on_surface(queries[:FEW]), lambda it: it[1]),
    ]
    yield Race("Closest points", name, entrants, 1e-5 * theirs.scale)

    if theirs.is_watertight:
        intersector = RayMeshIntersector(theirs)
        entrants = [
            Entrant("cullet", lambda: ours.contains(queries), np.array),
            Entrant("trimesh", lambda: intersector.contains_points(queries), np.array),
        ]
        yield Race("Inside", name, entrants, 0, borderline=1e-3)


def mesh_races(folder: Path, count: int) -> Iterator[Race]:
    for path in sorted(folder.glob("*.mesh")):
        theirs = load(path)
        ours = cullet.Mesh(theirs.vertices, theirs.faces)
        yield from ray_races(path.stem, ours, theirs, count)
        yield from surface_races(path.stem, ours, theirs, count)
