"""The greedy learning algorithms in plain NumPy, on a stored kernel matrix.

It shares nothing with the library, so it serves as both the independent check and the peer to beat.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def gaussian(x: Array, z: Array, gamma: float) -> Array:
    matrix: Array = (2 * gamma * x) @ z.T
    matrix -= gamma * (x * x).sum(1)[:, None]
    matrix -= gamma * (z * z).sum(1)
    return np.exp(matrix, out=matrix)


def project(block: Array, vector: Array, cutoff: float = 1e-6) -> Array:
    """Least squares of least norm, without the singular values under `cutoff` times the largest."""
    eigenvalues, eigenvectors = np.linalg.eigh(block.T @ block)
    kept = eigenvalues > cutoff**2 * eigenvalues[-1]
    solution: Array = eigenvectors[:, kept] @ (
        eigenvectors[:, kept].T @ (block.T @ vector) / eigenvalues[kept]
    )
    return solution


def learn(
    kernel: Array, y: Array, iterations: int, atoms_per_step: int, orthogonal: bool = False
) -> tuple[list[int], Array]:
    """RPSGLA, or OSGLA if `orthogonal`. Returns the columns, as first chosen, and their coefficients."""
    norms = np.sqrt(np.einsum("ij,ij->j", kernel, kernel))
    coefficients, fitted = np.zeros(len(norms)), np.zeros(len(y))
    chosen: dict[int, None] = {}
    for _ in range(iterations):
        scores = np.abs((y - fitted) @ kernel) / norms
        if orthogonal:
            scores[list(chosen)] = -1
        atoms = sorted(np.argsort(-scores, kind="stable")[:atoms_per_step].tolist())
        chosen.update(dict.fromkeys(atoms))
        if orthogonal:
            atoms = list(chosen)
            block = kernel[:, atoms] / norms[atoms]
            coefficients[atoms] = project(block, y)
            fitted = block @ coefficients[atoms]
        else:
            block = kernel[:, atoms] / norms[atoms]
            step = project(block, y - fitted)
            coefficients[atoms] += step
            fitted += block @ step
            scale = y @ fitted / (fitted @ fitted)
            coefficients *= scale
            fitted *= scale
    return list(chosen), (coefficients / norms)[list(chosen)]
