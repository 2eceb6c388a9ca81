"""Fast kernel regression with small models, on NVIDIA GPUs and CPUs."""

from . import _core
from ._batch import GreedyKernelClassifier, GreedyKernelRegressor
from ._core import DataError, DeviceError, Error, FileError, SettingError
from ._core import MemoryError as MemoryError
from ._files import load
from ._online import OnlineKernelRegressor
from ._operations import kernel_matrix, kernel_product, top_indices
from ._sessions import devices
from ._sketch import FrequentDirections
from ._sparse import admissible_atoms_per_step, coherence, error_constant, sparse_code, sparse_minimize

__version__ = _core.version()

# Without MemoryError, which would hide the built-in one.
__all__ = [
    "DataError",
    "DeviceError",
    "Error",
    "FileError",
    "FrequentDirections",
    "GreedyKernelClassifier",
    "GreedyKernelRegressor",
    "OnlineKernelRegressor",
    "SettingError",
    "admissible_atoms_per_step",
    "coherence",
    "devices",
    "error_constant",
    "kernel_matrix",
    "kernel_product",
    "load",
    "sparse_code",
    "sparse_minimize",
    "top_indices",
]
