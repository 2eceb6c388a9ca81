import numpy as np
import pytest


@pytest.fixture
def data():
    """Float32 holds these features exactly."""
    random = np.random.default_rng(0)
    x = random.integers(-512, 512, (200, 3)) / 512
    return x, np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + random.normal(0, 0.02, 200)
