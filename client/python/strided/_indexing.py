"""Indexing with arrays and lists, and the functions that gather, scatter and select."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._creation import asarray, common_device, gather_operands, operand
from ._shapes import flat_unless, stack

if TYPE_CHECKING:
    from ._array import Array

_SET, _ADD, _MIN, _MAX = range(4)


def as_indices(item: Any, like: Array) -> Array:
    """An empty list has no type of its own."""
    if not isinstance(item, (_core.Array, np.ndarray)) and not np.size(item):
        return asarray(item, np.intp, device=like.device)
    return operand(item, like.device)


def _plain(item: Any, x: Array) -> Any:
    if item is None or item is Ellipsis or isinstance(item, slice):
        return item
    if isinstance(item, _core.Array):
        return operator.index(item) if item._is_scalar and item.dtype.kind in "iu" else item  # type: ignore[arg-type]
    if isinstance(item, (bool, np.bool, np.ndarray, list, tuple, range)):
        return as_indices(item, x)
    if not hasattr(item, "__index__"):
        raise IndexError(f"{item!r} is no valid index")
    return int(operator.index(item))


def _plain_key(key: Any, x: Array) -> tuple[Any, ...]:
    """As the extension takes it: Python's integers, slices, None, the ellipsis and our arrays."""
    return tuple(_plain(item, x) for item in (key if isinstance(key, tuple) else (key,)))


def get_item(x: Array, key: Any) -> Array:
    return x[_plain_key(key, x)]


def set_item(x: Array, key: Any, value: Any) -> None:
    x[_plain_key(key, x)] = value


def scatter_add(a: Array, key: Any, value: Any, /) -> None:
    """a[key] += value, where an index that is repeated adds each of its values, in order."""
    _core.update(a, _plain_key(key, a), value, _ADD)


def scatter_min(a: Array, key: Any, value: Any, /) -> None:
    _core.update(a, _plain_key(key, a), value, _MIN)


def scatter_max(a: Array, key: Any, value: Any, /) -> None:
    _core.update(a, _plain_key(key, a), value, _MAX)


def _within(indices: Array, length: int, mode: str) -> Array:
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"the mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    if mode == "raise":
        return indices
    wide = asarray(indices, np.intp) if indices.dtype.kind in "biu" else indices
    return wide % length if mode == "wrap" else wide.clip(0, length - 1)


def take(x: Any, indices: Any, /, axis: int | None = None, *, mode: str = "raise") -> Array:
    values, along = flat_unless(operand(x, common_device([x, indices])), axis)
    given = as_indices(indices, values)
    if mode != "raise":
        given = _within(given, values.swapaxes(along, 0).shape[0], mode)
    return _core.take(values, given, along)


def take_along_axis(x: Any, indices: Any, /, axis: int | None = -1) -> Array:
    values, given = gather_operands([x, indices])
    values, along = flat_unless(values, axis)
    return _core.take_along_axis(values, given, along)


def put(a: Array, ind: Any, v: Any, mode: str = "raise") -> None:
    """At positions in C order. The values repeat as often as they must."""
    places = _within(as_indices(ind, a).reshape(-1), a.size, mode)
    values = asarray(v, a.dtype, device=a.device).reshape(-1)
    if not values.size:
        return
    flat = a.reshape(-1)
    flat[places] = _core.tile(values, -(-places.size // values.size))[: places.size]
    if flat._memory != a._memory:
        a[...] = flat.reshape(a.shape)


def put_along_axis(arr: Array, indices: Any, values: Any, axis: int) -> None:
    if arr._read_only:
        raise ValueError("assignment destination is read-only")
    _core.put_along_axis(arr, operand(indices, arr.device), values, axis)


def nonzero(x: Any, /) -> tuple[Array, ...]:
    return _core.nonzero(operand(x))


def flatnonzero(a: Any) -> Array:
    return _core.flatnonzero(operand(a))


def argwhere(a: Any) -> Array:
    x = operand(a)
    return stack(nonzero(x), 1) if x.ndim else argwhere(x[None])[:, 1:]


def compress(condition: Any, a: Any, axis: int | None = None) -> Array:
    mask, values = gather_operands([condition, a])
    if mask.ndim != 1:
        raise ValueError("the condition must be a vector")
    return take(values, flatnonzero(mask), axis)


def extract(condition: Any, arr: Any) -> Array:
    mask, values = gather_operands([condition, arr])
    return compress(mask.reshape(-1), values)
