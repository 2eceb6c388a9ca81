"""The default fit: its error, and the time that it needs to match a peer's."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor

import fit_peers
from arena import Arena, shape_name
from fit_peers import Predictor
from greedy_cuda import GreedyKernelClassifier, GreedyKernelRegressor, load
from problems import Split, generate, load_split


@dataclass
class Set:
    gamma: float
    ridge: float
    """Those two are the peers', from a search that is not timed."""
    largest_rmse: float
    largest_rmse_with_256: float | None = None
    least_speedup: float | None = None


SETS = {
    "kin40k": Set(0.130, 1e-3, 0.072, 0.130, 5),
    "pol": Set(0.123, 1e-3, 0.068, 0.092, 5),
    "elevators": Set(0.0195, 1e-2, 0.362, 0.365, 5),
    "protein": Set(1.73, 0.1, 0.580, 0.660, 1),
    "bike": Set(0.0159, 1e-4, 0.026, 0.030, 5),
    "keggdirected": Set(0.0149, 1e-4, 0.093, 0.097, 5),
    "airfoil": Set(1.03, 1e-3, 0.185),
    "concrete": Set(0.0343, 1e-4, 0.265),
}
PLOTTED_SET = "kin40k"


def median_outcome(
    split: Split, fit: Callable[[int], tuple[Predictor, int]], seeds: int = 3
) -> dict[str, float]:
    """`fit` takes a seed, and returns a predictor and its size."""
    time.sleep(0.15)  # Lets the other side's spinning threads fall asleep.
    runs = []
    for seed in range(seeds):
        start = time.perf_counter()
        predict, centers = fit(seed)
        runs.append((time.perf_counter() - start, centers, split.rmse(predict(split.test_x))))
    return dict(
        zip(("seconds", "centers", "rmse"), map(statistics.median, zip(*runs, strict=True)), strict=True)
    )


def fewest_centers(is_enough: Callable[[int], bool]) -> int:
    """Of 16, 20, 24, 28, 32, 40 and so on, up to 2,048."""
    enough = next((2**k for k in range(4, 11) if is_enough(2**k)), 2048)
    return next(
        size
        for size in range(max(enough * 5 // 8, 16), enough + 1, enough // 8)
        if size == enough or is_enough(size)
    )


def cpp_fit(arena: Arena, split: Split, seed: int = 0, **settings: Any) -> tuple[Predictor, int]:
    centers = arena.library.fit(split.x, split.y, random_state=seed, **settings).centers
    return lambda x: arena.library.predict(x, np.empty_like(split.test_y)), centers


def race_set(arena: Arena, name: str, targets: Set, split: Split) -> None:
    def record(side: str, fit: Callable[[int], tuple[Predictor, int]], seeds: int = 3) -> dict[str, float]:
        outcome = median_outcome(split, fit, seeds)
        arena.results.add(f"{name}, {side}", set=name, side=side, **outcome)
        return outcome

    def nystroem(centers: int, seed: int) -> tuple[Predictor, int]:
        return fit_peers.nystroem(split, targets.gamma, targets.ridge, centers, seed), centers

    @cache
    def ours(limit: int) -> dict[str, float]:
        return record("limited", partial(cpp_fit, arena, split, max_centers=limit))

    centers = min(2048, len(split.y))
    peer = record("Nystroem", partial(nystroem, centers))
    fastest = peer["seconds"]
    if fit_peers.HAS_FALKON:
        falkon = record(
            "Falkon",
            lambda seed: (fit_peers.falkon(split, targets.gamma, targets.ridge, centers, seed), centers),
        )
        fastest = min(fastest, falkon["seconds"])
    boosting = HistGradientBoostingRegressor(max_iter=1000, early_stopping=True, random_state=0)
    record("boosting", lambda seed: (boosting.fit(split.x, split.y).predict, 0), seeds=1)
    default = record("default", partial(cpp_fit, arena, split))
    arena.judge(f"Accuracy on {name}, times under its limit", targets.largest_rmse / default["rmse"], 1)
    arena.judge(
        f"Accuracy on {name}, times under the time limit", max(2 * peer["seconds"], 1) / default["seconds"], 1
    )
    if targets.largest_rmse_with_256 and targets.least_speedup:
        small = ours(256)
        arena.results.add(f"{name}, 256 centers", set=name, side="256", **small)
        arena.judge(
            f"Accuracy on {name}, times under its limit with 256 centers",
            targets.largest_rmse_with_256 / small["rmse"],
            1,
        )
        level = ours(fewest_centers(lambda limit: ours(limit)["rmse"] <= peer["rmse"]))
        speedup = fastest / level["seconds"] if level["rmse"] <= peer["rmse"] else 0
        arena.results.add(f"{name}, to Nystroem's error", set=name, side="level", speedup=speedup, **level)
        arena.judge(f"Time to Nystroem's error, on {name}", speedup, targets.least_speedup, 20)
    if name == PLOTTED_SET:
        ours(1024)
        for centers in (64, 256, 1024):
            record("smaller Nystroem", partial(nystroem, centers), seeds=1)


def race_to_error(arena: Arena, shape: tuple[int, int, int], loss: str = "squared", **settings: Any) -> None:
    """Each side tunes itself, and ours gets the fewest centers that match the error of the first peer."""
    name = f"{settings.get('method', 'auto')}, {loss} loss, {shape_name(*shape)}"
    if not arena.results.wants(name):
        return
    split = generate(*shape)
    if loss == "huber":
        split.y[::20] += np.random.default_rng(0).normal(0, 20, len(split.y[::20]))
    if loss == "logistic":
        split = replace(split, y=np.heaviside(split.y, 0), test_y=np.heaviside(split.test_y, 0))

    def error(predict: Predictor) -> float:
        values = predict(split.test_x)
        return split.rmse(expit(values) if loss == "logistic" else values)

    peers = {"Nystroem with a search": partial(fit_peers.searched_nystroem, split, loss)}
    if loss == "squared" and shape[1] <= 20 and shape[2] == 1 and shape[0] <= 3000:
        peers["GPyTorch"] = partial(fit_peers.gpytorch_regression, split)
    goal = error(fit_peers.searched_nystroem(split, loss))
    fit = partial(cpp_fit, arena, split, loss=loss, **settings)
    settings["max_centers"] = limit = fewest_centers(lambda limit: error(fit(max_centers=limit)[0]) <= goal)
    table, path = arena.table(split.x, split.y), arena.scratch / "model"

    def values_of(model: Any) -> Any:
        return model.decision_function if loss == "logistic" else model.predict

    def by_command() -> Predictor:
        arena.command("fit", *table, "-o", path, loss=loss, **settings)
        return lambda x: values_of(load(path))(x)

    model = GreedyKernelClassifier() if loss == "logistic" else GreedyKernelRegressor(loss=loss)
    model.set_params(device="cpu", **settings)
    arena.results.race(
        name,
        {
            "C++": lambda: fit(max_centers=limit)[0],
            "Python": lambda: values_of(model.fit(split.x, split.y)),
            "command": by_command,
        },
        peers,
        tolerance=None,
        outcome=error,
        centers=limit,
    )


def time_many_rows(arena: Arena, features: int = 10) -> None:
    """Through the command, so that the peak memory is a whole process's."""
    seconds = {}
    for rows in (10**5, 10**6, 10**7):
        if not arena.results.wants(name := f"auto, {shape_name(rows, features)}"):
            continue
        split = generate(rows, features)
        report = arena.command("fit", *arena.table(split.x, split.y))
        seconds[rows], centers, peak = report["fit_seconds"], report["centers"], report["peak_megabytes"]
        ceiling = arena.least_seconds(rows * centers * (centers / 2 + features + 14))
        arena.results.add(name, ours={"C++": seconds[rows]}, ceiling=ceiling, centers=centers, megabytes=peak)
    if seconds.keys() >= {10**6, 10**7}:
        arena.judge(
            "auto on 10^7 rows, times under the data plus 2 GB", (80 * (features + 1) + 2000) / peak, 1
        )
        arena.judge(
            "auto on 10^7 rows, times under ten fits on 10^6", 10 * seconds[10**6] / seconds[10**7], 1
        )


def race_all(arena: Arena) -> None:
    for shape in ((100, 1, 1), (400, 6, 1), (3000, 12, 1), (3000, 1000, 1), (5000, 8, 50), (50_000, 30, 1)):
        if not arena.brief or shape[1] in (6, 8):
            race_to_error(arena, shape)
    if arena.brief:
        return
    race_to_error(arena, (10_000, 5, 1), method="forward")
    for loss in ("huber", "logistic"):
        race_to_error(arena, (5000, 8, 1), loss)
    for name, targets in SETS.items():
        if arena.data and arena.results.wants(name):
            race_set(arena, name, targets, load_split(arena.data, name))
    time_many_rows(arena)
