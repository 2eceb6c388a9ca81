"""Named columns for a model from a file, found and encoded as the command does."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Floats
from ._core import DataError


def _meaning(cell: Any) -> str | float:
    """The same for a word, and for the number or truth value that pandas makes of it."""
    text = str(cell).strip()
    try:
        return float(text)
    except ValueError:
        return text.lower() if text.lower() in ("true", "false") else text


@dataclass
class Recipe:
    """The fields are those of the model file's schema."""

    feature_names: list[str]
    encodings: list[tuple[list[str], float]]
    missing_markers: list[str]

    def encode(self, table: Any) -> Floats:
        """For a data frame, or for a dict or series that is one row."""
        keys = {str(key).strip(): key for key in table.keys()}  # noqa: SIM118 (A series iterates its values.)
        encodings = self.encodings or [([], np.nan)] * len(self.feature_names)
        features = []
        for name, (levels, fill) in zip(self.feature_names, encodings, strict=True):
            if name.strip() not in keys:
                raise DataError(f"X lacks the column {name!r}")
            cells = np.atleast_1d(table[keys[name.strip()]])
            features.append(self._one_hot(name, cells, levels) if levels else self._numbers(cells, fill))
        return np.column_stack(features)

    def _numbers(self, cells: Any, fill: float) -> Floats:
        markers = {_meaning(marker) for marker in (*self.missing_markers, "", "?", "None", "<NA>")}
        words = {"na", "n/a", "#n/a", "null"}
        if cells.dtype.kind not in "biuf":
            cells = [
                np.nan if _meaning(cell) in markers or str(cell).strip().lower() in words else cell
                for cell in cells
            ]
        numbers = np.array(cells, float)
        is_marked = np.isin(numbers, [marker for marker in markers if isinstance(marker, float)])
        return np.where(np.isnan(numbers) | is_marked, fill, numbers)

    @staticmethod
    def _one_hot(name: str, cells: Iterable[Any], levels: list[str]) -> Floats:
        by_meaning = {_meaning(level): i for i, level in enumerate(levels)}
        by_text = {level: i for i, level in enumerate(levels)}
        codes = np.array([by_text.get(str(cell), by_meaning.get(_meaning(cell), -1)) for cell in cells])
        if unmatched := np.sum(codes < 0):
            warnings.warn(
                f"{name!r} is missing or new in {unmatched} rows, which match no value", stacklevel=2
            )
        return np.asarray(codes[:, None] == np.arange(len(levels)), float)
