"""GPU arrays from Python. The emulated library is preloaded, and any host access to its memory crashes."""

import ctypes
import multiprocessing
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import greedy_cuda

process = ctypes.CDLL(None)
process.emulated_upload.restype = ctypes.c_void_p
capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
capsule_pointer.restype = ctypes.c_void_p


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_rank_and_type", ctypes.c_int32 * 3),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    )


class GpuArray:
    """As much of a PyTorch tensor as the package uses."""

    def __init__(self, values):
        self.layout = np.array(values)
        self.shape, self.ndim, self.dtype = values.shape, values.ndim, values.dtype
        self.address = process.emulated_upload(self.layout.ctypes, ctypes.c_size_t(values.nbytes))

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream):
        assert stream == 1
        capsule = self.layout.__dlpack__()
        tensor = Tensor.from_address(capsule_pointer(ctypes.py_object(capsule), b"dltensor"))
        tensor.data, tensor.device_type = self.address, 2
        return capsule

    def new_empty(self, shape):
        return GpuArray(np.empty(shape, self.dtype))

    def download(self):
        values = np.empty_like(self.layout)
        process.emulated_download(
            values.ctypes, ctypes.c_void_p(self.address), ctypes.c_size_t(values.nbytes)
        )
        return values


@pytest.fixture(params=[(np.float64, "C"), (np.float32, "F")])
def data(request):
    x = np.random.default_rng(0).uniform(-1, 1, (120, 3)).astype(*request.param)
    return x, x[:, 0] * x[:, 1]


@pytest.mark.parametrize(
    "estimator",
    [
        greedy_cuda.GreedyKernelRegressor("rpsgla", gamma=2, atoms_per_step=4, max_iterations=5),
        greedy_cuda.OnlineKernelRegressor(budget=12),
    ],
)
def test_estimators_take_and_return_gpu_arrays(data, estimator):
    x, y = data
    expected = estimator.set_params(device="reference").fit(x, y).predict(x)
    estimator.set_params(device="auto").fit(GpuArray(x), GpuArray(y))
    np.testing.assert_allclose(estimator.predict(GpuArray(x)).download(), expected, atol=1e-6)
    np.testing.assert_allclose(estimator.predict(x), expected, atol=1e-6)


class ReversedCupyArray(GpuArray):
    """CuPy makes its results through NumPy's protocol, and exports a negative stride as unsigned."""

    def __getattribute__(self, name):
        if name == "new_empty":
            raise AttributeError(name)
        return super().__getattribute__(name)

    def __array_function__(self, function, types, arguments, options):
        return GpuArray(function(self.layout, **options))

    def __dlpack__(self, stream):
        capsule = super().__dlpack__(stream)
        tensor = Tensor.from_address(capsule_pointer(ctypes.py_object(capsule), b"dltensor"))
        tensor.data += (self.shape[0] - 1) * self.layout.strides[0]
        tensor.strides[0] = (2**64 - self.layout.strides[0]) // self.dtype.itemsize
        return capsule


def test_a_reversed_cupy_array(data):
    x = data[0]
    matrix = greedy_cuda.kernel_matrix(ReversedCupyArray(x), x, gamma=1).download()
    np.testing.assert_allclose(matrix, greedy_cuda.kernel_matrix(x[::-1], x, gamma=1), atol=1e-6)


def cuda_status():
    return greedy_cuda.devices()["cuda"].description


def test_a_forked_child_is_told_why_it_has_no_gpu():
    assert "emulator" in cuda_status()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert "forked after CUDA had started" in pool.apply(cuda_status)


def test_a_model_from_the_gpu_predicts_without_one(data):
    x, y = data
    model = greedy_cuda.GreedyKernelRegressor("osgla", gamma=2, max_iterations=1, device="cuda").fit(x, y)
    learner = greedy_cuda.OnlineKernelRegressor(budget=5, device="cuda").fit(x, y)
    script = "import pickle, sys; [print(e.predict([[0.5] * 3])[0]) for e in pickle.load(sys.stdin.buffer)]"
    environment = os.environ | {"LD_PRELOAD": "", "CUDA_VISIBLE_DEVICES": ""}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps([model, learner]), env=environment
    )
    np.testing.assert_allclose(
        np.array(printed.split(), float), [e.predict_one([0.5] * 3) for e in (model, learner)]
    )


def test_functions_take_gpu_arrays(data):
    x, y = data
    product = greedy_cuda.kernel_product(GpuArray(x), x, GpuArray(y), gamma=1).download()
    np.testing.assert_allclose(product, greedy_cuda.kernel_product(x, x, y, gamma=1), atol=1e-5)
    np.testing.assert_allclose(greedy_cuda.sparse_code(GpuArray(x), GpuArray(x[:, 1])), [0, 1, 0], atol=1e-12)
    sketch = greedy_cuda.FrequentDirections(4).fit(GpuArray(x))
    np.testing.assert_allclose(sketch.transform(GpuArray(x)).download(), sketch.transform(x), atol=1e-6)
    with pytest.raises(greedy_cuda.DataError, match="float32 or float64"):
        greedy_cuda.coherence(GpuArray(x.astype(int)))
