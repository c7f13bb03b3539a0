"""Products of arrays."""

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from clino import _chunks, _dlpack, _labelled
from clino._errors import UsageError, warn_of
from clino._heights import ONE, Heights, heights_in
from clino._job import Job
from clino._options import ARRAY_KEYWORDS, ArrayOptions, CellSize, documented, settings_of
from clino._out import delivered, outs_for, require_fit
from clino._zones import spell_shapes

Array = TypeVar("Array")


@lru_cache(maxsize=16, typed=True)
def _bare_job(
    products: tuple[str, ...], shape: tuple[int, ...], cell_size: CellSize, **options: Any
) -> Job:
    """Cached, because reading the keywords takes longer than the slope of a small array."""
    settings = settings_of(products, options, ARRAY_KEYWORDS)
    return heights_in(np.broadcast_to(0.0, shape), products, settings, cell_size, None).job


def _heights(
    products: tuple[str, ...], array: Any, cell_size: Any, transform: object, options: Any
) -> Heights:
    is_bare = type(array) is np.ndarray and transform is None and cell_size is not ONE
    if is_bare and "clip" not in options and _is_hashable((cell_size, *options.values())):
        return Heights(_bare_job(products, array.shape[-2:], cell_size, **options), array)
    spell_shapes(options)
    settings = settings_of(products, options, ARRAY_KEYWORDS)
    return heights_in(array, products, settings, cell_size, transform)


def _is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _require_room(job: Job, heights: Any, outs: list[Any]) -> None:
    for k, out in enumerate(outs):
        if out is None:
            continue
        data = getattr(heights, "data", None) if hasattr(heights, "coords") else heights
        if _chunks.is_lazy(data):
            raise UsageError("out cannot be filled lazily; compute the array first.")
        require_fit(out, tuple(heights.shape), "uint8" if k == 0 and job.has_classes else "float32")
        if _dlpack.gpu_of(out) != _dlpack.gpu_of(data):
            raise UsageError("out must be on the device that the heights are on.")


def derive(
    product: str | Sequence[str],
    array: Any,
    cell_size: CellSize | None = ONE,
    *,
    transform: object = None,
    out: Any = None,
    **options: Unpack[ArrayOptions],
) -> Any:
    """As `slope`, for the product of that name.

    Given several names, it makes them in one pass, and returns a dict of them, or for xarray a
    Dataset. `classes` are then of the first, and `out` is a dict or a sequence of arrays.
    """
    products = (product,) if isinstance(product, str) else tuple(product)
    job, data, given, upright = _heights(products, array, cell_size, transform, options)
    if given is None and len(data.shape) > 2 and data.shape[-1] == 1 < min(data.shape[-3:-1]):
        raise UsageError(
            f"The array's shape {tuple(data.shape)} has its channel last, but its last two"
            " dimensions must be rows and columns; give array[..., 0]."
        )
    if warnings := job.grid.warnings:
        warn_of(warnings)
    outs = outs_for(product, out)
    _require_room(job, data if given is None else given, outs)
    if given is None:
        results = _chunks.compute(job, data, outs)
    else:  # the heights may have been transposed, so `out` is filled afterwards
        results = _chunks.compute(job, data, [None] * len(outs))
        results = _labelled.labelled(job, given, upright, results)
    results = [*map(delivered, results, outs)]
    if isinstance(product, str):
        return results[0]
    by_name = dict(zip(products, results, strict=True))
    return by_name if given is None or out is not None else sys.modules["xarray"].Dataset(by_name)


@overload
def slope(
    array: NDArray[Any] | list[Any],
    cell_size: CellSize | None = ...,
    *,
    transform: object = ...,
    out: Any = ...,
    **options: Unpack[ArrayOptions],
) -> NDArray[np.float32]: ...
@overload
def slope(
    array: Array,
    cell_size: CellSize | None = ...,
    *,
    transform: object = ...,
    out: Any = ...,
    **options: Unpack[ArrayOptions],
) -> Array: ...
@documented(ARRAY_KEYWORDS, "slope")
def slope(
    array: Any,
    cell_size: CellSize | None = ONE,
    *,
    transform: object = None,
    out: Any = None,
    **options: Unpack[ArrayOptions],
) -> Any:
    """The slope of an array of heights, as float32 with NaN for nodata.

    The array's shape is (H, W), or (..., H, W) for a batch of separate grids. `out` is an array of
    that shape to fill and return.

    The result is of the array's own kind: NumPy (masked too), xarray, Dask, CuPy, PyTorch, or any
    other with DLPack. One on a GPU is computed there, and a lazy one stays lazy. An open rasterio
    dataset gives a masked array. With `classes`, it is their numbers as uint8, with 0 for nodata.

    `cell_size` is one number or (x, y). For a bare array it is in the heights' unit, unless
    `z_unit` or `crs` is given. A DataArray has its own, from its coordinates and its CRS. So has a
    bare array with `transform`, an Affine or GDAL's geotransform, and `crs`.
    """
    return derive("slope", array, cell_size, transform=transform, out=out, **options)


def array_function(product: str, summary: str) -> Callable[..., Any]:
    def function(
        array: Any,
        cell_size: CellSize | None = ONE,
        *,
        transform: object = None,
        out: Any = None,
        **options: Unpack[ArrayOptions],
    ) -> Any:
        return derive(product, array, cell_size, transform=transform, out=out, **options)

    function.__name__ = function.__qualname__ = product.replace("-", "_")
    function.__module__ = "clino"
    function.__doc__ = f"{summary}. Called as `slope` is."
    return documented(ARRAY_KEYWORDS, product)(function)
