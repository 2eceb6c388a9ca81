"""Python and the command share their files."""

import numpy as np
import pandas as pd
import pytest

import greedy_cuda
from greedy_cuda import GreedyKernelClassifier, GreedyKernelRegressor, OnlineKernelRegressor


def test_both_fit_the_same_model(greedy, table):
    greedy.json("fit", "data.csv", "-o", "theirs")
    frame = pd.DataFrame(table, columns=list("abcy"))
    model = GreedyKernelRegressor().fit(frame[["a", "b", "c"]], frame.y)
    model.save("ours")
    frame[["y", "c", "b", "a"]].to_csv("reversed.csv", index=False)
    expected = greedy.predict("theirs", "data.csv")
    np.testing.assert_array_equal(greedy.predict("ours", "reversed.csv"), expected)
    np.testing.assert_array_equal(greedy_cuda.load("theirs").predict(frame.iloc[:, ::-1]), expected)


def test_a_loaded_model_encodes_a_frame_as_the_command_does(greedy, table):
    frame = pd.DataFrame(
        {"a": table[:, 0], "side": np.where(table[:, 1] > 0, "up", "down"), "y": table[:, 3]}
    )
    frame.loc[:4, "a"] = [np.nan, -200, np.nan, 0, 0]
    frame.insert(0, " flag", np.where(table[:, 2] > 0, "TRUE", "FALSE"))
    frame.to_csv("mixed.csv", index=False)
    frame = pd.read_csv("mixed.csv")
    greedy.json("fit", "mixed.csv", "--missing", -200, "-o", "model")
    model, expected = greedy_cuda.load("model"), greedy.predict("model", "mixed.csv")
    np.testing.assert_array_equal(model.predict(frame), expected)
    assert model.predict_one(frame.iloc[1].to_dict()) == pytest.approx(expected[1])
    assert model.predict_one({**frame.iloc[0], "a": "Null"}) == pytest.approx(expected[0])
    with pytest.warns(UserWarning, match="'side' is missing or new in 200 rows"):
        model.predict(frame.assign(side="left"))

    model.fit_new_targets(frame, -frame.y).save("negated")
    np.testing.assert_array_equal(greedy.predict("negated", "mixed.csv"), model.predict(frame))


@pytest.mark.parametrize("classes", [["no", "yes"], [3, 7], [1, 2, 5], ["a", "b", "c"]])
def test_a_classifier_keeps_its_classes(data, tmp_path, classes):
    x, y = data
    model = GreedyKernelClassifier().fit(x, np.array(classes)[np.digitize(y, [0, 0.7][: len(classes) - 1])])
    model.save(tmp_path / "model")
    assert greedy_cuda.load(tmp_path / "model").predict(x).tolist() == model.predict(x).tolist()


def test_a_stream_passes_back_and_forth(greedy, table):
    x, y = table[:, :3], table[:, 3]
    OnlineKernelRegressor(budget=20).fit(x[:70], y[:70]).save("state")
    np.save("middle.npy", table[70:140])
    greedy.json("stream", "middle.npy", "--resume", "state", "-o", "state")
    learner = greedy_cuda.load("state").partial_fit(x[140:], y[140:])
    unbroken = OnlineKernelRegressor(budget=20).fit(x, y)
    np.testing.assert_allclose(learner.predict(x), unbroken.predict(x), atol=1e-8)


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(OSError, match="No such file"):
        greedy_cuda.load(tmp_path / "absent")
