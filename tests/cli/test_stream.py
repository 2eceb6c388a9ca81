import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import numpy_online

SMALL = ("--gamma", 2, "--budget", 20)


def read(path):
    return np.loadtxt(path, skiprows=1, delimiter=",")


@pytest.mark.parametrize("device", ["cpu", "reference"])
@pytest.mark.parametrize(
    ("settings", "learner", "options"),
    [
        ("nogd", numpy_online.nogd, {}),
        ("fokr", numpy_online.fokr, {}),
        ("sokr --sketch-size 4", numpy_online.sokr, {"size": 4}),
        (
            "sokr --sketch-size 4 --published",
            numpy_online.sokr,
            {"size": 4, "published": True, "step": 200**-0.5},
        ),
        ("sketched-ftl --sketch-size 4", numpy_online.sketched_ftl, {"size": 4}),
        ("ftl --drift 0", numpy_online.ftl, {}),
    ],
)
def test_predictions_match_numpy(greedy, table, device, settings, learner, options):
    common = ("--no-intercept", "--predictions", "out.csv", "--device", device)
    report = greedy.json("stream", "data.csv", *SMALL, *common, "--method", *settings.split())
    expected = numpy_online.run(learner, table[:, :3], table[:, 3], 20, 2, **options)
    np.testing.assert_allclose(read("out.csv")[20:], expected, rtol=0, atol=1e-6)
    assert report["mean_loss"] == pytest.approx(np.mean((read("out.csv") - table[:, 3]) ** 2))
    assert (report["method"], report["device"], report["rows"]) == (settings.split()[0], device, 200)


def test_resuming_with_two_targets_continues_an_unbroken_run(greedy, table):
    targets = ("--target", "y", "--target", "a")
    greedy.json("stream", "data.csv", *targets, "--predictions", "whole.csv")
    lines = Path("data.csv").read_text().splitlines(keepends=True)
    Path("first.csv").write_text("".join(lines[:81]))
    np.save("rest.npy", table[80:])
    greedy.json("stream", "first.csv", *targets, "-o", "state")
    assert greedy.run("predict", "state", "data.csv").stdout.startswith("predicted_y,predicted_a\n")
    report = greedy.json(
        "stream", "rest.npy", "--resume", "state", "-o", "state", "--predictions", "rest.csv"
    )
    np.testing.assert_allclose(read("rest.csv"), read("whole.csv")[80:], rtol=0, atol=1e-8)
    assert (report["rows"], report["total_rows"]) == (120, 200)

    assert "differ from the checkpoint" in greedy.error(
        "stream", "rest.npy", "--resume", "state", "--budget", 9, code=2
    )
    assert "differs from the checkpoint" in greedy.error(
        "stream", "data.csv", "--resume", "state", "--target", "b", code=2
    )
    assert greedy.json("stream", "rest.npy", "--resume", "state", "--method", "ftl")["total_rows"] == 320


@pytest.mark.parametrize(
    ("bad", "message"), [("1,2,oops,4", "line 102, column 3"), ("1,2,1e200,4", "line 102")]
)
def test_a_bad_row_is_located_and_what_came_before_is_saved(greedy, table, bad, message):
    lines = Path("data.csv").read_text().splitlines()
    Path("bad.csv").write_text("\n".join([*lines[:101], bad, *lines[101:]]))
    assert message in greedy.error("stream", "bad.csv", "-o", "state", "--predictions", "out.csv")
    assert len(read("out.csv")) == 100
    assert greedy.json("stream", "data.csv", "--resume", "state")["total_rows"] == 300


def test_a_pipe_gets_each_prediction_at_once_and_ctrl_c_saves(greedy, table):
    command = [greedy.path, "stream", "-", "--predictions", "-", "-o", "state", "--quiet"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:
        process.stdin.write("1,10\n")
        assert [process.stdout.readline() for _ in range(2)] == ["prediction\n", "0\n"]
        process.stdin.write("2,20\n")
        assert process.stdout.readline() == "10\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert greedy.json("info", "state")["intercept"] == [15]


def test_leaving_the_landmarks_behind_gets_a_notice(greedy, table):
    np.save("leaving.npy", np.r_[table, np.tile(table, (5, 1)) + 50])
    assert "far from all of its landmarks" in greedy.run("stream", "leaving.npy", *SMALL).stderr
    assert greedy.run("stream", "data.npy", *SMALL).stderr == ""


def test_no_rows_leave_an_earlier_checkpoint_alone(greedy):
    Path("empty.csv").write_text("a,y\n")
    Path("state").write_text("earlier")
    assert "no rows" in greedy.error("stream", "empty.csv", "-o", "state")
    assert Path("state").read_text() == "earlier"


def test_the_checkpoint_cannot_replace_the_predictions(greedy, table):
    assert "same file" in greedy.error("stream", "data.csv", "--predictions", "./new", "-o", "new", code=2)


def test_published_sokr_resumes_with_its_first_step(greedy, table):
    settings = (*SMALL, "--method", "sokr", "--published")
    np.save("short.npy", table[:70])
    greedy.json("stream", "data.npy", *settings, "-o", "state")
    assert greedy.json("stream", "short.npy", *settings, "--resume", "state")["total_rows"] == 270
