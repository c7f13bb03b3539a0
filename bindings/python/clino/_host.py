"""NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clino import _native
from clino._errors import UsageError, warn_of
from clino._job import Job, Placement, result_shape
from clino._report import parsed


def _readable(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself, unless the engine has no such type, byte order or strides."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf":
        raise UsageError(f"Heights must be real numbers, not {array.dtype}.")
    if kind == "b" or (kind == "f" and size not in (4, 8)):
        return array.astype(np.float32 if size < 4 else np.float64)
    if array.dtype.isnative and array.flags.aligned and not any(s % size for s in array.strides):
        return array
    return array.astype(array.dtype.newbyteorder("="), order="C")


def heights_and_mask(array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    mask = getattr(array, "mask", None)
    return _readable(np.asarray(array)), mask if isinstance(mask, np.ndarray) and mask.ndim == 2 else None


def compute(job: Job, array: NDArray[Any], at: Placement = None) -> list[NDArray[np.float32]]:
    out = [np.empty(result_shape(array.shape, at), np.float32) for _ in job.products]
    text = _native.on_host(job.products, *heights_and_mask(array), out, job.grid, at, job.settings)
    if warnings := parsed(text)["warnings"]:
        warn_of(one for one in warnings if one not in job.grid.warnings)  # those were given already
    if not isinstance(array, np.ma.MaskedArray):
        return out
    return [np.ma.masked_array(one, np.isnan(one), fill_value=np.nan) for one in out]
