"""The standard's inspection namespace."""

from typing import Any

import numpy as np

from ._devices import Device, DeviceLike, open_devices, resolve


class __array_namespace_info__:
    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 16}

    def default_device(self) -> Device:
        return resolve(None)

    def devices(self) -> tuple[Device, ...]:
        """Those that are open, with the default first."""
        default = resolve(None)
        return (default, *(device for device in open_devices() if device is not default))

    def default_dtypes(self, *, device: DeviceLike = None) -> Any:
        return np.__array_namespace_info__().default_dtypes()

    def dtypes(self, *, device: DeviceLike = None, kind: Any = None) -> Any:
        return np.__array_namespace_info__().dtypes(kind=kind)
