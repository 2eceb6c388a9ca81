"""Kernel matrices, kernel products and top-s."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gpytorch.kernels import MaternKernel, RBFKernel
from pykeops.numpy import LazyTensor
from sklearn.metrics.pairwise import euclidean_distances, polynomial_kernel, rbf_kernel

import greedy_cuda
from arena import Arena, shape_name
from numpy_greedy import Array, gaussian
from race import Work

# Of r = |x - z| / length scale, in d dimensions.
PROFILES: dict[str, Callable[[Array, int], Any]] = {
    "matern12": lambda r, d: np.exp(-r),
    "matern32": lambda r, d: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r),
    "matern52": lambda r, d: (1 + r * (5**0.5 + 5 / 3 * r)) * np.exp(-(5**0.5) * r),
    "inverse-multiquadric": lambda r, d: 1 / np.sqrt(1 + r * r),
    "wendland": lambda r, d: np.maximum(1 - r, 0) ** (p := max(4, d // 2 + 3)) * (1 + p * r),
    "multiscale": lambda r, d: sum(np.exp(-r * r / (2 * 10**k)) for k in range(3)) / 3,
}
KERNELS = ("gaussian", "polynomial", "cosine", *PROFILES)


def profile_cost(dtype: str) -> int:
    """The multiply-adds that the ceiling allows for an exponential."""
    return 8 if dtype == "float32" else 14


def points(rows: int, features: int, dtype: str) -> Array:
    return np.random.default_rng([rows, features]).standard_normal((2, rows, features)).astype(dtype)


def matrix_peers(kernel: str, x: Array, z: Array, gamma: float) -> dict[str, Work]:
    length = (2 * gamma) ** -0.5
    if kernel == "gaussian":
        peers: dict[str, Work] = {"scikit-learn": lambda: rbf_kernel(x, z, gamma=gamma)}
        module = RBFKernel().double().initialize(lengthscale=length)
    elif kernel == "polynomial":
        return {"scikit-learn": lambda: polynomial_kernel(x, z, 3, gamma)}
    elif kernel == "cosine":
        return {"NumPy": lambda: np.cos(gamma * x @ z.T)}
    else:
        peers = {"NumPy": lambda: PROFILES[kernel](euclidean_distances(x / length, z / length), x.shape[1])}
        if not kernel.startswith("matern"):
            return peers
        module = MaternKernel(int(kernel[-2]) / 2).double().initialize(lengthscale=length)
    tensors = torch.from_numpy(x), torch.from_numpy(z)
    module.requires_grad_(False).to(tensors[0].dtype)
    return {**peers, "GPyTorch": lambda: module(*tensors).to_dense().numpy()}


def race_matrix(arena: Arena, kernel: str, rows: int, features: int, dtype: str) -> dict[str, float]:
    x, z = points(rows, features, dtype)
    settings: dict[str, Any] = {"kernel": kernel, "gamma": (0.1 if kernel == "wendland" else 0.5) / features}
    return arena.results.race(
        f"kernel_matrix, {kernel}, {dtype}, {shape_name(rows, features)}",
        {
            "C++": lambda: arena.library.kernel_matrix(x, z, np.empty((rows, rows), dtype), **settings),
            "Python": lambda: greedy_cuda.kernel_matrix(x, z, device="cpu", **settings),
        },
        matrix_peers(kernel, x, z, settings["gamma"]),
        tolerance=1e-4 if dtype == "float32" else 1e-7,  # The peers' length scales have seven digits.
        outcome=lambda matrix: matrix[::7].copy(),
        ceiling=arena.least_seconds(rows**2 * (features + profile_cost(dtype)), rows**2 * x.itemsize, dtype),
    )


def race_product(arena: Arena, rows: int, features: int, outputs: int, dtype: str) -> dict[str, float]:
    name = f"kernel_product, {dtype}, {shape_name(rows, features, outputs)}"
    (x, z), v, gamma = points(rows, features, dtype), points(rows, outputs, dtype)[0], 0.5 / features

    def keops(count: int = rows) -> Any:
        kernel = (-gamma * LazyTensor(x[:count, None]).sqdist(LazyTensor(z[None]))).exp()
        return (kernel * LazyTensor(v[None])).sum(1, backend="CPU")

    peers: dict[str, Work] = {
        "NumPy": lambda: np.vstack([gaussian(x[i : i + 256], z, gamma) @ v for i in range(0, rows, 256)])
    }
    if dtype == "float32" and features <= 32 and outputs == 1 and arena.results.wants(name):
        keops(2)  # Compiles the formula.
        peers["KeOps"] = keops
    return arena.results.race(
        name,
        {
            "C++": lambda: arena.library.kernel_product(x, z, v, np.empty_like(v), gamma=gamma),
            "Python": lambda: greedy_cuda.kernel_product(x, z, v, gamma, device="cpu"),
        },
        peers,
        tolerance=1e-4 if dtype == "float32" else 1e-11,
        ceiling=arena.least_seconds(rows**2 * (features + profile_cost(dtype) + outputs), 0, dtype),
    )


def race_top(arena: Arena, size: int, count: int) -> None:
    scores = np.random.default_rng(size).standard_normal(size)

    def numpy_top() -> Any:
        best = np.argpartition(scores, -count)[-count:]
        return best[np.argsort(-scores[best])]

    arena.results.race(
        f"top_indices, {count:,} of {size:,}",
        {
            "C++": lambda: arena.library.top_indices(scores, count),
            "Python": lambda: greedy_cuda.top_indices(scores, count, device="cpu"),
        },
        {"NumPy": numpy_top, "PyTorch": lambda: torch.from_numpy(scores).topk(count).indices.numpy()},
        tolerance=0,
        ceiling=arena.least_seconds(0, scores.nbytes),
    )


def race_all(arena: Arena) -> None:
    for rows, features in ((100, 1), (6000, 3), (5000, 32), (3000, 256), (2000, 1000))[:: 1 + arena.brief]:
        for dtype in ("float64", "float32"):
            seconds = race_matrix(arena, "gaussian", rows, features, dtype)
            if features <= 256:
                arena.judge_speedup("kernel_matrix", seconds, "scikit-learn", 2, None)
    for kernel in () if arena.brief else KERNELS[1:]:
        race_matrix(arena, kernel, 3000, 12, "float64")
    race_matrix(arena, "matern52", 2000, 1000, "float64")

    for features in (8,) if arena.brief else (3, 8, 32):
        seconds = race_product(arena, 10_000, features, 1, "float32")
        arena.judge_speedup("kernel_product", seconds, "KeOps", 20, 50)
    for shape in ((100, 1, 1), (8000, 10, 1), (8000, 10, 50), (3000, 1000, 1), (3000, 1000, 3)):
        race_product(arena, *shape, "float64")
    race_product(arena, 8000, 100, 50, "float32")

    for size, count in ((100, 5), (10**5, 32), (10**7, 32), (10**6, 10**5)):
        race_top(arena, size, count)
