"""Under a cap on the address space, in a process of its own."""

import os
import resource
import subprocess
import sys

import pytest

PRELUDE = """
import resource, time
import numpy as np
from greedy_cuda import *
from greedy_cuda import MemoryError
x = np.random.default_rng(0).normal(size=(3000, 4))
y = np.sin(x[:, 0])
def huge(*shape): return np.broadcast_to(1.0, shape)
"""
TOO_LARGE = [
    "GreedyKernelRegressor('rpsgla').fit(huge(10**10, 4), huge(10**10))",
    "GreedyKernelRegressor().fit(huge(100, 10**9), y[:100])",
    "GreedyKernelRegressor().fit(x, huge(3000, 10**9))",
    "GreedyKernelRegressor(max_centers=10**6).fit(huge(10**7, 4), huge(10**7))",
    "GreedyKernelRegressor('rpsgla', storage='stored_double').fit(huge(10**6, 4), huge(10**6))",
    "GreedyKernelRegressor('osgla', max_centers=10**6).fit(huge(10**6, 4), huge(10**6))",
    "GreedyKernelRegressor().fit(huge(10**10, 4), huge(10**10), huge(10**10))",
    "GreedyKernelRegressor(loss='huber').fit(huge(10**10, 4), huge(10**10))",
    "OnlineKernelRegressor(budget=10**6).fit(x, y)",
    "OnlineKernelRegressor('sokr', sketch_size=10**9).fit(x, y)",
    "OnlineKernelRegressor().fit(huge(1, 10**9), [1])",
    "OnlineKernelRegressor().fit(x[:1], huge(1, 10**9))",
    "FrequentDirections(10**6).fit(x)",
    "kernel_product(x, huge(10**10, 4), huge(10**10), gamma=1)",
    "kernel_matrix(huge(2, 10**10), gamma=1)",
    "sparse_code(huge(10**6, 10**6), huge(10**6))",
    "coherence(huge(10**6, 10**6))",
    "top_indices(huge(10**11), 5)",
]


def run_capped(script):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "2"}
    return subprocess.check_output(
        [sys.executable, "-c", PRELUDE + script], preexec_fn=cap, text=True, env=environment, timeout=120
    )


@pytest.fixture(scope="module")
def refusals():
    script = f"""
for job in {TOO_LARGE}:
    try: print("accepted", eval(job))
    except MemoryError as error: print(error)
"""
    return dict(zip(TOO_LARGE, run_capped(script).splitlines(), strict=True))


@pytest.mark.parametrize("job", TOO_LARGE)
def test_a_job_that_cannot_fit_is_refused_with_the_amount(refusals, job):
    assert "needs" in refusals[job]
    assert "iB" in refusals[job]


def test_memory_stays_flat_over_a_hundred_fits():
    script = """
for i in range(110):
    GreedyKernelRegressor(["auto", "rpsgla", "osgla"][i % 3], max_centers=32).fit(x, y).predict(x)
    OnlineKernelRegressor(budget=50).fit(x[:200], y[:200])
    if i in (9, 109): print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    early, late = map(int, run_capped(script).split())
    assert late - early < 3000  # KiB, where one fit holds about 5,000.
