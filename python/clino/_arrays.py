"""Jobs on arrays: which kind an array is, and who computes it."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from clino import _chunks, _labelled, _native
from clino._errors import UsageError, warn_of
from clino._job import Job, Place
from clino._options import ARRAY_KEYWORDS, ArrayOptions, CellSize, documented, settings_of

Array = TypeVar("Array")


class _Default(float):
    """Told apart from a 1.0 that is given, which would win over a DataArray's coordinates."""


_ONE = _Default(1.0)


def _is(array: object, module: str, name: str) -> bool:
    """Without importing a library that the caller does not use."""
    return module in sys.modules and isinstance(array, getattr(sys.modules[module], name))


def derive(
    product: str, array: Any, cell_size: CellSize | None = _ONE, **options: Unpack[ArrayOptions]
) -> Any:
    """As `slope`, for the product of that name."""
    settings = settings_of(product, options, ARRAY_KEYWORDS)
    if _is(array, "xarray", "DataArray"):
        if cell_size is not _ONE:
            settings += settings_of(product, {"cell_size": cell_size}, ARRAY_KEYWORDS)
        return _labelled.compute(product, array, settings)

    if cell_size is None:
        raise UsageError("The array does not say how large its cells are; give cell_size.")
    if not hasattr(array, "__dlpack__") and not _is(array, "dask.array", "Array"):
        array = np.asanyarray(array)
    if len(array.shape) != 2:
        raise UsageError(f"Heights need two dimensions, not the shape {tuple(array.shape)}.")
    if cell_size is _ONE and _native.needs_distances(product, settings):
        warn_of(["The array's cells are taken to be 1 apart; --cell-size gives their size."])
    settings += settings_of(product, {"cell_size": cell_size}, ARRAY_KEYWORDS)
    job = Job(product, Place(*array.shape), settings)
    warn_of(job.grid.warnings)
    return _chunks.compute(job, array)


@overload
def slope(
    array: NDArray[Any] | list[Any],
    cell_size: CellSize | None = ...,
    **options: Unpack[ArrayOptions],
) -> NDArray[np.float32]: ...
@overload
def slope(
    array: Array, cell_size: CellSize | None = ..., **options: Unpack[ArrayOptions]
) -> Array: ...
@documented(ARRAY_KEYWORDS, "slope")
def slope(array: Any, cell_size: CellSize | None = _ONE, **options: Unpack[ArrayOptions]) -> Any:
    """The slope of a 2-D array of heights, as float32 with NaN for nodata.

    The result is of the array's own kind: NumPy (masked too), xarray, Dask, CuPy, PyTorch, or any
    other with DLPack. One on a GPU is computed there, and a lazy one stays lazy.

    `cell_size` is one number or (x, y). For a bare array it is in the heights' unit, unless
    `z_unit` or `crs` is given. A DataArray has its own, from its coordinates and its CRS.
    """
    return derive("slope", array, cell_size, **options)


def array_function(product: str, summary: str) -> Callable[..., Any]:
    def function(
        array: Any, cell_size: CellSize | None = _ONE, **options: Unpack[ArrayOptions]
    ) -> Any:
        return derive(product, array, cell_size, **options)

    function.__name__ = function.__qualname__ = product
    function.__module__ = "clino"
    function.__doc__ = f"{summary}. Called as `slope` is."
    return documented(ARRAY_KEYWORDS, product)(function)
