"""The building blocks of a fit. Points are rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, as_floats, lend, new_result
from ._sessions import session


def kernel_matrix(
    X: Array,
    Z: Array | None = None,
    gamma: float | None = None,
    *,
    kernel: str = "gaussian",
    length_scales: float | Sequence[float] | None = None,
    degree: int | None = None,
    offset: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory_budget: int | None = None,
) -> Array:
    """K[i, j] = kernel(X[i], Z[j]), where Z is X by default. The kernel needs `gamma` or `length_scales`.

    It is float32 if both are. If either is on the GPU it is there too, in the precision of what is there. The
    settings are `GreedyKernelRegressor`'s.
    """
    x = as_floats(X, "X", (2,))
    z = x if Z is None or Z is X else as_floats(Z, "Z", (2,))
    out = new_result((x.shape[0], z.shape[0]), x, z, keep_precision=True)
    _core.kernel_matrix(session(device, threads, memory_budget, out), locals(), lend(x), lend(z), lend(out))
    return out


def kernel_product(
    X: Array,
    Z: Array,
    V: Array,
    gamma: float | None = None,
    *,
    kernel: str = "gaussian",
    length_scales: float | Sequence[float] | None = None,
    degree: int | None = None,
    offset: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory_budget: int | None = None,
) -> Array:
    """`kernel_matrix(X, Z) @ V` without storing the matrix. If Z is X, each pair is evaluated once."""
    x, v = as_floats(X, "X", (2,)), as_floats(V, "V")
    z = x if Z is X else as_floats(Z, "Z", (2,))
    out = new_result((x.shape[0], *v.shape[1:]), x, z, v, keep_precision=True)
    _core.kernel_product(session(device, threads, memory_budget, out), locals(), *map(lend, (x, z, v, out)))
    return out


def top_indices(scores: Array, count: int, *, device: str = "auto") -> NDArray[np.int64]:
    """The positions of the `count` largest scores: largest first, and ties to the lowest position."""
    return _core.top_indices(
        session(device, None, None, scores), lend(as_floats(scores, "scores", (1,))), count
    )
