"""The online learners and the sketch."""

import ctypes
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import SGDRegressor

import numpy_online
from arena import Arena, predictions_of, shape_name
from greedy_cuda import FrequentDirections, OnlineKernelRegressor
from numpy_greedy import Array
from problems import generate
from race import Work


def plain_settings(method: str, budget: int, features: int) -> dict[str, Any]:
    drift = {"drift": 0} if method == "ftl" else {}
    return {"method": method, "budget": budget, "gamma": 0.5 / features, "fit_intercept": False, **drift}


def interfaces(arena: Arena, x: Array, y: Array, settings: dict[str, Any]) -> dict[str, Work]:
    table, out = arena.table(x, y), arena.scratch / "out"

    def by_command() -> Path:
        arena.command("stream", *table, predictions=out, **settings)
        return out

    return {
        "C++": lambda: arena.library.stream(x, y, np.empty_like(y), **settings),
        "Python": lambda: OnlineKernelRegressor(device="cpu", **settings).predict_then_learn(x, y),
        "command": by_command,
    }


def race_learner(
    arena: Arena, method: str, rows: int, features: int, budget: int, size: int = 0, outputs: int = 1
) -> dict[str, float]:
    """Each side's outcome is its predictions after the landmarks."""
    split = generate(rows, features, outputs)
    x, y = split.x, split.y
    settings: dict[str, Any] = plain_settings(method, budget, features) | (
        {"sketch_size": size} if size else {}
    )
    options = {"size": size} if size else {}
    return arena.results.race(
        f"{method}, {shape_name(rows, features, outputs)}, b = {budget:,}"
        + (f", c = {size}" if size else ""),
        interfaces(arena, x, y, settings),
        {
            "NumPy": lambda: numpy_online.run(
                getattr(numpy_online, method.replace("-", "_")), x, y, budget, settings["gamma"], **options
            )
        },
        tolerance=1e-4,
        outcome=lambda values: predictions_of(values)[budget - rows :],
    )


def race_fourier(arena: Arena, rows: int, features: int, budget: int) -> None:
    """The sides draw different frequencies, so their outcomes are the RMSE of the later half."""
    split, settings = generate(rows, features), plain_settings("ftl", budget, features)
    x, y, half = split.x, split.y, rows // 2

    def by_numpy() -> Array:
        mapped = RBFSampler(gamma=settings["gamma"], n_components=budget, random_state=0).fit_transform(x)
        return np.array(numpy_online.ftl(mapped, y, 0, np.zeros(budget)))

    arena.results.race(
        f"ftl on Fourier features, {shape_name(rows, features)}, b = {budget}",
        interfaces(arena, x, y, settings | {"feature_map": "fourier"}),
        {"NumPy": by_numpy},
        tolerance=None,
        outcome=lambda values: np.sqrt(np.mean((predictions_of(values) - y)[half:] ** 2)),
    )


def race_one_row(arena: Arena, settings: dict[str, Any], name: str, rows: int) -> dict[str, float]:
    """The algorithms differ, so their outcomes are the RMSE of their predictions."""
    split = generate(rows, 8)
    x, y = split.x, split.y
    krls = ctypes.CDLL(str(arena.build / "lib" / "libgreedy_dlib_bridge.so")).bridge_dlib_krls

    def dlib() -> Any:
        sizes = ctypes.c_double(0.5 / 8), ctypes.c_long(settings.get("budget", 256)), ctypes.c_long(rows)
        krls(*sizes, x.ctypes, y.ctypes, (predictions := np.empty(rows)).ctypes)
        return predictions

    def scikit_learn() -> Any:
        model = SGDRegressor()
        for row, target in zip(x[:, None], y[:, None], strict=True):
            model.partial_fit(row, target)
        return model.predict(x)

    return arena.results.race(
        f"one row at a time, {name}",
        {
            "C++": lambda: arena.library.stream(x, y, np.empty(rows), 1, **settings),
            "Python": lambda: list(map(OnlineKernelRegressor(device="cpu", **settings).learn_one, x, y)),
        },
        {"dlib": dlib, "SGDRegressor": scikit_learn},
        tolerance=None,
        outcome=lambda predictions: np.sqrt(np.mean((predictions - y) ** 2)),
        calls=rows,
    )


def race_sketch(arena: Arena, rows: int, columns: int, size: int) -> dict[str, float]:
    matrix = np.random.default_rng(0).normal(size=(rows, columns)) / np.sqrt(np.arange(1, columns + 1))

    def numpy_bound() -> float:
        sketch = numpy_online.FrequentDirections(columns, size, 2 * size)
        sketch.add(matrix)
        return sketch.shrinkage

    return arena.results.race(
        f"Frequent Directions, {shape_name(rows, columns)}, c = {size}",
        {
            "C++": lambda: arena.library.sketch(matrix, size),
            "Python": lambda: FrequentDirections(size, device="cpu").fit(matrix).error_bound_,
        },
        {"NumPy": numpy_bound},
        tolerance=1e-9,
        outcome=np.float64,
    )


def race_all(arena: Arena) -> None:
    for method in ("fokr", "ftl"):
        seconds = race_learner(arena, method, 100_000, 8, 30)
        if seconds and arena.threads == 1:
            arena.judge(f"Streams on one core, 10^6 rows a second of {method}", 0.1 / seconds["C++"], 2, 5)
    arena.judge_speedup("sokr", race_learner(arena, "sokr", 10_000, 8, 100, 16), "NumPy", 10, 20)
    race_learner(arena, "nogd", 50_000, 8, 100)
    race_learner(arena, "sketched-ftl", 3000, 8, 100, 16)
    for shape in ((100, 4, 10), (20_000, 1000, 256), (10_000, 20, 1000)):
        race_learner(arena, "ftl", *shape)
    race_learner(arena, "ftl", 20_000, 8, 100, outputs=50)
    race_fourier(arena, 20_000, 8, 200)

    for budget in (30, 100):
        seconds = race_one_row(arena, plain_settings("ftl", budget, 8), f"b = {budget}", 4000)
        arena.judge_speedup("One row at a time from C++", seconds, "dlib", 2, 4)
        if seconds and budget == 30 and not arena.brief:
            arena.judge(
                "One row at a time from Python, times SGDRegressor",
                seconds["SGDRegressor"] / seconds["Python"],
                30,
                100,
            )
    race_one_row(arena, {}, "the default: b = 256 and three rates of drift", 4000)

    arena.judge_speedup("Frequent Directions", race_sketch(arena, 10_000, 1000, 64), "NumPy", 3, 6)
    race_sketch(arena, 100, 10, 4)
    race_sketch(arena, 50_000, 50, 8)
