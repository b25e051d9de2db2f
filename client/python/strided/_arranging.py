"""Arrays made by repeating, padding, stacking and masking others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._creation import Shape, asarray, common_device, gather_operands, operand, zeros
from ._shapes import concat, flat_unless, moveaxis

if TYPE_CHECKING:
    from ._array import Array

# In the order of stride_padding.
_PADDINGS = ("constant", "edge", "wrap", "reflect", "symmetric")


def repeat(x: Any, repeats: Any, /, axis: int | None = None) -> Array:
    whole, along = flat_unless(operand(x, common_device([x, repeats])), axis)
    return _core.repeat(whole, int(repeats) if isinstance(repeats, np.integer) else repeats, along)


def tile(x: Any, repetitions: Shape, /) -> Array:
    return _core.tile(operand(x), repetitions)


def meshgrid(*arrays: Any, indexing: str = "xy", sparse: bool = False) -> tuple[Array, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"the indexing must be 'xy' or 'ij', not {indexing!r}")
    given = gather_operands(arrays)
    grids = _core.meshgrid(given[0].device, given, indexing == "ij") if given else ()
    if not sparse:
        return grids
    own = list(range(len(grids)))
    own[:2] = own[:2] if indexing == "ij" else own[1::-1]
    return tuple(
        grid[tuple(slice(None if k == axis else 1) for k in range(grid.ndim))].copy()
        for axis, grid in zip(own, grids, strict=True)
    )


def tril(x: Any, /, k: int = 0) -> Array:
    return _core.tril(operand(x), k)


def triu(x: Any, /, k: int = 0) -> Array:
    return _core.triu(operand(x), k)


def diff(x: Any, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    whole = operand(x)
    if n and (prepend is not None or append is not None):
        edge = list(whole.swapaxes(axis, axis).shape)
        edge[axis] = 1
        parts = gather_operands([part for part in (prepend, whole, append) if part is not None])
        whole = concat([p if p.ndim else _core.broadcast_to(p, edge) for p in parts], axis)
    return _core.diff(whole, axis, n)


def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Array:
    x = operand(array)
    if mode not in _PADDINGS:
        raise ValueError(f"the mode must be one of {', '.join(_PADDINGS)}, not {mode!r}")
    before, after = np.broadcast_to(pad_width, (x.ndim, 2)).T.tolist()
    out = _core.pad(x, before, after, _PADDINGS.index(mode), 0)
    if mode != "constant" or (type(constant_values) is int and not constant_values):
        return out
    # As in NumPy, a later axis has the corners.
    values = _core.broadcast_to(asarray(constant_values, device=x.device), (x.ndim, 2))
    for axis, length in enumerate(x.shape):
        turned = out.swapaxes(0, axis)
        turned[: before[axis]] = values[axis, 0]
        turned[before[axis] + length :] = values[axis, 1]
    return out


def _at_least(rank: int, arrays: Sequence[Any]) -> list[Array]:
    return [x[(None,) * max(rank - x.ndim, 0) + (...,)] for x in gather_operands(arrays)]


def hstack(tup: Sequence[Any]) -> Array:
    parts = _at_least(1, tup)
    return concat(parts, int(bool(parts) and parts[0].ndim > 1))


def vstack(tup: Sequence[Any]) -> Array:
    return concat(_at_least(2, tup))


def column_stack(tup: Sequence[Any]) -> Array:
    return concat([x if x.ndim > 1 else x[:, None] for x in _at_least(1, tup)], 1)


def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view that cannot be written."""
    return _core.diagonal(moveaxis(a, (axis1, axis2), (-2, -1)), offset)._freeze()


def diag(v: Any, k: int = 0) -> Array:
    x = operand(v)
    if x.ndim not in (1, 2):
        raise ValueError("the input must have one or two axes")
    if x.ndim == 2:
        return diagonal(x, k)
    out = zeros((x.size + abs(k),) * 2, x.dtype, device=x.device)
    _core.diagonal(out, k)[...] = x
    return out
