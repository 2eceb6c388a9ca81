"""Files of format version 1, which must open in every later release. Never write them again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import greedy_cuda

FIXTURES = Path(__file__).parents[1] / "fixtures"
ROWS = FIXTURES / "table/pumps.csv"
EXPECTED = pd.read_csv(FIXTURES / "version_1_predictions.csv")


@pytest.mark.parametrize("name", EXPECTED.columns)
def test_it_predicts_and_learns_as_it_did(greedy, name):
    """For a checkpoint, the values are the predictions of learning the rows once more."""
    path = FIXTURES / f"model/{name}.safetensors"
    if isinstance(greedy_cuda.load(path), greedy_cuda.OnlineKernelRegressor):
        greedy.json("stream", ROWS, "--resume", path, "--predictions", "out.csv")
    else:
        greedy.json("predict", path, ROWS, "-o", "out.csv")
    np.testing.assert_allclose(np.loadtxt("out.csv", skiprows=1), EXPECTED[name], rtol=0, atol=1e-7)
