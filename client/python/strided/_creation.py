"""New arrays, and arrays from and to the host and files."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._devices import Device, DeviceLike, resolve
from ._dtypes import DTYPES, DTypeLike, number_of

if TYPE_CHECKING:
    from ._array import Array

Shape = int | Sequence[int]
_NUMBERS = (bool, int, float, complex)


def asnumpy(x: Any, /) -> npt.NDArray[Any]:
    """Waits for an array, and copies it to the host."""
    if not isinstance(x, _core.Array):
        return np.asarray(x)
    host = np.empty(x.shape, x.dtype)
    _core.read(x, host)
    return host


def _upload(host: npt.NDArray[Any], device: Device) -> Array:
    number = number_of(host.dtype)
    # A lone number then fuses like a Python one. Its zero's sign survives, but no NaN's payload.
    if not host.ndim:
        return _core.full(device, number, (), host.item())
    if host.flags.f_contiguous and not host.flags.c_contiguous:
        return _upload(host.T, device).T
    return _core.upload(device, number, host.shape, np.ascontiguousarray(host, DTYPES[number]))


def _first_array(obj: Any) -> Array | None:
    """Among nested lists."""
    if isinstance(obj, (list, tuple)):
        if set(map(type, obj)).issubset(_NUMBERS):
            return None
        return next((found for item in obj if (found := _first_array(item)) is not None), None)
    return obj if isinstance(obj, _core.Array) else None  # type: ignore[return-value]


def asarray(
    obj: Any, /, dtype: DTypeLike = None, *, device: DeviceLike = None, copy: bool | None = None
) -> Array:
    x = _first_array(obj)
    is_ours = x is obj
    place = x.device if x is not None and device is None else resolve(device)
    if is_ours and x is not None and x.device is place:
        if (dtype is None or x.dtype == dtype) and not copy:
            return x
        if copy is not False:
            return _core.astype(x, number_of(x.dtype if dtype is None else dtype))
    if copy is False:
        raise ValueError("the array cannot be made without a copy")
    if x is not None and not is_ours:
        parts = [asarray(item, dtype, device=place)[None] for item in obj]
        if len({part.shape for part in parts}) > 1:
            raise ValueError("the nested sequences do not all have one shape")
        return _core.concat(place, parts, 0)
    return _upload(np.asarray(obj, dtype), place)


def array(
    obj: Any, /, dtype: DTypeLike = None, *, device: DeviceLike = None, copy: bool | None = True
) -> Array:
    return asarray(obj, dtype, device=device, copy=copy)


def operand(x: Any, device: DeviceLike = None) -> Array:
    """As asarray, but never moves an array between devices."""
    return x if isinstance(x, _core.Array) else asarray(x, device=device)  # type: ignore[return-value]


def common_device(values: Sequence[Any]) -> Device:
    first = _first_array(values)
    return resolve(None) if first is None else first.device


def gather_operands(values: Any) -> list[Array]:
    """Those that are on the host go to the device of the first that is not."""
    given = list(values)
    device = common_device(given)
    return [operand(x, device) for x in given]


def coerce(obj: Any, device: Device) -> Any:
    """For operators. Other libraries' arrays get their turn, and a mask is never dropped."""
    plain = (np.memmap, np.number, np.bool, list, tuple, range, *_NUMBERS)
    if type(obj) is np.ndarray or isinstance(obj, plain):
        return asarray(obj, device=device)
    if isinstance(obj, np.ndarray):
        raise TypeError(f"{type(obj)} means more than its elements; convert it with asarray")
    return NotImplemented


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    if isinstance(x, _core.Array):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("an array cannot reach the daemon without a copy")
    return asarray(np.from_dlpack(x, device="cpu"), device=device)


def full(
    shape: Shape, fill_value: Any, dtype: DTypeLike = None, *, device: DeviceLike = None
) -> Array:
    if shape is None:
        raise TypeError("the shape cannot be None")
    if type(fill_value) in _NUMBERS:
        number = number_of(np.asarray(fill_value).dtype if dtype is None else dtype)
        return _core.full(resolve(device), number, shape, fill_value)
    value = asarray(fill_value, device=device)
    out = full(shape, 0, value.dtype if dtype is None else dtype, device=value.device)
    out[...] = value
    return out


def zeros(shape: Shape, dtype: DTypeLike = None, *, device: DeviceLike = None) -> Array:
    return full(shape, 0.0, dtype, device=device)


def ones(shape: Shape, dtype: DTypeLike = None, *, device: DeviceLike = None) -> Array:
    return full(shape, 1.0, dtype, device=device)


def full_like(
    x: Any,
    /,
    fill_value: Any,
    dtype: DTypeLike = None,
    *,
    shape: Shape | None = None,
    device: DeviceLike = None,
) -> Array:
    if isinstance(x, _core.Array):
        device = device or x.device
    else:
        x = np.asarray(x)
    shape = x.shape if shape is None else shape
    return full(shape, fill_value, x.dtype if dtype is None else dtype, device=device)


def zeros_like(
    x: Any, /, dtype: DTypeLike = None, *, shape: Shape | None = None, device: DeviceLike = None
) -> Array:
    return full_like(x, 0, dtype, shape=shape, device=device)


def ones_like(
    x: Any, /, dtype: DTypeLike = None, *, shape: Shape | None = None, device: DeviceLike = None
) -> Array:
    return full_like(x, 1, dtype, shape=shape, device=device)


# Zeros that are overwritten are never computed.
empty = zeros
empty_like = zeros_like


def _number(value: Any) -> Any:
    return value if type(value) in _NUMBERS else asnumpy(value).item()


def arange(
    start: Any,
    /,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike = None,
    *,
    device: DeviceLike = None,
) -> Array:
    bounds = [
        _number(value) for value in ((0, start, step) if stop is None else (start, stop, step))
    ]
    number = number_of(np.result_type(0, *bounds) if dtype is None else dtype)
    return _core.arange(resolve(device), number, *bounds)


def linspace(
    start: Any,
    stop: Any,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Array:
    ends = [_number(start), _number(stop)]
    given = [getattr(end, "dtype", end) for end in (start, stop)]
    number = number_of(np.result_type(0.0, *given) if dtype is None else dtype)
    return _core.linspace(resolve(device), number, ends[0], ends[1], num, endpoint)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike = None,
    *,
    device: DeviceLike = None,
) -> Array:
    columns = n_rows if n_cols is None else operator.index(n_cols)
    return _core.eye(resolve(device), number_of(dtype), n_rows, columns, k)


def identity(n: int, dtype: DTypeLike = None, *, device: DeviceLike = None) -> Array:
    return eye(n, dtype=dtype, device=device)


def load(file: str | os.PathLike[str], *, device: DeviceLike = None) -> Array:
    """Streams a .npy file to the device."""
    return _core.load(resolve(device), os.fspath(file))


def save(file: str | os.PathLike[str], arr: Any) -> None:
    """As NumPy does, adds .npy to a name that lacks it."""
    _core.save(operand(arr), os.fspath(file).removesuffix(".npy") + ".npy")


def keep(x: Any, name: str, /) -> None:
    """Stores a copy under a name, for the tenant's other sessions. It outlasts a restart."""
    _core.keep(operand(x), name)


def attach(name: str, /, *, device: DeviceLike = None) -> Array:
    """A kept array, read-only, in memory that sessions share."""
    return _core.attach(resolve(device), name)._freeze()


def forget(name: str, /, *, device: DeviceLike = None) -> None:
    _core.forget(resolve(device), name)


def kept(*, device: DeviceLike = None) -> list[str]:
    """The names of the tenant's kept arrays."""
    return resolve(device)._list_kept()
