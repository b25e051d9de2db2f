"""Sorting, searching and counting."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _core
from ._creation import asarray, asnumpy, common_device, full, gather_operands, operand
from ._shapes import flat_unless, ndim, stack

if TYPE_CHECKING:
    from ._array import Array

_LEAST_LOOKED_UP = 1 << 14  # elements that pay for the wait to read a range


def sort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """Always stable, and with NaN last."""
    return _core.sort(*flat_unless(operand(x), axis), descending)


def argsort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    return _core.argsort(*flat_unless(operand(x), axis), descending)


def sort_by_key(keys: Any, values: Any, /, axis: int = -1, *, descending: bool = False) -> Array:
    """The values, in the order that sorts the keys."""
    by, moved = gather_operands([keys, values])
    return _core.sort_by_key(by, moved, axis, descending)


def lexsort(keys: Any, axis: int = -1) -> Array:
    given = gather_operands(keys)
    if not given:
        raise TypeError("lexsort needs at least one key")
    return _core.lexsort(given[0].device, given, axis)


def searchsorted(x1: Any, x2: Any, /, side: str = "left", sorter: Any = None) -> Array:
    if side not in ("left", "right"):
        raise ValueError(f"the side must be 'left' or 'right', not {side!r}")
    keys, values = gather_operands([x1, x2])
    return _core.searchsorted(keys if sorter is None else keys[sorter], values, side == "right")


def _look_up(values: Array, known: Array) -> Array | None:
    """Many integers are found sooner in a table, unless that would be larger than they are."""
    if values.size < _LEAST_LOOKED_UP or np.result_type(values.dtype, known.dtype, "i8") != "i8":
        return None
    known = known.astype("i8", copy=False)
    low, high = stack([known.min(), known.max()]).tolist()
    if high - low > 8 * (values.size + known.size):
        return None
    table = full(high - low + 1, False, device=values.device)
    table[known - low] = True
    nearest = values.astype("i8", copy=False).clip(low, high)
    return table[nearest - low] & (nearest == values)


def isin(element: Any, test_elements: Any, /, *, invert: bool = False) -> Array:
    values, known = gather_operands([element, test_elements])
    if not known.size:
        return full(values.shape, bool(invert), device=values.device)
    found = _look_up(values, known)
    if found is None:
        known = sort(known, None)
        found = known[searchsorted(known, values).clip(None, known.size - 1)] == values
    return ~found if invert else found


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Any:
    found = _core.unique(operand(ar), return_index, return_inverse, return_counts, equal_nan)
    return found if len(found) > 1 else found[0]


def unique_values(x: Any, /) -> Array:
    return _core.unique(operand(x), False, False, False, False)[0]


def unique_counts(x: Any, /) -> UniqueCountsResult:
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any, /) -> UniqueInverseResult:
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: Any, /) -> UniqueAllResult:
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def _with_weights(x: Any, weights: Any) -> tuple[Array, list[Array]]:
    first, *rest = gather_operands([x] if weights is None else [x, weights])
    return first, rest


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Array:
    return _core.bincount(*_with_weights(x, weights), minlength)


def histogram(
    a: Any,
    bins: Any = 10,
    range: Sequence[float] | None = None,
    density: bool | None = None,
    weights: Any = None,
) -> tuple[Array, Array]:
    x, given = _with_weights(operand(a, common_device([a, bins, weights])), weights)
    if isinstance(bins, str):
        raise TypeError("strided cannot estimate the bins; give their number or their edges")
    if not ndim(bins):
        # NumPy's edges depend only on the type and the extremes.
        known = range is not None or not x.size
        ends = np.empty(0, x.dtype) if known else asnumpy(stack([x.min(), x.max()]))
        limits = None if range is None else (range[0], range[1])
        bins = np.histogram_bin_edges(ends, operator.index(bins), limits)
    edges = operand(bins, x.device)
    counts = _core.histogram(x, edges, given)
    if density:
        counts = counts / asarray(edges[1:] - edges[:-1], np.float64) / counts.sum()
    return counts, edges
