"""Times `sparse_code` beside scikit-learn and SPAMS, with outputs checked."""

import argparse
from pathlib import Path

import numpy as np
import spams
from sklearn.linear_model import orthogonal_mp

from library import Library
from numpy_greedy import Array
from race import Results


def race_oga(library: Library, results: Results, rows: int, atoms: int, sparsity: int, count: int) -> None:
    generator = np.random.default_rng(0)
    dictionary = np.asfortranarray(generator.standard_normal((rows, atoms)))
    dictionary /= np.linalg.norm(dictionary, axis=0)
    signals = np.asfortranarray(generator.standard_normal((rows, count)))
    name = f"OGA, {rows} x {atoms}, {sparsity} atoms, {count} signals"

    def ours() -> Array:
        coefficients: Array = library.sparse_code("oga", dictionary, signals, sparsity)[0]
        return coefficients

    def scikit_learn() -> Array:
        found = orthogonal_mp(dictionary, signals, n_nonzero_coefs=sparsity, precompute=count > 100)
        return np.reshape(found, (atoms, count))

    results.race(name, ours, "scikit-learn", scikit_learn, tolerance=1e-10)
    # SPAMS takes the atom that lowers the residual most, so its codes differ, and are a little better.
    results.race(name, ours, "SPAMS", lambda: spams.omp(signals, dictionary, L=sparsity), tolerance=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    build = parser.parse_args().build
    library, results = Library(build), Results(build / "compare_sparse.json")
    for shape in ((256, 1024, 32, 2000), (64, 256, 8, 20_000), (256, 1024, 32, 1), (2000, 8000, 50, 8)):
        race_oga(library, results, *shape)


if __name__ == "__main__":
    main()
