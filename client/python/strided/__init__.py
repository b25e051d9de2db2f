"""Arrays on a GPU or a CPU, through the strided daemon: `import strided as xp`."""

# fmt: off
from numpy import (
    bool, bool_, broadcast_shapes, complex128, complex64, dtype, e, float16, float32, float64,
    floating, inf, int16, int32, int64, int8, integer, intp, isdtype, issubdtype, nan, newaxis,
    pi, uint16, uint32, uint64, uint8,
)

from . import _core, fft, linalg, random, sparse
from ._arranging import (
    column_stack, diag, diagonal, diff, hstack, meshgrid, pad, repeat, tile, tril, triu, vstack,
)
from ._array import Array
from ._creation import (
    arange, array, asarray, asnumpy, attach, empty, empty_like, eye, forget, from_dlpack, full,
    full_like, identity, keep, kept, linspace, load, ones, ones_like, save, zeros, zeros_like,
)
from ._devices import Device, cancel, connect, flush, sync
from ._dtypes import can_cast, finfo, iinfo, result_type
from ._elementwise import (
    abs, absolute, acos, acosh, add, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh,
    around, asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert, bitwise_left_shift,
    bitwise_not, bitwise_or, bitwise_right_shift, bitwise_xor, ceil, clip, conj, conjugate,
    copysign, cos, cosh, divide, equal, exp, expm1, floor, floor_divide, greater, greater_equal,
    hypot, imag, invert, isclose, isfinite, isinf, isnan, left_shift, less, less_equal, log,
    log10, log1p, log2, logaddexp, logical_and, logical_not, logical_or, logical_xor, maximum,
    minimum, mod, multiply, negative, nextafter, not_equal, positive, pow, power, real,
    reciprocal, remainder, right_shift, rint, round, sign, signbit, sin, sinh, sqrt, square,
    subtract, tan, tanh, true_divide, trunc, where,
)
from ._errors import CancelledError, CompileError, DeviceError
from ._indexing import (
    argwhere, compress, extract, flatnonzero, nonzero, put, put_along_axis, scatter_add,
    scatter_max, scatter_min, take, take_along_axis,
)
from ._info import __array_namespace_info__
from ._kernels import kernel, raw_kernel
from ._products import (
    convolve, convolve2d, correlate, cross, dot, matmul, outer, tensordot, trace, vdot, vecdot,
)
from ._reductions import (
    all, allclose, amax, amin, any, argmax, argmin, array_equal, count_nonzero, cumprod, cumsum,
    cumulative_max, cumulative_min, cumulative_prod, cumulative_sum, max, mean, min, prod,
    reduce, scan, std, sum, var,
)
from ._shapes import (
    ascontiguousarray, astype, broadcast_arrays, broadcast_to, concat, concatenate, copy,
    expand_dims, flip, matrix_transpose, may_share_memory, moveaxis, ndim, permute_dims, ravel,
    reshape, roll, shape, size, sliding_window_view, squeeze, stack, swapaxes, transpose,
    unstack,
)
from ._sorting import (
    argsort, bincount, histogram, isin, lexsort, searchsorted, sort, sort_by_key, unique,
    unique_all, unique_counts, unique_inverse, unique_values,
)

__all__ = [
    "Array", "CancelledError", "CompileError", "Device", "DeviceError",
    "__array_namespace_info__", "abs", "absolute", "acos", "acosh", "add", "all", "allclose",
    "amax", "amin", "any", "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan",
    "arctan2", "arctanh", "argmax", "argmin", "argsort", "argwhere", "around", "array",
    "array_equal", "asarray", "ascontiguousarray", "asin", "asinh", "asnumpy", "astype", "atan",
    "atan2", "atanh", "attach", "bincount", "bitwise_and", "bitwise_invert", "bitwise_left_shift",
    "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "bool", "bool_",
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "can_cast", "cancel", "ceil", "clip",
    "column_stack", "complex128", "complex64", "compress", "concat", "concatenate", "conj",
    "conjugate", "connect", "convolve", "convolve2d", "copy", "copysign", "correlate", "cos",
    "cosh", "count_nonzero", "cross", "cumprod", "cumsum", "cumulative_max", "cumulative_min",
    "cumulative_prod", "cumulative_sum", "diag", "diagonal", "diff", "divide", "dot", "dtype",
    "e", "empty", "empty_like", "equal", "exp", "expand_dims", "expm1", "extract", "eye", "fft",
    "finfo", "flatnonzero", "flip", "float16", "float32", "float64", "floating", "floor",
    "floor_divide", "flush", "forget", "from_dlpack", "full", "full_like", "greater",
    "greater_equal", "histogram", "hstack", "hypot", "identity", "iinfo", "imag", "inf", "int16",
    "int32", "int64", "int8", "integer", "intp", "invert", "isclose", "isdtype", "isfinite",
    "isin", "isinf", "isnan", "issubdtype", "keep", "kept", "kernel", "left_shift", "less",
    "less_equal", "lexsort", "linalg", "linspace", "load", "log", "log10", "log1p", "log2",
    "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor", "matmul",
    "matrix_transpose", "max", "maximum", "may_share_memory", "mean", "meshgrid", "min",
    "minimum", "mod", "moveaxis", "multiply", "nan", "ndarray", "ndim", "negative", "newaxis",
    "nextafter", "nonzero", "not_equal", "ones", "ones_like", "outer", "pad", "permute_dims",
    "pi", "positive", "pow", "power", "prod", "put", "put_along_axis", "random", "ravel",
    "raw_kernel", "real", "reciprocal", "reduce", "remainder", "repeat", "reshape", "result_type",
    "right_shift", "rint", "roll", "round", "save", "scan", "scatter_add", "scatter_max",
    "scatter_min", "searchsorted", "shape", "sign", "signbit", "sin", "sinh", "size",
    "sliding_window_view", "sort", "sort_by_key", "sparse", "sqrt", "square", "squeeze", "stack",
    "std", "subtract", "sum", "swapaxes", "sync", "take", "take_along_axis", "tan", "tanh",
    "tensordot", "tile", "trace", "transpose", "tril", "triu", "true_divide", "trunc", "uint16",
    "uint32", "uint64", "uint8", "unique", "unique_all", "unique_counts", "unique_inverse",
    "unique_values", "unstack", "var", "vdot", "vecdot", "vstack", "where", "zeros", "zeros_like",
]
# fmt: on

ndarray = Array
__version__ = _core.release
__array_api_version__ = "2025.12"
