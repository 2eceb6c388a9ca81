"""Regression problems: generated ones, and sets from Trefor Evans's uci_datasets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from numpy_greedy import Array


@dataclass
class Split:
    x: Array
    y: Array
    test_x: Array
    test_y: Array

    def rmse(self, predictions: Array) -> float:
        return float(np.sqrt(np.mean((predictions - self.test_y) ** 2)))


def load_split(folder: Path, name: str) -> Split:
    """Split 0, standardized by its training rows."""
    table = np.loadtxt(folder / f"{name}.csv.gz", delimiter=",")
    is_test = np.loadtxt(folder / f"{name}.mask.csv.gz", delimiter=",", usecols=0) == 1
    deviation = table[~is_test].std(0)
    table = (table - table[~is_test].mean(0)) / np.where(deviation > 0, deviation, 1)
    return Split(table[~is_test, :-1], table[~is_test, -1], table[is_test, :-1], table[is_test, -1])


def generate(rows: int, features: int, outputs: int = 1, test_rows: int = 2000) -> Split:
    """Waves along random directions in up to ten features, with noise of about 0.1 and a mean square of 1."""
    generator = np.random.default_rng([rows, features, outputs])
    x = generator.standard_normal((rows + test_rows, features))
    used = min(features, 10)
    phases = x[:, :used] @ generator.normal(0, 1.2 / np.sqrt(used), (used, 6)) + np.arange(6)
    y = np.sin(phases) @ generator.standard_normal((6, outputs))
    y += y.std(0) * generator.normal(0, 0.1, y.shape)
    y /= np.sqrt(np.mean(y[:rows] ** 2, axis=0))
    y = y[:, 0] if outputs == 1 else y
    return Split(x[:rows], y[:rows], x[rows:], y[rows:])
