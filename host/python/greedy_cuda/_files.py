"""Opening saved models."""

from os import PathLike

import numpy as np

from . import _core
from ._batch import GreedyKernelClassifier, GreedyKernelRegressor
from ._online import OnlineKernelRegressor


def load(
    path: str | PathLike[str], *, device: str = "auto", threads: int | None = None
) -> GreedyKernelRegressor | GreedyKernelClassifier | OnlineKernelRegressor:
    """Opens a model or a checkpoint that Python, C++ or the `greedy` command saved.

    The estimator predicts as the saved one did, and a checkpoint goes on learning with its own settings. The
    file does not hold a fit's parameters or `summary_`; a pickle does. If the model has column names, a
    pandas frame is matched by name, and its text and missing cells are treated as in training. A
    classifier of several targets opens as a regressor of their log odds.
    """
    if _core.is_checkpoint(path):
        stream = _core.Learner.resume({"device": device, "threads": threads}, path)
        model = stream.snapshot()
        learner = OnlineKernelRegressor(stream.method(), device=device, threads=threads)
        learner._stream = stream
        learner._target_shape = (model.outputs,) if model.outputs > 1 else ()
        learner._adopt_columns(model)
        return learner

    model = _core.load(path)
    description = model.describe()
    estimator: GreedyKernelRegressor | GreedyKernelClassifier
    if description["classes"] or len(description["labels"]) == 2:
        estimator = GreedyKernelClassifier(device=device, threads=threads)
        classes = np.array(description["classes"] or description["labels"])
        estimator.classes_ = classes.astype(int) if description["classes_are_numbers"] else classes
    else:
        estimator = GreedyKernelRegressor(device=device, threads=threads)
    estimator._adopt(model, flat=model.outputs == 1)
    estimator._adopt_columns(model)
    return estimator
