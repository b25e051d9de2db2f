"""libstride's failures, as the exceptions that NumPy would raise."""

import re

import numpy as np


class DeviceError(RuntimeError):
    """The device or its compiler is missing or has failed."""


class CompileError(RuntimeError):
    """The compiler refused a kernel or an operator."""


class CancelledError(RuntimeError):
    """The operation that would have written the array was dropped by `cancel`."""


# In the order of stride_status, from 1.
_CLASSES: tuple[type[Exception], ...] = (
    ValueError,
    TypeError,
    IndexError,
    ValueError,
    ValueError,
    MemoryError,
    DeviceError,
    ConnectionError,
    ConnectionError,
    OSError,
    CompileError,
    CancelledError,
    PermissionError,
)

# Failures that share a status with others, and for which NumPy has a class of their own.
_PARTICULAR: tuple[tuple[str, type[Exception]], ...] = (
    (r"\w+: axis -?\d+ is out of range", np.exceptions.AxisError),
    (r"\w+: the scalar nan ", ValueError),
    (r"\w+: the scalar \S+ is out of range", OverflowError),
    (r"solve_tridiagonal: .*singular", np.linalg.LinAlgError),
    (r"\w+: .*(is singular|is not positive definite|did not converge)", np.linalg.LinAlgError),
    (r"\w+: the last two axes of .* are no ", np.linalg.LinAlgError),
    (r"(load|save) .*: No such file or directory$", FileNotFoundError),
)


def make_error(status: int, message: str) -> Exception:
    for pattern, kind in _PARTICULAR:
        if re.match(pattern, message):
            return kind(message)
    return _CLASSES[status - 1](message) if status <= len(_CLASSES) else RuntimeError(message)
