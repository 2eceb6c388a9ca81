import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from numpy_greedy import gaussian, learn

QUICK = ("--method", "rpsgla", "--gamma", 2, "--max-iterations", 5)


@pytest.mark.parametrize("device", ["cpu", "reference"])
@pytest.mark.parametrize(("method", "atoms"), [("rpsgla", 6), ("rpgla", 1), ("osgla", 6)])
def test_atoms_and_coefficients_match_numpy(greedy, table, device, method, atoms):
    x, y = table[:, :3], table[:, 3]
    settings = f"--gamma 8 --max-iterations 15 --no-intercept --atoms-per-step {atoms} --device {device}"
    greedy.json("fit", "data.npy", "-o", "model", "--method", method, *settings.split())

    order, coefficients = learn(gaussian(x, x, 8), y[:, None], 15, atoms, orthogonal=method == "osgla")
    saved = load_file("model")
    np.testing.assert_array_equal(saved["centers"], x[order])
    np.testing.assert_allclose(saved["coefficients"], coefficients, rtol=0, atol=1e-10)


def test_fit_reports_what_predict_then_gives(greedy, table):
    np.save("test.npy", table[:50] * 0.9)
    report = greedy.json("fit", "data.csv", "-o", "model", "--test", "test.npy")
    assert [report[key] for key in ("method", "device", "rows", "features")] == ["auto", "cpu", 200, 3]
    assert {"centers", "iterations", "stop_reason", "fit_seconds"} <= report.keys()
    rounding = np.finfo(float).eps * abs(load_file("model")["coefficients"]).sum()
    for key, path, y in (
        ("train_rmse", "data.csv", table[:, 3]),
        ("test_rmse", "test.npy", table[:50, 3] * 0.9),
    ):
        rmse = np.sqrt(np.mean((greedy.predict("model", path) - y) ** 2))
        assert report[key] == pytest.approx(rmse, abs=rounding)
        assert report[key] < 0.1
    assert greedy.json("info", "model")["feature_names"] == ["a", "b", "c"]


def test_the_model_file_is_the_documented_formula(greedy, table):
    along_a_diagonal = np.sin(3 * table[:, :3].sum(1))
    np.save("noisy.npy", np.c_[table[:, :3], along_a_diagonal + np.random.default_rng(1).normal(0, 0.1, 200)])
    gamma = greedy.json("fit", "noisy.npy", "-o", "model", "--kernel", "gaussian")["gamma"]
    saved = load_file("model")
    x, centers = (
        (points - saved["shift"]) * saved["scale"] @ saved["metric"]
        for points in (table[:, :3], saved["centers"])
    )
    expected = saved["intercept"] + gaussian(x, centers, gamma) @ saved["coefficients"]
    expected = np.clip(expected, saved["lower"], saved["upper"])[:, 0]
    np.testing.assert_allclose(greedy.predict("model", "data.csv"), expected, rtol=0, atol=1e-10)

    with safe_open("model", "numpy") as file:
        save_file(saved, "rewritten", file.metadata())
    np.testing.assert_array_equal(
        greedy.predict("rewritten", "data.csv"), greedy.predict("model", "data.csv")
    )


def test_predict_finds_the_features_by_name_or_position(greedy, table):
    greedy.json("fit", "data.csv", "-o", "model", "--target", "b", *QUICK)
    expected = greedy.predict("model", "data.csv")
    np.savetxt("shuffled.csv", table[:, [3, 0, 0, 2]], delimiter=",", header="y,extra,a,c", comments="")
    np.save("without.npy", table[:, [0, 2, 3]])
    for path in ("shuffled.csv", "without.npy", "data.npy"):
        np.testing.assert_array_equal(greedy.predict("model", path), expected)

    greedy.json("fit", "data.npy", "-o", "by_number", "--target", 2, *QUICK)
    assert greedy.json("predict", "by_number", "data.csv", "-o", "out.csv") == {"rows": 200}
    np.testing.assert_array_equal(np.loadtxt("out.csv", skiprows=1), expected)

    Path("lacking.csv").write_text("a,b,y\n1,2,3\n")
    assert 'lacks the feature "c"' in greedy.error("predict", "model", "lacking.csv")


def test_options_reach_the_fit(greedy, table):
    np.save("centers.npy", table[:9, :3])
    report = greedy.json("fit", "data.csv", "--centers", "centers.npy", "--validation", "data.npy")
    assert (report["centers"], report["stop_reason"], report["held_out_rows"]) == (9, "exhausted", 0)
    settings = "--weakness 1,0.5 data.csv --method rpsgla --max-centers 12 --storage recomputed"
    report = greedy.json("fit", *settings.split())
    assert (report["stop_reason"], report["storage"]) == ("center_limit", "recomputed")
    greedy.json(
        "fit", "data.csv", "--kernel", "polynomial", "--degree", 2, "--no-clip", "--no-intercept", "-o", "m"
    )
    described = greedy.json("info", "m")
    assert (described["degree"], described["upper"], described["intercept"]) == (2, [None], [0])


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("absent.csv", 1, "absent.csv: No such file"),
        ("data.csv --target z", 1, 'no column "z"'),
        ("data.csv --test absent.csv", 1, "No such file"),
        ("data.csv --memory 20k", 1, "but the memory budget is 20.0 KiB"),
        ("data.csv --gamma -1", 2, "gamma must be positive"),
        ("data.csv --gamma wide", 2, "--gamma"),
        ("data.csv --degree 2", 2, "polynomial"),
        ("data.csv --candidates 9", 2, "auto does not use candidates"),
        ("data.csv --length-scale 1,2", 2, "2 length scales for 3 features"),
        ("data.csv --weight a", 1, "is negative"),
        ("data.csv --weight y --target y", 2, "given twice"),
        ("data.csv --centers-of other --gamma 1", 2, "excludes"),
        ("data.csv --loss logistic", 1, "needs two labels, but y has more"),
        ("data.csv --method magic", 2, "rpsgla"),
    ],
)
def test_a_failed_fit_names_its_cause_and_keeps_the_earlier_model(greedy, table, arguments, code, message):
    Path("model").write_text("earlier")
    assert message in greedy.error("fit", *arguments.split(), "-o", "model", code=code)
    assert Path("model").read_text() == "earlier"


def test_a_model_is_not_saved_to_a_dash(greedy, table):
    assert "give ./-" in greedy.error("fit", "data.csv", "-o", "-", code=2)
    assert not Path("-").exists()


def test_an_input_is_never_overwritten(greedy, table):
    assert "overwrite the input" in greedy.error("fit", "data.npy", "-o", "./data.npy", code=2)
    with Path("data.npy").open() as data:
        assert "overwrite the input" in greedy.run("fit", "-", "-o", "data.npy", stdin=data).stderr
    np.testing.assert_array_equal(np.load("data.npy"), table)


def test_asking_for_cuda_uses_it_or_says_why_not(greedy, table):
    machine = greedy.json("info")
    if "cuda" in machine["available"]:
        assert greedy.json("fit", "data.csv", "--device", "cuda")["device"] == "cuda"
    else:
        assert machine["cuda"] in greedy.error("fit", "data.csv", "--device", "cuda")


def test_ctrl_c_saves_the_model_so_far_beside_the_earlier_one(greedy, table):
    Path("model").write_text("earlier")
    np.save("noise.npy", np.random.default_rng(1).normal(size=(1500, 3)))
    settings = "--method rpsgla --gamma 1 --max-iterations 100000000"
    command = [greedy.path, "fit", "noise.npy", "-o", "model", *settings.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "centers" in process.stderr.readline()
        os.kill(process.pid, signal.SIGINT)
        assert "model.partial" in process.stderr.read()
    assert process.returncode == 1
    assert Path("model").read_text() == "earlier"
    assert greedy.json("info", "model.partial")["centers"] > 0


def test_ctrl_c_does_not_wait_for_a_first_sweep_of_hours(greedy):
    Path("model").write_text("earlier")
    np.save("many.npy", np.random.default_rng(1).normal(size=(4_000_000, 2)))
    command = [greedy.path, "fit", "many.npy", "-o", "model", *map(str, QUICK), "--device", "cpu"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not catches_ctrl_c(process.pid):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "before there was a model" in process.stderr.read()
    assert (process.returncode, Path("model").read_text()) == (1, "earlier")


def catches_ctrl_c(pid):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_text())[1]
    return int(caught, 16) >> (signal.SIGINT - 1) & 1


@pytest.mark.parametrize("action", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_kill_or_a_full_disk_while_saving_keeps_the_earlier_model(greedy, table, action):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, action)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    Path("model").write_text("earlier")
    for command in (("fit", "data.csv", *QUICK), ("stream", "data.csv")):
        result = greedy.run(*command, "-o", "model", preexec_fn=limit_file_size)
        assert result.returncode == (1 if action == signal.SIG_IGN else -signal.SIGXFSZ)
        assert Path("model").read_text() == "earlier"


def test_demo_fits(greedy):
    demo = greedy.json("demo")
    after_flip = {stream["method"]: stream["losses"][1] for stream in demo["streams"]}
    assert after_flip["ftl"] < after_flip["nogd"] < after_flip["fokr"]
    errors = [fit["test_rmse"] for fit in demo["fits"]]
    assert errors[0] > errors[1] > errors[2]
    assert errors[3] < 0.2


def test_writing_to_standard_output_by_name_appends(greedy, table):
    greedy.json("fit", "data.csv", "-o", "model", *QUICK)
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run(
            [greedy.path, "predict", "model", "data.csv", "-o", "/dev/stdout"], stdout=log, check=True
        )
    assert Path("log").read_text().startswith("earlier\npredicted_y\n")


def test_doubtful_input_and_results_get_a_notice(greedy, table):
    np.savetxt("numbered.csv", table, delimiter=",", header="0,1,2,3", comments="")
    assert "if it is a header" in greedy.run("fit", "numbered.csv", *QUICK).stderr
    assert "was not met" in greedy.run("fit", "data.csv", "--max-error", 1e-3, "--max-centers", 3).stderr
    assert "kernel's width right" in greedy.run("fit", "data.csv", "--gamma", 1e9).stderr


def test_weights_and_several_targets_give_the_ridge_solution(greedy, table):
    x, y = table[:, :2], table[:, 2:]
    weights = np.arange(200) % 3
    np.save("weighted.npy", np.c_[y[:, 0], x, weights, y[:, 1]])
    np.save("centers.npy", x[:8])
    settings = "--target 1 --target 5 --weight 4 --centers centers.npy --length-scale 0.5,0.5 --ridge 0.1"
    report = greedy.json("fit", "weighted.npy", "-o", "model", "--method", "forward", *settings.split())
    assert (report["features"], report["ridge"]) == (2, 0.1)

    kernel, mean = gaussian(x, x[:8], 2), np.average(y, 0, weights)
    normal = kernel.T * weights @ kernel + 0.1 * kernel[:8]
    expected = mean + kernel @ np.linalg.solve(normal, kernel.T * weights @ (y - mean))
    greedy.json("predict", "model", "weighted.npy", "-o", "out.csv")
    np.testing.assert_allclose(np.loadtxt("out.csv", delimiter=",", skiprows=1), expected, atol=1e-7)


def test_new_targets_on_the_same_centers(greedy, table):
    greedy.json("fit", "data.csv", "-o", "first")
    new = table[:, 0] * table[:, 1]
    np.savetxt("more.csv", np.c_[table, new], delimiter=",", header="a,b,c,y,new", comments="")
    greedy.json("fit", "more.csv", "-o", "second", "--centers-of", "first")
    np.testing.assert_array_equal(load_file("second")["centers"], load_file("first")["centers"])
    np.testing.assert_allclose(greedy.predict("second", "data.csv"), new, atol=1e-3)
    assert "needs the model's features" in greedy.error(
        "fit", "more.csv", "--target", "a", "--centers-of", "first"
    )
