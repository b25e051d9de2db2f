"""Sessions with a daemon, which the array API standard calls devices."""

import os
import threading
import weakref
from typing import Self

from . import _core


class Device(_core.Session):
    """One device of one daemon. It stays open while anything refers to it."""

    id: str
    name: str
    gpu: bool
    memory_limit: int

    def __new__(
        cls,
        url: str | None = None,
        device: str | None = None,
        *,
        key_file: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
    ) -> Self:
        path = key_file and os.fspath(key_file)
        self = super().__new__(cls, url, device, path or None, timeout or 0)
        self.id, self.name, self.gpu, self.memory_limit = self._describe()
        _state.open.add(self)
        return self

    def __repr__(self) -> str:
        return f"<strided.Device {self.id}: {self.name}>"


DeviceLike = Device | str | None


class _State:
    """What belongs to this process, and not to its children."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.default: Device | None = None
        self.named: dict[str, Device] = {}
        self.open: weakref.WeakSet[Device] = weakref.WeakSet()


_state = _State()
# How the default device was chosen, which a child repeats.
_choice: tuple[str | None, str | None, str | os.PathLike[str] | None, float | None]
_choice = (None, None, None, None)


def _forget() -> None:
    global _state
    _state = _State()


os.register_at_fork(after_in_child=_forget)


def connect(
    url: str | None = None,
    device: str | None = None,
    *,
    key_file: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
) -> Device:
    """Opens a device and makes it the default. What is left out comes from the environment."""
    global _choice
    opened = Device(url, device, key_file=key_file, timeout=timeout)
    with _state.lock:
        _choice = (url, device, key_file, timeout)
        _state.default, _state.named = opened, {}
    return opened


def resolve(device: DeviceLike) -> Device:
    """None is the default, and an id such as "cuda:1" is another device at the same address."""
    if isinstance(device, Device):
        return device
    if device is None and _state.default:
        return _state.default
    if not (device is None or isinstance(device, str)):
        raise ValueError(f"{device!r} is no device")
    with _state.lock:
        url, chosen, key_file, timeout = _choice
        _state.default = _state.default or Device(url, chosen, key_file=key_file, timeout=timeout)
        if device is None or device == _state.default.id:
            return _state.default
        if device not in _state.named:
            _state.named[device] = Device(url, device, key_file=key_file, timeout=timeout)
        return _state.named[device]


def open_devices() -> list[Device]:
    return list(_state.open)


def _each(device: DeviceLike) -> list[Device]:
    return open_devices() if device is None else [resolve(device)]


def flush(device: DeviceLike = None) -> None:
    """Starts the work queued so far, on one device or all, without waiting."""
    for each in _each(device):
        _core.flush(each)


def sync(device: DeviceLike = None) -> None:
    """Waits for all work, on one device or all, and raises a failure that nothing has read."""
    for each in _each(device):
        _core.sync(each)


def cancel(device: DeviceLike = None) -> None:
    """Drops the work that has not begun. Reading what it would have written raises."""
    for each in _each(device):
        _core.cancel(each)
