import ctypes
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

import greedy_cuda
from greedy_cuda import GreedyKernelRegressor, OnlineKernelRegressor

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wdouble-promotion", "-Werror"]
WRAPPER = """
#include "model.h"
void predict(const double* x, double* y) { model_predict(x, y); }
void jacobian(const double* x, double* matrix) { model_jacobian(x, matrix); }
const char* name(int feature) { return model_feature_name(feature); }
double fill(int feature) { return model_fill_value(feature); }
"""
KERNELS = "gaussian matern12 matern32 matern52 inverse_multiquadric wendland multiscale polynomial"


def export(greedy):
    greedy.json("export", "model", "-o", "model.h")
    Path("use.c").write_text(WRAPPER)
    subprocess.run(["c++", "-xc++", "-fsyntax-only", "-Wold-style-cast", *WARNINGS, "use.c"], check=True)
    subprocess.run(["cc", "-std=c99", "-O2", "-shared", "-fPIC", *WARNINGS, "use.c", "-lm"], check=True)
    return ctypes.CDLL(str(Path("a.out").resolve()))


def check_against_the_library(greedy, fitted, x):
    fitted.save("model")
    library, model, saved = export(greedy), greedy_cuda.load("model"), load_file("model")
    model = model.snapshot() if hasattr(model, "snapshot") else model
    points = np.r_[x[:30], 3 * x[:30], model.centers_[:5]]
    values, slopes = model.predict(points).reshape(len(points), -1), model.jacobian(points)
    exported_values, exported_slopes = np.empty_like(values), np.empty_like(slopes)
    for point, value, slope in zip(points, exported_values, exported_slopes, strict=True):
        library.predict(point.ctypes, value.ctypes)
        library.jacobian(point.ctypes, slope.ctypes)

    # Only the polynomial kernel has values over 1: here up to (1 + gamma |x| |c|)^3.
    largest = 30 if getattr(fitted, "kernel", None) == "polynomial" else 1
    rounding = (
        np.finfo(float).eps * (largest * abs(saved["coefficients"]).sum(0) + abs(saved["intercept"])).max()
    )
    np.testing.assert_allclose(exported_values, values, rtol=0, atol=4 * rounding)
    np.testing.assert_allclose(exported_slopes, slopes, rtol=0, atol=16 * rounding)


@pytest.mark.parametrize("kernel", KERNELS.split())
@pytest.mark.parametrize("gamma", [None, 0.2])
def test_every_kernel_agrees(greedy, data, kernel, gamma):
    x, y = data
    model = GreedyKernelRegressor(kernel=kernel, gamma=gamma, max_centers=40)
    check_against_the_library(greedy, model.fit(x, np.c_[y, np.sin(x.sum(1))]), x)


@pytest.mark.parametrize("feature_map", ["nystroem", "fourier"])
def test_a_checkpoint_agrees(greedy, data, feature_map):
    learner = OnlineKernelRegressor(budget=20, feature_map=feature_map)
    check_against_the_library(greedy, learner.fit(*data), data[0])


def test_truncated_and_constant_models_agree(greedy, data):
    x, y = data
    check_against_the_library(greedy, GreedyKernelRegressor(clip_bound=0.3).fit(x, y), x)


def test_a_model_without_centers_agrees(greedy, data):
    check_against_the_library(greedy, GreedyKernelRegressor().fit(data[0], np.full(200, 7.0)), data[0])


def test_names_stay_text(greedy):
    name = '*/ "\\ ??/ größe\n#error'
    pd.DataFrame({name: [1, 2, 4, 9], "kind": ["a", "b"] * 2, "y": range(4)}).to_csv("data.csv", index=False)
    greedy.json("fit", "data.csv", "-o", "model")
    library = export(greedy)
    library.name.restype, library.fill.restype = ctypes.c_char_p, ctypes.c_double
    assert [library.name(i).decode() for i in range(3)] == [name, "kind=a", "kind=b"]
    assert library.fill(0) == 3
    assert "C identifier" in greedy.error("export", "model", "--prefix", "a b", code=2)
