"""Products of arrays."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from clino import _chunks, _labelled
from clino._errors import warn_of
from clino._heights import ONE, heights_in
from clino._job import Job
from clino._options import ARRAY_KEYWORDS, ArrayOptions, CellSize, documented, settings_of

Array = TypeVar("Array")


def _each_layer(job: Job, data: Any) -> list[Any]:
    if len(data.shape) == 2:
        return _chunks.compute(job, data)
    by_layer = [_each_layer(job, data[k]) for k in range(data.shape[0])]
    return [one[0][None] if len(one) == 1 else np.stack(one) for one in zip(*by_layer, strict=True)]


def derive(
    product: str | Sequence[str],
    array: Any,
    cell_size: CellSize | None = ONE,
    *,
    transform: object = None,
    **options: Unpack[ArrayOptions],
) -> Any:
    """As `slope`, for the product of that name.

    Given several names, it makes them in one pass, and returns a dict of them, or for xarray a
    Dataset. `classes` are then of the first.
    """
    products = (product,) if isinstance(product, str) else tuple(product)
    settings = settings_of(products, options, ARRAY_KEYWORDS)
    job, data, given, upright = heights_in(array, products, settings, cell_size, transform)
    warn_of(job.grid.warnings)
    results = _each_layer(job, data)
    if given is not None:
        results = _labelled.labelled(job, given, upright, results)
    if isinstance(product, str):
        return results[0]
    by_name = dict(zip(products, results, strict=True))
    return by_name if given is None else sys.modules["xarray"].Dataset(by_name)


@overload
def slope(
    array: NDArray[Any] | list[Any],
    cell_size: CellSize | None = ...,
    *,
    transform: object = ...,
    **options: Unpack[ArrayOptions],
) -> NDArray[np.float32]: ...
@overload
def slope(
    array: Array,
    cell_size: CellSize | None = ...,
    *,
    transform: object = ...,
    **options: Unpack[ArrayOptions],
) -> Array: ...
@documented(ARRAY_KEYWORDS, "slope")
def slope(
    array: Any,
    cell_size: CellSize | None = ONE,
    *,
    transform: object = None,
    **options: Unpack[ArrayOptions],
) -> Any:
    """The slope of a 2-D array of heights, as float32 with NaN for nodata.

    The result is of the array's own kind: NumPy (masked too), xarray, Dask, CuPy, PyTorch, or any
    other with DLPack. One on a GPU is computed there, and a lazy one stays lazy. An open rasterio
    dataset gives a masked array. With `classes`, it is their numbers as uint8, with 0 for nodata.

    `cell_size` is one number or (x, y). For a bare array it is in the heights' unit, unless
    `z_unit` or `crs` is given. A DataArray has its own, from its coordinates and its CRS. So has a
    bare array with `transform`, an Affine or GDAL's geotransform, and `crs`.
    """
    return derive("slope", array, cell_size, transform=transform, **options)


def array_function(product: str, summary: str) -> Callable[..., Any]:
    def function(
        array: Any,
        cell_size: CellSize | None = ONE,
        *,
        transform: object = None,
        **options: Unpack[ArrayOptions],
    ) -> Any:
        return derive(product, array, cell_size, transform=transform, **options)

    function.__name__ = function.__qualname__ = product
    function.__module__ = "clino"
    function.__doc__ = f"{summary}. Called as `slope` is."
    return documented(ARRAY_KEYWORDS, product)(function)
