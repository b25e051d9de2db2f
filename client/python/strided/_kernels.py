"""Kernels of the user's own. docs/kernels.md describes their text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._creation import common_device


def _outputs(parameters: str, operands: Sequence[Any]) -> list[_core.Array]:
    """Checks them: one that was copied to the device first would be written in vain."""
    pairs = zip(parameters.split(","), operands, strict=False)
    outputs = [value for declaration, value in pairs if declaration.split()[:1] == ["out"]]
    for output in outputs:
        if not isinstance(output, _core.Array):
            raise TypeError(f"a kernel's output must be a strided array, not {type(output)}")
        if output._read_only:
            raise ValueError("a kernel's output is read-only")
    return outputs


def _plain(operands: Sequence[Any]) -> list[Any]:
    return [value.item() if isinstance(value, np.generic) else value for value in operands]


@dataclass(frozen=True)
class kernel:
    """A body of C that runs once for each `i` below `over`, on any device and any views.

    `over` is by default the length of the first output.
    """

    parameters: str
    body: str
    name: str = "kernel"
    unchecked: bool = False

    def __call__(self, *operands: Any, over: int | None = None) -> None:
        outputs, values = _outputs(self.parameters, operands), _plain(operands)
        if over is None:
            over = outputs[0].shape[0] if outputs and outputs[0].ndim else 1
        text = (self.name, self.parameters, self.body)
        _core.run(common_device(values), values, *text, self.unchecked, over)


@dataclass(frozen=True)
class raw_kernel:
    """An existing CUDA or OpenCL kernel with this name. Only the device's source is needed."""

    name: str
    parameters: str
    cuda: str | None = None
    opencl: str | None = None

    def __call__(
        self, groups: int | Sequence[int], threads: int | Sequence[int], *operands: Any
    ) -> None:
        _outputs(self.parameters, operands)
        values = _plain(operands)
        text = (self.name, self.parameters, self.cuda, self.opencl)
        _core.run_raw(common_device(values), values, *text, groups, threads)
