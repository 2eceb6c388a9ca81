"""Measures a GPU's ceilings, then times the CUDA backend beside PyTorch and any other installed peers."""

import argparse
import importlib.util
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from library import Library
from race import Results, Work, measure

Tensor = Any


class Comparison:
    def __init__(self, build: Path, output: Path, rehearsal: bool) -> None:
        self.library = Library(build, on_gpu=not rehearsal)
        self.results = Results(output)
        self.cpu_library = Library(build)
        self.device = "cpu" if rehearsal else "cuda"
        self.shrink = 500 if rehearsal else 1

    def random(self, *shape: int, dtype: Any = torch.float32) -> Tensor:
        return torch.randn(shape, dtype=dtype, device=self.device)

    def waited(self, work: Work) -> Work:
        def call() -> Any:
            result = work()
            if self.device == "cuda":
                torch.cuda.synchronize()
            return result

        return call

    def ceilings(self) -> None:
        source = self.random(2**30 // self.shrink)
        target = torch.empty_like(source)
        seconds, _ = measure(self.waited(lambda: target.copy_(source)), budget=0.5)
        self.results.add("ceiling, copy", bytes_per_second=2 * source.nbytes / seconds)
        for dtype in (torch.float32, torch.float64):
            self.gemm_ceiling(self.random(*[max(8192 // self.shrink, 256)] * 2, dtype=dtype))

    def gemm_ceiling(self, square: Tensor) -> None:
        seconds, _ = measure(self.waited(lambda: square @ square), budget=0.5)
        self.results.add(f"ceiling, GEMM, {square.dtype}", flops=2 * len(square) ** 3 / seconds)

    def product(self, rows: int, features: int, symmetric: bool) -> None:
        rows, gamma = rows // self.shrink, 0.5 / features
        x, v = self.random(rows, features), self.random(rows, 1)
        z = x if symmetric else self.random(rows, features)
        peers = {"tiled PyTorch": lambda: torch.cat([tile @ v for tile in kernel_tiles(x, z, gamma)])}
        if importlib.util.find_spec("pykeops"):
            from pykeops.torch import LazyTensor

            peers["KeOps"] = lambda: (-gamma * LazyTensor(x[:, None]).sqdist(LazyTensor(z[None]))).exp() @ v
            peers["KeOps"]()  # Compiles the formula.
        name = f"kernel_product, single, {rows} x {rows}, d = {features}{', symmetric' if symmetric else ''}"
        out = torch.empty_like(v)
        self.results.race(
            name,
            {"C++": lambda: self.library.kernel_product(x, z, v, out, gamma=gamma)},
            {peer: self.waited(work) for peer, work in peers.items()},
            tolerance=1e-3,
        )

    def top(self, count: int = 32) -> None:
        scores = self.random(1_000_000 // self.shrink, dtype=torch.float64)
        self.results.race(
            f"top_indices, {count} of {len(scores)}",
            {"C++": lambda: self.library.top_indices(scores, count)},
            {"torch.topk": lambda: torch.topk(scores, count).indices.cpu().numpy()},
            tolerance=0,
        )

    def problem(self, rows: int, features: int = 8) -> tuple[Tensor, Tensor]:
        x = self.random(rows // self.shrink, features, dtype=torch.float64)
        return x, torch.sin(x[:, 0] + x[:, 1]) * x[:, 2]

    def fit_rpsgla(self, x: Tensor, y: Tensor, iterations: int, **settings: Any) -> Any:
        settings |= {"method": "rpsgla", "gamma": 1.04 / x.shape[1], "atoms_per_step": 32, "clip": False}
        return np.float64(
            self.library.fit(x, y, max_iterations=iterations, fit_intercept=False, **settings).train_rmse
        )

    def stored_sweeps(self, rows: int, features: int = 32) -> None:
        x, y = self.problem(rows, features)
        self.results.race(
            f"RPSGLA by storage, {len(x)} rows, d = {features}, 100 iterations",
            {
                storage: partial(self.fit_rpsgla, x, y, 100, storage=storage)
                for storage in ("auto", "recomputed", "stored_half", "stored_single")
            },
            {},
            tolerance=1e-6,
        )

    def rpsgla(self, rows: int, iterations: int) -> None:
        x, y = self.problem(rows)
        self.results.race(
            f"RPSGLA, {len(x)} rows, d = 8, s = 32, {iterations} iterations",
            {"C++": lambda: self.fit_rpsgla(x, y, iterations)},
            {"PyTorch": lambda: torch_rpsgla(x, y, 0.13, 32, iterations).cpu().numpy()},
            tolerance=0.1,  # The peer selects in single precision, so its path may part from the exact one.
        )

    def large_rpsgla(self, rows: int, iterations: int) -> None:
        x, y = self.problem(rows)
        seconds, _ = measure(lambda: self.fit_rpsgla(x, y, iterations))
        self.results.add(
            f"RPSGLA, {len(x)} rows, d = 8, s = 32, {iterations} iterations", ours={"C++": seconds}
        )

    def streams(self) -> None:
        """Beside our own CPU backend, on rows in host memory."""
        generator, scale = np.random.default_rng(0), 1 if self.shrink == 1 else 20
        x = generator.standard_normal((20_000 // scale, 20))
        y, wide = np.sin(x[:, 0]), generator.standard_normal((4000 // scale, 4000 // scale))

        def race(name: str, work: Callable[[Library], Any]) -> None:
            ours, theirs = partial(work, self.library), partial(work, self.cpu_library)
            self.results.race(name, {"C++": ours}, {"our CPU backend": theirs}, tolerance=1e-4)

        def learn(library: Library, **settings: Any) -> Any:
            return library.stream(x, y, np.empty_like(y), gamma=0.025, **settings)

        race(f"ftl, {len(x)} rows, b = 1000", partial(learn, method="ftl", budget=1000 // scale, drift=0))
        race(
            f"sokr, {len(x)} rows, b = 4000, c = 128",
            partial(learn, method="sokr", budget=4000 // scale, sketch_size=128),
        )
        race(
            "Frequent Directions, 8000 rows, d = 4000, c = 128",
            lambda library: np.float64(library.sketch(np.vstack([wide] * 2), 128)),
        )

    def auto(self, rows: int, features: int = 10, centers: int = 2048) -> None:
        """The peer's gamma is the best of three, and the search is not timed."""
        x = self.random(rows // self.shrink + 10_000, features, dtype=torch.float64)
        clean = (
            torch.sin(x[:, 0] + x[:, 1]) * x[:, 2] + torch.cos(2 * x[:, 3]) + x[:, 4] * x[:, 5:].sum(1).tanh()
        )
        x, test_x, y = x[10_000:], x[:10_000], (clean + torch.randn_like(clean) / 10)[10_000:]

        def error(predictions: Tensor) -> float:
            return float((predictions - clean[:10_000]).square().mean().sqrt())

        def nystroem(gamma: float, count: int) -> float:
            return error(torch_nystroem(x[:count], y[:count], gamma, centers, test_x))

        gamma = min((0.02, 0.05, 0.1), key=lambda gamma: nystroem(gamma, 100_000))

        def ours(limit: int) -> float:
            self.library.fit(x, y, max_centers=limit)
            return error(self.library.predict(test_x, torch.empty_like(test_x[:, 0])))

        self.results.race(
            f"auto, {len(x)} rows, d = {features}",
            {f"up to {limit} centers": partial(ours, limit) for limit in (centers, 64)},
            {"PyTorch Nystroem": lambda: nystroem(gamma, len(x))},
            tolerance=None,
        )

    def oga(self, signals: int, atoms: int = 32) -> None:
        """Both sides return their coefficients as a dense matrix on the host."""
        if not importlib.util.find_spec("orthogonal_matching_pursuit_gpu"):
            return
        from orthogonal_matching_pursuit_gpu import run_omp

        dictionary = self.random(256, 1024, dtype=torch.float64)
        y = self.random(signals // self.shrink, 256, dtype=torch.float64)
        self.results.race(
            f"OGA, 256 x 1024, {atoms} atoms, {len(y)} signals",
            {"C++": lambda: self.library.sparse_code(dictionary, y.T, atoms)[0].T},
            {
                "orthogonal-matching-pursuit-gpu": lambda: (
                    run_omp(dictionary, y, atoms, tol=None, fit_intercept=False).cpu().numpy()
                )
            },
            tolerance=1e-9,
        )


def kernel_tiles(x: Tensor, z: Tensor, gamma: float) -> Iterator[Tensor]:
    """The Gaussian matrix, a gigabyte of rows at a time, each by one GEMM and one exponential."""
    left = torch.cat([2 * gamma * x, -gamma * x.square().sum(1, True), torch.ones_like(x[:, :1])], 1)
    right = torch.cat([z, torch.ones_like(z[:, :1]), -gamma * z.square().sum(1, True)], 1)
    for rows in left.split(max(2**28 // len(z), 1)):
        yield (rows @ right.T).exp_()


def torch_rpsgla(x: Tensor, y: Tensor, gamma: float, atoms_per_step: int, iterations: int) -> Tensor:
    """Returns the training RMSE."""
    single, fitted = x.float(), torch.zeros_like(y)
    norms = torch.cat([tile.norm(dim=1) for tile in kernel_tiles(single, single, gamma)])
    for _ in range(iterations):
        residual = (y - fitted).float()
        scores = torch.cat([tile @ residual for tile in kernel_tiles(single, single, gamma)]).abs() / norms
        block = torch.cat(list(kernel_tiles(x, x[scores.topk(atoms_per_step).indices], gamma)))
        block /= block.norm(dim=0)
        eigenvalues, eigenvectors = torch.linalg.eigh(block.T @ block)
        inverse = torch.where(eigenvalues > 1e-12 * eigenvalues[-1], 1 / eigenvalues, 0)
        fitted += block @ (eigenvectors @ (inverse * (eigenvectors.T @ (block.T @ (y - fitted)))))
        fitted *= y @ fitted / (fitted @ fitted)
    return (y - fitted).square().mean().sqrt()


def torch_nystroem(x: Tensor, y: Tensor, gamma: float, centers: int, test_x: Tensor) -> Tensor:
    """Ridge regression on the first rows as centers, by the normal equations. Returns the predictions."""
    z = x[:centers]
    gram, moments = 1e-3 * torch.cat(list(kernel_tiles(z, z, gamma))), torch.zeros_like(z[:, 0])
    first = 0
    for tile in kernel_tiles(x, z, gamma):
        gram.addmm_(tile.T, tile)
        moments.addmv_(tile.T, y[first : first + len(tile)])
        first += len(tile)
    coefficients = torch.linalg.solve(gram, moments)
    return torch.cat([tile @ coefficients for tile in kernel_tiles(test_x, z, gamma)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, or an unpacked bundle")
    parser.add_argument("output", type=Path, help="the JSON file to write")
    parser.add_argument("--rehearse", action="store_true", help="run small problems on the CPU instead")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    comparison = Comparison(arguments.build, arguments.output, arguments.rehearse)
    comparison.ceilings()
    comparison.top()
    comparison.stored_sweeps(65_536)
    for symmetric in (False, True):
        comparison.product(1_000_000, 3, symmetric)
    for features in (32, 128, 512):
        comparison.product(100_000, features, symmetric=False)
    comparison.oga(5000)
    comparison.rpsgla(100_000, iterations=100)
    comparison.large_rpsgla(1_000_000, iterations=20)
    comparison.auto(10_000_000)
    comparison.streams()


if __name__ == "__main__":
    main()
