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


def project(block: Array, targets: Array, cutoff: float = 1e-6) -> Array:
    """Least squares of least norm, without the singular values under `cutoff` times the largest."""
    eigenvalues, eigenvectors = np.linalg.eigh(block.T @ block)
    kept = eigenvalues > cutoff**2 * eigenvalues[-1]
    basis = eigenvectors[:, kept]
    solution: Array = basis @ (basis.T @ (block.T @ targets) / eigenvalues[kept, None])
    return solution


def learn(
    kernel: Array, y: Array, iterations: int, atoms_per_step: int, orthogonal: bool = False
) -> tuple[list[int], Array]:
    """RPSGLA, or OSGLA if `orthogonal`, with a column of y for each output.

    Returns the columns of the kernel, as first chosen, and their coefficients.
    """
    norms = np.sqrt(np.einsum("ij,ij->j", kernel, kernel))
    coefficients, fitted = np.zeros((len(norms), y.shape[1])), np.zeros_like(y)
    chosen: dict[int, None] = {}
    for _ in range(iterations):
        scores = np.linalg.norm((y - fitted).T @ kernel, axis=0) / norms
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
            scale = np.vecdot(y.T, fitted.T) / np.vecdot(fitted.T, fitted.T)
            coefficients *= scale
            fitted *= scale
    return list(chosen), (coefficients / norms[:, None])[list(chosen)]


def pursue(dictionary: Array, signals: Array, iterations: int, method: str) -> Array:
    """PGA, RGA with a radius of 10, GAFR or RPGA on unit atoms. Returns the codes of all signals."""
    codes, fitted = np.zeros((signals.shape[1], dictionary.shape[1])), np.zeros_like(signals.T)
    each = np.arange(len(codes))
    for k in range(1, iterations + 1):
        residual = signals.T - fitted
        products = residual @ dictionary
        best = np.abs(products).argmax(1)
        atoms, along, carry = dictionary.T[best], products[each, best], np.ones(len(codes))
        if method == "rga" and k > 1:
            along, carry = 10 / k * np.sign(along), carry - 1 / k
        if method == "gafr" and k > 1:
            squared, overlap, missed = (np.vecdot(fitted, other) for other in (fitted, atoms, residual))
            along = (along - overlap * missed / squared) / (1 - overlap**2 / squared)
            carry += (missed - along * overlap) / squared
        fitted = carry[:, None] * fitted + along[:, None] * atoms
        if method == "rpga":
            carry = np.vecdot(signals.T, fitted) / np.vecdot(fitted, fitted)
            along, fitted = carry * along, carry[:, None] * fitted
        if method != "pga":
            codes *= carry[:, None]
        codes[each, best] += along
    return codes.T
