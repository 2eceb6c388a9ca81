"""Arrays on their way to the library and back. Those on a GPU stay there."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from ._core import DataError

Array: TypeAlias = Any
"""A NumPy array or anything like one, or a CUDA array with DLPack, as from PyTorch or CuPy."""
Floats: TypeAlias = NDArray[np.float64]

FLOAT_TYPES = (np.dtype(np.float64), np.dtype(np.float32))
_CUDA_DEVICE_TYPES = (2, 13)  # DLPack's plain and managed memory.
_LEGACY_DEFAULT_STREAM = 1


def on_gpu(array: Array) -> bool:
    if type(array) is np.ndarray or not hasattr(array, "__dlpack_device__"):
        return False
    return array.__dlpack_device__()[0] in _CUDA_DEVICE_TYPES


def is_ready(array: Array) -> bool:
    """Whether the library can take it as it is. The library itself finds NaN and infinity."""
    if type(array) is np.ndarray:
        return array.dtype in FLOAT_TYPES and array.flags.aligned
    return on_gpu(array)


def as_floats(array: Array, name: str, dimensions: tuple[int, ...] = (1, 2)) -> Array:
    if not is_ready(array):
        checked = check_array(
            array,
            dtype=FLOAT_TYPES,
            ensure_2d=False,
            ensure_all_finite=False,
            ensure_min_samples=0,
            input_name=name,
        )
        array = np.require(checked, requirements=["ALIGNED", "E"])
    if array.ndim not in dimensions:
        raise DataError(f"{name} must be {' or '.join(f'{n}-D' for n in dimensions)}, not {array.ndim}-D")
    return array


def lend(array: Array) -> Any:
    """Naming the library's stream makes it wait for work that is still queued on the owner's."""
    if not on_gpu(array):
        return array
    plain = array.detach() if getattr(array, "requires_grad", False) else array
    return plain.__dlpack__(stream=_LEGACY_DEFAULT_STREAM)


def optional(array: Array | None, name: str, dimensions: tuple[int, ...]) -> Any:
    return None if array is None else lend(as_floats(array, name, dimensions))


def new_result(shape: tuple[int, ...], *inputs: Array, keep_precision: bool = False) -> Array:
    """For the result of a call on `inputs`: on the GPU and in their precision if one is there."""
    widest_first = sorted(inputs, key=lambda array: -array.dtype.itemsize)
    dtype = widest_first[0].dtype if keep_precision else np.float64
    for array in filter(on_gpu, widest_first):
        if hasattr(array, "new_empty"):  # PyTorch
            return array.new_empty(shape)
        if hasattr(array, "__array_function__"):  # CuPy
            return np.empty_like(array, shape=shape, order="C")
        dtype = np.float64
    return np.empty(shape, dtype)


def to_host(array: Array) -> Array:
    return np.array(array.tolist()) if on_gpu(array) else array
