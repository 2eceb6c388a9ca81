"""The paper's methods."""

from typing import Any

import numpy as np

from arena import Arena, shape_name
from greedy_cuda import GreedyKernelRegressor
from numpy_greedy import Array, gaussian, learn
from problems import generate, load_split

PLAIN: dict[str, Any] = {"fit_intercept": False, "clip": False}


def race_pursuit(
    arena: Arena,
    data: str,
    x: Array,
    y: Array,
    tolerance: float,
    centers: Array | None = None,
    **settings: Any,
) -> dict[str, float]:
    """Each side's outcome is its training RMSE."""
    settings |= PLAIN
    method, atoms, iterations = settings["method"], settings["atoms_per_step"], settings["max_iterations"]
    files = arena.table(x, y) + ([] if centers is None else ["--centers", arena.save("centers", centers)])

    def numpy_rmse() -> Any:
        kernel = gaussian(
            x if centers is None else centers, x, settings["gamma"]
        ).T  # Columns are contiguous.
        targets = y.reshape(len(y), -1)
        chosen, coefficients = learn(kernel, targets, iterations, atoms, orthogonal=method == "osgla")
        return np.sqrt(np.mean((kernel[:, chosen] @ coefficients - targets) ** 2))

    model = GreedyKernelRegressor(centers=centers, device="cpu", **settings)
    return arena.results.race(
        f"{method}, {data}, s = {atoms}, {iterations} iterations",
        {
            "C++": lambda: arena.library.fit(x, y, centers, **settings).train_rmse,
            "Python": lambda: model.fit(x, y).summary_.train_rmse,
            "command": lambda: arena.command("fit", *files, **settings)["train_rmse"],
        },
        {"NumPy": numpy_rmse},
        tolerance,
        outcome=np.float64,
    )


def race_published_sizes(arena: Arena) -> None:
    # This dictionary is so coherent that two paths end at errors of only the same order.
    x = np.random.default_rng(0).uniform(-1, 1, (500, 1))
    y, centers = x[:, 0] * np.sin(np.pi * x[:, 0]), np.linspace(-1, 1, 200)[:, None]
    settings: dict[str, Any] = {"method": "rpsgla", "max_iterations": 100}
    seconds = race_pursuit(
        arena, "the paper's problem", x, y, 1, centers, gamma=1, atoms_per_step=5, **settings
    )
    arena.judge_speedup("RPSGLA on the paper's problem", seconds, "NumPy", 3, 8)
    if arena.data and not arena.brief and arena.results.wants("rpsgla, 16,384 rows of kin40k"):
        split = load_split(arena.data, "kin40k")
        x, y = split.x[:16384], split.y[:16384]
        seconds = race_pursuit(
            arena, "16,384 rows of kin40k", x, y, 1e-6, gamma=0.13, atoms_per_step=32, **settings
        )
        arena.judge_speedup("RPSGLA on kin40k", seconds, "NumPy", 4, 10)


def time_large_pursuit(arena: Arena, rows: int, iterations: int, **settings: Any) -> None:
    """No peer has the memory for these."""
    scored = settings.get("candidates", rows)
    name = f"rpsgla, {shape_name(rows, 8)}, {scored:,} candidates, {iterations} iterations"
    if not arena.results.wants(name):
        return
    split = generate(rows, 8)
    report = arena.command(
        "fit",
        *arena.table(split.x, split.y),
        method="rpsgla",
        gamma=0.13,
        max_iterations=iterations,
        **settings,
    )
    pairs, seconds = iterations * rows * scored, report["fit_seconds"]
    ceiling = arena.least_seconds(pairs * 17 / (1 if settings else 2), dtype="float32")
    arena.results.add(name, ours={"C++": seconds}, ceiling=ceiling, megabytes=report["peak_megabytes"])
    if not settings:
        arena.judge("RPSGLA on 100,000 rows, times under 500 MB", 500 / report["peak_megabytes"], 1)
        arena.judge("RPSGLA on 100,000 rows, 10^9 pairs a second", pairs / seconds / 1e9, None, 10)


def race_all(arena: Arena) -> None:
    race_published_sizes(arena)
    for method, shape, atoms, iterations in (
        ("rpsgla", (100, 5, 1), 4, 20),
        ("rpsgla", (5000, 20, 1), 32, 50),
        ("rpsgla", (5000, 1000, 1), 32, 50),
        ("rpsgla", (5000, 10, 50), 32, 20),
        ("rpgla", (2000, 5, 1), 1, 200),
        ("osgla", (5000, 10, 1), 32, 15),
    ):
        split = generate(*shape)
        settings: dict[str, Any] = {"atoms_per_step": atoms, "max_iterations": iterations}
        race_pursuit(
            arena, shape_name(*shape), split.x, split.y, 1e-6, method=method, gamma=2 / shape[1], **settings
        )
    if not arena.brief:
        time_large_pursuit(arena, 100_000, 20)
        time_large_pursuit(arena, 1_000_000, 20, candidates=512)
