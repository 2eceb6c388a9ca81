"""Regression sets from Trefor Evans's uci_datasets."""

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
