"""Times the CPU backend beside NumPy, KeOps and scikit-learn, with outputs checked."""

import argparse
from pathlib import Path

import numpy as np
from pykeops.numpy import LazyTensor
from sklearn.metrics.pairwise import rbf_kernel

from command import fit_by_command
from library import Library
from numpy_greedy import Array, gaussian, learn
from race import Results
from uci import load_split


def race_rpsgla(
    library: Library,
    results: Results,
    name: str,
    x: Array,
    y: Array,
    centers: Array | None,
    gamma: float,
    atoms: int,
    tolerance: float,
) -> None:
    def numpy_rmse() -> np.float64:
        kernel = gaussian(x if centers is None else centers, x, gamma).T  # Columns are contiguous.
        chosen, coefficients = learn(kernel, y, 100, atoms)
        return np.float64(np.sqrt(np.mean((kernel[:, chosen] @ coefficients - y) ** 2)))

    results.race(
        name, lambda: library.rpsgla(gamma, x, y, centers, atoms, 100), "NumPy", numpy_rmse, tolerance
    )


def large_fit(build: Path, results: Results, rows: int = 100_000, iterations: int = 20) -> None:
    x = np.random.default_rng(0).normal(size=(rows, 8))
    table = np.c_[x, np.sin(x[:, 0] + x[:, 1]) * x[:, 2]]
    report = fit_by_command(build, table, f"--method rpsgla --gamma 0.13 --max-iterations {iterations}")
    results.add(
        f"RPSGLA, {rows} rows, {iterations} iterations",
        seconds=report["fit_seconds"],
        pairs_per_second=iterations * rows**2 / report["fit_seconds"],
        peak_megabytes=report["peak_megabytes"],
    )


def race_product(library: Library, results: Results, rows: int, features: int) -> None:
    generator, gamma = np.random.default_rng(features), 0.5 / features
    x, z = generator.standard_normal((2, rows, features), np.float32)
    v = generator.standard_normal((rows, 1), np.float32)
    kernel = (-gamma * LazyTensor(x[:, None]).sqdist(LazyTensor(z[None]))).exp()
    results.race(
        f"kernel_product, single, {rows} x {rows}, d = {features}",
        lambda: library.kernel_product(gamma, x, z, v, np.empty_like(v)),
        "KeOps",
        lambda: (kernel * LazyTensor(v[None])).sum(1, backend="CPU"),
        tolerance=1e-4,
        pairs=rows**2,
    )


def race_matrix(library: Library, results: Results, rows: int, features: int, precision: str) -> None:
    x, z = np.random.default_rng(features).normal(size=(2, rows, features)).astype(precision)
    gamma = 0.5 / features
    results.race(
        f"kernel_matrix, {precision}, {rows} x {rows}, d = {features}",
        lambda: library.kernel_matrix(gamma, x, z, np.empty((rows, rows), precision)),
        "scikit-learn",
        lambda: rbf_kernel(x, z, gamma=gamma),
        tolerance=100 * float(np.finfo(precision).eps),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument(
        "data", type=Path, nargs="?", help="a folder with kin40k.csv.gz and kin40k.mask.csv.gz"
    )
    arguments = parser.parse_args()
    library, results = Library(arguments.build), Results(arguments.build / "compare_cpu.json")

    # This dictionary is so coherent that two paths end at errors of only the same order.
    x = np.random.default_rng(0).uniform(-1, 1, (500, 1))
    y = x[:, 0] * np.sin(np.pi * x[:, 0])
    race_rpsgla(
        library, results, "RPSGLA, the paper's problem", x, y, np.linspace(-1, 1, 200)[:, None], 1, 5, 1
    )
    if arguments.data:
        split = load_split(arguments.data, "kin40k")
        x, y = split.x[:16384], split.y[:16384]
        race_rpsgla(library, results, "RPSGLA, 16384 rows of kin40k", x, y, None, 0.13, 32, 1e-6)
    large_fit(arguments.build, results)
    for features in (3, 8, 32):
        race_product(library, results, 20_000, features)
    for rows, features in ((300, 8), (8000, 3), (8000, 32), (4000, 256)):
        for precision in ("float64", "float32"):
            race_matrix(library, results, rows, features, precision)


if __name__ == "__main__":
    main()
