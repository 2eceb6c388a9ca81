"""Learning from a stream."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted
from typing_extensions import Self

from . import _core
from ._arrays import Array, as_floats, lend, new_result
from ._base import RandomState, Row, StreamEstimator, seed_from
from ._batch import GreedyKernelRegressor


@dataclass(repr=False, eq=False)
class OnlineKernelRegressor(MultiOutputMixin, RegressorMixin, StreamEstimator):  # type: ignore[misc]
    """Kernel regression on a stream, in bounded memory.

    How the rows are cut into calls changes the predictions only by rounding. A call with a bad value changes
    nothing. A setting that the method does not use is an error.

    Parameters
    ----------
    method : {"ftl", "sokr", "fokr", "nogd", "sketched_ftl"}
        "ftl" is ridge regression on all rows so far, with weights that may drift.
    budget : int
        The most landmarks, or the number of Fourier features: by default 256.
    sketch_size : int
        For "sokr" and "sketched_ftl": by default 16.
    kernel, gamma, length_scales, degree, offset
        As for `GreedyKernelRegressor`. Without a width the kernel is "multiscale", and the first 50 rows fix
        the scaling.
    step : float
        For "nogd" (0.3), "fokr" and "sokr" (1).
    ridge, drift : float
        For "ftl" and "sketched_ftl" (0.1); and for "ftl", the variance per row of the weights' random walk.
        By default three rates are mixed.
    published, expected_rows : bool, int
        SOKR as in its paper, and the paper's T.
    feature_map : {"nystroem", "fourier"}
    landmarks : array of shape (landmarks, features)
        To use instead of the stream's first rows.
    fit_intercept, device, threads, memory_budget, random_state
        As for `GreedyKernelRegressor`.

    Attributes
    ----------
    rows_seen_ : int
    """

    method: str = "ftl"
    _: KW_ONLY
    budget: int | None = None
    sketch_size: int | None = None
    kernel: str | None = None
    gamma: float | None = None
    length_scales: float | Sequence[float] | None = None
    degree: int | None = None
    offset: float | None = None
    step: float | None = None
    ridge: float | None = None
    drift: float | None = None
    published: bool = False
    expected_rows: int | None = None
    feature_map: str = "nystroem"
    landmarks: Array | None = None
    fit_intercept: bool = True
    random_state: RandomState = 0

    def fit(self, X: Array, y: Array) -> Self:
        """Starts afresh, and learns the rows in their order."""
        with self._all_or_nothing():
            self.__dict__.pop("_stream", None)
            return self.partial_fit(X, y)

    def partial_fit(self, X: Array, y: Array) -> Self:
        """Learns more rows."""
        with self._all_or_nothing():
            x, targets = self._admit(X, y)
            self._stream.learn(lend(x), lend(targets))
        return self

    def predict_then_learn(self, X: Array, y: Array) -> Array:
        """Learns more rows, and returns what it predicted for each before it saw that row's target."""
        with self._all_or_nothing():
            x, targets = self._admit(X, y)
            out = new_result(tuple(targets.shape), x)
            self._stream.predict_then_learn(lend(x), lend(targets), lend(out))
        return out

    def predict(self, X: Array) -> Array:
        """For X on a GPU the result is there too."""
        learner, x = self._fitted(), self._features(X)
        out = new_result((x.shape[0], *self._target_shape), x)
        learner.predict(lend(x), lend(out))
        return out

    def learn_one(self, x: Row, y: float | Sequence[float]) -> Any:
        """Learns one row, and returns what it predicted. The first dict fixes the keys of all others."""
        if "_stream" not in vars(self):
            return self._learn_first(x, y)
        if not self._target_shape:
            return self._stream.learn_one(self._values(x), y)
        out = np.empty((1, *self._target_shape))
        self._stream.predict_then_learn(np.array([self._values(x)], float), np.array([y], float), out)
        return out[0]

    def predict_one(self, x: Row) -> Any:
        """Before any row has been learned it returns 0, as River's models do."""
        if "_stream" not in vars(self):
            return 0.0
        if not self._target_shape:
            return self._stream.predict_one(self._values(x))
        out = np.empty((1, *self._target_shape))
        self._stream.predict(np.array([self._values(x)], float), out)
        return out[0]

    def snapshot(self) -> GreedyKernelRegressor:
        """An ordinary model that predicts what the learner would now, and has a Jacobian and a C header."""
        model = self._fitted().snapshot()
        regressor = GreedyKernelRegressor(device=self.device, threads=self.threads)
        regressor._adopt(model, flat=not self._target_shape)
        regressor._adopt_columns(model)
        return regressor

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a checkpoint, from which `greedy_cuda.load`, C++ and the `greedy` command go on."""
        self._fitted().save(path)

    @property
    def rows_seen_(self) -> int:
        return self._fitted().rows_seen()

    def _fitted(self) -> _core.Learner:
        if "_stream" not in vars(self):
            check_is_fitted(self)
        learner: _core.Learner = self._stream
        return learner

    def _admit(self, X: Array, y: Array) -> tuple[Array, Array]:
        self._require_targets(y)
        is_first = "_stream" not in vars(self)
        x, targets = self._features(X, reset=is_first), as_floats(y, "y")
        if is_first:
            self._target_shape: tuple[int, ...] = tuple(targets.shape[1:])
            self._stream = _core.Learner.create(
                {**self._placement(x), "seed": seed_from(self.random_state)},
                x.shape[1],
                targets.shape[1] if self._target_shape else 1,
                self._points(self.landmarks, "landmarks"),
            )
            self._stream.set_schema(self._schema(y))
        return x, targets

    def _learn_first(self, x: Any, y: float | Sequence[float]) -> Any:
        keys = list(x.keys()) if hasattr(x, "keys") else []
        prediction = self.predict_then_learn([[x[key] for key in keys] if keys else x], [y])[0]
        self._keys = keys
        if keys and all(isinstance(key, str) for key in keys):
            self.feature_names_in_ = np.array(keys, object)
            self._stream.set_schema(self._schema(None))
        return prediction if self._target_shape else float(prediction)

    def _freeze(self) -> bytes:
        return self._fitted().to_bytes()

    def _thaw(self, settings: dict[str, Any], frozen: bytes) -> _core.Learner:
        return _core.Learner.from_bytes(settings, frozen)
