"""What the comparisons on a CPU share."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from library import Library
from numpy_greedy import Array
from race import Results, measure


@dataclass
class Arena:
    build: Path
    data: Path | None
    scratch: Path
    results: Results
    threads: int
    brief: bool
    """Whether to leave out what takes minutes."""

    def __post_init__(self) -> None:
        self.library = Library(self.build)
        self.results.clocks["C++"] = self.library.seconds
        self._flops = {dtype: self._gemm_rate(dtype) for dtype in ("float32", "float64")}
        matrix, vector = np.ones((2**14, 2**13)), np.ones(2**13)
        self._bandwidth = matrix.nbytes / measure(lambda: matrix @ vector)[0]
        start = [sys.executable, "-c", "import numpy"]
        self.results.add(
            "machine",
            backend=self.command("info")["cpu"],
            flops=self._flops,
            bytes_per_second=self._bandwidth,
            python_start=measure(lambda: subprocess.run(start, check=True))[0],
        )

    @staticmethod
    def _gemm_rate(dtype: str, size: int = 2000) -> float:
        square = np.ones((size, size), dtype)
        return 2 * size**3 / measure(lambda: square @ square, budget=1)[0]

    def least_seconds(self, multiply_adds: float, traffic: float = 0, dtype: str = "float64") -> float:
        """The ceiling: the time of the arithmetic at GEMM's rate, or of the bytes at memory's."""
        return max(2 * multiply_adds / self._flops[dtype], traffic / self._bandwidth)

    def judge(self, target: str, value: float, must: float | None, aim: float | None = None) -> None:
        """Records a figure against its targets. A target may have several, and then needs them all."""
        self.results.add(target, value=value, must=must, aim=aim)

    def judge_speedup(
        self, target: str, seconds: dict[str, float], peer: str, must: float | None, aim: float | None
    ) -> None:
        if seconds and not self.brief:
            self.judge(f"{target}, times {peer}", seconds[peer] / next(iter(seconds.values())), must, aim)

    def save(self, name: str, *columns: Array) -> Path:
        np.save(path := self.scratch / f"{name}.npy", np.column_stack(columns))
        return path

    def command(self, *arguments: Any, **settings: Any) -> dict[str, Any]:
        """The report of the greedy command, given Python's settings, with its `peak_megabytes`."""
        line = ["time", "-f", "%M", self.build / "bin" / "greedy", *arguments, "--json"]
        if arguments[0] != "info":
            line += ["--device=cpu", "--quiet"]
        for key, value in settings.items():
            flag = key.removeprefix("fit_").replace("_", "-")
            line.append(f"--no-{flag}" if value is False else f"--{flag}={value}")
        run = subprocess.run(list(map(str, line)), capture_output=True, text=True, check=False)
        if run.returncode:
            raise SystemExit(run.stderr)
        return {**json.loads(run.stdout), "peak_megabytes": int(run.stderr) * 1024 / 1e6}

    def table(self, x: Array, y: Array) -> list[Any]:
        """The arguments that give the command these rows."""
        targets = range(x.shape[1] + 1, x.shape[1] + 1 + y[0].size)
        return [self.save("table", x, y), *(f"--target={column}" for column in targets)]


def predictions_of(result: Array | Path) -> Array:
    """The command's are in a file, which is read outside the timing."""
    return np.loadtxt(result, delimiter=",", skiprows=1) if isinstance(result, Path) else result


def shape_name(rows: int, features: int, outputs: int = 1) -> str:
    return f"{rows:,} rows, d = {features:,}" + (f", {outputs} outputs" if outputs > 1 else "")
