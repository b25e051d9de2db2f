"""Reductions and scans."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._creation import asarray, common_device, operand
from ._dtypes import DTypeLike
from ._elementwise import equal, isclose, isnan
from ._shapes import Axes, flat_unless, shape

if TYPE_CHECKING:
    from ._array import Array

    Out = Array | None

MAX_SCANNED = 4


def deliver(result: Array, dtype: DTypeLike, out: Out) -> Array:
    if dtype is not None and result.dtype != dtype:
        result = asarray(result, dtype)[()]
    if out is None:
        return result
    if shape(out) != result.shape:
        raise ValueError(f"out has shape {shape(out)}, and the result {result.shape}")
    return _core.store(out, asarray(result, out.dtype))


def _reduce(
    call: Callable[[Array, Axes, bool], Array],
    x: Any,
    axis: Axes,
    dtype: DTypeLike,
    out: Out,
    keepdims: bool,
) -> Array:
    whole = operand(x) if dtype is None else asarray(x, dtype)
    return deliver(call(whole, axis, keepdims), dtype, out)


def sum(
    x: Any, /, axis: Axes = None, dtype: DTypeLike = None, out: Out = None, keepdims: bool = False
) -> Array:
    return _reduce(_core.sum, x, axis, dtype, out, keepdims)


def prod(
    x: Any, /, axis: Axes = None, dtype: DTypeLike = None, out: Out = None, keepdims: bool = False
) -> Array:
    return _reduce(_core.prod, x, axis, dtype, out, keepdims)


def mean(
    x: Any, /, axis: Axes = None, dtype: DTypeLike = None, out: Out = None, keepdims: bool = False
) -> Array:
    return _reduce(_core.mean, x, axis, dtype, out, keepdims)


def min(x: Any, /, axis: Axes = None, out: Out = None, keepdims: bool = False) -> Array:
    return _reduce(_core.min, x, axis, None, out, keepdims)


def max(x: Any, /, axis: Axes = None, out: Out = None, keepdims: bool = False) -> Array:
    return _reduce(_core.max, x, axis, None, out, keepdims)


def any(x: Any, /, axis: Axes = None, out: Out = None, keepdims: bool = False) -> Array:
    return _reduce(_core.any, x, axis, None, out, keepdims)


def all(x: Any, /, axis: Axes = None, out: Out = None, keepdims: bool = False) -> Array:
    return _reduce(_core.all, x, axis, None, out, keepdims)


def argmin(x: Any, /, axis: int | None = None, out: Out = None, *, keepdims: bool = False) -> Array:
    return _reduce(_core.argmin, x, axis, None, out, keepdims)


def argmax(x: Any, /, axis: int | None = None, out: Out = None, *, keepdims: bool = False) -> Array:
    return _reduce(_core.argmax, x, axis, None, out, keepdims)


amin, amax = min, max


def count_nonzero(x: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return sum(asarray(x, bool), axis, keepdims=keepdims)


def var(
    x: Any,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
) -> Array:
    return deliver(_core.var(_widened(x, dtype), axis, ddof or correction, keepdims), dtype, out)


def std(
    x: Any,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
) -> Array:
    return deliver(_core.std(_widened(x, dtype), axis, ddof or correction, keepdims), dtype, out)


def _widened(x: Any, dtype: DTypeLike) -> Array:
    whole = operand(x)
    return whole if dtype is None else asarray(whole, np.result_type(whole.dtype, dtype))


def allclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return bool(all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    if shape(a1) != shape(a2):
        return False
    return bool(all(equal(a1, a2) | isnan(a1) & isnan(a2) if equal_nan else equal(a1, a2)))


def _options(x: Array, flags: Any, keys: Any, *switches: bool) -> tuple[int, Array, Array]:
    """As SCAN_OPTIONS in functions.c takes them."""
    given = (*switches, flags is not None, keys is not None)
    bits = int(np.packbits(given, bitorder="little")[0])
    flags, keys = (x if each is None else operand(each, x.device) for each in (flags, keys))
    return bits, flags, keys


def _cumulative(
    call: Callable[[Array, int, int, Array, Array], Array], name: str
) -> Callable[..., Array]:
    def function(
        x: Any,
        /,
        *,
        axis: int | None = None,
        dtype: DTypeLike = None,
        out: Out = None,
        include_initial: bool = False,
        exclusive: bool = False,
        flags: Any = None,
        keys: Any = None,
    ) -> Array:
        whole = asarray(x, dtype)
        if axis is None and whole.ndim > 1:
            raise ValueError(f"{name} needs an axis for an array with more than one")
        whole = whole if whole.ndim else whole[None]
        options = _options(whole, flags, keys, exclusive, include_initial, dtype is not None)
        return deliver(call(whole, axis or 0, *options), dtype, out)

    function.__name__ = function.__qualname__ = name
    return function


cumulative_sum: Callable[..., Array] = _cumulative(_core.cumulative_sum, "cumulative_sum")
cumulative_prod: Callable[..., Array] = _cumulative(_core.cumulative_prod, "cumulative_prod")
cumulative_min: Callable[..., Array] = _cumulative(_core.cumulative_min, "cumulative_min")
cumulative_max: Callable[..., Array] = _cumulative(_core.cumulative_max, "cumulative_max")


def cumsum(a: Any, axis: int | None = None, dtype: DTypeLike = None, out: Out = None) -> Array:
    x, along = flat_unless(operand(a), axis)
    return cumulative_sum(x, axis=along, dtype=dtype, out=out)


def cumprod(a: Any, axis: int | None = None, dtype: DTypeLike = None, out: Out = None) -> Array:
    x, along = flat_unless(operand(a), axis)
    return cumulative_prod(x, axis=along, dtype=dtype, out=out)


def _scanned(x: Any, initial: Any) -> tuple[list[Array], Sequence[Any]]:
    given = x if isinstance(x, tuple) else (x,)
    starts = () if initial is None else initial if isinstance(initial, tuple) else (initial,)
    if not 1 <= len(given) <= MAX_SCANNED or len(starts) not in (0, len(given)):
        raise ValueError(
            f"a scan takes 1 to {MAX_SCANNED} arrays, with an initial value for each or none"
        )
    device = common_device(given)
    numbers = [start.item() if isinstance(start, np.generic) else start for start in starts]
    return [operand(each, device) for each in given], numbers


def scan(
    x: Any,
    op: str,
    /,
    axis: int = -1,
    *,
    initial: Any = None,
    associative: bool = False,
    exclusive: bool = False,
    include_initial: bool = False,
    flags: Any = None,
    keys: Any = None,
) -> Any:
    """The left-to-right fold at each element, with an operator in C such as "max(a, b)".

    A tuple of arrays is scanned together, and gives a tuple.
    """
    arrays, starts = _scanned(x, initial)
    options = _options(arrays[0], flags, keys, exclusive, include_initial, False)
    results = _core.scan(arrays[0].device, arrays, starts, op, associative, axis, *options)
    return results if isinstance(x, tuple) else results[0]


def reduce(
    x: Any,
    op: str,
    /,
    axis: int = -1,
    *,
    initial: Any = None,
    associative: bool = False,
    keepdims: bool = False,
) -> Any:
    """The last values of `scan` alone."""
    arrays, starts = _scanned(x, initial)
    results = _core.reduce(arrays[0].device, arrays, starts, op, associative, axis, keepdims)
    return results if isinstance(x, tuple) else results[0]
