"""Times the online learners and the sketch beside NumPy and dlib. Run it on one thread."""

import argparse
import ctypes
from pathlib import Path
from typing import Any

import numpy as np

import numpy_online
from library import Library
from numpy_greedy import Array
from race import Results, measure

GAMMA = 0.5 / 8


def stream(rows: int) -> tuple[Array, Array]:
    generator = np.random.default_rng(0)
    x = generator.normal(size=(rows, 8))
    return x, np.sin(x[:, 0] + x[:, 1]) + 0.3 * x[:, 2] + 0.1 * generator.normal(size=rows)


def race_learner(
    library: Library, results: Results, method: str, rows: int, budget: int, **options: Any
) -> None:
    x, y = stream(rows)
    results.race(
        f"{method}, {rows} rows, b = {budget}" + (f", c = {options['size']}" if options else ""),
        lambda: library.stream(method, GAMMA, budget, options.get("size", 0), x, y, np.empty(rows), rows)[
            budget:
        ],
        "NumPy",
        lambda: numpy_online.run(getattr(numpy_online, method), x, y, budget, GAMMA, **options),
        tolerance=1e-5,
    )


def race_one_row(library: Library, results: Results, build: Path, budget: int, rows: int = 20_000) -> None:
    """The algorithms differ, so their losses are shown and not compared."""
    x, y = stream(rows)
    theirs = np.empty(rows)
    krls = ctypes.CDLL(str(build.resolve() / "lib" / "libgreedy_dlib_bridge.so")).bridge_dlib_krls
    sizes = (ctypes.c_double(GAMMA), ctypes.c_long(budget), ctypes.c_long(rows))
    seconds, ours = measure(lambda: library.stream("ftl", GAMMA, budget, 0, x, y, np.empty(rows), 1))
    peer_seconds, _ = measure(lambda: krls(*sizes, x.ctypes, y.ctypes, theirs.ctypes))
    results.add(
        f"ftl, {rows} rows one at a time, b = {budget}",
        seconds=seconds,
        peer="dlib krls",
        peer_seconds=peer_seconds,
        speedup=peer_seconds / seconds,
        loss=float(np.mean((ours - y) ** 2)),
        peer_loss=float(np.mean((theirs - y) ** 2)),
    )


def race_sketch(
    library: Library, results: Results, rows: int = 10_000, columns: int = 1000, size: int = 64
) -> None:
    matrix = np.random.default_rng(0).normal(size=(rows, columns)) / np.sqrt(np.arange(1, columns + 1))

    def numpy_bound() -> np.float64:
        sketch = numpy_online.FrequentDirections(columns, size, 2 * size)
        sketch.add(matrix)
        return np.float64(sketch.shrinkage)

    name = f"Frequent Directions, {rows} rows, d = {columns}, c = {size}"
    results.race(name, lambda: library.sketch(matrix, size), "NumPy", numpy_bound, tolerance=1e-9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    build = parser.parse_args().build
    library, results = Library(build), Results(build / "compare_online.json")

    race_learner(library, results, "fokr", 100_000, 30)
    race_learner(library, results, "ftl", 100_000, 30)
    race_learner(library, results, "sokr", 10_000, 100, size=16)
    for budget in (30, 100):
        race_one_row(library, results, build, budget)
    race_sketch(library, results)


if __name__ == "__main__":
    main()
