"""Fits through the greedy command, so that the peak memory is a whole process's."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from numpy_greedy import Array


def fit_by_command(build: Path, table: Array, settings: str = "") -> dict[str, Any]:
    """The command's report on the CPU, with `peak_megabytes` added."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/data.npy", table)
        fit = [
            str(build / "bin" / "greedy"),
            "fit",
            f"{folder}/data.npy",
            "--device=cpu",
            "--json",
            "--quiet",
        ]
        run = subprocess.run(
            ["time", "-f", "%M", *fit, *settings.split()], capture_output=True, text=True, check=True
        )
    return {**json.loads(run.stdout), "peak_megabytes": int(run.stderr) * 1024 / 1e6}
