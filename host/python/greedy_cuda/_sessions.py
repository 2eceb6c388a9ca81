"""Where calls run."""

import threading
from typing import Any, NamedTuple

from . import _core


class DeviceStatus(NamedTuple):
    available: bool
    description: str


def devices() -> dict[str, DeviceStatus]:
    """For "cuda", "cpu" and "reference": the hardware and libraries in use, or why there are none."""
    return {name: DeviceStatus(*status) for name, status in _core.devices().items()}


class _Latest(threading.local):
    settings: dict[str, Any] | None = None
    session: _core.Session


_latest = _Latest()


def session(device: str, threads: int | None, memory_budget: int | None) -> _core.Session:
    """Each thread keeps its latest session, since a GPU's handles are slow to create."""
    settings = {"device": device, "threads": threads, "memory_budget": memory_budget}
    if settings != _latest.settings:
        _latest.session = _core.Session(settings)
        _latest.settings = settings
    return _latest.session
