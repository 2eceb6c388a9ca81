"""Estimators that fit a whole table at once."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, softmax
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import Bunch, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted
from typing_extensions import Self

from . import _core
from ._arrays import Array, Floats, as_floats, lend, new_result, optional, to_host
from ._base import Estimator, RandomState, Row, seed_from
from ._sessions import session


@dataclass(repr=False, eq=False)
class BatchEstimator(Estimator):
    method: str = "auto"
    _: KW_ONLY
    kernel: str | None = None
    gamma: float | None = None
    length_scales: float | Sequence[float] | None = None
    relative_gamma: float | None = None
    degree: int | None = None
    offset: float | None = None
    ridge: float | None = None
    max_centers: int | None = None
    atoms_per_step: int | None = None
    max_iterations: int | None = None
    centers: Array | None = None
    fit_intercept: bool = True
    weakness: float | Sequence[float] | None = None
    candidates: int | None = None
    refit: bool = False
    cutoff: float | None = None
    storage: str = "auto"
    random_state: RandomState = 0
    verbose: bool = False

    def jacobian(self, X: Array) -> Floats:
        """Derivatives in the units of X: outputs x features for one point, and that for each row of a table.

        They are zero for an output that is truncated at the point. A classifier's are of the log odds.
        """
        model, X = self._fitted(), to_host(X)
        if isinstance(X, Mapping) or np.ndim(X) == 1:
            return np.asarray(model.jacobians(np.array([self._values(X)], float))[0])
        return model.jacobians(np.ascontiguousarray(self._features(X), float))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model file that `greedy_cuda.load`, C++ and the `greedy` command read."""
        self._fitted().save(path)

    def to_c_header(self, prefix: str = "model") -> str:
        """A C99 header with `<prefix>_predict` and `<prefix>_jacobian`, which need only libm."""
        return self._fitted().to_c_header(prefix)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def _fitted(self) -> _core.Model:
        if "_model" not in vars(self):
            check_is_fitted(self)
        return self._model

    def _fit(
        self,
        x: Array,
        y: Array,
        sample_weight: Array | None,
        validation: tuple[Array, Array] | None,
        schema: dict[str, Any],
        basis: _core.Model | None = None,
        **settings: Any,
    ) -> None:
        if validation is not None:
            validation = lend(self._features(validation[0])), lend(as_floats(validation[1], "validation y"))
        model, summary = _core.fit(
            session(self.device, self.threads, self.memory_budget, x, y),
            {**vars(self), **settings, "seed": seed_from(self.random_state), "verbose": bool(self.verbose)},
            lend(x),
            lend(y),
            optional(sample_weight, "sample_weight", (1,)),
            validation,
            self._points(self.centers, "centers"),
            basis,
        )
        self.summary_ = Bunch(**summary)
        self._adopt(model.with_schema(schema), flat=y.ndim == 1)
        if self.verbose:
            line = "{centers} centers, train_rmse {train_rmse:.4g}, {fit_seconds:.3g} s on the {device}"
            print(line.format(**summary), file=sys.stderr)

    def _adopt(self, model: _core.Model, flat: bool) -> None:
        description = model.describe()
        self._model = model
        self.centers_: Floats = description["centers"]
        self.coef_: Floats = description["coefficients"][:, 0] if flat else description["coefficients"]
        self.intercept_: float | Floats = description["intercept"][0] if flat else description["intercept"]

    def _predict(self, X: Array, on_host: bool = False) -> Array:
        model, x = self._fitted(), self._features(X)
        shape = (x.shape[0], *self.coef_.shape[1:])
        out = np.empty(shape) if on_host else new_result(shape, x)
        # A model that was fitted on a GPU predicts on machines without one too.
        device = "auto" if self.device == "cuda" else self.device
        model.predict(session(device, self.threads, self.memory_budget, x), lend(x), lend(out))
        return out


@dataclass(kw_only=True, repr=False, eq=False)
class GreedyKernelRegressor(MultiOutputMixin, RegressorMixin, BatchEstimator):  # type: ignore[misc]
    """Kernel regression on a few greedily chosen centers.

    The library chooses whatever is left as None. A setting that the method does not use is an error.

    Parameters
    ----------
    method : {"auto", "forward", "rpsgla", "rpgla", "osgla"}
        "auto" also learns the kernel and a metric on the inputs. The last three are the paper's methods.
    kernel : str
        "gaussian", "matern12", "matern32", "matern52", "inverse_multiquadric", "wendland", "multiscale"
        or "polynomial".
    gamma, length_scales : float; length_scales may have one value per feature
        The kernel's width in the units of X, which turns off all scaling and metric learning.
    relative_gamma : float
        Multiplies the library's own choice of gamma.
    degree, offset : int, float
        Of the polynomial kernel: by default 3 and 1.
    ridge : float
        The weight of the squared kernel norm. 0 interpolates.
    loss : {"squared", "huber"}
        "huber" resists a few wild targets.
    max_centers, max_iterations, atoms_per_step : int
        Limits on the model and the loop, and the centers that one iteration adds.
    tolerance, max_error : float
        Stop at this relative residual, or when no training row is off by more.
    centers : array of shape (candidates, features)
        The candidate centers: by default the rows of X.
    fit_intercept : bool
    clip, clip_bound : bool, float
        Whether predictions may be truncated, and how far from the intercept.
    weakness, candidates, refit, cutoff, storage, paper_rule_from
        For the paper's methods: its t; the rows scored per step; a final ridge solution; the least singular
        value of a projection; how the kernel matrix is kept; and the paper's stopping rule.
    device : {"auto", "cuda", "cpu", "reference"}
    threads, memory_budget : int
        CPU threads, and the bytes that a call may allocate on its device.
    random_state : int, RandomState or None
    verbose : bool
        Show a progress bar on standard error.

    Attributes
    ----------
    centers_ : array of shape (centers, features), in the units of X
    coef_ : array of shape (centers,) or (centers, outputs)
        Unlike a linear model's, these are not per feature, so they cannot serve to select features.
    intercept_ : float or array of shape (outputs,)
    summary_ : Bunch
        The stop reason, the device, the settings chosen, timings, and the history of every iteration.
    """

    loss: str = "squared"
    tolerance: float | None = None
    max_error: float | None = None
    paper_rule_from: int | None = None
    clip: bool = True
    clip_bound: float | None = None

    def fit(
        self,
        X: Array,
        y: Array,
        sample_weight: Array | None = None,
        validation: tuple[Array, Array] | None = None,
    ) -> Self:
        """`validation` is a pair (X, y) on which to choose settings, in the place of held-out rows."""
        return self._fit_targets(X, y, sample_weight, validation, None)

    def fit_new_targets(
        self,
        X: Array,
        y: Array,
        sample_weight: Array | None = None,
        validation: tuple[Array, Array] | None = None,
    ) -> Self:
        """Keeps the fitted kernel, metric and centers, and solves only for new coefficients."""
        return self._fit_targets(X, y, sample_weight, validation, self._fitted())

    def predict(self, X: Array) -> Array:
        """For X on a GPU the result is there too."""
        return self._predict(X)

    def predict_one(self, x: Row) -> float | Floats:
        """For one point, on the calling thread, in about a microsecond."""
        values = self._fitted().predict_one(self._values(x))
        return values[0] if self.coef_.ndim == 1 else np.array(values)

    def _fit_targets(
        self,
        X: Array,
        y: Array,
        sample_weight: Array | None,
        validation: tuple[Array, Array] | None,
        basis: _core.Model | None,
    ) -> Self:
        self._require_targets(y)
        if self.loss == "logistic":
            raise _core.SettingError("for the logistic loss, use GreedyKernelClassifier")
        with self._all_or_nothing():
            x = self._features(X, reset=basis is None)
            self._fit(x, as_floats(y, "y"), sample_weight, validation, self._schema(y), basis)
        return self


@dataclass(kw_only=True, repr=False, eq=False)
class GreedyKernelClassifier(ClassifierMixin, BatchEstimator):  # type: ignore[misc]
    """Kernel logistic regression on a few greedily chosen centers, one class against the rest.

    The classes share their centers. The parameters and attributes are those of `GreedyKernelRegressor`,
    without its loss, goals and truncation, and with `classes_`.
    """

    def fit(
        self,
        X: Array,
        y: Array,
        sample_weight: Array | None = None,
        validation: tuple[Array, Array] | None = None,
    ) -> Self:
        """`validation` is a pair (X, y) on which to choose settings, in the place of held-out rows."""
        self._require_targets(y)
        with self._all_or_nothing():
            x = self._features(X, reset=True)
            labels = column_or_1d(to_host(y), warn=True)
            check_classification_targets(labels)
            counted = labels
            if sample_weight is not None:
                weights = as_floats(to_host(sample_weight), "sample_weight", (1,))
                counted = labels[weights != 0] if len(weights) == len(labels) and weights.any() else labels
            self.classes_ = np.unique(counted)
            if len(self.classes_) < 2:
                raise _core.DataError("y must have at least two classes, but has one class")
            schema = self._schema(y) if len(self.classes_) == 2 else self._schema(None)
            schema["classes_are_numbers"] = self.classes_.dtype.kind in "biuf"
            schema["classes"] = [str(int(c) if schema["classes_are_numbers"] else c) for c in self.classes_]
            if validation is not None:
                given = column_or_1d(to_host(validation[1]))
                if unknown := set(given.tolist()) - set(self.classes_.tolist()):
                    raise _core.DataError(f"validation y has the class {unknown.pop()!r}, which y lacks")
                validation = validation[0], self._indicators(given)
            self._fit(x, self._indicators(labels), sample_weight, validation, schema, loss="logistic")
        return self

    def decision_function(self, X: Array) -> Array:
        """The log odds of the second class or, if there are more, of each against the rest."""
        return self._predict(X)

    def predict_proba(self, X: Array) -> Floats:
        """One column for each of `classes_`."""
        odds = self._predict(X, on_host=True)
        return np.asarray(expit(np.c_[-odds, odds]) if odds.ndim == 1 else softmax(log_expit(odds), axis=1))

    def predict(self, X: Array) -> Array:
        """The likeliest class."""
        odds = self._predict(X, on_host=True)
        return self.classes_[(odds > 0).astype(int) if odds.ndim == 1 else odds.argmax(1)]

    def _indicators(self, labels: Array) -> Floats:
        members = np.asarray(labels[:, None] == self.classes_, float)
        return members[:, 1] if len(self.classes_) == 2 else members
