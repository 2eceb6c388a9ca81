"""Where calls run."""

import os
import threading
from typing import Any, NamedTuple

from . import _core
from ._arrays import Array, on_gpu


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
_abandoned: list[_core.Session | None] = []


def session(device: str, threads: int | None, memory_budget: int | None, *arrays: Array) -> _core.Session:
    """Each thread keeps its latest session, since a GPU's handles are slow to create. It serves one GPU."""
    gpus = [array.__dlpack_device__()[1] for array in arrays if on_gpu(array)]
    settings = {"device": device, "threads": threads, "memory_budget": memory_budget, "gpu": set(gpus)}
    if settings != _latest.settings:
        _latest.session = _core.Session(settings)
        _latest.settings = settings
    return _latest.session


def _abandon_session() -> None:
    """A forked child may neither use its parent's GPU handles nor destroy them."""
    _abandoned.append(getattr(_latest, "session", None))
    _latest.settings = None


os.register_at_fork(after_in_child=_abandon_session)
