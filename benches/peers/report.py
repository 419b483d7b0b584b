#!/usr/bin/env python3
"""Turns the output of `run` into the tables and the chart of docs/performance.md."""

import argparse
import csv
import math
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

# Nanoseconds an item, by workload and scene, and then by contender.
Run = dict[tuple[str, str], dict[str, float]]


class Contest(NamedTuple):
    title: str
    workload: str
    contender: str
    scenes: list[str]
    # A contender's name, or None for the fastest rival on each scene.
    rival: str | None = None


class Result(NamedTuple):
    speed_up: float
    ours: float
    theirs: float
    rivals: list[str]
    worst: tuple[float, str]


LARGE = ["uniform-100000", "clustered-100000"]
SHUFFLED = ["uniform-10000", *LARGE]
LEVELS = ["bistro", "tokyo", "rods_0"]
BOXES, SPHERES = SHUFFLED + LEVELS, [*SHUFFLED, "ribosome"]
BIG_BOXES, BIG_SPHERES = [*LARGE, "tokyo", "rods_0"], [*LARGE, "ribosome"]
CITIES = ["uniform-100000", "tokyo"]
PAIRED = ["uniform-10000"]
MESHES = ["dungeon", "zdm2", "scorpion"]
FLAT, SCENE = "cullet flat", "cullet scene"

CONTESTS = [
    Contest("Cull spheres, flat, shuffled", "cull-sphere", FLAT, SHUFFLED, "bevy"),
    Contest("Cull spheres, flat, spatial", "cull-sphere", FLAT, ["sorted-100000", "ribosome"], "bevy"),
    Contest("Cull spheres, flat", "cull-sphere", FLAT, SPHERES, "autovec SoA"),
    Contest("Cull spheres, flat", "cull-sphere", FLAT, SPHERES),
    Contest("Cull spheres, scene", "cull-sphere", SCENE, BIG_SPHERES),
    Contest("Cull boxes, flat, shuffled", "cull-box", FLAT, SHUFFLED, "bevy"),
    Contest("Cull boxes, flat, spatial", "cull-box", FLAT, ["sorted-100000", *LEVELS], "bevy"),
    Contest("Cull boxes, flat", "cull-box", FLAT, BOXES, "autovec SoA"),
    Contest("Cull boxes, flat", "cull-box", FLAT, BOXES),
    Contest("Cull boxes, scene", "cull-box", SCENE, BIG_BOXES),
    Contest("Cull oriented boxes, flat, shuffled", "cull-obb", FLAT, ["uniform-100000"]),
    Contest("One ray, flat", "flat-ray", FLAT, ["uniform-10000", "bistro"]),
    Contest("Random rays, boxes, closest", "ray-box-random-closest", SCENE, BOXES),
    Contest("Random rays, boxes, any", "ray-box-random-any", SCENE, BOXES),
    Contest("Random rays, spheres, closest", "ray-sphere-random-closest", SCENE, SPHERES),
    Contest("Random rays, spheres, any", "ray-sphere-random-any", SCENE, SPHERES),
    Contest("Random rays, boxes, one call each", "ray-box-single-closest", SCENE, BOXES),
    Contest("Camera rays, boxes, closest", "ray-box-camera-closest", SCENE, BOXES),
    Contest("Camera rays, boxes, any", "ray-box-camera-any", SCENE, BOXES),
    Contest("Camera rays, spheres, closest", "ray-sphere-camera-closest", SCENE, SPHERES),
    Contest("Camera rays, spheres, any", "ray-sphere-camera-any", SCENE, SPHERES),
    Contest("Small overlaps", "overlap", SCENE, BOXES),
    Contest("Nearest neighbour", "knn1", SCENE, BIG_SPHERES),
    Contest("Nearest eight", "knn8", SCENE, BIG_SPHERES),
    Contest("Build, boxes", "build-box", SCENE, BOXES, "embree"),
    Contest("Build, boxes", "build-box", SCENE, BOXES),
    Contest("Build, spheres", "build-sphere", SCENE, SPHERES),
    Contest("Build, points", "build-points", SCENE, BIG_SPHERES),
    Contest("Refit, boxes", "refit-box", SCENE, BIG_BOXES),
    Contest("Pairs from scratch", "pairs-scratch", FLAT, BOXES),
    Contest("Pairs, all moving", "pairs-move100", SCENE, BOXES),
    Contest("The same, with events", "pairs-move100", f"{SCENE} with events", BOXES),
    Contest("Pairs, 5% moving", "pairs-move5", SCENE, BOXES),
    Contest("53 views, 5% moving", "frame-views", SCENE, CITIES),
    Contest("The same, 99th percentile", "frame-views-p99", SCENE, CITIES),
    Contest("53 views, all moving", "frame-views-move100", SCENE, CITIES),
    Contest("The same, on the engine's arrays", "frame-views-move100", FLAT, CITIES),
    Contest("Occlusion, from a street", "occlude-street", SCENE, ["tokyo"], "limit occlusion"),
    Contest("Occlusion, from the air", "occlude-air", SCENE, ["tokyo"], "limit occlusion"),
    Contest("Contacts of spheres", "contact-sphere", "cullet", PAIRED),
    Contest("Contacts of capsules", "contact-capsule", "cullet", PAIRED),
    Contest("Contacts of boxes", "contact-box", "cullet", PAIRED),
    Contest("Contacts of hulls", "contact-hull", "cullet", PAIRED),
    Contest("Distances of hulls", "distance-hull", "cullet", PAIRED),
    Contest("Sweeps of hulls", "sweep-hull", "cullet", PAIRED),
    Contest("A character's step", "walk", "cullet", ["dungeon", "zdm2"], "rapier"),
    Contest("Random rays, mesh, closest", "ray-mesh-random-closest", "cullet", MESHES),
    Contest("Random rays, mesh, any", "ray-mesh-random-any", "cullet", MESHES),
    Contest("Camera rays, mesh, closest", "ray-mesh-camera-closest", "cullet", MESHES),
    Contest("Camera rays, mesh, any", "ray-mesh-camera-any", "cullet", MESHES),
    Contest("Random rays, 1,000 instances", "ray-instances-closest", "cullet", MESHES),
    Contest("Rays on a height field", "ray-heights", "cullet", ["jacksboro"]),
    Contest("Closest point of a mesh", "point-mesh", "cullet", MESHES),
    Contest("Sweeps of capsules, mesh", "sweep-mesh", "cullet", MESHES),
    Contest("Contacts of capsules, mesh", "contact-mesh", "cullet", MESHES),
    Contest("Build, mesh", "build-mesh", "cullet", MESHES, "embree"),
    Contest("Build, mesh", "build-mesh", "cullet", MESHES),
]

# Each is a heading, a workload and a contender.
GROWTH = [
    ("Flat cull", "cull-box", FLAT),
    ("Scene cull", "cull-box", SCENE),
    ("Build", "build-box", SCENE),
    ("Refit", "refit-box", SCENE),
    ("Pairs from scratch", "pairs-scratch", FLAT),
    ("A random ray", "ray-box-random-closest", SCENE),
    ("An overlap", "overlap", SCENE),
]


def read(path: Path) -> Run:
    run: Run = defaultdict(dict)
    with path.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            run[row["workload"], row["scene"]][row["contender"]] = float(row["median_ns_per_item"])
    return run


def judge(contest: Contest, run: Run) -> Result | None:
    """None if the run lacks a row of the contest."""

    def competes(name: str) -> bool:
        return name == contest.rival if contest.rival else not name.startswith(("cullet", "limit"))

    ours, theirs = [], []
    for scene in contest.scenes:
        times = run[contest.workload, scene]
        rivals = [(time, name.split()[0]) for name, time in times.items() if competes(name)]
        if contest.contender not in times or not rivals:
            return None
        ours.append(times[contest.contender])
        theirs.append(min(rivals))
    ratios = [time / own for (time, _), own in zip(theirs, ours)]
    return Result(
        speed_up=geometric_mean(ratios),
        ours=geometric_mean(ours),
        theirs=geometric_mean(time for time, _ in theirs),
        rivals=sorted({name for _, name in theirs}),
        worst=min(zip(ratios, contest.scenes)),
    )


def figure(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def print_rivals(results: list[tuple[Contest, Result]]) -> None:
    print("| Workload | Rival | Scenes | cullet, ns | Rival, ns | Speed-up | Worst scene |")
    print("|---|---|--:|--:|--:|--:|---|")
    for contest, (speed_up, ours, theirs, rivals, worst) in results:
        rival = contest.rival or "fastest: " + ", ".join(rivals)
        cells = [contest.title, rival, str(len(contest.scenes)), figure(ours), figure(theirs)]
        print("|", " | ".join([*cells, f"**{figure(speed_up)}**", f"{figure(worst[0])} on {worst[1]}"]), "|")


def print_growth(run: Run) -> None:
    print("| Boxes |", " | ".join(heading for heading, _, _ in GROWTH), "|")
    print("|--:" * (len(GROWTH) + 1) + "|")
    sizes = {int(scene.split("-")[1]) for _, scene in run if scene.startswith("uniform-")}
    for size in sorted(sizes):
        times = (run[workload, f"uniform-{size}"][contender] for _, workload, contender in GROWTH)
        print(f"| {size:,} |", " | ".join(map(figure, times)), "|")


def chart(results: list[tuple[Contest, Result]]) -> str:
    """A bar for each speed-up, on a logarithmic scale that starts at a tie."""
    step, tie, octave = 20, 520, 52

    def x(speed_up: float) -> float:
        return round(tie + octave * math.log2(speed_up), 1)

    def text(left: float, top: float, anchor: str, content: str, color: str = "#222") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{color}">{content}</text>'

    bottom = 44 + step * len(results)
    parts = [text(tie, 16, "middle", "Times as fast as the rival")]
    for tick in (0.25, 0.5, 1, 2, 4, 8, 16, 32):
        parts.append(f'<path d="M{x(tick)} 40V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>')
        parts.append(text(x(tick), 34, "middle", str(tick), "#666"))
    for index, (contest, result) in enumerate(results):
        top, end = 44 + step * index, x(result.speed_up)
        color = "#2b6cb0" if result.speed_up >= 1 else "#c05621"
        parts.append(text(8, top + 11, "start", contest.title))
        parts.append(text(230, top + 11, "start", ", ".join(result.rivals), "#666"))
        parts.append(f'<path d="M{tie} {top + 7}H{end}" stroke="{color}" stroke-width="14"/>')
        parts.append(text(max(end, tie) + 5, top + 11, "start", figure(result.speed_up)))
    size = f'viewBox="0 0 860 {bottom + 6}" font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+", help="of several, each row takes the median one")
    parser.add_argument("--chart", type=Path, help="also write an SVG file")
    parser.add_argument("--growth", action="store_true", help="list the first run's times by size instead")
    args = parser.parse_args()
    try:
        runs = [read(path) for path in args.runs]
        if args.growth:
            return print_growth(runs[0])
    except (OSError, KeyError, TypeError, ValueError) as error:
        parser.error(f"these are not the results that are needed: {error!r}")

    results = []
    for contest in CONTESTS:
        judged = sorted(result for run in runs if (result := judge(contest, run)))
        if judged:
            results.append((contest, judged[(len(judged) - 1) // 2]))
    if not results:
        parser.error("no run has cullet and a rival on all the scenes of any row")
    print_rivals(results)
    if args.chart:
        args.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
