"""Fits through the greedy command, so that the peak memory is a whole process's."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from numpy_greedy import Array


def report_of(build: Path, data: Path, settings: str) -> dict[str, Any]:
    """The command's report on the CPU, with `peak_megabytes` added."""
    fit = [
        str(build / "bin" / "greedy"),
        "fit",
        str(data),
        "--device=cpu",
        "--json",
        "--quiet",
        *settings.split(),
    ]
    run = subprocess.run(["time", "-f", "%M", *fit], capture_output=True, text=True, check=True)
    return {**json.loads(run.stdout), "peak_megabytes": int(run.stderr) * 1024 / 1e6}


def fit_by_command(build: Path, table: Array, settings: str = "") -> dict[str, Any]:
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, table)
        return report_of(build, Path(file.name), settings)
