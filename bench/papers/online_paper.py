"""The experiment of the SOKR paper: mean loss and time against rounds, with b = 30 and c = 5."""

import time
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from library import Library
from numpy_greedy import Array
from problems import load_split
from race import Results

METHODS: dict[str, dict[str, Any]] = {
    "NOGD": {"method": "nogd"},
    "F-OKR": {"method": "fokr"},
    "SOKR": {"method": "sokr", "sketch_size": 5},
    "SOKR as published": {"method": "sokr", "sketch_size": 5, "published": True},
}
ROUNDS = (1000, 2500, 5000, 7500, 10_000)
REPEATS = 10


def streams(data: Path | None) -> dict[str, tuple[Array, Array]]:
    if data:
        splits = {name: load_split(data, name) for name in ("kin40k", "pol", "elevators", "protein")}
        return {name: (split.x, split.y) for name, split in splits.items()}
    generator = np.random.default_rng(0)
    x = generator.standard_normal((2 * ROUNDS[-1], 4))
    return {
        "generated": (x, np.sin(x[:, 0] + x[:, 1]) + x[:, 2] * x[:, 3] / 2 + generator.normal(0, 0.1, len(x)))
    }


def run(library: Library, method: dict[str, Any], x: Array, y: Array, seed: int) -> tuple[Array, list[float]]:
    """For one order of the rows: the mean loss after each round, and the seconds to each of `ROUNDS`."""
    order = np.random.default_rng(seed).permutation(len(y))[: ROUNDS[-1]]
    x, y, predictions = x[order], y[order], np.empty(len(order))
    seconds = []
    for rounds in ROUNDS:
        settings = method | ({"expected_rows": rounds} if "published" in method else {})
        start = time.perf_counter()
        library.stream(
            x[:rounds],
            y[:rounds],
            predictions[:rounds],
            gamma=0.5 / x.shape[1],
            budget=30,
            fit_intercept=False,
            **settings,
        )
        seconds.append(time.perf_counter() - start)
    return np.cumsum((predictions - y) ** 2) / np.arange(1, len(y) + 1), seconds


def draw_streams(library: Library, results: Results, data: Path | None, path: Path) -> None:
    sets = streams(data)
    figure, panels = plt.subplots(
        2, len(sets), figsize=(2.5 + 2 * len(sets), 4.6), layout="constrained", squeeze=False
    )
    for (losses, times), (name, (x, y)) in zip(panels.T, sets.items(), strict=True):
        for label, method in METHODS.items():
            runs = [run(library, method, x, y, seed) for seed in range(REPEATS)]
            loss, seconds = (np.mean(part, 0) for part in zip(*runs, strict=True))
            results.add(f"{label}, {name}", mean_loss=float(loss[-1]), seconds=float(seconds[-1]))
            losses.plot(np.arange(100, len(loss)), loss[100:], label=label)
            times.semilogy(ROUNDS, 1e3 * seconds, ".-")
        losses.set(title=name)
        times.set(xlabel="rounds")
    panels[0, 0].set(ylabel="mean squared loss")
    panels[1, 0].set(ylabel="milliseconds")
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2 * min(len(sets), 2)
    )
    figure.savefig(path)
