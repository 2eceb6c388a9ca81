"""Data frames for a model from a file, whose columns are found by name and encoded as the command does."""

import contextlib
from typing import Any

import numpy as np

from ._arrays import Floats
from ._core import DataError


def _spellings(text: str) -> list[str | float]:
    """A cell may have been read as a word or as a number."""
    with contextlib.suppress(ValueError):
        return [text, float(text)]
    return [text]


def encode(frame: Any, description: dict[str, Any]) -> Floats:
    names = description["feature_names"]
    markers = [spelling for marker in description["missing_markers"] for spelling in _spellings(marker)]
    features = []
    for name, (levels, fill) in zip(
        names, description["encodings"] or [([], np.nan)] * len(names), strict=True
    ):
        if name not in frame.columns:
            raise DataError(f"X lacks the column {name!r}")
        column = frame[name]
        if levels:
            features += [column.isin(_spellings(level)).to_numpy(float) for level in levels]
        else:
            features.append(column.mask(column.isin([*markers, "?"])).astype(float).fillna(fill).to_numpy())
    return np.column_stack(features)
