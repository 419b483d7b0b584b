"""Neighbours among the centres of a scene's objects, beside scipy."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

import cullet
from race import Entrant, Race


def centers(path: Path) -> np.ndarray:
    values = np.fromfile(path, "<f4").astype(float)
    if path.suffix == ".sphere":
        return values.reshape(-1, 4)[:, :3].copy()
    return values.reshape(-1, 2, 3).mean(axis=1)


def best_tree(trees: list[cKDTree], queries: np.ndarray, k: int) -> cKDTree:
    def seconds(tree: cKDTree) -> float:
        start = time.process_time()
        tree.query(queries[:5000], k)
        return time.process_time() - start

    return min(trees, key=lambda tree: min(seconds(tree), seconds(tree)))


def races_on(path: Path, count: int) -> Iterator[Race]:
    points, rng = centers(path), np.random.default_rng(1)
    scene = cullet.Scene.from_points(points)
    trees = [
        cKDTree(points, leafsize, balanced_tree=is_balanced)
        for leafsize in (8, 16, 32, 64)
        for is_balanced in (False, True)
    ]
    # Queries lie among the points, as when two scans are matched, and come in no order.
    radius = float(np.median(trees[0].query(points[::50], 9)[0][:, -1]))
    queries = rng.choice(points, count) + rng.normal(0, radius / 2, (count, 3))
    tolerance = 2e-7 * np.ptp(points, axis=0).max()

    for k, workload in ((1, "Nearest neighbour"), (8, "Nearest eight")):
        tree = best_tree(trees, queries, k)
        calls = {"cullet": scene.nearest, "cKDTree": tree.query}
        entrants = [
            Entrant(name, partial(call, queries, k), lambda it: it[0].reshape(count, -1))
            for name, call in calls.items()
        ]
        yield Race(workload, path.stem, entrants, tolerance)

    entrants = [
        Entrant("cullet", lambda: scene.within(queries, radius), lambda it: it.counts),
        Entrant(
            "cKDTree",
            lambda: tree.query_ball_point(queries, radius, return_sorted=False),
            lambda lists: np.array([len(ids) for ids in lists]),
        ),
    ]
    yield Race("Radius search", path.stem, entrants, 0, borderline=2e-3)


def point_races(folder: Path, count: int) -> Iterator[Race]:
    for path in sorted([*folder.glob("*.sphere"), *folder.glob("*.aabb")]):
        yield from races_on(path, count)
