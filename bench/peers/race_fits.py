"""The paper's methods, and what a fitted model does."""

from typing import Any

import numpy as np
from scipy.linalg import solve
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from arena import Arena, shape_name
from greedy_cuda import GreedyKernelRegressor, load
from numpy_greedy import Array, gaussian, learn
from problems import generate, load_split
from race import Work

PLAIN: dict[str, Any] = {"fit_intercept": False, "clip": False}


def race_pursuit(
    arena: Arena,
    data: str,
    x: Array,
    y: Array,
    tolerance: float,
    centers: Array | None = None,
    **settings: Any,
) -> dict[str, float]:
    """Each side's outcome is its training RMSE."""
    settings |= PLAIN
    method, atoms, iterations = settings["method"], settings["atoms_per_step"], settings["max_iterations"]
    files = arena.table(x, y) + ([] if centers is None else ["--centers", arena.save("centers", centers)])

    def numpy_rmse() -> Any:
        kernel = gaussian(
            x if centers is None else centers, x, settings["gamma"]
        ).T  # Columns are contiguous.
        targets = y.reshape(len(y), -1)
        chosen, coefficients = learn(kernel, targets, iterations, atoms, orthogonal=method == "osgla")
        return np.sqrt(np.mean((kernel[:, chosen] @ coefficients - targets) ** 2))

    model = GreedyKernelRegressor(centers=centers, device="cpu", **settings)
    return arena.results.race(
        f"{method}, {data}, s = {atoms}, {iterations} iterations",
        {
            "C++": lambda: arena.library.fit(x, y, centers, **settings).train_rmse,
            "Python": lambda: model.fit(x, y).summary_.train_rmse,
            "command": lambda: arena.command("fit", *files, **settings)["train_rmse"],
        },
        {"NumPy": numpy_rmse},
        tolerance,
        outcome=np.float64,
    )


def race_published_sizes(arena: Arena) -> None:
    # This dictionary is so coherent that two paths end at errors of only the same order.
    x = np.random.default_rng(0).uniform(-1, 1, (500, 1))
    y, centers = x[:, 0] * np.sin(np.pi * x[:, 0]), np.linspace(-1, 1, 200)[:, None]
    settings: dict[str, Any] = {"method": "rpsgla", "max_iterations": 100}
    seconds = race_pursuit(
        arena, "the paper's problem", x, y, 1, centers, gamma=1, atoms_per_step=5, **settings
    )
    arena.judge_speedup("RPSGLA on the paper's problem", seconds, "NumPy", 3, 8)
    if arena.data and not arena.brief and arena.results.wants("rpsgla, 16,384 rows of kin40k"):
        split = load_split(arena.data, "kin40k")
        x, y = split.x[:16384], split.y[:16384]
        seconds = race_pursuit(
            arena, "16,384 rows of kin40k", x, y, 1e-6, gamma=0.13, atoms_per_step=32, **settings
        )
        arena.judge_speedup("RPSGLA on kin40k", seconds, "NumPy", 4, 10)


def time_large_pursuit(arena: Arena, rows: int, iterations: int, **settings: Any) -> None:
    """No peer has the memory for these."""
    scored = settings.get("candidates", rows)
    name = f"rpsgla, {shape_name(rows, 8)}, {scored:,} candidates, {iterations} iterations"
    if not arena.results.wants(name):
        return
    split = generate(rows, 8)
    report = arena.command(
        "fit",
        *arena.table(split.x, split.y),
        method="rpsgla",
        gamma=0.13,
        max_iterations=iterations,
        **settings,
    )
    pairs, seconds = iterations * rows * scored, report["fit_seconds"]
    ceiling = arena.least_seconds(pairs * 17 / (1 if settings else 2), dtype="float32")
    arena.results.add(name, ours={"C++": seconds}, ceiling=ceiling, megabytes=report["peak_megabytes"])
    if not settings:
        arena.judge("RPSGLA on 100,000 rows, times under 500 MB", 500 / report["peak_megabytes"], 1)
        arena.judge("RPSGLA on 100,000 rows, 10^9 pairs a second", pairs / seconds / 1e9, None, 10)


def fit_on_centers(arena: Arena, features: int, outputs: int, count: int) -> tuple[Any, float]:
    """Fits the same model in C++ and Python, and saves it for the command."""
    split, gamma = generate(4 * count, features, outputs), 0.5 / features
    settings: dict[str, Any] = {"method": "forward", "gamma": gamma, "ridge": 0.1, **PLAIN}
    arena.library.fit(split.x, split.y, split.x[:count], **settings)
    model = GreedyKernelRegressor(centers=split.x[:count], device="cpu", **settings).fit(split.x, split.y)
    model.save(arena.scratch / "model")
    return model, gamma


def race_model(arena: Arena, rows: int, features: int, outputs: int, count: int) -> None:
    name = f"{shape_name(rows, features, outputs)}, {count:,} centers"
    if not (arena.results.wants(f"predict, {name}") or arena.results.wants(f"refit, {name}")):
        return
    model, gamma = fit_on_centers(arena, features, outputs, count)
    split, centers, coefficients = generate(rows, features, outputs), model.centers_, model.coef_
    x, y, path, out = split.x, split.y, arena.scratch / "model", arena.scratch / "out"
    queries, table = arena.save("queries", x), arena.table(x, y)
    blocks = [slice(first, first + 2048) for first in range(0, rows, 2048)]

    def by_command() -> Work:
        arena.command("predict", path, queries, "-o", out)
        return lambda: np.loadtxt(out, delimiter=",", skiprows=1)

    arena.results.race(
        f"predict, {name}",
        {
            "C++": lambda: arena.library.predict(x, np.empty_like(y)),
            "Python": lambda: model.predict(x),
            "command": by_command,
        },
        {"NumPy": lambda: np.concatenate([gaussian(x[b], centers, gamma) @ coefficients for b in blocks])},
        tolerance=1e-8,
        outcome=lambda result: result() if callable(result) else result,
        ceiling=arena.least_seconds(rows * count * (features + 14 + outputs)),
    )

    def numpy_refit() -> Work:
        gram, moments = 0.1 * gaussian(centers, centers, gamma), np.zeros_like(coefficients)
        for block in blocks:
            values = gaussian(x[block], centers, gamma)
            gram, moments = gram + values.T @ values, moments + values.T @ y[block]
        solution = solve(gram + 1e-13 * rows * np.eye(count), moments, assume_a="pos")
        return lambda: gaussian(split.test_x, centers, gamma) @ solution

    def cpp_refit() -> Work:
        arena.library.refit(x, y, ridge=0.1, **PLAIN)
        return lambda: arena.library.predict(split.test_x, np.empty_like(split.test_y))

    def command_refit() -> Work:
        arena.command("fit", *table, "-o", out, centers_of=path, ridge=0.1, **PLAIN)
        return lambda: load(out).predict(split.test_x)

    def python_refit() -> Work:
        model.fit_new_targets(x, y)
        return lambda: model.predict(split.test_x)

    arena.results.race(
        f"refit, {name}",
        {"C++": cpp_refit, "Python": python_refit, "command": command_refit},
        {"NumPy": numpy_refit},
        tolerance=1e-2,  # The two sides differ in their jitter.
        outcome=lambda predict: predict(),
        ceiling=arena.least_seconds(rows * count * (features + 14 + outputs + count / 2)),
    )


def race_one_row(arena: Arena, count: int = 256, features: int = 8, calls: int = 2000) -> None:
    model, gamma = fit_on_centers(arena, features, 1, count)
    x, centers, coefficients = generate(calls, features).x, model.centers_, model.coef_
    name = f"d = {features}, {count} centers"

    def terms(row: Array) -> Any:
        return np.exp(-gamma * np.vecdot(gaps := centers - row, gaps)) * coefficients, gaps

    # A pipeline that holds the same model.
    features_of = Nystroem(gamma=gamma, n_components=count).fit(centers)
    ridge = Ridge(fit_intercept=False).fit(features_of.transform(centers), coefficients)
    ridge.coef_ = np.linalg.solve(features_of.normalization_.T, coefficients[features_of.component_indices_])
    pipeline = make_pipeline(StandardScaler(with_mean=False, with_std=False).fit(x), features_of, ridge)
    seconds = arena.results.race(
        f"predict_one, {name}",
        {
            "C++": lambda: arena.library.predict_one_by_one(x, np.empty(calls)),
            "Python": lambda: list(map(model.predict_one, x)),
        },
        {
            "NumPy": lambda: [terms(row)[0].sum() for row in x],
            "scikit-learn": lambda: [pipeline.predict(row)[0] for row in x[:, None]],
        },
        tolerance=1e-6,
        outcome=np.array,
        calls=calls,
        ceiling=arena.least_seconds(count * (2 * features + 15)) * arena.threads,
    )
    arena.judge_speedup("predict_one", seconds, "scikit-learn", 100, None)
    if seconds and not arena.brief:
        arena.judge("predict_one, times under 300 ns", 300e-9 / seconds["C++"], None, 1)
    arena.results.race(
        f"jacobian, {name}",
        {
            "C++": lambda: arena.library.jacobians(x, np.empty_like(x)),
            "Python": lambda: list(map(model.jacobian, x)),
        },
        {"NumPy": lambda: [2 * gamma * np.matmul(*terms(row)) for row in x]},
        tolerance=1e-8,
        outcome=np.ravel,
        calls=calls,
    )


def race_all(arena: Arena) -> None:
    race_published_sizes(arena)
    for method, shape, atoms, iterations in (
        ("rpsgla", (100, 5, 1), 4, 20),
        ("rpsgla", (5000, 20, 1), 32, 50),
        ("rpsgla", (5000, 1000, 1), 32, 50),
        ("rpsgla", (5000, 10, 50), 32, 20),
        ("rpgla", (2000, 5, 1), 1, 200),
        ("osgla", (5000, 10, 1), 32, 15),
    ):
        split = generate(*shape)
        settings: dict[str, Any] = {"atoms_per_step": atoms, "max_iterations": iterations}
        race_pursuit(
            arena, shape_name(*shape), split.x, split.y, 1e-6, method=method, gamma=2 / shape[1], **settings
        )
    for sizes in ((100, 3, 1, 20), (500_000, 8, 1, 256), (20_000, 1000, 1, 500), (50_000, 20, 50, 1000)):
        if not arena.brief or sizes[2] == 1:
            race_model(arena, *sizes)
    race_one_row(arena)
    if not arena.brief:
        time_large_pursuit(arena, 100_000, 20)
        time_large_pursuit(arena, 1_000_000, 20, candidates=512)
