import pickle
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import greedy_cuda
from greedy_cuda import (
    FrequentDirections,
    GreedyKernelClassifier,
    GreedyKernelRegressor,
    OnlineKernelRegressor,
)


@parametrize_with_checks(
    [GreedyKernelRegressor(), GreedyKernelClassifier(), OnlineKernelRegressor(), FrequentDirections()],
)
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        lambda x: np.repeat(x, 2, 1)[:, ::2],
        lambda x: x.astype(np.float32),
        lambda x: x.astype(">f8"),
        lambda x: x.astype(object),
        lambda x: np.rec.fromarrays([x, np.zeros(x.shape, "i4")]).view(np.ndarray)["f0"],
        unaligned,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda x: pd.DataFrame(x).astype({0: "Float64", 1: "float32"}),
    ],
)
@pytest.mark.parametrize(
    "estimator", [GreedyKernelRegressor(max_centers=30), OnlineKernelRegressor(budget=20)]
)
def test_any_layout_gives_the_result_of_a_copy(data, layout, estimator):
    x, y = data
    expected = estimator.fit(x, y).predict(x)
    np.testing.assert_array_equal(estimator.fit(layout(x), y).predict(layout(x)), expected)


def test_the_attributes_are_the_model(data):
    x, y = data
    model = GreedyKernelRegressor(kernel="gaussian", gamma=0.7, ridge=0.01, clip=False).fit(x, y)
    kernel = rbf_kernel(x, model.centers_, gamma=0.7)
    np.testing.assert_allclose(model.predict(x), kernel @ model.coef_ + model.intercept_, atol=1e-10)
    np.testing.assert_array_equal(model.centers_, x[model.summary_.center_indices])
    assert model.predict_one(x[0]) == pytest.approx(model.predict(x)[0])
    slope = -1.4 * (kernel[0] * model.coef_) @ (x[0] - model.centers_)
    np.testing.assert_allclose(model.jacobian(x[0]), [slope], atol=1e-10)
    np.testing.assert_allclose(model.jacobian(x[:5])[0], [slope], atol=1e-10)

    centers = model.centers_
    model.fit_new_targets(x, x[:, :2])
    np.testing.assert_array_equal(model.centers_, centers)
    assert model.score(x, x[:, :2]) > 0.99


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "magic"}, "method must be one of auto, forward"),
        ({"max_centers": 2.5}, "max_centers must be an integer"),
        ({"gamma": "scale"}, "gamma must be a number"),
        ({"candidates": 9}, "auto does not use candidates"),
        ({"loss": "logistic"}, "GreedyKernelClassifier"),
    ],
)
def test_a_bad_setting_is_named(data, settings, message):
    with pytest.raises(greedy_cuda.SettingError, match=message):
        GreedyKernelRegressor(**settings).fit(*data)


@pytest.mark.parametrize("estimator", [GreedyKernelRegressor(max_centers=9), OnlineKernelRegressor(budget=9)])
def test_a_failed_fit_changes_nothing(data, estimator):
    x, y = data
    before = estimator.fit(x, y).predict(x)
    bad = x[:, :2].copy()
    bad[7, 1] = np.nan
    with pytest.raises(greedy_cuda.DataError, match=r"7\D+1"):
        estimator.fit(bad, y)
    np.testing.assert_array_equal(estimator.predict(x), before)


def test_the_classifier_tells_irises_apart():
    x, y = load_iris(return_X_y=True)
    assert cross_val_score(GreedyKernelClassifier(), x, np.array(["s", "ve", "vi"])[y]).mean() > 0.93


def test_rows_dicts_blocks_and_pickles_learn_alike(data):
    x, y = data
    expected = OnlineKernelRegressor(budget=20).predict_then_learn(x, y)
    by_row, by_dict = OnlineKernelRegressor(budget=20), OnlineKernelRegressor(budget=20)
    for i, (row, target) in enumerate(zip(x, y, strict=True)):
        named = dict(list(zip("abc", row, strict=True))[:: 1 if i % 2 == 0 else -1])
        assert by_dict.predict_one(named) == pytest.approx(expected[i], abs=1e-8)
        by_dict.learn_one(named, target)
        assert by_row.learn_one(row, target) == pytest.approx(expected[i], abs=1e-8)
        if i in (20, 100):
            by_row, by_dict = pickle.loads(pickle.dumps((by_row, by_dict)))
    assert by_row.rows_seen_ == 200
    with pytest.raises(greedy_cuda.DataError, match="keys"):
        by_dict.learn_one({"a": 1, "b": 2, "d": 3}, 0)


def test_a_series_is_matched_by_name(data):
    frame = pd.DataFrame(data[0], columns=list("abc"))
    model, learner = GreedyKernelRegressor().fit(frame, data[1]), OnlineKernelRegressor(budget=9)
    for (_, row), target in zip(frame.iterrows(), data[1], strict=True):
        learner.learn_one(row, target)
    for function in (model.predict_one, model.jacobian, learner.predict_one):
        np.testing.assert_array_equal(function(row[::-1]), function(row.to_numpy()))
    with pytest.raises(ValueError, match="same order"):
        GreedyKernelRegressor(centers=frame[["c", "b", "a"]]).fit(frame, data[1])


def test_validation_classes_must_be_known(data):
    labels = (data[1] > 0).astype(int)
    with pytest.raises(greedy_cuda.DataError, match="which y lacks"):
        GreedyKernelClassifier().fit(data[0], labels, validation=(data[0], labels.astype(str)))


def test_merged_sketches_keep_their_bound():
    rows = np.random.default_rng(0).normal(size=(400, 30)) * 0.8 ** np.arange(30)
    sketch = FrequentDirections(8).fit(rows[:150]).merge(FrequentDirections(8).fit(rows[150:]))
    error = np.linalg.norm(rows.T @ rows - sketch.sketch_.T @ sketch.sketch_, 2)
    assert error <= sketch.error_bound_ <= np.sum(rows**2) / 8
    np.testing.assert_allclose(sketch.transform(rows), rows @ sketch.components_.T, atol=1e-12)


def test_verbose_shows_progress(data, capsys):
    GreedyKernelRegressor().fit(*data)
    assert capsys.readouterr() == ("", "")
    GreedyKernelRegressor(verbose=True).fit(*data)
    assert "centers" in capsys.readouterr().err


def test_the_pipeline_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(Path(__file__).parents[2] / "docs/examples/pipeline.py")
    assert float(capsys.readouterr().out.split()[1]) > 0.98
    assert Path("pipeline.png").exists()
