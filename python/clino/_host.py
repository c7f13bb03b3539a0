"""NumPy arrays."""

from typing import Any, cast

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


def _unmasked(job: Job, array: "np.ma.MaskedArray[Any, Any]") -> NDArray[Any]:
    """With NaN for what is masked, in a type that holds every difference."""
    heights = _readable(array.data)
    void = np.ma.getmaskarray(array)
    if heights.dtype.kind != "f" and heights.itemsize == 8 and not void.all():
        lowest = heights[~void].min()
        if abs(int(lowest)) >= 2**52 and job.setting("src-nodata") is None:
            heights = heights - lowest
    return np.where(void, np.nan, heights.astype(np.result_type(heights.dtype, np.float32)))


def heights_in(job: Job, array: NDArray[Any]) -> NDArray[Any]:
    masked = isinstance(array, np.ma.MaskedArray)
    return np.asarray(_unmasked(job, cast(Any, array)) if masked else _readable(array))


def compute(job: Job, array: NDArray[Any], at: Placement = None) -> list[NDArray[np.float32]]:
    out = [np.empty(result_shape(array.shape, at), np.float32) for _ in job.products]
    text = _native.on_host(job.products, heights_in(job, array), out, job.grid, at, job.settings)
    if warnings := parsed(text)["warnings"]:
        warn_of(one for one in warnings if one not in job.grid.warnings)  # those were given already
    if not isinstance(array, np.ma.MaskedArray):
        return out
    return [np.ma.masked_array(one, np.isnan(one), fill_value=np.nan) for one in out]
