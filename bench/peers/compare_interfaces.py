"""Times the Python package beside C++ and scikit-learn, and the command's table reader beside pandas."""

import argparse
import io
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.linear_model import SGDRegressor

from command import report_of
from compare_auto import noisy_table
from greedy_cuda import GreedyKernelRegressor, OnlineKernelRegressor
from library import Library
from race import Results, Work, measure


def race_one_row(results: Results, budget: int, as_dict: bool) -> None:
    table = noisy_table(2000, 8)
    x, y = table[:, :-1].copy(), table[:, -1]
    rows = [dict(enumerate(row.tolist())) if as_dict else row for row in x]
    learner, peer = OnlineKernelRegressor(budget=budget), SGDRegressor()
    seconds = measure(lambda: list(map(learner.learn_one, rows, y)))[0] / len(y)
    peer_seconds = measure(lambda: list(map(peer.partial_fit, x[:, None], y[:, None])))[0] / len(y)
    name = f"learn_one on {'a dict' if as_dict else 'an array'}, b = {budget}"
    results.compare(name, seconds, "SGDRegressor.partial_fit", peer_seconds)


def race_fit(library: Library, results: Results, rows: int, rounds: int) -> None:
    """The two take turns, since the machine's speed drifts by more than they differ."""
    table = noisy_table(rows, 8)
    x, y = table[:, :-1], table[:, -1]
    model = GreedyKernelRegressor(device="cpu")

    def seconds(work: Work) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    turns = [
        (seconds(lambda: model.fit(x, y)), seconds(lambda: library.fit_auto(x, y))) for _ in range(rounds)
    ]
    np.testing.assert_array_equal(model.predict(x), library.predict(x, np.empty(rows)))
    python, cpp = map(statistics.median, zip(*turns, strict=True))
    results.compare(f"the default fit from Python, {rows} rows", python, "C++", cpp)


def race_reading(build: Path, results: Results, name: str, path: Path, peer: str, read: Work) -> None:
    """Our time also covers medians, encoding and the search for far targets."""
    settings = "--method rpsgla --gamma 1 --candidates 8 --max-iterations 1 --atoms-per-step 1"
    reports = [report_of(build, path, settings) for _ in range(5)]
    peer_seconds, table = measure(read)
    assert reports[0]["rows"] == table.shape[0]
    seconds = statistics.median(report["read_seconds"] for report in reports)
    results.compare(f"{name}, {path.stat().st_size / 1e6:.3g} MB", seconds, peer, peer_seconds)


def race_tables(build: Path, results: Results, path: Path) -> None:
    def race_csv(name: str, frame: Any, digits: str | None, **spelling: Any) -> None:
        frame.add_prefix("x").to_csv(path, index=False, float_format=digits, **spelling)
        race_reading(build, results, name, path, "pandas", lambda: pd.read_csv(path, **spelling))

    numbers = pd.DataFrame(noisy_table(500_000, 10))
    race_csv("CSV, 17 digits", numbers, None)
    race_csv("CSV, 4 decimals", numbers, "%.4f")
    race_csv("CSV, integers", (numbers * 100).astype(int), None)
    race_csv("CSV, 1,000 rows", numbers[:1000], "%.4f")
    race_csv("CSV, 1,000 columns", pd.DataFrame(noisy_table(5000, 999)), "%.4f")
    race_csv("CSV, decimal commas", numbers, "%.4f", sep=";", decimal=",")
    mixed = numbers.copy()
    mixed[0] = np.array(["inland", "near bay", "island, small"])[np.digitize(numbers[0], [0, 1])]
    mixed[1] = numbers[1].where(numbers[1] < 1.5)
    race_csv("CSV, text and blanks", mixed, "%.4f")

    text = io.BytesIO()
    dump_svmlight_file(numbers.iloc[:, :-1].round(4), numbers.iloc[:, -1].round(4), text, zero_based=False)
    path.write_bytes(text.getvalue())
    race_reading(build, results, "LIBSVM", path, "scikit-learn", lambda: load_svmlight_file(path)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    build = parser.parse_args().build
    results = Results(build / "compare_interfaces.json")
    for budget, as_dict in ((30, False), (30, True), (256, False)):
        race_one_row(results, budget, as_dict)
    for rows, rounds in ((100, 41), (1000, 11), (10_000, 5)):
        race_fit(Library(build), results, rows, rounds)
    with tempfile.TemporaryDirectory() as folder:
        race_tables(build, results, Path(folder) / "table.txt")


if __name__ == "__main__":
    main()
