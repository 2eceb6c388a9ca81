"""Greedy approximation on an explicit dictionary, whose atoms are its columns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.utils import Bunch

from . import _core
from ._arrays import Array, Floats, as_floats, lend
from ._sessions import session


def sparse_code(
    D: Array,
    Y: Array,
    method: str = "oga",
    *,
    max_atoms: int | None = None,
    atoms_per_step: int | None = None,
    max_iterations: int | None = None,
    tolerance: float | None = None,
    radius: float | None = None,
    weakness: float | Sequence[float] | None = None,
    cutoff: float | None = None,
    return_summaries: bool = False,
    device: str = "auto",
    threads: int | None = None,
    memory_budget: int | None = None,
) -> Any:
    """Sparse coefficients C, of atoms x signals, such that D @ C is near Y. A 1-D Y is one signal.

    Parameters
    ----------
    method : {"oga", "osga", "pga", "rga", "gafr", "rpga", "rrga", "rpsga"}
        "oga" is orthogonal matching pursuit. Atoms may have any norm.
    max_atoms, max_iterations, tolerance
        Stop at this many distinct atoms, this many steps, or |residual| <= tolerance * |signal|.
    atoms_per_step : int
        For "osga" and "rpsga": by default 4.
    radius : float
        For "rga": at least the 1-norm of some coefficients, on normalized atoms, that give the signal.
    weakness, cutoff
        The paper's t, and the least singular value of a projection.
    return_summaries : bool
        Also return, for each signal, its `support`, `residual_norms` and `stop_reason`.
    """
    dictionary, signals = as_floats(D, "D", (2,)), as_floats(Y, "Y")
    out = np.zeros((dictionary.shape[1], signals.shape[1] if signals.ndim == 2 else 1), order="F")
    where = session(device, threads, memory_budget, dictionary, signals)
    summaries = _core.sparse_code(
        where, locals(), lend(dictionary), lend(signals), out, bool(return_summaries)
    )
    coefficients = out if signals.ndim == 2 else out[:, 0]
    return (coefficients, [Bunch(**each) for each in summaries]) if return_summaries else coefficients


def sparse_minimize(
    D: Array,
    objective: Callable[[Floats], tuple[float, Floats]],
    method: str = "rpsga",
    *,
    max_atoms: int | None = None,
    atoms_per_step: int | None = None,
    max_iterations: int | None = None,
    tolerance: float | None = None,
    weakness: float | Sequence[float] | None = None,
    cutoff: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory_budget: int | None = None,
) -> Bunch:
    """RPSGA(co): minimizes a convex objective(D @ c), which returns its value and gradient, over sparse c.

    Returns the `coefficients`, `support`, `objectives`, `residual_norms` (of the gradient) and `stop_reason`.
    The settings are those of `sparse_code`; the method is "rpsga" or "rpga".
    """
    dictionary = as_floats(D, "D", (2,))
    out = np.zeros((dictionary.shape[1], 1))
    own_session = _core.Session(locals())  # The objective may call the library.
    summary = _core.sparse_minimize(own_session, locals(), lend(dictionary), objective, out)
    return Bunch(coefficients=out[:, 0], **summary)


def coherence(D: Array, *, device: str = "auto") -> float:
    """The largest |<a, b>| between two normalized atoms, unless one is the negative of the other."""
    return _core.coherence(session(device, None, None, D), lend(as_floats(D, "D", (2,))))


def admissible_atoms_per_step(coherence: float) -> int:
    """The largest s for which the error bound of "rpsga" holds."""
    return _core.admissible_atoms_per_step(coherence)


def error_constant(atoms_per_step: int, coherence: float, weakness: float = 1) -> float:
    """C, such that k steps of "rpsga" on the signal D @ c leave |r| <= C |c|_1 / sqrt(s (k + 1))."""
    return _core.error_constant(atoms_per_step, coherence, weakness)
