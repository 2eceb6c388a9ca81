"""Timing the library beside its peers."""

import json
import re
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

Work = Callable[[], Any]
Clock = Callable[[], float]

QUICK = 0.3


def measure(work: Work, budget: float = 0.2, clock: Clock = time.perf_counter) -> tuple[float, Any]:
    """The median seconds of at least three calls and about `budget` seconds, and the last result.

    The first call is a warm-up, unless it takes seconds. Then it is the only one.
    """
    time.sleep(0.1)  # Lets the other side's spinning threads fall asleep.
    times: list[float] = []
    while not times or (times[0] < 1.5 and (len(times) < 4 or sum(times[1:]) < budget)):
        result = None  # Frees the last result outside the timing.
        start = clock()
        result = work()
        times.append(clock() - start)
    return statistics.median(times[1:] or times), result


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key} {_shown(each)}" for key, each in value.items()) + ")"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


class Results:
    """Prints each row as it is measured, and keeps them all in a JSON file."""

    def __init__(self, path: Path, only: str = "") -> None:
        self.section = ""
        self.clocks: dict[str, Clock] = {}
        """For the sides that are not timed from Python."""
        self._path = path
        self._only = re.compile(only)
        self._rows: list[dict[str, Any]] = []

    def wants(self, name: str) -> bool:
        return bool(self._only.search(f"{self.section}: {name}"))

    def add(self, name: str, **figures: Any) -> None:
        print(f"{name}: {_shown(figures)[1:-1]}", flush=True)
        self._rows.append({"section": self.section, "name": name, **figures})
        self._path.write_text(json.dumps(self._rows, indent=1))

    def race(
        self,
        name: str,
        ours: Mapping[str, Work],
        peers: Mapping[str, Work],
        tolerance: float | None,
        outcome: Callable[[Any], Any] = lambda result: result,
        calls: int = 1,
        **figures: Any,
    ) -> dict[str, float]:
        """Times each interface and each peer, and returns the seconds for one of a work's `calls`.

        Every `outcome` must agree with the first within `tolerance`, relative to its largest value. Without a
        tolerance the algorithms differ, and the outcomes are errors to report.
        """
        if not self.wants(name):
            return {}
        seconds, outcomes, sides = {}, {}, {**ours, **peers}

        def turn(side: str) -> tuple[float, Any]:
            return measure(sides[side], clock=self.clocks.get(side, time.perf_counter))

        for side in sides:
            total, result = turn(side)
            seconds[side], outcomes[side] = total / calls, outcome(result)
        # Other jobs on the machine only ever slow a side down, so each quick one gets a second turn.
        for side in sides:
            if seconds[side] * calls < QUICK:
                seconds[side] = min(seconds[side], turn(side)[0] / calls)

        if tolerance is None:
            figures["errors"] = {side: float(error) for side, error in outcomes.items()}
        else:
            first = next(iter(outcomes.values()))
            for side, other in outcomes.items():
                gap = abs(other - first).max() / abs(first).max()
                if not gap <= tolerance:
                    raise SystemExit(f"{name}: the result of {side} differs by {gap:.2g}")
        self.add(
            name,
            ours={side: seconds[side] for side in ours},
            peers={side: seconds[side] for side in peers},
            **figures,
        )
        return seconds
