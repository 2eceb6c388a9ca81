"""What the estimators share."""

import contextlib
import numbers
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from . import _core
from ._arrays import FLOAT_TYPES, Array, Floats, as_floats, is_ready, on_gpu, optional
from ._frames import Recipe

Row = Sequence[float] | Floats | Mapping[Any, Any]
"""One point. A dict or a pandas series is matched by its keys."""
RandomState = int | np.random.RandomState | None


def seed_from(random_state: RandomState) -> int:
    if isinstance(random_state, numbers.Integral):
        if int(random_state) < 0:
            raise _core.SettingError(f"random_state must not be negative, but is {random_state}")
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


@dataclass(kw_only=True, repr=False, eq=False)
class Estimator(BaseEstimator):  # type: ignore[misc]
    device: str = "auto"
    threads: int | None = None
    memory_budget: int | None = None

    @contextlib.contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """An error or Ctrl-C leaves the estimator as it was."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _features(self, X: Array, reset: bool = False) -> Array:
        """scikit-learn's checks take longer than a small call, so plain arrays go round them."""
        if reset:
            self.__dict__.pop("_recipe", None)
            self._keys: list[Hashable] = list(getattr(X, "columns", ()))
        elif "_recipe" in vars(self) and hasattr(X, "iloc"):
            return self._recipe.encode(X)
        if is_ready(X) and X.ndim == 2 and 0 not in X.shape:
            if reset:
                self.__dict__.pop("feature_names_in_", None)
                self.n_features_in_: int = X.shape[1]
            if X.shape[1] == self.n_features_in_ and "feature_names_in_" not in vars(self):
                return X
        if not on_gpu(X):
            X = validate_data(self, X, reset=reset, dtype=FLOAT_TYPES, ensure_all_finite=False)
        return as_floats(X, "X", (2,))

    def _values(self, x: Row) -> Any:
        """In the order of the features."""
        if type(x) is np.ndarray:
            return x.tolist()
        if not hasattr(x, "keys"):
            return x
        named: Any = x
        if "_recipe" in vars(self):
            return self._recipe.encode(named)[0].tolist()
        if not self._keys:
            if isinstance(x, Mapping):
                raise _core.DataError("the features have no names, so a row must be a sequence")
            return named.tolist()
        try:
            if len(named) == len(self._keys):
                return [float(named[key]) for key in self._keys]
        except KeyError:
            pass
        except (TypeError, ValueError) as error:
            raise _core.DataError(f"the values of a row must be numbers: {error}") from None
        raise _core.DataError(f"the row has the keys {list(named.keys())}, but needs {self._keys}")

    def _points(self, points: Array | None, name: str) -> Any:
        """Centers or landmarks. A data frame is checked as X is."""
        is_named = hasattr(points, "columns") and self._keys
        return optional(self._features(points) if is_named else points, name, (2,))

    def _require_targets(self, y: Array) -> None:
        if y is None:
            raise _core.DataError(f"{type(self).__name__} requires y to be passed, but the target y is None")

    def _schema(self, y: Array) -> dict[str, Any]:
        """The names that a saved model keeps, so that the command can find its columns."""
        targets = list(y.columns) if hasattr(y, "columns") else [getattr(y, "name", None)]
        return {
            "feature_names": list(getattr(self, "feature_names_in_", ())),
            "target_names": targets if all(isinstance(name, str) for name in targets) else [],
            **(vars(self._recipe) if "_recipe" in vars(self) else {}),
        }

    def _adopt_columns(self, model: _core.Model) -> None:
        """For a model from a file."""
        description = model.describe()
        self.n_features_in_ = model.features
        self._keys = []
        if description["feature_names"]:
            self._recipe: Recipe = Recipe(*(description[field.name] for field in fields(Recipe)))
        if len(description["feature_names"]) == model.features:
            self.feature_names_in_ = np.array(description["feature_names"], object)


@dataclass(kw_only=True, repr=False, eq=False)
class StreamEstimator(Estimator):
    """Its state, `_stream`, lives on one device. A pickle holds a copy that opens on any."""

    def _placement(self, X: Array) -> dict[str, Any]:
        return {**vars(self), "device": "cuda" if self.device == "auto" and on_gpu(X) else self.device}

    def _freeze(self) -> Any:
        raise NotImplementedError

    def _thaw(self, settings: dict[str, Any], frozen: Any) -> Any:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return "_stream" in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return {**state, "_stream": self._freeze()} if "_stream" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_stream" in state:
            has_device = self.device != "cuda" or _core.devices()["cuda"][0]
            settings = {**vars(self), "device": self.device if has_device else "auto"}
            self._stream: Any = self._thaw(settings, state["_stream"])
