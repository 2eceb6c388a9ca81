import json
import os
import subprocess

import numpy as np
import pytest


class Greedy:
    """The built command, in the folder GREEDY_BUILD, run in a scratch folder."""

    path = os.environ["GREEDY_BUILD"] + "/bin/greedy"

    def run(self, *arguments, **options):
        command = [self.path, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def json(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def predict(self, *arguments):
        result = self.run("predict", *arguments)
        assert result.returncode == 0, result.stderr
        return np.array(result.stdout.splitlines()[1:], float)

    def error(self, *arguments, code=1):
        result = self.run(*arguments)
        assert (result.returncode, result.stdout) == (code, "")
        return result.stderr


@pytest.fixture
def greedy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Greedy()


@pytest.fixture
def table(greedy):
    """Three features and a target, also written to data.csv and data.npy."""
    x = np.random.default_rng(0).uniform(-1, 1, (200, 3))
    values = np.c_[x, np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2]]
    np.savetxt("data.csv", values, delimiter=",", header="a,b,c,y", comments="")
    np.save("data.npy", values)
    return values
