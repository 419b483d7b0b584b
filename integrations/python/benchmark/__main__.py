"""Times cullet beside its rivals on one thread, and fails if their answers differ."""

import argparse
import os
import sys
from pathlib import Path

# Before the libraries that read them are loaded.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from race import report
from with_meshes import mesh_races
from with_points import point_races

parser = argparse.ArgumentParser(prog="benchmark", description=__doc__)
parser.add_argument("scenes", type=Path, help="the folder of .sphere, .aabb and .mesh files")
parser.add_argument("--queries", type=int, default=50_000, help="how many in a batch")
parser.add_argument("--runs", type=int, default=3, help="the least time of this many counts")
options = parser.parse_args()

races = (
    race for make in (point_races, mesh_races) for race in make(options.scenes, options.queries)
)
sys.exit(report(races, options.runs))
