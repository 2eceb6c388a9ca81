"""Other libraries' kernel regression. Each function fits, and returns a predictor."""

import importlib.util
from collections.abc import Callable
from typing import Any

import gpytorch
import numpy as np
import torch
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error, median_absolute_error
from sklearn.pipeline import make_pipeline

from numpy_greedy import Array
from problems import Split

Predictor = Callable[[Array], Any]

HAS_FALKON = importlib.util.find_spec("falkon") is not None


def nystroem(split: Split, gamma: float, ridge: float, centers: int, seed: int) -> Predictor:
    model = make_pipeline(Nystroem(gamma=gamma, n_components=centers, random_state=seed), Ridge(ridge))
    predict: Predictor = model.fit(split.x, split.y).predict
    return predict


def falkon(split: Split, gamma: float, ridge: float, centers: int, seed: int) -> Predictor:
    from falkon import Falkon, FalkonOptions, kernels

    kernel, options = kernels.GaussianKernel((2 * gamma) ** -0.5), FalkonOptions(use_cpu=True)
    model = Falkon(kernel, penalty=ridge / len(split.y), M=centers, seed=seed, options=options)
    model.fit(torch.tensor(split.x), torch.tensor(split.y)[:, None])
    return lambda x: model.predict(torch.tensor(x)).numpy()[:, 0]


class ReweightedRidge(Ridge):  # type: ignore[misc]
    """The Huber loss in five rounds, which on these features is far quicker than `HuberRegressor`."""

    def fit(self, x: Array, y: Array) -> Any:
        errors = np.abs(y - np.median(y))
        for _ in range(5):
            super().fit(x, y, 1 / np.maximum(errors / np.quantile(errors, 0.9), 1))
            errors = np.abs(y - self.predict(x))
        return self


def searched_nystroem(split: Split, loss: str) -> Predictor:
    """Up to 512 centers, with the best of three gammas and three ridges on a fifth of the rows."""
    x, y, cut = split.x, split.y, len(split.y) * 4 // 5

    def linear_model(ridge: float) -> Any:
        if loss == "logistic":
            return LogisticRegression(C=1 / ridge, solver="newton-cholesky")
        return ReweightedRidge(ridge) if loss == "huber" else Ridge(ridge)

    def error(model: Any, features: Array) -> Any:
        model.fit(features[:cut], y[:cut])
        if loss == "logistic":
            return log_loss(y[cut:], model.predict_proba(features[cut:]))
        metric = median_absolute_error if loss == "huber" else mean_squared_error
        return metric(y[cut:], model.predict(features[cut:]))

    trials = []
    for gamma in (0.1, 0.5, 2.5):
        mapping = Nystroem(gamma=gamma / x.shape[1], n_components=min(512, len(y)), random_state=0)
        features = mapping.fit_transform(x)
        trials += [(error(linear_model(ridge), features), ridge, mapping) for ridge in (1e-4, 1e-2, 1)]
    _, ridge, mapping = min(trials, key=lambda trial: trial[0])
    model = make_pipeline(mapping, linear_model(ridge)).fit(x, y)
    predict: Predictor = model.decision_function if loss == "logistic" else model.predict
    return predict


class Process(gpytorch.models.ExactGP):  # type: ignore[misc]
    """Exact on up to 512 rows, and otherwise SGPR with 256 inducing points."""

    def __init__(self, x: Any, y: Any) -> None:
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
        self.mean = gpytorch.means.ConstantMean()
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=x.shape[1]))
        if len(y) > 512:
            self.kernel = gpytorch.kernels.InducingPointKernel(self.kernel, x[:256].clone(), self.likelihood)

    def forward(self, x: Any) -> Any:
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))


def gpytorch_regression(split: Split) -> Predictor:
    """100 steps of Adam on a length scale for each feature."""
    x, y = torch.tensor(split.x), torch.tensor(split.y)
    model = Process(x, y).double()
    evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(100):
        optimizer.zero_grad()
        (-evidence(model(x), y)).backward()
        optimizer.step()
    return lambda queries: model.eval()(torch.tensor(queries)).mean.detach().numpy()
