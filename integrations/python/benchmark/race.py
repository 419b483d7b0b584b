"""Timing the entrants of a workload, and comparing their answers."""

import math
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Entrant:
    """`run` is timed. `answer` makes of its result a number for each query, from the first on."""

    name: str
    run: Callable[[], Any]
    answer: Callable[[Any], np.ndarray]


@dataclass
class Race:
    """The first entrant is cullet. A rival with several settings enters once with each."""

    workload: str
    scene: str
    entrants: list[Entrant]
    tolerance: float
    # The share of queries that may differ because they lie on a boundary.
    borderline: float = 0.0


def measure(race: Race, runs: int) -> tuple[dict[str, float], float]:
    """Each name's least nanoseconds for a query, and the largest share of answers that differ."""
    times: dict[str, float] = {}
    differing = 0.0
    for _ in range(runs):
        ours = None
        for entrant in race.entrants:
            start = time.process_time_ns()
            result = entrant.run()
            elapsed = time.process_time_ns() - start
            answer = entrant.answer(result)
            times[entrant.name] = min(times.get(entrant.name, math.inf), elapsed / len(answer))
            ours = answer if ours is None else ours
            agrees = np.isclose(answer, ours[: len(answer)], rtol=0, atol=race.tolerance)
            differing = max(differing, 1 - agrees.mean())
    return times, differing


def report(races: Iterable[Race], runs: int) -> str | None:
    """Prints a table, and returns what is wrong, if anything is."""
    speedups: dict[str, list[float]] = {}
    wrong = []
    print("| Workload | Scene | cullet, ns | Rivals, ns | Speed-up | Differ |")
    print("|---|---|--:|---|--:|--:|")
    for race in races:
        times, differing = measure(race, runs)
        ours = times.pop("cullet")
        speedup = min(times.values()) / ours
        speedups.setdefault(race.workload, []).append(speedup)
        rivals = ", ".join(f"{name} {times[name]:.0f}" for name in sorted(times, key=times.get))
        cells = [race.workload, race.scene, f"{ours:.0f}", rivals, f"{speedup:.2f}"]
        print("|", " | ".join(cells), f"| {differing:.3%} |", flush=True)
        if differing > race.borderline:
            wrong.append(f"{race.workload} on {race.scene}")
    print()
    for workload, values in speedups.items():
        print(f"{workload}: {statistics.geometric_mean(values):.2f}, at least {min(values):.2f}")
    if not speedups:
        return "error: the folder has no scenes"
    return f"error: the answers differ for {', '.join(wrong)}" if wrong else None
