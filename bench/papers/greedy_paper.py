"""The experiments and the convergence rates of the RPSGLA paper."""

import time
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.linalg import hadamard

from library import Library
from numpy_greedy import Array
from race import Results

Function = Callable[[Array], Array]

CENTERS = np.linspace(-1, 1, 200)
NOISE_VARIANCES = {"clean": 0.0, "noisy": 0.2}
REPEATS = 100


def wave(x: Array) -> Array:
    return x * np.sin(np.pi * x)


def draw_sample(function: Function, noise_variance: float, seed: int) -> tuple[Array, Array, Array]:
    """Training points, their targets, and test points."""
    generator = np.random.default_rng(seed)
    x, queries = generator.uniform(-1, 1, (2, 500))
    return x, function(x) + generator.normal(0, noise_variance**0.5, len(x)), queries


def fit_as_in_paper(library: Library, x: Array, y: Array, atoms_per_step: int, orthogonal: bool) -> None:
    method = "osgla" if orthogonal else "rpsgla"
    library.fit(
        x,
        y,
        CENTERS,
        method=method,
        gamma=1,
        atoms_per_step=atoms_per_step,
        max_iterations=100,
        fit_intercept=False,
    )


def repeat_fit(
    library: Library, function: Function, noise_variance: float, atoms_per_step: int, orthogonal: bool = False
) -> tuple[float, float]:
    """The mean test MSE and the mean seconds of a fit."""
    errors, seconds = [], []
    for seed in range(REPEATS):
        x, y, queries = draw_sample(function, noise_variance, seed)
        start = time.perf_counter()
        fit_as_in_paper(library, x, y, atoms_per_step, orthogonal)
        seconds.append(time.perf_counter() - start)
        errors.append(np.mean((library.predict(queries, np.empty_like(queries)) - function(queries)) ** 2))
    return float(np.mean(errors)), float(np.mean(seconds))


def tables(library: Library, results: Results) -> None:
    for method, atoms_per_step in (("RPGLA", 1), ("RPSGLA", 5), ("OSGLA", 5)):
        for data, variance in NOISE_VARIANCES.items():
            mse, seconds = repeat_fit(library, wave, variance, atoms_per_step, method == "OSGLA")
            results.add(f"{method}, {data}", test_mse=mse, seconds=seconds)


def draw_fits(library: Library, path: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
    grid = np.linspace(-1, 1, 400)
    for panel, (data, variance) in zip(panels, NOISE_VARIANCES.items(), strict=True):
        x, y, _ = draw_sample(wave, variance, 0)
        fit_as_in_paper(library, x, y, 5, orthogonal=False)
        panel.plot(x, y, ".", markersize=2, label="samples")
        panel.plot(grid, library.predict(grid, np.empty_like(grid)), label="RPSGLA")
        panel.set(title=f"x sin(pi x), {data}", xlabel="x")
    panels[0].legend()
    figure.savefig(path)


def draw_sweep(library: Library, results: Results, path: Path) -> None:
    figure, (errors, times) = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
    sizes = range(1, 11)
    for data, variance in NOISE_VARIANCES.items():
        mse, seconds = np.transpose([repeat_fit(library, np.square, variance, s) for s in sizes])
        results.add(
            f"Sweep of s, {data}", best_s=sizes[int(mse.argmin())], test_mse=[float(f"{e:.3g}") for e in mse]
        )
        errors.semilogy(sizes, mse, "o-", label=data)
        times.plot(sizes, 1e3 * seconds, "o-")
    errors.set(xlabel="s", ylabel="test MSE on x^2")
    errors.legend()
    times.set(xlabel="s", ylabel="milliseconds a fit", ylim=0)
    figure.savefig(path)


def draw_rates(library: Library, results: Results, path: Path, rows: int = 1024, s: int = 4) -> None:
    """The worst residual over signals whose coefficients have a 1-norm of 1, and from 1 to all atoms."""
    dictionary = np.c_[np.eye(rows), hadamard(rows) / rows**0.5]
    generator = np.random.default_rng(0)
    sizes = np.unique(np.geomspace(1, 2 * rows, 120).astype(int))
    coefficients = np.zeros((2 * rows, len(sizes)))
    for column, size in enumerate(sizes):
        coefficients[generator.permutation(2 * rows)[:size], column] = generator.choice([-1, 1], size) / size
    signals = dictionary @ coefficients

    figure, panel = plt.subplots(figsize=(6, 3.8), layout="constrained")
    steps = np.arange(1, 65)
    coherence, constant = library.theory(dictionary, s)
    bound = constant / np.sqrt(s * (steps + 1))
    for method in ("pga", "rga", "gafr", "rpga", "oga", "rpsga", "osga"):
        per_step = s if method in ("rpsga", "osga") else 1
        settings = {"method": method, "atoms_per_step": per_step} | ({"radius": 1} if method == "rga" else {})
        worst = library.sparse_code(dictionary, signals, len(steps), **settings)[1][1:].max(1)
        slope = np.polyfit(np.log(steps[7:]), np.log(worst[7:]), 1)[0]
        results.add(f"Rate of {method}", exponent=float(slope), last_residual=float(worst[-1]))
        panel.loglog(steps, worst, label=method.upper() + (f", s = {s}" if per_step > 1 else ""))
        if method == "rpsga":
            results.add(
                "Corollary 1", coherence=coherence, constant=constant, share=float((worst / bound).max())
            )
    panel.loglog(steps, bound, "k--", label="Corollary 1")
    panel.set(xlabel="iteration", ylabel="worst residual norm")
    figure.legend(loc="outside right center")
    figure.savefig(path)
