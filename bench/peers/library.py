"""The library's public API through bridge.cpp, on NumPy arrays or PyTorch tensors."""

import ctypes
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


def view(array: Any) -> Any:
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
        self._on_gpu = on_gpu

    def _call(self, name: str, *arguments: Any) -> None:
        function = getattr(self._bridge, f"bridge_{name}")
        function.restype = ctypes.c_char_p
        if error := function(self._on_gpu, *arguments):
            raise RuntimeError(error.decode())

    def kernel_matrix(self, gamma: float, x: Any, z: Any, out: Any) -> Any:
        self._call("kernel_matrix", ctypes.c_double(gamma), view(x), view(z), view(out))
        return out

    def kernel_product(self, gamma: float, x: Any, z: Any, v: Any, out: Any) -> Any:
        self._call("kernel_product", ctypes.c_double(gamma), view(x), view(z), view(v), view(out))
        return out

    def top_indices(self, scores: Any, count: int) -> list[int]:
        indices = (ctypes.c_int64 * count)()
        self._call("top_indices", view(scores), ctypes.c_int64(count), indices)
        return list(indices)

    def rpsgla(
        self, gamma: float, x: Any, y: Any, centers: Any, atoms_per_step: int, iterations: int
    ) -> float:
        """Returns the training RMSE."""
        rmse = ctypes.c_double()
        data = (view(x), view(y), None if centers is None else view(centers))
        counts = (ctypes.c_int64(atoms_per_step), ctypes.c_int64(iterations))
        self._call("rpsgla", ctypes.c_double(gamma), *data, *counts, ctypes.byref(rmse))
        return rmse.value

    def fit_as_in_paper(self, x: Any, y: Any, centers: Any, atoms_per_step: int, orthogonal: bool) -> None:
        """Keeps the model for `predict`."""
        self._call("paper_fit", orthogonal, view(x), view(y), view(centers), ctypes.c_int64(atoms_per_step))

    def sparse_code(
        self,
        method: str,
        dictionary: Any,
        signals: Any,
        iterations: int,
        atoms_per_step: int = 1,
        radius: float = 0,
    ) -> tuple[Any, Any]:
        """The coefficients and the history of residual norms, with a column for each signal."""
        coefficients = np.zeros((dictionary.shape[1], signals.shape[1]), order="F")
        norms = np.empty((iterations + 1, signals.shape[1]), order="F")
        settings = (ctypes.c_int64(atoms_per_step), ctypes.c_int64(iterations), ctypes.c_double(radius))
        data = (view(dictionary), view(signals))
        self._call("sparse_code", method.encode(), *data, *settings, coefficients.ctypes, norms.ctypes)
        return coefficients, norms

    def theory(self, dictionary: Any, atoms_per_step: int) -> tuple[float, float]:
        """The coherence, and the constant of Theorem 6."""
        out = (ctypes.c_double * 2)()
        self._call("theory", view(dictionary), ctypes.c_int64(atoms_per_step), out)
        return out[0], out[1]

    def fit_auto(self, x: Any, y: Any, max_centers: int = 0, seed: int = 0) -> int:
        """Returns the number of centers, and keeps the model for the next two methods."""
        centers = ctypes.c_int64()
        self._call("auto", view(x), view(y), ctypes.c_int64(max_centers), seed, ctypes.byref(centers))
        return centers.value

    def predict(self, x: Any, out: Any) -> Any:
        self._call("predict", view(x), view(out))
        return out

    def predict_one_by_one(self, x: Any, out: Any) -> Any:
        """Both are contiguous NumPy arrays of float64."""
        self._call("predict_one_by_one", x.ctypes, ctypes.c_int64(len(x)), out.ctypes)
        return out

    def stream(
        self,
        method: str,
        gamma: float,
        budget: int,
        sketch_size: int,
        x: Any,
        y: Any,
        out: Any,
        rows_per_call: int,
    ) -> Any:
        settings = (
            method.encode(),
            ctypes.c_double(gamma),
            ctypes.c_int64(budget),
            ctypes.c_int64(sketch_size),
        )
        self._call("stream", *settings, view(x), view(y), view(out), ctypes.c_int64(rows_per_call))
        return out

    def sketch(self, rows: Any, sketch_size: int) -> float:
        """Returns the error bound."""
        bound = ctypes.c_double()
        self._call("sketch", view(rows), ctypes.c_int64(sketch_size), ctypes.byref(bound))
        return bound.value
