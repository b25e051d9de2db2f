"""Views, copies and casts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core
from ._creation import Shape, asarray, gather_operands, operand, zeros_like
from ._devices import DeviceLike
from ._dtypes import DTypeLike

if TYPE_CHECKING:
    from ._array import Array

Axes = int | Sequence[int] | None


def astype(x: Any, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None) -> Array:
    return asarray(x, np.dtype(dtype), device=device, copy=copy or None)


def _is_fortran(order: str) -> bool:
    if order not in ("C", "F"):
        raise ValueError(f"the order must be 'C' or 'F', not {order!r}")
    return order == "F"


def copy(a: Any, order: str = "K") -> Array:
    x = operand(a)
    if order == "K":
        return asarray(x, copy=True)
    if _is_fortran(order):
        return copy(x.T, "C").T
    out = zeros_like(x)
    out[...] = x
    return out


def ascontiguousarray(a: Any, dtype: DTypeLike = None) -> Array:
    x = asarray(a, dtype)
    flat = _core.reshape(x, -1 if x.size else 0)
    dense = may_share_memory(flat, x) and (x.size < 2 or flat.strides == (x.itemsize,))
    return (x if x.ndim else flat) if dense else copy(x, "C")


def may_share_memory(a: Any, b: Any, /) -> bool:
    """Whether they are views of one memory, even if no element is in both."""
    both = isinstance(a, _core.Array) and isinstance(b, _core.Array)
    return both and a.device is b.device and bool(a._memory == b._memory)


def reshape(x: Any, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Array:
    whole = operand(x)
    if order != "C" and _is_fortran(order):
        return reshape(whole.T, np.atleast_1d(shape).tolist()[::-1], copy=copy).T
    out = _core.reshape(whole.copy() if copy else whole, shape)
    if copy is False and not may_share_memory(out, whole):
        raise ValueError("the array cannot be reshaped without a copy")
    return out


def ravel(a: Any, order: str = "C") -> Array:
    x = operand(a)
    return _core.reshape(ascontiguousarray(x.T if _is_fortran(order) else x), x.size)


def permute_dims(x: Any, /, axes: Sequence[int] | None = None) -> Array:
    whole = operand(x)
    return _core.permute_dims(whole, range(whole.ndim)[::-1] if axes is None else axes)


transpose = permute_dims


def matrix_transpose(x: Any, /) -> Array:
    return _core.matrix_transpose(operand(x))


def moveaxis(x: Any, source: int | Sequence[int], destination: int | Sequence[int], /) -> Array:
    whole = operand(x)
    moved, places = (normalize_axis_tuple(axes, whole.ndim) for axes in (source, destination))
    order = [axis for axis in range(whole.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return _core.permute_dims(whole, order)


def swapaxes(a: Any, axis1: int, axis2: int) -> Array:
    whole = operand(a)
    order = list(range(whole.ndim))
    first, second = (normalize_axis_index(axis, whole.ndim) for axis in (axis1, axis2))
    order[first], order[second] = second, first
    return _core.permute_dims(whole, order)


def flip(x: Any, /, axis: Axes = None) -> Array:
    return _core.flip(operand(x), axis)


def squeeze(x: Any, /, axis: Axes = None) -> Array:
    return _core.squeeze(operand(x), axis)


def expand_dims(x: Any, /, axis: int | Sequence[int] = 0) -> Array:
    out = operand(x)
    for place in sorted(normalize_axis_tuple(axis, out.ndim + np.size(axis))):
        out = _core.expand_dims(out, place)
    return out


def broadcast_to(x: Any, /, shape: Shape) -> Array:
    return _core.broadcast_to(operand(x), shape)._freeze()


def flat_unless(x: Array, axis: int | None) -> tuple[Array, int]:
    """For the functions where an axis of None means the flattened array."""
    return (_core.reshape(x, x.size), 0) if axis is None else (x, axis)


def broadcast_arrays(*arrays: Any) -> tuple[Array, ...]:
    given = gather_operands(arrays)
    shape = np.broadcast_shapes(*(x.shape for x in given))
    return tuple(x if x.shape == shape else broadcast_to(x, shape) for x in given)


def sliding_window_view(x: Any, window_shape: Shape, axis: Axes = None) -> Array:
    out = operand(x)
    axes = normalize_axis_tuple(range(out.ndim) if axis is None else axis, out.ndim, None, True)
    for each, length in zip(axes, np.atleast_1d(window_shape).tolist(), strict=True):
        out = _core.sliding_windows(out, each, length)
    return out[...]._freeze()


def roll(x: Any, /, shift: int | Sequence[int], axis: Axes = None) -> Array:
    if axis is None or np.size(axis) == 1:
        shift = int(np.sum(shift))
    return _core.roll(operand(x), shift, axis)


def concat(arrays: Sequence[Any], /, axis: int | None = 0, *, dtype: DTypeLike = None) -> Array:
    parts = [asarray(ravel(x) if axis is None else x, dtype) for x in gather_operands(arrays)]
    if not parts or not parts[0].ndim:
        raise ValueError("concatenation needs at least one array, with at least one axis")
    return _core.concat(parts[0].device, parts, axis or 0)


concatenate = concat


def stack(arrays: Sequence[Any], /, axis: int = 0, *, dtype: DTypeLike = None) -> Array:
    parts = [asarray(x, dtype) for x in gather_operands(arrays)]
    if not parts:
        raise ValueError("stacking needs at least one array")
    return _core.stack(parts[0].device, parts, axis)


def unstack(x: Any, /, *, axis: int = 0) -> tuple[Array, ...]:
    return tuple(moveaxis(x, axis, 0))


def shape(a: Any) -> tuple[int, ...]:
    return a.shape if isinstance(a, _core.Array) else np.shape(a)


def ndim(a: Any) -> int:
    return len(shape(a))


def size(a: Any, axis: int | None = None) -> int:
    return int(np.prod(shape(a), dtype=np.int64)) if axis is None else shape(a)[axis]
