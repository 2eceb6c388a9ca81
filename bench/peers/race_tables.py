"""The command's table readers. Our time is in a new process, and also covers medians, encoding and checks."""

import io
import statistics
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from arena import Arena
from problems import generate
from race import Work, measure


def race_reading(arena: Arena, name: str, path: Path, peer: str, read: Work) -> float:
    """Returns the speedup."""
    settings: dict[str, Any] = {
        "method": "rpsgla",
        "gamma": 1,
        "candidates": 8,
        "max_iterations": 1,
        "atoms_per_step": 1,
    }
    reports = [arena.command("fit", path, **settings) for _ in range(5)]
    peer_seconds, table = measure(read)
    if reports[0]["rows"] != table.shape[0]:
        raise SystemExit(f"{name}: the number of rows differs")
    seconds: float = statistics.median(report["read_seconds"] for report in reports)
    arena.results.add(
        f"{name}, {path.stat().st_size / 1e6:.2g} MB", ours={"reader": seconds}, peers={peer: peer_seconds}
    )
    return peer_seconds / seconds


def numbers(rows: int, features: int) -> Any:
    split = generate(rows, features)
    return pd.DataFrame(np.c_[split.x, split.y])


def race_all(arena: Arena) -> None:
    if arena.brief:
        return
    path, frame = arena.scratch / "table.txt", numbers(500_000, 10)

    def race_csv(name: str, frame: Any, digits: str | None = "%.4f", **spelling: Any) -> None:
        if arena.results.wants(name := f"CSV, {name}"):
            frame.add_prefix("x").to_csv(path, index=False, float_format=digits, **spelling)
            speedup = race_reading(arena, name, path, "pandas", lambda: pd.read_csv(path, **spelling))
            arena.judge("Reading CSV, times pandas", speedup, 1, 3)

    race_csv("17 digits", frame, None)
    race_csv("4 decimals", frame)
    race_csv("integers", (frame * 100).astype(int))
    race_csv("1,000 rows", frame[:1000])
    race_csv("1,000 columns", numbers(5000, 999))
    race_csv("decimal commas", frame, sep=";", decimal=",")
    mixed = frame.copy()
    mixed[0] = np.array(["inland", "near bay", "island, small"])[np.digitize(frame[0], [0, 1])]
    mixed[1] = frame[1].where(frame[1] < 1.5)
    race_csv("text and blanks", mixed)

    if arena.results.wants("LIBSVM"):
        text, part = io.BytesIO(), frame[:100_000].round(4)
        dump_svmlight_file(part.iloc[:, :-1], part.iloc[:, -1], text, zero_based=False)
        path.write_bytes(text.getvalue())
        race_reading(arena, "LIBSVM", path, "scikit-learn", lambda: load_svmlight_file(path)[0])
