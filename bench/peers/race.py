"""Timing the library beside a peer."""

import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Work = Callable[[], Any]


def measure(work: Work, budget: float = 2.0) -> tuple[float, Any]:
    """The median seconds of about `budget` seconds of calls, and the last result.

    The first call is a warm-up, unless it alone takes several budgets.
    """
    time.sleep(0.3)  # Lets the other side's spinning threads fall asleep.
    times: list[float] = []
    while not times or (times[0] < 4 * budget and (len(times) < 4 or sum(times[1:]) < budget)):
        result = None  # Frees the last result outside the timing.
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times), result


class Results:
    """Prints each row as it is measured, and keeps them all in a JSON file."""

    def __init__(self, path: Path, budget: float = 2.0) -> None:
        self._path = path
        self._budget = budget
        self._rows: list[dict[str, Any]] = []

    def add(self, name: str, **figures: Any) -> None:
        shown = (
            f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
            for key, value in figures.items()
        )
        print(f"{name}: {', '.join(shown)}", flush=True)
        self._rows.append({"name": name, **figures})
        self._path.write_text(json.dumps(self._rows, indent=1))

    def compare(self, name: str, seconds: float, peer: str, peer_seconds: float, **figures: Any) -> None:
        speedup = peer_seconds / seconds
        self.add(name, seconds=seconds, peer=peer, peer_seconds=peer_seconds, speedup=speedup, **figures)

    def race(
        self, name: str, ours: Work, peer: str, theirs: Work, tolerance: float | None, pairs: float = 0
    ) -> None:
        """Given a `tolerance`, fails unless the results agree within it, relative to the peer's largest."""
        our_seconds, our_result = measure(ours, self._budget)
        peer_seconds, peer_result = measure(theirs, self._budget)
        checked = {}
        if tolerance is not None:
            checked["difference"] = float(abs(our_result - peer_result).max() / abs(peer_result).max())
        rate = {"pairs_per_second": pairs / our_seconds} if pairs else {}
        self.compare(name, our_seconds, peer, peer_seconds, **rate, **checked)
        if tolerance is not None and not checked["difference"] <= tolerance:
            raise SystemExit(f"{name}: the results differ by {checked['difference']:.2g}")
