"""Keys that hold more than Python's integers, slices, None and the ellipsis."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from ._creation import asarray, operand
from ._elementwise import where
from ._shapes import ndim

if TYPE_CHECKING:
    from ._array import Array


def _is_mask(item: Any) -> bool:
    return isinstance(item, bool) or getattr(item, "dtype", None) == np.dtype(bool)


def _basic(item: Any) -> Any:
    if item is None or item is Ellipsis or isinstance(item, slice):
        return item
    if _is_mask(item) or ndim(item):
        raise NotImplementedError(
            "strided cannot index with arrays or lists, but for x[mask] = number"
        )
    if not hasattr(item, "__index__"):
        raise IndexError(f"{item!r} is no valid index")
    return int(operator.index(item))


def _basic_key(key: Any) -> tuple[Any, ...]:
    return tuple(map(_basic, key if isinstance(key, tuple) else (key,)))


def get_item(x: Array, key: Any) -> Array:
    return x[_basic_key(key)]


def set_item(x: Array, key: Any, value: Any) -> None:
    if not _is_mask(key) or ndim(value):
        x[_basic_key(key)] = value
        return
    mask = operand(key, x.device)
    if mask.shape != x.shape[: mask.ndim]:
        raise IndexError(f"a mask of shape {mask.shape} does not match shape {x.shape}")
    stretched = mask[(..., *[None] * (x.ndim - mask.ndim))]
    x[...] = where(stretched, asarray(value, x.dtype, device=x.device), x)
