"""NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clino._errors import UsageError, warn_of
from clino._job import Job, Placement, as_batch, result_shape
from clino._out import room_on_host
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
    heights = _readable(as_batch(np.asarray(array)))
    if heights.ndim == 3 and not heights.strides[0]:  # to the engine, 0 means dense layers
        heights = heights.copy()
    mask = getattr(array, "mask", None)
    return heights, as_batch(mask) if isinstance(mask, np.ndarray) and mask.ndim else None


def compute(job: Job, array: NDArray[Any], at: Placement, outs: list[Any]) -> list[Any]:
    shape = result_shape(array.shape, at)
    results = [room_on_host(out, shape) for out in outs]
    warnings, check = job.call(at).on_host(*heights_and_mask(array), [*map(as_batch, results)], at)
    if check:
        parsed(check)
    if warnings:
        warn_of(warnings)
    if not isinstance(array, np.ma.MaskedArray):
        return results
    return [np.ma.masked_array(one, np.isnan(one), fill_value=np.nan) for one in results]
