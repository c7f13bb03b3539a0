"""The keyword `out`: arrays of the caller's own, to be filled with results."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from clino._errors import UsageError


def outs_for(product: str | Sequence[str], out: Any) -> list[Any]:
    """An array or None for each product."""
    if isinstance(product, str):
        return [out]
    if out is None:
        return [None] * len(product)
    if isinstance(out, Mapping) and out.keys() <= set(product):
        return [out.get(one) for one in product]
    if isinstance(out, Mapping) or not hasattr(out, "__len__") or len(out) != len(product):
        raise UsageError(f"out needs an array for each of {list(product)}, by name or in order.")
    return list(out)


def require_fit(out: Any, shape: tuple[int, ...], dtype: str = "float32") -> None:
    if not hasattr(out, "shape") or not hasattr(out, "__setitem__"):
        raise UsageError(f"out must be an array that can be written, not {type(out).__name__}.")
    its_type = str(out.dtype).rpartition(".")[2]
    if tuple(out.shape) != shape or its_type != dtype:
        raise UsageError(
            f"out must be {dtype} of shape {shape}, not {its_type} of {tuple(out.shape)}."
        )
    if isinstance(out, np.ndarray) and not out.flags.writeable:
        raise UsageError("out is read-only.")


def room_on_host(out: Any, shape: tuple[int, ...]) -> Any:
    """`out` itself if the engine can write straight into it, or else a new array."""
    if (
        isinstance(out, np.ndarray)
        and not isinstance(out, np.ma.MaskedArray)
        and out.dtype == np.float32
        and out.flags.aligned
        and (out.flags.c_contiguous or (out.ndim < 4 and out.strides[-1] == out.itemsize))
    ):
        return out
    return np.empty(shape, np.float32)


def delivered(result: Any, out: Any) -> Any:
    """The result, in `out` if that is given."""
    if out is None or out is result:
        return result
    if isinstance(out, np.ma.MaskedArray) and out.dtype.kind == "f":
        result = np.ma.masked_array(result, np.isnan(np.asarray(result)))
    out[...] = result
    return out
