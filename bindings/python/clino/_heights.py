"""From whatever holds heights to a job and a plain array."""

import marshal
import os
import sys
from typing import Any, NamedTuple

import numpy as np

from clino import _labelled, _native
from clino._errors import UsageError, warn_of
from clino._job import Job, job_on
from clino._options import ARRAY_KEYWORDS, CellSize, Settings, settings_of


class _Default(float):
    """Told apart from a 1.0 that is given, which would win over a DataArray's coordinates."""


ONE = _Default(1.0)


class Heights(NamedTuple):
    job: Job
    data: Any  # with its rows and columns last
    given: Any = None  # if it is a DataArray,
    upright: Any = None  # and then the DataArray of `data`


def is_a(array: object, module: str, name: str) -> bool:
    """Without importing a library that the caller does not use."""
    return module in sys.modules and isinstance(array, getattr(sys.modules[module], name))


def is_rasterio_dataset(source: object) -> bool:
    return all(hasattr(source, name) for name in ("read", "transform", "scales", "indexes"))


def _geotransform(transform: Any) -> str:
    numbers = transform.to_gdal() if hasattr(transform, "to_gdal") else tuple(transform)
    # An Affine's own six numbers have their zeros here.
    if len(numbers) != 6 or (numbers[1] == 0 and numbers[3] == 0):
        raise UsageError("transform must be an Affine, or the six numbers of GDAL's geotransform.")
    return " ".join(repr(float(number)) for number in numbers)


def _labels(attributes: dict[str, str], mapping: dict[str, str]) -> bytes:
    return marshal.dumps((("rows", {}, []), ("columns", {}, []), attributes, mapping, [[]] * 4))


def _read(dataset: Any, settings: Settings) -> tuple[Any, bytes]:
    if dataset.count != 1:
        raise UsageError(f"{dataset.name} has {dataset.count} bands; read the one with heights.")
    attributes = {"scale_factor": repr(dataset.scales[0]), "add_offset": repr(dataset.offsets[0])}
    attributes |= {"units": dataset.units[0]} if dataset.units[0] else {}
    mapping = {"crs_wkt": dataset.crs.to_wkt()} if dataset.crs else {}
    if not dataset.transform.is_identity:  # which is what rasterio makes up
        mapping["GeoTransform"] = _geotransform(dataset.transform)
    return dataset.read(1, masked="src-nodata" not in dict(settings)), _labels(attributes, mapping)


def _cell_size(cell_size: CellSize | None) -> Settings:
    """A geotransform's height of a north-up cell is below 0."""
    if (sides := np.asarray(cell_size)).shape == (2,):
        across, down = sides.tolist()
        cell_size = across, abs(down)
    return settings_of((), {"cell_size": cell_size}, ARRAY_KEYWORDS)


def heights_in(
    source: Any,
    products: tuple[str, ...],
    settings: Settings,
    cell_size: CellSize | None,
    transform: object,
) -> Heights:
    if isinstance(source, str | os.PathLike):
        name = products[0].replace("-", "_")
        raise UsageError(
            f"This takes an array; for a path, call clino.{name}_file(source, output)."
        )
    if is_a(source, "xarray", "Dataset"):
        source = _labelled.heights_of_dataset(source)
    is_labelled = is_a(source, "xarray", "DataArray")
    has_a_place = is_labelled or is_rasterio_dataset(source)
    if has_a_place and transform is not None:
        raise UsageError("transform is for a bare array; this one says itself where it lies.")
    if not has_a_place and transform is None:
        if cell_size is None:
            raise UsageError("The array does not say how large its cells are; give cell_size.")
        if cell_size is ONE and _native.needs_distances(products, settings):
            warn_of(["The array's cells are taken to be 1 apart; --cell-size gives their size."])
        settings += _cell_size(cell_size)
    elif cell_size is not ONE:
        settings += _cell_size(cell_size)

    if is_labelled:
        job, upright = _labelled.prepared(products, source, settings)
        return Heights(job, upright.data, source, upright)
    labels = b"" if transform is None else _labels({}, {"GeoTransform": _geotransform(transform)})
    if has_a_place:
        source, labels = _read(source, settings)
    if not hasattr(source, "__dlpack__") and not is_a(source, "dask.array", "Array"):
        source = np.asanyarray(source)
    shape = tuple(source.shape)
    if len(shape) < 2:
        raise UsageError(f"Heights need at least two dimensions, not the shape {shape}.")
    return Heights(job_on(products, shape[-2:], labels, settings), source)
