"""The C++ API through bridge.cpp, on NumPy arrays or PyTorch tensors. Settings have their Python names."""

import ctypes
import json
from pathlib import Path
from typing import Any

import numpy as np


class View(ctypes.Structure):
    """greedy::View"""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("is_double", ctypes.c_int),
        ("rows", ctypes.c_int64),
        ("columns", ctypes.c_int64),
        ("row_stride", ctypes.c_int64),
        ("column_stride", ctypes.c_int64),
        ("on_device", ctypes.c_int),
    )


class Fit(ctypes.Structure):
    _fields_ = (("centers", ctypes.c_int64), ("train_rmse", ctypes.c_double))


def encode(settings: dict[str, Any]) -> bytes:
    return json.dumps(settings).encode()


def view(array: Any) -> Any:
    if array is None:
        return None
    matrix = array[:, None] if array.ndim == 1 else array
    if hasattr(matrix, "data_ptr"):
        fields = (
            matrix.data_ptr(),
            matrix.element_size() == 8,
            *matrix.shape,
            *matrix.stride(),
            matrix.is_cuda,
        )
    else:
        strides = (stride // matrix.itemsize for stride in matrix.strides)
        fields = (matrix.ctypes.data, matrix.itemsize == 8, *matrix.shape, *strides, False)
    return ctypes.byref(View(*fields))


class Library:
    def __init__(self, build: Path, on_gpu: bool = False) -> None:
        self._bridge = ctypes.CDLL(str(build.resolve() / "lib" / "libgreedy_bridge.so"))
        self._bridge.bridge_seconds.restype = ctypes.c_double
        self._on_gpu = on_gpu

    def seconds(self) -> float:
        """A clock that runs only inside the C++ calls, whose caller provides the memory for results."""
        return float(self._bridge.bridge_seconds())

    def _call(self, name: str, *arguments: Any) -> None:
        function = getattr(self._bridge, f"bridge_{name}")
        function.restype = ctypes.c_char_p
        if error := function(self._on_gpu, *arguments):
            raise RuntimeError(error.decode())

    def kernel_matrix(self, x: Any, z: Any, out: Any, **kernel: Any) -> Any:
        self._call("kernel_matrix", encode(kernel), view(x), view(z), view(out))
        return out

    def kernel_product(self, x: Any, z: Any, v: Any, out: Any, **kernel: Any) -> Any:
        self._call("kernel_product", encode(kernel), view(x), view(z), view(v), view(out))
        return out

    def top_indices(self, scores: Any, count: int) -> Any:
        indices = np.empty(count, np.int64)
        self._call("top_indices", view(scores), ctypes.c_int64(count), indices.ctypes)
        return indices

    def fit(self, x: Any, y: Any, centers: Any = None, **settings: Any) -> Fit:
        """Keeps the model for `refit` and the predictions."""
        fit = Fit()
        self._call("fit", encode(settings), view(x), view(y), view(centers), ctypes.byref(fit))
        return fit

    def refit(self, x: Any, y: Any, **settings: Any) -> None:
        self._call("refit", encode(settings), view(x), view(y))

    def predict(self, x: Any, out: Any) -> Any:
        self._call("predict", view(x), view(out))
        return out

    def save_and_load(self, path: Path) -> None:
        self._call("save_and_load", bytes(path))

    def predict_one_by_one(self, x: Any, out: Any) -> Any:
        """Both are contiguous NumPy arrays of float64, here and in the next method."""
        self._call("predict_one_by_one", x.ctypes, ctypes.c_int64(len(x)), out.ctypes)
        return out

    def jacobians(self, x: Any, out: Any) -> Any:
        self._call("jacobians", x.ctypes, ctypes.c_int64(len(x)), out.ctypes)
        return out

    def stream(self, x: Any, y: Any, out: Any, rows_per_call: int | None = None, **settings: Any) -> Any:
        step = ctypes.c_int64(rows_per_call or len(x))
        self._call("stream", encode(settings), view(x), view(y), view(out), step)
        return out

    def sparse_code(
        self, dictionary: Any, signals: Any, max_iterations: int, **settings: Any
    ) -> tuple[Any, Any]:
        """The coefficients and the history of residual norms, with a column for each signal."""
        coefficients = np.zeros((dictionary.shape[1], signals.shape[1]), order="F")
        norms = np.empty((max_iterations + 1, signals.shape[1]), order="F")
        text = encode({**settings, "max_iterations": max_iterations})
        self._call("sparse_code", text, view(dictionary), view(signals), coefficients.ctypes, norms.ctypes)
        return coefficients, norms

    def theory(self, dictionary: Any, atoms_per_step: int) -> tuple[float, float]:
        """The coherence, and the constant of Theorem 6."""
        out = (ctypes.c_double * 2)()
        self._call("theory", view(dictionary), ctypes.c_int64(atoms_per_step), out)
        return out[0], out[1]

    def sketch(self, rows: Any, sketch_size: int) -> float:
        """Returns the error bound."""
        bound = ctypes.c_double()
        self._call("sketch", view(rows), ctypes.c_int64(sketch_size), ctypes.byref(bound))
        return bound.value
