"""Inputs on which similar libraries have gone wrong, for every method and device."""

import os
from functools import partial

import numpy as np
import pytest

import greedy_cuda
from greedy_cuda import DataError, GreedyKernelRegressor, OnlineKernelRegressor

BATCH = ["auto", "forward", "rpsgla", "rpgla", "osgla"]
ONLINE = ["ftl", "sokr", "fokr", "nogd", "sketched_ftl"]
SPARSE = ["oga", "osga", "pga", "gafr", "rpga", "rrga", "rpsga"]


@pytest.fixture(params=[name for name, status in greedy_cuda.devices().items() if status.available])
def device(request):
    return request.param


def factory(method, device):
    """Of small estimators, which the emulator can afford."""
    if method in ONLINE:
        return partial(OnlineKernelRegressor, method, device=device, budget=12)
    size = {"max_centers": 12} if method in ("auto", "forward") else {"max_centers": 12, "max_iterations": 6}
    return partial(GreedyKernelRegressor, method, device=device, **size)


@pytest.fixture(params=BATCH)
def batch(request, device):
    return factory(request.param, device)


@pytest.fixture(params=ONLINE)
def online(request, device):
    return factory(request.param, device)


@pytest.fixture(params=BATCH + ONLINE)
def make(request, device):
    return factory(request.param, device)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def curve(rows):
    x = np.random.default_rng(0).permutation(rows)[:, None] / (rows - 1)
    return x, np.sin(6 * x[:, 0])


@pytest.mark.parametrize("gamma", [None, 30])
def test_floats_far_from_the_origin_fit_as_centered_ones(make, gamma):
    x, y = curve(513)
    far, near = (x + 500).astype(np.float32), x - 0.5
    errors = [rms(make(gamma=gamma).fit(points, y).predict(points) - y) for points in (far, near)]
    assert errors[0] == pytest.approx(errors[1], rel=0.05, abs=1e-6)


def test_an_offset_in_the_target_costs_no_accuracy(make):
    x, y = curve(100)
    errors = [rms(make().fit(x, y + offset).predict(x) - offset - y) for offset in (1e6, 0)]
    assert errors[0] == pytest.approx(errors[1], rel=0.05, abs=1e-6)


def test_tied_scores_choose_the_same_atoms_every_time(batch, device):
    x = np.mgrid[-2:3, -2:3].reshape(2, -1).T / 2
    runs = [batch(gamma=2).fit(x, np.exp(-np.sum(x**2, 1))) for _ in range(3 if device == "cuda" else 20)]
    assert len({(run.centers_.tobytes(), run.coef_.tobytes()) for run in runs}) == 1


def test_five_rows_exhaust_a_budget_of_ten(batch):
    x, y = curve(5)
    model = batch(gamma=20, max_centers=10, max_iterations=None).fit(x, y)
    assert len(np.unique(model.centers_)) == len(model.centers_) <= 5
    # RPGLA takes its atoms again, one at a time, and so always has one that helps.
    assert model.summary_.stop_reason in ("exhausted", "tolerance") or model.method == "rpgla"


def test_one_point_with_three_targets_predicts_their_mean(batch):
    x, y = np.array([[0.0], [1], [1], [1], [2]]), [5, 1, 2, 6, -1]
    settings = {"ridge": 0} if batch().method in ("auto", "forward") else {"max_iterations": 60}
    np.testing.assert_allclose(batch(gamma=3, **settings).fit(x, y).predict(x), [5, 3, 3, 3, -1], atol=1e-6)


def test_an_overflow_is_named(make):
    x, y = curve(30)
    with pytest.raises(greedy_cuda.Error, match=r"overflow|over the limit"):
        make(kernel="polynomial", degree=30, gamma=1).fit(1e7 * x, y)


def test_a_kernel_that_underflows_predicts_finite_values(make):
    x = np.random.default_rng(0).normal(size=(40, 1000))
    predictions = make(gamma=10).fit(x[:30], x[:30, 0]).predict(x)
    assert np.isfinite(predictions).all()
    assert np.ptp(predictions[30:]) == 0


@pytest.mark.parametrize("kernel", ["matern12", "matern32", "matern52"])
def test_the_slope_at_a_center_is_finite(batch, kernel):
    model = batch(kernel=kernel, gamma=3).fit(*curve(20))
    assert np.isfinite(model.jacobian(model.centers_)).all()


def test_one_row_and_constants_predict_the_mean(make):
    x, y = curve(60)
    np.testing.assert_allclose(make().fit(x[:1], [3]).predict(x), 3)
    np.testing.assert_allclose(make().fit(x, np.full(60, 3)).predict(x), 3)
    np.testing.assert_allclose(make().fit(np.ones((40, 2)), y[:40]).predict([[1, 1], [5, 0]]), y[:40].mean())


def test_bad_data_is_located_and_changes_nothing(make):
    x, y = curve(30)
    model = make(gamma=3).fit(x, y)
    before, learn = model.predict(x), getattr(model, "partial_fit", model.fit)
    marked = np.arange(30) == 17
    for bad_x, bad_y, message in (
        (x[:0], y[:0], "0 sample"),
        (x, y[:-1], "29 rows, but needs 30"),
        (np.where(marked[:, None], np.nan, x), y, "x has NaN at row 17, column 0"),
        (x, np.where(marked, -np.inf, y), "y has an infinity at row 17"),
    ):
        with pytest.raises(ValueError, match=message):
            learn(bad_x, bad_y)
    with pytest.raises(DataError, match="NaN at row 1"):
        model.predict([[0], [np.nan]])
    np.testing.assert_array_equal(model.predict(x), before)


def test_a_stream_whose_loss_vanishes_stays_finite(online):
    x, y = curve(8)
    repeated = online().predict_then_learn(np.tile(x, (150, 1)), np.tile(y, 150))
    x, y = curve(1200)
    silent_at_first = online().predict_then_learn(x, y * (np.arange(1200) >= 1000))
    assert np.isfinite([repeated, silent_at_first]).all()
    assert not silent_at_first[:1000].any()


@pytest.mark.parametrize("feature_map", ["nystroem", "fourier"])
def test_a_sorted_stream_is_learned(feature_map):
    x = np.linspace(0, 20, 20_000)[:, None]
    y = np.sin(x[:, 0])
    assert rms(OnlineKernelRegressor(feature_map=feature_map).predict_then_learn(x, y) - y) < 0.1 * y.std()


@pytest.mark.parametrize("method", SPARSE)
def test_the_scale_of_atoms_does_not_change_the_support(device, method):
    random = np.random.default_rng(0)
    atoms, signal = random.normal(size=(20, 13)), random.normal(size=20)
    awkward = np.c_[atoms * np.logspace(-6, 6, 13), np.zeros(20)]
    plain, scaled = (
        greedy_cuda.sparse_code(D, signal, method, max_iterations=3, device=device) for D in (atoms, awkward)
    )
    np.testing.assert_array_equal(scaled.nonzero(), plain.nonzero())
    np.testing.assert_allclose(awkward @ scaled, atoms @ plain, atol=1e-12)


@pytest.mark.parametrize("method", SPARSE)
def test_a_dictionary_of_one_row_needs_one_atom(device, method):
    dictionary = np.random.default_rng(0).normal(size=(1, 45))
    code = greedy_cuda.sparse_code(dictionary, [2.5], method, device=device)
    assert np.count_nonzero(code) == 1
    np.testing.assert_allclose(dictionary @ code, [2.5])


@pytest.mark.skipif("GREEDY_TEST_HUGE" not in os.environ, reason="It needs 9 GB: set GREEDY_TEST_HUGE.")
def test_the_last_entries_of_a_matrix_with_over_two_billion(device):
    x = np.random.default_rng(0).normal(size=(47_000, 2)).astype(np.float32)
    last = np.exp(-np.sum((x[-3:, None] - x) ** 2, 2))
    matrix = greedy_cuda.kernel_matrix(x, gamma=1, device=device)
    np.testing.assert_allclose([matrix[-3:], matrix[:, -3:].T], [last, last], rtol=0, atol=1e-5)


def test_the_top_of_infinities_is_distinct(device):
    assert greedy_cuda.top_indices([0.5, *[-np.inf] * 4], 3, device=device).tolist() == [0, 1, 2]
    assert greedy_cuda.top_indices([0.5, -np.inf], 3, device=device).tolist() == [0, 1]
