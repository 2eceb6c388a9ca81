"""The online learners in plain NumPy, a row at a time and straight from their definitions.

They use eigenvector features and keep q, where the library uses Cholesky features and block forms.
Each learner gets the feature rows, of which the first `start` are the landmarks, and returns its predictions
for the others.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from numpy_greedy import Array, gaussian


class FrequentDirections:
    def __init__(self, columns: int, size: int, capacity: int) -> None:
        self.size, self.shrinkage = size, 0.0
        self._buffer, self._count = np.zeros((capacity, columns)), 0

    @property
    def rows(self) -> Array:
        return self._buffer[: self._count]

    def add(self, rows: Array) -> None:
        while len(rows):
            taken, rows = (
                np.split(rows, [len(self._buffer) - self._count]) if len(rows) > 1 else (rows, rows[:0])
            )
            self._buffer[self._count : self._count + len(taken)] = taken
            self._count += len(taken)
            if self._count == len(self._buffer):
                _, values, directions = np.linalg.svd(self._buffer, full_matrices=False)
                self._count, floor = self.size - 1, values[self.size - 1] ** 2
                self._buffer[: self._count] = (
                    np.sqrt(values[: self._count, None] ** 2 - floor) * directions[: self._count]
                )
                self.shrinkage += floor


def nogd(features: Array, y: Array, start: int, w: Array) -> list[float]:
    predictions = []
    for phi, target in zip(features[start:], y[start:], strict=True):
        predictions.append(phi @ w)
        w = w + 0.3 * (target - predictions[-1]) * phi
    return predictions


def fokr(features: Array, y: Array, start: int, w: Array) -> list[float]:
    curvature, q, predictions = features[:start].T @ features[:start], y[:start] @ features[:start], []
    for t, phi in enumerate(features[start:], start):
        predictions.append(phi @ w)
        curvature += np.outer(phi, phi)
        q += y[t] * phi
        w = w - (curvature @ w - q) / (t + 1)
    return predictions


def sokr(
    features: Array, y: Array, start: int, w: Array, size: int, step: float = 1, published: bool = False
) -> list[float]:
    sketch = FrequentDirections(len(w), size, size if published else 2 * size)
    q, predictions = np.zeros_like(w), []

    def curvature_times_w() -> Any:
        return sketch.rows.T @ (sketch.rows @ w) + (0 if published else np.sqrt(sketch.shrinkage)) * w

    for t, phi in enumerate(features):
        unshrunk = curvature_times_w() + phi * (phi @ w)
        sketch.add(phi[None])
        q = q + y[t] * phi
        if not published:
            q = q + curvature_times_w() - unshrunk
        if t >= start:
            predictions.append(phi @ w)
            w = w - step / (t + 1) * (curvature_times_w() - q)
    return predictions


def sketched_ftl(features: Array, y: Array, start: int, w: Array, size: int) -> list[float]:
    sketch, predictions = FrequentDirections(len(w), size, 2 * size), []
    sketch.add(features[:start])
    for phi, target in zip(features[start:], y[start:], strict=True):
        ridge = 0.1 + np.sqrt(sketch.shrinkage) / 4
        gain = np.linalg.solve(sketch.rows.T @ sketch.rows + ridge * np.eye(len(w)), phi)
        predictions.append(phi @ w)
        w = w + gain * (target - predictions[-1]) / (1 + phi @ gain)
        sketch.add(phi[None])
    return predictions


def ftl(features: Array, y: Array, start: int, w: Array, block: int = 32) -> list[float]:
    """Recursive least squares, in blocks. It takes any number of outputs."""
    covariance = np.linalg.inv(features[:start].T @ features[:start] + 0.1 * np.eye(len(w)))
    w, predictions = covariance @ (features[:start].T @ y[:start]), []
    for first in range(start, len(y), block):
        rows = features[first : first + block]
        gains, before = rows @ covariance, rows @ w
        factor = np.linalg.cholesky(gains @ rows.T + np.eye(len(rows)))
        solved = np.linalg.solve(factor, np.column_stack([y[first : first + block] - before, gains]))
        errors, whitened = solved[:, : -len(w)].reshape(before.shape), solved[:, -len(w) :]
        predictions += list(before + np.tril(factor, -1) @ errors)
        w, covariance = w + whitened.T @ errors, covariance - whitened.T @ whitened
    return predictions


def run(
    learner: Callable[..., list[float]], x: Array, y: Array, budget: int, gamma: float, **options: Any
) -> Array:
    """The predictions after the first `budget` rows, which become the landmarks."""
    kernel, coefficients = gaussian(x, x[:budget], gamma), np.zeros_like(y[:budget])
    for t in range(budget):
        coefficients[t] = 0.5 * (y[t] - kernel[t] @ coefficients)
    eigenvalues, eigenvectors = np.linalg.eigh(kernel[:budget])
    roots = np.sqrt(eigenvalues)
    return np.array(
        learner(
            kernel @ (eigenvectors / roots), y, budget, (eigenvectors * roots).T @ coefficients, **options
        )
    )
