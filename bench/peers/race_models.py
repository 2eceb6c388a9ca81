"""What a fitted model does."""

import ctypes
import os
import subprocess
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from scipy.linalg import solve
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from arena import Arena, predictions_of, shape_name
from greedy_cuda import GreedyKernelRegressor, load
from numpy_greedy import Array, gaussian
from problems import generate
from race import Work
from race_fits import PLAIN


def fit_on_centers(arena: Arena, features: int, outputs: int, count: int) -> tuple[Any, float]:
    """Fits the same model in C++ and Python, and saves it for the command."""
    split, gamma = generate(4 * count, features, outputs), 0.5 / features
    settings: dict[str, Any] = {"method": "forward", "gamma": gamma, "ridge": 0.1, **PLAIN}
    arena.library.fit(split.x, split.y, split.x[:count], **settings)
    model = GreedyKernelRegressor(centers=split.x[:count], device="cpu", **settings).fit(split.x, split.y)
    model.save(arena.scratch / "model")
    return model, gamma


def equal_pipeline(model: Any, gamma: float) -> Any:
    """scikit-learn's way to hold the same model."""
    centers, coefficients = model.centers_, model.coef_
    features_of = Nystroem(gamma=gamma, n_components=len(centers)).fit(centers)
    ridge = Ridge(fit_intercept=False).fit(features_of.transform(centers), coefficients)
    ridge.coef_ = np.linalg.solve(features_of.normalization_.T, coefficients[features_of.component_indices_])
    return make_pipeline(StandardScaler(with_mean=False, with_std=False).fit(centers), features_of, ridge)


def race_model(arena: Arena, rows: int, features: int, outputs: int, count: int) -> None:
    name = f"{shape_name(rows, features, outputs)}, {count:,} centers"
    if not (arena.results.wants(f"predict, {name}") or arena.results.wants(f"refit, {name}")):
        return
    model, gamma = fit_on_centers(arena, features, outputs, count)
    split, centers, coefficients = generate(rows, features, outputs), model.centers_, model.coef_
    x, y, path, out = split.x, split.y, arena.scratch / "model", arena.scratch / "out"
    queries, table = arena.save("queries", x), arena.table(x, y)
    blocks = [slice(first, first + 2048) for first in range(0, rows, 2048)]

    def by_command() -> Path:
        arena.command("predict", path, queries, "-o", out)
        return out

    arena.results.race(
        f"predict, {name}",
        {
            "C++": lambda: arena.library.predict(x, np.empty_like(y)),
            "Python": lambda: model.predict(x),
            "command": by_command,
        },
        {"NumPy": lambda: np.concatenate([gaussian(x[b], centers, gamma) @ coefficients for b in blocks])},
        tolerance=1e-8,
        outcome=predictions_of,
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


def compile_header(arena: Arena, x: Array) -> Work:
    """Exports the saved model, and returns a loop over the rows, built as its user would."""
    source, library = arena.scratch / "model.c", arena.scratch / "model.so"
    source.write_text(
        load(arena.scratch / "model").to_c_header()
        + "void predict_rows(long rows, const double* x, double* y) {"
        + "  for (long i = 0; i < rows; ++i) model_predict(x + i * MODEL_FEATURES, y + i); }"
    )
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library, "-lm"], check=True)
    predict_rows, out = ctypes.CDLL(str(library)).predict_rows, np.empty(len(x))

    def work() -> Array:
        predict_rows(ctypes.c_long(len(x)), x.ctypes, out.ctypes)
        return out

    return work


def race_one_row(arena: Arena, count: int = 256, features: int = 8, calls: int = 2000) -> None:
    model, gamma = fit_on_centers(arena, features, 1, count)
    x, centers, coefficients = generate(calls, features).x, model.centers_, model.coef_
    name = f"d = {features}, {count} centers"

    def terms(row: Array) -> Any:
        return np.exp(-gamma * np.vecdot(gaps := centers - row, gaps)) * coefficients, gaps

    def by_numpy() -> list[float]:
        return [terms(row)[0].sum() for row in x]

    pipeline = equal_pipeline(model, gamma)
    seconds = arena.results.race(
        f"predict_one, {name}",
        {
            "C++": lambda: arena.library.predict_one_by_one(x, np.empty(calls)),
            "Python": lambda: list(map(model.predict_one, x)),
        },
        {
            "NumPy": by_numpy,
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
        f"exported C header, {name}",
        {"C": compile_header(arena, x)},
        {"NumPy": by_numpy},
        tolerance=1e-8,
        outcome=np.array,
        calls=calls,
    )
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


def race_file(arena: Arena, count: int, features: int) -> None:
    """Both sides wait for the disk. Outcomes are the predictions of the model that came back."""
    if not arena.results.wants(name := f"save and load, d = {features}, {count:,} centers"):
        return
    model, gamma = fit_on_centers(arena, features, 1, count)
    pipeline, x, path = equal_pipeline(model, gamma), generate(100, features).x, arena.scratch / "saved"

    def in_cpp() -> Any:
        arena.library.save_and_load(path)
        return lambda x: arena.library.predict(x, np.empty(len(x)))

    def in_python() -> Any:
        model.save(path)
        return load(path, device="cpu").predict

    def by_joblib() -> Any:
        with path.open("wb") as file:
            joblib.dump(pipeline, file)
            file.flush()
            os.fsync(file.fileno())
        return joblib.load(path).predict

    arena.results.race(
        name,
        {"C++": in_cpp, "Python": in_python},
        {"scikit-learn": by_joblib},
        tolerance=1e-6,
        outcome=lambda predict: predict(x),
    )


def race_all(arena: Arena) -> None:
    for sizes in ((100, 3, 1, 20), (500_000, 8, 1, 256), (20_000, 1000, 1, 500), (50_000, 20, 50, 1000)):
        if not arena.brief or sizes[2] == 1:
            race_model(arena, *sizes)
    race_one_row(arena)
    for count, features in () if arena.brief else ((20, 8), (1000, 100)):
        race_file(arena, count, features)
