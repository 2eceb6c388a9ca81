"""Measures the default fit's error and time beside scikit-learn's Nystroem with a tuned ridge."""

import argparse
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from command import fit_by_command
from library import Library
from numpy_greedy import Array
from race import Results, measure
from uci import Split, load_split

# The peer's gamma and ridge, from a search that is not timed.
TUNED = {
    "kin40k": (0.130, 1e-3),
    "pol": (0.123, 1e-3),
    "elevators": (0.0195, 1e-2),
    "protein": (1.73, 0.1),
    "bike": (0.0159, 1e-4),
    "keggdirected": (0.0149, 1e-4),
    "airfoil": (1.03, 1e-3),
    "concrete": (0.0343, 1e-4),
}
PEER_CENTERS = 2048
SEEDS = range(3)


@dataclass
class Outcome:
    rmse: float
    seconds: float
    centers: float

    @staticmethod
    def median(outcomes: list["Outcome"]) -> "Outcome":
        columns = zip(*(vars(outcome).values() for outcome in outcomes), strict=True)
        return Outcome(*map(statistics.median, columns))


def nystroem(gamma: float, ridge: float, centers: int, seed: int) -> Pipeline:
    return make_pipeline(Nystroem(gamma=gamma, n_components=centers, random_state=seed), Ridge(ridge))


def fit_peer(split: Split, gamma: float, ridge: float, seed: int) -> Outcome:
    centers = min(PEER_CENTERS, len(split.y))
    start = time.perf_counter()
    model = nystroem(gamma, ridge, centers, seed).fit(split.x, split.y)
    seconds = time.perf_counter() - start
    return Outcome(split.rmse(model.predict(split.test_x)), seconds, centers)


def fit_ours(library: Library, split: Split, max_centers: int, seed: int) -> Outcome:
    start = time.perf_counter()
    centers = library.fit_auto(split.x, split.y, max_centers, seed)
    seconds = time.perf_counter() - start
    return Outcome(split.rmse(library.predict(split.test_x, np.empty_like(split.test_y))), seconds, centers)


def race_set(library: Library, results: Results, name: str, split: Split) -> None:
    peer = Outcome.median([fit_peer(split, *TUNED[name], seed) for seed in SEEDS])
    results.add(f"{name}, Nystroem", **vars(peer))
    time.sleep(0.3)  # Lets the peer's spinning threads fall asleep.

    def ours(max_centers: int) -> Outcome:
        return Outcome.median([fit_ours(library, split, max_centers, seed) for seed in SEEDS])

    results.add(f"{name}, default", **vars(ours(0)))
    results.add(f"{name}, 256 centers", **vars(ours(256)))
    limits = (start << doublings for doublings in range(7) for start in (16, 20, 24, 28))
    if level := next((each for each in map(ours, limits) if each.rmse <= peer.rmse), None):
        results.add(f"{name}, to Nystroem's error", **vars(level), speedup=peer.seconds / level.seconds)
    else:
        results.add(f"{name}, to Nystroem's error", reached=False)


def noisy_table(rows: int, features: int) -> Array:
    """The target is last, with noise of deviation 0.1."""
    table = np.random.default_rng(0).standard_normal((rows, features + 1))
    x = table.T
    table[:, -1] = np.sin(x[0] + x[1]) * x[2] + np.cos(2 * x[3]) + x[4] * np.tanh(x[5:-1].sum(0)) + x[-1] / 10
    return table


def race_one_row(library: Library, results: Results, centers: int = 256, features: int = 8) -> None:
    table = noisy_table(20_000, features)
    x, y, out = table[:, :-1].copy(), table[:, -1], np.empty(len(table))
    used = library.fit_auto(x, y, centers)
    seconds = measure(lambda: library.predict_one_by_one(x, out))[0] / len(x)
    np.testing.assert_allclose(out, library.predict(x, np.empty_like(out)), atol=1e-9)
    peer = make_pipeline(StandardScaler(), nystroem(0.1, 1e-3, centers, 0)).fit(x, y)
    peer_seconds = measure(lambda: peer.predict(x[:1]))[0]
    results.compare(f"predict_one, {used} centers, d = {features}", seconds, "scikit-learn", peer_seconds)


def fit_many_rows(build: Path, results: Results, rows: int, features: int = 10) -> None:
    table = noisy_table(rows, features)
    report = fit_by_command(build, table)
    figures = {key: report[key] for key in ("fit_seconds", "centers", "train_rmse", "peak_megabytes")}
    results.add(f"auto, {rows} rows, d = {features}", **figures, data_megabytes=table.nbytes / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("data", type=Path, nargs="?", help="a folder with NAME.csv.gz and NAME.mask.csv.gz")
    arguments = parser.parse_args()
    library, results = Library(arguments.build), Results(arguments.build / "compare_auto.json")

    for name in TUNED if arguments.data else ():
        race_set(library, results, name, load_split(arguments.data, name))
    race_one_row(library, results)
    for rows in (10**5, 10**6, 10**7):
        fit_many_rows(arguments.build, results, rows)


if __name__ == "__main__":
    main()
