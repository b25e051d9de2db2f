"""Element types are NumPy's dtypes, and so are the functions on them."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core

DTypeLike = npt.DTypeLike | None
DTYPES: tuple[np.dtype[Any], ...] = tuple(np.dtype(name) for name in _core.type_names())
_NUMBERS: dict[object, int] = {
    key: number for number, dtype in enumerate(DTYPES) for key in (dtype, dtype.type)
}


def number_of(dtype: DTypeLike) -> int:
    """libstride's number for a dtype, where None is float64."""
    try:
        return _NUMBERS[dtype]
    except (KeyError, TypeError):
        native = np.dtype(dtype).newbyteorder("=")
    if native not in _NUMBERS:
        raise TypeError(f"strided has no element type {native}")
    return _NUMBERS[native]


def _plain(value: Any) -> Any:
    return value.dtype if isinstance(value, _core.Array) else value


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    return np.result_type(*map(_plain, arrays_and_dtypes))


def can_cast(from_: Any, to: npt.DTypeLike, /, casting: Any = "safe") -> bool:
    return np.can_cast(_plain(from_), to, casting)


def finfo(type: Any, /) -> np.finfo[Any]:
    return np.finfo(_plain(type))


def iinfo(type: Any, /) -> np.iinfo[Any]:
    return np.iinfo(_plain(type))
