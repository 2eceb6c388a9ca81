"""Sparse coding on random dictionaries."""

from typing import Any

import numpy as np
import spams
from sklearn.linear_model import orthogonal_mp

import greedy_cuda
import numpy_greedy
from arena import Arena
from numpy_greedy import Array
from race import Work


def unit_columns(rows: int, count: int) -> Array:
    columns = np.asfortranarray(np.random.default_rng([rows, count]).standard_normal((rows, count)))
    columns /= np.linalg.norm(columns, axis=0)
    return columns


def race_codes(arena: Arena, method: str, rows: int, atoms: int, steps: int, count: int) -> dict[str, float]:
    """SPAMS takes the atom that lowers the residual most, so outcomes are residual norms, and not codes."""
    dictionary, signals = unit_columns(rows, atoms), unit_columns(rows, count)
    settings: dict[str, Any] = {"method": method, "max_iterations": steps} | (
        {"radius": 10} if method == "rga" else {}
    )

    def one_by_one() -> Array:
        codes = np.zeros((atoms, count))
        for i in range(count):
            chosen, values = numpy_greedy.learn(dictionary, signals[:, [i]], steps, 4, method == "osga")
            codes[chosen, i] = values[:, 0]
        return codes

    peers: dict[str, Work] = {"NumPy": lambda: numpy_greedy.pursue(dictionary, signals, steps, method)}
    if method in ("osga", "rpsga"):
        peers = {"NumPy": one_by_one}
    if method == "oga":
        peers = {
            "scikit-learn": lambda: orthogonal_mp(
                dictionary, signals, n_nonzero_coefs=steps, precompute=count > 100
            ),
            "SPAMS": lambda: spams.omp(signals, dictionary, L=steps, numThreads=arena.threads),
        }
    return arena.results.race(
        f"{method}, {rows:,} x {atoms:,}, {steps} steps, {count:,} signal{'s' * (count > 1)}",
        {
            "C++": lambda: arena.library.sparse_code(dictionary, signals, **settings)[0],
            "Python": lambda: greedy_cuda.sparse_code(dictionary, signals, device="cpu", **settings),
        },
        peers,
        tolerance=0.1 if method == "oga" else 1e-9,
        outcome=lambda codes: np.linalg.norm(dictionary @ codes.reshape(atoms, count) - signals),
    )


def race_coherence(arena: Arena, rows: int, atoms: int) -> None:
    dictionary = unit_columns(rows, atoms)

    def numpy_coherence() -> Any:
        unit = dictionary / np.linalg.norm(dictionary, axis=0)
        np.fill_diagonal(gram := unit.T @ unit, 0)
        return max(gram.max(), -gram.min())

    arena.results.race(
        f"coherence, {rows:,} x {atoms:,}",
        {
            "C++": lambda: arena.library.theory(dictionary, 1)[0],
            "Python": lambda: greedy_cuda.coherence(dictionary, device="cpu"),
        },
        {"NumPy": numpy_coherence},
        tolerance=1e-12,
        outcome=np.float64,
        ceiling=arena.least_seconds(rows * atoms**2 / 2),
    )


def race_minimize(arena: Arena, rows: int, atoms: int, steps: int) -> None:
    """On a squared distance, where RPSGA(co) takes the steps of RPSGA. The peer needs no searches."""
    dictionary, signal = unit_columns(rows, atoms), unit_columns(rows, 1)[:, 0]

    def objective(point: Array) -> tuple[float, Array]:
        return float((gap := point - signal) @ gap / 2), gap

    def by_numpy() -> Any:
        chosen, values = numpy_greedy.learn(dictionary, signal[:, None], steps, 4, orthogonal=False)
        return np.linalg.norm(dictionary[:, chosen] @ values[:, 0] - signal)

    arena.results.race(
        f"sparse_minimize, {rows:,} x {atoms:,}, {steps} steps",
        {
            "Python": lambda: greedy_cuda.sparse_minimize(
                dictionary, objective, max_iterations=steps, device="cpu"
            ).residual_norms[-1]
        },
        {"NumPy": by_numpy},
        tolerance=1e-9,
        outcome=np.float64,
    )


def race_all(arena: Arena) -> None:
    seconds = race_codes(arena, "oga", 256, 1024, 32, 200 if arena.brief else 2000)
    arena.judge_speedup("OGA", seconds, "scikit-learn", 20, None)
    arena.judge_speedup("OGA", seconds, "SPAMS", 1, 2)
    for shape in ((64, 256, 8, 10_000), (256, 1024, 32, 1), (20, 50, 4, 1), (2000, 8000, 50, 8)):
        race_codes(arena, "oga", *shape)
    for method in () if arena.brief else ("osga", "rpsga", "pga", "rga", "gafr", "rpga"):
        race_codes(arena, method, 128, 512, 12, 300)
    race_coherence(arena, 256, 4096)
    race_minimize(arena, 1000, 4000, 30)
