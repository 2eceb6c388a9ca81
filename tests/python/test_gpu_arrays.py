"""Real PyTorch and CuPy arrays, where there is a GPU. Stand-ins are in tests/emulator/test_dlpack.py."""

import numpy as np
import pytest

import greedy_cuda

pytestmark = pytest.mark.skipif(not greedy_cuda.devices()["cuda"].available, reason="It needs a GPU.")


@pytest.fixture(params=["torch", "cupy"])
def library(request):
    return pytest.importorskip(request.param)


def upload(library, values):
    return library.tensor(values, device="cuda") if library.__name__ == "torch" else library.asarray(values)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "estimator",
    [
        greedy_cuda.GreedyKernelRegressor("forward", gamma=2, ridge=0.01, max_centers=32),
        greedy_cuda.GreedyKernelRegressor("rpsgla", gamma=2, atoms_per_step=4, max_iterations=5),
        greedy_cuda.OnlineKernelRegressor(budget=12),
    ],
)
def test_estimators_return_the_kind_of_array_they_are_given(library, data, estimator, dtype):
    x, y = (each.astype(dtype) for each in data)
    expected = estimator.set_params(device="reference").fit(x, y).predict(x)
    on_gpu = upload(library, x)
    found = estimator.set_params(device="auto").fit(on_gpu, upload(library, y)).predict(on_gpu)
    assert (type(found), found.dtype, found.device) == (type(on_gpu), on_gpu.dtype, on_gpu.device)
    np.testing.assert_allclose(found.tolist(), expected, atol=1e-6)


def test_any_layout(library, data):
    layouts = [lambda a: a[5::3, 1:], lambda a: a.T, lambda a: a[7:8]]
    if library.__name__ == "cupy":
        layouts.append(lambda a: a[::-1, ::-1])
    for layout in layouts:
        found = greedy_cuda.kernel_matrix(layout(upload(library, data[0])), gamma=0.1)
        expected = greedy_cuda.kernel_matrix(layout(data[0]), gamma=0.1, device="reference")
        np.testing.assert_allclose(found.tolist(), expected, atol=1e-12)


def test_work_on_the_owners_stream_is_waited_for(library):
    scores = upload(library, np.zeros(1000))
    busy = upload(library, np.ones((4096, 4096)))
    is_torch = library.__name__ == "torch"
    stream = library.cuda.Stream() if is_torch else library.cuda.Stream(non_blocking=True)
    with library.cuda.stream(stream) if is_torch else stream:
        for _ in range(20):
            busy = busy @ busy / len(busy)
        scores[123] += busy[0, 0]
        assert greedy_cuda.top_indices(scores, 1) == [123]


def test_a_tensor_that_needs_gradients(data):
    torch = pytest.importorskip("torch")
    x = torch.tensor(data[0], device="cuda", requires_grad=True)
    expected = greedy_cuda.kernel_matrix(data[0], gamma=1, device="reference")
    np.testing.assert_allclose(greedy_cuda.kernel_matrix(x, gamma=1).tolist(), expected, atol=1e-12)


def test_bad_arrays_are_named(library, data):
    x = upload(library, data[0])
    x[17, 2] = np.nan
    with pytest.raises(greedy_cuda.DataError, match="NaN at row 17, column 2"):
        greedy_cuda.GreedyKernelRegressor().fit(x, data[1])
    with pytest.raises(greedy_cuda.DataError, match="float32 or float64"):
        greedy_cuda.kernel_matrix(upload(library, data[0].astype(np.float16)), gamma=1)
