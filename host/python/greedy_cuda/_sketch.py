"""Frequent Directions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted
from typing_extensions import Self

from . import _core
from ._arrays import Array, Floats, lend
from ._base import StreamEstimator
from ._operations import kernel_matrix


@dataclass(repr=False, eq=False)
class FrequentDirections(ClassNamePrefixFeaturesOutMixin, TransformerMixin, StreamEstimator):  # type: ignore[misc]
    """A few rows B that stand in for a stream of rows A, which are not centered.

    For every k under `sketch_size`, |A'A - B'B|_2 <= `error_bound_` <= |A - A_k|_F^2 / (sketch_size - k).

    Parameters
    ----------
    sketch_size : int
    device, threads, memory_budget
        As for `GreedyKernelRegressor`.

    Attributes
    ----------
    sketch_ : array of shape (rows, features)
        B, with fewer than twice `sketch_size` rows.
    error_bound_ : float
    components_ : array of shape (min(sketch_size, features), features)
        The leading right singular vectors of B, and zeros where it has too few rows.
    """

    sketch_size: int = 32

    def fit(self, X: Array, y: Array = None) -> Self:
        """Starts afresh."""
        with self._all_or_nothing():
            self.__dict__.pop("_stream", None)
            return self.partial_fit(X)

    def partial_fit(self, X: Array, y: Array = None) -> Self:
        """Takes in more rows."""
        with self._all_or_nothing():
            is_first = "_stream" not in vars(self)
            x = self._features(X, reset=is_first)
            if is_first:
                self._stream = _core.Sketch.create(self._placement(x), x.shape[1])
                self._n_features_out = min(self.sketch_size, x.shape[1])
            self._stream.merge(lend(x), 0.0)
        return self

    def merge(self, other: "FrequentDirections") -> Self:
        """Makes this a sketch of both streams. They must have the same features and sketch size."""
        if other.sketch_size != self.sketch_size:
            raise _core.DataError("sketches can be merged only if they have the same sketch size")
        if "_stream" in vars(self):
            check_is_fitted(other)
            if self._keys and other._keys and self._keys != other._keys:
                raise _core.DataError(
                    "sketches can be merged only if they have the same features, in one order"
                )
            self._stream.merge(*other._freeze())
        else:
            check_is_fitted(other)
            self.__setstate__({**other.__getstate__(), **self.get_params()})
        return self

    def transform(self, X: Array) -> Array:
        """The coordinates of X along `components_`."""
        components, x = self.components_, self._features(X)
        where = {"device": self.device, "threads": self.threads, "memory_budget": self.memory_budget}
        return kernel_matrix(x, components, 1, kernel="polynomial", degree=1, offset=0, **where)  # type: ignore[arg-type]

    @property
    def sketch_(self) -> Floats:
        return self._freeze()[0]

    @property
    def error_bound_(self) -> float:
        return self._freeze()[1]

    @property
    def components_(self) -> Floats:
        sketch = self.sketch_
        components = np.zeros((self._n_features_out, self.n_features_in_))
        if len(sketch):
            vectors = np.linalg.svd(sketch, full_matrices=False)[2][: len(components)]
            components[: len(vectors)] = svd_flip(None, vectors, u_based_decision=False)[1]
        return components

    def _freeze(self) -> tuple[Floats, float]:
        check_is_fitted(self)
        sketch: _core.Sketch = self._stream
        return sketch.state()

    def _thaw(self, settings: dict[str, Any], frozen: tuple[Floats, float]) -> _core.Sketch:
        sketch = _core.Sketch.create(settings, self.n_features_in_)
        sketch.merge(*frozen)
        return sketch
