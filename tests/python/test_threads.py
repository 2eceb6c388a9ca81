import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from greedy_cuda import GreedyKernelRegressor, OnlineKernelRegressor


def test_another_thread_runs_during_an_endless_fit_and_ctrl_c_ends_it(data):
    model = GreedyKernelRegressor("rpsgla", gamma=1, max_iterations=5).fit(*data)
    before = model.predict(data[0])
    noise = np.random.default_rng(1).normal(size=(1500, 3))
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.set_params(max_iterations=10**8).fit(noise[:, :2], noise[:, 2])
    np.testing.assert_array_equal(model.predict(data[0]), before)
    np.testing.assert_array_equal(model.set_params(max_iterations=5).fit(*data).predict(data[0]), before)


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
