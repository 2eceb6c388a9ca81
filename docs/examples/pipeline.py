"""The regressor as the last step of a scikit-learn pipeline. Writes pipeline.png."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.impute import SimpleImputer
from sklearn.metrics import PredictionErrorDisplay
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from greedy_cuda import GreedyKernelRegressor

X, y = make_friedman1(4000, noise=0.5, random_state=0)
X[::200, 0] = np.nan
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

# It needs no scaler and no grid search.
pipeline = make_pipeline(SimpleImputer(), GreedyKernelRegressor()).fit(X_train, y_train)
print(f"R^2 {pipeline.score(X_test, y_test):.3f} with {len(pipeline[-1].centers_)} centers")

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
history = pipeline[-1].summary_.history
left.plot(history["centers"], history["validation_rmse"], marker="o")
left.set(xlabel="Centers", ylabel="Validation RMSE")
PredictionErrorDisplay.from_estimator(pipeline, X_test, y_test, kind="actual_vs_predicted", ax=right)
figure.savefig("pipeline.png")
