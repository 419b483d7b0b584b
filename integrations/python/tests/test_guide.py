"""Runs the code of the guide, whose last part starts a Dask cluster of two processes."""

import re
import subprocess
import sys
from pathlib import Path

GUIDE = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_guide_runs_as_a_script(tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```$", GUIDE.read_text("utf-8"), re.M | re.S)
    assert any("LocalCluster" in block for block in blocks)
    script = tmp_path / "guide.py"
    script.write_text("\n".join(blocks), "utf-8")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
