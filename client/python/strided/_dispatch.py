"""NumPy's functions, called on our arrays. One that we lack raises, and never runs on the host."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _core, _elementwise, _indexing, _products, _reductions

_METHODS: dict[tuple[str, str], Callable[..., Any]] = {
    ("add", "reduce"): _reductions.sum,
    ("multiply", "reduce"): _reductions.prod,
    ("minimum", "reduce"): _reductions.min,
    ("maximum", "reduce"): _reductions.max,
    ("logical_or", "reduce"): _reductions.any,
    ("logical_and", "reduce"): _reductions.all,
    ("add", "accumulate"): _reductions.cumulative_sum,
    ("multiply", "accumulate"): _reductions.cumulative_prod,
    ("minimum", "accumulate"): _reductions.cumulative_min,
    ("maximum", "accumulate"): _reductions.cumulative_max,
}
_SPECIAL: dict[tuple[str, str], Callable[..., Any]] = {
    ("add", "at"): _indexing.scatter_add,
    ("minimum", "at"): _indexing.scatter_min,
    ("maximum", "at"): _indexing.scatter_max,
    ("matmul", "__call__"): _products.matmul,
    ("vecdot", "__call__"): _products.vecdot,
}
for (_name, _method), _function in _SPECIAL.items():
    if _method == "at":
        getattr(_elementwise, _name).at = _function
# NumPy's keywords that mean nothing at these values.
_DEFAULTS = {"order": "K", "subok": True, "where": True, "dtype": None, "casting": "same_kind"}
_RENAMED = {"a_min": "min", "a_max": "max", "newshape": "shape"}


def _keywords(given: Mapping[str, Any]) -> dict[str, Any]:
    def is_default(key: str, value: Any) -> bool:
        plain = value is None or isinstance(value, (str, bool))
        return plain and key in _DEFAULTS and value == _DEFAULTS[key]

    return {
        _RENAMED.get(key, key): value for key, value in given.items() if not is_default(key, value)
    }


def _is_foreign(kind: type) -> bool:
    return not issubclass(kind, _core.Array) and kind not in (np.ndarray, np.memmap)


def ufunc(function: np.ufunc, method: str, inputs: tuple[Any, ...], given: dict[str, Any]) -> Any:
    name, keywords = function.__name__, _keywords(given)
    if any(hasattr(x, "__array_ufunc__") and _is_foreign(type(x)) for x in inputs):
        return NotImplemented
    if "out" in keywords:
        keywords["out"] = keywords["out"][0]
    if (name, method) in _SPECIAL:
        ours = _SPECIAL.get((name, method))
    elif method == "__call__" and getattr(np, name, None) is function:
        ours = getattr(_elementwise, name, None)
    else:
        ours, keywords = _METHODS.get((name, method)), {"axis": 0} | keywords
    return ours(*inputs, **keywords) if ours else NotImplemented


def function(
    theirs: Callable[..., Any], types: tuple[type, ...], args: Any, given: dict[str, Any]
) -> Any:
    package = sys.modules[__package__ or ""]
    homes = {
        "numpy": package,
        "numpy.fft": package.fft,
        "numpy.linalg": package.linalg,
        "numpy.lib.stride_tricks": package,
    }
    home = homes.get(theirs.__module__)
    if not home or theirs.__name__ not in home.__all__ or any(map(_is_foreign, types)):
        return NotImplemented
    return getattr(home, theirs.__name__)(*args, **_keywords(given))
