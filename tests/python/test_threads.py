import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from greedy_cuda import GreedyKernelRegressor, OnlineKernelRegressor, kernel_product

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs start with it ignored.


def test_another_thread_runs_during_an_endless_fit_and_ctrl_c_ends_it(data):
    model = GreedyKernelRegressor("rpsgla", gamma=1, max_iterations=5).fit(*data)
    before = model.predict(data[0])
    noise = np.random.default_rng(1).normal(size=(1500, 3))
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.set_params(max_iterations=10**8).fit(noise[:, :2], noise[:, 2])
    np.testing.assert_array_equal(model.predict(data[0]), before)
    np.testing.assert_array_equal(model.set_params(max_iterations=5).fit(*data).predict(data[0]), before)


def test_ctrl_c_ends_one_product_that_would_take_hours():
    x = np.random.default_rng(0).normal(size=(10**7, 1))
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        kernel_product(x, x[:2_000_000], x[:2_000_000], gamma=1, device="cpu")
    assert kernel_product([[0]], [[0]], [2], gamma=1, device="cpu") == 2


def fit_and_predict(method="auto", threads=2):
    """Large enough to use every thread."""
    x = np.random.default_rng(0).uniform(-1, 1, (5000, 3))
    y = np.sin(3 * x[:, 0]) * x[:, 1] + np.random.default_rng(1).normal(0, 0.1, len(x))
    model = GreedyKernelRegressor(method, max_centers=64, threads=threads, device="cpu")
    return model.fit(x[:4000], y[:4000]).predict(x[4000:]) - y[4000:]


@pytest.mark.parametrize("method", ["auto", "forward", "rpsgla", "osgla"])
def test_concurrent_fits_repeat_their_bits_and_any_thread_count_is_as_accurate(method):
    expected = fit_and_predict(method)
    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(list(pool.map(fit_and_predict, [method] * 2)), [expected] * 2)
    for threads in (1, 3, 7):
        assert fit_and_predict(method, threads).std() == pytest.approx(expected.std(), rel=0.02)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_fit_and_predict_after_a_fit_in_the_parent(data, start):
    model = GreedyKernelRegressor().fit(*data)
    fitted = GreedyKernelRegressor(max_centers=32, threads=2)
    x = np.random.default_rng(0).normal(size=(5000, 3))
    fitted.fit(x, np.sin(x[:, 0]))
    with multiprocessing.get_context(start).Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply(model.predict, [x]), model.predict(x))
        np.testing.assert_array_equal(pool.apply(fitted.fit, [x, np.sin(x[:, 0])]).coef_, fitted.coef_)


def test_threads_share_a_model_and_a_learner(data):
    x, y = data
    model, learner = GreedyKernelRegressor().fit(x, y), OnlineKernelRegressor(budget=20).fit(x, y)

    def work(i):
        learner.learn_one(x[i], y[i])
        learner.partial_fit(x, y)
        return model.predict(x)

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(work, range(40))), [model.predict(x)] * 40)
    assert learner.rows_seen_ == 200 + 40 * 201
